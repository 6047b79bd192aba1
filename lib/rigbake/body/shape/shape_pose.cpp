#include "rigbake/body/shape/shape_pose.hpp"

namespace rigbake {

ShapePose::ShapePose(const Character& character, PoseBlock& block)
    : shape_(shape_of(character)), block_(block), joints_(character.skeleton.size()) {}

void ShapePose::seek(int frame) {
    if (frame < block_.first() || frame >= block_.first() + block_.count()) block_.load(frame);
    frame_ = frame;
    lane_ = frame - block_.first();
    ++stamp_;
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

Vec3 ShapePose::to_solid(Part part, const Vec3& point) {
    const std::vector<SolidCarrier>& carriers = shape_[part].solid.carriers;
    PosedPart& posed = parts_[index_of(part)];
    if (std::exchange(posed.solid_stamp, stamp_) != stamp_) {
        posed.to_solid.clear();
        for (const SolidCarrier& carrier : carriers)
            posed.to_solid.push_back(inverse(world(carrier.joint) * carrier.from_solid));
    }
    // Skinning in reverse: from the hips up, each joint takes the point over as far as it lies in that joint's stretch.
    Vec3 result = posed.to_solid[0] * point;
    for (std::size_t i = 1; i < carriers.size(); ++i) {
        const Vec3 own = posed.to_solid[i] * point;
        const double from = carriers[i - 1].along;
        result = blend(result, own, std::clamp(((own.y + result.y) / 2 - from) / (carriers[i].along - from), 0.0, 1.0));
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

}  // namespace rigbake
