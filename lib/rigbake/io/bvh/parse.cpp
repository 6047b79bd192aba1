#include "rigbake/io/bvh/parse.hpp"

#include <charconv>

#include "rigbake/base/limits.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/bvh/bvh.hpp"

namespace rigbake::bvh {
namespace {

/// Control characters too: old files end in a Ctrl-Z.
bool is_blank(char c) {
    return static_cast<unsigned char>(c) <= ' ';
}

struct Words {
    std::string_view text;
    std::size_t at = 0;
    std::size_t line = 1;

    void skip_blanks() {
        for (; at < text.size() && is_blank(text[at]); ++at) {
            const bool lone_return = text[at] == '\r' && (at + 1 == text.size() || text[at + 1] != '\n');
            line += text[at] == '\n' || lone_return ? 1 : 0;
        }
    }
    /// Braces and colons are words of their own. Empty at the end.
    std::string_view next() {
        const auto stands_alone = [](char c) { return c == '{' || c == '}' || c == ':'; };
        skip_blanks();
        const std::size_t start = at;
        while (at < text.size() && !is_blank(text[at]) && !stands_alone(text[at])) ++at;
        if (at == start && at < text.size()) ++at;
        return text.substr(start, at - start);
    }
    /// `keyword` is in lower case; the file's may be in any.
    bool accept(std::string_view keyword) {
        Words ahead = *this;
        if (lower_case(ahead.next()) != keyword) return false;
        *this = ahead;
        return true;
    }
    [[noreturn]] void expected(std::string_view what) {
        const std::string_view found = next();
        if (found.empty()) fail("line {}: the file is truncated where {} belongs; export it again", line, what);
        fail(R"(line {}: "{}" stands where {} belongs; mend it, or export the file again)", line,
             valid_utf8(found.substr(0, 40)), what);
    }
    bool accept_sign(char sign) {
        skip_blanks();
        if (at == text.size() || text[at] != sign) return false;
        ++at;
        return true;
    }
    /// One of `closers` may follow it with no blank between.
    template <class T>
    T number(std::string_view closers = "}") {
        skip_blanks();
        const char* const end = text.data() + text.size();
        const char* const first = text.data() + at + (at < text.size() && text[at] == '+' ? 1 : 0);
        double value = 0;
        const auto [stop, error] = std::from_chars(first, end, value);
        const bool is_whole = stop == end || is_blank(*stop) || closers.find(*stop) != std::string_view::npos;
        if (error != std::errc() || !is_whole || !(std::abs(value) < 1e30)) expected("a finite number");
        at = static_cast<std::size_t>(stop - text.data());
        return static_cast<T>(value);
    }
    /// The rest of the line up to any brace, since a name may hold spaces and colons.
    std::string name() {
        skip_blanks();
        const std::size_t start = at;
        at = std::min(text.find_first_of("\r\n{", at), text.size());
        while (at > start && is_blank(text[at - 1])) --at;
        return valid_utf8(text.substr(start, at - start));
    }
};

/// Three numbers. A script may print them as a list: in square brackets, with or without commas.
Vec3 parse_offset(Words& in) {
    const bool is_list = in.accept_sign('[');
    Vec3 offset(0);
    for (int axis = 0; axis < 3; ++axis) {
        if (is_list && axis > 0) in.accept_sign(',');
        offset[axis] = in.number<float>(is_list ? ",]" : "}");
    }
    if (is_list && !in.accept_sign(']')) in.expected("\"]\"");
    return offset;
}

void parse_channels(Words& in, int joint, File& file) {
    for (auto count = in.number<double>(); count >= 1; count -= 1) {
        Words ahead = in;
        const std::string word = lower_case(ahead.next());
        const std::string_view kind = std::string_view(word).substr(word.empty() ? 0 : 1);
        if ((kind != "position" && kind != "rotation" && kind != "scale") || word[0] < 'x' || word[0] > 'z')
            in.expected("a channel such as Xrotation");
        in = ahead;
        using enum Column::Kind;
        file.columns[joint].push_back(
            {kind == "position" ? position : (kind == "scale" ? scale : rotation), word[0] - 'x', file.row_length++});
    }
}

void parse_joint(Words& in, std::string name, int parent, int depth, File& file) {
    if (depth > limits::kNesting)
        fail("line {}: its joints nest deeper than the limit of {}; export it again", in.line, limits::kNesting);
    const int joint = file.skeleton.size();
    file.skeleton.joints.push_back({std::move(name), parent, {}, true, false});
    file.columns.emplace_back();
    require_node_count(file.columns.size());
    if (!in.accept("{")) in.expected("\"{\"");
    while (!in.accept("}")) {
        if (in.accept("offset")) {
            file.skeleton.joints[joint].rest.translation = parse_offset(in);
        } else if (in.accept("channels")) {
            parse_channels(in, joint, file);
        } else if (in.accept("joint")) {
            parse_joint(in, in.name(), joint, depth + 1, file);
        } else if (in.accept("end") || in.accept("endsite")) {
            in.name();
            parse_joint(in, std::string(kEndSitePrefix) + file.skeleton[joint].name, joint, depth + 1, file);
        } else {
            in.expected("OFFSET, CHANNELS, JOINT, End Site or \"}\"");
        }
    }
}

/// A line of MOTION that has numbers.
struct Line {
    std::size_t number = 0;
    std::size_t end = 0;  ///< How many numbers there are up to its end.
};

std::vector<Line> parse_numbers(Words& in, std::vector<float>& numbers) {
    std::vector<Line> lines;
    numbers.reserve((in.text.size() - in.at) / 4);
    for (in.skip_blanks(); in.at < in.text.size(); in.skip_blanks()) {
        if (lines.empty() || lines.back().number != in.line) lines.push_back({in.line, 0});
        numbers.push_back(in.number<float>());
        lines.back().end = numbers.size();
    }
    return lines;
}

/// A few exporters break each row over lines, or put many rows on one. Any other line that is not one row is damage.
void require_whole_rows(const File& file, const std::vector<Line>& lines, double frames) {
    const auto ends_row = [&](const Line& line) { return line.end % file.row_length == 0; };
    const auto row_ends = std::count_if(lines.begin(), lines.end(), ends_row);
    if (static_cast<double>(file.numbers.size()) == frames * static_cast<double>(file.row_length) &&
        (row_ends == std::ssize(lines) || static_cast<double>(row_ends) == frames))
        return;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const std::size_t count = lines[i].end - i * file.row_length;
        if (count == file.row_length) continue;
        fail("line {}: {}this row has {} numbers, and the joints have {} channels; mend it, or export the file again",
             lines[i].number, i + 1 == lines.size() && count < file.row_length ? "truncated: " : "", count,
             file.row_length);
    }
}

}  // namespace

