#include "rigbake/analyse/phases.hpp"

namespace rigbake {
namespace {

/// A roll runs down its slope to this pitch.
constexpr double kLevel = 0.2 * kDegree;
/// A moment of one phase that is shorter than this, inside another, is noise.
constexpr double kShortestPhaseS = 0.05;

std::vector<Phase> phases_of(const Gait& gait, const FootMotion& foot) {
    const int count = gait.size();
    std::vector<double> pitch(count, 0);
    std::vector<double> toe_pitch(count, 0);
    for (const Run& contact : foot.contacts) {
        for (int i = contact.first; i <= contact.last; ++i) {
            pitch[i] = pitch_of(foot.poses[i].foot);
            toe_pitch[i] = foot.shape.has_toes ? pitch_of(foot.poses[i].toes) : pitch[i];
        }
    }
    const std::vector<bool> heel = find_rolls(pitch, 1, kClearRoll);
    const std::vector<bool> ball = find_rolls(pitch, -1, kClearRoll);
    const std::vector<bool> toe = foot.shape.has_toes ? find_rolls(toe_pitch, -1, kClearRoll / 2) : ball;
    std::vector<Phase> phases(count, Phase::flat);
    for (const Run& contact : foot.contacts) {
        for (int i = contact.first, start = i; i < contact.last; ++i) {
            const auto either = [&](const std::vector<bool>& rolls) { return rolls[i] || rolls[i + 1]; };
            phases[i] =
                either(heel) ? Phase::heel : (either(ball) ? (either(toe) ? Phase::toe : Phase::ball) : Phase::flat);
            if (phases[i] == phases[start]) continue;
            if (start > contact.first && phases[start - 1] == phases[i] && i - start < kShortestPhaseS * gait.fps)
                std::fill(phases.begin() + start, phases.begin() + i, phases[i]);
            start = i;
        }
        if (contact.length() > 1) phases[contact.last] = phases[contact.last - 1];
    }
    return phases;
}

}  // namespace

std::vector<bool> find_rolls(const std::vector<double>& angles, double sign, double clear) {
    const int count = static_cast<int>(angles.size());
    std::vector<bool> rolls(count);
    for (int i = 0; i < count; ++i) rolls[i] = sign * angles[i] > clear;
    const auto spread = [&](int from, int to) {
        if (rolls[from] && sign * angles[to] > kLevel && sign * angles[to] < sign * angles[from] - kLevel)
            rolls[to] = true;
    };
    for (int i = 1; i < count; ++i) spread(i - 1, i);
    for (int i = count - 1; i > 0; --i) spread(i, i - 1);
    return rolls;
}

std::vector<std::vector<Phase>> read_phases(const Gait& gait) {
    std::vector<std::vector<Phase>> phases;
    phases.reserve(gait.feet.size());
    for (const FootMotion& foot : gait.feet) phases.push_back(phases_of(gait, foot));
    return phases;
}

Pivot pivot_of(Phase phase) {
    return phase == Phase::heel ? Pivot::heel : (phase == Phase::toe ? Pivot::tip : Pivot::ball);
}

}  // namespace rigbake
