// The kernels of kernels.hpp that measure the skin.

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

/// Skinning in reverse: from the hips up, each joint takes a point over as far as it lies in that joint's stretch.
HWY_INLINE Vectors to_solid(const PosedSolid& solid, const Vectors& points) {
    Vectors result = solid.carriers[0].to_solid * points;
    for (int c = 1; c < solid.carrier_count; ++c) {
        const Vectors own = solid.carriers[c].to_solid * points;
        const float from = solid.carriers[c - 1].along;
        const Floats share = ((own.y + result.y) * all(0.5F) - all(from)) * all(1 / (solid.carriers[c].along - from));
        result = result + (own - result) * clamp(share, 0, 1);
    }
    return result;
}

/// The table between its cells: the normal as x, y and z, and the radius as w. A place must be inside the table.
HWY_INLINE Quats read_table(const Vec4f* table, Floats row, Floats column) {
    std::array<float, kWidth> rows{};
    std::array<float, kWidth> columns{};
    store(row, rows.data());
    store(column, columns.data());
    const hn::CappedTag<float, 4> cell;
    std::array<float, std::size_t{4} * kWidth> cells{};
    for (int lane = 0; lane < kWidth; ++lane) {
        const int r = static_cast<int>(rows[lane]);
        const int c = static_cast<int>(columns[lane]);
        const auto* low = reinterpret_cast<const float*>(table + r * kSolidColumns);
        const auto* high = reinterpret_cast<const float*>(table + std::min(r + 1, kSolidLastRow) * kSolidColumns);
        const auto across = hn::Set(cell, columns[lane] - static_cast<float>(c));
        const auto up = hn::Set(cell, rows[lane] - static_cast<float>(r));
        for (int k = 0; k < 4; k += static_cast<int>(hn::MaxLanes(cell))) {
            const int left = 4 * (c % kSolidColumns) + k;
            const int right = 4 * ((c + 1) % kSolidColumns) + k;
            auto below = hn::LoadU(cell, low + left);
            auto above = hn::LoadU(cell, high + left);
            below = below + (hn::LoadU(cell, low + right) - below) * across;
            above = above + (hn::LoadU(cell, high + right) - above) * across;
            hn::StoreU(below + (above - below) * up, cell, &cells[4 * lane + k]);
        }
    }
    Quats result{};
    hn::LoadInterleaved4(Tag(), cells.data(), result.x, result.y, result.z, result.w);
    return result;
}

/// The same for a table of single numbers.
HWY_INLINE Floats read_table(const float* table, Floats row, Floats column) {
    const hn::RebindToSigned<Tag> whole;
    const auto r = hn::ConvertTo(whole, row);
    const auto c = hn::ConvertTo(whole, column);
    const auto round = hn::Set(whole, kSolidColumns - 1);
    const auto in_row = [&](auto index) HWY_ATTR {
        const auto first = index * hn::Set(whole, kSolidColumns);
        return mix(hn::GatherIndex(Tag(), table, first + hn::And(c, round)),
                   hn::GatherIndex(Tag(), table, first + hn::And(c + hn::Set(whole, 1), round)),
                   column - hn::ConvertTo(Tag(), c));
    };
    return mix(in_row(r), in_row(hn::Min(r + hn::Set(whole, 1), hn::Set(whole, kSolidLastRow))),
               row - hn::ConvertTo(Tag(), r));
}

/// How far the skin at `surface` has moved along `normal`, where `share` of it goes with a joint beside the solid's.
HWY_INLINE Floats folded_by(const PosedSolid& solid, const Vectors& surface, const Vectors& normal, Floats share) {
    const auto moved = [&](int end) HWY_ATTR { return dot(solid.folds[end] * surface - surface, normal); };
    return hn::Abs(share) * hn::IfThenElse(hn::Lt(share, all(0.0F)), moved(0), moved(1));
}

