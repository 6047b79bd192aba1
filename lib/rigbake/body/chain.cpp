#include "rigbake/body/chain.hpp"

namespace rigbake {
namespace {

/// A joint inside a limb that is bent less than this at rest only spreads twist.
constexpr double kLeastFold = 12 * kDegree;
/// Nor does a limb fold at a joint that is within this share of its length from the next.
constexpr double kShortestSegment = 0.08;

/// Appends the joints between two of a limb's roles at which it folds, then the second of them.
void append_segments(const Character& character, int from, int to, double limb_length, std::vector<int>& joints) {
    const auto at = [&](int joint) { return character.rest[joint].position; };
    if (is_ancestor(character.skeleton, from, to)) {
        for (const int joint : joints_between(character.skeleton, from, to)) {
            const Vec3 before = at(joint) - at(joints.back());
            const Vec3 after = at(to) - at(joint);
            if (std::min(glm::length(before), glm::length(after)) < kShortestSegment * limb_length) continue;
            // A horse's front leg is straight at rest, and has no twist joints.
            if (character.rig.quadruped || angle_between(before, after) > kLeastFold) joints.push_back(joint);
        }
    }
    joints.push_back(to);
}

/// An arm whose fingers hang straight from the forearm ends where the farthest of them starts.
std::optional<Chain> handless_arm(const Character& character, int s) {
    const Side& side = character.rig.sides.at(s);
    if (side.hand != kNoJoint || std::min(side.upper_arm, side.lower_arm) == kNoJoint) return std::nullopt;
    const auto from_elbow = [&](int joint) {
        return glm::distance(character.rest[joint].position, character.rest[side.lower_arm].position);
    };
    const std::vector<int> children = children_of(character.skeleton, side.lower_arm);
    const auto tip = std::ranges::max_element(children, {}, from_elbow);
    if (tip == children.end() || from_elbow(*tip) < from_elbow(side.upper_arm) / 3) return std::nullopt;
    return Chain{ChainKind::arm, {PartKind::hand, s}, {side.upper_arm, side.lower_arm, *tip}, side.lower_arm,
                 kNoJoint,       -character.forward};
}

}  // namespace

std::optional<Chain> limb_chain(const Character& character, Part end) {
    if (end.side == kNoSide) return std::nullopt;
    const Side& side = character.rig.sides.at(end.side);
    const bool hind = end.kind == PartKind::foot;
    if (hind ? !side.has_leg() : (end.kind != PartKind::hand || !side.has_arm())) return std::nullopt;
    const auto [upper, middle, last] = hind ? std::array{side.upper_leg, side.lower_leg, side.foot}
                                            : std::array{side.upper_arm, side.lower_arm, side.hand};
    const std::vector<int>& finger = side.fingers[kMiddleFinger];
    const int front_toes = character.rig.quadruped && !finger.empty() ? finger[0] : kNoJoint;
    Chain chain{hind || character.rig.quadruped ? ChainKind::leg : ChainKind::arm,
                end,
                {upper},
                middle,
                hind ? side.toes : front_toes,
                hind ? character.forward : -character.forward};
    const double length = glm::distance(character.rest[upper].position, character.rest[last].position);
    append_segments(character, upper, middle, length, chain.joints);
    append_segments(character, middle, last, length, chain.joints);
    return chain;
}

std::vector<Chain> chains_of(const Character& character) {
    std::vector<Chain> chains;
    for (const PartKind kind : {PartKind::foot, PartKind::hand}) {
        for (const int side : {0, 1}) {
            std::optional<Chain> limb = limb_chain(character, {kind, side});
            if (!limb && kind == PartKind::hand) limb = handless_arm(character, side);
            if (limb) chains.push_back(std::move(*limb));
        }
    }
    const Rig& rig = character.rig;
    std::vector<int> neck = rig.neck;
    if (rig.head != kNoJoint) neck.push_back(rig.head);
    if (!rig.spine.empty()) chains.push_back({ChainKind::spine, {PartKind::trunk}, rig.spine});
    if (!neck.empty()) chains.push_back({ChainKind::neck, {PartKind::head}, neck});
    if (!rig.tail.empty()) chains.push_back({ChainKind::tail, {PartKind::tail}, rig.tail});
    return chains;
}

std::vector<Chain> legs_of(const Character& character) {
    std::vector<Chain> legs = chains_of(character);
    std::erase_if(legs, [&](const Chain& chain) { return chain.kind != ChainKind::leg || !character.rig.has_legs(); });
    return legs;
}

}  // namespace rigbake
