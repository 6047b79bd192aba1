#include "rigbake/solve/terms/grip.hpp"

#include "rigbake/solve/project.hpp"

namespace rigbake {
namespace {

constexpr Firmness kGripStill{5e-5, 1e4};  // Metres, for a standard leg.
constexpr Firmness kGripTurn{0.2 * kDegree};

class GripTerm : public Term {
public:
    GripTerm(const Problem& problem, const Clip& clip, Grip grip)
        : problem_(problem), grip_(std::move(grip)), movers_(problem.freedoms.limb_groups(ChainKind::arm)) {
        const Run frames = problem.frames();
        if (grip_.as_animated) animated_ = places(clip);
        for_each_sample(problem, clip, [&](const PoseBlock& block, int lane, int /*frame*/) {
            turns_.emplace_back(glm::conjugate(block[grip_.leading].rotation(lane)) * block[grip_.hand].rotation(lane));
        });
        for (int s = 0; s + 1 < problem.size(); ++s) {
            links_.push_back(std::all_of(grip_.holds.begin() + problem.samples[s],
                                         grip_.holds.begin() + problem.samples[s + 1], std::identity()));
        }
        // The rows at a loop's first sample hold its last, so a grip that lasts the whole loop needs no link to that.
        if (problem.cycle_turn &&
            std::all_of(grip_.holds.begin() + frames.first, grip_.holds.begin() + frames.last, std::identity()))
            links_.back() = false;
    }

    void add_rows(Linearisation& at) override {
        const Firmness still = kGripStill.scaled(problem_.character.scale());
        HalfLink& half = at.half_link();
        const auto is_linked = [&](int s) { return s >= 0 && s < std::ssize(links_) && links_[s]; };
        const auto is_wanted = [&](int s) {
            return !grip_.as_animated && is_linked(s) && (at.is_live(s, movers_) || at.is_live(s + 1, movers_));
        };
        for (int lane = 0; lane < at.count(); ++lane) {
            const int s = at.sample(lane);
            if (!is_linked(s) && !is_linked(s - 1) && !grip_.holds[at.frame(lane)]) continue;
            const Quat axes = at.block[grip_.leading].rotation(lane);
            const Vec3 point = at.block[grip_.hand].position(lane);
            const Vec3 place = place_at(at.block, lane);
            const auto parting = [&](int i, double sign) {
                const Vec3 direction = axes * Mat3(sign)[i];
                Jacobian jacobian = at.moving(lane, grip_.hand, point, direction, movers_);
                at.add_moving(jacobian, grip_.leading, point, -direction, movers_);
                return jacobian;
            };
            if (is_wanted(s - 1) && half.leaving[0].sample == s - 1) {
                const Vec3 slip = place - half.from;
                for (int i = 0; i < 3; ++i)
                    at.require(half.leaving[i], slip[i], still.as_if(glm::length(slip)), parting(i, 1));
            }
            for (int i = 0; i < 3 && is_wanted(s); ++i) half.leaving[i] = parting(i, -1);
            half.from = place;
            if (!at.begin(lane, movers_)) continue;
            const Vec3 turned =
                to_axis_angle(at.block[grip_.hand].rotation(lane) * glm::conjugate(axes * Quat(turns_[s])));
            for (int i = 0; i < 3; ++i) {
                Jacobian jacobian = at.turning(lane, grip_.hand, Mat3(1)[i], movers_);
                at.add_turning(jacobian, grip_.leading, -Mat3(1)[i], movers_);
                at.require(jacobian, turned[i], kGripTurn);
                if (grip_.as_animated)
                    at.require(parting(i, 1), place[i] - animated_[at.frame(lane)][i], {still.tolerance});
            }
        }
    }

    [[nodiscard]] bool ties(Run samples) const override {
        return !grip_.as_animated &&
               std::all_of(links_.begin() + samples.first, links_.begin() + samples.last, std::identity());
    }

    [[nodiscard]] int pinned_end() const override { return grip_.hand; }

    void add_remainder(const Clip& solved, EndOffsets& sum) const override {
        const std::vector<Vec3f> now = places(solved);
        std::vector<Vec3f> offsets(now.size(), Vec3f(0));
        for (int f = problem_.frames().first; f <= problem_.frames().last; ++f) {
            if (!grip_.holds[f]) continue;
            offsets[f] = grip_.as_animated ? animated_[f] - now[f] : now[std::min(f + 1, solved.frames - 1)] - now[f];
        }
        if (!grip_.as_animated) offsets = offsets_against(problem_, grip_.holds, offsets, false);
        for_each_pose(problem_.character.skeleton, solved, problem_.frames(),
                      [&](const PoseBlock& block, int lane, int f) {
                          sum.offsets[f] += Vec3f(block[grip_.leading].rotation(lane) * Vec3(offsets[f]));
                      });
        sum.cause = Cause::slides;
    }

private:
    /// Metres from the leading hand, along its axes.
    [[nodiscard]] Vec3 place_at(const PoseBlock& block, int lane) const {
        return glm::conjugate(block[grip_.leading].rotation(lane)) *
               (block[grip_.hand].position(lane) - block[grip_.leading].position(lane));
    }

    [[nodiscard]] std::vector<Vec3f> places(const Clip& clip) const {
        std::vector<Vec3f> result(clip.frames, Vec3f(0));
        for_each_pose(problem_.character.skeleton, clip, problem_.frames(),
                      [&](const PoseBlock& block, int lane, int f) { result[f] = place_at(block, lane); });
        return result;
    }

    const Problem& problem_;
    Grip grip_;
    Groups movers_;
    std::vector<Vec3f> animated_;  // By frame.
    std::vector<Quatf> turns_;     // By sample.
    std::vector<bool> links_;      // From each sample to the next.
};

}  // namespace

std::unique_ptr<Term> grip_term(const Problem& problem, const Clip& clip, Grip grip) {
    return std::make_unique<GripTerm>(problem, clip, std::move(grip));
}

}  // namespace rigbake
