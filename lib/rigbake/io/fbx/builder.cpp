#include <map>

#include "rigbake/io/fbx/document.hpp"

namespace rigbake::fbx {

Builder::Builder(File& file) : file_(file) {
    for (const char* section : {"Objects", "Documents"}) {
        for (const Record& object : file.root[section].children) used_ids_.push_back(object.value(0).integer);
    }
    std::sort(used_ids_.begin(), used_ids_.end());
}

Record& Builder::add(const char* kind, std::string_view name, const char* class_name, const char* subtype) {
    do {
        ++last_id_;
    } while (std::binary_search(used_ids_.begin(), used_ids_.end(), last_id_));
    Record& object = file_.root.child("Objects").add(kind, {last_id_, object_name(name, class_name), subtype});
    object.has_block = true;
    return object;
}

void Builder::connect(std::int64_t child, std::int64_t parent, const std::string& property) {
    Record& connection = file_.root.child("Connections").add("C", {property.empty() ? "OO" : "OP", child, parent});
    if (!property.empty()) connection.values.emplace_back(property);
}

void Builder::count_definitions() {
    std::map<std::string, int> counts{{"GlobalSettings", 1}};
    for (const Record& object : file_.root["Objects"].children) ++counts[object.name];
    int total = 0;
    for (const auto& entry : counts) total += entry.second;
    Record& definitions = file_.root.child("Definitions");
    definitions.child("Count").values = {total};
    for (Record& type : definitions.children) {
        if (type.name != "ObjectType") continue;
        type.child("Count").values = {counts[type.text()]};
        counts.erase(type.text());
    }
    for (const auto& [kind, count] : counts) definitions.add("ObjectType", {kind}).add("Count", {count});
}

}  // namespace rigbake::fbx
