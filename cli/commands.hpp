#pragma once

#include "rigbake/bake/review.hpp"
#include "rigbake/bake/write_guard.hpp"

namespace rigbake::cli {

enum ExitCode { kDone = 0, kFound = 1, kWrongUsage = 2, kFileFailed = 3 };

/// The command line as it was parsed. Each command reads the members that it has flags for.
struct Arguments {
    std::vector<std::string> inputs;
    std::string file;
    std::string before;  ///< For `diff`, the first of the two.
    std::string output;
    std::string config;
    std::string target;
    std::string format;
    std::vector<std::string> clips;
    std::optional<double> fps;
    int threads = 0;
    std::string report;
    std::string shard;
    std::string depfile;
    std::string depfile_style;
    std::string junit;
    std::string baseline;
    Tolerances tolerances;
    bool force = false;
    bool overwrite = false;
    bool no_cache = false;
    bool dry_run = false;
    bool strict = false;
    bool prune = false;
    bool preview = false;
    bool json = false;
    bool verbose = false;
    bool quiet = false;
};

ExitCode run_bake(const Arguments& arguments);
ExitCode run_inspect(const Arguments& arguments);
ExitCode run_init(const Arguments& arguments);
ExitCode run_diff(const Arguments& arguments);
ExitCode run_check(const Arguments& arguments);
ExitCode run_preview(const Arguments& arguments);

[[nodiscard]] inline std::vector<Path> input_paths(const Arguments& arguments) {
    std::vector<Path> paths;
    for (const std::string& input : arguments.inputs) paths.push_back(path_from_text(input));
    return paths;
}

/// What messages call the config of `-c -`.
constexpr const char* kPipedConfig = "standard input";

[[nodiscard]] inline Path config_path(const Arguments& arguments) {
    return arguments.config == "-" ? Path(kPipedConfig) : path_from_text(arguments.config);
}

[[nodiscard]] inline Config config_of(const Arguments& arguments) {
    return arguments.config.empty() ? Config() : load_config(config_path(arguments));
}

/// A report or a page must not take the place of a model, of a file that one needs, or of a config.
inline void refuse_overwriting(const std::string& output, const Arguments& arguments) {
    if (output.empty()) return;
    WriteGuard guard;
    const Config config = config_of(arguments);
    for (const Path& file : config.files) guard.protect(file);
    for (const Path& file : config.named_files) guard.protect(file);
    for (const Path& file : input_paths(arguments)) guard.protect(file);
    for (const std::string& file : {arguments.file, arguments.before, arguments.baseline})
        guard.protect(path_from_text(file));
    guard.claim_report(path_from_text(output));
}

}  // namespace rigbake::cli
