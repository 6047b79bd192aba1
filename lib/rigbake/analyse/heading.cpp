#include "rigbake/analyse/heading.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/anim/poses.hpp"
#include "rigbake/maths/signal.hpp"

namespace rigbake {
namespace {

std::vector<double> smooth_headings(const std::vector<double>& headings, const Timeline& timeline, double half_width) {
    const int count = static_cast<int>(headings.size()) - timeline.first;
    // A loop goes on to both sides, a cycle's turn further each time.
    const int pad = timeline.cycle ? static_cast<int>(half_width) + 2 : 0;
    const double turn = headings.back() - headings[timeline.first];
    std::vector<double> extended;
    for (int i = -pad; i < count + pad; ++i) {
        const int cycles = pad == 0 ? 0 : static_cast<int>(std::floor(static_cast<double>(i) / (count - 1)));
        extended.push_back(headings[timeline.first + i - cycles * (count - 1)] + cycles * turn);
    }
    extended = moving_average(extended, half_width);
    std::vector<double> result = headings;
    std::copy_n(extended.begin() + pad, count, result.begin() + timeline.first);
    return result;
}

}  // namespace

double turned_heading(const Quat& turn, const Vec3& rest_forward) {
    const Vec3 left = turn * glm::cross(kUp, rest_forward);
    return heading_of(glm::cross(left, kUp) + flattened(turn * rest_forward) * (left.y * left.y));
}

std::vector<double> turned_headings(const std::vector<Quat>& turns, const Vec3& rest_forward) {
    constexpr double kUprightCosine = 0.5;
    constexpr double kDrift = 30 * kDegree;  // Summed turns stray by less than this.
    const int last = static_cast<int>(turns.size()) - 1;
    const auto is_tilted = [&](int f) { return up_of(turns[f]).y < kUprightCosine; };
    std::vector<double> headings;
    for (const Quat& turn : turns) headings.push_back(turned_heading(turn, rest_forward));
    for (const Run& tilted : find_runs({0, last}, is_tilted)) {
        const int from = std::max(tilted.first - 1, 0);
        const int to = std::min(tilted.last + 1, last);
        std::vector<double> summed{0};
        for (int f = from + 1; f <= to; ++f)
            summed.push_back(summed.back() + to_axis_angle(turns[f] * glm::conjugate(turns[f - 1])).y);
        // Both ends keep their own headings, but for one that is tilted and disagrees.
        const double miss = wrap_angle(headings[to] - headings[from] - summed.back());
        const bool meets = std::abs(miss) < kDrift || (!is_tilted(from) && !is_tilted(to));
        const double start = headings[from] + (!meets && !is_tilted(to) ? miss : 0);
        for (int f = from; f <= to; ++f)
            headings[f] = start + summed[f - from] + (meets ? miss * (f - from) / std::max(to - from, 1) : 0);
    }
    unwrap_angles(headings);
    return headings;
}

std::vector<Stance> read_stances(const Character& character, const Clip& clip, const Timeline& timeline,
                                 const ForwardRule& rule) {
    const Rig& rig = character.rig;
    const int body = rig.hips != kNoJoint ? rig.hips : rig.root;
    const auto rest_rotation = [&](int joint) {
        return joint == kNoJoint ? kNoRotation : orientation(character.rest[joint].basis);
    };
    const Quat root_rest = glm::conjugate(rest_rotation(rig.root));
    const Quat body_rest = glm::conjugate(rest_rotation(body));

    std::vector<Vec3> roots(clip.frames);
    std::vector<Vec3> bodies(clip.frames);
    std::vector<double> root_headings(clip.frames);
    std::vector<Quat> body_turns(clip.frames);
    Vec3 low(1e30);  // The body's range as the root sees it.
    Vec3 high(-1e30);
    // Most roots are still, and their heading is worked out once.
    Quat root_turn(0, 0, 0, 0);
    double root_heading = 0;
    Quat to_root = kNoRotation;
    for_each_pose(character.skeleton, clip, {0, clip.frames - 1}, [&](const PoseBlock& block, int lane, int f) {
        roots[f] = block[rig.root].position(lane);
        bodies[f] = block[body].position(lane);
        if (block[rig.root].rotation(lane) != root_turn) {
            root_turn = block[rig.root].rotation(lane);
            root_heading = turned_heading(renormalised(root_turn) * root_rest, character.forward);
            to_root = yaw_rotation(-root_heading);
        }
        root_headings[f] = root_heading;
        body_turns[f] = renormalised(block[body].rotation(lane)) * body_rest;
        if (f < timeline.first) return;
        const Vec3 offset = to_root * flattened(bodies[f] - roots[f]);
        low = glm::min(low, offset);
        high = glm::max(high, offset);
    });
    constexpr int kFloorSamples = 64;
    double lowest_foot = 1e30;
    Pose pose(character.skeleton, clip);
    for (int f = timeline.first; f < clip.frames && rig.has_legs(); f += clip.frames / kFloorSamples + 1) {
        pose.seek(f);
        for (const Side& side : rig.sides)
            lowest_foot =
                std::min(lowest_foot, pose.position(side.toes != kNoJoint ? side.toes : side.foot).y - roots[f].y);
    }
    unwrap_angles(root_headings);
    std::vector<double> body_headings = turned_headings(body_turns, character.forward);

    // The root speaks for the body unless the body walks away from it or ends up facing elsewhere.
    const auto faces_away = [&](int f) {
        return std::abs(wrap_angle(body_headings[f] - root_headings[f])) > 100 * kDegree;
    };
    const bool stays = glm::distance(low, high) < 0.75 * character.leg_length;
    const bool carried = stays && !faces_away(timeline.first) && !faces_away(clip.frames - 1);
    const bool from_hips = rule.from == ForwardFrom::hips || (rule.from == ForwardFrom::automatic && !carried) ||
                           (rule.from == ForwardFrom::vector && !stays);
    if (from_hips) body_headings = smooth_headings(body_headings, timeline, rule.smoothing_s * clip.fps / 2);
    // Capture stands anywhere in the room, far from its root, and its floor is not always at zero.
    const Vec3 middle = (low + high) / 2.0;
    const Vec3 shift = stays && glm::length(middle) > 0.5 * character.leg_length ? middle : Vec3(0);
    const double floor =
        rig.has_legs() && !character.ground && std::abs(lowest_foot) > 0.15 * character.leg_length ? lowest_foot : 0;

    std::vector<Stance> stances(clip.frames);
    for (int f = 0; f < clip.frames; ++f) {
        stances[f].origin = from_hips ? bodies[f] : roots[f] + yaw_rotation(root_headings[f]) * shift;
        stances[f].origin.y = roots[f].y + floor;
        stances[f].heading =
            rule.from == ForwardFrom::vector ? heading_of(rule.vector) : (from_hips ? body_headings : root_headings)[f];
    }
    return stances;
}

}  // namespace rigbake
