#include "rigbake/measure/phases.hpp"

namespace rigbake {
namespace {

// A pitch counts as a roll once it passes the first; the roll then runs down its slope to the second.
constexpr double kClearRoll = 5 * kDegree;
constexpr double kLevel = 0.2 * kDegree;

/// Marks the poses at which `sign * pitch` is a roll.
std::vector<bool> find_rolls(const std::vector<double>& pitch, double sign) {
    const int count = static_cast<int>(pitch.size());
    std::vector<bool> rolls(count);
    for (int i = 0; i < count; ++i) rolls[i] = sign * pitch[i] > kClearRoll;
    const auto spread = [&](int from, int to) {
        if (rolls[from] && sign * pitch[to] > kLevel && sign * pitch[to] < sign * pitch[from] - kLevel) rolls[to] = true;
    };
    for (int i = 1; i < count; ++i) spread(i - 1, i);
    for (int i = count - 1; i > 0; --i) spread(i, i - 1);
    return rolls;
}

}  // namespace

std::vector<double> toe_pitches(const Gait& gait, const FootMotion& foot, Run contact) {
    const int count = contact.length();
    const auto pose = [&](int i) -> const FootPose& { return foot.poses[contact.first + i]; };
    std::vector<double> own(count);
    for (int i = 0; i < count; ++i) own[i] = std::min(pitch_of(pose(i).toes), 0.0);
    if (!foot.shape.has_toes) return own;
    const auto ball_is_up = [&](int i) { return pose(i).ball.y + foot.shape.tip.y > 0.3 * foot.shape.tip.z && own[i] < -15 * kDegree; };
    if (find_runs({0, count - 1}, ball_is_up) == std::vector<Run>{{0, count - 1}}) return own;

    // At either end of the contact, the ball may swing about a tip that stays.
    const auto on_tip = [&](int flatter, int steeper) {
        const auto moved = [&](Pivot pivot) { return glm::distance(pivot_point(foot.shape, pose(flatter), pivot), pivot_point(foot.shape, pose(steeper), pivot)); };
        const bool ball_rises = pose(steeper).ball.y > pose(flatter).ball.y + 1e-4 * gait.scale / gait.fps;
        return own[steeper] < own[flatter] && ball_rises && moved(Pivot::tip) < 0.7 * moved(Pivot::ball);
    };
    std::vector<double> pitches(count, 0);
    int lifts = count - 1;
    while (lifts > 0 && on_tip(lifts - 1, lifts)) --lifts;
    for (int i = lifts; i < count; ++i) pitches[i] = own[i] - own[lifts];
    int lands = 0;
    while (lands < lifts && on_tip(lands + 1, lands)) ++lands;
    for (int i = 0; i < lands; ++i) pitches[i] = own[i] - own[lands];
    // In between, a ball that is well off the ground is on tiptoe.
    for (Run up : find_runs({lands, lifts}, ball_is_up)) {
        while (up.first > lands && own[up.first - 1] > own[up.first]) --up.first;
        while (up.last < lifts && own[up.last + 1] > own[up.last]) ++up.last;
        for (int i = up.first; i <= (up.last == lifts ? count - 1 : up.last); ++i) pitches[i] = own[i];
        for (int i = 0; i < lands && up.first == lands; ++i) pitches[i] = own[i];
    }
    return pitches;
}

std::vector<Phase> read_phases(const FootMotion& foot, Run contact, const std::vector<double>& toe_pitch) {
    std::vector<double> pitch;
    for (int i = contact.first; i <= contact.last; ++i) pitch.push_back(pitch_of(foot.poses[i].foot));
    const std::vector<bool> heel = find_rolls(pitch, 1);
    const std::vector<bool> ball = find_rolls(pitch, -1);
    std::vector<Phase> phases;
    for (std::size_t i = 0; i + 1 < pitch.size(); ++i) {
        const bool raised = ball[i] || ball[i + 1];
        if (heel[i] || heel[i + 1]) {
            phases.push_back(Phase::heel);
        } else if (foot.shape.has_toes ? std::min(toe_pitch[i], toe_pitch[i + 1]) < -1e-4 : raised) {
            phases.push_back(Phase::toe);
        } else {
            phases.push_back(raised ? Phase::ball : Phase::flat);
        }
    }
    return phases;
}

Pivot pivot_of(Phase phase) {
    return phase == Phase::heel ? Pivot::heel : (phase == Phase::toe ? Pivot::tip : Pivot::ball);
}

Footsteps list_footsteps(const Gait& gait) {
    Footsteps result{{gait.origin, gait.tilt * kUp}, gait.ground_velocity, {}};
    const int to_frame = gait.first_frame - gait.own.first;
    for (int s = 0; s < 2; ++s) {
        const FootMotion& foot = gait.feet[s];
        for (const Run& contact : gait.contacts[s]) {
            const Run shown{std::max(contact.first, gait.own.first), std::min(contact.last, gait.own.last)};
            if (shown.length() < 2) continue;
            const std::vector<Phase> phases = read_phases(foot, contact, toe_pitches(gait, foot, contact));
            Footstep step{s, {shown.first + to_frame, shown.last + to_frame}, {}, gait.to_world(foot.poses[shown.first].ball, shown.first)};
            for (int i = shown.first; i < shown.last; ++i) {
                const Phase phase = phases[i - contact.first];
                if (step.phases.empty() || step.phases.back().phase != phase) step.phases.push_back({phase, {i + to_frame, 0}});
                step.phases.back().frames.last = i + 1 + to_frame;
            }
            result.steps.push_back(std::move(step));
        }
    }
    std::stable_sort(result.steps.begin(), result.steps.end(), [](const Footstep& a, const Footstep& b) { return a.frames.first < b.frames.first; });
    return result;
}

}  // namespace rigbake
