#include "rigbake/solve/terms/pointing.hpp"

namespace rigbake {
namespace {

constexpr Firmness kOnTarget{0.01 * kDegree, 2000};
constexpr Firmness kUncanted{2 * kDegree};

class PointingTerm : public Term {
public:
    PointingTerm(const Problem& problem, const Clip& clip, const Pointing& pointing)
        : joint_(pointing.joint), movers_(problem.freedoms.groups_moving(joint_)) {
        for_each_sample(problem, clip, [&](const PoseBlock& block, int lane, int frame) {
            const Vec3 target = pointing.targets[frame - pointing.frames.first];
            aims_.push_back(
                {target, unit_or(target - block[joint_].position(lane), kForward), block[joint_].rotation(lane)});
        });
    }

    void add_rows(Linearisation& at) override {
        for (int lane = 0; lane < at.count(); ++lane) {
            if (!at.begin(lane, movers_)) continue;
            const Aim& aim = aims_[at.sample(lane)];
            const Vec3 from = at.block[joint_].position(lane);
            const Vec3 line = unit_or(aim.target - from, aim.line);
            const Quat wanted = shortest_arc(aim.line, line) * aim.rotation;
            const Vec3 error = to_axis_angle(at.block[joint_].rotation(lane) * glm::conjugate(wanted));
            at.require(at.turning(lane, joint_, line, kAllGroups), glm::dot(error, line), kUncanted);
            const double off = glm::length(reject(error, line));
            const double distance = std::max(glm::distance(aim.target, from), at.problem.character.leg_length / 10);
            for (const Vec3& axis : {any_perpendicular(line), glm::cross(line, any_perpendicular(line))}) {
                // Moving the joint turns the line to its target too.
                Jacobian jacobian = at.turning(lane, joint_, axis, kAllGroups);
                at.add_moving(jacobian, joint_, from, glm::cross(axis, line) / distance, kAllGroups);
                at.require(jacobian, glm::dot(error, axis), kOnTarget.as_if(off));
            }
        }
    }

private:
    struct Aim {
        Vec3 target;
        Vec3 line;
        Quat rotation;
    };

    int joint_;
    Groups movers_;
    std::vector<Aim> aims_;  // By sample.
};

}  // namespace

std::unique_ptr<Term> pointing_term(const Problem& problem, const Clip& clip, const Pointing& pointing) {
    return std::make_unique<PointingTerm>(problem, clip, pointing);
}

}  // namespace rigbake
