#include "rigbake/layers/secondary/loose_joints.hpp"

#include <span>

#include "rigbake/base/text.hpp"
#include "rigbake/body/body_joint.hpp"
#include "rigbake/body/roles/names.hpp"
#include "rigbake/body/shape/shape.hpp"

namespace rigbake {
namespace {

// Patterns for one word of a name. The last three are hair, skirt and tail as Japanese rigs have them.
constexpr std::array kLooseWords{"hair*",
                                 "*?????hair",
                                 "backhair",
                                 "sidehair",
                                 "longhair",
                                 "tail",
                                 "tails",
                                 "pony*",
                                 "pigtail*",
                                 "twintail*",
                                 "braid*",
                                 "bang",
                                 "bangs",
                                 "mane",
                                 "cape",
                                 "cloak*",
                                 "*skirt*",
                                 "scarf*",
                                 "coat*",
                                 "robe",
                                 "dress",
                                 "cloth*",
                                 "loincloth",
                                 "apron",
                                 "sash",
                                 "ribbon*",
                                 "tassel*",
                                 "sleeve*",
                                 "ear",
                                 "ears",
                                 "earring*",
                                 "antenna*",
                                 "*\xE9\xAB\xAA*",
                                 "*\xE3\x82\xB9\xE3\x82\xAB\xE3\x83\xBC\xE3\x83\x88*",
                                 "*\xE5\xB0\xBB\xE5\xB0\xBE*"};
constexpr std::array kRigidWords{"*weapon*", "*sword*", "*shield*", "quiver", "gun",   "rifle", "prop", "wing",
                                 "wings",    "horn",    "horns",    "tongue", "*pack", "arm",   "leg",  "*finger*"};

/// In lower case, without any namespace. A word ends at what is no letter, and before a capital that follows none.
std::vector<std::string> words_of(const std::string& name) {
    std::vector<std::string> words(1);
    char before = ' ';
    for (const char c : name.substr(name.find_last_of(":|") + 1)) {
        const bool is_capital = c >= 'A' && c <= 'Z';
        const bool is_letter = is_capital || (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) > 127;
        if (!is_letter || (is_capital && before >= 'a' && before <= 'z')) words.emplace_back();
        if (is_letter) words.back() += c;
        before = c;
    }
    return words;
}

bool has_word(const std::vector<std::string>& words, std::span<const char* const> patterns) {
    return std::ranges::any_of(words, [&](const std::string& word) {
        return std::ranges::any_of(patterns, [&](const char* pattern) { return matches_pattern(pattern, word); });
    });
}

/// Whether a rigid mesh has its origin at its top, so that it can swing about that as one piece.
bool hangs_from_origin(const Character& character, int joint) {
    constexpr double kMostAbove = 0.15;  // Of its drop.
    double above = 0;
    double below = 0;
    for (const Vec3& point : skin_under(character.skeleton, *character.skin, character.rest, joint)) {
        above = std::max(above, point.y - character.rest[joint].position.y);
        below = std::max(below, character.rest[joint].position.y - point.y);
    }
    return above < kMostAbove * below;
}

/// What hangs from each joint, itself included.
struct Branch {
    int skinned_depth = 0;     ///< The most bones with skin that it has in a row.
    bool shapes_body = false;  ///< Some of its skin is the body's own.
};

std::vector<Branch> read_branches(const Character& character, const SkinWeights& weights) {
    const Skeleton& skeleton = character.skeleton;
    std::vector<Branch> branches(skeleton.joints.size());
    for (const PartShape& part : shape_of(character).parts) {
        for (const SkinPatch& patch : part.patches) {
            if (const int joint = patch.centre.ties[0].joint; joint != kNoJoint) branches[joint].shapes_body = true;
        }
    }
    for (int j = skeleton.size(); j-- > 0;) {
        branches[j].skinned_depth += weights.own[j] > 0 ? 1 : 0;
        if (skeleton[j].parent == kNoJoint) continue;
        Branch& above = branches[skeleton[j].parent];
        above = {std::max(above.skinned_depth, branches[j].skinned_depth),
                 above.shapes_body || branches[j].shapes_body};
    }
    return branches;
}

}  // namespace

std::vector<bool> joints_moving_body(const Character& character) {
    std::vector<bool> moves(character.skeleton.joints.size());
    for (const Role& role : roles_of(character.rig)) {
        for (int joint : role.name == "tail" ? std::vector<int>() : role.joints) {
            for (; joint != kNoJoint && !moves[joint]; joint = character.skeleton[joint].parent) moves[joint] = true;
        }
    }
    return moves;
}

std::vector<bool> find_loose_joints(const Character& character, const SkinWeights& weights) {
    const Skeleton& skeleton = character.skeleton;
    const Rig& rig = character.rig;
    const int body = body_joint(character);
    const std::vector<bool> in_body = joints_moving_body(character);
    const std::vector<Branch> branches = read_branches(character, weights);
    const auto is_limb_end = [&](int j) {
        return j == rig.jaw || std::ranges::any_of(rig.sides, [&](const Side& side) {
                   return j == side.lower_arm || j == side.lower_leg;
               });
    };
    std::vector<bool> is_loose(skeleton.joints.size());
    std::vector<bool> is_worn(skeleton.joints.size());
    // What hangs from a forearm, a shin or a weapon is taken to be held or jointed, unless its name says otherwise.
    std::vector<bool> needs_name(skeleton.joints.size());
    for (int j = 0; j < skeleton.size(); ++j) {
        const int parent = skeleton[j].parent;
        is_worn[j] = body == kNoJoint || j == body || (parent != kNoJoint && is_worn[parent]);
        if (parent == kNoJoint || !is_worn[j]) continue;
        needs_name[j] = needs_name[parent] || is_limb_end(j);
        is_loose[j] = is_loose[parent];
        if (in_body[j] || is_loose[j]) continue;
        const std::vector<std::string> words = words_of(skeleton[j].name);
        if (!skeleton[j].is_bone) is_loose[j] = has_word(words, kLooseWords) && hangs_from_origin(character, j);
        if (!skeleton[j].is_bone || (weights.any && weights.below[j] == 0)) continue;
        needs_name[j] = needs_name[j] || has_word(words, kRigidWords);
        const bool looks_loose = !needs_name[j] && shape_of(character).from_skin && !branches[j].shapes_body &&
                                 branches[j].skinned_depth > 1 && !read_joint_name(skeleton[j].name).is_helper;
        is_loose[j] = looks_loose || has_word(words, kLooseWords) || (!rig.tail.empty() && j == rig.tail.front());
    }
    return is_loose;
}

}  // namespace rigbake
