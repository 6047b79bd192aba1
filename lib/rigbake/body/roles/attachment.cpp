#include "rigbake/body/roles/attachment.hpp"

#include <set>

#include "rigbake/body/roles/names.hpp"
#include "rigbake/body/skin_weights.hpp"

namespace rigbake {
namespace {

/// Joining pieces takes the square of their number.
constexpr std::size_t kMostPieces = 1000;
constexpr double kLeastHock = 15 * kDegree;

/// A skinned bone, as a line from its joint through the middle of its skin. World, metres.
struct SkinnedBone {
    int joint = kNoJoint;
    Vec3 head{0};
    Vec3 centre{0};
    Vec3 low{1e30};  ///< The box round its skin.
    Vec3 high{-1e30};
    double weight = 0;
    NameReading name;
    std::optional<Vec3> tip;  ///< Where it ends, if another bone shows that.

    /// Its joint is nowhere near its skin, as a root with a few stray weights is.
    [[nodiscard]] bool is_remote() const {
        return glm::distance(head, glm::clamp(head, low, high)) > glm::distance(low, high);
    }
    /// From the part of the line beyond `from`, a share of its length.
    [[nodiscard]] double distance(const Vec3& point, double from) const {
        const Vec3 along = (centre - head) * 2.0;
        const double share = glm::dot(point - head, along) / std::max(glm::dot(along, along), 1e-30);
        return glm::distance(point, head + along * std::clamp(share, from, 1.0));
    }
};

std::vector<SkinnedBone> skinned_bones(const Character& character, const SkinWeights& weights) {
    std::vector<SkinnedBone> bones(character.rest.size());
    for (const Mesh& mesh : character.skin->meshes) {
        int holder = mesh.joint;
        while (holder != kNoJoint && !character.skeleton[holder].is_bone) holder = character.skeleton[holder].parent;
        for (std::size_t v = 0; v < mesh.positions.size(); ++v) {
            const Vec3 point = posed_vertex(mesh, v, character.rest);
            const auto add = [&](int joint, double weight) {
                SkinnedBone& bone = bones[joint];
                bone.centre += point * weight;
                bone.weight += weight;
                bone.low = glm::min(bone.low, point);
                bone.high = glm::max(bone.high, point);
            };
            if (mesh.bones.empty()) {
                if (holder != kNoJoint) add(holder, 1);
                continue;
            }
            for (const Influence& influence : mesh.influences[v])
                add(mesh.bones[influence.bone].joint, influence.weight);
        }
    }
    for (int j = 0; j < std::ssize(bones); ++j) {
        if (weights.own[j] == 0 || bones[j].weight == 0) continue;
        bones[j].joint = j;
        bones[j].head = character.rest[j].position;
        bones[j].centre /= bones[j].weight;
        bones[j].name = read_joint_name(character.skeleton[j].name);
    }
    std::erase_if(bones, [](const SkinnedBone& bone) { return bone.joint == kNoJoint; });
    return bones;
}

std::vector<int> parents_in(const Skeleton& skeleton) {
    std::vector<int> parents;
    for (const Joint& joint : skeleton.joints) parents.push_back(joint.parent);
    return parents;
}

/// Hangs `joint` from `parent`. If that hung from it, the branch that holds it takes its place.
void hang(std::vector<int>& parents, int joint, int parent) {
    for (int j = parent; j != kNoJoint; j = parents[j]) {
        if (parents[j] == joint) parents[j] = parents[joint];
    }
    parents[joint] = parent;
}

/// Blender lays each bone along its own +Y. It ends at the nearest piece that starts on that axis, which is surer than
/// weights. Along an axis of the world, joints may line up by chance.
void find_tips(const Character& character, const std::vector<std::size_t>& tops, std::vector<SkinnedBone>& bones) {
    constexpr double kOnAxis = 0.5 * kDegree;
    for (SkinnedBone& bone : bones) {
        const Vec3 axis = character.rest[bone.joint].basis * kUp;
        const double extent = glm::distance(bone.low, bone.high);
        const Vec3 size = glm::abs(unit_or(axis, kUp));
        if (std::max({size.x, size.y, size.z}) > std::cos(kOnAxis)) continue;
        double nearest = 2 * extent;
        for (std::size_t i = 0; i < bones.size(); ++i) {
            if (tops[i] != i) continue;
            const double distance = glm::distance(bones[i].head, bone.head);
            if (distance < 0.01 * extent || distance >= nearest ||
                angle_between(bones[i].head - bone.head, axis) > kOnAxis)
                continue;
            nearest = distance;
            bone.tip = bones[i].head;
        }
    }
}

/// How badly `child` fits on `parent`, in metres. A bone starts on the far half of its parent; its siblings start
/// beside it.
double misfit(const SkinnedBone& child, const SkinnedBone& parent, bool parent_is_hips) {
    constexpr double kRuledOut = 1e6;
    const double distance = parent.distance(child.is_remote() ? child.centre : child.head, parent_is_hips ? 0 : 0.5);
    const bool other_side = parent.name.side != kCentre && child.name.side != parent.name.side &&
                            (child.name.side != kCentre || !child.name.ranks.empty());
    const bool other_finger =
        parent.name.is_finger() && (child.name.ranks != parent.name.ranks || child.name.digit != parent.name.digit);
    if (other_side || parent.is_remote() || other_finger) return kRuledOut + distance;
    const auto runs_to = [](const SkinnedBone& from, const SkinnedBone& to) {
        return from.tip && glm::distance(*from.tip, to.head) < 0.01 * glm::distance(*from.tip, from.head);
    };
    // A tail may be built from its tip inwards.
    if (runs_to(parent, child) || (child.name.side == kCentre && runs_to(child, parent))) return 0;
    // A twist bone starts where the bone that it divides does.
    const Vec3 along = parent.centre - parent.head;
    if (child.name.is_helper && glm::distance(child.head, parent.head) < 0.1 * glm::length(along) &&
        angle_between(child.centre - child.head, along) < 30 * kDegree)
        return 0;
    // A shoulder blade starts nearer to a mane than to the spine that carries it, and a front leg nearer to the breast.
    constexpr double kPreference = 3;
    if (child.name.side == kCentre || (!child.name.suggests("shoulder") && !child.name.suggests("upper_arm")))
        return distance;
    const bool is_usual = child.name.suggests("shoulder") ? parent.name.is_trunk : parent.name.suggests("shoulder");
    return is_usual ? distance / kPreference : distance;
}

/// Grows a tree from the piece of `hips` by the best fit first, as Prim's algorithm does. `tops` has the first bone of
/// each bone's piece. Returns the sum of the misfits.
double grow_tree(const std::vector<SkinnedBone>& bones, const std::vector<std::size_t>& tops, std::size_t hips,
                 std::vector<int>& parents) {
    struct Loose {
        std::size_t top = 0;
        int parent = kNoJoint;
        double misfit = 1e30;
    };
    std::vector<Loose> loose;
    for (std::size_t i = 0; i < bones.size(); ++i) {
        if (tops[i] == i && i != hips) loose.push_back({i});
    }
    double total = 0;
    for (std::size_t added = hips; !loose.empty();) {
        for (std::size_t i = 0; i < bones.size(); ++i) {
            if (tops[i] != added) continue;
            for (Loose& piece : loose) {
                const double value = misfit(bones[piece.top], bones[i], i == hips);
                if (value < piece.misfit || piece.parent == kNoJoint) piece = {piece.top, bones[i].joint, value};
            }
        }
        const auto best = std::ranges::min_element(loose, {}, &Loose::misfit);
        hang(parents, bones[best->top].joint, best->parent);
        total += best->misfit;
        added = best->top;
        loose.erase(best);
    }
    return total;
}

/// The pieces that could be the hips: one so named, else those nearest to the thighs, else to the middle of the skin.
std::vector<std::size_t> likely_hips(const std::vector<SkinnedBone>& bones, const std::vector<std::size_t>& tops) {
    Vec3 low(1e30);
    Vec3 high(-1e30);
    std::array<const SkinnedBone*, 2> thighs{};
    std::vector<std::size_t> pieces;
    for (std::size_t i = 0; i < bones.size(); ++i) {
        const SkinnedBone& bone = bones[i];
        low = glm::min(low, bone.low);
        high = glm::max(high, bone.high);
        if (bone.name.side != kCentre && bone.name.suggests("upper_leg")) {
            const SkinnedBone*& thigh = thighs.at(bone.name.side);
            if (thigh == nullptr || bone.head.y > thigh->head.y) thigh = &bone;
        }
        if (tops[i] != i || bone.name.side != kCentre || bone.is_remote()) continue;
        if (bone.name.suggests("hips")) return {i};
        pieces.push_back(i);
    }
    const bool has_thighs = thighs[0] != nullptr && thighs[1] != nullptr;
    const Vec3 middle = has_thighs ? (thighs[0]->head + thighs[1]->head) / 2.0 : (low + high) / 2.0;
    std::ranges::stable_sort(pieces, {}, [&](std::size_t i) { return glm::distance(bones[i].head, middle); });
    pieces.resize(std::min<std::size_t>(pieces.size(), has_thighs ? 1 : 6));
    return pieces;
}

/// Whether a weighted joint is a root all the same: it is named so, or its weights are only strays.
bool stays_root(const Character& character, const SkinWeights& weights, int joint) {
    const int root = character.rig.root;
    if (joint != root && !is_ancestor(character.skeleton, joint, root)) return false;
    return weights.own[joint] < kStrayShare * weights.below[joint] ||
           read_joint_name(character.skeleton[joint].name).suggests("root");
}

/// A prop of several bones, such as a bow, may touch the body with only one of them. The bones that share skin with
/// one of `attached` go with it.
void attach_rest_of_props(const Character& character, const SkinWeights& weights, std::vector<int> attached,
                          std::vector<int>& parents) {
    const Skeleton& skeleton = character.skeleton;
    std::set<std::pair<int, int>> joins;
    for (const Mesh& mesh : character.skin->meshes) {
        for (std::size_t v = 0; v < mesh.influences.size() && !attached.empty(); ++v) {
            const std::vector<Influence>& own = mesh.influences[v];
            if (own.size() < 2) continue;
            joins.emplace(mesh.bones[own[0].bone].joint, mesh.bones[own[1].bone].joint);
            joins.emplace(mesh.bones[own[1].bone].joint, mesh.bones[own[0].bone].joint);
        }
    }
    const auto hangs_from = [&](int top, int joint) {
        while (joint != kNoJoint && joint != top) joint = parents[joint];
        return joint == top;
    };
    const std::vector<bool> carried = carried_by_body(character);
    for (std::size_t i = 0; i < attached.size(); ++i) {
        for (const std::pair<int, int>& join : joins) {
            const int loose = join.second;
            if (!hangs_from(attached[i], join.first) || carried[loose] || stays_root(character, weights, loose) ||
                is_ancestor(skeleton, loose, character.rig.hips) || hangs_from(loose, join.first) ||
                std::ranges::any_of(attached, [&](int top) { return hangs_from(top, loose); }))
                continue;
            parents[loose] = join.first;
            attached.push_back(loose);
        }
    }
}

}  // namespace

std::vector<bool> carried_by_body(const Character& character) {
    const Skeleton& skeleton = character.skeleton;
    std::vector<bool> carried(skeleton.joints.size(), false);
    for (const Role& role : roles_of(character.rig)) {
        for (const int joint : role.joints) carried[joint] = role.name != "root";
    }
    for (int j = 0; j < skeleton.size(); ++j)
        carried[j] = carried[j] || (skeleton[j].parent != kNoJoint && carried[skeleton[j].parent]);
    return carried;
}

std::vector<bool> body_joints(const Character& character) {
    std::vector<bool> in_body(character.skeleton.joints.size());
    for (const Role& role : roles_of(character.rig)) {
        for (int joint : role.joints) {
            for (; joint != kNoJoint && !in_body[joint]; joint = character.skeleton[joint].parent)
                in_body[joint] = true;
        }
    }
    return in_body;
}

bool is_whole_body(const Character& character) {
    const Skeleton& skeleton = character.skeleton;
    const Rig& rig = character.rig;
    if (!rig.has_legs() || rig.hips == kNoJoint || rig.head == kNoJoint) return false;
    const SkinWeights weights = weigh_joints(skeleton, *character.skin);
    const auto moves_skin = [&](int bone, int next) {
        return !weights.any ||
               weights.below[bone] > (is_ancestor(skeleton, bone, next) ? weights.below[next] : 0) + 1e-3;
    };
    for (const Side& side : rig.sides) {
        for (const auto& [upper, lower, end] :
             {std::array{side.upper_leg, side.lower_leg, side.foot}, {side.upper_arm, side.lower_arm, side.hand}}) {
            if (lower == kNoJoint || !is_ancestor(skeleton, rig.hips, upper) || !is_ancestor(skeleton, upper, lower) ||
                !moves_skin(upper, lower) || !moves_skin(lower, end))
                return false;
        }
        // Arms hang from the chest, not from the hips.
        if (!rig.spine.empty() && !is_ancestor(skeleton, rig.spine[0], side.upper_arm)) return false;
    }
    const Vec3 thighs = middle_of(character.rest, rig, &Side::upper_leg);
    const double leg = glm::distance(thighs, middle_of(character.rest, rig, &Side::foot));
    return is_ancestor(skeleton, rig.hips, rig.head) && moves_skin(rig.head, kNoJoint) &&
           ((rig.quadruped && (!weights.any || weights.own[rig.hips] > 0)) ||
            character.rest[rig.hips].position.y > thighs.y - 0.75 * leg);
}

std::vector<int> assemble_body(const Character& character) {
    const Skeleton& skeleton = character.skeleton;
    const SkinWeights all = weigh_joints(skeleton, *character.skin);
    std::vector<SkinnedBone> bones = skinned_bones(character, all);
    std::erase_if(bones, [&](const SkinnedBone& bone) { return stays_root(character, all, bone.joint); });
    // A piece is a skinned bone with all that hang from it.
    std::vector<std::optional<std::size_t>> top_at(skeleton.joints.size());
    std::vector<std::size_t> tops;
    std::size_t pieces = 0;
    for (int j = 0; j < skeleton.size(); ++j) {
        if (skeleton[j].parent != kNoJoint) top_at[j] = top_at[skeleton[j].parent];
        const std::size_t i = tops.size();
        if (i == bones.size() || bones[i].joint != j) continue;
        tops.push_back(top_at[j].value_or(i));
        pieces += tops[i] == i ? 1 : 0;
        if (!bones[i].is_remote() && !bones[i].name.suggests("root")) top_at[j] = tops[i];
    }
    if (pieces < 2 || pieces > kMostPieces) return {};
    find_tips(character, tops, bones);
    std::vector<int> best;
    double least = 1e300;
    for (const std::size_t hips : likely_hips(bones, tops)) {
        std::vector<int> parents = parents_in(skeleton);
        const double total = grow_tree(bones, tops, hips, parents);
        if (total < least) best = std::move(parents);
        least = std::min(least, total);
    }
    return best;
}

void attach_limb_ends(const Character& character, std::vector<int>& parents) {
    const Skeleton& skeleton = character.skeleton;
    std::optional<SkinWeights> weighed;
    for (const Side& side : character.rig.sides) {
        for (const auto& [middle, paw] : {std::pair{side.lower_leg, side.foot}, {side.lower_arm, side.hand}}) {
            if (std::min(middle, paw) == kNoJoint || is_ancestor(skeleton, middle, paw) ||
                is_ancestor(skeleton, paw, middle))
                continue;
            const Vec3 at = character.rest[paw].position;
            const auto gap = [&](int joint) { return glm::distance(character.rest[joint].position, at); };
            int last = middle;
            if (!weighed) weighed = weigh_joints(skeleton, *character.skin);
            for (int j = middle + 1; j < skeleton.size(); ++j) {
                if (!is_ancestor(skeleton, middle, j)) continue;
                // With no skin, an end marker is known by lying at the paw.
                const bool is_apart = gap(j) > 0.1 * gap(middle);
                const bool is_bone = weighed->any ? weighed->own[j] > 0 : is_apart;
                // A twist joint lies in line with a person's shin, and a hock does not.
                const Vec3 own = character.rest[j].position;
                const bool folds =
                    is_apart && angle_between(own - character.rest[middle].position, at - own) > kLeastHock;
                if (is_bone && gap(j) < gap(last) && (character.rig.quadruped || folds)) last = j;
            }
            if (parents.empty()) parents = parents_in(skeleton);
            parents[paw] = last;
        }
    }
}

void attach_skinned_controls(const Character& character, std::vector<int>& parents) {
    constexpr double kSamePlace = 0.02;  // Of the shin or the forearm.
    const Skeleton& skeleton = character.skeleton;
    const std::vector<bool> in_body = body_joints(character);
    const auto apart = [&](int a, int b) {
        return glm::distance(character.rest[a].position, character.rest[b].position);
    };
    for (const Side& side : character.rig.sides) {
        for (const auto& [upper, lower, end] :
             {std::array{side.upper_leg, side.lower_leg, side.foot}, {side.upper_arm, side.lower_arm, side.hand}}) {
            for (int j = 0; j < skeleton.size() && std::min({upper, lower, end}) != kNoJoint; ++j) {
                if (in_body[j] || !skeleton[j].is_bone || apart(j, end) >= kSamePlace * apart(lower, end) ||
                    is_ancestor(skeleton, upper, j) || is_ancestor(skeleton, end, j) ||
                    skin_under(skeleton, *character.skin, character.rest, j).empty())
                    continue;
                if (parents.empty()) parents = parents_in(skeleton);
                // What hangs from it in the file stays with it, whatever part that touches.
                for (int k = j + 1; k < skeleton.size(); ++k) {
                    if (is_ancestor(skeleton, j, k)) parents[k] = skeleton[k].parent;
                }
                hang(parents, j, end);
            }
        }
    }
}

void attach_loose_toes(const Character& character, std::vector<int>& parents) {
    constexpr double kAlongside = 45 * kDegree;
    const Skeleton& skeleton = character.skeleton;
    const auto at = [&](int joint) { return character.rest[joint].position; };
    const auto bone = [&](int joint) {
        const std::vector<int> children = children_of(skeleton, joint);
        return children.size() == 1 ? at(children[0]) - at(joint) : Vec3(0);
    };
    for (const Side& side : character.rig.sides) {
        if (!side.has_leg() || !is_ancestor(skeleton, side.lower_leg, side.foot) || bone(side.foot) == Vec3(0))
            continue;
        const double shin = glm::distance(at(side.lower_leg), at(side.foot));
        for (const int toe : children_of(skeleton, skeleton[side.foot].parent)) {
            const double apart = glm::distance(at(toe), at(side.foot));
            // A control or a twist joint lies on the foot, and not beside it.
            if (apart <= 0.05 * shin || apart > 0.5 * shin || !skeleton[toe].is_bone || bone(toe) == Vec3(0) ||
                angle_between(bone(toe), bone(side.foot)) > kAlongside || read_joint_name(skeleton[toe].name).is_helper)
                continue;
            if (parents.empty()) parents = parents_in(skeleton);
            parents[toe] = side.foot;
        }
    }
}

void hang_from_pelvis(Character& character, std::vector<int>& parents) {
    const Skeleton& skeleton = character.skeleton;
    Rig& rig = character.rig;
    if (!rig.has_legs() || !rig.has_upper_arms() || rig.quadruped || rig.hips == kNoJoint) return;
    const int pelvis = common_ancestor(skeleton, rig.sides[0].upper_leg, rig.sides[1].upper_leg);
    if (pelvis == kNoJoint || !is_ancestor(skeleton, rig.hips, pelvis) || is_ancestor(skeleton, pelvis, rig.head))
        return;
    const Vec3 thighs = middle_of(character.rest, rig, &Side::upper_leg);
    const Vec3 back = middle_of(character.rest, rig, &Side::upper_arm) - thighs;
    const auto height = [&](int joint) {
        return glm::dot(character.rest[joint].position - thighs, back) / glm::dot(back, back);
    };
    constexpr double kLowestChest = 0.6;  // Of the way from the thighs to the shoulders, as is the next.
    constexpr double kHighestPelvis = 0.4;
    if (!(height(rig.hips) > kLowestChest && height(pelvis) < kHighestPelvis)) return;
    if (parents.empty()) parents = parents_in(skeleton);
    std::vector<int> spine;
    parents[pelvis] = parents[rig.hips];
    for (int j = pelvis; j != rig.hips; j = skeleton[j].parent) {
        parents[skeleton[j].parent] = j;
        spine.push_back(skeleton[j].parent);
    }
    rig.spine.insert(rig.spine.begin(), spine.begin(), spine.end());
    rig.hips = pelvis;
}

std::vector<int> attach_strays(const Character& character) {
    const Skeleton& skeleton = character.skeleton;
    const SkinWeights weights = weigh_joints(skeleton, *character.skin);
    const std::vector<bool> carried = carried_by_body(character);
    bool any = false;
    for (int j = 0; j < skeleton.size(); ++j) any = any || (weights.own[j] > 0 && !carried[j]);
    if (!any) return {};
    const std::vector<SkinnedBone> bones = skinned_bones(character, weights);
    double ground = 1e30;
    double crown = -1e30;
    for (const SkinnedBone& bone : bones) {
        if (!carried[bone.joint]) continue;
        ground = std::min(ground, bone.low.y);
        crown = std::max(crown, bone.high.y);
    }
    const double height = crown - ground;
    std::vector<int> parents = parents_in(skeleton);
    std::vector<int> attached;
    for (const SkinnedBone& stray : bones) {
        // A shadow, a stand or scenery stays where it is.
        if (carried[stray.joint] || stays_root(character, weights, stray.joint) ||
            stray.high.y < ground + 0.03 * height || glm::distance(stray.low, stray.high) > 1.5 * height ||
            std::ranges::any_of(attached, [&](int top) { return is_ancestor(skeleton, top, stray.joint); }))
            continue;
        const bool above_hips = is_ancestor(skeleton, stray.joint, character.rig.hips);
        const Vec3 grip = stray.is_remote() || above_hips ? stray.centre : stray.head;
        const SkinnedBone* nearest = nullptr;
        for (const SkinnedBone& part : bones) {
            const Vec3 gap = glm::max(glm::max(part.low - stray.high, stray.low - part.high), Vec3(0));
            if (carried[part.joint] && glm::length(gap) < 0.05 * height &&
                (nearest == nullptr || part.distance(grip, 0) < nearest->distance(grip, 0)))
                nearest = &part;
        }
        if (nearest == nullptr) continue;
        if (above_hips) {
            // All else that hangs from it stays behind, as controls and detached feet must.
            for (int& parent : parents) parent = parent == stray.joint ? parents[stray.joint] : parent;
        } else {
            attached.push_back(stray.joint);
        }
        parents[stray.joint] = above_hips ? character.rig.hips : nearest->joint;
    }
    attach_rest_of_props(character, weights, attached, parents);
    return parents == parents_in(skeleton) ? std::vector<int>() : parents;
}

}  // namespace rigbake
