#include "rigbake/retarget/anatomy.hpp"

#include "rigbake/body/hand.hpp"
#include "rigbake/body/limb.hpp"
#include "rigbake/retarget/leg_fold.hpp"

namespace rigbake {
namespace {

constexpr std::size_t kThumb = 0;

/// +Y along `along`, and +X as near to `across` as it can be.
Quat axes_along(const Vec3& along, const Vec3& across) {
    const Vec3 y = unit_or(along, kUp);
    const Vec3 x = unit_or(reject(across, y), any_perpendicular(y));
    return glm::quat_cast(Mat3(x, y, glm::cross(x, y)));
}

struct Reader {
    const Character& character;
    Anatomy anatomy;

    [[nodiscard]] Vec3 at(int joint) const { return character.rest[joint].position; }
    [[nodiscard]] Quat rotation(int joint) const { return orientation(character.rest[joint].basis); }
    [[nodiscard]] Quat axes(int joint) const { return rotation(joint) * anatomy[joint]; }
    void set(int joint, const Quat& world_axes) {
        if (joint != kNoJoint) anatomy[joint] = glm::conjugate(rotation(joint)) * world_axes;
    }
};

/// In a pose that is not neutral, a trunk whose joints have an axis along each bone shows its upright by those axes.
void read_trunk(Reader& reader) {
    const Character& character = reader.character;
    const Rig& rig = character.rig;
    std::vector<int> trunk{rig.hips};
    trunk.insert(trunk.end(), rig.spine.begin(), rig.spine.end());
    trunk.insert(trunk.end(), rig.neck.begin(), rig.neck.end());
    trunk.push_back(rig.head);
    std::erase(trunk, kNoJoint);
    for (const int joint : trunk) reader.set(joint, yaw_rotation(heading_of(character.forward)));
    if (character.rest_is_neutral) return;
    for (std::size_t i = 1; i + 1 < trunk.size(); ++i) {
        const Vec3 bone = glm::conjugate(reader.rotation(trunk[i])) * (reader.at(trunk[i + 1]) - reader.at(trunk[i]));
        if (angle_between(bone, nearest_quarter_turns(reader.anatomy[trunk[i]]) * kUp) > 25 * kDegree) return;
    }
    for (const int joint : trunk) reader.anatomy[joint] = nearest_quarter_turns(reader.anatomy[joint]);
}

/// A forearm with no hand ends where its fingers start. With none of those either it is taken to be straight at rest.
Vec3 handless_bone(const Reader& reader, int lower, const Vec3& upper_bone) {
    Vec3 sum(0);
    for (const int child : children_of(reader.character.skeleton, lower)) {
        const Vec3 offset = reader.at(child) - reader.at(lower);
        if (glm::length(offset) > glm::length(upper_bone) / 3) sum += offset;
    }
    return unit_or(sum, upper_bone);
}

void read_limb(Reader& reader, const Clip& clip, int upper, int lower, int end, const Vec3& bend_direction) {
    const Character& character = reader.character;
    const Vec3 first = reader.at(lower) - reader.at(upper);
    const Vec3 second = end != kNoJoint ? reader.at(end) - reader.at(lower) : handless_bone(reader, lower, first);
    Vec3 hinge = glm::cross(bend_direction, unit_or(first, kUp));
    if (end != kNoJoint && !character.rest_is_neutral) {
        hinge = reader.rotation(upper) *
                make_limb(character.skeleton, clip, character.rest, upper, lower, end, bend_direction).hinge;
    } else {
        // A modelled bend of a few degrees may point anywhere; a clear one shows the hinge.
        Vec3 shown = glm::cross(unit_or(first, kUp), unit_or(second, kUp));
        // A joint that was put on the wrong side of a straight limb does not make that limb face backwards.
        if (angle_between(shown, hinge) > 120 * kDegree && angle_between(first, second) <= kLeastStance) shown = -shown;
        hinge = blend(hinge, unit_or(shown, hinge), smooth_step((angle_between(first, second) / kDegree - 12) / 15));
    }
    const Quat upper_axes = axes_along(first, hinge);
    reader.set(upper, upper_axes);
    reader.set(lower, shortest_arc(first, second) * upper_axes);
}

void read_hand(Reader& reader, const Side& side, bool by_fingers) {
    Quat palm = reader.axes(side.lower_arm);
    if (const auto knuckles = by_fingers ? knuckles_of(side) : std::nullopt) {
        const Vec3 index = reader.at((*knuckles)[0]);
        const Vec3 outer = reader.at((*knuckles)[1]);
        palm = axes_along((index + outer) / 2.0 - reader.at(side.hand), index - outer);
    }
    reader.set(side.hand, palm);
    for (std::size_t f = 0; f < side.fingers.size(); ++f) {
        const std::vector<int>& finger = side.fingers[f];
        Quat axes = palm;
        for (std::size_t i = 0; i < finger.size(); ++i) {
            // Fingers rest straight or curled; thumbs differ too much in build for their directions to be compared.
            if (by_fingers && f != kThumb && i + 1 < finger.size())
                axes = shortest_arc(axes * kUp, reader.at(finger[i + 1]) - reader.at(finger[i])) * axes;
            reader.set(finger[i], axes);
        }
    }
}

}  // namespace

bool has_knuckles(const Rig& rig) {
    return std::all_of(rig.sides.begin(), rig.sides.end(),
                       [](const Side& side) { return side.has_arm() && knuckles_of(side); });
}

double facing_of(const Character& character) {
    const double heading = heading_of(character.forward);
    const double nearest = std::round(heading / (kPi / 2)) * kPi / 2;
    return character.rest_is_neutral && std::abs(heading - nearest) > 5 * kDegree ? heading : nearest;
}

Anatomy read_anatomy(const Character& character, const Clip& clip, const std::vector<FootShape>& feet,
                     bool by_fingers) {
    const Rig& rig = character.rig;
    Reader reader{character, Anatomy(character.skeleton.joints.size(), kNoRotation)};
    read_trunk(reader);
    if (rig.head != kNoJoint) reader.set(rig.jaw, reader.axes(rig.head));
    const Quat chest = reader.axes(rig.spine.empty() ? rig.hips : rig.spine.back());
    for (std::size_t s = 0; s < rig.sides.size(); ++s) {
        const Side& side = rig.sides[s];
        read_limb(reader, clip, side.upper_leg, side.lower_leg, side.foot, character.forward);
        if (has_bent_stance(character)) {
            // Its stance counts as a straight leg.
            const Quat leg =
                axes_along(reader.at(side.foot) - reader.at(side.upper_leg), glm::cross(kUp, character.forward));
            reader.set(side.upper_leg, leg);
            reader.set(side.lower_leg, leg);
        }
        reader.anatomy[side.foot] = feet[s].foot_to_sole;
        if (side.toes != kNoJoint) reader.anatomy[side.toes] = feet[s].toes_to_sole;
        reader.set(side.shoulder, chest);
        if (rig.head != kNoJoint) reader.set(side.eye, reader.axes(rig.head));
        if (side.upper_arm == kNoJoint || side.lower_arm == kNoJoint) continue;
        read_limb(reader, clip, side.upper_arm, side.lower_arm, side.hand, -character.forward);
        if (side.hand != kNoJoint) read_hand(reader, side, by_fingers);
    }
    return reader.anatomy;
}

Quat nearest_quarter_turns(const Quat& rotation) {
    const auto snap = [](const Vec3& v) {
        const Vec3 size = glm::abs(v);
        const int axis = size.x >= std::max(size.y, size.z) ? 0 : (size.y >= size.z ? 1 : 2);
        Vec3 result(0);
        result[axis] = v[axis] < 0 ? -1 : 1;
        return result;
    };
    const Vec3 up = snap(rotation * kUp);
    return axes_along(up, snap(reject(rotation * kLeft, up)));
}

}  // namespace rigbake
