#include "cli/program.hpp"
#include "rigbake/base/escape.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/maths/simd/kernels.hpp"
#include "rigbake/report/review_report.hpp"

namespace rigbake {
namespace {

using Edit = std::function<void(Loaded&, Clip&)>;

/// One clip of the tall sample, changed and written to the scratch folder.
void write_edited(const std::string& name, const std::string& clip, const Edit& edit) {
    Loaded loaded = load(sample("tall"));
    loaded.asset.clips = {loaded.clip(clip)};
    edit(loaded, loaded.asset.clips[0]);
    write_scratch(name, read_file(save(loaded.asset)));
}

void turn_joint(Loaded& loaded, const std::string& joint, int frame, double degrees) {
    PoseEditor pose(loaded.asset.skeleton, loaded.asset.clips[0]);
    pose.seek(frame);
    pose.turn(loaded.joint(joint), rotation_about(kLeft, degrees * kDegree));
}

const Edit kNoEdit = [](Loaded& /*loaded*/, Clip& /*clip*/) {};

TEST(Diff, PassesTheSameMotionInAnotherFormatOrWithOtherSigns) {
    write_edited("a.glb", "walk", kNoEdit);
    ASSERT_EQ(shell("rigbake bake a.glb -o a.fbx && rigbake bake a.glb -o a.gltf").code, 0);
    // Each rotation is negated where it is stored.
    const Json document = scratch_json("a.gltf");
    std::string bytes = read_file(scratch("a.bin"));
    for (const Json& accessor : document["accessors"]) {
        if (accessor["type"] != "VEC4" || accessor["count"] != 65) continue;
        const std::size_t start = accessor.value("byteOffset", 0U) +
                                  document["bufferViews"][accessor["bufferView"].get<int>()].value("byteOffset", 0U);
        for (std::size_t number = 0; number < 4 * 65; ++number) bytes[start + 4 * number + 3] ^= '\x80';
    }
    ASSERT_NE(bytes, read_file(scratch("a.bin")));
    write_scratch("a.bin", bytes);
    for (const char* other : {"a.fbx", "a.gltf"})
        EXPECT_EQ(run_rigbake(fmt::format("diff a.glb {}", other)).code, 0) << other;
}

TEST(Diff, CatchesAFingerOnOneFrameAndItsCommandsAcceptIt) {
    const std::string finger = "LeftHandIndex1";
    for (const double degrees : {0.0, 0.2}) {
        write_edited(degrees == 0 ? "golden/it's.glb" : "new/it's.glb", "walk", [&](Loaded& l, Clip& clip) {
            l.asset.skeleton.joints.push_back({finger, l.joint("left_hand"), {kUp * 0.08}, true});
            clip.tracks.emplace_back();
            turn_joint(l, finger, 21, degrees);
        });
    }
    const Outcome outcome = run_rigbake("diff golden new");
    EXPECT_EQ(outcome.code, 1);
    EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr(fmt::format("\"{}\" turned 0.2 degrees at 0.700 s", finger)),
                                            HasSubstr("rigbake preview ")));
    EXPECT_EQ(run_rigbake("diff golden new --rotation-deg 0.3 --position-mm 1").code, 0);
    const Json worst = Json::parse(run_rigbake("diff golden new --json").out)["files"][0]["clips"][0]["worst"];
    EXPECT_NEAR(worst["rotation_deg"]["size"], 0.2, 1e-3);
    const std::size_t accept = outcome.out.find("to accept it: ") + 14;
    const std::string command = outcome.out.substr(accept, outcome.out.find('\n', accept) - accept);
    // These tests have a POSIX shell on Windows too.
    ASSERT_EQ(shell(kOnWindows ? replace_all(replace_all(command, "copy ", "cp "), "\\", "/") : command).code, 0);
    EXPECT_EQ(run_rigbake("diff golden new").code, 0);
}

std::vector<std::string> kinds_found(const std::string& arguments) {
    const Outcome outcome = run_rigbake(arguments + " --json");
    const Json result = Json::parse(outcome.out).flatten();
    std::vector<std::string> kinds;
    for (const auto& item : result.items()) {
        if (item.key().ends_with("/kind")) kinds.push_back(item.value());
    }
    EXPECT_EQ(outcome.code, kinds.empty() ? 0 : 1) << arguments;
    return kinds;
}

