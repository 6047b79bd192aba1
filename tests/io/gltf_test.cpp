#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>

#include "rigbake/base/bytes.hpp"
#include "rigbake/io/gltf/accessor.hpp"
#include "rigbake/io/triangulate.hpp"
#include "support.hpp"

namespace rigbake {
namespace {

const std::string kPng = "\x89PNG, near enough";

/// A textured triangle with a morph target. All its data, keys included, is in one buffer view.
struct Gltf {
    Json json = Json::parse(R"({
        "asset": {"version": "2.0"}, "extras": {"studio": 1}, "scene": 0, "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "top", "matrix": [-2,0,0,0, 0,1,0,0, 0,0,1,0, 0,5,0,1], "children": [1]}, {"name": "shape", "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {}, "material": 0}], "extras": {"targetNames": ["smile"]}}],
        "materials": [{"name": "paint", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}], "images": [{"uri": "maps/a%20b.png"}],
        "animations": [{"name": "move", "extras": {"event": 3}, "channels": [], "samplers": []}]})");
    std::string data;

    template <class T>
    std::size_t add(const std::vector<T>& values, const std::string& type) {
        Json accessor{{"bufferView", 0},
                      {"byteOffset", data.size()},
                      {"componentType", sizeof(T) == 4 ? 5126 : 5122},
                      {"type", type}};
        accessor["count"] = values.size() / gltf::accessor_width(accessor);
        if (sizeof(T) == 2) accessor["normalized"] = true;
        data += bytes_of(values);
        json["accessors"].push_back(accessor);
        return json["accessors"].size() - 1;
    }
    void animate(int node, const std::string& path, const std::vector<float>& times, std::size_t output,
                 const std::string& mode = "LINEAR") {
        const std::size_t input = add(times, "SCALAR");
        Json& animation = json["animations"][0];
        animation["channels"].push_back(
            {{"sampler", animation["samplers"].size()}, {"target", {{"node", node}, {"path", path}}}});
        animation["samplers"].push_back({{"input", input}, {"output", output}, {"interpolation", mode}});
    }
    Path file(const std::function<void(Json&)>& edit = {}) const {
        Gltf whole = *this;
        const std::size_t positions = whole.add<float>({0, 0, 0, 1, 0, 0, 0, 1, 0}, "VEC3");
        const std::size_t offsets = whole.add<float>({0, 0, 0, 0, 0, 0.5, 0, 0, 0}, "VEC3");
        Json& primitive = whole.json["meshes"][0]["primitives"][0];
        primitive["attributes"]["POSITION"] = positions;
        primitive["targets"] = Json::array({{{"POSITION", offsets}}});
        whole.json["bufferViews"] = Json::array({{{"buffer", 0}, {"byteLength", whole.data.size()}}});
        whole.json["buffers"] = Json::array({{{"uri", "the%20data.bin"}, {"byteLength", whole.data.size()}}});
        if (edit) edit(whole.json);
        write_scratch("in/the data.bin", whole.data);
        write_scratch("in/maps/a b.png", kPng);
        return write_scratch("in/test.gltf", whole.json.dump());
    }
};

Gltf moving() {
    Gltf gltf;
    gltf.animate(1, "translation", {0, 1}, gltf.add<float>({0, 0, 0, 3, 0, 0}, "VEC3"));
    gltf.animate(1, "weights", {0, 1}, gltf.add<float>({0, 1}, "SCALAR"));
    return gltf;
}

Model model_of(const Loaded& loaded) {
    Notes notes;
    return read_model(loaded.asset, ModelParts::everything, notes);
}

TEST(Gltf, SamplesEveryInterpolationUnderAMirroringMatrix) {
    Gltf gltf;
    gltf.animate(1, "translation", {0, 1},
                 gltf.add<float>({0, 0, 0, 0, 0, 0, 4, 0, 0, -4, 0, 0, 0, 0, 0, 0, 0, 0}, "VEC3"), "CUBICSPLINE");
    gltf.animate(1, "rotation", {0, 1}, gltf.add<std::int16_t>({0, 0, 0, 32767, 0, -23170, 0, -23170}, "VEC4"));
    gltf.animate(1, "scale", {0, 0.5}, gltf.add<float>({1, 1, 1, 2, 2, 2}, "VEC3"), "STEP");
    const Baked baked = bake(gltf.file());
    ASSERT_EQ(baked.frames(), 31);
    EXPECT_LT(glm::distance(baked.position("shape", 15), Vec3(-2, 5, 0)), 1e-6);
    const Track& track = baked.clip().tracks[1];
    EXPECT_LT(angle_between(Quat(track.rotation.at(10)), yaw_rotation(30 * kDegree)), 1e-6);
    EXPECT_TRUE(track.scale.stepped);
    EXPECT_EQ(track.scale.at(14).x, 1);
    EXPECT_EQ(track.scale.at(15).x, 2);
}

