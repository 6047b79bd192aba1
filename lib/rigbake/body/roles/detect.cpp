#include "rigbake/body/roles/detect.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/body/roles/detect_shape.hpp"
#include "rigbake/body/roles/names.hpp"
#include "rigbake/body/roles/quadruped.hpp"
#include "rigbake/body/skin_weights.hpp"

namespace rigbake {
namespace {

struct Named {
    const Skeleton& skeleton;
    std::vector<NameReading> names;
    SkinWeights weights;

    [[nodiscard]] bool moves_skin(int joint) const { return !weights.any || weights.below[joint] > 0; }
    /// Lower is better. A mesh is often named after the body part that it shows, and a control after the one that it
    /// drives.
    [[nodiscard]] int cost(int joint, const std::string& role) const {
        return names[joint].ranks.at(role) + (skeleton[joint].is_bone ? 0 : (skeleton[joint].has_mesh ? 40 : 20)) +
               (moves_skin(joint) ? 0 : 30);
    }
    [[nodiscard]] std::vector<int> candidates(const std::string& role, int side) const {
        constexpr std::size_t kMost = 24;  // Triples of them are tried.
        std::vector<int> found;
        for (int j = 0; j < skeleton.size(); ++j) {
            if (names[j].side == side && names[j].suggests(role)) found.push_back(j);
        }
        std::stable_partition(found.begin(), found.end(), [&](int j) { return moves_skin(j); });
        found.resize(std::min(found.size(), kMost));
        return found;
    }
    /// The best-named joint that `fits`; of equals, the first.
    template <class Fits>
    [[nodiscard]] int best(const std::string& role, int side, Fits fits) const {
        int result = kNoJoint;
        for (const int j : candidates(role, side)) {
            if (fits(j) && (result == kNoJoint || cost(j, role) < cost(result, role))) result = j;
        }
        return result;
    }
};

Named read_names(const RigEvidence& evidence) {
    Named named{evidence.skeleton, {}, weigh_joints(evidence.skeleton, evidence.skins)};
    for (const Joint& joint : evidence.skeleton.joints) named.names.push_back(read_joint_name(joint.name));
    return named;
}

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
                    (end == lower || is_ancestor(skeleton, end, lower) || are_halves(named, rest, upper, lower, end)))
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
    for (const char* bone : {"hips", "head", "neck"}) add(bone, bone);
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

/// The joint under the foot that lies farthest from it, unless it only marks the foot's end.
int find_toes(const Named& named, const std::vector<Affine>& rest, const Side& side) {
    const Skeleton& skeleton = named.skeleton;
    for (const int s : {0, 1, kCentre}) {
        const int toes = named.best("toes", s, [&](int j) {
            return is_ancestor(skeleton, side.foot, j) && glm::distance(rest[j].position, rest[side.foot].position) > 0;
        });
        if (toes != kNoJoint) return toes;
    }
    int farthest = kNoJoint;
    double distance = 0.05 * glm::distance(rest[side.lower_leg].position, rest[side.foot].position);
    for (const int child : children_of(skeleton, side.foot)) {
        const double d = glm::distance(rest[child].position, rest[side.foot].position);
        const bool is_heel = lower_case(skeleton[child].name).find("heel") != std::string::npos;
        if (named.names[child].is_helper || skeleton[child].has_mesh || is_heel || d <= distance) continue;
        farthest = child;
        distance = d;
    }
    return farthest;
}

/// The first three joints of the longest chain that is named for a finger. Correctives beside it share its name.
std::vector<int> find_finger(const Named& named, const std::vector<Affine>& rest, int hand, std::size_t index) {
    constexpr std::size_t kPhalanges = 3;
    std::vector<int> longest;
    const std::string name = kFingerNames.at(index);
    for (int j = hand + 1; j < named.skeleton.size() && hand != kNoJoint; ++j) {
        if (!named.names[j].suggests(name) || !is_ancestor(named.skeleton, hand, j)) continue;
        std::vector<int> chain = joints_between(named.skeleton, hand, j);
        chain.push_back(j);
        std::erase_if(chain, [&](int joint) { return !named.names[joint].suggests(name); });
        if (chain.size() > longest.size()) longest = std::move(chain);
    }
    const auto distance = [&](int a, int b) { return glm::distance(rest[a].position, rest[b].position); };
    // A bone of the palm starts near the wrist, and may be named for its finger.
    if (index > 0 && longest.size() > kPhalanges && distance(hand, longest[0]) < distance(longest[0], longest[1]))
        longest.erase(longest.begin());
    while (longest.size() > kPhalanges) longest.pop_back();
    return longest;
}

/// Digits are numbered from either edge of a hand. The thumb is the one that starts nearest to the wrist.
void order_digits(const Skeleton& skeleton, const std::vector<Affine>& rest, Side& side) {
    auto& fingers = side.fingers;
    if (fingers[0].empty() || lower_case(skeleton[fingers[0][0]].name).find("digit") == std::string::npos) return;
    const std::ptrdiff_t count = std::ranges::find_if(fingers, &std::vector<int>::empty) - fingers.begin();
    const auto from_wrist = [&](const std::vector<int>& finger) {
        return glm::distance(rest[finger[0]].position, rest[side.hand].position);
    };
    const auto first = fingers.begin();
    if (from_wrist(first[count - 1]) < from_wrist(fingers[0])) std::reverse(first, first + count);
}

/// Toes, shoulder, eye and fingers, which are looked for around the limbs and head.
void complete_side(const Named& named, const std::vector<Affine>& rest, int head, Side& side) {
    const Skeleton& skeleton = named.skeleton;
    if (side.has_leg()) side.toes = find_toes(named, rest, side);
    if (side.upper_arm == kNoJoint) return;
    const int named_side = named.names[side.upper_arm].side;
    side.shoulder = named.best("shoulder", named_side, [&](int j) { return is_ancestor(skeleton, j, side.upper_arm); });
    const int above = skeleton[side.upper_arm].parent;
    if (side.shoulder == kNoJoint && head != kNoJoint && above != common_ancestor(skeleton, side.upper_arm, head))
        side.shoulder = above;
    side.eye = named.best("eye", named_side, [&](int j) { return is_ancestor(skeleton, head, j); });
    for (std::size_t f = 0; f < kFingerNames.size(); ++f) side.fingers[f] = find_finger(named, rest, side.hand, f);
    order_digits(skeleton, rest, side);
}

/// Wings, and a head that is carried well ahead of the legs. A penguin stands upright, and is a humanoid.
bool is_bird(const Skeleton& skeleton, const std::vector<Affine>& rest, const Rig& rig) {
    constexpr double kLeastLean = 30 * kDegree;
    return rig.has_upper_arms() && rig.head != kNoJoint &&
           lower_case(skeleton[rig.sides[0].upper_arm].name).find("wing") != std::string::npos &&
           angle_between(rest[rig.head].position - middle_of(rest, rig, &Side::upper_leg), kUp) > kLeastLean;
}

/// Above 0 when knees and toes point the way that the rig's left and right imply. In leg lengths.
double facing_agreement(const RigEvidence& evidence, const Rig& rig) {
    const auto in_pose = [&](auto position) {
        const Vec3 left = position(rig.sides[0].upper_leg) - position(rig.sides[1].upper_leg);
        double knees = 0;
        double toes = 0;
        for (const Side& side : rig.sides) {
            const Vec3 leg = position(side.upper_leg) - position(side.foot);
            const Vec3 forward = unit_or(glm::cross(left, leg), Vec3(0)) / std::max(glm::length(leg), 1e-12);
            knees += glm::dot(position(side.lower_leg) - position(side.foot), forward);
            if (side.toes != kNoJoint) toes += glm::dot(position(side.toes) - position(side.foot), forward);
        }
        // Knees may be built to bend backwards, so toes that clearly point one way outvote them.
        const bool toes_decide = std::abs(toes) > 0.12 && toes * knees < 0;
        return (toes_decide && !evidence.skins.meshes.empty() ? toes : knees + toes) / 2;
    };
    double in_clips = 0;
    int samples = 0;
    for (const Clip& clip : evidence.clips) {
        Pose pose(evidence.skeleton, clip);
        for (int frame = 0; frame < clip.frames && samples < 100; frame += clip.frames / 8 + 1, ++samples) {
            pose.seek(frame);
            in_clips += in_pose([&](int j) { return pose.position(j); });
        }
    }
    return in_pose([&](int j) { return evidence.rest[j].position; }) + in_clips / std::max(samples, 1);
}

/// A clip file's node pose may be one in which legs do not look like legs, so its first clip's frames are tried too.
void complete_from_shape(const RigEvidence& evidence, const Named& named, Rig& rig) {
    limbs_from_shape(evidence.skeleton, evidence.rest, named.names, rig);
    for (int eighth = 0; eighth < 8 && !rig.has_legs() && !evidence.clips.empty(); ++eighth) {
        Pose pose(evidence.skeleton, evidence.clips[0]);
        pose.seek(evidence.clips[0].frames / 8 * eighth);
        std::vector<Affine> world(evidence.rest.size());
        for (int j = 0; j < evidence.skeleton.size(); ++j) world[j] = pose.world(j);
        limbs_from_shape(evidence.skeleton, world, named.names, rig);
    }
    if (rig.has_legs() && rig.head == kNoJoint) rig.head = head_from_shape(evidence, named.names, rig);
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

    std::optional<Rig> animal = evidence.vrm_bones.empty() ? find_quadruped(evidence, named.names) : std::nullopt;
    if (animal && animal->quadruped) {
        set_roles(*animal, fixed);
        if (!fixed.contains("root")) animal->root = find_root(named, evidence.rest, *animal);
        return *animal;
    }
    Rig rig = limbs_from_names(named, evidence.rest);
    const bool by_name = rig.has_legs();
    if (evidence.vrm_bones.empty()) complete_from_shape(evidence, named, rig);
    if (rig.has_legs() && !animal &&
        (!stands_on_two_legs(evidence.skeleton, evidence.rest, rig) ||
         is_bird(evidence.skeleton, evidence.rest, rig))) {
        notes.detail("its body does not stand over its legs, so it is not taken for a humanoid");
        rig.sides = {};
    }
    if (rig.has_legs()) {
        Rig with_toes = rig;
        for (Side& side : with_toes.sides) side.toes = find_toes(named, evidence.rest, side);
        const double agreement = facing_agreement(evidence, with_toes);
        const bool sides_given = fixed.contains("left_upper_leg") || fixed.contains("right_upper_leg");
        if (agreement < (by_name ? -0.03 : 0) && !(by_name && sides_given)) {
            std::swap(rig.sides[0], rig.sides[1]);
            if (by_name) {
                notes.warn(
                    "by its knees and toes, \"{}\" is on the character's left, against its name; the sides follow the "
                    "shape, and source.rig can set them",
                    evidence.skeleton[rig.sides[0].upper_leg].name);
            }
        }
        if (!by_name && !sides_given)
            notes.note(
                "its joints' names say too little, so the roles come from its shape; `rigbake inspect` shows them");
        if (!by_name && !sides_given && std::abs(agreement) < 0.01) {
            notes.warn(
                "nothing shows which way the character faces; if \"{}\" is not its left thigh, set the legs and arms "
                "in source.rig",
                joint_label(evidence.skeleton, rig.sides[0].upper_leg));
        }
    }
    // Each step builds on the roles before it, so the fixed ones are set again after each.
    set_roles(rig, fixed);
    for (Side& side : rig.sides) complete_side(named, evidence.rest, rig.head, side);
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
