#pragma once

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

/// Compares world poses on every frame of either side. Joints and clips are matched by name, and those that share one
/// by their order.
[[nodiscard]] MotionDifference compare_motion(const Skeleton& first, const std::vector<Clip>& first_clips,
                                              const Skeleton& second, const std::vector<Clip>& second_clips,
                                              const Tolerances& tolerances);

}  // namespace rigbake
