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
    std::vector<Finding> findings;  ///< One for each figure that is past its limit.
};

/// `hints` are what the rules' own are laid over. With `findings_only`, figures within their limits mean nothing.
[[nodiscard]] Verdict check_clip(const std::vector<CheckRule>& rules, const Character& character,
                                 const SkinSeams& seams, const Clip& clip, const Path& file, QualityHints hints,
                                 bool findings_only = false);

/// For a single clip: it finds the seams first.
[[nodiscard]] Verdict check_clip(const std::vector<CheckRule>& rules, const Character& character, const Clip& clip,
                                 const Path& file);

/// Hints that measure only the kinds of fault that are among `findings`.
[[nodiscard]] QualityHints hints_for_kinds_of(const std::vector<Finding>& findings);

/// The findings of a baked clip that its source had not, or had much smaller.
[[nodiscard]] std::vector<Finding> added_faults(const Verdict& source, const Verdict& baked);

/// Findings of `check` in one line.
[[nodiscard]] std::string faults_line(const std::vector<Finding>& findings);

}  // namespace rigbake
