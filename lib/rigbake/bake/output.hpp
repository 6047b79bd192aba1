#pragma once

#include "rigbake/bake/bake.hpp"

namespace rigbake {

/// The baked clips of one input. Its result has a summary for each.
struct Contribution {
    std::vector<BakedClip> clips;
    FileResult* result = nullptr;
    std::string page;
};

/// Names the clips, and writes them in the subject's document to the output of the first contribution's job.
void write_output(const Subject& subject, std::vector<Contribution> contributions, BakeRun& run);

}  // namespace rigbake
