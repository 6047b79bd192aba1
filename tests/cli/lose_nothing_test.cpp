// A user's files, and a library's outputs, under mistakes and changes.

#include "cli/program.hpp"
#include "rigbake/anim/reduce.hpp"
#include "rigbake/base/staged_files.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

using testing::AllOf;
using testing::Not;

/// The names in a scratch folder and below, without hidden ones, a space after each.
std::string listing(const std::string& folder) {
    return shell("cd " + folder + " && find . -type f ! -path '*/.*' | LC_ALL=C sort | cut -c3- | tr '\\n' ' '").out;
}

/// A small file with a clip for each name.
void write_clips(const std::string& file, const std::vector<std::string>& names) {
    Loaded tall = load(sample("tall"));
    const Clip run = tall.clip("run");
    tall.asset.clips.assign(names.size(), run);
    for (std::size_t i = 0; i < names.size(); ++i) tall.asset.clips[i].name = names[i];
    write_scratch(file, read_file(save(tall.asset, false)));
}

/// in/a.gltf, with in/a.bin and the texture in/skin.png.
void write_textured_gltf() {
    ASSERT_EQ(run_rigbake("bake tall.glb --clip run -o in/a.gltf --no-cache").code, 0);
    Json document = scratch_json("in/a.gltf");
    document["images"] = {{{"uri", "skin.png"}}};
    write_scratch("in/a.gltf", document.dump());
    write_scratch("in/skin.png", "\x89PNG skin");
}

TEST(Guard, AReportNeverReplacesAModelOrASideFile) {
    write_textured_gltf();
    const std::string before = shell("cp tall.glb in/b.glb; cp tall.glb in/b.bak; cksum in/*").out;
    expect_refusal("bake --report in/b.glb tall.glb -o out", 2, "in/b.glb: writing it would overwrite");
    for (const std::string flag : {"--report", "--depfile"}) {
        for (const char* file : {"in/a.bin", "in/skin.png", "in/b.bak"})
            expect_refusal(fmt::format("bake in/a.gltf -o out {} {}", flag, file), 2, file);
    }
    expect_refusal("check in/a.gltf --junit in/skin.png", 2, "skin.png");
    expect_refusal("bake tall.glb -o out --report r --depfile r", 2, "another output");
    EXPECT_EQ(shell("cksum in/*").out, before);
}

TEST(Guard, AnOutputsBufferNeverReplacesALaterInputs) {
    ASSERT_EQ(shell("rigbake bake tall.glb -o in/a.gltf --no-cache && mkdir in/z && mv in/a.* in/z && "
                    "mv in/z/a.gltf in/z/b.gltf && cp tall.glb a.glb")
                  .code,
              0);
    const std::string buffer = read_file(scratch("in/z/a.bin"));
    write_scratch("c.json", R"({"output": {"split_clips": true, "file_name": "{clip}", "clip_name": "{file}"}})");
    EXPECT_THAT(run_rigbake("bake a.glb in/z/b.gltf --clip run -c c.json --format gltf -o in/z -j 1").err,
                HasSubstr("error: in/z/a.bin: writing it would overwrite"));
    EXPECT_TRUE(read_file(scratch("in/z/a.bin")) == buffer);
}

TEST(Guard, APipeOrALinkToStandardOutputIsWrittenTo) {
    if (kOnWindows) GTEST_SKIP() << "Windows has no FIFO; windows_test.cpp has its streams";
    EXPECT_THAT(shell("mkfifo pipe; timeout 20 cat pipe & rigbake bake tall.glb -o a.glb --report pipe; wait; test -p "
                      "pipe && echo kept")
                    .out,
                AllOf(HasSubstr("\"version\": 1"), testing::EndsWith("kept\n")));
    EXPECT_EQ(shell("ln -s /dev/stdout link; echo first; rigbake bake tall.glb -o a.glb --depfile link; test -L link "
                    "&& echo kept")
                  .out,
              "first\na.glb: \\\n  tall.glb\nkept\n");
}

