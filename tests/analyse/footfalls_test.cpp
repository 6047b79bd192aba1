#include "rigbake/analyse/footfalls.hpp"
#include "rigbake/analyse/floor.hpp"
#include "support.hpp"

namespace rigbake {
namespace {

/// Two seconds of one flat foot, whose sole is at `path(time)`, under hips that stay over it.
Gait gait_along(const std::function<Vec3(double)>& path, int poses = 61) {
    Gait gait;
    FootMotion& foot = gait.feet.emplace_back();
    foot.shape.heel = {0, -0.08, -0.05};
    foot.shape.ball = {0, -0.06, 0.14};
    foot.shape.tip = {0, -0.02, 0.06};
    foot.shape.has_toes = true;
    set_plain_sole(foot.shape);
    for (int i = 0; i < poses; ++i) {
        gait.times.push_back(i / gait.fps);
        const Vec3 ankle = path(gait.times.back()) + kUp * 0.08;
        foot.poses.push_back(
            {ankle + kUp * 0.85, ankle, ankle + foot.shape.ball, kNoRotation, kNoRotation, 1, 0.9, 0.85});
    }
    gait.own = {0, poses - 1};
    return gait;
}

std::vector<Run> rests_of(const Gait& gait) {
    const std::vector<Footfall> found = find_footfalls(gait, gait.feet[0]);
    return {found.begin(), found.end()};
}

/// Goes by `way` between 0.8 s and 1.2 s, rising by `lift` on the way.
std::function<Vec3(double)> one_step(const Vec3& way, double lift) {
    return [=](double time) {
        const double u = std::clamp((time - 0.8) / 0.4, 0.0, 1.0);
        return way * u + kUp * (4 * lift * u * (1 - u));
    };
}

TEST(Footfalls, OnePoseHasNoneAndAStillFootHasOneAtAnyHeight) {
    EXPECT_THAT(rests_of(gait_along([](double) { return Vec3(0); }, 1)), testing::IsEmpty());
    for (const double height : {0.0, -3.0, 1e4})
        EXPECT_EQ(rests_of(gait_along([&](double) { return kUp * height; })), (std::vector<rigbake::Run>{{0, 60}}));
}

TEST(Footfalls, TellsAStepFromASlipAndASlide) {
    const std::vector<rigbake::Run> two{{0, 24}, {36, 60}};
    EXPECT_EQ(rests_of(gait_along(one_step({0, 0, 0.02}, 0))), (std::vector<rigbake::Run>{{0, 60}})) << "a slip";
    for (const double lift : {0.0, 0.05}) {
        Gait gait = gait_along(one_step({0, 0, 0.3}, lift));
        EXPECT_EQ(rests_of(gait), two);
        gait.feet[0].contacts = find_footfalls(gait, gait.feet[0]);
        find_slides(gait, gait.feet[0]);
        EXPECT_EQ(gait.feet[0].contacts.at(0).slides_out, lift == 0);
    }
    EXPECT_THAT(rests_of(gait_along([](double time) { return Vec3(0.15 * time, 0, 0); })), testing::IsEmpty());
}

TEST(Floor, AStairKeepsItsHeightAndASlowRiseIsDrift) {
    Gait stair = gait_along(one_step({0, 0.17, 0.3}, 0.1));
    stair.feet[0].contacts = find_footfalls(stair, stair.feet[0]);
    find_floor(Character(), stair);
    ASSERT_EQ(stair.feet[0].contacts.size(), 2U);
    EXPECT_NEAR(stair.feet[0].contacts[1].height, 0.17, 1e-9);
    EXPECT_TRUE(stair.drift.empty());

    Gait rising = gait_along([](double time) { return kUp * (0.02 * time); }, 301);
    rising.feet[0].contacts = find_footfalls(rising, rising.feet[0]);
    find_floor(Character(), rising);
    EXPECT_NEAR(rising.drift_at(150), 0.1, 0.005);
}

TEST(Floor, ToesThatHangUnderTheGroundInAJumpAreNoFloor) {
    // It stands flat for a moment, and then hangs still with its toes down, as in a jump that stays in place.
    Gait gait = gait_along([](double time) { return kUp * (time < 0.15 ? 0 : -0.05); });
    for (int i = 5; i < gait.size(); ++i) pitch_foot(gait.feet[0].poses[i], -50 * kDegree);
    gait.feet[0].contacts = {{{0, 4}}, {{5, 60}}};
    Character character;
    character.ground = 0;
    find_floor(character, gait);
    EXPECT_EQ(gait.origin.y, 0);
    EXPECT_FALSE(gait.has_contacts());
}

TEST(Floor, FeetOnTiptoeBearWeightIfTheBodyPassesOverThem) {
    for (const bool passes : {true, false}) {
        Gait gait = gait_along(one_step({0, 0, 0.6}, 0.1));
        FootMotion& foot = gait.feet[0];
        for (int i = 0; i < gait.size(); ++i) {
            pitch_foot(foot.poses[i], -45 * kDegree);
            if (passes) foot.poses[i].hip.z = 0.3 * gait.times[i];
        }
        foot.contacts = find_footfalls(gait, foot);
        find_floor(Character(), gait);
        EXPECT_EQ(foot.contacts.size(), passes ? 2U : 0U);
    }
}

TEST(Floor, AFootOnTheTipsOfItsToesShowsNoSlope) {
    Gait gait = gait_along([](double time) { return Vec3(time < 1.4 ? 0 : 0.3, 0, time < 0.7 ? 0 : 0.4); });
    FootMotion& foot = gait.feet[0];
    foot.shape.skinned = true;
    foot.shape.tip.z = 0.1;
    set_plain_sole(foot.shape);
    foot.contacts = {{{0, 18}}, {{22, 40}}, {{44, 60}}};
    for (int i = 0; i <= foot.contacts[0].last; ++i) {
        pitch_foot(foot.poses[i], -55 * kDegree);
        move_foot(foot.poses[i], -kUp * lowest_height(foot.shape, foot.poses[i]));
    }
    find_floor(Character(), gait);
    EXPECT_EQ(gait.tilt, kNoRotation);
}

}  // namespace
}  // namespace rigbake
