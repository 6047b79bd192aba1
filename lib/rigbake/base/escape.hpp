#pragma once

#include <string>
#include <string_view>

namespace rigbake {

// Names come from files and users. Each of these keeps one plain text in the place that it is written to.

/// For a terminal or a log, which control characters would steer.
[[nodiscard]] std::string printable(std::string_view text);

/// For XML and HTML, between tags or in an attribute.
[[nodiscard]] std::string markup_text(std::string_view text);

/// One argument to a POSIX shell.
[[nodiscard]] std::string shell_word(std::string_view text);

/// One argument at Windows' command prompt.
[[nodiscard]] std::string prompt_word(std::string_view text);

}  // namespace rigbake
