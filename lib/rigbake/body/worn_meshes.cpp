#include "rigbake/body/worn_meshes.hpp"

#include "rigbake/base/text.hpp"
#include "rigbake/body/hierarchy.hpp"
#include "rigbake/body/legless.hpp"
#include "rigbake/body/roles/attachment.hpp"
#include "rigbake/body/roles/skinned_bones.hpp"
#include "rigbake/body/skin_weights.hpp"

namespace rigbake {
namespace {

constexpr double kTouchingHeights = 0.03;  ///< Of the body: boxes this near to each other touch.
/// A file with more loose meshes is a scene, and comparing them takes the square of their number.
constexpr std::size_t kMostLoose = 500;

struct LooseMesh {
    int node = kNoJoint;
    Vec3 low{1e30};
    Vec3 high{-1e30};

    [[nodiscard]] Vec3 centre() const { return (low + high) / 2.0; }
};

double gap_between(const auto& a, const auto& b) {
    return glm::length(glm::max(glm::max(a.low - b.high, b.low - a.high), Vec3(0)));
}

struct WornMesh {
    int node = kNoJoint;
    int part = kNoJoint;  ///< The joint whose skin it touches.
    bool fits = false;    ///< It lies on that part so closely that it can be nothing else.
};

std::vector<LooseMesh> left_behind(const Character& body, const Model& loose, const std::vector<bool>& carried) {
    const std::vector<bool> in_body = body_joints(body);
    std::vector<LooseMesh> meshes;
    for (const Mesh& mesh : loose.meshes) {
        if (!mesh.bones.empty() || mesh.positions.empty() || mesh.joint == kNoJoint || carried[mesh.joint] ||
            in_body[mesh.joint])
            continue;
        if (meshes.empty() || meshes.back().node != mesh.joint) meshes.push_back({mesh.joint});
        for (std::size_t v = 0; v < mesh.positions.size(); ++v) {
            const Vec3 point = posed_vertex(mesh, v, body.rest);
            meshes.back().low = glm::min(meshes.back().low, point);
            meshes.back().high = glm::max(meshes.back().high, point);
        }
    }
    return meshes;
}

/// Takes out the meshes that reach down to `ground`, and those that touch them.
void drop_scenery(std::vector<LooseMesh>& meshes, double ground, double touching) {
    auto end = std::partition(meshes.begin(), meshes.end(),
                              [&](const LooseMesh& mesh) { return mesh.low.y < ground + touching; });
    for (auto scenery = meshes.begin(); scenery != end; ++scenery) {
        end = std::partition(end, meshes.end(),
                             [&](const LooseMesh& mesh) { return gap_between(mesh, *scenery) < touching; });
    }
    meshes.erase(meshes.begin(), end);
    std::ranges::sort(meshes, {}, &LooseMesh::node);
}

/// A pack may be of many meshes. Those that touch one that fits go with it. `worn` has an entry for each.
void join_pieces(const std::vector<LooseMesh>& meshes, double touching, std::vector<WornMesh>& worn) {
    std::vector<std::size_t> fitted;
    for (std::size_t i = 0; i < worn.size(); ++i) {
        if (worn[i].fits) fitted.push_back(i);
    }
    for (std::size_t next = 0; next < fitted.size(); ++next) {
        for (std::size_t i = 0; i < worn.size(); ++i) {
            if (worn[i].fits || gap_between(meshes[i], meshes[fitted[next]]) >= touching) continue;
            worn[i] = {worn[i].node, worn[fitted[next]].part, true};
            fitted.push_back(i);
        }
    }
}

/// Takes out the meshes that lie round one foot and are no larger than a boot, which would otherwise pass for scenery.
std::vector<WornMesh> take_shoes(const Character& body, std::vector<LooseMesh>& meshes, double touching) {
    constexpr double kLargestShoeLegs = 0.75;
    std::vector<WornMesh> shoes;
    if (!body.rig.has_legs()) return shoes;
    std::erase_if(meshes, [&](const LooseMesh& mesh) {
        const auto holds = [&](const Side& side) {
            const Vec3 ankle = body.rest[side.foot].position;
            return gap_between(mesh, LooseMesh{kNoJoint, ankle, ankle}) < touching;
        };
        const auto& [left, right] = body.rig.sides;
        if (holds(left) == holds(right) || glm::distance(mesh.low, mesh.high) > kLargestShoeLegs * body.leg_length)
            return false;
        shoes.push_back({mesh.node, holds(left) ? left.foot : right.foot, true});
        return true;
    });
    return shoes;
}

/// The meshes that touch the body in its `rest` pose.
std::vector<WornMesh> find_worn_meshes(const Character& body, const Model& loose) {
    constexpr double kSnugSize = 2.5;  // Of the part's own skin.
    const std::vector<bool> carried = carried_by_body(body);
    std::vector<LooseMesh> meshes = left_behind(body, loose, carried);
    if (meshes.empty() || meshes.size() > kMostLoose) return {};
    std::vector<SkinnedBone> parts = skinned_bones(body, weigh_joints(body.skeleton, *body.skin));
    std::erase_if(parts, [&](const SkinnedBone& part) { return !carried[part.joint]; });
    if (parts.empty()) return {};
    const double ground = std::ranges::min(parts, {}, [](const SkinnedBone& part) { return part.low.y; }).low.y;
    const double touching = kTouchingHeights * body.height;
    const std::vector<WornMesh> shoes = take_shoes(body, meshes, touching);
    drop_scenery(meshes, ground, touching);
    std::vector<WornMesh> worn;
    for (const LooseMesh& mesh : meshes) {
        WornMesh& found = worn.emplace_back(WornMesh{mesh.node});
        const SkinnedBone* nearest = nullptr;
        for (const SkinnedBone& part : parts) {
            if (gap_between(mesh, part) < touching &&
                (nearest == nullptr || part.distance(mesh.centre(), 0) < nearest->distance(mesh.centre(), 0)))
                nearest = &part;
        }
        if (nearest == nullptr) continue;
        // Whatever is on the head is worn, however large. Elsewhere it must lie round its part.
        const bool is_on_head =
            nearest->joint == body.rig.head || is_ancestor(body.skeleton, body.rig.head, nearest->joint);
        const bool is_snug =
            gap_between(LooseMesh{mesh.node, mesh.centre(), mesh.centre()}, *nearest) < touching &&
            glm::distance(mesh.low, mesh.high) < kSnugSize * glm::distance(nearest->low, nearest->high);
        found = {mesh.node, nearest->joint, is_on_head || is_snug};
    }
    join_pieces(meshes, touching, worn);
    std::erase_if(worn, [](const WornMesh& mesh) { return mesh.part == kNoJoint; });
    worn.insert(worn.end(), shoes.begin(), shoes.end());
    return worn;
}

/// Makes the `meshes` that hang from a foot part of the skin, so that its sole and the ground are theirs too.
void stand_in_shoes(Character& body, const Model& meshes) {
    if (!body.rig.has_legs() || !body.rest_is_neutral) return;
    for (std::size_t s = 0; s < body.rig.sides.size(); ++s) {
        const Side& side = body.rig.sides.at(s);
        const auto is_shoe = [&](const Mesh& mesh) {
            return mesh.bones.empty() && mesh.joint != kNoJoint && is_ancestor(body.skeleton, side.foot, mesh.joint);
        };
        if (std::ranges::none_of(meshes.meshes, is_shoe)) continue;
        Model skin = *body.skin;
        for (const Mesh& mesh : meshes.meshes) {
            if (!is_shoe(mesh)) continue;
            // Left on its own node, it would pass for a prop that the foot carries.
            const int bone = is_ancestor(body.skeleton, side.toes, mesh.joint) ? side.toes : side.foot;
            Mesh& shoe = skin.meshes.emplace_back(mesh);
            shoe.bones = {{bone, inverse(body.rest[bone]) * body.rest[mesh.joint]}};
            shoe.influences.assign(shoe.positions.size(), {{0, 1}});
        }
        body.skinned_feet.at(s) = foot_from_mesh(body.skeleton, body.rest, skin, side, body.forward);
        for (const Vec3& point : skin_under(body.skeleton, skin, body.rest, side.foot))
            body.ground = std::min(body.ground.value_or(point.y), point.y);
        body.skin = std::make_shared<const Model>(std::move(skin));
    }
}

}  // namespace

void wear_meshes(Character& character, const Model& loose, Notes& notes) {
    if (loose.meshes.empty() || !(anatomical(character).rig.has_legs() || is_legless(anatomical(character)))) return;
    Character body = anatomical(character);
    const std::vector<int> file_joints = file_joints_of(character);
    const Model meshes = renumbered(loose, inverse_order(file_joints));
    std::vector<int> parents = parents_in(body.skeleton);
    std::vector<int> touching;
    std::vector<std::string> worn;
    // A mesh may have been placed on the pose that the nodes hold, or on the one that the skin was bound in.
    Character shown = body;
    shown.rest = rest_world(body.skeleton);
    for (const Character* posed : {&shown, &body}) {
        for (const WornMesh& mesh : find_worn_meshes(*posed, meshes)) {
            if (parents[mesh.node] != body.skeleton[mesh.node].parent) continue;
            touching.push_back(mesh.node);
            if (!mesh.fits) continue;
            parents[mesh.node] = mesh.part;
            body.rest[mesh.node] = body.rest[mesh.part] * inverse(posed->rest[mesh.part]) * posed->rest[mesh.node];
            worn.push_back(joint_label(body.skeleton, mesh.node));
        }
    }
    std::vector<std::string> left;
    for (int j = 0; j < body.skeleton.size(); ++j) {
        int above = j;
        while (above != kNoJoint && parents[above] == body.skeleton[above].parent) above = parents[above];
        if (above == kNoJoint && std::ranges::find(touching, j) != touching.end())
            left.push_back(joint_label(body.skeleton, j));
        // What hangs from a worn mesh goes with it.
        if (above != kNoJoint && above != j) body.rest[j] = body.rest[parents[j]] * to_affine(body.skeleton[j].rest);
    }
    if (!left.empty()) {
        notes.warn(
            "these meshes touch the body but hang from no part of it, so they stay behind: {}; parent one that is worn "
            "or held to a joint",
            quoted_list(left, 6));
    }
    if (worn.empty()) return;
    notes.note("these meshes hang from no part of the body, and go with the one that they lie on: {}",
               quoted_list(worn, 6));
    std::vector<int> order;
    Character dressed = with_parents(body, parents, order);
    stand_in_shoes(dressed, renumbered(meshes, inverse_order(order)));
    for (int& joint : order) joint = file_joints[joint];
    character = as_in_file(character.skeleton, character.skin, std::move(dressed), std::move(order));
}

}  // namespace rigbake
