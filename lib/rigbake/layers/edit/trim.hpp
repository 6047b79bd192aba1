#pragma once

#include "rigbake/layers/context.hpp"

namespace rigbake {

/// A part of a clip. Each end is given in seconds or in frames, or is the clip's own.
struct TrimRange {
    std::string name = "{clip}";
    std::optional<double> start;
    std::optional<double> end;
    std::optional<int> start_frame;
    std::optional<int> end_frame;
    std::string place;
};

/// Replaces a clip by one or more parts of it.
struct Trim {
    static constexpr const char* kType = "trim";
    static constexpr bool kAddsClips = true;

    std::vector<TrimRange> ranges;
    bool keep_original = false;
};

/// Frame numbers count at the clip's rate. Says so if the layer has any, and that is not `file_fps`, which `inspect`
/// prints.
void note_frame_rate(const Trim& settings, const Clip& clip, const std::function<double()>& file_fps, Notes& notes);

inline void check_layer(const Trim& /*settings*/, const std::string& /*place*/, LayerContext& /*context*/) {}
void apply_layer(const Trim& settings, LayerContext& context, BakedClip& baked);

}  // namespace rigbake
