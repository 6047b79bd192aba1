#include "rigbake/report/preview_timing.hpp"

#include "rigbake/anim/poses.hpp"

namespace rigbake {
namespace {

/// Pairs of joints, one list for each character, whose distances say what pose it is in wherever it stands.
using JointPairs = std::vector<std::array<int, 2>>;

std::array<JointPairs, 2> telling_pairs(const Character& a, const Character& b) {
    const auto ends = [](const Character& character, bool by_index) {
        std::vector<int> joints{character.rig.head};
        for (const Side& side : character.rig.sides)
            joints.insert(joints.end(), {side.upper_leg, side.foot, side.upper_arm, side.hand});
        for (int j = 0; by_index && j < character.skeleton.size(); j += 1 + character.skeleton.size() / 12)
            joints.push_back(j);
        return joints;
    };
    // A creature with no roles can only have been baked on itself.
    const bool by_index = !a.rig.has_legs() && a.skeleton.size() == b.skeleton.size();
    const std::vector<int> first = ends(a, by_index);
    const std::vector<int> second = ends(b, by_index);
    std::array<JointPairs, 2> pairs;
    for (std::size_t i = 0; i < first.size(); ++i) {
        for (std::size_t k = 0; k < i; ++k) {
            if (std::min({first[i], first[k], second[i], second[k]}) == kNoJoint) continue;
            pairs[0].push_back({first[i], first[k]});
            pairs[1].push_back({second[i], second[k]});
        }
    }
    return pairs;
}

/// By frame, then by pair, in leg lengths.
std::vector<std::vector<double>> pair_distances(const Character& character, const Clip& clip, const JointPairs& pairs) {
    std::vector<std::vector<double>> distances(clip.frames);
    for_each_pose(character.skeleton, clip, {0, clip.frames - 1}, [&](const PoseBlock& block, int lane, int frame) {
        for (const auto& [a, b] : pairs)
            distances[frame].push_back(glm::distance(block[a].position(lane), block[b].position(lane)) /
                                       character.leg_length);
    });
    return distances;
}

}  // namespace

SourceTiming match_timing(const Character& source, const Clip& source_clip, const Character& character,
                          const Clip& clip) {
    constexpr int kLooks = 32;
    const double frame_s = 1 / std::min(source_clip.fps, clip.fps);
    if (std::abs(source_clip.duration - clip.duration) < frame_s / 2 || clip.duration <= 0) return {};
    const auto pairs = telling_pairs(source, character);
    const auto from = pair_distances(source, source_clip, pairs[0]);
    const auto to = pair_distances(character, clip, pairs[1]);
    // The variance of the differences, since another build adds much the same to a distance on every frame.
    const auto mismatch = [&](const SourceTiming& timing) {
        std::vector<double> sums(pairs[0].size());
        double squares = 0;
        for (int probe = 0; probe < kLooks; ++probe) {
            const int frame = probe * (clip.frames - 1) / (kLooks - 1);
            const std::vector<double>& then =
                from[std::lround(source_clip.frame_at(timing.start + timing.speed * clip.time(frame)))];
            for (std::size_t p = 0; p < sums.size(); ++p) {
                sums[p] += to[frame][p] - then[p];
                squares += (to[frame][p] - then[p]) * (to[frame][p] - then[p]);
            }
        }
        for (const double sum : sums) squares -= sum * sum / kLooks;
        return squares;
    };
    SourceTiming best;
    double least = mismatch(best);
    const auto consider = [&](const SourceTiming& timing) {
        if (const double error = mismatch(timing); error < least - 1e-9)
            std::tie(best, least) = std::pair{timing, error};
    };
    for (int f = 1; f < source_clip.frames && source_clip.time(f) + clip.duration < source_clip.duration + frame_s; ++f)
        consider({source_clip.time(f), 1});
    if (source_clip.duration > 0) consider({0, source_clip.duration / clip.duration});
    return best;
}

}  // namespace rigbake
