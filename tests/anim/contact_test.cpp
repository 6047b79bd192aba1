#include "layers/bodies.hpp"
#include "rigbake/anim/poses.hpp"

namespace rigbake {
namespace {

Clip clip_with_a_footstep() {
    Clip clip = make_clip("", 1, 30, 1);
    clip.contacts.floor.velocity = Vec3(0, 0, -1);
    Contact& step = clip.contacts.list.emplace_back(Contact{{PartKind::foot, 0}, std::nullopt, {10, 20}});
    step.phases.assign(11, Phase::flat);
    step.phases[0] = Phase::heel;
    return clip;
}

TEST(Contacts, ASliceKeepsOnlyItsOwnPart) {
    const Clip clip = clip_with_a_footstep();
    EXPECT_TRUE(slice(clip, 0, 10).contacts.list.empty());
    const Contact kept = slice(clip, 15, 10).contacts.list.at(0);
    EXPECT_EQ(kept.frames, (rigbake::Run{0, 5}));
    EXPECT_EQ(kept.phases, std::vector(6, Phase::flat));
}

TEST(Contacts, FollowAChangeOfSpeedOrDirection) {
    const Clip clip = clip_with_a_footstep();
    const Contacts fast = resample(clip, 30, 0.5, [](double time) { return 2 * time; }).contacts;
    EXPECT_EQ(fast.list.at(0).frames, (rigbake::Run{5, 10}));
    EXPECT_EQ(fast.floor.velocity, Vec3(0, 0, -2));
    const Contacts backwards = resample(clip, 30, 1, [](double time) { return 1 - time; }).contacts;
    EXPECT_EQ(backwards.list.at(0).phases.back(), Phase::heel);
    EXPECT_EQ(backwards.floor.velocity, Vec3(0, 0, 1));
}

TEST(PoseBlock, AgreesWithOneFrameAtATimeTenKilometresAwayMirroredOrScaledUnevenly) {
    for (const Transform& top :
         {Transform(), Transform{Vec3(1e4, 0, -1e4) + 0.000123, yaw_rotation(1)},
          Transform{Vec3(0), kNoRotation, Vec3(-1)}, Transform{Vec3(0), kNoRotation, Vec3(1, 2, 3)}}) {
        Loaded loaded = sample_clip("tall", "walk");
        put_under(loaded, top);
        const Skeleton& skeleton = loaded.asset.skeleton;
        const int joint = find_joint(skeleton, "LeftToeBase");
        Pose pose(skeleton, loaded.clip());
        int visited = 0;
        for_each_pose(skeleton, loaded.clip(), {0, loaded.frames() - 1},
                      [&](const PoseBlock& block, int lane, int frame) {
                          pose.seek(frame);
                          EXPECT_LT(glm::distance(block[joint].position(lane), pose.position(joint)), 0.002 * kMm);
                          EXPECT_LT(angle_between(block[joint].rotation(lane), pose.rotation(joint)), 2e-6);
                          EXPECT_EQ(frame, visited++);
                      });
        EXPECT_EQ(visited, loaded.frames());
        EXPECT_GT(visited, kBlockFrames);

        const std::array samples{1, 2, 9, loaded.frames() - 1};
        PoseBlock sampled(skeleton, loaded.clip(), samples);
        ASSERT_EQ(sampled.load(1), 3);
        for (int lane = 0; lane < 3; ++lane) {
            pose.seek(samples.at(lane + 1));
            EXPECT_LT(glm::distance(sampled[joint].position(lane), pose.position(joint)), 0.002 * kMm);
        }
    }
}

}  // namespace
}  // namespace rigbake
