#include "rigbake/layers/effector/effector.hpp"

#include "rigbake/body/limbs.hpp"
#include "rigbake/layers/effector/effector_goal.hpp"
#include "rigbake/solve/pull.hpp"
#include "rigbake/solve/two_bone.hpp"

namespace rigbake {
namespace {

constexpr double kShoulderGive = 22 * kDegree;
constexpr double kSpineGive = 45 * kDegree;  ///< Shared among its joints.

std::optional<PivotRef> read_pivot(const Field& field) {
    if (field.is_text()) return PivotRef{Vec3(0), read_joint(field)};
    const std::optional<Vec3> point = read_vector(field);
    return point ? std::optional(PivotRef{*point, std::nullopt}) : std::nullopt;
}

/// The upper, lower and end joints: those given, else the leg or arm that ends there, else the two joints above it.
std::array<int, 3> limb_joints(const Effector& effector, const Character& character) {
    const Skeleton& skeleton = character.skeleton;
    const int end = resolve_joint(character, effector.joint);
    if (effector.limb.size() == 2) {
        const int upper = resolve_joint(character, effector.limb[0]);
        const int lower = resolve_joint(character, effector.limb[1]);
        if (is_ancestor(skeleton, upper, lower) && end != lower && !is_ancestor(skeleton, end, lower))
            return {upper, lower, end};
        throw UsageError(
            fmt::format("{}: list the limb's upper joint, then the lower one that hangs from it and leads to \"{}\"",
                        effector.limb[1].place, effector.joint.name));
    }
    for (const Side& side : character.rig.sides) {
        if (side.has_leg() && side.foot == end) return {side.upper_leg, side.lower_leg, end};
        if (side.has_arm() && side.hand == end) return {side.upper_arm, side.lower_arm, end};
    }
    const int lower = skeleton[end].parent;
    if (lower == kNoJoint || skeleton[lower].parent == kNoJoint) {
        throw UsageError(
            fmt::format("{}: \"{}\" has no two joints above it to bend; name a foot or a hand, or give \"limb\"",
                        effector.joint.place, effector.joint.name));
    }
    return {skeleton[lower].parent, lower, end};
}

/// A limb that is solved: one with effectors, or a leg that holds its place while they pull.
struct Driven {
    Limb limb;
    std::vector<LimbGoal> goals;
    bool is_leg = false;
    bool hold_toes = false;
    double lowest = 0;         ///< Of its end over the clip.
    Quat swing = kNoRotation;  ///< The frame before's turn of the whole limb.
    bool swing_lags = false;
};

Driven& find_or_add(std::vector<Driven>& driven, const Character& character, const Clip& clip,
                    const std::array<int, 3>& joints) {
    const auto [upper, lower, end] = joints;
    for (Driven& known : driven) {
        if (known.limb.end == end) return known;
    }
    Driven& added = driven.emplace_back();
    added.is_leg = foot_side(character.rig, end) >= 0;
    added.limb = make_limb(character.skeleton, clip, character.rest, upper, lower, end,
                           added.is_leg ? character.forward : -character.forward);
    added.lowest = 1e30;
    Pose pose(character.skeleton, clip);
    for (int f = 0; f < clip.frames; ++f) {
        pose.seek(f);
        added.goals.push_back({pose.position(end), pose.rotation(end)});
        added.lowest = std::min(added.lowest, added.goals.back().position.y);
    }
    return added;
}

/// The joints that give when `limb` pulls: a shoulder first, then the spine from the top down.
void add_gives(const Character& character, const Limb& limb, std::vector<Yield>& yields) {
    const Skeleton& skeleton = character.skeleton;
    const Rig& rig = character.rig;
    const auto add = [&](int joint, double limit) {
        const bool carries_leg = std::any_of(rig.sides.begin(), rig.sides.end(), [&](const Side& side) {
            return is_ancestor(skeleton, joint, side.upper_leg);
        });
        const bool known =
            std::any_of(yields.begin(), yields.end(), [&](const Yield& yield) { return yield.joint == joint; });
        if (is_ancestor(skeleton, joint, limb.upper) && !carries_leg && !known) yields.push_back({joint, limit});
    };
    for (const Side& side : rig.sides) add(side.shoulder, kShoulderGive);
    for (auto joint = rig.spine.rbegin(); joint != rig.spine.rend(); ++joint)
        add(*joint, kSpineGive / static_cast<double>(rig.spine.size()));
}

Extension extension_of(const LimbStart& start, const LimbGoal& goal) {
    const Extension plain = allowed_extension(start.extension, start.length, goal.resist);
    return {plain.free * (1 + goal.stretch), plain.limit * (1 + goal.stretch)};
}

/// Turning a limb the short way spins it as its goal passes opposite its animated direction, as a hand's does
/// overhead. There it is turned ahead of the solve, by no faster a twist than `most`.
void steady_swing(PoseEditor& pose, Driven& driven, const LimbStart& start, const Vec3& goal, double most) {
    const Vec3 root = pose.position(driven.limb.upper);
    const Vec3 line = limb_tip(pose, driven.limb, start) - root;
    const Quat direct = shortest_arc(line, goal - root);
    const Quat continued = shortest_arc(driven.swing * line, goal - root) * driven.swing;
    const double twist = angle_between(direct, continued);
    driven.swing_lags =
        pose.frame() > 0 && twist > most && (driven.swing_lags || angle_between(line, goal - root) > 120 * kDegree);
    driven.swing = driven.swing_lags ? blend(continued, direct, most / twist) : direct;
    if (driven.swing_lags) pose.turn(driven.limb.upper, driven.swing);
}

void reach_goal(PoseEditor& pose, const Character& character, Driven& driven, LimbStart start, const LimbGoal& goal,
                double fps) {
    const Vec3 root = pose.position(driven.limb.upper);
    const double distance = glm::distance(root, goal.position);
    const double unstretched = allowed_extension(start.extension, start.length, goal.resist).free;
    const Extension extension = extension_of(start, goal);
    const double eased = soft_limit(distance, extension.free, extension.limit);
    const Vec3 position = root + unit_or(goal.position - root, kUp) * eased;
    if (goal.stretch > 0 && distance > unstretched && unstretched > 0)
        stretch_limb(pose, driven.limb, start, std::min(distance / unstretched, 1 + goal.stretch));
    steady_swing(pose, driven, start, position, kPi / fps);

    const int side = foot_side(character.rig, driven.limb.end);
    const int toes = driven.hold_toes && side >= 0 ? character.rig.sides[side].toes : kNoJoint;
    const Quat toes_local =
        toes != kNoJoint ? glm::conjugate(pose.rotation(driven.limb.end)) * pose.rotation(toes) : kNoRotation;
    place_limb(pose, driven.limb, start, position, goal.rotation);
    if (toes == kNoJoint) return;
    // The toes take only the part of the foot's turn that is about the vertical.
    const Quat animated = start.rotation;
    const Quat turn = goal.rotation * glm::conjugate(animated);
    pose.orient(toes, glm::normalize(Quat(turn.w, 0, turn.y, 0)) * animated * toes_local);
}

}  // namespace

void read_settings(const Field& field, Effector& settings) {
    assign(read_joint(field["joint"].required("a role such as \"left_foot\", or a node's name")), settings.joint);
    settings.limb = read_joints(field["limb"]);
    if (field["limb"].present() && field["limb"].one_or_more().size() != 2)
        field["limb"].error("give two joints: the limb's upper one and its lower one");
    settings.space = read_point_space(field);
    settings.position = read_keyed<Vec3>(field["position"], read_vector);
    assign(read_keyed<Vec3>(field["offset"], read_vector), settings.offset);
    settings.pivot = read_keyed<PivotRef>(field["pivot"], read_pivot);
    assign(read_keyed<Vec3>(field["rotation"], read_rotation), settings.rotation);
    assign(read_keyed<Vec3>(field["orientation"], read_rotation), settings.rotation);
    settings.rotation_is_absolute = field.has("orientation");
    if (field.has("orientation") && field.has("rotation"))
        field["orientation"].error("it takes the place of \"rotation\"; give one of the two");
    read_amount(field["reach_translation"], settings.reach_translation);
    read_amount(field["reach_rotation"], settings.reach_rotation);
    read_amount(field["pull"], settings.pull);
    read_amount(field["resist"], settings.resist);
    read_amount(field["stretch"], settings.stretch);
    read_amount(field["weight"], settings.weight);
    assign(field["hold_toes"].flag(), settings.hold_toes);
}

void check_layer(const Effector& settings, const std::string& /*place*/, LayerContext& context) {
    check_pivots(settings, context.character, limb_joints(settings, context.character)[2]);
}

void apply_layer(const std::vector<const Effector*>& effectors, LayerContext& context, BakedClip& baked) {
    const Character& character = context.character;
    Clip& clip = baked.clip;
    std::vector<Driven> driven;
    std::vector<Yield> yields;
    for (const Effector* effector : effectors) {
        Driven& limb = find_or_add(driven, character, clip, limb_joints(*effector, character));
        limb.hold_toes = limb.hold_toes || effector->hold_toes;
        apply_to_goals(*effector, character, baked, limb.limb.end, limb.goals);
        add_gives(character, limb.limb, yields);
    }
    for (const Side& side : character.rig.sides) {
        if (side.has_leg()) find_or_add(driven, character, clip, {side.upper_leg, side.lower_leg, side.foot});
    }
    // A limb is solved before any that hangs from it.
    std::stable_sort(driven.begin(), driven.end(),
                     [](const Driven& a, const Driven& b) { return a.limb.upper < b.limb.upper; });
    const int body = character.rig.has_legs() ? body_joint(character) : kNoJoint;

    PoseEditor pose(character.skeleton, clip);
    for (int f = 0; f < clip.frames; ++f) {
        pose.seek(f);
        std::vector<LimbStart> starts;
        std::vector<Tether> tethers;
        std::vector<double> held;  // How firmly each end keeps its goal against the body's move.
        for (const Driven& limb : driven) {
            const LimbGoal& goal = limb.goals[f];
            const LimbStart& start = starts.emplace_back(start_limb(pose, limb.limb));
            const double grounded =
                1 - smooth_step(((start.position.y - limb.lowest) / character.leg_length - 0.15) / 0.2);
            held.push_back(std::max(smooth_step(goal.engaged / 0.1), limb.is_leg ? grounded : 0));
            const double distance = glm::distance(pose.position(limb.limb.upper), goal.position);
            const double free = extension_of(start, goal).free;
            const double radius =
                free + (1 - goal.pull) * std::max(distance - free, 0.0) +
                (1 - held.back()) * character.leg_length * (goal.engaged > 0 && goal.pull > 0 ? 0 : 1);
            tethers.push_back({limb.limb.upper, goal.position, radius, goal.pull == 0 || goal.engaged == 0});
        }
        std::vector<Vec3> roots;
        roots.reserve(driven.size());
        for (const Driven& limb : driven) roots.push_back(pose.position(limb.limb.upper));
        pull_body(pose, tethers, yields, body);
        for (std::size_t i = 0; i < driven.size(); ++i) {
            Driven& limb = driven[i];
            LimbGoal goal = limb.goals[f];
            const bool at_goal =
                goal.position == starts[i].position && angle_between(goal.rotation, starts[i].rotation) < 1e-9;
            if (at_goal && pose.position(limb.limb.upper) == roots[i]) continue;
            // An end that is not held goes along with the body.
            goal.position += (limb_tip(pose, limb.limb, starts[i]) - starts[i].position) * (1 - held[i]);
            reach_goal(pose, character, limb, starts[i], goal, clip.fps);
        }
    }
}

}  // namespace rigbake
