#include "rigbake/layers/effector/effector.hpp"

#include "rigbake/body/body_joint.hpp"
#include "rigbake/body/limb.hpp"
#include "rigbake/layers/effector/effector_goal.hpp"

namespace rigbake {
namespace {

constexpr double kShoulderYield = 22 * kDegree;
constexpr double kSpineYield = 45 * kDegree;  ///< Shared among its joints.
// A foot holds its place until it is this far above its lowest, in leg lengths, and lets go over this much more.
constexpr double kHoldsUpTo = 0.15;
constexpr double kLetsGoOver = 0.2;
/// An effector holds its limb fully from this reach on.
constexpr double kFullyEngaged = 0.1;

NodeRef read_node(const Field& field) {
    NodeRef node;
    assign(read_joint(field["node"].required("the name of the node to follow")), node.node);
    node.clip = {field["file"].existing_file(), field["clip"].text().value_or(""), field.place()};
    assign(read_vector(field["offset"]), node.offset);
    return node;
}

bool is_node(const Field& field) {
    return field.has("node") || field.has("file") || field.has("clip");
}

std::optional<PivotRef> read_pivot(const Field& field) {
    if (field.is_text()) return PivotRef{Vec3(0), read_joint(field), std::nullopt};
    if (is_node(field)) return PivotRef{Vec3(0), std::nullopt, read_node(field)};
    const std::optional<Vec3> point = read_vector(field);
    return point ? std::optional(PivotRef{*point, std::nullopt, std::nullopt}) : std::nullopt;
}

/// The limb that is given, else the leg or arm that ends at the joint, else the two joints above it.
Chain chain_for(const Effector& effector, const Character& character) {
    const Skeleton& skeleton = character.skeleton;
    const int end = resolve_joint(character, effector.joint);
    Chain chain{ChainKind::arm, {PartKind::tail}, {}, kNoJoint, kNoJoint, -character.forward};
    for (const Chain& own : chains_of(character)) {
        if (own.middle != kNoJoint && own.joints.back() == end) chain = own;
    }
    if (!effector.limb.empty()) {
        chain.joints.clear();
        for (const JointRef& reference : effector.limb) {
            const int joint = resolve_joint(character, reference);
            if ((!chain.joints.empty() && !is_ancestor(skeleton, chain.joints.back(), joint)) || end == joint ||
                is_ancestor(skeleton, end, joint)) {
                throw UsageError(fmt::format(
                    "{}: list the limb's upper joint, then the lower ones that hang from it and lead to \"{}\"",
                    reference.place, effector.joint.name));
            }
            chain.joints.push_back(joint);
        }
        chain.middle = chain.joints[chain.joints.size() / 2];
        chain.joints.push_back(end);
    }
    if (!chain.joints.empty()) return chain;
    chain.middle = skeleton[end].parent;
    if (chain.middle == kNoJoint || skeleton[chain.middle].parent == kNoJoint) {
        throw UsageError(
            fmt::format("{}: \"{}\" has no two joints above it to bend; name a foot or a hand, or give \"limb\"",
                        effector.joint.place, effector.joint.name));
    }
    chain.joints = {skeleton[chain.middle].parent, chain.middle, end};
    return chain;
}

/// A limb that is solved: one with effectors, or a leg that holds its place while they pull.
struct Driven {
    Chain chain;
    LimbGoals limb;
    std::vector<Goal> animated;
    bool hold_toes = false;
};

Driven& find_or_add(std::vector<Driven>& driven, const Character& character, const Clip& clip, const Chain& chain) {
    for (Driven& known : driven) {
        if (known.chain.joints.back() == chain.joints.back()) return known;
    }
    LimbGoals limb =
        animated_goals(character.skeleton, clip, limb_of(character, clip, chain), {0, clip.frames - 1}, chain.toes);
    for (Goal& goal : limb.goals) goal.hold = 0;
    return driven.emplace_back(Driven{chain, limb, limb.goals});
}

/// The joints that turn when `limb` pulls: a shoulder first, then the spine from the top down.
void add_yields(const Character& character, const Limb& limb, std::vector<Yield>& yields) {
    const Skeleton& skeleton = character.skeleton;
    const Rig& rig = character.rig;
    const auto add = [&](int joint, double limit) {
        const bool carries_leg = std::any_of(rig.sides.begin(), rig.sides.end(), [&](const Side& side) {
            return is_ancestor(skeleton, joint, side.upper_leg);
        });
        const bool known = std::any_of(yields.begin(), yields.end(), [&](const Yield& y) { return y.joint == joint; });
        if (is_ancestor(skeleton, joint, limb.upper) && !carries_leg && !known) yields.push_back({joint, limit});
    };
    for (const Side& side : rig.sides) add(side.shoulder, kShoulderYield);
    for (auto joint = rig.spine.rbegin(); joint != rig.spine.rend(); ++joint)
        add(*joint, kSpineYield / static_cast<double>(rig.spine.size()));
}

/// Turns the effectors' reach, which `hold` has gathered, into how firmly the end keeps its goal.
LimbGoals finish_goals(Driven driven, double leg_length) {
    double lowest = 1e30;
    for (const Goal& goal : driven.animated) lowest = std::min(lowest, goal.position.y);
    for (std::size_t f = 0; f < driven.animated.size(); ++f) {
        Goal& goal = driven.limb.goals[f];
        const Goal& animated = driven.animated[f];
        const double grounded =
            1 - smooth_step(((animated.position.y - lowest) / leg_length - kHoldsUpTo) / kLetsGoOver);
        if (goal.hold == 0) goal.pull = 0;
        goal.hold =
            std::max(smooth_step(goal.hold / kFullyEngaged), driven.chain.kind == ChainKind::leg ? grounded : 0);
        // Held toes take only the part of the foot's turn that is about the vertical.
        const Quat turn = goal.rotation * glm::conjugate(animated.rotation);
        if (driven.hold_toes) goal.toes = glm::normalize(Quat(turn.w, 0, turn.y, 0)) * animated.toes;
    }
    if (!driven.hold_toes) driven.limb.toes = kNoJoint;
    return std::move(driven.limb);
}

/// Whether the goals are as far from the animated pose on the last frame as on the first.
bool keeps_seam(const Driven& driven, const Timeline& timeline, const Affine& cycle, double scale) {
    constexpr double kSeamM = 0.002;
    constexpr double kSeamAngle = 0.5 * kDegree;
    const std::array<std::size_t, 2> ends{static_cast<std::size_t>(timeline.first), driven.animated.size() - 1};
    const auto move = [&](std::size_t f) { return driven.limb.goals[f].position - driven.animated[f].position; };
    const auto turn = [&](std::size_t f) {
        return glm::conjugate(driven.animated[f].rotation) * driven.limb.goals[f].rotation;
    };
    return glm::distance(cycle.basis * move(ends[0]), move(ends[1])) < kSeamM * scale &&
           angle_between(turn(ends[0]), turn(ends[1])) < kSeamAngle;
}

}  // namespace

bool Effector::reads_other_clips() const {
    const auto in_own_file = [](const std::optional<NodeRef>& node) {
        return node && !node->clip.file && !node->clip.name.empty();
    };
    return in_own_file(followed) || (pivot && std::any_of(pivot->keys.begin(), pivot->keys.end(), [&](const auto& key) {
                                         return in_own_file(key.value.node);
                                     }));
}

void read_settings(const Field& field, Effector& settings) {
    assign(read_joint(field["joint"].required("a role such as \"left_foot\", or a node's name")), settings.joint);
    settings.limb = read_joints(field["limb"]);
    if (field["limb"].present() && field["limb"].one_or_more().size() < 2)
        field["limb"].error("give at least two joints: the limb's upper one, then its lower ones");
    settings.space = read_point_space(field);
    if (is_node(field["position"])) {
        settings.followed = read_node(field["position"]);
    } else {
        settings.position = read_keyed<Vec3>(field["position"], read_vector);
    }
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
    check_references(settings, context, chain_for(settings, context.character));
}

void apply_layer(const std::vector<const Effector*>& effectors, LayerContext& context, BakedClip& baked) {
    const Character& character = context.character;
    Clip& clip = baked.clip;
    std::vector<Driven> driven;
    BodySolve solve{{0, clip.frames - 1}, false, {}, character.rig.has_legs() ? body_joint(character) : kNoJoint};
    for (const Effector* effector : effectors) {
        Driven& limb = find_or_add(driven, character, clip, chain_for(*effector, character));
        limb.hold_toes = limb.hold_toes || effector->hold_toes;
        apply_to_goals(*effector, context, baked, limb.chain, limb.limb.goals);
        add_yields(character, limb.limb.limb, solve.yields);
    }
    const std::optional<Affine> cycle = baked.timeline.cycle;
    for (const Driven& limb : driven) {
        if (!cycle || keeps_seam(limb, baked.timeline, *cycle, character.scale())) continue;
        context.notes.warn(
            "clip \"{}\" loops, but the effector on \"{}\" differs between its start and its end at {:.2f} s, which "
            "opens the seam; end the keys where they start, within the clip",
            clip.name, joint_label(character.skeleton, limb.chain.joints.back()), clip.duration);
    }
    for (const Chain& leg : legs_of(character)) find_or_add(driven, character, clip, leg);
    for (Driven& limb : driven) solve.limbs.push_back(finish_goals(std::move(limb), character.leg_length));
    report_misses(solve_body(character.skeleton, clip, solve), Effector::kType,
                  R"(bring the goal nearer, or raise "pull" or "stretch")", context, baked);
}

}  // namespace rigbake
