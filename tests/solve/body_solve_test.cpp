#include "rigbake/solve/body_solve.hpp"
#include "rigbake/maths/pivot.hpp"
#include "support.hpp"

namespace rigbake {
namespace {

/// A body over a limb of `bones` bones of 0.4 m that zigzag downwards, for eleven frames.
struct Stilt {
    Skeleton skeleton;
    Clip clip;
    BodySolve solve;

    explicit Stilt(int bones, double length = 0.4) {
        skeleton.joints = {{"body", kNoJoint, {kUp * 2.0}}, {"top", 0, {}}};
        for (int i = 0; i < bones; ++i)
            skeleton.joints.push_back({fmt::format("{}", i), i + 1, {Vec3(0, -0.8, i % 2 == 0 ? 0.6 : -0.6) * length}});
        clip = make_clip("", 1, 10, skeleton.size());
        Limb limb = make_limb(skeleton, clip, rest_world(skeleton), 1, 2, bones + 1, kForward);
        for (int j = 3; j <= bones; ++j) limb.folds.push_back(j);
        solve = {{0, 10}, false, {animated_goals(skeleton, clip, limb, {0, 10})}, 0};
    }
    Goal& goal() { return solve.limbs[0].goals[5]; }
    Miss run() { return solve_body(skeleton, clip, solve).at(0); }
    Vec3 at(int joint, int frame = 5) const {
        Pose pose(skeleton, clip);
        pose.seek(frame);
        return pose.position(joint);
    }
};

TEST(BodySolve, AnimatedGoalsWriteNothing) {
    Stilt stilt(2);
    EXPECT_EQ(stilt.run().distance, 0);
    for (const Track& track : stilt.clip.tracks) EXPECT_TRUE(track.empty());
}

TEST(BodySolve, ReachesFurtherThanTwoBonesCouldWithAnyNumberOfSegments) {
    for (const int bones : {2, 3, 4, 6}) {
        for (const double share : {0.5, 0.97}) {
            Stilt stilt(bones);
            stilt.goal().position = Vec3(0, 2 - share * 0.4 * bones, 0);
            EXPECT_LT(stilt.run().distance, 0.01 * kMm) << bones << " bones, " << share;
            EXPECT_LT(glm::distance(stilt.at(bones + 1), stilt.goal().position), 0.01 * kMm);
        }
    }
}

TEST(BodySolve, SaysHowFarAndWhenAGoalIsOutOfReach) {
    Stilt stilt(2);
    stilt.goal().position = Vec3(0);
    const Miss miss = stilt.run();
    EXPECT_NEAR(miss.distance, 1.2, kMm);
    EXPECT_EQ(miss.frame, 5);
    EXPECT_EQ(miss.joint, 3);
}

TEST(BodySolve, ALegThatPullsLowersTheBodySmoothlyAndNoFurtherThanItMay) {
    for (const double deepest : {0.5, 0.05}) {
        Stilt stilt(2);
        for (Goal& goal : stilt.solve.limbs[0].goals) goal.pull = 1;
        stilt.goal().position = Vec3(0, 1.1, 0);
        stilt.solve.deepest_drop = deepest;
        EXPECT_NEAR(stilt.run().distance, deepest > 0.1 ? 0 : 0.05, 2 * kMm);
        EXPECT_GE(stilt.at(0).y, 2 - deepest - 1e-6);
        EXPECT_LT(stilt.at(0, 4).y, 1.99);
        EXPECT_EQ(stilt.at(0, 0).y, 2);
    }
}

TEST(BodySolve, BonesOfNoLengthAndAGoalAtTheRootStayFinite) {
    for (const double length : {0.0, 0.4}) {
        Stilt stilt(3, length);
        stilt.goal().position = length > 0 ? Vec3(0, 2, 0) : Vec3(1);
        EXPECT_TRUE(std::isfinite(stilt.run().distance));
        EXPECT_FALSE(first_non_finite(stilt.clip).has_value());
    }
}

TEST(PivotFormula, APivotAtTheJointOrNoRotationMovesNothing) {
    const Vec3 joint(1, 2, 3);
    EXPECT_EQ(resolve({joint, joint, yaw_rotation(1)}), joint);
    EXPECT_EQ(resolve({joint, Vec3(0), kNoRotation}), joint);
    EXPECT_LT(glm::distance(resolve({joint, Vec3(0), yaw_rotation(kPi)}), Vec3(-1, 2, -3)), 1e-9);
}

}  // namespace
}  // namespace rigbake
