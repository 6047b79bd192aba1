// The kernels of kernels.hpp that compare each frame with the next.

HWY_BEFORE_NAMESPACE();
namespace rigbake::HWY_NAMESPACE {

inline void turn_steps(const Quatf* keys, int count, VectorBlock& out) {
    for (int i = 0; i < count; i += kWidth) {
        const Quats from = load_keys(KeyRun<Quatf>{keys, true}, i, count);
        const Quats to = load_keys(KeyRun<Quatf>{keys + 1, true}, i, count);
        // Taking the difference first keeps a small step's digits, and makes no step exactly none.
        const Quats near = to * hn::CopySign(all(1.0F), dot(from, to));
        const Quats step = Quats{near.w - from.w, near.x - from.x, near.y - from.y, near.z - from.z} * conjugate(from);
        const Vectors axis{step.x, step.y, step.z};
        const Floats sine = hn::Max(hn::Sqrt(dot(axis, axis)), all(1e-20F));
        store(axis * (all(2.0F) * angle_of(sine, dot(from, near)) / sine), out, i);
    }
}

}  // namespace rigbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
