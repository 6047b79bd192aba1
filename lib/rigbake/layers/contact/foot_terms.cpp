#include "rigbake/layers/contact/foot_terms.hpp"

#include "rigbake/analyse/footfalls.hpp"
#include "rigbake/analyse/plunges.hpp"
#include "rigbake/body/shape/touches.hpp"
#include "rigbake/layers/contact/roll.hpp"
#include "rigbake/maths/simd/kernels.hpp"
#include "rigbake/solve/terms/attitude.hpp"
#include "rigbake/solve/terms/obstacle.hpp"
#include "rigbake/solve/terms/position.hpp"
#include "rigbake/solve/terms/sole.hpp"
#include "rigbake/solve/terms/still.hpp"

namespace rigbake {
namespace {

/// Lengths and speeds are for a standard leg.
struct SwingRules {
    double take_off_slope = 0.5;  ///< A sole rises this much for each metre that it first moves.
    double slow_share = 0.4;      ///< Of its clearance: what a foot needs that only creeps,
    double full_speed = 0.5;      ///< rising to all of it at this speed.
};
constexpr SwingRules kSwing;
/// A sole that need not be higher than this share of its clearance may still touch the ground.
constexpr double kGrazing = 0.35;

// The turn of a foot in the world that costs 1.
constexpr double kFlatTolerance = 0.1 * kDegree;
constexpr double kRollingTolerance = 5 * kDegree;   ///< Of its pitch, on its heel or pushing off.
constexpr double kHeelTolerance = 1.5 * kDegree;    ///< The same, in a heel strike that was added,
constexpr double kPeakTolerance = 0.3 * kDegree;    ///< and as it lands or leaves with a roll that was added.
constexpr double kRestingTolerance = 10 * kDegree;  ///< While the body kneels, sits or lies.
constexpr double kLetGoS = 0.15;                    ///< It goes with its shin after this long in the air.

// How near a foot goes to where it has been moved, for a standard leg. Only its place on a terrain is exact.
constexpr Firmness kOnPath{0.015, 300};
constexpr Firmness kOverTerrain{0.01, 500};  ///< A swing that lags behind its path catches on edges.
constexpr Firmness kOnFootprint{2e-4, 3e4};

/// What a foot's clearance scales with: the leg's size, or the foot's own where it is long for its leg. On a stubby
/// leg, a lift in proportion to the leg would be lost in the tilt of the sole.
double clearance_scale(const Gait& gait, const FootMotion& foot) {
    constexpr double kLongFootM = kStandardLegM / 2;  // A person has a shorter foot, even in a boot.
    const FootShape& shape = foot.shape;
    const double length = shape.skinned ? glm::distance(shape.heel, shape.ball + shape.tip) : 0;
    return std::max(gait.scale, length / kLongFootM);
}

/// One foot of the gait, on the clip's frames.
struct FootInClip {
    const FootPlan& plan;
    const Gait& gait;
    std::size_t index;
    const Chain& leg;
    const Clip& clip;
    Problem& problem;
    const FootMotion& foot = gait.feet[index];
    const Character& character = problem.character;
    int end = leg.joints.back();

