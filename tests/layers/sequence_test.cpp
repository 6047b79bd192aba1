// The layers that put clips together and in their place: loop's start_on, retime's reverse, sequence and place.

#include "layers/bodies.hpp"

namespace rigbake {
namespace {

Baked with_layers(const std::string& name, const std::string& layers) {
    return bake(sample(name), R"({"layers": [)" + layers + "]}");
}

std::string layers_error(const Path& input, const std::string& layers) {
    return try_bake(input, R"({"layers": [)" + layers + "]}", scratch("refused.glb")).error;
}

Vec3 place_of(const Loaded& loaded, const std::string& joint, int frame, const std::string& clip) {
    return loaded.world(joint, frame < 0 ? loaded.clip(clip).frames + frame : frame, clip).position;
}

TEST(StartOn, StartsAsThatFootLandsAndKeepsTheMotion) {
    for (const char* name : {"tall", "stocky"}) {
        const Loaded walk = sample_clip(name, "walk");
        // The sample's left foot lands on frame 22, and its right one on frame 6.
        for (const auto& [side, landing] : {std::pair{"left", 22}, {"right", 6}}) {
            const Baked baked = bake_layers(walk, fmt::format(R"({{"type": "loop", "start_on": "{}"}})", side));
            ASSERT_EQ(baked.frames(), walk.frames());
            const Vec3 stride = (walk.position("hips", 64) - walk.position("hips", 0)) / 2.0;
            const Vec3 back = stride * (landing / 32.0);
            for (int f = 0; f < walk.frames(); ++f) {
                const int strides = (f + landing) / 32;
                const Vec3 wanted = walk.position("left_foot", (f + landing) % 32) + stride * (1.0 * strides) - back;
                EXPECT_LT(glm::distance(baked.position("left_foot", f), wanted), 3 * kMm) << name << side << f;
            }
            EXPECT_THAT(all_notes(baked.result.notes), HasSubstr("holds 2 strides"));
        }
    }
}

TEST(StartOn, FindsOneStrideAndSaysWhenNoFootLands) {
    const std::string layer = R"({"type": "loop", "find": {"max_s": 3}, "start_on": "left"}, {"type": "foot_roll"})";
    const Baked baked = bake_layers(sample_clip("tall", "walk"), layer);
    EXPECT_EQ(baked.frames(), 33);
    const Footsteps footsteps = baked.footsteps();
    EXPECT_EQ(std::ranges::find(footsteps.steps, 0, &Footstep::side)->frames.first, 0);
    EXPECT_THAT(all_notes(bake_layers(sample_clip("tall", "idle"), layer).result.notes), HasSubstr("never lands"));
}

TEST(Reverse, PlaysBackwardsWithItsFloor) {
    const Loaded run = sample_clip("tall", "run");
    const Baked planted = bake_layers(run, R"({"type": "foot_roll"})");
    const Baked baked = bake_layers(run, R"({"type": "foot_roll"}, {"type": "retime", "reverse": true})");
    for (int f = 0; f < run.frames(); ++f)
        EXPECT_LT(glm::distance(baked.position("left_toes", f), planted.position("left_toes", run.frames() - 1 - f)),
                  0.01 * kMm);
    EXPECT_GT(baked.footsteps().ground_velocity.z, 1);
    EXPECT_NEAR(baked.footsteps().ground_velocity.z, -planted.footsteps().ground_velocity.z, 1e-6);
    EXPECT_EQ(bake_layers(run, R"({"type": "retime", "reverse": true, "speed": 2})").frames(), 12);
}

TEST(Sequence, RepeatsALoopExactly) {
    const Baked baked =
        with_layers("stocky", R"({"type": "sequence", "name": "on", "parts": [{"clip": "walk", "repeat": 3}]})");
    ASSERT_EQ(baked.clip("on").frames, 3 * 64 + 1);
    const Vec3 lap = place_of(baked, "root", 64, "walk");
    for (int f = 0; f < 64; ++f) {
        EXPECT_LT(glm::distance(place_of(baked, "left_hand", 128 + f, "on"),
                                place_of(baked, "left_hand", f, "walk") + 2.0 * lap),
                  0.01 * kMm);
    }
}

TEST(Sequence, GoesOnFromWhereAndHowEachPartEnded) {
    for (const char* name : {"tall", "stocky"}) {
        const Baked baked = with_layers(name, R"({"type": "place", "clips": "walk", "position": [5, 0, 0], "yaw": 90},
            {"type": "sequence", "name": "all", "parts": [{"clip": "walk"}, {"clip": "run", "repeat": 2}, {"clip": "idle"}]})");
        const Clip& clip = baked.clip("all");
        EXPECT_NEAR(clip.duration, (64 + 44 + 120) / 30.0, 1);
        // The run was in place, and now travels too.
        const Vec3 travel = place_of(baked, "hips", -1, "all") - place_of(baked, "hips", 0, "all");
        EXPECT_GT(travel.x, place_of(baked, "hips", -1, "walk").x - 5 + 1.5);
        EXPECT_LT(std::abs(travel.z), 0.15);
        const auto from_hips = [&](const std::string& own) {
            return place_of(baked, "left_toes", -1, own) - place_of(baked, "hips", -1, own);
        };
        EXPECT_LT(glm::distance(from_hips("all"), yaw_rotation(kPi / 2) * from_hips("idle")), 30 * kMm);
        const ClipSummary& summary = baked.result.clips.back();
        EXPECT_THAT(summary.after->findings, testing::IsEmpty());
        EXPECT_THAT(baked.result.flaws, testing::IsEmpty());
        ASSERT_GT(summary.footsteps->steps.size(), 6U);
        for (const Footstep& step : summary.footsteps->steps) {
            const char* toes = step.side == 0 ? "left_toes" : "right_toes";
            for (const PhaseSpan& span : step.phases) {
                const Vec3 slip =
                    place_of(baked, toes, span.frames.last, "all") - place_of(baked, toes, span.frames.first, "all");
                EXPECT_LT(glm::length(flattened(slip)), span.phase == Phase::flat ? 2 * kMm : 25 * kMm)
                    << name << span.frames.first;
            }
        }
    }
}

TEST(Sequence, AFootThatStandsElsewhereTakesAStep) {
    const Path wide = bake_layers(sample_clip("tall", "idle"),
                                  R"({"type": "effector", "joint": "left_foot", "offset": [0.1, 0.0, 0.1], "pull": 1})")
                          .asset.path;
    const Baked baked = with_layers("tall", fmt::format(R"({{"type": "sequence", "name": "all",
        "parts": [{{"clip": "idle"}}, {{"file": "{}"}}]}})",
                                                        path_text(wide)));
    double highest = 0;
    for (int f = 1; f < baked.clip("all").frames; ++f) {
        for (const char* foot : {"left_foot", "right_foot"}) {
            const Vec3 now = place_of(baked, foot, f, "all");
            const double lift =
                std::max(now.y, place_of(baked, foot, f - 1, "all").y) - place_of(baked, foot, 0, "all").y;
            highest = std::max(highest, lift);
            EXPECT_TRUE(lift > 2 * kMm || glm::distance(now, place_of(baked, foot, f - 1, "all")) < kMm) << foot << f;
        }
    }
    EXPECT_GT(highest, 30 * kMm);
    const auto stance = [&](int f) {
        return place_of(baked, "left_foot", f, "all") - place_of(baked, "right_foot", f, "all");
    };
    EXPECT_LT(glm::distance(stance(-1) - stance(0), Vec3(0.1, 0, 0.1)), 15 * kMm);
}