TEST(Merge, ABadInputKeepsTheOldOutputAndStaysInTheDepfile) {
    write_clips("in/a.glb", {"run"});
    write_clips("in/b.glb", {"run"});
    write_scratch("c.json", R"({"retarget": {"merge": true}, "layers": []})");
    const std::string command = "bake in --target tall.glb -c c.json -o all.glb --depfile all.d --report r.json";
    ASSERT_EQ(run_rigbake(command).code, 0);
    const std::string whole = read_file(scratch("all.glb"));
    write_scratch("in/b.glb", "broken");
    expect_refusal(command, 3, "all.glb: left as it was, since in/b.glb");
    EXPECT_TRUE(read_file(scratch("all.glb")) == whole);
    EXPECT_THAT(read_file(scratch("all.d")), AllOf(HasSubstr("in/a.glb"), HasSubstr("in/b.glb")));
    EXPECT_EQ(scratch_json("r.json")["files"][0]["status"], "failed");
}

TEST(Prune, WarnsOfAndDeletesOnlyWhatTheInputsNoLongerGive) {
    write_clips("in/a.glb", {"one", "two"});
    for (const char* name : {"in/deep/gone.glb", "in/edited.glb", "in/fails.glb", "other/o.glb"})
        write_clips(name, {"run"});
    write_scratch("c.json", R"({"output": {"split_clips": true}})");
    const std::string command = "bake in -c c.json -o out";
    ASSERT_EQ(shell("rigbake bake other -o out && rigbake " + command).code, 0);
    EXPECT_THAT(run_rigbake("bake in/a.glb -c c.json -o out --prune").err, Not(HasSubstr("deleted")));
    write_clips("in/a.glb", {"one"});
    shell("rm -r in/deep in/edited.glb; echo >>out/edited_run.glb; echo >in/fails.glb; cp tall.glb out/mine.glb");
    const std::string all = listing("out");
    for (int run = 0; run < 2; ++run)
        EXPECT_THAT(run_rigbake(command).err, HasSubstr(R"(wrote "out/a_two.glb", "out/deep/gone_run.glb", which)"));
    EXPECT_THAT(run_rigbake(command + " --prune --dry-run").out, HasSubstr("would delete out/a_two.glb\n"));
    expect_refusal(command + " --prune --no-cache", 2, "drop --no-cache");
    EXPECT_EQ(listing("out"), all);
    EXPECT_THAT(run_rigbake(command + " --prune").err, HasSubstr("edited_run.glb: these inputs no longer give it"));
    EXPECT_EQ(listing("out"), "a_one.glb edited_run.glb fails_run.glb mine.glb o.glb ");
    EXPECT_FALSE(is_folder(scratch("out/deep")));
    EXPECT_THAT(run_rigbake(command).err, Not(HasSubstr("warning")));
    expect_refusal("bake in/a.glb -c c.json -o out --prune --clip oen", 2, "no clip matches");
    EXPECT_TRUE(is_file(scratch("out/a_one.glb")));
}

TEST(Prune, AShardKeepsTheOthersOutputsAndAnotherFormatsGo) {
    for (const char* name : {"in/0.glb", "in/1.glb", "in/2.glb", "in/3.glb"}) write_clips(name, {"run"});
    ASSERT_EQ(shell("rigbake bake in -o out && rigbake bake in -o out --shard 1/2 --prune").code, 0);
    EXPECT_EQ(listing("out"), "0.glb 1.glb 2.glb 3.glb ");
    ASSERT_EQ(shell("for i in 1 2; do rigbake bake in -o out --format fbx --shard $i/2 --prune; done").code, 0);
    EXPECT_EQ(listing("out"), "0.fbx 1.fbx 2.fbx 3.fbx ");
}

TEST(Prune, AStalePageGoes) {
    write_clips("in/a.glb", {"run"});
    BatchOptions options{{{scratch("in")}, scratch("out")}};
    options.make_page = [](const BakedPair& /*pair*/) { return "page"; };
    options.make_index = [](const Batch& /*batch*/) { return "index"; };
    static_cast<void>(run_batch(options));
    EXPECT_EQ(listing("out"), "a.glb a.glb.html index.html ");
    ASSERT_EQ(run_rigbake("bake in -o out --fps 10 --prune").code, 0);
    EXPECT_EQ(listing("out"), "a.glb ");
}

