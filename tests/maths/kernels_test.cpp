// Each instruction set's kernels against the scalar maths, in doubles.

#include "rigbake/maths/simd/kernels.hpp"

#include <random>

#include "rigbake/body/shape/shape_gaps.hpp"
#include "rigbake/body/shape/shape_heights.hpp"
#include "rigbake/body/shape/shape_pose.hpp"
#include "support.hpp"

namespace rigbake {
namespace {

/// Fewer than a block, and no multiple of any register's width.
constexpr int kSomeFrames = 27;

RotationBlock random_rotations(unsigned seed) {
    std::mt19937 random(seed);
    std::normal_distribution<double> normal;
    RotationBlock block;
    for (int lane = 0; lane < kBlockFrames; ++lane)
        block.set(lane, glm::normalize(Quat{normal(random), normal(random), normal(random), normal(random)}));
    return block;
}

TEST(Kernels, RotationsAreMultipliedAndBlended) {
    const RotationBlock a = random_rotations(1);
    const RotationBlock b = random_rotations(2);
    for (const Kernels* set : available_kernels()) {
        RotationBlock product;
        RotationBlock between;
        set->multiply(b.at(0), a, b.at(1), kSomeFrames, product);
        set->blend(a, b, 0.3F, kSomeFrames, between);
        for (int lane = 0; lane < kSomeFrames; ++lane) {
            EXPECT_LT(angle_between(product.at(lane), b.at(0) * a.at(lane) * b.at(1)), 1e-6) << set->name;
            EXPECT_LT(angle_between(between.at(lane), blend(a.at(lane), b.at(lane), 0.3)), 2e-6) << set->name;
        }
        RotationBlock nearly = a;
        nearly.set(kSomeFrames, b.at(0));
        EXPECT_FALSE(set->differ(a, nearly, kSomeFrames)) << set->name;
        EXPECT_TRUE(set->differ(a, nearly, kSomeFrames + 1)) << set->name;
    }
}

TEST(Kernels, StepsBetweenKeysAreThoseInDoubles) {
    const RotationBlock random = random_rotations(3);
    std::vector<Quatf> keys;
    for (int lane = 0; lane <= kSomeFrames; ++lane) keys.emplace_back(random.at(lane));
    keys[1] = keys[0];
    keys[2] = -keys[1];
    keys[3] = Quatf(yaw_rotation(1e-4) * Quat(keys[2]));
    for (const Kernels* set : available_kernels()) {
        VectorBlock steps;
        set->turn_steps(keys.data(), kSomeFrames, steps);
        for (int lane = 0; lane < kSomeFrames; ++lane) {
            const Vec3 exact = to_axis_angle(Quat(keys[lane + 1]) * glm::conjugate(Quat(keys[lane])));
            EXPECT_LE(glm::distance(Vec3(steps.x[lane], steps.y[lane], steps.z[lane]), exact),
                      1e-6 * glm::length(exact) + 1e-10)
                << set->name << lane;
        }
    }
}

TEST(Kernels, EulerAnglesKeepTheirPrecisionAfterManyTurns) {
    std::vector<float> degrees(kBlockFrames + kSomeFrames);
    for (std::size_t f = 0; f < degrees.size(); ++f) degrees[f] = 1234.5F * (static_cast<float>(f) - 20);
    const float held = 40;
    const std::array<AxisTurn, 3> turns{{{2, {degrees.data(), true}}, {0, {&held}}, {1, {degrees.data(), true}}}};
    for (const Kernels* set : available_kernels()) {
        std::vector<Quatf> keys(degrees.size());
        set->from_euler(kNoRotation, turns, yaw_rotation(1), static_cast<int>(keys.size()), keys.data());
        for (std::size_t f = 0; f < keys.size(); ++f) {
            const Quat exact = rotation_about(kForward, degrees[f] * kDegree) * rotation_about(kLeft, held * kDegree) *
                               yaw_rotation(degrees[f] * kDegree + 1);
            EXPECT_LT(angle_between(Quat(keys[f]), exact), 3e-6) << set->name << f;
        }
    }
}

TEST(Kernels, TheSkinsHeightsAndGapsAreThoseOfOneFrameAtATime) {
    const Loaded loaded = sample_clip("stocky", "walk");
    PoseBlock block(loaded.character.skeleton, loaded.clip());
    ShapePose pose(loaded.character, block);
    pose.seek(0);
    ShapeHeights heights(loaded.character, pose.block());
    const Plane plane{Vec3(0), glm::normalize(Vec3(0.2, 1, -0.1))};
    heights.set_plane(plane.normal, {});
    Lanes<float> endless;
    endless.fill(HUGE_VALF);
    const Part trunk{PartKind::trunk};
    ShapeGaps gaps(loaded.character, block);
    gaps.measure({PartKind::hand, 0}, trunk, endless);
    for (int frame = 0; frame < pose.block().count(); frame += 5) {
        pose.seek(frame);
        for (const Part part : kBodyParts)
            EXPECT_NEAR(heights.lowest(part, endless).heights[frame], nearer(pose.lowest(part, plane)).distance, 1e-5);
        const SkinGap gap = gaps.nearest(frame);
        double least = HUGE_VAL;
        for (const SkinPoint& probe : pose.shape()[{PartKind::hand, 0}].probes)
            least =
                std::min(least, gap_to(pose.shape()[trunk].solid, pose.to_solid(trunk, pose.point(probe))).distance);
        EXPECT_NEAR(gaps.least(frame), least, 1e-4);
        EXPECT_NEAR(gap.distance, gap_to(pose.shape()[trunk].solid, pose.to_solid(trunk, gap.point)).distance, 1e-4);
    }
}

TEST(Kernels, ASolidsSkinGoesWithTheJointsBesideItByItsWeights) {
    // A square tube, whose lower end is wholly the first neighbour's and whose upper end is the second's.
    const std::vector<Vec3> corners{{-1, -4, -1}, {1, -4, -1}, {1, -4, 1}, {-1, -4, 1},
                                    {-1, 4, -1},  {1, 4, -1},  {1, 4, 1},  {-1, 4, 1}};
    const std::vector<float> shares{-1, -1, -1, -1, 1, 1, 1, 1};
    std::vector<std::array<int, 3>> sides;
    for (int i = 0; i < 4; ++i)
        sides.insert(sides.end(), {{i, (i + 1) % 4, i + 4}, {(i + 1) % 4, (i + 1) % 4 + 4, i + 4}});
    Solid solid{.half_size = {1, 4, 1}};
    fit_radii(solid, corners, sides, shares);
    PosedSolid::Carrier carrier;
    carrier.to_solid.set(0, {});
    std::array<AffineBlock, 2> folds;
    folds[0].set(0, {.position = {-0.4, 0, 0}});
    folds[1].set(0, {.position = {0.2, 0, 0}});
    const PosedSolid posed{{&carrier, 1},       solid.table.data(),
                           solid.half_size,     static_cast<float>(solid.half_line),
                           solid.shares.data(), folds.data()};
    std::array<VectorBlock, 3> probes;
    for (int i = 0; i < 3; ++i) probes.at(i).set(0, {1, 2 * (i - 1), 0});
    for (const Kernels* set : available_kernels()) {
        ProbeHits hits;
        set->probe_solid(probes, posed, {1}, 1, hits);
        EXPECT_NEAR(hits.gaps[0][0], 0.2, 1e-3) << set->name;
        EXPECT_NEAR(hits.gaps[1][0], 0, 1e-3) << set->name;
        EXPECT_NEAR(hits.gaps[2][0], -0.1, 1e-3) << set->name;
        EXPECT_NEAR(hits.least[0], -0.1, 1e-3) << set->name;
    }
}

}  // namespace
}  // namespace rigbake
