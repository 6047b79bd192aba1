#include "rigbake/report/review_report.hpp"

#include <nlohmann/json.hpp>

#include "rigbake/bake/result.hpp"
#include "rigbake/base/escape.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

std::string path_word(const Path& path, const ReviewCommand& command) {
    const std::string text = path_text(path).insert(0, path_text(path).starts_with('-') ? "./" : "");
    return command.for_windows ? prompt_word(text) : shell_word(text);
}

/// For the shell's own commands. Those of Windows take a forward slash for a flag.
std::string native_word(const Path& path, const ReviewCommand& command) {
    return command.for_windows ? prompt_word(replace_all(path_text(path), "/", "\\")) : path_word(path, command);
}

/// The commands that show a file's findings and, for `diff`, that accept them.
std::string next_steps(const FileReview& file, const ReviewCommand& command) {
    const std::string path = path_word(file.path, command);
    const std::string golden = path_word(file.golden, command);
    std::string flags = is_file(file.golden) ? " --before " + golden : "";
    if (!command.config.empty()) flags += " -c " + path_word(command.config, command);
    if (command.tolerances.position_mm != Tolerances().position_mm)
        flags += fmt::format(" --position-mm {}", command.tolerances.position_mm);
    if (command.tolerances.rotation_deg != Tolerances().rotation_deg)
        flags += fmt::format(" --rotation-deg {}", command.tolerances.rotation_deg);
    std::string text =
        is_file(file.path) ? fmt::format("  to see it:    rigbake preview {}{} -o preview.html\n", path, flags) : "";
    if (file.golden.empty()) return text;
    if (!is_file(file.path))
        return fmt::format("  to accept it: {} {}\n", command.for_windows ? "del" : "rm",
                           native_word(file.golden, command));
    // A .gltf has a side file, and a new file may need a folder.
    const bool copies =
        is_file(file.golden) && file.golden.extension() == file.path.extension() && extension_of(file.path) != ".gltf";
    return text + (copies || !is_writable(format_of(file.golden))
                       ? fmt::format("  to accept it: {} {} {}\n", command.for_windows ? "copy" : "cp",
                                     native_word(file.path, command), native_word(file.golden, command))
                       : fmt::format("  to accept it: rigbake bake {} -o {} --no-cache --overwrite\n", path, golden));
}

std::string figures_text(const ClipReview& clip) {
    std::string text;
    if (clip.worst) {
        for (const auto& [worst, unit] : {std::pair{(*clip.worst)[0], "mm"}, {(*clip.worst)[1], "degrees"}}) {
            text += fmt::format("{}{:.3f} {}", text.empty() ? "" : ", ", worst.size, unit);
            if (worst.size >= 0.0005) text += fmt::format(" (\"{}\" at {:.3f} s)", worst.joint, worst.time);
        }
    }
    for (const Figure& figure : clip.quality.value_or(Quality()).figures) {
        const FaultKind& kind = kind_of(figure.fault);
        // Every kind would make a long line, so those that round to nothing are left out.
        if (figure.fault != Fault::non_finite && (figure.size >= 0.05 || figure.fault == Fault::penetration))
            text += fmt::format("{}{} {:.1f}{}", text.empty() ? "" : ", ", kind.name, figure.size, kind.unit);
    }
    return text;
}

std::string finding_lines(const std::vector<Finding>& findings, std::string_view indent) {
    std::string text;
    for (const Finding& finding : findings) text += fmt::format("{}{}\n", indent, printable(finding.text));
    return text;
}

Json deviation_json(const Deviation& worst) {
    return {{"size", rounded(worst.size)}, {"joint", worst.joint}, {"time", rounded(worst.time)}};
}

}  // namespace

