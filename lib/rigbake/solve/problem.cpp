#include "rigbake/solve/problem.hpp"

namespace rigbake {
namespace {

/// The heading of the line that the hips mostly face along, either way, with a loop's turn taken out.
double usual_heading(const Problem& problem, const Clip& clip) {
    constexpr int kLooks = 17;
    const auto& [left, right] = problem.character.rig.sides;
    if (problem.freedoms.pelvis == kNoJoint) return 0;
    std::array<int, kLooks> frames{};
    for (int look = 0; look < kLooks; ++look)
        frames[look] = problem.frames().first + (problem.frames().length() - 1) * look / (kLooks - 1);
    PoseBlock block(problem.character.skeleton, clip, frames);
    block.load(0);
    Vec2 doubled(0);  // Of twice the angle, so that opposite ways add up.
    for (int look = 0; look < kLooks; ++look) {
        const Vec3 across = block[left.upper_leg].position(look) - block[right.upper_leg].position(look);
        const Vec3 ahead = glm::conjugate(problem.heading_at(frames[look])) * glm::cross(across, kUp);
        doubled += Vec2(2 * ahead.x * ahead.z, ahead.z * ahead.z - ahead.x * ahead.x);
    }
    return arc_tangent(doubled.x, doubled.y) / 2;
}

}  // namespace

void add_miss(std::vector<Miss>& misses, const Miss& miss) {
    const auto same = std::ranges::find_if(
        misses, [&](const Miss& known) { return known.cause == miss.cause && known.joint == miss.joint; });
    if (same == misses.end()) {
        misses.push_back(miss);
    } else if (miss.size > same->size) {
        *same = miss;
    }
}

Problem make_problem(const Character& character, const Clip& clip, std::vector<int> samples,
                     const std::optional<Affine>& cycle, std::vector<Chain> limbs) {
    Problem problem{character, make_freedoms(character, clip, std::move(limbs)), std::move(samples), clip.fps};
    if (cycle && problem.size() > 1) problem.cycle_turn = heading_of(cycle->basis * kForward);
    problem.heading = usual_heading(problem, clip);
    problem.free.assign(problem.size(), kAllGroups);
    problem.hips_ease.assign(problem.size(), 1);
    return problem;
}

Clip at_samples(const Clip& clip, const std::vector<int>& samples) {
    const auto pick = [&]<class T>(const Channel<T>& from, Channel<T>& to) {
        if (from.values.size() < 2) {
            to = from;
            return;
        }
        to.values.reserve(samples.size());
        for (const int frame : samples) to.values.push_back(from.values[frame]);
    };
    Clip sampled;
    sampled.frames = static_cast<int>(samples.size());
    sampled.tracks.resize(clip.tracks.size());
    for (std::size_t j = 0; j < clip.tracks.size(); ++j) {
        pick(clip.tracks[j].translation, sampled.tracks[j].translation);
        pick(clip.tracks[j].rotation, sampled.tracks[j].rotation);
        pick(clip.tracks[j].scale, sampled.tracks[j].scale);
    }
    return sampled;
}

}  // namespace rigbake
