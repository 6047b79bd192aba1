#include "layers/bodies.hpp"
#include "rigbake/body/rest_pose.hpp"

namespace rigbake {
namespace {

const std::string kSpring = R"({"type": "spring"})";

/// The ponytail's last joint, as the head sees it.
Vec3 hair_at(const Loaded& loaded, int frame) {
    return inverse(loaded.world("head", frame)) * loaded.position("Ponytail5", frame);
}

double widest_swing(const Loaded& baked, const Loaded& rigid) {
    double widest = 0;
    for (int f = 0; f < baked.frames(); ++f)
        widest = std::max(widest, glm::distance(hair_at(baked, f), hair_at(rigid, 0)));
    return widest;
}

/// The sample walk's first stride and a half, which is no loop.
Loaded open_walk(const std::function<void(PoseEditor&, int)>& edit = {}) {
    return sample_clip("ponytail", "walk", [&](Loaded& loaded) {
        Clip& clip = loaded.asset.clips[0] = slice(loaded.clip(), 0, 49);
        PoseEditor pose(loaded.asset.skeleton, clip);
        for (int f = 0; f < clip.frames && edit; ++f) {
            pose.seek(f);
            edit(pose, loaded.joint("hips"));
        }
    });
}

TEST(Spring, FindsTheChainAndMovesNothingElse) {
    const Loaded run = sample_clip("ponytail", "run");
    const Baked baked = bake_layers(run, kSpring);
    for (int j = 0; j < run.asset.skeleton.size(); ++j) {
        const bool is_hair = run.asset.skeleton[j].name.starts_with("Ponytail");
        EXPECT_EQ(baked.clip().tracks[j].rotation.values != run.clip().tracks[j].rotation.values, is_hair) << j;
    }
    EXPECT_GT(widest_swing(baked, run), 50 * kMm);
    // The result animates the chain, so a second layer leaves it alone.
    EXPECT_LT(worst_distance(bake_layers(baked, kSpring), baked), 1e-6);
    EXPECT_LT(widest_swing(bake_layers(run, R"({"type": "spring", "weight": 0})"), run), 1e-6);
}

TEST(Spring, KeepsTheModelledShapeAtRest) {
    const Loaded still = sample_clip("ponytail", "idle", [](Loaded& loaded) {
        Clip& clip = loaded.asset.clips[0];
        clip.tracks = reference_clip(loaded.character).tracks;
        set_translation(loaded.asset.skeleton, clip, loaded.joint("cup"), 9, kUp);
    });
    for (const char* keys : {"", R"(, "frequency_hz": 0.2, "gravity": 3)"})
        EXPECT_LT(widest_swing(bake_layers(still, fmt::format(R"({{"type": "spring"{}}})", keys)), still), 0.1 * kMm);
}

TEST(Spring, IsTheSameAtAnyFrameRate) {
    const Loaded run = sample_clip("ponytail", "run");
    const Baked slow = bake_layers(run, kSpring);
    const Baked fast = bake(run.asset.path, R"({"layers": [{"type": "spring"}], "output": {"fps": 120}})");
    for (int f = 0; f < slow.frames(); ++f) EXPECT_LT(glm::distance(hair_at(slow, f), hair_at(fast, 4 * f)), 2 * kMm);
}

TEST(Spring, IsPeriodicOnALoopAndFeelsTheTravelThatItImplies) {
    const Loaded run = sample_clip("ponytail", "run");
    const Baked in_place = bake_layers(run, kSpring);
    EXPECT_LT(seam_deg(in_place), 0.01);
    const Baked travelling = bake_layers(run, R"({"type": "root_motion", "mode": "from_feet"}, {"type": "spring"})");
    const Baked thrice =
        bake_layers(run, R"({"type": "sequence", "parts": [{"clip": "run", "repeat": 3}]}, {"type": "spring"})");
    double behind = 0;
    for (int f = 0; f < run.frames(); ++f) {
        EXPECT_LT(glm::distance(hair_at(in_place, f), hair_at(travelling, f)), 5 * kMm);
        EXPECT_LT(
            glm::distance(in_place.position("Ponytail5", f), thrice.world("Ponytail5", 22 + f, "sequence").position),
            kMm);
        behind += (run.position("Ponytail5", f).z - in_place.position("Ponytail5", f).z) / run.frames();
    }
    EXPECT_GT(behind, 20 * kMm);
}

TEST(Spring, StartsSettled) {
    const Loaded leaning = sample_clip("ponytail", "idle", [](Loaded& loaded) {
        Clip& clip = loaded.asset.clips[0];
        clip.tracks = reference_clip(loaded.character).tracks;
        PoseEditor pose(loaded.asset.skeleton, clip);
        for (int f = 0; f < clip.frames; ++f) {
            pose.seek(f);
            pose.turn(loaded.joint("hips"), rotation_about(kLeft, -35 * kDegree));
            pose.turn(loaded.joint("left_hand"), rotation_about(kLeft, f * kDegree));  // So that it is no loop.
        }
    });
    const Baked baked = bake_layers(leaning, kSpring);
    EXPECT_GT(widest_swing(baked, leaning), 80 * kMm);
    EXPECT_LT(widest_swing(baked, baked), kMm);
}

TEST(Spring, StaysCalmWhenTheCharacterTeleports) {
    const Baked steady = bake_layers(open_walk(), kSpring);
    for (const Affine& leap : {Affine{Mat3(1), Vec3(40, 0, -7)}, Affine{Mat3(1), Vec3(0.4, 0, 0)},
                               Affine{glm::mat3_cast(yaw_rotation(2)), Vec3(0, 0, 3)}}) {
        const Baked baked = bake_layers(open_walk([&](PoseEditor& pose, int hips) {
                                            if (pose.frame() > 20) pose.restore(hips, leap * pose.world(hips));
                                        }),
                                        kSpring);
        for (int f = 0; f < baked.frames(); ++f)
            EXPECT_LT(glm::distance(hair_at(baked, f), hair_at(steady, f)), 15 * kMm) << f;
    }
}

TEST(Spring, ItsKeysChangeTheSwing) {
    const Loaded run = sample_clip("ponytail", "run");
    const auto swing = [&](const char* keys) {
        return widest_swing(bake_layers(run, fmt::format(R"({{"type": "spring", {}}})", keys)), run);
    };
    EXPECT_LT(swing(R"("frequency_hz": 8)"), swing(R"("frequency_hz": 1)") / 3);
    EXPECT_LT(swing(R"("frequency_hz": 2.5, "damping": 3)"), swing(R"("frequency_hz": 2.5, "damping": 0.1)") / 1.5);
    const Baked end_only = bake_layers(run, R"({"type": "spring", "joints": ["Ponytail4"]})");
    EXPECT_LT(glm::distance(end_only.position("Ponytail4", 9), run.position("Ponytail4", 9)), 1e-6);
    EXPECT_GT(widest_swing(end_only, run), 5 * kMm);
}

TEST(Spring, RefusesTheBodyAndSaysWhenItFindsNothing) {
    EXPECT_THAT(
        try_bake(sample("ponytail"), R"({"layers": [{"type": "spring", "joints": ["head"]}]})", scratch("a.glb")).error,
        HasSubstr("/layers/0/joints/0: \"head\" is a part of the body"));
    EXPECT_THAT(bake_layers(sample_clip("tall", "run"), kSpring).result.notes.warnings(),
                testing::ElementsAre(HasSubstr("no hair, tail or cloth was found")));
}

TEST(Spring, NamesThePlaceOfABrokenVrmSpring) {
    const Path path = scratch("hair.gltf");
    static_cast<void>(try_bake(sample("ponytail"), "{}", path));
    Json document = Json::parse(read_file(path));
    document["extensions"]["VRMC_springBone"]["springs"] = Json::parse(R"([{"joints": [{"node": 3}, {"node": 900}]}])");
    EXPECT_THAT(
        try_bake(write_scratch("broken.gltf", document.dump()), R"({"layers": [{"type": "spring"}]})", scratch("a.glb"))
            .error,
        testing::AllOf(HasSubstr("broken.gltf"), HasSubstr("/extensions/VRMC_springBone"), HasSubstr("900")));
}

}  // namespace
}  // namespace rigbake
