#pragma once

#include "rigbake/analyse/gait.hpp"

namespace rigbake {

// Decides that a foot is down from how it rests. For feet that never do, see sweeps.hpp.

/// Lengths and speeds are for a standard leg, in metres and seconds.
struct FootfallRules {
    double enter_speed = 0.2;           ///< A contact has a moment at which the foot is slower than this,
    double enter_share_of_pace = 0.15;  ///< or than this much of the body's speed: a runner's is never as still.
    double leave_factor = 1.6;          ///< It lasts while the foot is within this many times that,
    double noise_factor = 12;           ///< and this many times its own speed at rest, which for a keyed foot is none.
    double still_speed = 0.004;         ///< What is slower than this is rounding.
    double speed_window_s = 1.0 / 30;   ///< Longer than capture noise.
    double guessed_sole_climb = 0.05;   ///< A sole that is only guessed seems to rise or fall this fast as it rolls.
    double pace_window_s = 0.5;
    double clear_pivot = 4;      ///< A heel or a tip that is this many times as still as the ball is the pivot.
    double lift_off = 0.032;     ///< A sole this far above where it rested has left.
    double touching = 0.012;     ///< Capture cannot tell a sole this near from one that touches.
    double least_lift = 0.003;   ///< Keys can: a foot that rises this much takes a step, however small.
    double longest_slip = 0.03;  ///< A foot that moves no further than this without lifting has only slipped.
    /// Skating comes of a stride that does not match the travel. A foot that goes further than this,
    double longest_creep = 0.05;
    double creep_share_of_travel = 0.25;  ///< plus this share of the body's way over it,
    double creep_speed = 0.015;           ///< plus a sensor's drift, slides on purpose.
    double most_creep = 0.2;
    double shortest_stand_s = 0.1;  ///< A walker's foot stays down for a while; a runner's only touches.
    double shortest_touch_s = 0.015;
    double running_pace = 1.7;
    double least_hip_height = 0.25;  ///< Of the leg's length above the sole; lower, the body is lying.
};

/// The runs of poses in which the foot rests on something, at whatever height.
[[nodiscard]] std::vector<Footfall> find_footfalls(const Gait& gait, const FootMotion& foot,
                                                   const FootfallRules& rules = {});

/// Both lists' runs, with those that overlap joined.
[[nodiscard]] std::vector<Footfall> united(std::vector<Footfall> all, const std::vector<Footfall>& more);

struct Slip {
    Pivot pivot = Pivot::ball;
    Vec3 move{0};  ///< Level, in metres.
};

/// Of the foot's pivots, the one that moves least from pose `i` to the next. A heel or a tip does not count if it is
/// more than `most_raised` metres above the lowest.
[[nodiscard]] Slip least_slip(const FootMotion& foot, int i, double most_raised);
[[nodiscard]] inline Vec3 slip_at(const FootMotion& foot, int i) {
    return least_slip(foot, i, HUGE_VAL).move;
}

/// 1 while the body is over the foot, falling to 0 as it lies down.
[[nodiscard]] double standing_share(const FootPose& pose, double sole_height, const FootfallRules& rules = {});

/// Says of each contact whether the foot slides to it, and away from it. The gait is in floor space.
void find_slides(const Gait& gait, FootMotion& foot, const FootfallRules& rules = {});

/// The poses between contact `k` and the one before it, with both of their edges. `k` may be one past the last.
[[nodiscard]] Run swing_before(const FootMotion& foot, std::size_t k);

/// The velocity, in floor space, at which the planted feet creep on the whole.
[[nodiscard]] Vec3 mean_creep_velocity(const Gait& gait);

}  // namespace rigbake
