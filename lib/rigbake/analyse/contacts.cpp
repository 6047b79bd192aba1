#include "rigbake/analyse/contacts.hpp"

namespace rigbake {
namespace {

// For a standard leg. Speeds rise with the body's pace, since a runner's foot is never as still as a walker's.
constexpr double kEnterSpeed = 0.2;
constexpr double kEnterShareOfPace = 0.15;
constexpr double kLeaveFactor =
    1.6;  ///< A contact lasts until the foot is this much faster than it had to be to start one.
constexpr double kSlowestGround = 0.1;
constexpr double kStillSpeed = 0.004;
constexpr double kHighestFloor = 0.06;  ///< Capture floors are this uneven.
constexpr double kLiftOff = 0.032;      ///< Above the contact's own floor.
constexpr double kTouching = 0.012;
constexpr double kLongestCreep = 0.2;  ///< A foot that goes further than this is sliding on purpose.

/// What a foot does between one pose and the next.
struct Step {
    Vec3 move{0};             ///< Of its slowest low point, metres.
    double speed = 1e30;      ///< Of that point, smoothed, for a standard leg.
    double raw_speed = 1e30;  ///< Level and unsmoothed.
    double height = 0;        ///< Of the sole, for a standard leg.
    double climb = 0;         ///< How fast that changes, up or down.
    double enter_speed = kEnterSpeed;
    bool upright = false;
};

Vec3 hips_at(const Gait& gait, int i) {
    return flattened(gait.feet[0].poses[i].hip + gait.feet[1].poses[i].hip) / 2.0;
}

std::vector<Step> read_steps(const Gait& gait, const FootMotion& foot) {
    constexpr std::array kPivots{Pivot::heel, Pivot::ball, Pivot::tip};
    const int last = gait.size() - 1;
    std::vector<std::array<Vec3, 3>> points(gait.size());
    std::vector<double> heights(gait.size());
    for (int i = 0; i <= last; ++i) {
        for (std::size_t p = 0; p < kPivots.size(); ++p)
            points[i][p] = pivot_point(foot.shape, foot.poses[i], kPivots[p]);
        heights[i] = lowest_height(foot.shape, foot.poses[i]);
    }
    // Speeds are taken over about a thirtieth of a second, which is longer than capture noise.
    const int reach = static_cast<int>(gait.fps / 60);
    const int pace_reach = gait.frames_in(0.25);
    std::vector<Step> steps(last);
    for (int i = 0; i < last; ++i) {
        Step& step = steps[i];
        const FootPose& pose = foot.poses[i];
        const int a = std::max(i - reach, 0);
        const int b = std::min(i + 1 + reach, last);
        const double lowest_point = std::min({points[i][0].y, points[i][1].y + foot.shape.tip.y, points[i][2].y});
        for (std::size_t p = 0; p < kPivots.size(); ++p) {
            const Vec3 move = flattened(points[i + 1][p] - points[i][p]);
            step.raw_speed =
                std::min(step.raw_speed, glm::length(move) / (gait.times[i + 1] - gait.times[i]) / gait.scale);
            // Toes that the rig does not bend go through the ground, so the ball always counts.
            if (kPivots[p] != Pivot::ball && points[i][p].y > lowest_point + kLiftOff * gait.scale) continue;
            const Vec3 velocity = (points[b][p] - points[a][p]) / (gait.times[b] - gait.times[a]) / gait.scale;
            const double speed = std::max(glm::length(flattened(velocity)), std::abs(velocity.y) / 2);
            if (speed < step.speed) step.move = move;
            step.speed = std::min(step.speed, speed);
        }
        const int from = std::max(i - pace_reach, 0);
        const int to = std::min(i + 1 + pace_reach, last);
        const double pace =
            glm::distance(hips_at(gait, from), hips_at(gait, to)) / (gait.times[to] - gait.times[from]) / gait.scale;
        step.enter_speed = std::max(kEnterSpeed, kEnterShareOfPace * pace);
        step.height = std::max(heights[i], heights[i + 1]) / gait.scale;
        step.climb = std::abs(heights[b] - heights[a]) / (gait.times[b] - gait.times[a]) / gait.scale;
        step.upright = pose.hip.y - heights[i] > 0.25 * pose.leg_length && std::abs((pose.foot * kLeft).y) < 0.7 &&
                       (pose.foot * kUp).y > -0.3;
    }
    return steps;
}

/// How far the foot gets from where it landed, for a standard leg.
double creep(const std::vector<Step>& steps, Run run, double scale) {
    Vec3 travel(0);
    double farthest = 0;
    for (int i = run.first; i <= run.last; ++i) farthest = std::max(farthest, glm::length(travel += steps[i].move));
    return farthest / scale;
}

/// Adds the contacts inside `range`, as runs of steps. One that creeps too far is searched again, more strictly.
void find_slow_runs(const Gait& gait, const std::vector<Step>& steps, Run range, double strictness,
                    std::vector<Run>& found) {
    const auto may_last = [&](int i) {
        return steps[i].upright && steps[i].height < kHighestFloor + kLiftOff &&
               steps[i].speed * strictness < kLeaveFactor * steps[i].enter_speed;
    };
    for (const Run& slow : find_runs(range, may_last)) {
        std::vector<double> heights;
        for (int i = slow.first; i <= slow.last; ++i) heights.push_back(steps[i].height);
        const double floor = std::max(percentile(std::move(heights), 0.3), 0.0);
        if (floor > kHighestFloor) continue;
        for (Run low : find_runs(slow, [&](int i) { return steps[i].height < floor + kLiftOff; })) {
            // The foot is still on its way down, or already on its way up.
            const auto in_the_air = [&](int i) {
                return steps[i].height > floor + kTouching && steps[i].climb > steps[i].enter_speed / 2;
            };
            while (low.length() > 1 && in_the_air(low.first)) ++low.first;
            while (low.length() > 1 && in_the_air(low.last)) --low.last;
            const auto starts = [&](const Step& step) { return step.speed * strictness < step.enter_speed; };
            if (std::none_of(steps.begin() + low.first, steps.begin() + low.last + 1, starts)) continue;
            if (creep(steps, low, gait.scale) <= kLongestCreep) {
                found.push_back(low);
            } else if (strictness < 8) {
                find_slow_runs(gait, steps, low, strictness * 2, found);
            }
        }
    }
}

/// A foot that was keyed or already cleaned is exactly still, which marks its contact better than any threshold.
Run snap_to_still(const Gait& gait, const std::vector<Step>& steps, Run run) {
    const auto is_still = [&](int i) { return steps[i].raw_speed < kStillSpeed && steps[i].height < kHighestFloor; };
    const std::vector<Run> still = find_runs(run, is_still);
    int count = 0;
    for (const Run& part : still) count += part.length();
    if (2 * count < run.length()) return run;
    // A longer slow stretch beside it is the foot's own roll, about a point other than ours.
    const int most = gait.frames_in(0.07);
    if (still.front().first - run.first <= most) run.first = still.front().first;
    if (run.last - still.back().last <= most) run.last = still.back().last;
    const auto stays_down = [&](int i, int neighbour) {
        return is_still(i) && steps[i].height < steps[neighbour].height + 0.001;
    };
    while (run.first > 0 && stays_down(run.first - 1, run.first)) --run.first;
    while (run.last + 1 < std::ssize(steps) && stays_down(run.last + 1, run.last)) ++run.last;
    return run;
}

/// The level velocities of one foot's ball while it is down: in its given contacts, else when it is near its lowest.
std::vector<Vec3> low_ball_velocities(const Gait& gait, int side) {
    const std::vector<FootPose>& poses = gait.feet[side].poses;
    const std::vector<Run>& contacts = gait.contacts[side];
    std::vector<double> heights;
    for (int i = gait.own.first; i <= gait.own.last; ++i) heights.push_back(poses[i].ball.y);
    const double low = std::max(percentile(std::move(heights), 0.1), -gait.feet[side].shape.tip.y) + 0.025 * gait.scale;
    std::vector<Vec3> velocities;
    for (int i = gait.own.first; i < gait.own.last; ++i) {
        const auto covers = [&](const Run& contact) { return contact.first <= i && i < contact.last; };
        const bool down = contacts.empty() ? std::max(poses[i].ball.y, poses[i + 1].ball.y) < low
                                           : std::any_of(contacts.begin(), contacts.end(), covers);
        if (down)
            velocities.push_back(flattened(poses[i + 1].ball - poses[i].ball) / (gait.times[i + 1] - gait.times[i]));
    }
    return velocities;
}

/// The median of the largest group that agrees with one of them; zero when no group is a third of all.
Vec3 usual_velocity(const std::vector<Vec3>& velocities, double scale) {
    const auto agrees_with = [&](const Vec3& candidate) {
        const double radius = std::max(0.2 * glm::length(candidate), kSlowestGround / 2 * scale);
        return [candidate, radius](const Vec3& v) { return glm::dot(v - candidate, v - candidate) <= radius * radius; };
    };
    const auto support = [&](const Vec3& candidate) {
        return std::count_if(velocities.begin(), velocities.end(), agrees_with(candidate));
    };
    Vec3 centre(0);
    auto most = support(centre);
    for (std::size_t i = 0; i < velocities.size(); i += velocities.size() / 64 + 1) {
        const auto count = support(velocities[i]);
        if (count > most) centre = velocities[i];
        most = std::max(most, count);
    }
    std::vector<Vec3> best;
    std::copy_if(velocities.begin(), velocities.end(), std::back_inserter(best), agrees_with(centre));
    Vec3 median(0);
    for (const int axis : {0, 2}) {
        std::vector<double> values;
        values.reserve(best.size());
        for (const Vec3& velocity : best) values.push_back(velocity[axis]);
        median[axis] = percentile(std::move(values), 0.5);
    }
    return 3 * best.size() >= velocities.size() ? median : Vec3(0);
}

}  // namespace

Vec3 estimate_ground_velocity(const Gait& gait) {
    const Run own = gait.own;
    const double duration = gait.times[own.last] - gait.times[own.first];
    const Vec3 travel = hips_at(gait, own.last) - hips_at(gait, own.first);
    if (own.length() < 3 || glm::length(travel) > gait.scale * std::clamp(0.05 * duration, 0.15, 0.3)) return Vec3(0);
    const Vec3 left = usual_velocity(low_ball_velocities(gait, 0), gait.scale);
    const Vec3 right = usual_velocity(low_ball_velocities(gait, 1), gait.scale);
    // Keyed feet often differ a little. If they differ a lot, one is sliding over ground that the other stands on.
    const Vec3 mean = (left + right) / 2.0;
    return glm::length(mean) > kSlowestGround * gait.scale && glm::distance(left, right) < 0.6 * glm::length(mean)
               ? mean
               : Vec3(0);
}

Vec3 shared_drift(const Gait& gait) {
    std::vector<Vec3> velocities;
    for (int s = 0; s < 2; ++s) {
        const std::vector<Vec3> own = gait.contacts[s].empty() ? std::vector<Vec3>() : low_ball_velocities(gait, s);
        velocities.insert(velocities.end(), own.begin(), own.end());
    }
    for (std::size_t i = 0; i < velocities.size(); i += velocities.size() / 8 + 1) {
        const auto is_same = [&](const Vec3& v) { return glm::distance(v, velocities[i]) < kStillSpeed * gait.scale; };
        const auto count = std::count_if(velocities.begin(), velocities.end(), is_same);
        if (count > 1 && 2 * count > std::ssize(velocities)) return velocities[i];
    }
    return Vec3(0);
}

std::vector<Run> find_contacts(const Gait& gait, const FootMotion& foot) {
    const std::vector<Step> steps = read_steps(gait, foot);
    std::vector<Run> runs;
    find_slow_runs(gait, steps, {0, gait.size() - 2}, 1, runs);
    std::vector<Run> joined;
    const auto is_hitch = [&](const Run& before, const Run& after) {
        const Run gap{before.last + 1, after.first - 1};
        return gap.length() / gait.fps < 0.1 && creep(steps, gap, gait.scale) < kLiftOff &&
               creep(steps, {before.first, after.last}, gait.scale) <= kLongestCreep;
    };
    for (const Run& run : runs) {
        if (!joined.empty() && is_hitch(joined.back(), run)) {
            joined.back().last = run.last;
        } else {
            joined.push_back(run);
        }
    }
    std::vector<Run> contacts;
    for (Run run : joined) {
        run = snap_to_still(gait, steps, run);
        // A walker's foot stays down for a while, unless the clip cuts it short; a runner's only touches.
        const bool cut = run.first == 0 || run.last == gait.size() - 2;
        const double shortest = cut || steps[run.first].enter_speed > 1.3 * kEnterSpeed ? 0.015 : 0.1;
        if (run.length() / gait.fps < shortest) continue;
        // Steps become poses; two contacts never share one.
        if (!contacts.empty() && run.first <= contacts.back().last + 1) run.first = contacts.back().last + 2;
        if (run.first <= run.last) contacts.push_back({run.first, run.last + 1});
    }
    return contacts;
}

bool bears_weight(const Gait& gait, bool strict) {
    for (int s = 0; s < 2; ++s) {
        for (const Run& contact : gait.contacts[s]) {
            for (int i = contact.first; i <= contact.last; ++i) {
                const FootPose& pose = gait.feet[s].poses[i];
                const auto tilt = [](const Quat& sole) { return angle_between(sole * kUp, kUp) / kDegree; };
                if (strict ? tilt(pose.foot) < 5 : std::min(tilt(pose.foot), tilt(pose.toes)) < 25) return true;
            }
        }
    }
    return false;
}

}  // namespace rigbake
