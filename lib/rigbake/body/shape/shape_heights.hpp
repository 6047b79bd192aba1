#pragma once

#include "rigbake/anim/poses.hpp"
#include "rigbake/body/shape/shape.hpp"

namespace rigbake {

/// A part's lowest skin on each frame of a block.
struct LowestSkin {
    Lanes<float> heights{};            ///< Metres.
    Lanes<const SkinPoint*> points{};  ///< Null where none was in range.
};

/// How high a character's skin is over a plane, on all the frames of a block at once.
class ShapeHeights {
public:
    /// Both must outlive it.
    ShapeHeights(const Character& character, const PoseBlock& block);

    /// After the block has been loaded: on each frame, the plane whose points `p` have `dot(p, normal)` at that level.
    void set_plane(const Vec3& normal, const Lanes<double>& levels);

    /// Skin that is higher than a frame's `range` is passed over. With `half`, only that end of the part is tried.
    [[nodiscard]] LowestSkin lowest(Part part, const Lanes<float>& range, std::optional<int> half = std::nullopt);
    /// The lowest of any points, of which there must be one.
    [[nodiscard]] LowestSkin lowest(std::span<const SkinPoint> points);

private:
    const HeightBlock& joint_heights(int joint);

    const Character& character_;
    float tie_;
    const PoseBlock& block_;
    Vec3 normal_ = kUp;
    Lanes<double> levels_{};
    std::vector<std::unique_ptr<HeightBlock>> storage_;  ///< By joint.
    std::vector<const HeightBlock*> known_;              ///< Likewise; null until asked for on this plane.
};

}  // namespace rigbake
