#include "rigbake/layers/sequence/match.hpp"

#include <bit>

#include "rigbake/anim/pose.hpp"
#include "rigbake/body/body_joint.hpp"
#include "rigbake/layers/edit/change.hpp"

namespace rigbake {
namespace {

/// In leg lengths squared, as the cost of a blend is.
struct MatchCosts {
    double foot = 0.03;         ///< For each foot that is down on one side of the join and up on the other.
    double no_support = 0.5;    ///< When a foot bears on one side, and none does on both.
    double half_stride = 0.01;  ///< For playing half a stride more or less than was asked for.
    double late_entry = 1e-4;   ///< For a whole stride, so that rounding does not choose.
};
constexpr MatchCosts kMatch;

// No blend gets between poses that are further apart than this. Standing and lying are; standing and sitting are not.
constexpr double kWidestLean = 65 * kDegree;
constexpr double kWidestRiseLegs = 0.65;

/// One frame as the search sees it. Its points are the balls of the feet, the body, then other joints.
struct Look {
    int frame = 0;
    std::vector<Vec3> points;      ///< In legs, from the ground under the body, in the axes of its heading.
    std::vector<Vec3> velocities;  ///< Likewise, for each second.
    unsigned down = 0;             ///< A bit for each foot.
    Vec3 origin{0};                ///< That ground, in the world.
    Quat turn = kNoRotation;       ///< Of the body from its rest pose, in the world.
};

/// Of what the stretch stands on at a frame: that of its latest footstep so far, or else of its first.
double standing_height(const Clip& clip, int frame, double leg_length) {
    const Contact* best = nullptr;
    const auto distance = [&](const Contact& c) {
        return c.frames.first <= frame ? frame - c.frames.first : clip.frames + c.frames.first;
    };
    for (const Contact& contact : clip.contacts.list) {
        if (contact.is_footstep() && (best == nullptr || distance(contact) < distance(*best))) best = &contact;
    }
    return clip.contacts.floor.plane.point.y + (best != nullptr ? best->height_legs * leg_length : 0);
}

/// `onward` is 1 for frames that a stretch is played from, and -1 for those that it is played up to.
std::vector<Look> take_looks(const Character& character, const Stretch& stretch, int body, Run frames, int onward) {
    const Clip& clip = stretch.clip;
    const std::vector<Chain> legs = legs_of(character);
    std::vector<int> joints;
    std::ranges::transform(legs, std::back_inserter(joints), ball_of);
    joints.push_back(body);
    for (const Chain& chain : chains_of(character)) {
        if (chain.middle != kNoJoint) joints.push_back(chain.middle);
        if (chain.kind == ChainKind::neck) joints.push_back(chain.joints.back());
    }
    // Velocities span a thirtieth of a second, so that jitter at a high rate does not count as motion.
    const int span = std::max(1, static_cast<int>(std::lround(clip.fps / 30)));
    Pose pose(character.skeleton, clip);
    Pose before(character.skeleton, clip);
    Pose after(character.skeleton, clip);
    std::vector<Look> looks;
    for (int f = frames.first; f <= frames.last; ++f) {
        pose.seek(f);
        before.seek(std::max(f - span, 0));
        after.seek(std::min(f + span, clip.frames - 1));
        Look& look = looks.emplace_back(Look{f});
        look.origin = flattened(pose.position(body)) + kUp * standing_height(clip, f, character.leg_length);
        look.turn = pose.rotation(body) * glm::conjugate(orientation(character.rest[body].basis));
        const Mat3 to_own = glm::mat3_cast(yaw_rotation(-stretch.headings[f])) / character.leg_length;
        for (const int joint : joints) {
            look.points.push_back(to_own * (pose.position(joint) - look.origin));
            look.velocities.push_back(to_own * (after.position(joint) - before.position(joint)) /
                                      (clip.time(after.frame()) - clip.time(before.frame())));
        }
        for (const Contact& contact : clip.contacts.list) {
            if (!contact.is_footstep() || std::min(f, f + onward) < contact.frames.first ||
                std::max(f, f + onward) > contact.frames.last)
                continue;
            look.down |= 1U << (std::ranges::find(legs, contact.part, &Chain::end) - legs.begin());
        }
    }
    return looks;
}

/// How far `to` has to move for a foot that bears in both to stay where it is. Of two such feet, the one that needs
/// less.
Vec3 anchoring_shift(const Look& from, const Look& to) {
    std::optional<Vec3> best;
    for (unsigned both = from.down & to.down; both != 0; both &= both - 1) {
        const int foot = std::countr_zero(both);
        const Vec3 shift = flattened(from.points[foot] - to.points[foot]);
        if (!best || glm::length(shift) < glm::length(*best)) best = shift;
    }
    return best.value_or(Vec3(0));
}

/// The squared acceleration of a cubic that takes each point's gap and its drift to nothing, summed over the blend.
double blend_cost(const Look& from, const Look& to, double blend_s) {
    const Vec3 shift = anchoring_shift(from, to);
    double sum = 0;
    for (std::size_t k = 0; k < from.points.size(); ++k) {
        const Vec3 drift = (from.velocities[k] - to.velocities[k]) * blend_s;
        const Vec3 gap = from.points[k] - to.points[k] - shift + drift / 2.0;
        sum += 12 * glm::dot(gap, gap) + glm::dot(drift, drift);
    }
    const bool loses_support = (from.down | to.down) != 0 && (from.down & to.down) == 0;
    return sum / static_cast<double>(from.points.size()) + kMatch.foot * std::popcount(from.down ^ to.down) +
           (loses_support ? kMatch.no_support : 0);
}

void check_join(const Stretch& from, const Stretch& to, double lean, double rise_legs, double leg_length) {
    if (lean <= kWidestLean && std::abs(rise_legs) <= kWidestRiseLegs) return;
    const std::string gap = lean > kWidestLean ? fmt::format("tilted {:.0f} degrees from where", lean / kDegree)
                                               : fmt::format("{:.2f} m {} than", std::abs(rise_legs) * leg_length,
                                                             rise_legs > 0 ? "higher" : "lower");
    throw UsageError(fmt::format(
        R"({}: "{}" starts with the hips {} "{}" leaves them, which no blend can hide; put a clip that gets from one to the other between them, or trim one)",
        to.take->part->place, to.clip.name, gap, from.clip.name));
}

}  // namespace

Match find_match(const Character& character, const Stretch& from, int entered, const Stretch& to, double blend_s) {
    const int asked = entered + from.steps;
    const int body = moving_body(character, from.clip);
    if (body == kNoJoint) return {asked, 0, {}};
    const std::vector<Look> exits =
        take_looks(character, from, body, {std::max(asked - from.slack, entered + 1), asked + from.slack}, -1);
    const std::vector<Look> entries = take_looks(character, to, body, {0, to.last_entry}, 1);
    const Look* exit = exits.data();
    const Look* entry = entries.data();
    double least = HUGE_VAL;
    for (const Look& a : exits) {
        const double off_time = (a.frame - asked) / std::max<double>(from.slack, 1);
        for (const Look& b : entries) {
            const double cost = blend_cost(a, b, blend_s) + kMatch.half_stride * off_time * off_time +
                                kMatch.late_entry * b.frame / (to.last_entry + 1.0);
            if (cost < least) std::tie(least, exit, entry) = std::tuple(cost, &a, &b);
        }
    }
    // A body that lies on the ground has no facing to go by.
    constexpr double kLyingCosine = 0.5;
    const bool lies = std::max(up_of(exit->turn).y, up_of(entry->turn).y) < kLyingCosine;
    const double yaw = lies ? yaw_of(exit->turn * glm::conjugate(entry->turn))
                            : from.headings[exit->frame] - to.headings[entry->frame];
    const std::size_t at_body = legs_of(character).size();
    if (character.rig.has_legs()) {
        const Quat left = exit->turn * glm::conjugate(yaw_rotation(yaw) * entry->turn);
        check_join(from, to, angle_between(up_of(left), kUp), entry->points[at_body].y - exit->points[at_body].y,
                   character.leg_length);
    }
    const Vec3 shift = lies ? Vec3(0) : yaw_rotation(from.headings[exit->frame]) * anchoring_shift(*exit, *entry);
    return {exit->frame, entry->frame, level_motion(yaw, entry->origin, exit->origin + shift * character.leg_length)};
}

}  // namespace rigbake
