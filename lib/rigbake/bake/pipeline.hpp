#pragma once

#include "rigbake/bake/result.hpp"
#include "rigbake/bake/source.hpp"
#include "rigbake/base/parallel.hpp"
#include "rigbake/quality/seams.hpp"
#include "rigbake/retarget/verify.hpp"

namespace rigbake {

/// What is read from a target's skin, once a run.
struct TargetFit {
    SkinSeams seams;
    std::vector<SkinJoin> joins;
};

/// What is done to every input of a run.
struct Pipeline {
    Config config;
    std::vector<std::string> clip_patterns;  ///< None selects every clip.
    bool measures = false;                   ///< Each clip's quality is wanted, before and after.
    std::shared_ptr<const Subject> target;   ///< Many runs may share one, with its fit.
    Lazy<TargetFit> target_fit;
};

/// Of a pipeline that has a target. The first call, from any thread, does the work and fits the target's shape too.
const TargetFit& fit_target(const Pipeline& pipeline);

/// Gives the contents of a file that a layer names. It is called from any thread.
using MotionLoader = decltype(LayerContext::load);

/// One input's clips as they will be written, on the target if there is one and else on the source.
struct BakedInput {
    std::vector<BakedClip> clips;
    std::vector<ClipSummary> summaries;  ///< One a clip.
    std::vector<bool> layers_used;       ///< One a layer: whether any clip matched it.
};

/// For each pattern, whether any of `clips` matches it.
[[nodiscard]] std::vector<bool> patterns_used(const std::vector<std::string>& patterns, const std::vector<Clip>& clips);

/// Selects clips, retargets them, applies the layers and measures the result, all in memory. The source's path is only
/// its name, in messages and for `clips` patterns. The source may gain a root joint. Throws a UsageError when the
/// config does not fit the character, and a FileError when a clip cannot be baked.
[[nodiscard]] BakedInput run_pipeline(const Pipeline& pipeline, Subject& source, const MotionLoader& load,
                                      SpareThreads* spare, Notes& notes);

}  // namespace rigbake
