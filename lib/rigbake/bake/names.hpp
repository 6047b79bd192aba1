#pragma once

#include <string>
#include <string_view>

namespace rigbake {

/// What the fields of `output.file_name` and `output.clip_name` stand for.
struct NameFields {
    std::string file;   ///< {file}
    std::string clip;   ///< {clip}
    std::string model;  ///< {model}: the character's file.
    bool is_only_clip = true;
};

/// {motion} is the file's name, followed by whatever the clip's name adds to it.
[[nodiscard]] std::string fill_name(std::string_view name_template, const NameFields& fields);

/// The clip's name without an exporter's "Armature|"; or the file's, where that says as much or more.
[[nodiscard]] std::string plain_clip_name(const NameFields& fields);

/// Whether this is what an exporter calls a take that nobody has named, such as "Take 001" or "mixamo.com".
[[nodiscard]] bool is_default_take_name(const std::string& name);

}  // namespace rigbake
