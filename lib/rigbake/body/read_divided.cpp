#include "rigbake/body/read_divided.hpp"

#include "rigbake/body/hierarchy.hpp"
#include "rigbake/body/one_bone_limbs.hpp"
#include "rigbake/body/read_character.hpp"
#include "rigbake/body/read_legless.hpp"
#include "rigbake/body/roles/names.hpp"
#include "rigbake/body/roles/stance.hpp"

namespace rigbake {
namespace {

/// Whether each limb has a joint of its own for its knee or elbow.
bool has_jointed_limbs(const Character& body) {
    const auto height = [&](int joint) {
        return body.rest[joint].position.y - body.rest[body.rig.sides[0].foot].position.y;
    };
    const auto is_middle = [&](int top, int joint) {
        if (std::min(top, joint) == kNoJoint) return false;
        const NameReading name = read_joint_name(body.skeleton[joint].name);
        // A nameless joint that is as low as the feet may be one.
        if (name.ranks.empty() && height(joint) < kPawHeight * height(top)) return false;
        return !name.is_helper && !name.suggests("foot") && !name.suggests("hand");
    };
    const auto& [left, right] = body.rig.sides;
    return body.rig.has_legs() && !start_together(body, left.upper_leg, right.upper_leg, left.lower_leg) &&
           std::ranges::all_of(body.rig.sides, [&](const Side& side) {
               return is_middle(side.upper_leg, side.lower_leg) && is_middle(side.upper_arm, side.lower_arm);
           });
}

/// The character as it is read with these limbs divided.
Character read_divided(const CharacterSource& source, const Character& plain, const std::vector<OneBoneLimb>& limbs,
                       Notes& notes) {
    std::vector<int> order;
    const Character divided = divide_limbs(plain, limbs, order);
    const std::vector<int> index = inverse_order(order);
    const auto renamed = [&](JointRef reference) {
        reference.name = joint_label(divided.skeleton, index[resolve_node(source.skeleton, source.file, reference)]);
        return reference;
    };
    auto rig = source.rig;
    for (auto& role : rig) std::ranges::transform(role.second, role.second.begin(), renamed);
    // A shoe that has been given an ankle is the whole foot, and not its toes.
    for (const std::string side : kSideNames) {
        if (std::ranges::any_of(limbs, &OneBoneLimb::needs_ankle)) rig.try_emplace(side + "_toes");
    }
    const Character carrier = as_in_file(source.skeleton, plain.skin, divided, order);
    std::vector<Clip> clips;
    for (const Clip& clip : source.clips) clips.push_back(to_anatomy(carrier, clip));
    const Character found = read_character(
        {source.file, divided.skeleton, clips, *divided.skin, source.vrm_bones, rig, source.rest_pose_place,
         source.rest_pose, source.forward, source.character ? std::optional(renamed(*source.character)) : std::nullopt},
        notes);
    if (!found.file_hierarchy) return as_in_file(source.skeleton, plain.skin, found, order);
    std::vector<int> file_joints = found.file_hierarchy->file_joints;
    for (int& joint : file_joints) joint = joint < std::ssize(order) ? order[joint] : joint;
    return as_in_file(source.skeleton, plain.skin, anatomical(found), file_joints);
}

/// Of the shoes that were given ankles, the one that became the left foot, by its index in the file. Else kNoJoint.
int left_shoe(const Character& divided, const std::vector<OneBoneLimb>& limbs) {
    const std::vector<int> parents = anatomical_parents(divided);
    const Rig& rig = anatomical(divided).rig;
    for (const OneBoneLimb& limb : limbs) {
        if (limb.needs_ankle && rig.has_legs() && parents[limb.end] == file_joints_of(divided)[rig.sides[0].foot])
            return limb.end;
    }
    return kNoJoint;
}

}  // namespace

std::optional<Character> try_one_bone_limbs(const CharacterSource& source, const Character& plain, Notes& notes) {
    if (!source.vrm_bones.empty() || has_jointed_limbs(anatomical(plain))) return std::nullopt;
    std::vector<OneBoneLimb> limbs = find_one_bone_limbs(plain);
    // A second round drops the joints that the first had no use for.
    for (int round = 0; round < 2 && !limbs.empty(); ++round) {
        Notes own_notes;
        Character divided = read_divided(source, plain, limbs, own_notes);
        if (!anatomical(divided).rig.has_legs()) {
            std::optional<Character> legless = try_legless(source, divided, own_notes);
            if (!legless) break;
            divided = std::move(*legless);
        }
        const Character& body = anatomical(divided);
        const std::vector<int>& file_joints = divided.file_hierarchy->file_joints;
        const auto is_unused = [&](const OneBoneLimb& limb) {
            const auto divides = [&](int upper, int lower) {
                return std::min(upper, lower) != kNoJoint && file_joints[upper] == limb.bone &&
                       body.skeleton[lower].parent == upper && file_joints[lower] >= source.skeleton.size();
            };
            return !limb.top && std::ranges::none_of(body.rig.sides, [&](const Side& side) {
                return divides(side.upper_leg, side.lower_leg) || divides(side.upper_arm, side.lower_arm);
            });
        };
        if (std::erase_if(limbs, is_unused) > 0) continue;
        if (std::ranges::any_of(limbs, &OneBoneLimb::needs_ankle)) {
            const int shoe = left_shoe(divided, limbs);
            if (shoe == kNoJoint) break;
            own_notes.warn(
                R"(it has no legs, and "{}" is taken for its left foot; if it is the right, it walks backwards)",
                joint_label(source.skeleton, shoe));
        }
        notes.append(own_notes);
        const OneBoneLimb& first = limbs[0];
        notes.note(R"("{}" {})", joint_label(source.skeleton, first.top ? first.end : first.bone),
                   first.top ? "has no limb, so it moves as if it were on one"
                             : "is a limb of one bone, so it stays straight");
        return divided;
    }
    return std::nullopt;
}

}  // namespace rigbake
