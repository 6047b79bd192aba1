#include "rigbake/layers/body_contact/fit_postures.hpp"

#include "rigbake/analyse/body_reading.hpp"
#include "rigbake/layers/body_contact/hand_pins.hpp"
#include "rigbake/layers/body_contact/posture_bounds.hpp"

namespace rigbake {
namespace {

/// One pass over the clip.
struct FitRound {
    double steadying = 0;  ///< How much harder a posture is drawn to where it starts than to the animated pose.
    int steps = 0;         ///< At most, for each sample.
    double ease_s = 0;     ///< The half width of the smoothing that follows.
};
constexpr std::array<FitRound, 3> kFitRounds{{{0.5, 3, 0.09}, {3, 3, 0.055}, {8, 2, 0.04}}};
constexpr int kStepsFromCold = 16;
constexpr double kLongestStep = 0.25;  ///< Radians, or legs: slopes hold no further.
constexpr double kSettledStep = 0.004;
constexpr double kNegligible = 1e-5;
constexpr double kKeepEaseS = 0.12;

/// The cost of the square of each of a posture's values. Arms give most readily, and the spine least.
Unknowns posture_stiffness(double leg_length) {
    Unknowns gives{};
    for (int k = 0; k < std::ssize(kLimbEnds); ++k)
        std::fill_n(gives.begin() + std::ptrdiff_t{k} * Posture::kPerLimb, Posture::kPerLimb,
                    kLimbEnds.at(k).kind == PartKind::hand ? 0.4 : 0.25);
    std::fill_n(gives.begin() + Posture::kNeck, 3, 0.35);
    std::fill_n(gives.begin() + Posture::kSpine, 3, 0.18);
    std::fill_n(gives.begin() + Posture::kHips, 3, 0.2);
    gives[Posture::kLift] = 0.4 * leg_length;
    for (double& give : gives) give = 1 / (give * give);
    return gives;
}

struct PostureFitter {
    ContactPlan& plan;
    Poser poser;
    Unknowns stiffness = posture_stiffness(plan.character.leg_length);
    std::vector<Bound> bounds;

    /// The posture's lift is on top of the plan's.
    void show(int frame, Posture posture) {
        posture.values[Posture::kLift] += plan.lift[frame];
        poser.set(posture);
    }

