#pragma once

#include "rigbake/io/asset.hpp"
#include "rigbake/io/fbx/tree.hpp"
#include "rigbake/io/textures.hpp"

namespace rigbake::fbx {

/// An FBX file as it was read, less the keys of its curves.
/// `scene` points into `file`, so a Document is never copied.
struct Document {
    File file;
    Scene scene;
    Tree tree;
    Skeleton skeleton;
    SideFileRule side_files;

    [[nodiscard]] const Object& model(const Node& node) const { return *scene.by_id.at(node.id); }
};

/// Samples every take that has curves. The clips have a track for each node of the tree, not yet for each joint.
[[nodiscard]] std::vector<Clip> read_takes(const Document& document, const ReadOptions& options, Notes& notes);

/// What a Curve that is not a morph weight drives: one property of one object.
struct CurveTarget {
    std::int64_t object = 0;
    std::string property;
    std::vector<std::string> channels;  ///< Such as "d|X", one a component.
};
[[nodiscard]] std::string to_text(const CurveTarget& target);
[[nodiscard]] CurveTarget curve_target_from(const std::string& text);

/// Replaces every take of `file` by `clips`. Limits that they pass are switched off, and those nodes' names returned.
std::vector<std::string> write_takes(File& file, const Tree& tree, const Skeleton& skeleton,
                                     const std::vector<Clip>& clips, const WriteOptions& options);

/// Reads a Material object, adding its textures to `model`.
[[nodiscard]] Material read_material(const Document& document, const Object& source, Model& model, Notes& notes);

/// Adds objects and connections to a file, under ids that it does not use yet.
class Builder {
public:
    explicit Builder(File& file);

    /// `Kind: id, "name\0\1Class", "subtype"`. The reference holds until the next object is added.
    Record& add(const char* kind, std::string_view name, const char* class_name, const char* subtype);
    [[nodiscard]] std::int64_t last_id() const { return last_id_; }
    /// To one of the parent's properties, if one is named. Parent 0 is the scene.
    void connect(std::int64_t child, std::int64_t parent, const std::string& property = "");
    /// Sets the counts under Definitions to match the objects.
    void count_definitions();

private:
    File& file_;
    std::vector<std::int64_t> used_ids_;  ///< Sorted.
    std::int64_t last_id_ = 1'000'000;
};

}  // namespace rigbake::fbx
