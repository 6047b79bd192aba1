// What `check` and `bake --strict` fail on, and that they, the report and the pages agree.

#include "cli/program.hpp"
#include "rigbake/bake/judge.hpp"
#include "rigbake/base/escape.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/quality/name_hints.hpp"

namespace rigbake {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using FrameEdit = std::function<void(Loaded&, PoseEditor&, int frame)>;

/// A sample's clip with an edit on each frame.
Loaded posed_sample(const std::string& name, const std::string& clip, const FrameEdit& edit) {
    return sample_clip(name, clip, [&](Loaded& loaded) {
        PoseEditor pose(loaded.asset.skeleton, loaded.asset.clips[0]);
        for (int f = 0; f < loaded.frames(); ++f) {
            pose.seek(f);
            edit(loaded, pose, f);
        }
    });
}

/// Moves the root, and leaves the body where it is.
void move_root_alone(Loaded& loaded, PoseEditor& pose, const Vec3& shift, double yaw) {
    const Affine hips = pose.world(loaded.joint("hips"));
    pose.move_to(loaded.joint("root"), pose.position(loaded.joint("root")) + shift);
    pose.turn(loaded.joint("root"), yaw_rotation(yaw));
    pose.restore(loaded.joint("hips"), hips);
}

FrameEdit turning(const std::string& joint, double degrees, const Vec3& axis = kLeft) {
    return [=](Loaded& l, PoseEditor& pose, int /*frame*/) {
        pose.turn(l.joint(joint), rotation_about(axis, degrees * kDegree));
    };
}

FrameEdit lifting(double metres) {
    return [=](Loaded& l, PoseEditor& pose, int /*frame*/) {
        pose.move_to(l.joint("hips"), pose.position(l.joint("hips")) + kUp * metres);
    };
}

Verdict verdict_on(const Loaded& loaded, const QualityHints& hints = {}) {
    const Config config;
    return judge_clip(make_judge(config, loaded.character, loaded.asset.path), loaded.clip(), hints);
}

std::vector<std::string> kinds_in(const std::vector<Finding>& findings) {
    std::vector<std::string> kinds;
    for (const Finding& finding : findings) kinds.push_back(finding.kind);
    return kinds;
}

std::vector<std::string> found_in_stocky(const std::string& clip, const FrameEdit& edit) {
    return kinds_in(verdict_on(posed_sample("stocky", clip, edit)).findings);
}

int times_said(const std::string& text, const std::string& part) {
    return static_cast<int>((text.size() - replace_all(text, part, "").size()) / part.size());
}

TEST(Verdict, AJointOutsideABodysRangeIsFound) {
    EXPECT_THAT(found_in_stocky("idle", turning("left_hand", 158)), ElementsAre("range"));
    EXPECT_THAT(found_in_stocky("idle", turning("left_hand", 90)), IsEmpty());
    EXPECT_THAT(found_in_stocky("idle", turning("head", 150, kUp)), ElementsAre("range"));
    // One bends backwards, and the other as a knee does.
    EXPECT_THAT(found_in_stocky("idle", turning("left_lower_leg", -70)), ElementsAre("range"));
    EXPECT_THAT(found_in_stocky("idle", turning("left_lower_leg", 70)), IsEmpty());
    EXPECT_THAT(found_in_stocky("idle", turning("right_lower_arm", 80)), ElementsAre("range"));
}

TEST(Verdict, ARootThatLeavesTheGroundOrSpinsAloneIsFound) {
    const auto moving = [](const Vec3& shift, double yaw_a_frame) {
        return [=](Loaded& l, PoseEditor& pose, int f) { move_root_alone(l, pose, shift, yaw_a_frame * f); };
    };
    EXPECT_THAT(found_in_stocky("idle", moving(kUp * 4.0, 0)), ElementsAre("root_lift"));
    EXPECT_THAT(found_in_stocky("idle", moving(kUp * -1.0, 0)), ElementsAre("root_lift"));
    EXPECT_THAT(found_in_stocky("idle", moving(Vec3(0), 3 * kDegree)), ElementsAre("root_spin"));
    const auto together = [](Loaded& l, PoseEditor& pose, int f) {
        pose.turn(l.joint("root"), yaw_rotation(3 * kDegree * f));
        pose.move_to(l.joint("root"), kUp * 4.0);
    };
    EXPECT_THAT(found_in_stocky("idle", together), testing::Not(testing::Contains(testing::StartsWith("root_"))));
}

TEST(Verdict, ATwistJointThatFlipsIsFound) {
    const auto twisting = [](const std::function<double(int)>& degrees) {
        return [=](Loaded& l, PoseEditor& pose, int f) {
            const Vec3 bone = pose.position(l.joint("left_lower_arm")) - pose.position(l.joint("left_upper_arm"));
            pose.turn(l.joint("upperarm_twist_01_l"), rotation_about(glm::normalize(bone), degrees(f) * kDegree));
        };
    };
    EXPECT_THAT(found_in_stocky("idle", twisting([](int f) { return f < 40 ? 80 : -80; })), ElementsAre("twist_flip"));
    EXPECT_THAT(found_in_stocky("idle", twisting([](int f) { return 80 * std::sin(f / 5.0); })), IsEmpty());
}

TEST(Verdict, ClothFarUnderTheFloorIsFoundAndWhatAHandHoldsIsNot) {
    // A strip that stands out level at rest, and hangs down in the clip.
    const auto found = [](const std::string& parent, float length) {
        Loaded tall = sample_clip("tall", "idle");
        Model model = read_model(tall.asset, ModelParts::everything, tall.notes);
        Skeleton& skeleton = tall.asset.skeleton;
        const Quat level = glm::conjugate(orientation(tall.character.rest[tall.joint(parent)].basis));
        const int strip = skeleton.size();
        skeleton.joints.push_back({"Cape", tall.joint(parent), {Vec3(0), level}, false, true});
        Mesh& mesh = model.meshes.emplace_back(Mesh{"Cape", strip, {{-0.1, 0, 0}, {0.1, 0, 0}, {0, 0, -length}}});
        mesh.corners = {0, 1, 2};
        mesh.triangle_materials = {-1};
        tall.asset.imported = std::make_shared<Model>(std::move(model));
        tall.asset.gltf.reset();
        tall.asset.clips[0].tracks.emplace_back();
        PoseEditor pose(skeleton, tall.asset.clips[0]);
        for (int f = 0; f < tall.frames(); ++f) {
            pose.seek(f);
            pose.orient(strip, rotation_about(kLeft, -kPi / 2));
        }
        return kinds_in(verdict_on(load(save(tall.asset))).findings);
    };
    EXPECT_THAT(found("hips", 1.5F), ElementsAre("cloth"));
    EXPECT_THAT(found("hips", 1.0F), IsEmpty());
    EXPECT_THAT(found("left_hand", 1.5F), IsEmpty());
}

TEST(Verdict, OnlyAWholeWordOfANameExcusesAndTheResultSaysSo) {
    Loaded raised = posed_sample("tall", "idle", lifting(0.3));
    // It plainly stands, so it is in no jump and on no chair.
    for (const char* name : {"idle_butterfly", "wheelchair_push", "waterfall", "Jump_Idle", "chair"}) {
        raised.asset.clips[0].name = name;
        EXPECT_THAT(kinds_in(verdict_on(raised).findings), ElementsAre("floating")) << name;
    }
    raised.asset.clips[0].name = "NPCHoverIdle";
    write_scratch("a.glb", read_file(save(raised.asset)));
    const Outcome outcome = run_rigbake("check a.glb");
    EXPECT_EQ(outcome.code, 0);
    EXPECT_THAT(outcome.out, HasSubstr(R"(the word "hover" in the clip's name excuses it)"));
    EXPECT_EQ(Json::parse(run_rigbake("check a.glb --json").out)["files"][0]["clips"][0]["excused"][0]["kind"],
              "floating");
    EXPECT_EQ(aloft_word("fastJump2", false), "jump");

    Loaded open = posed_sample("tall", "idle", [](Loaded& l, PoseEditor& pose, int f) {
        for (const char* joint : {"head", "left_hand", "right_hand"}) turning(joint, 0.2 * f)(l, pose, f);
    });
    open.asset.clips[0].name = "bicycle_sloop";
    EXPECT_THAT(verdict_on(open).findings, IsEmpty());
    open.asset.clips[0].name = "Nod-loop";
    EXPECT_THAT(verdict_on(open).findings.at(0).text, HasSubstr(R"(by the word "loop" in its name)"));
}

TEST(Verdict, AChangeToThePerformanceIsFoundUnlessItWasAskedFor) {
    const Loaded run = sample_clip("tall", "run");
    const Performance source = read_performance(run.character, run.clip());
    const auto changes = [&](const FrameEdit& edit, AskedChanges asked = {}) {
        Loaded baked = posed_sample("tall", "run", edit);
        Clip& clip = baked.asset.clips[0];
        for (int f = 0; f < clip.frames; ++f) clip.source_time.values.push_back(static_cast<float>(clip.time(f)));
        return kinds_in(verdict_on(baked, {.source = &source, .asked = asked}).changes);
    };
    EXPECT_THAT(changes(turning("hips", 130, kUp)), IsEmpty());
    EXPECT_THAT(changes(turning("Spine", 15)), IsEmpty());
    EXPECT_THAT(changes(turning("Spine", 65)), ElementsAre("lean", "limb"));
    EXPECT_THAT(changes(turning("left_upper_arm", 70)), ElementsAre("limb"));
    EXPECT_THAT(changes(turning("right_lower_leg", 40)), ElementsAre("knee"));
    EXPECT_THAT(
        changes([](Loaded& l, PoseEditor& pose, int f) { turning("left_upper_arm", f == 9 ? 40 : 0)(l, pose, f); }),
        ElementsAre("snap"));
    AskedChanges arm;
    arm.lines.set(kLeftArm).set(kLeftArm + 1);
    EXPECT_THAT(changes(turning("left_upper_arm", 70), arm), IsEmpty());
    EXPECT_THAT(changes(turning("right_upper_arm", 70), arm), ElementsAre("limb"));
}

TEST(Verdict, ThePerformanceIsFollowedThroughCutsMirrorsAndChangesOfSpeed) {
    write_scratch("stocky.glb", read_file(sample("stocky")));
    write_scratch("c.json", R"({"layers": [
        {"type": "effector", "joint": "left_hand", "position": [0.3, 1.6, 0.1], "space": "character"},
        {"type": "mirror", "name": "{clip}_m"}, {"type": "retime", "speed": 1.7},
        {"type": "trim", "start": 0.1, "end": 0.4}, {"type": "root_motion", "mode": "in_place"}]})");
    ASSERT_EQ(run_rigbake("bake tall.glb --target stocky.glb -c c.json -o a.glb --report r.json").code, 0);
    const Json clips = scratch_json("r.json")["files"][0]["clips"];
    ASSERT_EQ(clips.size(), 6U);
    for (const Json& clip : clips) {
        const Json& changes = clip.at("quality").at("change");
        EXPECT_EQ(changes.size(), 4U) << clip["name"];
        for (const Json& degrees : changes) EXPECT_LT(degrees.get<double>(), 5) << clip["name"] << changes;
    }
}

