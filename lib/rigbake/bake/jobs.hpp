#pragma once

#include "rigbake/config/config.hpp"

namespace rigbake {

/// One input, and where its output goes.
struct Job {
    Path input;
    Path output;  ///< With `split_clips`, each clip's file is named after this one.
    Format format = Format::glb;
    Path page;  ///< Its preview, if one is asked for.
};

struct Plan {
    std::vector<Job> jobs;
    Path folder;  ///< That holds the outputs.
};

/// Expands folders and globs and mirrors them under `output`, unless that names the one file to write. Throws a
/// UsageError when two inputs would give one output, or an output would overwrite an input.
[[nodiscard]] Plan plan_jobs(const std::vector<Path>& inputs, const Path& output, const Config& config);

/// Which of `count` shards, from 1, a job is in. It depends only on the output's path inside the plan's folder.
[[nodiscard]] int shard_of(const Plan& plan, const Job& job, int count);

/// Fills {file} and {clip} in a name's template.
[[nodiscard]] std::string fill_name(const std::string& name_template, const std::string& file, const std::string& clip);

}  // namespace rigbake
