#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "rigbake/anim/model.hpp"
#include "rigbake/base/error.hpp"
#include "rigbake/base/files.hpp"

namespace rigbake {

/// Where the files that an input refers to may be loaded from.
struct SideFileRule {
    Path folder;                 ///< The input's.
    bool allow_outside = false;  ///< Otherwise only `folder` and below, so a file cannot pull in private data.

    [[nodiscard]] bool allows(const Path& path) const { return allow_outside || is_inside(path, folder); }
};

/// "image/png" or "image/jpeg" by the file's signature; empty for anything else.
[[nodiscard]] std::string_view image_mime_type(std::string_view bytes);

/// A TGA or BMP image as a PNG; empty when it is neither, or is damaged.
[[nodiscard]] std::string convert_to_png(std::string_view bytes);

/// Loads a texture by the paths that an exporter recorded, which are often those of the artist's own machine: each is
/// tried as written, then by its file name beside the input. Warns and gives nothing when it is not found.
[[nodiscard]] std::optional<Image> find_texture(const std::vector<std::string>& recorded, const SideFileRule& rule,
                                                Notes& notes);

}  // namespace rigbake
