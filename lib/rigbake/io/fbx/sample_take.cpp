// Samples a take: each property is blended through the layers, and a node's properties become its track.

#include "rigbake/io/fbx/node_limits.hpp"
#include "rigbake/io/fbx/take.hpp"
#include "rigbake/io/resample.hpp"

namespace rigbake::fbx {
namespace {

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

Clip sample_take(const Document& document, Take& take, SpareThreads* spare) {
    Clip clip = make_clip(take.stack->name, take.duration, take.fps, static_cast<int>(document.tree.nodes.size()));
    clip.start = static_cast<double>(take.start_ticks) / take.ticks_per_second;
    clip.origin = take.origin;
    for (int frame = 0; frame < clip.frames; ++frame) take.frame_times.push_back(clip.time(frame));
    parallel_for(spare, clip.tracks.size(), [&](std::size_t n) {
        clip.tracks[n] = sample_transform(document, document.tree.nodes[n], take, clip);
    });
    sample_morphs(document, take, clip);
    sample_other_curves(take, clip);
    return clip;
}

}  // namespace rigbake::fbx
