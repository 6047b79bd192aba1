#include "rigbake/body/shape/shape_surface.hpp"

#include <glm/common.hpp>

#include "rigbake/base/text.hpp"
#include "rigbake/body/standing.hpp"

namespace rigbake {
namespace {

constexpr int kNotBody = kPartCount;

/// What is worn or held, by the words that riggers use for it.
bool is_named_accessory(const std::string& name) {
    constexpr std::array kPatterns{"*hair*",   "*ponytail*", "*braid*",  "*cape*",  "*cloak*",
                                   "*skirt*",  "*scarf*",    "*weapon*", "*sword*", "*shield*",
                                   "*quiver*", "*handslot*", "*prop",    "*prop?",  "*prop_*"};
    const std::string lower = lower_case(name);
    return std::any_of(kPatterns.begin(), kPatterns.end(),
                       [&](const char* pattern) { return matches_pattern(pattern, lower); });
}

/// What each joint's skin is.
struct JointParts {
    std::vector<int> part;
    /// kNoJoint for the joints of the body itself. Any other has the top of its branch: a jaw, a lock of hair, a sword.
    std::vector<int> branch;
};

/// Whether a joint lies on a part's bone, as a limb's twist joints do, and the joint at the crown of a head.
bool is_on_bone(const Character& character, int joint, Part part) {
    constexpr double kOffBone = 0.15;  // Of the bone's length.
    const auto [from, to] = part_joints(character.rig, part);
    if (part.kind == PartKind::head && character.skeleton[joint].parent == from && character.skeleton[joint].is_bone) {
        constexpr double kOffUpright = 20 * kDegree;
        const Vec3 offset = character.rest[joint].position - character.rest[from].position;
        return offset.y > 0 && angle_between(offset, kUp) < kOffUpright;
    }
    // With no hand, the fingers are the end of the forearm.
    if (part.kind == PartKind::forearm && to == kNoJoint) return character.skeleton[joint].is_bone;
    if (part.side == kNoSide || to == kNoJoint || part.kind == PartKind::foot) return false;
    const Vec3 bone = character.rest[to].position - character.rest[from].position;
    const Vec3 offset = character.rest[joint].position - character.rest[from].position;
    return character.skeleton[joint].is_bone &&
           glm::length(reject(offset, unit_or(bone, kUp))) < kOffBone * glm::length(bone);
}

JointParts divide_joints(const Character& character) {
    const Skeleton& skeleton = character.skeleton;
    const Rig& rig = character.rig;
    std::vector<int> named(skeleton.size(), kNotBody);
    const auto name = [&](const std::vector<int>& joints, Part part) {
        for (const int joint : joints) {
            if (joint != kNoJoint) named[joint] = index_of(part);
        }
    };
    name(rig.spine, {PartKind::trunk});
    name(rig.neck, {PartKind::trunk});
    for (int s = 0; s < 2; ++s) {
        name({rig.sides[s].shoulder}, {PartKind::trunk});
        name({rig.sides[s].toes}, {PartKind::foot, s});
        for (const std::vector<int>& finger : rig.sides[s].fingers) name(finger, {PartKind::hand, s});
    }
    for (const Part part : kBodyParts) {
        if (part.kind != PartKind::trunk) name({part_joints(rig, part)[0]}, part);
    }
    std::vector<bool> leads_to_role(skeleton.size(), false);
    for (int j = skeleton.size(); j-- > 0;) {
        leads_to_role[j] = leads_to_role[j] || named[j] != kNotBody;
        if (leads_to_role[j] && skeleton[j].parent != kNoJoint) leads_to_role[skeleton[j].parent] = true;
    }
    JointParts result{named, std::vector<int>(skeleton.size(), kNoJoint)};
    for (int j = 0; j < skeleton.size(); ++j) {
        const int parent = skeleton[j].parent;
        if (named[j] != kNotBody || parent == kNoJoint) continue;
        result.part[j] = result.part[parent];
        if (leads_to_role[j] || result.part[j] == kNotBody) continue;
        if (is_named_accessory(skeleton[j].name) || (!rig.tail.empty() && j == rig.tail.front())) {
            result.part[j] = kNotBody;
        } else if (result.branch[parent] != kNoJoint) {
            result.branch[j] = result.branch[parent];
        } else if (!is_on_bone(character, j, kBodyParts.at(result.part[j]))) {
            result.branch[j] = j;
        }
    }
    return result;
}

SkinPoint skin_point(const Mesh& mesh, std::size_t vertex) {
    SkinPoint point;
    if (mesh.bones.empty()) {
        point.ties[0] = {mesh.joint, 1, mesh.positions[vertex]};
        return point;
    }
    const std::vector<Influence>& influences = mesh.influences[vertex];
    const std::size_t count = std::min(influences.size(), point.ties.size());
    float sum = 0;
    for (std::size_t i = 0; i < count; ++i) sum += influences[i].weight;
    for (std::size_t i = 0; i < count; ++i) {
        const SkinBone& bone = mesh.bones[influences[i].bone];
        point.ties[i] = {bone.joint, influences[i].weight / sum, bone.inverse_bind * Vec3(mesh.positions[vertex])};
    }
    return point;
}

/// The part that has most of a point's weight.
int heaviest_part(const SkinPoint& point, const JointParts& joints) {
    std::array<float, kPartCount + 1> shares{};
    for (const SkinPoint::Tie& tie : point.ties) {
        if (tie.weight > 0) shares.at(tie.joint == kNoJoint ? kNotBody : joints.part[tie.joint]) += tie.weight;
    }
    return static_cast<int>(std::max_element(shares.begin(), shares.end()) - shares.begin());
}

struct SkinBox {
    Vec3 low{HUGE_VAL};
    Vec3 high{-HUGE_VAL};

