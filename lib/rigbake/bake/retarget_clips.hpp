#pragma once

#include "rigbake/bake/source.hpp"
#include "rigbake/base/parallel.hpp"
#include "rigbake/retarget/verify.hpp"

namespace rigbake {

/// Replaces each clip, which is on the source's file skeleton, by the same motion on the target's anatomical one, and
/// verifies it at `joins`. Throws a UsageError when the two do not fit each other or the settings.
void retarget_clips(const TransferSettings& given, const Subject& from, const Subject& onto,
                    const std::vector<SkinJoin>& joins, std::vector<BakedClip>& clips, SpareThreads* spare,
                    Notes& notes);

}  // namespace rigbake
