#include "rigbake/solve/terms/position.hpp"

namespace rigbake {
namespace {

constexpr Firmness kBendKept{0.002 * kDegree};

class PositionTerm : public Term {
public:
    PositionTerm(const Problem& problem, int end, std::vector<EndPosition> goals)
        : problem_(problem),
          end_(end),
          goals_(std::move(goals)),
          is_exact_(std::ranges::any_of(goals_, &EndPosition::exact)) {}

    void add_rows(Linearisation& at) override {
        const Freedoms& freedoms = problem_.freedoms;
        const Groups movers = freedoms.groups_moving(end_);
        const LimbDrives* limb = freedoms.limb_ending_in(end_);
        for (int lane = 0; lane < at.count(); ++lane) {
            const EndPosition& goal = goals_[at.frame(lane)];
            if (goal.firmness.tolerance == HUGE_VAL || !at.begin(lane, movers)) continue;
            const Vec3 point = at.block[end_].position(lane);
            const Vec3 error = goal.level ? flattened(point - goal.position) : point - goal.position;
            for (const Vec3& axis : {kLeft, kUp, kForward}) {
                if (goal.level && axis == kUp) continue;
                at.require(at.moving(lane, end_, point, axis, kAllGroups), glm::dot(error, axis),
                           goal.firmness.as_if(glm::length(error)));
            }
            if (!goal.keeps_bend || limb == nullptr) continue;
            for (const int hinge : limb->hinges)
                at.require(at.bending(lane, freedoms.drives[hinge]), at.value(lane, freedoms.drives[hinge].first),
                           kBendKept);
        }
    }

    [[nodiscard]] int pinned_end() const override { return is_exact_ ? end_ : kNoJoint; }

    void add_remainder(const Clip& solved, EndOffsets& sum) const override {
        for_each_pose(problem_.character.skeleton, solved, problem_.frames(),
                      [&](const PoseBlock& block, int lane, int f) {
                          if (goals_[f].exact) sum.offsets[f] = goals_[f].position - block[end_].position(lane);
                      });
    }

private:
    const Problem& problem_;
    int end_;
    std::vector<EndPosition> goals_;
    bool is_exact_;
};

}  // namespace

std::unique_ptr<Term> position_term(const Problem& problem, int end, std::vector<EndPosition> goals) {
    return std::make_unique<PositionTerm>(problem, end, std::move(goals));
}

}  // namespace rigbake
