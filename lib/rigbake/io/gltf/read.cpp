// The node tree and clips of a glTF document.

#include <charconv>

#include "rigbake/io/gltf/accessor.hpp"
#include "rigbake/io/gltf/draft.hpp"
#include "rigbake/io/gltf/gltf.hpp"
#include "rigbake/io/gltf/vrm.hpp"
#include "rigbake/io/resample.hpp"

namespace rigbake::gltf {
namespace {

Transform node_transform(const Json& node) {
    const auto vec3 = [](const Json& list, std::size_t first) {
        return Vec3(list.at(first).get<double>(), list.at(first + 1).get<double>(), list.at(first + 2).get<double>());
    };
    if (const Json& m = member(node, "matrix"); !m.is_null()) {
        return decompose({Mat3(vec3(m, 0), vec3(m, 4), vec3(m, 8)), vec3(m, 12)});
    }
    Transform transform;
    if (const Json& t = member(node, "translation"); !t.is_null()) transform.translation = vec3(t, 0);
    if (const Json& s = member(node, "scale"); !s.is_null()) transform.scale = vec3(s, 0);
    if (const Json& r = member(node, "rotation"); !r.is_null()) {
        transform.rotation = glm::normalize(Quat(r.at(3).get<double>(), vec3(r, 0)));
    }
    return transform;
}

void read_nodes(Document& document) {
    const Json& root = document.json;
    const Json& nodes = member(root, "nodes");
    require_node_count(nodes.size());
    std::vector<int> parents(nodes.size(), kNoJoint);
    for (int node = 0; node < std::ssize(parents); ++node) {
        at_place(fmt::format("/nodes/{}/children", node), [&] {
            for (const Json& child : member(nodes[node], "children")) {
                int& parent = parents[checked_index(root, "nodes", child)];
                if (parent != kNoJoint) fail("node {} has two parents; export the file again", child.dump());
                parent = node;
            }
        });
    }
    document.node_of_joint = parents_first(parents);
    document.joint_of_node.assign(nodes.size(), kNoJoint);
    for (const int node : document.node_of_joint) {
        document.joint_of_node[node] = document.skeleton.size();
        Joint joint;
        joint.name = name_of(nodes[node]);
        joint.parent = parents[node] == kNoJoint ? kNoJoint : document.joint_of_node[parents[node]];
        joint.rest = at_place(fmt::format("/nodes/{}", node), [&] { return node_transform(nodes[node]); });
        joint.has_mesh = nodes[node].contains("mesh");
        document.skeleton.joints.push_back(std::move(joint));
    }
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        if (document.joint_of_node[node] != kNoJoint) continue;
        fail("/nodes/{}: \"{}\" is in or under a cycle of parents; export the file again", node, name_of(nodes[node]));
    }
    at_place("/skins", [&] {
        for (const Json& skin : member(root, "skins")) {
            for (const Json& node : member(skin, "joints")) {
                document.skeleton.joints[document.joint_of_node[checked_index(root, "nodes", node)]].is_bone = true;
            }
        }
    });
}

struct Target {
    int joint = kNoJoint;
    std::string property;
};

/// A KHR_animation_pointer to a node's transform or weights is the same as a plain channel.
Target read_target(const Document& document, const StoredChannel& channel) {
    if (channel.target.is_null() && !channel.node.is_null())
        return {document.joint_of_node[index_below(document.joint_of_node.size(), "nodes", channel.node)],
                channel.path};
    Json node = channel.node;
    std::string property = channel.path;
    const Json& pointer = member(member(member(channel.target, "extensions"), "KHR_animation_pointer"), "pointer");
    if (pointer.is_string()) {
        const auto& text = pointer.get_ref<const std::string&>();
        constexpr std::string_view kPrefix = "/nodes/";
        property = text;
        if (!text.starts_with(kPrefix)) return {kNoJoint, property};
        std::size_t index = 0;
        const std::string rest = std::from_chars(text.data() + kPrefix.size(), text.data() + text.size(), index).ptr;
        if (rest != "/translation" && rest != "/rotation" && rest != "/scale" && rest != "/weights")
            return {kNoJoint, property};
        node = index;
        property = rest.substr(1);
    }
    if (node.is_null()) return {kNoJoint, property};
    return {document.joint_of_node[checked_index(document.json, "nodes", node)], property};
}

std::vector<float> read_times(AccessorReader& reader, const Json& input) {
    std::vector<float> times = reader.floats(input, 1);
    if (times.empty()) fail("/accessors/{}: it has no keys; export the file again", input.dump());
    for (std::size_t i = 0; i < times.size(); ++i) {
        if (!std::isfinite(times[i]) || (i > 0 && times[i] < times[i - 1])) {
            fail("/accessors/{}: key {} is at {} s, but times must be finite and rise; export the file again",
                 input.dump(), i, times[i]);
        }
    }
    return times;
}

/// Key times by input accessor.
using KeyTimes = std::map<std::size_t, std::vector<float>>;

/// A key of no length is no rotation, so it becomes NaN and is reported as one. `check` also hears of a key that is far
/// from unit length, which some engines play as a scale.
void mark_invalid_rotations(Keys& keys, bool needs_unit_length) {
    const std::size_t stride = keys.mode == KeyMode::cubic ? 12 : 4;
    for (std::size_t at = keys.mode == KeyMode::cubic ? 4 : 0; at < keys.values.size(); at += stride) {
        float* q = &keys.values[at];
        const float square = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3];
        if (square < 1e-12F || (needs_unit_length && std::abs(square - 1) > 0.1F)) q[0] = NAN;
    }
}

