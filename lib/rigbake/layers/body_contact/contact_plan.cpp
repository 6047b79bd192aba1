#include "rigbake/layers/body_contact/contact_plan.hpp"

namespace rigbake {
namespace {

/// Where a foot touches the ground this long from any footstep, `foot_roll` will not see to it.
constexpr double kFromFootstepS = 0.15;
/// A foot that the source has this deep in the ground bears the body, footstep or not.
constexpr double kPressedM = -0.01;

std::size_t limb_ending_in(Part part) {
    return std::find(kLimbEnds.begin(), kLimbEnds.end(), part) - kLimbEnds.begin();
}

void mark_off_feet(ContactPlan& plan, int frames) {
    std::vector<double> stepping(frames, 0);
    for (const std::vector<bool>& steps : plan.stepping) {
        for (int f = 0; f < frames; ++f) stepping[f] = steps[f] ? 1 : stepping[f];
    }
    const std::vector<double> near_step =
        running_maximum(stepping, static_cast<int>(kFromFootstepS * plan.fps), plan.loops);
    plan.off_feet.assign(frames, false);
    for (const Part part : kBodyParts) {
        const std::vector<const Touch*>& track = plan.on_ground.at(index_of(part));
        const bool stood_on = is_stood_on(plan.character, part);
        for (std::size_t f = 0; f < track.size(); ++f) {
            if (track[f] == nullptr) continue;
            const bool pushes_off = stepping[f] == 0 && track[f]->gap < kPressedM;
            if (!stood_on || near_step[f] == 0 || pushes_off) plan.off_feet[f] = true;
        }
    }
}

}  // namespace

void index_contacts(const Clip& clip, ContactPlan& plan) {
    const std::vector<PartPair>& pairs = self_pairs();
    plan.on_self.resize(pairs.size());
    for (std::size_t k = 0; k < kLimbEnds.size(); ++k) {
        plan.stepping.at(k).assign(clip.frames, false);
        plan.holds.at(k).assign(clip.frames, 0);
    }
    for (const Contact& contact : clip.contacts.list) {
        const std::size_t limb = limb_ending_in(contact.part);
        std::vector<const Touch*>* track = nullptr;
        if (contact.on) {
            // A mirror leaves two hands in the other order.
            const auto pair = std::find_if(pairs.begin(), pairs.end(), [&](const PartPair& p) {
                return (p.part == contact.part && p.other == *contact.on) ||
                       (p.part.kind == PartKind::hand && p.other.kind == PartKind::hand &&
                        contact.on->kind == PartKind::hand);
            });
            if (pair != pairs.end()) track = &plan.on_self[pair - pairs.begin()];
            if (contact.on->kind == PartKind::hand) plan.grips_from_right = contact.part.side == 1;
        } else if (plan.ground && contact.height_legs == 0 && index_of(contact.part) < kPartCount) {
            track = &plan.on_ground.at(index_of(contact.part));
        }
        for (int f = contact.frames.first; f <= contact.frames.last; ++f) {
            if (contact.is_footstep()) {
                plan.stepping.at(limb)[f] = true;
            } else if (track != nullptr && !contact.touches.empty()) {
                track->resize(clip.frames, nullptr);
                (*track)[f] = &contact.touches[f - contact.frames.first];
            } else if (plan.ground && !contact.on && limb < kLimbEnds.size()) {
                plan.holds.at(limb)[f] = contact.height_legs * plan.character.leg_length;
            }
        }
    }
    mark_off_feet(plan, clip.frames);
    for (std::size_t k = 0; k < kLimbEnds.size(); ++k) {
        plan.near_step.at(k) = upper_envelope({plan.stepping.at(k).begin(), plan.stepping.at(k).end()},
                                              static_cast<int>(kFromFootstepS * plan.fps), plan.loops);
    }
}

Plane plane_under(const ContactPlan& plan, ShapePose& pose, Part part, int frame) {
    const Ground& ground = *plan.ground;  // NOLINT(bugprone-unchecked-optional-access): the caller has checked.
    if (!ground.terrain) return {ground.plane.point + kUp * plan.rise[frame], ground.plane.normal};
    // From a little above, since the part may have sunk.
    const Vec3 above = pose.centre(part) + kUp * (plan.character.leg_length / 2);
    const GroundPoint under = ground_under(ground, above, frame / plan.fps);
    return {{above.x, under.height, above.z}, under.normal};
}

double widest_gap(const Touch& touch, double scale) {
    constexpr double kSlackM = 0.05;  // At a weight of a half.
    if (touch.weight <= 0) return HUGE_VAL;
    return (std::max(touch.gap, 0.0F) + kSlackM * (1 - touch.weight) / touch.weight) * scale;
}

std::vector<double> eased(const std::vector<double>& values, double half_width, bool loops) {
    const int period = static_cast<int>(values.size()) - 1;
    if (!loops || period < 1) return smooth_keeping_slope(values, half_width);
    const int pad = 2 * static_cast<int>(std::ceil(half_width));
    std::vector<double> wide;
    for (int i = -pad; i <= period + pad; ++i) {
        const int own = (i % period + period) % period;
        wide.push_back(own == 0 ? (values.front() + values.back()) / 2 : values[own]);
    }
    wide = moving_average(moving_average(wide, half_width), half_width);
    return {wide.begin() + pad, wide.end() - pad};
}

}  // namespace rigbake
