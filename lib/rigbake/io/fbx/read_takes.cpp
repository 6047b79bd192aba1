// Samples takes: curves are gathered by the property that they drive, and blended through the take's layers.

#include <iomanip>
#include <list>
#include <map>
#include <sstream>

#include "rigbake/io/fbx/curve.hpp"
#include "rigbake/io/fbx/document.hpp"
#include "rigbake/io/fbx/node_limits.hpp"
#include "rigbake/io/resample.hpp"

namespace rigbake::fbx {
namespace {

struct StoredTimes;

/// One component of an AnimationCurveNode.
struct Component {
    double fixed = 0;  ///< Its value when it has no keys.
    const Record* curve = nullptr;
    StoredTimes* times = nullptr;
    std::string place;  ///< For errors.
};

/// An array of key times. After key reduction each curve has its own, which is only unpacked as the curve is sampled.
struct StoredTimes {
    Component first_user;
    std::uint32_t count = 0;
    bool is_kept = false;  ///< Several curves share it, or the take's range or rate is read from it.
    KeyTimes kept;
};

struct Layer {
    enum Mode { additive = 0, overriding = 1, passthrough = 2 };
    bool is_base = false;
    bool muted = false;
    std::int64_t mode = additive;
    bool composes_rotation = true;  ///< As rotations, not angle by angle.
    bool composes_scale = true;     ///< By multiplying.
    Component weight_percent;
};

/// What one layer says about one property.
struct Contribution {
    Layer* layer = nullptr;
    std::map<std::string, Component, std::less<>> components;
};

struct Driven {
    const Object* object = nullptr;
    std::string property;
    std::vector<Contribution> contributions;  ///< From the base layer up.
};

struct Take {
    const Object* stack = nullptr;
    int origin = 0;
    double fps = 0;
    std::int64_t start_ticks = 0;
    double ticks_per_second = 0;
    double duration = 0;
    std::vector<Layer> layers;
    std::map<std::tuple<char, bool, std::uint32_t, std::string_view>, StoredTimes>
        times;                                                       ///< By the array as it is stored.
    std::vector<StoredTimes*> curve_times;                           ///< One for each curve that drives something.
    std::map<std::pair<const Object*, std::string>, Driven> driven;  ///< Objects are in one array, so in file order.
    std::vector<double> frame_times;
};

template <class Work>
auto at_curve(const Component& component, Work work) {
    try {
        return work();
    } catch (const FileError& error) {
        fail("{}: {}", component.place, error.what());
    }
}

Contribution read_contribution(const Object& curve_node, const Link& target, Take& take) {
    // "d" alone is the older name for a property's only component.
    const auto full_name = [&](std::string_view name) {
        return name == "d" ? fmt::format("d|{}", target.property) : std::string(name);
    };
    Contribution contribution;
    for (const Record& value : (*curve_node.record)["Properties70"].children) {
        if (value.text().starts_with("d") && value.values.size() > 4)
            contribution.components[full_name(value.text())].fixed = value.value(4).real;
    }
    for (const Link& link : curve_node.children) {
        if (link.object->kind() != "AnimationCurve") continue;
        Component& component = contribution.components[full_name(link.property)];
        const Record& curve = *link.object->record;
        const Record& key_times = curve["KeyTime"];
        const Value& stored = key_times.value(0);
        if (component.curve != nullptr) continue;
        component.place = fmt::format("node \"{}\", curve {} {}", target.object->name, target.property, link.property);
        if (stored.count == 0 || element_bytes(stored.type) == 0) continue;
        const auto [entry, added] =
            take.times.try_emplace({stored.type, stored.deflated, stored.count, key_times.array_bytes()});
        component.curve = &curve;
        component.times = &entry->second;
        if (added) entry->second = {component, stored.count};
        entry->second.is_kept = !added;
    }
    return contribution;
}

KeyTimes read_times(const Take& take, const Component& user) {
    return at_curve(user, [&] { return read_key_times(*user.curve, take.start_ticks, take.ticks_per_second); });
}

void read_kept_times(SpareThreads* spare, Take& take) {
    std::vector<StoredTimes*> kept;
    for (auto& [stored, times] : take.times) {
        if (times.is_kept) kept.push_back(&times);
    }
    parallel_for(spare, kept.size(), [&](std::size_t i) { kept[i]->kept = read_times(take, kept[i]->first_user); });
}

void read_layers(const Object& stack, Take& take) {
    std::vector<const Object*> sources = linked(stack.children, "AnimationLayer");
    const auto is_set = [](const Object* layer, const char* flag) { return number_property(*layer, flag, 0) != 0; };
    const bool solo =
        std::any_of(sources.begin(), sources.end(), [&](const Object* layer) { return is_set(layer, "Solo"); });
    take.layers.resize(sources.size());
    for (std::size_t i = 0; i < sources.size(); ++i) {
        const Object& source = *sources[i];
        Layer& layer = take.layers[i];
        layer.muted = is_set(&source, "Mute") || (solo && i > 0 && !is_set(&source, "Solo"));
        layer.is_base = i == 0;
        layer.mode = property(source, "BlendMode").value(4).integer;
        layer.composes_rotation = !is_set(&source, "RotationAccumulationMode");
        layer.composes_scale = !is_set(&source, "ScaleAccumulationMode");
        layer.weight_percent.fixed = number_property(source, "Weight", 100);
    }
    for (std::size_t i = 0; i < sources.size(); ++i) {
        for (const Object* curve_node : linked(sources[i]->children, "AnimationCurveNode")) {
            for (const Link& target : curve_node->parents) {
                if (target.property.empty()) continue;
                Contribution contribution = read_contribution(*curve_node, target, take);
                if (contribution.components.empty()) continue;
                const auto weighted = std::find(sources.begin(), sources.end(), target.object);
                if (weighted != sources.end() && target.property == "Weight") {
                    Component& weight = take.layers[weighted - sources.begin()].weight_percent;
                    contribution.components.begin()->second.fixed = weight.fixed;
                    weight = contribution.components.begin()->second;
                } else if (weighted == sources.end() && !take.layers[i].muted) {
                    Driven& driven = take.driven[{target.object, std::string(target.property)}];
                    driven.object = target.object;
                    driven.property = target.property;
                    contribution.layer = &take.layers[i];
                    for (const auto& entry : contribution.components) {
                        if (entry.second.times != nullptr) take.curve_times.push_back(entry.second.times);
                    }
                    driven.contributions.push_back(std::move(contribution));
                }
            }
        }
    }
}

/// The take's first and last tick; equal when the file gives no range.
std::pair<std::int64_t, std::int64_t> declared_range(const Document& document, const Object& stack) {
    const auto ticks = [&](const char* name) { return property(stack, name).value(4).integer; };
    if (ticks("LocalStop") > ticks("LocalStart")) return {ticks("LocalStart"), ticks("LocalStop")};
    for (const Record& take : document.file.root["Takes"].children) {
        const Record& time = take["LocalTime"];
        if (take.text() == stack.name && time.value(1).integer > time.value(0).integer)
            return {time.value(0).integer, time.value(1).integer};
    }
    return {0, 0};
}

/// Gives a take that declares no range that of its keys.
void take_range_of_keys(SpareThreads* spare, Take& take) {
    for (StoredTimes* times : take.curve_times) times->is_kept = true;
    read_kept_times(spare, take);
    double first = 1e30;
    double last = -1e30;
    for (const StoredTimes* times : take.curve_times) {
        first = std::min(first, times->kept.seconds.front());
        last = std::max(last, times->kept.seconds.back());
    }
    take.start_ticks += std::llround(first * take.ticks_per_second);
    take.duration = last - first;
}

/// The file's rate, unless `keys`, those of the densest curve, are evenly spaced at one that it would lose some of.
double take_rate(const Scene& scene, const std::vector<double>& keys) {
    const double declared = declared_rate(scene);
    const double usual = declared > 0 ? declared : 30;
    if (keys.size() < 8) return usual;
    const double rate = snap_rate(static_cast<double>(keys.size() - 2) / (keys[keys.size() - 2] - keys[0]), 1e-4);
    const bool even = std::all_of(keys.begin(), keys.end() - 1,
                                  [&](double time) { return std::abs(time * rate - std::round(time * rate)) < 0.01; });
    return even && rate <= 1000 && rate > (declared > 0 ? declared : 10) ? rate : usual;
}

double signed_power(double base, double exponent) {
    return std::copysign(std::pow(std::abs(base), exponent), base);
}

/// Lays one layer's `value` over the result of those below it.
Vec3 blend_layer(const Layer& layer, double weight, const Vec3& below, const Vec3& value, int placement, int order) {
    const bool adds = layer.mode == Layer::additive;
    if (placement == kRotation && layer.composes_rotation) {
        const Quat a = euler_to_rotation(below, order);
        const Quat b = euler_to_rotation(value, order);
        return rotation_to_euler(adds ? a * blend(kNoRotation, b, weight) : blend(a, b, weight), order, below);
    }
    if (placement == kScaling && layer.composes_scale) {
        Vec3 result{0};
        for (int c = 0; c < 3; ++c)
            result[c] = signed_power(below[c], adds ? 1 : 1 - weight) * signed_power(value[c], weight);
        return result;
    }
    return adds ? below + value * weight : blend(below, value, weight);
}

/// Up to three components of a property over a clip, blended through the layers.
struct Sampled {
    VectorTrack components;
    int frames = 1;  ///< The clip's, once any curve or weight varies.
    bool stepped = true;
    std::uint32_t most_keys = 0;  ///< Of any of its curves.
    int placement = kPlacementCount;

