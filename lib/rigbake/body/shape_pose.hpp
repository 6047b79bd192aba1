#pragma once

#include "rigbake/anim/pose.hpp"
#include "rigbake/body/shape.hpp"

namespace rigbake {

/// A point of the skin, and how far it is from a surface. World space, metres.
struct SkinGap {
    double distance = HUGE_VAL;  ///< Negative under or inside the surface.
    Vec3 point{0};
    Vec3 normal = kUp;     ///< The surface's, outwards.
    int joint = kNoJoint;  ///< The one that moves the point most; kNoJoint when nothing was in range.
};

/// One for each end of a part, so that a forearm that lies flat rests on both.
using EndGaps = std::array<SkinGap, 2>;

[[nodiscard]] inline const SkinGap& nearer(const EndGaps& ends) {
    return ends[ends[1].distance < ends[0].distance ? 1 : 0];
}

/// A character's shape on one frame of a clip. Only what is asked for is computed, and a query's `range` in metres lets
/// it pass over all that is further off. A part that the character lacks is never in range.
class ShapePose {
public:
    ShapePose(const Character& character, const Clip& clip);

    void seek(int frame);
    /// Shows the frame with each joint `j` moved by `motions[groups[j]]`, until the next seek. Both must outlive that.
    void displace(std::span<const int> groups, std::span<const Affine> motions);

    [[nodiscard]] const BodyShape& shape() const { return shape_; }
    /// The frame as the clip has it.
    [[nodiscard]] Pose& animated() { return pose_; }
    [[nodiscard]] const Affine& world(int joint) {
        if (joints_[joint].stamp != stamp_) compute(joint);
        return joints_[joint].world;
    }
    [[nodiscard]] Vec3 point(const SkinPoint& point);
    /// The middle of a part that exists.
    [[nodiscard]] Vec3 centre(Part part) { return world(shape_[part].joint) * shape_[part].centre; }

    /// The part's lowest skin over a plane.
    [[nodiscard]] EndGaps lowest(Part part, const Plane& plane, double range = HUGE_VAL);
    /// The skin of a hand, a forearm or a shin that is nearest to another part's solid, or deepest in it.
    [[nodiscard]] EndGaps nearest(Part part, Part other, double range = HUGE_VAL);

    /// From the world to the space of a part's solid, and back. The part must have one.
    [[nodiscard]] Vec3 to_solid(Part part, const Vec3& point);
    [[nodiscard]] Affine from_solid(Part part, double along);

private:
    struct PosedJoint {
        Affine animated;
        Affine world;
        std::uint64_t animated_stamp = 0;
        std::uint64_t stamp = 0;
    };
    struct PosedPart {
        std::vector<Affine> to_solid;  ///< From the world, one a carrier.
        std::vector<Vec3> probes;
        std::uint64_t solid_stamp = 0;
        std::uint64_t probes_stamp = 0;
    };

    void compute(int joint);
    const std::vector<Vec3>& probes(int part);
    Vec3 to_solid(int part, const Vec3& point);
    EndGaps nearest_hand(int part, int other, double range);

    const BodyShape& shape_;
    Pose pose_;
    std::uint64_t frame_stamp_ = 0;
    std::uint64_t stamp_ = 0;
    std::span<const int> groups_;
    std::span<const Affine> motions_;
    std::vector<PosedJoint> joints_;
    std::array<PosedPart, kPartCount> parts_;
};

}  // namespace rigbake
