#pragma once

#include "rigbake/bake/pipeline.hpp"

namespace rigbake {

/// Gives the clips of one written output the findings and figures that `check` has for that file. They have those
/// already if the file holds all that was judged. If it may not, having lost its skin or keys or gained other names,
/// `check` is run on it. `judged_names` are the names that the clips were judged under, in the results' order.
void judge_as_written(const Config& config, const Subject& subject, const std::vector<FileResult*>& results,
                      const std::vector<std::string>& judged_names, SpareThreads* spare);

}  // namespace rigbake
