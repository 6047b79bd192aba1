#include "rigbake/analyse/root_path.hpp"

#include "rigbake/analyse/travel.hpp"
#include "rigbake/anim/pose.hpp"
#include "rigbake/body/chain.hpp"

namespace rigbake {
namespace {

/// Lengths are in legs.
struct TravelRules {
    double farthest_lunge = 1.5;             ///< A body that gets farther from its start travels, even if it returns.
    double least_travel = 0.4;               ///< From start to end. Less is a change of stance,
    double posture_change = 0.25;            ///< as is any move in which the hips rise or sink this far over the feet.
    double least_cycle_travel = 0.05;        ///< A loop's adds up, so much less counts,
    double least_cycle_turn = 10 * kDegree;  ///< and likewise its turn.
    double least_root_travel = 0.2;          ///< Of a root that is animated, at any time.
    double least_turn = 30 * kDegree;        ///< Of the hips and every foot.
    double widest_twist = 90 * kDegree;      ///< Hips that turn farther have turned, whatever the feet do.
    double over_root = 0.5;                  ///< A body that is this near its root was posed around it.
    double on_root = 0.15;                   ///< A walk that was keyed sets off from this near to it.
    double facing_aside = 25 * kDegree;      ///< Hips and head both this far round from the root face another way.
    double widest_stance = 75 * kDegree;     ///< So do hips this far round, whatever the head does.
    double widest_crab = 20 * kDegree;       ///< Between the hips and the travel of one who walks forwards.
    double opening_s = 0.5;                  ///< The facing at the start is the mean over this long.
};
constexpr TravelRules kTravel;

std::vector<double> headings_of(const Character& character, const Clip& clip, int joint, Run frames) {
    const Quat from_rest = glm::conjugate(orientation(character.rest[joint].basis));
    std::vector<Quat> turns;
    Pose pose(character.skeleton, clip);
    for (int f = frames.first; f <= frames.last; ++f) {
        pose.seek(f);
        turns.push_back(pose.rotation(joint) * from_rest);
    }
    std::vector<double> headings = turned_headings(turns, character.forward);
    for (double& heading : headings) heading -= heading_of(character.forward);
    return headings;
}

/// Whether the character, rather than only its hips, has turned by `turn` over `frames`.
bool has_turned(const Character& character, const Clip& clip, Run frames, double turn) {
    if (std::abs(turn) > kTravel.widest_twist) return true;
    const std::vector<Chain> legs = legs_of(character);
    return std::abs(turn) > kTravel.least_turn && std::all_of(legs.begin(), legs.end(), [&](const Chain& leg) {
               const std::vector<double> foot = headings_of(character, clip, leg.joints.back(), frames);
               return (foot.back() - foot.front()) * std::copysign(1.0, turn) > kTravel.least_turn;
           });
}

/// Whether it sits down, falls or gets up.
bool changes_posture(const Character& character, const Clip& clip, Run frames, int body) {
    const std::vector<Chain> legs = legs_of(character);
    Pose pose(character.skeleton, clip);
    const auto height = [&](int joint, int frame) {
        pose.seek(frame);
        double most = 0;
        for (const Chain& leg : legs)
            most = std::max(most, pose.position(joint).y - pose.position(leg.joints.back()).y);
        return most;
    };
    if (const int head = character.rig.head; head != kNoJoint) {
        const double before = height(head, frames.first);
        const double after = height(head, frames.last);
        if (std::min(before, after) < std::max(before, after) / 2) return true;
    }
    return std::abs(height(body, frames.last) - height(body, frames.first)) >
           kTravel.posture_change * character.leg_length;
}

/// The angle from the hips' heading to the travel, on the whole; nothing unless it walks forwards.
std::optional<double> crab_angle(const Character& character, const std::vector<Stance>& path, int first) {
    Vec3 travel(0);
    for (std::size_t f = first + 1; f < path.size(); ++f) {
        travel +=
            yaw_rotation(-(path[f - 1].heading + path[f].heading) / 2) * flattened(path[f].origin - path[f - 1].origin);
    }
    const double angle = wrap_angle(heading_of(travel) - heading_of(character.forward));
    const bool walks = glm::length(travel) > kTravel.least_travel * character.leg_length;
    return walks && std::abs(angle) < kTravel.widest_crab ? std::optional(angle) : std::nullopt;
}

/// The mean angle from `facing` to a joint's heading as the clip opens.
double opening_angle(const Character& character, const Clip& clip, int first, int joint, double facing) {
    const int last = std::min(first + static_cast<int>(kTravel.opening_s * clip.fps), clip.frames - 1);
    double sum = 0;
    for (const double heading : headings_of(character, clip, joint, {first, last})) sum += heading;
    return wrap_angle(sum / (last - first + 1) - facing);
}

}  // namespace

RootPath find_root_path(const Character& character, const Clip& clip, const Timeline& timeline, int body,
                        double smoothing_s, bool rises) {
    const double leg = character.leg_length;
    const int root = character.rig.root;
    const Run frames{timeline.first, clip.frames - 1};
    RootPath result{smoothed_path(character, clip, timeline, body, smoothing_s, rises)};
    std::vector<Stance>& path = result.stances;
    const Stance first = path[frames.first];
    const std::optional<std::vector<Stance>> authored = root_path(character, clip, timeline, body);

    Stance own;  // The root's, at the start.
    if (root != kNoJoint) {
        Pose pose(character.skeleton, clip);
        pose.seek(frames.first);
        own = {flattened(pose.position(root)), headings_of(character, clip, root, {frames.first, frames.first})[0]};
    }
    double farthest = 0;
    for (int f = frames.first; f <= frames.last; ++f)
        farthest = std::max(farthest, glm::distance(path[f].origin, first.origin));
    const double distance = glm::distance(path.back().origin, first.origin);
    const double turn = path.back().heading - first.heading;
    const bool settles = !timeline.cycle && changes_posture(character, clip, frames, body);
    const bool travels =
        farthest > kTravel.farthest_lunge * leg ||
        (!settles && distance > (timeline.cycle ? kTravel.least_cycle_travel : kTravel.least_travel) * leg);
    const bool leaps = rises && std::any_of(path.begin() + frames.first, path.end(), [&](const Stance& stance) {
                           return std::abs(stance.origin.y) > kTravel.least_cycle_travel * leg;
                       });
    const bool turns = timeline.cycle ? std::abs(turn) > kTravel.least_cycle_turn
                                      : !settles && has_turned(character, clip, frames, turn);
    // An animator may also turn or nudge the root to pose a stance.
    const bool root_travels =
        authored && std::any_of(authored->begin() + frames.first, authored->end(), [&](const Stance& stance) {
            return glm::distance(stance.origin, (*authored)[frames.first].origin) > kTravel.least_root_travel * leg;
        });
    result.moves = root_travels || travels || turns || leaps;

    // An animator's character faces the way that its root does, though its hips be bladed: the head shows it. A
    // capture faces anywhere in the room.
    const double hips = wrap_angle(first.heading - own.heading);
    const int head = character.rig.head;
    const double gaze = head == kNoJoint ? 0 : opening_angle(character, clip, frames.first, head, own.heading);
    const bool hips_aside = std::abs(hips) > kTravel.facing_aside;
    const bool gaze_agrees = gaze * std::copysign(1.0, hips) > kTravel.facing_aside;
    const std::optional<double> crab = crab_angle(character, path, frames.first);
    // One who walks the way that the hips face, and was not posed over the root, may be looking anywhere.
    const bool walks_off = crab && glm::distance(flattened(first.origin), own.origin) > kTravel.on_root * leg;
    const bool faces_away =
        !authored && ((hips_aside && (gaze_agrees || walks_off)) ||
                      (std::abs(hips) > kTravel.widest_stance && std::abs(gaze) > kTravel.facing_aside) ||
                      (head == kNoJoint && std::abs(hips) > kTravel.widest_stance));
    const double facing = faces_away ? first.heading + crab.value_or(0) : own.heading;
    const bool keeps_headings =
        authored && !(turns && std::abs(authored->back().heading - (*authored)[frames.first].heading) < kDegree);
    for (int f = frames.first; f <= frames.last; ++f)
        path[f].heading = keeps_headings ? (*authored)[f].heading : path[f].heading - first.heading + facing;

    // A root that was placed under the body keeps its place there.
    const Vec3 offset = flattened(first.origin) - own.origin;
    const bool placed = authored || (!travels && glm::length(offset) < kTravel.over_root * leg);
    for (int f = frames.first; f <= frames.last && placed; ++f) {
        path[f].origin -= yaw_rotation(path[f].heading - facing) * offset;
        if (!authored) path[f].origin = own.origin + kUp * path[f].origin.y;
    }
    const bool sets_off_ahead = !authored && crab && (faces_away || !hips_aside);
    result.start = {flattened(path[frames.first].origin), sets_off_ahead ? first.heading + *crab : facing};
    return result;
}

}  // namespace rigbake
