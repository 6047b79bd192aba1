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

[[nodiscard]] Verdict check_clip(const std::vector<CheckRule>& rules, const Character& character, const Clip& clip,
                                 const Path& file);

}  // namespace rigbake
