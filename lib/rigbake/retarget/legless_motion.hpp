#pragma once

#include "rigbake/retarget/retarget.hpp"

namespace rigbake {

/// As `retarget`, where the source, the target or both have no legs: see body/legless.hpp. Such a target glides where
/// the source goes, and is kept out of its floor. Under such a source, a target's legs stand.
[[nodiscard]] Clip retarget_legless(const TransferSettings& settings, const Character& source, const Clip& clip,
                                    const Character& target);

}  // namespace rigbake
