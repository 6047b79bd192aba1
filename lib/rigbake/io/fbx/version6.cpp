// The objects, connections and takes of FBX 6, in the form of FBX 7.

#include <charconv>
#include <map>
#include <set>

#include "rigbake/base/text.hpp"
#include "rigbake/io/fbx/upgrade.hpp"

namespace rigbake::fbx {
namespace {

/// Either spelling of a name, "Class::name" or "name\0\1Class", as the second.
std::string full_name(const std::string& text) {
    const std::size_t split = text.find("::");
    if (text.find('\0') != std::string::npos || split == std::string::npos) return text;
    return object_name(text.substr(split + 2), text.substr(0, split));
}

std::string short_name(const Record& object) {
    return object.text(1).substr(0, object.text(1).find('\0'));
}

void upgrade_property(Record& property) {
    static const std::map<std::string, const char*> labels{
        {"Vector3D", "Vector"}, {"ColorRGB", "Color"}, {"double", "Number"}, {"int", "Integer"}, {"KTime", "Time"}};
    property.name = "P";
    property.values.resize(std::max<std::size_t>(property.values.size(), 3), "");
    const auto label = labels.find(property.text(1));
    property.values.insert(property.values.begin() + 2, label != labels.end() ? label->second : "");
    const char type = number_type(property);
    for (Value& value : property.values) {
        if (value.type != 'S' && value.type != 'R' && element_bytes(value.type) == 0) value.type = type;
    }
}

/// What FBX 7 holds as one array, FBX 6 lists number by number.
void gather_array(Record& record) {
    static const std::set<std::string> reals{"Vertices",     "Normals",    "NormalsW",      "Binormals",
                                             "Tangents",     "UV",         "Colors",        "Weights",
                                             "BlendWeights", "Transform",  "TransformLink", "TransformAssociateModel",
                                             "Matrix",       "Points",     "KnotVector",    "KnotVectorU",
                                             "KnotVectorV",  "EdgeCrease", "VertexCrease"};
    const bool integral = holds_integers(record.name) && record.name != "TypedIndex";
    if ((!integral && !reals.contains(record.name)) || element_bytes(record.value(0).type) > 0) return;
    std::vector<double> numbers;
    std::vector<std::int32_t> integers;
    for (const Value& value : record.values) {
        if (integral) integers.push_back(static_cast<std::int32_t>(value.integer));
        if (!integral) numbers.push_back(value.real);
    }
    record.values = std::vector{integral ? array_value(integers) : array_value(numbers)};
    record.has_block = false;
}

void upgrade_records(Record& parent) {
    for (Record& record : parent.children) {
        if (record.name == "Properties60") {
            record.name = "Properties70";
            for (Record& property : record.children) upgrade_property(property);
        } else {
            gather_array(record);
            upgrade_records(record);
        }
    }
}

struct Upgrade {
    File& file;
    Builder builder;
    std::map<std::string, std::int64_t> ids;          ///< By full name.
    std::map<std::int64_t, std::size_t> places;       ///< Among the objects, by id.
    std::map<std::int64_t, std::int64_t> attributes;  ///< Each node's geometry or other attribute.

