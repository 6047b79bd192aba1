#include "rigbake/bake/events.hpp"

#include "rigbake/analyse/travel.hpp"
#include "rigbake/body/limbs.hpp"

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

}  // namespace

MotionEvents find_events(const Character& character, BakedClip& baked) {
    const Clip& clip = baked.clip;
    if (!baked.footsteps && character.rig.has_legs()) {
        find_footsteps(character, baked.clip, read_timeline(character, baked.clip));
        baked.footsteps = list_footsteps(character, baked.clip);
    }
    MotionEvents events;
    Vec3 ground_velocity(0);
    if (baked.footsteps) {
        events.contact.fill(std::vector<float>(clip.frames, 0));
        for (const Footstep& step : baked.footsteps->steps) {
            const int last = std::min(step.frames.last, clip.frames - 1);
            events.footsteps.push_back({step.side, clip.time(std::min(step.frames.first, last)), clip.time(last)});
            for (int f = step.frames.first; f <= last; ++f) events.contact.at(step.side)[f] = 1;
            ground_velocity = baked.footsteps->ground_velocity;
        }
    }
    const std::vector<Stance> path = travel_path(character, baked);
    const int first = baked.timeline.first;
    std::vector<double> distance(clip.frames, 0);
    for (int f = first + 1; f < clip.frames; ++f) {
        const Vec3 step = path[f].origin - path[f - 1].origin - ground_velocity * (clip.time(f) - clip.time(f - 1));
        distance[f] = distance[f - 1] + glm::length(step);
    }
    for (int f = 0; f < clip.frames; ++f) {
        const int before = std::max(f - 1, first);
        const int after = std::min(f + 1, clip.frames - 1);
        const double seconds = clip.time(after) - clip.time(before);
        events.distance.push_back(static_cast<float>(distance[f]));
        events.speed.push_back(seconds > 0 ? static_cast<float>((distance[after] - distance[before]) / seconds) : 0);
    }
    return events;
}

}  // namespace rigbake
