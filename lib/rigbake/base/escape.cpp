#include "rigbake/base/escape.hpp"

#include <algorithm>

#include "rigbake/base/error.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

bool is_plain_word(std::string_view text) {
    return !text.empty() && std::all_of(text.begin(), text.end(), [](char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '+' && c <= ':') || c == '_';
    });
}

}  // namespace

std::string printable(std::string_view text) {
    std::string out(text);
    for (char& c : out) c = static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    return out;
}

std::string markup_text(std::string_view text) {
    std::string out;
    for (const char c : replace_all(replace_all(valid_utf8(text), "\xEF\xBF\xBE", "?"), "\xEF\xBF\xBF", "?")) {
        if (std::string_view("&<>\"'").find(c) != std::string_view::npos) {
            out += c == '&' ? "&amp;" : (c == '<' ? "&lt;" : (c == '>' ? "&gt;" : (c == '"' ? "&quot;" : "&#39;")));
        } else {
            out += static_cast<unsigned char>(c) < ' ' && c != '\n' ? ' ' : c;
        }
    }
    return out;
}

std::string shell_word(std::string_view text) {
    if (is_plain_word(text)) return std::string(text);
    std::string word = "'";
    for (const char c : text) {
        if (static_cast<unsigned char>(c) >= ' ') {
            word += c == '\'' ? "'\\''" : std::string(1, c);
        } else {
            // The command has to stay one plain line. A substitution would drop a line break.
            word += c == '\n' ? R"('$'\n'')" : fmt::format(R"sh('"$(printf '\{:03o}')"')sh", int{c});
        }
    }
    return word + '\'';
}

std::string prompt_word(std::string_view text) {
    if (is_plain_word(replace_all(std::string(text), "\\", "/")) && text.find_first_of("+,") == std::string_view::npos)
        return std::string(text);
    std::string word = "\"";
    for (const char c : printable(text)) {
        // These are expanded even inside double quotes, the last two by PowerShell.
        word +=
            std::string_view("%!$`").find(c) != std::string_view::npos ? fmt::format("\"^{}\"", c) : std::string(1, c);
    }
    return word + '"';
}

}  // namespace rigbake
