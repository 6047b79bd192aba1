#pragma once

#include "rigbake/bake/source.hpp"

namespace rigbake {

// Unreal takes root motion from a skeleton's first bone, and counts every group above the bones as one of them
// (GetRootSkeleton in FbxMainImport.cpp). So in an FBX for Unreal, the root joint hangs from nothing.

/// Whether the root has to be taken out of the groups above it. It warns when that is needed and cannot be done.
[[nodiscard]] bool needs_root_on_top(const Config& config, const Subject& subject, Notes& notes);

/// The skeleton in which `joint` has no parent, and is where it was.
[[nodiscard]] Skeleton with_joint_on_top(Skeleton skeleton, int joint);

/// Makes a clip of `skeleton` play the same on that one.
void put_track_on_top(const Skeleton& skeleton, int joint, Clip& clip);

}  // namespace rigbake
