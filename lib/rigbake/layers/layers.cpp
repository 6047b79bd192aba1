#include "rigbake/layers/layers.hpp"

#include <fmt/ranges.h>

#include "rigbake/base/text.hpp"
#include "rigbake/layers/secondary/chains.hpp"

namespace rigbake {
namespace {

template <class Settings>
concept AddsClips = Settings::kAddsClips;

template <class Settings>
concept MeetsContacts = std::is_same_v<Settings, BodyContactLayer> || std::is_same_v<Settings, FootRoll>;

/// Whether two layers that follow each other may share a solve. An effector's goals start from the pose before it, so
/// that has to be solved first.
bool may_share_solve(const Layer& a, const Layer& b) {
    return std::visit(
        []<class A, class B>(const A& /*a*/, const B& /*b*/) {
            return (MeetsContacts<A> && MeetsContacts<B>) ||
                   (std::is_same_v<A, Effector> && std::is_same_v<B, Effector>);
        },
        a.settings, b.settings);
}

/// Whether the layer applies to any of the clips. A sequence needs none of the input's own.
bool is_used(const Layer& layer, const Path& file, const std::vector<BakedClip>& clips) {
    return (std::holds_alternative<Sequence>(layer.settings) && names_clip(layer.clips, "", file)) ||
           std::ranges::any_of(clips, [&](const BakedClip& baked) { return applies_to(layer, baked.clip, file); });
}

/// A spring layer's chains, which are found once for all clips. None for any other layer.
SpringChains chains_for(const Layer& layer, LayerContext& context) {
    const auto* settings = std::get_if<SpringLayer>(&layer.settings);
    if (settings == nullptr) return {};
    SpringChains chains = find_chains(*settings, context.character, context.springs);
    if (chains.links.empty()) {
        context.notes.warn("{}: nothing in {} can swing; {}", layer.place, context.character.file,
                           settings->joints.empty()
                               ? R"(no hair, tail or cloth was found, so name their first "joints")"
                               : "each joint needs a child or some skin to show its bone");
    }
    return chains;
}

/// One layer, or several that may share a solve.
void apply_group(std::span<const Layer> group, const Path& file, const SpringChains& chains, LayerContext& context,
                 BakedClip& baked) {
    std::vector<const Effector*> effectors;
    std::vector<ContactLayers> contacts;
    for (const Layer& layer : group) {
        if (!applies_to(layer, baked.clip, file)) continue;
        baked.layers.push_back(&layer);
        std::visit(
            [&]<class Settings>(const Settings& settings) {
                if constexpr (std::is_same_v<Settings, Effector>) {
                    effectors.push_back(&settings);
                } else if constexpr (MeetsContacts<Settings>) {
                    if (contacts.empty() || !contacts.back().add(settings)) contacts.emplace_back().add(settings);
                } else if constexpr (std::is_same_v<Settings, SpringLayer>) {
                    apply_layer(settings, chains, context, baked);
                } else if constexpr (!std::is_same_v<Settings, Sequence>) {
                    apply_layer(settings, context, baked);
                }
            },
            layer.settings);
    }
    if (!effectors.empty()) apply_layer(effectors, context, baked);
    for (const ContactLayers& layers : contacts) apply_layer(layers, context, baked);
}

}  // namespace

bool names_clip(const std::vector<std::string>& patterns, const std::string& clip, const Path& file) {
    return patterns.empty() || std::any_of(patterns.begin(), patterns.end(), [&](const std::string& pattern) {
               const auto matches = [&](const std::string& name) { return matches_pattern(pattern, name); };
               return matches(clip) || matches(path_text(file.filename())) || matches(path_text(file.stem()));
           });
}

bool applies_to(const Layer& layer, const Clip& clip, const Path& file) {
    return names_clip(layer.clips, clip.name, file);
}

bool reads_other_clips(const Layer& layer) {
    return std::visit(
        [](const auto& settings) {
            if constexpr (requires { settings.reads_other_clips(); }) {
                return settings.reads_other_clips();
            } else {
                return false;
            }
        },
        layer.settings);
}

std::optional<std::string> wanted_root(const Layer& layer) {
    return std::visit(
        [](const auto& settings) -> std::optional<std::string> {
            if constexpr (requires { settings.wanted_root(); }) {
                return settings.wanted_root();
            } else {
                return std::nullopt;
            }
        },
        layer.settings);
}

void check_layers(const std::vector<Layer>& layers, const Path& file, const std::vector<BakedClip>& clips,
                  LayerContext& context) {
    std::vector<std::string> errors;
    bool clips_added = false;
    for (const Layer& layer : layers) {
        if (!layer.clips.empty() && !clips_added && !is_used(layer, file, clips)) continue;
        clips_added = clips_added ||
                      std::visit([]<class Settings>(const Settings&) { return AddsClips<Settings>; }, layer.settings);
        try {
            std::visit([&](const auto& settings) { check_layer(settings, layer.place, context); }, layer.settings);
        } catch (const UsageError& error) {
            errors.emplace_back(error.what());
        }
    }
    if (!errors.empty()) throw UsageError(fmt::format("{}", fmt::join(errors, "\n")));
}

std::vector<bool> apply_layers(std::span<const Layer> layers, const Path& file, std::vector<BakedClip>& clips,
                               LayerContext& context, SpareThreads* spare) {
    std::vector<bool> used;
    for (auto first = layers.begin(); first != layers.end();) {
        const auto end =
            std::find_if_not(first + 1, layers.end(), [&](const Layer& next) { return may_share_solve(*first, next); });
        for (auto layer = first; layer != end; ++layer) used.push_back(is_used(*layer, file, clips));
        if (const auto* sequence = std::get_if<Sequence>(&first->settings)) {
            if (used.back()) {
                clips.push_back(make_sequence(*sequence, first->place, clips, context));
                clips.back().layers = {&*first};
            }
            first = end;
            continue;
        }
        const SpringChains chains = used.back() ? chains_for(*first, context) : SpringChains();
        // Each clip gathers its own notes and new clips, so that their order does not depend on the threads.
        std::vector<Notes> notes(clips.size());
        std::vector<std::vector<BakedClip>> added(clips.size());
        parallel_for(spare, clips.size(), [&](std::size_t i) {
            LayerContext own{context.character, context.source_clips, context.load, notes[i], {}, path_text(file)};
            own.spare_threads = spare;
            apply_group({first, end}, file, chains, own, clips[i]);
            added[i] = std::move(own.added);
            // A layer that makes new clips leaves its mark on those.
            if (!added[i].empty()) clips[i].layers.pop_back();
        });
        for (std::size_t i = 0; i < notes.size(); ++i) {
            context.notes.append(notes[i]);
            std::move(added[i].begin(), added[i].end(), std::back_inserter(clips));
        }
        first = end;
    }
    return used;
}

}  // namespace rigbake
