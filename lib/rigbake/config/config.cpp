#include "rigbake/config/config.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "rigbake/base/text.hpp"
#include "rigbake/config/json_text.hpp"

namespace rigbake {
namespace {

constexpr int kConfigVersion = 1;

/// Metres in a unit that is given by name or as a number.
std::optional<double> read_unit(const Field& field) {
    constexpr std::array kMetres{1.0, 0.01, 0.001, 0.0254};
    if (!field.is_text()) return field.number({1e-6, 1000});
    const std::optional<std::size_t> unit = field.choice({"m", "cm", "mm", "inch"});
    return unit ? std::optional(kMetres.at(*unit)) : std::nullopt;
}

std::optional<Vec3> read_up(const Field& field) {
    const std::optional<std::size_t> axis = field.choice({"y", "z"});
    return axis ? std::optional(*axis == 0 ? kUp : Vec3(0, 0, 1)) : std::nullopt;
}

void read_rig(const Field& field, std::map<std::string, std::vector<JointRef>>& rig) {
    for (const Role& role : roles_of({})) {
        const Field joints = field[role.name];
        if (!joints.present()) continue;
        std::vector<JointRef>& slot = rig[role.name] = {};
        if (joints.is_null()) continue;
        if (role.is_list) {
            slot = read_joints(joints);
        } else if (const std::optional<JointRef> joint = read_joint(joints)) {
            slot.push_back(*joint);
        }
    }
}

void read_character(const Field& field, SourceSettings& settings) {
    read_rig(field["rig"], settings.rig);
    assign(field["rest_pose"].existing_file(), settings.rest_pose);
    if (field.has("rest_pose")) {
        settings.rest_pose_place = field["rest_pose"].place();
        settings.rest_frame.reset();
    }
}

void read_retarget(const Field& field, RetargetSettings& retarget) {
    assign(field["target"].existing_file(), retarget.target);
    read_character(field, retarget.character);
    TransferSettings& transfer = retarget.transfer;
    assign(field["match_source"].flag(), transfer.match_source);
    assign(field["hands"].number(kUnitRange), transfer.hands);
    if (field["map"].present()) transfer.map.clear();
    for (const auto& [name, partner] : field["map"].members()) {
        if (const std::optional<JointRef> joint = read_joint(partner))
            transfer.map.push_back({{name, partner.place()}, *joint});
    }
    if (field["offsets"].present()) transfer.offsets.clear();
    for (const Field& item : field["offsets"].items()) {
        const std::optional<JointRef> joint = read_joint(item["joint"].required("a joint of the target"));
        const std::optional<Vec3> rotation = read_rotation(item);
        if (joint && rotation) transfer.offsets.push_back({*joint, from_axis_angle(*rotation)});
    }
    assign(field["keep_clips"].flag(), retarget.keep_clips);
    assign(field["merge"].flag(), retarget.merge);
}

void read_source(const Field& field, SourceSettings& source) {
    read_character(field, source);
    assign(field["rest_frame"].integer({0, 1e9}), source.rest_frame);
    if (field.has("rest_frame") && field.has("rest_pose"))
        field["rest_frame"].error("it takes the place of \"rest_pose\"; give one of the two");
    assign(read_direction(field["forward"]), source.forward);
    assign(field["skip_frames"].integer({0, 1e9}), source.skip_frames);
    assign(field["height_m"].number({0.001, 1000}), source.height_m);
    assign(read_unit(field["unit"]), source.read.unit_m);
    assign(read_up(field["up"]), source.read.up);
    field["bvh_positions"].choose({"auto", "replace", "add"}, source.read.bvh_positions);
    assign(field["allow_outside_files"].flag(), source.read.allow_outside_files);
}

std::optional<std::string> read_template(const Field& field) {
    std::optional<std::string> text = field.text();
    if (!text) return std::nullopt;
    if (text->empty() ||
        replace_all(replace_all(*text, "{file}", ""), "{clip}", "").find_first_of("{}") != std::string::npos) {
        field.error("a name takes text, {file} and {clip}, such as \"A_{file}_{clip}\"");
    }
    return text;
}

void read_output(const Field& field, Config& config) {
    OutputSettings& output = config.output;
    if (const auto format = field["format"].choice({"glb", "gltf", "fbx"}))
        output.format = static_cast<Format>(*format);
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

void complete_config(Config& config) {
    if (config.retarget.merge && !config.retarget.target)
        throw UsageError(
            "retarget.merge gathers clips in a character's file; name it with --target or retarget.target");
    if (!config.retarget.target) return;
    if (!config.has_layers_key) config.layers = {{FootRoll(), {}, "retargeting"}};
    const std::optional<Format> format = format_of(*config.retarget.target);
    if (!config.output.format)
        config.output.format = format == Format::fbx || format == Format::gltf ? format : Format::glb;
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
