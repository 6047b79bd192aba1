#pragma once

#include "rigbake/layers/clip_ref.hpp"

namespace rigbake {

struct SequencePart {
    ClipRef clip;
    int repeat = 1;
    std::string place;
};

/// Adds one clip that plays others in turn, each from where the one before it ended.
struct Sequence {
    static constexpr const char* kType = "sequence";
    static constexpr bool kAddsClips = true;

    std::string name = "sequence";
    std::vector<SequencePart> parts;
    double blend_s = 0.35;  ///< How long a part takes to lose what is left of the one before.

    [[nodiscard]] static bool reads_other_clips() { return true; }
};

void check_layer(const Sequence& settings, const std::string& place, LayerContext& context);

/// A part of the input is taken from `clips`, as earlier layers have left it, if it is there. Throws a UsageError for a
/// part that is not found, and for two that cannot be joined.
[[nodiscard]] BakedClip make_sequence(const Sequence& settings, const std::string& place,
                                      const std::vector<BakedClip>& clips, LayerContext& context);

}  // namespace rigbake