TEST(Diff, WhatIsMissingNewOrLongerDiffersAndNothingIsAnError) {
    using testing::UnorderedElementsAre;
    write_edited("a.glb", "walk", kNoEdit);
    const auto kinds = [](const Edit& edit) {
        write_edited("b.glb", "walk", edit);
        return kinds_found("diff a.glb b.glb");
    };
    EXPECT_THAT(kinds([](Loaded&, Clip& clip) { clip.name = "stroll"; }),
                UnorderedElementsAre("missing_clip", "new_clip"));
    EXPECT_THAT(kinds([](Loaded&, Clip& clip) { clip = slice(clip, 0, 64); }), UnorderedElementsAre("duration"));
    EXPECT_THAT(kinds([](Loaded& l, Clip&) { l.asset.skeleton.joints[l.joint("head")].name = "Skull"; }),
                UnorderedElementsAre("missing_joint", "new_joint"));
    shell("mkdir x y empty; cp a.glb x/a.glb; cp a.glb y/b.glb");
    EXPECT_THAT(kinds_found("diff x y"), UnorderedElementsAre("missing_file", "new_file"));
    expect_refusal("diff empty empty", 2, "nothing to compare");
    EXPECT_EQ(run_rigbake("diff a.glb none.glb").code, 3);

    Json morphs = Json::parse(read_file(source_file("tests/fuzz/features.gltf")));
    write_scratch("a.gltf", morphs.dump());
    morphs["animations"][0]["samplers"][3]["interpolation"] = "STEP";
    write_scratch("b.gltf", morphs.dump());
    EXPECT_THAT(kinds_found("diff a.gltf b.gltf"), UnorderedElementsAre("curve", "curve"));
    ASSERT_EQ(run_rigbake("bake a.gltf -o a.fbx").code, 0);
    EXPECT_THAT(kinds_found("diff b.gltf a.fbx"), UnorderedElementsAre("curve"));
}

TEST(Diff, SeesWhatPlaysBetweenFrames) {
    write_edited("a.glb", "walk", kNoEdit);
    write_edited("held.glb", "walk",
                 [](Loaded& l, Clip& clip) { clip.tracks[l.joint("left_lower_leg")].rotation.stepped = true; });
    EXPECT_THAT(kinds_found("diff a.glb held.glb"), testing::UnorderedElementsAre("position", "rotation"));

    // A node that moves by a metre a second, with a key on each frame. Equal tangents that are wrong cancel half way.
    const auto write_spline = [](const std::string& name, float tangent) {
        constexpr int kKeys = 31;
        std::vector<float> numbers;
        for (int k = 0; k < kKeys; ++k) numbers.push_back(static_cast<float>(k) / 30);
        for (int k = 0; k < kKeys; ++k)
            numbers.insert(numbers.end(), {tangent, 0, 0, static_cast<float>(k) / 30, 0, 0, tangent, 0, 0});
        write_scratch(name + ".bin", std::string(reinterpret_cast<const char*>(numbers.data()), 4 * numbers.size()));
        write_scratch(
            name + ".gltf",
            R"({"asset": {"version": "2.0"}, "nodes": [{"name": "a"}], "buffers": [{"byteLength": 1240, "uri": ")" +
                name + R"(.bin"}],
            "bufferViews": [{"buffer": 0, "byteLength": 1240}], "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 31, "type": "SCALAR"},
            {"bufferView": 0, "byteOffset": 124, "componentType": 5126, "count": 93, "type": "VEC3"}],
            "animations": [{"channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
            "samplers": [{"input": 0, "output": 1, "interpolation": "CUBICSPLINE"}]}]})");
    };
    write_spline("true", 1);
    write_spline("wild", 20);
    ASSERT_EQ(run_rigbake("bake true.gltf -o linear.glb").code, 0);
    EXPECT_THAT(kinds_found("diff true.gltf linear.glb"), testing::IsEmpty());
    EXPECT_THAT(kinds_found("diff true.gltf wild.gltf"), testing::ElementsAre("position"));
}

TEST(Check, ABaselineAcceptsOldFindingsWhereverTheLibraryIsUntilTheyGrow) {
    const auto write_popped = [](const std::string& name, double degrees) {
        write_edited(name, "walk", [&](Loaded& l, Clip&) { turn_joint(l, "left_lower_arm", 30, degrees); });
    };
    write_popped("old/hero/a.glb", 25);
    ASSERT_EQ(shell("rigbake check old --json > base.json").code, 1);
    write_popped("new/hero/a.glb", 25);
    ASSERT_EQ(shell("rigbake check new --baseline base.json --json > again.json").code, 0);
    EXPECT_THAT(run_rigbake("check new --baseline again.json").out, HasSubstr("in the baseline: \"LeftForeArm\" pops"));
    write_popped("new/rival/a.glb", 25);
    EXPECT_THAT(run_rigbake("check new --baseline base.json").out,
                testing::AllOf(HasSubstr("ok   new/hero"), HasSubstr("FAIL new/rival")));
    write_popped("new/hero/a.glb", 30);
    EXPECT_THAT(kinds_found("check new/hero --baseline base.json"), testing::ElementsAre("pop"));
    write_scratch("other.json", "{}");
    expect_refusal("check new --baseline other.json", 2, "no result of check");
    expect_refusal("check new --baseline none.json", 2, "no such baseline");
}

