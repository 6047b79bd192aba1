#pragma once

#include "rigbake/base/parallel.hpp"
#include "rigbake/quality/performance.hpp"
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
    range,
    twist_flip,
    root_lift,
    root_spin,
    cloth,
    // Changes from a source, which only a bake can know.
    lean,
    limb,
    knee,
    snap,
    non_finite
};

struct FaultKind {
    const char* name;
    const char* key;  ///< With its unit, in configs and reports.
    const char* unit;
    const char* phrase;  ///< Follows the joint's name.
    double limit;        ///< By default.
};

constexpr std::array<FaultKind, 24> kFaultKinds{{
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
    {"range", "range_deg", " degrees", "is past a body's range by", 30},
    {"twist_flip", "twist_flip_deg", " degrees", "flips by", 45},
    {"root_lift", "root_lift_mm", " mm", "leaves the ground without the body by", 250},
    {"root_spin", "root_spin_deg", " degrees", "turns without the body by", 90},
    {"cloth", "cloth_mm", " mm", "takes hair or cloth under the ground by", 200},
    {"lean", "lean_deg", " degrees", "leans away from the source's trunk by", 25},
    {"limb", "limb_deg", " degrees", "points away from the source's limb by", 45},
    {"knee", "knee_deg", " degrees", "bends more or less than the source's knee by", 35},
    {"snap", "snap_deg", " degrees", "turns further in a thirtieth of a second than the source's limb by", 20},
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
    double time = 0;     ///< Seconds from the clip's start.
    std::string excuse;  ///< A word of the clip's name by which this is meant, if there is one.
};

/// A fault that does not apply to a clip, such as slide to a swim, has no figure.
struct Quality {
    std::vector<Figure> figures;
    std::vector<Figure> changes;  ///< From the source, if the hints give one.
    std::string loop_word;        ///< The word of its name that is the only sign that it loops.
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
    const Performance* source = nullptr;  ///< What a baked clip shows at each `Clip::source_time`,
    AskedChanges asked;                   ///< but for these.

    [[nodiscard]] double least(Fault fault) const { return negligible.at(static_cast<std::size_t>(fault)); }
    [[nodiscard]] bool wants(std::initializer_list<Fault> faults) const {
        return std::any_of(faults.begin(), faults.end(), [&](Fault fault) { return least(fault) < HUGE_VAL; });
    }
};

/// Contacts that the clip carries are believed. To judge it as its file will be judged, pass it without them.
[[nodiscard]] Quality measure_quality(const Character& character, const SkinSeams& seams, const Clip& clip,
                                      const QualityHints& hints);

/// For a single clip: it finds the seams first.
[[nodiscard]] Quality measure_quality(const Character& character, const Clip& clip, const QualityHints& hints = {});

}  // namespace rigbake
