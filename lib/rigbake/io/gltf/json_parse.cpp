// A character with many clips has megabytes of JSON, which simdjson reads several times as fast as nlohmann.

#include "rigbake/io/gltf/json_parse.hpp"

#include <simdjson.h>
#include <nlohmann/json.hpp>

#include <map>
#include "rigbake/base/error.hpp"
#include "rigbake/base/limits.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake::gltf {
namespace {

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
    if (field.key == "extras" || field.key == "extensions") additions[std::string(field.key)] = to_json(field.value);
}

void read_sampler(simdjson::dom::element element, StoredSampler& sampler) {
    for (const auto field : object_of(element, "a sampler")) {
        read_addition(field, sampler.additions);
        if (field.key == "input") sampler.input = to_json(field.value);
        if (field.key == "output") sampler.output = to_json(field.value);
        if (field.key == "interpolation") sampler.interpolation = text_of(field);
    }
}

void read_stored_channel(simdjson::dom::element element, StoredChannel& channel) {
    for (const auto field : object_of(element, "a channel")) {
        read_addition(field, channel.additions);
        if (field.key == "sampler") channel.sampler = to_json(field.value);
        if (field.key != "target") continue;
        const simdjson::dom::object target = object_of(field.value, "a target");
        for (const auto part : target) {
            if (part.key == "node") channel.node = to_json(part.value);
            if (part.key == "path") channel.path = text_of(part);
        }
        const bool is_transform =
            channel.path == "translation" || channel.path == "rotation" || channel.path == "scale";
        if (!is_transform || channel.node.is_null() || target.size() != 2) channel.target = to_json(field.value);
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
            if (field.key == "samplers") read_list(list_of(field), read_sampler, animation.samplers);
            if (field.key == "channels") read_list(list_of(field), read_stored_channel, animation.channels);
            return field.key == "samplers" || field.key == "channels" ? Json() : to_json(field.value);
        }));
    }
    return rest;
}

}  // namespace

Json parse_json(std::string_view bytes, std::vector<StoredAnimation>* animations) {
    simdjson::dom::parser parser;
    simdjson::dom::element root;
    std::string text = decode_text_file(bytes);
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
    return to_object(root.get_object().value_unsafe(), [&](const auto& field) {
        return field.key == "animations" && !field.value.is_null() ? lift_animations(list_of(field), *animations)
                                                                   : to_json(field.value);
    });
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