TEST(Check, OnlyAFaultThatIsNewOrHasGrownWasAdded) {
    const auto sunk = [](double mm) {
        return Verdict{{{{Fault::penetration, mm, "Hand", 1}}}, {{"penetration", "", "Hand", 1, mm}}};
    };
    EXPECT_THAT(added_faults(sunk(29), sunk(33)), testing::IsEmpty());
    EXPECT_EQ(fault_summary(added_faults(sunk(35), sunk(80)).at(0)), "penetration 80.0 mm (\"Hand\" at 1.000 s)");
    EXPECT_EQ(added_faults({}, sunk(33)).size(), 1U);
}

TEST(Check, PassesTheSamplesAndFindsEachInjectedFault) {
    EXPECT_THAT(kinds_found(fmt::format("check '{}'", path_text(source_file("samples")))), testing::IsEmpty());
    const auto move_hips = [](const std::function<Vec3f(int)>& offset) {
        return [offset](Loaded& l, Clip& clip) {
            for (int f = 0; f < clip.frames; ++f) clip.tracks[l.joint("hips")].translation.values[f] += offset(f);
        };
    };
    const std::vector<std::pair<std::string, Edit>> faults{
        {"slide", move_hips([](int f) { return Vec3f(0, 0, 0.004 * f); })},
        {"slide", move_hips([](int f) { return Vec3f(0, 0, 0.015 * f); })},
        {"penetration", move_hips([](int) { return Vec3f(0, -0.05, 0); })},
        {"floating", move_hips([](int) { return Vec3f(0, 0.06, 0); })},
        {"jump", move_hips([](int f) { return Vec3f(f == 30 ? 0.2 : 0, 0, 0); })},
        {"pop", [](Loaded& l, Clip&) { turn_joint(l, "left_lower_arm", 30, 25); }},
        {"shake", move_hips([](int f) { return Vec3f(0, 0.025 * (f % 2) - 0.01, 0); })},
        {"jitter",
         [](Loaded& l, Clip& clip) {
             for (int f = 1; f < clip.frames; f += 2) turn_joint(l, "head", f, 8);
         }},
        {"scale_pop", [](Loaded& l, Clip& clip) { set_scale(l.asset.skeleton, clip, l.joint("head"), 30, Vec3(1.5)); }},
        {"seam",
         [](Loaded& l, Clip& clip) {
             for (int f = 0; f < clip.frames; ++f) turn_joint(l, "head", f, 0.2 * f);
         }},
        {"stretch",
         [](Loaded& l, Clip& clip) {
             const int hand = l.joint("left_hand");
             for (int f = 20; f < 30; ++f)
                 set_translation(l.asset.skeleton, clip, hand, f, l.asset.skeleton[hand].rest.translation * 1.1);
         }},
        {"non_finite", [](Loaded& l, Clip& clip) { clip.tracks[l.joint("hips")].translation.values[9].x = NAN; }}};
    for (const auto& [kind, edit] : faults) {
        write_edited("bad.glb", "walk", edit);
        EXPECT_THAT(kinds_found("check bad.glb"), testing::ElementsAre(kind));
    }
}

TEST(Check, LimitsGoByClipPatternAndNamesStayTextInJunit) {
    write_edited("a.glb", "walk", [](Loaded& l, Clip& clip) {
        clip.name = "<a&\"b\">";
        turn_joint(l, "left_lower_arm", 30, 25);
    });
    EXPECT_THAT(run_rigbake("check a.glb --junit a.xml").out,
                testing::ContainsRegex("\"LeftForeArm\" pops by .* at 1.000 s"));
    EXPECT_THAT(read_file(scratch("a.xml")),
                testing::AllOf(HasSubstr(R"(name="&lt;a&amp;&quot;b&quot;&gt;"><failure type="pop")"),
                               HasSubstr(R"(tests="1" failures="1")")));
    write_scratch("c.json", R"({"check": [{"pop_deg": 1}, {"clips": "<a*", "pop_deg": null}]})");
    EXPECT_EQ(run_rigbake("check a.glb -c c.json").code, 0);
    write_scratch("c.json", R"({"check": {"clips": "swim", "pop_deg": 90}})");
    const Outcome unmatched = run_rigbake("check a.glb -c c.json");
    EXPECT_EQ(unmatched.code, 1);
    EXPECT_THAT(unmatched.err, HasSubstr("no clip or file name matches"));
}