TEST(Cache, AMovedFolderMendsLinksToTexturesAndKeepsTheRest) {
    write_textured_gltf();
    ASSERT_EQ(shell("rigbake bake in -o out && rigbake bake in -o packed --format glb && mv in art").code, 0);
    EXPECT_THAT(run_rigbake("bake art -o packed --format glb").err, HasSubstr("up to date"));
    EXPECT_THAT(run_rigbake("bake art -o out").err, HasSubstr("baked art/a.gltf"));
    EXPECT_EQ(scratch_json("out/a.gltf")["images"][0]["uri"], "../art/skin.png");
    ASSERT_EQ(shell("mkdir deep; mv out deep; rigbake bake art -o deep/out").code, 0);
    EXPECT_EQ(scratch_json("deep/out/a.gltf")["images"][0]["uri"], "../../art/skin.png");
    EXPECT_THAT(shell("mkdir all; mv art deep all; rigbake bake all/art -o all/deep/out").err, HasSubstr("up to date"));
}

TEST(Batch, TheFirstOfTwoInputsGetsASharedFileWhateverTheThreadsAndShards) {
    write_clips("in/a.glb", std::vector<std::string>{"1", "2", "3", "4", "5", "6", "b_run"});
    write_clips("in/a_b.glb", {"run"});
    write_scratch("c.json", R"({"output": {"split_clips": true}})");
    const std::string refusal = "in/a.glb and in/a_b.glb would both be written to";
    for (int run = 0; run < 2; ++run) expect_refusal("bake in -c c.json -o out -j 4", 3, refusal);
    EXPECT_EQ(load(scratch("out/a_b_run.glb")).clip().name, "b_run");
    for (int count = 2; count < 5; ++count) {
        EXPECT_THAT(
            shell(fmt::format("for i in $(seq {0}); do rigbake bake in -c c.json -o s{0} --shard $i/{0}; done", count))
                .err,
            HasSubstr(refusal));
    }
}

TEST(Batch, LinkedFoldersAreFollowedButNotRoundInCircles) {
    if (kOnWindows) GTEST_SKIP() << "making a link needs a privilege on Windows, and Wine has none";
    write_clips("elsewhere/a.glb", {"run"});
    ASSERT_EQ(
        shell("mkdir in; ln -s ../elsewhere in/linked; ln -s .. in/up; ln -s . in/self; rigbake bake in -o out").code,
        0);
    EXPECT_EQ(listing("out"), "linked/a.glb ");
}

TEST(Batch, NoMistakeEndsInSilence) {
    write_clips("in/a.glb", {"run"});
    write_clips("in/b.glb", {"swim"});
    for (const std::string shard : {"1/3", "2/3", "3/3"}) {
        expect_refusal("bake in -o out --clip rnu --shard " + shard, 2, "no clip matches");
        EXPECT_EQ(run_rigbake("bake in -o out --clip run --shard " + shard).code, 0);
    }
    EXPECT_THAT(run_rigbake("bake in -o out --clip run --clip siwm").err,
                HasSubstr("warning: no clip matches --clip \"siwm\""));
    expect_refusal("bake none.glb -o out --dry-run", 3, "none.glb");
    for (const std::string command : {"inspect tall.glb", "--version", "bake in -o new --dry-run"})
        expect_refusal(command + " >/dev/full", 3, "could not be written");
}

TEST(Batch, FileNamesAreBytes) {
    if (kOnWindows) GTEST_SKIP() << "on Windows they are Unicode; windows_test.cpp has those";
    // Shift-JIS "so", whose second byte is a backslash; and a real backslash.
    const std::string command = R"(rigbake bake in -o out --format fbx)";
    ASSERT_EQ(
        shell(R"sh(mkdir in; cp tall.glb "in/$(printf '\203\134').glb"; cp tall.glb 'in/a\b.glb'; )sh" + command).code,
        0);
    EXPECT_EQ(listing("out"), "a\\b.fbx \x83\\.fbx ");
    EXPECT_THAT(shell(command).err, HasSubstr("2 cached"));
    EXPECT_EQ(shell("rigbake inspect in/[!a]*.glb").code, 0);
    ASSERT_EQ(shell("rm in/[!a]*; " + command + " --prune").code, 0);
    EXPECT_EQ(listing("out"), "a\\b.fbx ");
}