    void add(const Vec3& point) {
        low = glm::min(low, point);
        high = glm::max(high, point);
    }
    [[nodiscard]] double size() const { return low.x > high.x ? 0 : glm::distance(low, high); }
};

/// Takes out each branch whose skin stands well clear of its part's own. A face or a helmet does not.
void drop_accessories(const Character& character, const JointParts& joints, BodySurface& surface) {
    constexpr double kStandsClear = 0.25;  // Of the part's size.
    constexpr double kLeastCore = 0.2;     // In legs: a part whose own skin is smaller is made of its branches.
    const auto group_of = [](int part) {
        return part == index_of({PartKind::hips}) ? index_of({PartKind::trunk}) : part;
    };
    const auto branch_of = [&](std::size_t v) {
        const int joint = surface.points[v].ties[0].joint;
        return joint == kNoJoint ? kNoJoint : joints.branch[joint];
    };
    std::array<SkinBox, kPartCount + 1> cores;
    std::vector<SkinBox> branches(character.skeleton.size());
    for (std::size_t v = 0; v < surface.parts.size(); ++v) {
        if (surface.parts[v] == kNotBody) continue;
        (branch_of(v) == kNoJoint ? cores.at(group_of(surface.parts[v])) : branches[branch_of(v)])
            .add(surface.positions[v]);
    }
    for (std::size_t v = 0; v < surface.parts.size(); ++v) {
        if (surface.parts[v] == kNotBody || branch_of(v) == kNoJoint) continue;
        const Part part = kBodyParts.at(surface.parts[v]);
        const SkinBox& core = cores.at(group_of(surface.parts[v]));
        const SkinBox& branch = branches[branch_of(v)];
        bool clear = false;
        if (core.size() > (part.side == kNoSide ? kLeastCore * character.leg_length : 0)) {
            const Vec3 beyond = glm::max(core.low - branch.low, branch.high - core.high);
            clear = std::max({beyond.x, beyond.y, beyond.z}) > kStandsClear * core.size();
        } else if (part.kind == PartKind::hand) {
            // Among rigid parts, what is longer than the arm is held in the hand.
            const Side& side = character.rig.sides.at(part.side);
            clear = side.has_arm() && branch.size() > glm::distance(character.rest[side.upper_arm].position,
                                                                    character.rest[side.hand].position);
        }
        if (clear) surface.parts[v] = kNotBody;
    }
}

/// Half the width and half the depth of a ring, in legs, and how far along its part it is.
struct MannequinRing {
    double along = 0;
    double width = 0;
    double depth = 0;
};

/// From adult body measurements, a little on the slim side so that a guess invents no collision.
std::vector<MannequinRing> mannequin_rings(PartKind kind) {
    switch (kind) {
        case PartKind::hips: return {{-0.16, 0.09, 0.07}, {-0.05, 0.17, 0.12}, {0.2, 0.16, 0.115}};
        case PartKind::trunk: return {{0.2, 0.16, 0.115}, {0.4, 0.15, 0.11}, {0.7, 0.165, 0.125}, {1, 0.13, 0.07}};
        case PartKind::head: return {{-0.2, 0.045, 0.05}, {0.2, 0.08, 0.1}, {0.7, 0.08, 0.1}, {1, 0.04, 0.05}};
        case PartKind::thigh: return {{0, 0.085, 0.09}, {0.5, 0.075, 0.08}, {1, 0.055, 0.06}};
        case PartKind::shin: return {{0, 0.055, 0.06}, {0.35, 0.055, 0.06}, {1, 0.035, 0.04}};
        case PartKind::foot: return {{-0.25, 0.035, 0.05}, {0.4, 0.045, 0.04}, {1, 0.04, 0.015}};
        case PartKind::upper_arm: return {{0, 0.05, 0.05}, {1, 0.04, 0.04}};
        case PartKind::forearm: return {{0, 0.04, 0.04}, {0.3, 0.042, 0.042}, {1, 0.025, 0.03}};
        default: return {{0, 0.02, 0.03}, {0.5, 0.018, 0.045}, {1, 0.01, 0.025}};
    }
}

/// From a part's joint to its far end.
Vec3 part_line(const Character& character, Part part) {
    constexpr double kEndLength = 0.19;  // Of a head, a hand and a foot, in legs.
    const Rig& rig = character.rig;
    const auto at = [&](int joint) { return character.rest[joint].position; };
    const Vec3 hips = middle_of(character.rest, rig, &Side::upper_leg);
    const int top = rig.quadruped || rig.neck.empty() ? kNoJoint : rig.neck.front();
    const Vec3 chest = top != kNoJoint        ? at(top)
                       : rig.has_upper_arms() ? middle_of(character.rest, rig, &Side::upper_arm)
                       : rig.head != kNoJoint ? at(rig.head)
                                              : hips + kUp * (character.leg_length / 2);
    const auto [from, to] = part_joints(rig, part);
    const double end_length = kEndLength * character.leg_length;
    if (part.kind == PartKind::hips || part.kind == PartKind::trunk) return chest - hips;
    if (part.kind == PartKind::head)
        return unit_or(character.rest_is_neutral && !rig.quadruped ? kUp : chest - hips, kUp) * end_length;
    if (part.kind == PartKind::foot)
        return unit_or(to == kNoJoint ? character.forward : at(to) - at(from), character.forward) * end_length;
    if (to != kNoJoint) return at(to) - at(from);
    const int above = character.skeleton[from].parent;
    const int elbow = rig.sides.at(part.side).lower_arm;
    const int before = part.kind == PartKind::hand && elbow != kNoJoint ? elbow : above;
    return unit_or(before == kNoJoint ? -kUp : at(from) - at(before), -kUp) * end_length;
}

/// The trunk's joint that is nearest below a point.
int trunk_joint_at(const Character& character, const Vec3& point, const Vec3& up) {
    int joint = character.rig.hips;
    for (const int next : character.rig.spine)
        joint = glm::dot(point - character.rest[next].position, up) > 0 ? next : joint;
    return joint;
}

}  // namespace

std::array<int, 2> part_joints(const Rig& rig, Part part) {
    const Side& side = rig.sides.at(part.side == kNoSide ? 0 : part.side);
    switch (part.kind) {
        case PartKind::hips: return {rig.hips, kNoJoint};
        case PartKind::trunk: return {rig.spine.empty() ? rig.hips : rig.spine[rig.spine.size() / 2], kNoJoint};
        case PartKind::head: return {rig.head, kNoJoint};
        case PartKind::thigh: return {side.upper_leg, side.lower_leg};
        case PartKind::shin: return {side.lower_leg, side.foot};
        case PartKind::foot: return {side.foot, side.toes};
        case PartKind::upper_arm: return {side.upper_arm, side.lower_arm};
        case PartKind::forearm: return {side.lower_arm, side.hand};
        case PartKind::hand: return {side.hand, kNoJoint};
        default: return {kNoJoint, kNoJoint};
    }
}

double hem_height(const Character& character) {
    constexpr double kKneecapLegs = 0.1;
    // Over legs that are stubs, such skin is the belly.
    if (!character.rig.has_legs() || character.rig.quadruped || has_stubs(character)) return -HUGE_VAL;
    return middle_of(character.rest, character.rig, &Side::lower_leg).y - kKneecapLegs * character.leg_length;
}

Mat3 part_axes(const Character& character, Part part) {
    const Vec3 along = unit_or(part_line(character, part), kUp);
    const Vec3 left = glm::cross(kUp, character.forward);
    const bool arm = part.kind == PartKind::upper_arm || part.kind == PartKind::forearm || part.kind == PartKind::hand;
    const Vec3 front =
        unit_or(arm ? reject(character.forward, along) : glm::cross(left, along), any_perpendicular(along));
    return {glm::cross(along, front), along, front};
}

BodySurface skin_surface(const Character& character) {
    const JointParts joints = divide_joints(character);
    BodySurface surface;
    std::size_t vertices = 0;
    std::size_t corners = 0;
    for (const Mesh& mesh : character.skin->meshes) {
        vertices += mesh.positions.size();
        corners += mesh.corners.size();
    }
    surface.positions.reserve(vertices);
    surface.points.reserve(vertices);
    surface.parts.reserve(vertices);
    surface.triangles.reserve(corners / 3);
    for (const Mesh& mesh : character.skin->meshes) {
        if (mesh.bones.empty() ? mesh.joint == kNoJoint : mesh.influences.size() != mesh.positions.size()) continue;
        const int first = static_cast<int>(surface.points.size());
        for (std::size_t v = 0; v < mesh.positions.size(); ++v) {
            const Vec3 position = posed_vertex(mesh, v, character.rest);
            surface.positions.push_back(position);
            surface.points.push_back(skin_point(mesh, v));
            surface.parts.push_back(
                std::isfinite(glm::dot(position, position)) ? heaviest_part(surface.points.back(), joints) : kNotBody);
        }
        const auto corner = [&](std::size_t i) { return first + static_cast<int>(mesh.corners[i]); };
        for (std::size_t i = 0; i + 2 < mesh.corners.size(); i += 3)
            surface.triangles.push_back({corner(i), corner(i + 1), corner(i + 2)});
    }
    drop_accessories(character, joints, surface);
    return surface;
}

BodySurface guessed_surface(const Character& character) {
    constexpr int kRound = 12;
    BodySurface surface;
    for (const Part part : kBodyParts) {
        const int joint = part_joints(character.rig, part)[0];
        if (joint == kNoJoint) continue;
        const bool trunk = part.kind == PartKind::hips || part.kind == PartKind::trunk;
        const Vec3 start =
            trunk ? middle_of(character.rest, character.rig, &Side::upper_leg) : character.rest[joint].position;
        const Vec3 line = part_line(character, part);
        const Mat3 axes = part_axes(character, part);
        const int first = static_cast<int>(surface.points.size());
        for (const MannequinRing& ring : mannequin_rings(part.kind)) {
            const Vec3 middle = start + line * ring.along;
            const int carrier = trunk ? trunk_joint_at(character, middle, line) : joint;
            const int base = static_cast<int>(surface.points.size());
            for (int i = 0; i < kRound; ++i) {
                const SinCos round = sin_cos(2 * kPi * i / kRound);
                const Vec3 position =
                    middle + axes * Vec3(ring.width * round.sin, 0, ring.depth * round.cos) * character.leg_length;
                surface.positions.push_back(position);
                surface.points.emplace_back().ties[0] = {carrier, 1, inverse(character.rest[carrier]) * position};
                surface.parts.push_back(index_of(part));
                if (base == first) continue;
                const int next = base + (i + 1) % kRound;
                surface.triangles.push_back({base + i, next, next - kRound});
                surface.triangles.push_back({base + i, next - kRound, base + i - kRound});
            }
        }
    }
    return surface;
}

}  // namespace rigbake
