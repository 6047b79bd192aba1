#pragma once

#include "rigbake/config/config.hpp"

namespace rigbake {

/// One input, and where its output goes.
struct Job {
    Path input;
    Path output;  ///< With `split_clips`, each clip's file is named after this one.
    Format format = Format::glb;
};

/// Expands folders and mirrors them under `output`, unless that names the one file to write. Throws a UsageError when
/// two inputs would give one output, or an output would overwrite an input.
[[nodiscard]] std::vector<Job> plan_jobs(const std::vector<Path>& inputs, const Path& output, const Config& config);

/// Fills {file} and {clip} in a name's template.
[[nodiscard]] std::string fill_name(const std::string& name_template, const std::string& file, const std::string& clip);

}  // namespace rigbake