TEST(Strict, FailsOnWhatAnAnimatorWouldSendBack) {
    write_scratch("stocky.glb", read_file(sample("stocky")));
    const auto expect_sent_back = [](const std::string& inputs, const std::string& config, const std::string& kind) {
        write_scratch("c.json", config);
        expect_refusal("bake " + inputs + " -c c.json -o a.glb --strict", 1, "added " + kind);
    };
    expect_sent_back("tall.glb --clip idle", R"({"layers": [{"type": "effector", "joint": "left_hand",
                     "rotation": {"axis": [1, 0, 0], "degrees": 158}}]})",
                     "range");

    const auto raise_root = [](Loaded& l, PoseEditor& pose, int /*f*/) { move_root_alone(l, pose, kUp * 4.0, 0); };
    write_scratch("up.glb", read_file(posed_sample("stocky", "idle", raise_root).asset.path));
    expect_sent_back("stocky.glb --clip idle",
                     R"({"layers": [{"type": "pose", "file": "up.glb", "joints": ["root"]}]})", "root_lift");

    write_scratch("down.glb", read_file(posed_sample("stocky", "idle", lifting(-0.8)).asset.path));
    expect_sent_back("stocky.glb --clip idle",
                     R"({"layers": [{"type": "pose", "file": "down.glb", "joints": ["hips"]}]})", "penetration");

    // A target that is buried even at rest takes its ground down with it, but not its root.
    Loaded buried = load(sample("stocky"));
    buried.asset.skeleton.joints[buried.joint("hips")].rest.translation -=
        glm::inverse(buried.character.rest[buried.joint("root")].basis) * kUp * 0.8;
    buried.asset.clips.clear();
    write_scratch("buried.glb", read_file(save(buried.asset)));
    expect_sent_back("tall.glb --clip walk --target buried.glb", R"({"retarget": {"rig": {"root": "root"}}})",
                     "root_lift");

    // With a reference pose that leans back, an upright run is taken for one that is bent forwards.
    Loaded leaning = load(sample("tall"));
    Quat& spine = leaning.asset.skeleton.joints[leaning.joint("Spine")].rest.rotation;
    spine = rotation_about(kLeft, -55 * kDegree) * spine;
    leaning.asset.clips.clear();
    write_scratch("leaning.glb", read_file(save(leaning.asset)));
    expect_sent_back("tall.glb --clip run --target stocky.glb", R"({"source": {"rest_pose": "leaning.glb"}})", "lean");
}

