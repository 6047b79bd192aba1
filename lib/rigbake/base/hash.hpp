#pragma once

#include <cstdint>

#include "rigbake/base/files.hpp"

namespace rigbake {

/// XXH3's 128 bits, in hexadecimal.
[[nodiscard]] std::string hash_bytes(std::string_view bytes);

/// The same for a file's contents, read a block at a time; "missing" when it cannot be read.
[[nodiscard]] std::string hash_file(const Path& path);

/// The same on every machine and in every version.
[[nodiscard]] std::uint64_t stable_number(std::string_view text);

}  // namespace rigbake