/// One property of a joint, or else a curve.
struct SampledChannel {
    int joint = kNoJoint;
    Track track;
    std::optional<Curve> curve;
};

SampledChannel read_channel(const Document& document, AccessorReader& reader, const StoredChannel& channel,
                            const StoredSampler& sampler, const KeyTimes& times, const ReadOptions& options,
                            const Clip& clip) {
    const Target target = read_target(document, channel);
    const std::string_view mode = sampler.interpolation;
    Keys keys;
    keys.times = times.at(sampler.input.get<std::size_t>());
    keys.mode = mode == "STEP" ? KeyMode::step : (mode == "CUBICSPLINE" ? KeyMode::cubic : KeyMode::linear);
    if (keys.mode == KeyMode::linear && mode != "LINEAR") fail("interpolation \"{}\" is not one of glTF's", mode);
    const std::string_view property = target.property;
    const bool is_vector = property == "translation" || property == "scale";
    const int width = target.joint == kNoJoint ? 0 : (is_vector ? 3 : (property == "rotation" ? 4 : 0));
    keys.values = reader.floats(sampler.output, width);
    const std::size_t rows = keys.times.size() * (keys.mode == KeyMode::cubic ? 3 : 1);
    keys.width = static_cast<int>(keys.values.size() / rows);
    if (keys.values.empty() || keys.values.size() % rows != 0 || (width != 0 && keys.width != width)) {
        fail("its {} key times do not match its {} numbers; export the file again", keys.times.size(),
             keys.values.size());
    }
    SampledChannel sampled{target.joint};
    if (width == 4) {
        mark_invalid_rotations(keys, options.keep_non_finite);
        sampled.track.rotation = sample_rotations(keys, clip);
    } else if (width == 3) {
        Track& track = sampled.track;
        (property == "scale" ? track.scale : track.translation) = sample_vectors(keys, clip);
    } else {
        if (channel.target.is_null()) fail("a channel has no target; export the file again");
        Curve& curve = sampled.curve.emplace();
        curve.components = sample_components(keys, clip);
        curve.name = target.property;
        if (target.joint != kNoJoint && target.property == "weights") {
            curve.morph_joint = target.joint;
            curve.name = document.skeleton[target.joint].name + " morph weights";
        } else {
            const Json& output = element(document.json, "accessors", sampler.output);
            const bool flag = member(output, "componentType") == kUnsignedByte && member(output, "normalized") != true;
            const int output_width =
                output.is_discarded() ? document.keys[sampler.output.get<std::size_t>()].width : accessor_width(output);
            curve.target = Json{{"target", channel.target}, {"width", output_width}, {"flag", flag}}.dump();
        }
    }
    return sampled;
}

void add_channel(SampledChannel& sampled, Clip& clip) {
    if (sampled.curve) {
        clip.curves.push_back(std::move(*sampled.curve));
        return;
    }
    Track& track = clip.tracks[sampled.joint];
    if (!sampled.track.translation.values.empty()) track.translation = std::move(sampled.track.translation);
    if (!sampled.track.rotation.values.empty()) track.rotation = std::move(sampled.track.rotation);
    if (!sampled.track.scale.values.empty()) track.scale = std::move(sampled.track.scale);
}

std::vector<std::span<const float>> spans_of(const KeyTimes& times) {
    std::vector<std::span<const float>> spans;
    for (const auto& entry : times) spans.emplace_back(entry.second);
    return spans;
}

