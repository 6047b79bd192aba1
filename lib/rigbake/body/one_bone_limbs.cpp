#include "rigbake/body/one_bone_limbs.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/body/bone_ends.hpp"
#include "rigbake/body/hierarchy.hpp"
#include "rigbake/body/rest_pose.hpp"
#include "rigbake/body/roles/names.hpp"
#include "rigbake/body/roles/skinned_bones.hpp"
#include "rigbake/body/roles/stance.hpp"
#include "rigbake/body/skin_weights.hpp"
#include "rigbake/body/stumps.hpp"

namespace rigbake {
namespace {

/// A bone that is a whole leg is within this of vertical.
constexpr double kPlumbLeg = 30 * kDegree;

/// A file of rigid parts may mark no bones. If it names a head, its groups and named parts stand for them.
Character with_parts_as_bones(Character character) {
    std::vector<Joint>& joints = character.skeleton.joints;
    if (character.rig.head == kNoJoint || std::ranges::any_of(joints, &Joint::is_bone)) return character;
    for (Joint& joint : joints) {
        if (joint.parent == kNoJoint) continue;
        const NameReading name = read_joint_name(joint.name);
        joints[joint.parent].is_bone = true;
        joint.is_bone =
            (name.is_trunk || !name.ranks.empty()) && name.ranks != read_joint_name(joints[joint.parent].name).ranks;
    }
    return character;
}

bool names_limb_end(const NameReading& name) {
    return name.suggests("foot") || name.suggests("hand");
}

bool names_girdle(const NameReading& name) {
    return name.suggests("shoulder") || name.suggests("hips");
}

/// Of the children that are not mere meshes, the one farthest from `joint`.
int farthest_child(const Character& character, int joint) {
    std::vector<int> children = children_of(character.skeleton, joint);
    std::erase_if(children, [&](int j) { return character.skeleton[j].has_mesh && !character.skeleton[j].is_bone; });
    if (children.empty()) return kNoJoint;
    return std::ranges::max(
        children, {}, [&](int j) { return glm::distance(character.rest[j].position, character.rest[joint].position); });
}

/// If `joint` hangs from a pelvic or collar bone, the joints that hang from the other: two such bones start together.
std::vector<int> across_girdle(const Character& character, int joint) {
    const int girdle = character.skeleton[joint].parent;
    const int trunk = character.skeleton[girdle].parent;
    if (trunk == kNoJoint) return {};
    std::vector<int> found;
    for (const int other : children_of(character.skeleton, trunk)) {
        if (other == girdle || !start_together(character, girdle, other, joint)) continue;
        for (const int child : children_of(character.skeleton, other)) found.push_back(child);
    }
    return found;
}

/// Whether a bone runs straight down to its only child, which lies on the ground. That is a foot, and no knee.
bool stands_on_child(const Character& character, const SkinWeights& weights, int bone) {
    const std::vector<int> children = children_of(character.skeleton, bone);
    if (children.size() != 1) return false;
    const Vec3 top = character.rest[bone].position;
    const Vec3 end = character.rest[children[0]].position;
    if (angle_between(end - top, -kUp) > kPlumbLeg) return false;
    const auto is_near = [&](double ground) { return end.y - ground < kPawHeight * (top.y - ground); };
    for (int j = 0; j < character.skeleton.size(); ++j) {
        if (weights.own[j] > 0 && !is_near(std::min(character.rest[j].position.y, end.y))) return false;
    }
    return std::ranges::all_of(skin_under(character.skeleton, *character.skin, character.rest, children[0]),
                               [&](const Vec3& point) { return is_near(std::min(point.y, end.y)); });
}

/// The feet and hands of a body whose only other skin is on its trunk and head. None unless it has both feet.
std::vector<OneBoneLimb> find_floating_ends(const Character& character, const std::vector<NameReading>& names,
                                            const SkinWeights& weights) {
    constexpr double kShoulderShare = 0.4;  // Of the way from the base of the head to a hand.
    const Skeleton& skeleton = character.skeleton;
    const int head = character.rig.head;
    const std::optional<std::vector<Affine>> bind = bind_pose(skeleton, *character.skin);
    if (head == kNoJoint || skeleton[head].parent == kNoJoint || !bind) return {};
    const int chest = skeleton[head].parent;
    int hips = chest;
    while (skeleton[hips].parent != kNoJoint && weights.own[skeleton[hips].parent] > 0) hips = skeleton[hips].parent;
    const auto at = [&](int joint) { return (*bind)[joint].position; };
    const Vec3 up = unit_or(at(head) - at(hips), kUp);
    std::vector<OneBoneLimb> limbs;
    int feet = 0;
    for (int j = 0; j < skeleton.size(); ++j) {
        const NameReading& name = names[j];
        if (weights.own[j] == 0 || name.side == kCentre) continue;
        if (name.suggests("upper_leg") || name.suggests("lower_leg")) return {};
        if (!names_limb_end(name) || (skeleton[j].parent != kNoJoint && names[skeleton[j].parent].side != kCentre))
            continue;
        const bool is_foot = name.suggests("foot");
        const Vec3 top = is_foot ? at(j) + up * glm::dot(at(hips) - at(j), up)
                                 : at(head) + reject(at(j) - at(head), up) * kShoulderShare;
        if (is_foot && glm::dot(top - at(j), up) < 0.1 * glm::distance(at(head), at(j))) return {};
        const int trunk = is_foot ? hips : chest;
        limbs.push_back({trunk, j, inverse((*bind)[trunk]) * at(j), inverse((*bind)[trunk]) * top});
        feet += is_foot ? 1 : 0;
    }
    return feet == 2 ? limbs : std::vector<OneBoneLimb>();
}

/// A round body may stand on two shoes, with no legs and no names. Each is then a foot on a limb that is not there.
std::vector<OneBoneLimb> find_shoes(const Character& character, const SkinWeights& weights) {
    constexpr double kLegHeight = 0.25;  // Of the body's. A shoe is lower.
    constexpr double kLikeSkin = 0.6;
    if (!weights.any || std::ranges::any_of(character.skeleton.joints, names_wing, &Joint::name)) return {};
    std::vector<SkinnedBone> bones = skinned_bones(character, weights);
    const double ground = std::ranges::min(bones, {}, [](const SkinnedBone& bone) { return bone.low.y; }).low.y;
    const double leg =
        kLegHeight * (std::ranges::max(bones, {}, [](const SkinnedBone& bone) { return bone.high.y; }).high.y - ground);
    const auto is_shoe = [&](const SkinnedBone& bone) {
        return weights.below[bone.joint] == weights.own[bone.joint] && bone.centre.y < ground + leg / 3 &&
               bone.low.y < ground + kPawHeight * leg && bone.name.ranks.empty();
    };
    std::vector<SkinnedBone> shoes;
    std::ranges::copy_if(bones, std::back_inserter(shoes), is_shoe);
    std::erase_if(bones, is_shoe);
    if (shoes.size() != 2) return {};
    const auto [less, more] = std::minmax(shoes[0].weight, shoes[1].weight);
    const Vec3 between = (shoes[0].centre + shoes[1].centre) / 2.0;
    const Vec3 across = shoes[0].centre - shoes[1].centre;
    // The hips are the first bone that has skin, and stand over the shoes.
    const SkinnedBone& hips = bones[0];
    if (less < kLikeSkin * more || glm::length(flattened(hips.head - between)) > glm::length(flattened(across)) / 2)
        return {};
    std::vector<OneBoneLimb> limbs;
    for (const SkinnedBone& shoe : shoes) {
        // Its ankle is beside the middle of the body, so a shoe that sticks out shows which way that faces.
        const Vec3 ankle = shoe.centre - reject(flattened(shoe.centre - hips.head), unit_or(flattened(across), kLeft));
        const Affine to_hips = inverse(character.rest[hips.joint]);
        limbs.push_back(
            {hips.joint, shoe.joint, to_hips * ankle, to_hips * Vec3(ankle.x, ground + leg, ankle.z), true});
    }
    return limbs;
}

/// A leg may be one bone that starts at its paw, with all of its skin above. It is then a foot on a limb that is not
/// there, which starts at the top of that skin, on the nearest bone of the trunk.
void stand_on_paws(const Character& character, const SkinWeights& weights, std::vector<OneBoneLimb>& limbs) {
    const auto reach = [&](const OneBoneLimb& limb) { return character.rest[limb.bone].basis * limb.tip; };
    const auto rises = [&](const OneBoneLimb& limb) { return angle_between(reach(limb), kUp) < kPlumbLeg; };
    if (std::ranges::none_of(limbs, rises)) return;
    std::vector<SkinnedBone> trunk = skinned_bones(character, weights);
    const double ground = std::ranges::min(trunk, {}, [](const SkinnedBone& bone) { return bone.low.y; }).low.y;
    std::erase_if(trunk, [&](const SkinnedBone& bone) {
        return bone.name.suggests("head") || std::ranges::find(limbs, bone.joint, &OneBoneLimb::bone) != limbs.end();
    });
    for (OneBoneLimb& limb : limbs) {
        const Vec3 paw = character.rest[limb.bone].position;
        if (trunk.empty() || !rises(limb) || paw.y - ground > kPawHeight * reach(limb).y) continue;
        const Vec3 top = paw + reach(limb);
        const int carrier =
            std::ranges::min(trunk, {}, [&](const SkinnedBone& bone) { return bone.distance(top, 0); }).joint;
        const Affine to_carrier = inverse(character.rest[carrier]);
        limb = {carrier, limb.bone, to_carrier * paw, to_carrier * top};
    }
}

}  // namespace

bool start_together(const Character& character, int bone, int other, int end) {
    const auto from_start = [&](int joint) {
        return glm::distance(character.rest[joint].position, character.rest[bone].position);
    };
    return from_start(other) < 0.1 * from_start(end);
}

std::vector<OneBoneLimb> find_one_bone_limbs(const Character& character) {
    constexpr double kLikeSkin = 0.6;
    const Character marked = with_parts_as_bones(character);
    const Skeleton& skeleton = marked.skeleton;
    const SkinWeights weights = weigh_joints(skeleton, *marked.skin);
    std::vector<NameReading> names;
    for (const Joint& joint : skeleton.joints) names.push_back(read_joint_name(joint.name));
    const bool has_legs = anatomical(character).rig.has_legs();
    if (!has_legs) {
        if (std::vector<OneBoneLimb> floating = find_floating_ends(marked, names, weights); !floating.empty())
            return floating;
    }
    const auto stands = [&](int j) { return names[j].ranks.empty() && stands_on_child(marked, weights, j); };
    const auto is_lone = [&](int j) {
        // A leg may be only a foot that floats at the end of a bare bone.
        const bool has_skin = weights.own[j] > 0 || (weights.below[j] > 0 && names[j].suggests("upper_leg"));
        return has_skin && skeleton[j].parent != kNoJoint &&
               std::ranges::all_of(children_of(skeleton, j), [&](int child) {
                   return weights.below[child] == 0 || names_limb_end(names[child]) || names[child].is_finger() ||
                          stands(j);
               });
    };
    // Two limbs are read alike, though only one may have a name for its hand.
    const auto has_longer_twin = [&](int j) {
        for (int twin = 0; twin < skeleton.size(); ++twin) {
            if (names[twin].side == 1 - names[j].side && names[twin].ranks == names[j].ranks && weights.own[twin] > 0 &&
                !is_lone(twin))
                return true;
        }
        return false;
    };
    const auto is_limb = [&](int j) {
        const NameReading& name = names[j];
        const NameReading& above = names[skeleton[j].parent];
        // Where there are no jointed legs, a "Shoulder" with no arm below it is the arm.
        const bool is_named = (name.suggests("upper_leg") && !names_girdle(name)) ||
                              (name.suggests("upper_arm") && (!names_girdle(name) || !has_legs));
        const auto is_twin = [&](int twin) {
            const auto [less, more] = std::minmax({weights.below[twin], weights.below[j]});
            return twin != j && less > kLikeSkin * more && is_lone(twin);
        };
        if (is_named && name.side != kCentre) {
            if (names_girdle(above) && above.side != kCentre) return !has_longer_twin(j);
            return above.side == kCentre || std::ranges::any_of(across_girdle(marked, j), [&](int twin) {
                       return names[twin].side != name.side && is_twin(twin);
                   });
        }
        if (!is_named && !name.ranks.empty() && !(names_limb_end(name) && above.side == kCentre)) return false;
        if (std::ranges::any_of(across_girdle(marked, j), is_twin)) return true;
        return (!has_legs || stands(j)) && std::ranges::any_of(children_of(skeleton, skeleton[j].parent), is_twin);
    };
    const std::vector<Joint> skin_ends = find_bone_ends(marked);
    std::vector<OneBoneLimb> limbs;
    for (int j = 0; j < skeleton.size(); ++j) {
        if (!is_lone(j) || !is_limb(j)) continue;
        const int end = farthest_child(marked, j);
        const auto skin_end = std::ranges::find(skin_ends, j, &Joint::parent);
        if (end == kNoJoint && skin_end == skin_ends.end()) continue;
        const Vec3 tip = (end != kNoJoint ? skeleton[end] : *skin_end).rest.translation;
        // A "Foot" is a whole leg only if it hangs from the trunk as one does. A "Hand" on the trunk may point
        // anywhere.
        const bool is_arm = names[j].suggests("hand") && weights.own[skeleton[j].parent] > 0;
        if (!names_limb_end(names[j]) || is_arm || angle_between(marked.rest[j].basis * tip, -kUp) < kPlumbLeg)
            limbs.push_back({j, end, tip});
    }
    if (has_legs) return limbs;
    stand_on_paws(marked, weights, limbs);
    const auto is_leg = [&](const OneBoneLimb& limb) {
        return limb.top || angle_between(marked.rest[limb.bone].basis * limb.tip, -kUp) < kPlumbLeg;
    };
    for (const OneBoneLimb& shoe : find_shoes(marked, weights)) {
        const auto own = std::ranges::find(limbs, shoe.end, &OneBoneLimb::bone);
        if (own != limbs.end() && is_leg(*own)) break;
        if (own != limbs.end()) limbs.erase(own);
        if (std::ranges::find(limbs, shoe.end, &OneBoneLimb::end) == limbs.end()) limbs.push_back(shoe);
    }
    return limbs;
}

Character divide_limbs(Character character, const std::vector<OneBoneLimb>& limbs, std::vector<int>& order) {
    character = with_parts_as_bones(std::move(character));
    Model skin = *character.skin;
    std::vector<int> parents;
    for (const Joint& joint : character.skeleton.joints) parents.push_back(joint.parent);
    for (const OneBoneLimb& limb : limbs) {
        if (limb.top) {
            const std::string name = character.skeleton[limb.end].name;
            const bool is_leg = !read_joint_name(name).suggests("hand");
            const int upper =
                append_joint(character, {name + (is_leg ? "_thigh" : "_upperarm"), limb.bone, {*limb.top}, true});
            parents[limb.end] = append_joint(
                character, {name + (is_leg ? "_shin" : "_forearm"), upper, {(limb.tip - *limb.top) / 2.0}, true});
            parents.insert(parents.end(), {limb.bone, upper});
            if (!limb.needs_ankle) continue;
            const int shin = parents[limb.end];
            parents[limb.end] = append_joint(character, {name + "_foot", shin, {(limb.tip - *limb.top) / 2.0}, true});
            parents.push_back(shin);
            continue;
        }
        const std::string name = character.skeleton[limb.bone].name;
        const NameReading reading = read_joint_name(name);
        const char* part =
            reading.suggests("upper_arm") ? "_forearm" : (reading.suggests("upper_leg") ? "_shin" : "_half");
        const Transform half{limb.tip / 2.0};
        const int middle = append_joint(character, {name + part, limb.bone, half, true});
        parents.push_back(limb.bone);
        const int end = limb.end != kNoJoint ? limb.end : append_joint(character, {name + "_end", middle, half, true});
        parents.resize(character.rest.size());
        parents[end] = middle;
        divide_skin(character, limb.bone, middle, half.translation, skin);
    }
    character.skin = std::make_shared<const Model>(std::move(skin));
    return with_parents(character, parents, order);
}

bool is_one_bone(const Vec3& top, const Vec3& middle, const Vec3& end) {
    constexpr double kRounding = 1e-4;  // Of its length.
    return glm::distance(middle, (top + end) / 2.0) < kRounding * glm::distance(top, end);
}

void straighten_limb(const Character& body, int middle, bool is_leg, Clip& clip) {
    const int bone = body.skeleton[middle].parent;
    const int end = farthest_child(body, middle);
    const Clip bent = clip;
    clip.tracks[middle] = {};
    Pose from(body.skeleton, bent);
    PoseEditor to(body.skeleton, clip);
    for (int frame = 0; frame < clip.frames; ++frame) {
        from.seek(frame);
        to.seek(frame);
        to.point(bone, to.position(end), from.position(end));
        to.orient(end, from.rotation(end));
        if (is_leg) to.move_to(bone, to.position(bone) + from.position(end) - to.position(end));
    }
}

}  // namespace rigbake
