#include "rigbake/analyse/travel.hpp"

#include "rigbake/analyse/gait.hpp"
#include "rigbake/anim/pose.hpp"

namespace rigbake {
namespace {

/// Two moving averages, each `width` frames wide. `beyond(i)` gives the values outside the list.
template <class Beyond>
std::vector<Vec3> smooth_points(const std::vector<Vec3>& points, double width, Beyond beyond) {
    const int count = static_cast<int>(points.size());
    const int pad = static_cast<int>(width) + 2;
    std::vector<Vec3> result(count);
    for (int c = 0; c < 3; ++c) {
        std::vector<double> values;
        for (int i = -pad; i < count + pad; ++i) values.push_back(i >= 0 && i < count ? points[i][c] : beyond(i)[c]);
        values = moving_average(moving_average(values, width / 2), width / 2);
        for (int i = 0; i < count; ++i) result[i][c] = values[i + pad];
    }
    return result;
}

/// A list that repeats goes on by `cycle`. Any other goes on as its own image through its end, which keeps that end.
std::vector<Vec3> smooth_track(const std::vector<Vec3>& points, double width, const std::optional<Affine>& cycle) {
    const int last = static_cast<int>(points.size()) - 1;
    if (last < 2) return points;
    const Affine back = inverse(cycle.value_or(Affine()));
    return smooth_points(points, cycle ? width : std::min<double>(width, last - 2), [&](int i) {
        if (!cycle)
            return i < 0 ? 2.0 * points[0] - points[std::min(-i, last)]
                         : 2.0 * points[last] - points[std::max(2 * last - i, 0)];
        Affine moved;
        for (; i < 0; i += last) moved = back * moved;
        for (; i > last; i -= last) moved = *cycle * moved;
        return moved * points[i];
    });
}

/// For each step, the foot that carries the body: the lower one, changing feet only where they move alike.
std::vector<int> choose_support(const std::array<std::vector<Vec3>, 2>& velocities,
                                const std::array<std::vector<double>, 2>& heights, double fps) {
    constexpr double kChangeCost = 0.002;  // Metre-seconds of height, for each metre a second between the feet.
    const std::size_t count = heights[0].size();
    std::vector<std::array<int, 2>> came_from(count);
    std::array<double, 2> cost{};
    for (std::size_t i = 0; i < count; ++i) {
        const double change = kChangeCost * glm::distance(velocities[0][i], velocities[1][i]);
        const std::array<double, 2> before = cost;
        for (int s = 0; s < 2; ++s) {
            came_from[i][s] = before[s] <= before[1 - s] + change ? s : 1 - s;
            cost[s] = std::min(before[s], before[1 - s] + change) + std::max(heights[s][i], 0.0) / fps;
        }
    }
    std::vector<int> support(count);
    int side = cost[0] <= cost[1] ? 0 : 1;
    for (std::size_t i = count; i-- > 0; side = came_from[i][side]) support[i] = side;
    return support;
}

/// The level velocity of the ground under each step of the gait, where a foot shows it.
std::vector<std::optional<Vec3>> ground_velocities(const Gait& gait) {
    std::array<std::vector<Vec3>, 2> velocities;
    std::array<std::vector<double>, 2> heights;
    for (int s = 0; s < 2; ++s) {
        const FootMotion& foot = gait.feet[s];
        for (int i = 0; i + 1 < gait.size(); ++i) {
            const Pivot pivot = pitch_of(foot.poses[i].foot) > 5 * kDegree ? Pivot::heel : Pivot::ball;
            const auto at = [&](int k) { return gait.to_world(pivot_point(foot.shape, foot.poses[k], pivot), k); };
            velocities[s].push_back(flattened(at(i + 1) - at(i)) / (gait.times[i + 1] - gait.times[i]) / gait.scale);
            heights[s].push_back(
                std::max(lowest_height(foot.shape, foot.poses[i]), lowest_height(foot.shape, foot.poses[i + 1])) /
                gait.scale);
        }
    }
    std::vector<std::optional<Vec3>> known(heights[0].size());
    // Contacts with ground that moves steadily are the better guide, since they leave out landing and lift-off.
    int covered = 0;
    for (int s = 0; s < 2 && gait.ground_velocity != Vec3(0); ++s) {
        for (const Run& contact : gait.feet[s].contacts) {
            for (int i = contact.first; i < contact.last; ++i, ++covered)
                known[i] = (known[i].value_or(velocities[s][i] * gait.scale) + velocities[s][i] * gait.scale) / 2.0;
        }
    }
    if (covered > 0 && (gait.loops || covered > 0.8 * gait.size())) return known;
    const std::vector<int> support = choose_support(velocities, heights, gait.fps);
    for (std::size_t i = 0; i < known.size(); ++i) {
        if (!known[i] && heights[support[i]][i] < 0.025) known[i] = velocities[support[i]][i] * gait.scale;
    }
    return known;
}

}  // namespace

std::vector<Stance> smoothed_path(const Character& character, const Clip& clip, const Timeline& timeline, int body,
                                  double smoothing_s) {
    std::vector<Vec3> points;
    std::vector<double> headings;
    const Quat from_rest = glm::conjugate(orientation(character.rest[body].basis));
    Pose pose(character.skeleton, clip);
    for (int f = 0; f < clip.frames; ++f) {
        pose.seek(f);
        points.push_back(flattened(pose.position(body)));
        headings.push_back(turned_heading(pose.rotation(body) * from_rest, character.forward) -
                           heading_of(character.forward));
    }
    unwrap_angles(headings);
    std::vector<Vec3> turns(headings.begin() + timeline.first, headings.end());
    std::optional<Affine> turn_cycle;
    if (timeline.cycle) turn_cycle = Affine{Mat3(1), turns.back() - turns.front()};
    const double width = smoothing_s * clip.fps;
    // The ends of a clip that does not repeat are mirrored, so that the hips' twist there is not taken for a turn.
    const int last = static_cast<int>(turns.size()) - 1;
    const bool turns_round = std::abs(turns.back().x - turns.front().x) > 30 * kDegree;
    turns = turn_cycle || turns_round ? smooth_track(turns, 2 * width, turn_cycle)
                                      : smooth_points(turns, 2 * width, [&](int i) {
                                            return turns[std::clamp(i < 0 ? -i : 2 * last - i, 0, last)];
                                        });
    const std::vector<Vec3> smooth =
        smooth_track({points.begin() + timeline.first, points.end()}, width, timeline.cycle);
    std::vector<Stance> path;
    for (int f = 0; f < clip.frames; ++f) {
        const int i = f - timeline.first;
        path.push_back(i < 0 ? Stance{points[f], headings[f]} : Stance{flattened(smooth[i]), turns[i].x});
    }
    return path;
}

std::optional<std::vector<Stance>> root_path(const Character& character, const Clip& clip, const Timeline& timeline,
                                             int body) {
    const int root = character.rig.root;
    if (root == kNoJoint) return std::nullopt;
    const Quat from_rest = glm::conjugate(orientation(character.rest[root].basis));
    std::vector<Stance> path;
    bool moves = false;
    Pose pose(character.skeleton, clip);
    for (int f = 0; f < clip.frames; ++f) {
        pose.seek(f);
        path.push_back({flattened(pose.position(root) - character.rest[root].position),
                        turned_heading(pose.rotation(root) * from_rest, kForward)});
        if (f < timeline.first) continue;
        if (glm::length(flattened(pose.position(body) - pose.position(root))) > character.leg_length)
            return std::nullopt;
        const Stance& start = path[timeline.first];
        moves = moves || glm::distance(path[f].origin, start.origin) > 0.01 * character.leg_length ||
                std::abs(path[f].heading - start.heading) > kDegree;
    }
    return moves ? std::optional(path) : std::nullopt;
}

std::vector<Vec3> travel_from_feet(const Character& character, const Clip& clip, const Timeline& timeline,
                                   double smoothing_s) {
    const Gait gait = read_gait(character, clip, timeline, {});
    const std::vector<std::optional<Vec3>> known = ground_velocities(gait);
    const int count = static_cast<int>(known.size());
    std::vector<Vec3> velocities;
    for (const std::optional<Vec3>& velocity : known) velocities.push_back(velocity.value_or(Vec3(0)));
    // In the air the body keeps going.
    for (const Run& flight : find_runs({0, count - 1}, [&](int i) { return !known[i]; })) {
        const Vec3 before =
            flight.first > 0 ? velocities[flight.first - 1] : velocities[std::min(flight.last + 1, count - 1)];
        const Vec3 after = flight.last + 1 < count ? velocities[flight.last + 1] : before;
        for (int i = flight.first; i <= flight.last; ++i)
            velocities[i] = blend(before, after, (i - flight.first + 1.0) / (flight.length() + 1));
    }
    std::vector<Vec3> travel(clip.frames, Vec3(0));
    if (count == 0) return travel;
    velocities = smooth_points(velocities, smoothing_s * clip.fps,
                               [&](int i) { return velocities[std::clamp(i, 0, count - 1)]; });
    for (int i = gait.own.first, f = timeline.first; i < gait.own.last; ++i, ++f)
        travel[f + 1] = travel[f] - velocities[i] * (gait.times[i + 1] - gait.times[i]);
    return travel;
}

}  // namespace rigbake
