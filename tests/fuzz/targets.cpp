#include "targets.hpp"

#include <sstream>

#include "rigbake/bake/batch.hpp"
#include "rigbake/base/bytes.hpp"
#include "rigbake/base/hash.hpp"
#include "rigbake/io/gltf/document.hpp"
#include "rigbake/io/numpy/arrays.hpp"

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

std::uint32_t zip_checksum(std::string_view bytes) {
    std::uint32_t crc = ~0U;
    for (const char byte : bytes) {
        crc ^= static_cast<unsigned char>(byte);
        for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1U) ^ ((crc & 1U) != 0 ? 0xEDB88320U : 0U);
    }
    return ~crc;
}

}  // namespace

std::string as_numpy_file(std::string_view bytes) {
    if (bytes.starts_with("PK") || bytes.starts_with(numpy::kArrayMagic)) return std::string(bytes);
    std::istringstream names(std::string(bytes.substr(0, bytes.find('\n'))));
    std::string files;
    std::string directory;
    std::uint16_t count = 0;
    std::string name;
    for (std::size_t at = bytes.find(numpy::kArrayMagic); at != std::string_view::npos && names >> name; ++count) {
        const std::size_t next = bytes.find(numpy::kArrayMagic, at + 1);
        const std::string_view array = bytes.substr(at, next - at);
        std::string header(10, '\0');  // Stored, with no flags and no date.
        append(header, zip_checksum(array));
        append(header, static_cast<std::uint32_t>(array.size()));
        append(header, static_cast<std::uint32_t>(array.size()));
        append(header, static_cast<std::uint16_t>(name.size()));
        append<std::uint16_t>(header, 0);
        directory.append("PK\1\2").append(2, '\0').append(header).append(10, '\0');
        append(directory, static_cast<std::uint32_t>(files.size()));
        directory += name;
        files.append("PK\3\4").append(header).append(name).append(array);
        at = next;
    }
    std::string end = "PK\5\6" + std::string(4, '\0');
    append(end, count);
    append(end, count);
    append(end, static_cast<std::uint32_t>(directory.size()));
    append(end, static_cast<std::uint32_t>(files.size()));
    append<std::uint16_t>(end, 0);
    return files + directory + end;
}

std::string run_target(std::string_view target, std::string_view bytes, const Path& folder) {
    const Path config = folder / "config.json";
    const Path output = folder / "out" / (stable_number(bytes) % 2 == 0 ? "out.glb" : "out.fbx");
    const Path tall = is_file(folder / "tall.glb") ? folder / "tall.glb" : small_sample(folder, "tall.glb");
    if (target == "config") {
        write_files({{config, std::string(bytes)}});
        return bake_and_judge(tall, config, output).problem;
    }
    if (target == "fbx_binary" && !bytes.starts_with("Kaydara FBX Binary")) return "";
    OutputFile file{folder / (target == "bvh" ? "in.bvh" : "in.fbx"), std::string(bytes)};
    if (target == "gltf") file = {folder / "in.glb", as_glb(bytes)};
    if (target == "numpy") file = {folder / "in.npz", as_numpy_file(bytes)};
    const Path input = file.path;
    write_files({file, {config, kLayers}});
    const Verdict layered = bake_and_judge(input, config, output);
    // What is no humanoid is converted instead.
    if (layered.failure == Failure::config) return bake_and_judge(input, {}, output).problem;
    if (!layered.problem.empty() || layered.failure != Failure::none) return layered.problem;
    const std::string as_source = bake_and_judge(input, {}, output, tall).problem;
    return as_source.empty() ? bake_and_judge(tall, {}, output, input).problem : as_source;
}

}  // namespace rigbake::fuzz
