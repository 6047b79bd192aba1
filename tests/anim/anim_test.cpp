#include "rigbake/maths/keyed.hpp"
#include "rigbake/maths/signal.hpp"
#include "support.hpp"

namespace rigbake {
namespace {

Skeleton chain(const Vec3& top_scale) {
    return {{{"a", kNoJoint, {Vec3(1, 2, 3), glm::angleAxis(0.7, glm::normalize(Vec3(1, 2, 3))), top_scale}},
             {"b", 0, {Vec3(0, 1, 0), glm::angleAxis(0.4, kLeft), Vec3(1)}},
             {"c", 1, {Vec3(0, 1, 0), kNoRotation, Vec3(1)}}}};
}

TEST(Pose, ComposesScaleRotationAndTranslation) {
    const Skeleton skeleton{{{"a", kNoJoint, {Vec3(1, 0, 0), yaw_rotation(kPi / 2), Vec3(1, 1, 3)}},
                             {"b", 0, {Vec3(0, 1, 1), kNoRotation, Vec3(1)}}}};
    const Clip clip = make_clip("", 0, 30, 2);
    EXPECT_LT(glm::distance(Pose(skeleton, clip).position(1), Vec3(4, 1, 0)), 1e-12);
}

TEST(Pose, EditsAreExactInTheWorldUnderAnyParentScale) {
    for (const Vec3& scale : {Vec3(1), Vec3(100), Vec3(-1, 1, 1), Vec3(1, 1.3, 0.9)}) {
        const Skeleton skeleton = chain(scale);
        Clip clip = make_clip("", 1, 30, 3);
        PoseEditor pose(skeleton, clip);
        pose.seek(4);
        const Quat wanted = glm::angleAxis(1.1, glm::normalize(Vec3(3, -1, 2)));
        pose.orient(1, wanted);
        EXPECT_LT(angle_between(pose.rotation(1), wanted), 1e-5) << scale.y;
        const Vec3 goal = pose.position(1) + Vec3(5, 1, -2);
        pose.point(1, pose.position(2), goal);
        EXPECT_LT(angle_between(pose.position(2) - pose.position(1), goal - pose.position(1)), 1e-6) << scale.y;
        EXPECT_LT(angle_between(local_at(skeleton, clip, 1, 5).rotation, skeleton[1].rest.rotation), 1e-6);
    }
}

TEST(Maths, DecomposeKeepsAMirrorAndSurvivesAZeroScale) {
    const Affine mirrored = to_affine({Vec3(1), glm::angleAxis(1.0, kUp), Vec3(2, -3, 4)});
    EXPECT_LT(glm::distance(to_affine(decompose(mirrored)) * Vec3(1, 2, 3), mirrored * Vec3(1, 2, 3)), 1e-12);
    EXPECT_LT(angle_between(decompose(to_affine({Vec3(0), yaw_rotation(1), Vec3(1, 0, 1)})).rotation, yaw_rotation(1)),
              1e-12);
    EXPECT_LT(glm::distance(shortest_arc(kUp, -kUp) * kUp, -kUp), 1e-12);
}

TEST(Clip, KeepsItsDurationBetweenFrames) {
    const Clip clip = make_clip("", 1.05, 10, 0);
    EXPECT_EQ(clip.frames, 12);
    EXPECT_DOUBLE_EQ(clip.time(11), 1.05);
    EXPECT_DOUBLE_EQ(clip.frame_at(1.025), 10.5);
    EXPECT_THROW(static_cast<void>(make_clip("year", 3e7, 30, 1)), FileError);
}

TEST(Clip, TidyingJoinsSignsAndFoldsConstants) {
    Clip clip = make_clip("", 0.1, 20, 1);
    const Quatf q = yaw_rotation(1);
    clip.tracks[0].rotation.values = {q, -q, q};
    tidy_channels(clip);
    EXPECT_EQ(clip.tracks[0].rotation.values, std::vector{q});
}

TEST(Keyed, HoldsStepsAndNeverOvershoots) {
    Keyed<double> keyed;
    keyed.keys = {{1, 0}, {2, 1}, {2.1, 1}, {3, 0.2}};
    for (int i = 0; i <= 400; ++i) {
        EXPECT_GE(value_at(keyed, i / 100.0), 0);
        EXPECT_LE(value_at(keyed, i / 100.0), 1);
    }
    EXPECT_DOUBLE_EQ(value_at(keyed, 1.25), smooth_step(0.25));
    keyed.interpolation = Interpolation::linear;
    EXPECT_DOUBLE_EQ(value_at(keyed, 1.25), 0.25);
    keyed.interpolation = Interpolation::step;
    EXPECT_EQ(value_at(keyed, 1.99), 0);
    EXPECT_EQ(value_at(keyed, 2), 1);
    EXPECT_EQ(value_at(keyed, 9), 0.2);
}

TEST(Signal, TheEnvelopeCoversAPeakAndNoMore) {
    std::vector<double> values(40, 0);
    values[20] = 1;
    const std::vector<double> envelope = upper_envelope(values, 5);
    EXPECT_NEAR(envelope[20], 1, 1e-12);
    EXPECT_NEAR(envelope[9], 0, 1e-12);
    for (int i = 1; i < 40; ++i) EXPECT_LT(std::abs(envelope[i] - envelope[i - 1]), 0.2);
}

}  // namespace
}  // namespace rigbake
