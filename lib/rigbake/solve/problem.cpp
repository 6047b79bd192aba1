#include "rigbake/solve/problem.hpp"

namespace rigbake {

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
    Problem problem{character, make_freedoms(character, clip, std::move(limbs)), std::move(samples), clip.fps,
                    heading_of(character.forward)};
    if (cycle && problem.size() > 1) problem.cycle_turn = heading_of(cycle->basis * kForward);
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
