#include "rigbake/body/roles/detect.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/body/rest_pose.hpp"
#include "rigbake/body/roles/detect_shape.hpp"
#include "rigbake/body/roles/digits.hpp"
#include "rigbake/body/roles/facing.hpp"
#include "rigbake/body/roles/quadruped.hpp"
#include "rigbake/body/roles/stance.hpp"

namespace rigbake {
namespace {

/// A hand or foot by its place: the first joint that moves skin about a bone's length beyond the elbow or knee, and
/// does not just divide the bone before it.
int end_by_place(const Named& named, const std::vector<Affine>& rest, int upper, int lower) {
    const double bone = glm::distance(rest[upper].position, rest[lower].position);
    for (int j = lower + 1; j < named.skeleton.size(); ++j) {
        const NameReading& name = named.names[j];
        if (named.skeleton[j].is_bone && named.moves_skin(j) && !name.is_helper && !name.suggests("lower_arm") &&
            !name.suggests("lower_leg") && glm::distance(rest[j].position, rest[lower].position) > 0.6 * bone &&
            is_ancestor(named.skeleton, lower, j))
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
    constexpr double kClearFold = 25 * kDegree;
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

/// The best-named upper, lower and end joints that hang from each other. The end may be missing or hang elsewhere.
std::array<int, 3> find_limb(const Named& named, const std::vector<Affine>& rest, int side,
                             const std::array<std::string, 3>& roles) {
    constexpr int kDetached = 10;
    constexpr int kMissing = 100;
    const Skeleton& skeleton = named.skeleton;
    std::array<int, 3> best{kNoJoint, kNoJoint, kNoJoint};
    double best_cost = 1e30;
    std::vector<int> ends = named.candidates(roles[2], side);
    const std::vector<int> rivals = ends;
    std::erase_if(ends, [&](int end) {
        return named.skeleton[end].parent != kNoJoint && named.names[skeleton[end].parent].side == side &&
               is_outweighed(named, end, rivals);
    });
    ends.push_back(kNoJoint);
    for (const int upper : named.candidates(roles[0], side)) {
        for (const int lower : named.candidates(roles[1], side)) {
            if (!is_ancestor(skeleton, upper, lower)) continue;
            for (const int end : ends) {
                if (end != kNoJoint &&
                    (end == lower || is_ancestor(skeleton, end, lower) || are_halves(named, rest, upper, lower, end) ||
                     follows_another_end(named, rest, lower, end, ends)))
                    continue;
                const int end_cost =
                    end == kNoJoint ? kMissing
                                    : named.cost(end, roles[2]) + (is_ancestor(skeleton, lower, end) ? 0 : kDetached);
                // Among equal names, such as a hip and the pelvic bone before it, a limb's bones are the most alike.
                const double first = glm::distance(rest[upper].position, rest[lower].position);
                const double second = end == kNoJoint ? first : glm::distance(rest[lower].position, rest[end].position);
                const double unevenness =
                    std::round(100 * std::abs(first - second) / std::max(first + second, 1e-12)) / 101;
                const double cost = named.cost(upper, roles[0]) + named.cost(lower, roles[1]) + end_cost + unevenness;
                if (cost < best_cost) best = {upper, lower, end};
                best_cost = std::min(best_cost, cost);
            }
        }
    }
    if (best[0] == kNoJoint) return best;
    if (best[2] == kNoJoint || !named.moves_skin(best[2])) {
        if (const int end = end_by_place(named, rest, best[0], best[1]); end != kNoJoint) best[2] = end;
    }
    if (roles[2] == "foot") {
        if (best[2] == kNoJoint) best[2] = end_marker(named, rest, best[0], best[1]);
        best[1] = first_fold(named, rest, best[0], best[1]);
    }
    if (best[2] != kNoJoint && named.names[best[0]].ranks != named.names[best[1]].ranks)
        best[1] = first_segment(named, rest, best[1], best[2]);
    const double lower_bone = best[2] == kNoJoint ? 0 : glm::distance(rest[best[1]].position, rest[best[2]].position);
    best[0] = first_segment(named, rest, best[0], best[1], lower_bone);
    return best;
}

Rig limbs_from_names(const Named& named, const std::vector<Affine>& rest) {
    Rig rig;
    for (int s = 0; s < 2; ++s) {
        Side& side = rig.sides[s];
        std::tie(side.upper_leg, side.lower_leg, side.foot) =
            std::tuple_cat(find_limb(named, rest, s, {"upper_leg", "lower_leg", "foot"}));
        std::tie(side.upper_arm, side.lower_arm, side.hand) =
            std::tuple_cat(find_limb(named, rest, s, {"upper_arm", "lower_arm", "hand"}));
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

RoleMap roles_from_vrm(const std::map<std::string, int>& bones) {
    RoleMap roles;
    const auto add = [&](const std::string& role, const std::string& bone) {
        if (bones.contains(bone)) roles[role].push_back(bones.at(bone));
    };
    for (const char* bone : {"hips", "head", "neck", "jaw"}) add(bone, bone);
    for (const char* bone : {"spine", "chest", "upperChest"}) add("spine", bone);
    for (const std::string side : kSideNames) {
        for (const auto& [role, bone] : {std::pair{"_upper_leg", "UpperLeg"},
                                         {"_lower_leg", "LowerLeg"},
                                         {"_foot", "Foot"},
                                         {"_toes", "Toes"},
                                         {"_shoulder", "Shoulder"},
                                         {"_upper_arm", "UpperArm"},
                                         {"_lower_arm", "LowerArm"},
                                         {"_hand", "Hand"},
                                         {"_eye", "Eye"}}) {
            add(side + role, side + bone);
        }
        for (const std::string finger : {"Thumb", "Index", "Middle", "Ring", "Little"}) {
            for (const char* part : {"Metacarpal", "Proximal", "Intermediate", "Distal"}) {
                add(fmt::format("{}_{}", side, lower_case(finger)), fmt::format("{}{}{}", side, finger, part));
            }
        }
    }
    return roles;
}

/// Toes, shoulder, eye and fingers, which are looked for around the limbs and head.
void complete_side(const RigEvidence& evidence, const Named& named, int head, Side& side) {
    const Skeleton& skeleton = named.skeleton;
    if (side.has_leg()) side.toes = find_toes(evidence, named, side);
    if (side.upper_arm == kNoJoint) return;
    const int named_side = named.names[side.upper_arm].side;
    side.shoulder = named.best("shoulder", named_side, [&](int j) { return is_ancestor(skeleton, j, side.upper_arm); });
    const int above = skeleton[side.upper_arm].parent;
    if (side.shoulder == kNoJoint && head != kNoJoint && above != common_ancestor(skeleton, side.upper_arm, head))
        side.shoulder = above;
    side.eye = named.best("eye", named_side, [&](int j) { return is_ancestor(skeleton, head, j); });
    if (side.hand != kNoJoint) find_fingers(named, evidence.rest, side);
}

/// Swaps left and right if the evidence is against them, and says so if that is against the names or a close call.
void settle_sides(const RigEvidence& evidence, const Named& named, bool by_name, Rig& rig, Notes& notes) {
    const double shown = weigh_facing(evidence, rig) + (by_name ? kSideNamesWeight : 0);
    if (shown < 0) std::swap(rig.sides[0], rig.sides[1]);
    const std::string left = joint_label(named.skeleton, rig.sides[0].upper_leg);
    if (by_name && shown < 0) {
        notes.warn(
            "by its feet, face and motion, \"{}\" is on the character's left, against its name; the sides follow the "
            "shape, and source.rig can set them",
            left);
    } else if (std::abs(shown) < kCloseEvidence) {
        notes.warn(
            "{} which way the character faces; if \"{}\" is not its left thigh, set the legs and arms in source.rig",
            by_name ? "its names and its shape disagree about" : "little shows", left);
    }
}

/// How much of a body a reading of the shape explains: a point each for legs, arms, a head, feet that are its lowest
/// joints, and skinned feet that were found though they hang from controls.
int completeness(const RigEvidence& evidence, const Named& named, const Rig& rig, const Rig& rival) {
    if (!rig.has_legs()) return 0;
    const Side& left = rig.sides[0];
    const auto ankles = [&](const Rig& own) { return middle_of(evidence.rest, own, &Side::foot).y; };
    const double leg = glm::distance(evidence.rest[left.upper_leg].position, evidence.rest[left.foot].position);
    const bool is_lowest = !rival.has_legs() || ankles(rig) < ankles(rival) + leg / 3;
    const bool has_loose_feet =
        named.weights.own[left.foot] > 0 && !is_ancestor(named.skeleton, left.upper_leg, left.foot);
    return static_cast<int>(std::ranges::count(
        std::array{true, rig.has_upper_arms(), rig.head != kNoJoint, is_lowest, has_loose_feet}, true));
}

/// Whether the limbs mirror each other in the node pose or the bind pose. If not, they may be anything that hangs down.
bool is_ever_mirrored(const RigEvidence& evidence, const Rig& rig) {
    constexpr double kRoughly = 15 * kDegree;
    constexpr double kAsModelled = 5 * kDegree;
    if (stands_evenly(evidence.rest, rig, kPi, kRoughly)) return true;
    const std::optional<std::vector<Affine>> bind = bind_pose(evidence.skeleton, evidence.skins);
    return bind && stands_evenly(stand_like(*bind, evidence.rest, rig), rig, kPi, kAsModelled);
}

/// Fills in what names did not give. Legs are read in two ways, by their proportions and by what stands on the ground,
/// and the reading that explains more is kept.
void complete_from_shape(const RigEvidence& evidence, const Named& named, Rig& rig) {
    const auto add_head = [&](Rig& own) {
        if (own.has_legs() && own.head == kNoJoint) own.head = head_from_shape(evidence, named.names, own);
    };
    Rig standing = rig;
    const bool stands = !rig.has_legs() && legs_from_stance(evidence, named.names, standing);
    limbs_from_shape(evidence.skeleton, evidence.rest, named.names, rig);
    // A clip file's node pose may be one in which legs do not look like legs, so its first clip's frames are tried too.
    for (int eighth = 0; eighth < 8 && !rig.has_legs() && !evidence.clips.empty(); ++eighth) {
        Pose pose(evidence.skeleton, evidence.clips[0]);
        pose.seek(evidence.clips[0].frames / 8 * eighth);
        std::vector<Affine> world(evidence.rest.size());
        for (int j = 0; j < evidence.skeleton.size(); ++j) world[j] = pose.world(j);
        limbs_from_shape(evidence.skeleton, world, named.names, rig);
    }
    add_head(rig);
    if (!stands) return;
    limbs_from_shape(evidence.skeleton, evidence.rest, named.names, standing);
    add_head(standing);
    if (!is_ever_mirrored(evidence, standing)) return;
    if (completeness(evidence, named, standing, rig) > completeness(evidence, named, rig, standing)) rig = standing;
}

int find_hips(const Named& named, const std::vector<Affine>& rest, const Rig& rig) {
    const Skeleton& skeleton = named.skeleton;
    int fork = rig.head;
    if (rig.has_legs()) {
        fork = common_ancestor(skeleton, rig.sides[0].upper_leg, rig.sides[1].upper_leg);
        if (rig.head != kNoJoint && common_ancestor(skeleton, fork, rig.head) != kNoJoint)
            fork = common_ancestor(skeleton, fork, rig.head);
    }
    const int hips = named.best("hips", kCentre,
                                [&](int j) { return fork == kNoJoint || j == fork || is_ancestor(skeleton, j, fork); });
    if (hips != kNoJoint || !rig.has_legs()) return hips;
    if (fork == kNoJoint || skeleton[fork].parent == kNoJoint) return fork;
    if (skeleton[fork].is_bone && !skeleton[skeleton[fork].parent].is_bone) return fork;
    // Thighs may hang from the first joint of the spine, and then lie beside its parent.
    const auto distance = [&](int j) {
        return glm::distance(rest[j].position, middle_of(rest, rig, &Side::upper_leg));
    };
    return distance(skeleton[fork].parent) < distance(fork) / 2 ? skeleton[fork].parent : fork;
}

/// Arms may hang from the neck, which then carries the head itself and lies clearly above them.
bool arms_hang_from_neck(const Named& named, const std::vector<Affine>& rest, const Rig& rig, int chest) {
    if (!rig.has_upper_arms() || chest != named.skeleton[rig.head].parent || !named.names[chest].ranks.empty())
        return false;
    const Vec3 shoulders = middle_of(rest, rig, &Side::upper_arm);
    const Vec3 back = shoulders - rest[rig.hips].position;
    return glm::dot(rest[chest].position - shoulders, back) > 0.05 * glm::dot(back, back);
}

/// The neck starts at a joint so named, or else above the arms.
void find_spine_and_neck(const Named& named, const std::vector<Affine>& rest, Rig& rig) {
    const Skeleton& skeleton = named.skeleton;
    if (rig.head == kNoJoint || rig.hips == kNoJoint) return;
    const int arm = rig.sides[0].upper_arm;
    const int chest = arm == kNoJoint ? kNoJoint : common_ancestor(skeleton, arm, rig.head);
    for (const int j : joints_between(skeleton, common_ancestor(skeleton, rig.hips, rig.head), rig.head)) {
        if (rig.spine.empty() && named.names[j].suggests("hips")) continue;
        const bool above_arms = !rig.spine.empty() && (rig.spine.back() == chest ||
                                                       (j == chest && arms_hang_from_neck(named, rest, rig, chest)));
        (!rig.neck.empty() || above_arms || named.names[j].suggests("neck") ? rig.neck : rig.spine).push_back(j);
    }
}

int find_root(const Named& named, const std::vector<Affine>& rest, const Rig& rig) {
    const Skeleton& skeleton = named.skeleton;
    if (rig.hips == kNoJoint) return kNoJoint;
    // A joint that sits at the hips moves them, whatever it is called.
    const Vec3 hips = rest[rig.hips].position;
    const double leg = rig.has_legs() ? glm::distance(hips, rest[rig.sides[0].foot].position) : 0;
    int lowest = kNoJoint;
    for (int j = skeleton[rig.hips].parent; j != kNoJoint; j = skeleton[j].parent) {
        if (glm::distance(rest[j].position, hips) < 0.6 * leg || (rest[j].position.y > hips.y && leg > 0)) continue;
        // An animal's "Body" may lie low, but it sways above paws that hang elsewhere.
        if (rig.quadruped && !is_ancestor(skeleton, j, rig.sides[0].foot)) continue;
        if (named.names[j].suggests("root")) return j;
        if (lowest == kNoJoint) lowest = j;
    }
    return lowest;
}

int find_jaw(const Named& named, int head) {
    return named.best("jaw", kCentre, [&](int j) { return is_ancestor(named.skeleton, head, j); });
}

}  // namespace

Rig find_limbs(const RigEvidence& evidence) {
    const Named named = read_names(evidence);
    Rig rig = limbs_from_names(named, evidence.rest);
    if (!rig.has_legs()) complete_from_shape(evidence, named, rig);
    return rig;
}

Rig detect_rig(const RigEvidence& evidence, const RoleMap& given, Notes& notes) {
    const Named named = read_names(evidence);
    RoleMap fixed = given;
    fixed.merge(roles_from_vrm(evidence.vrm_bones));

    std::optional<Rig> animal =
        evidence.vrm_bones.empty() ? find_quadruped(evidence, named.names, notes) : std::nullopt;
    if (animal && animal->quadruped) {
        animal->jaw = find_jaw(named, animal->head);
        set_roles(*animal, fixed);
        if (!fixed.contains("root")) animal->root = find_root(named, evidence.rest, *animal);
        return *animal;
    }
    Rig rig = limbs_from_names(named, evidence.rest);
    const bool by_name = rig.has_legs();
    if (evidence.vrm_bones.empty()) complete_from_shape(evidence, named, rig);
    if (rig.has_legs() && !animal && !stands_on_two_legs(evidence.skeleton, evidence.rest, rig)) {
        notes.detail("its body does not stand over its legs, so it is not taken for a humanoid");
        rig.sides = {};
    }
    for (Side& side : rig.sides) {
        if (side.hand != kNoJoint && is_ancestor(named.skeleton, side.lower_arm, side.hand) &&
            starts_finger(named, side.hand))
            side.hand = kNoJoint;
    }
    const bool sides_given = fixed.contains("left_upper_leg") || fixed.contains("right_upper_leg");
    if (rig.has_legs() && !(by_name && sides_given)) {
        for (Side& side : rig.sides) complete_side(evidence, named, rig.head, side);
        Notes ignored;
        settle_sides(evidence, named, by_name, rig, sides_given ? ignored : notes);
        if (!by_name && !sides_given)
            notes.note(
                "its joints' names say too little, so the roles come from its shape; `rigbake inspect` shows them");
    }
    // Each step builds on the roles before it, so the fixed ones are set again after each.
    set_roles(rig, fixed);
    for (Side& side : rig.sides) {
        if (fixed.empty() && rig.has_legs()) break;
        side.fingers = {};
        complete_side(evidence, named, rig.head, side);
    }
    rig.jaw = find_jaw(named, rig.head);
    rig.hips = find_hips(named, evidence.rest, rig);
    set_roles(rig, fixed);
    rig.spine.clear();
    rig.neck.clear();
    find_spine_and_neck(named, evidence.rest, rig);
    rig.root = find_root(named, evidence.rest, rig);
    set_roles(rig, fixed);
    return rig;
}

}  // namespace rigbake
