#pragma once

#include "rigbake/anim/signal.hpp"
#include "rigbake/body/character.hpp"

namespace rigbake {

/// A foot on one frame. Metres, in any space whose +Y is the ground's normal.
struct FootPose {
    Vec3 hip{0};  ///< The top of its leg.
    Vec3 ankle{0};
    Vec3 ball{0};
    Quat foot = kNoRotation;  ///< Of its sole axes: no rotation is flat, pointing along +Z.
    Quat toes = kNoRotation;
    double size = 1;                   ///< Its scale against the reference pose.
    double leg_length = 0;             ///< Of thigh and shin on this frame.
    std::optional<double> sole_depth;  ///< Of its lowest point under the ankle. Kept until the foot is turned.
};

enum class Pivot { heel, ball, tip };

[[nodiscard]] Vec3 pivot_point(const FootShape& shape, const FootPose& pose, Pivot pivot);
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

struct FootMotion {
    FootShape shape;
    std::vector<FootPose> poses;
};

/// Each foot's poses in the world, with its joints' own rotations rather than those of sole axes.
using FootJoints = std::array<std::vector<FootPose>, 2>;

[[nodiscard]] FootJoints read_foot_joints(const Character& character, const Clip& clip, Run frames);

/// Both feet, turned by `to_ground`. A foot with no skin gets its shape from the skeleton's proportions, and what
/// counts as flat from how it stands.
[[nodiscard]] std::array<FootMotion, 2> read_feet(const Character& character, FootJoints joints,
                                                  const Quat& to_ground = kNoRotation, const FootPoints& points = {});

}  // namespace rigbake
