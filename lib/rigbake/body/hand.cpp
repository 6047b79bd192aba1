#include "rigbake/body/hand.hpp"

namespace rigbake {

std::optional<std::array<int, 2>> knuckles_of(const Side& side) {
    constexpr std::size_t kIndexFinger = 1;
    for (std::size_t outer = side.fingers.size() - 1; outer > kIndexFinger; --outer) {
        if (!side.fingers[kIndexFinger].empty() && !side.fingers[outer].empty())
            return std::array{side.fingers[kIndexFinger][0], side.fingers[outer][0]};
    }
    return std::nullopt;
}

Vec3 palm_normal(const Character& character, int side) {
    const Side& arm = character.rig.sides.at(side);
    const auto at = [&](int joint) { return character.rest[joint].position; };
    const double outwards = side == 0 ? 1 : -1;
    const Vec3 usual =
        shortest_arc(glm::cross(kUp, character.forward) * outwards, at(arm.hand) - at(arm.lower_arm)) * -kUp;
    const std::optional<std::array<int, 2>> knuckles = knuckles_of(arm);
    if (!knuckles) return usual;
    const Vec3 index = at((*knuckles)[0]);
    const Vec3 outer = at((*knuckles)[1]);
    return unit_or(glm::cross((index + outer) / 2.0 - at(arm.hand), index - outer) * outwards, usual);
}

}  // namespace rigbake
