#pragma once

#include "rigbake/body/shape/shape_pose.hpp"

namespace rigbake {

/// How near a character's parts are to each other, on all the frames of a block at once.
class ShapeGaps {
public:
    /// Both must outlive it.
    ShapeGaps(const Character& character, const PoseBlock& block);

    /// After the block has been loaded.
    void start_block() { ++stamp_; }

    /// Measures the probes of a hand, a forearm or a shin against another part. Skin that is further off than a frame's
    /// `range`, in metres, is passed over. So is a frame whose range is minus infinity.
    void measure(Part part, Part other, const Lanes<float>& range);

    // Of the last measure.

    /// The least gap, negative inside. One that is not under the frame's range may really be wider.
    [[nodiscard]] float least(int lane) const { return hits_->least[lane]; }
    /// These are only for a frame on which that is under its range. A probe that is out of range may have infinity.
    [[nodiscard]] float gap(int probe, int lane) const { return hits_->gaps[probe][lane]; }
    [[nodiscard]] SkinGap skin(int probe, int lane) const;
    [[nodiscard]] SkinGap nearest(int lane) const;

private:
    /// What has been worked out for the block, from `origin_`.
    template <class T>
    struct Known {
        T value;
        std::uint64_t stamp = 0;
    };
    struct PosedPart {
        std::vector<SkinPoint> probes;  ///< With the fingers that never move folded into the hand.
        Known<VectorBlock> centre;
        Known<std::vector<VectorBlock>> points;
        Known<std::vector<PosedSolid::Carrier>> carriers;
        std::vector<AffineBlock> folds;
    };

    template <class T>
    bool is_stale(Known<T>& known) {
        return std::exchange(known.stamp, stamp_) != stamp_;
    }
    const AffineBlock& joint(int index);
    const VectorBlock& centre(int part);
    std::span<const VectorBlock> points(int part);
    PosedSolid solid(int part);
    /// Whether the last bound leaves any frame in range.
    [[nodiscard]] bool any_within(const Lanes<float>& range) const;

    const Skeleton& skeleton_;
    const BodyShape& shape_;
    const PoseBlock& block_;
    int origin_;  ///< A joint of the body, from which floats are exact enough.
    std::uint64_t stamp_ = 1;
    std::vector<std::unique_ptr<Known<AffineBlock>>> joints_;
    std::vector<const AffineBlock*> maps_;  ///< By joint: those of `joints_`, for the kernels.
    std::vector<PosedPart> parts_;
    int part_ = 0;
    int other_ = 0;
    std::unique_ptr<ProbeHits> hits_;
};

}  // namespace rigbake
