#include "rigbake/bake/inspect.hpp"

#include "rigbake/bake/source.hpp"
#include "rigbake/body/hierarchy.hpp"

namespace rigbake {

Inspection inspect_file(const Path& path, const Config& config, Notes& notes) {
    Asset asset = read_source(path, config.source, notes);
    Inspection inspection{path, asset.format, characterise_asset(asset, config.source, notes), {}};
    const Character& character = anatomical(inspection.character);
    for (Clip& clip : asset.clips) {
        BakedClip baked{to_anatomy(inspection.character, std::move(clip)), {}, {}, {}};
        baked.timeline = read_timeline(character, baked.clip);
        const auto layer = std::find_if(config.layers.begin(), config.layers.end(), [&](const Layer& candidate) {
            return std::holds_alternative<FootRoll>(candidate.settings) && applies_to(candidate, baked.clip, path);
        });
        const GaitHints hints = layer != config.layers.end() ? std::get<FootRoll>(layer->settings).hints : GaitHints();
        if (character.rig.has_legs()) {
            find_footsteps(character, baked.clip, baked.timeline, hints);
            baked.footsteps = list_footsteps(character, baked.clip);
        }
        inspection.clips.push_back(summarise(baked));
    }
    return inspection;
}

}  // namespace rigbake
