#pragma once

#include "rigbake/config/config.hpp"

namespace rigbake {

/// What any clip of one character and file is judged with: by `check`, by a bake and for a preview alike. The config
/// and the character must outlive it.
struct Judge {
    const Config& config;
    const Character& character;
    Path file;                          ///< For `clips` patterns.
    decltype(LayerContext::load) load;  ///< With one, a clip is judged on the ground that the config's layers give it.
    SkinSeams seams;                    ///< Of the anatomical character.
    bool keeps_heights = true;          ///< For a preview.
    bool findings_only = false;         ///< Figures within their limits are not wanted, which is faster.
};

[[nodiscard]] Judge make_judge(const Config& config, const Character& character, Path file,
                               decltype(LayerContext::load) load = {});

/// Judges the motion alone. A clip that carries contacts is copied without them, since no file holds them.
[[nodiscard]] Verdict judge_clip(const Judge& judge, const Clip& clip, QualityHints hints = {});

}  // namespace rigbake
