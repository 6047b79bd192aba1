#pragma once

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

}  // namespace rigbake::cli
