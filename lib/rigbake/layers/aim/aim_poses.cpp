#include "rigbake/layers/aim/aim_poses.hpp"

#include "rigbake/layers/aim/aim_target.hpp"

namespace rigbake {
namespace {

/// Each joint's local rotation in an authored pose; nothing for one that another file's skeleton lacks.
std::vector<std::optional<Quat>> read_pose(const AimPose& pose, LayerContext& context) {
    const Skeleton& skeleton = context.character.skeleton;
    const ResolvedClip source = resolve_clip(pose.clip, context);
    if (pose.time > source.clip.duration + 0.5 / source.clip.fps) {
        throw UsageError(fmt::format("{}: clip \"{}\" ends at {:.3f} s, before the pose's time of {:g} s",
                                     pose.clip.place, source.clip.name, source.clip.duration, pose.time));
    }
    std::vector<std::optional<Quat>> rotations(skeleton.joints.size());
    for (int j = 0; j < skeleton.size(); ++j) {
        const int own = pose.clip.file ? find_joint(source.skeleton, skeleton[j].name) : j;
        if (own != kNoJoint) rotations[j] = local_at_time(source.skeleton, source.clip, own, pose.time).rotation;
    }
    if (std::none_of(rotations.begin(), rotations.end(), [](const auto& rotation) { return rotation.has_value(); })) {
        throw UsageError(fmt::format("{}: {} shares no joint names with {}; a pose needs the same skeleton",
                                     pose.clip.place, source.file, context.character.file));
    }
    return rotations;
}

}  // namespace

PoseSet load_poses(const std::vector<AimPose>& poses, LayerContext& context, const Clip& clip,
                   const std::vector<int>& tops, const std::vector<int>& held) {
    const Skeleton& skeleton = context.character.skeleton;
    PoseSet set;
    if (poses.empty()) return set;
    std::vector<std::vector<std::optional<Quat>>> rotations;
    for (const AimPose& pose : poses) {
        set.angles.emplace_back(pose.yaw, pose.pitch);
        rotations.push_back(read_pose(pose, context));
    }
    const auto centre =
        static_cast<std::size_t>(std::find(set.angles.begin(), set.angles.end(), Vec2(0)) - set.angles.begin());
    if (centre == poses.size()) {
        set.angles.emplace_back(0);
        rotations.emplace_back();
        for (int j = 0; j < skeleton.size(); ++j)
            rotations.back().emplace_back(local_at(skeleton, clip, j, 0).rotation);
    }
    set.turns.resize(rotations.size());
    for (int j = 0; j < skeleton.size(); ++j) {
        const auto is_under = [&](int top) { return top == j || is_ancestor(skeleton, top, j); };
        const auto carries = [&](int joint) { return is_ancestor(skeleton, j, joint); };
        if (std::none_of(tops.begin(), tops.end(), is_under) || std::any_of(held.begin(), held.end(), is_under) ||
            std::any_of(held.begin(), held.end(), carries))
            continue;
        std::vector<Quat> turns;
        for (const auto& pose : rotations) {
            const std::optional<Quat>& from = rotations[centre][j];
            const std::optional<Quat>& to = pose[j];
            turns.push_back(from && to ? glm::conjugate(*from) * *to : kNoRotation);
        }
        if (std::all_of(turns.begin(), turns.end(),
                        [](const Quat& turn) { return angle_between(turn, kNoRotation) < 1e-6; }))
            continue;
        set.joints.push_back(j);
        for (std::size_t p = 0; p < turns.size(); ++p) set.turns[p].push_back(turns[p].w < 0 ? -turns[p] : turns[p]);
    }
    return set;
}

std::vector<double> pose_weights(const std::vector<Vec2>& angles, const Vec2& at) {
    std::vector<double> weights;
    double sum = 0;
    for (const Vec2& own : angles) {
        double weight = 1;
        for (const Vec2& other : angles) {
            if (other != own)
                weight = std::min(weight, 1 - glm::dot(at - own, other - own) / glm::dot(other - own, other - own));
        }
        sum += weights.emplace_back(std::max(weight, 0.0));
    }
    for (double& weight : weights) weight /= sum;
    return weights;
}

int find_aiming_joint(const Character& character, const Clip& clip, const PoseSet& set, int shoulders) {
    // A hand that aims is at least twice as near the angles as the shoulders; a free one may be nearer by chance.
    constexpr double kHandHandicap = 2;
    const Clip base = slice(clip, clip.frames - 1, 1);
    const Quat facing = yaw_rotation(read_stances(character, base, {}, {})[0].heading);
    Pose before(character.skeleton, base);
    before.seek(0);
    const auto error_of = [&](int joint) {
        double error = 0;
        for (const Vec2& angles : set.angles) {
            Clip posed = base;
            PoseEditor after(character.skeleton, posed);
            after.seek(0);
            add_poses(after, set, angles, 1);
            error += angle_between(after.rotation(joint) * glm::conjugate(before.rotation(joint)) * facing * kForward,
                                   facing * look_rotation(angles.x, angles.y) * kForward);
        }
        return error;
    };
    int best = shoulders;
    double least = error_of(shoulders) / kHandHandicap;
    for (const Side& side : character.rig.sides) {
        if (!side.has_arm() || !is_ancestor(character.skeleton, shoulders, side.hand)) continue;
        const double error = error_of(side.hand);
        if (error < least) best = side.hand;
        least = std::min(least, error);
    }
    return best;
}

void add_poses(PoseEditor& pose, const PoseSet& set, const Vec2& at, double weight) {
    const std::vector<double> weights = pose_weights(set.angles, at);
    for (std::size_t j = 0; j < set.joints.size(); ++j) {
        Quat sum(0, 0, 0, 0);
        for (std::size_t p = 0; p < weights.size(); ++p) sum += set.turns[p][j] * weights[p];
        pose.set_local_rotation(set.joints[j],
                                pose.local(set.joints[j]).rotation * blend(kNoRotation, glm::normalize(sum), weight));
    }
}

}  // namespace rigbake
