#include "rigbake/base/text.hpp"
#include "rigbake/io/fbx/record.hpp"
#include "rigbake/io/fbx/transform.hpp"
#include "support.hpp"

namespace rigbake {
namespace {

constexpr std::int64_t kSecond = 46'186'158'000;

/// An ASCII file with a parent (id 1) and a child (id 2) 100 cm along its Y, and a take of one second at 30 fps.
struct Fbx {
    std::string parent;
    std::string child;
    std::string settings;
    std::string objects;
    std::string connections;
    int next_id = 100;

    /// `keys` are the curve's arrays; see `two_keys`.
    void animate(int model, const std::string& property, const std::string& channel, const std::string& keys,
                 int layer = 11) {
        const int node = next_id++;
        const int curve = next_id++;
        objects += fmt::format(
            "AnimationCurveNode: {}, \"AnimCurveNode::\", \"\" {{ }}\nAnimationCurve: {}, \"AnimCurve::\", \"\" {{ {} "
            "}}\n",
            node, curve, keys);
        connections += fmt::format("C: \"OO\",{0},{1}\nC: \"OP\",{0},{2}, \"{3}\"\nC: \"OP\",{4},{0}, \"d|{5}\"\n",
                                   node, layer, model, property, curve, channel);
    }
    [[nodiscard]] std::string text() const {
        return fmt::format(R"(; FBX 7.1.0 project file
FBXHeaderExtension: {{ FBXVersion: 7100 }}
GlobalSettings: {{ Properties70: {{ P: "TimeMode", "enum", "", "",6
{} }} }}
Objects: {{
Model: 1, "Model::parent", "LimbNode" {{ Properties70: {{ {} }} }}
Model: 2, "Model::child", "LimbNode" {{ Properties70: {{ P: "Lcl Translation", "Lcl Translation", "", "A",0,100,0
{} }} }}
AnimationStack: 10, "AnimStack::take", "" {{ Properties70: {{ P: "LocalStop", "KTime", "Time", "",{} }} }}
AnimationLayer: 11, "AnimLayer::base", "" {{ }}
{} }}
Connections: {{ C: "OO",1,0
C: "OO",2,1
C: "OO",11,10
{} }}
)",
                           settings, parent, child, kSecond, objects, connections);
    }
    [[nodiscard]] Path file() const { return write_scratch("test.fbx", text()); }
};

std::string two_keys(double from, double to, int flags = 4, const std::string& data = "0,0,0,0", double seconds = 1) {
    return fmt::format(
        "KeyTime: *2 {{ a: 0,{} }} KeyValueFloat: *2 {{ a: {},{} }} KeyAttrFlags: *1 {{ a: {} }} KeyAttrDataFloat: *4 "
        "{{ a: {} }} KeyAttrRefCount: *1 {{ a: 2 }}",
        std::llround(seconds * kSecond), from, to, flags, data);
}

std::string property(const std::string& name, const std::string& values, const std::string& type = "Vector3D") {
    return fmt::format("P: \"{}\", \"{}\", \"\", \"\",{}\n", name, type, values);
}

std::string error_of(const std::string& bytes) {
    return try_bake(write_scratch("bad.fbx", bytes), "{}", scratch("out.glb")).error;
}

Fbx pivoted() {
    Fbx fbx;
    fbx.parent = property("RotationActive", "1", "bool") + property("RotationOrder", "4", "enum") +
                 property("PreRotation", "0,90,0") + property("RotationPivot", "0,50,0") +
                 property("Mood", "7", "double");
    fbx.animate(1, "Lcl Rotation", "X", two_keys(0, 450));
    fbx.animate(1, "Mood", "Mood", two_keys(7, 9));
    return fbx;
}

TEST(Fbx, TurnsAboutThePivotAfterThePreRotation) {
    const Loaded loaded = load(pivoted().file());
    ASSERT_EQ(loaded.frames(), 31);
    // 90 degrees about X takes the child, 50 cm above the pivot, to +Z; the pre-rotation takes that to +X.
    EXPECT_LT(glm::distance(loaded.position("child", 6), Vec3(0.5, 0.5, 0)), 1e-6);
}

TEST(Fbx, AShapeInsideItsGeometryIsAMorphTarget) {
    Fbx fbx;
    fbx.objects = R"(Geometry: 3, "Geometry::", "Mesh" { Properties70: { P: "smile", "Shape", "", "A+",0 }
        Vertices: *9 { a: 0,0,0,100,0,0,0,100,0 } PolygonVertexIndex: *3 { a: 0,1,-3 }
        Shape: "smile" { Indexes: *1 { a: 1 } Vertices: *3 { a: 0,0,50 } } }
        )";
    fbx.connections = "C: \"OO\",3,2\n";
    fbx.animate(3, "smile", "smile", two_keys(0, 60));
    for (const char* extension : {".glb", ".fbx"}) {
        Baked baked = bake(fbx.file(), "{}", extension);
        const MorphTarget morph =
            read_model(baked.asset, ModelParts::everything, baked.notes).meshes.at(0).morphs.at(0);
        EXPECT_EQ(morph.name, "smile");
        EXPECT_EQ(morph.offsets.at(1), Vec3f(0, 0, 0.5));
        EXPECT_NEAR(baked.clip().curves.at(0).components.at(0).at(15), 0.3, 1e-6);
    }
}

