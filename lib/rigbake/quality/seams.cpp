#include "rigbake/quality/seams.hpp"

#include <numeric>

#include "rigbake/body/skin_weights.hpp"

namespace rigbake {
namespace {

constexpr double kBodyShare = 0.08;       ///< A joint with this much of the skin carries no mere prop.
constexpr double kMeetingHeights = 0.05;  ///< Of the character: skin this near to other skin meets it.

/// The vertices that one joint moves most, in the reference pose.
struct JointSkin {
    Vec3 low{1e30};
    Vec3 high{-1e30};
    double share = 0;  ///< Of all vertices.
    bool is_blended = false;
};

std::vector<JointSkin> skin_by_joint(const Character& character) {
    std::vector<JointSkin> skins(character.skeleton.joints.size());
    double total = 0;
    for (const Mesh& mesh : character.skin->meshes) {
        for (std::size_t v = 0; v < mesh.influences.size(); ++v, ++total) {
            JointSkin& skin = skins[mesh.bones[mesh.influences[v][0].bone].joint];
            const Vec3 at = posed_vertex(mesh, v, character.rest);
            skin = {glm::min(skin.low, at), glm::max(skin.high, at), skin.share + 1,
                    skin.is_blended || mesh.influences[v].size() > 1};
        }
    }
    for (JointSkin& skin : skins) skin.share /= std::max(total, 1.0);
    return skins;
}

}  // namespace

SkinSeams find_seams(const Character& character) {
    const Skeleton& skeleton = character.skeleton;
    const std::vector<JointSkin> skins = skin_by_joint(character);
    std::vector<bool> is_body(skins.size());
    for (const Role& role : roles_of(character.rig)) {
        for (const int joint : role.name == "root" ? std::vector<int>() : role.joints) is_body[joint] = true;
    }
    SkinSeams seams;
    // A knee or an elbow may have no skin, between parts that float apart or are rigid. They are joined through it.
    std::vector<bool> links(skins.size());
    for (const Side& side : character.rig.sides) {
        for (const int joint : {side.upper_leg, side.lower_leg, side.upper_arm, side.lower_arm}) {
            if (joint != kNoJoint) links[joint] = has_skin_under(skeleton, *character.skin, joint);
        }
    }
    // So may a whole trunk, which leaves the limbs and the head with nothing to meet but each other.
    std::vector<int> trunk = character.rig.spine;
    if (character.rig.hips != kNoJoint) trunk.push_back(character.rig.hips);
    if (std::ranges::none_of(trunk, [&](int joint) { return skins[joint].share > 0; })) {
        for (const int joint : trunk) links[joint] = true;
    }
    const bool is_skinned = std::ranges::any_of(skins, [](const JointSkin& skin) { return skin.share > 0; });
    for (int j = 0; j < skeleton.size() && is_skinned; ++j) {
        is_body[j] =
            links[j] || (skins[j].share > 0 && (is_body[j] || skins[j].is_blended || skins[j].share > kBodyShare));
        if (is_body[j]) seams.body_joints.push_back(j);
    }
    const auto add = [&](int a, int b, const Vec3& at) {
        seams.list.push_back({{a, b}, {inverse(character.rest[a]) * at, inverse(character.rest[b]) * at}});
    };
    for (const int joint : seams.body_joints) {
        int above = skeleton[joint].parent;
        while (above != kNoJoint && !is_body[above]) above = skeleton[above].parent;
        if (above != kNoJoint) add(above, joint, character.rest[joint].position);
        // Where the tree does not hold two joints together, as when they follow controls, skin meets what it overlaps.
        for (const int other :
             above == skeleton[joint].parent && above != kNoJoint ? std::vector<int>() : seams.body_joints) {
            const Vec3 low = glm::max(skins[joint].low, skins[other].low);
            const Vec3 high = glm::min(skins[joint].high, skins[other].high);
            const Vec3 gap = low - high;
            if (other == joint || std::max({gap.x, gap.y, gap.z}) > kMeetingHeights * character.height) continue;
            for (const Vec3& at : {(low + high) / 2.0, character.rest[joint].position}) add(other, joint, at);
        }
    }
    seams.loose = find_loose_skin(character);
    return seams;
}

int widest_tear(const SkinSeams& seams, const std::vector<double>& gaps) {
    std::vector<int> order(gaps.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return gaps[a] < gaps[b]; });
    std::vector<int> piece(seams.body_joints.empty() ? 0 : seams.body_joints.back() + 1);
    std::iota(piece.begin(), piece.end(), 0);
    const auto piece_of = [&](int joint) {
        while (piece[joint] != joint) {
            piece[joint] = piece[piece[joint]];
            joint = piece[joint];
        }
        return joint;
    };
    int widest = -1;
    for (const int i : order) {
        const int a = piece_of(seams.list[i].joints[0]);
        const int b = piece_of(seams.list[i].joints[1]);
        if (a != b) widest = i;
        piece[a] = b;
    }
    return widest;
}

}  // namespace rigbake
