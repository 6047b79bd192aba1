#include "rigbake/layers/effector/effector_goal.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/maths/pivot.hpp"

namespace rigbake {
namespace {

/// From this `reach_rotation` on, a hand's given rotation is blended from its animated one in the world.
constexpr double kTurnsAtAll = 0.1;

/// Each in the order of `Pivot`.
const std::vector<std::string> kFootPivots{"heel", "ball", "toe"};
const std::vector<std::string> kHandPivots{"wrist", "palm", "fingertips"};

/// The names of the pivots on the limb's end.
std::vector<std::string> pivot_names(const Chain& limb) {
    if (limb.kind == ChainKind::leg) return kFootPivots;
    return limb.end.kind == PartKind::hand ? kHandPivots : std::vector<std::string>();
}

std::optional<Pivot> named_pivot(const std::vector<std::string>& names, const std::string& name) {
    const auto found = std::find(names.begin(), names.end(), name);
    return found != names.end() ? std::optional(static_cast<Pivot>(found - names.begin())) : std::nullopt;
}

/// Where a followed point is on each frame of `clip`. Another clip holds its last pose once it ends.
std::vector<Vec3> followed_path(const NodeRef& reference, LayerContext& context, const Clip& clip) {
    const Character& character = context.character;
    const ResolvedClip source = reference.clip.file || !reference.clip.name.empty()
                                    ? resolve_clip(reference.clip, context)
                                    : ResolvedClip{character.skeleton, clip, character.file};
    const int joint = reference.clip.file ? resolve_node(source.skeleton, source.file, reference.node)
                                          : resolve_joint(character, reference.node);
    std::vector<Vec3> points;
    for (int f = 0; f < clip.frames; ++f) {
        Affine world;
        for (int j = joint; j != kNoJoint; j = source.skeleton[j].parent)
            world = to_affine(local_at_time(source.skeleton, source.clip, j, clip.time(f))) * world;
        points.push_back(world.position + orientation(world.basis) * reference.offset);
    }
    return points;
}

/// A hand's pivot as it is animated: the wrist, half way to the knuckles, or the end of the longest finger.
std::vector<Vec3> hand_pivot_path(const Character& character, const Clip& clip, const Chain& arm, Pivot pivot) {
    // An adult's hand against the forearm, and a finger's last bone against the one before it.
    constexpr double kKnucklesAhead = 0.38;
    constexpr double kFingertipsAhead = 0.72;
    constexpr double kLastPhalanx = 0.85;
    const auto rest = [&](int joint) { return character.rest[joint].position; };
    const int hand = arm.joints.back();
    const auto& fingers = character.rig.sides.at(arm.end.side).fingers;
    constexpr std::array<std::size_t, 3> kLongestFirst{2, 1, 3};
    const auto longest =
        std::find_if(kLongestFirst.begin(), kLongestFirst.end(), [&](std::size_t i) { return fingers[i].size() > 1; });
    int carrier = hand;
    Vec3 point = rest(hand);
    if (pivot != Pivot::heel && longest == kLongestFirst.end()) {
        point += (rest(hand) - rest(arm.middle)) * (pivot == Pivot::ball ? kKnucklesAhead / 2 : kFingertipsAhead);
    } else if (pivot == Pivot::ball) {
        point = blend(rest(hand), rest(fingers[*longest].front()), 0.5);
    } else if (pivot == Pivot::tip) {
        const std::vector<int>& finger = fingers[*longest];
        carrier = finger.back();
        point = rest(carrier) + (rest(carrier) - rest(finger[finger.size() - 2])) * kLastPhalanx;
    }
    const Vec3 local = inverse(character.rest[carrier]) * point;
    std::vector<Vec3> points;
    Pose pose(character.skeleton, clip);
    for (int f = 0; f < clip.frames; ++f) {
        pose.seek(f);
        points.push_back(pose.to_world(carrier, local));
    }
    return points;
}

/// A pivot that is no fixed point.
struct PivotPath {
    std::vector<Vec3> points;  ///< World, one a frame, as animated.
    bool on_end = false;       ///< It is on the foot or hand itself, and goes where that is taken.
};

PivotPath pivot_path(const PivotRef& reference, LayerContext& context, const Clip& clip, const Chain& limb) {
    const Character& character = context.character;
    if (reference.node) return {followed_path(*reference.node, context, clip), false};
    if (!reference.name) return {};
    const std::optional<Pivot> pivot = named_pivot(pivot_names(limb), reference.name->name);
    if (pivot && limb.kind != ChainKind::leg) return {hand_pivot_path(character, clip, limb, *pivot), true};
    PivotPath path{{}, true};
    if (pivot) {
        const FootMotion foot = read_foot(character, clip, limb, {0, clip.frames - 1});
        for (const FootPose& pose : foot.poses) path.points.push_back(pivot_point(foot.shape, pose, *pivot));
        return path;
    }
    const int joint = resolve_joint(character, *reference.name);
    return {followed_path({*reference.name, {}, Vec3(0)}, context, clip),
            joint == limb.joints.back() || is_ancestor(character.skeleton, limb.joints.back(), joint)};
}

/// What an effector's pivots are found from.
struct PivotSource {
    const Keyed<PivotRef>& keys;
    Keyed<Vec3> points;            ///< The same keys, for blending between those that are points.
    std::vector<PivotPath> paths;  ///< One a key; empty for a point.

