#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace rigbake {

using Path = std::filesystem::path;

/// A path from UTF-8 text, with backslashes taken as separators on every system.
[[nodiscard]] Path path_from_text(std::string_view text);

/// A path as UTF-8 with forward slashes.
[[nodiscard]] std::string path_text(const Path& path);

/// Lower case, with its dot.
[[nodiscard]] std::string extension_of(const Path& path);

/// Absolute, with links followed as far as the path exists.
[[nodiscard]] Path real_path(const Path& path);

[[nodiscard]] bool is_file(const Path& path);
[[nodiscard]] bool is_folder(const Path& path);
[[nodiscard]] bool is_same_file(const Path& a, const Path& b);

/// Whether `path` lies in `folder` or below it, after following links.
[[nodiscard]] bool is_inside(const Path& path, const Path& folder);

/// Throws a FileError that names the path.
[[nodiscard]] std::string read_file(const Path& path);

struct OutputFile {
    Path path;
    std::string bytes;
};

/// Writes every file under a temporary name, then renames them in order, so that none is ever seen half-written.
void write_files(const std::vector<OutputFile>& files);

/// Removes what a killed run left under a temporary name, unless another run is writing to the folder.
void remove_abandoned_files(const Path& folder);

}  // namespace rigbake
