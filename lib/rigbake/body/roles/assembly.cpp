#include "rigbake/body/roles/assembly.hpp"

#include "rigbake/body/roles/skinned_bones.hpp"

namespace rigbake {
namespace {

/// Joining pieces takes the square of their number.
constexpr std::size_t kMostPieces = 1000;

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

bool runs_to(const SkinnedBone& from, const SkinnedBone& to) {
    return from.tip && glm::distance(*from.tip, to.head) < 0.01 * glm::distance(*from.tip, from.head);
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
    // A whole tail may be one piece that starts at its tip, and ends at the hips.
    for (std::size_t i = 0; i < bones.size(); ++i) {
        if (tops[i] == hips || bones[i].name.side != kCentre || !runs_to(bones[i], bones[hips])) continue;
        *std::ranges::find(loose, tops[i], &Loose::top) = {tops[i], bones[hips].joint, 0};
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

}  // namespace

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

}  // namespace rigbake
