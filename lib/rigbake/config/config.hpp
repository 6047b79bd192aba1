#pragma once

#include <set>

#include "rigbake/config/check_rules.hpp"
#include "rigbake/config/source_settings.hpp"
#include "rigbake/layers/layers.hpp"

namespace rigbake {

enum class Engine { unreal, unity, godot };

struct OutputSettings {
    std::optional<Engine> engine;
    std::optional<Format> format;
    WriteOptions write;
    bool split_clips = false;
    bool whole_frames = false;
    bool events = false;
    std::optional<std::string> root_name;
    // Templates for `fill_name`.
    std::optional<std::string> file_name;
    std::string clip_name = "{clip}";
    std::set<std::string> given_keys;  ///< Of those that an engine sets unless they are given.
};

struct Config {
    SourceSettings source;
    RetargetSettings retarget;
    std::vector<Layer> layers;
    bool has_layers_key = false;
    OutputSettings output;
    std::vector<CheckRule> check;
    std::vector<Path> files;        ///< The config itself and those that it extends.
    std::vector<Path> named_files;  ///< The others that those name.
    std::string text;               ///< What they say, without comments or layout.
};

/// Reads and checks a config, over those that it extends. Throws a UsageError that lists every problem.
[[nodiscard]] Config load_config(const Path& path);

/// Lays --format, unless it is empty, and --fps over a config. Throws a UsageError when one is wrong.
void override_config(Config& config, const std::string& format, std::optional<double> fps);

/// Call once the flags have been laid over it. It adds the default layers for retargeting and the engine's settings,
/// and throws a UsageError for settings that contradict each other. `names_file`: the output is given as one file.
void complete_config(Config& config, bool names_file = false);

/// How to read files that are judged rather than baked. They are taken to be this config's outputs: they have its
/// target's roles, if it has one, and their frames, size and rate are as they should be.
[[nodiscard]] SourceSettings judging_settings(const Config& config);

/// Reads one file's keys over `config`, logging what is wrong. `extends` is only checked.
void read_config(const Json& root, FieldLog& log, Config& config);

/// For `output.fps` and --fps.
constexpr Range kFpsRange{1, 1000};

}  // namespace rigbake
