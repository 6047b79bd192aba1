// `output.engine`, `whole_frames` and `events`, and `--strict`.

#include "cli/program.hpp"
#include "rigbake/bake/names.hpp"
#include "rigbake/base/escape.hpp"
#include "rigbake/io/gltf/document.hpp"

namespace rigbake {
namespace {

using testing::ElementsAre;

std::string files_in(const std::string& folder) {
    return shell("LC_ALL=C ls " + folder + " | tr '\\n' ' '").out;
}

std::vector<std::string> clip_names(const Loaded& loaded) {
    std::vector<std::string> names;
    for (const Clip& clip : loaded.asset.clips) names.push_back(clip.name);
    return names;
}

void write_mixamo_walk(const std::string& file) {
    write_scratch(
        file,
        read_file(sample_clip("tall", "walk", [](Loaded& l) { l.asset.clips[0].name = "mixamo.com"; }).asset.path));
}

TEST(Engine, AMotionIsItsFileAndWhatItsClipAdds) {
    EXPECT_EQ(fill_name("A_{motion}", {"walking", "Armature|mixamo.com|Layer0"}), "A_walking");
    EXPECT_EQ(fill_name("A_{motion}", {"01_01_jumps", "01_01|01_01"}), "A_01_01_jumps");
    EXPECT_EQ(fill_name("A_{motion}", {"runner", "run"}), "A_runner_run");
    EXPECT_EQ(fill_name("{model}@{motion}", {"library", "Armature|Roll", "hero", false}), "hero@library_Roll");
}

TEST(Engine, EachGetsItsFormatAndNamesUnlessAKeySaysOtherwise) {
    write_mixamo_walk("in/slow walk.glb");
    const auto files_for = [](const std::string& output, const std::string& flags) {
        write_scratch("c.json", R"({"layers": [], "output": {)" + output + "}}");
        EXPECT_EQ(shell("rm -rf out; rigbake bake -c c.json " + flags).code, 0) << output;
        return files_in("out");
    };
    EXPECT_EQ(files_for(R"("engine": "unreal")", "in -o out"), "A_slow_walk.fbx ");
    EXPECT_EQ(files_for(R"("engine": "unreal")", "tall.glb -o out/all.fbx"), "all.fbx ");
    EXPECT_EQ(files_for(R"("engine": "unity")", "in -o out --target tall.glb"), "tall@slow walk.fbx ");
    EXPECT_EQ(files_for(R"("engine": "unity")", "tall.glb -o out --clip run"), "tall@run.fbx ");
    EXPECT_EQ(files_for(R"("engine": "unity", "split_clips": false, "format": "glb", "fps": 60)", "in -o out"),
              "slow walk.glb ");
    EXPECT_EQ(load(scratch("out/slow walk.glb")).clip().fps, 60);
    EXPECT_EQ(files_for(R"("engine": "godot")", "in -o out"), "slow walk.glb ");
    EXPECT_THAT(clip_names(load(scratch("out/slow walk.glb"))), ElementsAre("slow walk-loop"));
}

TEST(Engine, GodotLoopsOnlyWhatTheAnimatorMarkedIfAnyIs) {
    Loaded tall = load(sample("tall"));
    tall.asset.clips = {tall.clip("walk"), tall.clip("run")};
    tall.asset.clips[0].name = "Walk_Loop";
    tall.asset.clips[1].name = "a:b/c";
    EXPECT_THAT(clip_names(bake(save(tall.asset), R"({"output": {"engine": "godot"}})")),
                ElementsAre("Walk_Loop", "a_b_c"));
}

TEST(Engine, ARootIsAddedAboveHipsThatHaveNone) {
    Loaded bare = sample_clip("tall", "walk");
    const int hips = bare.joint("hips");
    Skeleton& skeleton = bare.asset.skeleton;
    skeleton.joints[hips].parent = kNoJoint;
    const std::string name = skeleton[hips].name;
    const Baked baked = bake(save(bare.asset, false), R"({"output": {"root_name": "base"}})", ".fbx");
    const Skeleton& written = baked.asset.skeleton;
    ASSERT_NE(find_joint(written, name), kNoJoint);
    EXPECT_EQ(written[find_joint(written, name)].parent, find_joint(written, "base"));
}

TEST(Engine, WholeFramesKeepsALoopClosedAndAnyOtherClipsTiming) {
    const Loaded walk = sample_clip("tall", "walk");
    const Baked loop = bake(walk.asset.path, R"({"output": {"whole_frames": true, "fps": 25}})", ".fbx");
    EXPECT_NEAR(loop.clip().duration, 53 / 25.0, 1e-6);
    EXPECT_TRUE(read_timeline(loop.character, loop.clip()).cycle);

    const Loaded odd =
        sample_clip("tall", "walk", [](Loaded& l) { l.asset.clips[0] = resample(slice(l.clip(), 0, 20), 85 / 3.0); });
    const Baked whole = bake(odd.asset.path, R"({"output": {"whole_frames": true}})", ".fbx");
    EXPECT_EQ(whole.clip().fps, 30);
    const Baked cut = bake(odd.asset.path, R"({"output": {"whole_frames": true, "fps": 10}})", ".fbx");
    EXPECT_NEAR(cut.clip().duration, 0.7, 1e-6);
    EXPECT_LT(glm::distance(cut.position("hips", 5), walk.position("hips", 15)), 2 * kMm);
    EXPECT_LT(glm::distance(cut.position("left_hand", 7), walk.position("left_hand", 19)), kMm);
}

TEST(Engine, EventsHaveTheStepsAndTheSpeedThatAnInPlaceClipImplies) {
    write_scratch("c.json", R"({"output": {"events": true}})");
    ASSERT_EQ(run_rigbake("bake tall.glb --clip run -c c.json -o a.gltf").code, 0);
    const Json extras = scratch_json("a.gltf")["animations"][0]["extras"];
    const Json& curves = extras["curves"];
    EXPECT_NEAR(curves["speed"][10].get<double>(), 3.2, 0.1);
    EXPECT_NEAR(curves["distance"].back().get<double>(), 3.2 * 22 / 30, 0.1);
    ASSERT_GE(extras["footsteps"].size(), 2U);
    for (const Json& step : extras["footsteps"]) {
        const Json& contact = curves[step["foot"].get<std::string>() + "_foot_contact"];
        EXPECT_EQ(contact[std::lround(step["start"].get<double>() * 30)], 1);
        EXPECT_GT(std::count(contact.begin(), contact.end(), 0), 10);
    }
}

TEST(Strict, FailsOnAFaultThatTheBakeAddedAlsoFromTheCache) {
    write_scratch("sink.json",
                  R"({"layers": [{"type": "effector", "joint": "left_foot", "offset": [0, -0.1, 0], "pull": 1}]})");
    const std::string command = "bake tall.glb --clip idle -c sink.json -o sunk.glb";
    const Outcome plain = run_rigbake(command);
    EXPECT_EQ(plain.code, 0);
    EXPECT_THAT(plain.err, HasSubstr("warning: tall.glb: the bake of clip \"idle\" added penetration"));
    expect_refusal(command + " --strict", 1, "added penetration");
    write_scratch("look.json", R"({"layers": [{"type": "aim", "target": {"yaw": 10}}]})");
    EXPECT_EQ(run_rigbake("bake sunk.glb -c look.json -o a.glb --strict").code, 0);
}

TEST(Strict, AClipThatIsTooLongToHoldTwiceIsStillComparedWithItsSource) {
    write_scratch("sink.json",
                  R"({"layers": [{"type": "effector", "joint": "left_foot", "offset": [0, -0.1, 0], "pull": 1}]})");
    write_scratch("slow.json", R"({"layers": [{"type": "retime", "speed": 0.09}]})");
    write_scratch("look.json", R"({"layers": [{"type": "aim", "target": {"yaw": 10}}]})");
    ASSERT_EQ(run_rigbake("bake tall.glb --clip idle -c slow.json -o slow.glb").code, 0);
    expect_refusal("bake slow.glb --fps 1000 -c sink.json -o sunk.glb --strict", 1, "added penetration");
    EXPECT_EQ(run_rigbake("bake sunk.glb --fps 1000 -c look.json -o a.glb --strict").code, 0);
}

TEST(Strict, AWalkOverTerrainIsNoLoopWithAnOpenSeam) {
    const std::string config = shell_word(path_text(source_file("configs/stairs.json")));
    // The second has a root, which stays at the foot of the stairs.
    for (const char* name : {"tall", "stocky"}) {
        const Outcome outcome = run_rigbake(
            fmt::format("bake {} --clip walk -o a.glb --strict -c {}", shell_word(path_text(sample(name))), config));
        EXPECT_EQ(outcome.code, 0) << outcome.err;
    }
}

TEST(Strict, FailsOnAMissedGoalWhichTheReportLists) {
    write_scratch("c.json", R"({"layers": [{"type": "effector", "joint": "left_hand", "position": [3, 1, 0]}]})");
    expect_refusal("bake tall.glb --clip idle -c c.json -o a.glb --strict --report r.json", 1,
                   "a goal is missed in \"idle\"");
    EXPECT_GT(scratch_json("r.json")["files"][0]["clips"][0]["missed_goals"][0]["size"], 1000);
}

/// Each event curve of the file's first clip, by name.
std::map<std::string, std::vector<float>> events_in(const Loaded& loaded) {
    std::map<std::string, std::vector<float>> curves;
    for (const Curve& curve : loaded.clip().curves) {
        EXPECT_TRUE(curves.emplace(curve.name.substr(curve.name.find('.') + 1), curve.components[0].values).second);
    }
    if (loaded.asset.gltf) loaded.asset.gltf->json["animations"][0].at("extras").at("curves").get_to(curves);
    return curves;
}

TEST(Engine, EventsOfAnEarlierBakeFollowTheMotion) {
    const Path walk = sample_clip("tall", "walk").asset.path;
    for (const auto& [extension, engine] : {std::pair{".glb", "godot"}, {".fbx", "unity"}, {".fbx", "unreal"}}) {
        const Baked first =
            bake(walk, fmt::format(R"({{"output": {{"events": true, "engine": "{}"}}}})", engine), extension);
        const double units = engine == std::string("unreal") ? 100 : 1;
        EXPECT_EQ(events_in(bake(first.asset.path, "{}", extension)), events_in(first));
        for (const std::string layer :
             {R"("retime", "speed": 2)", R"("trim", "start": 0.3, "end": 1.5)", R"("mirror")", R"("root_motion")"}) {
            const std::string layers = R"({"layers": [{"type": )" + layer + "}]";
            const auto again = events_in(bake(first.asset.path, layers + "}", extension));
            const auto wanted = events_in(bake(walk, layers + R"(, "output": {"events": true}})", extension));
            ASSERT_EQ(again.size(), 4U) << layer;
            EXPECT_EQ(again.at("left_foot_contact"), wanted.at("left_foot_contact")) << engine << layer;
            EXPECT_NEAR(again.at("speed").front() / units, wanted.at("speed").front(), 0.001) << engine << layer;
            EXPECT_NEAR(again.at("distance").back() / units, wanted.at("distance").back(), 0.001) << engine << layer;
        }
    }
}

TEST(Engine, AVrmAnimationsTravelStaysOnItsHips) {
    for (const auto& [clip, mode] : {std::pair{"walk", "extract"}, {"run", "from_feet"}}) {
        const Baked source = bake(sample_clip("tall", clip).asset.path, "{}", ".vrma");
        const std::string config = fmt::format(R"({{"layers": [{{"type": "root_motion", "mode": "{}"}}]}})", mode);
        const Baked played = bake(source.asset.path, config, ".vrma");
        const Baked wanted = bake(source.asset.path, config, ".glb");
        const int last = played.frames() - 1;
        EXPECT_TRUE(played.clip().tracks[played.joint("root")].empty());
        EXPECT_GT(played.position("hips", last).z - played.position("hips", 0).z, 1.8);
        EXPECT_LT(glm::distance(played.position("head", last), wanted.position("head", last)), 0.01 * kMm);
    }
}

TEST(Engine, GodotsClipsStartAtZero) {
    const Loaded late = sample_clip("tall", "walk", [](Loaded& l) { l.asset.clips[0].start = 1 / 30.0; });
    ASSERT_GT(late.clip().start, 0.03);
    const Baked baked = bake(late.asset.path, R"({"output": {"engine": "godot"}})");
    EXPECT_EQ(baked.clip().start, 0);
    EXPECT_EQ(baked.frames(), late.frames());
}

TEST(Engine, GodotLoopsAClipWhateverItIsMergedWith) {
    const std::string walk = read_file(sample_clip("tall", "walk").asset.path);
    for (const char* name : {"in/a,b.glb", "in/c.glb", "in/deep/c.glb"}) write_scratch(name, walk);
    write_scratch("c.json", R"({"layers": [], "retarget": {"merge": true}, "output": {"engine": "godot"}})");
    ASSERT_EQ(run_rigbake("bake in --target tall.glb -c c.json -o all.glb").code, 0);
    EXPECT_THAT(clip_names(load(scratch("all.glb"))), ElementsAre("a_b-loop", "c-loop", "c_2-loop"));
}

TEST(Engine, GodotLoopsARunThatEasesAtItsSeamOrStopsAFrameShort) {
    Loaded tall = load(sample("tall"));
    const Clip run = tall.clip("run");
    const Clip eased = resample(run, 30, run.duration, [&](double time) {
        return run.duration * (1 - std::cos(kPi * time / run.duration)) / 2;
    });
    tall.asset.clips = {eased, slice(run, 0, run.frames - 1), eased, slice(run, 0, run.frames / 2)};
    const std::array names{"Running_A", "slowJog", "Drunk_Punch", "Run_Stop"};
    for (std::size_t i = 0; i < names.size(); ++i) tall.asset.clips[i].name = names[i];
    EXPECT_THAT(clip_names(bake(save(tall.asset), R"({"output": {"engine": "godot"}})")),
                ElementsAre("Running_A-loop", "slowJog-loop", "Drunk_Punch", "Run_Stop"));
}

/// The tall sample's walk, under a still group that is turned and scaled as Blender's "Armature" may be.
Loaded walk_in_group() {
    return sample_clip("tall", "walk", [](Loaded& l) {
        Asset& asset = l.asset;
        asset.imported = std::make_shared<Model>(read_model(asset, ModelParts::everything, l.notes));
        asset.gltf.reset();
        const int hips = l.joint("hips");
        add_joint_above(asset, hips, "Armature");
        asset.skeleton.joints[hips].is_bone = false;
        asset.skeleton.joints[hips].rest = {Vec3(0), yaw_rotation(0.5), Vec3(1.25)};
    });
}

TEST(Engine, UnrealKeepsTheNameOfARootThatIsThere) {
    const Loaded named =
        sample_clip("stocky", "walk", [](Loaded& l) { l.asset.skeleton.joints[l.joint("root")].name = "Base"; });
    const Baked kept = bake(named.asset.path, R"({"output": {"engine": "unreal"}})", ".fbx");
    EXPECT_EQ(kept.asset.skeleton[kept.character.rig.root].name, "Base");
    const Baked asked = bake(named.asset.path, R"({"output": {"engine": "unreal", "root_name": "root"}})", ".fbx");
    EXPECT_EQ(asked.asset.skeleton[asked.character.rig.root].name, "root");
}

TEST(Engine, UnrealsFirstBoneIsTheOneThatTravels) {
    const Loaded grouped = walk_in_group();
    for (const Path& file :
         {grouped.asset.path, bake(grouped.asset.path, R"({"output": {"fbx_up": "z"}})", ".fbx").asset.path}) {
        const Baked baked =
            bake(file, R"({"layers": [{"type": "root_motion"}], "output": {"engine": "unreal"}})", ".fbx");
        EXPECT_EQ(joints_between(baked.asset.skeleton, kNoJoint, baked.joint("hips")),
                  std::vector{baked.joint("root")});
        EXPECT_GT(glm::distance(baked.position("root", baked.frames() - 1), baked.position("root", 0)), 2);
        EXPECT_LT(worst_distance(grouped, baked), 0.01 * kMm) << file;
        EXPECT_NEAR(baked.character.height, grouped.character.height, 0.01 * kMm);
    }
}

TEST(Engine, AClipsOwnFileHasMeshesOnlyForItsMorphs) {
    Loaded tall = load(sample("tall"));
    Model model = read_model(tall.asset, ModelParts::everything, tall.notes);
    Mesh& mesh = model.meshes[0];
    mesh.morphs = {{"puff", 0, std::vector(mesh.positions.size(), Vec3f(0, 0.01, 0))}};
    tall.asset.clips = {tall.clip("walk"), tall.clip("run")};
    tall.asset.clips[1].curves = {{mesh.joint, "puff", "", {{{0.5F}}}}};
    tall.asset.imported = std::make_shared<Model>(model);
    tall.asset.gltf.reset();
    write_scratch("a.glb", read_file(save(tall.asset)));
    write_scratch("c.json", R"({"output": {"engine": "unreal"}})");
    ASSERT_EQ(run_rigbake("bake a.glb -c c.json -o out").code, 0);
    EXPECT_TRUE(load(scratch("out/A_a_walk.fbx")).character.skin->meshes.empty());
    EXPECT_EQ(load(scratch("out/A_a_run.fbx")).clip().curves.size(), 1U);
}

TEST(Engine, AHeroBakedAloneGainsTheRootOfItsClips) {
    Loaded hero = walk_in_group();
    hero.asset.clips.clear();
    write_scratch("hero.glb", read_file(save(hero.asset)));
    const auto bones_of = [](const Loaded& loaded) {
        std::map<std::string, std::string> parents;
        for (const Joint& joint : loaded.asset.skeleton.joints) {
            if (joint.is_bone)
                parents[joint.name] = joint.parent == kNoJoint ? "" : loaded.asset.skeleton[joint.parent].name;
        }
        return parents;
    };
    for (const std::string engine : {"unreal", "unity"}) {
        write_scratch(
            "c.json",
            R"({"layers": [{"type": "root_motion"}], "output": {"file_name": "{clip}", "engine": ")" + engine + "\"}}");
        EXPECT_THAT(run_rigbake("bake tall.glb --clip walk --target hero.glb -c c.json -o " + engine).err,
                    HasSubstr("bake hero.glb itself"));
        for (const std::string flags : {"-o model/hero.fbx", "-o model", "--target hero.glb -o model"}) {
            const Outcome outcome = shell("rm -rf model; rigbake bake hero.glb -c c.json " + flags);
            ASSERT_EQ(outcome.code, 0) << outcome.err;
            EXPECT_THAT(outcome.err, testing::Not(HasSubstr("warning")));
            const Loaded model = load(scratch("model/hero.fbx"));
            EXPECT_TRUE(bones_of(model).contains("root"));
            EXPECT_EQ(bones_of(model), bones_of(load(scratch(engine + "/walk.fbx"))));
            EXPECT_FALSE(model.character.skin->meshes.empty());
        }
    }
}

}  // namespace
}  // namespace rigbake
