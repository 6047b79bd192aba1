#pragma once

#include "rigbake/layers/context.hpp"

namespace rigbake {

/// Moves a clip's travel onto its root joint, takes it away, or works it out from the feet.
struct RootMotion {
    static constexpr const char* kType = "root_motion";

    enum class Mode { extract, in_place, from_feet };
    Mode mode = Mode::extract;
    double smoothing_s = 0.6;         ///< The width of the filter on the path; the heading's is twice that.
    bool heading = true;              ///< Whether turning counts as root motion.
    std::string joint_name = "root";  ///< For the joint that is added to a skeleton with no root.
    bool start_at_origin = false;     ///< First move the clip to start at the origin, facing forward.
    std::optional<Vec3> axes;         ///< 1 for each of the world's axes that counts. Otherwise the level ones do.

    [[nodiscard]] std::optional<std::string> wanted_root() const {
        return mode == Mode::in_place ? std::nullopt : std::optional(joint_name);
    }
};

void check_layer(const RootMotion& settings, const std::string& place, LayerContext& context);
void apply_layer(const RootMotion& settings, LayerContext& context, BakedClip& baked);

}  // namespace rigbake
