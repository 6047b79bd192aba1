#include "layers/bodies.hpp"

namespace rigbake {
namespace {

double level_travel(const Loaded& loaded, const std::string& joint) {
    return glm::length(flattened(loaded.position(joint, loaded.frames() - 1) - loaded.position(joint, 0)));
}

/// The tall walk, bent a quarter turn to the left.
Loaded curving_walk() {
    return sample_clip("tall", "walk", [](Loaded& l) {
        const double distance = level_travel(l, "hips");
        const Vec3 centre = kLeft * (distance / (kPi / 2));
        PoseEditor pose(l.asset.skeleton, l.asset.clips[0]);
        for (int f = 0; f < l.frames(); ++f) {
            pose.seek(f);
            const double share = static_cast<double>(f) / (l.frames() - 1);
            const Mat3 turn = glm::mat3_cast(yaw_rotation(kPi / 2 * share));
            pose.restore(l.joint("hips"), Affine{turn, centre - turn * (centre + kForward * (distance * share))} *
                                              pose.world(l.joint("hips")));
        }
    });
}

TEST(RootMotion, ExtractingAddsARootAndLeavesWorldPosesAlone) {
    const Loaded walk = curving_walk();
    for (const char* format : {".glb", ".fbx"}) {
        const Loaded input = bake(walk.asset.path, "{}", format);
        const Baked baked = bake(input.asset.path, R"({"layers": [{"type": "root_motion"}]})", format);
        ASSERT_EQ(baked.asset.skeleton.size(), input.asset.skeleton.size() + 1);
        EXPECT_LT(worst_distance(input, baked), 0.01 * kMm) << format;
        EXPECT_NEAR(level_travel(baked, "root"), level_travel(walk, "hips"), 0.03);
        EXPECT_NEAR(heading_of(baked.turn("root", baked.frames() - 1) * kForward) / kDegree, 90, 8);
        for (int f = 0; f < baked.frames(); ++f) EXPECT_NEAR(baked.position("root", f).y, 0, 1e-6);
    }
}

TEST(RootMotion, TheRootGoesWithoutTheHipsSway) {
    const Baked baked = bake_layers(sample_clip("tall", "walk"), R"({"type": "root_motion"})");
    double hips = 0;
    double root = 0;
    for (int f = 0; f < baked.frames(); ++f) {
        hips = std::max(hips, std::abs(baked.position("hips", f).x));
        root = std::max(root, std::abs(baked.position("root", f).x));
    }
    EXPECT_LT(root, hips / 2);
}

/// Moves the hips, and so the whole body, in the world.
void move_hips(Loaded& l, const std::function<Affine(int)>& motion) {
    PoseEditor pose(l.asset.skeleton, l.asset.clips[0]);
    for (int f = 0; f < l.frames(); ++f) {
        pose.seek(f);
        pose.restore(l.joint("hips"), motion(f) * pose.world(l.joint("hips")));
    }
}

/// The hips turned and set back as in a fighter's stance, with the head still looking ahead.
Loaded bladed(const std::string& clip) {
    return sample_clip("tall", clip, [](Loaded& l) {
        PoseEditor pose(l.asset.skeleton, l.asset.clips[0]);
        for (int f = 0; f < l.frames(); ++f) {
            pose.seek(f);
            pose.move_to(l.joint("hips"), pose.position(l.joint("hips")) - kForward * 0.28);
            pose.turn(l.joint("hips"), yaw_rotation(41 * kDegree));
            pose.turn(l.joint("head"), yaw_rotation(-41 * kDegree));
        }
    });
}

TEST(RootMotion, AStanceNeitherTurnsNorShiftsTheRoot) {
    const Baked idle = bake_layers(bladed("idle"), R"({"type": "root_motion"})");
    const Baked walk = bake_layers(bladed("walk"), R"({"type": "root_motion"})");
    for (int f = 0; f < walk.frames(); f += 8) {
        EXPECT_LT(glm::length(idle.position("root", f)), 1e-6);
        EXPECT_LT(angle_between(idle.turn("root", f), kNoRotation), 1e-6);
        EXPECT_LT(angle_between(walk.turn("root", f), kNoRotation), 1 * kDegree);
    }
    EXPECT_NEAR(level_travel(walk, "root"), level_travel(walk, "hips"), 0.01);
}

TEST(RootMotion, IkRootsGoWithTheRootAndTheirJointsWithTheLimbs) {
    const Loaded rooted =
        bake_layers(sample_clip("tall", "walk"), R"({"type": "root_motion", "axes": [], "heading": false})");
    Asset asset = rooted.asset;
    const int ik_root = asset.skeleton.size();
    asset.skeleton.joints.push_back({"ik_foot_root", rooted.joint("root"), {}, true});
    asset.skeleton.joints.push_back({"ik_foot_l", ik_root, {}, true});
    asset.clips[0].tracks.resize(asset.skeleton.size());
    for (int f = 0; f < rooted.frames(); ++f)
        set_translation(asset.skeleton, asset.clips[0], ik_root + 1, f, rooted.position("left_foot", f));
    const Loaded input = load(save(asset, false));
    for (const char* mode : {"extract", "in_place"}) {
        const Baked baked = bake_layers(input, fmt::format(R"({{"type": "root_motion", "mode": "{}"}})", mode));
        for (int f = 0; f < baked.frames(); f += 8) {
            EXPECT_LT(glm::distance(baked.position("ik_foot_root", f), baked.position("root", f)), 0.01 * kMm) << mode;
            EXPECT_LT(glm::distance(baked.position("ik_foot_l", f), baked.position("left_foot", f)), 0.01 * kMm)
                << mode;
        }
    }
}

TEST(RootMotion, StartsAtTheOriginFacingForward) {
    for (const double heading_deg : {12.0, 130.0}) {
        const Loaded captured = sample_clip("tall", "walk", [&](Loaded& l) {
            move_hips(l, [&](int) { return Affine{glm::mat3_cast(yaw_rotation(heading_deg * kDegree)), {3, 0, -2}}; });
        });
        const Baked baked = bake_layers(captured, R"({"type": "root_motion", "start_at_origin": true})");
        EXPECT_LT(glm::length(baked.position("root", 0)), 0.1 * kMm);
        EXPECT_LT(angle_between(baked.turn("root", 0), kNoRotation), 0.01 * kDegree);
        EXPECT_LT(glm::distance(baked.position("root", baked.frames() - 1), kForward * level_travel(captured, "hips")),
                  0.01);
    }
}

TEST(RootMotion, OnlyTheGivenAxesGoToTheRoot) {
    const Loaded climbing = sample_clip("tall", "walk", [](Loaded& l) {
        move_hips(l, [](int f) { return Affine{Mat3(1), Vec3(0.005, 0.01, 0) * static_cast<double>(f)}; });
    });
    const Baked baked = bake_layers(climbing, R"({"type": "root_motion", "axes": ["y", "z"]})");
    const Vec3 travel = climbing.position("hips", 64) - climbing.position("hips", 0);
    EXPECT_LT(glm::distance(baked.position("root", 64) - baked.position("root", 0), travel * Vec3(0, 1, 1)), 1 * kMm);
    EXPECT_LT(worst_distance(climbing, baked), 0.01 * kMm);
}

TEST(RootMotion, InPlaceTakesTravelAwayAndTheFeetGiveItBack) {
    for (const Variant& variant : variants_of("walk")) {
        const Baked still = bake_layers(variant.loaded, R"({"type": "root_motion", "mode": "in_place"})");
        EXPECT_LT(level_travel(still, "hips"), 1 * kMm) << variant.name;
        const Baked again = bake_layers(still, R"({"type": "root_motion", "mode": "from_feet"})");
        const Vec3 travel = variant.loaded.position("hips", still.frames() - 1) - variant.loaded.position("hips", 0);
        EXPECT_LT(glm::distance(again.position("hips", still.frames() - 1) - again.position("hips", 0), travel),
                  0.01 * glm::length(travel))
            << variant.name;
    }
}

TEST(RootMotion, FromFeetServesAMixedLibrary) {
    const Loaded tall = load(sample("tall"));
    const Baked mixed = bake_layers(tall, R"({"type": "root_motion", "mode": "from_feet"})");
    const Baked extracted = bake_layers(tall, R"({"type": "root_motion"})");
    const auto root_travel = [](const Loaded& l, const char* clip) {
        return l.world("root", l.clip(clip).frames - 1, clip).position - l.world("root", 0, clip).position;
    };
    EXPECT_NEAR(root_travel(mixed, "walk").z, 1.88, 0.01);
    EXPECT_EQ(root_travel(mixed, "walk"), root_travel(extracted, "walk"));
    EXPECT_LT(glm::distance(mixed.world("head", 40, "walk").position, tall.world("head", 40, "walk").position),
              0.01 * kMm);
    EXPECT_NEAR(root_travel(mixed, "run").z, 3.2 * 22 / 30, 0.1);
    EXPECT_LT(glm::length(root_travel(mixed, "idle")), kMm);
}

TEST(Mirror, IsExactOnAnyBoneAxesAndTwiceIsTheIdentity) {
    std::vector<Variant> variants = variants_of("walk");
    variants.push_back({"curving", curving_walk()});
    variants.push_back({"random axes", sample_clip("stocky", "walk", [](Loaded& l) { randomise_bone_axes(l, 3); })});
    for (const auto& [name, loaded] : variants) {
        const Baked mirrored = bake_layers(loaded, R"({"type": "mirror"})");
        for (int f = 0; f < loaded.frames(); f += 4) {
            for (const auto& [left, right] :
                 {std::pair{"left_toes", "right_toes"}, {"right_hand", "left_hand"}, {"head", "head"}}) {
                EXPECT_LT(glm::distance(mirrored.position(left, f), loaded.position(right, f) * Vec3(-1, 1, 1)),
                          0.01 * kMm)
                    << name << left;
                const Quat turn = loaded.turn(right, f);
                EXPECT_LT(angle_between(mirrored.turn(left, f), Quat(turn.w, turn.x, -turn.y, -turn.z)),
                          0.001 * kDegree)
                    << name << left;
            }
        }
        EXPECT_LT(worst_distance(loaded, bake_layers(mirrored, R"({"type": "mirror"})"), 0.01), 0.01 * kMm) << name;
    }
    EXPECT_EQ(bake_layers(variants[0].loaded, R"({"type": "mirror", "name": "{clip}_m"})").asset.clips.at(1).name,
              "walk_m");
}

TEST(Mirror, ALopsidedRestPoseLeavesNoTrace) {
    const Loaded at_ease =
        load(save(sample_clip("tall", "walk",
                              [](Loaded& l) {
                                  Quat& arm = l.asset.skeleton.joints[l.joint("left_upper_arm")].rest.rotation;
                                  arm = arm * rotation_about(kLeft, 4 * kDegree);
                              })
                      .asset,
                  false));
    ASSERT_TRUE(at_ease.character.rest_is_neutral);
    const Baked mirrored = bake_layers(at_ease, R"({"type": "mirror"})");
    for (int f = 0; f < at_ease.frames(); f += 4) {
        EXPECT_LT(glm::distance(mirrored.position("left_hand", f), at_ease.position("right_hand", f) * Vec3(-1, 1, 1)),
                  0.1 * kMm);
    }
}

TEST(Loop, ClosesPoseAndVelocityAndKeepsTheTravel) {
    const Loaded cut = sample_clip("tall", "walk", [](Loaded& l) { l.asset.clips[0] = slice(l.clip(), 0, 60); });
    const Baked looped = bake_layers(cut, R"({"type": "loop"})");
    EXPECT_GT(seam_deg(cut), 10);
    EXPECT_LT(seam_deg(looped), 0.001);
    EXPECT_NEAR(level_travel(looped, "hips"), level_travel(cut, "hips"), 0.001);
    for (const char* joint : {"hips", "left_foot", "right_hand"}) {
        const auto step = [&](int f) { return looped.position(joint, f + 1) - looped.position(joint, f); };
        const double usual = std::max(glm::distance(step(0), step(1)), glm::distance(step(57), step(58)));
        EXPECT_LT(glm::distance(step(0), step(58)), usual + 0.1 * kMm) << joint;
    }
    const Loaded whole = sample_clip("stocky", "walk");
    EXPECT_LT(worst_distance(whole, bake_layers(whole, R"({"type": "loop"})")), 2 * kMm);
}

TEST(Loop, FindsOneStrideInATakeThatAlsoStands) {
    // It stands for two seconds, and then walks for a stride and a half of 32 frames each.
    const Loaded take = sample_clip("tall", "walk", [](Loaded& l) {
        l.asset.clips[0] = resample(l.clip(), 30, 3.6, [](double time) { return std::max(time - 2, 0.0); });
    });
    const Baked cycle = bake_layers(take, R"({"type": "loop", "find": {}})");
    EXPECT_EQ(cycle.frames(), 33);
    EXPECT_LT(seam_deg(cycle), 0.001);
    EXPECT_NEAR(level_travel(cycle, "hips"), level_travel(sample_clip("tall", "walk"), "hips") / 2, 1 * kMm);
    EXPECT_THAT(all_notes(bake_layers(take, R"({"type": "loop", "find": {"min_s": 5}})").result.notes),
                HasSubstr("all of it is looped"));
}

TEST(ClipTools, CarryTheContacts) {
    // No finder would give these, so they can only have been carried.
    const auto after = [](const std::string& layer) {
        return bake_layers(sample_clip("tall", "walk"),
                           R"({"type": "foot_roll", "contacts": {"left": [[0.2, 0.4]], "right": []}}, )" + layer)
            .footsteps();
    };
    const std::vector<std::tuple<std::string, int, rigbake::Run>> cases{
        {R"({"type": "trim", "start_frame": 4, "end_frame": 10})", 0, {2, 6}},
        {R"({"type": "retime", "speed": 0.5})", 0, {12, 24}},
        {R"({"type": "mirror"})", 1, {6, 12}},
        {R"({"type": "loop"})", 0, {6, 12}},
        {R"({"type": "root_motion"})", 0, {6, 12}},
        {R"({"type": "root_motion", "mode": "in_place"})", 0, {6, 12}}};
    for (const auto& [layer, side, frames] : cases) {
        const Footsteps footsteps = after(layer);
        ASSERT_EQ(footsteps.steps.size(), 1U) << layer;
        EXPECT_EQ(footsteps.steps[0].side, side) << layer;
        EXPECT_EQ(footsteps.steps[0].frames, frames) << layer;
    }
    const Loaded walk = sample_clip("tall", "walk");
    const std::string in_place = R"({"type": "foot_roll"}, {"type": "root_motion", "mode": "in_place"})";
    EXPECT_NEAR(bake_layers(walk, in_place).footsteps().ground_velocity.z,
                -level_travel(walk, "hips") / walk.clip().duration, 0.01);
    EXPECT_EQ(
        bake_layers(walk, in_place + R"(, {"type": "root_motion", "mode": "from_feet"})").footsteps().ground_velocity,
        Vec3(0));
}

TEST(Retime, RefusesToMakeMorePosesThanTheLimit) {
    EXPECT_THAT(
        try_bake(sample("tall"), R"({"layers": [{"type": "retime", "duration": 300000}]})", scratch("a.glb")).error,
        HasSubstr("retime would make 9000000 frames"));
}

TEST(Trim, CutsNamedRangesInSecondsOrFrames) {
    const Loaded walk = sample_clip("tall", "walk");
    const Baked parts = bake_layers(
        walk,
        R"({"type": "trim", "ranges": [{"name": "{clip}_a", "end": 0.5}, {"name": "b", "start_frame": 20, "end_frame": 29}]})");
    ASSERT_EQ(parts.asset.clips.size(), 2U);
    EXPECT_EQ(parts.clip("walk_a").frames, 16);
    EXPECT_EQ(parts.clip("b").frames, 10);
    EXPECT_LT(glm::distance(parts.world("left_hand", 3, "b").position, walk.position("left_hand", 23)), 1e-6);
    EXPECT_THAT(try_bake(walk.asset.path, R"({"layers": [{"type": "trim", "start": 9}]})", scratch("a.glb")).error,
                HasSubstr("has nothing from 9"));
}

TEST(Trim, SaysWhenItsFramesCountAtAnotherRate) {
    const auto notes_at = [](int fps) {
        const std::string trim = R"("layers": [{"type": "trim", "end_frame": 9}])";
        return all_notes(
            bake(sample("tall"), fmt::format(R"({{"output": {{"fps": {}}}, {}}})", fps, trim)).result.notes);
    };
    EXPECT_THAT(notes_at(60), HasSubstr("count at the output's 60 fps, not at the 30 fps"));
    EXPECT_THAT(notes_at(30), testing::Not(HasSubstr("count at")));
}

TEST(Retime, ChangesTheDurationAndCurvesFollow) {
    const Loaded walk = sample_clip("tall", "walk");
    const Baked fast = bake_layers(walk, R"({"type": "retime", "speed": 2})");
    EXPECT_EQ(fast.frames(), 33);
    EXPECT_LT(glm::distance(fast.position("left_hand", 10), walk.position("left_hand", 20)), 1e-6);
    EXPECT_NEAR(bake_layers(walk, R"({"type": "retime", "duration": 3})").clip().duration, 3, 1e-6);

    // In this file a morph weight equals the time.
    const Baked morph = bake(source_file("tests/fuzz/features.gltf"),
                             R"({"layers": [{"type": "trim", "start": 0.5}, {"type": "retime", "speed": 0.25}]})");
    const Clip& clip = morph.clip();
    EXPECT_NEAR(clip.duration, 2, 1e-6);
    ASSERT_EQ(clip.curves.size(), 2U);
    for (const Curve& curve : clip.curves) {
        for (int f = 0; f < clip.frames; ++f) EXPECT_NEAR(curve.components[0].at(f), 0.5 + clip.time(f) / 4, 1e-6);
    }
}

}  // namespace
}  // namespace rigbake
