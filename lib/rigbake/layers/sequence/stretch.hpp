#pragma once

#include "rigbake/layers/sequence/sequence.hpp"

namespace rigbake {

/// A part that is ready to be played: on this character, with no calibration frame.
struct Take {
    const SequencePart* part = nullptr;
    BakedClip baked;
    double stride_s = 0;  ///< Set for a loop that keeps walking, which may be entered and left at any phase.

    [[nodiscard]] bool loops() const { return baked.timeline.cycle.has_value(); }
};

/// All that may be played of a part between two joins, at the sequence's rate and over a floor that stands still.
struct Stretch {
    const Take* take = nullptr;
    Clip clip;
    std::vector<double> headings;  ///< One a frame.
    int last_entry = 0;            ///< It may start on any frame up to this,
    int steps = 0;                 ///< and then plays this many more,
    int slack = 0;                 ///< give or take this many.
};

/// Throws a UsageError for a part that is not found or cannot be played.
[[nodiscard]] Take read_take(const SequencePart& part, const std::vector<BakedClip>& clips, LayerContext& context);

/// Meets the contacts that the take carries, and plants its feet, unless a layer has.
void plant_take(LayerContext& context, Take& take);

/// Does that too, and finds its stride. Its travel goes onto a root that is a bone.
void prepare_for_joins(LayerContext& context, Take& take);

/// A loop gives all of its repeats, and any other take one.
[[nodiscard]] Stretch make_stretch(const Character& character, const Take& take, double fps);

}  // namespace rigbake
