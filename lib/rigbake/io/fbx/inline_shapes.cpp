#include <map>
#include <set>

#include "rigbake/io/fbx/upgrade.hpp"

namespace rigbake::fbx {
namespace {

struct InlineShape {
    std::int64_t geometry = 0;
    std::vector<std::int64_t> owners;  ///< Those whose property may weight it: the geometry and its nodes.
    double percent = 0;
    Record record;
};

std::vector<InlineShape> find_inline_shapes(const File& file) {
    std::vector<InlineShape> shapes;
    for (const Scene scene = index_scene(file); const Object& geometry : scene.objects) {
        if (geometry.kind() != "Geometry") continue;
        for (const Record& record : geometry.record->children) {
            if (record.name != "Shape") continue;
            InlineShape shape{geometry.id, {geometry.id}, number_property(geometry, record.text(), 0), record};
            for (const Object* model : linked(geometry.parents, "Model")) {
                shape.owners.push_back(model->id);
                shape.percent = number_property(*model, record.text(), shape.percent);
            }
            shapes.push_back(std::move(shape));
        }
    }
    return shapes;
}

/// Channel ids by the object and property that used to weight them.
using ShapeChannels = std::map<std::pair<std::int64_t, std::string>, std::int64_t>;

void move_shape_curves(File& file, const ShapeChannels& channels) {
    std::set<std::int64_t> moved;  // Curve nodes.
    std::vector<Record>& connections = file.root.child("Connections").children;
    for (Record& connection : connections) {
        const auto found = channels.find({connection.value(2).integer, connection.text(3)});
        if (found == channels.end() || connection.values.size() != 4) continue;
        moved.insert(connection.value(1).integer);
        connection.values[2] = found->second;
        connection.values[3] = "DeformPercent";
    }
    for (Record& connection : connections) {
        if (connection.values.size() == 4 && moved.contains(connection.value(2).integer))
            connection.values[3] = "d|DeformPercent";
    }
    for (Record& object : file.root.child("Objects").children) {
        const std::int64_t id = object.value(0).integer;
        if (object.name == "Geometry")
            std::erase_if(object.children, [](const Record& r) { return r.name == "Shape"; });
        if (!object["Properties70"].exists()) continue;
        std::vector<Record>& properties = object.child("Properties70").children;
        std::erase_if(properties, [&](const Record& property) { return channels.contains({id, property.text()}); });
        for (Record& property : properties) {
            if (moved.contains(id) && property.text().starts_with("d|")) property.values[0] = "d|DeformPercent";
        }
    }
}

}  // namespace

void lift_inline_shapes(File& file) {
    const std::vector<Record>& objects = file.root["Objects"].children;
    if (std::none_of(objects.begin(), objects.end(),
                     [](const Record& object) { return object.name == "Geometry" && object["Shape"].exists(); }))
        return;
    Builder builder(file);
    std::map<std::int64_t, std::int64_t> deformers;
    ShapeChannels channels;
    for (InlineShape& shape : find_inline_shapes(file)) {
        const std::string name = shape.record.text();
        const auto [deformer, is_new] = deformers.try_emplace(shape.geometry);
        if (is_new) {
            builder.add("Deformer", "", "Deformer", "BlendShape").add("Version", {100});
            deformer->second = builder.last_id();
            builder.connect(deformer->second, shape.geometry);
        }
        Record& channel = builder.add("Deformer", name, "SubDeformer", "BlendShapeChannel");
        const std::int64_t id = builder.last_id();
        channel.add("Version", {100});
        set_property(channel, "DeformPercent", "Number", "", "A", {shape.percent});
        channel.add("DeformPercent", {shape.percent});
        channel.add("FullWeights", {array_value<double>({100})});
        builder.connect(id, deformer->second);
        if (!shape.record["Version"].exists()) shape.record.add("Version", {100});
        builder.add("Geometry", name, "Geometry", "Shape").children = std::move(shape.record.children);
        builder.connect(builder.last_id(), id);
        for (const std::int64_t owner : shape.owners) channels[{owner, name}] = id;
    }
    move_shape_curves(file, channels);
    builder.count_definitions();
    if (file.version < 7200) declare_version74(file);
}

}  // namespace rigbake::fbx
