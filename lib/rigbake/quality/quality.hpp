#pragma once

#include "rigbake/analyse/gait.hpp"

namespace rigbake {

/// What can be wrong with a clip. Lengths are scaled to a standard leg.
enum class Fault { slide, penetration, floating, pop, jump, seam, stretch, non_finite };

struct FaultKind {
    const char* name;
    const char* key;  ///< With its unit, in configs and reports.
    const char* unit;
    const char* phrase;  ///< Follows the joint's name.
};

constexpr std::array<FaultKind, 8> kFaultKinds{{
    {"slide", "slide_cm_s", " cm/s", "slides"},
    {"penetration", "penetration_mm", " mm", "is under the ground by"},
    {"floating", "floating_mm", " mm", "floats by"},
    {"pop", "pop_deg", " degrees", "pops by"},
    {"jump", "jump_mm", " mm", "jumps by"},
    {"seam", "seam_deg", " degrees", "misses the loop's start by"},
    {"stretch", "stretch_percent", "%", "changes its bone's length by"},
    {"non_finite", "non_finite", "", "has a key that is NaN or infinite"},
}};

[[nodiscard]] inline const FaultKind& kind_of(Fault fault) {
    return kFaultKinds.at(static_cast<std::size_t>(fault));
}

/// How large a fault gets in a clip, in its kind's unit, and where.
struct Figure {
    Fault fault = Fault::slide;
    double size = 0;
    std::string joint;
    double time = 0;  ///< Seconds from the clip's start.
};

/// A fault that does not apply to a clip, such as slide to a swim, has no figure.
struct Quality {
    std::vector<Figure> figures;
    bool runs = false;
};

struct QualityHints {
    std::optional<double> ground_m;  ///< By default the skin's lowest point at rest, or else zero.
    std::optional<bool> loops;       ///< By default from the clip's name, or from its ends being nearly alike.
};

[[nodiscard]] Quality measure_quality(const Character& character, const Clip& clip, const QualityHints& hints = {});

}  // namespace rigbake
