#include "rigbake/analyse/gait.hpp"

#include "rigbake/analyse/floor.hpp"
#include "rigbake/analyse/footfalls.hpp"
#include "rigbake/analyse/jitter.hpp"
#include "rigbake/analyse/sweeps.hpp"

namespace rigbake {
namespace {

FootPose moved_by(const Affine& motion, const Quat& turn, FootPose pose) {
    turn_foot_pose(pose, turn);
    move_foot(pose, motion.position);
    pose.hip += motion.position;
    return pose;
}

/// Adds a cycle before the clip's own and one after it.
void unroll(const Affine& cycle, Gait& gait) {
    const int period = gait.size() - 1;
    const Affine back = inverse(cycle);
    const Quat turn = glm::quat_cast(cycle.basis);
    for (FootMotion& foot : gait.feet) {
        std::vector<FootPose> poses;
        poses.reserve(3 * period + 1);
        for (int i = 0; i < period; ++i) poses.push_back(moved_by(back, glm::conjugate(turn), foot.poses[i]));
        poses.insert(poses.end(), foot.poses.begin(), foot.poses.end());
        for (int i = 1; i <= period; ++i) poses.push_back(moved_by(cycle, turn, foot.poses[i]));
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

std::vector<Footfall> given_footfalls(const Gait& gait, const std::vector<TimeSpan>& spans) {
    const double duration = gait.times[gait.own.last] - gait.times[gait.own.first];
    const double slack = 0.25 / gait.fps;
    const auto is_down = [&](int i) {
        return std::any_of(spans.begin(), spans.end(), [&](const TimeSpan& span) {
            const auto covers = [&](double time) { return time >= span.start - slack && time <= span.end + slack; };
            return covers(gait.times[i]) ||
                   (gait.loops && (covers(gait.times[i] - duration) || covers(gait.times[i] + duration)));
        });
    };
    std::vector<Footfall> footfalls;
    for (const Run& run : find_runs({0, gait.size() - 1}, is_down)) footfalls.push_back({run, true});
    return footfalls;
}

/// One foot's stored footsteps, in each cycle of the gait. The two halves of one that crosses a seam are joined.
std::vector<Footfall> stored_footfalls(const Gait& gait, const Contacts& contacts, Part part, double leg_length) {
    std::vector<Footfall> footfalls;
    const int period = gait.own.length() - 1;
    const double climb = climb_of(gait, glm::conjugate(gait.tilt) * contacts.floor.plane.normal);
    for (int start = 0; start < gait.size(); start += gait.loops ? period : gait.size()) {
        const double climbed = gait.loops ? climb * (start - gait.own.first) / period : 0;
        for (const Contact& contact : contacts.list) {
            if (!contact.is_footstep() || contact.part != part) continue;
            const Run run{std::max(contact.frames.first - gait.first_frame, 0) + start,
                          std::min(contact.frames.last - gait.first_frame + start, gait.size() - 1)};
            if (run.length() < 1) continue;
            footfalls.push_back(
                {run, false, contact.height_legs * leg_length + climbed, contact.slides_in, contact.slides_out});
        }
    }
    std::vector<Footfall> joined = united(std::move(footfalls), {});
    std::erase_if(joined, [](const Run& run) { return run.length() < 2; });
    return joined;
}

bool outranks_sole(const Gait& gait, const FootMotion& foot, const Footfall& contact) {
    const auto is_near = [&](const FootPose& pose) {
        const double under_ball = pose.ball.y + foot.shape.tip.y * pose.size;
        return std::min(std::abs(lowest_height(foot.shape, pose) - contact.height),
                        std::abs(under_ball - contact.height)) < kSoleGuessM * gait.scale;
    };
    return !foot.shape.skinned && contact.exact &&
           std::any_of(foot.poses.begin() + contact.first, foot.poses.begin() + contact.last + 1, is_near);
}

/// A foot that is shorter than the one that made a footstep leaves the ground sooner, and lands later. This takes off
/// each end of the step on which it flies up, or comes down, too fast to be held.
void trim_flights(const Gait& gait, FootMotion& foot) {
    constexpr double kFlyingSpeed = 2;  // Metres a second, for a standard leg.
    const auto flies = [&](int outer, int inner) {
        return lowest_height(foot.shape, foot.poses[outer]) - lowest_height(foot.shape, foot.poses[inner]) >
               kFlyingSpeed * gait.scale / gait.fps;
    };
    for (Footfall& contact : foot.contacts) {
        while (!contact.given && contact.length() > 2 && flies(contact.last, contact.last - 1)) --contact.last;
        while (!contact.given && contact.length() > 2 && flies(contact.first, contact.first + 1)) ++contact.first;
    }
}

void take_stored_floor(const Floor& floor, Gait& gait) {
    tilt_floor(floor.plane.normal, gait);
    shift_floor(glm::dot(floor.plane.point, floor.plane.normal), Vec3(0), gait);
    if (floor.drift.empty() || gait.loops) return;
    set_drift({floor.drift.begin() + gait.first_frame, floor.drift.end()}, gait);
}

/// Finds the speed of the floor, unless it is given, and each foot's rests on it.
void find_rests(const Character& character, const GaitHints& hints, Gait& gait) {
    const Vec3 velocity = hints.ground_velocity ? glm::conjugate(gait.tilt) * *hints.ground_velocity
                                                : estimate_ground_velocity(gait, character.ground);
    shift_floor(0, flattened(velocity), gait);
    for (std::size_t k = 0; k < gait.feet.size(); ++k) {
        if (!hints.contacts.at(k)) gait.feet[k].contacts = find_footfalls(gait, gait.feet[k]);
    }
}

/// The same. Jitter hides rests, so they are taken from a filtered copy of the feet if that shows clearly more.
void find_rests_in_noise(const Character& character, GaitHints hints, Gait& gait) {
    std::optional<Gait> filtered = without_jitter(gait);
    find_rests(character, hints, gait);
    if (!filtered) return;
    // The filter rounds off a short contact, and so would read a moving floor too slow.
    if (gait.ground_velocity != Vec3(0)) hints.ground_velocity = gait.ground_velocity;
    find_rests(character, hints, *filtered);
    if (!shows_more_contact(*filtered, gait)) return;
    shift_floor(0, glm::conjugate(gait.tilt) * (filtered->ground_velocity - gait.ground_velocity), gait);
    for (std::size_t k = 0; k < gait.feet.size(); ++k) gait.feet[k].contacts = filtered->feet[k].contacts;
}

}  // namespace

Gait read_gait(const Character& character, const Clip& clip, const Timeline& timeline, const GaitHints& hints) {
    Gait gait;
    gait.fps = clip.fps;
    gait.scale = character.scale();
    gait.first_frame = timeline.first;
    gait.carried = clip.contacts.has_footsteps;
    gait.feet = read_feet(character, clip, {timeline.first, clip.frames - 1}, hints.points);
    for (int f = timeline.first; f < clip.frames; ++f) gait.times.push_back(clip.time(f));
    gait.own = {0, gait.size() - 1};
    // Carried contacts and sweeping paws call for corrections that would open a rough seam. Others are too small to.
    const bool corrects_much = gait.carried || character.rig.quadruped;
    if (const auto& cycle = corrects_much ? timeline.rough_cycle : timeline.cycle) unroll(*cycle, gait);

    for (std::size_t k = 0; k < gait.feet.size(); ++k) {
        FootMotion& foot = gait.feet[k];
        if (const auto& spans = hints.contacts.at(k)) {
            foot.contacts = given_footfalls(gait, *spans);
        } else if (gait.carried) {
            foot.contacts = stored_footfalls(gait, clip.contacts, foot.part, character.leg_length);
        }
    }
    if (gait.carried) {
        take_stored_floor(clip.contacts.floor, gait);
        const Vec3 velocity = hints.ground_velocity.value_or(clip.contacts.floor.velocity);
        shift_floor(0, flattened(glm::conjugate(gait.tilt) * velocity), gait);
        for (FootMotion& foot : gait.feet) trim_flights(gait, foot);
    } else {
        tilt_floor(hints.ground_normal, gait);
        find_rests_in_noise(character, hints, gait);
        const bool finds_velocity = !hints.ground_velocity;
        const bool floor_moves = gait.ground_velocity != Vec3(0);
        take_sweeps_as_contacts(gait, finds_velocity);
        find_floor(character, gait);
        if (finds_velocity && floor_moves) shift_floor(0, mean_creep_velocity(gait), gait);
        for (FootMotion& foot : gait.feet) {
            find_slides(gait, foot);
            for (Footfall& contact : foot.contacts) contact.outranks_sole = outranks_sole(gait, foot, contact);
        }
    }
    return gait;
}

void add_stored_footsteps(const Contacts& contacts, double leg_length, Gait& gait) {
    for (FootMotion& foot : gait.feet)
        foot.contacts = united(std::move(foot.contacts), stored_footfalls(gait, contacts, foot.part, leg_length));
}

}  // namespace rigbake
