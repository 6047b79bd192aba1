// Clips as glTF animations.

#include <unordered_map>

#include <map>
#include "rigbake/anim/reduce.hpp"
#include "rigbake/base/bytes.hpp"
#include "rigbake/io/gltf/accessor.hpp"
#include "rigbake/io/gltf/draft.hpp"

namespace rigbake::gltf {
namespace {

/// Gathers all keys in one buffer view. Short runs that repeat, such as constant tracks, share an accessor.
struct KeyStore {
    Draft& draft;
    std::size_t view = 0;
    std::string bytes;
    std::unordered_map<std::string, std::size_t> known;
};

std::size_t store_keys(KeyStore& store, const std::vector<float>& numbers, int width, bool is_time,
                       bool is_flag = false) {
    constexpr std::size_t kLongestShared = 4;
    const std::size_t index = member(store.draft.json, "accessors").size();
    if (numbers.size() <= kLongestShared) {
        const std::string key = fmt::format("{}{:d}{:d}{}", width, is_time, is_flag, bytes_of(numbers));
        if (const auto [found, added] = store.known.try_emplace(key, index); !added) return found->second;
    }
    Json accessor = make_accessor(store.view, is_flag ? kUnsignedByte : kFloat, width, numbers.size() / width);
    accessor["byteOffset"] = store.bytes.size();
    if (is_time) {
        accessor["min"] = Json::array({numbers.front()});
        accessor["max"] = Json::array({numbers.back()});
    }
    if (is_flag) {
        for (const float number : numbers) store.bytes += static_cast<char>(static_cast<int>(number));
        pad_to(store.bytes, 4);
    } else {
        store.bytes += bytes_of(numbers);
    }
    return add_element(store.draft, "accessors", std::move(accessor));
}

/// One channel's keys before they are stored.
struct Output {
    Json target;
    std::vector<float> numbers;
    std::size_t keys = 0;
    int width = 1;  ///< Of the accessor; morph weights are scalars, many to a key.
    bool stepped = false;
    bool is_flag = false;
    std::vector<int> frames;  ///< Those that have a key; empty for all.
};

Json node_target(int node, const char* path) {
    Json target = Json::object();
    target["node"] = node;
    target["path"] = path;
    return target;
}

template <class T>
void add_output(std::vector<Output>& outputs, int node, const char* path, const Channel<T>& channel,
                const std::vector<int>& frames) {
    if (channel.values.empty()) return;
    std::vector<T> values = on_frames(channel.values, frames);
    Output output{node_target(node, path), {}, values.size(), T::length(), channel.stepped, false, frames};
    output.numbers.reserve(values.size() * T::length());
    for (std::size_t i = 0; i < values.size(); ++i) {
        T& value = values[i];
        if constexpr (std::is_same_v<T, Quatf>) value = i > 0 && glm::dot(values[i - 1], value) < 0 ? -value : value;
        output.numbers.insert(output.numbers.end(), {value.x, value.y, value.z});
        if constexpr (std::is_same_v<T, Quatf>) output.numbers.push_back(value.w);
    }
    outputs.push_back(std::move(output));
}

Output curve_output(const Draft& draft, const Curve& curve) {
    Output output;
    output.stepped = true;
    for (const Channel<float>& component : curve.components) {
        output.keys = std::max(output.keys, component.values.size());
        output.stepped = output.stepped && component.stepped;
    }
    for (int frame = 0; frame < static_cast<int>(output.keys); ++frame) {
        for (const Channel<float>& component : curve.components) output.numbers.push_back(component.at(frame));
    }
    if (curve.morph_joint != kNoJoint) {
        output.target = node_target(draft.node_of_joint[curve.morph_joint], "weights");
    } else {
        const Json saved = Json::parse(curve.target);
        output.target = saved["target"];
        output.width = saved["width"];
        output.is_flag = saved["flag"];
    }
    return output;
}

std::vector<Output> clip_outputs(Draft& draft, const Skeleton& skeleton, const Clip& clip,
                                 const std::vector<KeptFrames>& kept) {
    std::vector<Output> outputs;
    const auto add_track = [&](int joint, const Track& track) {
        const int node = draft.node_of_joint[joint];
        add_output(outputs, node, "translation", track.translation, kept[joint][0]);
        add_output(outputs, node, "rotation", track.rotation, kept[joint][1]);
        add_output(outputs, node, "scale", track.scale, kept[joint][2]);
        // glTF forbids a matrix on an animated node.
        Json& json = draft.json["nodes"][node];
        if (json.contains("matrix")) set_node_transform(json, skeleton[joint].rest);
    };
    for (int joint = 0; joint < skeleton.size(); ++joint) {
        if (!clip.tracks[joint].empty()) add_track(joint, clip.tracks[joint]);
    }
    for (const Curve& curve : clip.curves) outputs.push_back(curve_output(draft, curve));
    // An animation needs a channel, and its keys alone give it a length.
    if (outputs.empty()) add_track(0, {{{Vec3f(skeleton[0].rest.translation)}}, {}, {}});
    if (std::all_of(outputs.begin(), outputs.end(), [](const Output& output) { return output.keys == 1; })) {
        Output& spanning = outputs[0];
        const std::size_t width = spanning.numbers.size();
        spanning.keys = clip.frames;
        spanning.frames.clear();
        spanning.numbers.resize(width * spanning.keys);
        for (std::size_t i = width; i < spanning.numbers.size(); ++i) spanning.numbers[i] = spanning.numbers[i - width];
    }
    return outputs;
}

Json make_animation(KeyStore& store, const Skeleton& skeleton, const Clip& clip, const std::vector<KeptFrames>& kept) {
    std::vector<float> times(clip.frames);
    for (int frame = 0; frame < clip.frames; ++frame) times[frame] = static_cast<float>(clip.start + clip.time(frame));
    if (std::adjacent_find(times.begin(), times.end()) != times.end()) {
        fail("clip \"{}\" ends at {:g} s, where glTF's times cannot tell its frames apart; lower --fps", clip.name,
             times.back());
    }
    std::map<std::vector<int>, std::size_t> inputs;
    Json channels = Json::array();
    Json samplers = Json::array();
    for (Output& output : clip_outputs(store.draft, skeleton, clip, kept)) {
        Json sampler = Json::object();
        const auto [input, added] = inputs.try_emplace(output.keys == 1 ? std::vector{0} : output.frames);
        if (added) input->second = store_keys(store, on_frames(times, input->first), 1, true);
        sampler["input"] = input->second;
        sampler["output"] = store_keys(store, output.numbers, output.width, false, output.is_flag);
        sampler["interpolation"] = output.stepped ? "STEP" : "LINEAR";
        Json channel = Json::object();
        channel["sampler"] = samplers.size();
        channel["target"] = std::move(output.target);
        samplers.push_back(std::move(sampler));
        channels.push_back(std::move(channel));
    }
    Json animation = Json::object();
    if (!clip.name.empty()) animation["name"] = clip.name;
    animation["channels"] = std::move(channels);
    animation["samplers"] = std::move(samplers);
    return animation;
}

std::vector<std::vector<KeptFrames>> choose_frames(const Skeleton& skeleton, const std::vector<Clip>& clips,
                                                   const WriteOptions& options) {
    std::vector<std::vector<KeptFrames>> kept(clips.size());
    parallel_for(options.spare_threads, clips.size(), [&](std::size_t c) {
        kept[c] = options.tolerance_m ? reduce_keys(skeleton, clips[c], *options.tolerance_m)
                                      : std::vector<KeptFrames>(skeleton.joints.size());
    });
    return kept;
}

}  // namespace

void add_animations(Draft& draft, const Skeleton& skeleton, const std::vector<Clip>& clips, const Json& originals,
                    const WriteOptions& options) {
    if (clips.empty() || skeleton.joints.empty()) return;
    KeyStore store{draft, member(draft.json, "bufferViews").size(), {}, {}};
    const std::vector<std::vector<KeptFrames>> kept = choose_frames(skeleton, clips, options);
    for (std::size_t c = 0; c < clips.size(); ++c) {
        const Clip& clip = clips[c];
        Json animation = make_animation(store, skeleton, clip, kept[c]);
        for (const char* key : {"extensions", "extras"}) {
            if (clip.origin >= 0 && !originals.empty() && originals[clip.origin].contains(key))
                animation[key] = originals[clip.origin][key];
        }
        add_element(draft, "animations", std::move(animation));
    }
    add_view(draft, store.bytes);
}

}  // namespace rigbake::gltf
