#include "rigbake/body/shape/shape_gaps.hpp"

#include "rigbake/maths/simd/kernels.hpp"

namespace rigbake {
namespace {

/// Fingers often hold one pose for a whole clip, and then need no forward kinematics.
SkinPoint with_still_joints_folded(const SkinPoint& probe, int top, const Skeleton& skeleton, const Clip& clip) {
    SkinPoint folded;
    for (SkinPoint::Tie tie : probe.ties) {
        if (tie.weight == 0) break;
        for (; tie.joint > top && !clip.tracks[tie.joint].varies(); tie.joint = skeleton[tie.joint].parent)
            tie.local = to_affine(local_at(skeleton, clip, tie.joint, 0)) * Vec3(tie.local);
        SkinPoint::Tie& sum = *std::ranges::find_if(
            folded.ties, [&](const SkinPoint::Tie& known) { return known.weight == 0 || known.joint == tie.joint; });
        sum = {tie.joint, sum.weight + tie.weight,
               glm::mix(sum.local, tie.local, tie.weight / (sum.weight + tie.weight))};
    }
    return folded;
}

bool is_hand(int part) {
    return kBodyParts.at(part).kind == PartKind::hand;
}

}  // namespace

ShapeGaps::ShapeGaps(const Character& character, const PoseBlock& block)
    : skeleton_(character.skeleton),
      shape_(shape_of(character)),
      block_(block),
      origin_(shape_[{PartKind::trunk}].joint),
      joints_(character.skeleton.size()),
      maps_(joints_.size()),
      parts_(kPartCount),
      hits_(std::make_unique<ProbeHits>()) {}

const AffineBlock& ShapeGaps::joint(int index) {
    if (!joints_[index]) {
        joints_[index] = std::make_unique<Known<AffineBlock>>();
        maps_[index] = &joints_[index]->value;
    }
    AffineBlock& map = joints_[index]->value;
    if (!is_stale(*joints_[index])) return map;
    kernels().map_joint(block_[index], block_[origin_], block_.count(), map);
    for (int lane = 0; !block_.is_even(index) && lane < block_.count(); ++lane)
        map.set(lane, {block_.world(index, lane).basis, map.position.at(lane)});
    return map;
}

const VectorBlock& ShapeGaps::centre(int part) {
    Known<VectorBlock>& known = parts_[part].centre;
    if (is_stale(known)) {
        const PartShape& own = shape_.parts[part];
        SkinPoint middle;
        middle.ties[0] = {own.joint, 1, own.centre};
        joint(own.joint);
        kernels().place_points({&middle, 1}, maps_.data(), block_.count(), &known.value);
    }
    return known.value;
}

std::span<const VectorBlock> ShapeGaps::points(int part) {
    PosedPart& posed = parts_[part];
    const PartShape& own = shape_.parts[part];
    if (!is_stale(posed.points)) return posed.points.value;
    for (std::size_t i = posed.probes.size(); i < own.probes.size(); ++i)
        posed.probes.push_back(with_still_joints_folded(own.probes[i], own.joint, skeleton_, block_.clip()));
    for (const SkinPoint& probe : posed.probes) {
        for (std::size_t i = 0; i < probe.ties.size() && probe.ties[i].weight > 0; ++i) joint(probe.ties[i].joint);
    }
    posed.points.value.resize(posed.probes.size());
    kernels().place_points(posed.probes, maps_.data(), block_.count(), posed.points.value.data());
    return posed.points.value;
}

PosedSolid ShapeGaps::solid(int part) {
    const Solid& own = shape_.parts[part].solid;
    PosedPart& posed = parts_[part];
    std::vector<PosedSolid::Carrier>& carriers = posed.carriers.value;
    if (is_stale(posed.carriers)) {
        carriers.resize(own.carriers.size());
        for (std::size_t i = 0; i < carriers.size(); ++i) {
            const SolidCarrier& carrier = own.carriers[i];
            kernels().map_carrier(carrier.to_solid, joint(carrier.joint), block_.count(), carriers[i].to_solid);
            carriers[i].along = static_cast<float>(carrier.along);
        }
        posed.folds.resize(own.neighbours.size());
        for (std::size_t end = 0; end < posed.folds.size(); ++end) {
            const SolidCarrier& beside = own.neighbours[end];
            kernels().map_fold(carriers[0].to_solid, joint(beside.joint),
                               {beside.from_solid.basis, beside.from_solid.position}, block_.count(), posed.folds[end]);
        }
    }
    return {carriers,
            own.table.data(),
            own.half_size,
            static_cast<float>(own.half_line),
            posed.folds.empty() ? nullptr : own.shares.data(),
            posed.folds.data()};
}

bool ShapeGaps::any_within(const Lanes<float>& range) const {
    int count = 0;
    for (int lane = 0; lane < block_.count(); ++lane) count += hits_->least[lane] < range[lane] ? 1 : 0;
    return count > 0;
}

void ShapeGaps::measure(Part part, Part other, const Lanes<float>& range) {
    part_ = index_of(part);
    other_ = index_of(other);
    const PartShape& own = shape_.parts.at(part_);
    const PartShape& theirs = shape_.parts.at(other_);
    Lanes<float>& least = hits_->least;
    least.fill(HUGE_VALF);
    if (own.probes.empty() || theirs.solid.table.empty()) return;
    // First the balls round them, and then one's ball against the other's box.
    kernels().ball_gaps(centre(part_), centre(other_), static_cast<float>(own.radius + theirs.radius), block_.count(),
                        least);
    if (!any_within(range)) return;
    if (is_hand(other_)) {
        // A hand's solid is its rest pose, which is no fist. Between two hands, the nearest two probes serve.
        kernels().probe_others(points(part_), points(other_), range, block_.count(), *hits_);
        return;
    }
    const PosedSolid posed = solid(other_);
    kernels().box_gaps(centre(part_), static_cast<float>(own.radius), posed, block_.count(), least);
    if (any_within(range)) kernels().probe_solid(points(part_), posed, range, block_.count(), *hits_);
}

SkinGap ShapeGaps::skin(int probe, int lane) const {
    const Vec3f point = parts_[part_].points.value[probe].at(lane);
    Vec3f normal(1e15F);
    if (is_hand(other_)) {
        for (const VectorBlock& theirs : parts_[other_].points.value) {
            const Vec3f way = point - theirs.at(lane);
            if (glm::dot(way, way) < glm::dot(normal, normal)) normal = way;
        }
    } else {
        const std::vector<PosedSolid::Carrier>& carriers = parts_[other_].carriers.value;
        const float along = hits_->heights[probe][lane];
        // A normal goes back to the world by the transpose.
        const auto by = [&](std::size_t i) {
            return hits_->normals[probe].at(lane) * carriers[i].to_solid.basis(lane);
        };
        std::size_t i = 0;
        while (i + 1 < carriers.size() && carriers[i + 1].along < along) ++i;
        normal = by(i);
        if (i + 1 < carriers.size() && along > carriers[i].along)
            normal =
                glm::mix(normal, by(i + 1), (along - carriers[i].along) / (carriers[i + 1].along - carriers[i].along));
    }
    return {gap(probe, lane), block_[origin_].position(lane) + Vec3(point), unit_or(normal, kUp),
            shape_.parts[part_].joint};
}

SkinGap ShapeGaps::nearest(int lane) const {
    int best = 0;
    for (int probe = 1; probe < std::ssize(parts_[part_].probes); ++probe)
        best = gap(probe, lane) < gap(best, lane) ? probe : best;
    return skin(best, lane);
}

}  // namespace rigbake