    void fit(int frame, double steadying, int steps, Posture& posture) {
        const Unknowns start = posture.values;
        const auto is_broken = [](const Bound& bound) { return bound.low > kNegligible || bound.high < -kNegligible; };
        for (int step = 0; step < steps; ++step) {
            show(frame, posture);
            gather_bounds(plan, poser, posture, plan.off_feet[frame], bounds);
            if (posture.is_none() && std::none_of(bounds.begin(), bounds.end(), is_broken)) return;
            // Each step is damped more than the last, so that a flat side does not rock from corner to corner.
            const double damping = step;
            Unknowns rest{};
            Unknowns firmness{};
            for (int i = 0; i < kUnknowns; ++i) {
                const double now = posture.values[i];
                rest[i] = (steadying * (start[i] - now) - now) / (1 + steadying + damping);
                firmness[i] = stiffness[i] * (1 + steadying + damping);
            }
            const Unknowns change = fit_bounds(bounds, rest, firmness);
            double longest = std::abs(change[Posture::kLift]) / plan.character.leg_length;
            for (int i = 0; i < Posture::kLift; ++i) longest = std::max(longest, std::abs(change[i]));
            if (!std::isfinite(longest)) return;
            for (int i = 0; i < kUnknowns; ++i)
                posture.values[i] += change[i] * (kLongestStep / std::max(longest, kLongestStep));
            if (longest < kSettledStep) return;
        }
    }
};

/// A hand or a foot stays turned as it was while it touches something.
void set_keeps(const ContactPlan& plan, const std::vector<int>& samples, double rate, std::vector<Posture>& postures) {
    for (std::size_t k = 0; k < kLimbEnds.size(); ++k) {
        const Part end = kLimbEnds.at(k);
        std::vector<const std::vector<const Touch*>*> tracks{&plan.on_ground.at(index_of(end))};
        for (std::size_t p = 0; p < plan.on_self.size() && plan.self; ++p) {
            if (self_pairs()[p].part == end || self_pairs()[p].other == end) tracks.push_back(&plan.on_self[p]);
        }
        std::vector<double> keeps;
        for (const int frame : samples) {
            keeps.push_back(plan.stepping.at(k)[frame] || plan.holds.at(k)[frame] != 0 ? 1 : 0);
            for (const std::vector<const Touch*>* track : tracks) {
                if (const Touch* touch = touch_at(*track, frame))
                    keeps.back() = std::max<double>(keeps.back(), touch->weight);
            }
        }
        keeps = upper_envelope(keeps, static_cast<int>(std::lround(kKeepEaseS * rate)), plan.loops);
        for (std::size_t i = 0; i < samples.size(); ++i) postures[i].keeps.at(k) = keeps[i];
    }
}

void ease_postures(std::vector<Posture>& postures, double half_width, bool loops) {
    std::vector<double> values(postures.size());
    for (int v = 0; v < kUnknowns; ++v) {
        std::transform(postures.begin(), postures.end(), values.begin(), [&](const Posture& p) { return p.values[v]; });
        if (std::all_of(values.begin(), values.end(), [](double value) { return value == 0; })) continue;
        values = eased(values, half_width, loops);
        for (std::size_t i = 0; i < values.size(); ++i)
            postures[i].values[v] = std::abs(values[i]) < kNegligible ? 0 : values[i];
    }
}

/// One for each frame, from one for each sample.
std::vector<Posture> spread_postures(const std::vector<Posture>& postures, const std::vector<double>& places) {
    std::vector<Posture> result(places.size());
    for (std::size_t f = 0; f < places.size(); ++f) {
        if (places[f] < 0) continue;
        const Posture& before = postures[static_cast<std::size_t>(places[f])];
        const Posture& after = postures[static_cast<std::size_t>(std::ceil(places[f]))];
        const auto between = [&](double a, double b) { return blend(a, b, places[f] - std::floor(places[f])); };
        std::transform(before.values.begin(), before.values.end(), after.values.begin(), result[f].values.begin(),
                       between);
        std::transform(before.keeps.begin(), before.keeps.end(), after.keeps.begin(), result[f].keeps.begin(), between);
    }
    return result;
}

void place_pins(PostureFitter& fitter, const Clip& clip, const std::vector<Posture>& postures,
                const std::vector<double>& places) {
    ContactPlan& plan = fitter.plan;
    for (std::size_t k = 0; k < kLimbEnds.size(); ++k) {
        const std::optional<Limb>& limb = fitter.poser.limb(k);
        std::vector<Vec3> wrists;
        for (int f = plan.frames.first; f <= plan.frames.last && limb; ++f) {
            if (!is_planted(plan, k, f)) continue;
            wrists.resize(clip.frames);
            fitter.poser.seek(f);
            fitter.show(f, postures[std::lround(places[f])]);
            wrists[f] = fitter.poser.pose().world(limb->end).position;
        }
        if (!wrists.empty()) plan.pins.at(k) = pin_hand(plan, clip, k, wrists);
    }
}

}  // namespace

std::vector<Posture> fit_postures(ContactPlan& plan, const Clip& clip, const std::vector<int>& samples) {
    const std::vector<double> places = sample_places(samples, clip.frames);
    const double rate = clip.fps * static_cast<double>(samples.size() - 1) / std::max(plan.frames.length() - 1, 1);
    PostureFitter fitter{plan, Poser(plan.character, clip)};
    std::vector<Posture> postures(samples.size());
    set_keeps(plan, samples, rate, postures);
    for (const FitRound& round : kFitRounds) {
        const bool first = &round == kFitRounds.data();
        for (std::size_t i = 0; i < samples.size(); ++i) {
            const int frame = samples[i];
            Posture& posture = postures[i];
            if (!first && posture.is_none() && !plan.off_feet[frame] && !is_planted(plan, 2, frame) &&
                !is_planted(plan, 3, frame))
                continue;
            fitter.poser.seek(frame);
            if (first && !plan.off_feet[frame]) {
                fitter.show(frame, {});
                plan.off_feet[frame] = body_sinks(plan, fitter.poser.pose());
            }
            // Going on from the sample before keeps a limb on the side of the body that it is on.
            if (first && i > 0) posture.values = postures[i - 1].values;
            const bool cold = first && i == 0;
            fitter.fit(frame, cold ? 0 : round.steadying, cold ? kStepsFromCold : round.steps, posture);
        }
        ease_postures(postures, round.ease_s * rate, plan.loops);
        if (first) place_pins(fitter, clip, postures, places);
    }
    return spread_postures(postures, places);
}

}  // namespace rigbake
