#pragma once

#include "rigbake/bake/source.hpp"

namespace rigbake {

/// Gives the skeleton a joint above its hips, if `output.root_name` would otherwise rename the hips.
void add_root_to_name(const OutputSettings& output, const SourceSettings& settings, Subject& subject, Notes& notes);

/// Starts and ends the clip on a frame, at a whole or NTSC rate unless `fps` is given. A loop is stretched by at most
/// half a frame, so that it still closes. Any other clip keeps its timing, and its last step is made a whole one.
void fit_to_whole_frames(const Character& character, std::optional<double> fps, BakedClip& baked);

/// Gives clips names that say what they are, and that the engine accepts. `takes` are the names of the input's clips.
void name_for_engine(const Config& config, const Path& input, const std::vector<std::string>& takes,
                     std::vector<BakedClip>& clips);

/// For each of one input's clips: whether its final name has to tell the engine that it loops.
[[nodiscard]] std::vector<bool> loops_to_mark(const OutputSettings& output, const std::vector<std::string>& takes,
                                              const std::vector<BakedClip>& clips);

}  // namespace rigbake
