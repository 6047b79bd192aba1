#pragma once

#include <set>

#include "rigbake/config/config.hpp"

namespace rigbake {

/// One input, and where its output goes.
struct Job {
    Path input;
    Path output;  ///< With `split_clips`, each clip's file is named after this one.
    Format format = Format::glb;
    Path page;  ///< Its preview, if one is asked for.
    /// The same for jobs whose split clips could be given the same file: one of their outputs.
    Path group;
    Path root;  ///< The folder that the input was found in or below, or else its own.
    /// What its entry in the cache is named after. Split clips for two targets are different files, so these differ.
    Path key;
};

struct Plan {
    std::vector<Job> jobs;
    Path folder;              ///< That holds the outputs.
    bool names_file = false;  ///< The output was given as a file, and not as a folder.
};

/// Expands folders and globs and mirrors them under `output`, unless that names the one file to write. Throws a
/// UsageError when two inputs would give one output, or an output would overwrite an input.
[[nodiscard]] Plan plan_jobs(const std::vector<Path>& inputs, const Path& output, const Config& config);

/// Which of `count` shards, from 1, a job is in. It depends only on its group's path inside the plan's folder.
[[nodiscard]] int shard_of(const Plan& plan, const Job& job, int count);

/// {file}: the input's name.
[[nodiscard]] std::string file_field(const Config& config, const Path& input);

/// {model}: the target's name, or else the input's.
[[nodiscard]] std::string model_name(const Config& config, const Path& input);

/// With `split_clips`, the name of a clip's file, without its extension and before it is made distinct.
[[nodiscard]] std::string split_name(const Config& config, const Job& job, const std::string& clip, bool is_only_clip);

}  // namespace rigbake
