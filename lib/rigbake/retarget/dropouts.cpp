#include "rigbake/retarget/dropouts.hpp"

#include "rigbake/anim/poses.hpp"

namespace rigbake {
namespace {

constexpr double kThrownLegs = 5;  ///< No body goes this far between two frames and comes back.
constexpr double kLongestS = 0.5;

template <class T, class Mix>
void bridge(std::vector<T>& values, Run run, Mix mix) {
    for (int f = run.first; f <= run.last && values.size() > 1; ++f)
        values[f] = mix(values[run.first - 1], values[run.last + 1], (f - run.first + 1.0) / (run.length() + 1));
}

}  // namespace

std::vector<Run> bridge_dropouts(const Character& character, Clip& clip) {
    const int hips = character.rig.hips;
    if (!character.skin->meshes.empty() || !character.rig.has_legs() || hips == kNoJoint) return {};
    std::vector<Vec3> path;
    path.reserve(clip.frames);
    for_each_pose(character.skeleton, clip, {0, clip.frames - 1},
                  [&](const PoseBlock& block, int lane, int /*frame*/) { path.push_back(block[hips].position(lane)); });
    std::vector<Run> dropouts;
    for (int f = 1; f < clip.frames; ++f) {
        const auto is_away = [&](int frame) {
            return glm::distance(path[frame], path[f - 1]) > kThrownLegs * character.leg_length;
        };
        int back = f;
        while (back < clip.frames && back - f <= kLongestS * clip.fps && is_away(back)) ++back;
        if (back == f || back == clip.frames || is_away(back)) continue;
        dropouts.push_back({f, back - 1});
        f = back;
    }
    for (const Run& run : dropouts) {
        for (Track& track : clip.tracks) {
            bridge(track.translation.values, run,
                   [](const Vec3f& a, const Vec3f& b, double share) { return Vec3f(blend(Vec3(a), Vec3(b), share)); });
            bridge(track.rotation.values, run, [](const Quatf& a, const Quatf& b, double share) {
                return Quatf(glm::slerp(Quat(a), Quat(b), share));
            });
        }
    }
    return dropouts;
}

}  // namespace rigbake
