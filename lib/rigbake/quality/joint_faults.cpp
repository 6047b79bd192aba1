#include "rigbake/anim/pose.hpp"
#include "rigbake/maths/simd/kernels.hpp"
#include "rigbake/quality/faults.hpp"
#include "rigbake/quality/name_hints.hpp"

namespace rigbake {
namespace {

constexpr double kRecoveryS = 0.3;   ///< A blow or a recoil is taken back within this long.
constexpr double kStrikeDegS = 450;  ///< A body with a joint that turns faster than this is in a strike or a leap.
constexpr int kJitterFrames = 13;    ///< One pop disturbs five frames, which is less than half of these.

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

/// What one joint moves or turns by from each frame to the next.
struct Steps {
    std::vector<Vec3> values;
    int joint = kNoJoint;
    int first_frame = 0;
    double fps = 30;
    std::span<const double> haste = {};  ///< For each step, or none: how much a strike of the whole body excuses.

    std::vector<double> lengths = {};  ///< Of the values.

    [[nodiscard]] int count() const { return static_cast<int>(values.size()); }
    void measure() {
        lengths.resize(values.size());
        std::transform(values.begin(), values.end(), lengths.begin(), [](const Vec3& v) { return glm::length(v); });
    }
};

/// How much of step `i` is taken back little by little, as a recoil is. A pop stays, or goes as it came.
double recovered(const Steps& steps, int i, const Vec3& out) {
    const double length = glm::length(out);
    double sum = 0;
    for (int k = i + 1; k < std::min(i + 1 + static_cast<int>(kRecoveryS * steps.fps), steps.count()); ++k) {
        const double back = -glm::dot(steps.values[k], out) / length;
        if (back > length / 2) return 0;
        sum += back;
    }
    // Only what the joint was not doing anyway.
    const double before = i > 0 ? -glm::dot(steps.values[i - 1], out) / length : 0;
    return std::max(sum - std::max(before, 0.0) * kRecoveryS * steps.fps, 0.0);
}

/// How far step `i`, or that step and its return, stand out from the steps on either side. Fast motion has fast
/// neighbours, and a pop has none. An answer below `least` need not be exact.
double standing_out(const Steps& all, int i, double least) {
    const std::vector<Vec3>& steps = all.values;
    const int count = all.count();
    const auto excess = [&](int length) {
        const Vec3& before = steps[i > 0 ? i - 1 : std::min(i + length, count - 1)];
        const Vec3& after = steps[i + length < count ? i + length : std::max(i - 1, 0)];
        const Vec3 usual = (before + after) / 2.0;
        const Vec3 out = steps[i] - usual;
        const Vec3 back = steps[i + length - 1] - usual;
        if (glm::dot(out, out) <= least * least || (length == 2 && glm::dot(out, back) >= 0)) return 0.0;
        const double size = std::min(glm::length(out), glm::length(back)) -
                            (length == 1 ? 2 : 1) * glm::distance(before, after) - glm::length(usual);
        if (length == 2 || size <= least) return size;
        const double haste =
            all.haste.empty() ? 0 : std::max(all.haste[std::max(i - 1, 0)], all.haste[std::min(i + 1, count - 1)]);
        return size - recovered(all, i, out) - (i > 0 && i + 1 < count ? haste : 0);
    };
    return std::max(excess(1), i + 1 < count ? excess(2) : 0);
}

/// The step that a joint's fast motion has, among which a sharp one is lost. Pops do not count towards it, however
/// many they are, since motion keeps its speed for three steps and they do not.
double brisk_step(const Steps& steps) {
    std::vector<double> lengths;
    for (int i = 1; i + 1 < steps.count(); ++i)
        lengths.push_back(std::min({steps.lengths[i - 1], steps.lengths[i], steps.lengths[i + 1]}));
    return percentile(std::move(lengths), 0.9);
}

/// One that is no larger than `least` may be passed over.
void find_pops(const Steps& steps, double least, WorstPlace& worst) {
    if (steps.count() <= 3) return;
    WorstPlace own;
    least = std::max(least, worst.size);
    for (int i = 0; i < steps.count(); ++i) {
        // A step stands out by no more than its own length.
        const bool may_count = i == 0 || steps.lengths[i] > std::max(own.size, least);
        if (may_count)
            own.consider(standing_out(steps, i, std::max(own.size, least)), steps.joint, steps.first_frame + i + 1);
    }
    worst.consider(own.size > least ? own.size - brisk_step(steps) : 0, own.joint, own.frame);
}

/// The size of a to and fro on every frame, as the median over some frames of the fourth difference. That is all but
/// blind to smooth motion, and eight times a step that changes sides on each frame.
void find_jitter(const Steps& steps, double least, WorstPlace& worst) {
    const std::vector<Vec3>& v = steps.values;
    if (steps.count() - 3 < kJitterFrames) return;
    worst.consider(0, steps.joint, steps.first_frame);
    // A fourth difference is no more than eight of the longest step.
    if (std::ranges::none_of(steps.lengths, [&](double length) { return length > std::max(worst.size, least); }))
        return;
    std::vector<double> rough(steps.count() - 3);
    for (std::size_t i = 0; i < rough.size(); ++i)
        rough[i] = glm::length(v[i + 3] - v[i] + (v[i + 1] - v[i + 2]) * 3.0) / 8;
    for (int i = 0; i + kJitterFrames <= std::ssize(rough); ++i) {
        const auto window = rough.begin() + i;
        const auto is_median_above = [&](double size) {
            return std::count_if(window, window + kJitterFrames, [&](double r) { return r > size; }) >
                   kJitterFrames / 2;
        };
        const double enough = std::max(worst.size, least);
        if (window[kJitterFrames / 2] <= enough || !is_median_above(enough)) continue;
        // Motion that is fast and sharply keyed is rough too, but it goes somewhere.
        double onward = 0;
        for (int k = i; k < i + kJitterFrames; ++k)
            onward += glm::length(v[k] + v[k + 1] + v[k + 2] + v[k + 3]) / (4 * kJitterFrames);
        if (!is_median_above(enough + onward / 2)) continue;
        // Two pops disturb most of the frames too, but leave the steps between them short.
        const auto own = steps.lengths.begin() + i + 1;
        const double usual_step = percentile({own, own + kJitterFrames}, 0.5);
        worst.consider(std::min(percentile({window, window + kJitterFrames}, 0.5) - onward / 2, usual_step),
                       steps.joint, steps.first_frame + i + kJitterFrames / 2 + 2);
    }
}

/// Whether a joint turns by more than `angle` from any frame to the next.
bool turns_faster(const std::vector<Quatf>& keys, double angle) {
    // The chord between two unit quaternions is a little under half of the angle between their rotations.
    const auto chord = static_cast<float>(2 * std::sin(std::min(angle, kPi) / 4) * 0.999);
    return std::adjacent_find(keys.begin(), keys.end(), [&](const Quatf& a, const Quatf& b) {
               return glm::dot(a - b, a - b) >= chord * chord && glm::dot(a + b, a + b) >= chord * chord;
           }) != keys.end();
}

/// The turn from each key to the next from `first` on, as an axis times an angle in `unit` radians.
std::vector<Vec3> turn_steps(const std::vector<Quatf>& keys, int first, double unit) {
    std::vector<Vec3> steps(std::max<std::ptrdiff_t>(std::ssize(keys) - 1 - first, 0));
    VectorBlock block;
    const double factor = 1 / unit;
    for (int start = 0; start < std::ssize(steps); start += kBlockFrames) {
        const int count = std::min(kBlockFrames, static_cast<int>(steps.size()) - start);
        kernels().turn_steps(&keys[first + start], count, block);
        for (int lane = 0; lane < count; ++lane)
            steps[start + lane] = Vec3(block.x[lane], block.y[lane], block.z[lane]) * factor;
    }
    return steps;
}

void measure_turns(const std::vector<int>& joints, MeasuredClip& measured) {
    const Character& character = measured.character;
    const double least_pop = measured.hints.least(Fault::pop);
    const double least_jitter = measured.hints.least(Fault::jitter);
    WorstPlace pop;
    WorstPlace jitter;
    std::vector<Steps> turns;
    turns.reserve(joints.size());
    std::vector<double> haste(measured.clip.frames);
    for (const int joint : joints) {
        const Channel<Quatf>& rotation = measured.clip.tracks[joint].rotation;
        // Fingers and toes do snap, and move little when they do.
        const auto is_digit = [&](const Side& side) {
            return joint == side.toes || is_ancestor(character.skeleton, side.hand, joint);
        };
        const double unit =
            std::any_of(character.rig.sides.begin(), character.rig.sides.end(), is_digit) ? 2 * kDegree : kDegree;
        Steps steps{{}, joint, measured.timeline.first, measured.clip.fps};
        if (!turns_faster(rotation.values, std::min({least_pop, least_jitter, kStrikeDegS / steps.fps}) * unit))
            continue;
        if (!rotation.stepped) steps.values = turn_steps(rotation.values, steps.first_frame, unit);
        steps.measure();
        for (int i = 0; i < steps.count(); ++i)
            haste[i] = std::max(haste[i], steps.lengths[i] - kStrikeDegS / steps.fps);
        turns.push_back(std::move(steps));
    }
    for (Steps& steps : turns) {
        steps.haste = haste;
        find_pops(steps, least_pop, pop);
        find_jitter(steps, least_jitter, jitter);
    }
    measured.add(Fault::pop, pop);
    measured.add(Fault::jitter, jitter);
}

void measure_travel(const JointPaths& paths, MeasuredClip& measured) {
    const Clip& clip = measured.clip;
    if (paths.body_joint == kNoJoint) return;
    Steps steps{{}, paths.body_joint, measured.timeline.first, clip.fps};
    for (int f = steps.first_frame + 1; f < clip.frames; ++f)
        steps.values.push_back((paths.body[f] - paths.body[f - 1]) / ((clip.time(f) - clip.time(f - 1)) * clip.fps));
    // Steady travel hides nothing, since the camera goes with it.
    Vec3 steady(0);
    for (const Vec3& step : steps.values) steady += flattened(step) / static_cast<double>(steps.count());
    for (Vec3& step : steps.values) step -= steady;
    WorstPlace jump;
    WorstPlace shake;
    steps.measure();
    find_pops(steps, measured.hints.least(Fault::jump) * measured.size / 1000, jump);
    find_jitter(steps, measured.hints.least(Fault::shake) * measured.size / 1000, shake);
    measured.add(Fault::jump, jump, 1000 / measured.size);
    measured.add(Fault::shake, shake, 1000 / measured.size);
}

/// Of the body's joints and all that are above them. A prop may well be hidden by a scale of zero.
void measure_scales(std::vector<int> joints, MeasuredClip& measured) {
    const Skeleton& skeleton = measured.character.skeleton;
    joints.insert(joints.end(), measured.seams.body_joints.begin(), measured.seams.body_joints.end());
    std::vector<bool> is_judged(skeleton.joints.size());
    for (int joint : joints) {
        for (; joint != kNoJoint && !is_judged[joint]; joint = skeleton[joint].parent) is_judged[joint] = true;
    }
    const double least = measured.hints.least(Fault::scale_pop);
    WorstPlace worst;
    for (int joint = 0; joint < skeleton.size(); ++joint) {
        const std::vector<Vec3f>& scales = measured.clip.tracks[joint].scale.values;
        if (!is_judged[joint] || measured.clip.tracks[joint].scale.stepped) continue;
        // A step in all three axes counts as a step in one.
        const double unit = glm::length(skeleton[joint].rest.scale) / 100 + 1e-12;
        Steps steps{{}, joint, measured.timeline.first, measured.clip.fps};
        steps.values.reserve(scales.size());
        for (std::size_t f = steps.first_frame + 1; f < scales.size(); ++f)
            steps.values.push_back(Vec3(scales[f] - scales[f - 1]) / unit);
        steps.measure();
        find_pops(steps, least, worst);
        find_jitter(steps, least, worst);
    }
    measured.add(Fault::scale_pop, worst);
}

/// A last frame may repeat the first, or be the one before it, so one ordinary step is allowed for.
void measure_seam(const std::vector<int>& joints, MeasuredClip& measured) {
    const Character& character = measured.character;
    const Clip& clip = measured.clip;
    const int first = measured.timeline.first;
    const int last = clip.frames - 1;
    if (last - first < 3) return;
    WorstPlace worst;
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
    const bool closes = moving > 0 && 10 * closed >= 9 * moving;
    if (!measured.hints.loops && !closes) measured.quality.loop_word = loop_word(clip.name, clip.duration);
    if (measured.hints.loops.value_or(closes || !measured.quality.loop_word.empty())) measured.add(Fault::seam, worst);
}

/// Against each bone's usual length in the clip, or a tenth of a leg for a shorter one.
WorstPlace find_stretch(const std::vector<BoneLengths>& bones, const MeasuredClip& measured) {
    const int first = measured.timeline.first;
    const auto percent = [&](double change, double length) {
        return 100 * change / std::max(length, 0.1 * measured.character.leg_length);
    };
    WorstPlace worst;
    for (const BoneLengths& bone : bones) {
        worst.consider(0, bone.to, first);
        const auto [shortest, longest] = std::minmax_element(bone.metres.begin() + first, bone.metres.end());
        if (percent(*longest - *shortest, *shortest) <= std::max(measured.hints.least(Fault::stretch), worst.size))
            continue;
        const double usual = percentile({bone.metres.begin() + first, bone.metres.end()}, 0.5);
        for (int f = first; f < measured.clip.frames; ++f)
            worst.consider(percent(std::abs(bone.metres[f] - usual), usual), bone.to, f);
    }
    return worst;
}

/// How far the root turns past all that the body does. A body may well spin over a root that is still.
WorstPlace find_root_spin(const JointPaths& paths, int root) {
    WorstPlace worst;
    if (paths.root.empty()) return worst;
    worst.consider(0, root, 0);
    const auto [least, most] = std::minmax_element(paths.body_turn.begin(), paths.body_turn.end());
    for (int f = 0; f < std::ssize(paths.root_turn); ++f)
        worst.consider(std::max(paths.root_turn[f] - *most, *least - paths.root_turn[f]), root, f);
    return worst;
}

}  // namespace

void measure_paths(MeasuredClip& measured, const JointPaths& paths) {
    if (measured.hints.wants({Fault::jump, Fault::shake})) measure_travel(paths, measured);
    measured.add(Fault::stretch, find_stretch(paths.bones, measured));
    measured.add(Fault::root_spin, find_root_spin(paths, measured.character.rig.root), 1 / kDegree);
}

void measure_keys(MeasuredClip& measured) {
    const std::vector<int> joints = judged_joints(measured.character);
    const QualityHints& hints = measured.hints;
    if (hints.wants({Fault::pop, Fault::jitter})) measure_turns(joints, measured);
    if (hints.wants({Fault::scale_pop})) measure_scales(joints, measured);
    // What goes over a terrain ends on other ground than it began on.
    const bool may_loop = hints.loops || !hints.ground || !hints.ground->terrain;
    if (may_loop && hints.wants({Fault::seam})) measure_seam(joints, measured);
}

}  // namespace rigbake