/// Whether a build tool, after one bake, is content, and bakes again once the source has changed.
bool follows_depfile(const std::string& tool, const std::string& source, const std::string& flags, std::string& log) {
    write_files({{scratch("") / path_from_bytes(source), read_file(sample("tall"))}});
    write_scratch("bake.sh", "rigbake bake src*.glb -o o.glb --no-cache --depfile o.d " + flags + " 2>log; echo BAKED");
    write_scratch("Makefile", "o.glb:\n\t@sh bake.sh\n-include o.d\n");
    write_scratch("build.ninja", "rule bake\n  command = sh bake.sh\n  depfile = o.d\nbuild o.glb: bake\n");
    const std::string out = shell(fmt::format("rm -f o.*; touch -t 200001010000 src*; {0}; echo 1; {0}; echo 2; touch "
                                              "-t 203001010000 src*; {0}; rm src*",
                                              tool))
                                .out;
    log = read_file(scratch("log"));
    const std::size_t first = out.find("\n1\n");
    const std::size_t second = out.find("\n2\n");
    return second != std::string::npos && out.find("BAKED", first) > second &&
           out.find("BAKED", second) != std::string::npos;
}

TEST(Depfile, MakeAndNinjaFollowItOrAWarningSaysWhyNot) {
    if (kOnWindows) GTEST_SKIP() << "Windows allows few of these characters in a name";
    if (shell("make --version && ninja --version").code != 0) GTEST_SKIP() << "it needs Make and Ninja";
    for (const char c : std::string("=;|:'&\"*? #$%[")) {
        const std::string source = fmt::format("src{}a.glb", c);
        std::string log;
        EXPECT_TRUE(follows_depfile("make", source, "", log)) << c;
        if (c == '=' || c == '[' || c == '&') {
            EXPECT_TRUE(follows_depfile("make", source, "--depfile-style make", log)) << c;
            EXPECT_THAT(log, Not(HasSubstr("warning")));
        }
        const bool followed = follows_depfile("ninja", source, "", log);
        EXPECT_TRUE(followed || log.find("Ninja cannot read") != std::string::npos) << c;
        EXPECT_TRUE(followed || std::string("=: #$%[").find(c) == std::string::npos) << c;
    }
}

TEST(Files, StagedFilesWaitOnDiskAndAppearTogetherOrNotAtAll) {
    for (const bool commits : {false, true}) {
        StagedFiles staged;
        for (const char* name : {"out/a", "out/b", "out/c"})
            staged.add({scratch(name), std::string(20 << 20, name[4])});
        remove_abandoned_files(scratch("out"));
        EXPECT_EQ(shell("find out -type f ! -name .rigbake-lock.tmp | wc -l").out, "2\n");
        EXPECT_EQ(listing("out"), "");
        if (commits) staged.commit();
    }
    EXPECT_EQ(shell("ls -A out; head -c1 out/b").out, "a\nb\nc\nb");
}

TEST(Reduce, AVeryLongClipIsStillReducedWithinItsBound) {
    const Skeleton skeleton{{{"a"}}};
    Clip clip = make_clip("long", 4000, 30, 1);
    for (int f = 0; f < clip.frames; ++f) set_translation(skeleton, clip, 0, f, {0.3 * std::sin(f / 100.0), 1, 0});
    const std::vector<int> keys = reduce_keys(skeleton, clip, kMm)[0][0];
    EXPECT_LT(keys.size(), clip.frames / 8);
    const std::vector<Vec3f>& values = clip.tracks[0].translation.values;
    double worst = 0;
    for (std::size_t k = 0; k + 1 < keys.size(); ++k) {
        for (int f = keys[k]; f < keys[k + 1]; ++f) {
            const double u = static_cast<double>(f - keys[k]) / (keys[k + 1] - keys[k]);
            worst = std::max(worst, std::abs(blend(values[keys[k]].x, values[keys[k + 1]].x, u) - values[f].x));
        }
    }
    EXPECT_GT(worst, 0);
    EXPECT_LE(worst, kMm);
}

TEST(Pipeline, RunsOnDataInMemory) {
    const Loaded tall = load(sample("tall"));
    Subject source{tall.asset, tall.character};
    source.asset.path = "nowhere/hero.glb";
    Pipeline pipeline;
    pipeline.clip_patterns = {"walk"};
    pipeline.config.layers = {{Mirror(), {"hero"}, "test"}};
    Notes notes;
    const BakedInput baked = run_pipeline(pipeline, source, {}, nullptr, notes);
    ASSERT_EQ(baked.clips.size(), 1U);
    const Vec3 left = tall.world("left_foot", 10, "walk").position;
    Pose pose(source.asset.skeleton, baked.clips[0].clip);
    pose.seek(10);
    EXPECT_LT(glm::distance(pose.position(tall.joint("right_foot")), left * Vec3(-1, 1, 1)), kMm);
}