    [[nodiscard]] bool keyed() const { return most_keys > 0; }
    [[nodiscard]] bool varies() const { return frames > 1; }
    [[nodiscard]] Vec3 at(int frame) const {
        return {components[0].at(frame), components[1].at(frame), components[2].at(frame)};
    }
};

/// Lays a layer's `parts` over `below`. A part with no values leaves its component as it is.
void add_layer(const Layer& layer, const Channel<double>& weights, const VectorTrack& parts, int order,
               Sampled& below) {
    for (Channel<double>& component : below.components)
        component.values.resize(below.frames, double{component.values[0]});
    for (int frame = 0; frame < below.frames; ++frame) {
        Vec3 value(0);
        for (int c = 0; c < 3; ++c) value[c] = parts[c].values.empty() ? 0 : parts[c].at(frame);
        value = blend_layer(layer, std::clamp(weights.at(frame) / 100, 0.0, 1.0), below.at(frame), value,
                            below.placement, order);
        for (int c = 0; c < 3; ++c) {
            if (!parts[c].values.empty()) below.components[c].values[frame] = value[c];
        }
    }
}

Sampled sample_property(const Driven& driven, std::initializer_list<std::string_view> channels, const Vec3& base,
                        const Take& take, int placement = kPlacementCount, int order = 0) {
    const std::vector<double>& frame_times = take.frame_times;
    Sampled result{.placement = placement};
    for (int c = 0; c < 3; ++c) result.components[c].values = {base[c]};
    const auto sample = [&](const Component& component) {
        if (component.curve == nullptr) return Channel<double>{{component.fixed}};
        const KeyTimes own = component.times->is_kept ? KeyTimes() : read_times(take, component);
        const KeyTimes& times = component.times->is_kept ? component.times->kept : own;
        Channel<double> numbers =
            at_curve(component, [&] { return sample_curve(*component.curve, times, frame_times); });
        result.most_keys = std::max(result.most_keys, component.times->count);
        if (numbers.values.size() > 1) {
            result.stepped = result.stepped && numbers.stepped;
            result.frames = static_cast<int>(frame_times.size());
        }
        return numbers;
    };
    for (const Contribution& contribution : driven.contributions) {
        const Channel<double> weights = sample(contribution.layer->weight_percent);
        VectorTrack parts;
        for (std::size_t c = 0; c < channels.size(); ++c) {
            const auto found = contribution.components.find(std::data(channels)[c]);
            if (found == contribution.components.end()) continue;
            (contribution.layer->is_base ? result.components : parts).at(c) = sample(found->second);
        }
        if (!contribution.layer->is_base) add_layer(*contribution.layer, weights, parts, order, result);
    }
    result.stepped = result.stepped && result.varies();
    return result;
}

/// Sets the next frame. The channel holds a single value until one differs.
template <class T>
void append_frame(Channel<T>& channel, const Clip& clip, int frame, const T& value) {
    std::vector<T>& values = channel.values;
    if (values.size() == 1) {
        if (value == values[0]) return;
        values.reserve(clip.frames);
        values.resize(frame, T(values[0]));
    }
    values.push_back(value);
}

/// Exactly, or with two keys over many frames, within `still_tolerance`.
bool holds_still(const Sampled& sampler, double unit_m) {
    const double unit = sampler.placement == kRotation ? kDegree : (sampler.placement == kScaling ? 1 : unit_m);
    const Vec3 first = glm::abs(sampler.at(0)) * unit;
    const double size = sampler.placement == kRotation ? 1 : std::max({first.x, first.y, first.z});
    const double tolerance = sampler.most_keys <= 2 && sampler.frames > 2 ? still_tolerance(size) / unit : 0;
    return std::ranges::all_of(sampler.components, [&](const Channel<double>& component) {
        const double held = component.values[0];
        return std::ranges::all_of(component.values, [&](double value) { return std::abs(value - held) <= tolerance; });
    });
}

/// For a node whose translation, rotation and scale each follow from their own property alone.
void sample_apart(const NodeSettings& settings, const Sampled& sampler, double unit_m, Track& track) {
    if (holds_still(sampler, unit_m)) return;
    if (sampler.placement == kRotation) {
        track.rotation.values = evaluate_rotations(settings, sampler.components, sampler.frames);
        return;
    }
    std::vector<Vec3f>& out = (sampler.placement == kScaling ? track.scale : track.translation).values;
    const double factor = sampler.placement == kScaling ? 1 : unit_m;
    out.resize(sampler.frames);
    for (int frame = 0; frame < sampler.frames; ++frame) out[frame] = sampler.at(frame) * factor;
}

Track sample_node(const Node& node, const std::vector<Sampled>& samplers, const Clip& clip, double unit_m) {
    Track track;
    NodeSettings settings = node.settings;
    const bool varies = std::any_of(samplers.begin(), samplers.end(), std::mem_fn(&Sampled::varies));
    const bool only_plain_ones_vary = std::none_of(
        samplers.begin(), samplers.end(), [](const Sampled& s) { return s.varies() && s.placement > kScaling; });
    for (const Sampled& sampler : samplers) settings.values[sampler.placement] = sampler.at(0);
    const bool apart = only_plain_ones_vary && !has_pivots(settings);
    FixedRotations fixed;
    for (int frame = 0; frame < (varies && !apart ? clip.frames : 1); ++frame) {
        for (const Sampled& sampler : samplers) settings.values[sampler.placement] = sampler.at(frame);
        if (frame == 0 || !only_plain_ones_vary) fixed = fixed_rotations(settings);
        const Transform pose = evaluate(settings, fixed, unit_m);
        append_frame(track.translation, clip, frame, Vec3f(pose.translation));
        append_frame(track.rotation, clip, frame, Quatf(pose.rotation));
        append_frame(track.scale, clip, frame, Vec3f(pose.scale));
    }
    for (const Sampled& sampler : samplers) {
        if (apart) sample_apart(settings, sampler, unit_m, track);
    }
    // Pivots let any property move the node, so a channel is kept if it is keyed or differs from the rest pose.
    const Transform rest = evaluate(node.settings, unit_m);
    const auto settle = [&](auto& channel, const auto& rest_value, int own) {
        const bool keyed = std::any_of(samplers.begin(), samplers.end(),
                                       [&](const Sampled& s) { return s.keyed() && s.placement == own; });
        if (!keyed && std::ranges::count(channel.values, rest_value) == std::ssize(channel.values)) channel = {};
        channel.stepped = varies && std::all_of(samplers.begin(), samplers.end(),
                                                [](const Sampled& s) { return s.stepped || !s.varies(); });
    };
    settle(track.translation, Vec3f(rest.translation), kTranslation);
    settle(track.rotation, Quatf(rest.rotation), kRotation);
    settle(track.scale, Vec3f(rest.scale), kScaling);
    return track;
}

Channel<float> first_component(const Sampled& sampled, double scale) {
    Channel<float> channel{{}, sampled.stepped};
    for (int frame = 0; frame < sampled.frames; ++frame)
        channel.values.push_back(static_cast<float>(sampled.components[0].at(frame) * scale));
    return channel;
}

Track sample_transform(const Document& document, const Node& node, const Take& take, const Clip& clip) {
    const Object& model = document.model(node);
    std::vector<Sampled> samplers;
    for (int placement = 0; placement < kPlacementCount; ++placement) {
        const auto found = take.driven.find({&model, kPlacementNames.at(placement)});
        if (found == take.driven.end()) continue;
        samplers.push_back(sample_property(found->second, {"d|X", "d|Y", "d|Z"}, node.settings.values.at(placement),
                                           take, placement, node.settings.rotation_order));
        if (placement > kScaling) continue;
        const Limits limits = read_limits(model, placement);
        if (limits.low == Limits().low && limits.high == Limits().high) continue;
        for (int c = 0; c < 3; ++c) {
            for (double& value : samplers.back().components[c].values)
                value = glm::min(glm::max(value, limits.low[c]), limits.high[c]);
        }
    }
    return samplers.empty() ? Track() : sample_node(node, samplers, clip, document.tree.axes.unit_m);
}

/// Samples morph weights, and removes them and the transforms from `take.driven`.
void sample_morphs(const Document& document, Take& take, Clip& clip) {
    std::vector<const Object*> sampled_morphs;
    for (int n = 0; n < std::ssize(document.tree.nodes); ++n) {
        const Object& model = document.model(document.tree.nodes[n]);
        for (const char* name : kPlacementNames) take.driven.erase({&model, name});

        Curve morphs{n, model.name + " morph weights", "", {}};
        bool driven = false;
        for (const Object* channel : morph_channels(model)) {
            const auto found = take.driven.find({channel, "DeformPercent"});
            const Driven none;
            const Vec3 base(number_property(*channel, "DeformPercent", 0));
            morphs.components.push_back(first_component(
                sample_property(found != take.driven.end() ? found->second : none, {"d|DeformPercent"}, base, take),
                0.01));
            driven = driven || found != take.driven.end();
            sampled_morphs.push_back(channel);
        }
        if (driven) clip.curves.push_back(std::move(morphs));
    }
    for (const Object* channel : sampled_morphs) take.driven.erase({channel, "DeformPercent"});
}

void sample_other_curves(Take& take, Clip& clip) {
    for (auto& entry : take.driven) {
        Driven& driven = entry.second;
        CurveTarget target{driven.object->id, driven.property, {}};
        Curve curve{kNoJoint, fmt::format("{}.{}", driven.object->name, driven.property), "", {}};
        const Record& fixed = property(*driven.object, driven.property);
        bool matters = false;
        for (const auto& component : driven.contributions[0].components) {
            const double base = fixed.value(4 + target.channels.size()).real;
            const Sampled sampler = sample_property(driven, {component.first}, Vec3(base), take);
            target.channels.push_back(component.first);
            curve.components.push_back(first_component(sampler, 1));
            matters = matters || sampler.keyed() || curve.components.back().values[0] != static_cast<float>(base);
        }
        curve.target = to_text(target);
        if (matters) clip.curves.push_back(std::move(curve));
    }
}

}  // namespace

std::string to_text(const CurveTarget& target) {
    std::ostringstream text;
    text << target.object << ' ' << std::quoted(target.property);
    for (const std::string& channel : target.channels) text << ' ' << std::quoted(channel);
    return text.str();
}

CurveTarget curve_target_from(const std::string& text) {
    std::istringstream words(text);
    CurveTarget target;
    words >> target.object >> std::quoted(target.property);
    for (std::string channel; words >> std::quoted(channel);) target.channels.push_back(channel);
    return target;
}

std::vector<Clip> read_takes(const Document& document, const ReadOptions& options, Notes& notes) {
    const Scene& scene = document.scene;
    const auto nodes = static_cast<int>(document.tree.nodes.size());
    std::list<Take> takes;
    int origin = -1;
    std::size_t poses = 0;
    for (const Object& stack : scene.objects) {
        if (stack.kind() != "AnimationStack") continue;
        ++origin;
        const auto [start, stop] = declared_range(document, stack);
        Take take{.stack = &stack, .origin = origin, .start_ticks = start, .ticks_per_second = scene.ticks_per_second};
        read_layers(stack, take);
        if (take.curve_times.empty()) {
            notes.note("take \"{}\" has no curves and is skipped", stack.name);
            continue;
        }
        take.duration = (static_cast<double>(stop) - static_cast<double>(start)) / scene.ticks_per_second;
        if (start == stop) take_range_of_keys(options.spare_threads, take);
        StoredTimes& densest = **std::ranges::max_element(take.curve_times, {}, &StoredTimes::count);
        densest.is_kept = true;
        read_kept_times(options.spare_threads, take);
        if (const std::vector<double>& keys = densest.kept.seconds;
            keys.size() > 1 && (keys.front() > take.duration || keys.back() < 0)) {
            notes.note("the keys of take \"{}\" lie outside its range, so their own range is used", stack.name);
            take_range_of_keys(options.spare_threads, take);
            read_kept_times(options.spare_threads, take);
        }
        take.fps = options.fps ? *options.fps : take_rate(scene, densest.kept.seconds);
        count_poses(stack.name, take.duration, take.fps, nodes, poses);
        takes.push_back(std::move(take));
    }
    std::vector<Clip> clips;
    for (; !takes.empty(); takes.pop_front()) {
        Take& take = takes.front();
        Clip clip = make_clip(take.stack->name, take.duration, take.fps, nodes);
        clip.start = static_cast<double>(take.start_ticks) / scene.ticks_per_second;
        clip.origin = take.origin;
        for (int frame = 0; frame < clip.frames; ++frame) take.frame_times.push_back(clip.time(frame));
        parallel_for(options.spare_threads, clip.tracks.size(), [&](std::size_t n) {
            clip.tracks[n] = sample_transform(document, document.tree.nodes[n], take, clip);
        });
        sample_morphs(document, take, clip);
        sample_other_curves(take, clip);
        clips.push_back(std::move(clip));
    }
    return clips;
}

}  // namespace rigbake::fbx
