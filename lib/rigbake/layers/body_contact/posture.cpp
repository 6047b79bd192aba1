#include "rigbake/layers/body_contact/posture.hpp"

#include "rigbake/body/body_joint.hpp"
#include "rigbake/body/limb.hpp"

namespace rigbake {
namespace {

constexpr int kHipsLink = 1;

}  // namespace

int Poser::add_link(const Link& link) {
    links_.push_back(link);
    link_of_[link.joint] = static_cast<int>(links_.size()) - 1;
    return link_of_[link.joint];
}

Poser::Poser(const Character& character, const Clip& clip)
    : character_(character), pose_(character, clip), links_(1), link_of_(character.skeleton.size(), 0) {
    const Skeleton& skeleton = character.skeleton;
    const Rig& rig = character.rig;
    const auto link_above = [&](int joint) {
        while (joint != kNoJoint && link_of_[joint] == 0) joint = skeleton[joint].parent;
        return joint == kNoJoint ? kHipsLink : link_of_[joint];
    };
    add_link({LinkKind::turn, body_joint(character), 0, Posture::kHips});
    std::vector<int> neck = rig.neck;
    if (rig.head != kNoJoint) neck.push_back(rig.head);
    for (auto [joints, value] : {std::pair{rig.spine, Posture::kSpine}, {neck, Posture::kNeck}}) {
        // Some rigs hang the legs from the first joint of the spine, and some the arms from the neck.
        const int limb_root = value == Posture::kSpine ? rig.sides[0].upper_leg : rig.sides[0].upper_arm;
        std::erase_if(joints, [&](int joint) {
            return link_of_[joint] != 0 || (limb_root != kNoJoint && is_ancestor(skeleton, joint, limb_root));
        });
        for (const int joint : joints)
            add_link({LinkKind::turn, joint, link_above(joint), value, 1.0 / static_cast<double>(joints.size())});
    }
    for (int k = 0; k < std::ssize(kLimbEnds); ++k) {
        const std::optional<Chain> chain = limb_chain(character, kLimbEnds.at(k));
        if (!chain) continue;
        const Limb& limb = limbs_.at(k).emplace(limb_of(character, clip, *chain));
        const int upper = add_link({LinkKind::turn, limb.upper, link_above(limb.upper), k * Posture::kPerLimb});
        const int lower = add_link({LinkKind::hinge, limb.lower, upper, k * Posture::kPerLimb + 3});
        add_link({LinkKind::end, limb.end, lower, k});
    }
    for (int j = 0; j < skeleton.size(); ++j) {
        if (link_of_[j] == 0 && skeleton[j].parent != kNoJoint) link_of_[j] = link_of_[skeleton[j].parent];
    }
    motions_.resize(links_.size());
}

void Poser::seek(int frame) {
    pose_.seek(frame);
    for (std::size_t i = kHipsLink; i < links_.size(); ++i) {
        Link& link = links_[i];
        link.pivot = pose_.animated_position(link.joint);
        link.animated = pose_.animated_rotation(link.joint);
        if (link.kind != LinkKind::end) continue;
        // A limb that is nearly straight does not show which way it bends: there its usual hinge decides.
        constexpr double kUsualHinge = 0.2;
        Link& lower = links_[link.parent];
        const Link& upper = links_[lower.parent];
        const Vec3 first = unit_or(lower.pivot - upper.pivot, kUp);
        const Vec3 second = unit_or(link.pivot - lower.pivot, kUp);
        const Vec3 shown = glm::cross(first, second);
        const Vec3 usual = upper.animated * unit_or(limbs_.at(link.value).value_or(Limb()).hinge, kLeft);
        lower.axis = unit_or(shown + usual * (kUsualHinge * (1 - smooth_step(2 * glm::length(shown)))), usual);
        bends_.at(link.value) = arc_tangent(glm::dot(shown, lower.axis), glm::dot(first, second));
    }
}

void Poser::set(const Posture& posture) {
    posture_ = posture;
    for (std::size_t i = kHipsLink; i < links_.size(); ++i) {
        Link& link = links_[i];
        const Quat& above = links_[link.parent].turned;
        if (link.kind == LinkKind::end) {
            link.turned = blend(above, kNoRotation, posture.keeps.at(link.value));
        } else {
            const Vec3 turn = link.kind == LinkKind::hinge
                                  ? link.axis * posture.values.at(link.value)
                                  : links_[kHipsLink].animated * (posture.turn(link.value) * link.share);
            link.turned = turn == Vec3(0) ? above : above * from_axis_angle(turn);
        }
        const Vec3 lift = kUp * (i == kHipsLink ? posture.values[Posture::kLift] : 0);
        const Mat3 basis = glm::mat3_cast(link.turned);
        motions_[i] = {basis, motions_[link.parent] * link.pivot + lift - basis * link.pivot};
    }
    pose_.displace(link_of_, motions_);
}

void Poser::add_slopes(int joint, Vec3 point, const Vec3& direction, bool limb_only, Unknowns& slopes) const {
    for (int i = link_of_[joint]; i != 0; i = links_[i].parent) {
        const Link& link = links_[i];
        if (limb_only && link.value >= Posture::kNeck) return;
        const Vec3 pivot = motions_[i] * link.pivot;
        if (link.kind == LinkKind::end) {
            point = blend(point, pivot, posture_.keeps.at(link.value));
            continue;
        }
        // A turn that is already made carries the axes of a further one half way with it.
        const Quat axes =
            link.kind == LinkKind::hinge ? link.turned : glm::normalize(links_[link.parent].turned + link.turned);
        const Vec3 torque = glm::conjugate(axes) * glm::cross(point - pivot, direction);
        if (link.kind == LinkKind::hinge) {
            slopes.at(link.value) += glm::dot(torque, link.axis);
        } else {
            const Vec3 own = glm::conjugate(links_[kHipsLink].animated) * torque * link.share;
            for (int axis = 0; axis < 3; ++axis) slopes.at(link.value + axis) += own[axis];
        }
        if (i == kHipsLink) slopes[Posture::kLift] += direction.y;
    }
}

void Poser::apply(PoseEditor& editor) const {
    for (std::size_t i = kHipsLink; i < links_.size(); ++i) {
        const Link& link = links_[i];
        const bool hangs = i > kHipsLink && is_ancestor(character_.skeleton, links_[link.parent].joint, link.joint);
        if (!hangs) editor.move_to(link.joint, motions_[i] * link.pivot);
        if (link.turned != links_[link.parent].turned || !hangs) editor.orient(link.joint, link.turned * link.animated);
    }
}

}  // namespace rigbake
