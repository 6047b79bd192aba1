#pragma once

#include <algorithm>
#include <cstddef>

/// Bounds on input, far above real use, so that a damaged file is refused before it exhausts memory or stack.
namespace rigbake::limits {

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
constexpr std::size_t kShrink = 32768;  ///< So that a fuzzer's time goes to new paths, and not to large valid files.
#else
constexpr std::size_t kShrink = 1;
#endif

/// WebAssembly has 4 GiB for everything.
constexpr std::size_t kFileBytes = std::size_t{sizeof(std::size_t) > 4 ? 4 : 1} << 30U;
/// Numbers in one accessor or FBX array, once inflated.
constexpr std::size_t kArrayValues = std::max<std::size_t>((1U << 28U) / kShrink, 65536);
constexpr std::size_t kUnstoredValues = kArrayValues / 16;  ///< Numbers in an accessor that has no buffer view.
constexpr std::size_t kFrames = 12'000'000 / kShrink;       ///< In one clip: 27 hours at 120 fps.
constexpr std::size_t kPoses = 400'000'000 / kShrink;       ///< Frames times nodes, over all the clips of a file.
constexpr std::size_t kNodes = 50'000;
constexpr double kFarthestM = 1e9;  ///< Of a vertex from the origin. The Earth's radius is 6e6.
constexpr int kTreeDepth = 1000;    ///< Of the node hierarchy.
constexpr int kNesting = 200;       ///< Depth of JSON values and FBX records.

}  // namespace rigbake::limits
