#pragma once

#include "rigbake/bake/batch.hpp"

namespace rigbake {

/// Throws a UsageError that says what is needed, if this build has no preview.
void require_preview();

/// A page that shows `file`, beside `before` unless that is empty. The config gives the roles, `check`'s limits the
/// ground and the aim target, and `tolerances` are those of `diff`.
[[nodiscard]] std::string preview_files(const Path& file, const Path& before, const Config& config,
                                        const Tolerances& tolerances, Notes& notes);

/// A page that shows one input before and after its bake.
[[nodiscard]] std::string preview_bake(const BakedPair& pair);

/// Links to every page of a batch, the worst first, and to those of earlier batches that are still there. It is to be
/// written in the batch's folder.
[[nodiscard]] std::string preview_index(const Batch& batch);

}  // namespace rigbake
