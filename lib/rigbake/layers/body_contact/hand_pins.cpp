#include "rigbake/layers/body_contact/hand_pins.hpp"

#include "rigbake/maths/pivot.hpp"

namespace rigbake {
namespace {

/// When the heel of a hand is this far above its lowest point, on the standard body, it turns about that point alone.
constexpr double kRaisedHeelM = 0.04;

/// From each frame's animated wrist to one that does not slide, starting from none.
void roll_hand(const ContactPlan& plan, const Clip& clip, ShapePose& pose, std::size_t limb, Run run,
               std::vector<Vec3>& offsets) {
    const Part hand = kLimbEnds.at(limb);
    const int wrist = plan.shape[hand].joint;
    PivotGoal step;
    Quat before = kNoRotation;
    for (int f = run.first; f <= run.last; ++f) {
        pose.seek(f);
        const Vec3 animated = pose.animated_position(wrist);
        const Quat rotation = pose.animated_rotation(wrist);
        const Touch* touch = touch_at(plan.on_ground.at(index_of(hand)), f);
        if (f > run.first) {
            step.rotation = rotation * glm::conjugate(before);
            const Vec3 velocity = touch != nullptr && touch->rides && plan.ground ? plan.ground->velocity : Vec3(0);
            offsets[f] = resolve(step) + velocity * (clip.time(f) - clip.time(f - 1)) - animated;
        }
        Vec3 pivot = pose.centre(hand);
        if (touch != nullptr) {
            const EndGaps ends = pose.lowest(hand, plane_under(plan, pose, hand, f));
            const double raised = (ends[0].distance - nearer(ends).distance) / (kRaisedHeelM * plan.shape.scale);
            pivot = blend(animated, nearer(ends).point, smooth_step(raised) * touch->place.y);
        }
        step.position = animated + offsets[f];
        step.pivot = pivot + offsets[f];
        before = rotation;
    }
}

}  // namespace

bool is_planted(const ContactPlan& plan, std::size_t limb, int frame) {
    const Touch* touch = touch_at(plan.on_ground.at(index_of(kLimbEnds.at(limb))), frame);
    return plan.shape[kLimbEnds.at(limb)].exists() &&
           ((touch != nullptr && touch->still) || plan.holds.at(limb)[frame] != 0);
}

std::vector<std::optional<Vec3>> pin_hand(const ContactPlan& plan, const Clip& clip, std::size_t limb,
                                          const std::vector<Vec3>& wrists) {
    const std::vector<Run> runs = find_runs(plan.frames, [&](int f) { return is_planted(plan, limb, f); });
    if (runs.empty()) return {};
    std::vector<Vec3> offsets(clip.frames, Vec3(0));
    ShapePose pose(plan.character, clip);
    for (const Run& run : runs) roll_hand(plan, clip, pose, limb, run, offsets);

    // A contact that crosses a loop's seam is one, and one that lasts the whole loop has to end where it began.
    const bool crosses = plan.loops && runs.front().first == plan.frames.first && runs.back().last == plan.frames.last;
    const Vec3 at_seam = offsets[plan.frames.last];
    for (int f = runs[0].first; crosses && f <= runs[0].last; ++f)
        offsets[f] +=
            runs.size() > 1 ? at_seam : -at_seam * ((f - runs[0].first) / std::max(runs[0].length() - 1.0, 1.0));
    const auto group_of = [&](std::size_t k) { return crosses && k + 1 == runs.size() ? 0 : k; };

    std::vector<std::optional<Vec3>> pins(clip.frames);
    std::vector<Vec3> sums(runs.size(), Vec3(0));
    std::vector<double> counts(runs.size(), 0);
    for (std::size_t k = 0; k < runs.size(); ++k) {
        for (int f = runs[k].first; f <= runs[k].last; ++f) {
            pose.seek(f);
            offsets[f] += pose.animated_position(plan.shape[kLimbEnds.at(limb)].joint);
            sums[group_of(k)] += wrists[f] - offsets[f];
            ++counts[group_of(k)];
        }
    }
    for (std::size_t k = 0; k < runs.size(); ++k) {
        for (int f = runs[k].first; f <= runs[k].last; ++f)
            pins[f] = offsets[f] + sums[group_of(k)] / counts[group_of(k)];
    }
    return pins;
}

}  // namespace rigbake
