#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include "rigbake/base/bytes.hpp"
#include "rigbake/base/json.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/bvh/bvh.hpp"
#include "rigbake/io/fbx/fbx.hpp"
#include "rigbake/io/fbx/record.hpp"
#include "rigbake/io/gltf/gltf.hpp"
#include "targets.hpp"

namespace rigbake::fuzz {
namespace {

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
        return {bvh::write(asset.skeleton, asset.clips, notes)};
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
    const std::string old = read_file(source / "tests/fuzz/version6.fbx");
    if (target == "fbx_binary")
        return {binary, fbx::write_binary(fbx::parse_ascii(features)), fbx::write_binary(fbx::parse_ascii(old))};
    return {ascii_records(fbx::parse_binary(binary).root), features, old};
}

}  // namespace rigbake::fuzz
