#include "rigbake/body/stumps.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/body/skin_weights.hpp"

namespace rigbake {
namespace {

/// Of the way from the knee to the ankle. The skin beyond it stands for a foot.
constexpr double kFootFrom = 0.65;

/// A rigid mesh becomes a skin with all of its weight on `bone`.
void bind_rigid_mesh(const Character& character, int bone, Mesh& mesh) {
    int holder = mesh.joint;
    while (holder != kNoJoint && !character.skeleton[holder].is_bone) holder = character.skeleton[holder].parent;
    if (holder != bone) return;
    mesh.bones = {{bone, inverse(character.rest[bone]) * character.rest[mesh.joint]}};
    mesh.influences.assign(mesh.positions.size(), {{0, 1}});
}

/// A shin that is one box has all of its vertices in the foot. This is that foot's skin drawn up to the knee.
Mesh shin_from_foot(const Character& body, const Model& skin, const Side& side, const Vec3& ankle) {
    Mesh shin;
    shin.bones = {{side.lower_leg, {}}};
    for (const Vec3& point : skin_under(body.skeleton, skin, body.rest, side.foot)) {
        const Vec3 across = reject(inverse(body.rest[side.lower_leg]) * point, unit_or(ankle, kUp));
        shin.positions.insert(shin.positions.end(), {Vec3f(across), Vec3f(across + ankle * kFootFrom)});
    }
    shin.influences.assign(shin.positions.size(), {{0, 1}});
    return shin;
}

/// The points of skin that can be the lowest of a stump, in the space of its `end`.
std::vector<Vec3> stump_corners(const Character& body, int shin, int end) {
    constexpr int kDirections = 16;
    const std::vector<Vec3> points = skin_under(body.skeleton, *body.skin, body.rest, shin);
    std::vector<Vec3> corners;
    for (int i = 0; i < kDirections && !points.empty(); ++i) {
        for (const double tilt : {10 * kDegree, 40 * kDegree}) {
            const Vec3 up = yaw_rotation(2 * kPi * i / kDirections) * rotation_about(kLeft, tilt) * kUp;
            const Vec3 lowest = std::ranges::min(points, {}, [&](const Vec3& point) { return glm::dot(point, up); });
            corners.push_back(inverse(body.rest[end]) * lowest);
        }
    }
    return corners;
}

double lowest_corner(Pose& pose, int end, const std::vector<Vec3>& corners) {
    double lowest = corners.empty() ? 0 : 1e30;
    for (const Vec3& corner : corners) lowest = std::min(lowest, pose.to_world(end, corner).y);
    return lowest;
}

}  // namespace

bool has_stumps(const Character& character) {
    if (!character.rig.has_legs() || character.rig.quadruped || character.skin->meshes.empty()) return false;
    const auto is_bare = [&](const Side& side) {
        return character.skeleton[side.foot].parent == side.lower_leg &&
               !has_skin_under(character.skeleton, *character.skin, side.foot);
    };
    if (!std::ranges::all_of(character.rig.sides, is_bare)) return false;
    const SkinWeights weights = weigh_joints(character.skeleton, *character.skin);
    return std::ranges::all_of(character.rig.sides, [&](const Side& side) { return weights.own[side.lower_leg] > 0; });
}

void make_feet_of_stumps(Character& body) {
    Model skin = *body.skin;
    for (const Side& side : body.rig.sides) {
        const Vec3 ankle = body.skeleton[side.foot].rest.translation;
        divide_skin(body, side.lower_leg, side.foot, ankle * kFootFrom, skin);
        if (weigh_joints(body.skeleton, skin).own[side.lower_leg] == 0)
            skin.meshes.push_back(shin_from_foot(body, skin, side, ankle));
    }
    body.skin = std::make_shared<const Model>(std::move(skin));
}

void divide_skin(const Character& character, int bone, int joint, const Vec3& from, Model& skin) {
    const Affine to_joint = inverse(character.rest[joint]) * character.rest[bone];
    for (Mesh& mesh : skin.meshes) {
        if (mesh.bones.empty()) bind_rigid_mesh(character, bone, mesh);
        const auto own = std::ranges::find(mesh.bones, bone, &SkinBone::joint);
        if (own == mesh.bones.end()) continue;
        const Affine to_bone = own->inverse_bind;
        const auto first = static_cast<int>(own - mesh.bones.begin());
        const auto second = static_cast<int>(mesh.bones.size());
        mesh.bones.push_back({joint, to_joint * to_bone});
        for (std::size_t v = 0; v < mesh.influences.size(); ++v) {
            if (glm::dot(to_bone * Vec3(mesh.positions[v]) - from, from) <= 0) continue;
            for (Influence& influence : mesh.influences[v]) {
                if (influence.bone == first) influence.bone = second;
            }
        }
    }
}

void fix_stump(const Character& body, int thigh, int end, Clip& clip) {
    const std::vector<Vec3> corners = stump_corners(body, body.skeleton[end].parent, end);
    const Clip with_foot = clip;
    clip.tracks[end] = {};
    Pose from(body.skeleton, with_foot);
    PoseEditor to(body.skeleton, clip);
    for (int frame = 0; frame < clip.frames; ++frame) {
        from.seek(frame);
        to.seek(frame);
        // A leg that is far from upright is not stood on.
        const double stands = smooth_step(elevation_of(to.position(thigh) - to.position(end)) / (kPi / 4));
        const double sunk = lowest_corner(from, end, corners) - lowest_corner(to, end, corners);
        to.move_to(thigh, to.position(thigh) + kUp * (sunk * stands));
    }
}

}  // namespace rigbake
