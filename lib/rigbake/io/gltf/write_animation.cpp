// Clips as glTF animations. A library of clips has tens of thousands of accessors, samplers and channels, so these
// are written straight as text.

#include <map>
#include <unordered_map>

#include "rigbake/anim/reduce.hpp"
#include "rigbake/base/bytes.hpp"
#include "rigbake/io/gltf/accessor.hpp"
#include "rigbake/io/gltf/draft.hpp"

namespace rigbake::gltf {
namespace {

/// One channel's keys before they are stored.
struct Output {
    std::string target;  ///< As JSON.
    std::vector<float> numbers;
    std::size_t keys = 0;
    int width = 1;  ///< Of the accessor; morph weights are scalars, many to a key.
    bool stepped = false;
    bool is_flag = false;
    bool is_time = false;
    std::vector<int> frames;  ///< Those that have a key; empty for all.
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

void append_piece(std::string& text, std::string_view piece) {
    text += piece;
}

void append_piece(std::string& text, std::size_t number) {
    const fmt::format_int digits(number);
    text.append(digits.data(), digits.size());
}

/// Adds an element, made of text and numbers, to the text of a list.
void append_element(std::string& list, const auto&... pieces) {
    if (!list.empty()) list += ',';
    (append_piece(list, pieces), ...);
}

std::size_t store_keys(KeyStore& store, const Output& output) {
    const std::vector<float>& numbers = output.numbers;
    if (ShortRun key{}; numbers.size() < key.size()) {
        std::memcpy(key.data(), numbers.data(), numbers.size() * sizeof(float));
        key.back() = numbers.size() * 100 + output.width * 4 + (output.is_time ? 2 : 0) + (output.is_flag ? 1 : 0);
        if (const auto [found, added] = store.known.try_emplace(key, store.next_accessor); !added) return found->second;
    }
    std::string& binary = store.draft.binary;
    std::string& text = store.draft.key_accessors;
    append_element(text, R"({"bufferView":)", store.view, R"(,"byteOffset":)", binary.size() - store.start,
                   R"(,"componentType":)", std::size_t{output.is_flag ? kUnsignedByte : kFloat}, R"(,"count":)",
                   numbers.size() / output.width, R"(,"type":")", accessor_type(output.width), "\"");
    if (output.is_time)
        text += fmt::format(R"(,"min":[{}],"max":[{}])", double{numbers.front()}, double{numbers.back()});
    text += '}';
    if (output.is_flag) {
        for (const float number : numbers)
            binary += static_cast<char>(static_cast<int>(std::clamp(number, 0.0F, 255.0F)));
        pad_to(binary, 4);
    } else {
        binary += bytes_of(numbers);
    }
    return store.next_accessor++;
}

std::string node_target(int node, std::string_view path) {
    std::string text;
    text.reserve(40);
    append_element(text, R"({"node":)", static_cast<std::size_t>(node), R"(,"path":")", path, "\"}");
    return text;
}

/// Empties the channel, so that a long clip is not held twice.
template <class T>
Output take_output(int node, std::string_view path, Channel<T>& channel, const std::vector<int>& frames) {
    std::vector<T> values = frames.empty() ? std::move(channel.values) : on_frames(channel.values, frames);
    Output output{node_target(node, path),
                  std::vector<float>(values.size() * T::length()),
                  values.size(),
                  T::length(),
                  channel.stepped,
                  false,
                  false,
                  frames};
    float* out = output.numbers.data();
    for (std::size_t i = 0; i < values.size(); ++i) {
        T& value = values[i];
        if constexpr (std::is_same_v<T, Quatf>) value = i > 0 && glm::dot(values[i - 1], value) < 0 ? -value : value;
        for (const float number : {value.x, value.y, value.z}) *out++ = number;
        if constexpr (std::is_same_v<T, Quatf>) *out++ = value.w;
    }
    return output;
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
        output.target = saved["target"].dump();
        output.width = saved["width"];
        output.is_flag = saved["flag"];
    }
    return output;
}