TEST(Gltf, ReadsSparseAndStridedAccessorsFromADataUri) {
    // Two times eight bytes apart; then the index 1, and three floats to put there.
    const Path file = write_scratch("test.gltf", R"({"asset": {"version": "2.0"}, "nodes": [{"name": "a"}],
        "buffers": [{"byteLength": 28, "uri": "data:application/octet-stream;base64,AAAAAP////8AAIA/AQAAAAAAAEAAAAAAAAAAAA=="}],
        "bufferViews": [{"buffer": 0, "byteLength": 12, "byteStride": 8}, {"buffer": 0, "byteOffset": 12, "byteLength": 16}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR"},
            {"componentType": 5126, "count": 2, "type": "VEC3", "sparse": {"count": 1,
             "indices": {"bufferView": 1, "componentType": 5125}, "values": {"bufferView": 1, "byteOffset": 4}}}],
        "animations": [{"channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}], "samplers": [{"input": 0, "output": 1}]}]})");
    EXPECT_EQ(bake(file).position("a", 15), Vec3(1, 0, 0));
}

TEST(Gltf, TwoKeysThatDifferByRoundingHoldStill) {
    const auto values_of = [](const std::vector<float>& times, const std::vector<float>& keys) {
        Gltf gltf;
        gltf.animate(1, "translation", times, gltf.add(keys, "VEC3"));
        return load(gltf.file()).clip().tracks[1].translation.values.size();
    };
    EXPECT_EQ(values_of({0, 1}, {0, 0.5F, 0, 1e-7F, 0.5000001F, 0}), 1U);
    EXPECT_EQ(values_of({0, 1}, {0, 0.5F, 0, 0, 0.50001F, 0}), 31U);
    EXPECT_EQ(values_of({0, 1}, {1e4F, 0, 0, 1e4F, 1e-3F, 0}), 31U);
    EXPECT_EQ(values_of({0, 0.5F, 1}, {0, 0.5F, 0, 0, 0.5F, 0, 0, 0.5000001F, 0}), 31U);
}

TEST(Gltf, KeepsAClipsStartRateAndDuration) {
    Gltf gltf;
    std::vector<float> times(25);
    for (int i = 0; i < 25; ++i) times[i] = static_cast<float>(i + 1) / 24;
    gltf.animate(1, "weights", times, gltf.add(times, "SCALAR"));
    const Baked same = bake(gltf.file());
    EXPECT_EQ(same.clip().fps, 24);
    EXPECT_NEAR(same.clip().start, 1.0 / 24, 1e-7);
    const Baked resampled = bake(gltf.file(), R"({"output": {"fps": 12.5}})");
    EXPECT_NEAR(resampled.clip().fps, 12.5, 1e-5);
    EXPECT_NEAR(resampled.clip().duration, 1, 1e-6);
}

TEST(Gltf, OnlyTheAnimationChangesAndASecondBakeIsTheSame) {
    const Baked once = bake(moving().file(), "{}", ".gltf");
    const Json& json = once.asset.gltf->json;
    EXPECT_EQ(json["extras"]["studio"], 1);
    EXPECT_EQ(json["animations"][0]["extras"]["event"], 3);
    EXPECT_EQ(json["materials"], moving().json["materials"]);
    EXPECT_EQ(json["nodes"][0], moving().json["nodes"][0]);
    EXPECT_EQ(json["bufferViews"][0]["byteLength"], 72) << "the old keys are gone from the shared view";
    EXPECT_EQ(model_of(once).meshes.at(0).positions.at(2), Vec3f(0, 1, 0));
    EXPECT_EQ(model_of(once).images.at(0).bytes, kPng);

    const Baked first = bake(sample("tall"));
    EXPECT_EQ(read_file(bake(first.asset.path).asset.path), read_file(first.asset.path));
}

TEST(Gltf, AnUnknownExtensionKeepsItsIndices) {
    const Baked baked = bake(moving().file([](Json& json) {
        json["extensionsUsed"] = {"STUDIO_cloth"};
        json["extensions"]["STUDIO_cloth"]["accessor"] = 5;
    }));
    gltf::AccessorReader reader(*baked.asset.gltf);
    EXPECT_EQ(reader.floats(5, 3).at(5), 0.5);
    EXPECT_EQ(model_of(baked).meshes.at(0).positions.at(1), Vec3f(1, 0, 0));
}

TEST(Gltf, KeysThatSomethingElseUsesStayInTheFile) {
    Gltf gltf = moving();
    const std::size_t shared = gltf.add<float>({0, 0, 1, 0, 1, 0, 1, 0, 0}, "VEC3");
    gltf.animate(1, "scale", {0, 0.5, 1}, shared);
    const std::size_t named = gltf.add<float>({0, 0, 0, 1, 0, 1, 0, 0}, "VEC4");
    gltf.animate(1, "rotation", {0, 1}, named);
    gltf.json["meshes"][0]["primitives"][0]["attributes"]["NORMAL"] = shared;
    gltf.json["extensionsUsed"] = {"STUDIO_cloth"};
    gltf.json["extensions"]["STUDIO_cloth"]["accessor"] = named;
    const Baked baked = bake(gltf.file());
    EXPECT_EQ(model_of(baked).meshes.at(0).normals.at(1), Vec3f(0, 1, 0));
    EXPECT_EQ(gltf::AccessorReader(*baked.asset.gltf).floats(named, 4).at(5), 1);
    EXPECT_EQ(baked.asset.clips.at(0).tracks.at(1).scale.values.back(), Vec3f(1, 0, 0));
}

TEST(Gltf, MorphsAndTexturesCrossToFbxAndBack) {
    const Baked back = bake(bake(moving().file(), "{}", ".fbx").asset.path);
    const Model model = model_of(back);
    EXPECT_EQ(model.images.at(model.materials.at(0).colour_texture).bytes, kPng);
    EXPECT_EQ(model.meshes.at(0).morphs.at(0).name, "smile");
    EXPECT_NEAR(model.meshes[0].morphs[0].offsets.at(1).z, 0.5, 1e-6);
    EXPECT_NEAR(back.clip().curves.at(0).components.at(0).at(15), 0.5, 1e-6);
    EXPECT_LT(glm::distance(back.position("shape", 30), Vec3(-6, 5, 0)), 1e-6);
}

TEST(Gltf, WithoutMeshesOnlyTheSkeletonAndClipsAreWritten) {
    for (const char* extension : {".glb", ".fbx"}) {
        const Baked bare = bake(sample("tall"), R"({"output": {"meshes": false}})", extension);
        EXPECT_TRUE(model_of(bare).meshes.empty());
        EXPECT_TRUE(bare.asset.skeleton[0].is_bone);
        EXPECT_LT(worst_distance(load(sample("tall")), bare), 0.01 * kMm);
    }
}

TEST(Gltf, ADracoMeshCrossesToFbx) {
    const std::array corners{Vec3f(0), Vec3f(2, 0, 0), Vec3f(0, 3, 0)};
    draco::TriangleSoupMeshBuilder builder;
    builder.Start(1);
    const int positions = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    builder.SetAttributeValuesForFace(positions, draco::FaceIndex(0), corners.data(), &corners[1], &corners[2]);
    draco::EncoderBuffer packed;
    ASSERT_TRUE(draco::Encoder().EncodeMeshToBuffer(*builder.Finalize(), &packed).ok());
    write_scratch("mesh.bin", std::string(packed.data(), packed.size()));
    Json json = Json::parse(R"({"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
        "extensionsRequired": ["KHR_draco_mesh_compression"], "buffers": [{"uri": "mesh.bin"}], "bufferViews": [{"buffer": 0}],
        "accessors": [{"componentType": 5126, "count": 3, "type": "VEC3"}, {"componentType": 5123, "count": 3, "type": "SCALAR"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1,
            "extensions": {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}}]}]})");
    json["bufferViews"][0]["byteLength"] = packed.size();
    Baked baked = bake(write_scratch("mesh.gltf", json.dump()), "{}", ".fbx");
    EXPECT_THAT(read_model(baked.asset, ModelParts::everything, baked.notes).meshes.at(0).positions,
                testing::UnorderedElementsAreArray(corners));
}

