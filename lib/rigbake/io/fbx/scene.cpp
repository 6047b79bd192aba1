#include "rigbake/io/fbx/scene.hpp"

#include <array>

#include "rigbake/base/error.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/resample.hpp"

namespace rigbake::fbx {
namespace {

constexpr int kCustomTimeMode = 14;
/// By TimeMode.
constexpr std::array<double, 19> kRates{0,  120, 100,  60,         50, 48, 30, 30,         30 / 1.001, 30 / 1.001,
                                        25, 24,  1000, 24 / 1.001, 0,  96, 72, 60 / 1.001, 120 / 1.001};

const Record* find_property(const Record* owner, std::string_view name) {
    if (owner == nullptr) return nullptr;
    for (const Record& record : (*owner)["Properties70"].children) {
        if (record.text() == name) return &record;
    }
    return nullptr;
}

}  // namespace

double ticks_per_second(const File& file) {
    // 7.7 brought in a coarser tick, and marks files that keep the old one with 127.
    const Record& header = file.root["FBXHeaderExtension"];
    const Record& definition = header["OtherFlags"]["TCDefinition"];
    return header["FBXHeaderVersion"].value(0).integer >= 1004 && definition.exists() &&
                   definition.value(0).integer != 127
               ? 141'120'000
               : 46'186'158'000;
}

Scene index_scene(const File& file) {
    if (!file.root["Objects"].exists() || !file.root["Connections"].exists()) {
        fail("it has no Objects or no Connections, so it is truncated or empty; copy or export it again");
    }
    std::unordered_map<std::string_view, const Record*> templates;
    for (const Record& type : file.root["Definitions"].children) templates[type.text()] = &type["PropertyTemplate"];
    Scene scene;
    scene.ticks_per_second = ticks_per_second(file);
    scene.settings.record = &file.root["GlobalSettings"];
    std::unordered_map<std::int64_t, Object*> by_id;
    scene.objects.reserve(file.root["Objects"].children.size());
    for (const Record& record : file.root["Objects"].children) {
        const std::string_view full_name = record.text(1);
        Object& object = scene.objects.emplace_back();
        object.id = record.value(0).integer;
        object.name = valid_utf8(full_name.substr(0, full_name.find('\0')));
        object.record = &record;
        object.defaults = templates[record.name];
        by_id.emplace(object.id, &object);
    }
    for (const Record& connection : file.root["Connections"].children) {
        if (connection.text() != "OO" && connection.text() != "OP") continue;
        const auto child = by_id.find(connection.value(1).integer);
        const auto parent = by_id.find(connection.value(2).integer);
        if (child == by_id.end() || parent == by_id.end()) continue;
        parent->second->children.push_back({child->second, connection.text(3)});
        child->second->parents.push_back({parent->second, connection.text(3)});
    }
    scene.by_id.insert(by_id.begin(), by_id.end());
    return scene;
}

std::vector<const Object*> linked(const std::vector<Link>& links, std::string_view kind, std::string_view subtype) {
    std::vector<const Object*> found;
    for (const Link& link : links) {
        if (link.object->kind() == kind && (subtype.empty() || link.object->subtype() == subtype))
            found.push_back(link.object);
    }
    return found;
}

const Record& property(const Object& object, std::string_view name) {
    static const Record absent;
    const Record* found = find_property(object.record, name);
    if (found == nullptr) found = find_property(object.defaults, name);
    return found != nullptr ? *found : absent;
}

double number_property(const Object& object, std::string_view name, double fallback) {
    const Record& record = property(object, name);
    return record.values.size() > 4 ? record.value(4).real : fallback;
}

Vec3 vector_property(const Object& object, std::string_view name, const Vec3& fallback) {
    const Record& record = property(object, name);
    return record.values.size() > 6 ? Vec3(record.value(4).real, record.value(5).real, record.value(6).real) : fallback;
}

std::vector<const Object*> morph_channels(const Object& model) {
    std::vector<const Object*> channels;
    const std::vector<const Object*> geometries = linked(model.children, "Geometry", "Mesh");
    if (geometries.empty()) return channels;
    for (const Object* deformer : linked(geometries[0]->children, "Deformer", "BlendShape")) {
        for (const Object* channel : linked(deformer->children, "Deformer", "BlendShapeChannel"))
            channels.push_back(channel);
    }
    return channels;
}

double declared_rate(const Scene& scene) {
    const std::int64_t mode = property(scene.settings, "TimeMode").value(4).integer;
    if (mode != kCustomTimeMode) return mode >= 0 && mode < std::ssize(kRates) ? kRates.at(mode) : 0;
    const double rate = number_property(scene.settings, "CustomFrameRate", 0);
    return rate > 0 && rate < 1e5 ? snap_rate(rate, 1e-5) : 0;
}

void declare_rate(Record& global_settings, double fps) {
    constexpr int kDropFrameMode = 8;  // The mode after it has the same rate, and is the usual one.
    int mode = kCustomTimeMode;
    for (int m = 0; m < std::ssize(kRates) && mode == kCustomTimeMode; ++m) {
        if (m != kDropFrameMode && std::abs(kRates.at(m) - fps) < 1e-4) mode = m;
    }
    set_property(global_settings, "TimeMode", "enum", "", "", {mode});
    set_property(global_settings, "CustomFrameRate", "double", "Number", "", {fps});
}

}  // namespace rigbake::fbx
