#pragma once

#include "rigbake/layers/clip_ref.hpp"

namespace rigbake {

/// Lays a pose, or a whole clip, over some joints and what hangs from them.
struct PoseLayer {
    static constexpr const char* kType = "pose";

    ClipRef clip;
    std::optional<double> time;    ///< Of the one pose to hold. Without it the whole clip plays.
    std::vector<JointRef> joints;  ///< None means the upper body.
    bool additive = false;         ///< Add its change from its first frame, or a held pose's from the rest pose.
    bool keeps_facing = false;     ///< Face as it did in the character's own axes, whatever the parents do.
    Keyed<double> weight{1};

    [[nodiscard]] bool reads_other_clips() const { return !clip.file; }
};

void check_layer(const PoseLayer& settings, const std::string& place, LayerContext& context);
void apply_layer(const PoseLayer& settings, LayerContext& context, BakedClip& baked);

}  // namespace rigbake
