#pragma once

#include "rigbake/bake/batch.hpp"

namespace rigbake {

/// Make and Ninja want a few characters written differently.
enum class DepfileStyle { both, make, ninja };

/// A rule for each output: it depends on every file that was read to make it. Warns of a name that the style's tools
/// cannot read, and throws a FileError for one with a line break, which no depfile can hold.
[[nodiscard]] std::string depfile_text(const Batch& batch, DepfileStyle style, Notes& notes);

}  // namespace rigbake