TEST(Sequence, TakesItsCurvesAlong) {
    Loaded walk = sample_clip("tall", "walk");
    Clip& first = walk.asset.clips[0];
    Clip second = load(sample("tall")).clip("idle");
    first.curves = {{0, "smile", "", {{std::vector<float>(first.frames, 1.0F)}}}};
    second.curves = {{kNoJoint, "light", "/light", {{{0.5F}}}}};
    const std::vector<BakedClip> clips{{first, read_timeline(walk.character, first)},
                                       {second, read_timeline(walk.character, second)}};
    Notes notes;
    LayerContext context{walk.character, walk.asset.clips, {}, notes, {}};
    const Clip made = make_sequence({"all", {{{{}, "walk"}}, {{{}, "idle"}}}}, "", clips, context).clip;
    ASSERT_EQ(made.curves.size(), 2U);
    const std::vector<float>& smile = made.curves[0].components[0].values;
    ASSERT_EQ(std::ssize(smile), made.frames);
    EXPECT_EQ(std::pair(smile.front(), smile.back()), std::pair(1.0F, 0.0F));
    for (std::size_t f = 1; f < smile.size(); ++f) EXPECT_NEAR(smile[f - 1] - smile[f], 0.1, 0.1001);
    EXPECT_EQ(made.curves[1].components[0].at(0), 0.5F);
}

