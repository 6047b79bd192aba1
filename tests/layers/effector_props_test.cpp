#include "layers/bodies.hpp"
#include "rigbake/body/hand.hpp"
#include "rigbake/layers/effector/end_axes.hpp"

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

TEST(EffectorProps, PutsThePalmOnItsGoalHoweverTheHandTurns) {
    for (const char* name : {"tall", "stocky"}) {
        const Loaded idle = sample_clip(name, "idle");
        const Vec3 goal = idle.position("left_upper_arm", 0) + Vec3(0, 0.05, 0.35);
        for (const char* keys : {"", R"(, "reach_rotation": 0)", R"(, "orientation": {"node": "hips"})"}) {
            const Baked baked = bake_layers(
                idle, fmt::format(R"({{"type": "effector", "joint": "left_hand", "point": "palm", "position": {}{}}})",
                                  json_vector(goal), keys));
            const Vec3 palm = palm_point(idle.character, 0);
            for (int f = 0; f < idle.frames(); f += 10)
                EXPECT_LT(glm::distance(baked.world("left_hand", f) * palm, goal), 2 * kMm) << name << keys;
            EXPECT_GT(glm::distance(baked.position("left_hand", 0), goal), 40 * kMm);
        }
    }
}

TEST(EffectorProps, FollowsTheAxesOfAHandThatIsNamedByItsRole) {
    // The two have other bone axes, names and rest poses.
    const Loaded other = sample_clip("tall", "run");
    const Baked baked = bake_layers(
        sample_clip("stocky", "idle"),
        fmt::format(
            R"({{"type": "effector", "joint": "left_hand", "orientation": {{"node": "left_hand", "file": "{}"}}}})",
            path_text(other.asset.path)));
    for (int f = 0; f < other.frames(); ++f) {
        const auto facing = [&](const Loaded& own) { return own.turn("left_hand", f) * palm_normal(own.character, 0); };
        const auto pointing = [&](const Loaded& own) {
            const auto& rest = own.character.rest;
            return own.turn("left_hand", f) *
                   (rest[own.joint("left_hand")].position - rest[own.joint("left_lower_arm")].position);
        };
        EXPECT_LT(angle_between(facing(baked), facing(other)), 0.1 * kDegree);
        EXPECT_LT(angle_between(pointing(baked), pointing(other)), 0.1 * kDegree);
    }
}

TEST(EffectorProps, RefusesAPointThatIsNotThere) {
    const auto error = [](const std::string& keys) {
        return try_bake(sample("tall"), R"({"layers": [{"type": "effector", )" + keys + "}]}", scratch("a.glb")).error;
    };
    EXPECT_THAT(error(R"("joint": "left_foot", "point": "palm")"), HasSubstr(R"(give one of "heel", "ball", "toe")"));
    EXPECT_THAT(error(R"("joint": "left_hand", "position": {"node": "head", "point": "palm"})"),
                HasSubstr("is no hand"));
    EXPECT_THAT(error(fmt::format(R"("joint": "left_hand", "position": {{"node": "left_hand", "file": "{}"}})",
                                  path_text(source_file("samples/rail.gltf")))),
                HasSubstr("found no left_hand in"));
}

TEST(Attach, CarriesAPropAndLeavesItWhereItIsPutDown) {
    const Loaded walk = sample_clip("ponytail", "walk");
    const Baked baked =
        bake_layers(walk, R"({"type": "attach", "node": "cup", "to": "left_hand", "start": 0.4, "end": 1.5})");
    const auto in_hand = [&](int f) { return inverse(baked.world("left_hand", f)) * baked.position("cup", f); };
    for (int f = 0; f < walk.frames(); ++f) {
        const Vec3 wanted = f <= 12 ? walk.position("cup", 0) : baked.world("left_hand", std::min(f, 45)) * in_hand(12);
        EXPECT_LT(glm::distance(baked.position("cup", f), wanted), 0.01 * kMm) << f;
    }
    EXPECT_GT(baked.position("cup", 64).z, 1);
    EXPECT_THAT(baked.result.notes.warnings(), testing::IsEmpty());
}

TEST(Attach, SaysWhatItCannotCarry) {
    const auto result = [](const std::string& keys) {
        return try_bake(sample("ponytail"), R"({"layers": [{"type": "attach", )" + keys + "}]}", scratch("a.glb"));
    };
    EXPECT_THAT(result(R"("node": "cap", "to": "head")").error, HasSubstr(R"(did you mean "cup")"));
    EXPECT_THAT(result(R"("node": "left_foot", "to": "head")").error, HasSubstr("a part of the body"));
    EXPECT_THAT(result(R"("node": "Ponytail1", "to": "Ponytail3")").error, HasSubstr("cannot carry it"));
    const std::string said = all_notes(result(R"("node": "cup", "to": "left_hand", "start": 2)").notes);
    EXPECT_THAT(said, HasSubstr(R"(clip "run" ends at)"));
    EXPECT_THAT(said, HasSubstr(R"(m from "left_hand" when it is picked up)"));
}

TEST(Partner, NeedsASecondCharacterInTheSourceAndATargetForIt) {
    const auto result = [](const char* source, const std::string& partner) {
        const std::string config = fmt::format(R"({{"retarget": {{"target": "{}", "partner": {{{}}}}}}})",
                                               path_text(sample("stocky")), partner);
        return try_bake(sample(source), config, scratch("a.glb"));
    };
    EXPECT_THAT(result("tall", "").notes.warnings(), testing::ElementsAre(HasSubstr("has no partner to retarget")));
    EXPECT_THAT(result("partners", "").error, HasSubstr(R"(name the partner's own "target")"));
    EXPECT_THAT(result("partners", R"("source": "Ann:Head")").error, HasSubstr("a joint of the first character"));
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
