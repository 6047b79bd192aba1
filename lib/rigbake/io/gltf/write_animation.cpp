// Clips as glTF animations. A library of clips has tens of thousands of accessors, samplers and channels, so these
// are written straight as text.

#include <fmt/compile.h>

#include <map>
#include <unordered_map>

#include "rigbake/anim/reduce.hpp"
#include "rigbake/anim/signs.hpp"
#include "rigbake/base/bytes.hpp"
#include "rigbake/base/system.hpp"
#include "rigbake/io/gltf/accessor.hpp"
#include "rigbake/io/gltf/draft.hpp"

namespace rigbake::gltf {
namespace {

/// The numbers of one accessor, which belong to whoever made this.
struct KeyNumbers {
    std::span<const float> numbers;
    int width = 1;  ///< Of the accessor; morph weights are scalars, many to a key.
    bool is_flag = false;
    bool is_time = false;
};

/// A view of one channel's keys before they are stored.
struct Output {
    std::string_view target;  ///< As JSON.
    KeyNumbers values;
    std::size_t keys = 0;
    bool stepped = false;
    std::span<const int> frames;  ///< Those that have a key; empty for all.
};

/// The bits of up to four numbers, and then what kind of accessor they make.
using ShortRun = std::array<std::uint32_t, 5>;

struct ShortRunHash {
    std::size_t operator()(const ShortRun& run) const {
        return std::hash<std::string_view>()({reinterpret_cast<const char*>(run.data()), sizeof(run)});
    }
};

/// Gathers all keys in one buffer view. Short runs that repeat, such as constant tracks, share an accessor.
struct KeyStore {
    Draft& draft;
    std::size_t view = 0;
    std::size_t start = 0;  ///< Of the view in the buffer.
    std::size_t next_accessor = 0;
    std::unordered_map<ShortRun, std::size_t, ShortRunHash> known;
};

/// Appends a few words and numbers, in one step.
template <class Format>
void append_short(std::string& text, const Format& format, const auto&... values) {
    std::array<char, 256> line;
    text.append(line.data(), static_cast<std::size_t>(fmt::format_to(line.data(), format, values...) - line.data()));
}

std::size_t store_keys(KeyStore& store, const KeyNumbers& keys) {
    const std::span<const float> numbers = keys.numbers;
    if (ShortRun key{}; numbers.size() < key.size()) {
        std::memcpy(key.data(), numbers.data(), numbers.size_bytes());
        key.back() = numbers.size() * 100 + keys.width * 4 + (keys.is_time ? 2 : 0) + (keys.is_flag ? 1 : 0);
        if (const auto [found, added] = store.known.try_emplace(key, store.next_accessor); !added) return found->second;
    }
    std::string& binary = store.draft.binary;
    std::string& text = store.draft.key_accessors;
    if (!text.empty()) text += ',';
    append_short(text, FMT_COMPILE(R"({{"bufferView":{},"byteOffset":{},"componentType":{},"count":{},"type":"{}")"),
                 store.view, binary.size() - store.start, int{keys.is_flag ? kUnsignedByte : kFloat},
                 numbers.size() / keys.width, accessor_type(keys.width));
    if (keys.is_time) text += fmt::format(R"(,"min":[{}],"max":[{}])", double{numbers.front()}, double{numbers.back()});
    text += '}';
    if (keys.is_flag) {
        for (const float number : numbers)
            binary += static_cast<char>(static_cast<int>(std::clamp(number, 0.0F, 255.0F)));
        pad_to(binary, 4);
    } else {
        binary.append(reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes());
    }
    return store.next_accessor++;
}

std::string node_target(int node, std::string_view path) {
    return fmt::format(R"({{"node":{},"path":"{}"}})", node, path);
}

/// By joint, the targets of its translation, rotation and scale.
using JointTargets = std::vector<std::array<std::string, 3>>;

JointTargets joint_targets(const Draft& draft, const Skeleton& skeleton) {
    JointTargets targets;
    for (int joint = 0; joint < skeleton.size(); ++joint) {
        const int node = draft.node_of_joint[joint];
        targets.push_back(
            {node_target(node, "translation"), node_target(node, "rotation"), node_target(node, "scale")});
    }
    return targets;
}

/// Empties the channel, so that a long clip is not held twice.
template <class T, class Emit>
void emit_channel(std::string_view target, Channel<T>& channel, const std::vector<int>& frames, Emit& emit) {
    static_assert(sizeof(T) == T::length() * sizeof(float) && offsetof(T, x) == 0, "laid out as glTF's are");
    if (channel.values.empty()) return;
    std::vector<T> values = frames.empty() ? std::move(channel.values) : on_frames(channel.values, frames);
    if constexpr (std::is_same_v<T, Quatf>) make_signs_continuous(values);
    const std::span numbers(reinterpret_cast<const float*>(values.data()), values.size() * T::length());
    emit(Output{target, {numbers, T::length()}, values.size(), channel.stepped, frames});
}

template <class Emit>
void emit_curve(const Draft& draft, const Curve& curve, Emit& emit) {
    Output output{.stepped = true};
    for (const Channel<float>& component : curve.components) {
        output.keys = std::max(output.keys, component.values.size());
        output.stepped = output.stepped && component.stepped;
    }
    std::vector<float> numbers;
    for (int frame = 0; frame < static_cast<int>(output.keys); ++frame) {
        for (const Channel<float>& component : curve.components) numbers.push_back(component.at(frame));
    }
    std::string target;
    if (curve.morph_joint != kNoJoint) {
        target = node_target(draft.node_of_joint[curve.morph_joint], "weights");
    } else {
        const Json saved = Json::parse(curve.target);
        target = saved["target"].dump();
        output.values.width = saved["width"];
        output.values.is_flag = saved["flag"];
    }
    output.target = target;
    output.values.numbers = numbers;
    emit(output);
}

template <class Emit>
void for_each_output(Draft& draft, const Skeleton& skeleton, const JointTargets& targets, Clip& clip,
                     const std::vector<KeptFrames>& kept, Emit emit) {
    // An animation needs a channel.
    if (clip.curves.empty() && std::all_of(clip.tracks.begin(), clip.tracks.end(), std::mem_fn(&Track::empty)))
        clip.tracks[0].translation.values.emplace_back(skeleton[0].rest.translation);
    Json& nodes = draft.json["nodes"];
    for (int joint = 0; joint < skeleton.size(); ++joint) {
        Track& track = clip.tracks[joint];
        if (track.empty()) continue;
        const int node = draft.node_of_joint[joint];
        emit_channel(targets[joint][0], track.translation, kept[joint][0], emit);
        emit_channel(targets[joint][1], track.rotation, kept[joint][1], emit);
        emit_channel(targets[joint][2], track.scale, kept[joint][2], emit);
        // glTF forbids a matrix on an animated node.
        if (!member(nodes[node], "matrix").is_null()) set_node_transform(nodes[node], skeleton[joint].rest);
    }
    for (const Curve& curve : clip.curves) emit_curve(draft, curve, emit);
}

/// Whether any channel will have more than one key. Keys alone give an animation its length.
bool has_length(const Clip& clip, const std::vector<KeptFrames>& kept) {
    const auto varies = [](const auto& channel) { return channel.values.size() > 1; };
    for (std::size_t j = 0; j < clip.tracks.size(); ++j) {
        const Track& track = clip.tracks[j];
        if ((varies(track.translation) && kept[j][0].size() != 1) ||
            (varies(track.rotation) && kept[j][1].size() != 1) || (varies(track.scale) && kept[j][2].size() != 1))
            return true;
    }
    return std::any_of(clip.curves.begin(), clip.curves.end(), [&](const Curve& curve) {
        return std::any_of(curve.components.begin(), curve.components.end(), varies);
    });
}

/// Repeats the output's key on every frame. `held` gets the numbers, and has to outlive it.
void hold_over_all_frames(const Clip& clip, Output& output, std::vector<float>& held) {
    const std::span<const float> key = output.values.numbers;
    for (int frame = 0; frame < clip.frames; ++frame) held.insert(held.end(), key.begin(), key.end());
    output.values.numbers = held;
    output.keys = clip.frames;
    output.frames = {};
}

/// Adds an object's members to the one that `text` ends with.
void add_members(std::string& text, const Json& object) {
    if (object.empty()) return;
    text.back() = ',';
    text += object.dump().substr(1);
}

/// Appends the members "channels" and "samplers" to the draft's animations. `additions` are as `drop_keys` leaves them.
void append_channels(KeyStore& store, const Skeleton& skeleton, const JointTargets& targets, Clip& clip,
                     const std::vector<KeptFrames>& kept, const Json& additions) {
    std::vector<float> times(clip.frames);
    for (int frame = 0; frame < clip.frames; ++frame) times[frame] = static_cast<float>(clip.start + clip.time(frame));
    if (std::adjacent_find(times.begin(), times.end()) != times.end()) {
        fail("clip \"{}\" ends at {:g} s, where glTF's times cannot tell its frames apart; lower --fps", clip.name,
             times.back());
    }
    const bool spanned = has_length(clip, kept);
    std::map<std::vector<int>, std::size_t> inputs;
    std::vector<int> frames;
    std::vector<float> held;
    std::string& channels = store.draft.animations.append(R"("channels":[)");
    std::string samplers = R"(],"samplers":[)";
    std::size_t count = 0;
    for_each_output(store.draft, skeleton, targets, clip, kept, [&](Output output) {
        if (!spanned && count == 0) hold_over_all_frames(clip, output, held);
        frames.assign(output.frames.begin(), output.frames.end());
        if (output.keys == 1) frames = {0};
        const auto [input, added] = inputs.try_emplace(frames);
        if (added) {
            const std::vector<float> own_times = on_frames(times, frames);
            input->second = store_keys(store, {.numbers = own_times, .is_time = true});
        }
        if (count > 0) samplers += ',', channels += ',';
        append_short(samplers, FMT_COMPILE(R"({{"input":{},"output":{},"interpolation":"{}"}})"), input->second,
                     store_keys(store, output.values), std::string_view(output.stepped ? "STEP" : "LINEAR"));
        append_short(channels, FMT_COMPILE(R"({{"sampler":{},"target":)"), count++);
        channels.append(output.target) += '}';
        if (additions.empty()) return;
        const Json& own = member(additions, output.target);
        add_members(samplers, member(own, "sampler"));
        add_members(channels, member(own, "channel"));
    });
    channels.append(samplers) += ']';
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

/// A generous guess at what the clips add to a GLB, JSON included. Memory that is reserved and not used costs nothing.
std::size_t room_for(const std::vector<Clip>& clips) {
    std::size_t bytes = 1U << 20U;
    for (const Clip& clip : clips) {
        bytes += sizeof(float) * clip.frames;
        for (const Track& track : clip.tracks) {
            bytes += bytes_of(track.translation.values).size() + bytes_of(track.rotation.values).size() +
                     bytes_of(track.scale.values).size() + (track.empty() ? 0 : 700);
        }
    }
    return bytes;
}

}  // namespace

void add_animations(Draft& draft, const Skeleton& skeleton, std::vector<Clip> clips, const Json& originals,
                    const WriteOptions& options) {
    if (clips.empty() || skeleton.joints.empty()) return;
    pad_to(draft.binary, 4);
    reserve_in_large_pages(draft.binary, draft.binary.size() + room_for(clips));
    KeyStore store{draft,
                   member(draft.json, "bufferViews").size(),
                   draft.binary.size(),
                   member(draft.json, "accessors").size(),
                   {}};
    const std::vector<std::vector<KeptFrames>> kept = choose_frames(skeleton, clips, options);
    const JointTargets targets = joint_targets(draft, skeleton);
    for (std::size_t c = 0; c < clips.size(); ++c) {
        Clip& clip = clips[c];
        std::string& text = draft.animations;
        text += text.empty() ? "{" : ",{";
        if (!clip.name.empty()) text += fmt::format(R"("name":{},)", Json(clip.name).dump());
        Json own = clip.origin >= 0 && !originals.empty() ? originals[clip.origin] : Json::object();
        append_channels(store, skeleton, targets, clip, kept[c], member(own, "channels"));
        if (!options.events.empty() && !options.events.at(c).extras.empty()) {
            // Extras that are not an object cannot take members, so they become one.
            if (own.contains("extras") && !own["extras"].is_object()) own["extras"] = {{"original", own["extras"]}};
            own["extras"].update(parse_json(options.events[c].extras));
        }
        for (const char* key : {"extensions", "extras"}) {
            if (own.contains(key)) text += fmt::format(R"(,"{}":{})", key, own[key].dump());
        }
        text += '}';
    }
    add_element(draft, "bufferViews",
                {{"buffer", 0}, {"byteOffset", store.start}, {"byteLength", draft.binary.size() - store.start}});
}

}  // namespace rigbake::gltf
