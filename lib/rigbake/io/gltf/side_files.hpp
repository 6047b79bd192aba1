#pragma once

#include "rigbake/base/files.hpp"

namespace rigbake::gltf {

/// The local files that a .gltf or a GLB names as buffers and images, found by reading only its JSON. There are none
/// for a file of another format, or one that cannot be read.
[[nodiscard]] std::vector<Path> side_files_of(const Path& path);

/// Where the buffer of a written .gltf goes.
[[nodiscard]] Path buffer_beside(const Path& path);

}  // namespace rigbake::gltf
