#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include "rigbake/base/bytes.hpp"
#include "rigbake/base/json.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/bvh/bvh.hpp"
#include "rigbake/io/fbx/fbx.hpp"
#include "rigbake/io/fbx/record.hpp"
#include "rigbake/io/fbx/transform.hpp"
#include "rigbake/io/gltf/gltf.hpp"
#include "rigbake/io/numpy/arrays.hpp"
#include "rigbake/io/seal.hpp"
#include "rigbake/io/smpl/body.hpp"
#include "targets.hpp"

namespace rigbake::fuzz {
namespace {

/// An .npy file of `count` floats, each `value(index)`.
template <class Value>
std::string npy_file(const char* shape, int count, Value value) {
    const std::string header = fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}), }}\n", shape);
    std::string bytes = std::string(numpy::kArrayMagic) + '\1' + '\0';
    append(bytes, static_cast<std::uint16_t>(header.size()));
    bytes += header;
    for (int i = 0; i < count; ++i) append(bytes, static_cast<float>(value(i)));
    return bytes;
}

std::vector<std::string> numpy_seeds() {
    const auto sway = [](int i) { return 0.1 * std::sin(i); };
    const std::vector<Affine> body = rest_world(smpl::make_body(smpl::kBodyJoints));
    const auto place = [&](int i) { return body[i / 3 % smpl::kBodyJoints].position[i % 3] + sway(i) / 10; };
    const std::string travel = npy_file("4, 3", 12, sway);
    const std::string amass = "poses trans mocap_framerate\n" + npy_file("4, 72", 288, sway) + travel +
                              npy_file("", 1, [](int /*i*/) { return 30; });
    return {npy_file("4, 22, 3", 264, place), amass, as_numpy_file(amass),
            "body_pose global_orient transl jaw_pose\n" + npy_file("4, 63", 252, sway) + travel + travel + travel};
}

/// Keeps every hundredth triangle, with a morph target.
Mesh thinned(const Mesh& mesh) {
    Mesh thin{.name = mesh.name, .joint = mesh.joint, .morphs = {{"puff"}}, .bones = mesh.bones};
    for (std::size_t c = 0; c < mesh.corners.size(); c += c % 3 == 2 ? 298 : 1) {
        const std::uint32_t vertex = mesh.corners[c];
        thin.corners.push_back(static_cast<std::uint32_t>(thin.positions.size()));
        thin.positions.push_back(mesh.positions[vertex]);
        thin.influences.push_back(mesh.influences[vertex]);
        thin.morphs[0].offsets.emplace_back(0, 0.01, 0);
    }
    thin.triangle_materials.resize(thin.corners.size() / 3, 0);
    return thin;
}

std::string ascii_value(const fbx::Record& record, const fbx::Value& value) {
    if (fbx::element_bytes(value.type) > 0)
        return fmt::format("*{} {{ a: {:.12g} }}", value.count, fmt::join(fbx::read_array<double>(record), ","));
    if (value.type == 'D' || value.type == 'F') return fmt::format("{:.7g}", value.real);
    if (value.type != 'S') return std::to_string(value.integer);
    const std::size_t split = value.bytes.find('\0');
    return split == std::string::npos
               ? fmt::format("\"{}\"", value.bytes)
               : fmt::format("\"{}::{}\"", value.bytes.substr(split + 2), value.bytes.substr(0, split));
}

std::string ascii_records(const fbx::Record& parent) {
    std::string text;
    for (const fbx::Record& record : parent.children) {
        std::vector<std::string> values;
        for (const fbx::Value& value : record.values) values.push_back(ascii_value(record, value));
        text += fmt::format("{}: {}", record.name, fmt::join(values, ","));
        text += record.has_block || !record.children.empty() ? " {\n" + ascii_records(record) + "}\n" : "\n";
    }
    return text;
}

