#include "rigbake/body/shape/shape_heights.hpp"

#include "rigbake/maths/simd/kernels.hpp"

namespace rigbake {

ShapeHeights::ShapeHeights(const Character& character, const PoseBlock& block)
    : shape_(shape_of(character)), block_(block), storage_(character.skeleton.size()), known_(storage_.size()) {}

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

LowestSkin ShapeHeights::lowest(Part part, const Lanes<float>& range) {
    const PartShape& own = shape_[part];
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
    std::vector<int> starts{0};
    starts.reserve(own.patches.size() + 1);
    for (const SkinPatch& patch : own.patches) {
        kernels().lower(patch.centre, static_cast<float>(patch.radius), patch.points, starts.back(), known_.data(),
                        block_.count(), lowest);
        starts.push_back(starts.back() + static_cast<int>(patch.points.size()));
    }
    LowestSkin result{lowest.height, {}};
    for (int lane = 0; lane < block_.count(); ++lane) {
        const auto index = static_cast<int>(lowest.index[lane]);
        if (index < 0) continue;
        const auto patch = std::upper_bound(starts.begin(), starts.end(), index) - starts.begin() - 1;
        result.points[lane] = &own.patches[patch].points[index - starts[patch]];
    }
    return result;
}

}  // namespace rigbake
