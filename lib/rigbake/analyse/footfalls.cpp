#include "rigbake/analyse/footfalls.hpp"

#include "rigbake/analyse/floor.hpp"

namespace rigbake {
namespace {

constexpr std::array kPivots{Pivot::heel, Pivot::ball, Pivot::tip};

/// What a foot does between one pose and the next, for a standard leg.
struct Step {
    Vec3 move{0};         ///< Level, of its slowest low pivot.
    double speed = 1e30;  ///< Of that pivot.
    double height = 0;    ///< Of the sole.
    double climb = 0;     ///< How fast that changes, up or down.
    double enter_speed = 0;
    bool upright = false;
    bool on_end = false;  ///< It points at the ground.
};

/// A run of steps at rest.
struct Rest : Run {
    double level = 0;  ///< Of the sole.
    double noise = 0;  ///< The speed that ends it.
};

std::vector<Step> read_steps(const Gait& gait, const FootMotion& foot, const FootfallRules& rules) {
    // A foot on its side or on its back stands on nothing: sines of its roll, and of its pitch past upright.
    constexpr double kMostRoll = 0.7;
    constexpr double kMostOverturn = 0.3;
    constexpr double kOnEnd = 0.3;  // The cosine of its pitch.
    // A paw may: it knuckles over, and capture turns it upside down.
    const bool is_paw = gait.feet.size() == 4;
    const int last = gait.size() - 1;
    const double to_standard = 1 / gait.scale;
    std::vector<std::array<Vec3, 3>> points(gait.size());
    std::vector<double> heights(gait.size());
    for (int i = 0; i <= last; ++i) {
        for (std::size_t p = 0; p < kPivots.size(); ++p)
            points[i][p] = pivot_point(foot.shape, foot.poses[i], kPivots[p]) * to_standard;
        heights[i] = lowest_height(foot.shape, foot.poses[i]) * to_standard;
    }
    // A rounded sole rolls, so a pivot's own rise counts only as far as the sole's does.
    const auto speed_of = [&](std::size_t p, int a, int b) {
        const Vec3 move = points[b][p] - points[a][p];
        const double seconds = gait.times[b] - gait.times[a];
        const double rise = std::min(std::abs(move.y), std::abs(heights[b] - heights[a])) / seconds;
        return std::max(std::sqrt(move.x * move.x + move.z * move.z) / seconds,
                        (rise - (foot.shape.skinned ? 0 : rules.guessed_sole_climb)) / 2);
    };
    const int reach = static_cast<int>(gait.fps * rules.speed_window_s / 2);
    const int pace_reach = gait.frames_in(rules.pace_window_s / 2);
    std::vector<Step> steps(last);
    for (int i = 0; i < last; ++i) {
        Step& step = steps[i];
        const FootPose& pose = foot.poses[i];
        const int a = std::max(i - reach, 0);
        const int b = std::min(i + 1 + reach, last);
        const double lowest =
            std::min({points[i][0].y, points[i][1].y + foot.shape.tip.y * to_standard, points[i][2].y});
        double best_rank = 1e30;
        for (std::size_t p = 0; p < kPivots.size(); ++p) {
            // Toes that the rig does not bend go through the ground, so the ball always counts.
            if (kPivots[p] != Pivot::ball && points[i][p].y > lowest + rules.lift_off) continue;
            const double own = speed_of(p, i, i + 1);
            const double speed = reach == 0 || own < rules.still_speed ? own : speed_of(p, a, b);
            // The foot goes where its ball does, unless it clearly turns about another pivot.
            const double rank = kPivots[p] == Pivot::ball ? speed : speed * rules.clear_pivot;
            if (rank < best_rank) step.move = flattened(points[i + 1][p] - points[i][p]);
            best_rank = std::min(best_rank, rank);
            step.speed = std::min(step.speed, speed);
        }
        const int from = std::max(i - pace_reach, 0);
        const int to = std::min(i + 1 + pace_reach, last);
        const double pace =
            glm::length(flattened(gait.hips(to) - gait.hips(from))) * to_standard / (gait.times[to] - gait.times[from]);
        step.enter_speed = std::max(rules.enter_speed, rules.enter_share_of_pace * pace);
        step.height = std::max(heights[i], heights[i + 1]);
        step.climb = std::abs(heights[b] - heights[a]) / (gait.times[b] - gait.times[a]);
        step.upright =
            pose.hip.y - heights[i] * gait.scale > rules.least_hip_height * pose.leg_length &&
            (is_paw || (std::abs((pose.foot * kLeft).y) < kMostRoll && (pose.foot * kUp).y > -kMostOverturn));
        step.on_end = !is_paw && (pose.foot * kUp).y < kOnEnd;
    }
    return steps;
}

double share_point(const std::vector<Step>& steps, Run run, double Step::*member, double share) {
    std::vector<double> values;
    values.reserve(run.length());
    for (int i = run.first; i <= run.last; ++i) values.push_back(steps[i].*member);
    return percentile(std::move(values), share);
}

/// How far the foot gets from where it started.
double creep(const std::vector<Step>& steps, Run run) {
    Vec3 travel(0);
    double farthest = 0;
    for (int i = run.first; i <= run.last; ++i) {
        travel += steps[i].move;
        farthest = std::max(farthest, glm::dot(travel, travel));
    }
    return std::sqrt(farthest);
}

bool slides_on_purpose(const Gait& gait, const std::vector<Step>& steps, Run run, const FootfallRules& rules) {
    const double travel = glm::length(flattened(gait.hips(run.last + 1) - gait.hips(run.first))) / gait.scale;
    const double allowed =
        rules.longest_creep + rules.creep_share_of_travel * travel + rules.creep_speed * run.length() / gait.fps;
    return creep(steps, run) > std::min(allowed, rules.most_creep);
}

/// The parts of a slow stretch in which the foot is as still as it gets, and no higher than it rests.
void add_rests(const Gait& gait, const FootShape& shape, const std::vector<Step>& steps, Run slow,
               const FootfallRules& rules, std::vector<Rest>& rests) {
    constexpr double kAtRestShare = 0.25;
    // Of two middle values, the lower. A runner's rest may be two steps, of which one already rises.
    constexpr double kLowerMiddleShare = 0.499;
    const double noise = std::clamp(rules.noise_factor * share_point(steps, slow, &Step::speed, kAtRestShare),
                                    rules.still_speed, rules.leave_factor * steps[slow.first].enter_speed);
    // Where a paw with no skin pivots is a guess, so it seems to creep as it rolls, however still it stood.
    const bool is_noisy =
        noise >= rules.leave_factor * steps[slow.first].enter_speed || (gait.feet.size() == 4 && !shape.skinned);
    for (const Run& still : find_runs(slow, [&](int i) { return is_noisy || steps[i].speed < noise; })) {
        const double level = share_point(steps, still, &Step::height, 0.5);
        const double lifted = share_point(steps, still, &Step::height, kLowerMiddleShare) + rules.lift_off;
        const double wander = rules.creep_speed * still.length() / gait.fps / 2;
        for (Run low : find_runs(still, [&](int i) { return steps[i].height < lifted + wander; })) {
            // The foot is still on its way down, or already on its way up.
            const auto in_the_air = [&](int i) {
                return steps[i].height > level + rules.touching && steps[i].climb > steps[i].enter_speed / 2;
            };
            while (low.length() > 1 && in_the_air(low.first)) ++low.first;
            while (low.length() > 1 && in_the_air(low.last)) --low.last;
            const auto enters = [](const Step& step) { return step.speed < step.enter_speed; };
            if (std::any_of(steps.begin() + low.first, steps.begin() + low.last + 1, enters))
                rests.push_back({low, level, noise});
        }
    }
}

/// Whether the foot only slipped between two rests: it went nowhere, and did not lift.
bool only_slips(const Gait& gait, const std::vector<Step>& steps, const Rest& before, const Rest& after,
                const FootfallRules& rules) {
    const Run gap{before.last + 1, after.first - 1};
    const double blur = std::max(before.noise, after.noise) * rules.speed_window_s;
    const double lifted = std::min(steps[before.last].height, steps[after.first].height) + rules.least_lift +
                          std::min(blur, rules.touching);
    const auto stays_down = [&](const Step& step) { return step.upright && step.height < lifted; };
    return creep(steps, gap) < rules.longest_slip &&
           std::all_of(steps.begin() + before.last, steps.begin() + after.first + 1, stays_down) &&
           !slides_on_purpose(gait, steps, {before.first, after.last}, rules);
}

/// A step whose sole stays this near the ground for this share of its way is a slide.
constexpr double kSlideHeightM = 0.004;
constexpr double kSlideShare = 0.9;

}  // namespace

std::vector<Footfall> find_footfalls(const Gait& gait, const FootMotion& foot, const FootfallRules& rules) {
    const std::vector<Step> steps = read_steps(gait, foot, rules);
    const auto is_slow = [&](int i) {
        return steps[i].upright && steps[i].speed < rules.leave_factor * steps[i].enter_speed;
    };
    std::vector<Rest> rests;
    for (const Run& slow : find_runs({0, gait.size() - 2}, is_slow))
        add_rests(gait, foot.shape, steps, slow, rules, rests);
    std::vector<Rest> joined;
    for (const Rest& rest : rests) {
        if (slides_on_purpose(gait, steps, rest, rules)) continue;
        if (!joined.empty() && only_slips(gait, steps, joined.back(), rest, rules)) {
            joined.back().last = rest.last;
            joined.back().noise = std::min(joined.back().noise, rest.noise);
        } else {
            joined.push_back(rest);
        }
    }
    std::vector<Footfall> footfalls;
    for (const Rest& rest : joined) {
        const bool cut_short = rest.first == 0 || rest.last == gait.size() - 2;
        const bool runs = steps[rest.first].enter_speed > rules.enter_share_of_pace * rules.running_pace;
        // A foot that is exactly still was put there, however briefly. A toe that hangs down may just catch the ground.
        const bool may_be_brief = cut_short || ((runs || rest.noise <= rules.still_speed) && !steps[rest.first].on_end);
        if (rest.length() / gait.fps < (may_be_brief ? rules.shortest_touch_s : rules.shortest_stand_s) - 1e-9)
            continue;
        // A run of steps ends on the pose after its last one.
        footfalls.push_back({{rest.first, rest.last + 1}});
        footfalls.back().exact = rest.noise <= rules.still_speed;
    }
    // A guessed sole seems to slip as it rolls. If the foot is mostly exact, that is the guess's fault and not the
    // clip's.
    int exact_lead = 0;
    for (const Footfall& footfall : footfalls) exact_lead += footfall.exact ? footfall.length() : -footfall.length();
    for (Footfall& footfall : footfalls) footfall.exact = footfall.exact || (!foot.shape.skinned && exact_lead > 0);
    return footfalls;
}

std::vector<Footfall> united(std::vector<Footfall> all, const std::vector<Footfall>& more) {
    all.insert(all.end(), more.begin(), more.end());
    std::ranges::stable_sort(all, {}, [](const Footfall& footfall) { return footfall.first; });
    std::vector<Footfall> joined;
    for (const Footfall& footfall : all) {
        if (joined.empty() || footfall.first > joined.back().last) joined.push_back(footfall);
        Footfall& whole = joined.back();
        if (footfall.last > whole.last)
            std::tie(whole.last, whole.slides_out) = std::pair(footfall.last, footfall.slides_out);
        whole.outranks_sole = whole.outranks_sole || footfall.outranks_sole;
    }
    return joined;
}

Slip least_slip(const FootMotion& foot, int i, double most_raised) {
    const FootPose& pose = foot.poses[i];
    std::array<Vec3, kPivots.size()> points;
    for (std::size_t p = 0; p < points.size(); ++p) points[p] = pivot_point(foot.shape, pose, kPivots[p]);
    const double lowest = std::min({points[0].y, points[1].y + foot.shape.tip.y * pose.size, points[2].y});
    Slip least{Pivot::ball, Vec3(1e30)};
    for (std::size_t p = 0; p < points.size(); ++p) {
        if (points[p].y > lowest + most_raised && kPivots[p] != Pivot::ball) continue;
        const Vec3 move = flattened(pivot_point(foot.shape, foot.poses[i + 1], kPivots[p]) - points[p]);
        if (glm::dot(move, move) < glm::dot(least.move, least.move)) least = {kPivots[p], move};
    }
    return least;
}

double standing_share(const FootPose& pose, double sole_height, const FootfallRules& rules) {
    return smooth_step((pose.hip.y - sole_height) / (rules.least_hip_height * pose.leg_length + 1e-30) - 1);
}

Run swing_before(const FootMotion& foot, std::size_t k) {
    return {k > 0 ? foot.contacts[k - 1].last : 0,
            k < foot.contacts.size() ? foot.contacts[k].first : static_cast<int>(foot.poses.size()) - 1};
}

void find_slides(const Gait& gait, FootMotion& foot, const FootfallRules& rules) {
    std::vector<Footfall>& contacts = foot.contacts;
    const auto height = [&](int i) { return lowest_height(foot.shape, foot.poses[i]); };
    for (std::size_t k = 0; !contacts.empty() && k <= contacts.size(); ++k) {
        const Run swing = swing_before(foot, k);
        std::vector<double> way{0};
        for (int i = swing.first; i < swing.last; ++i) way.push_back(way.back() + glm::length(slip_at(foot, i)));
        const double from = height(k > 0 ? swing.first : swing.last);
        const double to = k < contacts.size() ? height(swing.last) : from;
        double on_ground = 0;
        for (int i = swing.first; i < swing.last; ++i) {
            const double start = way[i - swing.first] / (way.back() + 1e-30);
            const double end = way[i + 1 - swing.first] / (way.back() + 1e-30);
            const double before = height(i) - blend(from, to, start);
            const double after = height(i + 1) - blend(from, to, end);
            if (std::max(std::abs(before), std::abs(after)) < kSlideHeightM * gait.scale) on_ground += end - start;
        }
        // With no pose between two contacts there is nothing to tell by.
        // Nor is a captured foot with no skin known well enough to tell a slide from a low step.
        const bool is_known = foot.shape.skinned || contacts[std::min(k, contacts.size() - 1)].exact;
        const bool slides =
            is_known && swing.length() > 2 && on_ground > kSlideShare && way.back() > rules.least_lift * gait.scale;
        if (k > 0) contacts[k - 1].slides_out = slides;
        if (k < contacts.size()) contacts[k].slides_in = slides;
    }
}

Vec3 mean_creep_velocity(const Gait& gait) {
    Vec3 moved(0);
    double seconds = 0;
    for (const FootMotion& foot : gait.feet) {
        for (const Run& contact : foot.contacts) {
            for (int i = std::max(contact.first, gait.own.first); i < std::min(contact.last, gait.own.last); ++i) {
                moved += slip_at(foot, i);
                seconds += gait.times[i + 1] - gait.times[i];
            }
        }
    }
    return seconds > 0 ? moved / seconds : Vec3(0);
}

}  // namespace rigbake
