// A character with many clips has megabytes of JSON. simdjson reads it several times as fast as nlohmann's parser,
// which is kept for text in other encodings, and for saying what is wrong.

#include "rigbake/io/gltf/json_parse.hpp"

#include <simdjson.h>
#include <nlohmann/json.hpp>

#include <map>
#include "rigbake/base/error.hpp"
#include "rigbake/base/limits.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake::gltf {
namespace {

/// Copying and printing JSON recurse, so its depth is bounded before it is parsed.
void require_shallow(std::string_view text) {
    int depth = 0;
    bool in_string = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '"') {
            in_string = !in_string;
        } else if (in_string) {
            if (c == '\\') ++i;
        } else if (c == ']' || c == '}') {
            --depth;
        } else if ((c == '[' || c == '{') && ++depth > limits::kNesting) {
            fail("byte {}: nested deeper than the limit of {}; export the file again", i, limits::kNesting);
        }
    }
}

Json to_json(simdjson::dom::element element);

/// Of a repeated key the last counts, as it does in JavaScript.
Json::object_t to_object(simdjson::dom::object source) {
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
        (known != members.end() ? *known : members.emplace_back(field.key, nullptr)).second = to_json(field.value);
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
        case Type::OBJECT: return to_object(element.get_object().value_unsafe());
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

}  // namespace

Json parse_json(std::string_view bytes) {
    simdjson::dom::parser parser;
    simdjson::dom::element root;
    if (parser.allocate(bytes.size(), limits::kNesting) == simdjson::SUCCESS &&
        parser.parse(bytes.data(), bytes.size()).get(root) == simdjson::SUCCESS)
        return to_json(root);
    std::string text = decode_text_file(bytes);
    while (text.ends_with('\0')) text.pop_back();
    require_shallow(text);
    return Json::parse(text);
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
