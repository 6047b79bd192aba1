#pragma once

#include "rigbake/base/field.hpp"
#include "rigbake/quality/difference.hpp"
#include "rigbake/quality/quality.hpp"

namespace rigbake {

/// One entry of a config's `check`. What it leaves out stays as earlier entries, or the defaults, have it.
struct CheckRule {
    std::vector<std::string> clips;        ///< Patterns for clip and file names; none means every clip.
    std::map<std::string, double> limits;  ///< By key. Infinity turns a limit off.
    QualityHints hints;
    std::string place;
};

/// From one entry, or a list of them.
[[nodiscard]] std::vector<CheckRule> read_check_rules(const Field& field);

struct Verdict {
    Quality quality;
    std::vector<Finding> findings;  ///< One for each figure that is past its limit,
    std::vector<Finding> excused;   ///< unless a word of the clip's name excuses it. Then the figure is left out.
    std::vector<Finding> changes;   ///< Likewise for the changes from its source.
};

/// The keys that limit a missed goal: one that a config sets, in each unit, and a contact of a hand, a foot or the
/// seat.
constexpr const char* kGoalMm = "goal_mm";
constexpr const char* kGoalDeg = "goal_deg";
constexpr const char* kContactMm = "contact_mm";

/// Every limit for one clip, by key. One that is turned off is infinite.
[[nodiscard]] std::map<std::string, double> limits_for(const std::vector<CheckRule>& rules, const std::string& clip,
                                                       const Path& file);

/// `hints` are what the rules' own are laid over. With `findings_only`, figures within their limits mean nothing.
[[nodiscard]] Verdict check_clip(const std::vector<CheckRule>& rules, const Character& character,
                                 const SkinSeams& seams, const Clip& clip, const Path& file, QualityHints hints,
                                 bool findings_only = false);

/// For a single clip: it finds the seams first.
[[nodiscard]] Verdict check_clip(const std::vector<CheckRule>& rules, const Character& character, const Clip& clip,
                                 const Path& file);

/// Hints that measure only the kinds of fault that are among `findings`.
[[nodiscard]] QualityHints hints_for_kinds_of(const std::vector<Finding>& findings);

/// The findings of a baked clip that its source had not, or had much smaller; then its changes.
[[nodiscard]] std::vector<Finding> added_faults(const Verdict& source, const Verdict& baked);

/// A finding of `check` in a few words.
[[nodiscard]] std::string fault_summary(const Finding& finding);

}  // namespace rigbake
