// `diff` and `check`, which print their results in the same ways.

#include "commands.hpp"
#include "log.hpp"
#include "rigbake/bake/baseline.hpp"
#include "rigbake/report/review_report.hpp"

namespace rigbake::cli {
namespace {

ExitCode print_review(std::string_view name, const std::vector<FileReview>& files, const Arguments& arguments) {
    ExitCode code = kDone;
    SharedWarnings warnings;
    for (const FileReview& file : files) {
        for (const Note& note : file.notes.list) {
            if (note.severity == Severity::warning) warnings.add(path_text(file.path), note.text);
            if (note.severity != Severity::warning) log_notes(file.path, {{note}});
        }
        log_error(file.error);
        code = std::max(code, !file.error.empty() ? kFileFailed : (file.has_findings() ? kFound : kDone));
    }
    warnings.log();
    const ReviewCommand command{name, path_from_text(arguments.config), arguments.tolerances};
    if (!arguments.junit.empty()) write_files({{path_from_text(arguments.junit), review_junit(command, files)}});
    if (arguments.json || !arguments.quiet || code != kDone)
        fmt::print("{}", arguments.json ? review_json(files) : review_text(command, files));
    return code;
}

}  // namespace

ExitCode run_diff(const Arguments& arguments) {
    refuse_overwriting(arguments.junit, arguments);
    return print_review(
        "diff", diff_paths(path_from_text(arguments.before), path_from_text(arguments.file), arguments.tolerances),
        arguments);
}

ExitCode run_check(const Arguments& arguments) {
    refuse_overwriting(arguments.junit, arguments);
    std::vector<FileReview> files = check_paths(input_paths(arguments), config_of(arguments));
    if (!arguments.baseline.empty()) apply_baseline(read_check_baseline(path_from_text(arguments.baseline)), files);
    return print_review("check", files, arguments);
}

}  // namespace rigbake::cli
