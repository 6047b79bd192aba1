#include "rigbake/base/files.hpp"

#include <cerrno>
#include <fstream>

#include "rigbake/base/error.hpp"
#include "rigbake/base/limits.hpp"
#include "rigbake/base/memory_files.hpp"
#include "rigbake/base/system.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake {
namespace fs = std::filesystem;

Path path_from_bytes(std::string_view bytes) {
#ifdef _WIN32
    // A name on Windows is Unicode, and converting anything else would throw.
    const std::string text = valid_utf8(bytes);
    bytes = text;
#endif
    return std::u8string(bytes.begin(), bytes.end());
}

Path path_from_text(std::string_view text) {
    const bool has_double_bytes = !is_utf8(text);
    std::string forward(text);
    for (std::size_t i = 0; i < forward.size(); ++i) {
        const auto byte = static_cast<unsigned char>(forward[i]);
        if (byte == '\\') forward[i] = '/';
        if (has_double_bytes && ((byte >= 0x81 && byte <= 0x9F) || (byte >= 0xE0 && byte <= 0xFC))) ++i;
    }
    return path_from_bytes(forward);
}

std::string path_text(const Path& path) {
    const std::u8string generic = path.generic_u8string();
    std::string text(generic.begin(), generic.end());
#ifdef __MINGW32__
    // Its library takes the two slashes of //server/share for one.
    if (path.native().find_first_not_of(L"/\\") == 2 && !text.starts_with("//")) text.insert(0, 1, '/');
#endif
    return text;
}

std::string extension_of(const Path& path) {
    return lower_case(path_text(path.extension()));
}

Path path_from(const Path& folder, const Path& path) {
    return path_text(path).starts_with("//") ? path : folder / path;
}

bool is_file(const Path& path) {
    if (const auto memory = memory_of(path)) return memory->find(path) != nullptr;
    std::error_code ignored;
    return fs::is_regular_file(path, ignored);
}

bool is_folder(const Path& path) {
    std::error_code ignored;
    return !memory_of(path) && fs::is_directory(path, ignored);
}

bool is_broken_link(const Path& path) {
    std::error_code ignored;
    return !memory_of(path) && fs::is_symlink(path, ignored) && !fs::exists(path, ignored);
}

bool is_same_file(const Path& a, const Path& b) {
    std::error_code ignored;
    return fs::equivalent(a, b, ignored) || real_path(a) == real_path(b);
}

bool is_inside(const Path& path, const Path& folder) {
    const Path relative = real_path(path).lexically_relative(real_path(folder));
    return !relative.empty() && *relative.begin() != "..";
}

std::string read_file(const Path& path) {
    if (const auto memory = memory_of(path)) {
        const std::string* bytes = memory->find(path);
        if (bytes == nullptr) fail("{}: no such file was given; check the name", path_text(path));
        return *bytes;
    }
    if (is_folder(path)) fail("{}: this is a folder; name a file", path_text(path));
    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    if (error && is_broken_link(path)) {
        fail("{}: it is a link to {}, which cannot be reached; mount that, or remove the link", path_text(path),
             path_text(fs::read_symlink(path, error)));
    }
    if (error) fail("{}: cannot read it: {}; check the path", path_text(path), error.message());
    if (size > limits::kFileBytes) {
        fail("{}: larger than the limit of {} GiB; split it", path_text(path), limits::kFileBytes >> 30U);
    }
    std::string bytes;
    reserve_in_large_pages(bytes, size);
    bytes.resize(size);
    std::ifstream in(path, std::ios::binary);
    if (!in.read(bytes.data(), static_cast<std::streamsize>(size))) {
        fail("{}: cannot read it: {}", path_text(path), std::generic_category().message(errno));
    }
    return bytes;
}

std::string read_start(const Path& path, std::size_t count) {
    if (memory_of(path)) return is_file(path) ? read_file(path).substr(0, count) : "";
    std::string bytes(count, '\0');
    bytes.resize(std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes)).gcount());
    return bytes;
}

}  // namespace rigbake
