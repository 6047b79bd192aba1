#pragma once

#include "rigbake/body/chain.hpp"
#include "rigbake/maths/signal.hpp"

namespace rigbake {

/// A foot on one frame. Metres, in any space whose +Y is the ground's normal.
struct FootPose {
    Vec3 hip{0};  ///< The top of its leg.
    Vec3 ankle{0};
    Vec3 ball{0};
    Quat foot = kNoRotation;  ///< Of its sole axes: no rotation is flat, pointing along +Z.
    Quat toes = kNoRotation;
    double size = 1;                   ///< Its scale against the reference pose.
    double leg_length = 0;             ///< Of all its bones on this frame.
    double extension = 0;              ///< From hip to ankle, as animated.
    std::optional<double> sole_depth;  ///< Of its lowest point under the ankle. Kept until the foot is turned.
};

enum class Pivot { heel, ball, tip };

[[nodiscard]] Vec3 pivot_point(const FootShape& shape, const FootPose& pose, Pivot pivot);
[[nodiscard]] Vec3 sole_point(const SolePoint& point, const FootPose& pose);
[[nodiscard]] double lowest_height(const FootShape& shape, const FootPose& pose);

/// The level axis to the left of sole axes, which they pitch about.
[[nodiscard]] Vec3 pitch_axis(const Quat& sole);

/// Positive with the toes up. It runs on past a quarter turn, as a runner's trailing foot does.
[[nodiscard]] double pitch_of(const Quat& sole);

/// Pitches the whole foot about its ankle, or only the toes about the ball.
void pitch_foot(FootPose& pose, double angle);
void pitch_toes(FootPose& pose, double angle);
void move_foot(FootPose& pose, const Vec3& offset);

/// Turns the foot and its hip about the origin.
void turn_foot_pose(FootPose& pose, const Quat& turn);

/// Pivots from a config: metres from the ankle, in sole axes, for the left foot. The right one's are mirrored.
struct FootPoints {
    std::optional<Vec3> heel;
    std::optional<Vec3> tip;
};

/// How far a guessed sole may be from the true one, for a standard leg.
constexpr double kSoleGuessM = 0.03;

/// The poses over which a foot rests on something.
struct Footfall : Run {
    bool given = false;      ///< By a config.
    double height = 0;       ///< Of that something above the floor, metres.
    bool slides_in = false;  ///< As in `Contact`.
    bool slides_out = false;
    bool exact = false;  ///< It does not slip at all, as a foot that was keyed or already planted does not.
    /// With no skin the sole is a guess. A contact that is exact, and about as near to its surface as the guess is
    /// good, shows where the sole is better than the guess does: it has no fault to correct.
    bool outranks_sole = false;
};

struct FootMotion {
    Part part;
    FootShape shape;
    std::vector<FootPose> poses;
    std::vector<Footfall> contacts;  ///< In order.
};

/// Sets `sole_depth` on each pose that has none, so that its lowest height is not worked out again.
void measure_sole_depths(FootMotion& foot);

/// One foot in the world, without its contacts. With no skin it gets its shape from the skeleton's proportions, and
/// what counts as flat from how it stands.
[[nodiscard]] FootMotion read_foot(const Character& character, const Clip& clip, const Chain& leg, Run frames);

/// The same for each of `legs_of` the character.
[[nodiscard]] std::vector<FootMotion> read_feet(const Character& character, const Clip& clip, Run frames,
                                                const FootPoints& points = {});

}  // namespace rigbake
