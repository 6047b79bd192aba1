// The distance between poses is that of motion graphs (Kovar, Gleicher and Pighin, 2002): points of the body, compared
// in its own frame on the ground.

#include "rigbake/analyse/best_cycle.hpp"

#include <bit>
#include <limits>

#include "rigbake/analyse/gait.hpp"
#include "rigbake/analyse/heading.hpp"
#include "rigbake/anim/poses.hpp"

namespace rigbake {
namespace {

/// Each cost is a distance, in leg lengths.
struct CycleCosts {
    double velocity_s = 0.1;  ///< A difference of velocity counts as the distance that it makes in this long.
    double foot = 0.02;       ///< For each foot that is down at one end and up at the other.
    double turn = 0.1;        ///< For each radian.
    double curve = 0.15;      ///< For a turn that is too large to be straightened out.
    double straight = 15 * kDegree;
    double crab = 0.15;   ///< For each leg length that a stride goes aside from straight ahead, back or sideways.
    double least = 0.01;  ///< No seam counts as better, or standing still would win.
    double length = 0.1;  ///< The share added for each second, so that one stride wins over two as good.
    double tie = 0.001;   ///< The share by which a later stride must win, so that rounding does not choose.
};
constexpr CycleCosts kCycle;

/// A clip as the search sees it.
struct CycleFrames {
    std::size_t points = 0;     ///< For each frame.
    std::vector<Vec3f> values;  ///< By frame: each point's position in legs, then each one's scaled velocity.
    std::vector<double> headings;
    std::vector<Vec3> places;    ///< Of the body, on the ground, in legs.
    std::vector<double> moved;   ///< How far the points have gone about the body so far, on average.
    std::vector<unsigned> down;  ///< A bit for each foot.
};

std::vector<int> telling_joints(const Character& character, const Clip& clip, int body) {
    std::vector<int> joints{body};
    for (const Chain& chain : chains_of(character)) {
        for (const int joint : {chain.middle, chain.joints.back(), chain.toes}) {
            if (joint != kNoJoint) joints.push_back(joint);
        }
    }
    for (int j = 0; j < character.skeleton.size() && !character.rig.has_legs(); ++j) {
        if (clip.tracks[j].varies()) joints.push_back(j);
    }
    return joints;
}

CycleFrames read_cycle_frames(const Character& character, const Clip& clip, const Timeline& timeline, int body) {
    const std::vector<int> joints = telling_joints(character, clip, body);
    const std::size_t count = joints.size();
    const Quat from_rest = body == kNoJoint ? kNoRotation : glm::conjugate(orientation(character.rest[body].basis));
    CycleFrames result{count, std::vector<Vec3f>(2 * count * clip.frames)};
    std::vector<Vec3> world(count * clip.frames);
    std::vector<Quat> turns;
    for_each_pose(character.skeleton, clip, {0, clip.frames - 1}, [&](const PoseBlock& block, int lane, int f) {
        turns.push_back(block[body].rotation(lane) * from_rest);
        result.places.push_back(flattened(block[body].position(lane)) / character.leg_length);
        for (std::size_t k = 0; k < count; ++k)
            world[f * count + k] = block[joints[k]].position(lane) / character.leg_length;
    });
    result.headings = turned_headings(turns, character.forward);
    // Velocities span a thirtieth of a second to each side, so that jitter at a high rate does not count as motion.
    const int span = std::max(1, static_cast<int>(std::lround(clip.fps / 30)));
    double moved = 0;
    for (int f = 0; f < clip.frames; ++f) {
        const Quat to_own = yaw_rotation(-result.headings[f]);
        const int before = std::clamp(f - span, timeline.first, clip.frames - 2);
        const int after = std::clamp(f + span, before + 1, clip.frames - 1);
        const auto velocity = [&](std::size_t k) {
            return (world[after * count + k] - world[before * count + k]) / (clip.time(after) - clip.time(before));
        };
        for (std::size_t k = 0; k < count; ++k) {
            result.values[2 * count * f + k] = to_own * (world[f * count + k] - flattened(world[f * count]));
            result.values[2 * count * f + count + k] = to_own * velocity(k) * kCycle.velocity_s;
            moved += glm::distance(velocity(k), flattened(velocity(0))) / static_cast<double>(count) / clip.fps;
        }
        result.moved.push_back(moved);
    }
    result.down.assign(clip.frames, 0);
    if (!character.rig.has_legs()) return result;
    const Gait gait = read_gait(character, clip, timeline);
    for (std::size_t k = 0; k < gait.feet.size(); ++k) {
        for (const Run& contact : gait.feet[k].contacts) {
            for (int i = std::max(contact.first, gait.own.first); i <= std::min(contact.last, gait.own.last); ++i)
                result.down[i - gait.own.first + gait.first_frame] |= 1U << k;
        }
    }
    return result;
}

double pose_distance(const CycleFrames& frames, int a, int b) {
    const std::size_t stride = 2 * frames.points;
    float sum = 0;
    for (std::size_t k = 0; k < stride; ++k) {
        const Vec3f gap = frames.values[a * stride + k] - frames.values[b * stride + k];
        sum += glm::dot(gap, gap);
    }
    return std::sqrt(sum / static_cast<double>(frames.points));
}

/// How far the travel misses the nearest of the body's own axes, beyond what the sway of the hips accounts for.
double crab_distance(const CycleFrames& frames, int a, int b) {
    constexpr double kSwayShare = 0.2;
    const double heading = (frames.headings[a] + frames.headings[(a + b) / 2]) / 2;
    const Vec3 travel = glm::abs(yaw_rotation(-heading) * (frames.places[b] - frames.places[a]));
    return std::max(std::min(travel.x, travel.z) - kSwayShare * std::max(travel.x, travel.z), 0.0);
}

}  // namespace

std::optional<Run> find_best_cycle(const Character& character, const Clip& clip, const Timeline& timeline, int body,
                                   double min_s, double max_s) {
    constexpr double kRoundingFrames = 0.02;
    // A last step that is shorter than the others ends on no whole frame.
    const int last = std::min(clip.frames - 1, static_cast<int>(clip.duration * clip.fps + kRoundingFrames));
    const int shortest = std::max(2, static_cast<int>(std::ceil(min_s * clip.fps - kRoundingFrames)));
    const int longest = std::min(static_cast<int>(max_s * clip.fps + kRoundingFrames), last - timeline.first);
    if (shortest > longest) return std::nullopt;
    const CycleFrames frames = read_cycle_frames(character, clip, timeline, body);
    Run best{timeline.first, timeline.first + shortest};
    double least = std::numeric_limits<double>::max();
    for (int a = timeline.first; a + shortest <= last; ++a) {
        for (int b = a + shortest; b <= std::min(a + longest, last); ++b) {
            const double seconds = (b - a) / clip.fps;
            const double scale =
                (1 + kCycle.length * seconds) / ((frames.moved[b] - frames.moved[a]) / seconds + kCycle.least);
            const double turn = std::abs(frames.headings[b] - frames.headings[a]);
            const double fixed = kCycle.least + kCycle.foot * std::popcount(frames.down[a] ^ frames.down[b]) +
                                 kCycle.turn * turn + (turn > kCycle.straight ? kCycle.curve : 0);
            if (fixed * scale >= least) continue;
            const double cost =
                (fixed + kCycle.crab * crab_distance(frames, a, b) + pose_distance(frames, a, b)) * scale;
            if (cost >= least) continue;
            best = {a, b};
            least = cost * (1 - kCycle.tie);
        }
    }
    return best;
}

}  // namespace rigbake
