#pragma once

#include <optional>

#include "rigbake/anim/model.hpp"
#include "rigbake/body/rig.hpp"

namespace rigbake {

/// A point of the sole, which the foot and the toes share between them.
struct SolePoint {
    Vec3 from_ankle{0};
    Vec3 from_ball{0};
    double toes_weight = 0;
};

/// A foot lying flat. Points are in metres, in its sole axes: +Y up, +Z towards the toes, +X to the character's left.
struct FootShape {
    Quat foot_to_sole = kNoRotation;  ///< The foot joint's world rotation times this is that of its sole axes.
    Quat toes_to_sole = kNoRotation;  ///< Likewise for the toes joint.
    Vec3 heel{0};                     ///< From the ankle.
    Vec3 ball{0};                     ///< From the ankle: the toes joint, or where one would be.
    Vec3 tip{0};                      ///< From the ball.
    std::vector<SolePoint> sole;      ///< Every point that can be the lowest.
    bool has_toes = false;
    bool skinned = false;  ///< It was read from the skin, and not guessed from the skeleton.
};

/// Sole axes in the world for a foot whose toes point along `direction` on ground with the normal `up`.
[[nodiscard]] Quat sole_axes(const Vec3& direction, const Vec3& up);

/// From the skin around the foot, which is taken to stand flat in `rest`. A foot with none has the end of the shin's.
/// Nothing when there is neither.
[[nodiscard]] std::optional<FootShape> foot_from_mesh(const Skeleton& skeleton, const std::vector<Affine>& rest,
                                                      const Model& model, const Side& side, const Vec3& forward);

/// Makes the sole the three points under the heel, the ball and the tip.
void set_plain_sole(FootShape& shape);

}  // namespace rigbake
