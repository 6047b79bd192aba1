#include "rigbake/solve/interpolate.hpp"

namespace rigbake {
namespace {

/// A frame as a sum over four samples: a cubic through them, whose slope at each is that between its neighbours.
struct Interpolant {
    std::array<int, 4> samples{};
    std::array<float, 4> shares{};
};

Interpolant interpolant_at(const Problem& problem, const Correction& correction, int sample, int frame) {
    const std::vector<int>& frames = problem.samples;
    if (frame == frames[sample]) return {{sample, sample, sample, sample}, {0, 1, 0, 0}};
    const int before = correction.knot_after(sample, -1);
    const int after = correction.knot_after(sample + 1, 1);
    const auto length = [&](int from) { return static_cast<double>(frames[from + 1] - frames[from]); };
    const double own = length(sample);
    const double u = (frame - frames[sample]) / own;
    const double leaving = u * (u - 1) * (u - 1) * own / (own + (before < 0 ? 0 : length(before)));
    const double arriving = u * u * (u - 1) * own / (own + (after < 0 ? 0 : length((sample + 1) % correction.knots)));
    const double across = u * u * (3 - 2 * u);
    return {{before < 0 ? sample : before, sample, sample + 1, after < 0 ? sample + 1 : after},
            {static_cast<float>(-leaving), static_cast<float>(1 - across - arriving),
             static_cast<float>(across + leaving), static_cast<float>(arriving)}};
}

}  // namespace

void apply_to_frames(const Problem& problem, const Correction& correction, Clip& clip) {
    const Freedoms& freedoms = problem.freedoms;
    PoseBlock block(problem.character.skeleton, clip);
    std::vector<Lanes<float>> values(freedoms.size());
    CorrectionBlock own;
    for (const Lanes<float>& lanes : values) own.values.push_back(lanes.data());
    Lanes<Interpolant> interpolants;
    const Run frames = problem.frames();
    for (int first = frames.first, sample = 0; first <= frames.last; first += kBlockFrames) {
        const int count = block.load(first, frames.last - first + 1);
        Groups groups = 0;
        for (int lane = 0; lane < count; ++lane) {
            if (sample + 1 < problem.size() && problem.samples[sample + 1] == first + lane) ++sample;
            interpolants[lane] = interpolant_at(problem, correction, sample, first + lane);
            for (const int near : interpolants[lane].samples) groups |= correction.changed[near % correction.knots];
            own.headings[lane] = problem.heading_at(first + lane);
        }
        if ((groups & kPelvis) != 0) groups |= kShift;
        for_each_group(groups, [&](int group) {
            for (int u = freedoms.group_starts[group]; u < freedoms.group_starts[group + 1]; ++u) {
                const float* known = correction.values[u].data();
                for (int lane = 0; lane < count; ++lane) {
                    const auto& [at, shares] = interpolants[lane];
                    values[u][lane] = known[at[0]] * shares[0] + known[at[1]] * shares[1] + known[at[2]] * shares[2] +
                                      known[at[3]] * shares[3];
                }
            }
        });
        fill_driven_channels(problem.character.skeleton, freedoms, groups, clip);
        apply_correction(problem.character.skeleton, freedoms, groups, own, block, clip, clip);
    }
}

}  // namespace rigbake
