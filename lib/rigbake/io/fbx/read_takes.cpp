// Finds a file's takes, each with its layers, range and rate.

#include <iomanip>
#include <list>
#include <sstream>

#include "rigbake/io/fbx/take.hpp"
#include "rigbake/io/resample.hpp"

namespace rigbake::fbx {
namespace {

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

}  // namespace

KeyTimes read_times(const Take& take, const Component& user) {
    return at_curve(user, [&] { return read_key_times(*user.curve, take.start_ticks, take.ticks_per_second); });
}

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
    for (; !takes.empty(); takes.pop_front())
        clips.push_back(sample_take(document, takes.front(), options.spare_threads));
    return clips;
}

}  // namespace rigbake::fbx
