#include "layers/bodies.hpp"

namespace rigbake {
namespace {

TEST(EffectorProps, AHandStaysOnARailWhileTheCharacterWalksPast) {
    const Baked baked =
        bake(sample_clip("tall", "walk").asset.path,
             fmt::format(R"({{"extends": "{}"}})", path_text(source_file("configs/hand_on_rail.json"))));
    for (int f = 26; f <= 39; ++f)
        EXPECT_LT(glm::distance(baked.position("right_hand", f), Vec3(-0.34, 1.16, 0.95)), kMm) << f;
    EXPECT_GT(baked.position("hips", 39).z - baked.position("hips", 26).z, 0.3);
    EXPECT_THAT(baked.result.notes.warnings(), testing::IsEmpty());
}

TEST(EffectorProps, FollowsAMovingNodeAlongItsOwnAxes) {
    const Loaded walk = sample_clip("tall", "walk");
    const Baked baked = bake_layers(
        walk, R"({"type": "effector", "joint": "left_hand", "position": {"node": "head", "offset": [0.2, 0, 0]}})");
    for (int f = 0; f < walk.frames(); ++f) {
        const Vec3 wanted = walk.position("head", f) + walk.rotation("head", f) * Vec3(0.2, 0, 0);
        EXPECT_LT(glm::distance(baked.position("left_hand", f), wanted), 0.1 * kMm);
    }
}

TEST(EffectorProps, AHandTurnsAboutItsNamedPivots) {
    const Loaded idle = sample_clip("tall", "idle");
    const auto wrist_moved = [&](const char* pivot) {
        const Baked baked = bake_layers(idle, fmt::format(R"({{"type": "effector", "joint": "left_hand", "pivot": "{}",
            "offset": [0, 0.1, 0], "rotation": {{"axis": [1, 0, 0], "degrees": 30}}}})",
                                                          pivot));
        return glm::distance(baked.position("left_hand", 0), idle.position("left_hand", 0) + kUp * 0.1);
    };
    EXPECT_LT(wrist_moved("wrist"), 0.01 * kMm);
    EXPECT_NEAR(wrist_moved("palm"), 25 * kMm, 10 * kMm);
    EXPECT_NEAR(wrist_moved("fingertips"), 90 * kMm, 25 * kMm);
}

TEST(EffectorProps, SaysAMissAndAnOpenedSeam) {
    const Loaded idle = sample_clip("tall", "idle");
    const Baked far_away = bake_layers(idle, R"({"type": "effector", "joint": "left_hand", "position": [2, 1.4, 0]})");
    EXPECT_THAT(all_notes(far_away.result.notes),
                testing::ContainsRegex("misses its goal for \"LeftHand\" by 1... mm at"));
    const Baked late = bake_layers(idle, R"({"type": "effector", "joint": "left_hand",
        "offset": {"keys": [{"time": 0, "value": [0, 0, 0]}, {"time": 3, "value": [0, 0.2, 0]}, {"time": 9, "value": [0, 0, 0]}]}})");
    EXPECT_THAT(all_notes(late.result.notes), HasSubstr("opens the seam"));
}

}  // namespace
}  // namespace rigbake
