#include "rigbake/solve/hips_drop.hpp"

#include "rigbake/anim/poses.hpp"
#include "rigbake/maths/two_bone.hpp"

namespace rigbake {
namespace {

/// The body starts down twice this long before a leg needs it.
constexpr double kDropLeadS = 0.11;
/// A knee's change of course is judged over this long,
constexpr double kSnapS = 1.0 / 30;
/// and may be this much sharper than the sharpest that it has within two such steps, as animated.
constexpr double kAddedSnap = 3 * kDegree;
/// Past this bend, a leg's length has too little say in its knee's angle to smooth it.
constexpr double kMostSensitiveBend = 50 * kDegree;
constexpr int kSmoothingPasses = 8;

/// A leg as it is animated, after the body's shift.
struct LegTrack {
    std::vector<Vec3> hips;
    std::vector<double> lengths;
    std::vector<double> extensions;
    std::vector<double> allowed_snaps;
};

/// As if the leg were two bones of one length.
double bend_at(double extension, double length) {
    return 2 * arc_tangent(std::sqrt(std::max(length * length - extension * extension, 0.0)), extension);
}

/// The frame `step` from `i`, across a loop's seam; -1 past the end of any other clip.
int frame_beside(const BodySolve& solve, int i, int step) {
    const int period = solve.frames.length() - 1;
    if (i + step >= 0 && i + step <= period) return i + step;
    return solve.loops && period > 0 ? ((i + step) % period + period) % period : -1;
}

/// How sharply the bend changes course at `i`. It is positive where the knee is straightest.
double snap_at(const BodySolve& solve, const std::vector<double>& bends, int i, int stride) {
    const int before = frame_beside(solve, i, -stride);
    const int after = frame_beside(solve, i, stride);
    return std::min(before, after) < 0 ? 0 : bends[before] - 2 * bends[i] + bends[after];
}

std::vector<LegTrack> read_leg_tracks(const Skeleton& skeleton, const Clip& clip, const BodySolve& solve, int stride) {
    std::vector<std::vector<int>> chains;
    chains.reserve(solve.limbs.size());
    for (const LimbGoals& limb : solve.limbs) chains.push_back(joints_of(limb.limb));
    const int count = solve.frames.length();
    std::vector<LegTrack> legs(chains.size(), {std::vector<Vec3>(count), std::vector<double>(count),
                                               std::vector<double>(count), std::vector<double>(count)});
    for_each_pose(skeleton, clip, solve.frames, [&](const PoseBlock& block, int lane, int frame) {
        const int i = frame - solve.frames.first;
        for (std::size_t k = 0; k < chains.size(); ++k) {
            const auto at = [&](std::size_t n) { return block[chains[k][n]].position(lane); };
            for (std::size_t n = 1; n < chains[k].size(); ++n) legs[k].lengths[i] += glm::distance(at(n - 1), at(n));
            legs[k].extensions[i] = glm::distance(at(0), at(chains[k].size() - 1));
            legs[k].hips[i] =
                at(0) + (solve.body_shift.empty() || solve.body == kNoJoint ? Vec3(0) : solve.body_shift[i]);
        }
    });
    std::vector<double> bends(count);
    std::vector<double> snaps(count);
    for (LegTrack& leg : legs) {
        for (int i = 0; i < count; ++i) bends[i] = bend_at(leg.extensions[i], leg.lengths[i]);
        for (int i = 0; i < count; ++i) snaps[i] = std::abs(snap_at(solve, bends, i, stride)) + kAddedSnap;
        leg.allowed_snaps = running_maximum(snaps, 2 * stride, solve.loops);
    }
    return legs;
}

/// Bends a knee a little more wherever it would snap. Adds to `more` what a leg that pulls needs of the body for that,
/// and draws any other's end in. Returns whether it found a snap.
bool soften_snaps(const BodySolve& solve, std::size_t k, const LegTrack& leg, int stride, LegRelief& relief,
                  std::vector<double>& more) {
    constexpr double kNegligible = 0.2 * kDegree;
    std::vector<Vec3>& ends = relief.ends[k];
    const int count = solve.frames.length();
    const auto hip = [&](int i) { return leg.hips[i] - kUp * relief.drop[i]; };
    std::vector<double> bends(count);
    for (int i = 0; i < count; ++i) bends[i] = bend_at(glm::distance(hip(i), ends[i]), leg.lengths[i]);
    std::vector<double> added(count, 0);
    bool found = false;
    for (int i = 0; i < count; ++i) {
        const double snap = snap_at(solve, bends, i, stride);
        const double excess = std::abs(snap) - leg.allowed_snaps[i];
        if (excess < kNegligible) continue;
        const int before = frame_beside(solve, i, -stride);
        const int after = frame_beside(solve, i, stride);
        const int at = snap > 0 ? i : (bends[before] < bends[after] ? before : after);
        if (bends[at] > kMostSensitiveBend) continue;
        added[at] = std::max(added[at], snap > 0 ? excess / 2 : excess);
        found = true;
    }
    if (solve.loops) added.front() = added.back() = std::max(added.front(), added.back());
    for (int i = 0; found && i < count; ++i) {
        if (added[i] == 0) continue;
        const double wanted = leg.lengths[i] * std::cos((bends[i] + added[i]) / 2);
        const double pull = solve.limbs[k].goals[i].pull;
        more[i] = std::max(more[i], pull * needed_drop(hip(i), ends[i], wanted));
        ends[i] = blend(hip(i) + unit_or(ends[i] - hip(i), -kUp) * wanted, ends[i], pull);
    }
    return found;
}

}  // namespace

double needed_drop(const Vec3& hip, const Vec3& ankle, double reach) {
    const Vec3 leg = ankle - hip;
    if (glm::dot(leg, leg) <= reach * reach * (1 + 1e-5)) return 0;
    return std::max(-leg.y - std::sqrt(std::max(reach * reach - leg.x * leg.x - leg.z * leg.z, 0.0)), 0.0);
}

LegRelief relieve_legs(const Skeleton& skeleton, const Clip& clip, const BodySolve& solve) {
    const auto frames_in = [&](double s) { return std::max(1, static_cast<int>(std::lround(s * clip.fps))); };
    const int stride = frames_in(kSnapS);
    const int count = solve.frames.length();
    const double deepest = solve.body == kNoJoint ? 0 : solve.deepest_drop.value_or(0);
    const std::vector<LegTrack> legs = read_leg_tracks(skeleton, clip, solve, stride);
    const auto reach = [&](std::size_t k, int i) {
        return allowed_extension(legs[k].extensions[i], legs[k].lengths[i], solve.limbs[k].goals[i].resist);
    };
    LegRelief relief{std::vector<double>(count, 0), std::vector<std::vector<Vec3>>(legs.size())};
    for (std::size_t k = 0; k < legs.size(); ++k) {
        relief.ends[k].reserve(count);
        for (int i = 0; i < count; ++i) {
            const Goal& goal = solve.limbs[k].goals[i];
            relief.ends[k].push_back(goal.position);
            if (goal.pull == 0) continue;
            const double needed = needed_drop(legs[k].hips[i], goal.position, reach(k, i).free);
            relief.drop[i] = std::max(relief.drop[i], std::min(needed * goal.pull, deepest));
        }
    }
    relief.drop = upper_envelope(relief.drop, frames_in(kDropLeadS), solve.loops);
    for (std::size_t k = 0; k < legs.size(); ++k) {
        for (int i = 0; i < count; ++i) {
            const Vec3 line = relief.ends[k][i] - (legs[k].hips[i] - kUp * relief.drop[i]);
            const double excess = glm::length(line) - reach(k, i).free * (1 + 1e-5);
            if (excess > 0) relief.ends[k][i] -= unit_or(line, -kUp) * (excess * (1 - solve.limbs[k].goals[i].pull));
        }
    }
    for (int pass = 0; pass < kSmoothingPasses; ++pass) {
        std::vector<double> more(count, 0);
        bool found = false;
        for (std::size_t k = 0; k < legs.size(); ++k) found |= soften_snaps(solve, k, legs[k], stride, relief, more);
        if (!found) break;
        more = upper_envelope(more, stride, solve.loops);
        for (int i = 0; i < count; ++i) relief.drop[i] = std::min(relief.drop[i] + more[i], deepest);
    }
    return relief;
}

}  // namespace rigbake
