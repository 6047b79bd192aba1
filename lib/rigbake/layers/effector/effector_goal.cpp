#include "rigbake/layers/effector/effector_goal.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/solve/pivot.hpp"

namespace rigbake {
namespace {

std::optional<Pivot> foot_part(const std::string& name) {
    if (name == "heel") return Pivot::heel;
    if (name == "ball") return Pivot::ball;
    return name == "toe" ? std::optional(Pivot::tip) : std::nullopt;
}

/// What an effector's pivots are found from.
struct PivotSource {
    const Keyed<PivotRef>& keys;
    Keyed<Vec3> points;       ///< The same keys, for blending between those that are points.
    std::vector<int> joints;  ///< One a key; kNoJoint for a point or a part of the foot.
    FootMotion foot;

    /// Between two points the pivot glides. To or from a name, or with `step`, it switches.
    [[nodiscard]] bool glides_from(std::size_t key) const {
        return keys.interpolation != Interpolation::step && key + 1 < keys.keys.size() && !keys.keys[key].value.name &&
               !keys.keys[key + 1].value.name;
    }
};

PivotSource make_pivot_source(const Keyed<PivotRef>& keys, const Character& character, const Clip& clip, int joint) {
    PivotSource source{keys, {}, {}, {}};
    source.points.keys.clear();
    source.points.interpolation = keys.interpolation;
    const int side = foot_side(character.rig, joint);
    for (const auto& key : keys.keys) {
        source.points.keys.push_back({key.time, key.value.point});
        const std::optional<JointRef>& name = key.value.name;
        const bool on_foot = name && side >= 0 && foot_part(name->name);
        source.joints.push_back(name && !on_foot ? resolve_joint(character, *name) : kNoJoint);
        if (on_foot && source.foot.poses.empty())
            source.foot = read_feet(character, read_foot_joints(character, clip, {0, clip.frames - 1}))[side];
    }
    return source;
}

}  // namespace

int foot_side(const Rig& rig, int joint) {
    for (int s = 0; s < 2 && rig.has_legs(); ++s) {
        if (rig.sides[s].foot == joint) return s;
    }
    return -1;
}

void check_pivots(const Effector& effector, const Character& character, int joint) {
    if (!effector.pivot) return;
    const bool on_foot = foot_side(character.rig, joint) >= 0;
    for (const auto& key : effector.pivot->keys) {
        const std::optional<JointRef>& name = key.value.name;
        if (!name || (on_foot && foot_part(name->name))) continue;
        if (find_joint(character.skeleton, name->name) == kNoJoint) {
            if (foot_part(name->name)) {
                throw UsageError(
                    fmt::format("{}: \"{}\" is a pivot of a foot, and \"{}\" is none; give a joint or a point",
                                name->place, name->name, effector.joint.name));
            }
            const std::string suggestion = on_foot ? did_you_mean(name->name, {"heel", "ball", "toe"}) : "";
            if (!suggestion.empty() && name->name.size() <= 6)
                throw UsageError(fmt::format("{}: no pivot \"{}\"{}", name->place, name->name, suggestion));
        }
        static_cast<void>(resolve_joint(character, *name));
    }
}

void apply_to_goals(const Effector& effector, const Character& character, const BakedClip& baked, int joint,
                    std::vector<LimbGoal>& goals) {
    const Clip& clip = baked.clip;
    const bool in_world = effector.space.frame == PointSpace::Frame::world;
    const std::vector<Stance> stances =
        in_world ? std::vector<Stance>(clip.frames) : read_stances(character, clip, baked.timeline, {});
    const double unit = unit_of(effector.space, character);
    const Keyed<PivotRef> no_pivot;
    const PivotSource pivots = make_pivot_source(effector.pivot ? *effector.pivot : no_pivot, character, clip, joint);
    // In the character's frame, zero is the rest orientation turned to face where the character does.
    const Quat rest =
        yaw_rotation(in_world ? 0 : -heading_of(character.forward)) * orientation(character.rest[joint].basis);

    Pose pose(character.skeleton, clip);
    Vec3 carried(0);  // In the effector's space: what earlier pivots left behind.
    std::size_t active = span_at(pivots.keys, 0).from;
    for (int f = 0; f < clip.frames; ++f) {
        pose.seek(f);
        const double time = clip.time(f);
        LimbGoal& goal = goals[f];
        const Stance space = frame_of(effector.space, stances[f], stances[baked.timeline.first]);
        const Quat facing = yaw_rotation(space.heading);
        const Vec3 position =
            (effector.position ? space.to_world(value_at(*effector.position, time) * unit) : goal.position) +
            facing * value_at(effector.offset, time) * unit;
        const auto rotation_at = [&](double seconds) {
            const Quat given = facing * from_axis_angle(value_at(effector.rotation, seconds));
            return given *
                   (effector.rotation_is_absolute ? rest * glm::conjugate(goal.rotation) : glm::conjugate(facing));
        };
        const auto pivot_at = [&](std::size_t key, double seconds) {
            if (!effector.pivot) return position;
            const PivotRef& reference = pivots.keys.keys[key].value;
            if (!reference.name)
                return space.to_world((pivots.glides_from(key) ? value_at(pivots.points, seconds) : reference.point) *
                                      unit);
            const int named = pivots.joints[key];
            if (named != kNoJoint && named != joint && !is_ancestor(character.skeleton, joint, named))
                return pose.position(named);
            // A pivot on the foot or hand itself goes where that is taken.
            const Vec3 animated = named != kNoJoint
                                      ? pose.position(named)
                                      : pivot_point(pivots.foot.shape, pivots.foot.poses[f],
                                                    foot_part(reference.name->name).value_or(Pivot::ball));
            return position + goal.rotation * glm::conjugate(pose.rotation(joint)) * (animated - pose.position(joint));
        };
        for (; active < span_at(pivots.keys, time).from; ++active) {
            const double when = pivots.keys.keys[active + 1].time;
            const Quat turn = rotation_at(when);
            carried += glm::conjugate(facing) * (resolve({position, pivot_at(active, when), turn}) -
                                                 resolve({position, pivot_at(active + 1, when), turn}));
        }
        const Quat rotation = rotation_at(time);
        const Vec3 wanted = resolve({position, pivot_at(active, time), rotation}) + facing * carried;

        const double weight = value_at(effector.weight, time);
        const double reach = weight * value_at(effector.reach_translation, time);
        goal.position = blend(goal.position, wanted, reach);
        goal.rotation =
            blend(goal.rotation, rotation * goal.rotation, weight * value_at(effector.reach_rotation, time));
        goal.engaged = std::max(goal.engaged, reach);
        goal.pull = std::max(goal.pull, value_at(effector.pull, time));
        goal.resist = std::max(goal.resist, value_at(effector.resist, time));
        goal.stretch = std::max(goal.stretch, value_at(effector.stretch, time));
    }
}

}  // namespace rigbake