std::vector<Clip> read_clips(const Document& document, const ReadOptions& options, Notes& notes) {
    struct Timing {
        KeyTimes times;
        double start = 1e30;
        double end = -1e30;
        std::size_t most_keys = 0;
        double fps = 0;
    };
    AccessorReader reader(document);
    const Json& animations = member(document.json, "animations");
    const auto place = [&](std::size_t i) { return fmt::format("/animations/{} (\"{}\")", i, name_of(animations[i])); };
    const auto sampler_of = [&](std::size_t i, const StoredChannel& channel) -> const StoredSampler& {
        const std::vector<StoredSampler>& samplers = document.animations[i].samplers;
        return samplers[index_below(samplers.size(), "samplers", channel.sampler)];
    };
    std::vector<Timing> timings(animations.size());
    for (std::size_t i = 0; i < timings.size(); ++i) {
        Timing& timing = timings[i];
        at_place(place(i), [&] {
            for (const StoredChannel& channel : document.animations[i].channels) {
                const Json& input = sampler_of(i, channel).input;
                std::vector<float>& times = timing.times[index_below(document.keys.size(), "accessors", input)];
                if (times.empty()) times = read_times(reader, input);
                timing.start = std::min<double>(timing.start, times.front());
                timing.end = std::max<double>(timing.end, times.back());
                timing.most_keys = std::max(timing.most_keys, times.size());
            }
        });
    }
    // A clip with few keys fits many rates: it takes that of the file's densest clip.
    const auto densest = std::max_element(timings.begin(), timings.end(),
                                          [](const Timing& a, const Timing& b) { return a.most_keys < b.most_keys; });
    const double usual = timings.empty() ? 30 : infer_rate(spans_of(densest->times), densest->start, 30);

    std::size_t poses = 0;
    for (std::size_t i = 0; i < timings.size(); ++i) {
        Timing& timing = timings[i];
        if (timing.times.empty()) continue;
        timing.fps = options.fps ? *options.fps : infer_rate(spans_of(timing.times), timing.start, usual);
        count_poses(name_of(animations[i]), timing.end - timing.start, timing.fps, document.skeleton.size(), poses);
    }

    std::vector<Clip> clips;
    for (std::size_t i = 0; i < timings.size(); ++i) {
        const Timing& timing = timings[i];
        if (timing.times.empty()) {
            notes.note("clip \"{}\" has no channels and is skipped", name_of(animations[i]));
            continue;
        }
        Clip& clip = clips.emplace_back(
            make_clip(name_of(animations[i]), timing.end - timing.start, timing.fps, document.skeleton.size()));
        clip.start = timing.start;
        clip.origin = static_cast<int>(i);
    }
    parallel_for(options.spare_threads, clips.size(), [&](std::size_t c) {
        Clip& clip = clips[c];
        const std::size_t i = clip.origin;
        const std::vector<StoredChannel>& channels = document.animations[i].channels;
        std::vector<SampledChannel> sampled(channels.size());
        at_place(place(i), [&] {
            parallel_for(options.spare_threads, channels.size(), [&](std::size_t k) {
                sampled[k] = read_channel(document, reader, channels[k], sampler_of(i, channels[k]), timings[i].times,
                                          options, clip);
            });
        });
        for (SampledChannel& channel : sampled) add_channel(channel, clip);
    });
    return clips;
}

}  // namespace

std::map<std::string, int> read_vrm_roles(const Document& document) {
    std::map<std::string, int> roles;
    for (const char* extension : {"VRM", "VRMC_vrm", "VRMC_vrm_animation"}) {
        const Json& humanoid = member(member(member(document.json, "extensions"), extension), "humanoid");
        for (const auto& item : member(humanoid, "humanBones").items()) {
            // VRM 0 has a list of {bone, node}; VRM 1 has {bone: {node}}.
            const Json& node = member(item.value(), "node");
            const Json& bone = member(item.value(), "bone");
            if (!node.is_number_unsigned() || node.get<std::size_t>() >= document.joint_of_node.size()) continue;
            roles[bone.is_string() ? bone.get<std::string>() : item.key()] =
                document.joint_of_node[node.get<std::size_t>()];
        }
    }
    return roles;
}

void read(std::string bytes, const ReadOptions& options, Asset& asset, Notes& notes) {
    const SideFileRule rule{asset.path.parent_path(), options.allow_outside_files};
    auto document = std::make_shared<Document>(load_document(std::move(bytes), rule, notes));
    read_nodes(*document);
    asset.skeleton = document->skeleton;
    asset.clips = read_clips(*document, options, notes);
    for (Clip& clip : asset.clips) lift_vrm_curves(*document, clip);
    asset.declared_roles = read_vrm_roles(*document);
    at_place("its animations", [&] { drop_keys(*document); });
    asset.gltf = std::move(document);
}

}  // namespace rigbake::gltf
