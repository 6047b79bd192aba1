#include "rigbake/solve/project.hpp"

#include <numeric>

namespace rigbake {
namespace {

// For a standard leg.
constexpr double kExactM = 4e-6;     ///< Floats place a limb's end no better.
constexpr double kFarthestM = 0.02;  ///< More than this is what the solve gave up, and stays so.
/// A hinge takes up only half of a miss when a radian of it would move the end this far along the limb. It is what
/// keeps a straight knee from bending by degrees for a millimetre.
constexpr double kLeastLeverM = 0.04;
/// How far a hinge may turn in each pass. A glitch in a captured foot is not worth one in its knee.
constexpr std::array kMostBends{2 * kDegree, 0.2 * kDegree};
constexpr double kFadeS = 0.1;

/// Moves a limb's end on a block of frames, and keeps its rotation in the world. The hinges see to the limb's length,
/// turning by at most `most_bend`, and the root to its direction.
void move_end(const Problem& problem, const LimbDrives& limb, const Lanes<Vec3>& moves, double most_bend,
              BlockEditor& block) {
    const Skeleton& skeleton = problem.character.skeleton;
    const std::vector<Drive>& drives = problem.freedoms.drives;
    const int root = drives[limb.root].joint;
    const int end = limb.chain.joints.back();
    const RotationBlock kept = block[end].rotations;
    const double least_lever = kLeastLeverM * problem.character.scale();
    VectorBlock root_turns;
    std::vector<VectorBlock> hinge_turns(limb.hinges.size());
    std::vector<Vec3> levers(limb.hinges.size());
    for (int lane = 0; lane < block.count(); ++lane) {
        const Vec3 tip = block[end].position(lane);
        const Vec3 line = tip - block[root].position(lane);
        const double length = glm::length(line);
        if (moves[lane] == Vec3(0) || length < least_lever) continue;
        const Vec3 along = line / length;
        double squares = 0;
        for (std::size_t h = 0; h < levers.size(); ++h) {
            const Drive& hinge = drives[limb.hinges[h]];
            levers[h] = glm::cross(block[skeleton[hinge.joint].parent].rotation(lane) * Vec3(hinge.axes[0]),
                                   tip - block[hinge.joint].position(lane));
            squares += glm::dot(levers[h], along) * glm::dot(levers[h], along);
        }
        const double least = least_lever * least_lever;
        const double force = glm::dot(moves[lane], along) * squares / (squares * squares + least * least);
        Vec3 left = moves[lane];
        for (std::size_t h = 0; h < levers.size(); ++h) {
            const double bend = std::clamp(force * glm::dot(levers[h], along), -most_bend, most_bend);
            hinge_turns[h].set(lane, drives[limb.hinges[h]].axes[0] * static_cast<float>(bend));
            left -= levers[h] * bend;
        }
        // What cannot be met is left along the limb; under a leg that stands, as height, since a slide shows more.
        const Vec3 slack = blend(along, -kUp, smooth_step(-4 * along.y - 1.6));
        left -= slack * (glm::dot(left, along) / glm::dot(slack, along));
        root_turns.set(lane,
                       glm::conjugate(block[skeleton[root].parent].rotation(lane)) * glm::cross(along, left) / length);
    }
    block.turn(root, root_turns);
    for (std::size_t h = 0; h < hinge_turns.size(); ++h) block.turn(drives[limb.hinges[h]].joint, hinge_turns[h]);
    block.orient(end, kept);
}

Miss project_limb(const Problem& problem, const LimbDrives& limb, const EndOffsets& wanted, Clip& clip) {
    const double scale = problem.character.scale();
    const Run frames = problem.frames();
    BlockEditor block(problem.character.skeleton, clip);
    Miss miss{wanted.cause, wanted.joint};
    for (int first = frames.first; first <= frames.last; first += kBlockFrames) {
        const int count = block.load(first, frames.last - first + 1);
        Lanes<Vec3> goals;
        Lanes<Vec3> given_up;
        for (int lane = 0; lane < count; ++lane) {
            const Vec3 offset = wanted.offsets[first + lane];
            const auto limited = [&](const Vec3& part) {
                return unit_or(part, Vec3(0)) *
                       soft_limit(glm::length(part), kFarthestM * scale / 2, kFarthestM * scale);
            };
            const Vec3 move = limited(flattened(offset)) + limited(kUp * offset.y);
            goals[lane] = block[wanted.joint].position(lane) + move;
            given_up[lane] = offset - move;
        }
        Lanes<Vec3> moves;
        for (std::size_t pass = 0;; ++pass) {
            bool is_exact = true;
            for (int lane = 0; lane < count; ++lane) {
                moves[lane] = goals[lane] - block[wanted.joint].position(lane);
                if (glm::length(moves[lane]) < kExactM * scale) moves[lane] = Vec3(0);
                is_exact = is_exact && moves[lane] == Vec3(0);
            }
            if (is_exact || pass == kMostBends.size()) break;
            move_end(problem, limb, moves, kMostBends.at(pass), block);
        }
        for (int lane = 0; lane < count; ++lane) {
            const double left = glm::length(moves[lane] + given_up[lane]);
            if (left > miss.size) miss = {wanted.cause, wanted.joint, left, first + lane};
        }
    }
    return miss;
}

}  // namespace

std::vector<Miss> project(const Problem& problem, Clip& clip) {
    std::vector<Miss> misses;
    // In the limbs' order, each on the result of the one before: a hand may follow the other hand.
    for (const LimbDrives& limb : problem.freedoms.limbs) {
        std::optional<EndOffsets> sum;
        for (const std::unique_ptr<Term>& term : problem.terms) {
            if (limb.root < 0 || term->pinned_end() != limb.chain.joints.back()) continue;
            if (!sum) sum = EndOffsets{limb.chain.joints.back(), std::vector<Vec3f>(clip.frames, Vec3f(0))};
            term->add_remainder(clip, *sum);
        }
        if (sum) misses.push_back(project_limb(problem, limb, *sum, clip));
    }
    return misses;
}

std::vector<Vec3f> offsets_against(const Problem& problem, const std::vector<bool>& stays,
                                   const std::vector<Vec3f>& slips, bool turns) {
    const Run frames = problem.frames();
    std::vector<Run> runs = find_runs({frames.first, frames.last - 1}, [&](int f) { return stays[f]; });
    std::vector<Vec3f> offsets(slips.size(), Vec3f(0));
    std::vector<bool> known(slips.size(), false);
    for (Run& run : runs) {
        for (int f = run.first; f <= run.last; ++f) offsets[f + 1] = offsets[f] - slips[f];
        std::fill_n(known.begin() + run.first, ++run.last - run.first + 1, true);
    }
    const auto shift = [&](Run run, const Vec3& by) {
        for (int f = run.first; f <= run.last; ++f) offsets[f] += Vec3f(by);
    };
    const auto sum = [&](Run run) {
        return std::accumulate(offsets.begin() + run.first, offsets.begin() + run.last + 1, Vec3(0),
                               [](const Vec3& total, const Vec3f& offset) { return total + Vec3(offset); });
    };
    // A run that crosses a loop's seam is one, and one that lasts the whole loop has to end where it began.
    if (problem.cycle_turn && !runs.empty() && known[frames.first] && known[frames.last]) {
        const Quat cycle = yaw_rotation(turns ? *problem.cycle_turn : 0);
        const Vec3f at_seam = offsets[frames.last];
        if (runs.size() == 1) {
            for (int f = frames.first; f <= frames.last; ++f)
                offsets[f] -= at_seam * static_cast<float>((f - frames.first) / (frames.length() - 1.0));
        } else {
            shift(runs.front(), glm::conjugate(cycle) * Vec3(at_seam));
            const Vec3 mean = (sum(runs.back()) + cycle * sum(runs.front())) /
                              static_cast<double>(runs.front().length() + runs.back().length());
            shift(runs.back(), -mean);
            shift(runs.front(), glm::conjugate(cycle) * -mean);
            runs = {runs.begin() + 1, runs.end() - 1};
        }
    }
    for (const Run& run : runs) shift(run, -sum(run) / static_cast<double>(run.length()));
    fade_offsets(problem, known, offsets);
    return offsets;
}

void fade_offsets(const Problem& problem, const std::vector<bool>& known, std::vector<Vec3f>& offsets) {
    const Run frames = problem.frames();
    const int period = frames.length() - 1;
    const int reach = std::max(static_cast<int>(std::lround(kFadeS * problem.fps)), 1);
    const auto beside = [&](int frame, int steps) {
        const int place = frame - frames.first + steps;
        if (place >= 0 && place <= period) return frame + steps;
        return problem.cycle_turn ? frames.first + (place % period + period) % period : -1;
    };
    for (const Run& run : find_runs(frames, [&](int f) { return known[f]; })) {
        for (const int direction : {-1, 1}) {
            const int edge = direction < 0 ? run.first : run.last;
            int length = 1;
            while (length < reach && (beside(edge, direction * length) < 0 || !known[beside(edge, direction * length)]))
                ++length;
            for (int step = 1; step < length; ++step) {
                const int frame = beside(edge, direction * step);
                if (frame < 0) break;
                const Vec3f faded = offsets[edge] * static_cast<float>(1 - smooth_step(1.0 * step / length));
                offsets[frame] += faded;
                // A loop's first frame is its last too.
                if (problem.cycle_turn && (frame == frames.first || frame == frames.last))
                    offsets[frames.first + frames.last - frame] += faded;
            }
        }
    }
}

}  // namespace rigbake
