#include "rigbake/api/convert.hpp"
#include "rigbake/report/json_report.hpp"
#include "rigbake/report/review_report.hpp"

namespace rigbake::api {
namespace {

Report report_of(const std::vector<FileReview>& files) {
    Report report{review_json(files), true, {}};
    for (const FileReview& file : files) {
        if (!file.error.empty()) throw FileError(file.error);
        report.passed = report.passed && !file.has_findings();
        add_messages(file.path, file.notes, report.messages);
    }
    return report;
}

/// `review` is given the file's path and the config, and may read both.
template <class Review>
Report review_file(File file, std::optional<File> config, Review review) {
    Report report;
    with_public_errors(std::string(file.name), [&] {
        const OpenedConfig opened = open_config(std::move(config));
        const Opened input = open_file(std::move(file));
        const FileScope scope({opened.memory, {{input.path, input.memory}}});
        if (is_folder(input.path)) fail("{}: this is a folder; name a file", path_text(input.path));
        report = review(input.path, opened.config);
    });
    return report;
}

}  // namespace

Report inspect(File file, std::optional<File> config) {
    return review_file(std::move(file), std::move(config), [](const Path& path, const Config& settings) {
        Notes notes;
        Report report{inspection_json(inspect_file(path, settings, notes)), true, {}};
        add_messages(path, notes, report.messages);
        return report;
    });
}

Report check(File file, std::optional<File> config) {
    return review_file(std::move(file), std::move(config), [](const Path& path, const Config& settings) {
        if (!is_file(path)) fail("{}: there is no such file; check the path", path_text(path));
        return report_of(check_paths({path}, settings));
    });
}

Report diff(File golden, File other, double position_mm, double rotation_deg) {
    Report report;
    with_public_errors(std::string(other.name), [&] {
        Opened a = open_file(std::move(golden));
        const Opened b = open_file(std::move(other));
        // Two spellings of one name keep two files in memory apart.
        if (a.path == b.path) a.path = a.path.parent_path() / "." / a.path.filename();
        const FileScope scope({nullptr, {{a.path, a.memory}, {b.path, b.memory}}});
        report = report_of(diff_paths(a.path, b.path, {position_mm, rotation_deg}));
    });
    return report;
}

}  // namespace rigbake::api
