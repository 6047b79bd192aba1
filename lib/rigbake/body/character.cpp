#include "rigbake/body/character.hpp"

#include "rigbake/base/text.hpp"
#include "rigbake/body/detect.hpp"
#include "rigbake/body/detect_shape.hpp"
#include "rigbake/body/rest_pose.hpp"

namespace rigbake {
namespace {

[[noreturn]] void no_such_joint(const Skeleton& skeleton, const std::string& file, const JointRef& reference,
                                std::vector<std::string> names) {
    for (const Joint& joint : skeleton.joints) names.push_back(joint.name);
    const std::string suggestion = did_you_mean(reference.name, names);
    throw UsageError(fmt::format("{}: no joint \"{}\" in {}{}", reference.place, reference.name, file,
                                 suggestion.empty() ? "; `rigbake inspect -v` lists its joints" : suggestion));
}

/// A limb's lower joint must hang from its upper one, and its end must not carry it.
void check_limbs(const CharacterSource& source, const Rig& rig) {
    const Skeleton& skeleton = source.skeleton;
    for (const Side& side : rig.sides) {
        for (const auto& [upper, lower, end] :
             {std::array{side.upper_leg, side.lower_leg, side.foot}, {side.upper_arm, side.lower_arm, side.hand}}) {
            if (upper == kNoJoint || lower == kNoJoint) continue;
            if (is_ancestor(skeleton, upper, lower) && end != lower && !is_ancestor(skeleton, end, lower)) continue;
            std::string place = source.file;
            for (const auto& entry : source.rig) {
                for (const JointRef& reference : entry.second) {
                    const int joint = find_joint(skeleton, reference.name);
                    if (joint == upper || joint == lower || joint == end) place = reference.place;
                }
            }
            throw UsageError(fmt::format(
                "{}: \"{}\" and \"{}\" do not start a limb that ends in \"{}\"; each must hang from the one before",
                place, skeleton[upper].name, skeleton[lower].name, end == kNoJoint ? "" : skeleton[end].name));
        }
    }
}

void check_rest_pose(const Character& character, const Character& other, const std::string& place) {
    const Rig& rig = character.rig;
    for (const int joint : {rig.head, rig.sides[0].upper_leg, rig.sides[1].upper_leg}) {
        if (joint == kNoJoint || find_namesake(other.skeleton, character.skeleton[joint]) != kNoJoint) continue;
        throw UsageError(fmt::format("{}: {} has no joint \"{}\", as {} does; name a file with the same skeleton",
                                     place, other.file, character.skeleton[joint].name, character.file));
    }
}

Vec3 find_forward(const Character& character) {
    const Rig& rig = character.rig;
    const auto at = [&](int joint) { return character.rest[joint].position; };
    if (rig.has_legs())
        return unit_or(glm::cross(at(rig.sides[0].upper_leg) - at(rig.sides[1].upper_leg), kUp), kForward);
    if (rig.head == kNoJoint) return kForward;
    // A creature on all fours faces from its body towards its head, along the nearest axis.
    Vec3 body(0);
    double bones = 0;
    for (int j = 0; j < character.skeleton.size(); ++j) {
        body += character.skeleton[j].is_bone ? at(j) : Vec3(0);
        bones += character.skeleton[j].is_bone ? 1 : 0;
    }
    const Vec3 to_head = at(rig.head) - body / std::max(bones, 1.0);
    if (glm::length(flattened(to_head)) < 0.5 * glm::length(to_head)) return kForward;
    return yaw_rotation(std::round(heading_of(to_head) / (kPi / 2)) * kPi / 2) * kForward;
}

void measure_size(const Model& skins, Character& character) {
    const auto at = [&](int joint) { return character.rest[joint].position; };
    const Rig& rig = character.rig;
    const int top = rig.hips;
    Vec3 low(1e30);
    Vec3 high(-1e30);
    for (int j = 0; j < character.skeleton.size(); ++j) {
        if (top != kNoJoint && j != top && !is_ancestor(character.skeleton, top, j)) continue;
        low = glm::min(low, at(j));
        high = glm::max(high, at(j));
    }
    double size = character.skeleton.joints.empty() ? 0 : glm::distance(low, high) / 2;
    character.height = std::max(high.y - low.y, 0.0);
    if (rig.has_legs()) {
        const Side& left = rig.sides[0];
        size = glm::distance(at(left.upper_leg), at(left.lower_leg)) + glm::distance(at(left.lower_leg), at(left.foot));
        // With no joint at its top, a head reaches about a fifth of a leg above its joint.
        if (rig.head != kNoJoint && high.y < at(rig.head).y + 0.05 * size)
            character.height = at(rig.head).y + 0.2 * size - low.y;
    }
    if (size > 1e-9) character.leg_length = size;

    double bottom = 1e30;
    double crown = -1e30;
    for (const Mesh& mesh : skins.meshes) {
        for (std::size_t v = 0; v < mesh.influences.size(); ++v) {
            const double y = posed_vertex(mesh, v, character.rest).y;
            bottom = std::min(bottom, y);
            crown = std::max(crown, y);
        }
    }
    if (crown <= bottom || !character.rest_is_neutral) return;
    character.ground = bottom;
    character.height = crown - bottom;
}

}  // namespace

Character characterise(const CharacterSource& source, Notes& notes) {
    RoleMap given;
    for (const auto& [role, references] : source.rig) {
        std::vector<int>& joints = given[role];
        for (const JointRef& reference : references)
            joints.push_back(resolve_node(source.skeleton, source.file, reference));
    }
    Character character;
    character.file = source.file;
    character.skeleton = source.skeleton;
    character.skin = std::make_shared<const Model>(source.skins);
    const std::vector<Affine> node_pose = rest_world(source.skeleton);
    const std::optional<std::vector<Affine>> bind = bind_pose(source.skeleton, source.skins);
    character.rest = source.rest_pose != nullptr
                         ? borrow_pose(source.skeleton, source.rest_pose->skeleton, source.rest_pose->rest)
                         : node_pose;
    character.rest_source = source.rest_pose != nullptr ? "source.rest_pose" : "node pose";
    character.rig =
        detect_rig({source.skeleton, character.rest, source.clips, source.skins, source.vrm_bones}, given, notes);
    check_limbs(source, character.rig);
    if (source.rest_pose != nullptr) check_rest_pose(character, *source.rest_pose, source.rest_pose_place);
    character.rest_is_neutral = source.rest_pose != nullptr || is_neutral(node_pose, character.rig);
    if (!character.rest_is_neutral && bind) {
        const std::vector<Affine> stood = stand_like(*bind, node_pose, character.rig);
        if (is_neutral(stood, character.rig)) {
            character.rest = stood;
            character.rest_source = "bind pose";
            character.rest_is_neutral = true;
        }
    }
    const bool faces_as_borrowed = source.rest_pose != nullptr && source.rest_pose->rig.has_legs();
    character.forward = faces_as_borrowed ? source.rest_pose->forward : find_forward(character);
    if (source.forward) character.forward = unit_or(flattened(*source.forward), kForward);
    measure_size(source.skins, character);
    for (int s = 0; s < 2 && character.rig.has_legs() && character.rest_is_neutral; ++s) {
        character.skinned_feet[s] =
            foot_from_mesh(source.skeleton, character.rest, source.skins, character.rig.sides[s], character.forward);
    }
    return character;
}

int resolve_node(const Skeleton& skeleton, const std::string& file, const JointRef& reference) {
    const int joint = find_joint(skeleton, reference.name);
    if (joint != kNoJoint) return joint;
    // "#12" is the way to name a node that has no name, or shares one.
    for (int j = 0; j < skeleton.size(); ++j) {
        if (reference.name == fmt::format("#{}", j)) return j;
    }
    no_such_joint(skeleton, file, reference, {});
}

int resolve_joint(const Character& character, const JointRef& reference) {
    // A node called "spine" is meant before the role's list, but the role "head" before a mesh of that name.
    const int node = find_joint(character.skeleton, reference.name);
    std::vector<std::string> role_names;
    for (const Role& role : roles_of(character.rig)) {
        if (role.name == reference.name && node == kNoJoint) require_roles(character, {role.name}, reference.place);
        if (role.joints.empty()) continue;
        if (role.name == reference.name && (!role.is_list || node == kNoJoint)) return role.joints.back();
        role_names.push_back(role.name);
    }
    if (node == kNoJoint && !reference.name.starts_with('#'))
        no_such_joint(character.skeleton, character.file, reference, role_names);
    return resolve_node(character.skeleton, character.file, reference);
}

void require_roles(const Character& character, const std::vector<std::string>& roles, const std::string& place) {
    std::vector<std::string> missing;
    std::string lines;
    for (const Role& role : roles_of(character.rig)) {
        if (!role.joints.empty() || std::find(roles.begin(), roles.end(), role.name) == roles.end()) continue;
        lines += fmt::format("{}\"{}\": {}", missing.empty() ? "" : ", ", role.name,
                             role.is_list ? "[\"JOINT\"]" : "\"JOINT\"");
        missing.push_back(role.name);
    }
    if (missing.empty()) return;
    const std::vector<std::string> chains = describe_limb_chains(character.skeleton, character.rest);
    throw UsageError(fmt::format(
        R"({}: found no {} in {}; {}; name them as "{}": {{"rig": {{{}}}}})", place, quoted_list(missing),
        character.file,
        chains.empty() ? "`rigbake inspect -v` lists its joints" : "its limb-like chains are " + quoted_list(chains, 6),
        character.config_section, lines));
}

}  // namespace rigbake
