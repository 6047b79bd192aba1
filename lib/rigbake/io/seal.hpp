#pragma once

#include "rigbake/base/files.hpp"

namespace rigbake {

// A seal is a checksum of a file, inside that file. It shows that rigbake wrote the file and that nobody has changed
// it since, wherever the file has been copied to. It is spelt in spaces and tabs, so it adds no data to a document.

/// What a writer puts in the seal's place. That is before the last closing brace of JSON or BVH, in the record
/// `kFbxSealRecord` of an FBX, and at the end of a buffer or a page.
constexpr std::string_view kBlankSeal = "                                                                ";

constexpr const char* kFbxSealRecord = "RigbakeSeal";

/// Fills in the blank seal of a finished file.
void seal(OutputFile& file);

/// Whether the file is as it was sealed, but for the line ends that a checkout may change.
[[nodiscard]] bool is_sealed(const Path& path);

/// Whether a text has a seal, be it intact or not.
[[nodiscard]] bool bears_seal(std::string_view text);

}  // namespace rigbake
