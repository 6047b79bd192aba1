#include "rigbake/solve/pull.hpp"

namespace rigbake {
namespace {

// Many small steps, always the same number, so that the result changes smoothly with the goal.
constexpr int kRounds = 48;
constexpr int kHipsFromRound = 4;
constexpr double kTurnShare = 0.12;

/// The shortest move of `point` that meets the tether.
Vec3 shortfall(const Tether& tether, const Vec3& point) {
    const Vec3 to_goal = tether.goal - point;
    const double distance = glm::length(to_goal);
    return distance > tether.radius ? to_goal * (1 - tether.radius / distance) : Vec3(0);
}

/// `turned` is the joint's turn so far, as an axis times an angle.
void turn_towards(PoseEditor& pose, std::span<const Tether> tethers, const Yield& yield, Vec3& turned) {
    const Vec3 centre = pose.position(yield.joint);
    Vec3 step(0);
    for (const Tether& tether : tethers) {
        if (!is_ancestor(pose.skeleton(), yield.joint, tether.joint)) continue;
        const Vec3 point = pose.position(tether.joint);
        const Vec3 lever = point - centre;
        step += glm::cross(lever, shortfall(tether, point)) * kTurnShare /
                (glm::dot(lever, lever) + 0.02 * tether.radius * tether.radius + 1e-30);
    }
    // It stiffens towards its limit.
    const double room = std::max(yield.limit - glm::length(turned), 0.0);
    const double angle = room * (1 - std::exp(-glm::length(step) / yield.limit));
    if (angle < 1e-9) return;
    turned += unit_or(step, kUp) * angle;
    pose.turn(yield.joint, rotation_about(unit_or(step, kUp), angle));
}

/// Finds a place for the hips inside every tether's sphere by projecting onto each in turn.
void move_hips(PoseEditor& pose, std::span<const Tether> tethers, int hips, double pull_share, int passes) {
    std::vector<std::pair<const Tether*, Vec3>> carried;
    for (const Tether& tether : tethers) {
        if (is_ancestor(pose.skeleton(), hips, tether.joint))
            carried.emplace_back(&tether, pose.position(tether.joint));
    }
    Vec3 move(0);
    for (int pass = 0; pass < passes; ++pass) {
        for (const auto& [tether, point] : carried)
            move += tether->holds ? Vec3(0) : shortfall(*tether, point + move) * pull_share;
        for (int repeat = 0; repeat < 8; ++repeat) {
            for (const auto& [tether, point] : carried)
                move += tether->holds ? shortfall(*tether, point + move) : Vec3(0);
        }
    }
    pose.move_to(hips, pose.position(hips) + move);
}

}  // namespace

void pull_body(PoseEditor& pose, std::span<const Tether> tethers, std::span<const Yield> yields, int hips) {
    const auto is_met = [&](const Tether& tether) {
        return glm::length(shortfall(tether, pose.position(tether.joint))) <= 1e-7 * tether.radius;
    };
    std::vector<Vec3> turned(yields.size(), Vec3(0));
    for (int round = 0; round < kRounds && !std::all_of(tethers.begin(), tethers.end(), is_met); ++round) {
        for (std::size_t i = 0; i < yields.size(); ++i) turn_towards(pose, tethers, yields[i], turned[i]);
        if (hips == kNoJoint || round < kHipsFromRound) continue;
        const bool last = round == kRounds - 1;
        move_hips(pose, tethers, hips, last ? 1 : 0.25, last ? 64 : 1);
    }
}

}  // namespace rigbake