File parse(std::string_view text, Notes& notes) {
    Words in{text};
    File file;
    if (!in.accept("hierarchy")) in.expected("HIERARCHY");
    while (in.accept("root")) parse_joint(in, in.name(), kNoJoint, 1, file);
    if (file.columns.empty()) in.expected("ROOT");
    // Some writers leave the word out.
    if (!in.accept("motion") && !Words(in).accept("frames")) in.expected("MOTION");
    if (file.row_length == 0) fail("line {}: no joint above it has CHANNELS; export the file again", in.line);
    if (!in.accept("frames")) in.expected("\"Frames:\"");
    in.accept(":");
    const auto frames = in.number<double>();
    const std::size_t frames_line = in.line;
    if (!in.accept("frame") || !in.accept("time")) in.expected("\"Frame Time:\"");
    in.accept(":");
    file.frame_time = in.number<double>();
    if (file.frame_time < 1e-6) fail("line {}: \"Frame Time:\" must be above 0; export the file again", in.line);

    require_whole_rows(file, parse_numbers(in, file.numbers), frames);
    const std::size_t rows = file.numbers.size() / file.row_length;
    if (rows == 0 || static_cast<double>(rows) < frames) {
        fail("line {}: it promises {} frames and has {}, so it may be truncated; export it again, or mend the count",
             frames_line, frames, rows);
    }
    if (static_cast<double>(rows) > frames)
        notes.warn("line {}: it promises {} frames and has {}; all are read", frames_line, frames, rows);
    return file;
}

}  // namespace rigbake::bvh
