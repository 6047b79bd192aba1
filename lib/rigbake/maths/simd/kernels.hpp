#pragma once

#include <span>
#include <string_view>

#include "rigbake/maths/simd/blocks.hpp"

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

    /// `place` times each probe.
    void (*place_probes)(const NearAffine& place, const ProbeBlock& probes, ProbeBlock& out);
    /// Each probe's distance from a solid's surface, negative inside. A probe that is further than `range` from the
    /// solid's box gets infinity, and no hit. Returns whether any does not.
    bool (*probe_solid)(const ProbeBlock& probes, const PosedSolid& solid, float range, ProbeLanes& gaps,
                        ProbeHits& hits);
    /// The square of each probe's distance from the nearest of `others`.
    void (*probe_others)(const ProbeBlock& probes, const ProbeBlock& others, ProbeLanes& squares);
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
