#pragma once

#include "rigbake/io/fbx/document.hpp"

namespace rigbake::fbx {

/// The 16 numbers of a transform, in the file's unit.
[[nodiscard]] Value matrix_value(const Affine& a, double unit_m);

/// Adds the geometry, skins, morph targets, materials and textures of `model` to the tree's nodes.
void add_model(Builder& builder, const Tree& tree, const Skeleton& skeleton, const Model& model);

}  // namespace rigbake::fbx
