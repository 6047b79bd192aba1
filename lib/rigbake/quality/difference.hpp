#pragma once

#include <span>

#include "rigbake/anim/clip.hpp"

namespace rigbake {

struct Tolerances {
    double position_mm = 0.1;
    double rotation_deg = 0.05;
};

/// Something that `diff` or `check` has to say.
struct Finding {
    std::string kind;
    std::string text;
    std::string joint;
    std::optional<double> time;  ///< Seconds from the clip's start.
    std::optional<double> size;  ///< In the unit that the text names.
};

/// The worst of one measure, whether or not it is within tolerance.
struct Deviation {
    double size = 0;
    std::string joint;
    double time = 0;
};

struct ClipDifference {
    std::string name;
    int first = -1;  ///< The clip's index on each side, or -1.
    int second = -1;
    Deviation position_mm;
    Deviation rotation_deg;
    std::vector<Finding> findings;
};

struct MotionDifference {
    std::vector<Finding> findings;  ///< Those that belong to no clip.
    std::vector<ClipDifference> clips;
};

/// One side of a comparison.
struct ComparedMotion {
    const Skeleton& skeleton;
    const std::vector<Clip>& clips;
    /// The same clips sampled several times a frame from the file's own curves. With none, frames are blended.
    std::span<const Clip> fine = {};
};

/// How many times a frame a side is looked at. Equal and opposite tangents cancel half way, so two would not do.
constexpr int kLooksPerFrame = 4;

/// For each of `first`, the index of the clip that it is compared with, or -1.
[[nodiscard]] std::vector<int> match_clips(const std::vector<Clip>& first, const std::vector<Clip>& second);

/// Compares world poses on every frame of either side, and between frames wherever a joint takes another way from one
/// to the next. Joints and clips are matched by name, and those that share one by their order.
[[nodiscard]] MotionDifference compare_motion(const ComparedMotion& first, const ComparedMotion& second,
                                              const Tolerances& tolerances);

}  // namespace rigbake