TEST(Gltf, EventsJoinAnAnimationsExtras) {
    Loaded loaded = load(moving().file());
    const WriteOptions options{.events = {{0, {}, R"({"steps": [0.5]})"}}};
    EXPECT_THAT(encode_asset(loaded.asset, loaded.asset.clips, scratch("a.glb"), options, loaded.notes)[0].bytes,
                HasSubstr(R"("extras":{"event":3,"steps":[0.5]})"));
}

TEST(Gltf, BadFilesGetTheirPlaceAndCause) {
    const auto error = [](const std::function<void(Json&)>& edit) {
        return try_bake(moving().file(edit), "{}", scratch("out.glb")).error;
    };
    EXPECT_THAT(error([](Json& j) { j["buffers"][0]["uri"] = "gone.bin"; }), HasSubstr("test.gltf: /buffers/0"));
    EXPECT_THAT(error([](Json& j) { j["buffers"][0]["uri"] = "https://example.invalid/a.bin"; }),
                HasSubstr("fetches nothing"));
    EXPECT_THAT(error([](Json& j) { j["buffers"][0]["uri"] = "../config.json"; }),
                HasSubstr("outside the input's folder"));
    EXPECT_THAT(error([](Json& j) { j["nodes"][1]["children"] = {0}; }), HasSubstr("cycle"));
    EXPECT_THAT(error([](Json& j) { j["nodes"][0]["children"] = {7}; }), HasSubstr("/nodes/7"));
    EXPECT_THAT(error([](Json& j) { j["accessors"][1]["count"] = 100'000'000; }), HasSubstr("do not fit"));
    EXPECT_THAT(error([](Json& j) { j["accessors"][3]["count"] = 1000; }),
                HasSubstr("/accessors/3: its 1000 elements"));
    EXPECT_THAT(error([](Json& j) { j["accessors"][3]["type"] = "VEC3"; }), HasSubstr("3 numbers an element"));
    EXPECT_THAT(error([](Json& j) { j["accessors"][1]["byteOffset"] = 12; }), HasSubstr("must be finite and rise"));
    EXPECT_THAT(error([](Json& j) { j["nodes"][1]["scale"] = "big"; }), HasSubstr("/nodes/1: not valid glTF"));
    EXPECT_THAT(
        try_bake(write_scratch("cut.glb", read_file(sample("tall")).substr(0, 9000)), "{}", scratch("out.glb")).error,
        HasSubstr("truncated"));
    EXPECT_FALSE(is_file(scratch("out.glb")));
}

