#include "rigbake/config/json_text.hpp"

#include <nlohmann/json.hpp>

#include <cctype>
#include <set>

#include "rigbake/base/error.hpp"
#include "rigbake/base/limits.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

/// No config value has a use for a tab or a line break, so "rigs\new\tpose.fbx" is a path, not escapes.
bool has_bare_backslash(std::string_view inside) {
    for (std::size_t i = inside.find('\\'); i != std::string_view::npos; i = inside.find('\\', i + 2)) {
        const std::string_view rest = inside.substr(i + 1);
        const auto is_hex = [](char c) { return std::isxdigit(static_cast<unsigned char>(c)) != 0; };
        const bool unicode =
            rest.size() >= 5 && rest[0] == 'u' && std::all_of(rest.begin() + 1, rest.begin() + 5, is_hex);
        if (!unicode && !rest.starts_with('\\') && !rest.starts_with('"') && !rest.starts_with('/')) return true;
    }
    return false;
}

/// Where the string that opens at `start` closes, or the end of its line.
std::size_t string_end(std::string_view text, std::size_t start) {
    std::size_t i = start + 1;
    while (i < text.size() && text[i] != '"' && text[i] != '\n') i += text[i] == '\\' ? 2 : 1;
    return std::min(i, text.size());
}

/// Strict JSON with the same lines. Comments and trailing commas become spaces.
std::string to_strict(std::string_view text) {
    std::string out;
    std::size_t comma = std::string::npos;  // In `out`, when it follows a value and nothing has followed it.
    char previous = '[';
    for (std::size_t i = 0; i < text.size();) {
        const std::string_view rest = text.substr(i);
        const char c = text[i];
        if (rest.starts_with("//") || (rest.starts_with("/*") && rest.find("*/", 2) != std::string_view::npos)) {
            const std::size_t length = rest[1] == '/' ? rest.find_first_of("\r\n") : rest.find("*/", 2) + 2;
            for (const char hidden : rest.substr(0, length)) out += hidden == '\n' ? '\n' : ' ';
            i += std::min(length, rest.size());
            continue;
        }
        if (rest.starts_with("\xC2\xA0")) {  // A no-break space, from a web page or a chat.
            out += ' ';
            i += 2;
            continue;
        }
        if (std::isspace(static_cast<unsigned char>(c)) == 0) {
            if ((c == '}' || c == ']') && comma != std::string::npos) out[comma] = ' ';
            comma = c == ',' && previous != '[' && previous != '{' && previous != ',' ? out.size() : std::string::npos;
            previous = c;
        }
        const std::string_view token = rest.substr(0, c == '"' ? string_end(text, i) - i + 1 : 1);
        out += c == '"' && has_bare_backslash(token) ? replace_all(std::string(token), "\\", "\\\\") : token;
        i += token.size();
    }
    return out;
}

[[noreturn]] void report_syntax(const std::string& text, const Json::parse_error& error, const Path& file) {
    const std::string_view before = std::string_view(text).substr(0, std::max<std::size_t>(error.byte, 1) - 1);
    const std::string_view what = error.what();
    const std::size_t dash = what.find(" - ");
    std::string reason = valid_utf8(what.substr(dash == std::string_view::npos ? 0 : dash + 3));
    reason = reason.substr(0, reason.find("; last read"));
    const std::string_view at = std::string_view(text).substr(std::min(before.size(), text.size()));
    const bool odd_quote = at.starts_with('\'') || at.starts_with("\xE2\x80");
    throw UsageError(fmt::format(
        "{}: line {}, column {}: {}; {}", path_text(file), std::count(before.begin(), before.end(), '\n') + 1,
        before.size() - (before.rfind('\n') + 1) + 1, reason,
        odd_quote ? "use straight double quotes" : "check the commas, quotes and brackets up to there"));
}

/// An object or list that is being parsed.
struct Open {
    std::string pointer;
    bool is_list = false;
    std::size_t items = 0;
    std::string key;
    std::set<std::string> keys;

    std::string next_pointer() { return pointer + (is_list ? fmt::format("/{}", items++) : pointer_step(key)); }
};

}  // namespace

Json parse_config_text(std::string_view bytes, FieldLog& log) {
    const std::string text = to_strict(decode_text_file(std::string(bytes)));
    if (text.find_first_not_of(" \t\r\n") == std::string::npos)
        throw UsageError(path_text(log.file) + ": the config is empty; the smallest one is {}");
    std::vector<Open> open;
    const auto watch = [&](int /*depth*/, Json::parse_event_t event, const Json& value) {
        using Event = Json::parse_event_t;
        if (event == Event::object_start || event == Event::array_start) {
            if (open.size() > limits::kNesting)
                throw UsageError(
                    fmt::format("{}: nested deeper than the limit of {}", path_text(log.file), limits::kNesting));
            open.push_back({open.empty() ? "" : open.back().next_pointer(), event == Event::array_start, 0, "", {}});
        } else if (event == Event::object_end || event == Event::array_end) {
            open.pop_back();
        } else if (event == Event::key) {
            Open& object = open.back();
            object.key = value.get<std::string>();
            if (!object.keys.insert(object.key).second)
                Field(nullptr, object.next_pointer(), log)
                    .error(fmt::format("the key \"{}\" is repeated; keep one", object.key));
        } else if (!open.empty()) {
            ++open.back().items;
        }
        return true;
    };
    try {
        return Json::parse(text, watch);
    } catch (const Json::parse_error& error) {
        report_syntax(text, error, log.file);
    } catch (const Json::out_of_range&) {
        throw UsageError(fmt::format("{}: {}: this number is too large", path_text(log.file),
                                     open.empty() ? "" : open.back().next_pointer()));
    }
}

}  // namespace rigbake
