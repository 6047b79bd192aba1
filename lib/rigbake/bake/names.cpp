#include "rigbake/bake/names.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

/// What exporters call a take when nobody has named it.
bool means_nothing(const std::string& name) {
    constexpr std::array kPatterns{"",       "mixamo.com",  "take",       "take ???", "take_???",    "take?",
                                   "layer?", "animation",   "animation?", "action",   "*action.???", "armatureaction",
                                   "scene",  "unreal take", "default"};
    return std::any_of(kPatterns.begin(), kPatterns.end(),
                       [&](const char* pattern) { return matches_pattern(pattern, name); });
}

/// Blender writes a take as "Armature|Walk".
std::string without_owner(const std::string& clip) {
    return clip.substr(clip.rfind('|') + 1);
}

/// Lower case, with an underscore round each word.
std::string as_words(const std::string& name) {
    std::string words = '_' + lower_case(name) + '_';
    std::replace_if(
        words.begin(), words.end(), [](char c) { return static_cast<unsigned char>(c) < 0x80 && std::isalnum(c) == 0; },
        '_');
    return words;
}

std::string motion_name(const NameFields& fields) {
    const std::string clip = plain_clip_name(fields);
    return as_words(clip).starts_with(as_words(fields.file)) ? clip : fields.file + '_' + clip;
}

}  // namespace

bool is_default_take_name(const std::string& name) {
    return means_nothing(without_owner(name)) || name.find("mixamo.com") != std::string::npos;
}

std::string plain_clip_name(const NameFields& fields) {
    const std::string clip = without_owner(fields.clip);
    const bool file_says_it = fields.is_only_clip && as_words(fields.file).find(as_words(clip)) != std::string::npos;
    return file_says_it || is_default_take_name(fields.clip) ? fields.file : clip;
}

std::string fill_name(std::string_view name_template, const NameFields& fields) {
    std::string name;
    while (!name_template.empty()) {
        const std::string_view piece =
            name_template.substr(0, name_template[0] == '{' ? name_template.find('}') + 1 : 1);
        if (piece == "{file}") {
            name += fields.file;
        } else if (piece == "{clip}") {
            name += fields.clip;
        } else if (piece == "{model}") {
            name += fields.model;
        } else if (piece == "{motion}") {
            name += motion_name(fields);
        } else {
            name += piece;
        }
        name_template.remove_prefix(std::max<std::size_t>(piece.size(), 1));
    }
    return name;
}

}  // namespace rigbake
