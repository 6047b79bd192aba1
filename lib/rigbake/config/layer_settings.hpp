#pragma once

#include "rigbake/base/field.hpp"
#include "rigbake/layers/layers.hpp"

namespace rigbake {

/// Nothing when the layer's type is missing or unknown.
[[nodiscard]] std::optional<Layer> read_layer(const Field& field);

// Each kind's own keys. Any key that is not asked for is reported as unknown.
void read_settings(const Field& field, Aim& settings);
void read_settings(const Field& field, AimOffsets& settings);
void read_settings(const Field& field, BodyContactLayer& settings);
void read_settings(const Field& field, FootRoll& settings);
void read_settings(const Field& field, Loop& settings);
void read_settings(const Field& field, Mirror& settings);
void read_settings(const Field& field, PoseLayer& settings);
void read_settings(const Field& field, Retime& settings);
void read_settings(const Field& field, RootMotion& settings);
void read_settings(const Field& field, Smooth& settings);
void read_settings(const Field& field, Trim& settings);
void read_settings(const Field& field, Warp& settings);
void read_settings(const Field& field, Effector& settings);
void read_settings(const Field& field, Sequence& settings);
void read_settings(const Field& field, PlaceLayer& settings);
void read_settings(const Field& field, Attach& settings);
void read_settings(const Field& field, SpringLayer& settings);

}  // namespace rigbake
