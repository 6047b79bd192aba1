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
/// From hip to ankle. Swinging a leg lifts its foot too, and would otherwise cost less than bending the knee far.
constexpr Leeway kStrideLeeway{7 * kDegree, 1 * kDegree};

/// From the middle of some joints to that of as many others.
struct Line {
    std::vector<int> from;
    std::vector<int> to;
    Leeway leeway;
    Groups movers = 0;

    /// Times the number of joints at each end.
    [[nodiscard]] Vec3 span(const PoseBlock& block, int lane) const {
        Vec3 sum(0);
        for (std::size_t i = 0; i < from.size(); ++i)
            sum += block[to[i]].position(lane) - block[from[i]].position(lane);
        return sum;
    }
};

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
        const auto& [left, right] = rig.sides;
        if (rig.has_legs() && rig.has_upper_arms())
            lines_.push_back(
                {{left.upper_leg, right.upper_leg}, {left.upper_arm, right.upper_arm}, kTrunkLeeway, kPelvis | kSpine});
        if (freedoms.pelvis != kNoJoint) bones_.push_back({freedoms.pelvis, Vec3(0), kPelvisLeeway, kPelvis});
        if (rig.head != kNoJoint) bones_.push_back({rig.head, Vec3(0), kLimbLeeway, kNeck});
        for (const LimbDrives& limb : freedoms.limbs) {
            const std::vector<int>& joints = limb.chain.joints;
            if (with_legs && limb.chain.kind == ChainKind::leg)
                lines_.push_back({{joints.front()}, {joints.back()}, kStrideLeeway, limb.group});
            for (std::size_t i = 0; i + 1 < joints.size() && (with_legs || limb.chain.kind != ChainKind::leg); ++i) {
                const Affine& rest = character.rest[joints[i]];
                const Vec3 bone =
                    glm::conjugate(orientation(rest.basis)) * (character.rest[joints[i + 1]].position - rest.position);
                bones_.push_back({joints[i], unit_or(bone, kUp), kLimbLeeway, limb.group});
            }
        }
        for_each_sample(problem, clip, [&](const PoseBlock& block, int lane, int /*frame*/) {
            for (const Line& line : lines_) directions_.emplace_back(unit_or(line.span(block, lane), kUp));
            for (const Bone& bone : bones_) rotations_.emplace_back(block[bone.joint].rotation(lane));
        });
    }

    void add_rows(Linearisation& at) override {
        for (std::size_t l = 0; l < lines_.size(); ++l) {
            const double safe = std::cos(lines_[l].leeway.free * kNearlyAtLimit);
            for (int lane = 0; lane < at.count(); ++lane) {
                if (!at.begin(lane, lines_[l].movers)) continue;
                const Vec3 animated = directions_[at.sample(lane) * lines_.size() + l];
                const Vec3 now = lines_[l].span(at.block, lane);
                if (glm::dot(animated, now) < safe * glm::length(now)) bound_line(at, lane, l, animated, now);
            }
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
    void bound_line(Linearisation& at, int lane, std::size_t l, const Vec3& animated, const Vec3& now) const {
        const Line& line = lines_[l];
        const double length = glm::length(now);
        const Vec3 along = now / length;
        const auto turning = [&](const Vec3& axis) {
            const Vec3 way = glm::cross(axis, along) / length;
            Jacobian sum = at.blank(lane);
            for (const int joint : line.from)
                at.add_moving(sum, joint, at.block[joint].position(lane), -way, kAllGroups & ~kShift);
            for (const int joint : line.to)
                at.add_moving(sum, joint, at.block[joint].position(lane), way, kAllGroups & ~kShift);
            return sum;
        };
        bound_turn(at, lane, static_cast<int>(bones_.size() + l), to_axis_angle(shortest_arc(along, animated)), along,
                   line.leeway, turning);
    }

    void bound_bone(Linearisation& at, int lane, std::size_t b, const Quat& animated, const Quat& now) const {
        const Bone& bone = bones_[b];
        const Vec3 back = to_axis_angle(bone.axis == Vec3(0) ? animated * glm::conjugate(now)
                                                             : shortest_arc(now * bone.axis, animated * bone.axis));
        bound_turn(at, lane, static_cast<int>(b), back, now * bone.axis, bone.leeway,
                   [&](const Vec3& axis) { return at.turning(lane, bone.joint, axis, kAllGroups); });
    }

    std::vector<Line> lines_;
    std::vector<Vec3f> directions_;  // By sample, then by line.
    std::vector<Bone> bones_;
    std::vector<Quatf> rotations_;  // By sample, then by bone.
};

}  // namespace

std::unique_ptr<Term> likeness_term(const Problem& problem, const Clip& clip, bool with_legs) {
    return std::make_unique<LikenessTerm>(problem, clip, with_legs);
}

}  // namespace rigbake
