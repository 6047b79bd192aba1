#pragma once

#include "rigbake/layers/clip_ref.hpp"
#include "rigbake/layers/point_space.hpp"

namespace rigbake {

/// A point that goes with a node, such as a prop's handle.
struct NodeRef {
    JointRef node;
    ClipRef clip;          ///< By default the one being baked.
    Vec3 offset{0};        ///< Metres along the node's own axes.
    bool on_palm = false;  ///< The node is a hand, and the point is the middle of its palm's skin.
};

/// A point, a node to follow, or a name: a joint, or a pivot of the foot or hand.
struct PivotRef {
    Vec3 point{0};
    std::optional<JointRef> name;
    std::optional<NodeRef> node;
};

/// Moves a limb's end to a goal, turning it about a pivot. Rotations are an axis times an angle, so that keys may
/// turn by more than half a turn.
struct Effector {
    static constexpr const char* kType = "effector";

    JointRef joint;
    std::vector<JointRef> limb;  ///< Its joints from the top down, without the end; empty to find them.
    PointSpace space;
    std::optional<Keyed<Vec3>> position;
    std::optional<NodeRef> followed;  ///< In place of the position.
    Keyed<Vec3> offset{Vec3(0)};      ///< Added to the position.
    std::optional<JointRef> point;    ///< The pivot of the foot or hand that goes to the position, if not the joint.
    std::optional<Keyed<PivotRef>> pivot;
    Keyed<Vec3> rotation{Vec3(0)};
    bool rotation_is_absolute = false;  ///< It was given as `orientation`, from the rest pose.
    std::optional<NodeRef> aligned;     ///< With this, it is in this node's axes, and turns the end's own from them.
    bool gives_rotation = false;        ///< In any of these ways. Otherwise the end stays within its range.
    std::optional<Keyed<Vec3>> pole;    ///< The point that the knee or elbow turns towards.
    Keyed<double> reach_translation{1};
    Keyed<double> reach_rotation{1};
    Keyed<double> pull{0};
    Keyed<double> resist{0};
    Keyed<double> stretch{0};  ///< The share by which the bones may lengthen.
    Keyed<double> weight{1};
    bool hold_toes = false;  ///< The toes keep their animated slope while the foot turns.

    [[nodiscard]] bool reads_other_clips() const;
};

void check_layer(const Effector& settings, const std::string& place, LayerContext& context);

/// Solves them together. Those on one joint apply in order, each to the goal of the one before.
void apply_layer(const std::vector<const Effector*>& effectors, LayerContext& context, BakedClip& baked);

}  // namespace rigbake
