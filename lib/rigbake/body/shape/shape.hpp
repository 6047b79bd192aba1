#pragma once

#include "rigbake/body/character.hpp"
#include "rigbake/body/shape/shape_solid.hpp"

namespace rigbake {

/// Lengths on the skin are written for a body of this height, and scale with the character's.
constexpr double kStandardHeightM = 1.8;

/// Every part that has a shape. An animal's front legs are its arms.
constexpr std::array<Part, 15> kBodyParts{{{PartKind::hips},
                                           {PartKind::trunk},
                                           {PartKind::head},
                                           {PartKind::thigh, 0},
                                           {PartKind::thigh, 1},
                                           {PartKind::shin, 0},
                                           {PartKind::shin, 1},
                                           {PartKind::foot, 0},
                                           {PartKind::foot, 1},
                                           {PartKind::upper_arm, 0},
                                           {PartKind::upper_arm, 1},
                                           {PartKind::forearm, 0},
                                           {PartKind::forearm, 1},
                                           {PartKind::hand, 0},
                                           {PartKind::hand, 1}}};
constexpr int kPartCount = kBodyParts.size();

/// By `PartKind`: where its parts begin in `kBodyParts`.
constexpr auto kFirstOfKind = [] {
    std::array<int, static_cast<std::size_t>(PartKind::tail) + 1> first{};
    first.fill(kPartCount);
    for (int i = kPartCount; i-- > 0;) first[static_cast<std::size_t>(kBodyParts[i].kind)] = i;
    return first;
}();

/// Its place in `kBodyParts`; `kPartCount` for one that has no shape.
[[nodiscard]] constexpr int index_of(Part part) {
    const int index = kFirstOfKind[static_cast<std::size_t>(part.kind)] + std::max(part.side, 0);
    return index < kPartCount && kBodyParts[index] == part ? index : kPartCount;
}

/// Such as "left_hand" or "head".
[[nodiscard]] std::string part_name(Part part);

/// Skin that moves nearly as one piece, kept as the points that can be its lowest.
struct SkinPatch {
    SkinPoint centre;
    double radius = 0;  ///< Metres.
    int half = 0;       ///< 0 or 1: the end of its part that it is nearer to.
    std::vector<SkinPoint> points;
};

/// A light stand-in for the skin of one part.
struct PartShape {
    int joint = kNoJoint;  ///< kNoJoint when the character has no such part.
    Vec3 centre{0};        ///< In that joint's space,
    double radius = 0;     ///< and the metres from there that hold all of it, however it bends.
    std::vector<SkinPatch> patches;
    std::vector<int> skin_joints;   ///< Those that move its patches.
    Solid solid;                    ///< The trunk's takes in the hips, which have none.
    std::vector<SkinPoint> probes;  ///< Spread over a hand, a forearm or a shin, to test it against solids.

    [[nodiscard]] bool exists() const { return joint != kNoJoint; }
};

/// The body without its props, hair, cape or skirt.
struct BodyShape {
    std::array<PartShape, kPartCount> parts;
    bool from_skin = false;  ///< Otherwise it is guessed from the skeleton's proportions.
    double scale = 1;        ///< What a length written for the standard height is multiplied by.

    [[nodiscard]] RIGBAKE_ALWAYS_INLINE const PartShape& operator[](Part part) const {
        return parts.at(index_of(part));
    }
};

/// The points that can be a part's lowest, and its probes, which lie between them.
[[nodiscard]] std::vector<SkinPoint> surface_points(const PartShape& part);

/// Fitted when first asked for, once a character. One with no hips and legs has no parts.
[[nodiscard]] const BodyShape& shape_of(const Character& character);

}  // namespace rigbake
