#include "rigbake/body/character.hpp"

#include "rigbake/base/text.hpp"
#include "rigbake/body/read_character.hpp"
#include "rigbake/body/read_divided.hpp"
#include "rigbake/body/read_foot_up.hpp"
#include "rigbake/body/read_legless.hpp"
#include "rigbake/body/roles/detect_shape.hpp"

namespace rigbake {
namespace {

[[noreturn]] void no_such_joint(const Skeleton& skeleton, const std::string& file, const JointRef& reference,
                                std::vector<std::string> names) {
    for (const Joint& joint : skeleton.joints) names.push_back(joint.name);
    const std::string suggestion = did_you_mean(reference.name, names);
    throw UsageError(fmt::format("{}: no joint \"{}\" in {}{}", reference.place, reference.name, file,
                                 suggestion.empty() ? "; `rigbake inspect -v` lists its joints" : suggestion));
}

}  // namespace

Character characterise(const CharacterSource& source, Notes& notes) {
    if (std::optional<Character> turned = try_foot_up(source, notes)) return std::move(*turned);
    Notes plain_notes;
    Character plain = read_character(source, plain_notes);
    if (std::optional<Character> legless = try_legless(source, plain, plain_notes)) {
        notes.append(plain_notes);
        return std::move(*legless);
    }
    if (std::optional<Character> divided = try_one_bone_limbs(source, plain, notes)) return std::move(*divided);
    notes.append(plain_notes);
    return plain;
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
