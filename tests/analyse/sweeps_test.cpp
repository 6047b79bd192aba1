#include "rigbake/analyse/sweeps.hpp"

#include "rigbake/analyse/footfalls.hpp"
#include "support.hpp"

namespace rigbake {
namespace {

/// Four seconds of a trot in place, with a stride each second until `walked_s`. Each paw swings `reach` metres to
/// either side of its hip, and lifts as it goes forward. The front ones reach `front_reach`.
Gait trot(double walked_s, double reach, double front_reach) {
    constexpr int kPoses = 121;
    Gait gait;
    gait.own = {0, kPoses - 1};
    for (int i = 0; i < kPoses; ++i) gait.times.push_back(i / gait.fps);
    for (int k = 0; k < 4; ++k) {
        FootMotion& paw = gait.feet.emplace_back();
        paw.shape.heel = {0, -0.05, -0.03};
        paw.shape.ball = {0, -0.04, 0.04};
        paw.shape.tip = {0, -0.01, 0.03};
        set_plain_sole(paw.shape);
        const Vec3 hip(k % 2 == 0 ? 0.15 : -0.15, 0.85, k < 2 ? -0.5 : 0.5);
        for (const double time : gait.times) {
            const double phase = 2 * kPi * std::min(time, walked_s) + (k == 0 || k == 3 ? 0 : kPi);
            const Vec3 ankle = flattened(hip) + kUp * (0.05 + 0.2 * std::max(std::sin(phase), 0.0)) -
                               kForward * (k < 2 ? reach : front_reach) * std::cos(phase);
            paw.poses.push_back({hip, ankle, ankle + paw.shape.ball, kNoRotation, kNoRotation, 1, 0.9, 0.8});
        }
    }
    for (FootMotion& paw : gait.feet) paw.contacts = find_footfalls(gait, paw);
    take_sweeps_as_contacts(gait, true);
    return gait;
}

TEST(Sweeps, OfATrotInPlaceAreItsSteps) {
    const Gait gait = trot(4, 0.3, 0.3);
    for (const FootMotion& paw : gait.feet) EXPECT_EQ(paw.contacts.size(), 4U);
    // A paw goes 0.6 m in half a second, without the slow ends of its sweep.
    EXPECT_NEAR(gait.ground_velocity.z, -1.3, 0.15);
}

TEST(Sweeps, AreNoStepsInATakeThatMostlyHoldsAPose) {
    EXPECT_EQ(trot(1, 0.3, 0.3).ground_velocity, Vec3(0));
}

TEST(Sweeps, AreNoStepsWhenThePawsShareNoSpeed) {
    EXPECT_EQ(trot(4, 0.1, 0.65).ground_velocity, Vec3(0));
}

}  // namespace
}  // namespace rigbake
