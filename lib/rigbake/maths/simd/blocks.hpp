#pragma once

#include <array>

#include "rigbake/maths/maths.hpp"

namespace rigbake {

// The plain data that SIMD kernels work on: structures of arrays, with a lane for each frame or each point.

/// Kernels over time work on this many frames at once.
constexpr int kBlockFrames = 32;

template <class T>
using Lanes = std::array<T, kBlockFrames>;

struct VectorBlock {
    Lanes<float> x{}, y{}, z{};

    [[nodiscard]] Vec3f at(int lane) const { return {x[lane], y[lane], z[lane]}; }
    void set(int lane, const Vec3f& v) { x[lane] = v.x, y[lane] = v.y, z[lane] = v.z; }
};

struct RotationBlock {
    Lanes<float> w{}, x{}, y{}, z{};

    [[nodiscard]] Quat at(int lane) const { return {w[lane], x[lane], y[lane], z[lane]}; }
    void set(int lane, const Quatf& q) { w[lane] = q.w, x[lane] = q.x, y[lane] = q.y, z[lane] = q.z; }
};

/// One joint in the world. Positions are doubles, so that a character far from the origin is as exact as one on it.
struct JointBlock {
    Lanes<double> x{}, y{}, z{};
    RotationBlock rotations;
    Lanes<float> scale{};  ///< The length of its axes, or their geometric mean. Negative under a mirror.

    [[nodiscard]] Vec3 position(int lane) const { return {x[lane], y[lane], z[lane]}; }
    [[nodiscard]] Quat rotation(int lane) const { return rotations.at(lane); }
};

/// A channel from a block's first frame on: a value for each frame, or one that holds.
template <class T>
struct KeyRun {
    const T* values = nullptr;
    bool varies = false;
};

/// A joint in its parent's space.
struct LocalKeys {
    KeyRun<Vec3f> translation;
    KeyRun<Quatf> rotation;
    KeyRun<Vec3f> scale;
};

/// One turn of a sequence of Euler angles.
struct AxisTurn {
    int axis = 0;
    KeyRun<float> degrees;
};

/// A point that moves as the skin does.
struct SkinPoint {
    struct Tie {
        int joint = -1;
        float weight = 0;
        Vec3f local{0};  ///< In the joint's space.
    };
    std::array<Tie, 4> ties;  ///< Heaviest first; the unused have no weight.
};

/// How high a joint's points are above a plane: its origin's height, plus `slope` times the point in its space.
struct HeightBlock {
    VectorBlock slope;
    Lanes<float> origin{};
};

/// The lowest of the points that have been tried.
struct LowestBlock {
    Lanes<float> height{};
    Lanes<float> index{};  ///< Which that is; -1 for none.
};

/// A point of a sole, weighted: its height over the ankle is `foot` along the foot's up, plus `toes` along the toes',
/// plus `ball` times the ball's rise.
struct SoleRow {
    Vec3f foot{0};
    Vec3f toes{0};
    float ball = 0;
};

/// The world's up in a foot's and its toes' axes, and the height of the ball over the ankle.
struct FootBlock {
    VectorBlock foot_up;
    VectorBlock toes_up;
    Lanes<float> ball_rise{};
};

/// A part is tested against others at this many points, all at once.
constexpr int kProbes = 24;
using ProbeLanes = std::array<float, kProbes>;

struct ProbeBlock {
    ProbeLanes x{}, y{}, z{};

    [[nodiscard]] Vec3f at(std::size_t i) const { return {x[i], y[i], z[i]}; }
    void set(std::size_t i, const Vec3f& v) { x[i] = v.x, y[i] = v.y, z[i] = v.z; }
};

/// Where probes meet a solid, in its space.
struct ProbeHits {
    ProbeLanes along{};  ///< Their heights.
    ProbeBlock normals;  ///< Of its surface.
};

/// An affine map in floats, between spaces whose origins are near the character.
struct NearAffine {
    glm::mat3 basis{1};
    Vec3f position{0};

    [[nodiscard]] Vec3f operator*(const Vec3f& point) const { return basis * point + position; }
};

/// A solid's table has this many rays round its line, in rows: along the line, and over the dome at each end.
constexpr int kSolidColumns = 32;  // A power of two.
constexpr int kSolidDomeRows = 7;
constexpr int kSolidLineRows = 14;
constexpr int kSolidLastRow = 2 * kSolidDomeRows + kSolidLineRows;
/// The cosine between a ray and the surface's normal is taken to be at least this.
constexpr float kSolidSteepestSlant = 0.5F;

/// A `Solid` on one frame.
struct PosedSolid {
    struct Carrier {
        NearAffine to_solid;
        float along = 0;
    };
    const Carrier* carriers = nullptr;
    int carrier_count = 0;
    const Vec4f* table = nullptr;
    Vec3f half_size{0};
    float half_line = 0;
    const float* shares = nullptr;  ///< As `Solid::shares`, or null.
    /// Then two maps within its space: where the joints above and below it have taken the skin that they carry.
    const NearAffine* folds = nullptr;
};

/// Kernels read and write this far past a column's last row, where they expect and leave zeros.
constexpr int kBandPadding = 16;

/// The lower half of a symmetric matrix, by columns: row `i` of column `j` is at `values[j * stride + i - j]`.
struct BandView {
    double* values = nullptr;
    int stride = 0;
    int size = 0;
    const int* last_rows = nullptr;  ///< By column: the last that may not be zero. They never fall.
};

}  // namespace rigbake
