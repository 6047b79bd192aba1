// The binary form of FBX, read and written.

#include <algorithm>

#include "rigbake/base/bytes.hpp"
#include "rigbake/base/error.hpp"
#include "rigbake/base/limits.hpp"
#include "rigbake/io/fbx/record.hpp"

namespace rigbake::fbx {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kSignature = "Kaydara FBX Binary  \0\x1A\0"sv;
constexpr std::string_view kFooterSignature = "\xF8\x5A\x8C\x6A\xDE\xF5\xD9\x7E\xEC\xE9\x0C\xE3\x75\x8F\x29\x0B"sv;
// Autodesk's SDK checks these three against each other. This set is known to agree.
constexpr std::string_view kFileId = "\x28\xB3\x2A\xEB\xB6\x24\xCC\xC2\xBF\xC8\xB0\x2A\xA9\x2B\xFC\xF1"sv;
constexpr const char* kCreationTime = "1970-01-01 10:00:00:000";
constexpr std::string_view kFooterId = "\xFA\xBC\xAB\x09\xD0\xC8\xD4\x66\xB1\x76\xFB\x83\x1C\xF7\x26\x7E"sv;

/// Offsets and counts in a record's header grew to 64 bits in 7.5.
std::size_t offset_bytes(int version) {
    return version >= 7500 ? 8 : 4;
}

[[noreturn]] void refuse_truncated(std::size_t at) {
    fail("byte {}: the file is truncated; copy or export it again", at);
}

struct Cursor {
    std::string_view bytes;
    std::size_t at = 0;
    int version = 0;

