#include "rigbake/body/sitting.hpp"

#include "rigbake/body/mean_pose.hpp"
#include "rigbake/body/roles/named.hpp"
#include "rigbake/body/roles/stance.hpp"

namespace rigbake {
namespace {

Affine turn_about(const Vec3& pivot, const Quat& turn) {
    return {glm::mat3_cast(turn), pivot - turn * pivot};
}

/// Turns each bone of a leg most of the way to straight down, so that it keeps a little of its folds. The paw stays
/// flat.
void unfold(const Skeleton& skeleton, const std::vector<int>& path, std::vector<Affine>& pose) {
    constexpr double kUnfolding = 0.75;
    const int paw = path.back();
    const Quat flat = orientation(pose[paw].basis);
    for (std::size_t i = 0; i + 1 < path.size(); ++i) {
        const Vec3 at = pose[path[i]].position;
        const Quat down = shortest_arc(pose[path[i + 1]].position - at, -kUp);
        turn_branch(skeleton, path[i], blend(kNoRotation, down, kUnfolding), pose);
    }
    turn_branch(skeleton, paw, flat * glm::conjugate(orientation(pose[paw].basis)), pose);
}

}  // namespace

std::optional<std::vector<Affine>> stand_sitting_animal(const RigEvidence& evidence) {
    constexpr double kLowRump = 0.5;  // Of the height of the shoulders, and of the hind legs' own length.
    const Skeleton& skeleton = evidence.skeleton;
    const Named named = read_names(evidence);
    StandingBody stance = read_stance(evidence, named.names);
    if (!stance.weights.any || stance.pairs.size() != 2) return std::nullopt;
    std::ranges::sort(stance.pairs, {}, [](const LegPair& pair) { return pair.top.y; });
    const LegPair& hind = stance.pairs[0];
    const LegPair& front = stance.pairs[1];
    const double shoulders = front.top.y - stance.ground;
    if (hind.top.y - stance.ground > kLowRump * shoulders || front.tip.y - stance.ground > kPawHeight * shoulders)
        return std::nullopt;

    std::vector<Affine> pose = evidence.rest;
    for (const std::vector<int>& path : hind.paths) unfold(skeleton, path, pose);
    const double leg = hind.top.y - pose[hind.paths[0].back()].position.y;
    if (hind.top.y - hind.tip.y > kLowRump * leg) return std::nullopt;

    // The back swings up about the shoulders until the hind paws are on the ground again.
    const Vec3 back = hind.top - front.top;
    const double pitch = std::asin(std::clamp((hind.tip.y + leg - front.top.y) / glm::length(back), -1.0, 1.0));
    const Affine swing =
        turn_about(front.top, rotation_about(unit_or(glm::cross(back, kUp), kLeft), pitch - elevation_of(back)));
    const int body = common_ancestor(skeleton, hind.fork, front.fork);
    for (int j = 0; j < skeleton.size(); ++j) {
        const auto holds = [&](const std::vector<int>& path) {
            return path[0] == j || is_ancestor(skeleton, path[0], j);
        };
        const bool is_back =
            j == hind.fork || is_ancestor(skeleton, j, hind.fork) || glm::dot(stance.at(j) - front.top, back) > 0;
        if (std::ranges::any_of(hind.paths, holds)) {
            pose[j].position += swing * hind.top - hind.top;
        } else if (skeleton[j].is_bone && (j == body || is_ancestor(skeleton, body, j)) && is_back &&
                   std::ranges::none_of(front.paths, holds)) {
            pose[j] = swing * pose[j];
        }
    }
    return pose;
}

}  // namespace rigbake
