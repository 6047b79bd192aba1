#include "rigbake/analyse/gait.hpp"

#include <glm/mat2x2.hpp>

#include "rigbake/analyse/contacts.hpp"

namespace rigbake {
namespace {

FootPose moved_by(const Affine& motion, FootPose pose) {
    turn_foot_pose(pose, glm::quat_cast(motion.basis));
    move_foot(pose, motion.position);
    pose.hip += motion.position;
    return pose;
}

/// Adds a cycle before the clip's own and one after it. `cycle` is in ground space.
void unroll(const Affine& cycle, Gait& gait) {
    const int period = gait.size() - 1;
    const Affine back = inverse(cycle);
    for (FootMotion& foot : gait.feet) {
        std::vector<FootPose> poses;
        poses.reserve(3 * period + 1);
        for (int i = 0; i < period; ++i) poses.push_back(moved_by(back, foot.poses[i]));
        poses.insert(poses.end(), foot.poses.begin(), foot.poses.end());
        for (int i = 1; i <= period; ++i) poses.push_back(moved_by(cycle, foot.poses[i]));
        foot.poses = std::move(poses);
    }
    const std::vector<double> own = gait.times;
    const double duration = own.back() - own.front();
    gait.times.clear();
    for (int i = 0; i < period; ++i) gait.times.push_back(own[i] - duration);
    gait.times.insert(gait.times.end(), own.begin(), own.end());
    for (int i = 1; i <= period; ++i) gait.times.push_back(own[i] + duration);
    gait.own = {period, 2 * period};
    gait.loops = true;
}

/// Makes `height` the ground's, and makes the ground move at `velocity` more than it did; both in ground space.
void shift_ground(double height, const Vec3& velocity, Gait& gait) {
    for (FootMotion& foot : gait.feet) {
        for (int i = 0; i < gait.size(); ++i) {
            const Vec3 offset = -(kUp * height + velocity * gait.times[i]);
            move_foot(foot.poses[i], offset);
            foot.poses[i].hip += offset;
        }
    }
    gait.origin += gait.tilt * kUp * height;
    gait.ground_velocity += gait.tilt * velocity;
}

/// The height that the feet come down to while the body is over them. A flat foot shows it best, since a pitched one
/// often cuts through the ground.
double rough_ground(const Gait& gait, const std::optional<double>& rest_ground) {
    std::vector<double> flat;
    std::vector<double> standing;
    std::vector<double> all;
    for (int i = gait.own.first; i <= gait.own.last; ++i) {
        const auto height = [&](int s) { return lowest_height(gait.feet[s].shape, gait.feet[s].poses[i]); };
        const int lower = height(0) <= height(1) ? 0 : 1;
        const FootPose& pose = gait.feet[lower].poses[i];
        all.push_back(height(lower));
        if (pose.hip.y - all.back() < 0.3 * pose.leg_length) continue;
        standing.push_back(all.back());
        if ((pose.foot * kUp).y > std::cos(10 * kDegree)) flat.push_back(all.back());
    }
    const auto stands_at_rest_level = [&](double height) {
        return rest_ground && std::abs(height - *rest_ground) < 0.02 * gait.scale;
    };
    if (gait.tilt == kNoRotation && std::any_of(flat.begin(), flat.end(), stands_at_rest_level))
        return rest_ground.value_or(0);
    const double lowest = percentile(standing.empty() ? all : standing, 0.15);
    const double level = percentile(flat, 0.15);
    return !flat.empty() && level < lowest + 0.15 * gait.scale ? level : lowest;
}

/// The median height of the soles in contact.
double contact_height(const Gait& gait) {
    std::vector<double> heights;
    for (int s = 0; s < 2; ++s) {
        for (const Run& contact : gait.contacts[s]) {
            for (int i = contact.first; i <= contact.last; ++i)
                heights.push_back(lowest_height(gait.feet[s].shape, gait.feet[s].poses[i]));
        }
    }
    return percentile(std::move(heights), 0.5);
}

std::vector<Run> given_contacts(const Gait& gait, const std::vector<TimeSpan>& spans) {
    const double duration = gait.times[gait.own.last] - gait.times[gait.own.first];
    const double slack = 0.25 / gait.fps;
    return find_runs({0, gait.size() - 1}, [&](int i) {
        return std::any_of(spans.begin(), spans.end(), [&](const TimeSpan& span) {
            const auto covers = [&](double time) { return time >= span.start - slack && time <= span.end + slack; };
            return covers(gait.times[i]) ||
                   (gait.loops && (covers(gait.times[i] - duration) || covers(gait.times[i] + duration)));
        });
    });
}

/// Reads the clip as moving over ground with this normal, at whatever height it shows.
Gait read_on_slope(const Character& character, const Clip& clip, const Timeline& timeline, const GaitHints& hints,
                   FootJoints joints, const Vec3& normal) {
    Gait gait;
    gait.tilt = shortest_arc(kUp, normal);
    gait.fps = clip.fps;
    gait.scale = character.scale();
    gait.first_frame = timeline.first;
    gait.feet = read_feet(character, std::move(joints), glm::conjugate(gait.tilt), hints.points);
    for (int f = timeline.first; f < clip.frames; ++f) gait.times.push_back(clip.time(f));
    gait.own = {0, gait.size() - 1};
    if (const Affine tilt{glm::mat3_cast(gait.tilt), Vec3(0)}; timeline.cycle)
        unroll(inverse(tilt) * *timeline.cycle * tilt, gait);
    gait.hips_rise.resize(gait.times.size(), 0);

    shift_ground(rough_ground(gait, character.ground), Vec3(0), gait);
    for (int s = 0; s < 2; ++s) {
        if (const auto& spans = hints.contacts[s]) gait.contacts[s] = given_contacts(gait, *spans);
    }
    shift_ground(0,
                 hints.ground_velocity ? flattened(glm::conjugate(gait.tilt) * *hints.ground_velocity)
                                       : estimate_ground_velocity(gait),
                 gait);
    for (int s = 0; s < 2; ++s) {
        if (!hints.contacts[s]) gait.contacts[s] = find_contacts(gait, gait.feet[s]);
    }
    if (!hints.ground_velocity && gait.ground_velocity != Vec3(0)) shift_ground(0, shared_drift(gait), gait);
    const bool far_from_rest =
        character.ground && std::abs(gait.origin.y - *character.ground) > 0.1 * character.leg_length;
    if (!hints.contacts[0] && !hints.contacts[1] && !bears_weight(gait, far_from_rest)) gait.contacts = {};
    shift_ground(contact_height(gait), Vec3(0), gait);
    return gait;
}

int contact_frames(const Gait& gait) {
    int count = 0;
    for (const std::vector<Run>& contacts : gait.contacts) {
        for (const Run& contact : contacts) count += contact.length();
    }
    return count;
}

/// The world normal of the plane through the contacts, when they lie clearly closer to it than to a level one.
std::optional<Vec3> fit_slope(const Gait& gait) {
    std::vector<Vec3> points;
    for (int s = 0; s < 2; ++s) {
        for (const Run& contact : gait.contacts[s]) {
            std::vector<double> heights;
            for (int i = contact.first; i <= contact.last; ++i)
                heights.push_back(lowest_height(gait.feet[s].shape, gait.feet[s].poses[i]));
            points.push_back(flattened(gait.feet[s].poses[contact.first].ankle) +
                             kUp * percentile(std::move(heights), 0.5));
        }
    }
    if (points.size() < 3 || gait.loops || gait.ground_velocity != Vec3(0)) return std::nullopt;
    const auto count = static_cast<double>(points.size());
    Vec3 mean(0);
    for (const Vec3& point : points) mean += point / count;
    // The ridge keeps the plane level across a straight walk, whose contacts say nothing of that direction.
    glm::dmat2 spread(count * std::pow(0.25 * gait.scale, 2));
    Vec2 rise(0);
    for (Vec3& point : points) {
        point -= mean;
        spread += glm::outerProduct(Vec2(point.x, point.z), Vec2(point.x, point.z));
        rise += Vec2(point.x, point.z) * point.y;
    }
    const Vec2 slope = glm::inverse(spread) * rise;
    double level_error = 0;
    double sloped_error = 0;
    for (const Vec3& point : points) {
        level_error += point.y * point.y / count;
        sloped_error += std::pow(point.y - glm::dot(slope, Vec2(point.x, point.z)), 2) / count;
    }
    if (level_error < std::pow(0.003 * gait.scale, 2) || sloped_error > level_error / 2) return std::nullopt;
    return glm::normalize(gait.tilt * Vec3(-slope.x, 1, -slope.y));
}

/// Moves each foot straight up or down from the clip's own ground to `plane`, and tilts it with the ground.
void drape(const Plane& plane, Gait& gait) {
    const Gait before{
        .times = gait.times, .tilt = gait.tilt, .origin = gait.origin, .ground_velocity = gait.ground_velocity};
    gait.draped = true;
    const auto rise_to_plane = [&](const Vec3& world) {
        return glm::dot(plane.point - world, plane.normal) / plane.normal.y;
    };
    gait.tilt = shortest_arc(kUp, plane.normal);
    gait.origin = plane.point;
    gait.ground_velocity.y -= glm::dot(gait.ground_velocity, plane.normal) / plane.normal.y;
    for (int i = 0; i < gait.size(); ++i) {
        gait.hips_rise[i] =
            rise_to_plane(before.to_world(flattened(gait.feet[0].poses[i].hip + gait.feet[1].poses[i].hip) / 2.0, i));
        for (FootMotion& foot : gait.feet) {
            FootPose& pose = foot.poses[i];
            const Vec3 below = before.to_world(flattened(pose.ankle), i);
            move_foot(pose, gait.from_world(below + kUp * rise_to_plane(below), i) - flattened(pose.ankle));
            pose.hip = gait.from_world(before.to_world(pose.hip, i) + kUp * gait.hips_rise[i], i);
        }
    }
}

}  // namespace

Gait read_gait(const Character& character, const Clip& clip, const Timeline& timeline, const GaitHints& hints) {
    constexpr double kMeantAsLevel = 3 * kDegree;
    const FootJoints joints = read_foot_joints(character, clip, {timeline.first, clip.frames - 1});
    Gait gait = read_on_slope(character, clip, timeline, hints, joints, kUp);
    if (hints.as_animated) return gait;
    if (const std::optional<Vec3> normal = fit_slope(gait)) {
        gait = {};  // A long clip's poses are not held more often than need be.
        gait = read_on_slope(character, clip, timeline, hints, joints, *normal);
    }
    if (hints.ground) {
        // The clip may have been made on the slope, or be a level one to put on it.
        if (hints.ground->normal != kUp) {
            Gait sloped = read_on_slope(character, clip, timeline, hints, joints, hints.ground->normal);
            if (contact_frames(sloped) > contact_frames(gait)) gait = std::move(sloped);
        }
        drape(*hints.ground, gait);
        return gait;
    }
    if (gait.tilt != kNoRotation) {
        if (angle_between(gait.tilt, kNoRotation) > kMeantAsLevel) return gait;
        // A capture volume is rarely calibrated level. Its floor is levelled about the middle of the path.
        const int middle = gait.size() / 2;
        drape({kUp * gait.to_world(flattened(gait.feet[0].poses[middle].hip), middle).y, kUp}, gait);
    }
    // A clip that only floats or sinks a little was meant for the ground that the character stands on at rest.
    if (character.ground && std::abs(gait.origin.y - *character.ground) < 0.06 * character.leg_length) {
        shift_ground(*character.ground - gait.origin.y, Vec3(0), gait);
    }
    return gait;
}

}  // namespace rigbake
