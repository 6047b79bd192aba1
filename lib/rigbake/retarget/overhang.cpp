#include "rigbake/retarget/overhang.hpp"

#include "rigbake/retarget/extras.hpp"

namespace rigbake {
namespace {

/// How far above straight back a tail points in the reference pose, `share` of the way along its joints.
double tail_pitch(const Character& character, double share) {
    const std::vector<int>& tail = character.rig.tail;
    const std::size_t i = std::min(static_cast<std::size_t>(share * static_cast<double>(tail.size())), tail.size() - 2);
    const Vec3 bone = character.rest[tail[i + 1]].position - character.rest[tail[i]].position;
    return arc_tangent(bone.y, -glm::dot(bone, character.forward));
}

/// The same for a tail of one bone, which points at the middle of its skin.
double tail_pitch(const Character& character, const Overhang& tail) {
    Vec3 middle(0);
    for (const auto& [joint, local] : tail.points)
        middle += character.rest[joint] * local - character.rest[tail.base].position;
    return arc_tangent(middle.y, -glm::dot(middle, character.forward));
}

}  // namespace

Overhang make_overhang(const Character& character, const std::vector<int>& chain, const Vec3& outwards) {
    if (chain.empty()) return {};
    const auto hangs = [&](int joint) { return is_ancestor(character.skeleton, chain[0], joint); };
    std::vector<OuterPoint> points = outer_points(character, hangs);
    if (points.empty()) points = outer_points(character, [&](int joint) { return joint == chain[0]; });
    return {chain[0], outwards, std::move(points)};
}

void lift_off_ground(const Transfer& transfer, const Overhang& overhang, double clearance, double weight,
                     PoseEditor& pose) {
    constexpr int kRounds = 4;
    constexpr double kMostRaised = 20 * kDegree;
    const Vec3 base = pose.position(overhang.base);
    const double above = std::max(base.y - transfer.target_ground, 0.0);
    const double height = above - std::min(clearance, above / 2);
    const int carrier = transfer.target.skeleton[overhang.base].parent;
    const Vec3 outwards = turn_from_rest(pose, transfer.target, carrier) * overhang.outwards;
    std::vector<Vec3> arms;
    Vec3 middle(0);
    for (const auto& [joint, point] : overhang.points) middle += arms.emplace_back(pose.to_world(joint, point) - base);
    // One that hangs straight down is raised away from the body.
    const Vec3 axis = unit_or(glm::cross(unit_or(middle, -kUp) + outwards / 2.0, kUp), kLeft);
    double raised = 0;
    for (int round = 0; round < kRounds; ++round) {
        const Quat turn = rotation_about(axis, raised);
        double more = 0;
        for (const Vec3& whole : arms) {
            const Vec3 arm = reject(turn * whole, axis);
            if (-arm.y > height) more = std::max(more, std::acos(height / glm::length(arm)) - angle_between(arm, -kUp));
        }
        raised += more;
        if (more < 1e-4) break;
    }
    raised = std::min(raised, kMostRaised - elevation_of(middle)) * weight;
    if (raised > 0) pose.turn(overhang.base, rotation_about(axis, raised));
}

void spare_tail(const Transfer& transfer, const Overhang& skin, PoseEditor& pose) {
    constexpr double kSparedShare = 0.85;
    const Character& target = transfer.target;
    const std::vector<int>& tail = target.rig.tail;
    if (transfer.source.rig.tail.size() < 2 || (tail.size() < 2 && skin.points.empty())) return;
    const Quat rump = turn_from_rest(pose, target, target.skeleton[tail[0]].parent);
    const Vec3 left = glm::cross(kUp, target.forward);
    std::vector<Quat> rotations;
    for (std::size_t i = 0; i < tail.size(); ++i) {
        const double share = (static_cast<double>(i) + 0.5) / static_cast<double>(tail.size());
        const double own = tail.size() > 1 ? tail_pitch(target, share) : tail_pitch(target, skin);
        const double built = own - tail_pitch(transfer.source, share);
        const Quat change = glm::conjugate(rump) * turn_from_rest(pose, target, tail[i]);
        const double raised = wrap_angle(2 * arc_tangent(glm::dot(Vec3(change.x, change.y, change.z), left), change.w));
        // What is left of the change does not take it past plumb, or past where either tail is.
        const double lowest = std::min({-kPi / 2, own, own - built + raised});
        const double spared = std::min(kSparedShare * std::clamp(raised, std::min(built, 0.0), std::max(built, 0.0)),
                                       own + raised - lowest);
        rotations.push_back(rotation_about(rump * left, -spared) * pose.rotation(tail[i]));
    }
    for (std::size_t i = 0; i < tail.size(); ++i) pose.orient(tail[i], rotations[i]);
}

}  // namespace rigbake