TEST(Fbx, AnAddedRootJoinsTheBindPose) {
    Asset asset = load(source_file("tests/fuzz/version6.fbx")).asset;
    add_joint_above(asset, find_joint(asset.skeleton, "bone"), "root");
    Notes notes;
    const fbx::File file =
        fbx::parse_binary(encode_asset(asset, asset.clips, "a.fbx", {.format = Format::fbx}, notes)[0].bytes);
    const fbx::Record& pose = file.root["Objects"]["Pose"];
    const auto is_root = [](const fbx::Record& object) { return object.text(1) == fbx::object_name("root", "Model"); };
    const std::vector<fbx::Record>& objects = file.root["Objects"].children;
    EXPECT_EQ(pose["NbPoseNodes"].value(0).integer, 2);
    EXPECT_EQ(std::count_if(pose.children.begin(), pose.children.end(),
                            [&](const fbx::Record& entry) {
                                return entry["Node"].value(0).integer ==
                                       std::find_if(objects.begin(), objects.end(), is_root)->value(0).integer;
                            }),
              1);
}

TEST(Fbx, NamesKeepTheirBytes) {
    const std::string shift_jis = "\x95\x5C\x8F\xEE";
    const Path file = write_scratch("sjis.fbx", replace_all(pivoted().text(), "Model::child", "Model::" + shift_jis));
    for (const char* config : {"{}", R"({"output": {"meshes": false}})"})
        EXPECT_THAT(read_file(bake(file, config, ".fbx").asset.path), HasSubstr(fbx::object_name(shift_jis, "Model")));
}

TEST(Fbx, EventsBecomeCustomPropertiesOnce) {
    Asset asset = load(pivoted().file()).asset;
    Notes notes;
    WriteOptions options{.format = Format::fbx};
    for (const float speed : {1.0F, 2.0F}) {
        options.events = {{0, {{"speed", {{speed}}}}, ""}};
        asset = decode_asset(encode_asset(asset, asset.clips, "a.fbx", options, notes)[0].bytes, "a.fbx", {}, notes);
        ASSERT_EQ(asset.clips[0].curves.size(), 2);
        EXPECT_EQ(asset.clips[0].curves[1].name, "parent.speed");
        EXPECT_EQ(asset.clips[0].curves[1].components[0].at(0), speed);
    }
}

TEST(Fbx, EvaluatesKeyShapesAndExtrapolation) {
    const auto x_at = [](const std::string& keys, int frame) {
        Fbx fbx;
        fbx.animate(1, "Lcl Translation", "X", keys);
        return load(fbx.file()).position("parent", frame).x * 100;
    };
    EXPECT_NEAR(x_at(two_keys(0, 30), 10), 10, 1e-4);
    EXPECT_NEAR(x_at(two_keys(0, 30, 0x2), 29), 0, 1e-4);
    EXPECT_NEAR(x_at(two_keys(0, 30, 0x102), 1), 30, 1e-4);
    EXPECT_NEAR(x_at(two_keys(0, 0, 0x408, "40,-40,0,0"), 15), 10, 1e-4);
    const auto beyond = [&](char mode) {
        return x_at(two_keys(0, 10, 4, "0,0,0,0", 1.0 / 3) +
                        fmt::format(" Post-Extrapolation: {{ Type: {} Repetition: -1 }}", mode),
                    13);
    };
    EXPECT_NEAR(beyond('C'), 10, 1e-4);
    EXPECT_NEAR(beyond('R'), 3, 1e-4);
    EXPECT_NEAR(beyond('M'), 7, 1e-4);
    EXPECT_NEAR(beyond('A'), 13, 1e-4);
}

