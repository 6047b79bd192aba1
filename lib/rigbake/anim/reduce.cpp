// Channels are reduced one at a time, parents first. Each choice is measured in the world, on everything that hangs
// from the joint, on top of the error that the choices before it really made. Budgets only grow on the way down, so
// keeping every key always fits, and the last choice on each path proves the bound.

#include "rigbake/anim/reduce.hpp"

#include <numeric>
#include <utility>

namespace rigbake {
namespace {

constexpr double kLeverM = 0.03;
constexpr double kMostRoundingShare = 0.5;  ///< Of the tolerance.

struct Reduction {
    const Skeleton& skeleton;
    const Clip& clip;
    std::vector<double> times;  ///< Of each frame, as a player has them.
    // By joint, then frame. Positions are kept for all joints, transforms only while children need them.
    std::vector<std::vector<Vec3>> positions;
    std::vector<std::vector<Affine>> exact;
    std::vector<std::vector<Affine>> played;
};

/// One joint while its channels are reduced.
struct Subtree {
    int joint = kNoJoint;
    std::vector<int> members;        ///< The joint and all below it.
    std::vector<Transform> locals;   ///< As played, with the keys chosen so far.
    std::vector<Affine> from_world;  ///< Into its exact space.
    double budget = 0;
};

std::vector<Affine> world_track(const Reduction& reduction, int joint) {
    const int parent = reduction.skeleton[joint].parent;
    std::vector<Affine> track(reduction.clip.frames);
    for (int f = 0; f < reduction.clip.frames; ++f) {
        const Affine local = to_affine(local_at(reduction.skeleton, reduction.clip, joint, f));
        track[f] = parent == kNoJoint ? local : reduction.exact[parent][f] * local;
    }
    return track;
}

/// At least the most that `change` moves a unit vector, and hardly more for a small rotation.
double greatest_move(const Mat3& change) {
    const auto size = [](const Mat3& m) {
        return std::sqrt(glm::dot(m[0], m[0]) + glm::dot(m[1], m[1]) + glm::dot(m[2], m[2]));
    };
    return size(change - glm::transpose(change)) / std::sqrt(8.0) + size(change + glm::transpose(change)) / 2;
}

bool fits_budget(const Reduction& reduction, const Subtree& subtree, int frame, const Transform& local) {
    const int parent = reduction.skeleton[subtree.joint].parent;
    const Affine world = parent == kNoJoint ? to_affine(local) : reduction.played[parent][frame] * to_affine(local);
    Affine error = world * subtree.from_world[frame];
    error.basis -= Mat3(1);
    const double room = subtree.budget - kLeverM * greatest_move(error.basis);
    return room >= 0 && std::all_of(subtree.members.rbegin(), subtree.members.rend(), [&](int member) {
               const Vec3 move = error * reduction.positions[member][frame];
               return glm::dot(move, move) <= room * room;
           });
}

/// `between(from, to, frame)` is what is played there. Returns the frames to keep, and leaves their result in
/// `subtree`.
template <class T, class Between>
std::vector<int> choose_keys(const Reduction& reduction, Subtree& subtree, T Transform::*part, Between between) {
    const int last = reduction.clip.frames - 1;
    const auto holds = [&](int from, int to, int frame) {
        Transform local = subtree.locals[frame];
        local.*part = between(from, to, frame);
        return fits_budget(reduction, subtree, frame, local);
    };
    const auto spans = [&](int from, int to) {
        if (!holds(from, to, (from + to) / 2)) return false;
        for (int f = from + 1; f < to; ++f) {
            if (!holds(from, to, f)) return false;
        }
        return true;
    };
    int still = 1;
    while (still <= last && holds(0, 0, still)) ++still;
    std::vector<int> keys{0};
    while (still <= last && keys.back() < last) {
        const int from = keys.back();
        int good = from + 1;
        int bad = last + 1;
        for (int step = 1; good + 1 < bad; step *= 2) {
            const int tried = bad > last ? std::min(good + step, last) : (good + bad) / 2;
            (spans(from, tried) ? good : bad) = tried;
        }
        keys.push_back(good);
    }
    std::vector<T> values(last + 1);
    for (int f = 0, k = 0; f <= last; ++f) {
        if (k + 1 < std::ssize(keys) && keys[k + 1] == f) ++k;
        values[f] = keys[k] == f ? subtree.locals[f].*part
                                 : between(keys[k], keys[std::min<int>(k + 1, std::ssize(keys) - 1)], f);
    }
    for (int f = 0; f <= last; ++f) subtree.locals[f].*part = values[f];
    return keys;
}

template <class T, class Stored>
std::vector<int> reduce_channel(const Reduction& reduction, Subtree& subtree, T Transform::*part,
                                const Channel<Stored>& channel, const std::function<T(int, int, int)>& format_blend) {
    if (channel.values.size() < 2) return {};
    const std::vector<double>& times = reduction.times;
    return choose_keys(reduction, subtree, part, [&](int from, int to, int frame) -> T {
        if (channel.stepped || times[from] == times[to]) return subtree.locals[from].*part;
        if (format_blend) return format_blend(from, to, frame);
        return blend(subtree.locals[from].*part, subtree.locals[to].*part,
                     (times[frame] - times[from]) / (times[to] - times[from]));
    });
}

/// Each joint's share of the tolerance, by how many moving joints come before and after it on its longest path.
std::vector<double> budget_shares(const Skeleton& skeleton, const Clip& clip) {
    const auto moves = [&](int j) { return clip.tracks[j].varies() ? 1 : 0; };
    std::vector<int> below(skeleton.joints.size(), 0);
    for (int j = skeleton.size(); j-- > 0;) {
        if (const int parent = skeleton[j].parent; parent != kNoJoint)
            below[parent] = std::max(below[parent], below[j] + moves(j));
    }
    std::vector<int> above(skeleton.joints.size(), 0);
    std::vector<double> shares;
    for (int j = 0; j < skeleton.size(); ++j) {
        above[j] = moves(j) + (skeleton[j].parent == kNoJoint ? 0 : above[skeleton[j].parent]);
        // Errors in different directions add by their squares.
        shares.push_back(std::sqrt(static_cast<double>(above[j]) / std::max(above[j] + below[j], 1)));
    }
    return shares;
}

}  // namespace

std::vector<KeptFrames> reduce_keys(const Skeleton& skeleton, const Clip& clip, double tolerance_m,
                                    const std::vector<Playback>& playback) {
    const std::size_t count = skeleton.joints.size();
    Reduction reduction{skeleton,
                        clip,
                        {},
                        std::vector<std::vector<Vec3>>(count),
                        std::vector<std::vector<Affine>>(count),
                        std::vector<std::vector<Affine>>(count)};
    std::vector<int> last_use(count);
    std::iota(last_use.begin(), last_use.end(), 0);
    std::vector<std::vector<int>> children(count);
    for (int j = 0; j < skeleton.size(); ++j) {
        if (skeleton[j].parent == kNoJoint) continue;
        last_use[skeleton[j].parent] = j;
        children[skeleton[j].parent].push_back(j);
    }
    const auto release = [&](int joint) {
        for (const int j : {joint, skeleton[joint].parent}) {
            if (j != kNoJoint && last_use[j] == joint) reduction.exact[j] = reduction.played[j] = std::vector<Affine>();
        }
    };
    double extent = 0;
    for (int j = 0; j < skeleton.size(); ++j) {
        reduction.exact[j] = world_track(reduction, j);
        for (const Affine& world : reduction.exact[j])
            extent = std::max(extent, glm::length(reduction.positions[j].emplace_back(world.position)));
        release(j);
    }
    // Files hold values and times as floats, whose rounding is left room in the tolerance. Far from the origin or from
    // time zero it would take all of it, though keeping every key rounds no less. So the room has a limit, past which
    // keys are chosen on the times that glTF stores, and the bound is against the file with every key.
    const double rounding = 4e-7 * extent + 5e-7 * (std::abs(clip.start) + clip.duration);
    const double usable = 0.99 * tolerance_m - std::min(rounding, kMostRoundingShare * tolerance_m);
    const bool times_round = playback.empty() && rounding > kMostRoundingShare * tolerance_m;
    for (int f = 0; f < clip.frames; ++f)
        reduction.times.push_back(times_round ? static_cast<float>(clip.start + clip.time(f)) : clip.time(f));
    const std::vector<double> shares = budget_shares(skeleton, clip);
    std::vector<KeptFrames> kept(count);
    for (int j = 0; j < skeleton.size(); ++j) {
        reduction.exact[j] = world_track(reduction, j);
        Subtree subtree{j, {j}, {}, {}, usable * shares[j]};
        for (std::size_t m = 0; m < subtree.members.size() && clip.tracks[j].varies(); ++m) {
            const std::vector<int>& below = children[subtree.members[m]];
            subtree.members.insert(subtree.members.end(), below.begin(), below.end());
        }
        bool collapses = false;
        for (int f = 0; f < clip.frames; ++f) {
            subtree.locals.push_back(local_at(skeleton, clip, j, f));
            subtree.from_world.push_back(inverse(reduction.exact[j][f]));
            collapses = collapses || std::abs(glm::determinant(reduction.exact[j][f].basis)) < 1e-30;
        }
        const Playback rules = playback.empty() ? Playback() : playback[j];
        const Track& track = clip.tracks[j];
        if (!collapses) {
            if (rules.may_drop[2])
                kept[j][2] = reduce_channel<Vec3>(reduction, subtree, &Transform::scale, track.scale, {});
            // A translation leaves some of the budget to the rotation after it.
            const double whole =
                std::exchange(subtree.budget, subtree.budget * (track.rotation.values.size() > 1 ? 0.85 : 1));
            if (skeleton[j].parent != kNoJoint)
                subtree.budget = std::max(subtree.budget, usable * shares[skeleton[j].parent]);
            if (rules.may_drop[0])
                kept[j][0] = reduce_channel<Vec3>(reduction, subtree, &Transform::translation, track.translation, {});
            subtree.budget = whole;
            if (rules.may_drop[1])
                kept[j][1] =
                    reduce_channel<Quat>(reduction, subtree, &Transform::rotation, track.rotation, rules.rotation);
        }
        for (int f = 0; f < clip.frames; ++f) {
            const Affine local = to_affine(subtree.locals[f]);
            reduction.played[j].push_back(
                skeleton[j].parent == kNoJoint ? local : reduction.played[skeleton[j].parent][f] * local);
        }
        release(j);
    }
    return kept;
}

}  // namespace rigbake
