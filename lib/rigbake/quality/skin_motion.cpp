#include "rigbake/quality/skin_motion.hpp"

#include "rigbake/body/shape_pose.hpp"

namespace rigbake {
namespace {

// Lengths are a person's, in metres.
constexpr double kLooksPerSecond = 10;  ///< For arms and seams. What is briefer is a pop, and is found as one.
constexpr double kInsideS = 0.5;        ///< An arm that only brushes through the body is not seen in it.
constexpr double kPressM = 0.005;       ///< Flesh and cloth give this much.
constexpr double kDeepestM = 0.5;       ///< A terrain this far above a point is the ground that it has sunk into.
constexpr double kNearGroundM = 0.1;    ///< Higher than this, only the lowest part of the body matters.

std::size_t region_of_part(Part part) {
    if (part.kind == PartKind::foot) return part.side;
    return part.kind == PartKind::hand ? 2 + part.side : static_cast<std::size_t>(Region::body);
}

SkinGap lowest_skin(ShapePose& pose, Part part, const Ground& ground, double time, double size, double range) {
    if (!ground.terrain)
        return nearer(pose.lowest(part, {ground.plane.point + ground.velocity * time, ground.plane.normal}, range));
    const auto under = [&](const Vec3& point) { return ground_under(ground, point + kUp * (kDeepestM * size), time); };
    // Each end is found against the slope under the part's middle, and measured against what is under that end.
    const Vec3 centre = pose.centre(part);
    const GroundPoint below = under(centre);
    EndGaps ends = pose.lowest(part, {{centre.x, below.height, centre.z}, below.normal});
    for (SkinGap& end : ends) {
        if (end.joint != kNoJoint) end.distance = end.point.y - under(end.point).height;
    }
    return nearer(ends);
}

/// The share of a hand's or forearm's probes that are inside the trunk, the head or a thigh.
double share_inside(ShapePose& pose, Part part, double size) {
    constexpr std::array<Part, 4> kSolids{
        {{PartKind::trunk}, {PartKind::head}, {PartKind::thigh, 0}, {PartKind::thigh, 1}}};
    const std::vector<SkinPoint>& probes = pose.shape()[part].probes;
    std::vector<bool> inside(probes.size());
    for (const Part solid : kSolids) {
        if (nearer(pose.nearest(part, solid, 0)).distance >= -kPressM * size) continue;
        for (std::size_t i = 0; i < probes.size(); ++i)
            inside[i] =
                inside[i] || gap_to(pose.shape()[solid].solid, pose.to_solid(solid, pose.point(probes[i]))).distance <
                                 -kPressM * size;
    }
    return static_cast<double>(std::count(inside.begin(), inside.end(), true)) /
           std::max(static_cast<double>(probes.size()), 1.0);
}

/// `looks` has the worst part, and the percentage of all four, at each look.
WorstPlace lasting_inside(const std::vector<WorstPlace>& looks) {
    const std::ptrdiff_t span = std::min<std::ptrdiff_t>(std::lround(kInsideS * kLooksPerSecond), std::ssize(looks));
    WorstPlace worst;
    for (auto first = looks.begin(); span > 0 && looks.end() - first >= span; ++first) {
        WorstPlace peak;
        double sum = 0;
        for (auto look = first; look != first + span; ++look) {
            sum += look->size;
            peak.consider(look->size, look->joint, look->frame);
        }
        worst.consider(sum / static_cast<double>(span), peak.joint, peak.frame);
    }
    return worst;
}

}  // namespace

SkinMotion read_skin_motion(const Character& character, const SkinSeams& seams, const Clip& clip, const Ground& ground,
                            int first) {
    const double size = body_size(character);
    SkinMotion motion;
    for (auto& lowest : motion.lowest) lowest.resize(clip.frames);
    for (auto& velocity : motion.hand_velocity) velocity.assign(clip.frames, Vec3f(0));
    std::vector<WorstPlace> gaps(seams.list.size());
    std::vector<WorstPlace> inside;
    std::array<SkinGap, 2> palms;    // On the frame before,
    std::array<Vec3, 2> in_joint{};  // and in their joints' spaces.
    const int stride = std::max(static_cast<int>(std::lround(clip.fps / kLooksPerSecond)), 1);
    ShapePose pose(character, clip);
    for (int frame = 0; frame < clip.frames; ++frame) {
        pose.seek(frame);
        for (std::size_t s = 0; s < 2; ++s) {
            if (palms[s].joint == kNoJoint) continue;
            motion.hand_velocity[s][frame] =
                (pose.world(palms[s].joint) * in_joint[s] - palms[s].point) / (clip.time(frame) - clip.time(frame - 1));
        }
        double least = HUGE_VAL;
        const auto read_part = [&](Part part, double range) {
            if (!pose.shape()[part].exists()) return;
            const SkinGap gap = lowest_skin(pose, part, ground, clip.time(frame), size, range);
            LowPoint& lowest = motion.lowest[region_of_part(part)][frame];
            if (gap.distance < lowest.height) lowest = {static_cast<float>(gap.distance), gap.joint};
            least = std::min(least, gap.distance);
            if (part.kind != PartKind::hand) return;
            palms.at(part.side) = gap;
            if (gap.joint != kNoJoint) in_joint.at(part.side) = inverse(pose.world(gap.joint)) * gap.point;
        };
        // The feet go first: they are mostly lowest, and then spare the other parts a close look.
        for (const int side : {0, 1}) read_part({PartKind::foot, side}, HUGE_VAL);
        for (const Part part : kBodyParts) {
            if (part.kind == PartKind::foot) continue;
            read_part(part, character.rig.quadruped && part.kind == PartKind::hand
                                ? HUGE_VAL
                                : std::max(least, kNearGroundM * size));
        }
        if (frame < first || ((frame - first) % stride != 0 && frame != clip.frames - 1)) continue;
        for (std::size_t i = 0; i < gaps.size(); ++i) {
            const auto& [joints, points] = seams.list[i];
            gaps[i].consider(glm::distance(pose.world(joints[0]) * points[0], pose.world(joints[1]) * points[1]),
                             joints[1], frame);
        }
        if (!pose.shape().from_skin || character.rig.quadruped) continue;
        WorstPlace look;
        double sum = 0;
        for (const Part part : kBodyParts) {
            if ((part.kind != PartKind::forearm && part.kind != PartKind::hand) || !pose.shape()[part].exists())
                continue;
            const double share = share_inside(pose, part, size);
            sum += share;
            look.consider(share, pose.shape()[part].joint, frame);
        }
        inside.push_back({100 * sum / 4, look.joint, frame});
    }
    motion.inside = lasting_inside(inside);
    std::vector<double> widths(gaps.size());
    std::transform(gaps.begin(), gaps.end(), widths.begin(), [](const WorstPlace& gap) { return gap.size; });
    if (const int seam = widest_tear(seams, widths); seam >= 0) motion.tear = gaps[seam];
    return motion;
}

double body_size(const Character& character) {
    return std::max(character.scale(), character.height / kStandardHeightM);
}

}  // namespace rigbake
