#pragma once

#include "rigbake/io/asset.hpp"

namespace rigbake {

// Every reader's numbers pass through these. Each throws a FileError that names the place.

/// The skeleton's depth and transforms, and with `keys_too` the clips.
void require_sound_motion(const Asset& asset, bool keys_too);

/// Every number of the meshes, skins and materials.
void require_sound_model(const Model& model, const Skeleton& skeleton);

}  // namespace rigbake
