#include "rigbake/body/read_character.hpp"

#include "rigbake/base/text.hpp"
#include "rigbake/body/bone_ends.hpp"
#include "rigbake/body/clip_samples.hpp"
#include "rigbake/body/front_knee.hpp"
#include "rigbake/body/hierarchy.hpp"
#include "rigbake/body/mean_pose.hpp"
#include "rigbake/body/one_bone_limbs.hpp"
#include "rigbake/body/rest_pose.hpp"
#include "rigbake/body/roles/assembly.hpp"
#include "rigbake/body/roles/attachment.hpp"
#include "rigbake/body/roles/detect.hpp"
#include "rigbake/body/roles/misbuilt.hpp"
#include "rigbake/body/roles/names.hpp"
#include "rigbake/body/roles/several.hpp"
#include "rigbake/body/roles/stance.hpp"
#include "rigbake/body/shape/level_sole.hpp"
#include "rigbake/body/sitting.hpp"
#include "rigbake/body/standing.hpp"
#include "rigbake/body/stumps.hpp"

namespace rigbake {
namespace {

constexpr const char* kStoodUpPose = "stood-up pose";

/// A limb's lower joint must hang from its upper one, and its end must not carry it.
void check_limbs(const CharacterSource& source, const Character& character) {
    const Skeleton& skeleton = character.skeleton;
    const Rig& rig = character.rig;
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
    if (rig.quadruped && rig.has_legs() && rig.has_upper_arms()) {
        const Vec3 trunk =
            middle_of(character.rest, rig, &Side::upper_arm) - middle_of(character.rest, rig, &Side::upper_leg);
        return unit_or(flattened(trunk), kForward);
    }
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

    if (!character.rest_is_neutral) return;
    if (const std::optional<SkinSpan> span = skin_span(character.skeleton, skins, character.rest, rig)) {
        character.ground = span->floor;
        character.height = span->crown - span->floor;
    }
}

/// What detection is given apart from the character's skeleton, pose and skin.
struct Hints {
    const std::vector<Clip>& clips;
    std::map<std::string, int> vrm_bones;
    RoleMap given;
    std::vector<int> others;  ///< The tops of the file's other characters.
};

void find_roles(Character& character, const Hints& hints, Notes& notes) {
    const Skeleton alone = hints.others.empty() ? Skeleton() : without_branches(character.skeleton, hints.others);
    character.rig = detect_rig({hints.others.empty() ? character.skeleton : alone, character.rest, hints.clips,
                                *character.skin, hints.vrm_bones},
                               hints.given, notes);
}

/// Of several characters, takes the one that the config names a joint of, or else the first.
void choose_body(const CharacterSource& source, Character& character, Hints& hints, Notes& notes) {
    const Skeleton& skeleton = source.skeleton;
    int named = source.character ? resolve_node(skeleton, source.file, *source.character) : kNoJoint;
    std::vector<BodyInFile> bodies = find_bodies({skeleton, character.rest, source.clips, source.skins, {}});
    if (bodies.empty()) return;
    for (const auto& [role, joints] : hints.given) {
        if (named == kNoJoint && role != "root" && !joints.empty()) named = joints[0];
    }
    if (named == kNoJoint && source.vrm_bones.contains("hips")) named = source.vrm_bones.at("hips");
    const auto chosen = std::ranges::find_if(
        bodies, [&](const BodyInFile& body) { return body.top == named || is_ancestor(skeleton, body.top, named); });
    if (chosen != bodies.end()) std::rotate(bodies.begin(), chosen, chosen + 1);
    for (const BodyInFile& body : bodies) {
        character.characters_in_file.push_back(joint_label(skeleton, body.hips));
        if (body.top != bodies[0].top) hints.others.push_back(body.top);
    }
    const std::string list = quoted_list(character.characters_in_file, 8);
    if (chosen == bodies.end() && source.character) {
        throw UsageError(fmt::format("{}: \"{}\" is not a joint of one character of {}; name one of {}",
                                     source.character->place, source.character->name, source.file, list));
    }
    if (chosen == bodies.end()) {
        notes.note(
            "it has {} characters, whose hips are {}; the first is used, and \"character\" in the config names another",
            bodies.size(), list);
    }
    character.skin = std::make_shared<const Model>(without_meshes_under(source.skins, skeleton, hints.others));
}

/// A BVH's zero pose may be no body at all. If the motion shows one, its mean pose becomes the reference.
void try_mean_pose(Character& character, const Hints& hints, Notes& notes) {
    const auto is_unturned = [](const Joint& joint) {
        return joint.parent == kNoJoint || joint.rest.rotation == kNoRotation;
    };
    if (hints.clips.empty() || !character.skin->meshes.empty() ||
        !std::ranges::all_of(character.skeleton.joints, is_unturned))
        return;
    const bool legs_stand = character.rig.has_legs() && is_neutral(character.rest, character.rig, 25 * kDegree);
    if (legs_stand && !is_folded_at_zero(character.skeleton, hints.clips[0], character.rig)) return;
    Character posed = character;
    posed.rest = mean_pose(character.skeleton, hints.clips[0]);
    Notes posed_notes;
    // A person who crouches may pass for an animal, so legs that stand in the zero pose are believed.
    Notes ignored;
    if (!legs_stand) find_roles(posed, hints, ignored);
    posed.rest = stood_up(posed.skeleton, posed.rig, posed.rest);
    find_roles(posed, hints, posed_notes);
    if (!posed.rig.has_legs()) return;
    const Affine to_front{glm::mat3_cast(yaw_rotation(-heading_of(find_forward(posed)))), Vec3(0)};
    for (Affine& joint : posed.rest) joint = to_front * joint;
    posed.rest_source = "mean pose";
    character = std::move(posed);
    notes = std::move(posed_notes);
}

/// The nodes may hold a pose that hides the kind of body: a dog that sits, a person who crawls. If the skin was bound
/// in a standing one, the roles are read from that. So are those of a person whom only the shape shows.
void try_bind_pose(Character& character, const Hints& hints, Notes& notes) {
    const bool was_biped = character.rig.has_legs() && !character.rig.quadruped;
    if (character.rig.has_legs() && is_neutral(character.rest, character.rig)) return;
    const std::optional<std::vector<Affine>> bind = bind_pose(character.skeleton, *character.skin);
    if (!bind) return;
    const bool is_named =
        was_biped && read_joint_name(character.skeleton[character.rig.sides[0].lower_leg].name).suggests("lower_leg");
    // A bind pose is in its mesh's space, where up is +Y or +Z.
    for (const Quat& turn : {kNoRotation, rotation_about(kLeft, -kPi / 2)}) {
        Character bound = character;
        for (std::size_t j = 0; j < bind->size(); ++j)
            bound.rest[j] = Affine{glm::mat3_cast(turn), Vec3(0)} * (*bind)[j];
        if (is_named && count_standing_legs(bound.skeleton, bound.rest) != 4) continue;
        Notes bound_notes;
        find_roles(bound, hints, bound_notes);
        if (!bound.rig.has_legs() || !is_neutral(bound.rest, bound.rig)) continue;
        if (was_biped && !bound.rig.quadruped && (is_named || !is_whole_body(bound))) return;
        character.rig = bound.rig;
        notes = std::move(bound_notes);
        return;
    }
}

/// An animal may sit in its only pose. The roles are then read from one in which it is stood up.
void try_standing_up(Character& character, const Hints& hints, Notes& notes) {
    const Rig& rig = character.rig;
    if (character.skin->meshes.empty() || rig.quadruped) return;
    const bool has_thumbs = !rig.sides[0].fingers[0].empty();
    if (rig.has_legs() && (has_thumbs || is_neutral(character.rest, rig))) return;
    std::optional<std::vector<Affine>> stood =
        stand_sitting_animal({character.skeleton, character.rest, hints.clips, *character.skin, hints.vrm_bones});
    if (!stood) return;
    Character standing = character;
    standing.rest = std::move(*stood);
    Notes own_notes;
    find_roles(standing, hints, own_notes);
    if (!standing.rig.quadruped) return;
    standing.rest_source = kStoodUpPose;
    character = std::move(standing);
    notes = std::move(own_notes);
}

/// The character with these joints added, and its roles found again.
Character with_ends(Character character, const std::vector<Joint>& ends, const Hints& hints, std::vector<Clip> clips,
                    Notes& notes) {
    RoleMap given = hints.given;
    for (const Joint& end : ends) {
        const int added = append_joint(character, end);
        for (const std::string side : kSideNames) {
            const auto shin = given.find(side + "_lower_leg");
            if (shin != given.end() && shin->second == std::vector{end.parent}) given[side + "_foot"] = {added};
        }
    }
    std::erase_if(given, [](const auto& role) { return role.first.ends_with("_foot") && role.second.empty(); });
    for (Clip& clip : clips) clip.tracks.resize(character.rest.size());
    find_roles(character, {clips, hints.vrm_bones, given, hints.others}, notes);
    return character;
}

/// A leg may have no foot joint. The body is read again with a marker at the end of each last bone, and those that
/// turn out to be ankles are kept, if there were no legs without them, or none that came as near to the ground.
void try_bone_ends(Character& character, const Hints& hints, Notes& notes) {
    constexpr double kClearlyLower = 0.25;  // Of the leg's height.
    const Rig& rig = character.rig;
    const auto is_known = [&](std::size_t s) {
        const auto given = hints.given.find(std::string(kSideNames.at(s)) + "_foot");
        return rig.sides.at(s).has_leg() &&
               (given != hints.given.end() || !hints.vrm_bones.empty() ||
                read_joint_name(character.skeleton[rig.sides.at(s).foot].name).suggests("foot"));
    };
    if (is_known(0) && is_known(1)) return;
    const std::vector<Joint> ends = find_bone_ends(character);
    if (ends.empty()) return;
    Notes ignored;
    const Character marked = with_ends(character, ends, hints, {}, ignored);
    if (!marked.rig.has_legs()) return;
    // Bones that start together are a pelvis, which leaves each leg only one.
    const auto& [left, right] = marked.rig.sides;
    if (start_together(marked, left.upper_leg, right.upper_leg, left.lower_leg)) return;
    if (rig.has_legs()) {
        const double ankles = middle_of(marked.rest, marked.rig, &Side::foot).y;
        const double height = middle_of(marked.rest, marked.rig, &Side::upper_leg).y - ankles;
        if (middle_of(character.rest, rig, &Side::foot).y - ankles < kClearlyLower * std::abs(height)) return;
    }
    const int count = character.skeleton.size();
    std::vector<Joint> ankles;
    for (const Side& side : marked.rig.sides) {
        for (const int joint : {side.foot, marked.rig.quadruped ? side.hand : kNoJoint}) {
            if (joint >= count) ankles.push_back(marked.skeleton[joint]);
        }
    }
    if (ankles.empty()) return;
    Notes own_notes;
    Character footed = with_ends(character, ankles, hints, hints.clips, own_notes);
    if (!footed.rig.has_legs()) return;
    character = std::move(footed);
    notes = std::move(own_notes);
}

/// Finds the roles with each joint hung from `parents[joint]`, and keeps them if that makes a whole body.
bool try_parents(Character& character, const std::vector<int>& parents, bool needs_animal, const Hints& hints,
                 Notes& notes) {
    std::vector<int> order;
    Character assembled = with_parents(character, parents, order);
    const std::vector<int> index = inverse_order(order);
    const std::vector<Clip> no_clips;
    Hints moved{no_clips, hints.vrm_bones, hints.given, hints.others};
    for (auto& bone : moved.vrm_bones) bone.second = index[bone.second];
    for (int& top : moved.others) top = index[top];
    for (auto& role : moved.given) {
        for (int& joint : role.second) joint = index[joint];
    }
    Notes assembled_notes;
    find_roles(assembled, moved, assembled_notes);
    if (!is_whole_body(assembled) || (needs_animal && !assembled.rig.quadruped)) return false;
    character.rig = renumbered(assembled.rig, order);
    notes = std::move(assembled_notes);
    return true;
}

/// Where the file's tree makes no body, the skinned bones may, as they touch each other. The last resort is to hang
/// its limbs in pairs. Returns the anatomical parents, or none.
std::vector<int> try_assembled(Character& character, const Hints& hints, Notes& notes) {
    std::vector<int> parents = is_whole_body(character) ? std::vector<int>() : assemble_body(character);
    if (!parents.empty() && try_parents(character, parents, false, hints, notes)) return parents;
    // Legs that a config gives do not say that the body is an animal's.
    if (character.rig.has_legs() && (character.rig.quadruped || !hints.given.contains("left_upper_leg"))) return {};
    Notes guesses;
    parents = join_pairs(character, guesses);
    if (parents.empty() || !try_parents(character, parents, character.rig.has_legs(), hints, notes)) return {};
    notes.append(guesses);
    return parents;
}

/// A tree that starts at the head is read as if the config had named its trunk.
void try_head_down(Character& character, Hints& hints, Notes& notes) {
    if (hints.given.contains("head") || hints.given.contains("hips")) return;
    RoleMap roles = roles_from_head_down(character, notes);
    if (roles.empty()) return;
    hints.given.merge(roles);
    Notes ignored;
    find_roles(character, hints, ignored);
}

/// How high the lower ankle is when the file's clips have it down. `file_joints` is as for `measure`.
std::optional<double> ankles_in_clips(const CharacterSource& source, const Character& character,
                                      const std::vector<int>& file_joints) {
    constexpr int kSamples = 32;
    const Rig& rig = character.rig;
    if (source.clips.empty() || !rig.has_legs()) return std::nullopt;
    std::vector<double> heights;
    sample_clips(source.skeleton, source.clips, kSamples, [&](Pose& pose) {
        const auto height = [&](int j) {
            const int own = file_joints.empty() ? j : file_joints[j];
            const Joint& joint = character.skeleton[j];
            return (own < source.skeleton.size() ? pose.position(own)
                                                 : pose.to_world(file_joints[joint.parent], joint.rest.translation))
                .y;
        };
        heights.push_back(std::min(height(rig.sides[0].foot), height(rig.sides[1].foot)));
    });
    return percentile(std::move(heights), 0.25);
}

/// Settles the reference pose, and takes the measures that depend on it. `file_joints` has each joint's index in the
/// file, or is empty if they are in the file's order.
void measure(const CharacterSource& source, const std::vector<int>& file_joints, Character& character) {
    const Rig& rig = character.rig;
    if (source.rest_pose != nullptr) check_rest_pose(character, *source.rest_pose, source.rest_pose_place);
    character.rest_is_neutral = source.rest_pose != nullptr || is_neutral(character.rest, rig) ||
                                (rig.quadruped && character.rest_source == "mean pose") ||
                                character.rest_source == kStoodUpPose;
    if (const auto stood = character.rest_is_neutral ? std::nullopt : standing_bind_pose(character)) {
        character.rest = put_on_floor(character, *stood, ankles_in_clips(source, character, file_joints));
        keep_props_where_shown(character);
        character.rest_source = "bind pose";
        character.rest_is_neutral = true;
    }
    // Animals are often modelled with one paw a little ahead.
    constexpr double kModelledStride = 20 * kDegree;
    if (rig.quadruped && !character.skin->meshes.empty() && is_neutral(character.rest, rig, kModelledStride))
        character.rest_is_neutral = true;
    const bool faces_as_borrowed = source.rest_pose != nullptr && source.rest_pose->rig.has_legs();
    character.forward = faces_as_borrowed ? source.rest_pose->forward : find_forward(character);
    if (source.forward) character.forward = unit_or(flattened(*source.forward), kForward);
    measure_size(*character.skin, character);
    bend_front_knees_as_clips_do(source, file_joints, character);
    for (std::size_t s = 0; s < rig.sides.size() && character.ground && rig.has_legs() && !rig.quadruped; ++s) {
        // A second bone of the foot that starts behind the ankle is at the heel, and not at the ball.
        Side& side = character.rig.sides.at(s);
        if (side.toes != kNoJoint && !source.rig.contains(std::string(kSideNames.at(s)) + "_toes") &&
            glm::dot(character.rest[side.toes].position - character.rest[side.foot].position, character.forward) < 0)
            side.toes = kNoJoint;
    }
    for (int s = 0; s < 2 && rig.has_legs(); ++s) {
        character.skinned_feet[s] =
            character.rest_is_neutral
                ? foot_from_mesh(character.skeleton, character.rest, *character.skin, rig.sides[s], character.forward)
                : foot_from_posed_mesh(character, rig.sides[s]);
    }
}

}  // namespace

Character read_character(const CharacterSource& source, Notes& notes) {
    Hints hints{source.clips, source.vrm_bones, {}, {}};
    for (const auto& [role, references] : source.rig) {
        std::vector<int>& joints = hints.given[role];
        for (const JointRef& reference : references)
            joints.push_back(resolve_node(source.skeleton, source.file, reference));
    }
    Character character;
    character.file = source.file;
    character.skeleton = source.skeleton;
    character.skin = std::make_shared<const Model>(source.skins);
    character.rest = source.rest_pose != nullptr
                         ? borrow_pose(source.skeleton, source.rest_pose->skeleton, source.rest_pose->rest)
                         : rest_world(source.skeleton);
    character.rest_source = source.rest_pose != nullptr ? "source.rest_pose" : "node pose";
    choose_body(source, character, hints, notes);

    Notes role_notes;  // Of the attempt that is kept.
    find_roles(character, hints, role_notes);
    if (source.rest_pose == nullptr) try_mean_pose(character, hints, role_notes);
    if (source.rest_pose == nullptr) try_bind_pose(character, hints, role_notes);
    if (source.rest_pose == nullptr) try_standing_up(character, hints, role_notes);
    try_bone_ends(character, hints, role_notes);
    try_head_down(character, hints, role_notes);
    std::vector<int> parents = try_assembled(character, hints, role_notes);
    notes.append(role_notes);
    if (character.rest_source == kStoodUpPose) {
        notes.warn(
            "it sits in its only pose, so a standing one is made up, in which its skin may stretch; source.rest_pose "
            "can name a file in which it stands");
    }
    const bool is_assembled = !parents.empty();
    if (!is_assembled && character.rig.has_legs() && character.rig.hips != kNoJoint) parents = attach_strays(character);
    if (!is_assembled && !hints.given.contains("hips")) hang_from_pelvis(character, parents);
    if (!is_assembled && hints.given.contains("hips")) hang_from_given_hips(character, parents);
    if (!is_assembled) attach_loose_head(character, hints.given.contains("neck"), parents);
    attach_limb_ends(character, parents);
    attach_loose_toes(character, parents);
    attach_skinned_controls(character, parents);
    // A joint that carries part of the body, and so goes with it, is no root.
    if (int& root = character.rig.root; root != kNoJoint && !parents.empty() && !hints.given.contains("root")) {
        int above = character.rig.hips;
        while (above != kNoJoint && above != root) above = parents[above];
        root = above;
    }
    const int count = source.skeleton.size();
    if (character.skeleton.size() > count) {
        notes.note(R"("{}" has no foot joint, so its leg ends where its skin does)",
                   joint_label(source.skeleton, character.skeleton[count].parent));
    }
    if (parents.empty() && character.skeleton.size() == count && !has_stumps(character)) {
        check_limbs(source, character);
        measure(source, {}, character);
        return character;
    }
    if (parents.empty()) {
        parents = anatomical_parents(character);
    } else {
        notes.detail("some skinned bones do not hang from the part that they are attached to; they are moved with it");
    }
    std::vector<int> order;
    Character body = with_parents(character, parents, order);
    check_limbs(source, body);
    if (has_stumps(body)) make_feet_of_stumps(body);
    measure(source, order, body);
    return as_in_file(source.skeleton, character.skin, std::move(body), std::move(order));
}

}  // namespace rigbake
