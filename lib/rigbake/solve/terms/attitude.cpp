#include "rigbake/solve/terms/attitude.hpp"

namespace rigbake {
namespace {

constexpr Firmness kRollKept{0.05 * kDegree, 3000};

class AttitudeTerm : public Term {
public:
    AttitudeTerm(const Problem& problem, const Clip& clip, int joint, const Vec3& pitch_axis,
                 const std::function<Attitude(int)>& attitude_at)
        : joint_(joint), movers_(problem.freedoms.groups_moving(joint)) {
        axes_ = {pitch_axis, any_perpendicular(pitch_axis), glm::cross(pitch_axis, any_perpendicular(pitch_axis))};
        for_each_sample(problem, clip, [&](const PoseBlock& block, int lane, int frame) {
            goals_.push_back({block[joint].rotation(lane), attitude_at(frame)});
        });
    }

    void add_rows(Linearisation& at) override {
        for (int lane = 0; lane < at.count(); ++lane) {
            const auto& [rotation, attitude] = goals_[at.sample(lane)];
            if (std::min(attitude.pitch_tolerance, attitude.tolerance) == HUGE_VAL || !at.begin(lane, movers_))
                continue;
            const Vec3 error = to_axis_angle(at.block[joint_].rotation(lane) * glm::conjugate(Quat(rotation)));
            for (std::size_t i = 0; i < axes_.size(); ++i) {
                const double tolerance = i == 0 ? attitude.pitch_tolerance : attitude.tolerance;
                if (tolerance == HUGE_VAL) continue;
                const Vec3 axis = Quat(rotation) * axes_[i];
                at.require(at.turning(lane, joint_, axis, kAllGroups), glm::dot(error, axis), {tolerance});
            }
            if (attitude.not_towards == 0) continue;
            const Vec3 away = Quat(rotation) * axes_[0] * static_cast<double>(-attitude.not_towards);
            at.bound(lane, 0, glm::dot(error, away), kRollKept,
                     [&] { return at.turning(lane, joint_, away, kAllGroups); });
        }
    }

private:
    struct Goal {
        Quatf rotation;
        Attitude attitude;
    };

    int joint_;
    Groups movers_;
    std::array<Vec3, 3> axes_{};
    std::vector<Goal> goals_;  // By sample.
};

}  // namespace

std::unique_ptr<Term> attitude_term(const Problem& problem, const Clip& clip, int joint, const Vec3& pitch_axis,
                                    const std::function<Attitude(int)>& attitude_at) {
    return std::make_unique<AttitudeTerm>(problem, clip, joint, pitch_axis, attitude_at);
}

}  // namespace rigbake
