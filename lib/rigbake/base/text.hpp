#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rigbake {

/// Lower-cases ASCII letters only.
[[nodiscard]] std::string lower_case(std::string_view text);

/// `*` matches any run of characters and `?` any one. Case is ignored.
[[nodiscard]] bool matches_pattern(std::string_view pattern, std::string_view text);

/// `; did you mean "x"?` for the closest of `candidates`, or nothing when none is close.
[[nodiscard]] std::string did_you_mean(std::string_view given, const std::vector<std::string>& candidates);

/// `"a", "b", "c"`, cut to the first `most` with a count of the rest.
[[nodiscard]] std::string quoted_list(const std::vector<std::string>& items, std::size_t most = 40);

[[nodiscard]] std::string replace_all(std::string text, std::string_view from, std::string_view to);

[[nodiscard]] bool is_utf8(std::string_view text);

/// Valid UTF-8 is unchanged; any other byte is taken as Latin-1, which is what old exporters write.
[[nodiscard]] std::string valid_utf8(std::string_view text);

/// A text file's bytes as UTF-8 with no byte order mark. Reads UTF-8 and UTF-16 of either byte order.
[[nodiscard]] std::string decode_text_file(std::string bytes);

/// Nothing when `text` is not base64.
[[nodiscard]] std::optional<std::string> decode_base64(std::string_view text);

[[nodiscard]] std::string encode_base64(std::string_view bytes);

[[nodiscard]] std::string decode_percent(std::string_view uri);
[[nodiscard]] std::string encode_percent(std::string_view path);

/// A name that every system accepts for a file: no separators, reserved characters or device names.
[[nodiscard]] std::string safe_file_name(std::string_view name);

/// Hands out names that differ from each other in more than case.
class DistinctNames {
public:
    /// `name`, or `name_2`, `name_3` and so on: the first that has not been handed out.
    std::string claim(const std::string& name);

private:
    std::map<std::string, int> last_number_;  ///< By lower-case name: the highest suffix that has been tried on it.
};

}  // namespace rigbake
