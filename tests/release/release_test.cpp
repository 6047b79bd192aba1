// What was stored with release 0.1.0, or scripted round it, keeps working.

#include <set>

#include "cli/program.hpp"
#include "rigbake/base/escape.hpp"

namespace rigbake {
namespace {

/// Runs a command beside a copy of the fixtures.
Outcome beside_release(const std::string& command) {
    if (!is_folder(scratch("golden"))) shell("cp -r " + shell_word(RIGBAKE_SOURCE_DIR "/tests/release/.") + " .");
    return shell(command);
}

std::vector<Path> release_files(const std::string& folder, const std::string& extension) {
    std::vector<Path> files;
    for (const auto& entry : std::filesystem::directory_iterator(source_file("tests/release/" + folder))) {
        if (entry.path().extension() == extension) files.push_back(entry.path());
    }
    return files;
}

/// Each value's place and kind, with all the items of a list in one place.
void add_fields(const Json& json, const std::string& place, std::set<std::string>& fields) {
    if (!json.is_structured()) fields.insert(place + ": " + json.type_name());
    if (!json.is_structured()) return;
    for (const auto& item : json.items())
        add_fields(item.value(), place + '/' + (json.is_array() ? "*" : item.key()), fields);
}

TEST(Release, EveryConfigIsAcceptedAndEveryReadyOneBakes) {
    const std::vector<Path> configs = release_files("configs", ".json");
    EXPECT_EQ(configs.size(), 9U);
    for (const Path& config : configs) {
        EXPECT_NO_THROW(static_cast<void>(load_config(config))) << config;
        if (config.stem() == "reference") continue;
        const Outcome outcome =
            beside_release("rigbake bake samples/tall.glb -o a.glb -c configs/" + path_text(config.filename()));
        EXPECT_EQ(outcome.code, 0) << config << outcome.err;
    }
}

TEST(Release, EveryFlagIsStillThere) {
    const std::map<std::string, std::vector<std::string>> flags{
        {"", {"--version"}},
        {"bake",
         {"-o,--output", "-c,--config", "--target", "--format", "--clip", "--fps", "-j,--jobs", "--report", "--preview",
          "--force", "--no-cache", "--dry-run", "--shard", "--depfile"}},
        {"inspect", {"-c,--config", "--json"}},
        {"init", {"--target", "-o,--output"}},
        {"diff", {"--position-mm", "--rotation-deg", "--json", "--junit"}},
        {"check", {"-c,--config", "--json", "--junit"}},
        {"preview", {"--before", "-c,--config", "-o,--output"}}};
    for (auto [command, names] : flags) {
        names.insert(names.end(), {"-v,--verbose", "-q,--quiet"});
        const std::string help = run_rigbake(command + " --help").out;
        for (const std::string& name : names) EXPECT_THAT(help, HasSubstr("\n  " + name + ' ')) << command;
    }
}

TEST(Release, EveryJsonFieldIsStillThere) {
    const std::map<std::string, std::string> commands{
        {"report", "bake samples/tall.glb --clip walk -c configs/walk_and_look.json -o out.glb --report /dev/stdout"},
        {"inspect", "inspect golden/walk_and_look.glb --json"},
        {"diff", "diff golden/walk_and_look.glb golden/game_ready.glb --json"},
        {"check", "check golden/walk_and_look.glb -c json/check_limits.json --json"}};
    for (const auto& [name, command] : commands) {
        const Json now = Json::parse(beside_release("rigbake " + command).out);
        const Json then = scratch_json("json/" + name + ".json");
        std::set<std::string> old_fields;
        std::set<std::string> fields;
        add_fields(then, "", old_fields);
        add_fields(now, "", fields);
        EXPECT_GT(old_fields.size(), 8U);
        EXPECT_THAT(fields, testing::IsSupersetOf(old_fields)) << name;
        EXPECT_EQ(now["version"], then["version"]);
    }
}

TEST(Release, ConversionAimAndTheClipToolsGiveTheSameMotion) {
    const auto expect_same = [](const std::string& arguments, const std::string& golden) {
        const Outcome outcome =
            beside_release(fmt::format("rigbake bake {0} -o new/{1} && rigbake diff {1} new/{1}", arguments, golden));
        EXPECT_EQ(outcome.code, 0) << golden << outcome.out << outcome.err;
    };
    const std::vector<Path> configs = release_files("tools", ".json");
    EXPECT_EQ(configs.size(), 9U);
    for (const Path& config : configs) {
        const std::string name = "tools/" + path_text(config.stem());
        expect_same(fmt::format("samples/tall.glb --clip walk -c {}.json", name), name + ".glb");
    }
    expect_same("samples/tall.glb --clip walk -c tools/convert.json", "tools/convert.fbx");
    // The release stopped the spine at 70 degrees, short of the grid's 90, which now takes a limit to do.
    const Path limited =
        write_scratch("limited.json", R"({"layers": [{"type": "aim_offsets", "limits": {"yaw": [-70, 70]},
                                                          "yaw": [-90, -45, 0, 45, 90], "pitch": [-40, 0, 40]}]})");
    // It also levelled the gaze of the pose at 0, 0, which is now the base itself.
    const Outcome offsets =
        beside_release(fmt::format("rigbake bake samples/tall.glb --clip idle -c '{}' -o a.glb && rigbake diff "
                                   "golden/aim_offsets.glb a.glb --json",
                                   path_text(limited)));
    const Json clips = Json::parse(offsets.out)["files"][0]["clips"];
    EXPECT_EQ(clips.size(), 16U);
    for (const Json& clip : clips) EXPECT_EQ(clip["passed"], clip["name"] != "idle_yaw0_pitch0") << clip;
    expect_same("samples/stocky.glb --clip idle -c configs/look_around.json", "golden/look_around.glb");
}

TEST(Release, GoldenBakesOpenWhole) {
    ASSERT_EQ(beside_release("rigbake bake golden -o again && rigbake diff golden again").code, 0);
    for (const Path& golden : release_files("golden", ".glb")) {
        const Loaded loaded = load(scratch("again") / golden.filename());
        EXPECT_EQ(loaded.asset.clips.size(), golden.stem() == "aim_offsets" ? 16U : 1U) << golden;
        EXPECT_TRUE(loaded.character.rig.has_legs()) << golden;
    }
}

TEST(Release, ItsCacheIsNeverBelievedButItsLeftoversAreFound) {
    const std::string restore =
        "rm -rf in out; mkdir -p in out/.rigbake-cache; cp cached/a.glb out; cp cached/???????????* "
        "out/.rigbake-cache; ";
    EXPECT_THAT(beside_release(restore + "cp tools/convert.glb in/a.glb; rigbake bake in -o out --dry-run").out,
                HasSubstr("another version of rigbake baked it"));
    EXPECT_THAT(beside_release(restore + "cp tools/convert.glb in/b.glb; rigbake bake in -o out --prune").err,
                HasSubstr("an older rigbake wrote \"out/a.glb\""));
    EXPECT_TRUE(is_file(scratch("out/a.glb")));
}

TEST(Release, ItsOutputIsReplacedWhereItsCacheVouchesForIt) {
    ASSERT_EQ(beside_release("mkdir -p in out/.rigbake-cache; cp tools/mirror.glb in/a.glb; cp cached/a.glb out").code,
              0);
    expect_refusal("bake in -o out", 3, "--overwrite");
    EXPECT_EQ(shell("cp cached/???????????* out/.rigbake-cache; rigbake bake in -o out").code, 0);
}

}  // namespace
}  // namespace rigbake
