#include "rigbake/solve/terms/likeness.hpp"

namespace rigbake {
namespace {

/// How far a line of the body turns freely, and how much further for a cost of 1.
struct Leeway {
    double free = 0;
    double tolerance = 0;
};
constexpr Leeway kTrunkLeeway{8 * kDegree, 0.7 * kDegree};
constexpr Leeway kPelvisLeeway{12 * kDegree, 0.7 * kDegree};
constexpr double kNearlyAtLimit = 0.9;
constexpr Leeway kLimbLeeway{25 * kDegree, 1.5 * kDegree};

/// A joint's rotation, or only where its bone points.
struct Bone {
    int joint = kNoJoint;
    Vec3 axis{0};  ///< In its own axes; zero for the whole rotation.
    Leeway leeway;
    Groups movers = 0;
};

/// `back` is the turn, as an axis times an angle, that would undo the change. A turn about `line`, which may be zero,
/// changes nothing. `turning` gives the Jacobian of a turn about an axis.
template <class Turning>
void bound_turn(Linearisation& at, int lane, int slot, const Vec3& back, const Vec3& line, const Leeway& leeway,
                Turning turning) {
    const double angle = glm::length(back);
    const Vec3 axis = unit_or(back, kUp);
    at.bound(lane, slot, leeway.free - angle, {leeway.tolerance}, [&] { return turning(axis); });
    if (angle <= leeway.free) return;
    // The limit is round, so a step across it leads out of it too.
    const Firmness curvature{leeway.tolerance * std::sqrt(angle / (angle - leeway.free))};
    const Vec3 across = unit_or(glm::cross(axis, line), any_perpendicular(axis));
    at.require(turning(across), 0, curvature);
    if (line == Vec3(0)) at.require(turning(glm::cross(axis, across)), 0, curvature);
}

class LikenessTerm : public Term {
public:
    LikenessTerm(const Problem& problem, const Clip& clip, bool with_legs) {
        const Character& character = problem.character;
        const Rig& rig = character.rig;
        const Freedoms& freedoms = problem.freedoms;
        if (rig.has_legs() && rig.has_upper_arms())
            trunk_ = {rig.sides[0].upper_leg, rig.sides[1].upper_leg, rig.sides[0].upper_arm, rig.sides[1].upper_arm};
        if (freedoms.pelvis != kNoJoint) bones_.push_back({freedoms.pelvis, Vec3(0), kPelvisLeeway, kPelvis});
        if (rig.head != kNoJoint) bones_.push_back({rig.head, Vec3(0), kLimbLeeway, kNeck});
        for (const LimbDrives& limb : freedoms.limbs) {
            const std::vector<int>& joints = limb.chain.joints;
            for (std::size_t i = 0; i + 1 < joints.size() && (with_legs || limb.chain.kind != ChainKind::leg); ++i) {
                const Affine& rest = character.rest[joints[i]];
                const Vec3 bone =
                    glm::conjugate(orientation(rest.basis)) * (character.rest[joints[i + 1]].position - rest.position);
                bones_.push_back({joints[i], unit_or(bone, kUp), kLimbLeeway, limb.group});
            }
        }
        for_each_sample(problem, clip, [&](const PoseBlock& block, int lane, int /*frame*/) {
            if (!trunk_.empty()) trunk_lines_.emplace_back(unit_or(trunk_line(block, lane), kUp));
            for (const Bone& bone : bones_) rotations_.emplace_back(block[bone.joint].rotation(lane));
        });
    }

    void add_rows(Linearisation& at) override {
        for (int lane = 0; lane < at.count(); ++lane) {
            if (!trunk_.empty() && at.begin(lane, kPelvis | kSpine)) bound_trunk(at, lane);
        }
        for (std::size_t b = 0; b < bones_.size(); ++b) {
            if (!at.any_live(bones_[b].movers)) continue;
            const RotationBlock& rotations = at.block[bones_[b].joint].rotations;
            const double safe = std::cos(bones_[b].leeway.free * kNearlyAtLimit / 2);
            for (int lane = 0; lane < at.count(); ++lane) {
                const Quat animated = rotations_[at.sample(lane) * bones_.size() + b];
                if (std::abs(glm::dot(animated, rotations.at(lane))) < safe && at.begin(lane, bones_[b].movers))
                    bound_bone(at, lane, b, animated, rotations.at(lane));
            }
        }
    }

private:
    /// Twice the way from the middle of the thighs to that of the shoulders.
    [[nodiscard]] Vec3 trunk_line(const PoseBlock& block, int lane) const {
        const auto at = [&](std::size_t i) { return block[trunk_[i]].position(lane); };
        return at(2) + at(3) - at(0) - at(1);
    }

    void bound_trunk(Linearisation& at, int lane) const {
        const Vec3 animated = trunk_lines_[at.sample(lane)];
        const Vec3 now = trunk_line(at.block, lane);
        const double length = glm::length(now);
        if (length == 0) return;
        const Vec3 line = now / length;
        bound_turn(at, lane, 0, to_axis_angle(shortest_arc(line, animated)), line, kTrunkLeeway, [&](const Vec3& axis) {
            const Vec3 way = glm::cross(axis, line) / length;
            Jacobian sum = at.blank(lane);
            for (std::size_t i = 0; i < trunk_.size(); ++i)
                at.add_moving(sum, trunk_[i], at.block[trunk_[i]].position(lane), i < 2 ? -way : way, kAllGroups);
            return sum;
        });
    }

    void bound_bone(Linearisation& at, int lane, std::size_t b, const Quat& animated, const Quat& now) const {
        const Bone& bone = bones_[b];
        const Vec3 back = to_axis_angle(bone.axis == Vec3(0) ? animated * glm::conjugate(now)
                                                             : shortest_arc(now * bone.axis, animated * bone.axis));
        bound_turn(at, lane, static_cast<int>(b) + 1, back, now * bone.axis, bone.leeway,
                   [&](const Vec3& axis) { return at.turning(lane, bone.joint, axis, kAllGroups); });
    }

    std::vector<int> trunk_;          // The thighs, then the upper arms; or none.
    std::vector<Vec3f> trunk_lines_;  // By sample.
    std::vector<Bone> bones_;
    std::vector<Quatf> rotations_;  // By sample, then by bone.
};

}  // namespace

std::unique_ptr<Term> likeness_term(const Problem& problem, const Clip& clip, bool with_legs) {
    return std::make_unique<LikenessTerm>(problem, clip, with_legs);
}

}  // namespace rigbake