    [[nodiscard]] int pose_of(int frame) const { return frame - gait.first_frame + gait.own.first; }
    /// Calls `visit(pose, frame)` for each of the poses that is one of the clip's own.
    template <class Visit>
    void for_each(Run poses, Visit visit) const {
        for (int i = std::max(poses.first, gait.own.first); i <= std::min(poses.last, gait.own.last); ++i)
            visit(i, i - gait.own.first + gait.first_frame);
    }
};

/// How the part of a swinging foot that could touch the ground moves, from pose `i` to the next.
Slip scrape_at(const Gait& gait, const FootMotion& foot, int i) {
    return least_slip(foot, i, 2 * FootfallRules().touching * gait.scale);
}

/// The pivot from pose `i` to the next. A flat foot that swivels turns about its stiller end.
Pivot pivot_for(const Gait& gait, const FootMotion& foot, int i, Phase phase) {
    constexpr double kSwivelSpeed = 25 * kDegree;
    if (phase != Phase::flat) return pivot_of(phase);
    const FootPose& from = foot.poses[i];
    const FootPose& to = foot.poses[i + 1];
    if (std::abs(glm::cross(left_of(from.foot), left_of(to.foot)).y) * gait.fps < kSwivelSpeed) return Pivot::ball;
    const auto slip = [&](Pivot pivot) {
        return glm::length(flattened(pivot_point(foot.shape, to, pivot) - pivot_point(foot.shape, from, pivot)));
    };
    return slip(Pivot::heel) < slip(Pivot::ball) / FootfallRules().clear_pivot ? Pivot::heel : Pivot::ball;
}

/// Whether the swing before contact `k` is too short a time for a step. It is then a slip in one footstep, unless it
/// goes so far that it is a cut in the take.
bool is_slip(const Gait& gait, const FootMotion& foot, std::size_t k) {
    constexpr double kShortestStepS = 0.05;
    constexpr double kLongestSlipM = 0.15;  // For a standard leg.
    if (k == 0 || k >= foot.contacts.size() || foot.contacts[k].outranks_sole) return false;
    const Run swing = swing_before(foot, k);
    return swing.length() - 1 < kShortestStepS * gait.fps &&
           glm::distance(foot.poses[swing.first].ball, foot.poses[swing.last].ball) < kLongestSlipM * gait.scale;
}

void add_stillness(const FootInClip& own) {
    const FootShape& shape = own.foot.shape;
    const auto on_foot = [&](const Vec3& point) {
        return Stay{own.end, from_sole_axes(own.character, own.end, shape.foot_to_sole, point)};
    };
    const auto on_toes = [&](const Vec3& point) {
        return shape.has_toes
                   ? Stay{own.leg.toes, from_sole_axes(own.character, own.leg.toes, shape.toes_to_sole, point)}
                   : on_foot(shape.ball + point);
    };
    const std::array pivots{on_foot(shape.heel), on_toes(Vec3(0)), on_toes(shape.tip)};
    std::vector<Stay> stays(own.clip.frames);
    const auto move_of = [&](Pivot pivot, int i) {
        return pivot_point(shape, own.foot.poses[i + 1], pivot) - pivot_point(shape, own.foot.poses[i], pivot);
    };
    const auto hold = [&](Pivot pivot, int i, int f, bool keeps_slip) {
        stays[f] = pivots.at(static_cast<std::size_t>(pivot));
        stays[f].allowed = own.gait.ground_velocity * (own.gait.times[i + 1] - own.gait.times[i]) +
                           (keeps_slip ? move_of(pivot, i) : Vec3(0));
    };
    const auto steps_of = [&](Run poses) { return Run{poses.first, std::min(poses.last, own.gait.own.last) - 1}; };
    for (const Footfall& contact : own.foot.contacts) {
        const bool keeps_slip = own.plan.plants == nullptr || (contact.outranks_sole && !own.plan.moved);
        own.for_each(steps_of(contact), [&](int i, int f) {
            hold(pivot_for(own.gait, own.foot, i, own.plan.phases[own.index][i]), i, f, keeps_slip);
        });
    }
    // Beside a footstep, a foot that has hardly left the ground goes no further than it was animated to.
    const std::vector<double>& clearances = own.plan.clearances[own.index];
    const auto is_grazing = [&](int i) {
        return own.plan.plants != nullptr && !own.plan.moved && !own.plan.placement.is_uneven &&
               std::min(clearances[i], clearances[i + 1]) <
                   kGrazing * own.plan.plants->clearance_m * clearance_scale(own.gait, own.foot) &&
               glm::length(scrape_at(own.gait, own.foot, i).move) * own.gait.fps < kSwing.full_speed * own.gait.scale;
    };
    for (std::size_t k = 0; k <= own.foot.contacts.size(); ++k) {
        const Run swing = swing_before(own.foot, k);
        const int most = own.gait.frames_in(kLetGoS);
        const bool is_instant =
            own.plan.plants != nullptr && !own.plan.placement.is_uneven && is_slip(own.gait, own.foot, k);
        own.for_each(steps_of(swing), [&](int i, int f) {
            const bool beside =
                (k > 0 && i - swing.first < most) || (k < own.foot.contacts.size() && swing.last - i <= most);
            if (!is_instant && (!beside || !is_grazing(i))) return;
            hold(scrape_at(own.gait, own.foot, i).pivot, i, f, !is_instant);
        });
    }
    own.problem.terms.push_back(still_term(own.problem, own.clip, own.end, std::move(stays)));
}

/// A stair's edge can come up between the corners of a sole, so the foot's underside is tried along its length too.
/// So is the back of the heel, which leans towards the riser behind it as the toes come up.
std::vector<SkinPoint> points_all_over(const FootInClip& own) {
    constexpr int kPieces = 10;
    FootShape shape = own.foot.shape;
    const Vec3 under_ball = shape.ball + kUp * shape.tip.y;
    for (int piece = 0; piece <= kPieces; ++piece) {
        const Vec3 at = blend(shape.heel, under_ball, 1.0 * piece / kPieces);
        shape.sole.push_back({at, at - shape.ball, 0});
        const Vec3 ahead = blend(under_ball - shape.ball, shape.tip, 1.0 * piece / kPieces);
        const Vec3 behind = blend(shape.heel, flattened(shape.heel), 1.0 * piece / kPieces);
        if (piece % 2 == 0) shape.sole.push_back({shape.ball + ahead, ahead, 1});
        if (piece % 2 == 0 && piece < kPieces) shape.sole.push_back({behind, behind - shape.ball, 0});
    }
    std::vector<SkinPoint> points = surface_points(shape_of(own.character)[own.leg.end]);
    for (const std::vector<SkinPoint>& end : sole_points(own.character, own.leg, shape))
        points.insert(points.end(), end.begin(), end.end());
    return points;
}

void add_obstacles(const FootInClip& own, std::vector<SkinPoint> points, std::vector<bool> skipped = {}) {
    SkinOnPath skin{std::move(points), own.end, std::vector<Vec3f>(own.clip.frames), std::move(skipped)};
    own.for_each(own.gait.own, [&](int i, int f) { skin.path[f] = own.gait.to_world(own.foot.poses[i].ankle, i); });
    own.problem.terms.push_back(obstacle_term(own.problem, own.plan.placement.ground, std::move(skin)));
}

/// By pose. Lifted out of a plunge, a foot would take the whole body along.
std::vector<bool> plunging_poses(const FootInClip& own) {
    const Ground& ground = own.plan.placement.ground;
    std::vector<bool> plunges(own.gait.size(), false);
    if (ground.terrain) return plunges;
    std::vector<double> heights;
    heights.reserve(own.gait.size());
    for (const FootPose& pose : own.foot.poses) {
        const Vec3 sole = pose.ball + kUp * (lowest_height(own.foot.shape, pose) - pose.ball.y);
        heights.push_back(glm::dot(sole - ground.plane.point, ground.plane.normal) / own.gait.scale);
    }
    for (const Run& run : find_plunges(heights)) std::fill_n(plunges.begin() + run.first, run.length(), true);
    return plunges;
}

void add_sole(const FootInClip& own, FootInSolve& result) {
    const Ground& ground = own.plan.placement.ground;
    const std::vector<Footfall>& contacts = own.foot.contacts;
    SoleGoals goals{own.leg, own.foot.shape, {ground.plane}, ground.velocity, std::vector<SoleHeight>(own.clip.frames)};
    std::vector<bool>& stepping = result.stepping;
    std::vector<bool>& cleared = result.cleared;
    const auto height = [&](int i, const Plane& surface) {
        return height_over(surface, own.foot.shape, own.foot.poses[i]);
    };
    const std::vector<bool> plunges = plunging_poses(own);
    for (std::size_t k = 0; k <= contacts.size() && own.gait.has_contacts(); ++k) {
        // Beside a step that shows the sole's guess to be off, a swing that seems low may not be.
        const bool unsure =
            (k > 0 && contacts[k - 1].outranks_sole) || (k < contacts.size() && contacts[k].outranks_sole);
        const bool slides = !own.gait.carried && own.foot.shape.skinned && own.plan.plants != nullptr &&
                            (k > 0 ? contacts[k - 1].slides_out : !contacts.empty() && contacts[k].slides_in);
        own.for_each(swing_before(own.foot, k), [&](int i, int f) {
            if (plunges[i]) return;
            const double least = own.plan.clearances[own.index][i] - (unsure ? 2 * kSoleGuessM * own.gait.scale : 0);
            result.clearances[f] = static_cast<float>(least);
            if (!ground.terrain)
                goals.heights[f] = {0, static_cast<float>(least),
                                    slides && height(i, ground.plane) < FootfallRules().touching * own.gait.scale};
            const FootPose& pose = own.foot.poses[i];
            cleared[f] = ground.terrain || standing_share(pose, lowest_height(own.foot.shape, pose)) == 1;
        });
    }
    for (std::size_t k = 0; k < contacts.size(); ++k) {
        const Plane& support = own.plan.placement.supports[own.index][k];
        const int surface = static_cast<int>(goals.surfaces.size());
        goals.surfaces.push_back(support);
        own.for_each(contacts[k], [&](int i, int f) {
            double wanted = 0;
            if (contacts[k].outranks_sole) wanted = height(i, support);
            if (!own.plan.bears) wanted = std::max(height(i, support), wanted);
            goals.heights[f] = {surface, static_cast<float>(wanted), true};
            stepping[f] = cleared[f] = true;
        });
    }
    if (!own.gait.has_contacts()) return;
    if (ground.terrain) add_obstacles(own, points_all_over(own), stepping);
    own.problem.terms.push_back(sole_term(own.problem, std::move(goals)));
}

void add_attitudes(const FootInClip& own, const std::vector<float>& resting) {
    constexpr double kPushesOffBehind = 0.2;  // Legs behind its hip.
    const std::vector<double> near = nearness(own.gait, own.foot.contacts, kLetGoS);
    const auto loosened = [&](double tolerance, int frame) {
        const double share = near[own.pose_of(frame)];
        return share > 0 ? blend(tolerance, kRestingTolerance, resting[frame]) / (share * share) : HUGE_VAL;
    };
    const auto of_foot = [&](int frame) {
        const int i = own.pose_of(frame);
        const FootPose& pose = own.foot.poses[i];
        const double behind =
            glm::dot(pose.hip - pose.ankle, glm::cross(pitch_axis(pose.foot), kUp)) / (pose.leg_length + 1e-30);
        const double rolling =
            own.plan.phases[own.index][i] == Phase::flat ? smooth_step(behind / kPushesOffBehind) : 1;
        const double added = own.plan.rolls.empty() || near[i] < 1 ? 0 : own.plan.rolls[own.index][i];
        const double pitch_tolerance = added > 0 ? kHeelTolerance : blend(kFlatTolerance, kRollingTolerance, rolling);
        const bool at_peak =
            added != 0 && (near[std::max(i - 1, 0)] < 1 || near[std::min(i + 1, own.gait.size() - 1)] < 1);
        return Attitude{loosened(at_peak ? kPeakTolerance : pitch_tolerance, frame), loosened(kFlatTolerance, frame),
                        added > 0 ? 1 : (added < 0 ? -1 : 0)};
    };
    const FootShape& shape = own.foot.shape;
    own.problem.terms.push_back(attitude_term(own.problem, own.clip, own.end, shape.foot_to_sole * kLeft, of_foot));
    if (!shape.has_toes) return;
    // Off the ground, toes that were animated for another foot bend where they would catch it.
    const auto of_toes = [&](int frame) {
        const bool may_bend = own.gait.carried && near[own.pose_of(frame)] < 1;
        return Attitude{loosened(may_bend ? kRollingTolerance : 2 * kFlatTolerance, frame)};
    };
    own.problem.terms.push_back(
        attitude_term(own.problem, own.clip, own.leg.toes, shape.toes_to_sole * kLeft, of_toes));
}

void add_path(const FootInClip& own) {
    const double scale = own.gait.scale;
    const bool on_terrain = own.plan.placement.ground.terrain != nullptr;
    const std::vector<double> near = nearness(own.gait, own.foot.contacts, kLetGoS);
    std::vector<EndPosition> goals(own.clip.frames);
    own.for_each(own.gait.own, [&](int i, int f) {
        // A foot that rolls is not where the gait has its ankle, so the path counts least near a footstep.
        constexpr double kInFootstep = 0.1;
        const Firmness& firmness = on_terrain && near[i] < 1 ? kOverTerrain : kOnPath;
        goals[f] = {own.gait.to_world(own.foot.poses[i].ankle, i),
                    firmness.scaled(scale, blend(1.0, kInFootstep, near[i])), near[i] == 1};
    });
    for (const Footfall& contact : own.foot.contacts) {
        const Run shown{std::max(contact.first, own.gait.own.first), std::min(contact.last, own.gait.own.last)};
        if (!on_terrain || shown.length() < 1) continue;
        const int flat = flattest_pose(own.foot, shown) - own.gait.own.first + own.gait.first_frame;
        const int frame = *std::ranges::lower_bound(own.problem.samples, flat);
        goals[frame].firmness = kOnFootprint.scaled(scale);
    }
    own.problem.terms.push_back(position_term(own.problem, own.end, std::move(goals)));
}

std::vector<float> resting_shares(const Character& character, const Clip& clip) {
    std::vector<float> resting(clip.frames, 0);
    for (const Contact& contact : clip.contacts.list) {
        if (contact.touches.empty() || contact.on || contact.height_legs != 0 || is_stood_on(character, contact.part))
            continue;
        for (int f = contact.frames.first; f <= contact.frames.last; ++f)
            resting[f] = std::max(resting[f], contact.touches[f - contact.frames.first].weight);
    }
    return resting;
}

}  // namespace

std::vector<std::vector<double>> swing_clearances(double clearance_m, const Gait& gait) {
    std::vector<std::vector<double>> all;
    std::vector<double> way;
    for (const FootMotion& foot : gait.feet) {
        const double clearance = clearance_m * clearance_scale(gait, foot);
        std::vector<double>& clearances = all.emplace_back(gait.size(), 0);
        for (std::size_t k = 0; !foot.contacts.empty() && k <= foot.contacts.size() && clearance > 0; ++k) {
            const bool lands = k < foot.contacts.size();
            if (lands ? foot.contacts[k].slides_in : foot.contacts[k - 1].slides_out) continue;
            const Run poses = swing_before(foot, k);
            way.assign(1, 0);
            for (int i = poses.first; i < poses.last; ++i)
                way.push_back(way.back() + glm::length(scrape_at(gait, foot, i).move));
            for (int i = poses.first; i <= poses.last; ++i) {
                const double gone = way[i - poses.first];
                const double distance = std::min(k > 0 ? gone : HUGE_VAL, lands ? way.back() - gone : HUGE_VAL);
                const int before = std::max(i - poses.first - 1, 0);
                const int after = std::min(i - poses.first + 1, poses.length() - 1);
                const double speed = (way[after] - way[before]) * gait.fps / std::max(after - before, 1) / gait.scale;
                const double share = blend(kSwing.slow_share, 1.0, smooth_step(speed / kSwing.full_speed));
                // A parabola that leaves the ground at the take-off slope, and levels out at the clearance.
                const double left = std::max(1 - distance * kSwing.take_off_slope / (2 * clearance), 0.0);
                clearances[i] = share * clearance * (1 - left * left) *
                                standing_share(foot.poses[i], lowest_height(foot.shape, foot.poses[i]));
            }
        }
    }
    return all;
}

void turn_feet(const Character& character, const Gait& gait, Clip& clip) {
    const std::vector<Chain> legs = legs_of(character);
    BlockEditor block(character.skeleton, clip);
    for (int first = gait.first_frame; first < clip.frames; first += kBlockFrames) {
        const int count = block.load(first);
        for (std::size_t k = 0; k < legs.size(); ++k) {
            const FootMotion& foot = gait.feet[k];
            const FootPose* poses = &foot.poses[first - gait.first_frame + gait.own.first];
            const auto turn = [&](int joint, Quat FootPose::*sole, const Quat& to_sole) {
                RotationBlock rotations;
                for (int lane = 0; lane < count; ++lane) rotations.set(lane, poses[lane].*sole);
                kernels().multiply(kNoRotation, rotations, glm::conjugate(to_sole), count, rotations);
                block.orient(joint, rotations);
            };
            turn(legs[k].joints.back(), &FootPose::foot, foot.shape.foot_to_sole);
            if (foot.shape.has_toes) turn(legs[k].toes, &FootPose::toes, foot.shape.toes_to_sole);
        }
    }
}

FeetInSolve add_foot_terms(const FootPlan& plan, const Gait& gait, const Clip& clip, Problem& problem) {
    const std::vector<Chain> legs = legs_of(problem.character);
    FeetInSolve result{{}, resting_shares(problem.character, clip)};
    for (std::size_t k = 0; k < legs.size(); ++k) {
        const FootInClip own{plan, gait, k, legs[k], clip, problem};
        result.feet.push_back({legs[k].end, std::vector(clip.frames, false), std::vector(clip.frames, false),
                               std::vector(clip.frames, 0.0F)});
        // Its height is measured where its slide has been taken out.
        if (!own.foot.contacts.empty()) add_stillness(own);
        add_sole(own, result.feet.back());
        if (!own.foot.contacts.empty()) add_attitudes(own, result.resting);
        if (plan.moved || (plan.placement.is_uneven && gait.has_contacts())) add_path(own);
        if (plan.placement.ground.terrain) {
            const Part shin{legs[k].end.kind == PartKind::foot ? PartKind::shin : PartKind::forearm, legs[k].end.side};
            add_obstacles(own, surface_points(shape_of(problem.character)[shin]));
        }
    }
    return result;
}

}  // namespace rigbake
