#include "rigbake/layers/contact/palms.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/body/hand.hpp"
#include "rigbake/body/ranges.hpp"

namespace rigbake {
namespace {

/// A hand opens over twice this long before it lands.
constexpr double kOpeningS = 0.15;
/// A wrist that bears weight is pressed further back than it goes by itself.
constexpr double kPressedSwing = 100 * kDegree;

/// Local rotations for each finger's joints that lay it straight in the plane of the palm.
std::vector<std::pair<int, Quat>> flat_fingers(const Character& character, const Side& side, const Vec3& palm) {
    std::vector<std::pair<int, Quat>> rotations;
    const auto at = [&](int joint) { return character.rest[joint].position; };
    for (const std::vector<int>& finger : side.fingers) {
        Quat turned = kNoRotation;  // In the world, by the joints before.
        for (std::size_t i = 0; i < finger.size(); ++i) {
            const int joint = finger[i];
            const std::vector<int> tips = children_of(character.skeleton, joint);
            const int next = i + 1 < finger.size() ? finger[i + 1] : (tips.size() == 1 ? tips[0] : kNoJoint);
            const Vec3 bone = next == kNoJoint ? Vec3(0) : turned * (at(next) - at(joint));
            const Quat own = next == kNoJoint ? kNoRotation : shortest_arc(bone, reject(bone, palm));
            const Quat axes = turned * orientation(character.rest[joint].basis);
            rotations.emplace_back(joint, neutral_rotation(character, joint) * glm::conjugate(axes) * own * axes);
            turned = own * turned;
        }
    }
    return rotations;
}

std::vector<double> palm_shares(const Clip& clip, const Timeline& timeline, Part hand) {
    std::vector<double> shares;
    for (const Contact& contact : clip.contacts.list) {
        for (std::size_t i = 0; contact.part == hand && i < contact.touches.size(); ++i) {
            const int frame = contact.frames.first + static_cast<int>(i);
            if (contact.touches[i].palm == 0 || frame < timeline.first) continue;
            shares.resize(clip.frames - timeline.first, 0);
            shares[frame - timeline.first] = contact.touches[i].palm;
        }
    }
    if (shares.empty()) return shares;
    return upper_envelope(shares, static_cast<int>(std::lround(kOpeningS * clip.fps)),
                          timeline.rough_cycle.has_value());
}

}  // namespace

void lay_palms(const Character& character, const Ground& ground, const Timeline& timeline, Clip& clip) {
    PoseEditor pose(character.skeleton, clip);
    for (const int s : {0, 1}) {
        const Side& side = character.rig.sides.at(s);
        const std::vector<double> shares = palm_shares(clip, timeline, {PartKind::hand, s});
        const std::optional<JointRange> range = shares.empty() ? std::nullopt : range_of(character, side.hand);
        if (!range) continue;
        const Vec3 palm = palm_normal(character, s);
        const Vec3 own_palm = glm::conjugate(orientation(character.rest[side.hand].basis)) * palm;
        const std::vector<std::pair<int, Quat>> fingers = flat_fingers(character, side, palm);
        for (int f = timeline.first; f < clip.frames; ++f) {
            const double share = std::min(shares[f - timeline.first], 1.0);
            if (share < 1e-6) continue;
            pose.seek(f);
            const Vec3 up = ground_near(ground, pose.position(side.hand), pose.position(character.rig.hips).y,
                                        character.leg_length, clip.time(f))
                                .normal;
            SwingTwist most = widened(*range, pose.local(side.hand).rotation);
            most.swing = std::max(most.swing, kPressedSwing);
            pose.turn(side.hand, blend(kNoRotation, shortest_arc(pose.rotation(side.hand) * own_palm, -up), share));
            pose.set_local_rotation(side.hand, within(*range, most, pose.local(side.hand).rotation));
            for (const auto& [joint, flat] : fingers)
                pose.set_local_rotation(joint, blend(pose.local(joint).rotation, flat, share));
        }
    }
}

}  // namespace rigbake
