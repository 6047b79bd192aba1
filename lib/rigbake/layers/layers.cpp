#include "rigbake/layers/layers.hpp"

#include <fmt/ranges.h>

#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

/// One of each kind, with its defaults.
template <class... Kinds>
std::vector<LayerSettings> every_kind(const std::variant<Kinds...>& /*kinds*/) {
    return {Kinds()...};
}

}  // namespace

std::optional<Layer> read_layer(const Field& field) {
    const std::vector<LayerSettings> kinds = every_kind(LayerSettings());
    std::vector<std::string> types;
    types.reserve(kinds.size());
    for (const LayerSettings& kind : kinds)
        types.emplace_back(std::visit([](const auto& settings) { return settings.kType; }, kind));
    const std::optional<std::size_t> kind = field["type"].required("one of " + quoted_list(types)).choice(types);
    if (!kind) {
        field.skip_members();
        return std::nullopt;
    }
    Layer layer{kinds[*kind], {}, field.place()};
    for (const Field& pattern : field["clips"].one_or_more()) layer.clips.push_back(pattern.text().value_or(""));
    if (field["clips"].is_list() && layer.clips.empty())
        field["clips"].error("the list is empty; leave the key out to mean every clip");
    std::visit([&](auto& settings) { read_settings(field, settings); }, layer.settings);
    return layer;
}

bool applies_to(const Layer& layer, const Clip& clip, const Path& file) {
    return layer.clips.empty() || std::any_of(layer.clips.begin(), layer.clips.end(), [&](const std::string& pattern) {
               const auto matches = [&](const std::string& name) { return matches_pattern(pattern, name); };
               return matches(clip.name) || matches(path_text(file.filename())) || matches(path_text(file.stem()));
           });
}

void check_layers(const std::vector<Layer>& layers, const Path& file, const std::vector<BakedClip>& clips,
                  LayerContext& context) {
    std::vector<std::string> errors;
    bool clips_added = false;
    for (const Layer& layer : layers) {
        const auto applies = [&](const BakedClip& baked) { return applies_to(layer, baked.clip, file); };
        if (!layer.clips.empty() && !clips_added && std::none_of(clips.begin(), clips.end(), applies)) continue;
        clips_added = clips_added || std::holds_alternative<AimOffsets>(layer.settings);
        try {
            std::visit([&](const auto& settings) { check_layer(settings, layer.place, context); }, layer.settings);
        } catch (const UsageError& error) {
            errors.emplace_back(error.what());
        }
    }
    if (!errors.empty()) throw UsageError(fmt::format("{}", fmt::join(errors, "\n")));
}

void apply_layers(const std::vector<Layer>& layers, const Path& file, std::vector<BakedClip>& clips,
                  LayerContext& context) {
    for (auto first = layers.begin(); first != layers.end();) {
        // Effectors that follow each other are solved together.
        const auto is_effector = [](const Layer& layer) { return std::holds_alternative<Effector>(layer.settings); };
        const auto end = is_effector(*first) ? std::find_if_not(first, layers.end(), is_effector) : first + 1;
        for (BakedClip& baked : clips) {
            std::vector<const Effector*> effectors;
            for (auto layer = first; layer != end; ++layer) {
                if (!applies_to(*layer, baked.clip, file)) continue;
                std::visit(
                    [&]<class Settings>(const Settings& settings) {
                        if constexpr (std::is_same_v<Settings, Effector>) {
                            effectors.push_back(&settings);
                        } else {
                            apply_layer(settings, context, baked);
                        }
                    },
                    layer->settings);
            }
            if (!effectors.empty()) apply_layer(effectors, context, baked);
        }
        std::move(context.added.begin(), context.added.end(), std::back_inserter(clips));
        context.added.clear();
        first = end;
    }
}

}  // namespace rigbake
