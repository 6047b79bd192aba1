#include "rigbake/body/roles/facing.hpp"

#include "rigbake/body/clip_samples.hpp"
#include "rigbake/body/rest_pose.hpp"
#include "rigbake/body/skin_weights.hpp"

namespace rigbake {
namespace {

/// One sign of which way a body faces: something that lies ahead of something else.
struct Cue {
    double weight = 0;  ///< The most that it counts for.
    double clear = 0;   ///< The lead, in leg lengths, from which it counts nearly in full.

    [[nodiscard]] double of(double lead) const { return weight * std::tanh(2 * lead / clear); }
};

constexpr Cue kToesCue{2, 0.1};
constexpr Cue kFootSkinCue{2, 0.05};
constexpr Cue kFaceCue{2, 0.05};
constexpr Cue kHeadSkinCue{1.2, 0.1};  // A face has more vertices than the back of a head.
constexpr Cue kLeanCue{1.5, 0.6};
// Knees may be built to bend backwards, and a rigger may put one anywhere in a straight leg.
constexpr Cue kRestKneeCue{0.8, 0.04};
constexpr Cue kRestElbowCue{0.4, 0.04};
constexpr Cue kMovingKneeCue{1.8, 0.06};
constexpr Cue kMovingElbowCue{1.8, 0.06};

/// Measures leads in one pose. `At` gives a joint's place in the world.
template <class At>
struct Leads {
    const Rig& rig;
    At at;
    double hand = 1;  ///< -1 in a mirrored space.

    [[nodiscard]] Vec3 middle(int Side::*joint) const {
        return (at(rig.sides[0].*joint) + at(rig.sides[1].*joint)) / 2.0;
    }
    /// At right angles to `up`, and one over a leg long.
    [[nodiscard]] Vec3 ahead(const Vec3& up) const {
        const Side& left = rig.sides[0];
        const double leg =
            glm::distance(at(left.upper_leg), at(left.lower_leg)) + glm::distance(at(left.lower_leg), at(left.foot));
        return unit_or(glm::cross(at(left.upper_leg) - at(rig.sides[1].upper_leg), up), Vec3(0)) * hand /
               std::max(leg, 1e-12);
    }
    [[nodiscard]] Vec3 ahead_of_leg(const Side& side) const { return ahead(at(side.upper_leg) - at(side.foot)); }
    [[nodiscard]] double knees() const {
        double sum = 0;
        for (const Side& side : rig.sides) sum += glm::dot(at(side.lower_leg) - at(side.foot), ahead_of_leg(side));
        return sum / 2;
    }
    [[nodiscard]] double toes() const {
        double sum = 0;
        for (const Side& side : rig.sides)
            sum += side.toes == kNoJoint ? 0 : glm::dot(at(side.toes) - at(side.foot), ahead_of_leg(side));
        return sum / 2;
    }
    /// Of the line from shoulder to hand, over the elbow.
    [[nodiscard]] double elbows() const {
        if (!rig.sides[0].has_arm() || !rig.sides[1].has_arm()) return 0;
        const Vec3 bent = (middle(&Side::upper_arm) + middle(&Side::hand)) / 2.0 - middle(&Side::lower_arm);
        return glm::dot(bent, ahead(middle(&Side::upper_arm) - middle(&Side::upper_leg)));
    }
};

template <class At>
Leads<At> leads_of(const Rig& rig, At at, double hand = 1) {
    return {rig, at, hand};
}

}  // namespace

double weigh_facing(const RigEvidence& evidence, const Rig& rig) {
    constexpr int kSamples = 32;
    const Skeleton& skeleton = evidence.skeleton;
    // The nodes may hold a leap, in which the toes trail.
    const std::optional<std::vector<Affine>> bind =
        is_neutral(evidence.rest, rig) ? std::nullopt : bind_pose(skeleton, evidence.skins);
    const std::vector<Affine>& pose = bind ? *bind : evidence.rest;
    const int thigh = rig.sides[0].upper_leg;
    const auto rest = leads_of(
        rig, [&](int joint) { return pose[joint].position; },
        std::copysign(1.0, glm::determinant(pose[thigh].basis) * glm::determinant(evidence.rest[thigh].basis)));
    double sum = kToesCue.of(rest.toes()) + kRestKneeCue.of(rest.knees()) + kRestElbowCue.of(rest.elbows());

    for (const Side& side : rig.sides) {
        const Vec3 ahead = rest.ahead_of_leg(side);
        double front = 0;
        double back = 0;
        std::vector<Vec3> foot = skin_under(skeleton, evidence.skins, pose, side.foot);
        if (foot.empty()) {
            // A shin may carry the boot itself.
            const Vec3 shin = rest.at(side.foot) - rest.at(side.lower_leg);
            foot = skin_under(skeleton, evidence.skins, pose, side.lower_leg);
            std::erase_if(foot, [&](const Vec3& point) {
                return glm::dot(point - rest.at(side.lower_leg), shin) < 0.75 * glm::dot(shin, shin);
            });
        }
        for (const Vec3& point : foot) {
            const double lead = glm::dot(point - rest.at(side.foot), ahead);
            front = std::max(front, lead);
            back = std::min(back, lead);
        }
        sum += kFootSkinCue.of((front + back) / 2) / 2;
    }
    if (rig.head != kNoJoint) {
        const Vec3 ahead = rest.ahead(rest.middle(&Side::upper_leg) - rest.middle(&Side::foot));
        if (std::min(rig.sides[0].eye, rig.sides[1].eye) != kNoJoint)
            sum += kFaceCue.of(glm::dot(rest.middle(&Side::eye) - rest.at(rig.head), ahead));
        std::vector<double> leads;
        for (const Vec3& point : skin_under(skeleton, evidence.skins, pose, rig.head))
            leads.push_back(glm::dot(point - rest.at(rig.head), ahead));
        // The quartiles leave out a ponytail or an aerial.
        if (!leads.empty()) sum += kHeadSkinCue.of((percentile(leads, 0.25) + percentile(leads, 0.75)) / 2);
        sum += kLeanCue.of(glm::dot(rest.at(rig.head) - rest.middle(&Side::upper_leg), ahead));
    }

    double knees = 0;
    double elbows = 0;
    double count = 0;
    sample_clips(skeleton, evidence.clips, kSamples, [&](Pose& frame) {
        const auto moving = leads_of(rig, [&](int joint) { return frame.position(joint); });
        knees += moving.knees();
        elbows += moving.elbows();
        ++count;
    });
    return count == 0 ? sum : sum + kMovingKneeCue.of(knees / count) + kMovingElbowCue.of(elbows / count);
}

}  // namespace rigbake
