#pragma once

#include <functional>

#include "rigbake/analyse/phases.hpp"
#include "rigbake/base/files.hpp"

namespace rigbake {

struct AimResult {
    /// World points on the first and last frame; absent for a target given as yaw and pitch.
    std::optional<Vec3> first_target;
    std::optional<Vec3> last_target;
    std::vector<Vec3f> targets;  ///< One a frame after any calibration frame; far away for yaw and pitch.
    double worst_miss = 0;       ///< Radians between the face and the target, over the frames with full weight.
};

/// A clip on its way through the layers, with what they found.
struct BakedClip {
    Clip clip;
    Timeline timeline;
    std::optional<Footsteps> footsteps;
    std::optional<AimResult> aim;
    GaitHints inherited_feet;  ///< From the clip that this one was retargeted from.
    int source_clip = -1;      ///< The input's clip that it was made from.
};

/// Brings what was found up to date, after a layer has changed the clip's timing, side or travel.
void reread_motion(const Character& character, BakedClip& baked);

/// Another file's skeleton and clips.
struct Motion {
    std::string file;
    Skeleton skeleton;
    std::vector<Clip> clips;
};

/// What a layer may use besides the clip that it changes.
struct LayerContext {
    const Character& character;
    const std::vector<Clip>& source_clips;  ///< All of the input's, before any layer.
    std::function<const Motion&(const Path&)> load;
    Notes& notes;
    std::vector<BakedClip> added;  ///< Clips that a layer has made; they join the others after it.
};

}  // namespace rigbake
