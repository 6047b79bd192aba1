#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "rigbake/base/files.hpp"

namespace rigbake::fuzz {

/// One for each parser. An input of `gltf` is a GLB, or JSON that a zero byte parts from its binary chunk, so that a
/// fuzzer can change the JSON's length.
constexpr std::array kTargets{"fbx_binary", "fbx_ascii", "fbx6", "gltf", "bvh", "numpy", "config"};

/// Bakes `bytes` in `folder`, and retargets from it and onto it. Returns what is wrong with the outcome, or nothing
/// when that is a sound output or a refusal that names its cause.
[[nodiscard]] std::string run_target(std::string_view target, std::string_view bytes, const Path& folder);

/// Small inputs that bake, made from the samples and the ready configs. `folder` is room to work in.
[[nodiscard]] std::vector<std::string> make_seeds(std::string_view target, const Path& folder);

/// A few frames of a sample's walk, with a little of its mesh, in `folder`.
Path small_sample(const Path& folder, const std::string& name);

/// An .npz file from a line of names and the .npy files that follow it, so that mutations get past the checksums. Any
/// other bytes are returned as they are.
[[nodiscard]] std::string as_numpy_file(std::string_view bytes);

}  // namespace rigbake::fuzz
