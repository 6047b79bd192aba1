#pragma once

#include "rigbake/base/parallel.hpp"
#include "rigbake/quality/skin_motion.hpp"

namespace rigbake {

/// What can be wrong with a clip. Lengths are scaled to those of a person: see `body_size`.
enum class Fault {
    slide,
    drag,
    hand_slide,
    penetration,
    floating,
    inside,
    tear,
    pop,
    jitter,
    jump,
    shake,
    scale_pop,
    seam,
    stretch,
    non_finite
};

struct FaultKind {
    const char* name;
    const char* key;  ///< With its unit, in configs and reports.
    const char* unit;
    const char* phrase;  ///< Follows the joint's name.
    double limit;        ///< By default.
};

constexpr std::array<FaultKind, 15> kFaultKinds{{
    {"slide", "slide_cm_s", " cm/s", "slides", 5},
    {"drag", "drag_mm", " mm", "drags its sole for", 200},
    {"hand_slide", "hand_slide_cm_s", " cm/s", "slides on the ground at", 10},
    {"penetration", "penetration_mm", " mm", "is under the ground by", 30},
    {"floating", "floating_mm", " mm", "floats by", 30},
    {"inside", "inside_percent", "%", "is inside the body, with a share of the forearms and hands of", 10},
    {"tear", "tear_mm", " mm", "tears the skin by", 150},
    {"pop", "pop_deg", " degrees", "pops by", 15},
    {"jitter", "jitter_deg", " degrees", "jitters by", 4},
    {"jump", "jump_mm", " mm", "jumps by", 50},
    {"shake", "shake_mm", " mm", "shakes by", 10},
    {"scale_pop", "scale_pop_percent", "%", "pops in size by", 10},
    {"seam", "seam_deg", " degrees", "misses the loop's start by", 5},
    {"stretch", "stretch_percent", "%", "changes its bone's length by", 2},
    {"non_finite", "non_finite", "", "has a key that is NaN, infinite or no unit quaternion", 0},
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
    double lasting_depth_mm = 0;  ///< The penetration that lasts long enough to be seen as more than a dip.
    Ground ground;                ///< That it was judged on.
    /// If asked for: each region's height on each frame, which `penetration` and `floating` are read from.
    std::array<std::vector<float>, kRegionCount> heights_mm;
};

struct QualityHints {
    std::optional<double> ground_m;  ///< By default the skin's lowest point at rest, or else zero.
    std::optional<bool> loops;       ///< By default from the clip's name, or from its ends being nearly alike.
    std::optional<Ground> ground;    ///< One that a layer put the clip on. `ground_m` takes its plane's place.
    bool keeps_heights = false;
    /// By fault: a figure up to this size is of no interest, and may come out smaller. At infinity it may be left out.
    std::array<double, kFaultKinds.size()> negligible{};
    SpareThreads* spare_threads = nullptr;

    [[nodiscard]] double least(Fault fault) const { return negligible.at(static_cast<std::size_t>(fault)); }
    [[nodiscard]] bool wants(std::initializer_list<Fault> faults) const {
        return std::any_of(faults.begin(), faults.end(), [&](Fault fault) { return least(fault) < HUGE_VAL; });
    }
};

[[nodiscard]] Quality measure_quality(const Character& character, const SkinSeams& seams, const Clip& clip,
                                      const QualityHints& hints);

/// For a single clip: it finds the seams first.
[[nodiscard]] Quality measure_quality(const Character& character, const Clip& clip, const QualityHints& hints = {});

}  // namespace rigbake
