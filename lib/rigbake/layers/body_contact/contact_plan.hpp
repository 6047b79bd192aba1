#pragma once

#include "rigbake/analyse/body_contacts.hpp"
#include "rigbake/layers/body_contact/posture.hpp"
#include "rigbake/world/ground.hpp"

namespace rigbake {

/// What a clip's contacts ask of this character, frame by frame. It points into the clip's contacts.
struct ContactPlan {
    const Character& character;
    const BodyShape& shape;
    Run frames;  ///< Those after any calibration frame.
    bool loops = false;
    double fps = 30;
    std::optional<Ground> ground;  ///< Nothing when the layer leaves the ground out.
    bool self = true;
    bool carried = false;  ///< The contacts were found on another body.

    // Each list has one entry for every frame of the clip, or is empty if it would hold nothing.
    std::array<std::vector<const Touch*>, kPartCount> on_ground;
    std::vector<std::vector<const Touch*>> on_self;               ///< In the order of `self_pairs`.
    std::array<std::vector<bool>, kLimbEnds.size()> stepping;     ///< In a footstep.
    std::array<std::vector<double>, kLimbEnds.size()> near_step;  ///< 1 there, and fading to 0 around it.
    std::array<std::vector<double>, kLimbEnds.size()> holds;      ///< Metres above the ground of a palm on a support.
    std::array<std::vector<std::optional<Vec3>>, kLimbEnds.size()> pins;  ///< World: a planted hand's wrist.
    std::vector<double> rise;  ///< Metres that the ground is above its plane: a capture's drift.
    std::vector<double> lift;  ///< Metres that the whole body goes up before anything else, to stand on the ground.
    /// The body is not simply on its feet, so its trunk and legs are this layer's to move.
    std::vector<bool> off_feet;
    bool grips_from_right = false;  ///< The way between the palms is from the right one, as after a mirror.
};

/// Null where there is none.
[[nodiscard]] inline const Touch* touch_at(const std::vector<const Touch*>& track, int frame) {
    return track.empty() ? nullptr : track[frame];
}

/// Sorts the clip's contacts into the plan, whose fields up to `self` are set.
void index_contacts(const Clip& clip, ContactPlan& plan);

/// The ground under a part, as a plane. The plan must have a ground.
[[nodiscard]] Plane plane_under(const ContactPlan& plan, ShapePose& pose, Part part, int frame);

/// The furthest from its surface that a part may be, in metres. A fading contact lets go by allowing ever more.
[[nodiscard]] double widest_gap(const Touch& touch, double scale);

/// Two moving averages over `half_width` values to each side, across the seam if the values loop.
[[nodiscard]] std::vector<double> eased(const std::vector<double>& values, double half_width, bool loops);

}  // namespace rigbake
