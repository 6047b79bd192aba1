// The schema and the parser are compared through configs/reference.json, which uses every key.

#include <nlohmann/json.hpp>

#include "rigbake/config/json_text.hpp"
#include "support.hpp"

namespace rigbake {
namespace {

const Json& schema() {
    static const Json json = Json::parse(read_file(source_file("configs/rigbake.schema.json")));
    return json;
}

const Json& reference() {
    static const Json json = [] {
        FieldLog log;
        return parse_config_text(read_file(source_file("configs/reference.json")), log);
    }();
    return json;
}

FieldLog read(const Json& root) {
    FieldLog log{source_file("configs/reference.json"), {}, {}};
    Config config;
    read_config(root, log, config);
    return log;
}

/// The rule that `value` falls under, through references and alternatives; null when there is none.
const Json* rule_for(const Json& rule, const Json& value) {
    if (rule.contains("$ref"))
        return rule_for(schema().at(Json::json_pointer(rule["$ref"].get<std::string>().substr(1))), value);
    if (rule.contains("anyOf")) {
        for (const Json& option : rule["anyOf"]) {
            if (const Json* found = rule_for(option, value)) return found;
        }
        return nullptr;
    }
    if (rule.contains("const")) return rule["const"] == value ? &rule : nullptr;
    if (rule.contains("enum")) return std::count(rule["enum"].begin(), rule["enum"].end(), value) > 0 ? &rule : nullptr;
    if (rule["type"] != value.type_name() && !(rule["type"] == "integer" && value.is_number_integer())) return nullptr;
    for (const Json& key : rule.value("required", Json::array())) {
        if (!value.contains(key.get<std::string>())) return nullptr;
    }
    return value.contains("type") && rule["properties"]["type"]["const"] != value["type"] ? nullptr : &rule;
}

struct Place {
    std::string pointer;
    const Json* rule = nullptr;
};

void collect(const Json& declared, const Json& value, const std::string& pointer, std::vector<Place>& places) {
    const Json* rule = rule_for(declared, value);
    ASSERT_NE(rule, nullptr) << "the schema refuses " << pointer;
    places.push_back({pointer, rule});
    if (!value.is_structured()) return;
    for (const auto& item : value.items()) {
        const Json& inner = value.is_array() ? rule->at("items")
                                             : (rule->contains("properties") ? rule->at("properties").at(item.key())
                                                                             : rule->at("additionalProperties"));
        collect(inner, item.value(), pointer + pointer_step(item.key()), places);
    }
}

std::vector<Place> places() {
    std::vector<Place> found;
    collect(schema(), reference(), "", found);
    return found;
}

bool accepts(const std::string& pointer, const Json& value) {
    Json changed = reference();
    changed[Json::json_pointer(pointer)] = value;
    const std::vector<std::string> errors = read(changed).errors;
    return std::none_of(errors.begin(), errors.end(),
                        [&](const std::string& error) { return error.find(pointer + ':') != std::string::npos; });
}

TEST(Schema, HasExactlyTheKeysThatTheParserAsksFor) {
    const FieldLog log = read(reference());
    EXPECT_THAT(log.errors, testing::IsEmpty());
    for (const auto& [pointer, rule] : places()) {
        if (!rule->contains("properties")) continue;
        std::vector<std::string> keys;
        for (const auto& item : rule->at("properties").items()) keys.push_back(item.key());
        EXPECT_THAT(log.objects.at(pointer).keys, testing::UnorderedElementsAreArray(keys)) << pointer;
        EXPECT_EQ(rule->at("additionalProperties"), false) << pointer;
    }
}

TEST(Schema, HasTheParsersRangesChoicesAndTypes) {
    for (const auto& [pointer, rule] : places()) {
        for (const auto& [bound, outwards] : {std::pair{"minimum", -1.0}, {"maximum", 1.0}}) {
            if (!rule->contains(bound)) continue;
            const double limit = rule->at(bound);
            EXPECT_TRUE(accepts(pointer, limit)) << pointer;
            EXPECT_FALSE(accepts(pointer, limit + outwards * (rule->at("type") == "integer" ? 1 : 1e-7))) << pointer;
        }
        for (const Json& choice : rule->value("enum", Json::array())) EXPECT_TRUE(accepts(pointer, choice)) << pointer;
        // Keys must also be in order, which a schema cannot say.
        if (rule->value("type", "") == "number" && !pointer.ends_with("/keys/1/time")) {
            EXPECT_EQ(accepts(pointer, 1e7), !rule->contains("maximum")) << pointer;
            EXPECT_EQ(accepts(pointer, -1e6), !rule->contains("minimum")) << pointer;
        }
        EXPECT_EQ(accepts(pointer, true), rule->value("type", "") == "boolean") << pointer;
    }
}

TEST(Schema, TheReferenceUsesEveryKey) {
    std::map<const Json*, std::set<std::string>> used;
    for (const auto& [pointer, rule] : places()) {
        const Json& value = reference()[Json::json_pointer(pointer)];
        if (!value.is_object() || pointer.ends_with("/rig") || !rule->contains("properties")) continue;
        for (const auto& item : value.items()) used[rule].insert(item.key());
    }
    for (const auto& [rule, keys] : used) {
        for (const auto& item : rule->at("properties").items()) {
            const bool borrowed = item.value().value("$ref", "").starts_with("#/$defs/aim/");
            // It cannot stand beside "rest_frame".
            const bool excluded = item.key() == "rest_pose" && keys.contains("rest_frame");
            EXPECT_TRUE(borrowed || excluded || keys.contains(item.key())) << item.key();
        }
    }
}

}  // namespace
}  // namespace rigbake
