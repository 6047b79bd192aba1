#pragma once

#include "rigbake/io/asset.hpp"

struct aiScene;

namespace rigbake {

// The formats that are read through Assimp. Each fills in `asset`, whose path is set.

/// Runs one of the two below in a process of its own.
void read_through_assimp(std::string_view bytes, const ReadOptions& options, Asset& asset, Notes& notes);

void read_bvh(std::string_view bytes, const ReadOptions& options, Asset& asset, Notes& notes);
void read_collada(const ReadOptions& options, Asset& asset, Notes& notes);

/// The scene's nodes as a skeleton, and its animations as clips, in the scene's own unit and axes.
void import_motion(const aiScene& scene, const ReadOptions& options, Asset& asset, Notes& notes);

}  // namespace rigbake
