#include "rigbake/config/layer_settings.hpp"

#include "rigbake/base/text.hpp"
#include "rigbake/config/values.hpp"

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
    Layer layer{kinds[*kind], read_patterns(field["clips"]), field.place()};
    std::visit([&](auto& settings) { read_settings(field, settings); }, layer.settings);
    return layer;
}

}  // namespace rigbake
