// Damaged and hostile files, through the program.

#include "cli/program.hpp"
#include "rigbake/base/bytes.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/fbx/record.hpp"
#include "rigbake/io/gltf/gltf.hpp"

namespace rigbake {
namespace {

/// Sanitizers and emulators reserve addresses by the gigabyte, so only a plain Linux build runs under a cap on memory.
#if defined(_WIN32) && !defined(RIGBAKE_EMULATED)
constexpr const char* kCaps = "";
#elif defined(RIGBAKE_SANITIZED) || defined(RIGBAKE_EMULATED) || !defined(__linux__)
constexpr const char* kCaps = "ulimit -t 20; ";
#else
constexpr const char* kCaps = "ulimit -t 5; ulimit -v 400000; ";
#endif

Json features_gltf() {
    return Json::parse(read_file(source_file("tests/fuzz/features.gltf")));
}

std::string features_fbx(std::string_view from, std::string_view to) {
    const std::string text = read_file(source_file("tests/fuzz/features.fbx"));
    EXPECT_NE(text.find(from), std::string::npos) << from;
    return replace_all(text, from, to);
}

void expect_bad(const std::string& name, const std::string& bytes, const std::string& cause) {
    write_scratch(name, bytes);
    const Outcome outcome = shell(fmt::format("{}rigbake bake {} -o out.glb -j 1", kCaps, name));
    EXPECT_EQ(outcome.code, 3) << cause;
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("error: " + name), HasSubstr(cause)));
    EXPECT_FALSE(is_file(scratch("out.glb")));
}

void expect_bad_gltf(const char* pointer, const Json& value, const std::string& cause) {
    Json document = features_gltf();
    document[Json::json_pointer(pointer)] = value;
    expect_bad("bad.gltf", document.dump(), cause);
}

/// The features file with other times for its three keys.
void expect_bad_times(const std::vector<float>& times, const std::string& cause) {
    Json document = features_gltf();
    document["buffers"].push_back({{"byteLength", 12}, {"uri", "data:;base64," + encode_base64(bytes_of(times))}});
    document["bufferViews"][0] = {{"buffer", 1}, {"byteLength", 12}};
    expect_bad("bad.gltf", document.dump(), cause);
}

