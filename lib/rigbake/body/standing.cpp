#include "rigbake/body/standing.hpp"

#include "rigbake/body/rest_pose.hpp"
#include "rigbake/body/roles/attachment.hpp"
#include "rigbake/body/skin_weights.hpp"

namespace rigbake {

std::optional<SkinSpan> skin_span(const Skeleton& skeleton, const Model& skin, const std::vector<Affine>& pose,
                                  const Rig& rig) {
    std::vector<char> in_leg(skeleton.joints.size(), 0);
    for (const Side& side : rig.sides) {
        for (const int joint : {side.lower_leg, side.foot, rig.quadruped ? side.hand : kNoJoint}) {
            if (joint != kNoJoint) in_leg[joint] = 1;
        }
    }
    for (int j = 0; j < skeleton.size(); ++j) {
        if (skeleton[j].parent != kNoJoint && in_leg[skeleton[j].parent] != 0) in_leg[j] = 1;
    }
    SkinSpan whole{1e30, -1e30};
    double soles = 1e30;
    for (const bool rigid : {false, true}) {
        // Beside skinned legs, rigid meshes are props. With none, enough of them are a body.
        if (rigid && (soles < 1e30 || !weigh_joints(skeleton, skin).any)) break;
        for (const Mesh& mesh : skin.meshes) {
            if (mesh.bones.empty() != rigid || (rigid && mesh.joint == kNoJoint)) continue;
            for (std::size_t v = 0; v < mesh.positions.size(); ++v) {
                const int joint = rigid ? mesh.joint : mesh.bones[mesh.influences[v][0].bone].joint;
                const double y = posed_vertex(mesh, v, pose).y;
                whole = {std::min(whole.floor, y), std::max(whole.crown, y)};
                if (in_leg[joint] != 0) soles = std::min(soles, y);
            }
        }
    }
    if (whole.crown <= whole.floor) return std::nullopt;
    if (!rig.has_legs()) return whole;
    // Legs that a robe hides may have no skin that reaches the ankles.
    const Side& left = rig.sides[0];
    const double shin = glm::distance(pose[left.lower_leg].position, pose[left.foot].position);
    if (soles < middle_of(pose, rig, &Side::foot).y + 0.1 * shin) whole.floor = soles;
    return whole;
}

std::optional<std::vector<Affine>> standing_bind_pose(const Character& character) {
    // A skin is bound standing, though a leg with several folds may lean, and bones that were placed by eye differ from
    // side to side. Each arm may be in a pose of its own.
    constexpr double kMostLean = 35 * kDegree;
    constexpr double kMirrored = 20 * kDegree;
    const Rig& rig = character.rig;
    const std::optional<std::vector<Affine>> bind = bind_pose(character.skeleton, *character.skin);
    if (!bind) return std::nullopt;
    Rig legs = rig;
    for (Side& side : legs.sides) side.lower_arm = rig.quadruped ? side.lower_arm : kNoJoint;
    const auto stands = [&](const std::vector<Affine>& pose) {
        return stands_evenly(pose, legs, kMostLean, kMirrored);
    };
    std::vector<Affine> turned = stand_like(*bind, character.rest, rig);
    // No pose tilts a root, so one that was bound shows how the mesh's space lies in the world.
    const auto binds_root = [&](const Mesh& mesh) {
        return std::ranges::any_of(mesh.bones, [&](const SkinBone& bone) {
            return bone.joint == rig.root && bone.inverse_bind.basis != Mat3(1);
        });
    };
    if (std::ranges::any_of(character.skin->meshes, binds_root)) {
        const Quat between =
            orientation(character.rest[rig.root].basis) * glm::conjugate(orientation(turned[rig.root].basis));
        std::vector<Affine> aligned = align_at(*bind, character.rest, rig.root);
        if (angle_between(between * kUp, kUp) > kDegree && stands(aligned)) return aligned;
    }
    return stands(turned) ? std::optional(std::move(turned)) : std::nullopt;
}

std::vector<Affine> put_on_floor(const Character& character, std::vector<Affine> bind,
                                 std::optional<double> clip_ankles) {
    constexpr double kSameFloor = 0.03;  // Of the height.
    constexpr double kLyingLeg = 70 * kDegree;
    const Skeleton& skeleton = character.skeleton;
    const Rig& rig = character.rig;
    const std::vector<Affine>& posed = character.rest;
    const std::optional<SkinSpan> bound = skin_span(skeleton, *character.skin, bind, rig);
    const std::optional<SkinSpan> shown = skin_span(skeleton, *character.skin, posed, rig);
    if (!bound || !shown || !rig.has_legs()) return bind;
    const double height = bound->crown - bound->floor;
    const auto is_near = [&](double a, double b) { return std::abs(a - b) < kSameFloor * height; };
    const Vec3 ankles = middle_of(bind, rig, &Side::foot);

    double floor = shown->floor;
    const double in_clips = clip_ankles ? *clip_ankles - (ankles.y - bound->floor) : bound->floor;
    const bool leaps = floor > 0 && (clip_ankles ? in_clips < floor / 2 : is_near(in_clips, 0));
    // A node pose that lies along another axis shows no floor at all.
    const Vec3 leg = middle_of(posed, rig, &Side::upper_leg) - middle_of(posed, rig, &Side::foot);
    if (leaps || is_near(floor, 0) || angle_between(leg, kUp) > kLyingLeg) floor = 0;
    Vec3 shift = flattened(middle_of(posed, rig, &Side::foot) - ankles) + kUp * (floor - bound->floor);
    if (is_near(floor, bound->floor) && glm::length(shift) < height / 2) shift = Vec3(0);

    // Meshes, the root and what holds the skeleton were never bound, and keep their places.
    std::vector<char> in_skeleton(bind.size(), 0);
    for (int j = 0; j < skeleton.size(); ++j) {
        const int parent = skeleton[j].parent;
        if (skeleton[j].is_bone || (parent != kNoJoint && in_skeleton[parent] != 0)) in_skeleton[j] = 1;
        if (in_skeleton[j] == 0 || j == rig.root || is_ancestor(skeleton, j, rig.root)) {
            bind[j] = posed[j];
        } else {
            bind[j].position += shift;
        }
    }
    return bind;
}

void keep_props_where_shown(Character& character) {
    constexpr double kFarLegs = 0.25;
    constexpr double kFarShoulderWidths = 0.5;
    const Skeleton& skeleton = character.skeleton;
    const Rig& rig = character.rig;
    std::vector<Affine>& rest = character.rest;
    const Side& left = rig.sides[0];
    const double far = rig.has_legs()
                           ? kFarLegs * glm::distance(rest[left.upper_leg].position, rest[left.foot].position)
                           : kFarShoulderWidths * glm::length(across_body(rest, rig));
    const std::vector<bool> in_body = body_joints(character);
    std::vector<Affine> moves(rest.size());
    for (int j = 0; j < skeleton.size(); ++j) {
        const int parent = skeleton[j].parent;
        if (in_body[j] || !is_ancestor(skeleton, rig.hips, j)) continue;
        const Affine shown = rest[parent] * to_affine(skeleton[j].rest);
        const bool is_far = in_body[parent] && glm::distance(shown.position, rest[j].position) > far;
        moves[j] = is_far ? shown * inverse(rest[j]) : moves[parent];
        rest[j] = moves[j] * rest[j];
    }
}

}  // namespace rigbake
