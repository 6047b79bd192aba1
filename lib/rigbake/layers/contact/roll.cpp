#include "rigbake/layers/contact/roll.hpp"

#include "rigbake/analyse/footfalls.hpp"

namespace rigbake {
namespace {

/// Lengths and speeds are for a standard leg.
struct RollRules {
    double most_toe_bend = 60 * kDegree;
    double fastest_turn =
        135 * kDegree;  ///< A second, on average: anything added to a foot or toes that is faster snaps.
    double lifted_toes = 10 * kDegree;  ///< Toes that are further up than this were put there.
    double forefoot = 4 * kDegree;      ///< A foot that lands this far down has no heel strike.
    double enough = 1 * kDegree;        ///< A roll that is this near to the one asked for is left as it is.
    double shortest_stance_s = 0.15;
    double heel_share = 0.25;  ///< Of a stance: how long the heel strike takes, and at most,
    double heel_s = 0.13;
    double toe_share = 0.4;  ///< and the toe-off.
    double toe_s = 0.27;
    double swing_s = 0.2;    ///< An added roll fades over this much of the swing.
    double tip_share = 0.3;  ///< Of an added toe-off: how far the toes follow it, over its last quarter.
    double slowest_step = 0.35;
    double shortest_step = 0.35;
    double most_aside = 40 * kDegree;  ///< A step further from where the foot points is not forward.
};
constexpr RollRules kRoll;

/// One end of a contact, and the swing beyond it.
struct Edge {
    int index = 0;
    int direction = 0;  ///< Away from the contact: -1 at the landing, 1 at the lift-off.
    int swing = 0;      ///< Frames to the same foot's neighbouring contact, or to the clip's end.
};

/// The landing and the lift-off of contact `k`.
std::array<Edge, 2> edges_of(const FootMotion& foot, std::size_t k) {
    return {Edge{foot.contacts[k].first, -1, swing_before(foot, k).length() - 1},
            Edge{foot.contacts[k].last, 1, swing_before(foot, k + 1).length() - 1}};
}

/// Fills the gaps between contacts with their edge values, fading over `reach` frames or else crossing to the next.
void fade_into_gaps(std::vector<double>& values, const std::vector<Footfall>& known, double reach) {
    const int count = static_cast<int>(values.size());
    for (std::size_t k = 0; k < known.size(); ++k) {
        for (const int direction : {-1, 1}) {
            const int edge = direction < 0 ? known[k].first : known[k].last;
            const bool outer = direction < 0 ? k == 0 : k + 1 == known.size();
            const double gap = outer ? reach : (direction < 0 ? edge - known[k - 1].last : known[k + 1].first - edge);
            const double length = std::min(reach, gap);
            for (int step = 1, i = edge + direction; step < length && i >= 0 && i < count; ++step, i += direction)
                values[i] += values[edge] * (1 - smooth_step(step / length));
        }
    }
}

bool is_down(const std::vector<Footfall>& contacts, int index) {
    const auto found =
        std::lower_bound(contacts.begin(), contacts.end(), index, [](const Run& run, int i) { return run.last < i; });
    return found != contacts.end() && found->first <= index;
}

/// The foot swings the way that it points, at a walk, while the other one carries the body.
bool is_forward_walking(const Gait& gait, std::size_t leg, const Edge& edge) {
    constexpr double kLookS = 0.3;
    constexpr double kLeastLookS = 0.1;
    const FootMotion& foot = gait.feet[leg];
    const int frames = std::min(edge.swing, gait.frames_in(kLookS));
    if (frames < gait.frames_in(kLeastLookS)) return false;
    const FootPose& planted = foot.poses[edge.index];
    const Vec3 travel = flattened(foot.poses[edge.index + edge.direction * frames].ankle - planted.ankle) *
                        static_cast<double>(edge.direction);
    const double speed = glm::length(travel) * gait.fps / frames / gait.scale;
    if (speed < kRoll.slowest_step ||
        angle_between(travel, glm::cross(pitch_axis(planted.foot), kUp)) > kRoll.most_aside)
        return false;
    const int far_end = edge.index + edge.direction * edge.swing;
    if (is_down(foot.contacts, far_end) &&
        glm::distance(foot.poses[far_end].ankle, planted.ankle) < kRoll.shortest_step * gait.scale)
        return false;
    const auto is_carried_at = [&](double seconds) {
        return is_down(gait.feet[1 - leg].contacts,
                       edge.index + edge.direction * std::min(frames, gait.frames_in(seconds)));
    };
    return is_carried_at(kLeastLookS / 2.5) && is_carried_at(kLookS / 2);
}

/// Raises the peak of `sign * pitch` around an edge to `least`, over `inside` frames of the contact. Returns what it
/// added there, and sums what it added on each pose in `rolls`.
double add_roll(const Gait& gait, const Edge& edge, int inside, double sign, double least, FootMotion& foot,
                std::vector<double>& rolls) {
    std::vector<FootPose>& poses = foot.poses;
    constexpr double kPeakInsideS = 0.07;
    constexpr double kPeakOutsideS = 0.12;
    const int outside = std::min(gait.frames_in(kRoll.swing_s), std::max(edge.swing / 2, 1));
    least = std::min(least, kRoll.fastest_turn * std::min(inside, 2 * outside) / gait.fps);
    const auto share = [&](int step) {  // Steps count away from the contact.
        if (step >= 0) return 1 - smooth_step(static_cast<double>(step) / outside);
        const double u = 1 + static_cast<double>(step) / inside;
        return u * u * (1.5 - 0.5 * u);
    };
    // A guessed sole is not flat to the degree, and its roll may lie just outside the contact that was found.
    for (int step = 0; !foot.shape.skinned && step < outside && step <= edge.swing; ++step) {
        if (sign * pitch_of(poses[edge.index + edge.direction * step].foot) > least - kClearRoll) return 0;
    }
    double added = 1e30;
    for (int step = -std::min(inside - 1, gait.frames_in(kPeakInsideS));
         step < std::min(outside, gait.frames_in(kPeakOutsideS)) && step <= edge.swing; ++step) {
        added =
            std::min(added, (least - sign * pitch_of(poses[edge.index + edge.direction * step].foot)) / share(step));
    }
    if (added < kRoll.enough) return 0;
    for (int step = 1 - inside; step < outside && step <= edge.swing; ++step) {
        pitch_foot(poses[edge.index + edge.direction * step], sign * added * share(step));
        rolls[edge.index + edge.direction * step] += sign * added * share(step);
    }
    return added;
}

/// `toe_pitch` is what the toes will be given, one a pose.
void add_rolls(const FootRoll& settings, Gait& gait, std::size_t leg, std::vector<double>& toe_pitch,
               std::vector<double>& rolls) {
    FootMotion& foot = gait.feet[leg];
    for (std::size_t k = 0; k < foot.contacts.size(); ++k) {
        Footfall& contact = foot.contacts[k];
        const auto [landing, lift_off] = edges_of(foot, k);
        const int steps = contact.length() - 1;
        if (steps < gait.frames_in(kRoll.shortest_stance_s) || contact.height > 0) continue;
        // A large roll takes longer than usual, rather than snap.
        const auto frames_for = [&](double angle, double share, double seconds) {
            const int needed = static_cast<int>(std::ceil(angle / kRoll.fastest_turn * gait.fps));
            const int usual = std::min(static_cast<int>(steps * share), gait.frames_in(seconds));
            return std::max({1, usual, std::min(needed, static_cast<int>(steps * share * 1.4))});
        };
        const bool on_forefoot = pitch_of(foot.poses[contact.first].foot) < -kRoll.forefoot;
        if (settings.heel_strike > 0 && !on_forefoot && !contact.slides_in && is_forward_walking(gait, leg, landing)) {
            if (add_roll(gait, landing, frames_for(settings.heel_strike, kRoll.heel_share, kRoll.heel_s), 1,
                         settings.heel_strike, foot, rolls) > 0)
                contact.outranks_sole = false;
        }
        if (settings.toe_off <= 0 || contact.slides_out || !is_forward_walking(gait, leg, lift_off)) continue;
        const int inside = frames_for(settings.toe_off, kRoll.toe_share, kRoll.toe_s);
        const double added = add_roll(gait, lift_off, inside, -1, settings.toe_off, foot, rolls);
        if (added > 0) contact.outranks_sole = false;
        const int on_tip = std::max(inside / 4, 1);
        for (int i = 1; i <= on_tip && inside > 1; ++i)
            toe_pitch[contact.last - on_tip + i] -=
                kRoll.tip_share * added * std::pow(static_cast<double>(i) / on_tip, 2);
    }
}

/// For each pose of a contact, the pitch of toes whose tip is on the ground: 0, or less where the ball has clearly
/// risen. The ball's rise sets it, since captured toes are noisy and many rigs never bend theirs.
std::vector<double> grounded_toe_pitches(const Gait& gait, const FootMotion& foot) {
    const double tip_elevation = elevation_of(foot.shape.tip);
    std::vector<double> pitches(gait.size(), 0);
    for (const Run& contact : foot.contacts) {
        std::vector<double> soles;
        for (int i = contact.first; i <= contact.last; ++i) soles.push_back(lowest_height(foot.shape, foot.poses[i]));
        // Toes that go through the ground put the sole too low, so its level is read from its higher poses.
        const double level = percentile(std::move(soles), 0.75);
        for (int i = contact.first; i <= contact.last; ++i) {
            const FootPose& pose = foot.poses[i];
            const Vec3 tip = foot.shape.tip * pose.size;
            if (pose.ball.y + tip.y <= level) continue;
            const double sine = std::clamp((pose.ball.y - level) / (glm::length(tip) + 1e-30), -1.0, 1.0);
            const double touching = -std::asin(sine) - tip_elevation;
            // Toes that bear weight do not curl under the foot. Under a guessed sole, the ball's height is too unsure
            // to lift them before the heel is well up.
            const double foot_pitch = pitch_of(pose.foot);
            const double least =
                std::max(touching, foot.shape.skinned ? foot_pitch : 2 * (foot_pitch + kRoll.lifted_toes));
            if (foot_pitch < 0 && least < 0) pitches[i] = std::clamp(pitch_of(pose.toes), least, 0.0);
        }
    }
    const std::vector<bool> raised = find_rolls(pitches, -1, kClearRoll / 2);
    for (int i = 0; i < gait.size(); ++i) pitches[i] = raised[i] ? pitches[i] : 0;
    return pitches;
}

void settle_toes(const Gait& gait, const std::vector<double>& toe_pitch, FootMotion& foot) {
    constexpr double kFadeS = 0.15;
    std::vector<double> own(gait.size(), 0);
    for (const Run& contact : foot.contacts) {
        for (int i = contact.first; i <= contact.last; ++i) own[i] = pitch_of(foot.poses[i].toes);
    }
    const std::vector<bool> lifted = find_rolls(own, 1, kRoll.lifted_toes);
    std::vector<double> change(gait.size(), 0);
    for (const Footfall& contact : foot.contacts) {
        if (contact.outranks_sole) continue;
        for (int i = contact.first; i <= contact.last; ++i) {
            const double foot_pitch = pitch_of(foot.poses[i].foot);
            // On the heel the toes go up with the foot. They may bend up further, but never curl down.
            const double wanted = foot_pitch > 0
                                      ? std::clamp(own[i], foot_pitch, 3 * foot_pitch)
                                      : std::min(toe_pitch[i], std::max(foot_pitch + kRoll.most_toe_bend, own[i]));
            change[i] = lifted[i] && own[i] > wanted ? 0 : wanted - own[i];
        }
    }
    fade_into_gaps(change, foot.contacts, gait.frames_in(kFadeS));
    limit_rate(change, 1.5 * kRoll.fastest_turn / gait.fps);
    for (int i = 0; i < gait.size(); ++i) pitch_toes(foot.poses[i], change[i]);
}

}  // namespace

std::vector<std::vector<double>> roll_feet(const FootRoll& given, double roll_share, Gait& gait) {
    FootRoll settings = given;
    for (double* roll : {&settings.heel_strike, &settings.toe_off}) *roll = std::asin(roll_share * std::sin(*roll));
    std::vector<std::vector<double>> rolls(gait.feet.size(), std::vector<double>(gait.size(), 0));
    for (std::size_t leg = 0; leg < gait.feet.size(); ++leg) {
        FootMotion& foot = gait.feet[leg];
        std::vector<double> toe_pitch =
            foot.shape.has_toes ? grounded_toe_pitches(gait, foot) : std::vector<double>(gait.size(), 0);
        if (gait.feet.size() == 2) add_rolls(settings, gait, leg, toe_pitch, rolls[leg]);
        if (foot.shape.has_toes) settle_toes(gait, toe_pitch, foot);
        measure_sole_depths(foot);
    }
    return rolls;
}

std::vector<double> nearness(const Gait& gait, const std::vector<Footfall>& contacts, double seconds) {
    std::vector<double> near(gait.size(), 0);
    for (const Run& contact : contacts) std::fill(near.begin() + contact.first, near.begin() + contact.last + 1, 1.0);
    fade_into_gaps(near, contacts, std::max(seconds * gait.fps, 1.0));
    for (double& share : near) share = std::min(share, 1.0);
    return near;
}

}  // namespace rigbake
