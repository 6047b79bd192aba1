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
