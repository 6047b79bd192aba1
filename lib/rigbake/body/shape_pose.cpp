#include "rigbake/body/shape_pose.hpp"

namespace rigbake {

ShapePose::ShapePose(const Character& character, const Clip& clip)
    : shape_(shape_of(character)), pose_(character.skeleton, clip), joints_(character.skeleton.size()) {
    seek(0);
}

void ShapePose::seek(int frame) {
    pose_.seek(frame);
    frame_stamp_ = ++stamp_;
    groups_ = {};
}

void ShapePose::displace(std::span<const int> groups, std::span<const Affine> motions) {
    ++stamp_;
    groups_ = groups;
    motions_ = motions;
}

void ShapePose::compute(int joint) {
    PosedJoint& own = joints_[joint];
    if (own.animated_stamp != frame_stamp_) own.animated = pose_.world(joint);
    own.world = groups_.empty() ? own.animated : motions_[groups_[joint]] * own.animated;
    own.animated_stamp = frame_stamp_;
    own.stamp = stamp_;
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
        if (best != nullptr) end = {least, point(*best), plane.normal, best->ties[0].joint};
    }
    return ends;
}

const std::vector<Vec3>& ShapePose::probes(int part) {
    PosedPart& posed = parts_[part];
    if (std::exchange(posed.probes_stamp, stamp_) != stamp_) {
        posed.probes.clear();
        for (const SkinPoint& probe : shape_.parts[part].probes) posed.probes.push_back(point(probe));
    }
    return posed.probes;
}

Vec3 ShapePose::to_solid(int part, const Vec3& point) {
    const std::vector<SolidCarrier>& carriers = shape_.parts[part].solid.carriers;
    PosedPart& posed = parts_[part];
    if (std::exchange(posed.solid_stamp, stamp_) != stamp_) {
        posed.to_solid.clear();
        for (const SolidCarrier& carrier : carriers)
            posed.to_solid.push_back(carrier.to_solid * inverse(world(carrier.joint)));
    }
    // Skinning in reverse: from the hips up, each joint takes the point over as far as it lies in that joint's stretch.
    Vec3 result = posed.to_solid[0] * point;
    for (std::size_t i = 1; i < carriers.size(); ++i) {
        const Vec3 own = posed.to_solid[i] * point;
        const double share =
            ((own.y + result.y) / 2 - carriers[i - 1].along) / (carriers[i].along - carriers[i - 1].along);
        result = blend(result, own, std::clamp(share, 0.0, 1.0));
    }
    return result;
}

Vec3 ShapePose::to_solid(Part part, const Vec3& point) {
    return to_solid(index_of(part), point);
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

/// A hand's solid is its rest pose, which is no fist. Between two hands, the nearest two probes serve.
EndGaps ShapePose::nearest_hand(int part, int other, double range) {
    const std::vector<Vec3>& theirs = probes(other);
    double least = range * range;
    EndGaps ends;
    for (const Vec3& own : probes(part)) {
        for (const Vec3& their : theirs) {
            const double square = glm::dot(own - their, own - their);
            if (square >= least) continue;
            least = square;
            ends[0] = {std::sqrt(square), own, unit_or(own - their, kUp), shape_.parts[part].joint};
        }
    }
    return ends;
}

EndGaps ShapePose::nearest(Part part, Part other, double range) {
    const int own_index = index_of(part);
    const int other_index = index_of(other);
    const PartShape& own = shape_.parts.at(own_index);
    const PartShape& theirs = shape_.parts.at(other_index);
    EndGaps ends;
    if (own.probes.empty() || theirs.solid.table.empty()) return ends;
    const Vec3 middle = world(own.joint) * own.centre;
    if (glm::distance(middle, world(theirs.joint) * theirs.centre) - own.radius - theirs.radius > range) return ends;
    if (other.kind == PartKind::hand) return nearest_hand(own_index, other_index, range);
    const auto is_beyond_box = [&](const Vec3& at, double distance) {
        const Vec3 outside = glm::max(glm::abs(at) - theirs.solid.half_size, Vec3(0));
        return glm::dot(outside, outside) > std::pow(std::max(distance, 0.0), 2);
    };
    if (is_beyond_box(to_solid(other_index, middle), own.radius + range)) return ends;
    const std::vector<Vec3>& points = probes(own_index);
    std::array<double, 2> along{};
    for (std::size_t i = 0; i < points.size(); ++i) {
        const std::size_t half = 2 * i / points.size();
        const double least = std::min(range, ends[half].distance);
        const Vec3 at = to_solid(other_index, points[i]);
        if (is_beyond_box(at, least)) continue;
        const SurfaceGap gap = gap_to(theirs.solid, at);
        if (gap.distance >= least) continue;
        ends[half] = {gap.distance, points[i], gap.normal, own.joint};
        along[half] = at.y;
    }
    for (std::size_t half = 0; half < ends.size(); ++half) {
        if (ends[half].joint != kNoJoint)
            ends[half].normal = unit_or(from_solid(other, along[half]).basis * ends[half].normal, kUp);
    }
    return ends;
}

}  // namespace rigbake