template <class Emit>
void for_each_output(Draft& draft, const Skeleton& skeleton, Clip& clip, const std::vector<KeptFrames>& kept,
                     Emit emit) {
    // An animation needs a channel.
    if (clip.curves.empty() && std::all_of(clip.tracks.begin(), clip.tracks.end(), std::mem_fn(&Track::empty)))
        clip.tracks[0].translation.values.emplace_back(skeleton[0].rest.translation);
    Json& nodes = draft.json["nodes"];
    for (int joint = 0; joint < skeleton.size(); ++joint) {
        Track& track = clip.tracks[joint];
        if (track.empty()) continue;
        const int node = draft.node_of_joint[joint];
        if (!track.translation.values.empty())
            emit(take_output(node, "translation", track.translation, kept[joint][0]));
        if (!track.rotation.values.empty()) emit(take_output(node, "rotation", track.rotation, kept[joint][1]));
        if (!track.scale.values.empty()) emit(take_output(node, "scale", track.scale, kept[joint][2]));
        // glTF forbids a matrix on an animated node.
        if (!member(nodes[node], "matrix").is_null()) set_node_transform(nodes[node], skeleton[joint].rest);
    }
    for (const Curve& curve : clip.curves) emit(curve_output(draft, curve));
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

void hold_over_all_frames(const Clip& clip, Output& output) {
    const std::size_t width = output.numbers.size();
    output.keys = clip.frames;
    output.frames.clear();
    output.numbers.resize(width * output.keys);
    for (std::size_t i = width; i < output.numbers.size(); ++i) output.numbers[i] = output.numbers[i - width];
}

/// Adds an object's members to the one that `text` ends with.
void add_members(std::string& text, const Json& object) {
    if (object.empty()) return;
    text.back() = ',';
    text += object.dump().substr(1);
}

/// The members "channels" and "samplers". `additions` are as `drop_keys` leaves them.
std::string animation_text(KeyStore& store, const Skeleton& skeleton, Clip& clip, const std::vector<KeptFrames>& kept,
                           const Json& additions) {
    std::vector<float> times(clip.frames);
    for (int frame = 0; frame < clip.frames; ++frame) times[frame] = static_cast<float>(clip.start + clip.time(frame));
    if (std::adjacent_find(times.begin(), times.end()) != times.end()) {
        fail("clip \"{}\" ends at {:g} s, where glTF's times cannot tell its frames apart; lower --fps", clip.name,
             times.back());
    }
    const bool spanned = has_length(clip, kept);
    const std::vector first_frame{0};
    std::map<std::vector<int>, std::size_t> inputs;
    std::string channels;
    std::string samplers;
    std::size_t count = 0;
    for_each_output(store.draft, skeleton, clip, kept, [&](Output output) {
        if (!spanned && count == 0) hold_over_all_frames(clip, output);
        const auto [input, added] = inputs.try_emplace(output.keys == 1 ? first_frame : output.frames);
        if (added) input->second = store_keys(store, {.numbers = on_frames(times, input->first), .is_time = true});
        append_element(samplers, R"({"input":)", input->second, R"(,"output":)", store_keys(store, output),
                       R"(,"interpolation":")", output.stepped ? "STEP" : "LINEAR", "\"}");
        append_element(channels, R"({"sampler":)", count++, R"(,"target":)", output.target, "}");
        if (additions.empty()) return;
        const Json& own = member(additions, output.target);
        add_members(samplers, member(own, "sampler"));
        add_members(channels, member(own, "channel"));
    });
    return R"("channels":[)" + channels + R"(],"samplers":[)" + samplers + ']';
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
    draft.binary.reserve(draft.binary.size() + room_for(clips));
    KeyStore store{draft,
                   member(draft.json, "bufferViews").size(),
                   draft.binary.size(),
                   member(draft.json, "accessors").size(),
                   {}};
    const std::vector<std::vector<KeptFrames>> kept = choose_frames(skeleton, clips, options);
    for (std::size_t c = 0; c < clips.size(); ++c) {
        Clip& clip = clips[c];
        std::string& text = draft.animations;
        append_element(text, "{");
        if (!clip.name.empty()) text += fmt::format(R"("name":{},)", Json(clip.name).dump());
        Json own = clip.origin >= 0 && !originals.empty() ? originals[clip.origin] : Json::object();
        text += animation_text(store, skeleton, clip, kept[c], member(own, "channels"));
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
