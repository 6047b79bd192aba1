#include "rigbake/config/check_rules.hpp"

#include "rigbake/config/values.hpp"
#include "rigbake/layers/layers.hpp"

namespace rigbake {
namespace {

constexpr const char* kRunningSlide = "running_slide_cm_s";
constexpr const char* kBriefPenetration = "brief_penetration_mm";
constexpr double kBriefFactor = 1.5;  ///< A dip is seen less than a depth that lasts.

const std::map<std::string, double>& default_limits() {
    static const std::map<std::string, double> limits = [] {
        std::map<std::string, double> all{{kRunningSlide, 30},
                                          {kGoalMm, 20},
                                          {kGoalDeg, 5},
                                          {kContactMm, 50},
                                          {kBriefPenetration, kBriefFactor * kind_of(Fault::penetration).limit}};
        for (const FaultKind& kind : kFaultKinds) all[kind.key] = kind.limit;
        all.erase(kind_of(Fault::non_finite).key);
        return all;
    }();
    return limits;
}

const FaultKind& kind_named(const std::string& name) {
    return *std::find_if(kFaultKinds.begin(), kFaultKinds.end() - 1,
                         [&](const FaultKind& kind) { return name == kind.name; });
}

/// Nothing for a figure within its limit.
std::optional<Finding> finding_for(const Figure& figure, const Quality& quality,
                                   std::map<std::string, double>& limits) {
    const FaultKind& kind = kind_of(figure.fault);
    const char* key = figure.fault == Fault::slide && quality.runs ? kRunningSlide : kind.key;
    if (figure.fault == Fault::penetration && quality.lasting_depth_mm <= limits[key]) key = kBriefPenetration;
    const double limit = limits[key];
    if (figure.size <= limit) return std::nullopt;
    std::string text = figure.fault == Fault::non_finite
                           ? fmt::format("\"{}\" {} at {:.3f} s", figure.joint, kind.phrase, figure.time)
                           : fmt::format("\"{}\" {} {:.1f}{} at {:.3f} s ({} is {:g})", figure.joint, kind.phrase,
                                         figure.size, kind.unit, figure.time, key, limit);
    if (!figure.excuse.empty()) text += fmt::format("; the word \"{}\" in the clip's name excuses it", figure.excuse);
    if (figure.fault == Fault::seam && !quality.loop_word.empty())
        text += fmt::format("; it is taken for a loop by the word \"{}\" in its name", quality.loop_word);
    return Finding{kind.name, text, figure.joint, figure.time, figure.size};
}

}  // namespace

std::vector<CheckRule> read_check_rules(const Field& field) {
    std::vector<CheckRule> rules;
    for (const Field& item : field.one_or_more()) {
        CheckRule& rule = rules.emplace_back(CheckRule{
            read_patterns(item["clips"]), {}, {item["ground_m"].number(), item["loops"].flag()}, item.place()});
        for (const auto& entry : default_limits()) {
            const Field limit = item[entry.first];
            const std::optional<double> value =
                limit.is_null() ? std::numeric_limits<double>::infinity() : limit.number({0, 1e9});
            if (value) rule.limits[entry.first] = *value;
        }
        // One limit on slide is meant for every pace.
        if (rule.limits.contains("slide_cm_s")) rule.limits.try_emplace(kRunningSlide, rule.limits["slide_cm_s"]);
        if (rule.limits.contains("penetration_mm"))
            rule.limits.try_emplace(kBriefPenetration, kBriefFactor * rule.limits["penetration_mm"]);
    }
    return rules;
}

std::map<std::string, double> limits_for(const std::vector<CheckRule>& rules, const std::string& clip,
                                         const Path& file) {
    std::map<std::string, double> limits = default_limits();
    for (const CheckRule& rule : rules) {
        if (!names_clip(rule.clips, clip, file)) continue;
        for (const auto& [key, limit] : rule.limits) limits[key] = limit;
    }
    return limits;
}

Verdict check_clip(const std::vector<CheckRule>& rules, const Character& character, const SkinSeams& seams,
                   const Clip& clip, const Path& file, QualityHints hints, bool findings_only) {
    std::map<std::string, double> limits = limits_for(rules, clip.name, file);
    for (const CheckRule& rule : rules) {
        if (!names_clip(rule.clips, clip.name, file)) continue;
        assign(rule.hints.ground_m, hints.ground_m);
        assign(rule.hints.loops, hints.loops);
    }
    // Slide and penetration have a second limit each, and cost no more to measure in full.
    for (std::size_t k = 0; findings_only && k < kFaultKinds.size(); ++k) {
        if (const auto fault = static_cast<Fault>(k); fault != Fault::slide && fault != Fault::penetration)
            hints.negligible[k] = limits[kFaultKinds[k].key];
    }
    Verdict verdict{measure_quality(character, seams, clip, hints), {}};
    Quality& quality = verdict.quality;
    for (const Figure& figure : quality.figures) {
        if (const std::optional<Finding> finding = finding_for(figure, quality, limits))
            (figure.excuse.empty() ? verdict.findings : verdict.excused).push_back(*finding);
    }
    for (const Figure& figure : quality.changes) {
        if (const std::optional<Finding> finding = finding_for(figure, quality, limits))
            verdict.changes.push_back(*finding);
    }
    std::erase_if(quality.figures, [](const Figure& figure) { return !figure.excuse.empty(); });
    return verdict;
}

Verdict check_clip(const std::vector<CheckRule>& rules, const Character& character, const Clip& clip,
                   const Path& file) {
    return check_clip(rules, character, find_seams(character), clip, file, {});
}

QualityHints hints_for_kinds_of(const std::vector<Finding>& findings) {
    QualityHints hints;
    hints.negligible.fill(HUGE_VAL);
    for (const Finding& finding : findings) hints.negligible.at(&kind_named(finding.kind) - kFaultKinds.data()) = 0;
    return hints;
}

std::vector<Finding> added_faults(const Verdict& source, const Verdict& baked) {
    // Another body shows the same fault at a somewhat different size, so it must have grown by a share of itself and
    // of its kind's usual limit. That also passes a fault that was just under the limit and is now just over.
    constexpr double kGrowth = 1.25;
    constexpr double kShareOfLimit = 0.25;
    const bool has_steps = std::ranges::count(source.quality.figures, Fault::slide, &Figure::fault) > 0;
    std::vector<Finding> added;
    for (const Finding& finding : baked.findings) {
        const FaultKind& kind = kind_named(finding.kind);
        std::optional<double> old;
        for (const Figure& figure : source.quality.figures)
            old = finding.kind == kind_of(figure.fault).name ? figure.size : old;
        for (const Finding& excused : source.excused) old = excused.kind == finding.kind ? excused.size : old;
        // Feet that never bear the source's body have no steps to be spoilt.
        if (!has_steps && (finding.kind == kind_of(Fault::slide).name || finding.kind == kind_of(Fault::drag).name))
            continue;
        const double size = finding.size.value_or(0);
        if (!old || size > kGrowth * *old + kShareOfLimit * std::min(kind.limit, size)) added.push_back(finding);
    }
    added.insert(added.end(), baked.changes.begin(), baked.changes.end());
    return added;
}

std::string fault_summary(const Finding& finding) {
    return fmt::format("{} {:.1f}{} (\"{}\" at {:.3f} s)", finding.kind, finding.size.value_or(0),
                       kind_named(finding.kind).unit, finding.joint, finding.time.value_or(0));
}

}  // namespace rigbake
