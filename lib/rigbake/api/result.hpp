#pragma once

#include "rigbake/api/convert.hpp"
#include "rigbake/bake/steps.hpp"

namespace rigbake::api {

/// It never changes once the bake is done: each encoding works on a copy of the clips.
struct Result::State {
    Pipeline pipeline;
    std::shared_ptr<MemoryFiles> config_memory;
    Notes target_notes;
    // One of each for every source.
    std::vector<Subject> sources;  ///< Emptied when neither the output nor a preview needs them.
    std::vector<FileResult> results;
    std::vector<Contribution> contributions;
    std::vector<Path> files_on_disk;  ///< That were read, and must not be written over.

    Lazy<std::vector<Joint>> joints;
    Lazy<std::vector<Clip>> clips;

    [[nodiscard]] const Subject& subject() const { return pipeline.target ? *pipeline.target : sources[0]; }
};

}  // namespace rigbake::api
