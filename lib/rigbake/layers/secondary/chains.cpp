#include "rigbake/layers/secondary/chains.hpp"

#include "rigbake/body/rest_pose.hpp"
#include "rigbake/body/shape/shape_pose.hpp"
#include "rigbake/layers/edit/joint_mask.hpp"
#include "rigbake/layers/secondary/loose_joints.hpp"

namespace rigbake {
namespace {

/// In legs.
struct ChainRules {
    double shortest_bone = 1e-3;
    double shortest_chain = 0.08;  ///< What is shorter, such as a person's ear, does not visibly swing.
    double buried = 0.02;          ///< A chain's top bone that is this deep in the body only holds the rest.
    double long_bone = 0.12;       ///< A longer one could have a limb pass through its middle.
};
constexpr ChainRules kChain;

/// By joint: where the vertices are, in the reference pose, that mostly follow it. Only for the joints in `mask`.
std::vector<std::vector<Vec3>> gather_skin(const Character& character, const std::vector<bool>& mask) {
    std::vector<std::vector<Vec3>> points(mask.size());
    for (const Mesh& mesh : character.skin->meshes) {
        for (std::size_t v = 0; v < mesh.positions.size(); ++v) {
            const int joint = mesh.bones.empty() ? mesh.joint : mesh.bones[mesh.influences[v][0].bone].joint;
            if (joint != kNoJoint && mask[joint]) points[joint].push_back(posed_vertex(mesh, v, character.rest));
        }
    }
    return points;
}

/// The end of a joint's bone in the reference pose: its child, or with none the far end of its skin.
Vec3 find_tail(const Character& character, int joint, const std::vector<int>& children, const std::vector<Vec3>& skin) {
    const Vec3 pivot = character.rest[joint].position;
    Vec3 sum(0);
    for (const int child : children) sum += character.rest[child].position - pivot;
    if (glm::length(sum) > kChain.shortest_bone * character.leg_length)
        return pivot + sum / static_cast<double>(children.size());
    for (const Vec3& point : skin) sum += point - pivot;
    const Vec3 direction = unit_or(sum, Vec3(0));
    double length = 0;
    for (const Vec3& point : skin) length = std::max(length, glm::dot(point - pivot, direction));
    return pivot + direction * length;
}

/// The vertices that stand furthest from the bone in each of a few directions.
void fit_rim(const Character& character, const std::vector<Vec3>& skin, SpringLink& link) {
    constexpr int kDirections = 8;
    const Affine& rest = character.rest[link.joint];
    const Vec3 axis = unit_or(rest.basis * link.tail, kUp);
    link.thickness = skin.empty() ? 0 : HUGE_VAL;
    for (int i = 0; i < kDirections && !skin.empty(); ++i) {
        const Vec3 out = rotation_about(axis, 2 * kPi * i / kDirections) * any_perpendicular(axis);
        const Vec3 furthest = *std::ranges::max_element(skin, {}, [&](const Vec3& p) { return glm::dot(p, out); });
        const Vec3 offset = reject(furthest - rest.position, axis);
        link.rim.push_back(glm::conjugate(orientation(rest.basis)) * offset);
        link.width = std::max(link.width, glm::length(offset));
        link.thickness = std::min(link.thickness, std::max(glm::dot(offset, out), 0.0));
    }
}

LinkProbe probe_at_rest(ShapePose& rest, const Vec3& point, double along, double thickness) {
    LinkProbe probe{along};
    for (std::size_t k = 0; k < kSpringObstacles.size(); ++k) {
        const Solid& solid = rest.shape()[kSpringObstacles[k]].solid;
        if (solid.table.empty()) continue;
        probe.least_gaps[k] = std::min(thickness, gap_to(solid, rest.to_solid(kSpringObstacles[k], point)).distance);
    }
    return probe;
}

/// Makes a link a panel if it hangs round the trunk, and its skin is wide and flat. Its edges are then probed too.
void fit_panel(const Character& character, ShapePose& rest, SpringLink& link) {
    constexpr double kLeastFlatness = 1.5;
    const Rig& rig = character.rig;
    if (rig.hips == kNoJoint || rig.quadruped ||
        (rig.head != kNoJoint && is_ancestor(character.skeleton, rig.head, link.joint)))
        return;
    const Affine& own = character.rest[link.joint];
    const Quat rotation = orientation(own.basis);
    const Vec3 axis = glm::normalize(own.basis * link.tail);
    const Vec3 out = unit_or(reject(flattened(own * link.tail - character.rest[rig.hips].position), axis), Vec3(0));
    const Vec3 outwards = glm::conjugate(rotation) * out;
    const Vec3 across = glm::conjugate(rotation) * glm::cross(axis, out);
    const auto span = [&](const Vec3& way) { return rim_depth(link, way) + rim_depth(link, -way); };
    if (!(span(across) > kLeastFlatness * span(outwards))) return;
    link.outwards = outwards;
    for (const Vec3& way : {across, -across}) {
        const Vec3 edge = *std::ranges::max_element(link.rim, {}, [&](const Vec3& p) { return glm::dot(p, way); });
        link.probes.push_back(probe_at_rest(rest, own * link.tail + rotation * edge, 1, link.thickness));
        link.probes.back().aside = edge;
    }
}

/// Sets each link's reach, and returns by link how far its chain goes from where it starts.
std::vector<double> measure_links(const Character& character, std::vector<SpringLink>& links) {
    constexpr double kRodShare = 2.0 / 3;  // A rod swings as a pendulum of this share of its length.
    std::vector<double> carried(links.size(), 0);
    for (std::size_t i = links.size(); i-- > 0;) {
        SpringLink& link = links[i];
        const double length = glm::length(character.rest[link.joint].basis * link.tail);
        carried[i] += length;
        link.reach = std::max(kRodShare * carried[i] / length, 1.0);
        if (link.parent >= 0) carried[link.parent] = std::max(carried[link.parent], carried[i]);
    }
    std::vector<std::size_t> tops(links.size());
    std::vector<double> spans(links.size(), 0);
    for (std::size_t i = 0; i < links.size(); ++i) {
        tops[i] = links[i].parent < 0 ? i : tops[links[i].parent];
        const Vec3 way = character.rest[links[i].joint] * links[i].tail - character.rest[links[tops[i]].joint].position;
        spans[tops[i]] = std::max(spans[tops[i]], glm::length(way));
    }
    for (std::size_t i = 0; i < links.size(); ++i) spans[i] = spans[tops[i]];
    return spans;
}

/// Keeps the links for which `keeps` is true, which it must be for all of a chain or none.
void keep_links(const std::vector<bool>& keeps, std::vector<SpringLink>& links) {
    std::vector<int> index(links.size(), -1);
    std::vector<SpringLink> kept;
    for (std::size_t i = 0; i < links.size(); ++i) {
        if (!keeps[i]) continue;
        index[i] = static_cast<int>(kept.size());
        SpringLink& link = kept.emplace_back(std::move(links[i]));
        if (link.parent >= 0) link.parent = index[link.parent];
    }
    links = std::move(kept);
}

/// Which joints may swing.
struct Candidates {
    std::vector<bool> mask;
    std::vector<const SpringBone*> declared;  ///< By joint.
    std::vector<std::vector<int>> children;   ///< By joint: those that carry skin, or else all.
};

Candidates find_candidates(const SpringLayer& settings, const Character& character, const SpringRig* rig) {
    const Skeleton& skeleton = character.skeleton;
    const SkinWeights weights = weigh_joints(skeleton, *character.skin);
    const bool declares = rig != nullptr && !rig->bones.empty();
    Candidates found{joint_mask(character, settings.joints), std::vector<const SpringBone*>(skeleton.joints.size()),
                     std::vector<std::vector<int>>(skeleton.joints.size())};
    if (settings.joints.empty() && !declares) found.mask = find_loose_joints(character, weights);
    const std::vector<bool> in_body = joints_moving_body(character);
    for (std::size_t i = 0; declares && i < rig->bones.size(); ++i) {
        const int joint = rig->bones[i].joint;
        if (in_body[joint] || !(settings.joints.empty() || found.mask[joint])) continue;
        found.declared[joint] = &rig->bones[i];
        found.mask[joint] = true;
    }
    for (const bool skinned : {true, false}) {
        for (int j = 0; j < skeleton.size(); ++j) {
            const int parent = skeleton[j].parent;
            if (parent == kNoJoint || (weights.below[j] > 0) != skinned) continue;
            if (skinned || found.children[parent].empty()) found.children[parent].push_back(j);
        }
    }
    return found;
}

}  // namespace

double rim_depth(const SpringLink& link, const Vec3& direction) {
    double depth = 0;
    for (const Vec3& offset : link.rim) depth = std::max(depth, glm::dot(offset, direction));
    return depth;
}

SpringChains find_chains(const SpringLayer& settings, const Character& character, const SpringRig* declared) {
    const Skeleton& skeleton = character.skeleton;
    const double leg = character.leg_length;
    const Candidates candidates = find_candidates(settings, character, declared);
    if (std::ranges::count(candidates.mask, true) == 0) return {};
    const std::vector<std::vector<Vec3>> skin = gather_skin(character, candidates.mask);
    const Clip standing = reference_clip(character);
    PoseBlock block(skeleton, standing);
    ShapePose rest(character, block);
    rest.seek(0);
    SpringChains chains{{}, declared != nullptr ? declared->colliders : std::vector<SpringCollider>()};
    std::vector<int> link_at(skeleton.joints.size(), -1);  // The nearest at or above each joint.
    for (int j = 0; j < skeleton.size(); ++j) {
        const int above = skeleton[j].parent;
        SpringLink link{j, above == kNoJoint ? -1 : link_at[above]};
        link_at[j] = link.parent;
        link.declared = candidates.declared[j];
        // A file that declares a chain has also said where it ends.
        const bool is_past_end =
            link.declared == nullptr && link.parent >= 0 && chains.links[link.parent].declared != nullptr;
        if (!candidates.mask[j] || is_past_end) continue;
        const Affine& own = character.rest[j];
        const Vec3 tail = link.declared != nullptr ? own * link.declared->tail
                                                   : find_tail(character, j, candidates.children[j], skin[j]);
        const double length = glm::distance(tail, own.position);
        if (!(length > kChain.shortest_bone * leg)) continue;
        link.tail = inverse(own) * tail;
        fit_rim(character, skin[j], link);
        if (link.declared == nullptr) {
            const LinkProbe middle = probe_at_rest(rest, blend(own.position, tail, 0.5), 0.5, link.thickness);
            const bool is_buried = settings.joints.empty() && skeleton[j].is_bone &&
                                   std::ranges::min(middle.least_gaps) < -kChain.buried * leg;
            if (link.parent < 0 && (is_buried || candidates.children[j].size() > 1)) continue;
            if (length > kChain.long_bone * leg) link.probes.push_back(middle);
            link.probes.push_back(probe_at_rest(rest, tail, 1, link.thickness));
            fit_panel(character, rest, link);
        }
        link.anchor = link.parent < 0 ? above : chains.links[link.parent].anchor;
        link.anchor_down =
            link.anchor == kNoJoint ? -kUp : glm::conjugate(orientation(character.rest[link.anchor].basis)) * -kUp;
        const double lowest = tail.y - rim_depth(link, glm::conjugate(orientation(own.basis)) * -kUp);
        link.sunk = std::max(character.ground.value_or(lowest) - lowest, 0.0);
        link_at[j] = static_cast<int>(chains.links.size());
        chains.links.push_back(std::move(link));
    }
    const std::vector<double> spans = measure_links(character, chains.links);
    std::vector<bool> keeps(spans.size());
    for (std::size_t i = 0; i < spans.size(); ++i)
        keeps[i] =
            !settings.joints.empty() || chains.links[i].declared != nullptr || spans[i] > kChain.shortest_chain * leg;
    keep_links(keeps, chains.links);
    return chains;
}

SpringChains still_chains(SpringChains chains, const Clip& clip) {
    constexpr double kUnseenTurn = 0.5 * kDegree;
    const std::vector<SpringLink>& links = chains.links;
    std::vector<bool> is_still(links.size(), true);
    for (std::size_t i = links.size(); i-- > 0;) {
        const std::vector<Quatf>& keys = clip.tracks[links[i].joint].rotation.values;
        const auto has_turned = [&](const Quatf& key) { return angle_between(Quat(key), Quat(keys[0])) > kUnseenTurn; };
        is_still[i] = is_still[i] && std::ranges::none_of(keys, has_turned);
        if (!is_still[i] && links[i].parent >= 0) is_still[links[i].parent] = false;
    }
    for (std::size_t i = 0; i < links.size(); ++i) is_still[i] = is_still[links[i].parent < 0 ? i : links[i].parent];
    keep_links(is_still, chains.links);
    return chains;
}

}  // namespace rigbake
