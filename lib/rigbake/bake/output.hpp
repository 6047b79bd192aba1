#pragma once

#include "rigbake/bake/pipeline.hpp"

namespace rigbake {

/// The baked clips of one input. Its result has a summary for each.
struct Contribution {
    std::vector<BakedClip> clips;
    FileResult* result = nullptr;
    std::map<int, double> stale_events;  ///< As `take_stale_events` gives them.
    std::vector<bool> loops;             ///< As `loops_to_mark` gives them.
};

struct OutputPart {
    Path path;
    std::vector<Clip> clips;
    std::vector<ClipEvents> events;  ///< One a clip, with no curves if it has none.
};

/// One file with every clip, or one for each.
struct Output {
    Format format = Format::glb;
    std::vector<OutputPart> parts;
};

/// Names the clips, and the files that they go in, after the first contribution's job. Throws a FileError when
/// the format cannot hold them.
[[nodiscard]] Output arrange_output(const Pipeline& pipeline, const Subject& subject,
                                    std::vector<Contribution> contributions);

/// Puts each part in the subject's document, and hands over its bytes before the next is made. Nothing is written.
void encode_output(const Config& config, const Subject& subject, Output output, SpareThreads* spare, Notes& notes,
                   const std::function<void(OutputFile file, bool is_side_file)>& deliver);

}  // namespace rigbake
