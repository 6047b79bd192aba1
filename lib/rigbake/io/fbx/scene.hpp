#pragma once

#include <unordered_map>

#include "rigbake/io/fbx/record.hpp"
#include "rigbake/maths/maths.hpp"

namespace rigbake::fbx {

struct Object;

/// One end of a connection. `property` names the parent's property that is connected to, if any.
struct Link {
    const Object* object = nullptr;
    std::string_view property;
};

/// An entry of the file's Objects, with its connections in file order.
struct Object {
    std::int64_t id = 0;
    std::string name;  ///< As UTF-8.
    const Record* record = nullptr;
    const Record* defaults = nullptr;  ///< The property template of its kind.
    std::vector<Link> children;
    std::vector<Link> parents;

    [[nodiscard]] const std::string& kind() const { return record->name; }        ///< "Model", "Geometry", ...
    [[nodiscard]] const std::string& subtype() const { return record->text(2); }  ///< "LimbNode", "Cluster", ...
};

/// An index into a File, which must outlive it.
struct Scene {
    std::vector<Object> objects;
    std::unordered_map<std::int64_t, const Object*> by_id;
    Object settings;  ///< GlobalSettings.
    double ticks_per_second = 0;
};

[[nodiscard]] Scene index_scene(const File& file);

/// The unit of FBX times in this file.
[[nodiscard]] double ticks_per_second(const File& file);

/// The linked objects of one kind, and of one subtype unless that is empty.
[[nodiscard]] std::vector<const Object*> linked(const std::vector<Link>& links, std::string_view kind,
                                                std::string_view subtype = {});

/// The object's own `P` record, else its template's, else an empty record.
[[nodiscard]] const Record& property(const Object& object, std::string_view name);
[[nodiscard]] double number_property(const Object& object, std::string_view name, double fallback);
[[nodiscard]] Vec3 vector_property(const Object& object, std::string_view name, const Vec3& fallback);

/// A mesh node's blend shape channels, in the order of its morph targets.
[[nodiscard]] std::vector<const Object*> morph_channels(const Object& model);

/// The frames a second that GlobalSettings declares, or 0.
[[nodiscard]] double declared_rate(const Scene& scene);
void declare_rate(Record& global_settings, double fps);

}  // namespace rigbake::fbx
