#include "rigbake/layers/aim/aim_angles.hpp"
#include <optional>

namespace rigbake {
namespace {

constexpr double kCatchUpSpeed = 90 * kDegree;  ///< A second.
constexpr double kPastBehind = 25 * kDegree;    ///< How far past half a turn a target is followed on the same side.
constexpr double kJump = 60 * kDegree;  ///< A target that jumps this far has not passed behind: it takes its own side.

/// What is left of a partial turn that has changed its way round. It fades out.
struct SwingAcross {
    Vec3 rotation{0};  ///< Axis times angle.
    double age = 0;    ///< Seconds.

    [[nodiscard]] double duration() const {
        constexpr double kMeanSpeed = 120 * kDegree;
        constexpr double kQuickestS = 0.5;
        return std::max(kQuickestS, glm::length(rotation) / kMeanSpeed);
    }
};

/// Follows the headings one way through time, no faster than `allowed` radians between neighbours.
std::vector<double> follow_headings(const std::vector<std::optional<double>>& own, const std::vector<double>& allowed,
                                    bool backwards, bool loops) {
    const int count = static_cast<int>(own.size());
    std::vector<double> result(count);
    double heading = (backwards ? own.back() : own.front()).value_or(0);
    for (int pass = loops ? 0 : 1; pass < 2; ++pass) {
        for (int step = 0; step < count; ++step) {
            const int i = backwards ? count - 1 - step : step;
            const double most = step == 0 ? 0 : allowed[backwards ? i : i - 1];
            heading += std::clamp(wrap_angle(own[i].value_or(heading) - heading), -most, most);
            result[i] = heading;
        }
    }
    return result;
}

/// Lags one way through time, and leads the other, so that a turn that is too fast is spread around its middle.
/// `turned(i)` is how much faster than catching up the heading may turn between directions `i` and `i + 1`.
template <class Turned>
std::vector<double> limit_turning(const std::vector<Vec3>& directions, const std::vector<double>& times, bool loops,
                                  Turned turned) {
    std::vector<std::optional<double>> own(directions.size());
    for (std::size_t i = 0; i < own.size(); ++i) {
        const Vec3& d = directions[i];
        if (d.x * d.x + d.z * d.z > 1e-8 * d.y * d.y) own[i] = heading_of(d);
    }
    // Nearly always no heading is too fast, and there is nothing to follow.
    std::vector<double> headings(own.size(), own[0].value_or(0));
    std::size_t steady = 1;
    for (; steady < own.size() && own[0]; ++steady) {
        const double step = wrap_angle(own[steady].value_or(headings[steady - 1]) - headings[steady - 1]);
        const double excess = std::abs(step) - kCatchUpSpeed * (times[steady] - times[steady - 1]);
        if (!own[steady] || (excess > 0 && excess > turned(steady - 1))) break;
        headings[steady] = headings[steady - 1] + step;
    }
    if (steady == own.size()) return headings;

    std::vector<double> allowed(own.size() - 1);
    for (std::size_t i = 0; i < allowed.size(); ++i) allowed[i] = turned(i) + kCatchUpSpeed * (times[i + 1] - times[i]);
    headings = follow_headings(own, allowed, false, loops);
    const std::vector<double> early = follow_headings(own, allowed, true, loops);
    // The two lag on opposite sides of a pass. Their gap may be more than half a turn, so it is followed, not wrapped.
    double gap = 0;
    for (std::size_t i = 0; i < headings.size(); ++i) {
        const double step = wrap_angle(early[i] - headings[i]);
        gap = std::abs(step) < 1e-9 ? 0 : gap + wrap_angle(step - gap);
        if (std::abs(gap) > 1.5 * kPi) gap = step;
        headings[i] += gap / 2;
    }
    return headings;
}

}  // namespace

std::vector<double> steady_headings(const std::vector<Vec3>& directions, const std::vector<double>& times, bool loops) {
    // Up to 70 degrees of elevation a heading turns less than three times as fast as its direction, so it is exact.
    return limit_turning(directions, times, loops,
                         [&](std::size_t i) { return 3 * angle_between(directions[i], directions[i + 1]); });
}

std::vector<double> steady_rolls(const std::vector<Quat>& axes, const std::vector<double>& times, bool loops) {
    // The world's up as the axes see it, arranged so that its heading is their roll.
    std::vector<Vec3> ups(axes.size());
    for (std::size_t i = 0; i < axes.size(); ++i) {
        const Vec3 up = glm::conjugate(axes[i]) * kUp;
        ups[i] = {up.x, up.z, up.y};
    }
    return limit_turning(ups, times, loops, [&](std::size_t i) { return 1.2 * angle_between(axes[i], axes[i + 1]); });
}

double soft_clamp(double angle, Range limits, double soft_edge) {
    const double edge = std::min(soft_edge, (limits.high - limits.low) / 2);
    return -soft_limit(-soft_limit(angle, limits.high - edge, limits.high), -(limits.low + edge), -limits.low);
}

std::vector<double> clamp_yaws(const std::vector<double>& yaws, const std::vector<double>& times, Range limits,
                               double soft_edge, bool loops) {
    constexpr double kQuickestSwingS = 0.8;
    constexpr double kMeanSwingSpeed = 175 * kDegree;  // A second: wide limits take longer to cross.
    const double swing_s = std::max(kQuickestSwingS, (limits.high - limits.low) / kMeanSwingSpeed);
    std::vector<double> result(yaws.size());
    double yaw = wrap_angle(yaws[0]);
    double swing = 0;
    double swing_age = swing_s;
    for (int pass = loops ? 0 : 1; pass < 2; ++pass) {
        for (std::size_t i = 0; i < yaws.size(); ++i) {
            const double step = wrap_angle(yaws[i] - yaw);
            yaw = std::abs(step) > kJump ? wrap_angle(yaws[i]) : yaw + step;
            swing_age += i > 0 ? times[i] - times[i - 1] : 0;
            if (std::abs(yaw) > kPi + kPastBehind) {
                const double from = soft_clamp(yaw, limits, soft_edge) + swing * (1 - smooth_step(swing_age / swing_s));
                yaw = wrap_angle(yaw);
                swing = from - soft_clamp(yaw, limits, soft_edge);
                swing_age = 0;
            }
            result[i] = soft_clamp(yaw, limits, soft_edge) + swing * (1 - smooth_step(swing_age / swing_s));
        }
    }
    return result;
}

std::vector<Quat> partial_turns(const std::vector<Quat>& turns, const std::vector<double>& weights,
                                const std::vector<Quat>& facings, const std::vector<double>& times, bool loops) {
    // Up to this weight it swings back across the front. Above, the way on round the back is much the shorter.
    constexpr double kHeaviestAcrossFront = 0.75;
    constexpr double kLongestSwingS = 2.25;
    if (std::all_of(weights.begin(), weights.end(), [](double weight) { return weight == 1; })) return turns;
    // A loop is run through until the swings that cross its seam are there.
    const bool repeats = loops && weights.front() == weights.back();
    const int passes = repeats ? 2 + static_cast<int>(kLongestSwingS / (times.back() - times.front())) : 1;
    std::vector<Quat> result(turns.size(), kNoRotation);
    std::vector<SwingAcross> swings;
    Quat previous = kNoRotation;
    for (int pass = 0; pass < passes; ++pass) {
        for (std::size_t i = 0; i < turns.size(); ++i) {
            for (SwingAcross& swing : swings) swing.age += i > 0 ? times[i] - times[i - 1] : 0;
            std::erase_if(swings, [](const SwingAcross& swing) { return swing.age >= swing.duration(); });
            const double weight = weights[i];
            Quat turn = glm::conjugate(facings[i]) * turns[i] * facings[i];
            const bool afresh = weight == 0 || weight == 1 || angle_between(turn, previous) > kJump;
            if ((afresh ? turn.w : glm::dot(turn, previous)) < 0) turn = -turn;
            const Vec3 imaginary(turn.x, turn.y, turn.z);
            const Vec3 axis = unit_or(imaginary, kUp);
            double angle = 2 * arc_tangent(glm::length(imaginary), turn.w);
            if (angle > kPi + kPastBehind) {
                if (weight < 1)
                    swings.push_back({axis * (2 * kPi * (weight > kHeaviestAcrossFront ? weight - 1 : weight))});
                angle -= 2 * kPi;
                turn = -turn;
            }
            previous = turn;
            Quat partial = kNoRotation;
            for (const SwingAcross& swing : swings)
                partial *= from_axis_angle(swing.rotation * (1 - smooth_step(swing.age / swing.duration())));
            result[i] = weight == 0 && swings.empty()
                            ? kNoRotation
                            : facings[i] * partial * rotation_about(axis, angle * weight) * glm::conjugate(facings[i]);
        }
    }
    return result;
}

void bridge_close_passes(std::vector<Vec3>& offsets, const std::vector<double>& times, double radius) {
    constexpr double kMarginS = 0.25;
    const int last = static_cast<int>(offsets.size()) - 1;
    std::vector<bool> close(offsets.size());
    for (int i = 0; i <= last; ++i) {
        // A fast target can pass through between two frames.
        const int next = std::min(i + 1, last);
        const Vec3 move = offsets[next] - offsets[i];
        if (glm::dot(offsets[i], offsets[i]) > 2 * (glm::dot(move, move) + radius * radius)) continue;
        const double share =
            glm::length(move) > 0 ? std::clamp(-glm::dot(offsets[i], move) / glm::dot(move, move), 0.0, 1.0) : 0;
        if (glm::length(offsets[i] + move * share) >= radius) continue;
        for (int k = i; k >= 0 && times[i] - times[k] < kMarginS; --k) close[k] = true;
        for (int k = next; k <= last && times[k] - times[next] < kMarginS; ++k) close[k] = true;
    }
    for (const Run& run : find_runs({0, last}, [&](int i) { return close[i]; })) {
        const int a = std::max(run.first - 1, 0);
        const int b = std::min(run.last + 1, last);
        const auto usable = [&](int i) { return glm::length(offsets[i]) >= radius; };
        const Vec3 from = usable(a) ? offsets[a] : (usable(b) ? offsets[b] : kForward * (10 * radius));
        const Vec3 to = usable(b) ? offsets[b] : from;
        const double turn = wrap_angle(heading_of(to) - heading_of(from));
        for (int i = run.first; i <= run.last; ++i) {
            const double share = times[b] > times[a] ? smooth_step((times[i] - times[a]) / (times[b] - times[a])) : 0;
            offsets[i] =
                look_rotation(heading_of(from) + turn * share, blend(elevation_of(from), elevation_of(to), share)) *
                kForward * blend(glm::length(from), glm::length(to), share);
        }
    }
}

}  // namespace rigbake