/// A config whose hand is sent this far past its reach.
std::string reaching_out(double metres, const std::string& more = "") {
    const Loaded idle = sample_clip("tall", "idle");
    const auto at = [&](const char* joint) { return idle.position(joint, 0); };
    const double arm = glm::distance(at("left_upper_arm"), at("left_lower_arm")) +
                       glm::distance(at("left_lower_arm"), at("left_hand"));
    write_scratch("c.json", fmt::format(R"({{"layers": [{{"type": "trim", "end": 0.1}}, {{"type": "effector",
                                        "joint": "left_hand", "position": {}}}]{}}})",
                                        json_vector(at("left_upper_arm") + kLeft * (arm + metres)), more));
    return "bake tall.glb --clip idle -c c.json -o a.glb --strict";
}

TEST(Strict, PassesASmallMissAndOneThatTheConfigWaives) {
    const Outcome slight = run_rigbake(reaching_out(0.013) + " --report r.json");
    EXPECT_EQ(slight.code, 0) << slight.err;
    EXPECT_EQ(scratch_json("r.json")["files"][0]["clips"][0]["missed_goals"][0]["fails"], false);
    expect_refusal(reaching_out(0.1), 1, "(goal_mm allows 20 here)");
    EXPECT_EQ(run_rigbake(reaching_out(0.1, R"(, "check": {"clips": "idle", "goal_mm": 150})")).code, 0);
    EXPECT_EQ(run_rigbake(reaching_out(0.1, R"(, "check": {"clips": "walk", "goal_mm": 150})")).code, 1);
    const Outcome waived = run_rigbake(reaching_out(0.1, R"(, "check": {"goal_mm": null})"));
    EXPECT_EQ(waived.code, 0);
    EXPECT_THAT(waived.err, testing::Not(HasSubstr("warning")));
}

