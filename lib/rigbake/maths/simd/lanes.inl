// Vectors and quaternions whose components are SIMD registers. kernels.cpp includes this once for each instruction set.

HWY_BEFORE_NAMESPACE();
namespace rigbake::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, 8>;
using Floats = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;
constexpr int kWidth = static_cast<int>(hn::MaxLanes(Tag()));

// Half as many doubles fit in a register.
using WideTag = hn::CappedTag<double, 4>;
using HalfTag = hn::Rebind<float, WideTag>;
constexpr int kWideWidth = static_cast<int>(hn::MaxLanes(WideTag()));

static_assert(offsetof(Quatf, w) == 3 * sizeof(float) && sizeof(Vec3f) == 3 * sizeof(float));

struct Vectors {
    Floats x, y, z;
};

struct Quats {
    Floats w, x, y, z;
};

HWY_INLINE Floats all(float value) {
    return hn::Set(Tag(), value);
}
HWY_INLINE Vectors all(const Vec3f& v) {
    return {all(v.x), all(v.y), all(v.z)};
}
HWY_INLINE Quats all(const Quatf& q) {
    return {all(q.w), all(q.x), all(q.y), all(q.z)};
}

HWY_INLINE Floats load(const float* values) {
    return hn::LoadU(Tag(), values);
}
template <class Block>
HWY_INLINE Vectors load_vectors(const Block& block, int i) {
    return {load(&block.x[i]), load(&block.y[i]), load(&block.z[i])};
}
HWY_INLINE Quats load(const RotationBlock& block, int i) {
    return {load(&block.w[i]), load(&block.x[i]), load(&block.y[i]), load(&block.z[i])};
}

HWY_INLINE void store(Floats values, float* out) {
    hn::StoreU(values, Tag(), out);
}
template <class Block>
HWY_INLINE void store(const Vectors& v, Block& block, int i) {
    store(v.x, &block.x[i]);
    store(v.y, &block.y[i]);
    store(v.z, &block.z[i]);
}
HWY_INLINE void store(const Quats& q, RotationBlock& block, int i) {
    store(q.w, &block.w[i]);
    store(Vectors{q.x, q.y, q.z}, block, i);
}

HWY_INLINE Floats load_packed(const float* values) {
    return load(values);
}
HWY_INLINE Vectors load_packed(const Vec3f* values) {
    Vectors v{};
    hn::LoadInterleaved3(Tag(), reinterpret_cast<const float*>(values), v.x, v.y, v.z);
    return v;
}
HWY_INLINE Quats load_packed(const Quatf* values) {
    Quats q{};
    hn::LoadInterleaved4(Tag(), reinterpret_cast<const float*>(values), q.x, q.y, q.z, q.w);
    return q;
}

/// The keys from frame `i` on. Lanes past `count` repeat the last.
template <class T>
HWY_INLINE auto load_keys(const KeyRun<T>& keys, int i, int count) {
    if (!keys.varies) return all(keys.values[0]);
    if (i + kWidth <= count) return load_packed(keys.values + i);
    std::array<T, kWidth> padded;
    for (int lane = 0; lane < kWidth; ++lane) padded[lane] = keys.values[std::min(i + lane, count - 1)];
    return load_packed(padded.data());
}

HWY_INLINE void store_keys(const Quats& q, Quatf* keys, int i, int count) {
    std::array<Quatf, kWidth> padded;
    const bool fits = i + kWidth <= count;
    hn::StoreInterleaved4(q.x, q.y, q.z, q.w, Tag(), reinterpret_cast<float*>(fits ? keys + i : padded.data()));
    if (!fits) std::copy_n(padded.begin(), count - i, keys + i);
}

/// Whether the mask holds on any of the frames from `i` that are before `count`.
HWY_INLINE bool any_of(Mask mask, int i, int count) {
    return !hn::AllFalse(Tag(), mask) && hn::FindFirstTrue(Tag(), mask) < count - i;
}

HWY_INLINE Floats clamp(Floats value, float low, float high) {
    return hn::Min(hn::Max(value, all(low)), all(high));
}
HWY_INLINE Floats mix(Floats a, Floats b, Floats amount) {
    return a + (b - a) * amount;
}

/// As std::atan2.
HWY_INLINE Floats angle_of(Floats y, Floats x) {
    const Floats acute = hn::Atan(Tag(), hn::Abs(y) / hn::Max(hn::Abs(x), all(1e-30F)));
    return hn::CopySign(hn::IfThenElse(hn::Lt(x, all(0.0F)), all(static_cast<float>(kPi)) - acute, acute), y);
}

HWY_INLINE Vectors operator+(const Vectors& a, const Vectors& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}
HWY_INLINE Vectors operator-(const Vectors& a, const Vectors& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}
HWY_INLINE Vectors operator*(const Vectors& v, Floats factor) {
    return {v.x * factor, v.y * factor, v.z * factor};
}
HWY_INLINE Floats dot(const Vectors& a, const Vectors& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
HWY_INLINE Vectors cross(const Vectors& a, const Vectors& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

HWY_INLINE Quats operator*(const Quats& a, const Quats& b) {
    return {a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z, a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
            a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x, a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w};
}
HWY_INLINE Quats operator*(const Quats& q, Floats factor) {
    return {q.w * factor, q.x * factor, q.y * factor, q.z * factor};
}
HWY_INLINE Vectors operator*(const Quats& q, const Vectors& v) {
    const Vectors axis{q.x, q.y, q.z};
    const Vectors turn = cross(axis, v) * all(2.0F);
    return v + turn * q.w + cross(axis, turn);
}
HWY_INLINE Floats dot(const Quats& a, const Quats& b) {
    return a.w * b.w + a.x * b.x + a.y * b.y + a.z * b.z;
}
HWY_INLINE Quats conjugate(const Quats& q) {
    return {q.w, hn::Neg(q.x), hn::Neg(q.y), hn::Neg(q.z)};
}

/// For a quaternion that is only off unit length by rounding: one step of Newton's method.
HWY_INLINE Quats renormalised(const Quats& q) {
    return q * (all(1.5F) - all(0.5F) * dot(q, q));
}

}  // namespace rigbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
