#pragma once

#include "rigbake/body/character.hpp"
#include "rigbake/body/roles/names.hpp"
#include "rigbake/body/skin_weights.hpp"

namespace rigbake {

/// Less than this share of the skin on a root is stray weights, and no part of the body.
constexpr double kStrayShare = 0.02;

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

/// Those of the character's joints that move skin, in order and in the reference pose.
[[nodiscard]] std::vector<SkinnedBone> skinned_bones(const Character& character, const SkinWeights& weights);

/// Whether a weighted joint is a root all the same: it is named so, or its weights are only strays.
[[nodiscard]] bool stays_root(const Character& character, const SkinWeights& weights, int joint);

[[nodiscard]] std::vector<int> parents_in(const Skeleton& skeleton);

/// Hangs `joint` from `parent`. If that hung from it, the branch that holds it takes its place.
void hang(std::vector<int>& parents, int joint, int parent);

}  // namespace rigbake
