#include <numeric>
#include <random>

#include "layers/bodies.hpp"
#include "rigbake/body/ranges.hpp"
#include "rigbake/maths/band.hpp"
#include "rigbake/solve/reach.hpp"
#include "rigbake/solve/solve.hpp"
#include "rigbake/solve/stretches.hpp"
#include "rigbake/solve/terms/position.hpp"
#include "rigbake/solve/terms/still.hpp"

namespace rigbake {
namespace {

std::vector<int> every_frame(const Clip& clip, int stride = 1) {
    std::vector<int> frames;
    for (int f = 0; f < clip.frames; f += stride) frames.push_back(f);
    return frames;
}

/// The sample's idle, held on its first frame.
Loaded held(int frames) {
    Loaded loaded = sample_clip("tall", "idle");
    Clip& clip = loaded.asset.clips[0] = slice(loaded.clip(), 0, 1);
    clip.frames = frames;
    clip.duration = (frames - 1) / clip.fps;
    return loaded;
}

TEST(BandSystem, SolvesRowsOfAnyWidthAndRefusesASingularSystem) {
    constexpr int kSize = 90;
    std::mt19937 random(3);  // NOLINT(cert-msc51-cpp): the same rows on every run
    const auto number = [&] { return static_cast<double>(random() % 2001) / 1000 - 1; };
    std::vector<double> truth(kSize);
    std::ranges::generate(truth, number);
    for (const int width : {1, 5, 17, 40}) {
        std::vector<int> last_rows(kSize);
        for (int j = 0; j < kSize; ++j) last_rows[j] = std::min(j + width - 1, kSize - 1);
        BandSystem system;
        system.reset(last_rows);
        EXPECT_THAT(system.solve(), testing::IsEmpty());
        system.reset(last_rows);
        for (int n = 0; n < 3 * kSize; ++n) {
            const int first = n % kSize;
            const auto count = static_cast<std::size_t>(last_rows[first] - first) + 1;
            std::vector<double> row(count + kBandPadding, 0);
            std::generate_n(row.begin(), count, number);
            system.add_row(first, {row.data(), count},
                           -std::inner_product(row.data(), row.data() + count, &truth[first], 0.0), 2);
        }
        const std::span<const double> found = system.solve();
        ASSERT_EQ(found.size(), truth.size());
        for (int j = 0; j < kSize; ++j) EXPECT_NEAR(found[j], truth[j], 1e-8) << width;
    }
}

TEST(Solve, WithNothingToMeetItWritesNothing) {
    Loaded loaded = sample_clip("tall", "walk");
    Clip clip = make_clip("", 1, 30, loaded.asset.skeleton.size());
    EXPECT_EQ(solve(make_problem(loaded.character, clip, every_frame(clip), std::nullopt), clip).largest, 0);
    for (const Track& track : clip.tracks) EXPECT_TRUE(track.empty());
}

TEST(Solve, AGoalOnOneFrameIsMetAndEasedIntoAcrossALoopsSeamToo) {
    for (const bool loops : {false, true}) {
        Loaded loaded = held(61);
        Clip& clip = loaded.asset.clips[0];
        const Vec3 start = loaded.position("left_hand", 0);
        std::vector<EndPosition> goals(clip.frames);
        goals[1] = {start + Vec3(0.03, 0.03, 0.05), {1e-4}};
        Problem problem =
            make_problem(loaded.character, clip, every_frame(clip), loops ? std::optional(Affine()) : std::nullopt);
        problem.terms.push_back(position_term(problem, loaded.joint("left_hand"), goals));
        solve(problem, clip);
        const auto moved = [&](int f) { return glm::distance(loaded.position("left_hand", f), start); };
        EXPECT_LT(glm::distance(loaded.position("left_hand", 1), goals[1].position), 0.1 * kMm);
        EXPECT_GT(moved(2), 0.7 * moved(1));
        EXPECT_LT(moved(30), kMm);
        EXPECT_NEAR(moved(60), loops ? moved(0) : 0, 0.01 * kMm);
    }
}

TEST(Solve, AFootStaysPutOnEveryFrameOfManyWindowsWhileTheHipsSway) {
    Loaded loaded = held(1801);
    Clip& clip = loaded.asset.clips[0];
    PoseEditor pose(loaded.asset.skeleton, clip);
    for (int f = 0; f < clip.frames; ++f) {
        pose.seek(f);
        pose.move_to(loaded.joint("hips"),
                     pose.position(loaded.joint("hips")) + kForward * (0.02 * std::sin(f / 10.0)));
    }
    const int foot = loaded.joint("left_foot");
    Problem problem = make_problem(loaded.character, clip, every_frame(clip, 3), std::nullopt);
    problem.terms.push_back(still_term(problem, clip, foot, std::vector(clip.frames, Stay{foot})));
    solve(problem, clip);
    for (int f = 0; f < clip.frames; f += 7)
        EXPECT_LT(glm::length(flattened(loaded.position("left_foot", f) - loaded.position("left_foot", 0))), 0.05 * kMm)
            << f;
}

TEST(Solve, StretchesLeaveNoSeamAndAreTheSameOnAnyThreads) {
    constexpr int kPeriod = 37;
    std::vector<Loaded> results;
    for (const int helpers : {0, 3}) {
        Loaded& loaded = results.emplace_back(held(3500));
        Clip& clip = loaded.asset.clips[0];
        std::vector<EndPosition> goals(clip.frames);
        for (int f = 0; f < clip.frames; f += kPeriod)
            goals[f] = {loaded.position("left_hand", 0) + Vec3(0.03, 0.03, 0.05), {1e-4}};
        Problem problem = make_problem(loaded.character, clip, every_frame(clip), std::nullopt);
        problem.terms.push_back(position_term(problem, loaded.joint("left_hand"), goals));
        ASSERT_EQ(cut_into_stretches(problem, {.knots = clip.frames}).size(), 3);
        SpareThreads spare{helpers};
        solve(problem, clip, &spare);
    }
    EXPECT_EQ(worst_distance(results[0], results[1]), 0);
    const auto step = [&](int f) {
        return results[0].position("left_hand", f + 1) - results[0].position("left_hand", f);
    };
    for (int f = 3 * kPeriod; f < 3400; ++f) ASSERT_LT(glm::distance(step(f), step(f - kPeriod)), kMm) << f;
}

TEST(Solve, NoStretchEndsInALongStand) {
    Loaded loaded = held(3500);
    const int foot = loaded.joint("left_foot");
    std::vector<Stay> stays(3500);
    std::fill_n(stays.begin(), 2000, Stay{foot});
    Problem problem = make_problem(loaded.character, loaded.clip(), every_frame(loaded.clip()), std::nullopt);
    problem.terms.push_back(still_term(problem, loaded.clip(), foot, stays));
    const auto stretches = cut_into_stretches(problem, {.knots = 3500});
    ASSERT_EQ(stretches.size(), 2);
    EXPECT_GT(stretches[0].last, 1950);
}

TEST(Solve, AGoalThatLetsGoDoesNotDragTheBody) {
    Loaded loaded = held(31);
    Clip& clip = loaded.asset.clips[0];
    const Vec3 hips = loaded.position("hips", 15);
    Problem problem = make_problem(loaded.character, clip, every_frame(clip), std::nullopt);
    problem.terms.push_back(position_term(problem, loaded.joint("left_hand"),
                                          std::vector(clip.frames, EndPosition{Vec3(5, 1, 0), {1e-3, 400, 0.05}})));
    solve(problem, clip);
    EXPECT_LT(glm::distance(loaded.position("hips", 15), hips), kMm);
}

TEST(Ranges, AJointIsCutBackToItsRangeWithNoFlipOppositeItsNeutralPose) {
    const JointRange range{0, rotation_about(kLeft, 0.3), kUp, {1, 0.5}};
    const auto limited = [&](double swing, double twist) {
        return within(range, range.most, range.neutral * rotation_about(kForward, swing) * rotation_about(kUp, twist));
    };
    EXPECT_NEAR(swing_twist(range, limited(0.9, -0.4)).twist, -0.4, 1e-9);
    EXPECT_NEAR(swing_twist(range, limited(1.5, -0.8)).swing, 1, 1e-9);
    EXPECT_NEAR(swing_twist(range, limited(1.5, -0.8)).twist, -0.5, 1e-9);
    EXPECT_LT(angle_between(limited(kPi - 0.01, 0.3), limited(kPi + 0.01, 0.3)), 0.05);
    EXPECT_NEAR(widened(range, range.neutral * rotation_about(kForward, 2)).swing, 2, 1e-9);
}

/// A limb of `bones` bones that zigzag downwards from a height of 2 m. Returns how far its end is from `goal`.
double reach_with_stilt(int bones, double length, const Vec3& goal) {
    Character stilt;
    Skeleton& skeleton = stilt.skeleton;
    skeleton.joints = {{"body", kNoJoint, {kUp * 2.0}}, {"top", 0, {}}};
    for (int i = 0; i < bones; ++i)
        skeleton.joints.push_back({fmt::format("{}", i), i + 1, {Vec3(0, -0.8, i % 2 == 0 ? 0.6 : -0.6) * length}});
    stilt.rest = rest_world(skeleton);
    Clip clip = make_clip("", 0, 10, skeleton.size());
    Limb limb = make_limb(skeleton, clip, stilt.rest, 1, 2, bones + 1, kForward);
    for (int j = 3; j <= bones; ++j) limb.folds.push_back(j);
    LimbGoals goals = animated_goals(skeleton, clip, limb, {0, 0});
    goals.goals[0].position = goal;
    reach_goals(stilt, clip, {0, 0}, goals);
    EXPECT_FALSE(first_non_finite(clip).has_value());
    return miss_of(skeleton, clip, {0, 0}, goals).size;
}

TEST(Reach, GoesFurtherThanTwoBonesCouldWithAnyNumberOfSegments) {
    for (const int bones : {2, 3, 4, 6}) {
        for (const double share : {0.5, 0.97})
            EXPECT_LT(reach_with_stilt(bones, 0.4, Vec3(0, 2 - share * 0.4 * bones, 0)), 0.01 * kMm) << bones;
    }
    EXPECT_NEAR(reach_with_stilt(2, 0.4, Vec3(0)), 1.2, kMm);
}

TEST(Reach, BonesOfNoLengthAndAGoalAtTheRootStayFinite) {
    EXPECT_TRUE(std::isfinite(reach_with_stilt(3, 0, Vec3(1))));
    EXPECT_TRUE(std::isfinite(reach_with_stilt(3, 0.4, Vec3(0, 2, 0))));
}

}  // namespace
}  // namespace rigbake
