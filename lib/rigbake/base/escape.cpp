#include "rigbake/base/escape.hpp"

#include <algorithm>

#include "rigbake/base/error.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake {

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
    const auto is_plain = [](char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '+' && c <= ':') || c == '_';
    };
    if (!text.empty() && std::all_of(text.begin(), text.end(), is_plain)) return std::string(text);
    return fmt::format("'{}'", replace_all(printable(text), "'", "'\\''"));
}

}  // namespace rigbake
