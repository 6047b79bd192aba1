#include "rigbake/analyse/floor.hpp"
#include "rigbake/analyse/footfalls.hpp"
#include "rigbake/quality/faults.hpp"
#include "rigbake/quality/name_hints.hpp"

namespace rigbake {
namespace {

// Lengths are a person's, in metres.
constexpr double kSeenS = 0.15;          ///< What lasts this long is seen as a state, and not as a moment.
constexpr double kScrapingM = 0.003;     ///< A sole this low leaves a mark,
constexpr double kBearingM = 0.015;      ///< and a sole or palm this low may bear weight.
constexpr double kBelowM = 0.1;          ///< A stair down is at least this deep.
constexpr double kGuessedSoleM = 0.02;   ///< A sole that was guessed from the skeleton may be this far off,
constexpr double kGuessedFleshM = 0.06;  ///< and any other part this far.
constexpr double kHangS = 0.5;           ///< In this long a body in flight rises or falls by 0.3 m at the least,
constexpr double kHangRiseM = 0.08;      ///< so one that moves less than this is held up by something.
constexpr double kInPlaceM = 0.05;       ///< A body that ends this near to where it began may be on a treadmill.

/// A clip's skin and feet against its ground.
struct BodyMotion {
    const MeasuredClip& measured;
    const Gait* gait;
    SkinMotion skin;
    const std::vector<Vec3>& body;  ///< World, one a frame.
    Run frames;