TEST(Triangulate, AConcavePolygonKeepsItsArea) {
    const std::vector<Vec3> outline{{0, 0, 0}, {1, 1, 0}, {2, 0, 0}, {2, 3, 0}, {0, 3, 0}};
    double area = 0;
    for (const auto& [a, b, c] : triangulate(outline))
        area += glm::length(glm::cross(outline[b] - outline[a], outline[c] - outline[a])) / 2;
    EXPECT_DOUBLE_EQ(area, 5);
}

TEST(Gltf, ATexturesTransformGoesIntoTheUvsOfAnotherFormat) {
    Gltf gltf = moving();
    gltf.json["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_0"] =
        gltf.add<float>({0, 0, 0.125, 0, 0, 0.125}, "VEC2");
    gltf.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"]["KHR_texture_transform"] = {
        {"offset", {0, 1}}, {"rotation", kPi / 2}, {"scale", {4, 2}}};
    const Mesh mesh = model_of(bake(gltf.file(), "{}", ".fbx")).meshes.at(0);
    const std::array<Vec2f, 3> wanted{{{0, 1}, {0, 0.5}, {0.25, 1}}};
    for (std::size_t c = 0; c < wanted.size(); ++c)
        EXPECT_LT(glm::distance(mesh.uv_sets.at(0).at(mesh.corners.at(c)), wanted[c]), 1e-6) << c;
}

TEST(Gltf, MorphNamesMayBeOnAPrimitive) {
    const Path file = moving().file([](Json& json) {
        Json& mesh = json["meshes"][0];
        mesh["primitives"][0]["extras"] = mesh["extras"];
        mesh.erase("extras");
    });
    EXPECT_EQ(model_of(load(file)).meshes.at(0).morphs.at(0).name, "smile");
}

}  // namespace
}  // namespace rigbake
