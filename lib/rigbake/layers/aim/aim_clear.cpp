#include "rigbake/layers/aim/aim_clear.hpp"

#include "rigbake/analyse/body_contacts.hpp"
#include "rigbake/solve/solve.hpp"
#include "rigbake/solve/terms/collision.hpp"
#include "rigbake/solve/terms/grip.hpp"
#include "rigbake/solve/terms/ground.hpp"
#include "rigbake/solve/terms/likeness.hpp"
#include "rigbake/solve/terms/pointing.hpp"
#include "rigbake/solve/terms/range.hpp"

namespace rigbake {

void keep_clear(Aimed aimed, const TargetPath& path, LayerContext& context, BakedClip& baked) {
    // An arm that swings past a thigh may brush it for this long, which is not worth changing the swing for.
    constexpr double kBrushS = 0.3;
    constexpr double kEaseS = 0.5;  // The pose may change for this long before and after it has to.
    const Character& character = context.character;
    if (!shape_of(character).from_skin) return;
    Clip& clip = baked.clip;
    Problem problem =
        make_problem(character, clip, std::move(aimed.samples), path.loops ? baked.timeline.cycle : std::nullopt);
    const Groups arms = problem.freedoms.limb_groups(ChainKind::arm);
    std::ranges::fill(problem.free, arms | kNeck | (aimed.spine_gives ? kSpine : 0));

    problem.earlier = std::move(aimed.before);
    std::vector<Part> parts{{PartKind::head}};
    for (int side = 0; side < 2 && arms != 0; ++side)
        parts.insert(parts.end(), {{PartKind::forearm, side}, {PartKind::hand, side}});
    const Floor floor = body_floor(character, clip);
    problem.terms.push_back(ground_term(problem, {floor.plane, floor.velocity, floor.terrain}, parts));
    problem.terms.push_back(collision_term(problem, {PartKind::trunk, PartKind::head}));
    problem.terms.push_back(collision_term(problem, {PartKind::thigh}));
    const BrokenBounds broken = find_broken_bounds(problem, clip, context.spare_threads);
    std::vector<double> wanted(problem.size(), 0);
    for (std::size_t term = 0; term < broken.size(); ++term) {
        const int least = term + 1 < broken.size() ? 1 : std::min(problem.samples_in(kBrushS), problem.size() / 2);
        for (const Run& run : find_runs({0, problem.size() - 1}, [&](int s) { return broken[term][s] != 0; })) {
            if (run.length() >= least) std::fill_n(wanted.begin() + run.first, run.length(), 1);
        }
    }
    if (std::ranges::count(wanted, 1) == 0) return;
    wanted = running_maximum(wanted, problem.samples_in(kEaseS), problem.cycle_turn.has_value());
    for (int s = 0; s < problem.size(); ++s) problem.free[s] = wanted[s] > 0 ? problem.free[s] : 0;

    // An arm that is wedged between the head and the ground has no place to settle in, and only wanders after this.
    constexpr int kMostSteps = 16;
    problem.most_steps = kMostSteps;
    problem.terms.push_back(range_term(problem, clip));
    problem.terms.push_back(likeness_term(problem, clip, false));
    for (const int joint : {aimed.head, aimed.end}) {
        if (joint != kNoJoint) problem.terms.push_back(pointing_term(problem, clip, {joint, path.frames, path.points}));
    }
    if (aimed.leading != kNoSide) {
        const auto& sides = character.rig.sides;
        problem.terms.push_back(grip_term(
            problem, clip,
            {sides.at(1 - aimed.leading).hand, sides.at(aimed.leading).hand, std::vector(clip.frames, true), true}));
    }
    for (const Miss& miss : solve(problem, clip, context.spare_threads).misses) {
        const char* where = miss.cause == Cause::in_ground
                                ? "in the ground"
                                : (miss.cause == Cause::in_body ? "in the body" : "off its grip");
        report_misses({miss}, Aim::kType,
                      fmt::format("the aim leaves it {}; narrow the \"limits\", or lower the \"weight\"", where),
                      context, baked);
    }
}

}  // namespace rigbake
