#include "rigbake/layers/body_contact/settle.hpp"

#include "rigbake/body/body_joint.hpp"
#include "rigbake/body/limb.hpp"

namespace rigbake {
namespace {

/// Seconds, and metres on the standard body.
struct SettleRules {
    double sink = 0.002;   ///< A smooth path for the hips is worth this much depth,
    double hover = 0.005;  ///< and this much gap.
    double ease_s = 0.05;
    double take_over_s = 0.1;  ///< From standing to being off its feet.
    double let_go_s = 0.1;     ///< A pin's correction fades over twice this.
};
constexpr SettleRules kSettle;

/// One of each for every frame of the plan.
struct Clearances {
    std::vector<double> least_rise;                          ///< Metres that the body must go up for nothing to sink,
    std::vector<double> most_rise;                           ///< and may go up with something still on the ground.
    std::array<std::vector<double>, kLimbEnds.size()> ends;  ///< The height of each hand and foot, where it is low.
};

bool is_held(const ContactPlan& plan, std::size_t limb, int frame) {
    return plan.stepping.at(limb)[frame] || (!plan.pins.at(limb).empty() && plan.pins.at(limb)[frame]);
}

Clearances read_clearances(const ContactPlan& plan, const Clip& clip, const std::vector<double>& off_feet) {
    Clearances result;
    ShapePose pose(plan.character, clip);
    for (int f = plan.frames.first; f <= plan.frames.last; ++f) {
        pose.seek(f);
        const bool whole_body = off_feet[f - plan.frames.first] > 0;
        double widest = HUGE_VAL;
        for (const std::vector<const Touch*>& track : plan.on_ground) {
            if (const Touch* touch = touch_at(track, f))
                widest = std::min(widest, widest_gap(*touch, plan.shape.scale));
        }
        // With a limb planted, another that dips into the ground comes up by itself, and does not jolt the body.
        bool supported = false;
        for (std::size_t limb = 0; limb < kLimbEnds.size(); ++limb) supported = supported || is_held(plan, limb, f);
        double lowest = plan.character.leg_length / 2;
        for (const Part part : kBodyParts) {
            const std::size_t limb = std::find(kLimbEnds.begin(), kLimbEnds.end(), part) - kLimbEnds.begin();
            const bool is_end = limb < kLimbEnds.size();
            const bool held = is_end && is_held(plan, limb, f);
            double height = HUGE_VAL;
            if (plan.shape[part].exists() && whole_body) {
                const double range = is_end ? HUGE_VAL : lowest;
                height = nearer(pose.lowest(part, plane_under(plan, pose, part, f), range)).distance;
            }
            // A foot that bears alone is left to foot_roll, which rolls it rather than lift it.
            if (is_end)
                result.ends.at(limb).push_back(height < 0 && is_stood_on(plan.character, part)
                                                   ? height * off_feet[f - plan.frames.first]
                                                   : height);
            if (!is_end || !supported) lowest = std::min(lowest, height);
            if (held && plan.holds.at(limb)[f] == 0) widest = HUGE_VAL;
        }
        result.least_rise.push_back(whole_body ? -lowest : -HUGE_VAL);
        result.most_rise.push_back(whole_body ? widest - lowest : HUGE_VAL);
    }
    return result;
}

std::vector<double> body_rise(const ContactPlan& plan, const Clearances& clearances) {
    const auto keep_within = [&](std::vector<double>& rise, double sink, double hover) {
        for (std::size_t i = 0; i < rise.size(); ++i)
            rise[i] = std::max(std::min(rise[i], clearances.most_rise[i] + hover), clearances.least_rise[i] - sink);
    };
    std::vector<double> rise(plan.frames.length(), 0);
    for (int pass = 0; pass < 2; ++pass) {
        keep_within(rise, 0, 0);
        rise = eased(rise, kSettle.ease_s * plan.fps, plan.loops);
    }
    keep_within(rise, kSettle.sink * plan.shape.scale, kSettle.hover * plan.shape.scale);
    return rise;
}

/// Moves a limb's goals to its pins, and otherwise with the body, but not into the ground.
void settle_limb(const ContactPlan& plan, std::size_t limb, const std::vector<double>& heights,
                 const std::vector<double>& rise, const std::vector<double>& weights, const std::vector<double>& bent,
                 std::vector<Goal>& goals) {
    const int count = plan.frames.length();
    const int radius = std::max(static_cast<int>(std::lround(kSettle.let_go_s * plan.fps)), 1);
    std::vector<double> held(count, 0);
    std::vector<Vec3> offsets(count, Vec3(0));
    for (int i = 0, f = plan.frames.first; i < count; ++i, ++f) {
        held[i] = is_held(plan, limb, f) ? 1 : 0;
        const std::optional<Vec3> pin = plan.pins.at(limb).empty() ? std::nullopt : plan.pins.at(limb)[f];
        if (!pin) continue;
        offsets[i] = *pin - goals[i].position;
        const Touch* touch = touch_at(plan.on_ground.at(index_of(kLimbEnds.at(limb))), f);
        if (touch != nullptr && heights[i] < HUGE_VAL)
            offsets[i].y = std::clamp(heights[i], 0.0, widest_gap(*touch, plan.shape.scale)) - heights[i];
    }
    // In a loop the gap at the seam runs from the last contact to the first.
    const int laps = plan.loops && count > 1 ? 3 : 1;
    const int period = laps > 1 ? count - 1 : count;
    std::vector<Vec3> laid_out;
    for (int i = 0; i < laps * period; ++i) laid_out.push_back(offsets[i % period]);
    interpolate_gaps(laid_out, [&](int i) { return held[i % period] > 0; });
    held = upper_envelope(held, radius, plan.loops);
    std::vector<double> depths(count);
    for (int i = 0; i < count; ++i) {
        offsets[i] = blend(kUp * rise[i], laid_out[laps / 2 * period + i],
                           is_held(plan, limb, plan.frames.first + i) ? 1 : held[i] * bent[i]);
        depths[i] = std::max(-heights[i] - offsets[i].y - kSettle.sink * plan.shape.scale, 0.0);
    }
    const std::vector<double> arc = upper_envelope(depths, radius, plan.loops);
    for (int i = 0; i < count; ++i) {
        const double lift = plan.shape.from_skin ? blend(depths[i], arc[i], bent[i]) : 0;
        goals[i].position += (offsets[i] + kUp * lift) * weights[plan.frames.first + i];
    }
}

/// On each frame, from 0 for a straight limb to 1 for a clearly bent one. A millimetre bends a straight knee by
/// degrees, so a correction is not eased into those frames.
std::vector<double> bent_shares(const ContactPlan& plan, const Clip& clip, const Limb& limb) {
    constexpr double kClearlyBent = 0.03;  // Of its length, short of full extension.
    const std::vector<int> joints = joints_of(limb);
    std::vector<double> shares;
    for_each_pose(plan.character.skeleton, clip, plan.frames, [&](const PoseBlock& block, int lane, int /*frame*/) {
        const auto at = [&](std::size_t n) { return block[joints[n]].position(lane); };
        double length = 0;
        for (std::size_t n = 1; n < joints.size(); ++n) length += glm::distance(at(n - 1), at(n));
        const double extension = glm::distance(at(0), at(joints.size() - 1));
        shares.push_back(length > 0 ? smooth_step((1 - extension / length) / kClearlyBent) : 0);
    });
    return shares;
}

}  // namespace

BodySolve settle_on_ground(const ContactPlan& plan, const Clip& clip, const std::vector<double>& weights) {
    const Character& character = plan.character;
    const std::vector<double> off_feet =
        upper_envelope({plan.off_feet.begin() + plan.frames.first, plan.off_feet.end()},
                       std::max(static_cast<int>(std::lround(kSettle.take_over_s * plan.fps)), 1), plan.loops);
    const Clearances clearances = read_clearances(plan, clip, off_feet);
    std::vector<double> rise = body_rise(plan, clearances);
    BodySolve solve{plan.frames, plan.loops, {}, body_joint(character)};
    for (std::size_t i = 0; i < rise.size(); ++i) {
        rise[i] *= off_feet[i];
        solve.body_shift.push_back(kUp * (rise[i] * weights[plan.frames.first + i]));
    }
    for (std::size_t k = 0; k < kLimbEnds.size(); ++k) {
        const std::optional<Chain> chain = limb_chain(character, kLimbEnds.at(k));
        if (!chain) continue;
        solve.limbs.push_back(animated_goals(character.skeleton, clip, limb_of(character, clip, *chain), plan.frames));
        settle_limb(plan, k, clearances.ends.at(k), rise, weights, bent_shares(plan, clip, solve.limbs.back().limb),
                    solve.limbs.back().goals);
    }
    return solve;
}

}  // namespace rigbake
