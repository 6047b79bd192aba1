#include "rigbake/body/shape/shape_heights.hpp"

#include "rigbake/maths/simd/kernels.hpp"

namespace rigbake {
namespace {

/// Of points that are this nearly as low, the first is taken, so that on a flat sole rounding does not choose.
constexpr double kTieM = 1e-5;

}  // namespace

ShapeHeights::ShapeHeights(const Character& character, const PoseBlock& block)
    : character_(character),
      tie_(static_cast<float>(kTieM * character.scale())),
      block_(block),
      storage_(character.skeleton.size()),
      known_(storage_.size()) {}

void ShapeHeights::set_plane(const Vec3& normal, const Lanes<double>& levels) {
    normal_ = normal;
    levels_ = levels;
    std::fill(known_.begin(), known_.end(), nullptr);
}

const HeightBlock& ShapeHeights::joint_heights(int joint) {
    if (known_[joint] != nullptr) return *known_[joint];
    if (!storage_[joint]) storage_[joint] = std::make_unique<HeightBlock>();
    HeightBlock& own = *storage_[joint];
    kernels().heights(block_[joint], normal_, levels_, block_.count(), own);
    for (int lane = 0; lane < block_.count() && !block_.is_even(joint); ++lane)
        own.slope.set(lane, normal_ * block_.world(joint, lane).basis);
    known_[joint] = &own;
    return own;
}

LowestSkin ShapeHeights::lowest(Part part, const Lanes<float>& range, std::optional<int> half) {
    const PartShape& own = shape_of(character_)[part];
    if (!own.exists()) return {};
    // The ball round the part first, which spares a raised hand its fingers.
    const HeightBlock& joint = joint_heights(own.joint);
    const Vec3f centre = own.centre;
    bool in_range = false;
    for (int lane = 0; lane < block_.count() && !in_range; ++lane) {
        const Vec3f slope(joint.slope.x[lane], joint.slope.y[lane], joint.slope.z[lane]);
        in_range = joint.origin[lane] + glm::dot(slope, centre) - own.radius <= range[lane];
    }
    if (!in_range) return {};

    for (const int moving : own.skin_joints) joint_heights(moving);
    LowestBlock lowest{range, {}};
    lowest.index.fill(-1);
    // A point is numbered by its patch, and its place in that.
    constexpr int kPerPatch = 1024;
    for (int p = 0; p < std::ssize(own.patches); ++p) {
        const SkinPatch& patch = own.patches[p];
        if (patch.half != half.value_or(patch.half)) continue;
        kernels().lower(patch.centre, static_cast<float>(patch.radius), patch.points, p * kPerPatch, tie_,
                        known_.data(), block_.count(), lowest);
    }
    LowestSkin result{lowest.height, {}};
    for (int lane = 0; lane < block_.count(); ++lane) {
        const auto index = static_cast<int>(lowest.index[lane]);
        if (index >= 0) result.points[lane] = &own.patches[index / kPerPatch].points[index % kPerPatch];
    }
    return result;
}

LowestSkin ShapeHeights::lowest(std::span<const SkinPoint> points) {
    for (const SkinPoint& point : points) {
        for (std::size_t i = 0; i < point.ties.size() && point.ties[i].weight > 0; ++i)
            joint_heights(point.ties[i].joint);
    }
    LowestBlock lowest;
    lowest.height.fill(HUGE_VALF);
    kernels().lower(points[0], 0, points, 0, tie_, known_.data(), block_.count(), lowest);
    LowestSkin result{lowest.height, {}};
    for (int lane = 0; lane < block_.count(); ++lane)
        result.points[lane] = &points[static_cast<int>(lowest.index[lane])];
    return result;
}

}  // namespace rigbake
