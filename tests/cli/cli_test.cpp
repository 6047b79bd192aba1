#include <nlohmann/json.hpp>

#include "cli/program.hpp"

namespace rigbake {
namespace {

TEST(Cli, HelpShowsExamplesAndVersionANumber) {
    for (const char* arguments : {"--help", "bake --help", "inspect -h"}) {
        const Outcome help = run_rigbake(arguments);
        EXPECT_EQ(help.code, 0);
        EXPECT_THAT(help.out, HasSubstr("Examples:\n  rigbake "));
    }
    EXPECT_THAT(run_rigbake("--version").out, testing::StartsWith("rigbake 0."));
}

TEST(Cli, LogsGoToStandardErrorAtTheChosenLevel) {
    const Outcome plain = run_rigbake("bake tall.glb -o a.glb");
    EXPECT_EQ(plain.code, 0);
    EXPECT_EQ(plain.out, "");
    EXPECT_THAT(plain.err, testing::StartsWith("baked tall.glb -> a.glb (3 clips)"));
    EXPECT_EQ(run_rigbake("bake tall.glb -o a.glb -q").err, "");
    EXPECT_THAT(run_rigbake("-v bake tall.glb -o a.glb --force").err, HasSubstr("clip \"run\": 23 frames at 30 fps"));
}

TEST(Cli, WrongUsageIsExit2AndABadFileExit3) {
    write_scratch("joint.json", R"({"layers": [{"type": "effector", "joint": "LeftFot"}]})");
    expect_refusal("", 2, "rigbake --help");
    expect_refusal("bkae tall.glb", 2, "did you mean \"bake\"?");
    expect_refusal("bake tall.glb", 2, "--output");
    expect_refusal("bake tall.glb -o a.glb --cnofig x", 2, "did you mean \"--config\"?");
    expect_refusal("bake tall.glb -o a.glb --fps 0", 2, "--fps 0 is out of range");
    expect_refusal("bake tall.glb -o a.glb --format fbx", 2, "disagrees");
    expect_refusal("bake tall.glb -o a.glb --clip wlak", 2, "did you mean \"walk\"?");
    expect_refusal("bake tall.glb -o a.glb -c none.json", 2, "none.json");
    expect_refusal("bake tall.glb -o a.glb -c joint.json", 2, "joint.json: /layers/0/joint");
    expect_refusal("bake none.fbx -o a.glb", 3, "none.fbx");
    expect_refusal("inspect joint.json", 3, "not a format");
    EXPECT_FALSE(is_file(scratch("a.glb")));
}

TEST(Cli, NeverOverwritesAnInput) {
    ASSERT_EQ(run_rigbake("bake tall.glb -o hero.gltf").code, 0);
    std::filesystem::rename(scratch("hero.gltf"), scratch("other.gltf"));
    expect_refusal("bake tall.glb -o ./tall.glb", 2, "overwrite an input");
    expect_refusal("bake tall.glb -o .", 2, "overwrite an input");
    expect_refusal("bake other.gltf -o hero.gltf", 2, "hero.bin");
    expect_refusal("bake tall.glb -o a.glb --report tall.glb", 2, "overwrite an input");
    EXPECT_EQ(read_file(scratch("tall.glb")), read_file(sample("tall")));
}

TEST(Cli, AFolderIsMirroredAndABadFileFailsAlone) {
    write_scratch("in/deep/A b.GLB", read_file(sample("stocky")));
    write_scratch("in/broken.fbx", "");
    for (int run = 0; run < 2; ++run) {
        EXPECT_EQ(run_rigbake("bake in -o in/out --format fbx --clip run --fps 60 --report report.json").code, 3);
        const Json files = Json::parse(read_file(scratch("report.json")))["files"];
        ASSERT_EQ(files.size(), 2U);
        EXPECT_EQ(files[0]["status"], "failed");
        EXPECT_EQ(files[1]["output"], "in/out/deep/A b.fbx");
        EXPECT_EQ(files[1]["clips"][0]["frames"], 45);
    }
    EXPECT_EQ(load(scratch("in/out/deep/A b.fbx")).asset.clips.size(), 1U);
    write_scratch("in/broken.glb", "");
    expect_refusal("bake in -o out --format glb", 2, "would both be written");
}

TEST(Cli, SplitsClipsUnderSafeAndDistinctNames) {
    Loaded tall = load(sample("tall"));
    tall.asset.clips[0].name = "../a|b";
    tall.asset.clips[1].name = "Idle";
    write_scratch("hero.glb", read_file(save(tall.asset)));
    write_scratch("split.json", R"({"output": {"split_clips": true, "file_name": "{file}@{clip}"}})");
    ASSERT_EQ(run_rigbake("bake hero.glb -c split.json -o out").code, 0);
    EXPECT_EQ(load(scratch("out/hero@.._a_b.glb")).clip().name, "../a|b");
    EXPECT_EQ(load(scratch("out/hero@Idle.glb")).frames(), 23);
    EXPECT_EQ(load(scratch("out/hero@idle_2.glb")).asset.clips.size(), 1U);
}

TEST(Cli, TheSameInputsGiveTheSameBytesAndReportTheSteps) {
    const std::string config = fmt::format(R"(-c "{}")", path_text(source_file("configs/walk_and_look.json")));
    for (const char* name : {"a", "b"})
        ASSERT_EQ(run_rigbake(fmt::format("bake tall.glb {} -o {}.fbx --report report.json", config, name)).code, 0);
    EXPECT_EQ(read_file(scratch("a.fbx")), read_file(scratch("b.fbx")));
    const Json clip = Json::parse(read_file(scratch("report.json")))["files"][0]["clips"][0];
    EXPECT_EQ(clip["contacts"][1]["foot"], "right");
    EXPECT_EQ(clip["contacts"][1]["phases"][0]["phase"], "heel");
    EXPECT_EQ(clip["contacts"][1]["start"], 0.2);
    EXPECT_LT(clip["aim"]["gaze_miss_deg"], 0.001);
}

TEST(Cli, InspectShowsRolesClipsAndContacts) {
    const Json json = Json::parse(run_rigbake("inspect tall.glb --json").out);
    EXPECT_EQ(json["rig"]["left_foot"], "LeftFoot");
    EXPECT_EQ(json["rig"]["spine"], Json({"Spine", "Spine1", "Spine2"}));
    EXPECT_EQ(json["clips"][0]["frames"], 65);
    EXPECT_EQ(json["clips"][0]["contacts"].size(), 5U);
    EXPECT_THAT(run_rigbake("inspect tall.glb -v").out,
                testing::AllOf(HasSubstr("in place at 3.21 m/s"), HasSubstr("right flat 6-25")));
}

TEST(Cli, WarnsOfALayerThatMatchesNothing) {
    write_scratch("c.json", R"({"layers": [{"type": "foot_roll", "clips": "swim*"}]})");
    EXPECT_THAT(run_rigbake("bake tall.glb -c c.json -o a.glb").err, HasSubstr("warning: c.json: /layers/0/clips"));
}

}  // namespace
}  // namespace rigbake
