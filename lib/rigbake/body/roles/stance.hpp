#pragma once

#include <optional>

#include "rigbake/body/roles/detect.hpp"
#include "rigbake/body/roles/names.hpp"
#include "rigbake/body/skin_weights.hpp"

namespace rigbake {

// The limbs that a body stands on, however many, found by their shape.

/// A paw starts below this share of its leg's height.
constexpr double kPawHeight = 0.16;
/// A joint that is bent less than this only divides a bone.
constexpr double kLeastBend = 3 * kDegree;
/// Of an animal that stands on four legs.
constexpr double kSteepestTrunk = 40 * kDegree;
/// Arms that come no nearer to the ground than this share of the shoulders' height are not stood on.
constexpr double kCarriedArms = 0.3;

/// Two mirrored branches that lead down from one joint. World, metres.
struct LegPair {
    int fork = kNoJoint;
    std::array<std::vector<int>, 2> paths;
    Vec3 top{0};  ///< Between the two first joints.
    Vec3 tip{0};
    Vec3 across{0};
    double drop = 0;  ///< From the highest joint, which on a spider is a knee, to the tip.
};

/// A body as it stands in one pose.
struct StandingBody {
    const Skeleton& skeleton;
    const std::vector<Affine>& pose;
    const std::vector<NameReading>& names;
    const Model& skin;
    SkinWeights weights;
    double ground = 1e30;          ///< The height of its lowest joint.
    std::vector<LegPair> pairs{};  ///< Those that reach the ground, tallest first.
    // `read_leg` needs these, and its caller sets them.
    Vec3 forward = kForward;
    Vec3 middle{0};  ///< Of the trunk.

    [[nodiscard]] Vec3 at(int joint) const { return pose[joint].position; }
    [[nodiscard]] double height(int joint) const { return at(joint).y - ground; }
    [[nodiscard]] bool moves_skin(int joint) const { return !weights.any || weights.below[joint] > 0; }
};

[[nodiscard]] StandingBody read_stance(const RigEvidence& evidence, const std::vector<NameReading>& names);

struct StandingLeg {
    int girdle = kNoJoint;  ///< A shoulder blade or a pelvic bone, if it has one.
    int top = kNoJoint;
    int knee = kNoJoint;
    int paw = kNoJoint;
    int toes = kNoJoint;
};

/// The parts of one path of a pair. `twin` is the other, and `body` the joint that carries all of the legs.
[[nodiscard]] std::optional<StandingLeg> read_leg(const StandingBody& stance, std::vector<int> path,
                                                  const std::vector<int>& twin, int body);

/// Sets the legs of a body that stands on just one pair of limbs, if there is one. Which is the left is arbitrary.
bool legs_from_stance(const RigEvidence& evidence, const std::vector<NameReading>& names, Rig& rig);

/// How many limbs reach the ground in `pose`, counted in mirrored pairs.
[[nodiscard]] int count_standing_legs(const Skeleton& skeleton, const std::vector<Affine>& pose);

}  // namespace rigbake
