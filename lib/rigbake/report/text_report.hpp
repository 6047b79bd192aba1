#pragma once

#include "rigbake/bake/inspect.hpp"

namespace rigbake {

/// The text of `inspect`. With `detailed`, also the joint tree and every footstep.
[[nodiscard]] std::string inspection_text(const Inspection& inspection, bool detailed);

}  // namespace rigbake