/// The bake fails for `file`, which keeps its bytes until --overwrite is given.
void expect_kept(const std::string& arguments, const std::string& file, const std::string& reason) {
    const std::string before = read_file(scratch(file));
    const Outcome outcome = run_rigbake(arguments);
    EXPECT_EQ(outcome.code, 3) << arguments;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("error: " + file + ": " + reason), HasSubstr("--overwrite")));
    EXPECT_TRUE(read_file(scratch(file)) == before) << arguments;
    EXPECT_EQ(run_rigbake(arguments + " --overwrite").code, 0) << arguments;
    EXPECT_FALSE(read_file(scratch(file)) == before) << arguments;
}

constexpr const char* kNotOwn = "rigbake did not write this file";

TEST(Overwrite, AFileThatWasNotNamedAndIsNotRigbakesStays) {
    ASSERT_EQ(shell("rigbake bake tall.glb -o art/hero.fbx && cp tall.glb art/hero.glb && cp tall.glb a.glb").code, 0);
    expect_refusal("bake art/hero.fbx --format glb -o art --dry-run", 3, kNotOwn);
    expect_kept("bake art/hero.fbx --format glb -o art", "art/hero.glb", kNotOwn);
    write_scratch("scene.bin", "vertices");
    expect_kept("bake tall.glb -o scene.gltf", "scene.bin", kNotOwn);
    write_scratch("c.json", R"({"output": {"split_clips": true}})");
    write_scratch("all_run.glb", "mine");
    expect_kept("bake tall.glb -c c.json -o all.glb", "all_run.glb", kNotOwn);
    EXPECT_EQ(run_rigbake("bake tall.glb -o a.glb").code, 0);
}

TEST(Overwrite, AUsersPageStays) {
    if (RIGBAKE_HAS_PREVIEW == 0) GTEST_SKIP() << "it was built without the preview";
    write_clips("in/a.glb", {"run"});
    for (const char* page : {"out/index.html", "out/a.glb.html"}) {
        write_scratch(page, "<p>mine</p>");
        expect_kept("bake in -o out --preview --no-cache", page, kNotOwn);
    }
    EXPECT_EQ(run_rigbake("bake in -o out --preview --no-cache --fps 10").code, 0);
}

TEST(Overwrite, OwnOutputsAreReplacedWithNoCacheUntilTheyAreEdited) {
    write_clips("in/a.glb", {"run"});
    for (const std::string format : {"glb", "gltf", "fbx", "bvh", "vrma"}) {
        const std::string command = "bake in -o out --no-cache --format " + format;
        const std::string file = "out/a." + format;
        ASSERT_EQ(run_rigbake(command + " --fps 10").code, 0);
        const std::string first = read_file(scratch(file));
        // As a checkout on Windows leaves a text file.
        if (format == "gltf" || format == "bvh") write_scratch(file, replace_all(first, "\n", "\r\n"));
        EXPECT_EQ(run_rigbake(command).code, 0) << format;
        EXPECT_FALSE(read_file(scratch(file)) == first);
        write_scratch(file, replace_all(first, format == "vrma" ? "spine" : "Spine", "Torso"));
        expect_kept(command, file, kNotOwn);
    }
    std::string buffer = read_file(scratch("out/a.bin"));
    ++buffer[0];
    write_scratch("out/a.bin", buffer);
    expect_kept("bake in -o out --format gltf", "out/a.bin", kNotOwn);
    shell("echo >>out/a.gltf");
    expect_kept("bake in -o out --format gltf", "out/a.gltf", kNotOwn);
}

TEST(Overwrite, ABufferThatANeighbourNeedsStays) {
    ASSERT_EQ(shell("rigbake bake tall.glb -o scene.gltf && cp scene.gltf kept.gltf").code, 0);
    EXPECT_EQ(run_rigbake("bake tall.glb -o scene.gltf --force").code, 0);
    expect_kept("bake tall.glb --clip run -o scene.gltf", "scene.bin", "kept.gltf needs this file");
}

