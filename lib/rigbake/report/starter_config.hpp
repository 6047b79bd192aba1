#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

/// The text of `init`: a config with every role spelt out to be corrected.
/// `target` may be null; `target_path` is as the config will have to give it.
[[nodiscard]] std::string starter_config(const Character& source, const Character* target,
                                         const std::string& target_path);

}  // namespace rigbake
