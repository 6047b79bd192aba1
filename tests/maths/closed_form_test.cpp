#include "rigbake/layers/spring.hpp"
#include "rigbake/maths/pivot.hpp"
#include "rigbake/maths/two_bone.hpp"
#include "support.hpp"

namespace rigbake {
namespace {

const Vec3 kHip(0, 1, 0);

TEST(TwoBone, ReachesAGoalInTheAnimatedPlane) {
    const TwoBone limb{kHip, Vec3(0, 0.55, 0.1), Vec3(0, 0.1, 0), Vec3(0, 0.4, 0.2), -kLeft};
    const TwoBoneResult result = solve_two_bone(limb);
    EXPECT_LT(glm::distance(result.end, limb.goal), 1e-12);
    EXPECT_NEAR(glm::distance(kHip, result.middle), glm::distance(kHip, limb.middle), 1e-12);
    EXPECT_NEAR(glm::distance(result.middle, result.end), glm::distance(limb.middle, limb.end), 1e-12);
    EXPECT_NEAR(result.middle.x, 0, 1e-12);
    EXPECT_GT(result.middle.z, 0.3);
}

TEST(TwoBone, AStraightOrOverExtendedLimbBendsTheHingesWay) {
    for (const double knee : {0.0, -0.005}) {
        const Vec3 middle(0, 0.5, knee);
        EXPECT_GT(solve_two_bone({kHip, middle, Vec3(0), Vec3(0, 0.2, 0), kLeft}).middle.z, 0.25);
        EXPECT_LT(glm::distance(solve_two_bone({kHip, middle, Vec3(0), Vec3(0), kLeft}).middle, middle), 1e-7);
    }
}

TEST(TwoBone, DegenerateCasesStayFinite) {
    EXPECT_LT(glm::distance(solve_two_bone({kHip, Vec3(0, 0.5, 0), Vec3(0), Vec3(9, 1, 0)}).end, Vec3(1, 1, 0)), 1e-12);
    EXPECT_NEAR(glm::distance(solve_two_bone({kHip, Vec3(0, 0.5, 0), Vec3(0), kHip}).middle, kHip), 0.5, 1e-12);
    EXPECT_EQ(solve_two_bone({kHip, kHip, kHip, Vec3(0)}).end, kHip);
    EXPECT_LT(glm::distance(solve_two_bone({kHip, kHip, Vec3(0), Vec3(3, 1, 0)}).end, Vec3(1, 1, 0)), 1e-12);
}

TEST(PivotFormula, APivotAtTheJointOrNoRotationMovesNothing) {
    const Vec3 joint(1, 2, 3);
    EXPECT_EQ(resolve({joint, joint, yaw_rotation(1)}), joint);
    EXPECT_EQ(resolve({joint, Vec3(0), kNoRotation}), joint);
    EXPECT_LT(glm::distance(resolve({joint, Vec3(0), yaw_rotation(kPi)}), Vec3(-1, 2, -3)), 1e-9);
}

double step_response(const Spring& spring, double time) {
    const double w = 2 * kPi * spring.frequency_hz;
    const double z = spring.damping;
    const double beat = w * std::sqrt(std::abs(1 - z * z));
    if (z == 1) return 1 - std::exp(-w * time) * (1 + w * time);
    if (z < 1) return 1 - std::exp(-z * w * time) * (std::cos(beat * time) + z * w / beat * std::sin(beat * time));
    return 1 - std::exp(-z * w * time) * (std::cosh(beat * time) + z * w / beat * std::sinh(beat * time));
}

TEST(Spring, MatchesTheClosedFormAtAnySpacing) {
    const std::vector<double> times{0, 0, 0.01, 0.2, 0.27, 0.9, 2};
    const std::vector<double> goals{0, 1, 1, 1, 1, 1, 1};
    for (const double damping : {0.2, 1.0, 3.0}) {
        const std::vector<double> positions = follow({2, damping}, times, goals, SpringStart::settled);
        for (std::size_t i = 0; i < times.size(); ++i)
            EXPECT_NEAR(positions[i], step_response({2, damping}, times[i]), 1e-12);
    }
}

TEST(Spring, APeriodicStartRepeats) {
    const std::vector<double> once = follow({1, 0.3}, {0, 0.25, 0.5}, {0, 1, 0}, SpringStart::periodic);
    const std::vector<double> twice = follow({1, 0.3}, {0, 0.25, 0.5, 0.75, 1}, {0, 1, 0, 1, 0}, SpringStart::periodic);
    EXPECT_NEAR(once[0], once[2], 1e-12);
    EXPECT_NEAR(once[1], twice[3], 1e-12);
    EXPECT_GT(once[0], 0.4);
}

}  // namespace
}  // namespace rigbake