    std::string_view take(std::size_t count) {
        if (count > bytes.size() - at) refuse_truncated(at);
        at += count;
        return {bytes.data() + at - count, count};
    }
    template <class T>
    T read() {
        return load<T>(take(sizeof(T)).data());
    }
    std::size_t read_offset() { return offset_bytes(version) == 8 ? read<std::uint64_t>() : read<std::uint32_t>(); }
};

/// An array is left in the file, at `lent`, unless that is null.
Value parse_value(Cursor& in, std::string_view* lent) {
    const char type = in.read<char>();
    Value value;
    const auto set_whole = [&](std::int64_t number) {
        value.integer = number;
        value.real = static_cast<double>(number);
    };
    switch (type) {
        case 'B':
        case 'C':
        case 'Z': set_whole(in.read<std::uint8_t>()); break;
        case 'Y': set_whole(in.read<std::int16_t>()); break;
        case 'I': set_whole(in.read<std::int32_t>()); break;
        case 'L': set_whole(in.read<std::int64_t>()); break;
        case 'F': value = double{in.read<float>()}; break;
        case 'D': value = in.read<double>(); break;
        case 'S':
        case 'R': value.bytes = in.take(in.read<std::uint32_t>()); break;
        default:
            if (element_bytes(type) == 0) fail("byte {}: the file is damaged; copy or export it again", in.at - 1);
            value.count = in.read<std::uint32_t>();
            value.deflated = in.read<std::uint32_t>() != 0;
            const std::string_view stored = in.take(in.read<std::uint32_t>());
            if (lent != nullptr) *lent = stored;
            if (lent == nullptr) value.bytes = stored;
    }
    value.type = type;
    return value;
}

/// How many records follow each other up to `end`, as far as their offsets make sense.
std::size_t count_records(Cursor in, std::size_t end) {
    const std::size_t shortest = 3 * offset_bytes(in.version) + 1;
    std::size_t count = 0;
    for (; in.at < end && end - in.at >= shortest; ++count) {
        const std::size_t start = in.at;
        in.at = in.read_offset();
        if (in.at < start + shortest) break;
    }
    return count;
}

/// Reads records up to `end`, or up to the null record that closes their list.
void parse_children(Cursor& in, std::size_t end, int depth, CurveArrays arrays, Record& parent) {
    if ((depth == 1 && parent.name != "Objects") || (depth == 2 && parent.name != "AnimationCurve"))
        arrays = CurveArrays::copied;
    const bool lends = depth == 2 && arrays == CurveArrays::lent;
    if (depth > limits::kNesting)
        fail("byte {}: nested deeper than the limit of {}; export it again", in.at, limits::kNesting);
    parent.children.reserve(count_records(in, end));
    while (in.at < end) {
        const std::size_t start = in.at;
        const std::size_t record_end = in.read_offset();
        const std::size_t value_count = in.read_offset();
        const std::size_t value_bytes = in.read_offset();
        const std::string_view name = in.take(in.read<std::uint8_t>());
        if (record_end == 0) return;
        if (record_end > in.bytes.size())
            fail("byte {}: the file is truncated inside {}; copy or export it again", start, name);
        if (record_end > end || record_end < in.at || value_bytes > record_end - in.at || value_count > value_bytes) {
            fail("byte {}: the file is damaged; copy or export it again", start);
        }
        Record& record = parent.children.emplace_back();
        record.name = name;
        const std::size_t values_end = in.at + value_bytes;
        record.values.reserve(std::min<std::size_t>(value_count, 16));
        for (std::size_t i = 0; i < value_count; ++i)
            record.values.push_back(parse_value(in, lends && i == 0 ? &record.lent : nullptr));
        if (in.at > values_end) fail("byte {}: the file is damaged; copy or export it again", start);
        in.at = values_end;
        record.has_block = in.at < record_end;
        parse_children(in, record_end, depth + 1, arrays, record);
        in.at = record_end;
    }
}

void write_value(Value& value, std::string& out) {
    deflate(value);
    out += value.type;
    switch (value.type) {
        case 'B':
        case 'C':
        case 'Z': append(out, static_cast<std::uint8_t>(value.integer)); return;
        case 'Y': append(out, static_cast<std::int16_t>(value.integer)); return;
        case 'I': append(out, static_cast<std::int32_t>(value.integer)); return;
        case 'L': append(out, value.integer); return;
        case 'F': append(out, static_cast<float>(value.real)); return;
        case 'D': append(out, value.real); return;
        case 'S':
        case 'R': break;
        default: append(out, value.count); append<std::uint32_t>(out, value.deflated ? 1 : 0);
    }
    append(out, static_cast<std::uint32_t>(value.bytes.size()));
    out += value.bytes;
}

void write_children(Record& parent, std::size_t width, std::string& out) {
    for (Record& record : parent.children) {
        const std::size_t header = out.size();
        const std::string_view name = std::string_view(record.name).substr(0, UINT8_MAX);
        out.append(3 * width, '\0');
        append(out, static_cast<std::uint8_t>(name.size()));
        out += name;
        const std::size_t values_start = out.size();
        for (Value& value : record.values) write_value(value, out);
        const std::uint64_t value_bytes = out.size() - values_start;
        if (record.has_block || !record.children.empty()) write_children(record, width, out);
        std::size_t at = header;
        for (const std::uint64_t field :
             {std::uint64_t{out.size()}, std::uint64_t{record.values.size()}, value_bytes}) {
            std::memcpy(&out[at], &field, width);
            at += width;
        }
    }
    out.append(3 * width + 1, '\0');
}

void add_identity(File& file) {
    std::vector<Record>& records = file.root.children;
    const std::string creator = file.root["FBXHeaderExtension"]["Creator"].text();
    std::erase_if(
        records, [](const Record& r) { return r.name == "FileId" || r.name == "CreationTime" || r.name == "Creator"; });
    records.insert(records.begin() + (records.empty() ? 0 : 1),
                   {{"FileId", {raw_value(std::string(kFileId))}, {}, false},
                    {"CreationTime", {kCreationTime}, {}, false},
                    {"Creator", {creator}, {}, false}});
    file.footer_id = kFooterId;
}

}  // namespace

File parse_binary(std::string_view bytes, CurveArrays arrays) {
    Cursor in{bytes};
    if (in.take(kSignature.size()).back() != 0) fail("this is a big-endian FBX; re-export it from a current program");
    File file;
    file.version = in.version = in.read<std::int32_t>();
    require_supported(file.version);
    // FBX 6 keeps its keys elsewhere, and its objects are rebuilt.
    parse_children(in, bytes.size(), 0, file.version >= 7000 ? arrays : CurveArrays::copied, file.root);
    if (bytes.size() - in.at >= kFooterId.size()) file.footer_id = in.take(kFooterId.size());
    return file;
}

std::string write_binary(File file) {
    if (file.footer_id.empty()) add_identity(file);
    std::string out(kSignature);
    append<std::int32_t>(out, file.version);
    write_children(file.root, offset_bytes(file.version), out);
    if (offset_bytes(file.version) == 4 && out.size() > UINT32_MAX)
        fail("the output passes 4 GiB; set output.split_clips");
    out += file.footer_id;
    out.append(16 - out.size() % 16, '\0');
    append<std::int32_t>(out, 0);
    append<std::int32_t>(out, file.version);
    out.append(120, '\0');
    out += kFooterSignature;
    return out;
}

}  // namespace rigbake::fbx
