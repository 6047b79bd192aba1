#include "rigbake/solve/terms/still.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/solve/project.hpp"

namespace rigbake {
namespace {

/// Metres a sample. So firm, since a long contact's slips add up.
constexpr Firmness kFootStill{.tolerance = 2e-5, .most_force = 3e4, .negligible = 2e-5};
constexpr Firmness kHandStill{.tolerance = 2e-5, .most_force = 2e3, .negligible = 2e-5};

class StillTerm : public Term {
public:
    StillTerm(const Problem& problem, const Clip& clip, int end, std::vector<Stay> stays)
        : problem_(problem), end_(end), movers_(problem.freedoms.groups_moving(end)), stays_(std::move(stays)) {
        const Run frames = problem.frames();
        const auto is_planted = [](const Stay& stay) { return stay.joint != kNoJoint; };
        if (problem.cycle_turn && std::all_of(&stays_[frames.first], &stays_[frames.last], is_planted)) {
            // What is down for a whole loop has to end where it began, so its creep over the loop is allowed.
            Vec3f creep(0);
            for (const Vec3f& slip : slips(clip)) creep += slip / (static_cast<float>(frames.length()) - 1);
            for (Stay& stay : stays_) stay.allowed += creep;
        }
        Pose pose(problem.character.skeleton, clip);
        for (int s = 0; s + 1 < problem.size(); ++s) {
            const Stay* first = &stays_[problem.samples[s]];
            const Stay* last = &stays_[problem.samples[s + 1]];
            Stay& link = links_.emplace_back();
            if (!std::all_of(first, last, is_planted)) continue;
            link = first[(last - first) / 2];
            link.allowed = Vec3f(0);
            for (const Stay* stay = first; stay != last; ++stay) {
                link.allowed += stay->allowed;
                if (stay->joint == link.joint && stay->point == link.point) continue;
                // On this frame the link's point swings about another, as far as it does in the clip.
                for (const int after : {0, 1}) {
                    pose.seek(static_cast<int>(stay - stays_.data()) + after);
                    link.allowed +=
                        Vec3f(pose.to_world(link.joint, link.point) - pose.to_world(stay->joint, stay->point)) *
                        (after == 0 ? -1.0F : 1.0F);
                }
            }
        }
    }

    void add_rows(Linearisation& at) override {
        const Firmness firmness =
            ((movers_ & problem_.freedoms.limb_groups(ChainKind::arm)) != 0 ? kHandStill : kFootStill)
                .scaled(problem_.character.scale());
        HalfLink& half = at.half_link();
        constexpr std::array kAxes{0, 2, 1};
        const auto along = [](int axis) { return Mat3(1)[axis]; };
        for (int lane = 0; lane < at.count(); ++lane) {
            const int s = at.sample(lane);
            if (is_wanted(at, s - 1) && half.leaving[0].sample == s - 1) {
                const Stay& link = links_[s - 1];
                const Vec3 point = at.block.to_world(link.joint, link.point, lane);
                const Vec3 slip = point - half.from - Vec3(link.allowed);
                for (int i = 0; i < (link.level ? 2 : 3); ++i) {
                    at.require(half.leaving[i], slip[kAxes[i]],
                               firmness.as_if(glm::length(link.level ? flattened(slip) : slip)),
                               at.moving(lane, link.joint, point, along(kAxes[i]), kAllGroups));
                }
            }
            if (!is_wanted(at, s)) continue;
            const Stay& link = links_[s];
            half.from = at.block.to_world(link.joint, link.point, lane);
            for (int i = 0; i < (link.level ? 2 : 3); ++i)
                half.leaving[i] = at.moving(lane, link.joint, half.from, -along(kAxes[i]), kAllGroups);
        }
    }

    [[nodiscard]] bool ties(Run samples) const override {
        return std::all_of(links_.begin() + samples.first, links_.begin() + samples.last,
                           [](const Stay& link) { return link.joint != kNoJoint; });
    }

    [[nodiscard]] int pinned_end() const override { return end_; }

    void add_remainder(const Clip& solved, EndOffsets& sum) const override {
        std::vector<bool> stays(stays_.size());
        for (std::size_t f = 0; f < stays.size(); ++f) stays[f] = stays_[f].joint != kNoJoint;
        const std::vector<Vec3f> offsets = offsets_against(problem_, stays, slips(solved));
        for (std::size_t f = 0; f < offsets.size(); ++f) sum.offsets[f] += offsets[f];
        sum.cause = Cause::slides;
    }

private:
    /// Whether the step from a sample to the next needs its rows.
    [[nodiscard]] bool is_wanted(const Linearisation& at, int sample) const {
        return sample >= 0 && sample < std::ssize(links_) && links_[sample].joint != kNoJoint &&
               (at.is_live(sample, movers_) || at.is_live(sample + 1, movers_));
    }

    /// For each frame: how far its point goes on the way to the next, beyond what is allowed.
    [[nodiscard]] std::vector<Vec3f> slips(const Clip& clip) const {
        std::vector<Vec3f> result(stays_.size(), Vec3f(0));
        const Run frames = problem_.frames();
        Vec3 from(0);
        for_each_pose(problem_.character.skeleton, clip, frames, [&](const PoseBlock& block, int lane, int f) {
            if (f > frames.first && stays_[f - 1].joint != kNoJoint) {
                const Stay& stay = stays_[f - 1];
                const Vec3 slip = block.to_world(stay.joint, stay.point, lane) - from - Vec3(stay.allowed);
                result[f - 1] = stay.level ? flattened(slip) : slip;
            }
            if (stays_[f].joint != kNoJoint) from = block.to_world(stays_[f].joint, stays_[f].point, lane);
        });
        return result;
    }

    const Problem& problem_;
    int end_;
    Groups movers_;
    std::vector<Stay> stays_;
    std::vector<Stay> links_;  // From each sample to the next.
};

}  // namespace

std::unique_ptr<Term> still_term(const Problem& problem, const Clip& clip, int end, std::vector<Stay> stays) {
    return std::make_unique<StillTerm>(problem, clip, end, std::move(stays));
}

}  // namespace rigbake
