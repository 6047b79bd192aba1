#pragma once

#include "rigbake/anim/poses.hpp"
#include "rigbake/body/shape/shape.hpp"

namespace rigbake {

/// A point of the skin, and how far it is from a surface. World space, metres.
struct SkinGap {
    double distance = HUGE_VAL;  ///< Negative under or inside the surface.
    Vec3 point{0};
    Vec3 normal = kUp;                ///< The surface's, outwards.
    int joint = kNoJoint;             ///< The one that moves the point most; kNoJoint when nothing was in range.
    const SkinPoint* skin = nullptr;  ///< The point itself, when the surface is a plane.
};

/// One for each end of a part, so that a forearm that lies flat rests on both.
using EndGaps = std::array<SkinGap, 2>;

[[nodiscard]] inline const SkinGap& nearer(const EndGaps& ends) {
    return ends[ends[1].distance < ends[0].distance ? 1 : 0];
}

/// A character's shape on one frame of a pose buffer. Only what is asked for is computed, and a query's `range` in
/// metres lets it pass over all that is further off. A part that the character lacks is never in range.
class ShapePose {
public:
    /// Both must outlive it.
    ShapePose(const Character& character, PoseBlock& block);

    /// Loads the block from this frame on, unless it holds the frame already.
    void seek(int frame);

    [[nodiscard]] const BodyShape& shape() const { return shape_; }
    [[nodiscard]] int frame() const { return frame_; }
    [[nodiscard]] const PoseBlock& block() const { return block_; }
    [[nodiscard]] Vec3 position(int joint) const { return block_[joint].position(lane_); }
    [[nodiscard]] Quat rotation(int joint) const { return renormalised(block_[joint].rotation(lane_)); }

    [[nodiscard]] const Affine& world(int joint) {
        PosedJoint& posed = joints_[joint];
        if (std::exchange(posed.stamp, stamp_) != stamp_) posed.world = block_.world(joint, lane_);
        return posed.world;
    }
    [[nodiscard]] Vec3 point(const SkinPoint& point);
    /// The middle of a part that exists.
    [[nodiscard]] const Vec3& centre(Part part) { return centre(index_of(part)); }

    /// The part's lowest skin over a plane.
    [[nodiscard]] EndGaps lowest(Part part, const Plane& plane, double range = HUGE_VAL);

    /// From the world to the space of a part's solid, and back. The part must have one.
    [[nodiscard]] Vec3 to_solid(Part part, const Vec3& point);
    [[nodiscard]] Affine from_solid(Part part, double along);

private:
    struct PosedJoint {
        Affine world;
        std::uint64_t stamp = 0;
    };
    struct PosedPart {
        std::vector<Affine> to_solid;  ///< From the world, by each of its solid's carriers.
        Vec3 centre{0};
        std::uint64_t centre_stamp = 0;
        std::uint64_t solid_stamp = 0;
    };

    const Vec3& centre(int part) {
        PosedPart& posed = parts_[part];
        if (std::exchange(posed.centre_stamp, stamp_) != stamp_)
            posed.centre = block_.to_world(shape_.parts[part].joint, shape_.parts[part].centre, lane_);
        return posed.centre;
    }

    const BodyShape& shape_;
    PoseBlock& block_;
    int frame_ = 0;
    int lane_ = 0;
    std::uint64_t stamp_ = 0;
    std::vector<PosedJoint> joints_;
    std::array<PosedPart, kPartCount> parts_;
};

}  // namespace rigbake
