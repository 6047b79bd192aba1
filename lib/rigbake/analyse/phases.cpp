#include "rigbake/analyse/phases.hpp"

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
        if (rolls[from] && sign * pitch[to] > kLevel && sign * pitch[to] < sign * pitch[from] - kLevel)
            rolls[to] = true;
    };
    for (int i = 1; i < count; ++i) spread(i - 1, i);
    for (int i = count - 1; i > 0; --i) spread(i, i - 1);
    return rolls;
}

}  // namespace

std::vector<double> toe_pitches(const Gait& gait, const FootMotion& foot, Run contact) {
    const int last = contact.length() - 1;
    std::vector<double> own;
    std::vector<double> heights;  // Of the ball, above where it is when the toes lie on the ground.
    for (int i = contact.first; i <= contact.last; ++i) {
        own.push_back(std::min(pitch_of(foot.poses[i].toes), 0.0));
        heights.push_back(std::max(foot.poses[i].ball.y + foot.shape.tip.y * foot.poses[i].size, 0.0));
    }
    if (!foot.shape.has_toes) return own;
    const Vec3 tip = foot.shape.tip * foot.poses[contact.first].size;

    // Walks from a raised ball down to where it rests. Noise is stepped over; a slow drift is no slope.
    const int window = gait.frames_in(0.08);
    const auto foot_of_slope = [&](int from, int direction) {
        for (int step = 1; step <= window && from + direction * step >= 0 && from + direction * step <= last; ++step) {
            if (heights[from + direction * step] > heights[from] - 0.04 * gait.scale * step / gait.fps) continue;
            from += direction * step;
            step = 0;
        }
        return from;
    };
    const double floor = *std::min_element(heights.begin(), heights.end());
    const auto is_raised = [&](int i) {
        if (i == 0 || i == last)
            return own[i] < -kClearRoll / 2 && pitch_of(foot.poses[contact.first + i].foot) < -kClearRoll;
        return own[i] < -15 * kDegree && heights[i] - floor > 0.3 * tip.z;
    };
    // The ball's own rise sets the pitch, since captured toes are noisy and many rigs never bend theirs.
    const auto pitch_for = [&](double rise) {
        return -std::asin(std::clamp((rise - tip.y) / glm::length(tip), -1.0, 1.0)) - elevation_of(tip);
    };
    std::vector<double> pitches(own.size(), 0);
    if (floor > 0.3 * tip.z && *std::max_element(own.begin(), own.end()) < -15 * kDegree) {
        for (int i = 0; i <= last; ++i) pitches[i] = std::max(own[i], pitch_for(heights[i]));
        return pitches;
    }
    for (const Run& raised : find_runs({0, last}, is_raised)) {
        const int from = foot_of_slope(raised.first, -1);
        const int to = foot_of_slope(raised.last, 1);
        if (from == to) continue;
        // At the contact's own ends the ball does not come down again.
        const double before = raised.first > 0 ? heights[from] : (raised.last < last ? heights[to] : floor);
        const double after = raised.last < last ? heights[to] : before;
        for (int i = from; i <= to; ++i) {
            const double rise = heights[i] - blend(before, after, static_cast<double>(i - from) / (to - from));
            pitches[i] = std::min(pitches[i], std::max(own[i], pitch_for(rise)));
        }
    }
    return pitches;
}

std::vector<Phase> read_phases(const Gait& gait, const FootMotion& foot, Run contact,
                               const std::vector<double>& toe_pitch) {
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
    // A moment of one phase inside another is noise.
    for (std::size_t i = 0, start = 0; i < phases.size(); ++i) {
        if (phases[i] == phases[start]) continue;
        const bool blip =
            start > 0 && phases[start - 1] == phases[i] && static_cast<double>(i - start) < 0.05 * gait.fps;
        for (std::size_t k = start; blip && k < i; ++k) phases[k] = phases[i];
        start = i;
    }
    return phases;
}

Pivot pivot_of(Phase phase) {
    return phase == Phase::heel ? Pivot::heel : (phase == Phase::toe ? Pivot::tip : Pivot::ball);
}

GaitPhases read_phases(const Gait& gait) {
    GaitPhases phases;
    for (int s = 0; s < 2; ++s) {
        for (const Run& contact : gait.contacts[s])
            phases[s].push_back(read_phases(gait, gait.feet[s], contact, toe_pitches(gait, gait.feet[s], contact)));
    }
    return phases;
}

Footsteps list_footsteps(const Gait& gait, const GaitPhases& phases) {
    Footsteps result{{gait.origin, gait.tilt * kUp}, gait.ground_velocity, {}};
    const int to_frame = gait.first_frame - gait.own.first;
    for (int s = 0; s < 2; ++s) {
        const FootMotion& foot = gait.feet[s];
        for (std::size_t k = 0; k < gait.contacts[s].size(); ++k) {
            const Run& contact = gait.contacts[s][k];
            const Run shown{std::max(contact.first, gait.own.first), std::min(contact.last, gait.own.last)};
            if (shown.length() < 2) continue;
            Footstep step{s,
                          {shown.first + to_frame, shown.last + to_frame},
                          {},
                          gait.to_world(foot.poses[shown.first].ball, shown.first)};
            for (int i = shown.first; i < shown.last; ++i) {
                const Phase phase = phases[s][k][i - contact.first];
                if (step.phases.empty() || step.phases.back().phase != phase)
                    step.phases.push_back({phase, {i + to_frame, 0}});
                step.phases.back().frames.last = i + 1 + to_frame;
            }
            result.steps.push_back(std::move(step));
        }
    }
    std::stable_sort(result.steps.begin(), result.steps.end(),
                     [](const Footstep& a, const Footstep& b) { return a.frames.first < b.frames.first; });
    return result;
}

}  // namespace rigbake