TEST(Overwrite, ClipsAreNotReplacedByNone) {
    write_clips("in/a.glb", {"run"});
    ASSERT_EQ(shell("rigbake bake in -o out && rigbake bake in/a.glb -o named.fbx").code, 0);
    write_clips("in/a.glb", {});
    expect_kept("bake in -o out", "out/a.glb", "it has clips, and in/a.glb gives none");
    expect_kept("bake in/a.glb -o named.fbx", "named.fbx", "it has clips");
    EXPECT_EQ(run_rigbake("bake in -o out --force").code, 0);
}

TEST(Guard, AReportNeverReplacesAModelThatIsText) {
    ASSERT_EQ(shell("rigbake bake tall.glb --clip run -o a.bvh && rigbake bake tall.glb -o a.gltf").code, 0);
    const std::string door = "# A door\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    for (const auto& [name, bytes] : {std::pair<std::string, std::string>{"door.obj", door},
                                      {"door.txt", door},
                                      {"door.mtl", "newmtl oak\n"},
                                      {"take.txt", read_file(scratch("a.bvh"))},
                                      {"scene.json", read_file(scratch("a.gltf"))}}) {
        write_scratch(name, bytes);
        for (const std::string command :
             {"bake tall.glb -o out --overwrite --report ", "bake tall.glb -o out --depfile ",
              "check tall.glb --junit ", "preview tall.glb -o "})
            expect_refusal(command + name, 2, name + ": writing it would overwrite");
        EXPECT_TRUE(read_file(scratch(name)) == bytes);
    }
}

TEST(Batch, AnInputThatCannotBeReachedIsAnError) {
    if (kOnWindows) GTEST_SKIP() << "making a link needs a privilege on Windows, and Wine has none";
    write_clips("in/a.glb", {"run"});
    ASSERT_EQ(shell("ln -s ../gone.png in/skin.png; rigbake bake in -o out && ln -s ../share in/v1.2").code, 0);
    for (const char* command : {"bake in -o new", "bake 'in/**/*.glb' -o out", "check in -q", "diff in out"}) {
        const Outcome outcome = run_rigbake(command);
        EXPECT_EQ(outcome.code, 3) << command;
        EXPECT_THAT(outcome.err, HasSubstr("in/v1.2: it is a link to ../share, which cannot be reached"));
    }
    EXPECT_EQ(listing("new"), "a.glb ");
    EXPECT_EQ(run_rigbake("bake 'in/*.glb' -o out").code, 0);
}

TEST(Prune, ABakeOfSomeClipsLeavesTheRest) {
    write_clips("in/a.glb", {"run", "walk"});
    write_clips("in/b.glb", {"swim"});
    write_scratch("c.json", R"({"output": {"split_clips": true}})");
    for (const std::string command :
         {"rigbake bake in -o whole --prune", "rigbake bake in -c c.json -o split --prune"}) {
        const Outcome outcome = shell(fmt::format("{0} && {0} --clip run && {0} --clip run && {0} --dry-run", command));
        EXPECT_EQ(outcome.code, 0);
        EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr("delete")));
    }
    EXPECT_EQ(listing("whole"), "a.glb b.glb ");
    EXPECT_EQ(listing("split"), "a_run.glb a_walk.glb b_swim.glb ");
    // Nor does an export that has lost its animation take the clips with it.
    write_clips("in/b.glb", {});
    EXPECT_EQ(run_rigbake("bake in -c c.json -o split --prune").code, 0);
    EXPECT_EQ(listing("split"), "a_run.glb a_walk.glb b.glb b_swim.glb ");
}

TEST(Prune, WhatIsBehindAnUnmountedShareStays) {
    if (kOnWindows) GTEST_SKIP() << "making a link needs a privilege on Windows, and Wine has none";
    for (const char* name : {"in/a.glb", "share/b.glb", "share/deep/c.glb"}) write_clips(name, {"run"});
    ASSERT_EQ(shell("ln -s ../share in/linked; rigbake bake in -o out && mv share away").code, 0);
    expect_refusal("bake in -o out --prune", 3, "cannot be reached");
    EXPECT_EQ(shell("mkdir share; rigbake bake in -o out --prune").code, 0);
    EXPECT_EQ(listing("out"), "a.glb linked/b.glb linked/deep/c.glb ");
    EXPECT_EQ(shell("mv away/b.glb share; rigbake bake in -o out --prune").code, 0);
    EXPECT_EQ(listing("out"), "a.glb linked/b.glb ");
}

