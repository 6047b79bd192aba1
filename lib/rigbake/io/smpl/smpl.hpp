#pragma once

#include "rigbake/io/asset.hpp"

/// Motion of the SMPL family of bodies, in NumPy's files: rotations, or the positions of the joints.
namespace rigbake::smpl {

/// Fills in `asset`, whose path and format are set.
void read(std::string_view bytes, const ReadOptions& options, Asset& asset, Notes& notes);

}  // namespace rigbake::smpl
