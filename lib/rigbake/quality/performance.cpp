#include "rigbake/quality/performance.hpp"

namespace rigbake {
namespace {

/// The three joints of the limb that a line belongs to.
std::array<int, 3> limb_of_line(const Rig& rig, int line) {
    const Side& side = rig.sides.at((line - kLeftLeg) / 2 % 2);
    return line < kLeftArm ? std::array{side.upper_leg, side.lower_leg, side.foot}
                           : std::array{side.upper_arm, side.lower_arm, side.hand};
}

}  // namespace

int joint_of_line(const Rig& rig, int line) {
    if (line >= kLeftLeg) return limb_of_line(rig, line).at(line % 2);
    return line == kTrunkLine && !rig.spine.empty() ? rig.spine.back() : rig.hips;
}

void add_body_lines(const Rig& rig, const PoseBlock& block, std::vector<BodyLines>& poses) {
    const std::size_t first = poses.size();
    poses.resize(first + block.count());
    const auto set = [&](int line, auto way) {
        for (int lane = 0; lane < block.count(); ++lane) {
            const Vec3f own = way(lane);
            poses[first + lane][line] = own * (1 / std::sqrt(glm::dot(own, own) + std::numeric_limits<float>::min()));
        }
    };
    const JointBlock& left = block[rig.sides[0].upper_leg];
    const JointBlock& right = block[rig.sides[1].upper_leg];
    set(kHipLine, [&](int lane) { return left.position(lane) - right.position(lane); });
    set(kTrunkLine, [&](int lane) {
        if (!rig.has_upper_arms()) return Vec3(0);
        return block[rig.sides[0].upper_arm].position(lane) + block[rig.sides[1].upper_arm].position(lane) -
               left.position(lane) - right.position(lane);
    });
    for (int line = kLeftLeg; line < kLineCount; ++line) {
        const std::array<int, 3> limb = limb_of_line(rig, line);
        const bool exists = std::min(limb.at(line % 2), limb.at(line % 2 + 1)) != kNoJoint;
        const JointBlock& from = block[limb.at(line % 2)];
        const JointBlock& to = block[limb.at(line % 2 + 1)];
        set(line, [&](int lane) { return exists ? to.position(lane) - from.position(lane) : Vec3(0); });
    }
}

Performance read_performance(const Character& character, const Clip& clip) {
    Performance performance{{}, {"", 0, clip.duration, clip.fps, clip.frames}};
    if (!character.rig.has_legs()) return performance;
    performance.poses.reserve(clip.frames);
    PoseBlock block(character.skeleton, clip);
    for (int first = 0; first < clip.frames; first += kBlockFrames) {
        block.load(first);
        add_body_lines(character.rig, block, performance.poses);
    }
    return performance;
}

}  // namespace rigbake
