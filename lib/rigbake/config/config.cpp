#include "rigbake/config/config.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "rigbake/base/text.hpp"
#include "rigbake/config/engine.hpp"
#include "rigbake/config/json_text.hpp"
#include "rigbake/config/layer_settings.hpp"

namespace rigbake {
namespace {

constexpr int kConfigVersion = 1;

std::optional<std::string> read_template(const Field& field) {
    std::optional<std::string> text = field.text();
    if (!text) return std::nullopt;
    std::string rest = *text;
    for (const char* known : {"{file}", "{clip}", "{model}", "{motion}"}) rest = replace_all(rest, known, "_");
    if (rest.empty() || rest.find_first_of("{}") != std::string::npos)
        field.error("a name takes text, {file} and {clip}, or {model} and {motion}, such as \"A_{file}_{clip}\"");
    return text;
}

void read_output(const Field& field, Config& config) {
    OutputSettings& output = config.output;
    if (const auto format = field["format"].choice({"glb", "gltf", "fbx", "bvh", "vrma"}))
        output.format = std::array{Format::glb, Format::gltf, Format::fbx, Format::bvh, Format::vrma}.at(*format);
    if (const auto engine = field["engine"].choice({"unreal", "unity", "godot"}))
        output.engine = static_cast<Engine>(*engine);
    for (const char* key : {"meshes", "split_clips", "whole_frames", "root_name", "clip_name"}) {
        if (field.has(key)) output.given_keys.insert(key);
    }
    assign(field["whole_frames"].flag(), output.whole_frames);
    assign(field["events"].flag(), output.events);
    assign(field["fps"].number(kFpsRange), config.source.read.fps);
    if (const std::optional<double> mm = field["tolerance_mm"].number({0, 1000}))
        output.write.tolerance_m = *mm > 0 ? std::optional(*mm / 1000) : std::nullopt;
    assign(field["meshes"].flag(), output.write.meshes);
    assign(field["split_clips"].flag(), output.split_clips);
    assign(read_unit(field["fbx_unit"]), output.write.fbx_unit_m);
    assign(read_up(field["fbx_up"]), output.write.fbx_up);
    assign(field["root_name"].text(), output.root_name);
    assign(read_template(field["file_name"]), output.file_name);
    assign(read_template(field["clip_name"]), output.clip_name);
}

void load_into(const Path& path, Config& config, std::vector<std::string>& errors) {
    std::string bytes;
    try {
        bytes = read_file(path);
    } catch (const FileError& error) {
        throw UsageError(error.what());
    }
    config.files.push_back(path);
    FieldLog log{path, {}, {}};
    const Json root = parse_config_text(bytes, log);
    const Field extends = Field(&root, "", log)["extends"];
    if (const std::optional<Path> base = extends.existing_file()) {
        if (std::any_of(config.files.begin(), config.files.end(),
                        [&](const Path& file) { return is_same_file(file, *base); })) {
            extends.error(fmt::format("\"{}\" leads back to this config; break the circle", path_text(*base)));
        } else {
            load_into(*base, config, errors);
        }
    }
    read_config(root, log, config);
    config.text += root.dump(-1, ' ', false, Json::error_handler_t::replace);
    for (const Path& file : log.named_files) {
        if (std::find(config.files.begin(), config.files.end(), file) == config.files.end())
            config.named_files.push_back(file);
    }
    errors.insert(errors.end(), log.errors.begin(), log.errors.end());
}

}  // namespace

void read_config(const Json& root, FieldLog& log, Config& config) {
    const Field field(&root, "", log);
    static_cast<void>(field["$schema"].text());
    static_cast<void>(field["extends"].existing_file());
    if (const std::optional<int> version = field["version"].integer({1, 1e9}); version && *version > kConfigVersion) {
        field["version"].error(fmt::format("this rigbake reads version {}; use a newer rigbake", kConfigVersion));
    }
    read_source(field["source"], config.source);
    read_retarget(field["retarget"], config.retarget);
    if (field["layers"].present()) {
        config.layers.clear();
        config.has_layers_key = true;
    }
    for (const Field& item : field["layers"].items()) {
        if (std::optional<Layer> layer = read_layer(item)) config.layers.push_back(std::move(*layer));
    }
    read_output(field["output"], config);
    for (CheckRule& rule : read_check_rules(field["check"])) config.check.push_back(std::move(rule));
    report_unknown_keys(log);
}

void override_config(Config& config, const std::string& format, std::optional<double> fps) {
    if (!format.empty()) config.output.format = format_of(path_from_bytes("a." + format));
    if (!format.empty() && !is_writable(config.output.format))
        throw UsageError(fmt::format("\"{}\" is no output format; use glb, gltf, fbx, bvh or vrma", format));
    if (!fps) return;
    if (!(*fps >= kFpsRange.low && *fps <= kFpsRange.high))
        throw UsageError(
            fmt::format("--fps {:g} is out of range; use {:g} to {:g}", *fps, kFpsRange.low, kFpsRange.high));
    config.source.read.fps = fps;
}

void complete_config(Config& config, bool names_file) {
    apply_engine_defaults(config, names_file);
    if (config.retarget.merge && !config.retarget.target)
        throw UsageError(
            "retarget.merge gathers clips in a character's file; name it with --target or retarget.target");
    if (!config.retarget.target) return;
    if (!config.has_layers_key)
        config.layers = {{BodyContactLayer(), {}, "retargeting"}, {FootRoll(), {}, "retargeting"}};
    const std::optional<Format> format = format_of(*config.retarget.target);
    // Clips on the skeleton of a VRM animation are not one by default. Any other target gives its own format.
    if (!config.output.format && format == Format::vrma) config.output.format = Format::glb;
}

Config load_config(const Path& path) {
    Config config;
    std::vector<std::string> errors;
    load_into(path, config, errors);
    if (!errors.empty()) throw UsageError(fmt::format("{}", fmt::join(errors, "\n")));
    return config;
}

SourceSettings judging_settings(const Config& config) {
    SourceSettings settings = config.retarget.target ? config.retarget.character : config.source;
    settings.skip_frames = 0;
    settings.height_m.reset();
    settings.read.fps.reset();
    settings.read.allow_outside_files = config.source.read.allow_outside_files;
    return settings;
}

}  // namespace rigbake
