#include "rigbake/analyse/foot.hpp"
#include "support.hpp"

namespace rigbake {
namespace {

TEST(FlatFoot, IsLearnedFromStandingThoughNoiseTakesTheFloorWorkFarLower) {
    Loaded actor = load(save(sample_clip("tall", "idle").asset, false));
    Clip& clip = actor.asset.clips[0];
    const auto sole = [&] { return read_feet(actor.character, clip, {0, clip.frames - 1})[0].shape.foot_to_sole; };
    const Quat flat = sole();
    // It sits for the second half, with its toes raised, and every fifth of those frames is under the floor.
    PoseEditor pose(actor.asset.skeleton, clip);
    for (int f = clip.frames / 2; f < clip.frames; ++f) {
        pose.seek(f);
        const Vec3 hips = pose.position(actor.joint("hips"));
        const Quat foot = pose.rotation(actor.joint("left_foot"));
        pose.turn(actor.joint("left_upper_leg"), rotation_about(kLeft, -kPi / 2));
        pose.orient(actor.joint("left_foot"), rotation_about(kLeft, -25 * kDegree) * foot);
        pose.move_to(actor.joint("hips"), {hips.x, f % 5 == 0 ? -0.15 : 0.1, hips.z});
    }
    EXPECT_LT(angle_between(sole(), flat), kDegree);
    // Noise takes a few of the frames that stand there too.
    for (int f = 0; f < 5; ++f) {
        pose.seek(f);
        pose.turn(actor.joint("left_foot"), rotation_about(kLeft, -25 * kDegree));
        pose.move_to(actor.joint("hips"), pose.position(actor.joint("hips")) - kUp * 0.2);
    }
    EXPECT_LT(angle_between(sole(), flat), kDegree);
}

}  // namespace
}  // namespace rigbake
