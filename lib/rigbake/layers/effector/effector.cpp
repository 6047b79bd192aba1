#include "rigbake/layers/effector/effector.hpp"

#include <numeric>

#include "rigbake/analyse/body_reading.hpp"
#include "rigbake/layers/effector/effector_goal.hpp"
#include "rigbake/solve/solve.hpp"
#include "rigbake/solve/terms/attitude.hpp"
#include "rigbake/solve/terms/position.hpp"
#include "rigbake/solve/terms/range.hpp"

namespace rigbake {
namespace {

// For a standard leg. An end that holds its place wins over one that pulls, which lets go of a goal that is too far.
constexpr Firmness kHolds{1e-5, 1e5};
constexpr Firmness kPulls{1e-5, 2e3};
constexpr double kHalfHeldM = 0.02;  ///< The tolerance of an end that is half held.
constexpr double kTurnHeld = 0.002 * kDegree;
// A foot holds its place until it is this far above its lowest, in leg lengths, and lets go over this much more.
constexpr double kHoldsUpTo = 0.15;
constexpr double kLetsGoOver = 0.2;
/// An effector holds its limb fully from this reach on.
constexpr double kFullyEngaged = 0.1;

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
    bool has_effector = false;
    std::vector<Vec3> points;  ///< As `apply_to_goals` gives them.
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

/// Turns the effectors' reach, which `hold` has gathered, into how firmly the end keeps its goal.
void finish_goals(Driven& driven, double leg_length) {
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

/// Each end stays where its limb alone has put it, and goes on towards its goal by its share of `pull`.
void add_terms(const Driven& driven, const Clip& clip, Problem& problem) {
    const Character& character = problem.character;
    const LimbGoals& limb = driven.limb;
    const int end = limb.limb.end;
    std::vector<EndPosition> positions(clip.frames);
    for_each_pose(character.skeleton, clip, {0, clip.frames - 1}, [&](const PoseBlock& block, int lane, int f) {
        const Goal& goal = limb.goals[f];
        if (goal.hold == 0) return;
        const Vec3 reached = block[end].position(lane);
        const bool pulls =
            goal.pull > 0 && glm::distance(reached, goal.position) > kPulls.tolerance * character.scale();
        Firmness firmness = pulls ? kPulls : kHolds;
        firmness.tolerance += kHalfHeldM * (1 - goal.hold) / goal.hold;
        positions[f] = {blend(reached, goal.position, goal.pull), firmness.scaled(character.scale()), false,
                        goal.hold == 1, pulls};
    });
    problem.terms.push_back(position_term(problem, end, std::move(positions)));
    // A hand that was given no rotation turns with the body that it pulls, as far as its wrist's range needs.
    const bool is_loose = driven.chain.kind != ChainKind::leg && !limb.obeyed;
    const auto attitude = [&](int f) {
        const double kept = limb.goals[f].hold * (1 - limb.goals[f].carried);
        const double tolerance =
            kept > 0 ? (is_loose ? kDegree : kTurnHeld) + 10 * kDegree * (1 - kept) / kept : HUGE_VAL;
        return Attitude{tolerance, tolerance};
    };
    problem.terms.push_back(attitude_term(problem, clip, end, kLeft, attitude));
}

/// A hand that goes with its forearm, or is at the end of its range, takes its palm somewhere else than its goal's
/// rotation would. So the wrist's goal is moved until the two agree, and the hand is then held as it is turned there.
void aim_points(const Character& character, const Clip& clip, Driven& driven) {
    constexpr int kMostRounds = 5;
    constexpr double kSettledM = 1e-4;
    const Run frames{0, clip.frames - 1};
    const int end = driven.limb.limb.end;
    std::vector<Goal>& goals = driven.limb.goals;
    std::vector<Quat> rotations(clip.frames);
    std::ranges::transform(goals, rotations.begin(), &Goal::rotation);
    double moved = HUGE_VAL;
    for (int round = 0; round < kMostRounds && moved > kSettledM * character.scale(); ++round) {
        Clip trial = clip;
        reach_goals(character, trial, frames, driven.limb);
        moved = 0;
        for_each_pose(character.skeleton, trial, frames, [&](const PoseBlock& block, int lane, int f) {
            const Quat reached = renormalised(block[end].rotation(lane));
            const Vec3 move = std::exchange(rotations[f], reached) * driven.points[f] - reached * driven.points[f];
            goals[f].position += move;
            moved = std::max(moved, glm::length(move));
        });
    }
    for (int f = 0; f < clip.frames; ++f) {
        if (driven.points[f] == Vec3(0)) continue;
        goals[f].rotation = rotations[f];
        goals[f].carried = 0;
    }
}

/// The limbs reach in closed form. The solve then keeps their joints in range, and moves the body for those that pull.
void solve_limbs(std::vector<Driven>& driven, const std::optional<Affine>& cycle, const Character& character,
                 Clip& clip) {
    const Run frames{0, clip.frames - 1};
    const auto pulls_at = [&](int f) {
        return std::ranges::any_of(driven, [&](const Driven& limb) { return limb.limb.goals[f].pull > 0; });
    };
    const bool pulls = !find_runs(frames, pulls_at).empty();
    if (!pulls) std::erase_if(driven, [](const Driven& limb) { return !limb.has_effector; });
    // A limb is solved before any that hangs from it.
    std::ranges::stable_sort(driven, {}, [](const Driven& limb) { return limb.limb.limb.upper; });
    std::vector<Chain> chains;
    std::vector<int> obeyed;
    for (const Driven& limb : driven) {
        chains.push_back(limb.chain);
        if (limb.limb.obeyed) obeyed.insert(obeyed.end(), {limb.chain.joints.back(), limb.chain.toes});
    }
    std::vector<int> samples = sample_frames(clip, frames);
    if (pulls) {
        // The body follows a keyed goal frame by frame.
        samples.resize(clip.frames);
        std::iota(samples.begin(), samples.end(), 0);
    }
    Problem problem = make_problem(character, clip, std::move(samples), cycle, std::move(chains));
    problem.settled /= 25;
    Groups limbs = 0;
    for (const Driven& limb : driven) {
        if (const LimbDrives* own = problem.freedoms.limb_ending_in(limb.limb.limb.end)) limbs |= own->group;
    }
    for (int s = 0; s < problem.size(); ++s)
        problem.free[s] = pulls_at(problem.samples[s]) ? limbs | kPelvis | kSpine : limbs;
    problem.terms.push_back(range_term(problem, clip, obeyed));
    for (Driven& limb : driven) {
        if (!limb.points.empty()) aim_points(character, clip, limb);
        reach_goals(character, clip, frames, limb.limb);
    }
    for (const Driven& limb : driven) add_terms(limb, clip, problem);
    solve(problem, clip);
}

}  // namespace

bool Effector::reads_other_clips() const {
    const auto in_own_file = [](const std::optional<NodeRef>& node) {
        return node && !node->clip.file && !node->clip.name.empty();
    };
    return in_own_file(followed) || in_own_file(aligned) ||
           (pivot && std::any_of(pivot->keys.begin(), pivot->keys.end(),
                                 [&](const auto& key) { return in_own_file(key.value.node); }));
}

void check_layer(const Effector& settings, const std::string& /*place*/, LayerContext& context) {
    check_references(settings, context, chain_for(settings, context.character));
}

void apply_layer(const std::vector<const Effector*>& effectors, LayerContext& context, BakedClip& baked) {
    const Character& character = context.character;
    Clip& clip = baked.clip;
    std::vector<Driven> driven;
    for (const Effector* effector : effectors) {
        Driven& limb = find_or_add(driven, character, clip, chain_for(*effector, character));
        limb.hold_toes = limb.hold_toes || effector->hold_toes;
        apply_to_goals(*effector, context, baked, limb.chain, limb.limb.goals, limb.points);
        limb.limb.obeyed = limb.limb.obeyed || effector->gives_rotation;
        limb.has_effector = true;
    }
    const std::optional<Affine> cycle = baked.timeline.cycle;
    bool loops = baked.timeline.first == 0;
    for (const Driven& limb : driven) {
        const Goal& first = limb.limb.goals.front();
        const Goal& last = limb.limb.goals.back();
        loops = loops && first.pull == last.pull && first.resist == last.resist && first.stretch == last.stretch;
        if (!cycle || keeps_seam(limb, baked.timeline, *cycle, character.scale())) continue;
        loops = false;
        context.notes.warn(
            "clip \"{}\" loops, but the effector on \"{}\" differs between its start and its end at {:.2f} s, which "
            "opens the seam; end the keys where they start, within the clip",
            clip.name, joint_label(character.skeleton, limb.chain.joints.back()), clip.duration);
    }
    for (const Chain& leg : legs_of(character)) find_or_add(driven, character, clip, leg);
    for (Driven& limb : driven) finish_goals(limb, character.leg_length);
    solve_limbs(driven, loops ? cycle : std::nullopt, character, clip);
    for (const Driven& limb : driven) {
        report_misses({miss_of(character.skeleton, clip, {0, clip.frames - 1}, limb.limb)}, Effector::kType,
                      R"(bring the goal nearer, or raise "pull" or "stretch")", context, baked);
    }
}

}  // namespace rigbake