TEST(Preview, WritesAPageOrSaysWhatTheBuildLacks) {
#if RIGBAKE_HAS_PREVIEW
    ASSERT_EQ(run_rigbake("preview tall.glb -o page.html").code, 0);
    EXPECT_THAT(read_file(scratch("page.html")), HasSubstr("<title>tall.glb</title>"));
#else
    expect_refusal("preview tall.glb -o page.html", 2, "install Node.js");
    expect_refusal("bake tall.glb -o out --preview", 2, "install Node.js");
    EXPECT_FALSE(is_folder(scratch("out")));
#endif
}

TEST(Samples, EveryInstructionSetGivesTheGoldenBakes) {
    for (const Kernels* set : available_kernels()) {
        const Outcome outcome = shell(fmt::format(
            "export RIGBAKE_SIMD={0} && {1}/bake_results {0} && rigbake diff {2} {0}", set->name,
            shell_word(RIGBAKE_SOURCE_DIR "/samples"), shell_word(path_text(source_file("samples/results")))));
        EXPECT_EQ(outcome.code, 0) << set->name << outcome.out << outcome.err;
    }
    const Outcome unknown = shell("RIGBAKE_SIMD=mmx rigbake check tall.glb");
    EXPECT_EQ(unknown.code, 2);
    EXPECT_THAT(unknown.err, HasSubstr(R"("baseline"; set it to that)"));
}

TEST(Samples, TheReadyConfigsStillGiveTheirGoldenBakes) {
    const std::string samples = shell_word(path_text(source_file("samples")));
    ASSERT_EQ(shell(shell_word(RIGBAKE_SOURCE_DIR "/samples/bake_results") + " out").code, 0);
    const Outcome outcome = run_rigbake(fmt::format("diff {}/results out", samples));
    EXPECT_EQ(outcome.code, 0) << outcome.out;
    for (const auto& entry : std::filesystem::directory_iterator(source_file("configs"))) {
        const std::string name = path_text(entry.path().stem());
        const bool is_ready = name != "reference" && name != "rig_names" && name != "rigbake.schema";
        EXPECT_EQ(is_file(scratch("out/" + name + ".glb")), is_ready) << name;
    }
}

TEST(Diff, OnWindowsItsCommandsAreForTheCommandPrompt) {
    const Path golden = write_scratch("old/it's 5%.glb", "");
    const Path now = write_scratch("new/a.glb", "");
    const std::vector<Finding> findings{{"new_file", "it differs"}};
    const std::string text =
        review_text({.name = "diff", .for_windows = true},
                    {{"a", now, golden, "", findings}, {"b", "none", "old/b c.glb", "", findings}});
    EXPECT_THAT(text, HasSubstr("to accept it: copy "));
    EXPECT_THAT(text, HasSubstr("\\old\\it's 5\"^%\".glb\"\n"));
    EXPECT_THAT(text, HasSubstr("/old/it's 5\"^%\".glb\" -o preview.html\n"));
    EXPECT_THAT(text, HasSubstr("to accept it: del \"old\\b c.glb\"\n"));
}

TEST(Diff, AWordForTheShellKeepsEveryCharacter) {
    const std::string name = "a\tb '$(c)' \"\\d";
    EXPECT_EQ(shell("printf %s " + shell_word(name)).out, name);
    EXPECT_EQ(shell_word(name), printable(shell_word(name)));
}

TEST(Check, JunitCasesHaveDistinctNames) {
    Loaded tall = load(sample("tall"));
    tall.asset.clips.assign(4, Clip(tall.clip("run")));
    tall.asset.clips[0].name = tall.asset.clips[1].name = "";
    write_scratch("a.glb", read_file(save(tall.asset)));
    run_rigbake("check a.glb --junit a.xml");
    for (const std::string name : {"(clip 1)", "(clip 2)", "run", "run_2"})
        EXPECT_THAT(read_file(scratch("a.xml")), HasSubstr("classname=\"a.glb\" name=\"" + name + '"'));
}

}  // namespace
}  // namespace rigbake
