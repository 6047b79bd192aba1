#pragma once

#include <span>
#include <string_view>

#include "rigbake/maths/simd/solids.hpp"

namespace rigbake {

/// A banded matrix is factored this many columns at a time.
constexpr int kBandPanel = 4;

/// The loops that are compiled for each instruction set. `count` is the frames in use; lanes past it mean nothing.
struct Kernels {
    const char* name;

    /// Forward kinematics for one joint. Returns false when floats would not do: its scale is uneven, or it is more
    /// than `farthest` metres from its parent.
    bool (*compose)(const JointBlock& parent, const LocalKeys& local, int count, float farthest, JointBlock& out);
    /// `before * rotations * after`.
    void (*multiply)(const Quatf& before, const RotationBlock& rotations, const Quatf& after, int count,
                     RotationBlock& out);
    /// From `a` at 0 to `b` at 1, the short way round.
    void (*blend)(const RotationBlock& a, const RotationBlock& b, float amount, int count, RotationBlock& out);
    /// Whether any lane differs by more than floats are rounded.
    bool (*differ)(const RotationBlock& a, const RotationBlock& b, int count);
    /// Writes the local rotations that take a joint from `now` to `goal` in the world, on the frames where they differ.
    void (*orient)(const RotationBlock& parent, const RotationBlock& now, const RotationBlock& goal, int count,
                   Quatf* keys);
    /// `before`, times each of the turns in order, times `after`. `count` may be more than a block.
    void (*from_euler)(const Quatf& before, std::span<const AxisTurn> turns, const Quatf& after, int count, Quatf* out);
    /// Multiplies each key, from the left or else the right, by the rotation `normalize(1, turn / 2)`: about the turn's
    /// direction, and for a small one by its length in radians. `out` may be `keys`.
    void (*turn_keys)(const KeyRun<Quatf>& keys, const VectorBlock& turns, bool from_right, int count, Quatf* out);
    /// The angular velocity in the world when those turns change along `axis`. `frame` is the world rotation of the
    /// axes that they are in: the parent's, or from the right the joint's own.
    void (*turn_rate)(const RotationBlock& frame, const VectorBlock& turns, bool from_right, const Vec3f& axis,
                      int count, VectorBlock& out);

    /// Adds `weight` times the outer product of `row`, whose `count` values start at column `first` and are padded.
    void (*add_outer)(const BandView& band, int first, const double* row, int count, double weight);
    /// Solves by Cholesky's method, in place. False if the matrix is not positive definite. Its size is a multiple of
    /// `kBandPanel`, and `right` is padded.
    bool (*solve_band)(const BandView& band, double* right);

    /// For a joint of even scale, over the plane whose points `p` have `dot(p, normal)` equal to `levels`.
    void (*heights)(const JointBlock& joint, const Vec3& normal, const Lanes<double>& levels, int count,
                    HeightBlock& out);
    /// Tries `points`, numbered from `first_index`, which all lie within `radius` of `centre`. `joints` is by joint.
    /// A point has to be `tie` lower than those before it to count.
    void (*lower)(const SkinPoint& centre, float radius, std::span<const SkinPoint> points, int first_index, float tie,
                  const HeightBlock* const* joints, int count, LowestBlock& lowest);
    /// The height of a sole's lowest point over its ankle.
    void (*lowest_sole)(std::span<const SoleRow> sole, const FootBlock& feet, int count, Lanes<float>& out);

    /// The axes of a joint of even scale, and its position from another's.
    void (*map_joint)(const JointBlock& joint, const JointBlock& origin, int count, AffineBlock& out);
    /// `to_solid` times the inverse of `joint`.
    void (*map_carrier)(const NearAffine& to_solid, const AffineBlock& joint, int count, AffineBlock& out);
    /// The product of the three.
    void (*map_fold)(const AffineBlock& to_solid, const AffineBlock& joint, const NearAffine& from_solid, int count,
                     AffineBlock& out);
    /// `joints` is by joint, and `out` by point.
    void (*place_points)(std::span<const SkinPoint> points, const AffineBlock* const* joints, int count,
                         VectorBlock* out);
    /// Between two balls whose radii add up to `radii`.
    void (*ball_gaps)(const VectorBlock& a, const VectorBlock& b, float radii, int count, Lanes<float>& gaps);
    /// Raises each gap to that between a ball and the solid's box.
    void (*box_gaps)(const VectorBlock& centre, float radius, const PosedSolid& solid, int count, Lanes<float>& gaps);
    /// Measures the frames on which `hits.least` is under `range`, and leaves it no higher than that. A probe that is
    /// further than that from the solid's box may get infinity.
    void (*probe_solid)(std::span<const VectorBlock> probes, const PosedSolid& solid, const Lanes<float>& range,
                        int count, ProbeHits& hits);
    /// Likewise, but to the nearest of other probes, and with no heights or normals.
    void (*probe_others)(std::span<const VectorBlock> probes, std::span<const VectorBlock> others,
                         const Lanes<float>& range, int count, ProbeHits& hits);
    /// The first of the points that are furthest along `direction`. The lists' length is a multiple of `kBlockFrames`.
    int (*furthest)(std::span<const float> x, const float* y, const float* z, const Vec3f& direction);

    /// The turn from each of `count` keys to the next, as `to_axis_angle` gives it. There is one key more than that.
    void (*turn_steps)(const Quatf* keys, int count, VectorBlock& out);
};

/// Those that this processor can run, fastest first. The last runs on any.
[[nodiscard]] std::span<const Kernels* const> available_kernels();

/// The fastest, or those that the environment variable RIGBAKE_SIMD names. Throws a UsageError if it names none.
[[nodiscard]] const Kernels& kernels();

}  // namespace rigbake