    /// Between two points the pivot glides. To or from anything else, or with `step`, it switches.
    [[nodiscard]] bool glides_from(std::size_t key) const {
        return keys.interpolation != Interpolation::step && key + 1 < paths.size() && paths[key].points.empty() &&
               paths[key + 1].points.empty();
    }
};

PivotSource make_pivot_source(const Keyed<PivotRef>& keys, LayerContext& context, const Clip& clip, const Chain& limb) {
    PivotSource source{keys, {}, {}};
    source.points.keys.clear();
    source.points.interpolation = keys.interpolation;
    for (const auto& key : keys.keys) {
        source.points.keys.push_back({key.time, key.value.point});
        source.paths.push_back(pivot_path(key.value, context, clip, limb));
    }
    return source;
}

}  // namespace

void check_references(const Effector& effector, LayerContext& context, const Chain& limb) {
    const Character& character = context.character;
    const Clip still = make_clip("", 0, 1, character.skeleton.size());
    if (effector.followed) static_cast<void>(followed_path(*effector.followed, context, still));
    if (!effector.pivot) return;
    const std::vector<std::string> own = pivot_names(limb);
    for (const auto& key : effector.pivot->keys) {
        if (key.value.node) static_cast<void>(followed_path(*key.value.node, context, still));
        const std::optional<JointRef>& name = key.value.name;
        if (!name || named_pivot(own, name->name)) continue;
        if (find_joint(character.skeleton, name->name) == kNoJoint) {
            const bool of_foot = named_pivot(kFootPivots, name->name).has_value();
            if (of_foot || named_pivot(kHandPivots, name->name)) {
                throw UsageError(
                    fmt::format("{}: \"{}\" is a pivot of a {}, and \"{}\" is none; give a joint or a point",
                                name->place, name->name, of_foot ? "foot" : "hand", effector.joint.name));
            }
            const std::string suggestion = did_you_mean(name->name, own);
            if (!suggestion.empty() && name->name.find('_') == std::string::npos)
                throw UsageError(fmt::format("{}: no pivot \"{}\"{}", name->place, name->name, suggestion));
        }
        static_cast<void>(resolve_joint(character, *name));
    }
}

void apply_to_goals(const Effector& effector, LayerContext& context, const BakedClip& baked, const Chain& limb,
                    std::vector<Goal>& goals) {
    const Character& character = context.character;
    const int joint = limb.joints.back();
    const Clip& clip = baked.clip;
    const bool in_world = effector.space.frame == PointSpace::Frame::world;
    const std::vector<Stance> stances =
        in_world ? std::vector<Stance>(clip.frames) : read_stances(character, clip, baked.timeline, {});
    const double unit = unit_of(effector.space, character);
    const Keyed<PivotRef> no_pivot;
    const PivotSource pivots = make_pivot_source(effector.pivot ? *effector.pivot : no_pivot, context, clip, limb);
    const std::vector<Vec3> followed =
        effector.followed ? followed_path(*effector.followed, context, clip) : std::vector<Vec3>();
    // In the character's frame, zero is the rest orientation turned to face where the character does.
    const Quat rest =
        yaw_rotation(in_world ? 0 : -heading_of(character.forward)) * orientation(character.rest[joint].basis);

    Pose pose(character.skeleton, clip);
    Vec3 carried(0);  // In the effector's space: what earlier pivots left behind.
    std::size_t active = span_at(pivots.keys, 0).from;
    for (int f = 0; f < clip.frames; ++f) {
        pose.seek(f);
        const double time = clip.time(f);
        Goal& goal = goals[f];
        const Stance space = frame_of(effector.space, stances[f], stances[baked.timeline.first]);
        const Quat facing = yaw_rotation(space.heading);
        Vec3 position = effector.position ? space.to_world(value_at(*effector.position, time) * unit) : goal.position;
        if (effector.followed) position = followed[f];
        position += facing * value_at(effector.offset, time) * unit;
        const auto rotation_at = [&](double seconds) {
            const Quat given = facing * from_axis_angle(value_at(effector.rotation, seconds));
            return given *
                   (effector.rotation_is_absolute ? rest * glm::conjugate(goal.rotation) : glm::conjugate(facing));
        };
        const auto pivot_at = [&](std::size_t key, double seconds) {
            if (!effector.pivot) return position;
            const PivotPath& path = pivots.paths[key];
            if (path.points.empty()) {
                return space.to_world(
                    (pivots.glides_from(key) ? value_at(pivots.points, seconds) : pivots.keys.keys[key].value.point) *
                    unit);
            }
            if (!path.on_end) return path.points[f];
            return position +
                   goal.rotation * glm::conjugate(pose.rotation(joint)) * (path.points[f] - pose.position(joint));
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
        const double turns = value_at(effector.reach_rotation, time);
        goal.rotation = blend(goal.rotation, rotation * goal.rotation, weight * turns);
        // A hand that does not reach for a rotation goes with its forearm. A foot stays as level as it was.
        if (limb.kind != ChainKind::leg)
            goal.carried =
                blend(goal.carried, effector.gives_rotation ? 1 - smooth_step(turns / kTurnsAtAll) : 1 - turns,
                      goal.hold > 0 ? weight : 1);
        if (effector.pole) {
            goal.pole = space.to_world(value_at(*effector.pole, time) * unit);
            goal.pole_share = weight;
        }
        goal.hold = std::max(goal.hold, reach);
        goal.pull = std::max(goal.pull, value_at(effector.pull, time));
        goal.resist = std::max(goal.resist, value_at(effector.resist, time));
        goal.stretch = std::max(goal.stretch, value_at(effector.stretch, time));
    }
}

}  // namespace rigbake
