#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace rigbake {

using Path = std::filesystem::path;

/// A path as a person or an exporter wrote it: a backslash is a separator on every system, except in text that is not
/// UTF-8 where it is the second byte of a Shift-JIS character.
[[nodiscard]] Path path_from_text(std::string_view text);

/// A path's own bytes, which are UTF-8 on Windows, with forward slashes.
[[nodiscard]] std::string path_text(const Path& path);

/// The exact inverse of `path_text`.
[[nodiscard]] Path path_from_bytes(std::string_view bytes);

/// Lower case, with its dot.
[[nodiscard]] std::string extension_of(const Path& path);

/// Where `path` leads from `folder`. Unlike MinGW's `/`, it knows that //server/share is absolute.
[[nodiscard]] Path path_from(const Path& folder, const Path& path);

/// Absolute, with links followed as far as the path exists. On Windows, that part is in the case that it has on disk.
[[nodiscard]] Path real_path(const Path& path);

[[nodiscard]] bool is_file(const Path& path);
[[nodiscard]] bool is_folder(const Path& path);
/// A link to something that is not there, or cannot be reached.
[[nodiscard]] bool is_broken_link(const Path& path);
[[nodiscard]] bool is_same_file(const Path& a, const Path& b);

/// Whether `path` lies in `folder` or below it, after following links.
[[nodiscard]] bool is_inside(const Path& path, const Path& folder);

/// Throws a FileError that names the path.
[[nodiscard]] std::string read_file(const Path& path);

/// The first `count` bytes of a file, or as many as can be read.
[[nodiscard]] std::string read_start(const Path& path, std::size_t count);

struct OutputFile {
    Path path;
    std::string bytes;
};

/// Writes every file under a temporary name, then renames them in order, so that none is ever seen half-written. A
/// pipe, a device or a link to standard output is written to instead.
void write_files(const std::vector<OutputFile>& files);

}  // namespace rigbake
