#include "rigbake/base/text.hpp"
#include "support.hpp"

namespace rigbake {
namespace {

Config parse(const std::string& text) {
    return load_config(write_scratch("hero.json", text));
}

std::string error_of(const std::string& text) {
    try {
        return try_bake(sample("stocky"), text, scratch("out.glb")).error;
    } catch (const UsageError& error) {
        return error.what();
    }
}

std::string layer_error(const std::string& layer) {
    return error_of(R"({"layers": [{"type": "foot_roll"}, )" + layer + "]}");
}

TEST(Config, ReadsFilesAsPeopleSaveThem) {
    write_scratch("new/tpose.glb", "");
    const std::string text =
        "// A \"comment\", with a comma\n{ /* and\nanother */\n\"source\": {\"rest_pose\": \".\\new\\tpose.glb\",},\n"
        "\"layers\": [{\"type\": \"foot_roll\", \"clips\": \"a//b,]\"}, // last\n],\n}\n";
    std::string little = "\xFF\xFE";
    std::string big = "\xFE\xFF";
    for (const char c : replace_all(text, "\n", "\r\n")) {
        little += {c, '\0'};
        big += {'\0', c};
    }
    for (const std::string& bytes :
         {text, "\xEF\xBB\xBF" + text, little, big, little.substr(2), replace_all(text, "\\", "\\\\")}) {
        const Config config = parse(bytes);
        EXPECT_TRUE(is_same_file(config.source.rest_pose.value_or(""), scratch("new/tpose.glb")));
        ASSERT_EQ(config.layers.size(), 1U);
        EXPECT_EQ(config.layers[0].clips, std::vector<std::string>{"a//b,]"});
    }
}

TEST(Config, ErrorsNameTheFileThePointerAndTheMend) {
    EXPECT_THAT(layer_error(R"({"type": "aim", "wieght": 1})"),
                HasSubstr(R"(config.json: /layers/1/wieght: unknown key "wieght"; did you mean "weight"?)"));
    EXPECT_THAT(layer_error(R"({"type": "footroll"})"),
                HasSubstr(R"(/layers/1/type: unknown value "footroll"; did you mean "foot_roll"?)"));
    EXPECT_THAT(layer_error(R"({"type": "aim", "weight": "1"})"),
                HasSubstr("/layers/1/weight: expected a number without quotes"));
    EXPECT_THAT(layer_error(R"({"type": "aim", "weight": 1.5})"),
                HasSubstr("/layers/1/weight: 1.5 is out of range; use 0 to 1"));
    EXPECT_THAT(layer_error(R"({"type": "aim", "target": {"point": [1, 2]}})"),
                HasSubstr("/layers/1/target/point: expected a list of 3 numbers"));
    EXPECT_THAT(layer_error(R"({"type": "aim", "target": {"point": [1, 2, 3], "yaw": 3}})"),
                HasSubstr("/layers/1/target: give one of"));
    EXPECT_THAT(
        layer_error(R"({"type": "aim", "weight": {"keys": [{"time": 1, "value": 0}, {"time": 1, "value": 1}]}})"),
        HasSubstr("/keys/1/time: this is not later"));
    EXPECT_THAT(layer_error(R"({"type": "effector"})"), HasSubstr("/layers/1/joint: this key is missing"));
    EXPECT_THAT(layer_error(R"({"type": "aim", "limits": {"yaw": [0, 1], "yaw": [0, 2]}})"),
                HasSubstr(R"(/layers/1/limits/yaw: the key "yaw" is repeated)"));
    EXPECT_THAT(error_of("{\n  \"layers\": []\n  \"version\": 1 }"), HasSubstr("config.json: line 3"));
    EXPECT_THAT(error_of(R"({"version": 2})"), HasSubstr("use a newer rigbake"));
    EXPECT_THAT(error_of("[]"), HasSubstr("expected an object"));
}

TEST(Config, MissingJointsAndClipsAreFoundBeforeAnyWork) {
    EXPECT_THAT(layer_error(R"({"type": "aim", "spine": [{"joint": "spine_1"}]})"),
                testing::AllOf(HasSubstr(R"(/layers/1/spine/0/joint: no joint "spine_1" in)"),
                               HasSubstr(R"(stocky.glb; did you mean "spine_01"?)")));
    EXPECT_THAT(layer_error(R"({"type": "effector", "joint": "left_fot"})"), HasSubstr(R"(did you mean "left_foot"?)"));
    EXPECT_THAT(layer_error(R"({"type": "effector", "joint": "left_foot", "pivot": "heal"})"),
                HasSubstr(R"(did you mean "heel"?)"));
    EXPECT_THAT(layer_error(R"({"type": "effector", "joint": "left_hand", "pivot": "heel"})"),
                HasSubstr("is a pivot of a foot"));
    EXPECT_THAT(layer_error(R"({"type": "aim", "poses": [{"clip": "idel", "yaw": 9}]})"),
                HasSubstr(R"(/layers/1/poses/0/clip: no clip "idel")"));
    EXPECT_THAT(error_of(R"({"source": {"rig": {"head": "haed"}}})"), HasSubstr("/source/rig/head: no joint"));
    EXPECT_THAT(error_of(R"({"source": {"rig": {"left_lower_leg": "head"}}})"),
                HasSubstr("/source/rig/left_lower_leg"));
    EXPECT_THAT(error_of(R"({"source": {"rig": {"left_foot": null}}, "layers": [{"type": "foot_roll"}]})"),
                HasSubstr(R"("rig": {"left_foot": "JOINT"})"));
    EXPECT_FALSE(is_file(scratch("out.glb")));
}

TEST(Config, ReportsEveryProblemAtOnce) {
    const std::string errors =
        error_of(R"({"outptu": {}, "source": {"skip_frames": 1.5}, "layers": [{"type": "foot_roll", "toe_off": 3}]})");
    EXPECT_EQ(std::count(errors.begin(), errors.end(), '\n'), 2);
    EXPECT_THAT(errors, HasSubstr(R"(did you mean "toe_off_deg"?)"));
}

TEST(Config, ExtendsKeyByKeyAndRefusesACircle) {
    write_scratch("base/studio.json",
                  R"({"output": {"fps": 24, "meshes": false}, "layers": [{"type": "aim"}, {"type": "aim"}]})");
    const Config config =
        parse(R"({"extends": "base/studio.json", "output": {"fps": 60}, "layers": [{"type": "foot_roll"}]})");
    EXPECT_EQ(config.source.read.fps, 60);
    EXPECT_FALSE(config.output.write.meshes);
    EXPECT_EQ(config.layers.size(), 1U);
    write_scratch("base/studio.json", R"({"extends": "../config.json"})");
    EXPECT_THAT(error_of(R"({"extends": "base/studio.json"})"), HasSubstr("studio.json: /extends:"));
}

TEST(Config, LayersApplyToTheClipsAndFilesThatTheyMatch) {
    const Loaded tall = load(sample("tall"));
    const auto moved = [&](const std::string& pattern, const std::string& clip) {
        const Baked baked = bake_layers(tall, R"({"type": "aim", "target": {"yaw": 50}, "clips": ")" + pattern + "\"}");
        return baked.world("left_hand", 0, clip).position != tall.world("left_hand", 0, clip).position;
    };
    EXPECT_TRUE(moved("*IDLE*", "idle"));
    EXPECT_FALSE(moved("*IDLE*", "walk"));
    EXPECT_TRUE(moved("tall", "walk"));
}

TEST(Config, RescalesAndRenames) {
    for (const char* extension : {".glb", ".fbx"}) {
        const Baked baked =
            bake(bake(sample("stocky"), "{}", extension).asset.path,
                 R"({"source": {"height_m": 3}, "output": {"root_name": "Base", "clip_name": "A_{clip}"}})", extension);
        EXPECT_NEAR(baked.character.height, 3, 1e-5);
        EXPECT_EQ(baked.asset.skeleton[baked.joint("root")].name, "Base");
        EXPECT_NEAR(baked.world("Base", 64, "A_walk").position.z, 2 * 1.08 * baked.character.leg_length, 1e-5);
    }
}

TEST(Config, EveryReadyOneBakesTheSamples) {
    int count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(source_file("configs"))) {
        if (!read_file(entry.path()).starts_with("//")) continue;
        ++count;
        const std::string config = fmt::format(R"({{"extends": "{}"}})", path_text(entry.path()));
        EXPECT_EQ(try_bake(sample("tall"), config, scratch("out.glb")).error, "");
        if (entry.path().stem() != "reference") {
            EXPECT_EQ(try_bake(sample("stocky"), config, scratch("out.glb")).error, "");
        }
    }
    EXPECT_GE(count, 8);
}

}  // namespace
}  // namespace rigbake
