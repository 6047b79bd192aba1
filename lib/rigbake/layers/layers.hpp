#pragma once

#include <span>
#include <variant>

#include "rigbake/base/parallel.hpp"
#include "rigbake/layers/aim/aim.hpp"
#include "rigbake/layers/aim/aim_offsets.hpp"
#include "rigbake/layers/contact/contact_layers.hpp"
#include "rigbake/layers/edit/attach.hpp"
#include "rigbake/layers/edit/loop.hpp"
#include "rigbake/layers/edit/mirror.hpp"
#include "rigbake/layers/edit/place.hpp"
#include "rigbake/layers/edit/pose.hpp"
#include "rigbake/layers/edit/retime.hpp"
#include "rigbake/layers/edit/root_motion.hpp"
#include "rigbake/layers/edit/smooth.hpp"
#include "rigbake/layers/edit/trim.hpp"
#include "rigbake/layers/edit/warp.hpp"
#include "rigbake/layers/effector/effector.hpp"
#include "rigbake/layers/secondary/spring_layer.hpp"
#include "rigbake/layers/sequence/sequence.hpp"

namespace rigbake {

/// Every kind of layer. Each has a `kType`, and overloads of `check_layer` and `apply_layer`.
/// A sequence is made once a file, and not for each clip. A kind may also have the members `kAddsClips`,
/// `reads_other_clips()` and `wanted_root()`.
using LayerSettings = std::variant<Effector, BodyContactLayer, FootRoll, Aim, AimOffsets, RootMotion, Mirror, Loop,
                                   Trim, Retime, Smooth, PoseLayer, Warp, Sequence, PlaceLayer, Attach, SpringLayer>;

struct Layer {
    LayerSettings settings;
    std::vector<std::string> clips;  ///< Patterns for clip and file names; none means every clip.
    std::string place;
};

/// Patterns match the clip's name, or the name of its file with or without the extension. None match every clip.
[[nodiscard]] bool names_clip(const std::vector<std::string>& patterns, const std::string& clip, const Path& file);
[[nodiscard]] bool applies_to(const Layer& layer, const Clip& clip, const Path& file);

/// Throws a UsageError that lists every layer that does not fit this character. A layer that applies to none of the
/// clips is not checked, so that one config can serve people and horses.
void check_layers(const std::vector<Layer>& layers, const Path& file, const std::vector<BakedClip>& clips,
                  LayerContext& context);

/// Whether the layer may look at `LayerContext::source_clips`.
[[nodiscard]] bool reads_other_clips(const Layer& layer);

/// The name for a root joint, if the layer puts travel on one and the skeleton should gain one that it lacks.
[[nodiscard]] std::optional<std::string> wanted_root(const Layer& layer);

/// Returns, for each layer, whether any clip matched it.
std::vector<bool> apply_layers(std::span<const Layer> layers, const Path& file, std::vector<BakedClip>& clips,
                               LayerContext& context, SpareThreads* spare);

}  // namespace rigbake
