#include "rigbake/bake/events.hpp"

#include <nlohmann/json.hpp>

#include "rigbake/analyse/travel.hpp"
#include "rigbake/bake/result.hpp"
#include "rigbake/body/body_joint.hpp"
#include "rigbake/io/fbx/document.hpp"
#include "rigbake/io/gltf/document.hpp"

namespace rigbake {
namespace {

constexpr double kCentimetresAMetre = 100;

/// Where the character is on each frame: its root if that carries the travel, or else its body without the sway.
std::vector<Stance> travel_path(const Character& character, const BakedClip& baked) {
    constexpr double kSwayS = 0.6;  // About a step.
    const int body = moving_body(character, baked.clip);
    if (body == kNoJoint) return std::vector<Stance>(baked.clip.frames);
    if (std::optional<std::vector<Stance>> path = root_path(character, baked.clip, baked.timeline, body)) return *path;
    return smoothed_path(character, baked.clip, baked.timeline, body, kSwayS);
}

/// As "left", or "left_front" for an animal's paw.
std::string foot_name(int side, bool front) {
    return fmt::format("{}{}", kSideNames.at(side), front ? "_front" : "");
}

/// Metres along the path on each frame, over a ground that moves under an in-place clip.
std::vector<double> distances(const Character& character, const BakedClip& baked, const Vec3& ground_velocity) {
    const Clip& clip = baked.clip;
    const std::vector<Stance> path = travel_path(character, baked);
    std::vector<double> distance(clip.frames, 0);
    for (int f = baked.timeline.first + 1; f < clip.frames; ++f) {
        const Vec3 step = path[f].origin - path[f - 1].origin - ground_velocity * (clip.time(f) - clip.time(f - 1));
        distance[f] = distance[f - 1] + glm::length(step);
    }
    return distance;
}

void add_travel_curves(const BakedClip& baked, const std::vector<double>& metres, double units_a_metre,
                       ClipEvents& events) {
    const Clip& clip = baked.clip;
    Channel<float> speed;
    Channel<float> distance;
    for (int f = 0; f < clip.frames; ++f) {
        const int before = std::max(f - 1, baked.timeline.first);
        const int after = std::min(f + 1, clip.frames - 1);
        const double seconds = clip.time(after) - clip.time(before);
        speed.values.push_back(
            seconds > 0 ? static_cast<float>(units_a_metre * (metres[after] - metres[before]) / seconds) : 0);
        distance.values.push_back(static_cast<float>(units_a_metre * metres[f]));
    }
    events.curves.emplace_back("speed", std::move(speed));
    events.curves.emplace_back("distance", std::move(distance));
}

/// Whether this is the FBX property `name` of an event.
bool is_event_curve(const Curve& curve, std::string_view name) {
    return curve.morph_joint == kNoJoint && fbx::curve_target_from(curve.target).property == name;
}

/// The last value of the clip's `distance`, if it has events. In FBX they are taken out of the clip.
std::optional<double> take_events(const Asset& asset, Clip& clip) {
    if (asset.gltf && clip.origin >= 0) {
        const Json& extras = gltf::member(gltf::member(asset.gltf->json, "animations").at(clip.origin), "extras");
        const Json& distance = gltf::member(gltf::member(extras, "curves"), "distance");
        const bool has_events = gltf::member(extras, "footsteps").is_array() && distance.is_array() &&
                                !distance.empty() && distance.back().is_number();
        return has_events ? std::optional(distance.back().get<double>()) : std::nullopt;
    }
    const auto contact = std::ranges::find_if(
        clip.curves, [&](const Curve& curve) { return asset.fbx && is_event_curve(curve, "left_foot_contact"); });
    if (contact == clip.curves.end()) return std::nullopt;
    const std::int64_t joint = fbx::curve_target_from(contact->target).object;
    const auto is_on_joint = [&](const Curve& curve, std::string_view name) {
        return is_event_curve(curve, name) && fbx::curve_target_from(curve.target).object == joint;
    };
    const auto distance =
        std::ranges::find_if(clip.curves, [&](const Curve& curve) { return is_on_joint(curve, "distance"); });
    if (distance == clip.curves.end()) return std::nullopt;
    const double last = distance->components.at(0).values.back();
    for (const char* name : {"left_foot_contact", "right_foot_contact", "left_front_foot_contact",
                             "right_front_foot_contact", "speed", "distance"})
        std::erase_if(clip.curves, [&](const Curve& curve) { return is_on_joint(curve, name); });
    return last;
}

/// Whether the bake writes the source's own document with the same motion.
bool only_copies(const Config& config) {
    const WriteOptions& write = config.output.write;
    return config.layers.empty() && !config.retarget.target && !config.source.read.fps && !config.source.height_m &&
           config.source.skip_frames == 0 && !config.output.whole_frames && !config.output.events && write.meshes &&
           !write.fbx_unit_m && !write.fbx_up;
}

}  // namespace

// Unreal's unit is the centimetre, and its importer does not scale a custom curve.
double event_units(const OutputSettings& output) {
    return output.engine == Engine::unreal ? kCentimetresAMetre : 1;
}

std::map<int, double> take_stale_events(const Config& config, Format output, Subject& source) {
    const bool crosses_formats = (source.asset.format == Format::fbx) != (output == Format::fbx);
    if (output == Format::bvh || (only_copies(config) && !crosses_formats)) return {};
    std::map<int, double> units;
    for (int i = 0; i < std::ssize(source.asset.clips); ++i) {
        Clip& clip = source.asset.clips[i];
        const std::optional<double> written = take_events(source.asset, clip);
        if (!written) continue;
        units[i] = event_units(config.output);
        if (config.output.engine || crosses_formats) continue;
        // No file says which unit they are in, but the two are a hundred times apart.
        BakedClip measured{clip, read_timeline(source.character, clip)};
        const double metres = clip_events(source.character, measured, 1).curves.back().second.values.back();
        if (*written > std::sqrt(kCentimetresAMetre) * metres) units[i] = kCentimetresAMetre;
    }
    return units;
}

ClipEvents clip_events(const Character& character, BakedClip& baked, double units_a_metre) {
    const Clip& clip = baked.clip;
    const Rig& rig = character.rig;
    // Engines take curves from bones, and a group node above the skeleton is none.
    const bool has_root_bone = rig.root != kNoJoint && (character.skeleton[rig.root].is_bone || rig.hips == kNoJoint);
    ClipEvents events{has_root_bone ? rig.root : std::max(rig.hips, 0), {}, ""};
    Json extras{{"footsteps", Json::array()}, {"fps", rounded(clip.fps)}};
    Vec3 ground_velocity(0);
    if (rig.has_legs()) {
        find_footsteps(character, baked.clip, baked.timeline);
        const Footsteps feet = list_footsteps(character, clip);
        for (int foot = 0; foot < (rig.quadruped ? 4 : 2); ++foot)
            events.curves.push_back(
                {foot_name(foot % 2, foot >= 2) + "_foot_contact", {std::vector<float>(clip.frames, 0), true}});
        for (const Footstep& step : feet.steps) {
            std::vector<float>& down = events.curves.at(step.side + (step.front ? 2 : 0)).second.values;
            for (int f = step.frames.first; f <= step.frames.last; ++f) down.at(f) = 1;
            extras["footsteps"].push_back({{"foot", foot_name(step.side, step.front)},
                                           {"start", rounded(clip.time(step.frames.first))},
                                           {"end", rounded(clip.time(step.frames.last))}});
            ground_velocity = feet.ground_velocity;
        }
    }
    add_travel_curves(baked, distances(character, baked, ground_velocity), units_a_metre, events);
    for (const auto& [name, curve] : events.curves) {
        for (const float value : curve.values) extras["curves"][name].push_back(rounded(value));
    }
    events.extras = json_text(extras, -1);
    return events;
}

}  // namespace rigbake
