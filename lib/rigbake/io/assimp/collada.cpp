// Collada. The document is first put in a form that Assimp reads rightly: see also collada_keys.hpp.

#include <set>
#include <sstream>

#include "rigbake/io/assimp/collada_keys.hpp"
#include "rigbake/io/assimp/convert.hpp"
#include "rigbake/io/assimp/import.hpp"

namespace rigbake {
namespace {

/// Assimp ties keys and skins to nodes by name. Returns the real name for each one that is given in its place.
std::map<std::string, std::string> make_names_distinct(pugi::xml_node collada) {
    std::set<std::string> seen;
    std::map<std::string, std::string> real_names;
    for (const pugi::xpath_node& found : collada.select_nodes("*//node[@name] | */visual_scene[@name]")) {
        pugi::xml_attribute name = found.node().attribute("name");
        if (seen.insert(name.value()).second) continue;
        const std::string given = fmt::format("repeated name {}", real_names.size());
        real_names[given] = valid_utf8(name.value());
        name = given.c_str();
    }
    return real_names;
}

void remove_all(pugi::xml_node parent, const char* path) {
    for (const pugi::xpath_node& found : parent.select_nodes(path)) found.parent().remove_child(found.node());
}

std::shared_ptr<const aiScene> import_document(const pugi::xml_document& document) {
    std::ostringstream text;
    document.save(text, "", pugi::format_raw);
    return import_scene(text.view(), "dae");
}

/// Assimp ignores a clip's range, and mixes clips up. So each is read from a copy that has only its own channels.
std::optional<Clip> read_collada_clip(const pugi::xml_document& bare, pugi::xml_node entry, const Skeleton& skeleton,
                                      double fps) {
    pugi::xml_document own;
    own.reset(bare);
    std::set<std::string> urls;
    for (const pugi::xml_node instance : entry.children("instance_animation"))
        urls.insert(instance.attribute("url").value());
    for (const pugi::xpath_node& channel : own.select_nodes("*/library_animations//channel")) {
        bool listed = urls.empty();
        for (pugi::xml_node above = channel.parent(); !above.empty(); above = above.parent())
            listed = listed || urls.contains(fmt::format("#{}", above.attribute("id").value()));
        if (!listed) channel.parent().remove_child(channel.node());
    }
    std::optional<Clip> clip =
        import_clip(*import_document(own), skeleton, fps, entry.attribute("start").as_double(-HUGE_VAL),
                    entry.attribute("end").as_double(HUGE_VAL));
    if (clip) clip->name = valid_utf8(entry.attribute("name").as_string(entry.attribute("id").value()));
    return clip;
}

}  // namespace

void read_collada(std::string_view bytes, const ReadOptions& options, Asset& asset, Notes& notes) {
    pugi::xml_document document;
    if (const pugi::xml_parse_result parsed =
            document.load_buffer(bytes.data(), bytes.size(), pugi::parse_default | pugi::parse_trim_pcdata);
        !parsed)
        fail("byte {}: not valid Collada ({}); export it again", parsed.offset, parsed.description());
    const pugi::xml_node collada = document.document_element();
    const std::map<std::string, std::string> real_names = make_names_distinct(collada);
    const ColladaKeys keys = sample_collada_keys(collada, options.fps, notes);
    pugi::xml_document clips;
    for (const pugi::xpath_node& clip : collada.select_nodes("library_animation_clips/animation_clip"))
        clips.append_copy(clip.node());
    remove_all(collada, "library_animation_clips");

    const std::shared_ptr<const aiScene> scene = import_document(document);
    import_motion(*scene, keys.fps, asset, notes);
    import_model(*scene, options, asset, notes);
    // A clip that gives no range of its own may last as long as all the keys.
    double first = 0;
    double last = 0;
    for (const Clip& whole : asset.clips) {
        first = &whole == asset.clips.data() ? whole.start : std::min(first, whole.start);
        last = std::max(last, whole.start + whole.duration);
    }
    std::size_t poses = 0;
    for (const pugi::xml_node entry : clips.children()) {
        const double start = entry.attribute("start").as_double(first);
        const double end = entry.attribute("end").as_double(last);
        count_poses(valid_utf8(entry.attribute("id").value()), std::max((end > start ? end : last) - start, 0.0),
                    keys.fps, asset.skeleton.size(), poses);
    }
    if (!clips.first_child().empty()) asset.clips.clear();
    remove_all(collada, "library_geometries | library_controllers | *//instance_geometry | *//instance_controller");
    for (const pugi::xml_node entry : clips.children()) {
        if (std::optional<Clip> clip = read_collada_clip(document, entry, asset.skeleton, keys.fps)) {
            asset.clips.push_back(std::move(*clip));
        } else {
            notes.note("clip \"{}\" moves no node and is skipped", valid_utf8(entry.attribute("id").value()));
        }
    }

    for (Clip& clip : asset.clips) {
        for (Track& track : clip.tracks)
            track.translation.stepped = track.rotation.stepped = track.scale.stepped = keys.all_stepped;
    }
    const auto restore = [&](std::string& name) { name = real_names.contains(name) ? real_names.at(name) : name; };
    for (Joint& joint : asset.skeleton.joints) restore(joint.name);
}

}  // namespace rigbake
