// Angles are settled first; positions follow from them, since the active pivot must not move. Last come the swings.
// After Kovar, Schreiner and Gleicher, "Footskate Cleanup for Motion Capture Editing" (2002).

#include "rigbake/layers/plant/plant.hpp"

#include "rigbake/analyse/footfalls.hpp"
#include "rigbake/layers/plant/roll.hpp"
#include "rigbake/layers/plant/swing.hpp"
#include "rigbake/maths/pivot.hpp"

namespace rigbake {
namespace {

/// Lengths and speeds are for a standard leg.
struct PinRules {
    double swivel_speed = 25 * kDegree;  ///< A flat foot that turns faster, a second, turns about its stiller end.
    double longest_shortening = 0.05;    ///< How far a footprint may be moved towards a leg that cannot reach it.
    double ease_s = 0.13;                ///< A foot that leaves a contact gets up to its own speed over this long,
    double fastest_ease = 0.3;           ///< by making up at most this much of it.
    double slope_window_s = 0.04;
};
constexpr PinRules kPin;

/// The pivot from pose `i` to the next.
Pivot pivot_for(const Gait& gait, const FootMotion& foot, int i, Phase phase) {
    if (phase != Phase::flat) return pivot_of(phase);
    const FootPose& from = foot.poses[i];
    const FootPose& to = foot.poses[i + 1];
    const double swivel = std::abs(glm::cross(left_of(from.foot), left_of(to.foot)).y) * gait.fps;
    if (swivel < kPin.swivel_speed) return Pivot::ball;
    const auto slip = [&](Pivot pivot) {
        return glm::length(flattened(pivot_point(foot.shape, to, pivot) - pivot_point(foot.shape, from, pivot)));
    };
    return slip(Pivot::heel) < slip(Pivot::ball) / FootfallRules().clear_pivot ? Pivot::heel : Pivot::ball;
}

/// Sets the level part of `offsets` over a contact, from its first, so that the foot only turns about its pivots.
void pin_contact(const Gait& gait, const FootMotion& foot, Run contact, const std::vector<Phase>& phases,
                 std::vector<Vec3>& offsets) {
    for (int i = contact.first; i < contact.last; ++i) {
        const FootPose& from = foot.poses[i];
        const FootPose& to = foot.poses[i + 1];
        const Pivot pivot = pivot_for(gait, foot, i, phases[i]);
        // The toes turn about their tip and carry the ball; the foot turns about its heel or its ball.
        const Quat turn =
            pivot == Pivot::tip ? to.toes * glm::conjugate(from.toes) : to.foot * glm::conjugate(from.foot);
        const Vec3 ball = resolve({from.ball + offsets[i], pivot_point(foot.shape, from, pivot) + offsets[i], turn});
        offsets[i + 1] = flattened(ball - to.ball);
    }
}

/// The level move that brings a footprint within reach at its landing.
Vec3 shorten_step(const Gait& gait, const FootMotion& foot, Run contact, const std::vector<Vec3>& offsets) {
    const auto shortfall = [&](int i, const Vec3& moved) {
        const FootPose& pose = foot.poses[i];
        const Vec3 leg = pose.ankle + offsets[i] + moved - pose.hip;
        const double level = glm::length(flattened(leg));
        const double reach = reach_of(pose) * (1 + 1e-5);
        // Under the hip, no step is short enough.
        const double room = std::sqrt(std::max(reach * reach - leg.y * leg.y, 0.0));
        return -unit_or(flattened(leg), kForward) * (std::max(level - room, 0.0) * smooth_step(level / (0.3 * reach)));
    };
    const auto worst = [&](Run poses, const Vec3& moved) {
        Vec3 largest(0);
        for (int i = poses.first; i <= poses.last; ++i) {
            const Vec3 move = shortfall(i, moved);
            if (glm::dot(move, move) > glm::dot(largest, largest)) largest = move;
        }
        return largest;
    };
    const int part = std::min(contact.length() / 3, gait.frames_in(0.3));
    Vec3 move = contact.first > 0 ? worst({contact.first, contact.first + part}, Vec3(0)) : Vec3(0);
    move = unit_or(move, kForward) * std::min(glm::length(move), kPin.longest_shortening * gait.scale);
    return move;
}

/// A contact ends while the clip's foot is already moving. Carrying the offset's own speed a little way into the swing
/// lets the foot start from rest instead of with a jolt.
void ease_out_of_contacts(const Gait& gait, const FootMotion& foot, std::vector<Vec3>& offsets) {
    for (std::size_t k = 0; k < foot.contacts.size(); ++k) {
        for (const Edge& edge : edges_of(foot, k)) {
            const int inside = std::min(gait.frames_in(kPin.slope_window_s), foot.contacts[k].length() - 1);
            Vec3 slope = (offsets[edge.index] - offsets[edge.index - edge.direction * inside]) /
                         static_cast<double>(std::max(inside, 1));
            slope = unit_or(slope, kUp) * std::min(glm::length(slope), kPin.fastest_ease * gait.scale / gait.fps);
            const double length = std::min(kPin.ease_s * gait.fps, edge.swing + 0.5);
            for (int step = 1; step < length - 0.5; ++step)
                offsets[edge.index + edge.direction * step] += slope * (step * std::pow(1 - step / length, 3));
        }
    }
}

/// Each contact lands on the mean of where it was, which moves it least.
void pin_foot(const FootRoll& settings, const Gait& gait, FootMotion& foot, bool shortens) {
    measure_sole_depths(foot);
    const std::vector<Phase> phases = read_phases(gait, foot);
    std::vector<Vec3> offsets(gait.size(), Vec3(0));
    for (const Footfall& contact : foot.contacts) {
        if (outranks_sole(gait, foot, contact)) continue;
        pin_contact(gait, foot, contact, phases, offsets);
        // A foot that is down for a whole loop has to end where it began.
        const bool endless = gait.loops && contact.length() == gait.size();
        if (endless) {
            const Vec3 creep = (offsets[gait.own.last] - offsets[gait.own.first]) / (gait.own.length() - 1.0);
            for (int i = contact.first; i <= contact.last; ++i) offsets[i] -= creep * static_cast<double>(i);
        }
        Vec3 mean(0);
        for (int i = contact.first; i <= contact.last; ++i) mean += offsets[i] / static_cast<double>(contact.length());
        for (int i = contact.first; i <= contact.last; ++i)
            offsets[i] -= mean + kUp * (lowest_height(foot.shape, foot.poses[i]) - contact.height);
        const Vec3 shorter = shortens && !endless ? shorten_step(gait, foot, contact, offsets) : Vec3(0);
        for (int i = contact.first; i <= contact.last; ++i) offsets[i] += shorter;
    }
    fade_into_gaps(offsets, foot.contacts, settings.blend_s * gait.fps);
    ease_out_of_contacts(gait, foot, offsets);
    for (int i = 0; i < gait.size(); ++i) move_foot(foot.poses[i], offsets[i]);
}

}  // namespace

bool outranks_sole(const Gait& gait, const FootMotion& foot, const Footfall& contact) {
    const auto is_near = [&](const FootPose& pose) {
        const double under_ball = pose.ball.y + foot.shape.tip.y * pose.size;
        return std::min(std::abs(lowest_height(foot.shape, pose) - contact.height),
                        std::abs(under_ball - contact.height)) < kSoleGuessM * gait.scale;
    };
    return !foot.shape.skinned && contact.exact &&
           std::any_of(foot.poses.begin() + contact.first, foot.poses.begin() + contact.last + 1, is_near);
}

std::array<Edge, 2> edges_of(const FootMotion& foot, std::size_t k) {
    return {Edge{foot.contacts[k].first, -1, swing_before(foot, k).length() - 1},
            Edge{foot.contacts[k].last, 1, swing_before(foot, k + 1).length() - 1}};
}

std::vector<double> nearness(const Gait& gait, const std::vector<Footfall>& contacts, double seconds) {
    std::vector<double> near(gait.size(), 0);
    for (const Run& contact : contacts) std::fill(near.begin() + contact.first, near.begin() + contact.last + 1, 1.0);
    fade_into_gaps(near, contacts, std::max(seconds * gait.fps, 1.0));
    return near;
}

bool plant(const FootRoll& settings, Gait& gait, bool shortens_steps) {
    constexpr double kUnmovedM = 1e-3;
    bool moved = false;
    std::vector<Vec3> ankles(gait.size());
    for (std::size_t leg = 0; leg < gait.feet.size(); ++leg) {
        FootMotion& foot = gait.feet[leg];
        for (int i = 0; i < gait.size(); ++i) ankles[i] = foot.poses[i].ankle;
        roll_foot(settings, gait, leg);
        pin_foot(settings, gait, foot, shortens_steps);
        if (raise_heels(gait, foot)) pin_foot(settings, gait, foot, false);
        clear_swings(settings, gait, foot);
        for (int i = gait.own.first; i <= gait.own.last && !moved; ++i)
            moved = glm::distance(ankles[i], foot.poses[i].ankle) > kUnmovedM * gait.scale;
    }
    return moved;
}

}  // namespace rigbake
