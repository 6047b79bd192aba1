#include <set>

#include "cli/program.hpp"
#include "rigbake/base/bytes.hpp"
#include "rigbake/base/process.hpp"

namespace rigbake {
namespace {

using testing::ElementsAre;
using testing::Not;

/// in/ holds `count` small clips, as 0.glb and so on.
void make_library(int count) {
    const std::string bytes = read_file(save(sample_clip("tall", "run").asset, false));
    for (int i = 0; i < count; ++i) write_scratch(fmt::format("in/{}.glb", i), bytes);
}

/// Everything under a scratch folder but the cache, by relative path.
std::map<std::string, std::string> contents_of(const std::string& folder) {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(scratch(folder))) {
        const std::string name = path_text(entry.path().lexically_relative(scratch(folder)));
        if (entry.is_regular_file() && !name.starts_with(".rigbake-cache/")) files[name] = read_file(entry.path());
    }
    return files;
}

std::vector<std::string> statuses(const std::string& arguments) {
    run_rigbake(arguments + " --report report.json");
    const Json report = scratch_json("report.json");
    std::vector<std::string> found;
    for (const Json& file : report["files"]) found.push_back(file["status"]);
    return found;
}

TEST(Batch, GlobsAreExpandedOverAnyScriptAndCase) {
    for (const char* name : {"in/走る 1.GLB", "in/a/b/ходьба.glb", "in/a/skip.glb", "in/notes.txt"})
        write_scratch(name, read_file(sample("tall")));
    ASSERT_EQ(run_rigbake("bake 'in/*.glb' 'in/**/ход*' -o out").code, 0);
    EXPECT_THAT(contents_of("out"), ElementsAre(testing::Key("a/b/ходьба.glb"), testing::Key("走る 1.glb")));
    expect_refusal("bake 'in/*.fbx' -o out", 2, "matches this pattern");
}

TEST(Batch, AnOutputHasTheExtensionOfTheDocumentThatItIsMadeOf) {
    ASSERT_EQ(shell("rigbake bake tall.glb -o hero.gltf && rigbake bake tall.glb --clip run -o wave.vrma").code, 0);
    Json hero = scratch_json("hero.gltf");
    hero["extensionsUsed"] = Json::array({"VRMC_vrm"});
    hero["extensions"]["VRMC_vrm"]["specVersion"] = "1.0";
    write_scratch("hero.gltf", hero.dump());
    const Outcome outcome = shell(
        "rigbake bake hero.gltf -o hero.vrm && rigbake bake wave.vrma --target hero.vrm -o out && "
        "rigbake bake wave.vrma -o out");
    ASSERT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_THAT(contents_of("out"), ElementsAre(testing::Key("wave.vrm"), testing::Key("wave.vrma")));
    write_scratch("godot.json", R"({"output": {"engine": "godot"}})");
    for (const std::string flags : {"--format glb", "-c godot.json"}) {
        ASSERT_EQ(shell("rm -rf asked; rigbake bake wave.vrma --target hero.vrm -o asked " + flags).code, 0);
        EXPECT_THAT(contents_of("asked"), ElementsAre(testing::Key("wave.glb")));
    }
}

TEST(Batch, ThreadsAndShardsGiveTheSameBytes) {
    make_library(9);
    write_scratch("in/many.glb", read_file(sample("stocky")));
    const std::string command = fmt::format("bake in -c '{}' ", path_text(source_file("configs/walk_and_look.json")));
    ASSERT_EQ(run_rigbake(command + "-o one -j 1").code, 0);
    ASSERT_EQ(run_rigbake(command + "-o eight -j 8").code, 0);
    std::size_t baked = 0;
    for (const char* shard : {"1/3", "2/3", "3/3"}) {
        const std::vector<std::string> part = statuses(command + "-o shards --shard " + shard);
        EXPECT_THAT(part, testing::AllOf(testing::Each("baked"), Not(testing::IsEmpty())));
        baked += part.size();
    }
    EXPECT_EQ(baked, 10U);
    EXPECT_EQ(contents_of("one").size(), 10U);
    EXPECT_TRUE(contents_of("one") == contents_of("eight"));
    EXPECT_TRUE(contents_of("one") == contents_of("shards"));
    expect_refusal(command + "-o out --shard 0/3", 2, "from 1 to N");
}

TEST(Batch, ThreadsThatShareOneClipGiveTheSameBytesAndFaults) {
    for (const std::string input : {"run.fbx", "run.glb"}) {
        ASSERT_EQ(run_rigbake(fmt::format("bake '{}' --clip run -o {}", path_text(sample("tall")), input)).code, 0);
        const std::string command = fmt::format("bake {} --target '{}' --no-cache -o out.glb --report out.json -j ",
                                                input, path_text(sample("stocky")));
        const auto outputs = [&](const char* threads) {
            EXPECT_EQ(run_rigbake(command + threads).code, 0);
            return read_file(scratch("out.glb")) +
                   Json::parse(read_file(scratch("out.json"))).at("files").at(0).at("clips").dump();
        };
        EXPECT_TRUE(outputs("1") == outputs("8")) << input;
    }
}

TEST(Cache, BakesOnlyWhatChangedAndSaysWhy) {
    make_library(1);
    ASSERT_EQ(shell("rigbake bake tall.glb --clip run -o in/1.gltf --no-cache && cp tall.glb hero.glb").code, 0);
    write_scratch("base.json", R"({"layers": []})");
    write_scratch("c.json", R"({"extends": "base.json"})");
    const std::string command = "bake in -o out -c c.json --target hero.glb";
    EXPECT_THAT(run_rigbake(command + " --dry-run").out, HasSubstr("would bake in/0.glb -> out/0.glb: it is new"));
    EXPECT_FALSE(is_folder(scratch("out")));
    EXPECT_THAT(statuses(command), ElementsAre("baked", "baked"));
    const Json clips = scratch_json("report.json")["files"][0]["clips"];
    EXPECT_THAT(statuses(command), ElementsAre("cached", "cached"));
    EXPECT_EQ(scratch_json("report.json")["files"][0]["clips"], clips);

    const auto expect_after = [&](const std::string& change, const std::string& reason, const char* first,
                                  const char* second) {
        ASSERT_EQ(shell(change).code, 0) << change;
        EXPECT_THAT(run_rigbake(command + " --dry-run").out, HasSubstr(reason)) << change;
        EXPECT_THAT(statuses(command), ElementsAre(first, second)) << change;
    };
    expect_after("touch in/* hero.glb; echo // a comment >>c.json", "", "cached", "cached");
    expect_after("cp tall.glb in/0.glb", "in/0.glb changed", "baked", "cached");
    expect_after("echo >>in/1.bin", "side file in/1.bin changed", "cached", "baked");
    expect_after("rm out/0.glb", "is missing", "baked", "cached");
    expect_after("cp out/0.glb out/1.glb", "was altered", "cached", "baked");
    expect_after("echo {} >base.json", "the settings changed", "baked", "baked");
    expect_after("cp in/0.glb old.glb; rigbake bake old.glb --clip run -o hero.glb", "the target changed", "baked",
                 "baked");
    expect_after("for f in out/.rigbake-cache/*; do echo junk >>$f; done", "damaged", "baked", "baked");
    EXPECT_THAT(statuses(command + " --force"), ElementsAre("baked", "baked"));
    EXPECT_THAT(statuses(command + " --fps 10"), ElementsAre("baked", "baked"));
}

TEST(Batch, AFailedWriteKeepsTheOldOutputAndLeavesNoPart) {
    if (kOnWindows) GTEST_SKIP() << "Windows has no limit on file size to fail a write with";
    write_scratch("out/tall.glb", "old");
    // A limit on file size fails a write as a full disk does.
    const Outcome full = shell("ulimit -f 20; rigbake bake tall.glb -o out --overwrite");
    EXPECT_EQ(full.code, 3);
    EXPECT_THAT(full.err, HasSubstr("out/tall.glb: cannot write it"));
    EXPECT_THAT(contents_of("out"), ElementsAre(testing::Pair("tall.glb", "old")));
}

TEST(Batch, AKilledRunIsCarriedOnAndTwoRunsShareAFolder) {
    make_library(60);
    ASSERT_EQ(run_rigbake("bake in -o whole --format gltf").code, 0);
    const std::map<std::string, std::string> whole = contents_of("whole");
    for (const std::string& signal : std::vector<std::string>{"KILL", "TERM"}) {
        shell(
            fmt::format("rigbake bake in -o {0} --format gltf -j 1 & "
                        "until [ -e {0}/12.gltf ] || ! kill -0 $!; do :; done; kill -{0} $!; wait $!",
                        signal));
        for (const auto& [name, bytes] : contents_of(signal))
            EXPECT_TRUE(name.ends_with(".tmp") || bytes == whole.at(name)) << name;
        write_scratch(signal + "/.rigbake-0123456789abcdef.tmp", "part");
        EXPECT_THAT(run_rigbake("bake in --format gltf -o " + signal).err,
                    testing::AllOf(HasSubstr("0 failed"), Not(HasSubstr(" 0 cached"))));
        EXPECT_TRUE(contents_of(signal) == whole);
    }
    EXPECT_EQ(shell("rigbake bake in -o both --format gltf & rigbake bake in -o both --format gltf && wait $!").code,
              0);
    EXPECT_TRUE(contents_of("both") == whole);
}

TEST(Batch, AReaderThatCrashesOrHangsFailsAlone) {
    const std::string request = std::string(3'000'000, '\n') + '\0' + "\x1a\r\n";
    EXPECT_TRUE(run_isolated("--echo", request, 5) == request);
    EXPECT_THAT([] { return run_isolated("--crash", "", 5); }, testing::ThrowsMessage<FileError>(HasSubstr("crashed")));
    EXPECT_THAT([] { return run_isolated("--hang", "", 1); }, testing::ThrowsMessage<FileError>(HasSubstr("hung")));
}

TEST(Batch, ADepfileNamesEverySourceAsText) {
    write_scratch("a $b#.glb", read_file(sample("tall")));
    write_scratch("base.json", "{}");
    write_scratch("c.json", R"({"extends": "base.json"})");
    ASSERT_EQ(run_rigbake("bake 'a $b#.glb' -c c.json --target tall.glb -o 'x y.glb' --depfile x.d").code, 0);
    EXPECT_EQ(read_file(scratch("x.d")),
              "x\\ y.glb: \\\n  a\\ $$b\\#.glb \\\n  base.json \\\n  c.json \\\n  tall.glb\n");
}

TEST(Batch, TheReportHasQualityBeforeAndAfter) {
    const Loaded skating = sample_clip("tall", "walk", [](Loaded& l) {
        for (Vec3f& t : l.asset.clips[0].tracks[l.joint("hips")].translation.values) t.z *= 1.08F;
    });
    write_scratch("c.json", R"({"layers": [{"type": "foot_roll"}]})");
    ASSERT_EQ(
        run_rigbake(fmt::format("bake {} -c c.json -o a.glb --report r.json", path_text(skating.asset.path.filename())))
            .code,
        0);
    const Json quality = scratch_json("r.json")["files"][0]["clips"][0]["quality"];
    EXPECT_GT(quality["before"]["slide_cm_s"], 5);
    EXPECT_LT(quality["after"]["slide_cm_s"], 1);
}

TEST(Init, WritesAConfigThatBakesAsNoConfigDoes) {
    write_scratch("hero.glb", read_file(sample("stocky")));
    ASSERT_EQ(run_rigbake("init tall.glb --target hero.glb -o configs/hero.json").code, 0);
    EXPECT_THAT(read_file(scratch("configs/hero.json")),
                testing::AllOf(HasSubstr(R"("left_foot": "LeftFoot")"), HasSubstr(R"("left_foot": "foot_l")")));
    ASSERT_EQ(
        shell("rigbake bake tall.glb -c configs/hero.json -o a.glb && rigbake bake tall.glb --target hero.glb -o b.glb")
            .code,
        0);
    EXPECT_TRUE(read_file(scratch("a.glb")) == read_file(scratch("b.glb")));
    expect_refusal("init tall.glb -o configs/hero.json", 2, "this file exists");
}

TEST(Cache, TheSameConfigBesideAnotherBufferIsAnotherBake) {
    for (const auto& [folder, height] : {std::pair<std::string, float>{"low", 0}, {"high", 0.25}}) {
        write_scratch(folder + "/c.json", R"({"layers": [{"type": "foot_roll", "ground": {"mesh": "floor.gltf"}}]})");
        write_scratch(folder + "/floor.gltf", R"({"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "floor.bin", "byteLength": 36}]})");
        const std::vector<float> corners{-9, height, -9, 0, height, 9, 9, height, -9};
        write_scratch(folder + "/floor.bin", std::string(bytes_of(corners)));
    }
    const std::string command = "bake tall.glb --clip idle -o a.glb -c ";
    EXPECT_THAT(statuses(command + "low/c.json"), ElementsAre("baked"));
    const double low = load(scratch("a.glb")).position("left_foot", 0).y;
    EXPECT_THAT(statuses(command + "high/c.json"), ElementsAre("baked"));
    EXPECT_NEAR(load(scratch("a.glb")).position("left_foot", 0).y - low, 0.25, 0.01);
    EXPECT_THAT(statuses(command + "high/c.json"), ElementsAre("cached"));
}

TEST(Cache, AFolderOfSplitClipsIsNotTheFileOfTheSameName) {
    write_scratch("c.json", R"({"output": {"engine": "unreal"}})");
    ASSERT_EQ(shell("rigbake bake tall.glb -c c.json -o out && rigbake bake tall.glb -c c.json -o out/tall.fbx").code,
              0);
    EXPECT_EQ(load(scratch("out/tall.fbx")).asset.clips.size(), 3U);
}

}  // namespace
}  // namespace rigbake
