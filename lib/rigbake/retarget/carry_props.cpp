#include "rigbake/retarget/carry_props.hpp"

#include "rigbake/retarget/outer_points.hpp"

namespace rigbake {
namespace {

constexpr double kBendStep = 5 * kDegree;
constexpr int kMostBendSteps = 18;
/// Room for what the layers do to the hips' height. In leg lengths.
constexpr double kPropClearanceLegs = 0.03;
/// On fewer of a clip's frames, it is the motion and not the build that takes a prop to the ground.
constexpr double kDraggedShare = 0.5;
/// Of the height. A prop that only grazes the ground is not worth a change of pose.
constexpr double kDeepHeights = 0.05;

/// The outer points of the rigid meshes that a forearm carries, if the arm itself is skinned.
std::vector<OuterPoint> prop_points(const Character& character, int forearm) {
    std::vector<bool> is_prop(character.skeleton.joints.size(), false);
    bool is_skinned = false;
    for (const Mesh& mesh : character.skin->meshes) {
        is_skinned = is_skinned || !mesh.bones.empty();
        if (mesh.bones.empty() && mesh.joint != kNoJoint)
            is_prop[mesh.joint] = is_ancestor(character.skeleton, forearm, mesh.joint);
    }
    if (!is_skinned || std::ranges::find(is_prop, true) == is_prop.end()) return {};
    return outer_points(character, [&](int joint) { return joint != kNoJoint && is_prop[joint]; });
}

Vec3 elbow_hinge(const Transfer& transfer, Pose& pose, int forearm) {
    return pose.rotation(forearm) * transfer.target_axes[forearm] * kLeft;
}

/// Several props on one hand are choices, of which a game shows one. So each of them must be in the ground.
bool are_all_deep(const Transfer& transfer, Pose& pose, const std::vector<OuterPoint>& points) {
    const double level = transfer.target_ground - kDeepHeights * transfer.target.height;
    std::map<int, bool> is_deep;
    for (const OuterPoint& point : points) is_deep[point.joint] |= pose.to_world(point.joint, point.local).y < level;
    return std::ranges::all_of(is_deep, [](const auto& prop) { return prop.second; });
}

/// The least further bend of the elbow that takes all of `points` out of the ground; 0 if none does.
double clearing_bend(const Transfer& transfer, Pose& pose, int forearm, const std::vector<OuterPoint>& points) {
    const Vec3 elbow = pose.position(forearm);
    const Vec3 hinge = elbow_hinge(transfer, pose, forearm);
    const double room = elbow.y - transfer.target_ground - kPropClearanceLegs * transfer.target.leg_length;
    for (int step = 0; step <= kMostBendSteps; ++step) {
        const Vec3 down = rotation_about(hinge, -step * kBendStep) * -kUp;
        const auto is_clear = [&](const OuterPoint& point) {
            return glm::dot(pose.to_world(point.joint, point.local) - elbow, down) < room;
        };
        if (std::ranges::all_of(points, is_clear)) return step * kBendStep;
    }
    return 0;
}

}  // namespace

void carry_props_clear(const Transfer& transfer, Clip& result) {
    constexpr double kUprightLegs = 0.7;  // Of the hips over the ankle. Lower, a hand may be meant to be down.
    const Character& target = transfer.target;
    for (const Side& side : target.rig.sides) {
        if (std::min(side.upper_arm, side.lower_arm) == kNoJoint) continue;
        const std::vector<OuterPoint> points = prop_points(target, side.lower_arm);
        if (points.empty()) continue;
        PoseEditor pose(target.skeleton, result);
        std::vector<double> bends;
        for (int f = 0; f < result.frames; ++f) {
            pose.seek(f);
            const double hips = pose.position(side.upper_leg).y - pose.position(side.foot).y;
            if (hips > kUprightLegs * target.leg_length && are_all_deep(transfer, pose, points))
                bends.push_back(clearing_bend(transfer, pose, side.lower_arm, points));
        }
        if (static_cast<double>(bends.size()) <= kDraggedShare * result.frames) continue;
        const double bend = std::ranges::max(bends);
        for (int f = 0; f < result.frames; ++f) {
            pose.seek(f);
            pose.turn(side.lower_arm, rotation_about(elbow_hinge(transfer, pose, side.lower_arm), bend));
        }
    }
}

}  // namespace rigbake