    /// 0, which is also the scene's, when there is none.
    [[nodiscard]] std::int64_t id_of(const std::string& name) const {
        const auto found = ids.find(full_name(name));
        return found != ids.end() ? found->second : 0;
    }
    [[nodiscard]] const Record& object(std::int64_t id) const {
        return places.contains(id) ? file.root["Objects"].children[places.at(id)] : file.root[""];
    }
    std::int64_t add(Record record) {
        Record& added = builder.add("", "", "", "");
        places[builder.last_id()] = file.root["Objects"].children.size() - 1;
        record.values[0] = builder.last_id();
        record.has_block = true;
        added = std::move(record);
        return builder.last_id();
    }
};

/// Moves all that is not about the node itself out of a Model record, into a Geometry or a NodeAttribute.
Record split_attribute(Record& model) {
    static const std::set<std::string> own{"Version", "Properties70", "MultiLayer", "MultiTake", "Shading", "Culling"};
    const char* kind = model["Vertices"].exists() || model["Points"].exists() ? "Geometry" : "NodeAttribute";
    Record attribute{kind, {0, object_name(short_name(model), kind), model.text(2)}, {}, true};
    std::vector<Record> properties;
    for (Record& property : std::exchange(model.child("Properties70").children, {})) {
        // The flag N marks a property of the attribute.
        const bool moves = property.values.size() > 3 && std::erase(property.values[3].bytes, 'N') > 0;
        (moves ? attribute.child("Properties70").children : properties).push_back(std::move(property));
    }
    model.child("Properties70").children = std::move(properties);
    for (Record& record : std::exchange(model.children, {})) {
        if (record.name != "NodeAttributeName")
            (own.contains(record.name) ? model : attribute).children.push_back(std::move(record));
    }
    set_property(model, "DefaultAttributeIndex", "int", "Integer", "", {0});
    return attribute;
}

void upgrade_objects(Upgrade& up, std::vector<Record> objects, const std::vector<Record>& connections) {
    std::set<std::string> connected;
    std::set<std::string> with_attribute;  // Instances have one as an object of its own.
    for (const Record& connection : connections) {
        const std::string child = full_name(connection.text(1));
        connected.insert(child);
        if (child.ends_with("\1Geometry") || child.ends_with("\1NodeAttribute"))
            with_attribute.insert(full_name(connection.text(2)));
    }
    for (Record& object : objects) {
        const std::string name = full_name(object.text());
        if (object.name == "GlobalSettings") up.file.root.child("GlobalSettings") = object;
        // The cameras of the program's own views are in the file, but not in the scene.
        if (name.empty() || object.name == "SceneInfo" ||
            (object.text(1).starts_with("Camera") && !connected.contains(name)))
            continue;
        object.values = {0, name, object.text(1)};
        for (Record& record : object.children) {
            if (record.name == "TextureName" || record.name == "Media") record.values = {full_name(record.text())};
        }
        std::optional<Record> attribute;
        if (object.name == "Model" && !with_attribute.contains(name)) attribute = split_attribute(object);
        const std::int64_t id = up.add(std::move(object));
        up.ids.try_emplace(name, id);
        if (attribute) up.builder.connect(up.attributes[id] = up.add(std::move(*attribute)), id);
    }
    for (Record& pose : up.file.root.child("Objects").children) {
        for (Record& entry : pose.children) {
            if (entry.name == "PoseNode") entry.child("Node").values = {up.id_of(entry["Node"].text())};
        }
    }
}

/// A mesh's polygons name their textures, where in FBX 7 their materials do.
void connect_textures(Upgrade& up, const Record& geometry, const std::vector<std::int64_t>& materials,
                      const std::vector<std::int64_t>& textures, std::set<std::int64_t>& textured) {
    const auto slots = read_array<std::int32_t>(geometry["LayerElementMaterial"]["Materials"]);
    const auto images = read_array<std::int32_t>(geometry["LayerElementTexture"]["TextureId"]);
    for (std::size_t polygon = 0; !images.empty() && polygon < std::max(slots.size(), images.size()); ++polygon) {
        const std::int32_t slot = slots.empty() ? 0 : slots[std::min(polygon, slots.size() - 1)];
        const std::int32_t image = images[std::min(polygon, images.size() - 1)];
        if (slot < 0 || slot >= std::ssize(materials) || image < 0 || image >= std::ssize(textures)) continue;
        if (textured.insert(materials[slot]).second)
            up.builder.connect(textures[image], materials[slot], "DiffuseColor");
    }
}

void upgrade_connections(Upgrade& up, const std::vector<Record>& connections) {
    for (const Record& connection : connections) {
        const std::int64_t child = up.id_of(connection.text(1));
        if (up.object(child).name == "Geometry") up.attributes.try_emplace(up.id_of(connection.text(2)), child);
    }
    std::map<std::int64_t, std::vector<std::int64_t>> materials;
    std::map<std::int64_t, std::vector<std::int64_t>> textures;
    std::set<std::int64_t> textured;
    for (const Record& connection : connections) {
        const std::int64_t child = up.id_of(connection.text(1));
        std::int64_t parent = up.id_of(connection.text(2));
        const std::string& kind = up.object(child).name;
        const bool on_node = up.object(parent).name == "Model" && up.attributes.contains(parent);
        if (child == 0 || (connection.text() != "OO" && connection.text() != "OP") || (parent == 0 && kind != "Model"))
            continue;
        if (on_node && kind == "Texture") {
            textures[parent].push_back(child);
            continue;
        }
        if (on_node && kind == "Material") materials[parent].push_back(child);
        if (on_node && kind == "Deformer") parent = up.attributes[parent];
        if (connection.text(3) == "DiffuseColor") textured.insert(parent);
        up.builder.connect(child, parent, connection.text(3));
    }
    for (const auto& [model, list] : textures)
        connect_textures(up, up.object(up.attributes[model]), materials[model], list, textured);
}

void add_channel(Upgrade& up, const Record& channel, std::int64_t layer, std::int64_t object, const std::string& name) {
    // A property of one number is its own only component.
    std::vector<std::pair<std::string, const Record*>> components;
    for (const Record& part : channel.children) {
        if (part.name == "Channel") components.emplace_back("d|" + part.text(), &part);
    }
    if (components.empty()) components.emplace_back("d|" + name, &channel);
    Record& node = up.builder.add("AnimationCurveNode", name, "AnimCurveNode", "");
    const std::int64_t id = up.builder.last_id();
    for (const auto& [label, part] : components) {
        if ((*part)["Default"].exists())
            set_property(node, label, "Number", "", "A", {(*part)["Default"].value(0).real});
    }
    const auto has_property = [&](std::int64_t owner) {
        const std::vector<Record>& properties = up.object(owner)["Properties70"].children;
        return std::any_of(properties.begin(), properties.end(), [&](const Record& p) { return p.text() == name; });
    };
    const bool on_attribute =
        !has_property(object) && up.attributes.contains(object) && has_property(up.attributes[object]);
    up.builder.connect(id, layer);
    up.builder.connect(id, on_attribute ? up.attributes[object] : object, name);
    for (const auto& [label, part] : components) {
        if ((*part)["Key"].values.empty()) continue;
        try {
            convert_version6_keys(*part, up.builder.add("AnimationCurve", "", "AnimCurve", ""));
        } catch (const FileError& error) {
            fail("node \"{}\", curve {}: {}", valid_utf8(short_name(up.object(object))), valid_utf8(name),
                 error.what());
        }
        up.builder.connect(up.builder.last_id(), id, label);
    }
}

void upgrade_take(Upgrade& up, Record& take) {
    Record& stack = up.builder.add("AnimationStack", take.text(), "AnimStack", "");
    const std::int64_t stack_id = up.builder.last_id();
    set_property(stack, "LocalStart", "KTime", "Time", "", {take["LocalTime"].value(0).integer});
    set_property(stack, "LocalStop", "KTime", "Time", "", {take["LocalTime"].value(1).integer});
    up.builder.add("AnimationLayer", "BaseLayer", "AnimLayer", "");
    const std::int64_t layer = up.builder.last_id();
    up.builder.connect(layer, stack_id);
    for (const Record& animated : std::exchange(take.children, {})) {
        const std::int64_t object = up.id_of(animated.text());
        for (const Record& channel : animated.children) {
            if (object == 0 || channel.name != "Channel") continue;
            if (channel.text() != "Transform") {
                add_channel(up, channel, layer, object, channel.text());
                continue;
            }
            for (const Record& part : channel.children) {
                const std::size_t placement = std::string_view("TRS").find(part.text());
                if (part.text().size() == 1 && placement < 3)
                    add_channel(up, part, layer, object, kPlacementNames.at(placement));
            }
        }
    }
}

}  // namespace

void declare_version74(File& file) {
    file.version = 7400;
    file.root.child("FBXHeaderExtension").child("FBXVersion").values = {file.version};
}

void upgrade_version6(File& file) {
    if (file.version >= 7000 || !file.root["Objects"].exists() || !file.root["Connections"].exists()) return;
    Record old = std::exchange(file.root, {});
    file.footer_id.clear();
    file.root.children.push_back(std::move(old.child("FBXHeaderExtension")));
    declare_version74(file);
    file.root.add("GlobalSettings").add("Version", {1000});
    Record& documents = file.root.add("Documents");
    documents.add("Count", {1});
    documents.add("Document", {std::int64_t{1000}, "Scene", "Scene"}).add("RootNode", {std::int64_t{0}});
    file.root.add("References");
    file.root.add("Definitions").add("Version", {100});
    file.root.child("Definitions").add("Count", {0});
    for (const char* section : {"Objects", "Connections"}) file.root.add(section);

    Upgrade up{file, Builder(file), {}, {}, {}};
    std::vector<Record> objects;
    upgrade_records(old.child("Objects"));
    objects.swap(old.child("Objects").children);
    upgrade_objects(up, std::move(objects), old["Connections"].children);
    upgrade_connections(up, old["Connections"].children);
    for (Record& take : old.child("Takes").children) {
        if (take.name == "Take") upgrade_take(up, take);
    }
    file.root.children.push_back(std::move(old.child("Takes")));
    up.builder.count_definitions();

    // Early files have their rate only among the settings that were kept for FBX 5.
    const Record& stated = old["Version5"]["Settings"]["FrameRate"];
    double rate = stated.value(0).real;
    std::from_chars(stated.text().data(), stated.text().data() + stated.text().size(), rate);
    if (rate > 0 && declared_rate(index_scene(file)) == 0) declare_rate(file.root.child("GlobalSettings"), rate);
}

}  // namespace rigbake::fbx