TEST(Strict, ABaselineAcceptsKnownFaultsAndMissesUntilTheyGrow) {
    ASSERT_EQ(run_rigbake(reaching_out(0.1) + " --report base.json").code, 1);
    for (const char* flag : {"", " --force"})
        EXPECT_EQ(run_rigbake(reaching_out(0.1) + " --baseline base.json" + flag).code, 0) << flag;
    EXPECT_EQ(run_rigbake(reaching_out(0.05) + " --baseline base.json").code, 0);
    expect_refusal(reaching_out(0.2) + " --baseline base.json", 1, "in the baseline");
    EXPECT_EQ(run_rigbake(reaching_out(0.2) + " --baseline base.json --report base.json").code, 2);

    write_scratch("sink.json",
                  R"({"layers": [{"type": "effector", "joint": "left_foot", "offset": [0, -0.1, 0], "pull": 1}]})");
    const std::string sink = "bake tall.glb --clip idle -c sink.json -o b.glb --strict";
    expect_refusal(sink + " --baseline base.json --report sunk.json", 1, "added penetration");
    EXPECT_EQ(run_rigbake(sink + " --baseline sunk.json").code, 0);
    const std::string released = shell_word(path_text(source_file("tests/release/json/report.json")));
    expect_refusal(sink + " --baseline " + released, 1, "added penetration");
    ASSERT_EQ(shell("rigbake check tall.glb --json > check.json").code, 0);
    expect_refusal(sink + " --baseline check.json", 2, "check.json: it is no report of bake");
    expect_refusal(sink + " --baseline none.json", 2, "none.json: there is no such baseline");
}

