#pragma once

#include <memory>

#include "rigbake/analyse/timeline.hpp"
#include "rigbake/solve/freedoms.hpp"

namespace rigbake {

class Linearisation;

/// What a term had to give up.
enum class Cause : std::uint8_t { slides, hovers, in_ground, in_body, parts_from_body, out_of_reach, off_target };

struct Miss {
    Cause cause = Cause::out_of_reach;
    int joint = kNoJoint;
    double size = 0;  ///< Metres; radians when off target.
    int frame = 0;
};

/// Keeps the worst miss of each cause and joint.
void add_miss(std::vector<Miss>& misses, const Miss& miss);

/// How far a limb's end has still to move on each frame of the clip, for a term to be met exactly.
struct EndOffsets {
    int joint = kNoJoint;
    std::vector<Vec3f> offsets;  ///< World, metres.
    Cause cause = Cause::out_of_reach;
};

/// One wish of the solve.
class Term {
public:
    virtual ~Term() = default;

    /// Adds its residuals and their Jacobians, on a block of samples as the correction so far has them.
    /// Threads may call it at once for different samples, so what it remembers is by sample or in `at`.
    virtual void add_rows(Linearisation& at) = 0;
    /// Whether it holds something still from the first of these samples to the last.
    [[nodiscard]] virtual bool ties(Run /*samples*/) const { return false; }
    /// The end of a limb that it holds on every frame, and not only at the samples; or kNoJoint.
    [[nodiscard]] virtual int pinned_end() const { return kNoJoint; }
    /// Adds what that end still lacks in the solved clip.
    virtual void add_remainder(const Clip& /*solved*/, EndOffsets& /*sum*/) const {}
};

/// A least-squares problem over a whole clip. Its unknowns are a correction at each sample, which is always kept small
/// and smooth; its terms say what else is wanted.
struct Problem {
    const Character& character;
    Freedoms freedoms;
    std::vector<int> samples;  ///< Rising frames. The correction is interpolated between them, and is none before.
    double fps = 30;
    double heading = 0;  ///< That the hips mostly have, or its opposite.
    /// Set for a loop, whose last sample has the correction of its first: its turn about +Y in one cycle.
    std::optional<double> cycle_turn;
    std::vector<Groups> free;       ///< By sample. The other groups stay as they are.
    std::vector<double> hips_ease;  ///< By sample: a factor on the ease of the pelvis's shift.
    std::vector<std::unique_ptr<Term>> terms;
    /// An earlier state of the clip, at the samples. Skin may stay as deep in the ground or the body as it is there.
    std::optional<Clip> earlier;
    double settled = 0.08;  ///< In the unknowns' tolerances: a step after which no other is needed.
    /// Most windows settle in about five. A body that can make few of its contacts needs this many.
    int most_steps = 64;

    [[nodiscard]] int size() const { return static_cast<int>(samples.size()); }
    [[nodiscard]] Run frames() const { return {samples.front(), samples.back()}; }
    /// About as many as there are in that time, and at least one.
    [[nodiscard]] int samples_in(double seconds) const {
        return std::max(1, static_cast<int>(std::lround(seconds * fps * size() / frames().length())));
    }
    /// The axes of the pelvis's shift. They are the hips' usual ones, and turn with a loop so that a shift is the same
    /// at both ends.
    [[nodiscard]] Quat heading_at(int frame) const {
        const double turned = cycle_turn ? *cycle_turn * (frame - samples.front()) / (frames().length() - 1.0) : 0;
        return yaw_rotation(heading + turned);
    }
};

/// One with no terms, in which everything is free. `limbs` are as for `make_freedoms`.
[[nodiscard]] Problem make_problem(const Character& character, const Clip& clip, std::vector<int> samples,
                                   const std::optional<Affine>& cycle, std::vector<Chain> limbs = {});

/// Calls `visit(block, lane, frame)` for each sample of a clip in turn.
template <class Visit>
void for_each_sample(const Problem& problem, const Clip& clip, Visit visit) {
    PoseBlock block(problem.character.skeleton, clip, problem.samples);
    for (int first = 0; first < problem.size(); first += kBlockFrames) {
        const int count = block.load(first);
        for (int lane = 0; lane < count; ++lane) visit(std::as_const(block), lane, block.frame(lane));
    }
}

/// The clip's tracks at the samples, as a clip with a frame for each.
[[nodiscard]] Clip at_samples(const Clip& clip, const std::vector<int>& samples);

}  // namespace rigbake
