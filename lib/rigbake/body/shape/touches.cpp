#include "rigbake/body/shape/touches.hpp"

namespace rigbake {

const std::vector<PartPair>& self_pairs() {
    static const std::vector<PartPair> pairs = [] {
        std::vector<PartPair> list{{{PartKind::hand, 0}, {PartKind::hand, 1}}};
        for (const int side : {0, 1}) {
            const int across = 1 - side;
            for (const PartKind kind : {PartKind::hand, PartKind::forearm}) {
                for (const Part other : {Part{PartKind::trunk}, Part{PartKind::head}, Part{PartKind::thigh, side},
                                         Part{PartKind::thigh, across}, Part{PartKind::forearm, across}})
                    list.push_back({{kind, side}, other});
            }
            for (const Part other :
                 {Part{PartKind::upper_arm, across}, Part{PartKind::shin, side}, Part{PartKind::shin, across}})
                list.push_back({{PartKind::hand, side}, other});
            for (const PartKind kind : {PartKind::thigh, PartKind::shin})
                list.push_back({{PartKind::shin, side}, {kind, across}});
        }
        return list;
    }();
    return pairs;
}

Mat3 chest_axes(const Character& character, ShapePose& pose) {
    const int chest = character.rig.spine.empty() ? character.rig.hips : character.rig.spine.back();
    const Mat3 turned = pose.world(chest).basis * inverse(character.rest[chest]).basis;
    const Vec3 up = unit_or(turned * kUp, kUp);
    const Vec3 front = unit_or(reject(turned * character.forward, up), any_perpendicular(up));
    return {glm::cross(up, front), up, front};
}

Vec3 point_at_place(const Solid& solid, const Vec3& place, double standoff) {
    const Vec3 surface = gap_to(solid, place * solid.half_size).surface;
    return surface +
           unit_or(surface - kUp * std::clamp(surface.y, -solid.half_line, solid.half_line), kForward) * standoff;
}

}  // namespace rigbake
