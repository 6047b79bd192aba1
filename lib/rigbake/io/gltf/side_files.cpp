#include "rigbake/io/gltf/side_files.hpp"

#include "rigbake/base/bytes.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/gltf/document.hpp"
#include "rigbake/io/gltf/json_parse.hpp"

namespace rigbake::gltf {
namespace {

/// Empty for a file that is not glTF.
std::string read_json_part(const Path& path) {
    constexpr std::size_t kHeaders = 20;  // The GLB's and its first chunk's, whose length is at byte 12.
    const std::string start = is_file(path) ? read_start(path, kHeaders) : "";
    if (start.size() < kHeaders) return "";
    if (!start.starts_with("glTF")) return extension_of(path) == ".gltf" ? read_file(path) : "";
    const std::uintmax_t end = kHeaders + std::uintmax_t{load<std::uint32_t>(&start[12])};
    return read_start(path, std::min(end, std::filesystem::file_size(path))).substr(kHeaders);
}

}  // namespace

std::vector<Path> side_files_of(const Path& path) {
    std::vector<Path> files;
    try {
        const std::string text = read_json_part(path);
        if (text.find("\"uri\"") == std::string::npos) return {};
        std::vector<StoredAnimation> animations;
        const Json json = parse_json(text, &animations);
        for (const char* list : {"buffers", "images"}) {
            for (const Json& item : member(json, list)) {
                const Json& uri = member(item, "uri");
                if (const auto file =
                        uri.is_string() ? local_file(uri.get<std::string>(), path.parent_path()) : std::nullopt)
                    files.push_back(*file);
            }
        }
    } catch (const std::exception&) {
        return files;  // Whoever reads the file reports what is wrong with it.
    }
    return files;
}

Path buffer_beside(const Path& path) {
    // Readers take a backslash in a URI for a separator, and its other bytes for UTF-8.
    return path.parent_path() / path_from_bytes(replace_all(valid_utf8(path_text(path.stem())), "\\", "_") + ".bin");
}

}  // namespace rigbake::gltf
