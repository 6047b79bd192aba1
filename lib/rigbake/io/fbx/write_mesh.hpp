#pragma once

#include "rigbake/io/fbx/document.hpp"

namespace rigbake::fbx {

/// Adds the geometry, skins, morph targets, materials and textures of `model` to the tree's nodes.
void add_model(Builder& builder, const Tree& tree, const Skeleton& skeleton, const Model& model);

}  // namespace rigbake::fbx
