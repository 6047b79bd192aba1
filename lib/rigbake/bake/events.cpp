#include "rigbake/bake/events.hpp"

#include <nlohmann/json.hpp>

#include "rigbake/analyse/travel.hpp"
#include "rigbake/bake/result.hpp"
#include "rigbake/body/body_joint.hpp"

namespace rigbake {
namespace {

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

}  // namespace

ClipEvents clip_events(const Character& character, BakedClip& baked, const OutputSettings& output) {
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
    // Unreal's unit is the centimetre, and its importer does not scale a custom curve.
    add_travel_curves(baked, distances(character, baked, ground_velocity), output.engine == Engine::unreal ? 100 : 1,
                      events);
    for (const auto& [name, curve] : events.curves) {
        for (const float value : curve.values) extras["curves"][name].push_back(rounded(value));
    }
    events.extras = json_text(extras, -1);
    return events;
}

}  // namespace rigbake
