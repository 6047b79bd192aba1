#pragma once

#include "rigbake/bake/review.hpp"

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
    std::string junit;
    Tolerances tolerances;
    bool force = false;
    bool no_cache = false;
    bool dry_run = false;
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

[[nodiscard]] inline Config config_of(const Arguments& arguments) {
    return arguments.config.empty() ? Config() : load_config(path_from_text(arguments.config));
}

/// A report or a page must not take the place of a model or of the config.
inline void refuse_overwriting(const std::string& output, const Arguments& arguments) {
    const Path path = path_from_text(output);
    if (output.empty() ||
        (!format_of(path) && extension_of(path) != ".bin" && !is_same_file(path, path_from_text(arguments.config))))
        return;
    throw UsageError(
        fmt::format("{}: writing it would overwrite an input, or pass for one; choose another name", output));
}

}  // namespace rigbake::cli
