// Removes a document's animation data and packs what is left into one buffer.

#include <map>
#include <set>

#include "rigbake/base/bytes.hpp"
#include "rigbake/io/gltf/accessor.hpp"
#include "rigbake/io/gltf/draft.hpp"
#include "rigbake/io/gltf/json_parse.hpp"

namespace rigbake::gltf {
namespace {

/// Whether every extension is one whose references to accessors and views are all visited below.
bool references_are_known(const Json& root) {
    const Json& used = member(root, "extensionsUsed");
    return std::all_of(used.begin(), used.end(),
                       [](const Json& item) { return is_known_extension(item.get_ref<const std::string&>()); });
}

/// Any whole number inside an unknown extension may be the index of an accessor, which then has to stay.
void keep_named_accessors(const Json& value, bool in_unknown, std::vector<bool>& dead) {
    if (in_unknown && value.is_number_unsigned() && value.get<std::size_t>() < dead.size())
        dead[value.get<std::size_t>()] = false;
    if (!value.is_structured()) return;
    for (const auto& item : value.items()) {
        if (item.key() != "extensions" || !item.value().is_object()) {
            keep_named_accessors(item.value(), in_unknown, dead);
            continue;
        }
        for (const auto& extension : item.value().items())
            keep_named_accessors(extension.value(), !is_known_extension(extension.key()), dead);
    }
}

/// Calls `visit` on each value at `path`, where "*" stands for every element or member.
template <class Visit>
void visit_path(Json& value, std::span<const char* const> path, const Visit& visit) {
    if (path.empty()) {
        visit(value);
    } else if (std::string_view(path[0]) == "*" && value.is_structured()) {
        for (Json& item : value) visit_path(item, path.subspan(1), visit);
    } else if (value.contains(path[0])) {
        visit_path(value[path[0]], path.subspan(1), visit);
    }
}

using Paths = std::vector<std::vector<const char*>>;

const Paths kAccessorReferences{{"meshes", "*", "primitives", "*", "attributes", "*"},
                                {"meshes", "*", "primitives", "*", "indices"},
                                {"meshes", "*", "primitives", "*", "targets", "*", "*"},
                                {"skins", "*", "inverseBindMatrices"},
                                {"nodes", "*", "extensions", "EXT_mesh_gpu_instancing", "attributes", "*"}};

/// These need their whole view, unlike an accessor's own data.
const Paths kWholeViewReferences{
    {"accessors", "*", "sparse", "*", "bufferView"},
    {"images", "*", "bufferView"},
    {"meshes", "*", "primitives", "*", "extensions", "KHR_draco_mesh_compression", "bufferView"}};

const Paths kAccessorViewReferences{{"accessors", "*", "bufferView"}};

template <class Visit>
void visit_paths(Json& root, const Paths& paths, const Visit& visit) {
    for (const auto& path : paths) visit_path(root, path, visit);
}

/// Moves the live elements of `list` from `source` to `root`, and returns each old index's new one. Unless
/// `renumber`, live ones keep their index, and `filler` holds the places before them.
std::vector<std::size_t> copy_live(const Json& source, Json& root, const char* list, const std::vector<bool>& dead,
                                   bool renumber, const Json& filler) {
    std::vector<std::size_t> moved(dead.size());
    Json kept = Json::array();
    for (std::size_t i = 0; i < dead.size(); ++i) {
        if (dead[i]) continue;
        while (!renumber && kept.size() < i) kept.push_back(filler);
        moved[i] = kept.size();
        kept.push_back(source[list][i]);
    }
    if (kept.empty()) {
        root.erase(list);
    } else {
        root[list] = std::move(kept);
    }
    return moved;
}

/// Appends only the ranges of a view that `users` read, and moves their offsets to match.
void append_used_ranges(std::string_view bytes, std::size_t stride, std::vector<Json*> users, std::string& out) {
    const auto offset = [](const Json* accessor) { return size_member(*accessor, "byteOffset"); };
    std::stable_sort(users.begin(), users.end(), [&](const Json* a, const Json* b) { return offset(a) < offset(b); });
    const std::size_t base = out.size();
    std::size_t copied = 0;   // The source's bytes before this are dealt with.
    std::size_t dropped = 0;  // A multiple of four, to keep alignment.
    for (Json* accessor : users) {
        const std::size_t begin = offset(accessor);
        const std::size_t size = element_bytes(*accessor);
        const std::size_t end = begin + size_member(*accessor, "count") * std::max(stride, size);
        if (begin > bytes.size()) fail("an accessor starts past the end of its buffer view; export the file again");
        if (begin > copied) {
            const std::size_t gap = (begin - copied) / 4 * 4;
            dropped += gap;
            copied += gap;
        }
        if (end > copied) out += bytes.substr(copied, end - copied);
        copied = out.size() - base + dropped;
        if (dropped > 0) (*accessor)["byteOffset"] = begin - dropped;
    }
}

void drop_extension(Json& root, const char* name) {
    for (const char* list : {"extensionsUsed", "extensionsRequired"}) {
        if (!root.contains(list)) continue;
        Json& names = root[list];
        names.erase(std::remove(names.begin(), names.end(), Json(name)), names.end());
        if (names.empty()) root.erase(list);
    }
}

/// Copies each view's bytes into the draft's one buffer. Views in `shared` also held animation, which is left behind.
void pack_views(const Document& document, const std::set<std::size_t>& shared, Draft& draft) {
    std::map<std::size_t, std::vector<Json*>> users;
    visit_paths(draft.json, {{"accessors", "*"}}, [&](Json& accessor) {
        if (accessor.contains("bufferView")) users[accessor["bufferView"].get<std::size_t>()].push_back(&accessor);
    });
    std::size_t index = 0;
    std::size_t fallback_bytes = 0;
    const char* meshopt = nullptr;
    visit_paths(draft.json, {{"bufferViews", "*"}}, [&](Json& view) {
        const char* extension = meshopt_extension(view);
        Json& span = extension != nullptr ? view["extensions"][extension] : view;
        pad_to(draft.binary, 4);
        const std::size_t start = draft.binary.size();
        if (!span.contains("buffer")) {
            draft.binary.append(4, '\0');
        } else if (extension == nullptr && shared.contains(index)) {
            append_used_ranges(stored_bytes(document, view), size_member(view, "byteStride"), users[index],
                               draft.binary);
        } else {
            draft.binary += stored_bytes(document, span);
        }
        span["buffer"] = 0;
        span["byteOffset"] = start;
        span["byteLength"] = draft.binary.size() - start;
        if (extension != nullptr) {
            // The view itself describes the data once it is decompressed, in a buffer that has no bytes.
            meshopt = extension;
            view["buffer"] = 1;
            view["byteOffset"] = fallback_bytes;
            fallback_bytes += (size_member(view, "byteLength") + 3) / 4 * 4;
        }
        ++index;
    });
    const Json& buffers = member(document.json, "buffers");
    Json first = buffers.empty() || meshopt_extension(buffers[0]) != nullptr ? Json::object() : buffers[0];
    first.erase("uri");
    draft.json["buffers"] = Json::array({first});
    if (meshopt != nullptr) {
        add_element(draft, "buffers",
                    {{"byteLength", fallback_bytes}, {"extensions", {{meshopt, {{"fallback", true}}}}}});
        Json& required = draft.json["extensionsRequired"];
        if (std::find(required.begin(), required.end(), Json(meshopt)) == required.end()) required.push_back(meshopt);
    } else {
        drop_extension(draft.json, "EXT_meshopt_compression");
        drop_extension(draft.json, "KHR_meshopt_compression");
    }
}

/// The extras and extensions of each channel and its sampler, by the text of the channel's target.
Json channel_additions(const StoredAnimation& animation) {
    Json additions = Json::object();
    for (const StoredChannel& channel : animation.channels) {
        const Json& sampler =
            animation.samplers[index_below(animation.samplers.size(), "samplers", channel.sampler)].additions;
        if (channel.additions.is_null() && sampler.is_null()) continue;
        const Json target =
            channel.node.is_null() ? channel.target : Json{{"node", channel.node}, {"path", channel.path}};
        additions[target.dump()] = {{"channel", channel.additions}, {"sampler", sampler}};
    }
    return additions;
}

}  // namespace

Draft without_animation(const Document& document) {
    const Json& source = document.json;
    Draft draft{Json::object(), {}, document.extra_chunks, document.node_of_joint};
    Json& root = draft.json;
    for (const auto& item : source.items()) {
        const bool rebuilt = item.key() == "accessors" || item.key() == "bufferViews";
        if (item.key() != "animations") root[item.key()] = rebuilt ? Json::array() : item.value();
    }
    const bool renumber = references_are_known(source);

    const Json& all_accessors = member(source, "accessors");
    const Json& all_views = member(source, "bufferViews");
    std::vector<bool> dead_accessors(all_accessors.size());
    for (const StoredAnimation& animation : document.animations) {
        for (const StoredSampler& sampler : animation.samplers) {
            for (const Json* accessor : {&sampler.input, &sampler.output})
                dead_accessors[index_below(all_accessors.size(), "accessors", *accessor)] = true;
        }
    }
    visit_paths(root, kAccessorReferences,
                [&](Json& i) { dead_accessors[checked_index(source, "accessors", i)] = false; });
    if (!renumber) {
        keep_named_accessors(root, false, dead_accessors);
        keep_named_accessors(member(source, "animations"), false, dead_accessors);
    }
    const auto accessors = copy_live(source, root, "accessors", dead_accessors, renumber,
                                     {{"componentType", kFloat}, {"count", 1}, {"type", "SCALAR"}});
    visit_paths(root, kAccessorReferences, [&](Json& i) { i = accessors[i.get<std::size_t>()]; });

    const auto view_index = [&](const Json& i) { return index_below(all_views.size(), "bufferViews", i); };
    std::vector<bool> held_animation(all_views.size());
    for (std::size_t i = 0; i < dead_accessors.size(); ++i) {
        if (!dead_accessors[i]) continue;
        const Json& accessor = all_accessors[i];
        if (accessor.is_discarded()) {
            held_animation[document.keys[i].view] = true;
            continue;
        }
        const Json& sparse = member(accessor, "sparse");
        for (const Json* user : {&accessor, &member(sparse, "indices"), &member(sparse, "values")}) {
            if (const Json& view = member(*user, "bufferView"); !view.is_null())
                held_animation[view_index(view)] = true;
        }
    }
    visit_paths(root, kWholeViewReferences, [&](Json& i) { held_animation[view_index(i)] = false; });
    std::vector<bool> dead_views = held_animation;
    visit_paths(root, kAccessorViewReferences, [&](Json& i) { dead_views[view_index(i)] = false; });
    const auto views = copy_live(source, root, "bufferViews", dead_views, renumber, Json::object());
    for (const Paths* paths : {&kWholeViewReferences, &kAccessorViewReferences}) {
        visit_paths(root, *paths, [&](Json& i) { i = views[i.get<std::size_t>()]; });
    }
    std::set<std::size_t> shared;
    for (std::size_t i = 0; i < views.size(); ++i) {
        if (held_animation[i] && !dead_views[i]) shared.insert(views[i]);
    }
    pack_views(document, shared, draft);
    return draft;
}

void drop_keys(Document& document) {
    if (member(document.json, "animations").empty()) return;
    Draft draft = without_animation(document);
    for (std::size_t i = 0; i < document.animations.size(); ++i) {
        Json& animation = document.json["animations"][i];
        Json kept{{"channels", channel_additions(document.animations[i])}};
        for (const char* key : {"extensions", "extras"}) {
            if (animation.contains(key)) kept[key] = std::move(animation[key]);
        }
        add_element(draft, "animations", std::move(kept));
    }
    document.animations = std::vector<StoredAnimation>();
    document.keys = std::vector<StoredKeys>();
    empty_out(document.json);
    document.json = std::move(draft.json);
    document.buffers = std::vector<std::string>(document.json["buffers"].size());
    document.buffers[0] = std::move(draft.binary);
}

}  // namespace rigbake::gltf
