#pragma once

#include "rigbake/layers/aim/aim.hpp"

namespace rigbake {

/// Adds a clip for each yaw and pitch of a grid, aimed from a base clip, for an engine's blend space.
struct AimOffsets {
    static constexpr const char* kType = "aim_offsets";
    static constexpr bool kAddsClips = true;

    std::vector<double> yaws_deg{-90, 0, 90};
    std::vector<double> pitches_deg{-45, 0, 45};
    double time = 0;        ///< Of the base clip's pose.
    bool animated = false;  ///< Aim the whole base clip instead.
    bool additive = false;  ///< Write each joint's change from the base, applied to the rest pose.
    std::string name = "{clip}_yaw{yaw}_pitch{pitch}";
    Aim aim;
    bool limits_yaw = false;  ///< Whether the config limits the spine. Otherwise it turns as far as the grid asks.
    bool limits_pitch = false;

    [[nodiscard]] bool reads_other_clips() const { return aim.reads_other_clips(); }
};

void check_layer(const AimOffsets& settings, const std::string& place, LayerContext& context);
void apply_layer(const AimOffsets& settings, LayerContext& context, BakedClip& baked);

}  // namespace rigbake