/// The asset's skeleton and its first clip's rotations as FBX 6.1, with a triangle of skin on the first joint.
std::string version6_text(const Asset& asset) {
    constexpr double kTicks = 46186158000;
    const Skeleton& skeleton = asset.skeleton;
    const Clip& clip = asset.clips[0];
    std::string models;
    std::string links;
    std::string channels;
    for (int j = 0; j < skeleton.size(); ++j) {
        const Joint& joint = skeleton[j];
        if (!joint.is_bone) continue;
        const Vec3 place = joint.rest.translation * 100.0;
        const Vec3 at_rest = fbx::rotation_to_euler(joint.rest.rotation, 0, Vec3(0));
        models += fmt::format(
            "Model: \"Model::{}\", \"Limb\" {{ Properties60: {{ Property: \"Lcl Translation\", \"Lcl Translation\", "
            "\"A+\",{:.4f},{:.4f},{:.4f}\nProperty: \"Lcl Rotation\", \"Lcl Rotation\", \"A+\",{:.2f},{:.2f},{:.2f} }} "
            "}}\n",
            joint.name, place.x, place.y, place.z, at_rest.x, at_rest.y, at_rest.z);
        links += fmt::format("Connect: \"OO\", \"Model::{}\", \"Model::{}\"\n", joint.name,
                             joint.parent == kNoJoint ? "Scene" : skeleton[joint.parent].name);
        channels += fmt::format("Model: \"Model::{}\" {{ Channel: \"Transform\" {{ Channel: \"R\" {{\n", joint.name);
        for (int axis = 0; axis < 3; ++axis) {
            std::vector<std::string> keys;
            for (int f = 0; f < clip.frames; f += 2) {
                const Vec3 degrees = fbx::rotation_to_euler(local_at(skeleton, clip, j, f).rotation, 0, at_rest);
                keys.push_back(fmt::format("{:.0f},{:.2f},L", clip.time(f) * kTicks, degrees[axis]));
            }
            channels += fmt::format("Channel: \"{}\" {{ Key: {} }}\n", "XYZ"[axis], fmt::join(keys, ","));
        }
        channels += "} } }\n";
    }
    return fmt::format(R"(; FBX 6.1.0 project file
FBXHeaderExtension: {{ FBXVersion: 6100 }}
Objects: {{
{}Model: "Model::skin", "Mesh" {{ Vertices: 0,0,0,9,170,0,0,170,9 PolygonVertexIndex: 0,1,-3 }}
Deformer: "Deformer::skin", "Skin" {{ }}
Deformer: "SubDeformer::top", "Cluster" {{ Indexes: 0,1,2 Weights: 1,1,1 Transform: 1,0,0,0,0,1,0,0,0,0,1,0,0,-95,0,1 }}
}}
Connections: {{
{}Connect: "OO", "Model::skin", "Model::Scene"
Connect: "OO", "Deformer::skin", "Model::skin"
Connect: "OO", "SubDeformer::top", "Deformer::skin"
Connect: "OO", "Model::{}", "SubDeformer::top"
}}
Takes: {{ Take: "walk" {{ LocalTime: 0,{:.0f}
{}}} }}
Version5: {{ Settings: {{ FrameRate: "10" }} }}
)",
                       models, links, skeleton[0].name, clip.duration * kTicks, channels);
}

}  // namespace

Path small_sample(const Path& folder, const std::string& name) {
    Notes notes;
    Asset asset = read_asset(path_from_text(RIGBAKE_SOURCE_DIR) / "samples/tall.glb", {}, notes);
    Model model = read_model(asset, ModelParts::everything, notes);
    model.meshes = {thinned(model.meshes[0])};
    Clip clip = resample(slice(asset.clips[0], 0, 25), 10);
    clip.origin = -1;
    clip.curves.push_back({model.meshes[0].joint, "puff", "", {{std::vector(clip.frames, 0.0F)}}});
    clip.curves[0].components[0].values[1] = 1;
    Path path = folder / name;
    if (format_of(path) == Format::fbx) {
        write_files({{path, fbx::write_new(asset.skeleton, model, {clip}, {}, nullptr)}});
    } else {
        write_files(gltf::write_new(asset.skeleton, model, {clip}, path, {}, notes));
    }
    return path;
}

std::vector<std::string> make_seeds(std::string_view target, const Path& folder) {
    const Path source = path_from_text(RIGBAKE_SOURCE_DIR);
    if (target == "gltf") {
        const std::string glb = read_file(small_sample(folder, "seed.glb"));
        const auto json_bytes = load<std::uint32_t>(&glb[12]);
        return {glb, glb.substr(20, json_bytes) + '\0' + glb.substr(28 + json_bytes),
                read_file(source / "tests/fuzz/features.gltf")};
    }
    if (target == "bvh") {
        Notes notes;
        const Asset asset = read_asset(small_sample(folder, "seed.glb"), {}, notes);
        const std::string own = bvh::write(asset.skeleton, asset.clips, notes);
        // Without its seal, its unit and axes have to be inferred.
        return {replace_all(own, kBlankSeal, ""), own};
    }
    if (target == "numpy") return numpy_seeds();
    if (target == "fbx6") {
        Notes notes;
        const std::string person = version6_text(read_asset(small_sample(folder, "seed.glb"), {}, notes));
        const std::string features = read_file(source / "tests/fuzz/version6.fbx");
        return {person, fbx::write_binary(fbx::parse_ascii(person)), features,
                fbx::write_binary(fbx::parse_ascii(features))};
    }
    if (target == "config") {
        std::vector<std::string> seeds;
        for (const char* name : {"aim_offsets", "cigarette", "door", "heel_tap", "look_around", "walk_and_look"})
            seeds.push_back(read_file(source / "configs" / fmt::format("{}.json", name)));
        // Each layer of the reference by itself, with the names that the fuzzer's one file has.
        std::string text = read_file(source / "configs/reference.json");
        for (const auto& [from, to] : {std::pair{"../samples/stocky", "tall"},
                                       {"../samples/", ""},
                                       {"\"idle\"", "\"walk\""},
                                       {"\"run\"", "\"walk\""}})
            text = replace_all(text, from, to);
        const Json reference = Json::parse(text, nullptr, true, true);
        for (const Json& layer : reference["layers"]) seeds.push_back(Json{{"layers", Json::array({layer})}}.dump());
        for (const char* key : {"source", "retarget", "output", "check"})
            seeds.push_back(Json{{key, reference[key]}}.dump());
        return seeds;
    }
    const std::string binary = read_file(small_sample(folder, "seed.fbx"));
    const std::string features = read_file(source / "tests/fuzz/features.fbx");
    if (target == "fbx_binary") return {binary, fbx::write_binary(fbx::parse_ascii(features))};
    return {ascii_records(fbx::parse_binary(binary).root), features};
}

}  // namespace rigbake::fuzz
