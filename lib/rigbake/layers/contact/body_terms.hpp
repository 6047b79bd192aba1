#pragma once

#include "rigbake/layers/contact/body_contact.hpp"
#include "rigbake/layers/contact/foot_terms.hpp"

namespace rigbake {

/// The terms for the contacts of all but the feet. `carried` says that they are another character's: a clip's own
/// touches are met already, so then it is only kept out of the ground and its hands from sliding.
void add_body_terms(const BodyContactLayer& settings, bool carried, const Ground& ground, const FeetInSolve& feet,
                    const Clip& clip, Problem& problem);

}  // namespace rigbake