TEST(Strict, AMissIsGivenAtItsTimeInTheFinishedClip) {
    const auto misses = [](const std::string& after) {
        const std::string reach = R"({"type": "effector", "joint": "left_hand", "offset": {"keys": [
            {"time": 1.5, "value": [0, 0, 0]}, {"time": 2, "value": [2, 0, 0]}, {"time": 2.5, "value": [0, 0, 0]}]}}, )";
        return bake_layers(sample_clip("tall", "idle"), reach + after).result;
    };
    const FileResult cut = misses(R"({"type": "trim", "start": 1}, {"type": "retime", "speed": 2})");
    EXPECT_NEAR(cut.clips.at(0).misses.at(0).time, 0.5, 0.02);
    EXPECT_THAT(all_notes(cut.notes), HasSubstr("mm at 0.50 s"));
    const FileResult parts =
        misses(R"({"type": "trim", "ranges": [{"name": "a", "end": 1}, {"name": "b", "start": 1}]})");
    EXPECT_THAT(parts.clips.at(0).misses, IsEmpty());
    EXPECT_EQ(parts.clips.at(1).misses.size(), 1U);
}

TEST(Strict, NobodyIsToldToAddAFootRollThatIsThere) {
    const Loaded walk = sample_clip("tall", "walk");
    const std::string smooth = R"({"type": "smooth", "cutoff_hz": 1})";
    EXPECT_THAT(all_notes(bake_layers(walk, smooth).result.notes), HasSubstr("put foot_roll after it"));
    EXPECT_THAT(all_notes(bake_layers(walk, smooth + R"(, {"type": "foot_roll"})").result.notes),
                testing::Not(HasSubstr("put foot_roll after it")));
}

