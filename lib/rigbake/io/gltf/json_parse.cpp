// A character with many clips has megabytes of JSON, which simdjson reads several times as fast as nlohmann.

#include "rigbake/io/gltf/json_parse.hpp"

#include <simdjson.h>
#include <nlohmann/json.hpp>

#include <cstring>
#include <map>

#include "rigbake/base/error.hpp"
#include "rigbake/base/limits.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/maths/trig.hpp"

namespace rigbake::gltf {
namespace {

/// As `==`, which a compiler does not inline in a unit of this size. With the length known it is an instruction or two.
template <std::size_t Size>
RIGBAKE_ALWAYS_INLINE bool is(std::string_view text, const char (&word)[Size]) {
    return text.size() == Size - 1 && std::memcmp(text.data(), word, Size - 1) == 0;
}

Json to_json(simdjson::dom::element element);

/// Of a repeated key the last counts, as it does in JavaScript.
template <class Convert>
Json::object_t to_object(simdjson::dom::object source, Convert convert) {
    constexpr std::size_t kMostSearched = 32;
    Json::object_t members;
    members.reserve(source.size());
    std::map<std::string_view, std::size_t> later;
    for (const auto field : source) {
        const auto searched = members.begin() + static_cast<std::ptrdiff_t>(std::min(members.size(), kMostSearched));
        auto known =
            std::find_if(members.begin(), searched, [&](const auto& member) { return member.first == field.key; });
        if (known == searched && members.size() >= kMostSearched)
            known = members.begin() +
                    static_cast<std::ptrdiff_t>(later.try_emplace(field.key, members.size()).first->second);
        (known != members.end() ? *known : members.emplace_back(field.key, nullptr)).second = convert(field);
    }
    return members;
}

Json to_json(simdjson::dom::element element) {
    using Type = simdjson::dom::element_type;
    switch (element.type()) {
        case Type::ARRAY: {
            const simdjson::dom::array source = element.get_array().value_unsafe();
            Json::array_t items;
            items.reserve(source.size());
            for (const simdjson::dom::element item : source) items.push_back(to_json(item));
            return items;
        }
        case Type::OBJECT:
            return to_object(element.get_object().value_unsafe(),
                             [](const auto& field) { return to_json(field.value); });
        case Type::INT64: {
            const std::int64_t number = element.get_int64().value_unsafe();
            return number < 0 ? Json(number) : Json(static_cast<std::uint64_t>(number));
        }
        case Type::UINT64: return element.get_uint64().value_unsafe();
        case Type::DOUBLE: return element.get_double().value_unsafe();
        case Type::STRING: return std::string(element.get_string().value_unsafe());
        case Type::BOOL: return element.get_bool().value_unsafe();
        default: return nullptr;
    }
}

simdjson::dom::object object_of(simdjson::dom::element element, std::string_view what) {
    if (!element.is_object()) fail("/animations: {} is not an object; export the file again", what);
    return element.get_object().value_unsafe();
}

simdjson::dom::array list_of(const simdjson::dom::key_value_pair& field) {
    if (!field.value.is_array()) fail("\"{}\" is not a list; export the file again", field.key);
    return field.value.get_array().value_unsafe();
}

std::string_view text_of(const simdjson::dom::key_value_pair& field) {
    if (!field.value.is_string()) fail("/animations: a \"{}\" is not text; export the file again", field.key);
    return field.value.get_string().value_unsafe();
}

void read_addition(const simdjson::dom::key_value_pair& field, Json& additions) {
    if (is(field.key, "extras") || is(field.key, "extensions"))
        additions[std::string(field.key)] = to_json(field.value);
}

void read_sampler(simdjson::dom::element element, StoredSampler& sampler) {
    for (const auto field : object_of(element, "a sampler")) {
        if (is(field.key, "input")) {
            sampler.input = to_json(field.value);
        } else if (is(field.key, "output")) {
            sampler.output = to_json(field.value);
        } else if (is(field.key, "interpolation")) {
            sampler.interpolation = text_of(field);
        } else {
            read_addition(field, sampler.additions);
        }
    }
}

void read_channel_target(simdjson::dom::element element, StoredChannel& channel) {
    const simdjson::dom::object target = object_of(element, "a target");
    for (const auto part : target) {
        if (is(part.key, "node")) channel.node = to_json(part.value);
        if (is(part.key, "path")) channel.path = text_of(part);
    }
    const bool is_transform =
        is(channel.path, "translation") || is(channel.path, "rotation") || is(channel.path, "scale");
    if (!is_transform || channel.node.is_null() || target.size() != 2) channel.target = to_json(element);
}

void read_stored_channel(simdjson::dom::element element, StoredChannel& channel) {
    for (const auto field : object_of(element, "a channel")) {
        if (is(field.key, "sampler")) {
            channel.sampler = to_json(field.value);
        } else if (is(field.key, "target")) {
            read_channel_target(field.value, channel);
        } else {
            read_addition(field, channel.additions);
        }
    }
}

template <class Item>
void read_list(simdjson::dom::array list, void (*read)(simdjson::dom::element, Item&), std::vector<Item>& items) {
    items.clear();
    items.reserve(list.size());
    for (const simdjson::dom::element element : list) read(element, items.emplace_back());
}

Json lift_animations(simdjson::dom::array list, std::vector<StoredAnimation>& animations) {
    Json rest = Json::array();
    animations.clear();
    for (const simdjson::dom::element element : list) {
        StoredAnimation& animation = animations.emplace_back();
        rest.push_back(to_object(object_of(element, "an animation"), [&](const auto& field) {
            if (is(field.key, "samplers")) read_list(list_of(field), read_sampler, animation.samplers);
            if (is(field.key, "channels")) read_list(list_of(field), read_stored_channel, animation.channels);
            return is(field.key, "samplers") || is(field.key, "channels") ? Json() : to_json(field.value);
        }));
    }
    return rest;
}

/// Reads a size or an index, and returns whether it is one.
bool read_size(simdjson::dom::element element, std::size_t& size) {
    std::uint64_t number = 0;
    if (element.get(number) != simdjson::SUCCESS || number > limits::kFileBytes) return false;
    size = number;
    return true;
}

/// Fills in the view's fields, and returns whether they say all that there is to say of it.
bool read_plain_view(simdjson::dom::element view, StoredKeys& keys) {
    if (!view.is_object()) return false;
    bool has_buffer = false;
    for (const auto field : simdjson::dom::object(view.get_object().value_unsafe())) {
        const bool is_plain = is(field.key, "buffer")       ? read_size(field.value, keys.buffer)
                              : is(field.key, "byteOffset") ? read_size(field.value, keys.view_offset)
                              : is(field.key, "byteLength") ? read_size(field.value, keys.view_length)
                                                            : is(field.key, "name");
        if (!is_plain) return false;
        has_buffer = has_buffer || is(field.key, "buffer");
    }
    return has_buffer;
}

/// Nothing for an accessor that is of another kind, or faulty.
StoredKeys read_plain_keys(simdjson::dom::element accessor, const std::vector<simdjson::dom::element>& views) {
    constexpr std::size_t kFloatComponents = 5126;
    if (!accessor.is_object()) return {};
    StoredKeys keys{.view = views.size()};
    std::size_t components = 0;
    std::string_view type;
    for (const auto field : simdjson::dom::object(accessor.get_object().value_unsafe())) {
        const bool is_plain = is(field.key, "bufferView")      ? read_size(field.value, keys.view)
                              : is(field.key, "componentType") ? read_size(field.value, components)
                              : is(field.key, "count")         ? read_size(field.value, keys.count)
                              : is(field.key, "byteOffset")    ? read_size(field.value, keys.offset)
                              : is(field.key, "type")
                                  ? field.value.get(type) == simdjson::SUCCESS
                                  : is(field.key, "min") || is(field.key, "max") || is(field.key, "name");
        if (!is_plain) return {};
    }
    if (components != kFloatComponents || keys.view >= views.size() || !read_plain_view(views[keys.view], keys))
        return {};
    keys.width = is(type, "SCALAR") ? 1 : (is(type, "VEC3") ? 3 : (is(type, "VEC4") ? 4 : 0));
    return keys;
}

/// Any number may be an index, whatever its key or extension.
void mark_indices(const Json& value, std::vector<bool>& named) {
    if (value.is_structured()) {
        for (const Json& item : value) mark_indices(item, named);
    } else if (value.is_number() && value.get<double>() >= 0 &&
               value.get<double>() < static_cast<double>(named.size())) {
        named[value.get<std::size_t>()] = true;
    }
}

/// Adds the two lists to `root`, which has all else, but for the elements that go into `keys`.
void lift_keys(const std::vector<simdjson::dom::element>& accessors, const std::vector<simdjson::dom::element>& views,
               const std::vector<StoredAnimation>& animations, Json& root, std::vector<StoredKeys>& keys) {
    std::vector<bool> named(std::max(accessors.size(), views.size()));
    std::vector<bool> sampled(accessors.size());
    mark_indices(root, named);
    for (const StoredAnimation& animation : animations) {
        for (const StoredSampler& sampler : animation.samplers) {
            mark_indices(sampler.input, sampled);
            mark_indices(sampler.output, sampled);
            if (!sampler.additions.is_null()) mark_indices(sampler.additions, named);
        }
        for (const StoredChannel& channel : animation.channels) {
            if (!channel.additions.is_null()) mark_indices(channel.additions, named);
            if (!channel.target.is_null()) mark_indices(channel.target, named);
        }
    }
    std::vector<bool> holds_keys(views.size());
    Json::array_t accessor_list;
    accessor_list.reserve(accessors.size());
    keys.assign(accessors.size(), {});
    for (std::size_t i = 0; i < accessors.size(); ++i) {
        if (sampled[i] && !named[i]) keys[i] = read_plain_keys(accessors[i], views);
        if (keys[i].width > 0) {
            holds_keys[keys[i].view] = true;
            accessor_list.emplace_back(Json::value_t::discarded);
        } else {
            accessor_list.push_back(to_json(accessors[i]));
        }
    }
    for (const Json& accessor : accessor_list) mark_indices(accessor, named);
    Json::array_t view_list;
    view_list.reserve(views.size());
    for (std::size_t i = 0; i < views.size(); ++i) {
        if (holds_keys[i] && !named[i]) {
            view_list.emplace_back(Json::value_t::discarded);
        } else {
            view_list.push_back(to_json(views[i]));
        }
    }
    if (!accessors.empty()) root["accessors"] = std::move(accessor_list);
    if (!views.empty()) root["bufferViews"] = std::move(view_list);
}

Json to_document(simdjson::dom::object source, std::vector<StoredAnimation>& animations,
                 std::vector<StoredKeys>* keys) {
    std::vector<simdjson::dom::element> accessors;
    std::vector<simdjson::dom::element> views;
    Json root = to_object(source, [&](const simdjson::dom::key_value_pair& field) {
        if (is(field.key, "animations") && !field.value.is_null()) return lift_animations(list_of(field), animations);
        if (keys == nullptr || (!is(field.key, "accessors") && !is(field.key, "bufferViews")))
            return to_json(field.value);
        std::vector<simdjson::dom::element>& items = is(field.key, "accessors") ? accessors : views;
        items.clear();
        if (!field.value.is_array()) return to_json(field.value);
        for (const simdjson::dom::element item : list_of(field)) items.push_back(item);
        return Json::array();
    });
    if (!root.contains("animations") || root["animations"].is_null()) animations.clear();
    if (keys != nullptr) lift_keys(accessors, views, animations, root, *keys);
    return root;
}

}  // namespace

Json parse_json(std::string_view bytes, std::vector<StoredAnimation>* animations, std::vector<StoredKeys>* keys) {
    simdjson::dom::parser parser;
    simdjson::dom::element root;
    std::string text = decode_text_file(std::string(bytes));
    text.erase(text.find_last_not_of('\0') + 1);  // Some exporters pad a GLB's chunk with zeros.
    // Copying and printing JSON recurse, so its depth is bounded.
    simdjson::error_code error = parser.allocate(text.size(), limits::kNesting + 1);
    if (error == simdjson::SUCCESS) error = parser.parse(text).get(root);
    if (error != simdjson::SUCCESS) {
        // simdjson cannot say where the fault is. nlohmann throws with its line and column.
        std::ignore = Json::parse(text, [](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
            if (depth >= static_cast<int>(limits::kNesting))
                fail("nested deeper than the limit of {}; export the file again", limits::kNesting);
            return true;
        });
        fail("{}; export the file again", simdjson::error_message(error));
    }
    if (animations == nullptr || !root.is_object()) return to_json(root);
    return to_document(root.get_object().value_unsafe(), *animations, keys);
}

void empty_out(Json& json) {
    // The destructor moves every value through a stack of its own, unless its container is empty.
    if (auto* items = json.get_ptr<Json::array_t*>()) {
        for (Json& item : *items) empty_out(item);
        items->clear();
    } else if (auto* members = json.get_ptr<Json::object_t*>()) {
        for (auto& entry : *members) empty_out(entry.second);
        members->clear();
    }
}

}  // namespace rigbake::gltf
