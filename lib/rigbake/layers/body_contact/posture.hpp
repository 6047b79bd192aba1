#pragma once

#include "rigbake/body/limb.hpp"
#include "rigbake/body/shape/shape_pose.hpp"
#include "rigbake/layers/body_contact/bounded_fit.hpp"

namespace rigbake {

/// The limbs, by the parts that they end in.
constexpr std::array<Part, 4> kLimbEnds{
    {{PartKind::foot, 0}, {PartKind::foot, 1}, {PartKind::hand, 0}, {PartKind::hand, 1}}};

/// A change to one frame's pose. It is smoothed over time in these terms, so a knee or an elbow cannot snap.
struct Posture {
    // Where each thing is in `values`. A turn is three: an axis in the hips' own axes, times radians.
    static constexpr int kPerLimb = 4;  ///< Each limb's turn at its root, then the added bend of its knee or elbow.
    static constexpr int kNeck = 16;
    static constexpr int kSpine = 19;
    static constexpr int kHips = 22;
    static constexpr int kLift = 25;  ///< Metres up.

    Unknowns values{};
    /// For each limb: 1 keeps the hand or foot turned as it was in the world, and 0 lets it go with the limb.
    std::array<double, kLimbEnds.size()> keeps{};

    [[nodiscard]] Vec3 turn(int first) const { return {values.at(first), values.at(first + 1), values.at(first + 2)}; }
    [[nodiscard]] bool is_none() const { return values == Unknowns{}; }
};

/// A character on one frame of a clip, with a posture tried on it. The clip is not changed.
class Poser {
public:
    Poser(const Character& character, const Clip& clip);

    void seek(int frame);
    void set(const Posture& posture);

    [[nodiscard]] ShapePose& pose() { return pose_; }
    [[nodiscard]] const std::optional<Limb>& limb(std::size_t k) const { return limbs_.at(k); }
    /// Radians that a limb's knee or elbow is bent in the clip.
    [[nodiscard]] double animated_bend(std::size_t k) const { return bends_.at(k); }

    /// Adds how far a point that `joint` carries goes along `direction`, for a unit of each of a posture's values.
    /// With `limb_only` the trunk is taken to stay.
    void add_slopes(int joint, Vec3 point, const Vec3& direction, bool limb_only, Unknowns& slopes) const;

    /// Writes the posture that was last set into this frame of the clip.
    void apply(PoseEditor& editor) const;

private:
    enum class LinkKind { fixed, turn, hinge, end };

    /// A joint that a posture turns.
    struct Link {
        LinkKind kind = LinkKind::fixed;
        int joint = kNoJoint;
        int parent = 0;
        int value = 0;     ///< Its first in a posture; for an end, its limb.
        double share = 1;  ///< Of a turn that several joints divide between them.
        Vec3 pivot{0};     ///< World, as animated.
        Quat animated = kNoRotation;
        Vec3 axis{0};               ///< A hinge's, likewise.
        Quat turned = kNoRotation;  ///< By the posture, in the world.
    };

    int add_link(const Link& link);

    const Character& character_;
    ShapePose pose_;
    std::array<std::optional<Limb>, kLimbEnds.size()> limbs_;
    std::array<double, kLimbEnds.size()> bends_{};
    std::vector<Link> links_;      ///< Parents first: what stays, the hips, and so on outwards.
    std::vector<int> link_of_;     ///< By joint: the link that carries it.
    std::vector<Affine> motions_;  ///< By link.
    Posture posture_;
};

}  // namespace rigbake
