// Each joint takes its partner's local motion, seen through the reflection that takes one's axes to the other's. That
// keeps bone lengths on a rig that is not quite symmetric, and undoes itself. A reflection is held as the half turn
// about its normal, which acts on rotations in the same way, and on vectors with the opposite sign.

#include "rigbake/layers/edit/mirror.hpp"

#include "rigbake/base/text.hpp"
#include "rigbake/body/mean_pose.hpp"
#include "rigbake/body/roles/symmetry.hpp"
#include "rigbake/layers/edit/move_body.hpp"
#include "rigbake/retarget/anatomy.hpp"

namespace rigbake {
namespace {

struct Reflection {
    Quat world = kNoRotation;
    std::vector<int> partner;
    std::vector<Quat> axes;    ///< From each joint's own axes to its partner's.
    std::vector<Affine> rest;  ///< The pose that is its own mirror image.
};

/// The reference pose, with each bone of a limb turned half way to its partner's mirror image. A figure that was
/// modelled at ease or in mid-stride would otherwise keep that lopsidedness twice over. Feet stay as they stand.
std::vector<Affine> evened_rest(const Character& character, const Reflection& reflection) {
    constexpr double kUnseen = 0.5 * kDegree;
    const Skeleton& skeleton = character.skeleton;
    std::vector<Affine> rest = character.rest;
    for (const Chain& limb : chains_of(character)) {
        const auto is_lonely = [&](int joint) { return reflection.partner[joint] == kNoJoint; };
        if (limb.end.side != 0 || std::ranges::any_of(limb.joints, is_lonely)) continue;
        bool has_turned = false;
        for (std::size_t i = 0; i + 1 < limb.joints.size(); ++i) {
            const int own = limb.joints[i];
            const int other = reflection.partner[own];
            const Vec3 bone = rest[limb.joints[i + 1]].position - rest[own].position;
            const Vec3 theirs = rest[reflection.partner[limb.joints[i + 1]]].position - rest[other].position;
            const Vec3 image = -(reflection.world * theirs);
            if (angle_between(bone, image) < kUnseen) continue;
            const Vec3 between = unit_or(bone, kUp) + unit_or(image, kUp);
            turn_branch(skeleton, own, shortest_arc(bone, between), rest);
            turn_branch(skeleton, other, shortest_arc(theirs, -(reflection.world * between)), rest);
            has_turned = true;
        }
        for (const int end : {limb.joints.back(), reflection.partner[limb.joints.back()]}) {
            if (has_turned && limb.kind == ChainKind::leg)
                turn_branch(skeleton, end,
                            orientation(character.rest[end].basis) * glm::conjugate(orientation(rest[end].basis)),
                            rest);
        }
    }
    return rest;
}

Reflection read_reflection(const Character& character, const Clip& clip) {
    const Skeleton& skeleton = character.skeleton;
    const Vec3 normal =
        yaw_rotation(character.rest_is_neutral ? heading_of(character.forward) : facing_of(character)) * kLeft;
    Reflection reflection{Quat(0, normal), find_partners(skeleton, character.rest, character.rig, normal), {}};
    reflection.rest = character.rest_is_neutral ? evened_rest(character, reflection) : character.rest;
    const auto at_rest = [&](int joint) { return orientation(reflection.rest[joint].basis); };
    for (int j = 0; j < skeleton.size(); ++j) {
        const int partner = reflection.partner[j];
        reflection.axes.push_back(
            partner == kNoJoint ? kNoRotation : glm::conjugate(at_rest(partner)) * reflection.world * at_rest(j));
    }
    if (character.rest_is_neutral) return reflection;
    // A frame of motion is not symmetric, but shows each bone's axes well enough to round to quarter turns.
    const std::vector<FootMotion> feet = read_feet(character, clip, {0, clip.frames - 1});
    const Anatomy anatomy = read_anatomy(character, clip, {feet[0].shape, feet[1].shape}, false);
    for (int j = 0; j < skeleton.size(); ++j) {
        const int partner = reflection.partner[j];
        if (partner == kNoJoint || (j != character.rig.hips && !is_ancestor(skeleton, character.rig.hips, j))) continue;
        const bool unknown = (anatomy[j] == kNoRotation || anatomy[partner] == kNoRotation) && j != character.rig.hips;
        reflection.axes[j] =
            unknown ? reflection.axes[skeleton[j].parent]
                    : nearest_quarter_turns(anatomy[partner] * Quat(0, kLeft) * glm::conjugate(anatomy[j]));
        // Rounding must not keep the way back from undoing the way there.
        if (partner < j) reflection.axes[j] = glm::conjugate(reflection.axes[partner]);
    }
    return reflection;
}

/// The joint's local transform in the pose `rest`.
Transform reference_local(const Character& character, const std::vector<Affine>& rest, int joint) {
    const int parent = character.skeleton[joint].parent;
    const Transform& own = character.skeleton[joint].rest;
    const Affine local = parent == kNoJoint ? rest[joint] : inverse(rest[parent]) * rest[joint];
    return {local.position,
            glm::normalize(orientation(local.basis) * glm::conjugate(orientation(to_affine(own).basis)) * own.rotation),
            own.scale};
}

void mirror_joint(const Character& character, const Reflection& reflection, const Clip& clip, int joint,
                  Track& result) {
    const Skeleton& skeleton = character.skeleton;
    const int partner = reflection.partner[joint];
    const int parent = skeleton[joint].parent;
    const Quat above = parent == kNoJoint ? reflection.world : reflection.axes[parent];
    const Quat back = glm::conjugate(above);
    // A side whose joints are scaled by -1 is mirrored already.
    const double flip = parent == kNoJoint
                            ? -1
                            : -std::copysign(1.0, glm::determinant(character.rest[parent].basis) *
                                                      glm::determinant(character.rest[skeleton[partner].parent].basis));
    Transform own = reference_local(character, reflection.rest, joint);
    Transform other = reference_local(character, reflection.rest, partner);
    Quat after = glm::conjugate(other.rotation) * above * own.rotation;
    if (!character.rest_is_neutral) {
        after = reflection.axes[joint];
        if (joint == character.rig.hips || is_ancestor(skeleton, joint, character.rig.hips))
            own.translation = other.translation = Vec3(0);
    }
    Mat3 swap_axes = glm::mat3_cast(glm::conjugate(reflection.axes[joint]));
    for (int c = 0; c < 3; ++c) swap_axes[c] *= swap_axes[c];

    const Track& source = clip.tracks[partner];
    const Transform& source_rest = skeleton[partner].rest;
    const auto convert = [&]<class Stored, class T>(const Channel<Stored>& from, const T& from_rest,
                                                    Channel<Stored>& to, const T& to_rest, auto reflect) {
        to = {{}, from.stepped};
        for (const Stored& value : from.values) to.values.emplace_back(reflect(T(value)));
        if (!from.values.empty()) return;
        const T held = reflect(from_rest);
        if (std::min(glm::length(held - to_rest), std::is_same_v<T, Quat> ? glm::length(held + to_rest) : 1.0) > 1e-6)
            to.values.emplace_back(held);
    };
    const Transform& rest = skeleton[joint].rest;
    convert(source.translation, source_rest.translation, result.translation, rest.translation,
            [&](const Vec3& t) { return own.translation + back * (t - other.translation) * flip; });
    convert(source.rotation, source_rest.rotation, result.rotation, rest.rotation,
            [&](const Quat& q) { return glm::normalize(back * q * after); });
    convert(source.scale, source_rest.scale, result.scale, rest.scale, [&](const Vec3& s) {
        return own.scale * (swap_axes * glm::mix(s / other.scale, Vec3(1), glm::equal(other.scale, Vec3(0))));
    });
}

/// The reflection is that of the chosen character. It is another's too if their bones pair up across the same plane.
void check_all_face_alike(const Character& character, const Reflection& reflection) {
    constexpr double kLopsidedLegs = 0.15;
    const Skeleton& skeleton = character.skeleton;
    for (const int body : other_bodies(character)) {
        const auto from_body = [&](int joint) {
            return character.rest[joint].position - character.rest[body].position;
        };
        for (int j = body; j < skeleton.size(); ++j) {
            if (!skeleton[j].is_bone || (j != body && !is_ancestor(skeleton, body, j))) continue;
            const int partner = reflection.partner[j];
            if (partner == kNoJoint || glm::distance(-(reflection.world * from_body(j)), from_body(partner)) <
                                           kLopsidedLegs * character.leg_length)
                continue;
            fail(
                "{}: the character whose hips are \"{}\" does not stand facing the way that the first does, so they "
                "cannot be mirrored together; export each to a file of its own",
                character.file, joint_label(skeleton, body));
        }
    }
}

void mirror_contacts(const Character& character, const Reflection& reflection, Contacts& contacts) {
    int top = character.rig.hips;
    while (top != kNoJoint && character.skeleton[top].parent != kNoJoint) top = character.skeleton[top].parent;
    const Vec3 centre = top == kNoJoint ? Vec3(0) : character.rest[top].position;
    const Mat3 basis = -glm::mat3_cast(reflection.world);
    swap_sides(contacts);
    // A level floor stays exactly level.
    const bool level = contacts.floor.plane.normal == kUp;
    move_floor(contacts.floor, {basis, centre - basis * centre});
    if (level) contacts.floor.plane.normal = kUp;
}

}  // namespace

void apply_layer(const Mirror& settings, LayerContext& context, BakedClip& baked) {
    constexpr std::size_t kMostNamed = 4;
    const Character& character = context.character;
    const Reflection reflection = read_reflection(character, baked.clip);
    check_all_face_alike(character, reflection);
    BakedClip mirrored = baked;
    mirror_contacts(character, reflection, mirrored.clip.contacts);
    std::vector<std::string> lonely;
    for (int j = 0; j < character.skeleton.size(); ++j) {
        const int partner = reflection.partner[j];
        if (partner == kNoJoint) {
            // A label takes a search of the skeleton, and the rest are only counted.
            if (baked.clip.tracks[j].varies())
                lonely.push_back(lonely.size() < kMostNamed ? joint_label(character.skeleton, j) : "");
        } else if (character.rest_source != "node pose" || !baked.clip.tracks[j].empty() ||
                   !baked.clip.tracks[partner].empty()) {
            mirror_joint(character, reflection, baked.clip, j, mirrored.clip.tracks[j]);
        }
    }
    if (!lonely.empty())
        context.notes.warn("{} have no counterpart on the other side, so mirror leaves their own motion as it is",
                           quoted_list(lonely, kMostNamed));
    if (!baked.clip.curves.empty())
        context.notes.note("mirror keeps morph and custom curves as they are, on their own side");
    if (!character.rest_is_neutral)
        context.notes.note(
            "it has no neutral pose, so mirror infers its bones' axes; source.rest_pose makes that exact");
    reread_motion(character, mirrored);
    if (settings.name) {
        mirrored.clip.name = replace_all(*settings.name, "{clip}", baked.clip.name);
        mirrored.clip.origin = -1;
        context.added.push_back(std::move(mirrored));
    } else {
        baked = std::move(mirrored);
    }
}

}  // namespace rigbake