TEST(Fbx, TwoKeysThatDifferByRoundingHoldStill) {
    const auto varies = [](const std::string& name, const std::string& keys) {
        Fbx fbx;
        fbx.animate(2, name, "Y", keys);
        return load(fbx.file()).clip().tracks[1].varies();
    };
    EXPECT_FALSE(varies("Lcl Translation", two_keys(100, 100.00001)));
    EXPECT_FALSE(varies("Lcl Rotation", two_keys(0, 1e-5)));
    EXPECT_FALSE(varies("Lcl Scaling", two_keys(1, 0.9999999)));
    EXPECT_TRUE(varies("Lcl Translation", two_keys(100, 100.001)));
    EXPECT_TRUE(varies("Lcl Rotation", two_keys(0, 1e-3)));
    EXPECT_TRUE(varies("Lcl Translation", two_keys(100, 100.00001, 0x408, "40,-40,0,0")));
}

TEST(Fbx, BlendsLayersAndSkipsMutedOnes) {
    const auto x_with = [](const std::string& layer) {
        Fbx fbx;
        fbx.objects = "AnimationLayer: 12, \"AnimLayer::top\", \"\" { Properties70: { " +
                      property("Weight", "50", "Number") + layer + "} }\n";
        fbx.connections = "C: \"OO\",12,10\n";
        fbx.animate(1, "Lcl Translation", "X", two_keys(10, 10));
        fbx.animate(1, "Lcl Translation", "X", two_keys(40, 40), 12);
        return load(fbx.file()).position("parent", 0).x * 100;
    };
    EXPECT_NEAR(x_with(""), 30, 1e-4);
    EXPECT_NEAR(x_with(property("BlendMode", "2", "enum")), 25, 1e-4);
    EXPECT_NEAR(x_with(property("Mute", "1", "bool")), 10, 1e-4);
}

TEST(Fbx, ConvertsUnitAndAxes) {
    Fbx fbx;
    fbx.settings = property("UpAxis", "2", "int") + property("FrontAxis", "1", "int") +
                   property("FrontAxisSign", "-1", "int") + property("UnitScaleFactor", "2.54", "double");
    fbx.animate(2, "Lcl Translation", "Z", two_keys(0, 10));
    EXPECT_LT(glm::distance(load(fbx.file()).position("child", 30), Vec3(0, 0.254, -2.54)), 1e-6);
}

TEST(Fbx, AChildThatIgnoresAnUnevenScaleStaysUnshearedThereAndBack) {
    Fbx fbx;
    fbx.child = property("InheritType", "2", "enum") + property("Lcl Rotation", "0,0,30");
    fbx.animate(1, "Lcl Scaling", "Y", two_keys(1, 3));
    for (const char* extension : {".glb", ".fbx"}) {
        const Affine child = bake(fbx.file(), "{}", extension).world("child", 30);
        EXPECT_LT(glm::distance(child * kLeft, Vec3(std::sqrt(0.75), 3.5, 0)), 1e-5) << extension;
    }
}

TEST(Fbx, RewritingKeepsOtherRecordsAndCurvesAndUnrollsAngles) {
    const Path input = pivoted().file();
    const Baked baked = bake(input, "{}", ".fbx");
    EXPECT_LT(worst_distance(load(input), baked), 0.001 * kMm);
    ASSERT_EQ(baked.clip().curves.size(), 1U);
    EXPECT_FLOAT_EQ(baked.clip().curves[0].components[0].at(15), 8);

    const fbx::File file = fbx::parse_binary(read_file(baked.asset.path));
    const fbx::Record& properties = file.root["Objects"]["Model"]["Properties70"];
    EXPECT_EQ(properties.children.size(), 5U);
    EXPECT_EQ(properties.children[3].value(5).real, 50);
    const auto angles = fbx::read_array<float>(file.root["Objects"]["AnimationCurve"]["KeyValueFloat"]);
    ASSERT_EQ(angles.size(), 31U);
    for (int f = 0; f < 31; ++f) EXPECT_NEAR(angles[f], 15 * f, 1e-3);
    EXPECT_LE(read_file(bake(baked.asset.path, "{}", ".fbx").asset.path).size(),
              read_file(baked.asset.path).size() + 16);
    EXPECT_THAT(all_notes(bake(input).result.notes), HasSubstr("parent.Mood"));
}

