// An .npz file is a ZIP archive (PKWARE's APPNOTE.TXT) of .npy files, stored or deflated.

#include <libdeflate.h>

#include <memory>

#include "rigbake/base/bytes.hpp"
#include "rigbake/base/error.hpp"
#include "rigbake/base/limits.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/numpy/arrays.hpp"

namespace rigbake::numpy {
namespace {

constexpr std::uint16_t kStored = 0;
constexpr std::uint16_t kDeflated = 8;

[[noreturn]] void refuse_archive() {
    fail("it is not a whole .npz archive of under 2 GB; copy it again, or save it with numpy.savez");
}

std::string_view part_of(std::string_view bytes, std::size_t at, std::size_t size) {
    if (at > bytes.size() || size > bytes.size() - at) refuse_archive();
    return bytes.substr(at, size);
}

/// A record of fixed size that starts with its signature.
std::string_view record_at(std::string_view bytes, std::size_t at, std::size_t size, std::string_view signature) {
    const std::string_view record = part_of(bytes, at, size);
    if (!record.starts_with(signature)) refuse_archive();
    return record;
}

std::size_t short_at(std::string_view record, std::size_t at) {
    return load<std::uint16_t>(&record[at]);
}

std::size_t long_at(std::string_view record, std::size_t at) {
    return load<std::uint32_t>(&record[at]);
}

}  // namespace

std::map<std::string, Member> list_members(std::string_view bytes) {
    constexpr std::string_view kEnd = "PK\5\6";
    const std::string_view end = record_at(bytes, bytes.rfind(kEnd), 22, kEnd);
    std::map<std::string, Member> members;
    std::size_t at = long_at(end, 16);
    // Sizes are taken from the central directory: NumPy leaves those of the local headers to a ZIP64 field.
    for (std::size_t left = short_at(end, 10); left > 0; --left) {
        const std::string_view entry = record_at(bytes, at, 46, "PK\1\2");
        std::string name = valid_utf8(part_of(bytes, at + entry.size(), short_at(entry, 28)));
        if (name.ends_with(".npy")) name.resize(name.size() - 4);
        const std::string_view local = record_at(bytes, long_at(entry, 42), 30, "PK\3\4");
        const std::size_t start = long_at(entry, 42) + local.size() + short_at(local, 26) + short_at(local, 28);
        members[name] = {part_of(bytes, start, long_at(entry, 20)), load<std::uint16_t>(&entry[10]),
                         load<std::uint32_t>(&entry[16]), long_at(entry, 24)};
        at += entry.size() + short_at(entry, 28) + short_at(entry, 30) + short_at(entry, 32);
    }
    return members;
}

Array read_member(const Member& member, const std::string& name) {
    constexpr std::size_t kBestRatio = 1032;  // That deflate can reach.
    const std::string label = fmt::format("array \"{}\"", name);
    if (member.method != kStored && member.method != kDeflated)
        fail("{} is packed in a way that NumPy does not write; save it with numpy.savez", label);
    std::string inflated;
    bool is_whole = member.method == kStored;
    if (member.method == kDeflated && member.size / kBestRatio <= member.bytes.size()) {
        if (member.size / sizeof(double) > limits::kArrayValues)
            fail("{} passes the limit of {} numbers; split the motion", label, limits::kArrayValues);
        inflated.resize(member.size);
        const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
            libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
        is_whole = libdeflate_deflate_decompress(inflater.get(), member.bytes.data(), member.bytes.size(),
                                                 inflated.data(), inflated.size(), nullptr) == LIBDEFLATE_SUCCESS;
    }
    const std::string_view bytes = member.method == kStored ? member.bytes : std::string_view(inflated);
    if (!is_whole || libdeflate_crc32(0, bytes.data(), bytes.size()) != member.crc)
        fail("{} is damaged; copy the file again", label);
    return parse_array(bytes, label);
}

}  // namespace rigbake::numpy
