#include "rigbake/analyse/travel.hpp"

#include "rigbake/analyse/footfalls.hpp"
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

/// What a foot does from each pose to the next, for a standard leg.
struct FootTrack {
    std::vector<Vec3> velocities;  ///< Level, in the world, of the pivot that would bear it.
    std::vector<double> heights;   ///< Of its sole.
};

FootTrack read_foot_track(const Gait& gait, const FootMotion& foot) {
    constexpr double kToesUp = 5 * kDegree;
    FootTrack track;
    for (int i = 0; i + 1 < gait.size(); ++i) {
        const Pivot pivot = pitch_of(foot.poses[i].foot) > kToesUp ? Pivot::heel : Pivot::ball;
        const auto at = [&](int k) { return gait.to_world(pivot_point(foot.shape, foot.poses[k], pivot), k); };
        track.velocities.push_back(flattened(at(i + 1) - at(i)) / (gait.times[i + 1] - gait.times[i]) / gait.scale);
        const double height =
            std::max(lowest_height(foot.shape, foot.poses[i]), lowest_height(foot.shape, foot.poses[i + 1]));
        track.heights.push_back(std::max(height, 0.0) / gait.scale);
    }
    return track;
}

/// For each step, the lowest foot, changing feet only where they move alike: the cheapest path, by Viterbi's method.
std::vector<std::size_t> lowest_feet(const std::vector<FootTrack>& feet, double fps) {
    constexpr double kChangeCost = 0.002;  // Metre-seconds of height, for each metre a second between the feet.
    const std::size_t count = feet[0].heights.size();
    std::vector<std::array<std::size_t, 4>> came_from(count);
    std::array<double, 4> cost{};
    for (std::size_t i = 0; i < count; ++i) {
        const std::array<double, 4> before = cost;
        for (std::size_t k = 0; k < feet.size(); ++k) {
            came_from[i][k] = k;
            for (std::size_t other = 0; other < feet.size(); ++other) {
                const double changed =
                    before[other] + kChangeCost * glm::distance(feet[k].velocities[i], feet[other].velocities[i]);
                if (changed < cost[k]) came_from[i][k] = other;
                cost[k] = std::min(cost[k], changed);
            }
            cost[k] += feet[k].heights[i] / fps;
        }
    }
    std::vector<std::size_t> lowest(count);
    auto foot =
        static_cast<std::size_t>(std::min_element(cost.begin(), cost.begin() + std::ssize(feet)) - cost.begin());
    for (std::size_t i = count; i-- > 0; foot = came_from[i][foot]) lowest[i] = foot;
    return lowest;
}

/// The gait over ground whose speed changes, with its contacts found again. The first guess at that speed is the lowest
/// foot's: the nearer the floor it is the more it counts, and in the air the steps around count instead.
Gait over_changing_ground(Gait gait, const std::vector<FootTrack>& feet, const std::vector<std::size_t>& lowest) {
    constexpr double kNearFloorM = 0.015;
    constexpr double kAroundS = 0.25;
    constexpr double kAroundShare = 0.05;
    std::array<std::vector<double>, 3> sums;  // Weighted x and z, and the weights.
    for (std::size_t i = 0; i < lowest.size(); ++i) {
        const double weight = std::exp(-feet[lowest[i]].heights[i] / kNearFloorM) + 1e-9;
        sums[0].push_back(feet[lowest[i]].velocities[i].x * weight);
        sums[1].push_back(feet[lowest[i]].velocities[i].z * weight);
        sums[2].push_back(weight);
    }
    for (std::vector<double>& sum : sums) {
        const std::vector<double> around = moving_average(sum, kAroundS * gait.fps);
        for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += around[i] * kAroundShare;
    }
    Vec3 offset(0);
    for (int i = 1; i < gait.size(); ++i) {
        const Vec3 guess = Vec3(sums[0][i - 1], 0, sums[1][i - 1]) / sums[2][i - 1] * gait.scale;
        offset -= (guess - gait.ground_velocity) * (gait.times[i] - gait.times[i - 1]);
        for (FootMotion& foot : gait.feet) {
            move_foot(foot.poses[i], offset);
            foot.poses[i].hip += offset;
        }
    }
    for (FootMotion& foot : gait.feet) foot.contacts = find_footfalls(gait, foot);
    return gait;
}

/// The level velocity of the ground under each step of the gait, where a planted foot shows it.
std::vector<std::optional<Vec3>> ground_velocities(const Gait& gait) {
    constexpr double kSteadyCover = 0.8;  // Contacts over this share of a clip show that its ground moves steadily.
    std::vector<FootTrack> feet;
    feet.reserve(gait.feet.size());
    for (const FootMotion& foot : gait.feet) feet.push_back(read_foot_track(gait, foot));
    std::vector<std::optional<Vec3>> known(feet[0].heights.size());
    std::vector<int> planted(known.size(), 0);
    int covered = 0;
    for (std::size_t k = 0; k < feet.size() && gait.ground_velocity != Vec3(0); ++k) {
        for (const Run& contact : gait.feet[k].contacts) {
            for (int i = contact.first; i < contact.last; ++i, ++covered)
                known[i] = blend(known[i].value_or(Vec3(0)), feet[k].velocities[i] * gait.scale, 1.0 / ++planted[i]);
        }
    }
    if (known.empty() || (covered > 0 && (gait.loops || covered > kSteadyCover * gait.size()))) return known;
    const std::vector<std::size_t> lowest = lowest_feet(feet, gait.fps);
    const Gait changing = over_changing_ground(gait, feet, lowest);
    for (std::size_t k = 0; k < feet.size(); ++k) {
        for (const Run& contact : changing.feet[k].contacts) {
            for (int i = contact.first; i < contact.last; ++i) {
                if (!known[i] && lowest[i] == k) known[i] = feet[k].velocities[i] * gait.scale;
            }
        }
    }
    return known;
}

}  // namespace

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

std::vector<Stance> smoothed_path(const Character& character, const Clip& clip, const Timeline& timeline, int body,
                                  double smoothing_s, bool rises) {
    std::vector<Vec3> points;
    std::vector<Quat> rotations;
    const Quat from_rest = glm::conjugate(orientation(character.rest[body].basis));
    Pose pose(character.skeleton, clip);
    for (int f = 0; f < clip.frames; ++f) {
        pose.seek(f);
        points.push_back(pose.position(body));
        rotations.push_back(pose.rotation(body) * from_rest);
    }
    std::vector<double> headings = turned_headings(rotations, character.forward);
    for (double& heading : headings) heading -= heading_of(character.forward);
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
        path.push_back(i < 0 ? Stance{flattened(points[f]), headings[f]} : Stance{flattened(smooth[i]), turns[i].x});
        // Smoothing would flatten a jump, so the root rises exactly as the body does.
        if (rises && i >= 0) path.back().origin.y = points[f].y - points[timeline.first].y;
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