std::string review_text(const ReviewCommand& command, const std::vector<FileReview>& files) {
    std::string text;
    std::size_t clips = 0;
    std::size_t failed_clips = 0;
    std::size_t failed_files = 0;
    for (const FileReview& file : files) {
        const bool fails = file.has_findings() || !file.error.empty();
        failed_files += fails ? 1 : 0;
        text +=
            fmt::format("{} {}\n", fails ? "FAIL" : "ok  ", printable(file.name)) + finding_lines(file.findings, "  ");
        if (!file.error.empty()) text += "  it could not be read\n";
        for (const ClipReview& clip : file.clips) {
            ++clips;
            failed_clips += clip.findings.empty() ? 0 : 1;
            text += fmt::format("  {} {}\n", clip.findings.empty() ? "ok  " : "FAIL",
                                printable(fmt::format("clip \"{}\": {}", clip.name, figures_text(clip))));
            text += finding_lines(clip.findings, "         ") +
                    finding_lines(clip.accepted, "         in the baseline: ") +
                    finding_lines(clip.excused, "         excused: ");
        }
        if (file.has_findings()) text += next_steps(file, command);
    }
    return text + fmt::format("{}: {} of {} clips and {} of {} files {}\n", command.name, failed_clips, clips,
                              failed_files, files.size(), command.name == "diff" ? "differ" : "fail");
}

std::string review_json(const std::vector<FileReview>& files) {
    Json list = Json::array();
    bool passed = true;
    for (const FileReview& file : files) {
        Json json{{"file", path_text(file.path)}};
        if (!file.golden.empty()) json["golden"] = path_text(file.golden);
        json["passed"] = !file.has_findings() && file.error.empty();
        json["error"] = file.error.empty() ? Json() : Json(file.error);
        json["findings"] = findings_json(file.findings);
        json["clips"] = Json::array();
        for (const ClipReview& clip : file.clips) {
            Json item{{"name", clip.name}, {"passed", clip.findings.empty()}};
            if (clip.quality) item["quality"] = figures_json(clip.quality->figures);
            if (clip.worst)
                item["worst"] = {{"position_mm", deviation_json((*clip.worst)[0])},
                                 {"rotation_deg", deviation_json((*clip.worst)[1])}};
            item["findings"] = findings_json(clip.findings);
            if (!clip.accepted.empty()) item["accepted"] = findings_json(clip.accepted);
            if (!clip.excused.empty()) item["excused"] = findings_json(clip.excused);
            json["clips"].push_back(std::move(item));
        }
        passed = passed && json["passed"] == true;
        list.push_back(std::move(json));
    }
    return json_text({{"version", 1}, {"passed", passed}, {"files", std::move(list)}}, 2) + '\n';
}

std::string review_junit(const ReviewCommand& command, const std::vector<FileReview>& files) {
    std::string suites;
    std::array<int, 3> totals{};
    for (const FileReview& file : files) {
        std::string cases;
        std::array<int, 3> counts{};  // Tests, failures and errors.
        // GitLab counts the cases of one class and name as one.
        DistinctNames names;
        const auto add_case = [&](const std::string& name, const std::vector<Finding>& findings,
                                  const std::string& error) {
            cases += fmt::format(R"(    <testcase classname="{}" name="{}">)", markup_text(file.name),
                                 names.claim(markup_text(printable(name))));
            if (!error.empty()) cases += fmt::format(R"(<error message="{}"/>)", markup_text(error));
            if (!findings.empty())
                cases += fmt::format(R"(<failure type="{}" message="{}">{}</failure>)", findings[0].kind,
                                     markup_text(findings[0].text),
                                     markup_text(finding_lines(findings, "") + next_steps(file, command)));
            cases += "</testcase>\n";
            counts = {counts[0] + 1, counts[1] + (findings.empty() ? 0 : 1), counts[2] + (error.empty() ? 0 : 1)};
        };
        if (!file.findings.empty() || file.clips.empty()) add_case("(file)", file.findings, file.error);
        for (std::size_t i = 0; i < file.clips.size(); ++i) {
            const ClipReview& clip = file.clips[i];
            add_case(clip.name.empty() ? fmt::format("(clip {})", i + 1) : clip.name, clip.findings, "");
        }
        suites +=
            fmt::format("  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\">\n{}  </testsuite>\n",
                        markup_text(file.name), counts[0], counts[1], counts[2], cases);
        for (std::size_t i = 0; i < totals.size(); ++i) totals[i] += counts[i];
    }
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"rigbake {}\" tests=\"{}\" failures=\"{}\" "
        "errors=\"{}\">\n{}</testsuites>\n",
        command.name, totals[0], totals[1], totals[2], suites);
}

}  // namespace rigbake
