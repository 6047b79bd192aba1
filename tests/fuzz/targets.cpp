#include "targets.hpp"

#include "rigbake/bake/batch.hpp"
#include "rigbake/base/bytes.hpp"
#include "rigbake/base/hash.hpp"
#include "rigbake/io/gltf/document.hpp"

namespace rigbake::fuzz {
namespace {

constexpr const char* kLayers = R"({"layers": [{"type": "foot_roll"}, {"type": "aim", "target": {"point": [1, 1, 2]}}],
                                   "output": {"tolerance_mm": 1}})";

std::string as_glb(std::string_view bytes) {
    if (bytes.starts_with("glTF")) return std::string(bytes);
    const std::size_t split = std::min(bytes.find('\0'), bytes.size());
    std::string chunks;
    const auto add_chunk = [&](std::uint32_t type, std::string data, char filler) {
        pad_to(data, 4, filler);
        append(chunks, static_cast<std::uint32_t>(data.size()));
        append(chunks, type);
        chunks += data;
    };
    add_chunk(gltf::kJsonChunk, std::string(bytes.substr(0, split)), ' ');
    add_chunk(gltf::kBinaryChunk, std::string(bytes.substr(std::min(split + 1, bytes.size()))), '\0');
    std::string glb = "glTF";
    append<std::uint32_t>(glb, 2);
    append(glb, static_cast<std::uint32_t>(12 + chunks.size()));
    return glb + chunks;
}

struct Verdict {
    std::string problem;
    Failure failure = Failure::none;
};

Verdict bake_and_judge(const Path& input, const Path& config, const Path& output, const Path& target = {}) {
    BatchOptions options{{{input}, output, config, target}};
    options.use_cache = false;
    options.threads = 1;
    options.measures = true;
    FileResult result;
    try {
        result = run_batch(options).results.at(0);
    } catch (const UsageError&) {
        return {"", Failure::config};
    } catch (const FileError&) {
        return {"", Failure::file};
    }
    // These are what an exception that nobody expected turns into.
    for (const char* vague : {": it could not be baked (", ": out of memory;"}) {
        if (result.error.starts_with(path_text(input) + vague)) return {result.error, result.failure};
    }
    for (const WrittenFile& file : result.written) {
        try {
            Notes notes;
            if (format_of(file.path)) static_cast<void>(read_asset(file.path, {}, notes));
        } catch (const FileError& error) {
            // An output's own rate may take it past a limit that the input met.
            if (std::string_view(error.what()).find("limit of") == std::string_view::npos)
                return {fmt::format("the output cannot be read back: {}", error.what())};
        }
        std::filesystem::remove(file.path);
    }
    return {"", result.failure};
}

}  // namespace

std::string run_target(std::string_view target, std::string_view bytes, const Path& folder) {
    const Path config = folder / "config.json";
    const Path output = folder / "out" / (stable_number(bytes) % 2 == 0 ? "out.glb" : "out.fbx");
    const Path tall = is_file(folder / "tall.glb") ? folder / "tall.glb" : small_sample(folder, "tall.glb");
    if (target == "config") {
        write_files({{config, std::string(bytes)}});
        return bake_and_judge(tall, config, output).problem;
    }
    if (target == "fbx_binary" && !bytes.starts_with("Kaydara FBX Binary")) return "";
    const Path input = folder / (target == "gltf" ? "in.glb" : (target == "bvh" ? "in.bvh" : "in.fbx"));
    write_files({{input, target == "gltf" ? as_glb(bytes) : std::string(bytes)}, {config, kLayers}});
    const Verdict layered = bake_and_judge(input, config, output);
    // What is no humanoid is converted instead.
    if (layered.failure == Failure::config) return bake_and_judge(input, {}, output).problem;
    if (!layered.problem.empty() || layered.failure != Failure::none) return layered.problem;
    const std::string as_source = bake_and_judge(input, {}, output, tall).problem;
    return as_source.empty() ? bake_and_judge(tall, {}, output, input).problem : as_source;
}

}  // namespace rigbake::fuzz
