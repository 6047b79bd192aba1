#include <gtest/gtest-spi.h>

#include <random>

#include "layers/bodies.hpp"

namespace rigbake {
namespace {

std::string aim(const std::string& target, const std::string& keys = "") {
    return fmt::format(R"({{"type": "aim", "target": {{{}}}{}{}}})", target, keys.empty() ? "" : ", ", keys);
}

std::string at_point(const Vec3& point) {
    return "\"point\": " + json_vector(point);
}

std::string along(const Vec3& from, const Vec3& to) {
    return fmt::format(
        R"("point": {{"keys": [{{"time": 0, "value": {}}}, {{"time": 4, "value": {}}}], "interpolation": "linear"}})",
        json_vector(from), json_vector(to));
}

Vec3 gaze(const Loaded& loaded, int frame, const std::string& joint = "head") {
    return loaded.turn(joint, frame) * loaded.character.forward;
}

double miss_deg(const Loaded& loaded, int frame, const Vec3& target) {
    return angle_between(gaze(loaded, frame), target - loaded.position("head", frame)) / kDegree;
}

double roll_deg(const Loaded& loaded, int frame) {
    const Quat turn = loaded.turn("head", frame);
    return std::atan2((turn * glm::cross(kUp, loaded.character.forward)).y, (turn * kUp).y) / kDegree;
}

/// How the layer turned a joint in the world.
Quat added(const Loaded& before, const Loaded& after, const std::string& joint, int frame) {
    return after.rotation(joint, frame) * glm::conjugate(before.rotation(joint, frame));
}

double added_yaw_deg(const Loaded& before, const Loaded& after, int frame) {
    return heading_of(added(before, after, "spine", frame) * kForward) / kDegree;
}

TEST(Aim, TheFaceIsOnTargetWithItsOwnRollAndTheFeetStay) {
    for (const char* clip : {"walk", "run"}) {
        for (const Variant& variant : variants_of(clip)) {
            SCOPED_TRACE(variant.name + ' ' + clip);
            const Loaded& before = variant.loaded;
            const Vec3 target = before.character.forward * 3.0 + Vec3(2, 2.5, 0);
            const Baked baked = bake_layers(before, aim(at_point(target)));
            for (int f = 0; f < baked.frames(); ++f) {
                EXPECT_LT(miss_deg(baked, f, target), 0.001);
                EXPECT_NEAR(roll_deg(baked, f), roll_deg(before, f), 0.001);
                for (const char* foot : {"left_toes", "right_foot"})
                    EXPECT_LT(glm::distance(baked.position(foot, f), before.position(foot, f)), 0.01 * kMm);
            }
        }
    }
}

TEST(Aim, TheShouldersTurnByTheClampedAnglesInTheWorld) {
    for (const Variant& variant : variants_of("run")) {
        const Baked baked = bake_layers(variant.loaded, aim(R"("yaw": 100, "pitch": -25)"));
        const Quat facing = yaw_rotation(heading_of(variant.loaded.character.forward));
        const Quat wanted = facing * look_rotation(70 * kDegree, -25 * kDegree) * glm::conjugate(facing);
        for (int f = 0; f < baked.frames(); ++f) {
            EXPECT_LT(angle_between(added(variant.loaded, baked, "spine", f), wanted), 0.001 * kDegree) << variant.name;
            EXPECT_LT(angle_between(gaze(baked, f), facing * look_rotation(100 * kDegree, -25 * kDegree) * kForward),
                      0.001 * kDegree);
        }
    }
}

TEST(Aim, EachJointTakesItsShareEvenOneThatCarriesTheThighs) {
    const Loaded before = variants_of("walk").back().loaded;
    const Baked baked = bake_layers(before, aim(R"("yaw": 60, "pitch": 30)", R"("forward": [0, 0, 1], "spine": [
        {"joint": "Spine2", "weight": 2}, {"joint": "Spine", "yaw_weight": 1, "pitch_weight": 0}, {"joint": "Spine1", "weight": 1}])"));
    EXPECT_LT(angle_between(added(before, baked, "Spine", 7), look_rotation(15 * kDegree, 0)), 0.001 * kDegree);
    EXPECT_LT(angle_between(added(before, baked, "Spine1", 7), look_rotation(30 * kDegree, 10 * kDegree)),
              0.001 * kDegree);
    EXPECT_LT(glm::distance(baked.position("left_toes", 7), before.position("left_toes", 7)), 0.01 * kMm);
}

TEST(Aim, ANearTargetIsExactFromTheEyes) {
    const Loaded idle = sample_clip("tall", "idle");
    const Vec3 target = idle.position("head", 0) + Vec3(0.15, -0.1, 0.25);
    const Baked baked = bake_layers(idle, aim(at_point(target), R"("eye_offset": [0.03, 0.09, 0.08])"));
    for (int f = 0; f < baked.frames(); ++f)
        EXPECT_LT(miss_deg(baked, f, target - baked.turn("head", f) * Vec3(0.03, 0.09, 0.08)), 0.001);
}

TEST(Aim, ATargetInTheCharactersFrameGoesWithItAndScalesWithItsLegs) {
    for (const Variant& variant : variants_of("walk")) {
        const Baked baked =
            bake_layers(variant.loaded, aim(R"("point": [2, 2, 3], "space": "character", "unit": "leg")"));
        const Character& character = baked.character;
        const Vec3 offset = yaw_rotation(heading_of(character.forward)) * Vec3(2, 2, 3) * character.leg_length;
        for (int f = 0; f < baked.frames(); ++f) {
            // Without root motion the frame is under the hips, and their smoothed heading sways a little.
            const Vec3 origin = flattened(variant.loaded.position(variant.name == "stocky" ? "root" : "hips", f));
            EXPECT_LT(miss_deg(baked, f, origin + offset), variant.name == "stocky" ? 0.001 : 0.5) << variant.name;
        }
    }
}

TEST(Aim, AStepMatchesTheClosedFormAtAnyFrameRate) {
    const std::string layer =
        aim(R"("yaw": {"keys": [{"time": 0, "value": 0}, {"time": 0.51, "value": 40}], "interpolation": "step"})",
            R"("spine": [{"joint": "Spine2", "frequency_hz": 2, "damping": 0.3}])");
    for (const int fps : {30, 120}) {
        const Loaded before =
            bake(sample_clip("tall", "idle").asset.path, fmt::format(R"({{"output": {{"fps": {}}}}})", fps));
        const Baked baked = bake_layers(before, layer);
        for (int f = 0; f < 2 * fps; ++f) {
            const double t = std::max(before.clip().time(f) - 0.51, 0.0) * 4 * kPi;
            const double beat = std::sqrt(1 - 0.09);
            EXPECT_NEAR(added_yaw_deg(before, baked, f),
                        40 * (1 - std::exp(-0.3 * t) * (std::cos(beat * t) + 0.3 / beat * std::sin(beat * t))), 0.01);
        }
    }
}

TEST(Aim, AMovingTargetBakesAlikeAt30And120) {
    const Loaded slow = sample_clip("tall", "walk");
    const Loaded fast = bake(slow.asset.path, R"({"output": {"fps": 120}})");
    const std::string layer = aim(
        R"("point": {"keys": [{"time": 0, "value": [4, 1, 3]}, {"time": 0.6, "value": [-4, 3, 4]}, {"time": 1.4, "value": [3, 0, 4]}]})");
    const Baked a = bake_layers(slow, layer);
    const Baked b = bake_layers(fast, layer);
    for (int f = 0; f < a.frames(); ++f)
        EXPECT_LT(angle_between(a.rotation("spine", f), b.rotation("spine", 4 * f)), 0.5 * kDegree);
}

TEST(Aim, ATargetBehindOverheadOrThroughTheHeadCausesNoFlip) {
    const Loaded idle = sample_clip("tall", "idle");
    const Vec3 head = idle.position("head", 60);
    const std::vector<std::pair<Vec3, Vec3>> paths{{Vec3(3, 0, -2), Vec3(-3, 0, -2)},
                                                   {Vec3(0, 1, 3), Vec3(0, 1, -3)},
                                                   {Vec3(3, 1, 0), Vec3(-3, 1, 0)},
                                                   {Vec3(0, 0, 3), Vec3(0, 0, -3)},
                                                   {Vec3(0.01, 0, -2), Vec3(-0.01, 0, -2)},
                                                   {Vec3(0, 2, 0), Vec3(0, 2, 0)},
                                                   {Vec3(0), Vec3(0)}};
    for (const auto& [from, to] : paths) {
        for (const char* keys : {"", R"("head": {"limits": {"yaw": [-70, 70]}, "neck_share": 0.5, "eyes": true})"}) {
            SCOPED_TRACE(json_vector(from) + keys);
            const Baked baked = bake_layers(idle, aim(along(head + from, head + to), keys));
            EXPECT_LT(fastest_turn_deg(baked, "head"), 20);
            EXPECT_LT(fastest_turn_deg(baked, "spine"), 10);
            for (int f = 0; f < baked.frames() && *keys == 0 && glm::length(from + to) > 1; ++f) {
                // It is exact wherever the target is ahead of the shoulders, unless it is just swinging across.
                const Vec3 target = head + blend(from, to, f / 120.0);
                const bool is_ahead =
                    angle_between(gaze(baked, f, "spine"), target - baked.position("head", f)) < 85 * kDegree;
                if (is_ahead && f < 60) {
                    EXPECT_LT(miss_deg(baked, f, target), 0.001) << f;
                }
            }
        }
    }
}

TEST(Aim, NoWeightLimitOrPathCausesASnap) {
    const Loaded idle = sample_clip("tall", "idle");
    std::mt19937 random(15);
    const auto between = [&](double low, double high) {
        return blend(low, high, static_cast<double>(random()) / 0x1p32);
    };
    for (int round = 0; round < 60; ++round) {
        // The target circles the character, up to once and a half, and rises or sinks on the way.
        const double start = between(-kPi, kPi);
        const double sweep = between(1, 3) * kPi * (round % 2 == 0 ? 1 : -1);
        const Vec2 elevations(between(-1, 1.4), between(-1, 1.4));
        const double distance = between(1, 4);
        std::string keys;
        for (int k = 0; k <= 40; ++k) {
            const Quat look = look_rotation(start + sweep * k / 40, blend(elevations.x, elevations.y, k / 40.0));
            keys += fmt::format(R"({}{{"time": {}, "value": {}}})", k == 0 ? "" : ",", k / 10.0,
                                json_vector(kUp * 1.6 + look * kForward * distance));
        }
        const std::array weights{between(0, 1), between(0, 1), between(0, 1), between(30, 180), between(30, 180)};
        std::string more =
            round % 3 == 0
                ? fmt::format(
                      R"("weight": {{"keys": [{{"time": 0, "value": {}}}, {{"time": 2, "value": {}}}, {{"time": 4, "value": {}}}]}})",
                      weights[0], round % 2, weights[1])
                : fmt::format(R"("weight": {})", weights[0]);
        if (round % 4 == 1) more += fmt::format(R"(, "limits": {{"yaw": [-{}, {}]}})", weights[3], weights[4]);
        if (round % 5 == 1) more += fmt::format(R"(, "head": {{"weight": {}, "neck_share": 0.4}})", weights[2]);
        if (round % 5 == 2) more += fmt::format(R"(, "head": {{"limits": {{"yaw": [-{0}, {0}]}}}})", weights[3]);
        if (round % 7 == 3) more += R"(, "end": {"joint": "right_hand"})";
        const Baked baked =
            bake_layers(idle, aim(R"("point": {"interpolation": "linear", "keys": [)" + keys + "]}", more));
        for (const char* joint : {"spine", "head", "right_hand"})
            EXPECT_LT(fastest_turn_deg(baked, joint), 20) << round << ' ' << joint << ' ' << more;
    }
}

TEST(Aim, AtHalfWeightTheHeadSwingsAcrossSlowlyAndALoopStillLoops) {
    const Baked baked = bake_layers(
        sample_clip("tall", "idle"),
        aim(R"("yaw": {"keys": [{"time": 0, "value": 90}, {"time": 4, "value": 450}], "interpolation": "linear"})",
            R"("weight": 0.5)"));
    EXPECT_LT(fastest_turn_deg(baked, "head"), 8);
    EXPECT_LT(seam_deg(baked), 0.01);
}

TEST(Aim, TheNeckTakesWhatTheHeadCannotAndThenTheGazeStops) {
    const Loaded walk = sample_clip("tall", "walk");
    const auto worst_turn_deg = [](const Baked& baked) {
        const Skeleton& skeleton = baked.asset.skeleton;
        double worst = 0;
        for (int j = baked.joint("hips"); j <= baked.joint("head"); ++j) {
            for (int f = 0; f < baked.frames(); ++f)
                worst = std::max(
                    worst, angle_between(local_at(skeleton, baked.clip(), j, f).rotation, skeleton[j].rest.rotation));
        }
        return worst / kDegree;
    };
    const Baked near = bake_layers(walk, aim(R"("yaw": 145)", R"("forward": [0, 0, 1])"));
    EXPECT_NEAR(worst_turn_deg(near), 60, 0.01);
    EXPECT_NEAR(heading_of(gaze(near, 10)) / kDegree, 145, 0.01);
    EXPECT_THAT(near.result.clips.at(0).misses, testing::IsEmpty());
    const Baked behind = bake_layers(walk, aim(at_point({1, 1.6, -2.5})));
    EXPECT_LT(worst_turn_deg(behind), 60.01);
    EXPECT_THAT(all_notes(behind.result.notes), HasSubstr(R"(aim misses its goal for "Head")"));
}

TEST(Aim, AMissIsReportedAsAMissedGoal) {
    const Loaded idle = sample_clip("tall", "idle");
    EXPECT_THAT(all_notes(bake_layers(idle, aim(R"("yaw": 120)")).result.notes), testing::Not(HasSubstr("misses")));
    const Baked limited =
        bake_layers(idle, aim(R"("yaw": 120)", R"("head": {"limits": {"yaw": [-20, 20]}, "soft_edge_deg": 0})"));
    EXPECT_THAT(all_notes(limited.result.notes),
                testing::ContainsRegex("aim misses its goal for \"Head\" by 3. degrees"));
}

TEST(Aim, ALoopingTargetKeepsTheClipLooping) {
    const Loaded run = sample_clip("stocky", "run");
    const std::string sweep = fmt::format(
        R"("yaw": {{"keys": [{{"time": 0, "value": -40}}, {{"time": 0.5, "value": 50}}, {{"time": {}, "value": -40}}]}})",
        22.0 / 30);
    const Baked baked = bake_layers(run, aim(sweep));
    EXPECT_LT(seam_deg(baked), 0.01);
    EXPECT_GT(added_yaw_deg(run, baked, 0), -20);
    const Baked orbit = bake_layers(
        sample_clip("tall", "idle"),
        aim(R"("yaw": {"keys": [{"time": 0, "value": 0}, {"time": 4, "value": 360}], "interpolation": "linear"})"));
    EXPECT_LT(seam_deg(orbit), 0.01);
    EXPECT_LT(fastest_turn_deg(orbit, "spine"), 10);
}

TEST(Aim, FollowsANodeOfThisFileOrAnother) {
    const Loaded run = sample_clip("tall", "run");
    const Baked own = bake_layers(run, aim(R"("node": "left_toes")"));
    const Loaded other = sample_clip("stocky", "walk");
    const Baked watching =
        bake_layers(sample_clip("tall", "idle"),
                    aim(fmt::format(R"("node": "foot_l", "file": "{}")", path_text(other.asset.path))));
    for (int f = 0; f < run.frames(); ++f) EXPECT_LT(miss_deg(own, f, run.position("left_toes", f)), 0.001);
    for (int f = 0; f < watching.frames(); ++f)
        EXPECT_LT(miss_deg(watching, f, other.position("foot_l", std::min(f, 64))), 0.001);
}

TEST(Aim, AKeyedWeightFadesIn) {
    const Loaded idle = sample_clip("tall", "idle");
    const Baked baked = bake_layers(
        idle, aim(R"("yaw": 60)", R"("weight": {"keys": [{"time": 1, "value": 0}, {"time": 3, "value": 1}]})"));
    EXPECT_LT(angle_between(added(idle, baked, "head", 20), kNoRotation), 1e-6);
    EXPECT_NEAR(added_yaw_deg(idle, baked, 60), 30, 0.001);
    EXPECT_NEAR(heading_of(gaze(baked, 100)) / kDegree, 60, 0.001);
    EXPECT_LT(fastest_turn_deg(baked, "head"), 2);
}

TEST(Aim, TheHeadHasLimitsASpeedANeckAndEyes) {
    const Loaded idle = sample_clip("tall", "idle");
    const auto against_chest = [](const Loaded& l) {
        return heading_of(glm::conjugate(l.turn("spine", 0)) * gaze(l, 0)) / kDegree;
    };
    const Baked limited = bake_layers(
        idle,
        aim(R"("yaw": 60)",
            R"("limits": {"yaw": [0, 0]}, "head": {"limits": {"yaw": [-45, 45]}, "soft_edge_deg": 15, "eyes": true})"));
    EXPECT_NEAR(against_chest(limited), 45 - 15 * std::exp(-2), 0.1);
    EXPECT_NEAR(heading_of(gaze(limited, 0, "left_eye")) / kDegree, 60, 0.001);

    const Baked slow = bake_layers(
        idle, aim(R"("yaw": {"keys": [{"time": 0, "value": 0}, {"time": 1, "value": 90}], "interpolation": "step"})",
                  R"("head": {"max_speed_deg_s": 60})"));
    EXPECT_NEAR(heading_of(gaze(slow, 59)) / kDegree, 60, 0.01);
    EXPECT_NEAR(heading_of(gaze(slow, 90)) / kDegree, 90, 0.001);

    const Loaded biped = variants_of("idle").back().loaded;
    const Baked shared = bake_layers(biped, aim(R"("yaw": 60)", R"("spine": [], "head": {"neck_share": 0.5})"));
    EXPECT_NEAR(angle_between(added(biped, shared, "neck", 0), kNoRotation) / kDegree, 30, 1.5);
    EXPECT_NEAR(heading_of(gaze(shared, 0)) / kDegree, 60, 0.001);
    EXPECT_LT(glm::distance(shared.position("left_hand", 0), biped.position("left_hand", 0)), 0.01 * kMm);
}

TEST(Aim, AWeaponPointsAtTheTargetAndTheOtherHandKeepsItsGrip) {
    const Loaded holding = bake_layers(sample_clip("tall", "idle"), R"(
        {"type": "effector", "joint": "right_hand", "position": [-0.1, 1.3, 0.25], "orientation": {"axis": [0, 1, 0], "degrees": 90}},
        {"type": "effector", "joint": "left_hand", "position": [-0.08, 1.3, 0.43]})");
    for (const Vec3& target : {Vec3(3, 2.5, 2), Vec3(-3, 0.5, -0.5), Vec3(0.3, 4, 1)}) {
        const Baked baked =
            bake_layers(holding, aim(at_point(target), R"("end": {"joint": "right_hand", "axis": [0, 1, 0]})"));
        const auto grip = [](const Loaded& l, int f) {
            return inverse(l.world("right_hand", f)) * l.position("left_hand", f);
        };
        for (int f = 0; f < baked.frames(); f += 5) {
            EXPECT_LT(angle_between(baked.rotation("right_hand", f) * kUp, target - baked.position("right_hand", f)),
                      0.01 * kDegree);
            EXPECT_LT(glm::distance(grip(baked, f), grip(holding, f)), 0.01 * kMm);
            EXPECT_LT(miss_deg(baked, f, target), 0.001);
        }
    }
}

TEST(Aim, AHandAimsAlongTheAxisThatTheClipHoldsAhead) {
    const Loaded holding = bake_layers(sample_clip("tall", "idle"), R"(
        {"type": "effector", "joint": "right_hand", "position": [-0.1, 1.3, 0.35], "orientation": {"axis": [0, 1, 0], "degrees": 90}})");
    const Baked baked = bake_layers(holding, aim(R"("yaw": 40, "pitch": 20)", R"("end": {"joint": "right_hand"})"));
    for (int f = 0; f < baked.frames(); f += 10) {
        EXPECT_LT(angle_between(added(holding, baked, "right_hand", f) * kForward,
                                look_rotation(40 * kDegree, 20 * kDegree) * kForward),
                  1 * kDegree);
    }
}

TEST(Aim, AuthoredPosesShowWhileTheGazeAndShouldersStayExact) {
    const Loaded idle = sample_clip("tall", "idle");
    const std::string poses =
        fmt::format(R"("poses": [{{"file": "{}", "clip": "run", "time": 0.2, "yaw": 60}}])", path_text(sample("tall")));
    const Loaded run = sample_clip("tall", "run");
    for (const double yaw : {0.0, 30.0, 60.0}) {
        const Baked baked = bake_layers(idle, aim(fmt::format("\"yaw\": {}", yaw), poses));
        EXPECT_NEAR(bend_deg(baked, "left", "arm", 0),
                    blend(bend_deg(idle, "left", "arm", 0), bend_deg(run, "left", "arm", 6), yaw / 60), 0.01);
        EXPECT_LT(angle_between(added(idle, baked, "spine", 0) * kForward, yaw_rotation(yaw * kDegree) * kForward),
                  0.001 * kDegree);
        EXPECT_NEAR(heading_of(gaze(baked, 0)) / kDegree, yaw, 0.001);
        EXPECT_LT(glm::distance(baked.position("left_foot", 0), idle.position("left_foot", 0)), 0.01 * kMm);
    }
}

TEST(AimOffsets, EachPoseReachesItsAnglesOrSaysWhatStopsIt) {
    const Loaded idle = sample_clip("tall", "idle");
    const std::string grid = R"({"type": "aim_offsets", "yaw": [-90, 135], "pitch": [-90, 0, 80])";
    const Baked baked = bake_layers(idle, grid + "}");
    for (const int yaw : {-90, 135}) {
        for (const int pitch : {-90, 0, 80}) {
            const Quat chest =
                orientation(baked.world("spine", 0, fmt::format("idle_yaw{}_pitch{}", yaw, pitch)).basis);
            EXPECT_LT(angle_between(chest * glm::conjugate(idle.rotation("spine", 0)),
                                    look_rotation(yaw * kDegree, pitch * kDegree)),
                      0.01 * kDegree);
        }
    }
    EXPECT_THAT(all_notes(baked.result.notes), testing::Not(HasSubstr("misses")));
    EXPECT_THAT(all_notes(bake_layers(idle, grid + R"(, "limits": {"yaw": [-90, 90]}})").result.notes),
                HasSubstr(R"("idle_yaw135_pitch0": aim_offsets misses its goal for "Spine2" by 45 degrees)"));
}

TEST(AimOffsets, AddsAGridOfFullOrAdditivePoses) {
    const Loaded idle = sample_clip("stocky", "idle");
    const std::string grid = R"({"type": "aim_offsets", "yaw": [-45, 0, 45], "pitch": [0, 30], "time": 1)";
    const Baked full = bake_layers(idle, grid + "}");
    const Baked additive = bake_layers(idle, grid + R"(, "additive": true})");
    ASSERT_EQ(full.asset.clips.size(), 7U);
    const std::string name = "idle_yaw-45_pitch30";
    const Quat head = orientation(full.world("head", 0, name).basis) *
                      glm::conjugate(orientation(full.character.rest[full.joint("head")].basis));
    EXPECT_LT(angle_between(head * kForward, look_rotation(-45 * kDegree, 30 * kDegree) * kForward), 0.001 * kDegree);
    const Skeleton& skeleton = idle.asset.skeleton;
    for (int j = 0; j < skeleton.size(); ++j) {
        const Quat change =
            glm::conjugate(skeleton[j].rest.rotation) * local_at(skeleton, additive.clip(name), j, 0).rotation;
        EXPECT_LT(angle_between(local_at(skeleton, idle.clip(), j, 30).rotation * change,
                                local_at(skeleton, full.clip(name), j, 0).rotation),
                  0.001 * kDegree);
    }
}

}  // namespace
}  // namespace rigbake
