#include "rigbake/body/roles/named_limbs.hpp"

namespace rigbake {
namespace {

// What counts against a reading of a limb, in ranks of the name table, as `Named::cost` does.
constexpr double kStillJointCost = 0.5;  ///< A knee or elbow that no clip turns.
constexpr double kBentBoneCost = 2;      ///< An upper bone or a forearm that has a fold in it.
constexpr double kStubCost = 8;          ///< At most, for one bone that is a stub beside the other.
constexpr double kBareBoneCost = 4;      ///< A bone with no skin of its own.
constexpr double kMidlineCost = 6;       ///< A top that is where the other side's is, as a pelvic or collar bone's is.
constexpr double kSkippedTopCost = 6;    ///< An upper bone that runs through a joint with a surer name for it.
constexpr double kDetachedCost = 10;     ///< An end that hangs from elsewhere.
constexpr double kLesserEndCost = 50;    ///< An end that is a later segment of another, or a helper beside it.
constexpr double kMissingEndCost = 100;  ///< No end at all.
/// Two readings whose costs differ by less are close. Bones of quite unlike lengths cost 1.
constexpr double kCloseCost = 0.1;

constexpr double kClearFold = 25 * kDegree;

/// Upper, lower and end.
using LimbJoints = std::array<int, 3>;
using LimbRoles = std::array<std::string, 3>;

struct LimbReading {
    LimbJoints joints{};
    double cost = 0;
};

/// A hand or foot by its place: the first joint that moves skin about a bone's length beyond the elbow or knee, and
/// does not just divide the bone before it.
int end_by_place(const Named& named, const std::vector<Affine>& rest, int upper, int lower) {
    const double bone = glm::distance(rest[upper].position, rest[lower].position);
    const auto is_beyond = [&](int j) {
        constexpr double kClearTurn = 45 * kDegree;
        const Vec3 reach = rest[j].position - rest[lower].position;
        const auto turns_off = [&](int child) {
            return angle_between(reach, rest[child].position - rest[j].position) > kClearTurn;
        };
        // A joint half way down a bone may only divide it, but not if the limb turns there.
        return glm::length(reach) > 0.6 * bone ||
               (glm::length(reach) > 0.4 * bone && std::ranges::any_of(children_of(named.skeleton, j), turns_off));
    };
    for (int j = lower + 1; j < named.skeleton.size(); ++j) {
        const NameReading& name = named.names[j];
        // Where every bone has one name, as in "Leg1", "Leg2" and "Leg3", the end has it too.
        const bool divides =
            (name.suggests("lower_arm") || name.suggests("lower_leg")) && name.ranks != named.names[upper].ranks;
        if (named.skeleton[j].is_bone && named.moves_skin(j) && !name.is_helper && !divides &&
            is_ancestor(named.skeleton, lower, j) && is_beyond(j))
            return j;
    }
    return kNoJoint;
}

/// The joint that marks the end of a shin with no foot, such as a peg's.
int end_marker(const Named& named, const std::vector<Affine>& rest, int upper, int lower) {
    const auto from_knee = [&](int j) { return glm::distance(rest[j].position, rest[lower].position); };
    int farthest = kNoJoint;
    for (const int child : children_of(named.skeleton, lower)) {
        if (!named.skeleton[child].has_mesh &&
            from_knee(child) > (farthest == kNoJoint ? 0.6 * from_knee(upper) : from_knee(farthest)))
            farthest = child;
    }
    return farthest;
}

/// A leg of three segments has its knee at the first fold, whichever is called the lower leg.
int first_fold(const Named& named, const std::vector<Affine>& rest, int upper, int lower) {
    for (const int j : joints_between(named.skeleton, upper, lower)) {
        const Vec3 before = rest[j].position - rest[upper].position;
        const Vec3 after = rest[lower].position - rest[j].position;
        if (!named.names[j].is_helper && angle_between(before, after) > kClearFold &&
            std::min(glm::length(before), glm::length(after)) > 0.3 * std::max(glm::length(before), glm::length(after)))
            return j;
    }
    return lower;
}

/// Whether `end` is only a later segment of a foot or hand that starts at another of `ends`, such as a heel.
bool follows_another_end(const Named& named, const std::vector<Affine>& rest, int lower, int end,
                         const std::vector<int>& ends) {
    constexpr double kShortSegment = 0.6;  // Of the bone before it.
    const auto distance = [&](int a, int b) { return glm::distance(rest[a].position, rest[b].position); };
    return std::ranges::any_of(ends, [&](int other) {
        return other != kNoJoint && is_ancestor(named.skeleton, other, end) &&
               is_ancestor(named.skeleton, lower, other) &&
               distance(other, end) < kShortSegment * distance(lower, other) &&
               distance(lower, other) < 1.02 * distance(lower, end);
    });
}

/// The first of the segments that a bone is divided into, such as "upper_arm" before "upper_arm.001". With `length`,
/// which the whole bone should have, a twist joint counts too where it makes up the bone's missing half.
int first_segment(const Named& named, const std::vector<Affine>& rest, int joint, int end, double length = 0) {
    constexpr double kHalfAtMost = 0.7;
    for (int above = named.skeleton[joint].parent; above != kNoJoint; above = named.skeleton[joint].parent) {
        const Vec3 before = rest[joint].position - rest[above].position;
        const Vec3 after = rest[end].position - rest[joint].position;
        const bool completes = named.names[above].is_helper && glm::length(after) < kHalfAtMost * length &&
                               std::abs(glm::length(before) - glm::length(after)) < 0.2 * glm::length(after);
        if ((named.names[above].ranks != named.names[joint].ranks && !completes) ||
            named.names[above].side != named.names[joint].side || glm::length(before) == 0 ||
            angle_between(before, after) > 2 * kDegree)
            break;
        joint = above;
    }
    return joint;
}

/// Whether another of `ends` hangs beside this one and carries more, as a hand does beside a helper called "wrist".
bool is_outweighed(const Named& named, int end, const std::vector<int>& ends) {
    const auto carried = [&](int joint) {
        return named.weights.any ? named.weights.below[joint]
                                 : static_cast<double>(children_of(named.skeleton, joint).size());
    };
    return std::ranges::any_of(ends, [&](int other) {
        return other != kNoJoint && other != end && named.skeleton[other].parent == named.skeleton[end].parent &&
               carried(other) > carried(end);
    });
}

/// Whether two bones are the exact halves of one, which follows another that is named as they are.
bool are_halves(const Named& named, const std::vector<Affine>& rest, int upper, int lower, int end) {
    const int above = named.skeleton[upper].parent;
    const Vec3 first = rest[lower].position - rest[upper].position;
    return above != kNoJoint && named.names[above].ranks == named.names[upper].ranks &&
           glm::distance(first, rest[end].position - rest[lower].position) < 0.005 * glm::length(first);
}

/// Whether the way from one joint down to another has a fold in it, as one bone has not.
bool has_fold(const Skeleton& skeleton, const std::vector<Affine>& rest, int from, int to) {
    const Vec3 start = rest[from].position;
    const Vec3 end = rest[to].position;
    return std::ranges::any_of(joints_between(skeleton, from, to), [&](int j) {
        const Vec3 at = rest[j].position;
        return glm::distance(at, start) > 0.05 * glm::distance(end, start) &&
               angle_between(at - start, end - at) > kClearFold;
    });
}

/// From one joint to another along the bones between them, which is the same in any pose.
double length_along(const Skeleton& skeleton, const std::vector<Affine>& rest, int from, int to) {
    if (!is_ancestor(skeleton, from, to)) return glm::distance(rest[from].position, rest[to].position);
    double length = 0;
    for (int j = to; j != from; j = skeleton[j].parent)
        length += glm::distance(rest[j].position, rest[skeleton[j].parent].position);
    return length;
}

/// What the names, skin, symmetry and clips say against `upper` and `lower` as a limb's two bones.
double weigh_bones(const RigEvidence& evidence, const Named& named, const LimbRoles& roles, int upper, int lower) {
    const auto from_top = [&](int j) {
        return glm::distance(evidence.rest[j].position, evidence.rest[upper].position);
    };
    const auto meets_top = [&](int twin) {
        return named.names[twin].ranks == named.names[upper].ranks && from_top(twin) < 0.1 * from_top(lower);
    };
    const auto turns = [&](int joint) {
        return std::ranges::any_of(evidence.clips,
                                   [&](const Clip& clip) { return clip.tracks[joint].rotation.values.size() > 1; });
    };
    const std::vector<double>& below = named.weights.below;
    double cost = named.cost(upper, roles[0]) + named.cost(lower, roles[1]);
    if (named.weights.any && below[upper] <= below[lower]) cost += kBareBoneCost;
    if (std::ranges::any_of(named.candidates(roles[0], 1 - named.names[upper].side), meets_top)) cost += kMidlineCost;
    if (has_fold(named.skeleton, evidence.rest, upper, lower)) cost += kBentBoneCost;
    // However short an "Arm" is, the "Shoulder" before it is a collar bone.
    const auto is_surer_top = [&](int j) {
        return named.names[j].suggests(roles[0]) && named.cost(j, roles[0]) < named.cost(upper, roles[0]);
    };
    if (named.names[upper].suggests("shoulder") &&
        std::ranges::any_of(joints_between(named.skeleton, upper, lower), is_surer_top))
        cost += kSkippedTopCost;
    if (!turns(lower)) cost += kStillJointCost;
    return cost;
}

/// Among equal names, such as a hip and the pelvic bone before it, a limb's bones are the most alike.
double weigh_proportions(const Skeleton& skeleton, const std::vector<Affine>& rest, const LimbJoints& limb) {
    const auto [upper, lower, end] = limb;
    if (end == kNoJoint) return 1;
    const double first = glm::distance(rest[upper].position, rest[lower].position);
    const double second = length_along(skeleton, rest, lower, end);
    const double unevenness = std::round(100 * std::abs(first - second) / std::max(first + second, 1e-12)) / 101;
    return unevenness + kStubCost * std::max(2 * unevenness - 1, 0.0);
}

/// What speaks against a limb's end, which is one of `ends` or kNoJoint.
double weigh_end(const Named& named, const std::vector<Affine>& rest, const LimbJoints& limb, const std::string& role,
                 const std::vector<int>& ends) {
    const auto [upper, lower, end] = limb;
    if (end == kNoJoint)
        return kMissingEndCost +
               weigh_proportions(named.skeleton, rest, {upper, lower, end_by_place(named, rest, upper, lower)});
    const int parent = named.skeleton[end].parent;
    const bool is_lesser =
        follows_another_end(named, rest, lower, end, ends) ||
        (parent != kNoJoint && named.names[parent].side == named.names[end].side && is_outweighed(named, end, ends));
    // A leg may have a hock, but a forearm has no fold.
    const bool is_bent =
        role == "hand" && is_ancestor(named.skeleton, lower, end) && has_fold(named.skeleton, rest, lower, end);
    return named.cost(end, role) + (is_bent ? kBentBoneCost : 0) +
           (is_ancestor(named.skeleton, lower, end) ? 0 : kDetachedCost) + (is_lesser ? kLesserEndCost : 0) +
           weigh_proportions(named.skeleton, rest, limb);
}

/// Every upper and lower joint so named that hang from each other, with each end that they could have. Best first.
std::vector<LimbReading> read_limbs(const RigEvidence& evidence, const Named& named, int side, const LimbRoles& roles) {
    const Skeleton& skeleton = named.skeleton;
    const std::vector<int> lowers = named.candidates(roles[1], side);
    std::vector<int> ends = named.candidates(roles[2], side);
    ends.push_back(kNoJoint);
    std::vector<LimbReading> readings;
    for (const int upper : named.candidates(roles[0], side)) {
        for (const int lower : lowers) {
            if (!is_ancestor(skeleton, upper, lower)) continue;
            const double bones = weigh_bones(evidence, named, roles, upper, lower);
            for (const int end : ends) {
                // A mesh that is called "Hand" and hangs from elsewhere is the skin of one.
                const bool is_skin = end != kNoJoint && skeleton[end].has_mesh && !skeleton[end].is_bone &&
                                     skeleton[lower].is_bone && !is_ancestor(skeleton, lower, end);
                if (end != kNoJoint && (is_skin || end == lower || is_ancestor(skeleton, end, lower) ||
                                        are_halves(named, evidence.rest, upper, lower, end)))
                    continue;
                const LimbJoints limb{upper, lower, end};
                readings.push_back({limb, bones + weigh_end(named, evidence.rest, limb, roles[2], ends)});
            }
        }
    }
    std::ranges::stable_sort(readings, {}, &LimbReading::cost);
    return readings;
}

/// Moves each joint of a reading to where its bone starts, and looks by place for an end that no name gave.
LimbJoints settle_limb(const Named& named, const std::vector<Affine>& rest, LimbJoints limb, bool is_leg) {
    auto& [upper, lower, end] = limb;
    if (end == kNoJoint || !named.moves_skin(end)) {
        if (const int placed = end_by_place(named, rest, upper, lower); placed != kNoJoint) end = placed;
    }
    if (is_leg) {
        if (end == kNoJoint) end = end_marker(named, rest, upper, lower);
        lower = first_fold(named, rest, upper, lower);
    }
    if (end != kNoJoint && named.names[upper].ranks != named.names[lower].ranks)
        lower = first_segment(named, rest, lower, end);
    const double lower_bone = end == kNoJoint ? 0 : glm::distance(rest[lower].position, rest[end].position);
    upper = first_segment(named, rest, upper, lower, lower_bone);
    return limb;
}

/// A joint whose name is no known word may be a bone of the limb that it lies in, as a "Bizep" between a "Shoulder" and
/// a "Forearm" is. It gets the weakest rank, or that of a word above it which also names a collar or pelvic bone.
Named with_unnamed_bones(const Named& named, int side, const LimbRoles& roles) {
    constexpr int kUnnamedRank = 8;
    const std::vector<int> uppers = named.candidates(roles[0], side);
    const auto is_unnamed = [&](int j) { return named.names[j].ranks.empty() && !named.names[j].is_helper; };
    Named lent = named;
    // The last of two bones that are both named as the upper one is the lower, as in "Arm", "UpperArm" and "Hand".
    for (const int end : named.candidates(roles[2], side)) {
        const int last = named.skeleton[end].parent;
        if (last == kNoJoint || !named.names[last].suggests(roles[0])) continue;
        const int first = named.skeleton[last].parent;
        if (first != kNoJoint && named.names[first].is_limb_bone())
            lent.names[last].ranks.try_emplace(roles[1], kUnnamedRank);
    }
    for (const std::string& role : {roles[1], roles[2]}) {
        for (const int below : named.candidates(role, side)) {
            const auto top = std::ranges::find_if(uppers, [&](int j) { return is_ancestor(named.skeleton, j, below); });
            if (top == uppers.end()) {
                const int parent = named.skeleton[below].parent;
                if (role == roles[1] && !named.names[below].suggests(roles[0]) && parent != kNoJoint &&
                    is_unnamed(parent) && named.names[parent].side == side)
                    lent.names[parent].ranks[roles[0]] = kUnnamedRank;
                continue;
            }
            const NameReading& above = named.names[*top];
            for (const int j : joints_between(named.skeleton, *top, below)) {
                if (!is_unnamed(j)) continue;
                lent.names[j].side = side;
                lent.names[j].ranks[roles[1]] = kUnnamedRank;
                if (above.suggests("shoulder") || above.suggests("hips"))
                    lent.names[j].ranks[roles[0]] = above.ranks.at(roles[0]);
            }
        }
    }
    return lent;
}

/// The reading with least against it. Its end may be missing or hang elsewhere.
LimbJoints find_limb(const RigEvidence& evidence, const Named& named, int side, const LimbRoles& roles, Notes& notes) {
    const std::vector<LimbReading> readings = read_limbs(evidence, with_unnamed_bones(named, side, roles), side, roles);
    if (readings.empty()) return {kNoJoint, kNoJoint, kNoJoint};
    const bool is_leg = roles[2] == "foot";
    const LimbJoints best = settle_limb(named, evidence.rest, readings[0].joints, is_leg);
    const auto apart = [&](int a, int b) {
        return glm::distance(evidence.rest[a].position, evidence.rest[b].position);
    };
    for (std::size_t i = 1; i < readings.size() && readings[i].cost < readings[0].cost + kCloseCost; ++i) {
        const LimbJoints rival = settle_limb(named, evidence.rest, readings[i].joints, is_leg);
        for (std::size_t k = 0; k < 2; ++k) {
            // A copy of a limb, such as a control chain, lies where the limb does.
            if (apart(best.at(k), rival.at(k)) <= 0.25 * apart(best[0], best[1])) continue;
            notes.warn(R"("{}" is taken for {}_{}, but "{}" fits as well; if that is wrong, set it in source.rig)",
                       joint_label(named.skeleton, best.at(k)), kSideNames.at(side), roles.at(k),
                       joint_label(named.skeleton, rival.at(k)));
            return best;
        }
    }
    return best;
}

}  // namespace

Rig limbs_from_names(const RigEvidence& evidence, const Named& named, Notes& notes) {
    Rig rig;
    for (int s = 0; s < 2; ++s) {
        Side& side = rig.sides[s];
        std::tie(side.upper_leg, side.lower_leg, side.foot) =
            std::tuple_cat(find_limb(evidence, named, s, {"upper_leg", "lower_leg", "foot"}, notes));
        std::tie(side.upper_arm, side.lower_arm, side.hand) =
            std::tuple_cat(find_limb(evidence, named, s, {"upper_arm", "lower_arm", "hand"}, notes));
    }
    rig.head = named.best("head", kCentre, [&](int j) {
        return !rig.has_legs() || common_ancestor(named.skeleton, j, rig.sides[0].upper_leg) != kNoJoint;
    });
    // A control called "head" gives way to the bone that moves the skull, which the shape finds.
    if (rig.head != kNoJoint && !named.moves_skin(rig.head) && rig.has_upper_arms() && rig.has_legs()) {
        const int chest = common_ancestor(named.skeleton, rig.sides[0].upper_arm, rig.sides[1].upper_arm);
        if (chest != kNoJoint && named.weights.own[chest] > 0 && !is_ancestor(named.skeleton, chest, rig.head))
            rig.head = kNoJoint;
    }
    return rig;
}

}  // namespace rigbake
