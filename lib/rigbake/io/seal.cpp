#include "rigbake/io/seal.hpp"

#include <optional>

#include "rigbake/base/bytes.hpp"
#include "rigbake/base/error.hpp"
#include "rigbake/base/hash.hpp"

namespace rigbake {
namespace {

static_assert(kBlankSeal.size() == 64, "a blank for each bit of the checksum");

constexpr std::string_view kFbxSignature = "Kaydara FBX Binary";

/// Searches forwards, which the C library does many bytes at a time: in a BVH all of the motion follows the last one.
std::size_t last_closing_brace(std::string_view text) {
    std::size_t last = std::string_view::npos;
    for (std::size_t at = text.find('}'); at != std::string_view::npos; at = text.find('}', at + 1)) last = at;
    return last;
}

/// Where the seal ends, or npos.
std::size_t seal_end(std::string_view bytes, bool is_buffer) {
    constexpr std::size_t kGlbHeaders = 20;    // The file's and the JSON chunk's, whose length is at byte 12.
    constexpr std::size_t kFbxTextHeader = 5;  // A value's type and length.
    if (is_buffer) return bytes.size();
    if (bytes.starts_with("glTF") && bytes.size() >= kGlbHeaders)
        return bytes.substr(0, kGlbHeaders + load<std::uint32_t>(&bytes[12])).rfind('}');
    if (bytes.starts_with(kFbxSignature)) {
        const std::string_view name = kFbxSealRecord;
        const std::size_t record = bytes.rfind(name);
        return record == std::string_view::npos ? record : record + name.size() + kFbxTextHeader + kBlankSeal.size();
    }
    return bytes.starts_with('<') ? bytes.size() : last_closing_brace(bytes);
}

std::optional<std::size_t> seal_start(std::string_view bytes, bool is_buffer) {
    const std::size_t end = seal_end(bytes, is_buffer);
    if (end > bytes.size() || end < kBlankSeal.size()) return std::nullopt;
    const std::size_t start = end - kBlankSeal.size();
    return bytes.find_first_not_of(" \t", start) >= end ? std::optional(start) : std::nullopt;
}

/// Gives the file the seal that its contents call for. Returns whether it had that one already.
bool renew_seal(OutputFile& file) {
    std::string& bytes = file.bytes;
    const bool is_buffer = extension_of(file.path) == ".bin";
    if (!is_buffer && !bytes.starts_with("glTF") && !bytes.starts_with(kFbxSignature)) std::erase(bytes, '\r');
    const std::optional<std::size_t> start = seal_start(bytes, is_buffer);
    if (!start) return false;
    const std::string before = bytes.substr(*start, kBlankSeal.size());
    kBlankSeal.copy(&bytes[*start], kBlankSeal.size());
    const std::uint64_t checksum = stable_number(bytes);
    for (std::size_t bit = 0; bit < kBlankSeal.size(); ++bit)
        bytes[*start + bit] = ((checksum >> bit) & 1U) != 0 ? '\t' : ' ';
    return bytes.compare(*start, before.size(), before) == 0;
}

}  // namespace

void seal(OutputFile& file) {
    renew_seal(file);
}

bool is_sealed(const Path& path) {
    try {
        OutputFile file{path, read_file(path)};
        return renew_seal(file);
    } catch (const FileError&) {
        return false;
    }
}

bool bears_seal(std::string_view text) {
    return seal_start(text, false).has_value();
}

}  // namespace rigbake
