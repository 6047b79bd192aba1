// The kernels of kernels.hpp that measure one part of the body against another.

HWY_BEFORE_NAMESPACE();
namespace rigbake::HWY_NAMESPACE {

struct Maps {
    Vectors x, y, z, position;
};

HWY_INLINE Maps all(const NearAffine& map) {
    return {all(map.basis[0]), all(map.basis[1]), all(map.basis[2]), all(map.position)};
}
HWY_INLINE Maps load(const AffineBlock& block, int i) {
    return {load_vectors(block.axes[0], i), load_vectors(block.axes[1], i), load_vectors(block.axes[2], i),
            load_vectors(block.position, i)};
}
HWY_INLINE void store(const Maps& maps, AffineBlock& block, int i) {
    store(maps.x, block.axes[0], i);
    store(maps.y, block.axes[1], i);
    store(maps.z, block.axes[2], i);
    store(maps.position, block.position, i);
}
HWY_INLINE Vectors turned(const Maps& map, const Vectors& v) {
    return map.x * v.x + map.y * v.y + map.z * v.z;
}
HWY_INLINE Vectors operator*(const Maps& map, const Vectors& point) {
    return turned(map, point) + map.position;
}
HWY_INLINE Maps operator*(const Maps& a, const Maps& b) {
    return {turned(a, b.x), turned(a, b.y), turned(a, b.z), a * b.position};
}

inline void map_joint(const JointBlock& joint, const JointBlock& origin, int count, AffineBlock& out) {
    for (int i = 0; i < count; i += kWidth) {
        const auto [w, x, y, z] = load(joint.rotations, i);
        const Floats scale = load(&joint.scale[i]);
        const Floats twice = scale + scale;
        const Floats half = all(0.5F);
        store(Vectors{half - y * y - z * z, x * y + w * z, x * z - w * y} * twice, out.axes[0], i);
        store(Vectors{x * y - w * z, half - x * x - z * z, y * z + w * x} * twice, out.axes[1], i);
        store(Vectors{x * z + w * y, y * z - w * x, half - x * x - y * y} * twice, out.axes[2], i);
    }
    const auto subtract = [&](const Lanes<double>& a, const Lanes<double>& b, Lanes<float>& offsets) HWY_ATTR {
        for (int i = 0; i < kBlockFrames; i += kWideWidth)
            hn::StoreU(hn::DemoteTo(HalfTag(), hn::LoadU(WideTag(), &a[i]) - hn::LoadU(WideTag(), &b[i])), HalfTag(),
                       &offsets[i]);
    };
    subtract(joint.x, origin.x, out.position.x);
    subtract(joint.y, origin.y, out.position.y);
    subtract(joint.z, origin.z, out.position.z);
}

inline void map_carrier(const NearAffine& to_solid, const AffineBlock& joint, int count, AffineBlock& out) {
    for (int i = 0; i < count; i += kWidth) {
        const Maps own = load(joint, i);
        // The rows of the inverse.
        const Floats share = all(1.0F) / dot(own.x, cross(own.y, own.z));
        const Vectors x = cross(own.y, own.z) * share;
        const Vectors y = cross(own.z, own.x) * share;
        const Vectors z = cross(own.x, own.y) * share;
        const Vectors back = own.position * all(-1.0F);
        const Maps inverse{
            {x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}, {dot(x, back), dot(y, back), dot(z, back)}};
        store(all(to_solid) * inverse, out, i);
    }
}

inline void map_fold(const AffineBlock& to_solid, const AffineBlock& joint, const NearAffine& from_solid, int count,
                     AffineBlock& out) {
    for (int i = 0; i < count; i += kWidth) store(load(to_solid, i) * load(joint, i) * all(from_solid), out, i);
}

inline void place_points(std::span<const SkinPoint> points, const AffineBlock* const* joints, int count,
                         VectorBlock* out) {
    for (const SkinPoint& point : points) {
        for (int i = 0; i < count; i += kWidth) {
            Vectors sum = all(Vec3f(0));
            for (const SkinPoint::Tie& tie : point.ties) {
                if (tie.weight == 0) break;
                sum = sum + load(*joints[tie.joint], i) * all(tie.local) * all(tie.weight);
            }
            store(sum, *out, i);
        }
        ++out;
    }
}

/// Skinning in reverse: from the hips up, each joint takes a point over as far as it lies in that joint's stretch.
HWY_INLINE Vectors to_solid(const PosedSolid& solid, int i, const Vectors& points) {
    Vectors result = load(solid.carriers[0].to_solid, i) * points;
    for (std::size_t c = 1; c < solid.carriers.size(); ++c) {
        const Vectors own = load(solid.carriers[c].to_solid, i) * points;
        const float from = solid.carriers[c - 1].along;
        const Floats share = ((own.y + result.y) * all(0.5F) - all(from)) * all(1 / (solid.carriers[c].along - from));
        result = result + (own - result) * clamp(share, 0, 1);
    }
    return result;
}

/// The square of the distance from a solid's box, in its space. A point that is not finite gives no number.
HWY_INLINE Floats box_square(const PosedSolid& solid, const Vectors& at) {
    const Vectors past = Vectors{hn::Abs(at.x), hn::Abs(at.y), hn::Abs(at.z)} - all(solid.half_size);
    const Vectors twice = past + Vectors{hn::Abs(past.x), hn::Abs(past.y), hn::Abs(past.z)};
    return dot(twice, twice) * all(0.25F);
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
HWY_INLINE Floats folded_by(const PosedSolid& solid, int i, const Vectors& surface, const Vectors& normal,
                            Floats share) {
    const auto moved = [&](int end) HWY_ATTR { return dot(load(solid.folds[end], i) * surface - surface, normal); };
    return hn::Abs(share) * hn::IfThenElse(hn::Lt(share, all(0.0F)), moved(0), moved(1));
}

/// As `gap_to` in body/shape/shape_solid.hpp, for the lanes of `wanted`, and with the skin's folds.
HWY_INLINE Floats surface_gaps(const PosedSolid& solid, int i, const Vectors& points, Mask wanted, Vectors& normal) {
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
    if (hn::AllTrue(Tag(), hn::Eq(share, all(0.0F)))) return gap;
    return gap - folded_by(solid, i, points - outwards * along_ray, normal, share) * (all(1.0F) - far);
}

inline void ball_gaps(const VectorBlock& a, const VectorBlock& b, float radii, int count, Lanes<float>& gaps) {
    for (int i = 0; i < count; i += kWidth) {
        const Vectors apart = load_vectors(a, i) - load_vectors(b, i);
        store(hn::Sqrt(dot(apart, apart)) - all(radii), &gaps[i]);
    }
}

inline void box_gaps(const VectorBlock& centre, float radius, const PosedSolid& solid, int count, Lanes<float>& gaps) {
    for (int i = 0; i < count; i += kWidth) {
        const Floats own = hn::Sqrt(box_square(solid, to_solid(solid, i, load_vectors(centre, i)))) - all(radius);
        const Floats known = load(&gaps[i]);
        // A ball whose centre is in the box says nothing of how deep its probes are.
        const Floats least = hn::IfThenElse(hn::Gt(own, all(-radius)), own, all(-HUGE_VALF));
        store(hn::IfThenElse(hn::Gt(least, known), least, known), &gaps[i]);
    }
}

HWY_INLINE Mask in_range(const ProbeHits& hits, const Lanes<float>& range, int i, int count) {
    return hn::And(hn::Lt(load(&hits.least[i]), load(&range[i])),
                   hn::FirstN(Tag(), static_cast<std::size_t>(count - i)));
}

inline void probe_solid(std::span<const VectorBlock> probes, const PosedSolid& solid, const Lanes<float>& range,
                        int count, ProbeHits& hits) {
    for (int i = 0; i < count; i += kWidth) {
        const Mask wanted = in_range(hits, range, i, count);
        if (hn::AllFalse(Tag(), wanted)) continue;
        // Even an endless range leaves out what is not finite.
        const Floats reach = clamp(load(&range[i]), 0, 1e15F);
        Floats least = load(&range[i]);
        for (std::size_t p = 0; p < probes.size(); ++p) {
            const Vectors at = to_solid(solid, i, load_vectors(probes[p], i));
            const Mask near = hn::And(wanted, hn::Le(box_square(solid, at), reach * reach));
            Floats gap = all(HUGE_VALF);
            if (!hn::AllFalse(Tag(), near)) {
                Vectors normals{};
                gap = hn::IfThenElse(near, surface_gaps(solid, i, at, near, normals), gap);
                least = hn::Min(least, gap);
                store(at.y, &hits.heights[p][i]);
                store(normals, hits.normals[p], i);
            }
            store(gap, &hits.gaps[p][i]);
        }
        store(hn::IfThenElse(wanted, least, load(&hits.least[i])), &hits.least[i]);
    }
}

inline void probe_others(std::span<const VectorBlock> probes, std::span<const VectorBlock> others,
                         const Lanes<float>& range, int count, ProbeHits& hits) {
    for (int i = 0; i < count; i += kWidth) {
        const Mask wanted = in_range(hits, range, i, count);
        if (hn::AllFalse(Tag(), wanted)) continue;
        Floats least = load(&range[i]);
        for (std::size_t p = 0; p < probes.size(); ++p) {
            const Vectors own = load_vectors(probes[p], i);
            Floats square = all(HUGE_VALF);
            for (const VectorBlock& other : others) {
                const Vectors apart = own - load_vectors(other, i);
                square = hn::Min(square, dot(apart, apart));
            }
            store(hn::Sqrt(square), &hits.gaps[p][i]);
            least = hn::Min(least, hn::Sqrt(square));
        }
        store(hn::IfThenElse(wanted, least, load(&hits.least[i])), &hits.least[i]);
    }
}

}  // namespace rigbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
