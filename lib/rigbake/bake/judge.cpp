#include "rigbake/bake/judge.hpp"

#include "rigbake/body/hierarchy.hpp"

namespace rigbake {
namespace {

/// The last ground that a layer of the config names for this clip.
std::optional<Ground> layers_ground(const Judge& judge, const Clip& clip) {
    std::optional<Ground> ground;
    Notes unused;
    const std::vector<Clip> no_clips;
    LayerContext context{judge.character, no_clips, judge.load, unused, {}};
    for (const Layer& layer : judge.config.layers) {
        std::visit(
            [&](const auto& settings) {
                if constexpr (requires { std::optional<GroundSettings>(settings.ground); }) {
                    const std::optional<GroundSettings> given = settings.ground;
                    if (given && (given->mesh || given->plane) && applies_to(layer, clip, judge.file))
                        ground = ground_of(*given, {{kUp * judge.character.ground.value_or(0)}}, context);
                }
            },
            layer.settings);
    }
    return ground;
}

}  // namespace

Judge make_judge(const Config& config, const Character& character, Path file, decltype(LayerContext::load) load) {
    return {config, character, std::move(file), std::move(load), find_seams(anatomical(character))};
}

Verdict judge_clip(const Judge& judge, const Clip& clip, QualityHints hints) {
    hints.keeps_heights = judge.keeps_heights;
    if (judge.load) hints.ground = layers_ground(judge, clip);
    // A key that is not finite is named where the file has it.
    const bool rehangs = judge.character.file_hierarchy && !first_non_finite(clip);
    std::optional<Clip> copy;
    if (rehangs || clip.contacts.has_footsteps) {
        copy = rehangs ? to_anatomy(judge.character, clip) : clip;
        copy->contacts = {};
    }
    return check_clip(judge.config.check, rehangs ? anatomical(judge.character) : judge.character, judge.seams,
                      copy ? *copy : clip, judge.file, std::move(hints), judge.findings_only);
}

}  // namespace rigbake
