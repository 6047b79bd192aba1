// Writes a glTF document back with new animation.

#include "rigbake/anim/pose.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/gltf/accessor.hpp"
#include "rigbake/io/gltf/draft.hpp"
#include "rigbake/io/gltf/gltf.hpp"
#include "rigbake/io/gltf/vrm.hpp"

namespace rigbake::gltf {
namespace {

/// A GLB takes its images in, so that it stands alone. A .gltf points back at them from where it now is.
void relink_images(Draft& draft, const SideFileRule& rule, const Path& path, Format format, Notes& notes) {
    for (std::size_t i = 0; i < member(draft.json, "images").size(); ++i) {
        const std::string uri = draft.json["images"][i].value("uri", "");
        const std::optional<Path> file = uri.empty() ? std::nullopt : local_file(uri, rule.folder);
        if (!file) continue;
        notes.consult(*file);
        if (!is_file(*file)) {
            notes.warn("texture \"{}\" was not found; the output refers to it by the same path", decode_percent(uri));
            continue;
        }
        const std::string bytes = format != Format::gltf && rule.allows(*file) ? read_file(*file) : "";
        if (const std::string_view type = image_mime_type(bytes); !type.empty()) {
            const std::size_t view = add_view(draft, bytes);
            Json& image = draft.json["images"][i];
            image.erase("uri");
            image["mimeType"] = type;
            image["bufferView"] = view;
        } else if (!is_same_file(rule.folder, path.parent_path())) {
            const Path relative = real_path(*file).lexically_proximate(real_path(path.parent_path()));
            draft.json["images"][i]["uri"] = encode_percent(path_text(relative));
        }
    }
}

/// The meshes and skins are copied without being read as a model, so their numbers are looked at here.
void require_finite_accessors(const Document& document) {
    AccessorReader reader(document);
    const Json& accessors = member(document.json, "accessors");
    for (std::size_t i = 0; i < accessors.size(); ++i) {
        const Json& view = member(accessors[i], "bufferView");
        if (member(accessors[i], "componentType") != kFloat || view.is_null() ||
            element(document.json, "bufferViews", view).contains("extensions"))
            continue;
        const std::vector<float> numbers = reader.floats(i, 0);
        const auto found = std::ranges::find_if_not(numbers, [](float number) { return std::isfinite(number); });
        if (found == numbers.end()) continue;
        fail("/accessors/{}, element {}: it is NaN or infinite; mend the mesh, or set output.meshes to false", i,
             (found - numbers.begin()) / accessor_width(accessors[i]));
    }
}

/// A player takes only the tracks of a VRM animation's own bones, under their parents' rest pose (_parseAnimation in
/// three-vrm's VRMAnimationLoaderPlugin). So whatever moves above the hips is put into them.
void move_hips_alone(const Skeleton& skeleton, int hips, Clip& clip, Notes& notes) {
    const std::vector<int> above = joints_between(skeleton, kNoJoint, hips);
    if (std::ranges::all_of(above, [&](int joint) { return clip.tracks[joint].empty(); })) return;
    if (std::ranges::any_of(above, [&](int joint) { return clip.tracks[joint].varies(); }))
        notes.note("a VRM animation has no root motion, so its travel is written on the hips");
    const Clip whole = clip;
    for (const int joint : above) clip.tracks[joint] = {};
    Pose before(skeleton, whole);
    PoseEditor after(skeleton, clip);
    for (int frame = 0; frame < clip.frames; ++frame) {
        before.seek(frame);
        after.seek(frame);
        after.move_to(hips, before.position(hips));
        after.orient(hips, before.rotation(hips));
    }
    tidy_channels(clip);
}

}  // namespace

std::vector<OutputFile> write(const Document& document, const Skeleton& skeleton, std::vector<Clip> clips,
                              const Path& path, const WriteOptions& options, Notes& notes) {
    return at_place("rewriting it", [&] {
        require_finite_accessors(document);
        Draft draft = without_animation(document);
        for (int joint = 0; joint < skeleton.size(); ++joint) {
            Json& node = draft.json["nodes"][draft.node_of_joint[joint]];
            if (skeleton[joint].name != document.skeleton[joint].name) node["name"] = skeleton[joint].name;
            if (skeleton[joint].rest != document.skeleton[joint].rest) set_node_transform(node, skeleton[joint].rest);
        }
        relink_images(draft, document.side_files, path, options.format, notes);
        for (Clip& clip : clips) place_vrm_curves(document, skeleton, clip, notes);
        if (const auto roles = read_vrm_roles(document); options.format == Format::vrma && roles.contains("hips")) {
            for (Clip& clip : clips) move_hips_alone(skeleton, roles.at("hips"), clip, notes);
        }
        add_animations(draft, skeleton, std::move(clips), member(document.json, "animations"), options);
        return finish(std::move(draft), path, options.format, notes);
    });
}

}  // namespace rigbake::gltf
