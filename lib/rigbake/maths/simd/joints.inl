// The kernels of kernels.hpp that pose joints.

HWY_BEFORE_NAMESPACE();
namespace rigbake::HWY_NAMESPACE {

HWY_INLINE void add_wide(const Lanes<double>& from, const Lanes<float>& offset, int i, Lanes<double>& out) {
    hn::StoreU(hn::LoadU(WideTag(), &from[i]) + hn::PromoteTo(WideTag(), hn::LoadU(HalfTag(), &offset[i])), WideTag(),
               &out[i]);
}

inline bool compose(const JointBlock& parent, const LocalKeys& local, int count, float farthest, JointBlock& out) {
    constexpr float kEven = 1e-5F;  // As `is_even_scale`.
    struct {
        Lanes<float> x, y, z;
    } offsets;
    const auto is_uneven = [](const Vectors& scale) HWY_ATTR {
        return hn::Gt(hn::Abs(scale.x - scale.y) + hn::Abs(scale.x - scale.z), all(kEven) * hn::Abs(scale.x));
    };
    const auto mean = [](const Vectors& scale)
                          HWY_ATTR { return scale.x + (scale.y + scale.z - all(2.0F) * scale.x) * all(1.0F / 3); };
    Floats size = mean(all(local.scale.values[0]));
    if (!hn::AllFalse(Tag(), is_uneven(all(local.scale.values[0])))) return false;
    for (int i = 0; i < count; i += kWidth) {
        if (local.scale.varies) {
            const Vectors scale = load_keys(local.scale, i, count);
            if (!hn::AllFalse(Tag(), is_uneven(scale))) return false;
            size = mean(scale);
        }
        const Floats above = load(&parent.scale[i]);
        const Vectors step = load_keys(local.translation, i, count) * above;
        if (any_of(hn::Gt(dot(step, step), all(farthest * farthest)), i, count)) return false;
        const Quats turned = load(parent.rotations, i);
        store(turned * step, offsets, i);
        const Quats own = turned * load_keys(local.rotation, i, count);
        const Floats square = dot(own, own);
        // Keys have unit length, unless a file's were rounded coarsely.
        const bool is_off_unit = any_of(hn::Gt(hn::Abs(square - all(1.0F)), all(1e-4F)), i, count);
        store(is_off_unit ? own * (all(1.0F) / hn::Sqrt(square + all(1e-30F))) : renormalised(own), out.rotations, i);
        store(above * size, &out.scale[i]);
    }
    for (int i = 0; i < count; i += kWideWidth) {
        add_wide(parent.x, offsets.x, i, out.x);
        add_wide(parent.y, offsets.y, i, out.y);
        add_wide(parent.z, offsets.z, i, out.z);
    }
    return true;
}

inline void multiply(const Quatf& before, const RotationBlock& rotations, const Quatf& after, int count,
                     RotationBlock& out) {
    for (int i = 0; i < count; i += kWidth) store(renormalised(all(before) * load(rotations, i) * all(after)), out, i);
}

inline void blend_rotations(const RotationBlock& a, const RotationBlock& b, float amount, int count,
                            RotationBlock& out) {
    for (int i = 0; i < count; i += kWidth) {
        const Quats from = load(a, i);
        const Quats whole = conjugate(from) * load(b, i);
        const Vectors axis{whole.x, whole.y, whole.z};
        const Floats sine = hn::Max(hn::Sqrt(dot(axis, axis)), all(1e-20F));
        const Floats half_angle = angle_of(sine, hn::Abs(whole.w)) * all(amount);
        const Vectors part = axis * (hn::Sin(Tag(), half_angle) / hn::CopySign(sine, whole.w));
        store(renormalised(from * Quats{hn::Cos(Tag(), half_angle), part.x, part.y, part.z}), out, i);
    }
}

HWY_INLINE Mask are_different(const Quats& a, const Quats& b) {
    constexpr float kRounding = 1e-6F;  // Of a component, after a chain of products.
    const Quats near = b * hn::CopySign(all(1.0F), dot(a, b));
    const Quats apart{a.w - near.w, a.x - near.x, a.y - near.y, a.z - near.z};
    return hn::Not(hn::Lt(dot(apart, apart), all(kRounding * kRounding)));
}

inline bool differ(const RotationBlock& a, const RotationBlock& b, int count) {
    for (int i = 0; i < count; i += kWidth) {
        if (any_of(are_different(load(a, i), load(b, i)), i, count)) return true;
    }
    return false;
}

inline void orient(const RotationBlock& parent, const RotationBlock& now, const RotationBlock& goal, int count,
                   Quatf* keys) {
    for (int i = 0; i < count; i += kWidth) {
        const Mask turns = are_different(load(now, i), load(goal, i));
        const Quats kept = load_keys(KeyRun<Quatf>{keys, true}, i, count);
        const Quats own = renormalised(conjugate(load(parent, i)) * load(goal, i));
        store_keys({hn::IfThenElse(turns, own.w, kept.w), hn::IfThenElse(turns, own.x, kept.x),
                    hn::IfThenElse(turns, own.y, kept.y), hn::IfThenElse(turns, own.z, kept.z)},
                   keys, i, count);
    }
}

inline void from_euler(const Quatf& before, std::span<const AxisTurn> turns, const Quatf& after, int count,
                       Quatf* out) {
    for (int i = 0; i < count; i += kWidth) {
        Quats q = all(before);
        for (const AxisTurn& turn : turns) {
            // Whole turns come off exactly in degrees, and would not in radians.
            const Floats degrees = load_keys(turn.degrees, i, count);
            const Floats half =
                (degrees - all(720.0F) * hn::Round(degrees * all(1.0F / 720))) * all(static_cast<float>(kDegree / 2));
            const Floats sine = hn::Sin(Tag(), half);
            const Quats about = turn.axis == 0   ? Quats{hn::Neg(q.x), q.w, q.z, hn::Neg(q.y)}
                                : turn.axis == 1 ? Quats{hn::Neg(q.y), hn::Neg(q.z), q.w, q.x}
                                                 : Quats{hn::Neg(q.z), q.y, hn::Neg(q.x), q.w};
            q = q * hn::Cos(Tag(), half);
            q = {q.w + about.w * sine, q.x + about.x * sine, q.y + about.y * sine, q.z + about.z * sine};
        }
        store_keys(renormalised(q * all(after)), out, i, count);
    }
}

inline void turn_keys(const KeyRun<Quatf>& keys, const VectorBlock& turns, bool from_right, int count, Quatf* out) {
    for (int i = 0; i < count; i += kWidth) {
        const Vectors half = load_vectors(turns, i) * all(0.5F);
        const Quats turn =
            Quats{all(1.0F), half.x, half.y, half.z} * (all(1.0F) / hn::Sqrt(all(1.0F) + dot(half, half)));
        const Quats key = load_keys(keys, i, count);
        store_keys(from_right ? key * turn : turn * key, out, i, count);
    }
}

inline void turn_rate(const RotationBlock& frame, const VectorBlock& turns, bool from_right, const Vec3f& axis,
                      int count, VectorBlock& out) {
    for (int i = 0; i < count; i += kWidth) {
        const Vectors half = load_vectors(turns, i) * all(from_right ? -0.5F : 0.5F);
        const Vectors rate = (all(axis) + cross(half, all(axis))) * (all(1.0F) / (all(1.0F) + dot(half, half)));
        store(load(frame, i) * rate, out, i);
    }
}

}  // namespace rigbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