TEST(Prune, AnotherTargetsOrConfigsOutputsStay) {
    for (const char* name : {"in/a.glb", "in/b.glb", "hero.glb", "villain.glb"}) write_clips(name, {"run"});
    write_scratch("c.json", R"({"layers": [], "output": {"engine": "unity"}})");
    write_scratch("d.json", R"({"layers": [], "output": {"file_name": "{file}_plain"}})");
    const auto bake_onto = [](const std::string& target, const std::string& config) {
        return run_rigbake(fmt::format("bake in -o out --prune --target {}.glb -c {}.json", target, config)).err;
    };
    bake_onto("hero", "c");
    bake_onto("villain", "c");
    bake_onto("hero", "d");
    shell("rm in/b.glb");
    EXPECT_THAT(bake_onto("hero", "c"), HasSubstr("a.fbx is up to date"));
    EXPECT_EQ(listing("out"), "a_plain.glb b_plain.glb hero@a_run.fbx villain@a_run.fbx villain@b_run.fbx ");
}

TEST(Prune, AfterAMoveItStillKnowsItsOwnFromAnothers) {
    for (const char* name : {"p/in/a.glb", "p/in/b.glb", "p/in/c.glb", "p/other/o.glb", "q/in/q.glb"})
        write_clips(name, {"run"});
    ASSERT_EQ(shell("rigbake bake p/in -o p/out && rigbake bake p/other -o p/out").code, 0);
    // The whole project, as in a fresh checkout.
    ASSERT_EQ(shell("mv p r; rm r/in/c.glb; rigbake bake r/in -o r/out --prune").code, 0);
    EXPECT_EQ(listing("r/out"), "a.glb b.glb o.glb ");
    // The outputs alone, into a project of the same layout.
    ASSERT_EQ(shell("mv r/out q; rigbake bake q/in -o q/out --prune").code, 0);
    EXPECT_EQ(listing("q/out"), "a.glb b.glb o.glb q.glb ");
    ASSERT_EQ(shell("mv q/out out; rm r/in/b.glb; rigbake bake r/in -o out --prune").code, 0);
    EXPECT_EQ(listing("out"), "a.glb o.glb q.glb ");
}

TEST(Prune, ABufferStaysWithTheModelThatNeedsIt) {
    for (const char* name : {"in/a.glb", "in/b.glb", "in/c.glb"}) write_clips(name, {"run"});
    const std::string command = "rigbake bake in -o out --format gltf --prune";
    ASSERT_EQ(shell(command + " && cp out/b.gltf out/mine.gltf && rm in/[bc].glb && " + command).code, 0);
    EXPECT_EQ(listing("out"), "a.bin a.gltf b.bin mine.gltf ");
}

TEST(Batch, AnOddlyNamedFileFindsItsBufferAndItsBaseline) {
    if (kOnWindows) GTEST_SKIP() << "Windows allows none of these in a name";
    write_clips("a.glb", {"tab\tbed"});
    write_scratch("c.json", R"({"check": {"pop_deg": 0, "jitter_deg": 0, "seam_deg": 0, "ground_m": 0.5}})");
    ASSERT_EQ(
        shell(R"sh(mkdir in; for n in 'a\\b' 'caf\351' 'caf\350' 'a\tb'; do cp a.glb "in/$(printf "$n").glb"; done)sh")
            .code,
        0);
    ASSERT_EQ(run_rigbake("bake in --format gltf -o out").code, 0);
    EXPECT_EQ(scratch_json("out/caf\xE9.gltf")["buffers"][0]["uri"], "caf%C3%A9.bin");
    EXPECT_TRUE(is_file(scratch("out/a_b.bin")));
    EXPECT_EQ(run_rigbake("diff in out").code, 0);
    ASSERT_EQ(run_rigbake("check in -c c.json --json >known.json").code, 1);
    const Outcome outcome = run_rigbake("check in -c c.json --baseline known.json");
    EXPECT_EQ(outcome.code, 0) << outcome.out << outcome.err;
}

}  // namespace
}  // namespace rigbake
