// The kernels of kernels.hpp that find the lowest and the outermost skin.

HWY_BEFORE_NAMESPACE();
namespace rigbake::HWY_NAMESPACE {

inline void heights(const JointBlock& joint, const Vec3& normal, const Lanes<double>& levels, int count,
                    HeightBlock& out) {
    const WideTag wide;
    for (int i = 0; i < count; i += kWideWidth) {
        const auto along = hn::LoadU(wide, &joint.x[i]) * hn::Set(wide, normal.x) +
                           hn::LoadU(wide, &joint.y[i]) * hn::Set(wide, normal.y) +
                           hn::LoadU(wide, &joint.z[i]) * hn::Set(wide, normal.z);
        hn::StoreU(hn::DemoteTo(HalfTag(), along - hn::LoadU(wide, &levels[i])), HalfTag(), &out.origin[i]);
    }
    for (int i = 0; i < count; i += kWidth)
        store(conjugate(load(joint.rotations, i)) * all(Vec3f(normal)) * load(&joint.scale[i]), out.slope, i);
}

HWY_INLINE Floats height_of(const SkinPoint& point, const HeightBlock* const* joints, int i) {
    Floats sum = all(0.0F);
    for (const SkinPoint::Tie& tie : point.ties) {
        if (tie.weight == 0) break;
        const HeightBlock& joint = *joints[tie.joint];
        sum = sum + (dot(load_vectors(joint.slope, i), all(tie.local)) + load(&joint.origin[i])) * all(tie.weight);
    }
    return sum;
}

inline void lower(const SkinPoint& centre, float radius, std::span<const SkinPoint> points, int first_index, float tie,
                  const HeightBlock* const* joints, int count, LowestBlock& lowest) {
    for (int i = 0; i < count; i += kWidth) {
        Floats least = load(&lowest.height[i]);
        if (!any_of(hn::Le(height_of(centre, joints, i) - all(radius), least), i, count)) continue;
        Floats best = load(&lowest.index[i]);
        Floats index = all(static_cast<float>(first_index));
        for (const SkinPoint& point : points) {
            const Floats height = height_of(point, joints, i);
            const Mask is_lower = hn::Lt(height + all(tie), least);
            best = hn::IfThenElse(is_lower, index, best);
            least = hn::IfThenElse(is_lower, height, least);
            index = index + all(1.0F);
        }
        store(least, &lowest.height[i]);
        store(best, &lowest.index[i]);
    }
}

inline void lowest_sole(std::span<const SoleRow> sole, const FootBlock& feet, int count, Lanes<float>& out) {
    for (int i = 0; i < count; i += kWidth) {
        const Vectors foot_up = load_vectors(feet.foot_up, i);
        const Vectors toes_up = load_vectors(feet.toes_up, i);
        const Floats rise = load(&feet.ball_rise[i]);
        Floats least = all(1e30F);
        for (const SoleRow& row : sole)
            least = hn::Min(least, dot(foot_up, all(row.foot)) + dot(toes_up, all(row.toes)) + rise * all(row.ball));
        store(least, &out[i]);
    }
}

inline int furthest(std::span<const float> x, const float* y, const float* z, const Vec3f& direction) {
    Floats most = all(-HUGE_VALF);
    Floats best = all(0.0F);
    Floats index = hn::Iota(Tag(), 0);
    for (std::size_t i = 0; i < x.size(); i += kWidth) {
        const Floats out = dot(Vectors{load(&x[i]), load(y + i), load(z + i)}, all(direction));
        best = hn::IfThenElse(hn::Gt(out, most), index, best);
        most = hn::Max(most, out);
        index = index + all(float{kWidth});
    }
    const Mask wins = hn::Eq(most, hn::MaxOfLanes(Tag(), most));
    const auto last = static_cast<float>(x.size() - 1);
    return static_cast<int>(hn::GetLane(hn::MinOfLanes(Tag(), hn::IfThenElse(wins, best, all(last)))));
}

}  // namespace rigbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
