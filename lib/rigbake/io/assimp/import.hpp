#pragma once

#include "rigbake/io/asset.hpp"

struct aiScene;

namespace rigbake {

// The formats that are read through Assimp. Each fills in `asset`, whose path is set.

/// Runs one of the two below in a process of its own, or in place unless `isolate_assimp` was called.
void read_through_assimp(std::string_view bytes, const ReadOptions& options, Asset& asset, Notes& notes);

void read_collada(std::string_view bytes, const ReadOptions& options, Asset& asset, Notes& notes);

/// The formats that Assimp needs no help with.
void read_other_format(std::string_view bytes, const ReadOptions& options, Asset& asset, Notes& notes);

/// Parses a file's bytes, by its `extension` with no dot. No other file is opened.
[[nodiscard]] std::shared_ptr<const aiScene> import_scene(std::string_view bytes, const std::string& extension);

/// The scene's nodes as a skeleton, and its animations as clips, in the scene's own unit and axes.
void import_motion(const aiScene& scene, std::optional<double> fps, Asset& asset, Notes& notes);

/// All the scene's animations as one clip, over as much of `start` to `end` seconds as is finite.
[[nodiscard]] std::optional<Clip> import_clip(const aiScene& scene, const Skeleton& skeleton, std::optional<double> fps,
                                              double start, double end);

/// Its meshes, once `asset` has its skeleton.
void import_model(const aiScene& scene, const ReadOptions& options, Asset& asset, Notes& notes);

}  // namespace rigbake