TEST(Fbx, EulerAnglesRoundTripInEveryOrderEvenInGimbalLock) {
    for (int order = 0; order < 6; ++order) {
        for (const Vec3& degrees : {Vec3(10, -130, 400), Vec3(90, 90, 90), Vec3(-90, 20, -90), Vec3(35, -90, 0)}) {
            EXPECT_LT(
                glm::distance(fbx::rotation_to_euler(fbx::euler_to_rotation(degrees, order), order, degrees), degrees),
                1e-5)
                << order;
        }
    }
}

TEST(Fbx, ACharacterSurvivesTheTripInAnyUnitAndAxes) {
    const Loaded stocky = load(sample("stocky"));
    for (const char* config : {"{}", R"({"output": {"fbx_unit": "m", "fbx_up": "z"}})"}) {
        const Baked as_fbx = bake(sample("stocky"), config, ".fbx");
        const Baked back = bake(as_fbx.asset.path);
        EXPECT_LT(worst_distance(stocky, back), 0.01 * kMm);
        EXPECT_NEAR(back.character.height, stocky.character.height, 0.01 * kMm);
        Notes notes;
        const Model before = read_model(stocky.asset, ModelParts::everything, notes);
        const Model after = read_model(back.asset, ModelParts::everything, notes);
        EXPECT_EQ(after.meshes.at(0).corners.size(), before.meshes.at(0).corners.size());
        EXPECT_EQ(after.materials.at(1).colour, before.materials.at(1).colour);
        const auto corner = [](const Loaded& l, const Model& m) {
            return posed_vertex(m.meshes[0], m.meshes[0].corners[5000], l.character.rest);
        };
        EXPECT_LT(glm::distance(corner(stocky, before), corner(back, after)), 0.01 * kMm);
    }
}

TEST(Fbx, LimitsHoldWhatIsReadAndAreLiftedOnlyWhereABakePassesThem) {
    Fbx fbx;
    fbx.parent = property("TranslationActive", "1", "bool") + property("TranslationMax", "50,0,0") +
                 property("TranslationMaxX", "1", "bool");
    fbx.animate(1, "Lcl Translation", "X", two_keys(-100, 100));
    const Baked plain = bake(fbx.file(), "{}", ".fbx");
    EXPECT_NEAR(plain.position("parent", 30).x, 0.5, 1e-6);
    EXPECT_THAT(plain.result.notes.warnings(), testing::IsEmpty());
    const Baked mirrored = bake(fbx.file(), R"({"layers": [{"type": "mirror"}]})", ".fbx");
    EXPECT_NEAR(mirrored.position("parent", 0).x, 1, 1e-6);
    EXPECT_THAT(all_notes(mirrored.result.notes), HasSubstr("\"parent\": the limits that the baked motion passes"));
}

TEST(Fbx, SaysWhatItSkipsOrCannotEvaluate) {
    EXPECT_THAT(all_notes(load(Fbx().file()).notes), HasSubstr("take \"take\" has no curves"));
    Fbx fbx = pivoted();
    fbx.objects += "Constraint: 50, \"Constraint::c\", \"Aim\" { }\n";
    fbx.connections += "C: \"OP\",2,50, \"Constrained Object\"\n";
    EXPECT_THAT(all_notes(load(fbx.file()).notes), HasSubstr("\"child\": rigbake does not evaluate constraints"));
}

TEST(Fbx, BadFilesGetTheirCauseAndLeaveNoOutput) {
    const std::string text = pivoted().text();
    EXPECT_THAT(error_of(replace_all(text, "7100", "5800")), HasSubstr("re-export it as FBX 2013"));
    EXPECT_THAT(error_of(text.substr(0, text.size() / 2)), HasSubstr("truncated"));
    EXPECT_THAT(error_of(replace_all(text, "\"OO\",1,0", "\"OO\",1,2")), HasSubstr("cycle"));
    EXPECT_THAT(error_of(replace_all(text, "0,450", "0,nan")), HasSubstr("node \"parent\": a key is NaN"));
    EXPECT_THAT(error_of(replace_all(text, "a: 0,4618", "a: 0,-4618")), HasSubstr("earlier than"));
    EXPECT_THAT(error_of("version https://git-lfs.github.com/spec/v1"), HasSubstr("git lfs pull"));
    const std::string binary = read_file(bake(pivoted().file(), "{}", ".fbx").asset.path);
    for (std::size_t length = 19; length < binary.size() / 2; length += 97)
        EXPECT_THAT(error_of(binary.substr(0, length)), HasSubstr("truncated"));
    EXPECT_FALSE(is_file(scratch("out.glb")));
}

}  // namespace
}  // namespace rigbake
