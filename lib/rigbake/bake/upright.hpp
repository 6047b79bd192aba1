#pragma once

#include "rigbake/body/rig.hpp"
#include "rigbake/io/asset.hpp"

namespace rigbake {

/// Whether a format says nothing of its unit and its up axis.
[[nodiscard]] inline bool has_no_axes(Format format) {
    return format == Format::bvh || format == Format::npz || format == Format::npy;
}

/// Turns a file whose character stands along another axis than +Y, by the way that its legs and soles point throughout
/// its clips. One that only lies down or swims is left as it is. `known` is its rig, if that has been found. Returns
/// whether it turned.
bool stand_upright(Asset& asset, Notes& notes, const Rig* known = nullptr);

/// Moves the clips of a body whose origin is anywhere, so that its lowest joints come down to the height that its toes
/// have at rest.
void lower_onto_floor(Asset& asset);

}  // namespace rigbake
