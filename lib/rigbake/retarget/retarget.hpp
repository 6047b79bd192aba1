#pragma once

#include "rigbake/analyse/footsteps.hpp"

namespace rigbake {

/// A turn added to one of the target's joints on every frame, in the character's own axes at rest.
struct JointOffset {
    JointRef joint;
    Quat rotation = kNoRotation;
};

/// What `per_clip` changes for the clips that match one of its patterns.
struct ClipAdjustment {
    std::vector<std::string> clips;
    std::optional<bool> match_source;
    std::optional<double> hands;
    std::optional<std::vector<JointOffset>> offsets;
};

/// How motion is carried from one character to another.
struct TransferSettings {
    bool match_source = false;  ///< Keep the travel as it is, rather than scale it by the legs.
    double hands = 0;           ///< How far the hands go to the source's places, scaled by the arms.
    std::vector<std::pair<JointRef, JointRef>> map;  ///< Source and target joints that have no role.
    std::vector<JointOffset> offsets;
    std::vector<ClipAdjustment> per_clip;  ///< Later entries override earlier ones.
};

/// Throws a UsageError unless both are humanoids and have the joints that the settings name.
void check_transfer(const TransferSettings& settings, const Character& from, const Character& onto);

/// The clip on the target's skeleton, with the source's contacts. Its feet are not yet planted: `foot_roll` does that.
[[nodiscard]] Clip retarget(const TransferSettings& settings, const Character& source, const Clip& clip,
                            const Character& target);

/// Puts Unreal's ik_foot_* and ik_hand_* joints on their limbs, once those have stopped moving.
void follow_with_ik_joints(const Character& character, Clip& clip);

}  // namespace rigbake
