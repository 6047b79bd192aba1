#pragma once

#include <cstddef>

/// Bounds on input, far above real use, so that a damaged file is refused before it exhausts memory or stack.
namespace rigbake::limits {

constexpr std::size_t kFileBytes = std::size_t{4} << 30U;
constexpr std::size_t kArrayValues = std::size_t{1} << 28U;  ///< Numbers in one accessor or FBX array.
constexpr std::size_t kFrames = 12'000'000;                  ///< In one clip: 27 hours at 120 fps.
constexpr std::size_t kPoses = 200'000'000;                  ///< Frames times nodes in one clip.
constexpr int kNesting = 200;                                ///< Depth of JSON values and FBX records.

}  // namespace rigbake::limits
