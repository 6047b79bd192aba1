#include "rigbake/layers/secondary/steady_world.hpp"

#include "rigbake/anim/poses.hpp"
#include "rigbake/layers/edit/change.hpp"

namespace rigbake {
namespace {

/// Replaces each step that no body could take by the one before it. A step is such a one if it is longer than
/// `longest`, or if it stands out from those on both sides of it by `sudden`. Returns which they were.
std::vector<bool> drop_leaps(std::vector<Vec3>& steps, double sudden, double longest) {
    const std::vector<Vec3> given = steps;
    const int last = static_cast<int>(steps.size()) - 1;
    std::vector<bool> is_leap(steps.size());
    for (int i = 0; i <= last; ++i) {
        const Vec3 after = i < last ? given[i + 1] : (i > 0 ? steps[i - 1] : Vec3(0));
        const Vec3 before = i > 0 ? steps[i - 1] : (glm::length(after) > longest ? Vec3(0) : after);
        is_leap[i] = glm::length(given[i]) > longest ||
                     glm::distance(given[i], blend(before, after, 0.5)) > sudden + glm::distance(before, after);
        if (is_leap[i]) steps[i] = before;
    }
    return is_leap;
}

}  // namespace

std::vector<Affine> steady_world(const Character& character, const BakedClip& baked, int body,
                                 const Vec3& floor_velocity) {
    constexpr double kSuddenLegs = 0.2;
    constexpr double kFastestLegsS = 30;
    constexpr double kSuddenTurn = 40 * kDegree;
    constexpr double kFastestTurnS = 2400 * kDegree;
    const Clip& clip = baked.clip;
    const int first = baked.timeline.first;
    std::vector<Vec3> places;
    std::vector<Vec3> moves;
    std::vector<Vec3> turns;
    Quat last_rotation = kNoRotation;
    for_each_pose(character.skeleton, clip, {first, clip.frames - 1}, [&](const PoseBlock& block, int lane, int f) {
        const Quat rotation = block[body].rotation(lane);
        if (f > first) {
            moves.push_back(block[body].position(lane) - places.back());
            turns.push_back(kUp * yaw_of(rotation * glm::conjugate(last_rotation)));
        }
        places.push_back(block[body].position(lane));
        last_rotation = rotation;
    });
    const std::vector<Vec3> given_turns = turns;
    const double leg = character.leg_length;
    const std::vector<bool> leaps = drop_leaps(moves, kSuddenLegs * leg, kFastestLegsS * leg / clip.fps);
    const std::vector<bool> spins = drop_leaps(turns, kSuddenTurn, kFastestTurnS / clip.fps);
    std::vector<Affine> worlds(clip.frames);
    for (int f = first + 1; f < clip.frames; ++f) {
        const int i = f - first - 1;
        Affine& world = worlds[f] = worlds[f - 1];
        if (leaps[i] || spins[i])
            world = world * level_motion(turns[i].y - given_turns[i].y, places[i + 1], places[i] + moves[i]);
        world.position -= world.basis * floor_velocity * (clip.time(f) - clip.time(f - 1));
    }
    return worlds;
}

}  // namespace rigbake
