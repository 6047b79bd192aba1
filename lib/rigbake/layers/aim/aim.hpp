#pragma once

#include "rigbake/layers/clip_ref.hpp"
#include "rigbake/layers/point_space.hpp"
#include "rigbake/layers/spring.hpp"

namespace rigbake {

/// Radians. Yaw is positive to the character's left, and pitch upwards.
struct AngleLimits {
    Range yaw{-70 * kDegree, 70 * kDegree};
    Range pitch{-40 * kDegree, 40 * kDegree};
};

/// One of: a point, a node, or yaw and pitch.
struct AimTarget {
    std::optional<Keyed<Vec3>> point;
    PointSpace space;
    std::optional<JointRef> node;
    ClipRef node_clip;  ///< With neither file nor name, the clip being baked.
    Keyed<double> yaw{0};
    Keyed<double> pitch{0};
};

/// What is left out gets a default by the joint's place in the spine.
struct SpineJoint {
    JointRef joint;
    std::optional<double> yaw_weight;
    std::optional<double> pitch_weight;
    std::optional<double> frequency_hz;
    std::optional<double> damping;
};

struct HeadSettings {
    std::optional<JointRef> joint;
    double weight = 1;
    std::optional<AngleLimits> limits;  ///< Against the shoulders.
    double soft_edge = 15 * kDegree;    ///< The head slows over this much before a limit.
    std::optional<double> max_speed;    ///< Radians a second.
    double neck_share = 0;
    bool eyes = false;
};

/// A joint that must point at the target, such as a muzzle or a hand.
struct AimEnd {
    JointRef joint;
    std::optional<Vec3> axis;  ///< In the joint's own axes. `find_end_axis` has the default.
    bool grip = true;          ///< The other hand keeps its place on it.
};

/// An authored pose, placed at the angles that it aims at.
struct AimPose {
    ClipRef clip;
    double time = 0;
    double yaw = 0;
    double pitch = 0;
};

/// Turns the upper body, then the head, to a target.
struct Aim {
    static constexpr const char* kType = "aim";

    AimTarget target;
    Keyed<double> weight{1};
    ForwardRule forward;
    std::optional<std::vector<SpineJoint>> spine;
    AngleLimits limits;
    std::optional<std::vector<JointRef>> hold;  ///< Joints that stay where they were; by default the thighs.
    Vec3 eye_offset{0};                         ///< From the head joint: left, up and forward at rest, metres.
    HeadSettings head;
    std::optional<AimEnd> end;
    std::vector<AimPose> poses;
    /// Whether it is enough that a hand reaches the angles, where the poses aim with it. Otherwise the shoulders do.
    bool poses_may_aim_by_hand = false;
    double exactness = 1;  ///< How far the head and the end make up what the spine leaves them off the target.

    [[nodiscard]] bool reads_other_clips() const { return !poses.empty() || !target.node_clip.name.empty(); }
};

/// The joints that turn when the settings list none: the spine, or an animal's neck.
[[nodiscard]] const std::vector<int>& usual_spine(const Character& character);

void check_layer(const Aim& settings, const std::string& place, LayerContext& context);
void apply_layer(const Aim& settings, LayerContext& context, BakedClip& baked);

}  // namespace rigbake
