#include "rigbake/analyse/sweeps.hpp"

#include "rigbake/analyse/floor.hpp"
#include "rigbake/analyse/footfalls.hpp"

namespace rigbake {
namespace {

// Lengths are for a standard leg.
constexpr double kPawLowM = 0.05;        ///< A paw that goes back this near its own low level sweeps the ground,
constexpr double kShortestSweepM = 0.1;  ///< if it goes this far: less is the sway of an animal that stands.
constexpr double kTurningShare = 0.3;    ///< Slower than this share of a sweep's mean, the paw is turning round.
constexpr double kPlantedShare = 0.85;   ///< Rests that cover this share of the sweeps are of paws that were planted.
constexpr double kLongestSkidM = 0.1;    ///< A sweep that slides further over a still floor is cut back to this.
constexpr double kMostTravelInPlaceM = 0.3;

/// The runs of poses in which a paw is low and goes backwards under the body.
std::vector<Footfall> find_sweeps(const Gait& gait, const FootMotion& foot) {
    std::vector<double> heights;
    std::vector<double> back;  // Its place behind the middle of the body.
    for (int i = 0; i < gait.size(); ++i) {
        const auto hip = [&](std::size_t k) { return gait.feet[k].poses[i].hip; };
        const Vec3 forward = unit_or(flattened(hip(2) + hip(3) - hip(0) - hip(1)), kForward);
        heights.push_back(lowest_height(foot.shape, foot.poses[i]) / gait.scale);
        back.push_back(glm::dot(gait.hips(i) - foot.poses[i].ankle, forward) / gait.scale);
    }
    const double low = percentile(heights, 0.15) + kPawLowM;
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
    if (gait.feet.size() != 4 || gait.size() < 4) return;
    std::vector<std::vector<Footfall>> sweeps;
    int swept = 0;
    int covered = 0;
    for (const FootMotion& foot : gait.feet) {
        if (sweeps.emplace_back(find_sweeps(gait, foot)).empty()) return;
        std::vector<bool> planted(gait.size(), false);
        for (const Footfall& contact : foot.contacts) {
            if (contact.given) return;
            std::fill(planted.begin() + contact.first, planted.begin() + contact.last, true);
        }
        for (const Footfall& sweep : sweeps.back()) {
            swept += sweep.length() - 1;
            covered += static_cast<int>(std::count(planted.begin() + sweep.first, planted.begin() + sweep.last, true));
        }
    }
    if (covered >= kPlantedShare * swept) return;
    const auto place = [&](int i) { return flattened(gait.to_world(gait.hips(i), i)); };
    const bool in_place = glm::distance(place(gait.own.first), place(gait.own.last)) < kMostTravelInPlaceM * gait.scale;
    // In place, what was found is on a floor of the wrong speed.
    for (std::size_t k = 0; k < sweeps.size(); ++k) {
        if (!in_place) trim_skids(gait, gait.feet[k], sweeps[k]);
        gait.feet[k].contacts = in_place ? sweeps[k] : united(gait.feet[k].contacts, sweeps[k]);
    }
    if (in_place && finds_velocity) shift_floor(0, mean_creep_velocity(gait), gait);
}

}  // namespace rigbake
