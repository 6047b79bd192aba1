#include "rigbake/config/check_rules.hpp"

#include "rigbake/layers/layers.hpp"

namespace rigbake {
namespace {

constexpr const char* kRunningSlide = "running_slide_cm_s";

const std::map<std::string, double>& default_limits() {
    static const std::map<std::string, double> limits{
        {"slide_cm_s", 5}, {kRunningSlide, 30}, {"penetration_mm", 30}, {"floating_mm", 30},
        {"pop_deg", 15},   {"jump_mm", 50},     {"seam_deg", 5},        {"stretch_percent", 2}};
    return limits;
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
    }
    return rules;
}

Verdict check_clip(const std::vector<CheckRule>& rules, const Character& character, const Clip& clip,
                   const Path& file) {
    std::map<std::string, double> limits = default_limits();
    QualityHints hints;
    for (const CheckRule& rule : rules) {
        if (!names_clip(rule.clips, clip.name, file)) continue;
        for (const auto& [key, limit] : rule.limits) limits[key] = limit;
        assign(rule.hints.ground_m, hints.ground_m);
        assign(rule.hints.loops, hints.loops);
    }
    Verdict verdict{measure_quality(character, clip, hints), {}};
    for (const Figure& figure : verdict.quality.figures) {
        const FaultKind& kind = kind_of(figure.fault);
        const char* key = figure.fault == Fault::slide && verdict.quality.runs ? kRunningSlide : kind.key;
        const double limit = limits[key];
        if (figure.size <= limit) continue;
        const std::string text = figure.fault == Fault::non_finite
                                     ? fmt::format("\"{}\" {} at {:.3f} s", figure.joint, kind.phrase, figure.time)
                                     : fmt::format("\"{}\" {} {:.1f}{} at {:.3f} s ({} is {:g})", figure.joint,
                                                   kind.phrase, figure.size, kind.unit, figure.time, key, limit);
        verdict.findings.push_back({kind.name, text, figure.joint, figure.time, figure.size});
    }
    return verdict;
}

}  // namespace rigbake
