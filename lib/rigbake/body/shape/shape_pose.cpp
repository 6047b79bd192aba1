#include "rigbake/body/shape/shape_pose.hpp"

#include "rigbake/maths/simd/kernels.hpp"

namespace rigbake {
namespace {

bool is_rigid(const PartShape& part, const Skeleton& skeleton, const Clip& clip) {
    // Fingers often hold one pose for a whole clip.
    const auto is_fixed = [&](const SkinPoint::Tie& tie) {
        int joint = tie.joint;
        while (tie.weight > 0 && joint > part.joint && !clip.tracks[joint].varies()) joint = skeleton[joint].parent;
        return tie.weight == 0 || joint == part.joint;
    };
    return std::ranges::all_of(part.probes,
                               [&](const SkinPoint& probe) { return std::ranges::all_of(probe.ties, is_fixed); });
}

NearAffine inverted(const NearAffine& map) {
    const glm::mat3 basis = glm::inverse(map.basis);
    return {basis, basis * -map.position};
}

NearAffine composed(const NearAffine& second, const NearAffine& first) {
    return {second.basis * first.basis, second * first.position};
}

}  // namespace

ShapePose::ShapePose(const Character& character, PoseBlock& block)
    : skeleton_(character.skeleton), shape_(shape_of(character)), block_(block), joints_(character.skeleton.size()) {}

void ShapePose::seek(int frame) {
    if (frame < block_.first() || frame >= block_.first() + block_.count()) block_.load(frame);
    frame_ = frame;
    lane_ = frame - block_.first();
    origin_ = position(shape_[{PartKind::trunk}].joint);
    ++stamp_;
}

const NearAffine& ShapePose::near_world(int joint) {
    PosedJoint& posed = joints_[joint];
    if (std::exchange(posed.near_stamp, stamp_) == stamp_) return posed.near_world;
    const JointBlock& own = block_[joint];
    const RotationBlock& turn = own.rotations;
    posed.near_world.basis =
        block_.is_even(joint)
            ? glm::mat3_cast(Quatf(turn.w[lane_], turn.x[lane_], turn.y[lane_], turn.z[lane_])) * own.scale[lane_]
            : glm::mat3(world(joint).basis);
    posed.near_world.position = own.position(lane_) - origin_;
    return posed.near_world;
}

Vec3 ShapePose::point(const SkinPoint& point) {
    Vec3 sum(0);
    // Offsets from one joint, so that weights that do not quite sum to one cost nothing far from the origin.
    const Vec3 origin = world(point.ties[0].joint).position;
    for (const SkinPoint::Tie& tie : point.ties) {
        if (tie.weight == 0) break;
        sum += (world(tie.joint) * Vec3(tie.local) - origin) * double{tie.weight};
    }
    return origin + sum;
}

EndGaps ShapePose::lowest(Part part, const Plane& plane, double range) {
    const PartShape& own = shape_[part];
    EndGaps ends;
    const auto height = [&](const Vec3& at) { return glm::dot(at - plane.point, plane.normal); };
    if (!own.exists() || height(world(own.joint) * own.centre) - own.radius > range) return ends;
    for (const SkinPatch& patch : own.patches) {
        SkinGap& end = ends[patch.half];
        double least = std::min(range, end.distance);
        if (height(point(patch.centre)) - patch.radius > least) continue;
        const SkinPoint* best = nullptr;
        std::array<int, 4> joints{kNoJoint, kNoJoint, kNoJoint, kNoJoint};
        std::array<Vec4f, 4> rows{};  // A joint's height, and how that changes along its axes.
        for (const SkinPoint& candidate : patch.points) {
            float sum = 0;
            for (std::size_t i = 0; i < joints.size() && candidate.ties[i].weight > 0; ++i) {
                const SkinPoint::Tie& tie = candidate.ties[i];
                if (joints[i] != tie.joint) {
                    joints[i] = tie.joint;
                    rows[i] = Vec4f(plane.normal * world(tie.joint).basis, height(world(tie.joint).position));
                }
                sum += tie.weight *
                       (rows[i].x * tie.local.x + rows[i].y * tie.local.y + rows[i].z * tie.local.z + rows[i].w);
            }
            if (sum >= least) continue;
            least = sum;
            best = &candidate;
        }
        if (best != nullptr) end = {least, point(*best), plane.normal, best->ties[0].joint, best};
    }
    return ends;
}

const ProbeBlock& ShapePose::probes(int part) {
    PosedPart& posed = parts_[part];
    const std::uint64_t last = std::exchange(posed.probes_stamp, stamp_);
    if (last == stamp_) return posed.probes;
    const PartShape& own = shape_.parts[part];
    if (posed.rigid_probes) {
        kernels().place_probes(near_world(own.joint), *posed.rigid_probes, posed.probes);
        return posed.probes;
    }
    for (std::size_t i = 0; i < kProbes; ++i) {
        Vec3f sum(0);
        for (const SkinPoint::Tie& tie : own.probes[std::min(i, own.probes.size() - 1)].ties) {
            if (tie.weight == 0) break;
            sum += near_world(tie.joint) * tie.local * tie.weight;
        }
        posed.probes.set(i, sum);
    }
    // A joint that is scaled to nothing on this frame does not show where they are in it.
    if (last == 0 && glm::determinant(near_world(own.joint).basis) != 0 && is_rigid(own, skeleton_, block_.clip()))
        kernels().place_probes(inverted(near_world(own.joint)), posed.probes, posed.rigid_probes.emplace());
    return posed.probes;
}

PosedSolid ShapePose::posed_solid(int part) {
    const Solid& solid = shape_.parts[part].solid;
    PosedPart& posed = parts_[part];
    if (std::exchange(posed.solid_stamp, stamp_) != stamp_) {
        posed.carriers.resize(solid.carriers.size());
        for (std::size_t i = 0; i < solid.carriers.size(); ++i) {
            const SolidCarrier& carrier = solid.carriers[i];
            posed.carriers[i] = {composed(carrier.to_solid, inverted(near_world(carrier.joint))),
                                 static_cast<float>(carrier.along)};
        }
    }
    return {posed.carriers.data(), static_cast<int>(posed.carriers.size()), solid.table.data(), solid.half_size,
            static_cast<float>(solid.half_line)};
}

PosedSolid ShapePose::folded_solid(int part) {
    PosedSolid result = posed_solid(part);
    const Solid& solid = shape_.parts[part].solid;
    if (solid.neighbours.empty()) return result;
    PosedPart& posed = parts_[part];
    if (std::exchange(posed.folds_stamp, stamp_) != stamp_) {
        for (std::size_t end = 0; end < posed.folds.size(); ++end) {
            const SolidCarrier& beside = solid.neighbours[end];
            posed.folds[end] = composed(composed(posed.carriers[0].to_solid, near_world(beside.joint)),
                                        {beside.from_solid.basis, beside.from_solid.position});
        }
    }
    result.shares = solid.shares.data();
    result.folds = posed.folds.data();
    return result;
}

Vec3 ShapePose::to_solid(Part part, const Vec3& point) {
    const PosedSolid solid = posed_solid(index_of(part));
    const auto by = [&](int i) { return Vec3(solid.carriers[i].to_solid * Vec3f(point - origin_)); };
    // Skinning in reverse: from the hips up, each joint takes the point over as far as it lies in that joint's stretch.
    Vec3 result = by(0);
    for (int i = 1; i < solid.carrier_count; ++i) {
        const Vec3 own = by(i);
        const double from = solid.carriers[i - 1].along;
        result = blend(result, own,
                       std::clamp(((own.y + result.y) / 2 - from) / (solid.carriers[i].along - from), 0.0, 1.0));
    }
    return result;
}

Affine ShapePose::from_solid(Part part, double along) {
    const std::vector<SolidCarrier>& carriers = shape_[part].solid.carriers;
    std::size_t i = 0;
    while (i + 1 < carriers.size() && carriers[i + 1].along < along) ++i;
    const Affine below = world(carriers[i].joint) * carriers[i].from_solid;
    if (i + 1 == carriers.size() || along <= carriers[i].along) return below;
    const Affine above = world(carriers[i + 1].joint) * carriers[i + 1].from_solid;
    const double share = (along - carriers[i].along) / (carriers[i + 1].along - carriers[i].along);
    return {below.basis * (1 - share) + above.basis * share, blend(below.position, above.position, share)};
}

/// Between the balls round them.
double ShapePose::ball_gap(int part, int other) {
    const PartShape& own = shape_.parts.at(part);
    const PartShape& theirs = shape_.parts.at(other);
    if (own.probes.empty() || theirs.solid.table.empty()) return HUGE_VAL;
    return glm::distance(centre(part), centre(other)) - own.radius - theirs.radius;
}

double ShapePose::least_gap(Part part, Part other) {
    const double apart = ball_gap(index_of(part), index_of(other));
    if (apart > 0) return apart;
    return glm::length(glm::max(glm::abs(to_solid(other, centre(part))) - shape_[other].solid.half_size, Vec3(0))) -
           shape_[part].radius;
}

/// A hand's solid is its rest pose, which is no fist. Between two hands, the nearest two probes serve.
EndGaps ShapePose::nearest_hand(int part, int other, double range) {
    const ProbeBlock& theirs = probes(other);
    ProbeLanes squares;
    kernels().probe_others(probes(part), theirs, squares);
    const auto* least = std::min_element(squares.data(), squares.data() + kProbes);
    EndGaps ends;
    if (!(*least < range * range)) return ends;
    const Vec3f own = probes(part).at(least - squares.data());
    Vec3f shortest = own - theirs.at(0);
    for (std::size_t i = 1; i < kProbes; ++i) {
        const Vec3f way = own - theirs.at(i);
        if (glm::dot(way, way) < glm::dot(shortest, shortest)) shortest = way;
    }
    ends[0] = {glm::length(shortest), origin_ + Vec3(own), unit_or(shortest, kUp), shape_.parts[part].joint};
    return ends;
}

std::optional<ProbeLanes> ShapePose::probe_gaps(Part part, Part other, double range) {
    if (shape_[part].probes.empty() || shape_[other].solid.table.empty()) return std::nullopt;
    ProbeLanes gaps;
    const bool found = kernels().probe_solid(probes(index_of(part)), folded_solid(index_of(other)),
                                             static_cast<float>(range), gaps, hits_);
    return found ? std::optional(gaps) : std::nullopt;
}

SkinGap ShapePose::probe_gap(Part part, Part other, const ProbeLanes& gaps, std::size_t probe) {
    const std::vector<PosedSolid::Carrier>& carriers = parts_[index_of(other)].carriers;
    const float along = hits_.along[probe];
    // A normal goes back to the world by the transpose.
    const auto by = [&](std::size_t i) { return Vec3(hits_.normals.at(probe) * carriers[i].to_solid.basis); };
    std::size_t i = 0;
    while (i + 1 < carriers.size() && carriers[i + 1].along < along) ++i;
    Vec3 normal = by(i);
    if (i + 1 < carriers.size() && along > carriers[i].along)
        normal = blend(normal, by(i + 1), (along - carriers[i].along) / (carriers[i + 1].along - carriers[i].along));
    return {gaps[probe], origin_ + Vec3(probes(index_of(part)).at(probe)), unit_or(normal, kUp), shape_[part].joint};
}

EndGaps ShapePose::nearest(Part part, Part other, double range) {
    const int index = index_of(part);
    EndGaps ends;
    if (other.kind == PartKind::hand)
        return ball_gap(index, index_of(other)) < range ? nearest_hand(index, index_of(other), range) : ends;
    if (range < HUGE_VAL && least_gap(part, other) > range) return ends;
    const std::optional<ProbeLanes> gaps = probe_gaps(part, other, range);
    if (!gaps) return ends;
    const PartShape& own = shape_.parts[index];
    const std::array<std::size_t, 3> halves{0, (own.probes.size() + 1) / 2, own.probes.size()};
    for (std::size_t half = 0; half < ends.size(); ++half) {
        const auto i = static_cast<std::size_t>(
            std::min_element(gaps->data() + halves[half], gaps->data() + halves[half + 1]) - gaps->data());
        if (i == halves[half + 1] || !((*gaps)[i] < range)) continue;
        ends[half] = probe_gap(part, other, *gaps, i);
    }
    return ends;
}

}  // namespace rigbake
