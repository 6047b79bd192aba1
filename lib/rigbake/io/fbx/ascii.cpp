// The ASCII form of FBX. It does not say what type a number has, so that follows from where the number stands.

#include <algorithm>
#include <charconv>
#include <initializer_list>

#include "rigbake/base/error.hpp"
#include "rigbake/base/limits.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/fbx/record.hpp"

namespace rigbake::fbx {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::find(names.begin(), names.end(), name) != names.end();
}

struct Scanner {
    std::string_view text;
    std::size_t at = 0;
    int version = 0;

    /// Skips white space and comments. Gives the next character, or 0 at the end.
    char peek() {
        while (at < text.size()) {
            if (text[at] == ';') {
                at = std::min(text.find('\n', at), text.size());
            } else if (static_cast<unsigned char>(text[at]) <= ' ') {
                ++at;
            } else {
                return text[at];
            }
        }
        return 0;
    }
    bool accept(char c) {
        const bool found = peek() == c;
        if (found) ++at;
        return found;
    }
    std::string_view word() {
        peek();
        const std::size_t start = at;
        at = std::min(text.find_first_of(" \t\r\n,:;{}\"", at), text.size());
        return text.substr(start, at - start);
    }
    [[nodiscard]] bool at_name() const {
        Scanner ahead = *this;
        return !ahead.word().empty() && ahead.text.substr(ahead.at).starts_with(':');
    }
    [[noreturn]] void expected(std::string_view what) const {
        Scanner ahead = *this;
        ahead.word();
        const bool ended = ahead.peek() == 0;
        const auto line = std::count(text.begin(), text.begin() + static_cast<std::ptrdiff_t>(at), '\n') + 1;
        if (ended) fail("line {}: the file is truncated; copy or export it again", line);
        fail("line {}: expected {}, so this is not valid FBX; export it again", line, what);
    }
};

/// `type` is 0 when the word is no number.
Value parse_number(std::string_view word) {
    if (word.starts_with('+')) word.remove_prefix(1);
    const char* end = word.data() + word.size();
    std::int64_t integer = 0;
    if (const auto result = std::from_chars(word.data(), end, integer); result.ptr == end && result.ec == std::errc()) {
        return integer == static_cast<std::int32_t>(integer) ? Value(static_cast<std::int32_t>(integer))
                                                             : Value(integer);
    }
    double real = 0;
    const auto result = std::from_chars(word.data(), end, real);
    // Visual C++ prints NaN as "-1.#IND" or "-nan(ind)".
    Value value(word.find('#') != std::string_view::npos ? std::numeric_limits<double>::quiet_NaN() : real);
    if (word.empty() || result.ptr == word.data()) value.type = 0;
    return value;
}

template <class T>
Value parse_elements(Scanner& in) {
    std::vector<T> elements;
    while (!in.accept('}')) {
        const Value number = parse_number(in.word());
        if (number.type == 0) in.expected("a number");
        elements.push_back(std::is_integral_v<T> ? static_cast<T>(number.integer) : static_cast<T>(number.real));
        in.accept(',');
    }
    return array_value(elements);
}

/// Reads `count { a: ... }`, after the star.
Value parse_array(Scanner& in, std::string_view name) {
    in.word();
    if (!in.accept('{')) in.expected("\"{\"");
    if (in.at_name()) {
        in.word();
        in.accept(':');
    }
    if (name == "KeyAttrDataFloat" && in.version >= 7200) {
        Value bits = parse_elements<std::int32_t>(in);  // Each float is written as the integer with its bits.
        bits.type = 'f';
        return bits;
    }
    if (name == "KeyTime") return parse_elements<std::int64_t>(in);
    if (is_one_of(name, {"KeyValueFloat", "KeyAttrDataFloat"})) return parse_elements<float>(in);
    if (is_one_of(name, {"Visibility", "Hole"})) return parse_elements<std::uint8_t>(in);
    return holds_integers(name) ? parse_elements<std::int32_t>(in) : parse_elements<double>(in);
}