    /// As a person's.
    [[nodiscard]] double height(std::size_t region, int frame) const {
        return skin.lowest[region][frame].height / measured.size;
    }
    [[nodiscard]] int frames_in(double seconds) const {
        return std::max(1, static_cast<int>(std::lround(seconds * measured.clip.fps)));
    }
    [[nodiscard]] int frame_of(int pose) const { return pose - gait->own.first + gait->first_frame; }
    [[nodiscard]] int pose_of(int frame) const { return frame + gait->own.first - gait->first_frame; }
};

std::size_t region_of_foot(const FootMotion& foot) {
    return (foot.part.kind == PartKind::hand ? 2 : 0) + foot.part.side;
}

int joint_of_foot(const Rig& rig, const FootMotion& foot) {
    const Side& side = rig.sides.at(foot.part.side);
    return foot.part.kind == PartKind::hand ? side.hand : side.foot;
}

/// With no skin, each height is drawn towards the ground by how far off it may be. The soles are those that the feet
/// were given by how they stand.
void allow_for_guesses(BodyMotion& motion, const Ground& ground) {
    const Gait& gait = *motion.gait;
    const auto flesh = static_cast<float>(kGuessedFleshM * motion.measured.size);
    for (std::vector<LowPoint>& region : motion.skin.lowest) {
        for (LowPoint& point : region) point.height -= std::clamp(point.height, -flesh, flesh);
    }
    const double leeway = kGuessedSoleM * motion.measured.size;
    for (const FootMotion& foot : gait.feet) {
        for (int f = motion.frames.first; f <= motion.frames.last; ++f) {
            const int i = motion.pose_of(f);
            const Vec3 sole =
                gait.to_world(flattened(foot.poses[i].ankle) + kUp * lowest_height(foot.shape, foot.poses[i]), i);
            const double height =
                sole.y - ground_under(ground, gait.to_world(foot.poses[i].hip, i), gait.times[i]).height;
            motion.skin.lowest[region_of_foot(foot)][f] = {
                static_cast<float>(height - std::clamp(height, -leeway, leeway)),
                joint_of_foot(motion.measured.character.rig, foot)};
        }
    }
}

/// The region that is lowest on a frame.
std::size_t lowest_region(const BodyMotion& motion, int frame) {
    std::size_t lowest = 0;
    for (std::size_t region = 1; region < kRegionCount; ++region) {
        if (motion.height(region, frame) < motion.height(lowest, frame)) lowest = region;
    }
    return lowest;
}

void measure_penetration(const BodyMotion& motion, MeasuredClip& measured) {
    WorstPlace deepest;
    std::vector<double> heights;
    for (int f = motion.frames.first; f <= motion.frames.last; ++f) {
        const std::size_t region = lowest_region(motion, f);
        heights.push_back(motion.height(region, f));
        deepest.consider(-heights.back(), motion.skin.lowest[region][f].joint, f);
    }
    const std::vector<double> lasting = running_maximum(heights, motion.frames_in(kSeenS / 2));
    measured.quality.lasting_depth_mm = -1000 * *std::min_element(lasting.begin(), lasting.end());
    measured.add(Fault::penetration, deepest, 1000);
}

/// Whether the body is over flat feet and nearly straight legs all through the clip.
bool stands_throughout(const Gait& gait) {
    constexpr double kUprightLegs = 0.85;
    constexpr double kFlatSole = 15 * kDegree;
    const auto stands = [](const FootPose& pose) {
        return pose.hip.y - pose.ankle.y > kUprightLegs * pose.leg_length && up_of(pose.foot).y > std::cos(kFlatSole);
    };
    return std::ranges::all_of(gait.feet, [&](const FootMotion& foot) {
        return !foot.contacts.empty() && std::ranges::all_of(foot.poses, stands);
    });
}

/// The height that the body keeps all through a footstep, through a time in which it is not falling, or through the
/// clip.
void measure_floating(const BodyMotion& motion, MeasuredClip& measured) {
    std::vector<double> gaps(measured.clip.frames);
    for (int f = motion.frames.first; f <= motion.frames.last; ++f)
        gaps[f] = motion.height(lowest_region(motion, f), f);
    WorstPlace highest;
    const auto consider = [&](Run run) {
        const int f =
            static_cast<int>(std::min_element(gaps.begin() + run.first, gaps.begin() + run.last + 1) - gaps.begin());
        highest.consider(gaps[f], motion.skin.lowest[lowest_region(motion, f)][f].joint, f);
    };
    std::vector<bool> is_raised(measured.clip.frames);  // It stands on something that the file does not hold.
    for (const FootMotion& foot : motion.gait->feet) {
        // A leg that hardly bends or swings has stepped onto nothing, however high it ends up.
        const auto [low, high] = std::minmax_element(
            foot.poses.begin(), foot.poses.end(),
            [](const FootPose& a, const FootPose& b) { return a.hip.y - a.ankle.y < b.hip.y - b.ankle.y; });
        const bool can_step_up =
            (high->hip.y - high->ankle.y) - (low->hip.y - low->ankle.y) > kHangRiseM * motion.gait->scale;
        for (const Footfall& contact : foot.contacts) {
            const Run run{std::max(motion.frame_of(contact.first), motion.frames.first),
                          std::min(motion.frame_of(contact.last), motion.frames.last)};
            if (run.length() < 2) continue;
            if (contact.height > 0 && can_step_up) {
                std::fill(is_raised.begin() + run.first, is_raised.begin() + run.last + 1, true);
            } else if (run.length() >= motion.frames_in(kSeenS)) {
                consider(run);
            }
        }
    }
    consider(motion.frames);
    const int span = motion.frames_in(kHangS);
    for (int f = motion.frames.first; f + span <= motion.frames.last; f += motion.frames_in(kHangS / 8)) {
        if (gaps[f] <= highest.size || is_raised[f] || is_raised[f + span]) continue;
        const auto [low, high] = std::minmax_element(motion.body.begin() + f, motion.body.begin() + f + span + 1,
                                                     [](const Vec3& a, const Vec3& b) { return a.y < b.y; });
        if (high->y - low->y < kHangRiseM * measured.size) consider({f, f + span});
    }
    measured.add(Fault::floating, highest, 1000);
}

/// Under a body that stays in place the ground may go by, as most of what rests on it does.
std::optional<Vec3> treadmill_velocity(const BodyMotion& motion, const std::vector<Vec3>& velocities) {
    const double way = glm::distance(motion.body[motion.frames.first], motion.body[motion.frames.last]);
    if (way >= kInPlaceM * motion.measured.size) return std::nullopt;
    return median_velocity(velocities);
}

/// Slide is the speed that a foot keeps for two thirds of the time in which it bears the body: while it is down, or
/// else, where none is down for a while and the body is not in the air, the slowest that touches. Drag is what a foot
/// does on the ground between steps.
void measure_slide(const BodyMotion& motion, MeasuredClip& measured) {
    const Gait& gait = *motion.gait;
    const Run steps{gait.own.first, gait.own.last - 1};
    const auto touches = [&](const FootMotion& foot, int i, double height) {
        const std::size_t region = region_of_foot(foot);
        return std::max(motion.height(region, motion.frame_of(i)), motion.height(region, motion.frame_of(i + 1))) <
                   height &&
               standing_share(foot.poses[i], lowest_height(foot.shape, foot.poses[i])) > 0.99;
    };
    // Over a thirtieth of a second, since capture noise from frame to frame goes nowhere.
    const int reach = gait.frames_in(FootfallRules().speed_window_s);
    std::vector<std::vector<std::pair<Vec3, int>>> slips(gait.feet.size());  // Velocities, each with its pose.
    const auto add_slide = [&](const FootMotion& foot, Run run) {
        for (int i = run.first; i <= run.last; i += reach) {
            const int end = std::min(i + reach, run.last + 1);
            Vec3 slip(0);
            for (int k = i; k < end; ++k) slip += slip_at(foot, k);
            slips[&foot - gait.feet.data()].emplace_back(slip / (gait.times[end] - gait.times[i]), i);
        }
    };
    std::vector<std::vector<bool>> down(gait.feet.size(), std::vector<bool>(gait.size()));
    for (std::size_t k = 0; k < gait.feet.size(); ++k) {
        for (const Footfall& contact : gait.feet[k].contacts)
            std::fill(down[k].begin() + contact.first, down[k].begin() + contact.last, true);
        for (const Run& run : find_runs(steps, [&](int i) { return down[k][i]; })) add_slide(gait.feet[k], run);
    }
    const auto any_down = [&](int i) {
        return std::any_of(down.begin(), down.end(), [&](const auto& foot) { return foot[i]; });
    };
    const auto skater = [&](int i) {
        const FootMotion* slowest = nullptr;
        for (const FootMotion& foot : gait.feet) {
            if (touches(foot, i, kBearingM) &&
                (slowest == nullptr || glm::length(slip_at(foot, i)) < glm::length(slip_at(*slowest, i))))
                slowest = &foot;
        }
        return slowest;
    };
    for (const Run& run : find_runs(steps, [&](int i) { return !any_down(i) && skater(i) != nullptr; })) {
        if (run.length() < gait.frames_in(2 * kSeenS)) continue;
        for (const FootMotion& foot : gait.feet) {
            for (const Run& own : find_runs(run, [&](int i) { return skater(i) == &foot; })) add_slide(foot, own);
        }
    }
    std::size_t most = 0;
    std::vector<Vec3> velocities;
    for (const auto& own : slips) {
        most = std::max(most, own.size());
        for (const auto& slip : own) velocities.push_back(slip.first);
    }
    if (most == 0) return;
    const double way = glm::length(flattened(gait.hips(gait.own.last) - gait.hips(gait.own.first)));
    measured.quality.runs =
        way / (gait.times[gait.own.last] - gait.times[gait.own.first]) > FootfallRules().running_pace * gait.scale;
    const Vec3 treadmill = treadmill_velocity(motion, velocities).value_or(Vec3(0));
    WorstPlace fastest;
    for (std::size_t k = 0; k < slips.size(); ++k) {
        // A foot that seldom bears the body shows only its landings.
        if (2 * slips[k].size() < most) continue;
        std::vector<std::pair<double, int>> speeds;
        for (const auto& [velocity, pose] : slips[k]) speeds.emplace_back(glm::distance(velocity, treadmill), pose);
        std::sort(speeds.begin(), speeds.end());
        // A runner's foot is landing or leaving for most of its short time down.
        const auto [speed, pose] = speeds[(speeds.size() - 1) / (measured.quality.runs ? 6 : 3)];
        fastest.consider(speed, joint_of_foot(measured.character.rig, gait.feet[k]), motion.frame_of(pose));
    }
    measured.add(Fault::slide, fastest, 100 / measured.size);

    WorstPlace drag;
    for (std::size_t k = 0; k < gait.feet.size() && measured.has_skin; ++k) {
        const FootMotion& foot = gait.feet[k];
        drag.consider(0, joint_of_foot(measured.character.rig, foot), motion.frames.first);
        // A foot that is well under the ground is on a lower one, which the file does not hold.
        const auto scrapes = [&](int i) {
            return !down[k][i] && any_down(i) && touches(foot, i, kScrapingM) && !touches(foot, i, -kBelowM);
        };
        for (const Run& run : find_runs(steps, scrapes)) {
            Vec3 moved(0);
            for (int i = run.first; i <= run.last; ++i)
                moved += slip_at(foot, i) - treadmill * (gait.times[i + 1] - gait.times[i]);
            if (run.length() >= gait.frames_in(kSeenS))
                drag.consider(glm::length(moved), joint_of_foot(measured.character.rig, foot),
                              motion.frame_of((run.first + run.last) / 2));
        }
    }
    measured.add(Fault::drag, drag, 1000 / measured.size);
}

/// The usual speed of a hand while it stays on the ground under a body that leans on it.
void measure_hand_slide(const BodyMotion& motion, MeasuredClip& measured) {
    const double size = measured.size;
    const auto is_down = [&](std::size_t side, int f) {
        return std::max(motion.height(2 + side, f - 1), motion.height(2 + side, f)) < kBearingM;
    };
    const Run steps{motion.frames.first + 1, motion.frames.last};
    std::vector<Vec3> velocities;
    for (std::size_t side = 0; side < 2; ++side) {
        for (int f = steps.first; f <= steps.last; ++f) {
            if (is_down(side, f)) velocities.emplace_back(motion.skin.hand_velocity[side][f]);
        }
    }
    const Vec3 ground = treadmill_velocity(motion, velocities).value_or(measured.quality.ground.velocity);
    WorstPlace fastest;
    for (std::size_t side = 0; side < 2; ++side) {
        for (const Run& run : find_runs(steps, [&](int f) { return is_down(side, f); })) {
            if (run.length() < motion.frames_in(2 * kSeenS)) continue;
            std::vector<double> speeds;
            for (int f = run.first; f <= run.last; ++f)
                speeds.push_back(glm::length(flattened(Vec3(motion.skin.hand_velocity[side][f]) - ground)));
            fastest.consider(percentile(std::move(speeds), 0.5), measured.character.rig.sides[side].hand,
                             (run.first + run.last) / 2);
        }
    }
    measured.add(Fault::hand_slide, fastest, 100 / size);
}

/// A root is on the ground while the body is, or stays on the character's own floor under a stair or a slope. Under a
/// body in the air, it may go up as far as the hips.
void measure_root_lift(const BodyMotion& motion, const std::vector<Vec3>& root, MeasuredClip& measured) {
    constexpr double kOnGroundM = 0.1;
    const Character& character = measured.character;
    const double own_floor = character.ground.value_or(0);
    // The node that holds a skeleton is wherever it was modelled.
    const auto is_as_modelled = [&](const Vec3& place) {
        const int joint = character.rig.root;
        return !character.skeleton[joint].is_bone &&
               std::abs(place.y - character.rest[joint].position.y) < 1e-3 * measured.size;
    };
    WorstPlace worst;
    for (int f = motion.frames.first; f < std::ssize(root); ++f) {
        const Vec3& body = motion.body[f];
        const double floor =
            ground_under(measured.quality.ground, {root[f].x, body.y, root[f].z}, measured.clip.time(f)).height;
        const double lowest = motion.height(lowest_region(motion, f), f);
        const double top = std::max({floor, own_floor, lowest < kOnGroundM ? floor : body.y});
        const double bottom = std::min(floor + std::min(lowest, 0.0) * measured.size, own_floor);
        worst.consider(is_as_modelled(root[f]) ? 0 : std::max(root[f].y - top, bottom - root[f].y), character.rig.root,
                       f);
    }
    measured.add(Fault::root_lift, worst, 1000 / measured.size);
}

/// Swimming, flying, hanging and the middle of a jump are off the ground on purpose, and only their names say so. One
/// that never takes a step has no ground at all.
void excuse_by_name(const Gait& gait, MeasuredClip& measured) {
    const bool stands = stands_throughout(gait);
    const std::string word = aloft_word(measured.clip.name, stands);
    const bool steps = gait.has_contacts() && (stands || afloat_word(measured.clip.name).empty());
    const bool has_ground = steps || measured.hints.ground_m;
    for (Figure& figure : measured.quality.figures) {
        if (figure.fault == Fault::floating || (!has_ground && figure.fault != Fault::root_lift)) figure.excuse = word;
    }
}

}  // namespace

Ground ground_to_judge_on(const MeasuredClip& measured, const std::optional<Gait>& gait) {
    Ground ground{{kUp * measured.character.ground.value_or(0)}};
    if (gait && gait->tilt != kNoRotation) ground.plane = {gait->origin, gait->tilt * kUp};
    if (measured.hints.ground) ground = *measured.hints.ground;
    if (gait && ground.velocity == Vec3(0)) ground.velocity = gait->ground_velocity;
    if (measured.hints.ground_m) ground.plane = {kUp * *measured.hints.ground_m};
    return ground;
}

void measure_body(MeasuredClip& measured, const std::optional<Gait>& gait, SkinMotion skin, const JointPaths& paths) {
    const Clip& clip = measured.clip;
    BodyMotion motion{
        measured, gait ? &*gait : nullptr, std::move(skin), paths.body, {measured.timeline.first, clip.frames - 1}};
    // What has no legs may be a fish, a bird or a door, and has no ground.
    if (gait) {
        if (!measured.has_skin) allow_for_guesses(motion, measured.quality.ground);
        if (measured.hints.wants({Fault::slide, Fault::drag})) measure_slide(motion, measured);
        if (measured.has_skin && !measured.character.rig.quadruped) measure_hand_slide(motion, measured);
        measure_penetration(motion, measured);
        measure_floating(motion, measured);
        measure_root_lift(motion, paths.root, measured);
        measured.add(Fault::cloth, motion.skin.cloth, 1000 / measured.size);
        excuse_by_name(*gait, measured);
        for (std::size_t region = 0; region < kRegionCount && measured.hints.keeps_heights; ++region) {
            for (int f = 0; f < clip.frames; ++f)
                measured.quality.heights_mm[region].push_back(
                    static_cast<float>(1000 * std::min(motion.height(region, f), 1e3)));
        }
    }
    measured.add(Fault::inside, motion.skin.inside);
    measured.add(Fault::tear, motion.skin.tear, 1000 / measured.size);
}

}  // namespace rigbake
