#include "rigbake/quality/quality.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/body/limbs.hpp"
#include "rigbake/quality/foot_faults.hpp"

namespace rigbake {
namespace {

/// A figure while its worst place is looked for.
struct WorstPlace {
    double size = 0;
    int joint = kNoJoint;
    int frame = 0;

    void consider(double other_size, int other_joint, int other_frame) {
        if (other_size > size || joint == kNoJoint) *this = {std::max(other_size, 0.0), other_joint, other_frame};
    }
};

/// The body's joints. Those with no role may be props or controls, which are free to snap.
std::vector<int> judged_joints(const Character& character) {
    std::vector<int> joints;
    for (const Role& role : roles_of(character.rig)) {
        if (!role.name.ends_with("_eye")) joints.insert(joints.end(), role.joints.begin(), role.joints.end());
    }
    for (int j = 0; !character.rig.has_legs() && j < character.skeleton.size(); ++j) {
        if (character.skeleton[j].is_bone) joints.push_back(j);
    }
    return joints;
}

/// How far the step that ends on `i + 1`, or that step and its return, stand out from the steps on either side. Fast
/// motion has fast neighbours, and a pop has none.
double standing_out(const std::vector<Vec3>& steps, int i) {
    const int count = static_cast<int>(steps.size());
    const auto excess = [&](int length) {
        const Vec3& before = steps[i > 0 ? i - 1 : std::min(i + length, count - 1)];
        const Vec3& after = steps[i + length < count ? i + length : std::max(i - 1, 0)];
        const Vec3 usual = (before + after) / 2.0;
        const Vec3 out = steps[i] - usual;
        const Vec3 back = steps[i + length - 1] - usual;
        if (length == 2 && glm::dot(out, back) >= 0) return 0.0;
        return std::min(glm::length(out), glm::length(back)) - (length == 1 ? 2 : 1) * glm::distance(before, after) -
               glm::length(usual);
    };
    return std::max(excess(1), i + 1 < count ? excess(2) : 0);
}

void consider_steps(const std::vector<Vec3>& steps, double unit, int joint, int first, WorstPlace& worst) {
    // In a fast clip, a sharp step is lost among the others.
    std::vector<double> lengths(steps.size());
    std::transform(steps.begin(), steps.end(), lengths.begin(), [](const Vec3& step) { return glm::length(step); });
    const double brisk = percentile(std::move(lengths), 0.8);
    for (int i = 0; steps.size() > 3 && i < std::ssize(steps); ++i)
        worst.consider((standing_out(steps, i) - brisk) / unit, joint, first + i + 1);
}

WorstPlace find_pop(const Character& character, const Clip& clip, const std::vector<int>& joints, int first) {
    WorstPlace worst;
    for (const int joint : joints) {
        const Channel<Quatf>& rotation = clip.tracks[joint].rotation;
        std::vector<Vec3> steps;
        for (std::size_t f = first + 1; f < rotation.values.size() && !rotation.stepped; ++f)
            steps.push_back(to_axis_angle(Quat(rotation.values[f]) * glm::conjugate(Quat(rotation.values[f - 1]))));
        // Fingers and toes do snap, and move little when they do.
        const auto is_digit = [&](const Side& side) {
            return joint == side.toes || is_ancestor(character.skeleton, side.hand, joint);
        };
        const bool small = std::any_of(character.rig.sides.begin(), character.rig.sides.end(), is_digit);
        consider_steps(steps, small ? 2 * kDegree : kDegree, joint, first, worst);
    }
    return worst;
}

WorstPlace find_jump(const Character& character, const Clip& clip, int first) {
    WorstPlace worst;
    const int body = moving_body(character, clip);
    std::vector<Vec3> steps;
    Pose pose(character.skeleton, clip);
    for (int f = first; f + 1 < clip.frames && body != kNoJoint; ++f) {
        pose.seek(f);
        const Vec3 from = pose.position(body);
        pose.seek(f + 1);
        steps.push_back((pose.position(body) - from) / ((clip.time(f + 1) - clip.time(f)) * clip.fps));
    }
    consider_steps(steps, 0.001 * character.scale(), body, first, worst);
    return worst;
}

/// Capture is often named after its gait too, but is longer than a cycle or two.
bool is_named_as_loop(const Clip& clip) {
    const std::string name = lower_case(clip.name);
    const bool is_gait = name == "walk" || name == "jog" || name == "run" || name == "sprint" || name == "idle";
    return matches_pattern("*loop*", name) || matches_pattern("*cycle*", name) || (is_gait && clip.duration < 2.5);
}

/// A last frame may repeat the first, or be the one before it, so one ordinary step is allowed for.
WorstPlace find_seam(const Character& character, const Clip& clip, const std::vector<int>& joints, int first,
                     std::optional<bool> loops) {
    const int last = clip.frames - 1;
    WorstPlace worst;
    if (last - first < 3) return worst;
    int moving = 0;
    int closed = 0;
    for (const int joint : joints) {
        const std::vector<Quatf>& values = clip.tracks[joint].rotation.values;
        // The turn of the whole body is travel.
        if (values.size() < 2 || joint == character.rig.root) continue;
        const auto apart = [&](int a, int b) { return angle_between(Quat(values[a]), Quat(values[b])) / kDegree; };
        double gap = apart(last, first);
        if (joint == character.rig.hips) {
            Pose pose(character.skeleton, clip);
            const auto up = [&](int frame) {
                pose.seek(frame);
                return glm::conjugate(pose.rotation(joint)) * kUp;
            };
            gap = angle_between(up(first), up(last)) / kDegree;
        }
        worst.consider(gap - std::max(apart(first, first + 1), apart(last - 1, last)), joint, last);
        if (apart(first, (first + last) / 2) + apart(first, (first + last) / 4) < 0.5) continue;
        ++moving;
        closed += gap < 0.1 ? 1 : 0;
    }
    return loops.value_or(is_named_as_loop(clip) || (moving > 0 && 10 * closed >= 9 * moving)) ? worst : WorstPlace();
}

/// Against each bone's usual length in the clip, or a tenth of a leg for a shorter one.
WorstPlace find_stretch(const Character& character, const Clip& clip, int first) {
    const Rig& rig = character.rig;
    std::vector<std::pair<int, int>> bones;
    for (const Side& side : rig.sides) {
        bones.insert(bones.end(), {{side.upper_leg, side.lower_leg},
                                   {side.lower_leg, side.foot},
                                   {side.foot, side.toes},
                                   {side.upper_arm, side.lower_arm},
                                   {side.lower_arm, side.hand}});
    }
    for (const std::vector<int>& chain : {rig.spine, rig.neck, {rig.head}}) {
        for (const int joint : chain) {
            if (joint != kNoJoint) bones.emplace_back(character.skeleton[joint].parent, joint);
        }
    }
    std::erase_if(bones, [](const auto& bone) { return bone.first == kNoJoint || bone.second == kNoJoint; });
    std::vector<std::vector<double>> lengths(bones.size());
    Pose pose(character.skeleton, clip);
    for (int f = first; f < clip.frames; ++f) {
        pose.seek(f);
        for (std::size_t b = 0; b < bones.size(); ++b)
            lengths[b].push_back(glm::distance(pose.position(bones[b].first), pose.position(bones[b].second)));
    }
    WorstPlace worst;
    for (std::size_t b = 0; b < bones.size(); ++b) {
        const double usual = percentile(lengths[b], 0.5);
        for (int i = 0; i < std::ssize(lengths[b]); ++i)
            worst.consider(100 * std::abs(lengths[b][i] - usual) / std::max(usual, 0.1 * character.leg_length),
                           bones[b].second, first + i);
    }
    return worst;
}

}  // namespace

Quality measure_quality(const Character& character, const Clip& clip, const QualityHints& hints) {
    Quality quality;
    if (const std::optional<NonFinite> bad = first_non_finite(clip)) {
        quality.figures.push_back({Fault::non_finite, 1,
                                   bad->joint != kNoJoint ? joint_label(character.skeleton, bad->joint) : bad->curve,
                                   clip.time(bad->frame)});
        return quality;
    }
    const Timeline timeline = read_timeline(character, clip);
    if (character.rig.has_legs()) quality = measure_feet(character, clip, timeline, hints.ground_m);
    const std::vector<int> joints = judged_joints(character);
    for (const auto& [fault, worst] : {std::pair{Fault::pop, find_pop(character, clip, joints, timeline.first)},
                                       {Fault::jump, find_jump(character, clip, timeline.first)},
                                       {Fault::seam, find_seam(character, clip, joints, timeline.first, hints.loops)},
                                       {Fault::stretch, find_stretch(character, clip, timeline.first)}}) {
        if (worst.joint != kNoJoint)
            quality.figures.push_back(
                {fault, worst.size, joint_label(character.skeleton, worst.joint), clip.time(worst.frame)});
    }
    return quality;
}

}  // namespace rigbake
