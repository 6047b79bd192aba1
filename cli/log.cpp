#include "log.hpp"

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include "rigbake/base/escape.hpp"

namespace rigbake::cli {

void start_log(bool verbose, bool quiet) {
    spdlog::set_default_logger(spdlog::stderr_color_mt("rigbake"));
    spdlog::set_pattern("%v");
    spdlog::set_level(quiet ? spdlog::level::err : (verbose ? spdlog::level::debug : spdlog::level::info));
}

void log_error(std::string_view lines) {
    for (std::size_t start = 0; start < lines.size();) {
        const std::size_t end = std::min(lines.find('\n', start), lines.size());
        spdlog::error("error: {}", printable(lines.substr(start, end - start)));
        start = end + 1;
    }
}

void log_note(Severity severity, std::string_view text) {
    if (severity == Severity::warning) {
        spdlog::warn("warning: {}", printable(text));
    } else {
        spdlog::log(severity == Severity::note ? spdlog::level::info : spdlog::level::debug, "note: {}",
                    printable(text));
    }
}

void log_notes(const Path& file, const Notes& notes) {
    for (const Note& note : notes.list) log_note(note.severity, fmt::format("{}: {}", path_text(file), note.text));
}

void log_progress(std::string_view text) {
    spdlog::info("{}", printable(text));
}

void SharedWarnings::add(const std::string& file, const std::string& text) {
    std::vector<std::string>& files = files_[text];
    if (files.empty()) texts_.push_back(text);
    if (files.empty() || files.back() != file) files.push_back(file);
}

void SharedWarnings::log() const {
    constexpr std::size_t kMostNamed = 3;
    for (const std::string& text : texts_) {
        const std::vector<std::string>& files = files_.at(text);
        const std::size_t named =
            spdlog::should_log(spdlog::level::debug) ? files.size() : std::min(files.size(), kMostNamed);
        std::string names = files[0];
        for (std::size_t i = 1; i < named; ++i) names += ", " + files[i];
        if (named < files.size()) names += fmt::format(" and {} more", files.size() - named);
        log_note(Severity::warning, fmt::format("{}: {}", names, text));
    }
}

}  // namespace rigbake::cli