TEST(Sequence, PlaysAClipThatIsNotBakedAndOneOfAnotherSkeleton) {
    const Loaded only_walk = sample_clip("stocky", "walk");
    const Baked baked = bake_layers(only_walk, fmt::format(R"({{"type": "sequence", "name": "all",
        "parts": [{{"clip": "walk"}}, {{"file": "{}", "clip": "idle"}}]}})",
                                                           path_text(sample("tall"))));
    EXPECT_NEAR(baked.clip("all").duration, 184 / 30.0, 0.6);
    EXPECT_NEAR(place_of(baked, "left_foot", -1, "all").y, 0.075, 2 * kMm);
    EXPECT_THAT(baked.result.flaws, testing::IsEmpty());
}

TEST(Sequence, RefusesWhatItCannotPlay) {
    const auto error = [](const std::string& keys) {
        return layers_error(sample("tall"), R"({"type": "sequence", )" + keys + "}");
    };
    EXPECT_THAT(error(R"("parts": [{"clip": "walk"}, {"clip": "idel"}])"),
                testing::AllOf(HasSubstr("/layers/0/parts/1/clip"), HasSubstr(R"(did you mean "idle")")));
    EXPECT_THAT(error(R"("name": "walk", "parts": [{"clip": "idle"}])"), HasSubstr("another name"));
    EXPECT_THAT(
        error(fmt::format(R"("parts": [{{"clip": "walk"}}, {{"file": "{}", "clip": "sleep"}}])",
                          path_text(sample("whole_body")))),
        testing::ContainsRegex(R"(/parts/1: "sleep" starts with the hips tilted .. degrees from where "walk")"));
    EXPECT_THAT(layers_error(sample("tall"), R"({"type": "foot_roll", "ground": {"normal": [0, 1, -0.2]}},
        {"type": "sequence", "parts": [{"clip": "walk"}, {"clip": "idle"}]})"),
                HasSubstr("not on level ground"));
}

TEST(Place, PutsTheStartOrAnyMomentOnItsMark) {
    for (const Variant& variant : variants_of("walk")) {
        const Baked baked = bake_layers(variant.loaded, R"({"type": "place", "position": [3, 0, -2], "yaw": 90})");
        const int last = baked.frames() - 1;
        EXPECT_LT(glm::distance(flattened(baked.position("hips", 0)), Vec3(3, 0, -2)), 40 * kMm) << variant.name;
        EXPECT_LT(angle_between(baked.position("hips", last) - baked.position("hips", 0), kLeft), kDegree)
            << variant.name;
        EXPECT_NEAR(baked.position("left_foot", 9).y, variant.loaded.position("left_foot", 9).y, 0.01 * kMm);
    }
    const Baked raised =
        bake_layers(sample_clip("stocky", "walk"), R"({"type": "place", "position": [1, 2, 3], "time": 99})");
    EXPECT_LT(glm::distance(raised.position("root", 64), Vec3(1, 2, 3)), 5 * kMm);
    EXPECT_THAT(raised.result.flaws, testing::IsEmpty());
}

}  // namespace
}  // namespace rigbake
