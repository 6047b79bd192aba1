#pragma once

#include <map>
#include <string_view>

#include "rigbake/base/error.hpp"
#include "rigbake/base/files.hpp"

namespace rigbake::cli {

// Logs go to standard error, results to standard output.

void start_log(bool verbose, bool quiet);

/// Each line gets its own "error: ".
void log_error(std::string_view lines);
void log_note(Severity severity, std::string_view text);
void log_notes(const Path& file, const Notes& notes);
void log_progress(std::string_view text);

/// Gathers the warnings of a run's files, to give each once with the files that it is about.
class SharedWarnings {
public:
    void add(const std::string& file, const std::string& text);
    /// In the order in which they were first added.
    void log() const;

private:
    std::vector<std::string> texts_;
    std::map<std::string, std::vector<std::string>> files_;  ///< By text.
};

}  // namespace rigbake::cli
