#include "rigbake/body/roles/detect.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/body/rest_pose.hpp"
#include "rigbake/body/roles/collar_bones.hpp"
#include "rigbake/body/roles/detect_shape.hpp"
#include "rigbake/body/roles/digits.hpp"
#include "rigbake/body/roles/facing.hpp"
#include "rigbake/body/roles/head.hpp"
#include "rigbake/body/roles/named_limbs.hpp"
#include "rigbake/body/roles/quadruped.hpp"
#include "rigbake/body/roles/stance.hpp"

namespace rigbake {
namespace {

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
void settle_sides(const RigEvidence& evidence, const Named& named, Rig& rig, Notes& notes) {
    // A name may give its side though it gives no role, as "Bone_L.001" does.
    const auto named_side = [&](std::size_t s) { return named.names[rig.sides.at(s).upper_leg].side; };
    if (named_side(0) == 1 && named_side(1) == 0) std::swap(rig.sides[0], rig.sides[1]);
    const bool by_name = named_side(0) == 0 && named_side(1) == 1;
    const Vec3 across = evidence.rest[rig.sides[0].upper_leg].position - evidence.rest[rig.sides[1].upper_leg].position;
    const bool as_on_screen = by_name && evidence.vrm_bones.empty() && angle_between(across, -kLeft) < kPi / 4;
    const double by_shape = weigh_facing(evidence, rig);
    double shown = by_shape + (as_on_screen ? kScreenSideNamesWeight : (by_name ? kSideNamesWeight : 0));
    if (!by_name && std::abs(shown) < kCloseEvidence) shown += weigh_face_parts(evidence, rig);
    if (shown < 0) std::swap(rig.sides[0], rig.sides[1]);
    const std::string left = joint_label(named.skeleton, rig.sides[0].upper_leg);
    if (by_name && shown < 0) {
        notes.warn(
            "by its feet, face and motion, \"{}\" is on the character's left, against its name; the sides follow the "
            "shape, and source.rig can set them",
            left);
    } else if (std::abs(shown) < kCloseEvidence || (as_on_screen && by_shape < 0)) {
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

/// Whether the body's own skin reaches well below the legs', as a robe does below the arms of a body that has no legs.
bool hangs_in_the_air(const RigEvidence& evidence, const Rig& rig) {
    constexpr double kWellBelow = 0.4;  // Of the leg.
    const auto lowest = [&](int top) {
        double low = 1e30;
        for (const Vec3& point : skin_under(evidence.skeleton, evidence.skins, evidence.rest, top))
            low = std::min(low, point.y);
        return low;
    };
    const auto& [left, right] = rig.sides;
    const double leg = glm::distance(evidence.rest[left.upper_leg].position, evidence.rest[left.foot].position);
    const double soles = std::min(lowest(left.upper_leg), evidence.rest[left.foot].position.y);
    return lowest(common_ancestor(evidence.skeleton, left.upper_leg, right.upper_leg)) < soles - kWellBelow * leg;
}

/// Whether what the shape gives as a leg is named as something else: a part of an arm, or a skirt.
bool has_false_leg(const Skeleton& skeleton, const Rig& rig, const Rig& from_names) {
    return std::ranges::any_of(rig.sides, [&](const Side& side) {
        const auto holds_knee = [&](const Side& arm) { return is_ancestor(skeleton, arm.upper_arm, side.lower_leg); };
        return std::ranges::any_of(from_names.sides, holds_knee) ||
               (rig.head != kNoJoint && names_drapery(skeleton[side.lower_leg].name, skeleton[rig.head].name));
    });
}

/// Fills in what names did not give. Legs are read in two ways, by their proportions and by what stands on the ground,
/// and the reading that explains more is kept.
void complete_from_shape(const RigEvidence& evidence, const Named& named, Rig& rig, Notes& notes) {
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
    // A large foot may be as long as a shin, and the marker at its end is then no ankle.
    const auto ends_in_marker = [&](const Side& side) {
        return side.has_leg() && !named.moves_skin(side.foot) && side.lower_leg == standing.sides[0].foot;
    };
    if (std::ranges::any_of(rig.sides, ends_in_marker)) rig.sides = {};
    const int lead = completeness(evidence, named, standing, rig) - completeness(evidence, named, rig, standing);
    const auto shares_a_leg = [&](const Side& side) {
        const int knee = standing.sides[0].lower_leg;
        return side.upper_leg == knee || is_ancestor(named.skeleton, side.upper_leg, knee) ||
               is_ancestor(named.skeleton, knee, side.upper_leg);
    };
    if (lead == 0 && std::ranges::none_of(rig.sides, shares_a_leg)) {
        notes.warn(R"("{}" is taken for a thigh, but "{}" fits as well; if that is wrong, set the legs in source.rig)",
                   joint_label(named.skeleton, rig.sides[0].upper_leg),
                   joint_label(named.skeleton, standing.sides[0].upper_leg));
    }
    if (lead > 0) rig = standing;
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
    const int base = common_ancestor(skeleton, rig.hips, rig.head);
    if (base == rig.head) return;  // What carries a tree that starts at the head is no neck.
    // A tree that starts at the chest has no back between that and the head.
    const auto starts_at_shoulders = [&](int j) {
        constexpr double kNearlyUp = 0.8;  // Of the way from the thighs to the shoulders.
        if (chest != base || named.names[j].is_trunk || !rig.has_legs() || !rig.has_upper_arms()) return false;
        const Vec3 thighs = middle_of(rest, rig, &Side::upper_leg);
        const Vec3 back = middle_of(rest, rig, &Side::upper_arm) - thighs;
        return glm::dot(rest[j].position - thighs, back) > kNearlyUp * glm::dot(back, back);
    };
    for (const int j : joints_between(skeleton, base, rig.head)) {
        if (rig.spine.empty() && named.names[j].suggests("hips")) continue;
        const bool above_arms = rig.spine.empty() ? starts_at_shoulders(j)
                                                  : rig.spine.back() == chest ||
                                                        (j == chest && arms_hang_from_neck(named, rest, rig, chest));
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

/// Bones keep their lengths in any pose, so a limb whose bones are unlike the other's has been misread.
void check_pairs_alike(const RigEvidence& evidence, const Rig& rig, Notes& notes) {
    constexpr double kLeastRatio = 0.6;
    if (!rig.has_legs()) return;
    for (const auto& [top, next] :
         {std::pair{&Side::upper_leg, &Side::lower_leg}, {&Side::upper_arm, &Side::lower_arm}}) {
        const auto& [left, right] = rig.sides;
        if (std::min({left.*top, left.*next, right.*top, right.*next}) == kNoJoint) continue;
        const double a = glm::distance(evidence.rest[left.*top].position, evidence.rest[left.*next].position);
        const double b = glm::distance(evidence.rest[right.*top].position, evidence.rest[right.*next].position);
        if (std::min(a, b) >= kLeastRatio * std::max(a, b)) continue;
        notes.warn(
            R"("{}" and "{}" are taken for a pair, but differ in length; if that is wrong, set them in source.rig)",
            joint_label(evidence.skeleton, left.*top), joint_label(evidence.skeleton, right.*top));
    }
}

/// A head that no name shows is in doubt when the bone after it has about as much skin, or the one before it does on a
/// rig that is `nameless` throughout.
void check_head(const Named& named, const Rig& rig, bool nameless, Notes& notes) {
    constexpr double kLikeSkin = 0.7;
    if (rig.head == kNoJoint || named.names[rig.head].suggests("head")) return;
    std::vector<int> rivals = children_of(named.skeleton, rig.head);
    if (rivals.size() > 1) rivals.clear();
    if (nameless && !rig.neck.empty()) rivals.push_back(rig.neck.back());
    for (const int rival : rivals) {
        const auto [less, more] = std::minmax({named.weights.own[rival], named.weights.own[rig.head]});
        if (less <= kLikeSkin * more || !named.names[rival].ranks.empty() || named.names[rival].is_helper) continue;
        notes.warn(R"("{}" is taken for the head, but "{}" fits as well; if that is wrong, set it in source.rig)",
                   joint_label(named.skeleton, rig.head), joint_label(named.skeleton, rival));
        return;
    }
}

int find_jaw(const Named& named, int head) {
    return named.best("jaw", kCentre, [&](int j) { return is_ancestor(named.skeleton, head, j); });
}

}  // namespace

Rig find_limbs(const RigEvidence& evidence) {
    const Named named = read_names(evidence);
    Notes ignored;
    Rig rig = limbs_from_names(evidence, named, ignored);
    if (!rig.has_legs()) complete_from_shape(evidence, named, rig, ignored);
    return rig;
}

Rig detect_rig(const RigEvidence& evidence, const RoleMap& given, Notes& notes) {
    const Named named = read_names(evidence);
    RoleMap fixed = given;
    fixed.merge(roles_from_vrm(evidence.vrm_bones));
    const bool limbs_given = std::ranges::any_of(
        fixed, [](const auto& role) { return role.first.ends_with("_leg") || role.first.ends_with("_arm"); });

    std::optional<Rig> animal = evidence.vrm_bones.empty() ? find_quadruped(evidence, named, notes) : std::nullopt;
    if (animal && animal->quadruped) {
        animal->jaw = find_jaw(named, animal->head);
        if (!limbs_given) check_pairs_alike(evidence, *animal, notes);
        set_roles(*animal, fixed);
        if (!fixed.contains("root")) animal->root = find_root(named, evidence.rest, *animal);
        return *animal;
    }
    Notes doubts;
    Rig rig = limbs_from_names(evidence, named, doubts);
    const bool by_name = rig.has_legs();
    const Rig from_names = rig;
    if (evidence.vrm_bones.empty()) complete_from_shape(evidence, named, rig, doubts);
    if (rig.has_legs() && !by_name && has_false_leg(named.skeleton, rig, from_names)) rig = from_names;
    const auto has_no_length = [&](const Side& side) {
        return evidence.rest[side.upper_leg].position == evidence.rest[side.foot].position;
    };
    if (rig.has_legs() && std::ranges::any_of(rig.sides, has_no_length)) {
        notes.warn("its legs have no length, so they are not taken for legs; export it with its joints' offsets");
        rig.sides = {};
    }
    if (rig.has_legs() && !animal && !stands_on_two_legs(evidence.skeleton, evidence.rest, rig)) {
        notes.detail("its body does not stand over its legs, so it is not taken for a humanoid");
        rig.sides = {};
    }
    if (rig.has_legs() && !by_name && !rig.has_upper_arms() && hangs_in_the_air(evidence, rig)) {
        notes.detail("its only limbs end far above the lowest of its skin, so they are not taken for legs");
        rig.sides = {};
        rig.head = from_names.head;
    }
    if (rig.has_legs()) settle_collar_bones(evidence, named, rig, doubts);
    for (Side& side : rig.sides) {
        if (side.hand != kNoJoint && is_ancestor(named.skeleton, side.lower_arm, side.hand) &&
            starts_finger(named, side.hand))
            side.hand = kNoJoint;
    }
    const bool sides_given = fixed.contains("left_upper_leg") || fixed.contains("right_upper_leg");
    if (rig.has_legs() && !(by_name && sides_given)) {
        for (Side& side : rig.sides) complete_side(evidence, named, rig.head, side);
        // A joint that is said to be no toes does not show which way the body faces either.
        if (const auto toes = fixed.find("left_toes"); toes != fixed.end() && toes->second.empty())
            rig.sides[0].toes = rig.sides[1].toes = kNoJoint;
        Notes ignored;
        settle_sides(evidence, named, rig, sides_given ? ignored : notes);
        const auto has_knee = [&](const Side& side) { return side.lower_leg == from_names.sides[0].lower_leg; };
        if (!sides_given && std::ranges::none_of(rig.sides, has_knee))
            notes.note(
                "its joints' names say too little, so the roles come from its shape; `rigbake inspect` shows them");
    }
    check_pairs_alike(evidence, rig, doubts);
    if (rig.has_legs() && !limbs_given) notes.append(doubts);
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
    if (rig.has_legs() && !fixed.contains("head")) check_head(named, rig, !by_name, notes);
    rig.root = find_root(named, evidence.rest, rig);
    set_roles(rig, fixed);
    return rig;
}

}  // namespace rigbake
