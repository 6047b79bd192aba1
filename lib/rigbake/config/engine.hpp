#pragma once

#include "rigbake/config/config.hpp"

namespace rigbake {

/// Sets the keys of `output` that its engine, if it has one, wants and that were not given. With `names_file`, the
/// output was named as one file, and so is not split.
void apply_engine_defaults(Config& config, bool names_file);

/// The name with an underscore for each character that the engine refuses in an asset's.
[[nodiscard]] std::string engine_safe_name(std::optional<Engine> engine, std::string name);

/// Whether Godot takes a clip of this name for a loop.
[[nodiscard]] bool is_loop_name(const std::string& name);

}  // namespace rigbake
