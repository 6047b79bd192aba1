#include "rigbake/base/text.hpp"
#include "support.hpp"

namespace rigbake {
namespace {

/// A stick figure in centimetres, 220 from toe to crown. The chest has position channels; `up` places a height.
std::string stick_figure(const std::function<std::string(int)>& up, int chest_channel) {
    return fmt::format(R"(HIERARCHY
ROOT hips
{{
    OFFSET 0 0 0
    CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
    JOINT leg
    {{
        OFFSET {0}
        CHANNELS 3 Zrotation Xrotation Yrotation
        End Site
        {{
            OFFSET {0}
        }}
    }}
    JOINT chest
    {{
        OFFSET {1}
        CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
        End Site
        {{
            OFFSET {1}
        }}
    }}
}}
MOTION
Frames: 2
Frame Time: 0.008333
{2} 0 0 0 0 0 0 {3} 0 0 0
{2} 0 0 0 0 0 0 {3} 90 90 0
)",
                       up(-50), up(60), up(100), up(chest_channel));
}

std::string y_up(int height) {
    return fmt::format("0 {} 0", height);
}

TEST(Bvh, InfersUnitUpAxisAndWhatPositionsMean) {
    const auto z_up = [](int height) { return fmt::format("0 0 {}", height); };
    for (const std::string& text :
         {stick_figure(y_up, 60), stick_figure(y_up, 0), replace_all(stick_figure(z_up, 60), "\n", "\r\n")}) {
        for (const char* extension : {".glb", ".fbx"}) {
            const Baked baked = bake(write_scratch("stick.bvh", text), "{}", extension);
            EXPECT_EQ(baked.clip().name, "stick");
            EXPECT_EQ(baked.clip().fps, 120);
            EXPECT_LT(glm::distance(baked.position("chest", 0), Vec3(0, 1.6, 0)), 1e-6);
            EXPECT_THAT(all_notes(baked.result.notes), HasSubstr("a unit of 0.01 m"));
            EXPECT_TRUE(std::none_of(baked.asset.skeleton.joints.begin(), baked.asset.skeleton.joints.end(),
                                     [](const Joint& j) { return j.has_mesh; }));
        }
    }
}

TEST(Bvh, AppliesRotationsInChannelOrderAndObeysTheConfig) {
    const Path file = write_scratch("stick.bvh", stick_figure(y_up, 60));
    EXPECT_LT(glm::distance(load(file).world("chest", 1).basis * kUp, kForward), 1e-6);
    const Baked baked = bake(file, R"({"source": {"unit": "mm", "up": "z", "bvh_positions": "add"}})");
    EXPECT_LT(glm::distance(baked.position("chest", 0), Vec3(0, 0, -0.22)), 1e-6);
}

TEST(Bvh, DoesWithoutTheWordMotion) {
    EXPECT_EQ(load(write_scratch("stick.bvh", replace_all(stick_figure(y_up, 60), "MOTION", ""))).frames(), 2);
}

TEST(Bvh, RefusesMoreFramesThanItHolds) {
    const Path file =
        write_scratch("stick.bvh", replace_all(stick_figure(y_up, 60), "Frames: 2", "Frames: 2000000000"));
    EXPECT_THAT(try_bake(file, "{}", scratch("out.glb")).error, HasSubstr("truncated"));
}

/// A root and a child one unit along X, read as metres with +Y up.
Baked bake_pair(const std::string& root_channels, const std::string& motion, const std::string& child = "tip") {
    const std::string text = fmt::format(
        "hierarchy\nRoot hips {{ offset 0 2 0 channels {}\njoint {}\n{{ OFFSET 1 0 0 CHANNELS 0 end site {{ OFFSET 1 0 "
        "0 }} }} }}\nMotion\n{}",
        root_channels, child, motion);
    return bake(write_scratch("pair.bvh", text), R"({"source": {"unit": "m", "up": "y", "bvh_positions": "replace"}})");
}

TEST(Bvh, TakesAnyChannelsNamesAndCase) {
    const Baked baked =
        bake_pair("3 Xscale zROTATION Zposition", "Frames:2\rFrame Time:.1\r1 0 0\r+3 90 5e0\r\x1A", "Bip01 L:Arm");
    EXPECT_LT(glm::distance(baked.position("Bip01 L:Arm", baked.frames() - 1), Vec3(0, 5, 5)), 1e-5);
    const Baked repeated = bake_pair("1 Xposition", "Frames: 1\nFrame Time: 0.1\n4", "hips");
    EXPECT_LT(glm::distance(repeated.position("EndSite_hips", 0), Vec3(6, 2, 0)), 1e-5);
}

TEST(Bvh, ReadsEveryFormOfNumberExactly) {
    for (const char* number : {"0.1", "-12.345678", "7", "7.", ".5", "-.5", "1e-3", "2.5E2", "0.000000000000001",
                               "123456.789012345", "1.00000005960464477539062500001", "00000000000000000003"}) {
        const Baked baked = bake_pair("1 Xposition", fmt::format("Frames: 1\nFrame Time: 0.1\n{}", number));
        EXPECT_EQ(baked.clip().tracks[0].translation.at(0).x, static_cast<float>(std::stod(number))) << number;
    }
    for (const char* number : {"-", ".", "1.2.3", "1-2", "1e", "--1"}) {
        const Path file =
            write_scratch("stick.bvh", replace_all(stick_figure(y_up, 60), "90 90", fmt::format("90 {}", number)));
        EXPECT_THAT(try_bake(file, "{}", scratch("out.glb")).error, HasSubstr("a finite number")) << number;
    }
}

TEST(Bvh, SnapsARoundedFrameTime) {
    for (const auto& [time, fps] : {std::pair{"0.0083", 120.0},
                                    {"0.0166", 60.0},
                                    {"0.033", 30.0},
                                    {"0.04", 25.0},
                                    {"0.008", 125.0},
                                    {"0.033367", 30 / 1.001},
                                    {"0.0417", 24.0}}) {
        const Path file = write_scratch("stick.bvh", replace_all(stick_figure(y_up, 60), "0.008333", time));
        EXPECT_NEAR(load(file).clip().fps, fps, 1e-9) << time;
    }
}

TEST(Bvh, AWrongRowOrCountGetsItsLine) {
    const auto run = [](const std::string& from, const std::string& to) {
        return try_bake(write_scratch("stick.bvh", replace_all(stick_figure(y_up, 60), from, to)), "{}",
                        scratch("out.glb"));
    };
    EXPECT_THAT(run("90 90 0", "90 90 0 1").error, HasSubstr("line 29: this row has 16 numbers"));
    // One too few and then one too many make the right total.
    EXPECT_THAT(run(" 0\n0 100", "\n0 0 100").error, HasSubstr("line 28: this row has 14 numbers"));
    EXPECT_THAT(run("90 90", "90 nan").error, HasSubstr("line 29: \"nan\""));
    EXPECT_THAT(all_notes(run("Frames: 2", "Frames: 1").notes), HasSubstr("line 26: it promises 1 frames and has 2"));
    EXPECT_EQ(run("0 60 0 ", "0 60 0\n").error, "");
}

TEST(Bvh, AnOffsetMayBeAListInBrackets) {
    const auto with_offset = [](const std::string& offset) {
        return write_scratch("list.bvh",
                             "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 1 Xrotation\nEnd Site\n{\nOFFSET " + offset +
                                 "\n}\n}\nMOTION\nFrames: 1\nFrame Time: 0.1\n0\n");
    };
    const Vec3 plain = load(with_offset("1 -2.5 3")).asset.skeleton.joints.back().rest.translation;
    for (const char* list : {"[1, -2.5, 3]", "[ 1.  -2.5  3. ]"})
        EXPECT_EQ(load(with_offset(list)).asset.skeleton.joints.back().rest.translation, plain) << list;
    for (const char* bad : {"[1, 2, 3", "[1, 2, 3, 4]", "1,5 2 3"})
        EXPECT_THAT(try_bake(with_offset(bad), "{}", scratch("out.glb")).error, HasSubstr(" belongs; mend it")) << bad;
}

TEST(Bvh, WrittenJointsKeepTheirPlaces) {
    const Loaded walk = sample_clip("tall", "walk");
    Notes notes;
    const std::vector<OutputFile> files =
        encode_asset(walk.asset, walk.asset.clips, scratch("walk.bvh"), {.format = Format::bvh}, notes);
    write_files(files);
    const Loaded read = load(files[0].path);
    ASSERT_EQ(read.frames(), walk.frames());
    for (const char* role : {"hips", "head", "left_hand", "right_toes"}) {
        for (int frame = 0; frame < walk.frames(); frame += 7)
            EXPECT_LT(glm::distance(read.position(role, frame), walk.position(role, frame)), 0.01 * kMm) << role;
    }
    EXPECT_THROW(
        std::ignore = encode_asset(walk.asset, {walk.clip(), walk.clip()}, "two.bvh", {.format = Format::bvh}, notes),
        FileError);
}

TEST(Bvh, ItsOwnFileIsReadAsWrittenWhateverItsSizeAndStance) {
    for (const double size : {0.2, 1.0, 7.0}) {
        for (const double lean : {0.0, kPi / 2}) {
            const Loaded odd = sample_clip("stocky", "walk", [&](Loaded& l) {
                const int top = l.character.rig.root;
                l.asset.clips[0].tracks[top] = {};
                l.asset.skeleton.joints[top].rest = {Vec3(0), rotation_about(kLeft, lean), Vec3(size)};
            });
            const Baked read = bake(odd.asset.path, "{}", ".bvh");
            const Skeleton& skeleton = read.asset.skeleton;
            EXPECT_EQ(skeleton[read.joint("pelvis")].parent, read.joint("root"));
            for (const char* joint : {"pelvis", "head", "foot_l"}) {
                EXPECT_LT(glm::distance(read.position(joint, 20), odd.position(joint, 20)), 0.01 * kMm) << size << lean;
                const auto from_root = [&](const Loaded& l) {
                    const std::vector<Affine> rest = rest_world(l.asset.skeleton);
                    return rest[l.joint(joint)].position - rest[l.joint("root")].position;
                };
                EXPECT_LT(glm::distance(from_root(read), from_root(odd)), 0.01 * kMm) << size << lean;
            }
        }
    }
}

}  // namespace
}  // namespace rigbake