TEST(Verdict, AReportHasTheFindingsOfCheckOnItsOutput) {
    write_scratch("in/a.glb", read_file(posed_sample("tall", "walk", [](Loaded& l, PoseEditor& pose, int f) {
                                            turning("left_lower_arm", f == 30 ? 40 : 0)(l, pose, f);
                                            turning("head", 0.2 * f)(l, pose, f);
                                            turning("left_foot", 25)(l, pose, f);
                                        }).asset.path));
    write_scratch("stocky.glb", read_file(sample("stocky")));
    for (const std::string output :
         {"", R"("meshes": false)", R"("format": "bvh")", R"("format": "fbx", "tolerance_mm": 5)",
          R"("clip_name": "stroll")", R"("engine": "unreal")"}) {
        write_scratch("c.json", R"({"layers": [{"type": "foot_roll", "weight": 0.3}], "output": {)" + output + "}}");
        const Outcome outcome = shell(
            "rm -rf out; rigbake bake in --target stocky.glb -c c.json -o out --report r.json; "
            "rigbake check out -c c.json --json");
        const Json checked = Json::parse(outcome.out)["files"][0]["clips"][0];
        const Json reported = scratch_json("r.json")["files"][0]["clips"][0];
        EXPECT_GE(checked["findings"].size(), 1U) << output;
        ASSERT_EQ(reported["findings"].size(), checked["findings"].size()) << output;
        for (std::size_t i = 0; i < checked["findings"].size(); ++i)
            EXPECT_EQ(reported["findings"][i]["text"], checked["findings"][i]["text"]) << output;
    }
}

TEST(Strict, PassesAnInPlaceRunOnTheSlopeThatEitherLayerGives) {
    for (const char* layers :
         {R"({"type": "foot_roll", "ground": {"normal": [0, 1, -0.25]}})",
          R"({"type": "body_contact", "ground": {"normal": [0, 1, 0.25]}}, {"type": "foot_roll"})"}) {
        write_scratch("c.json", fmt::format(R"({{"layers": [{}]}})", layers));
        const Outcome outcome = run_rigbake("bake tall.glb --clip run -c c.json -o a.glb --strict");
        EXPECT_EQ(outcome.code, 0) << outcome.err;
    }
}

TEST(Warnings, EachIsGivenOnceARun) {
    ASSERT_EQ(run_rigbake("bake tall.glb --clip run -o hero.gltf").code, 0);
    Json hero = scratch_json("hero.gltf");
    hero["images"] = {{{"uri", "skin.png"}}};
    write_scratch("hero.gltf", hero.dump());
    write_scratch("c.json", R"({"layers": [{"type": "trim", "end": 9}]})");
    shell("mkdir in; for name in a b c d e; do cp tall.glb in/$name.glb; done");
    for (const char* run : {"baked", "cached"}) {
        const std::string said = run_rigbake("bake in --clip run --target hero.gltf -c c.json -o out").err;
        EXPECT_EQ(times_said(said, "skin.png"), 1) << run << said;
        EXPECT_EQ(times_said(said, "before the trim does"), 1) << run << said;
        EXPECT_THAT(said, HasSubstr("warning: in/a.glb, in/b.glb, in/c.glb and 2 more: clip"));
    }
    write_scratch("c.json", R"({"layers": [{"type": "effector", "joint": "nose"}]})");
    EXPECT_EQ(times_said(run_rigbake("bake in --target hero.gltf -c c.json -o out").err, "no joint \"nose\""), 1);
}

TEST(Warnings, ARefusalOfAClipNamesItsFileAndNotTheTarget) {
    write_scratch("stocky.glb", read_file(sample("stocky")));
    const std::string command = "bake tall.glb --target stocky.glb ";
    write_scratch("c.json", R"({"layers": [{"type": "trim", "start": 9}]})");
    expect_refusal(command + "-c c.json -o a.glb", 2, "of tall.glb has nothing");
    write_scratch("c.json", R"({"layers": [{"type": "warp", "speed_m_s": 90}]})");
    expect_refusal(command + "-c c.json -o a.glb", 3, "error: tall.glb: clip");
    expect_refusal(command + "-o a.bvh", 3, "error: tall.glb: BVH holds one clip");
}

}  // namespace
}  // namespace rigbake
