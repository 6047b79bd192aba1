#pragma once

#include "rigbake/body/shape/shape.hpp"
#include "rigbake/layers/secondary/spring_layer.hpp"
#include "rigbake/layers/secondary/spring_rig.hpp"

namespace rigbake {

/// What a chain is kept out of. Where two disagree, the later one wins.
constexpr std::array<Part, 10> kSpringObstacles{{{PartKind::forearm, 0},
                                                 {PartKind::forearm, 1},
                                                 {PartKind::upper_arm, 0},
                                                 {PartKind::upper_arm, 1},
                                                 {PartKind::shin, 0},
                                                 {PartKind::shin, 1},
                                                 {PartKind::thigh, 0},
                                                 {PartKind::thigh, 1},
                                                 {PartKind::trunk},
                                                 {PartKind::head}}};

/// A point of a bone that is kept out of the body.
struct LinkProbe {
    double along = 1;  ///< Its share of the bone.
    Vec3 aside{0};     ///< To an edge of a sheet. Metres, in the joint's axes.
    /// By obstacle, metres: the thickness of the bone's skin, or the gap that it was modelled with if that is less.
    std::array<double, kSpringObstacles.size()> least_gaps{};
};

/// One bone that swings about its joint.
struct SpringLink {
    int joint = kNoJoint;
    int parent = -1;        ///< The link that carries it, which comes before it.
    int anchor = kNoJoint;  ///< The joint that its whole chain hangs from.
    Vec3 tail{0};           ///< In the joint's space.
    Vec3 anchor_down{0};    ///< Where gravity pulled when it was modelled, in the anchor's axes.
    double reach = 1;       ///< In bones: it swings as a pendulum of this length, which stands for all that it carries.
    std::vector<Vec3> rim;  ///< From the bone to the outline of its skin. Metres, in the joint's axes.
    double width = 0;       ///< The longest of those,
    double thickness = 0;   ///< and the least that it stands out in any direction.
    double sunk = 0;        ///< Metres by which it was modelled into the ground.
    /// Set for a panel of a skirt or a cape: its normal, away from the body, in the joint's axes.
    std::optional<Vec3> outwards;
    std::vector<LinkProbe> probes;
    const SpringBone* declared = nullptr;
};

struct SpringChains {
    std::vector<SpringLink> links;
    std::vector<SpringCollider> colliders;
};

/// The chains that the settings name, or else those that the file declares, or else those that look loose.
[[nodiscard]] SpringChains find_chains(const SpringLayer& settings, const Character& character,
                                       const SpringRig* declared);

/// Without the chains that the clip animates.
[[nodiscard]] SpringChains still_chains(SpringChains chains, const Clip& clip);

/// How far a link's skin stands out from its bone in a direction of its joint's axes.
[[nodiscard]] double rim_depth(const SpringLink& link, const Vec3& direction);

}  // namespace rigbake
