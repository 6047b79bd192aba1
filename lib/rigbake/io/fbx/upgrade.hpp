#pragma once

#include "rigbake/io/fbx/document.hpp"

// Older files are rewritten in the form of FBX 7.4 as they are read, so that all else knows one form.
namespace rigbake::fbx {

/// FBX 6 links objects by name, keeps a mesh inside its node, and has its keys under Takes. Later files are left alone.
void upgrade_version6(File& file);

/// Fills an AnimationCurve record from a Channel of an FBX 6 take.
void convert_version6_keys(const Record& channel, Record& curve);

/// Up to FBX 7.1 a morph target is a Shape record inside its geometry, weighted by a property of the same name. Each
/// becomes a blend shape channel.
void lift_inline_shapes(File& file);

/// Makes the file say that it is FBX 7.4.
void declare_version74(File& file);

}  // namespace rigbake::fbx
