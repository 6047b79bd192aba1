#include "rigbake/quality/loose_skin.hpp"

#include "rigbake/body/body_joint.hpp"
#include "rigbake/body/shape/shape_surface.hpp"

namespace rigbake {
namespace {

/// By joint: whether it hangs from the body but from no forearm, and carries none of the body's shape.
std::vector<bool> loose_joints(const Character& character) {
    const Skeleton& skeleton = character.skeleton;
    const Rig& rig = character.rig;
    const int body = body_joint(character);
    std::vector<bool> is_loose(skeleton.joints.size());
    for (int j = 0; j < skeleton.size(); ++j) {
        const bool holds = !rig.quadruped && (j == rig.sides[0].lower_arm || j == rig.sides[1].lower_arm);
        is_loose[j] = !holds && (j == body || (skeleton[j].parent != kNoJoint && is_loose[skeleton[j].parent]));
    }
    for (const PartShape& part : shape_of(character).parts) {
        for (const SkinPatch& patch : part.patches) {
            if (const int joint = patch.centre.ties[0].joint; joint != kNoJoint) is_loose[joint] = false;
        }
    }
    return is_loose;
}

/// By joint: whether it is of the trunk or a thigh.
std::vector<bool> joints_with_hems(const Character& character) {
    const Rig& rig = character.rig;
    std::vector<bool> has_hem(character.skeleton.joints.size(), false);
    for (const int joint : rig.spine) has_hem[joint] = true;
    for (const int joint : {rig.hips, rig.sides[0].upper_leg, rig.sides[1].upper_leg}) has_hem[joint] = true;
    return has_hem;
}

}  // namespace

std::vector<LooseSkin> find_loose_skin(const Character& character) {
    std::vector<LooseSkin> skins;
    if (!character.rig.has_legs() || !shape_of(character).from_skin) return skins;
    const std::vector<bool> is_loose = loose_joints(character);
    const std::vector<bool> has_hem = joints_with_hems(character);
    const double hem = hem_height(character);
    std::vector<int> index(is_loose.size(), -1);
    for (const Mesh& mesh : character.skin->meshes) {
        for (std::size_t v = 0; v < mesh.positions.size(); ++v) {
            const SkinBone* bone = mesh.bones.empty() ? nullptr : &mesh.bones[mesh.influences[v][0].bone];
            const int joint = bone != nullptr ? bone->joint : mesh.joint;
            if (joint == kNoJoint || !(is_loose[joint] || has_hem[joint])) continue;
            const Vec3 point = (bone != nullptr ? bone->inverse_bind : Affine()) * Vec3(mesh.positions[v]);
            if (!is_loose[joint] && (character.rest[joint] * point).y > hem) continue;
            if (index[joint] < 0) {
                index[joint] = static_cast<int>(skins.size());
                skins.emplace_back(LooseSkin{joint}).points.fill(point);
            }
            std::array<Vec3, 6>& points = skins[index[joint]].points;
            for (int axis = 0; axis < 3; ++axis) {
                if (point[axis] < points[axis][axis]) points[axis] = point;
                if (point[axis] > points[axis + 3][axis]) points[axis + 3] = point;
            }
        }
    }
    return skins;
}

}  // namespace rigbake