/// As `gap_to` in body/shape/shape_solid.hpp, for the lanes of `wanted`, and with the skin's folds.
HWY_INLINE Floats surface_gaps(const PosedSolid& solid, const Vectors& points, Mask wanted, Vectors& normal) {
    const Floats on_line = clamp(points.y, -solid.half_line, solid.half_line);
    const Vectors ray{points.x, points.y - on_line, points.z};
    Floats row = all(kSolidDomeRows + kSolidLineRows / 2.0F) + on_line * all(kSolidLineRows / 2.0F / solid.half_line);
    if (!hn::AllTrue(Tag(), hn::Eq(ray.y, all(0.0F)))) {
        row = row + angle_of(ray.y, hn::Sqrt(ray.x * ray.x + ray.z * ray.z)) *
                        all(static_cast<float>(kSolidDomeRows / (kPi / 2)));
    }
    const Floats column =
        angle_of(ray.x, ray.z) * all(static_cast<float>(kSolidColumns / (2 * kPi))) + all(float{kSolidColumns});
    row = hn::IfThenElseZero(wanted, clamp(row, 0, kSolidLastRow));
    const Quats cell = read_table(solid.table, row, hn::IfThenElseZero(wanted, column));
    normal = {cell.x, cell.y, cell.z};
    normal = normal * (all(1.0F) / hn::Max(hn::Sqrt(dot(normal, normal)), all(1e-15F)));
    const Floats length = hn::Sqrt(dot(ray, ray));
    const Vectors outwards = ray * (all(1.0F) / hn::Max(length, all(1e-15F)));
    const Floats along_ray = length - cell.w;
    const Floats far = hn::Min(hn::Abs(along_ray) / hn::Max(cell.w + cell.w, all(1e-30F)), all(1.0F));
    const Floats gap = along_ray * mix(hn::Max(dot(normal, outwards), all(kSolidSteepestSlant)), all(1.0F), far);
    if (solid.shares == nullptr) return gap;
    const Floats share = read_table(solid.shares, row, hn::IfThenElseZero(wanted, column));
    return gap - folded_by(solid, points - outwards * along_ray, normal, share) * (all(1.0F) - far);
}

inline void place_probes(const NearAffine& place, const ProbeBlock& probes, ProbeBlock& out) {
    for (int i = 0; i < kProbes; i += kWidth) store(place * load_vectors(probes, i), out, i);
}

inline bool probe_solid(const ProbeBlock& probes, const PosedSolid& solid, float range, ProbeLanes& gaps,
                        ProbeHits& hits) {
    // Even an endless range leaves out what is not finite.
    const float reach = std::clamp(range, 0.0F, 1e15F);
    bool found = false;
    for (int i = 0; i < kProbes; i += kWidth) {
        const Vectors at = to_solid(solid, load_vectors(probes, i));
        const Vectors past = Vectors{hn::Abs(at.x), hn::Abs(at.y), hn::Abs(at.z)} - all(solid.half_size);
        const Vectors outside =
            (past + Vectors{hn::Abs(past.x), hn::Abs(past.y), hn::Abs(past.z)}) * all(0.5F);  // Zero inside the box.
        const Mask near = hn::Le(dot(outside, outside), all(reach * reach));
        store(all(HUGE_VALF), &gaps[i]);
        if (hn::AllFalse(Tag(), near)) continue;
        Vectors normals{};
        store(hn::IfThenElse(near, surface_gaps(solid, at, near, normals), all(HUGE_VALF)), &gaps[i]);
        store(at.y, &hits.along[i]);
        store(normals, hits.normals, i);
        found = true;
    }
    return found;
}

inline void probe_others(const ProbeBlock& probes, const ProbeBlock& others, ProbeLanes& squares) {
    for (int i = 0; i < kProbes; i += kWidth) {
        const Vectors own = load_vectors(probes, i);
        Floats least = all(HUGE_VALF);
        for (int k = 0; k < kProbes; ++k) {
            const Vectors apart = own - all(others.at(k));
            least = hn::Min(least, dot(apart, apart));
        }
        store(least, &squares[i]);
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
