#include "rigbake/base/text.hpp"

#include <fmt/format.h>
#include <simdjson.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>

namespace rigbake {
namespace {

char lower_char(char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

bool is_continuation(char c) {
    return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U;
}

/// Insertions, deletions, changes and swaps of neighbours that turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
    for (std::size_t i = 0; i <= a.size(); ++i) {
        for (std::size_t j = 0; j <= b.size(); ++j) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const std::size_t change = a[i - 1] == b[j - 1] ? 0 : 1;
            cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + change});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost[a.size()][b.size()];
}

std::string decode_utf16(std::string_view bytes, bool big_endian) {
    std::u16string units;
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
        const unsigned first = static_cast<unsigned char>(bytes[at]);
        const unsigned second = static_cast<unsigned char>(bytes[at + 1]);
        units += static_cast<char16_t>(big_endian ? (first << 8U) | second : (second << 8U) | first);
    }
    // The unchecked form reads one unit past a surrogate that ends the text, and `valid_utf8` mends what it gives.
    units += u' ';
    std::string out;
    utf8::unchecked::utf16to8(units.begin(), units.end(), std::back_inserter(out));
    out.pop_back();
    return valid_utf8(out);
}

int base64_digit(char c) {
    if (c >= 'A' && c <= 'Z') return c - 'A';
    if (c >= 'a' && c <= 'z') return c - 'a' + 26;
    if (c >= '0' && c <= '9') return c - '0' + 52;
    if (c == '+' || c == '-') return 62;
    return c == '/' || c == '_' ? 63 : -1;
}

}  // namespace

std::string lower_case(std::string_view text) {
    std::string out(text);
    for (char& c : out) c = lower_char(c);
    return out;
}

bool matches_pattern(std::string_view pattern, std::string_view text) {
    std::size_t p = 0;
    std::size_t t = 0;
    std::size_t star = std::string_view::npos;
    std::size_t resume = 0;
    while (t < text.size()) {
        if (p < pattern.size() && pattern[p] == '*') {
            star = p++;
            resume = t;
        } else if (p < pattern.size() && pattern[p] == '?') {
            ++p;
            ++t;
            while (t < text.size() && is_continuation(text[t])) ++t;
        } else if (p < pattern.size() && lower_char(pattern[p]) == lower_char(text[t])) {
            ++p;
            ++t;
        } else if (star != std::string_view::npos) {
            p = star + 1;
            t = ++resume;
        } else {
            return false;
        }
    }
    return pattern.find_first_not_of('*', p) == std::string_view::npos;
}

std::string did_you_mean(std::string_view given, const std::vector<std::string>& candidates) {
    constexpr std::size_t kLongestCompared = 100;
    const std::string wanted = lower_case(given.substr(0, kLongestCompared));
    const std::size_t allowed = std::max<std::size_t>(2, wanted.size() / 3);
    const std::string* best = nullptr;
    std::size_t best_distance = allowed + 2;
    for (const std::string& candidate : candidates) {
        const std::string other = lower_case(candidate.substr(0, kLongestCompared));
        std::size_t distance = edit_distance(wanted, other);
        if (distance > allowed || distance >= wanted.size()) {
            // A missing prefix or unit is a likely slip too: "Hips" for "mixamorig:Hips".
            const bool nested = other.find(wanted) != std::string::npos || wanted.find(other) != std::string::npos;
            if (!nested || std::min(wanted.size(), other.size()) < 3) continue;
            distance = allowed + 1;
        }
        if (distance < best_distance) {
            best_distance = distance;
            best = &candidate;
        }
    }
    return best != nullptr ? fmt::format("; did you mean \"{}\"?", *best) : "";
}

std::string quoted_list(const std::vector<std::string>& items, std::size_t most) {
    std::string out;
    for (std::size_t i = 0; i < std::min(items.size(), most); ++i) out += (i > 0 ? ", \"" : "\"") + items[i] + '"';
    if (items.size() > most) out += fmt::format(" and {} more", items.size() - most);
    return out;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
    std::size_t at = text.find(from);
    if (at == std::string::npos) return text;
    std::string out;
    std::size_t rest = 0;
    for (; at != std::string::npos; at = text.find(from, rest)) {
        out.append(text, rest, at - rest).append(to);
        rest = at + from.size();
    }
    out.append(text, rest);
    return out;
}

bool is_utf8(std::string_view text) {
    return simdjson::validate_utf8(text);
}