Value parse_value(Scanner& in, std::string_view name) {
    if (in.accept('*')) return parse_array(in, name);
    if (in.accept('"')) {
        const std::size_t start = in.at;
        in.at = std::min(in.text.find('"', start), in.text.size());
        if (in.at == in.text.size()) in.expected("a closing quote");
        std::string text(in.text.substr(start, in.at++ - start));
        if (text.find('&') == std::string::npos) return text;
        return replace_all(replace_all(replace_all(std::move(text), "&quot;", "\""), "&cr;", "\r"), "&lf;", "\n");
    }
    const std::string_view word = in.word();
    if (word.empty()) in.expected("a value");
    const Value number = parse_number(word);
    return number.type != 0 ? number : flag_value(word[0]);
}

/// "Class::name" becomes "name\0\1Class".
void swap_name(Value& value) {
    const std::size_t split = value.bytes.find("::");
    if (split != std::string::npos)
        value.bytes = object_name(value.bytes.substr(split + 2), value.bytes.substr(0, split));
}

void give_binary_types(Record& record, std::string_view parent) {
    if (record.values.empty()) return;
    const char type = parent == "Objects" ? 'L' : number_type(record);
    for (Value& value : record.values) {
        if (type != 0 && (value.type == 'I' || value.type == 'L' || value.type == 'D')) value.type = type;
    }
    if (parent == "Objects" && record.values.size() > 1) swap_name(record.values[1]);
    if (record.name == "SceneInfo" || (parent == "Texture" && is_one_of(record.name, {"TextureName", "Media"}))) {
        swap_name(record.values[0]);
    }
    if (record.name == "Content" || record.name == "BinaryData") {
        std::string encoded;
        for (const Value& value : record.values) encoded += value.bytes;
        const std::optional<std::string> bytes = decode_base64(encoded);
        if (!bytes) fail("the embedded data of a {} is damaged; export the file again", parent);
        record.values = {raw_value(*bytes)};
    }
}

void parse_children(Scanner& in, int depth, Record& parent) {
    if (depth > limits::kNesting) in.expected(fmt::format("nesting within the limit of {}", limits::kNesting));
    while (depth == 0 ? in.peek() != 0 : !in.accept('}')) {
        if (!in.at_name()) in.expected("a record's name");
        Record& record = parent.children.emplace_back();
        record.name = in.word();
        in.accept(':');
        in.accept(',');
        for (char c = in.peek(); c != '{' && c != '}' && c != 0 && !in.at_name(); c = in.peek()) {
            record.values.push_back(parse_value(in, record.name));
            if (!in.accept(',')) break;
        }
        give_binary_types(record, parent.name);
        if (record.name == "FBXVersion") {
            in.version = static_cast<int>(record.value(0).integer);
            require_supported(in.version);
        }
        record.has_block = in.accept('{');
        if (record.has_block) parse_children(in, depth + 1, record);
    }
}

}  // namespace

char number_type(const Record& record) {
    if (record.name == "P") {
        const std::string type = lower_case(record.text(1));
        if (is_one_of(type, {"int", "integer", "enum", "bool", "visibility inheritance", "blob"})) return 'I';
        if (is_one_of(type, {"ktime", "ulonglong", "longlong"})) return 'L';
        return type == "short" ? 'Y' : (type == "float" ? 'F' : 'D');
    }
    if (is_one_of(record.name, {"C", "Document", "RootNode", "Node", "LocalTime", "ReferenceTime"})) return 'L';
    return is_one_of(record.name, {"Default", "DeformPercent", "Link_DeformAcuracy", "Position", "Up", "LookAt",
                                   "AudioColor", "CameraOrthoZoom", "ModelUVTranslation", "ModelUVScaling", "Alphas"})
               ? 'D'
               : 0;
}

bool holds_integers(std::string_view name) {
    return name.ends_with("Index") ||
           is_one_of(name, {"Edges", "Indexes", "Materials", "Smoothing", "KeyAttrFlags", "KeyAttrRefCount",
                            "TextureId", "PolygonGroup", "MultiplicityU", "MultiplicityV"});
}

File parse_ascii(std::string_view text) {
    Scanner in{text};
    File file;
    parse_children(in, 0, file.root);
    if (in.version == 0) fail("it has no FBXVersion, so it is not an FBX file; export it again");
    file.version = in.version;
    return file;
}

}  // namespace rigbake::fbx
