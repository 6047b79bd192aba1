#include "rigbake/analyse/sweeps.hpp"

#include <numeric>

#include "rigbake/analyse/floor.hpp"
#include "rigbake/analyse/footfalls.hpp"

namespace rigbake {
namespace {

// Lengths are for a standard leg.
constexpr double kPawLowM = 0.05;        ///< A paw that goes back this near its own low level sweeps the ground,
constexpr double kShortestSweepM = 0.1;  ///< if it goes this far: less is the sway of an animal that stands.
constexpr double kTurningShare = 0.3;    ///< Slower than this share of a sweep's mean, the foot is turning round.
constexpr double kPlantedShare = 0.85;   ///< Rests that cover this share of the sweeps are of paws that were planted.
constexpr double kLongestSkidM = 0.1;    ///< A sweep that slides further over a still floor is cut back to this.
constexpr double kMostTravelInPlaceM = 0.3;
/// Sweeps in place that are further than this from one speed are no gait. An animal's keyed walk may be less even.
constexpr double kMostUnevenFeetM = 0.25;
constexpr double kMostUnevenPawsM = 0.4;

/// By foot.
using Sweeps = std::vector<std::vector<Footfall>>;

/// On each pose, how far the foot is behind the middle of the body, which goes along `forward(pose)`.
template <class Forward>
std::vector<double> places_behind(const Gait& gait, const FootMotion& foot, Forward forward) {
    std::vector<double> back(gait.size());
    for (int i = 0; i < gait.size(); ++i)
        back[i] = glm::dot(gait.hips(i) - foot.poses[i].ankle, forward(i)) / gait.scale;
    return back;
}

/// The runs of poses in which a foot goes backwards under the body, within `near` of its own low level.
std::vector<Footfall> find_sweeps(const Gait& gait, const FootMotion& foot, const std::vector<double>& back,
                                  double near) {
    std::vector<double> heights(gait.size());
    for (int i = 0; i < gait.size(); ++i) heights[i] = lowest_height(foot.shape, foot.poses[i]) / gait.scale;
    const double low = percentile(heights, 0.15) + near;
    const auto sweeps = [&](int i) { return std::max(heights[i], heights[i + 1]) < low && back[i + 1] > back[i]; };
    std::vector<Footfall> footfalls;
    for (Run run : find_runs({0, gait.size() - 2}, sweeps)) {
        const double length = back[run.last + 1] - back[run.first];
        const double least = kTurningShare * length / run.length();
        const auto is_slow = [&](int i) { return back[i + 1] - back[i] < least; };
        while (run.length() > 1 && is_slow(run.first)) ++run.first;
        while (run.length() > 1 && is_slow(run.last)) --run.last;
        const bool cut_short = run.first == 0 || run.last == gait.size() - 2;
        if (length > kShortestSweepM * (cut_short ? 0.25 : 1)) footfalls.push_back({{run.first, run.last + 1}});
    }
    return footfalls;
}

/// The steps from one pose to the next that the runs have, within `poses`.
int steps_of(const std::vector<Footfall>& runs, Run poses) {
    int steps = 0;
    for (const Run& run : runs) steps += std::max(std::min(run.last, poses.last) - std::max(run.first, poses.first), 0);
    return steps;
}

/// None unless every paw has some, and its rests miss much of them. Nor is it a gait if the paws rest for longer at
/// other times, as in a pounce, or in a take that holds its last pose.
Sweeps sweeps_of_paws(const Gait& gait) {
    const auto forward = [&](int i) {
        const auto hip = [&](std::size_t k) { return gait.feet[k].poses[i].hip; };
        return unit_or(flattened(hip(2) + hip(3) - hip(0) - hip(1)), kForward);
    };
    Sweeps sweeps;
    int swept = 0;
    int covered = 0;
    int rested = 0;
    for (const FootMotion& foot : gait.feet) {
        if (sweeps.emplace_back(find_sweeps(gait, foot, places_behind(gait, foot, forward), kPawLowM)).empty())
            return {};
        for (const Footfall& sweep : sweeps.back()) {
            swept += sweep.length() - 1;
            covered += steps_of(foot.contacts, sweep);
        }
        rested += steps_of(foot.contacts, {0, gait.size() - 1});
    }
    return rested - covered < swept && covered < kPlantedShare * swept ? sweeps : Sweeps();
}

/// The level way in which the higher of two feet passes the lower. Its length is how much higher that is, in the mean.
Vec3 passing_of(const Gait& gait) {
    const FootMotion& left = gait.feet[0];
    const FootMotion& right = gait.feet[1];
    const auto apart = [&](int i) { return flattened(left.poses[i].ankle - right.poses[i].ankle); };
    const auto lift = [&](int i) {
        return lowest_height(left.shape, left.poses[i]) - lowest_height(right.shape, right.poses[i]);
    };
    Vec3 sum(0);
    double way = 1e-30;
    for (int i = gait.own.first; i < gait.own.last; ++i) {
        sum += (apart(i + 1) - apart(i)) * ((lift(i) + lift(i + 1)) / 2);
        way += glm::distance(apart(i + 1), apart(i));
    }
    return sum / way / gait.scale;
}

/// Whether one foot goes forward as the other goes back, so that their middle moves far less than either.
bool take_turns(const std::vector<double>& left, const std::vector<double>& right) {
    constexpr double kMostShared = 1.0 / 3;
    const auto spread = [&](double sign) {
        double sum = 0;
        double squares = 0;
        for (std::size_t i = 0; i < left.size(); ++i) {
            sum += left[i] + sign * right[i];
            squares += std::pow(left[i] + sign * right[i], 2);
        }
        return squares - sum * sum / static_cast<double>(left.size());
    };
    return spread(1) < kMostShared * kMostShared * spread(-1);
}

/// None unless the two feet plainly walk. Legs that swing like pendulums do not show which foot bears the body, and a
/// runner's foot is down too briefly to show where. Planting either would make the hips bob as they never did.
Sweeps sweeps_of_walk(const Gait& gait) {
    constexpr double kLeastStanceShare = 0.2;  // Of the clip, for each foot.
    constexpr double kShortestStanceM = 0.3;
    constexpr double kLeastLiftM = 0.02;  // Less may be only a toe that dips.
    const Vec3 passing = passing_of(gait);
    if (glm::length(passing) < kLeastLiftM) return {};
    std::vector<std::vector<double>> backs;
    Sweeps sweeps;
    int swept = 0;
    int rested = 0;
    for (const FootMotion& foot : gait.feet) {
        const std::vector<double>& back =
            backs.emplace_back(places_behind(gait, foot, [way = glm::normalize(passing)](int /*i*/) { return way; }));
        const std::vector<Footfall>& own = sweeps.emplace_back(find_sweeps(gait, foot, back, FootfallRules().lift_off));
        double way = 0;
        for (const Run& sweep : own) {
            const FootPose& middle = foot.poses[std::midpoint(sweep.first, sweep.last)];
            if (standing_share(middle, lowest_height(foot.shape, middle)) < 1) return {};
            way += back[std::clamp(sweep.last, gait.own.first, gait.own.last)] -
                   back[std::clamp(sweep.first, gait.own.first, gait.own.last)];
        }
        const int steps = steps_of(own, gait.own);
        if (way < kShortestStanceM || steps < kLeastStanceShare * (gait.own.length() - 1)) return {};
        swept += steps;
        rested += steps_of(foot.contacts, gait.own);
    }
    // Such a foot rests only as it turns round.
    return 2 * rested < swept && take_turns(backs[0], backs[1]) ? sweeps : Sweeps();
}

/// The furthest that any sweep gets from the mean velocity of them all. Held to it, a foot pulls the body that far.
double unevenness(const Gait& gait, const Sweeps& sweeps) {
    const auto for_each_step = [&](auto visit) {
        for (std::size_t k = 0; k < sweeps.size(); ++k) {
            for (const Run& sweep : sweeps[k]) {
                for (int i = sweep.first; i < sweep.last; ++i) visit(slip_at(gait.feet[k], i), i == sweep.first);
            }
        }
    };
    Vec3 mean(0);
    double steps = 0;
    for_each_step([&](const Vec3& move, bool /*lands*/) { mean += (move - mean) / ++steps; });
    Vec3 off(0);
    double worst = 0;
    for_each_step([&](const Vec3& move, bool lands) {
        off = (lands ? Vec3(0) : off) + move - mean;
        worst = std::max(worst, glm::length(off));
    });
    return worst / gait.scale;
}

/// A galloping paw skids as it lands or leaves. This takes the faster end off each sweep until it hardly slides.
void trim_skids(const Gait& gait, const FootMotion& foot, std::vector<Footfall>& sweeps) {
    for (Footfall& sweep : sweeps) {
        Vec3 way(0);
        for (int i = sweep.first; i < sweep.last; ++i) way += slip_at(foot, i);
        while (sweep.length() > 2 && glm::length(way) > kLongestSkidM * gait.scale) {
            const bool lands_faster =
                glm::length(slip_at(foot, sweep.first)) > glm::length(slip_at(foot, sweep.last - 1));
            way -= slip_at(foot, lands_faster ? sweep.first++ : --sweep.last);
        }
    }
}

}  // namespace

void take_sweeps_as_contacts(Gait& gait, bool finds_velocity) {
    const auto is_given = [](const FootMotion& foot) { return std::ranges::any_of(foot.contacts, &Footfall::given); };
    if (gait.size() < 4 || std::ranges::any_of(gait.feet, is_given)) return;
    const auto place = [&](int i) { return flattened(gait.to_world(gait.hips(i), i)); };
    const bool in_place = glm::distance(place(gait.own.first), place(gait.own.last)) < kMostTravelInPlaceM * gait.scale;
    Sweeps sweeps;
    if (gait.feet.size() == 4) {
        sweeps = sweeps_of_paws(gait);
    } else if (in_place && finds_velocity && (gait.loops || gait.ground_velocity == Vec3(0))) {
        // A clip that is no loop may truly change its speed, so one that its rests show is kept.
        sweeps = sweeps_of_walk(gait);
    }
    const double most_uneven = gait.feet.size() == 4 ? kMostUnevenPawsM : kMostUnevenFeetM;
    if (sweeps.empty() || (in_place && unevenness(gait, sweeps) > most_uneven)) return;
    // In place, what was found is on a floor of the wrong speed.
    for (std::size_t k = 0; k < sweeps.size(); ++k) {
        if (!in_place) trim_skids(gait, gait.feet[k], sweeps[k]);
        gait.feet[k].contacts = in_place ? sweeps[k] : united(gait.feet[k].contacts, sweeps[k]);
    }
    if (in_place && finds_velocity) shift_floor(0, mean_creep_velocity(gait), gait);
}

}  // namespace rigbake
