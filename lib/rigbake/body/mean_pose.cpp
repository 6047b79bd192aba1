#include "rigbake/body/mean_pose.hpp"

namespace rigbake {
namespace {

constexpr double kUpright = 30 * kDegree;

}  // namespace

void turn_branch(const Skeleton& skeleton, int top, const Quat& turn, std::vector<Affine>& pose) {
    const Vec3 pivot = pose[top].position;
    const Affine motion{glm::mat3_cast(turn), pivot - turn * pivot};
    for (int j = top; j < skeleton.size(); ++j) {
        if (j == top || is_ancestor(skeleton, top, j)) pose[j] = motion * pose[j];
    }
}

std::vector<Affine> mean_pose(const Skeleton& skeleton, const Clip& clip) {
    const int step = clip.frames / 200 + 1;
    std::vector<Affine> world;
    std::vector<bool> turns;  // Whether the joint or one above it does.
    for (int j = 0; j < skeleton.size(); ++j) {
        const int parent = skeleton[j].parent;
        const Affine above = parent == kNoJoint ? Affine() : world[parent];
        const bool leads = parent == kNoJoint || !turns[parent];
        const Vec3 up = glm::conjugate(orientation(above.basis)) * kUp;
        const Transform middle = local_at(skeleton, clip, j, clip.frames / 2);
        Transform mean{Vec3(0), Quat(0, 0, 0, 0), middle.scale};
        double count = 0;
        for (int frame = 0; frame < clip.frames; frame += step, ++count) {
            Transform local = local_at(skeleton, clip, j, frame);
            if (leads) {
                const Quat change = local.rotation * glm::conjugate(middle.rotation);
                const double yaw = 2 * arc_tangent(glm::dot(Vec3(change.x, change.y, change.z), up), change.w);
                local.rotation = rotation_about(up, -yaw) * local.rotation;
            }
            mean.rotation += glm::dot(local.rotation, middle.rotation) < 0 ? -local.rotation : local.rotation;
            mean.translation += local.translation;
        }
        mean.rotation = glm::normalize(mean.rotation);
        mean.translation /= count;
        if (leads && clip.tracks[j].translation.values.size() > 1)
            mean.translation = up * glm::dot(mean.translation, up);
        world.push_back(above * to_affine(mean));
        turns.push_back(!leads || clip.tracks[j].rotation.values.size() > 1);
    }
    return world;
}

bool is_folded_at_zero(const Skeleton& skeleton, const Clip& clip, const Rig& rig) {
    constexpr double kBeyondAnyBack = 50 * kDegree;  // For one joint.
    if (rig.quadruped || !rig.has_upper_arms()) return false;
    const std::vector<Affine> zero = rest_world(skeleton);
    if (angle_between(middle_of(zero, rig, &Side::upper_arm) - middle_of(zero, rig, &Side::upper_leg), kUp) < kUpright)
        return false;
    return std::ranges::any_of(rig.spine, [&](int joint) {
        const std::vector<Quatf>& turns = clip.tracks[joint].rotation.values;
        const auto is_far = [&](const Quatf& turn) {
            return angle_between(Quat(turn), skeleton[joint].rest.rotation) > kBeyondAnyBack;
        };
        // The first frame may be for calibration.
        return !turns.empty() && std::all_of(turns.begin() + (turns.size() > 1 ? 1 : 0), turns.end(), is_far);
    });
}

std::vector<Affine> stood_up(const Skeleton& skeleton, const Rig& rig, std::vector<Affine> pose) {
    constexpr double kFlatFootSlope = 27 * kDegree;  // From the ankle down to the ball.
    if (!rig.has_legs() || !rig.has_upper_arms() || rig.quadruped || rig.hips == kNoJoint || rig.head == kNoJoint)
        return pose;
    const auto bone = [&](int from, int to) { return pose[to].position - pose[from].position; };
    const auto rise = [&](int Side::*from, int Side::*to) {
        return middle_of(pose, rig, to) - middle_of(pose, rig, from);
    };
    const bool legs_stand = angle_between(rise(&Side::foot, &Side::upper_leg), kUp) < kUpright;
    const Quat upright = shortest_arc(rise(&Side::upper_leg, &Side::upper_arm), kUp);
    turn_branch(skeleton, rig.hips, upright, pose);
    const Vec3 ahead = unit_or(glm::cross(bone(rig.sides[1].upper_leg, rig.sides[0].upper_leg), kUp), kForward);
    for (const Side& side : rig.sides) {
        if (legs_stand) {
            turn_branch(skeleton, side.upper_leg, glm::conjugate(upright), pose);
            continue;
        }
        turn_branch(skeleton, side.upper_leg, shortest_arc(bone(side.upper_leg, side.lower_leg), -kUp), pose);
        // A bent knee shows which way the leg faces.
        if (const Vec3 shin = bone(side.lower_leg, side.foot); angle_between(shin, -kUp) > kUpright / 2)
            turn_branch(skeleton, side.upper_leg, yaw_rotation(heading_of(-ahead) - heading_of(shin)), pose);
        turn_branch(skeleton, side.lower_leg, shortest_arc(bone(side.lower_leg, side.foot), -kUp), pose);
        const Vec3 flat = ahead * std::cos(kFlatFootSlope) - kUp * std::sin(kFlatFootSlope);
        if (side.toes != kNoJoint)
            turn_branch(skeleton, side.foot, shortest_arc(bone(side.foot, side.toes), flat), pose);
    }
    // Who crawls looks up.
    std::vector<int> neck = rig.neck;
    neck.push_back(rig.head);
    if (const std::vector<int> crown = children_of(skeleton, rig.head); crown.size() == 1) neck.push_back(crown[0]);
    for (std::size_t i = 0; i + 1 < neck.size(); ++i) {
        if (const Vec3 along = bone(neck[i], neck[i + 1]); !legs_stand && angle_between(along, kUp) > kUpright)
            turn_branch(skeleton, neck[i], shortest_arc(along, kUp), pose);
    }
    return pose;
}

}  // namespace rigbake
