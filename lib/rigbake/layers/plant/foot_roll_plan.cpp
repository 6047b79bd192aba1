// Angles are settled first: the added roll, then the toes. Positions follow from them, since the active pivot must not
// move. Last come the ground under the swing, and the hips. After Kovar, Schreiner and Gleicher, "Footskate Cleanup
// for Motion Capture Editing" (2002).

#include "rigbake/layers/plant/foot_roll_plan.hpp"
#include "rigbake/layers/plant/foot_roll_knees.hpp"

namespace rigbake {
namespace {

constexpr double kMostToeBend = 60 * kDegree;

/// Fills the gaps between `known` runs with their edge values, fading over `reach` frames or else crossing to the next.
template <class T>
void fade_into_gaps(std::vector<T>& values, const std::vector<Run>& known, double reach) {
    const int count = static_cast<int>(values.size());
    for (std::size_t k = 0; k < known.size(); ++k) {
        for (const int direction : {-1, 1}) {
            const int edge = direction < 0 ? known[k].first : known[k].last;
            const bool outer = direction < 0 ? k == 0 : k + 1 == known.size();
            const double gap = outer ? reach : (direction < 0 ? edge - known[k - 1].last : known[k + 1].first - edge);
            const double length = std::min(reach, gap);
            for (int step = 1, i = edge + direction; step < length && i >= 0 && i < count; ++step, i += direction) {
                values[i] += values[edge] * (1 - smooth_step(step / length));
            }
        }
    }
}

bool is_down(const std::vector<Run>& contacts, int index) {
    const auto found =
        std::lower_bound(contacts.begin(), contacts.end(), index, [](const Run& run, int i) { return run.last < i; });
    return found != contacts.end() && found->first <= index;
}

/// One end of a contact, and the swing beyond it.
struct Edge {
    int index = 0;
    int direction = 0;  ///< Away from the contact: -1 at the landing, 1 at the lift-off.
    int swing = 0;      ///< Frames to the same foot's neighbouring contact, or to the clip's end.
};

/// The landing and the lift-off of contact `k`.
std::array<Edge, 2> edges_of(const Gait& gait, const std::vector<Run>& contacts, std::size_t k) {
    const Run& contact = contacts[k];
    return {Edge{contact.first, -1, contact.first - (k > 0 ? contacts[k - 1].last : 0)},
            Edge{contact.last, 1, (k + 1 < contacts.size() ? contacts[k + 1].first : gait.size() - 1) - contact.last}};
}

/// The foot swings the way that it points, at a walk, while the other one carries the body.
bool is_forward_walking(const Gait& gait, int side, const Edge& edge) {
    const std::vector<FootPose>& poses = gait.feet[side].poses;
    const int frames = std::min(edge.swing, gait.frames_in(0.3));
    if (frames < gait.frames_in(0.1)) return false;
    const FootPose& planted = poses[edge.index];
    const Vec3 travel = flattened(poses[edge.index + edge.direction * frames].ankle - planted.ankle) *
                        static_cast<double>(edge.direction);
    const double speed = glm::length(travel) * gait.fps / frames / gait.scale;
    if (speed < 0.35 || angle_between(travel, glm::cross(pitch_axis(planted.foot), kUp)) > 40 * kDegree) return false;
    // A shuffle is too short to roll.
    const int far_end = edge.index + edge.direction * edge.swing;
    if (is_down(gait.contacts[side], far_end) && glm::distance(poses[far_end].ankle, planted.ankle) < 0.35 * gait.scale)
        return false;
    const std::vector<Run>& other = gait.contacts[1 - side];
    return is_down(other, edge.index + edge.direction * std::min(frames, gait.frames_in(0.04))) &&
           is_down(other, edge.index + edge.direction * std::min(frames, gait.frames_in(0.15)));
}

/// Raises the peak of `sign * pitch` around an edge to `least`, over `inside` frames of the contact. Returns what it
/// added.
double add_roll(const Gait& gait, const Edge& edge, int inside, double sign, double least,
                std::vector<FootPose>& poses) {
    const int outside = std::min(gait.frames_in(0.2), std::max(edge.swing / 2, 1));
    const auto share = [&](int step) {  // Steps count away from the contact.
        if (step >= 0) return 1 - smooth_step(static_cast<double>(step) / outside);
        const double u = 1 + static_cast<double>(step) / inside;
        return u * u * (1.5 - 0.5 * u);
    };
    double added = 1e30;
    for (int step = -std::min(inside - 1, gait.frames_in(0.07));
         step < std::min(outside, gait.frames_in(0.12)) && step <= edge.swing; ++step) {
        added =
            std::min(added, (least - sign * pitch_of(poses[edge.index + edge.direction * step].foot)) / share(step));
    }
    if (added < 0.05 * kDegree) return 0;
    for (int step = 1 - inside; step < outside && step <= edge.swing; ++step)
        pitch_foot(poses[edge.index + edge.direction * step], sign * added * share(step));
    return added;
}

/// Gives forward walking steps their least roll. `toe_pitch` has each contact's toe pitches. Returns the most that
/// it added.
double add_rolls(const FootRoll& settings, Gait& gait, int side, std::vector<std::vector<double>>& toe_pitch) {
    FootMotion& foot = gait.feet[side];
    const std::vector<Run>& contacts = gait.contacts[side];
    double most = 0;
    for (std::size_t k = 0; k < contacts.size(); ++k) {
        const Run& contact = contacts[k];
        const auto [landing, lift_off] = edges_of(gait, contacts, k);
        const int steps = contact.length() - 1;
        if (steps < gait.frames_in(0.15)) continue;
        const bool on_forefoot = pitch_of(foot.poses[contact.first].foot) < -4 * kDegree;
        if (settings.heel_strike > 0 && !on_forefoot && is_forward_walking(gait, side, landing)) {
            const int inside = std::clamp(steps / 4, 1, gait.frames_in(0.13));
            most = std::max(most, add_roll(gait, landing, inside, 1, settings.heel_strike, foot.poses));
        }
        if (settings.toe_off > 0 && is_forward_walking(gait, side, lift_off)) {
            const int inside = std::clamp(steps * 2 / 5, 1, gait.frames_in(0.27));
            const double added = add_roll(gait, lift_off, inside, -1, settings.toe_off, foot.poses);
            most = std::max(most, added);
            // The last part of an added roll lifts the ball and goes over the tip.
            const int on_tip = std::max(inside / 4, 1);
            for (int i = 1; i <= on_tip && inside > 1; ++i)
                toe_pitch[k][steps - on_tip + i] -= 0.3 * added * std::pow(static_cast<double>(i) / on_tip, 2);
        }
    }
    return most;
}

/// Lays the toes on the ground, or at their given pitch, wherever the heel is not the pivot.
void settle_toes(const Gait& gait, const std::vector<Run>& contacts, std::vector<std::vector<double>>& toe_pitch,
                 FootMotion& foot) {
    std::vector<double> change(foot.poses.size(), 0);
    for (std::size_t k = 0; k < contacts.size(); ++k) {
        const Run& contact = contacts[k];
        for (int i = contact.first; i <= contact.last; ++i) {
            const double foot_pitch = pitch_of(foot.poses[i].foot);
            const double own = pitch_of(foot.poses[i].toes);
            double& wanted = toe_pitch[k][i - contact.first];
            if (!foot.shape.has_toes) {
                wanted = std::min(foot_pitch, 0.0);
                continue;
            }
            wanted = std::min(wanted, foot_pitch + std::max(kMostToeBend, own - foot_pitch + 1e-4));
            // On the heel the toes go up with the foot. They may bend up further, but never curl down.
            change[i] =
                (foot_pitch > 0 ? std::max(foot_pitch, blend(foot_pitch, own, smooth_step(foot_pitch / (10 * kDegree))))
                                : wanted) -
                own;
        }
    }
    fade_into_gaps(change, contacts, gait.frames_in(0.15));
    for (std::size_t i = 0; i < change.size(); ++i) pitch_toes(foot.poses[i], change[i]);
}

/// Sets `offsets` over a contact so that each phase's pivot stays put and the sole is on the ground. The contact
/// lands on the mean of where it was, which moves it least.
void pin_contact(const Gait& gait, const FootMotion& foot, Run contact, const std::vector<Phase>& phases,
                 std::vector<Vec3>& offsets) {
    for (int i = contact.first; i < contact.last; ++i) {
        const Pivot pivot = pivot_of(phases[i - contact.first]);
        offsets[i + 1] = offsets[i] - flattened(pivot_point(foot.shape, foot.poses[i + 1], pivot) -
                                                pivot_point(foot.shape, foot.poses[i], pivot));
    }
    // A foot that is down for a whole loop has to end where it began.
    const bool endless = gait.loops && contact.length() == gait.size();
    if (endless) {
        const Vec3 drift =
            (offsets[gait.own.last] - offsets[gait.own.first]) / static_cast<double>(gait.own.length() - 1);
        for (int i = contact.first; i <= contact.last; ++i) offsets[i] -= drift * static_cast<double>(i);
    }
    Vec3 mean(0);
    for (int i = contact.first; i <= contact.last; ++i) mean += offsets[i] / static_cast<double>(contact.length());
    for (int i = contact.first; i <= contact.last; ++i)
        offsets[i] -= mean + kUp * lowest_height(foot.shape, foot.poses[i]);
}

/// A contact ends while the clip's foot is already moving. Carrying the offset's own speed a little way into the swing
/// lets the foot start from rest instead of with a jolt.
void ease_out_of_contacts(const Gait& gait, const std::vector<Run>& contacts, std::vector<Vec3>& offsets) {
    for (std::size_t k = 0; k < contacts.size(); ++k) {
        for (const Edge& edge : edges_of(gait, contacts, k)) {
            const int inside = std::min(gait.frames_in(0.04), contacts[k].length() - 1);
            Vec3 slope = (offsets[edge.index] - offsets[edge.index - edge.direction * inside]) /
                         static_cast<double>(std::max(inside, 1));
            slope = unit_or(slope, kUp) * std::min(glm::length(slope), 0.3 * gait.scale / gait.fps);
            const double length = std::min(0.13 * gait.fps, edge.swing + 0.5);
            for (int step = 1; step < length - 0.5; ++step)
                offsets[edge.index + edge.direction * step] += slope * (step * std::pow(1 - step / length, 3));
        }
    }
}

/// 1 in a contact, falling to 0 over `seconds` away from it.
std::vector<double> nearness(const Gait& gait, const std::vector<Run>& contacts, double seconds) {
    std::vector<double> near(gait.size(), 0);
    for (const Run& contact : contacts) std::fill(near.begin() + contact.first, near.begin() + contact.last + 1, 1.0);
    fade_into_gaps(near, contacts, std::max(seconds * gait.fps, 1.0));
    return near;
}

/// Keeps a swinging foot out of the ground: its toes bend up first, then it is lifted.
void clear_ground(const Gait& gait, const std::vector<Run>& contacts, FootMotion& foot) {
    const double tolerance = 1e-5 * gait.scale;
    const std::vector<double> near = nearness(gait, contacts, 0.1);
    double reach = 0;  // Of the sole from its joints.
    for (const SolePoint& point : foot.shape.sole)
        reach = std::max(reach, blend(glm::length(point.from_ankle), glm::length(point.from_ball), point.toes_weight));
    std::vector<double> depth(gait.size(), 0);
    for (int i = 0; i < gait.size(); ++i) {
        FootPose& pose = foot.poses[i];
        if (is_down(contacts, i) || (pose.ankle.y > reach * pose.size && pose.ball.y > reach * pose.size)) continue;
        const double toe_length = glm::length(foot.shape.tip) * pose.size;
        if (foot.shape.has_toes && toe_length > 0 && pivot_point(foot.shape, pose, Pivot::tip).y < -tolerance) {
            const double touching =
                std::asin(std::clamp(-pose.ball.y / toe_length, -1.0, 0.0)) - elevation_of(foot.shape.tip);
            const double most = std::min({touching, 0.0, pitch_of(pose.foot) + kMostToeBend});
            pitch_toes(pose, std::max(most - pitch_of(pose.toes), 0.0));
        }
        const double lowest = lowest_height(foot.shape, pose);
        depth[i] = lowest < -tolerance ? -lowest : 0;
    }
    const std::vector<double> lift = upper_envelope(depth, gait.frames_in(0.06));
    for (int i = 0; i < gait.size(); ++i) move_foot(foot.poses[i], kUp * blend(lift[i], depth[i], near[i]));
}

/// Returns the phases of each contact.
std::vector<std::vector<Phase>> plan_foot(const FootRoll& settings, Gait& gait, int side) {
    FootMotion& foot = gait.feet[side];
    const std::vector<Run>& contacts = gait.contacts[side];
    std::vector<std::vector<double>> toe_pitch;
    toe_pitch.reserve(contacts.size());
    for (const Run& contact : contacts) toe_pitch.push_back(toe_pitches(gait, foot, contact));
    add_rolls(settings, gait, side, toe_pitch);
    settle_toes(gait, contacts, toe_pitch, foot);

    std::vector<Vec3> offsets(gait.size(), Vec3(0));
    std::vector<std::vector<Phase>> phases;
    for (std::size_t k = 0; k < contacts.size(); ++k) {
        pin_contact(gait, foot, contacts[k], phases.emplace_back(read_phases(gait, foot, contacts[k], toe_pitch[k])),
                    offsets);
    }
    fade_into_gaps(offsets, contacts, settings.blend_s * gait.fps);
    ease_out_of_contacts(gait, contacts, offsets);
    for (int i = 0; i < gait.size(); ++i) move_foot(foot.poses[i], offsets[i]);
    clear_ground(gait, contacts, foot);
    return phases;
}

}  // namespace

bool lacks_roll(const FootRoll& settings, Gait gait) {
    for (int s = 0; s < 2; ++s) {
        std::vector<std::vector<double>> toe_pitch;
        for (const Run& contact : gait.contacts[s]) toe_pitch.emplace_back(contact.length());
        if (add_rolls(settings, gait, s, toe_pitch) > kDegree) return true;
    }
    return false;
}

FootRollPlan plan_foot_roll(const FootRoll& settings, Gait& gait) {
    constexpr double kStraightest = 0.995;  // A knee is straightened to a bend of 11 degrees, or to its own if less.
    constexpr double kDeepestDrop = 0.25;
    const Vec3 down = glm::conjugate(gait.tilt) * -kUp;
    std::array<std::vector<double>, 2> reach;
    GaitPhases phases;
    std::vector<double> drop(gait.size(), 0);
    const double own_snap = sharpest_snap(gait);
    for (int s = 0; s < 2; ++s) {
        std::vector<FootPose>& poses = gait.feet[s].poses;
        reach[s].reserve(poses.size());
        for (const FootPose& pose : poses)
            reach[s].push_back(std::min(pose.leg_length,
                                        std::max(glm::distance(pose.hip, pose.ankle), kStraightest * pose.leg_length)));
        phases[s] = plan_foot(settings, gait, s);
        const std::vector<double> near = nearness(gait, gait.contacts[s], 0.1);
        for (int i = 0; i < gait.size(); ++i) {
            // A straight knee's angle swings wildly with the leg's length, so one that is pulled on is given some bend.
            const FootPose& pose = poses[i];
            const double least = needed_drop(pose.hip, pose.ankle, reach[s][i], down);
            const double needed =
                std::min({2 * least, needed_drop(pose.hip, pose.ankle, kStraightest * pose.leg_length, down),
                          kDeepestDrop * pose.leg_length});
            drop[i] = std::max(drop[i], needed * near[i]);
        }
    }
    drop = upper_envelope(drop, gait.frames_in(0.11));
    soften_snaps(gait, reach, down, own_snap + 3 * kDegree, drop);
    // A foot in the air falls short rather than pull the hips down.
    for (int s = 0; s < 2; ++s) {
        for (int i = 0; i < gait.size(); ++i) {
            FootPose& pose = gait.feet[s].poses[i];
            const Vec3 leg = pose.ankle - (pose.hip + down * drop[i]);
            if (glm::length(leg) > reach[s][i] * (1 + 1e-6))
                move_foot(pose, leg * (reach[s][i] / glm::length(leg) - 1));
        }
    }
    return {std::move(phases), std::move(drop)};
}

}  // namespace rigbake
