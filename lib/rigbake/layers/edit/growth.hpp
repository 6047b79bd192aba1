#pragma once

#include "rigbake/layers/context.hpp"

namespace rigbake {

/// Throws a FileError, before any memory is taken, if the `frames` that a layer would make of `clip` pass the limit on
/// poses. `mend` says what the user can do.
void check_growth(const char* layer, const Clip& clip, double frames, const LayerContext& context, const char* mend);

}  // namespace rigbake
