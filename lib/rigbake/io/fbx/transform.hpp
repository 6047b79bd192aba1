#pragma once

#include <array>

#include "rigbake/anim/clip.hpp"
#include "rigbake/io/fbx/scene.hpp"

namespace rigbake::fbx {

/// The properties that place a node in its parent, all of which can be animated.
enum Placement {
    kTranslation,
    kRotation,
    kScaling,
    kPreRotation,
    kPostRotation,
    kRotationOffset,
    kRotationPivot,
    kScalingOffset,
    kScalingPivot,
    kPlacementCount
};

constexpr std::array<const char*, kPlacementCount> kPlacementNames{"Lcl Translation", "Lcl Rotation",  "Lcl Scaling",
                                                                   "PreRotation",     "PostRotation",  "RotationOffset",
                                                                   "RotationPivot",   "ScalingOffset", "ScalingPivot"};

/// In the file's unit, and degrees.
struct NodeSettings {
    std::array<Vec3, kPlacementCount> values{Vec3(0), Vec3(0), Vec3(1), Vec3(0), Vec3(0),
                                             Vec3(0), Vec3(0), Vec3(0), Vec3(0)};
    int rotation_order = 0;        ///< FBX's numbering; 0 turns about X first, then Y, then Z.
    bool rotation_active = false;  ///< Without it the SDK ignores pre- and post-rotation and the order.
};

[[nodiscard]] NodeSettings read_node_settings(const Object& model);

[[nodiscard]] Quat euler_to_rotation(const Vec3& degrees, int order);

/// Of all the Euler angles that give `rotation`, those nearest to `near`, so that a curve never jumps.
[[nodiscard]] Vec3 rotation_to_euler(const Quat& rotation, int order, const Vec3& near);

struct FixedRotations {
    Quat pre = kNoRotation;
    Quat post = kNoRotation;
};

[[nodiscard]] FixedRotations fixed_rotations(const NodeSettings& node);

/// The node's pose with its pivots and pre- and post-rotation folded in.
[[nodiscard]] Transform evaluate(const NodeSettings& node, const FixedRotations& fixed, double unit_m);
[[nodiscard]] inline Transform evaluate(const NodeSettings& node, double unit_m) {
    return evaluate(node, fixed_rotations(node), unit_m);
}

/// A property over a clip, as its X, Y and Z curves give it.
using VectorTrack = std::array<Channel<double>, 3>;

/// `evaluate`'s rotation on each frame of `angles`, which take the place of the node's own.
[[nodiscard]] std::vector<Quatf> evaluate_rotations(const NodeSettings& node, const VectorTrack& angles, int frames);

/// Whether a turn moves the node's origin.
[[nodiscard]] bool has_pivots(const NodeSettings& node);

/// Sets translation, rotation and scaling so that the node evaluates to `pose`, with angles near its present ones.
void solve_placement(NodeSettings& node, const Transform& pose, double unit_m);

/// Solves the placement, and writes it to the node's Model record.
void place_node(Record& model, NodeSettings& node, const Transform& pose, double unit_m);

}  // namespace rigbake::fbx
