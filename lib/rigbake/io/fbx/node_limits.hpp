#pragma once

#include "rigbake/io/fbx/node_curves.hpp"

namespace rigbake::fbx {

/// The range that Autodesk's SDK holds one of a node's translation, Euler angles and scaling in, axis by axis.
struct Limits {
    Vec3 low{-HUGE_VAL};
    Vec3 high{HUGE_VAL};
};

[[nodiscard]] Limits read_limits(const Object& model, int placement);

/// Switches off each bound of `model` that `curves` pass, in `record`, which is its copy. Returns whether there was
/// one.
bool lift_passed_limits(const Object& model, const NodeCurves& curves, Record& record);

}  // namespace rigbake::fbx
