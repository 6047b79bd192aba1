#pragma once

#include <variant>

#include "rigbake/layers/aim.hpp"
#include "rigbake/layers/aim_offsets.hpp"
#include "rigbake/layers/effector.hpp"
#include "rigbake/layers/foot_roll.hpp"

namespace rigbake {

/// Every kind of layer. Each has a `kType`, and overloads of `read_settings`, `check_layer` and `apply_layer`.
using LayerSettings = std::variant<Effector, FootRoll, Aim, AimOffsets>;

struct Layer {
    LayerSettings settings;
    std::vector<std::string> clips;  ///< Patterns for clip and file names; none means every clip.
    std::string place;
};

/// Nothing when the layer's type is missing or unknown.
[[nodiscard]] std::optional<Layer> read_layer(const Field& field);

/// Patterns match the clip's name, or the name of its file with or without the extension.
[[nodiscard]] bool applies_to(const Layer& layer, const Clip& clip, const Path& file);

/// Throws a UsageError that lists every layer that does not fit this character. A layer that applies to none of the
/// clips is not checked, so that one config can serve people and horses.
void check_layers(const std::vector<Layer>& layers, const Path& file, const std::vector<BakedClip>& clips,
                  LayerContext& context);

void apply_layers(const std::vector<Layer>& layers, const Path& file, std::vector<BakedClip>& clips,
                  LayerContext& context);

}  // namespace rigbake