std::string valid_utf8(std::string_view text) {
    if (is_utf8(text)) return std::string(text);
    std::string out;
    out.reserve(text.size());
    for (auto rest = text.begin();;) {
        const auto invalid = utf8::find_invalid(rest, text.end());
        out.append(rest, invalid);
        if (invalid == text.end()) return out;
        utf8::append(static_cast<unsigned char>(*invalid), std::back_inserter(out));
        rest = invalid + 1;
    }
}

std::string decode_text_file(std::string bytes) {
    const std::string_view view = bytes;
    if (view.starts_with("\xFF\xFE")) return decode_utf16(view.substr(2), false);
    if (view.starts_with("\xFE\xFF")) return decode_utf16(view.substr(2), true);
    if (view.size() >= 2 && (view[0] == 0) != (view[1] == 0)) return decode_utf16(view, view[0] == 0);
    std::size_t marks = 0;
    while (view.substr(marks).starts_with("\xEF\xBB\xBF")) marks += 3;
    bytes.erase(0, marks);
    if (is_utf8(bytes)) return bytes;
    return valid_utf8(bytes);
}

std::optional<std::string> decode_base64(std::string_view text) {
    std::string out;
    out.reserve(text.size() / 4 * 3);
    std::uint32_t bits = 0;
    unsigned held = 0;
    for (const char c : text) {
        if (c == '=') held = 0;
        if (c == '=' || c == '\n' || c == '\r' || c == ' ') continue;
        const int digit = base64_digit(c);
        if (digit < 0) return std::nullopt;
        bits = (bits << 6U) | static_cast<std::uint32_t>(digit);
        held += 6;
        if (held >= 8) {
            held -= 8;
            out += static_cast<char>((bits >> held) & 0xFFU);
        }
    }
    return out;
}

std::string encode_base64(std::string_view bytes) {
    constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string out;
    for (std::size_t i = 0; i < bytes.size(); i += 3) {
        std::uint32_t bits = 0;
        for (std::size_t k = i; k < i + 3; ++k)
            bits = (bits << 8U) | (k < bytes.size() ? static_cast<unsigned char>(bytes[k]) : 0U);
        for (std::size_t k = 0; k < 4; ++k) out += i + k <= bytes.size() ? kDigits[(bits >> (18 - 6 * k)) & 63U] : '=';
    }
    return out;
}

std::string decode_percent(std::string_view uri) {
    std::string out;
    for (std::size_t i = 0; i < uri.size(); ++i) {
        unsigned byte = 0;
        const char* digits = uri.data() + i + 1;
        if (uri[i] == '%' && i + 2 < uri.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
            out += static_cast<char>(byte);
            i += 2;
        } else {
            out += uri[i];
        }
    }
    return out;
}

std::string encode_percent(std::string_view path) {
    std::string out;
    for (const char c : path) {
        const bool plain = (base64_digit(c) >= 0 && c != '+') || c == '.' || c == '~';
        out += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
    return out;
}

std::string safe_file_name(std::string_view name) {
    constexpr std::size_t kLongest = 120;
    std::string out = valid_utf8(name);
    for (char& c : out) {
        const bool reserved = std::string_view("<>:\"/\\|?*").find(c) != std::string_view::npos;
        if (reserved || static_cast<unsigned char>(c) < ' ') c = '_';
    }
    std::size_t length = std::min(out.size(), kLongest);
    while (length > 0 && length < out.size() && is_continuation(out[length])) --length;
    out.resize(length);
    while (!out.empty() && (out.back() == '.' || out.back() == ' ')) out.pop_back();
    if (out.empty()) return "unnamed";
    if (out.front() == '.') out.front() = '_';
    // Windows' devices, as Python's pathlib lists them. An extension, or spaces before one, makes no difference.
    std::string stem = lower_case(out.substr(0, out.find('.')));
    stem.erase(stem.find_last_not_of(' ') + 1);
    const std::string number = stem.starts_with("com") || stem.starts_with("lpt") ? stem.substr(3) : "";
    const bool port = (number.size() == 1 && number[0] <= '9') || number == "\xC2\xB9" || number == "\xC2\xB2" ||
                      number == "\xC2\xB3";
    constexpr std::array kDevices{"con", "prn", "aux", "nul", "conin$", "conout$"};
    return port || std::find(kDevices.begin(), kDevices.end(), stem) != kDevices.end() ? '_' + out : out;
}

std::string DistinctNames::claim(const std::string& name) {
    const auto [entry, is_new] = last_number_.try_emplace(lower_case(name), 1);
    while (!is_new) {
        std::string numbered = fmt::format("{}_{}", name, ++entry->second);
        if (last_number_.try_emplace(lower_case(numbered), 1).second) return numbered;
    }
    return name;
}

}  // namespace rigbake