TEST(BadInput, TinyFilesThatClaimTooMuchAreRefusedUnderACap) {
    expect_bad_gltf("/accessors/0/count", 1'000'000'000, "past the limit");
    expect_bad_gltf("/accessors/0/count", 200'000'000, "do not fit");
    expect_bad_gltf("/accessors/4/count", 80'000'000, "stores none");
    expect_bad_times({0, 1, 365 * 86400}, "past the limit");
    expect_bad("bad.fbx", features_fbx("46186158000", "1456526678688000000"), "past the limit");
    expect_bad("bad.bvh",
               "HIERARCHY ROOT a { OFFSET 0 0 0 CHANNELS 1 Xrotation } MOTION Frames: 1000000000 Frame Time: 0.1\n0",
               "truncated");
    for (const std::uint32_t count : {1'000'000'000, 200'000'000}) {
        fbx::File file = fbx::parse_ascii(read_file(source_file("tests/fuzz/features.fbx")));
        fbx::Value& times = file.root.child("Objects").child("AnimationCurve").child("KeyTime").values[0];
        std::tie(times.count, times.deflated) = std::pair(count, true);
        expect_bad("bad.fbx", fbx::write_binary(file), "KeyTime");
    }
    write_scratch("huge.glb", "");
    std::filesystem::resize_file(scratch("huge.glb"), 5ULL << 30U);
    EXPECT_THAT(shell(fmt::format("{}rigbake bake huge.glb -o out.glb", kCaps)).err, HasSubstr("limit of 4 GiB"));
}

TEST(BadInput, DepthAndNodeCountHaveLimits) {
    expect_bad("bad.gltf", std::string(1'000'000, '['), "nested deeper");
    expect_bad("bad.fbx", replace_all(std::string(100'000, '@'), "@", "A: {"), "nesting");
    Json chain = Json::array();
    for (int node = 1; node <= 2000; ++node) chain.push_back({{"children", {node}}});
    chain.push_back(Json::object());
    const auto with_nodes = [](const Json& nodes) {
        return Json{{"asset", {{"version", "2.0"}}}, {"nodes", nodes}}.dump();
    };
    expect_bad("bad.gltf", with_nodes(chain), "deeper in the hierarchy");
    expect_bad("bad.gltf", with_nodes(std::vector(50'001, Json::object())), "limit of 50000");
    write_scratch("c.json", std::string(1'000'000, '['));
    expect_refusal("bake tall.glb -o out.glb -c c.json", 2, "c.json");
}

TEST(BadInput, DamageGetsItsCause) {
    expect_bad_gltf("/nodes/1/children", {0}, "cycle");
    expect_bad("bad.gltf", R"({"asset": {"version": "2.0"}, "nodes": [{}], "nodes": 0})", "/nodes is not a list");
    expect_bad_gltf("/skins/0/joints/1", 9, "/nodes/9");
    expect_bad_gltf("/buffers/0/uri", "gone.bin", "is missing");
    expect_bad_times({0, 1, 0.5}, "must be finite and rise");
    expect_bad_times({0, NAN, 1}, "must be finite and rise");
    expect_bad("bad.fbx", features_fbx("C: \"OO\",1,0", "C: \"OO\",1,2"), "cycle");
    expect_bad("bad.fbx", features_fbx("a: 1,3,2,4", "a: 1,nan,2,4"), "NaN");
    expect_bad("bad.fbx", features_fbx("0,9000000000", "0,29000000000"), "earlier than");
    expect_bad("bad.fbx", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull");
    for (const char* format : {".glb", ".fbx"}) {
        const std::string whole = read_file(bake(sample("tall"), "{}", format).asset.path);
        expect_bad(std::string("cut") + format, whole.substr(0, whole.size() / 2), "truncated");
    }
}

TEST(BadInput, ZeroScalesAndZeroLengthBonesBakeToFinitePoses) {
    const std::string layers =
        R"("layers": [{"type": "foot_roll"}, {"type": "aim", "target": {"yaw": 40}}, {"type": "mirror"}, {"type": "root_motion"},
        {"type": "loop"}, {"type": "effector", "joint": "left_hand", "offset": [0, 0.3, 0], "pull": 1}], "output": {"tolerance_mm": 1})";
    for (const char* joint : {"hips", "spine", "left_lower_leg", "left_foot", "left_toes", "left_lower_arm", "head"}) {
        for (const bool scaled : {true, false}) {
            const Loaded odd = sample_clip("tall", "run", [&](Loaded& l) {
                if (scaled) set_scale(l.asset.skeleton, l.asset.clips[0], l.joint(joint), 5, Vec3(0));
                if (!scaled) l.asset.skeleton.joints[l.joint(joint)].rest.translation = Vec3(0);
            });
            // Reading the output back refuses a NaN.
            EXPECT_NO_THROW(static_cast<void>(bake(odd.asset.path, "{" + layers + "}", scaled ? ".fbx" : ".glb")))
                << joint << scaled;
            EXPECT_NO_THROW(static_cast<void>(bake(
                odd.asset.path, fmt::format(R"({{"retarget": {{"target": "{}"}}}})", path_text(sample("stocky"))))))
                << joint << scaled;
        }
    }
}

TEST(BadInput, AFileCannotReachOutsideItsFolder) {
    const std::string secret = "\x89PNG secret";
    write_scratch("secret.png", secret);
    std::filesystem::create_directories(scratch("in"));
    std::vector<std::string> ways{"../secret.png", "%2E%2E/secret.png", path_text(scratch("secret.png"))};
    if (!kOnWindows)
        std::filesystem::create_symlink(scratch("secret.png"), scratch("in/" + ways.emplace_back("link.png")));
    write_scratch("allow.json", R"({"source": {"allow_outside_files": true}})");
    for (const std::string& uri : ways) {
        Json document = features_gltf();
        document["images"][0]["uri"] = uri;
        write_scratch("in/a.gltf", document.dump());
        for (const char* output : {"out/a.glb", "out/a.fbx"}) {
            ASSERT_EQ(run_rigbake(fmt::format("bake in/a.gltf -o {}", output)).code, 0);
            EXPECT_EQ(read_file(scratch(output)).find(secret), std::string::npos) << uri;
            ASSERT_EQ(run_rigbake(fmt::format("bake in/a.gltf -c allow.json -o {}", output)).code, 0);
            EXPECT_NE(read_file(scratch(output)).find(secret), std::string::npos) << uri;
        }
        document["buffers"][0]["uri"] = uri;
        expect_bad("in/a.gltf", document.dump(), "outside the input's folder");
    }
    expect_bad_gltf("/buffers/0/uri", "https://example.invalid/a.bin", "fetches nothing");
}

/// A triangle whose first position, UV and colour start with these numbers.
std::string collada_triangle(const char* position, const char* uv, const char* colour) {
    const auto source = [](const char* id, const char* first, const char* rest, std::string_view names) {
        std::string params;
        for (const char name : names) params += fmt::format(R"(<param name="{}" type="float"/>)", name);
        return fmt::format(
            R"(<source id="{0}"><float_array id="{0}a" count="{1}">{2} {3}</float_array><technique_common>
            <accessor source="#{0}a" count="3" stride="{4}">{5}</accessor></technique_common></source>)",
            id, 3 * names.size(), first, rest, names.size(), params);
    };
    return fmt::format(R"(<COLLADA version="1.4.1"><library_geometries><geometry id="g"><mesh>{}{}{}
        <vertices id="v"><input semantic="POSITION" source="#p"/></vertices><triangles count="1">
        <input semantic="VERTEX" source="#v" offset="0"/><input semantic="TEXCOORD" source="#t" offset="0" set="0"/>
        <input semantic="COLOR" source="#c" offset="0" set="0"/><p>0 1 2</p></triangles></mesh></geometry></library_geometries>
        <library_visual_scenes><visual_scene id="S"><node id="n" name="door"><instance_geometry url="#g"/></node>
        </visual_scene></library_visual_scenes><scene><instance_visual_scene url="#S"/></scene></COLLADA>)",
                       source("p", position, "0 0 1 0 0 0 1 0", "XYZ"), source("t", uv, "0 1 0 0 1", "ST"),
                       source("c", colour, "0 0 1 0 0 0 1 0", "RGB"));
}

TEST(BadInput, EveryNumberOfAModelIsChecked) {
    expect_bad("bad.dae", collada_triangle("1e999", "0", "0"), "mesh \"door\", vertex 0: its position is NaN or inf");
    expect_bad("bad.dae", collada_triangle("1e20", "0", "0"), "vertex 0: it is 1e+20 m from the origin");
    expect_bad("bad.dae", collada_triangle("0", "nan", "0"), "vertex 0: its UV is NaN");
    expect_bad("bad.dae", collada_triangle("0", "0", "nan"), "vertex 0: its colour is NaN");
    const std::string old = read_file(source_file("tests/fuzz/version6.fbx"));
    expect_bad("bad.fbx", replace_all(old, "Transform: 1,", "Transform: nan,"), "the bind matrix of \"bone\" is NaN");
    expect_bad("bad.fbx", replace_all(old, "Weights: 1,1", "Weights: 1,nan"), "its skin weight is NaN");
    expect_bad("bad.fbx", replace_all(old, "Vertices: 0,0,1 ", "Vertices: 0,0,nan "), "morph target \"smile\" is NaN");
    write_scratch("bad.fbx", replace_all(old, "Matrix: 1,", "Matrix: nan,"));
    expect_refusal("bake bad.fbx -o out.fbx", 3, "bad.fbx: Pose \"bind\", Matrix: a number is NaN");
}

TEST(BadInput, OneBadVertexFailsItsFileAlone) {
    const auto write_edited = [](const std::string& name, const std::function<void(Mesh&)>& edit) {
        Loaded tall = load(sample("tall"));
        Model model = read_model(tall.asset, ModelParts::everything, tall.notes);
        edit(model.meshes[0]);
        write_files(gltf::write_new(tall.asset.skeleton, model, {tall.clip("run")}, scratch(name), {}, tall.notes));
    };
    write_edited("in/far.glb", [](Mesh& mesh) { mesh.positions[7].x = 1e20F; });
    write_edited("in/good.glb", [](Mesh& /*mesh*/) {});
    const Outcome outcome = shell(fmt::format("{}rigbake bake in --target tall.glb -o out -j 1", kCaps));
    EXPECT_EQ(outcome.code, 3);
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("in/far.glb: mesh \"tall\", vertex "), HasSubstr("1 baked")));
    write_edited("uv.glb", [](Mesh& mesh) { mesh.uv_sets = {std::vector(mesh.positions.size(), Vec2f(NAN))}; });
    expect_refusal("bake uv.glb -o out.glb", 3, "element 0: it is NaN or infinite");
}

TEST(BadInput, TooManyPosesAreRefusedBeforeAnyIsSampled) {
    // At this rate each clip is within the limit, and sampling even one would pass the cap on memory.
    Loaded tall = load(sample("tall"));
    Clip slow = slice(tall.clip("run"), 0, 2);
    slow.duration = 3000;
    slow.fps = 1 / slow.duration;
    slow.origin = -1;
    for (const Format format : {Format::glb, Format::fbx}) {
        const std::string name = fmt::format("long.{}", format_name(format));
        write_files(encode_asset(tall.asset, std::vector(6, slow), scratch(name), {.format = format, .meshes = false},
                                 tall.notes));
        const Outcome outcome = shell(fmt::format("{}rigbake bake {} --fps 1000 -o out.glb -j 1", kCaps, name));
        EXPECT_EQ(outcome.code, 3);
        EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr(name + ": with clip"), HasSubstr("frames times nodes")));
    }
}

TEST(BadInput, MirrorPairsTensOfThousandsOfJointsUnderACap) {
    Loaded hairy = sample_clip("tall", "run");
    Asset& asset = hairy.asset;
    const int head = hairy.joint("head");
    for (int i = 0; i < 30'000; ++i) {
        const int pair = i / 2;
        const Vec3 place((i % 2 == 0 ? 1 : -1) * (2 + std::sin(pair)), std::cos(0.37 * pair), std::sin(0.11 * pair));
        asset.skeleton.joints.push_back({fmt::format("hair{}", i), head, {place / 20.0}});
    }
    asset.clips[0] = slice(asset.clips[0], 0, 2);
    asset.clips[0].tracks.resize(asset.skeleton.joints.size());
    write_scratch("a.glb", read_file(save(asset, false)));
    write_scratch("c.json", R"({"layers": [{"type": "mirror"}]})");
    EXPECT_EQ(shell(fmt::format("{}rigbake bake a.glb -c c.json -o out.glb -j 1", kCaps)).code, 0);
}

}  // namespace
}  // namespace rigbake
