#include "rigbake/solve/body_solve.hpp"

#include <numeric>

#include "rigbake/anim/poses.hpp"
#include "rigbake/maths/two_bone.hpp"
#include "rigbake/solve/hips_drop.hpp"

namespace rigbake {
namespace {

/// Goals come from floats, so one this near the animated pose is no change: in limb lengths, and in radians.
constexpr double kUnmoved = 4e-6;

/// What a limb remembers from one frame to the next.
struct LimbSwing {
    Quat turn = kNoRotation;  ///< Of the whole limb, from its animated direction.
    bool lags = false;
    bool started = false;
};

bool is_unturned(const Quat& a, const Quat& b) {
    const Quat difference = glm::dot(a, b) < 0 ? a + b : a - b;
    return glm::dot(difference, difference) < kUnmoved * kUnmoved;
}

Extension extension_of(const LimbStart& start, const Goal& goal) {
    const Extension plain = allowed_extension(start.extension, start.length, goal.resist);
    return {plain.free * (1 + goal.stretch), plain.limit * (1 + goal.stretch)};
}

Tether tether_of(Pose& pose, const Limb& limb, const LimbStart& start, const Goal& goal) {
    const double free = extension_of(start, goal).free;
    const double shortfall = std::max(glm::distance(pose.position(limb.upper), goal.position) - free, 0.0);
    const double slack = goal.pull > 0 ? 0 : (1 - goal.hold) * start.length;
    return {limb.upper, goal.position, free + (1 - goal.pull) * shortfall + slack, goal.pull == 0};
}

/// Turning a limb the short way spins it as its goal passes opposite its animated direction, as a hand's does
/// overhead. There it is turned ahead of the solve, by no faster a twist than `most`.
void steady_swing(PoseEditor& pose, const Limb& limb, const LimbStart& start, const Vec3& goal, double most,
                  LimbSwing& swing) {
    constexpr double kCosineOfOpposite = -0.5;
    const Vec3 root = pose.position(limb.upper);
    const Vec3 line = limb_tip(pose, limb, start) - root;
    const Quat direct = shortest_arc(line, goal - root);
    const bool may_lag = swing.started && (swing.lags || 2 * direct.w * direct.w - 1 < kCosineOfOpposite);
    const Quat continued = may_lag ? shortest_arc(swing.turn * line, goal - root) * swing.turn : direct;
    const double twist = may_lag ? angle_between(direct, continued) : 0;
    swing = {twist > most ? blend(continued, direct, most / twist) : direct, twist > most, true};
    if (swing.lags) pose.turn(limb.upper, swing.turn);
}

/// Returns how far short it fell.
double reach_goal(PoseEditor& pose, const Limb& limb, LimbStart start, const Goal& goal, double fps, LimbSwing& swing) {
    const Vec3 root = pose.position(limb.upper);
    const double distance = glm::distance(root, goal.position);
    const Extension extension = extension_of(start, goal);
    const double unstretched = extension.free / (1 + goal.stretch);
    const Vec3 direction = unit_or(goal.position - root, kUp);
    const Vec3 position = root + direction * soft_limit(distance, extension.free, extension.limit);
    if (goal.stretch > 0 && distance > unstretched && unstretched > 0)
        stretch_limb(pose, limb, start, std::min(distance / unstretched, 1 + goal.stretch));
    steady_swing(pose, limb, start, position, kPi / fps, swing);
    place_limb(pose, limb, start, position, goal.rotation);
    if (goal.swivel != 0) {
        pose.turn(limb.upper, rotation_about(direction, goal.swivel));
        pose.orient(limb.end, goal.rotation);
    }
    return glm::distance(pose.position(limb.end), goal.position);
}

}  // namespace

LimbGoals animated_goals(const Skeleton& skeleton, const Clip& clip, const Limb& limb, Run frames, int toes) {
    LimbGoals result{limb, {}, toes};
    result.goals.reserve(frames.length());
    for_each_pose(skeleton, clip, frames, [&](const PoseBlock& block, int lane, int /*frame*/) {
        result.goals.push_back({block[limb.end].position(lane), renormalised(block[limb.end].rotation(lane)),
                                renormalised(block[toes].rotation(lane))});
    });
    return result;
}

std::vector<Miss> solve_body(const Skeleton& skeleton, Clip& clip, const BodySolve& solve) {
    const std::size_t count = solve.limbs.size();
    // A limb is solved before any that hangs from it.
    std::vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
        return solve.limbs[a].limb.upper < solve.limbs[b].limb.upper;
    });
    const LegRelief relief = solve.deepest_drop ? relieve_legs(skeleton, clip, solve) : LegRelief();

    std::vector<Miss> misses;
    for (const LimbGoals& limb : solve.limbs) misses.push_back({limb.limb.end, 0, solve.frames.first});
    std::vector<LimbSwing> swings(count);
    std::vector<LimbStart> starts(count);
    std::vector<Vec3> roots(count);
    std::vector<Tether> tethers(count);
    PoseEditor pose(skeleton, clip);
    for (int i = 0; i < solve.frames.length(); ++i) {
        pose.seek(solve.frames.first + i);
        bool pulls = false;
        for (std::size_t k = 0; k < count; ++k) {
            starts[k] = start_limb(pose, solve.limbs[k].limb);
            roots[k] = pose.position(solve.limbs[k].limb.upper);
            pulls = pulls || solve.limbs[k].goals[i].pull > 0;
        }
        Vec3 shift = solve.body_shift.empty() ? Vec3(0) : solve.body_shift[i];
        if (!relief.drop.empty()) shift.y -= relief.drop[i];
        if (solve.body != kNoJoint && glm::length(shift) > kUnmoved * (count > 0 ? starts[0].length : 0))
            pose.move_to(solve.body, pose.position(solve.body) + shift);
        if (pulls && !solve.deepest_drop) {
            for (std::size_t k = 0; k < count; ++k)
                tethers[k] = tether_of(pose, solve.limbs[k].limb, starts[k], solve.limbs[k].goals[i]);
            pull_body(pose, tethers, solve.yields, solve.body);
        }
        for (const std::size_t k : order) {
            const LimbGoals& limb = solve.limbs[k];
            const LimbStart& start = starts[k];
            Goal goal = limb.goals[i];
            if (!relief.ends.empty()) goal.position = relief.ends[k][i];
            const bool stays = glm::distance(goal.position, start.position) <= kUnmoved * start.length &&
                               is_unturned(goal.rotation, start.rotation) && goal.swivel == 0;
            if (stays && pose.position(limb.limb.upper) == roots[k]) {
                swings[k] = {kNoRotation, false, true};
            } else {
                if (goal.hold < 1)
                    goal.position += (limb_tip(pose, limb.limb, start) - start.position) * (1 - goal.hold);
                const double missed = reach_goal(pose, limb.limb, start, goal, clip.fps, swings[k]) * goal.hold *
                                      (solve.deepest_drop ? goal.pull : 1);
                if (missed > misses[k].distance) misses[k] = {limb.limb.end, missed, pose.frame()};
            }
            if (limb.toes != kNoJoint && !is_unturned(goal.toes, pose.rotation(limb.toes)))
                pose.orient(limb.toes, goal.toes);
        }
    }
    return misses;
}

}  // namespace rigbake
