#include "rigbake/io/textures.hpp"

#include "rigbake/base/text.hpp"

namespace rigbake {

std::string_view image_mime_type(std::string_view bytes) {
    if (bytes.starts_with("\x89PNG")) return "image/png";
    return bytes.starts_with("\xFF\xD8\xFF") ? "image/jpeg" : "";
}

std::optional<Image> find_texture(const std::vector<std::string>& recorded, const SideFileRule& rule, Notes& notes) {
    std::string shown;
    bool refused = false;
    for (const std::string& text : recorded) {
        if (text.empty()) continue;
        const Path path = path_from_text(text);
        if (shown.empty()) shown = valid_utf8(path_text(path));
        const Path name = path.filename();
        for (const Path& relative : {path, name, "textures" / name, "Textures" / name}) {
            // On Windows, merely looking at //host/share contacts that host.
            if (path_text(relative).starts_with("//")) continue;
            const Path candidate = rule.folder / relative;
            notes.consult(candidate);
            if (!is_file(candidate)) continue;
            if (rule.allows(candidate)) return Image{valid_utf8(path_text(name)), read_file(candidate)};
            refused = true;
        }
    }
    if (refused) {
        notes.warn(
            "texture \"{}\" is outside this file's folder and is not carried; move it inside, or set "
            "source.allow_outside_files",
            shown);
    } else if (!shown.empty()) {
        notes.warn("texture \"{}\" was not found and is not carried; put it beside this file", shown);
    }
    return std::nullopt;
}

}  // namespace rigbake
