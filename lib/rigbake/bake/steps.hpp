#pragma once

#include "rigbake/bake/output.hpp"

namespace rigbake {

// The steps that a batch of files and a bake in memory share.

/// Empty when there are no patterns, or one of them matches a clip.
[[nodiscard]] std::string no_match_error(const Path& file, const std::vector<std::string>& patterns,
                                         const std::vector<Clip>& clips);

/// Reads the input of `result` into `source`, and gives its clips as they will be written. With `for_page`, a source is
/// characterised even if the bake has no need of that.
[[nodiscard]] Contribution bake_input(const Pipeline& pipeline, bool for_page, SpareThreads* spare, Subject& source,
                                      FileResult& result);

/// Turns whatever `work` throws into the failure of `results`.
void catch_failure(const std::vector<FileResult*>& results, const std::function<void()>& work);

/// `notes` are those of `encode_output`.
void add_writer_notes(const Pipeline& pipeline, Notes notes, FileResult& result);

/// One for each clip pattern and each layer that no input had a use for.
[[nodiscard]] std::vector<std::string> idle_pattern_warnings(const Pipeline& pipeline,
                                                             const std::vector<FileResult>& results);

}  // namespace rigbake
