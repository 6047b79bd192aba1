#include "rigbake/layers/edit/cycle.hpp"

#include "rigbake/analyse/footfalls.hpp"
#include "rigbake/anim/pose.hpp"
#include "rigbake/body/body_joint.hpp"
#include "rigbake/layers/edit/change.hpp"
#include "rigbake/layers/edit/move_body.hpp"

namespace rigbake {
namespace {

/// A traveller, and how one lap moves it in the world.
struct Lap {
    int joint = kNoJoint;
    Affine motion;
};

/// The character's own comes first.
std::vector<Lap> read_laps(const Character& character, const Clip& cycle) {
    const std::vector<int> bodies = bodies_of(character, cycle);
    Pose start(character.skeleton, cycle);
    Pose end(character.skeleton, cycle);
    end.seek(cycle.frames - 1);
    std::vector<Lap> laps;
    for (auto body = bodies.rbegin(); body != bodies.rend(); ++body) {
        for (const int j : find_travellers(character.skeleton, cycle, {0, cycle.frames - 1}, *body, bodies)) {
            if (std::ranges::count(laps, j, &Lap::joint) > 0) continue;
            const double yaw = yaw_of(end.rotation(j) * glm::conjugate(start.rotation(j)));
            laps.push_back({j, level_motion(std::abs(yaw) > kDegree ? yaw : 0, start.position(j), end.position(j))});
        }
    }
    return laps;
}

/// Makes one of each two contacts that a seam has split. `laps` has each frame's.
void join_split_contacts(const std::vector<int>& laps, std::vector<Contact>& list) {
    std::ranges::stable_sort(list, {}, [](const Contact& contact) { return contact.frames.first; });
    std::vector<Contact> joined;
    for (Contact& next : list) {
        const int first = next.frames.first;
        const auto leads_to_it = [&](const Contact& c) {
            return c.frames.last + 1 == first && c.part == next.part && c.on == next.on &&
                   c.is_footstep() == next.is_footstep() && c.touches.empty() == next.touches.empty();
        };
        const bool at_seam = first > 0 && laps[first] != laps[first - 1];
        const auto before = at_seam ? std::find_if(joined.rbegin(), joined.rend(), leads_to_it) : joined.rend();
        if (before == joined.rend()) {
            joined.push_back(std::move(next));
            continue;
        }
        before->frames.last = next.frames.last;
        before->slides_out = next.slides_out;
        before->phases.insert(before->phases.end(), next.phases.begin(), next.phases.end());
        before->touches.insert(before->touches.end(), next.touches.begin(), next.touches.end());
    }
    list = std::move(joined);
}

/// What a steady walk round the same circle, or along the same line, has done after `share` of a lap.
Affine share_of_lap(const Affine& lap, double share) {
    const double yaw = heading_of(lap.basis * kForward);
    if (yaw == 0) return {Mat3(1), lap.position * share};
    const Vec3 half = flattened(lap.position) / 2.0;
    const Vec3 centre = half + glm::cross(kUp, half) / std::tan(yaw / 2);
    return level_motion(yaw * share, centre, centre + kUp * (lap.position.y * share));
}

/// A heel that is keyed to strike may skid before it comes to rest. It has landed from when it is on the ground and
/// goes back under the body, as it does in the contact.
int touchdown(const Gait& gait, const FootMotion& foot, const Footfall& contact, int earliest) {
    const auto from_hip = [&](int i) { return flattened(foot.poses[i].ankle - foot.poses[i].hip); };
    const auto height = [&](int i) { return lowest_height(foot.shape, foot.poses[i]); };
    const Vec3 back = from_hip(contact.last) - from_hip(contact.first);
    const double ground = height(contact.first) + FootfallRules().touching * gait.scale;
    int first = contact.first;
    while (first > earliest && height(first - 1) < ground && glm::dot(from_hip(first) - from_hip(first - 1), back) > 0)
        --first;
    return first;
}

}  // namespace

std::vector<int> bodies_of(const Character& character, const Clip& clip) {
    std::vector<int> bodies = other_bodies(character);
    if (const int body = moving_body(character, clip); body != kNoJoint) bodies.push_back(body);
    return bodies;
}

std::vector<int> find_travellers(const Skeleton& skeleton, const Clip& clip, Run frames, int body,
                                 const std::vector<int>& bodies) {
    Pose start(skeleton, clip);
    Pose end(skeleton, clip);
    start.seek(frames.first);
    end.seek(frames.last);
    const auto own_travel = [&](int j) {
        return flattened(start.world(skeleton[j].parent).basis *
                         (end.local(j).translation - start.local(j).translation));
    };
    int carrier = body;
    for (int j = body; j != kNoJoint; j = skeleton[j].parent) {
        if (glm::length(own_travel(j)) > glm::length(own_travel(carrier)) ||
            (j != body && angle_between(start.local(j).rotation, end.local(j).rotation) > kMeantTurn))
            carrier = j;
    }
    std::vector<int> travellers{carrier};
    for (int j = 0; j < skeleton.size(); ++j) {
        const auto is_related = [&](int other) {
            return other == j || is_ancestor(skeleton, other, j) || is_ancestor(skeleton, j, other);
        };
        if (clip.tracks[j].translation.values.size() < 2 ||
            std::any_of(travellers.begin(), travellers.end(), is_related) ||
            std::any_of(bodies.begin(), bodies.end(), is_related))
            continue;
        if (glm::distance(own_travel(j), own_travel(carrier)) < glm::length(own_travel(j))) travellers.push_back(j);
    }
    return travellers;
}

Clip play_cycle(const Character& character, const Clip& cycle, double from, double duration, double fps) {
    // A frame that falls on a seam shows the end of the lap before it.
    const auto lap_at = [&](double time) {
        return std::max(static_cast<int>(std::floor((from + time - 1e-3 / fps) / cycle.duration)), 0);
    };
    Clip clip =
        resample(cycle, fps, duration, [&](double time) { return from + time - lap_at(time) * cycle.duration; });
    clip.contacts.floor.velocity = cycle.contacts.floor.velocity;
    std::vector<int> frame_laps(clip.frames);
    for (int f = 0; f < clip.frames; ++f) frame_laps[f] = lap_at(clip.time(f));
    const std::vector<Lap> laps = read_laps(character, cycle);
    for (const Lap& lap : laps) {
        std::vector<Affine> after(1);
        while (std::ssize(after) <= frame_laps.back()) after.push_back(lap.motion * after.back());
        move_joints(character.skeleton, clip, {lap.joint}, [&](int f) { return after[frame_laps[f]]; });
    }
    // Each lap of a climb stands higher above a level floor.
    constexpr double kLeastClimbLegs = 0.01;
    const double climb = laps.empty() ? 0 : laps[0].motion.position.y / character.leg_length;
    if (std::abs(climb) > kLeastClimbLegs && clip.contacts.floor.plane.normal == kUp) {
        for (Contact& contact : clip.contacts.list)
            contact.height_legs += contact.on ? 0 : climb * frame_laps[contact.frames.first];
    }
    join_split_contacts(frame_laps, clip.contacts.list);
    return clip;
}

Clip start_cycle_at(const Character& character, const Clip& cycle, int frame) {
    Clip clip = play_cycle(character, cycle, cycle.time(frame), cycle.duration, cycle.fps);
    const std::vector<Lap> laps = read_laps(character, cycle);
    if (laps.empty()) return clip;
    Affine back = inverse(share_of_lap(laps[0].motion, cycle.time(frame) / cycle.duration));
    // A root does not sway, so it can go back exactly.
    if (const int root = character.rig.root; laps[0].joint == root) {
        Pose was(character.skeleton, cycle);
        Pose is(character.skeleton, clip);
        back = level_motion(yaw_of(was.rotation(root) * glm::conjugate(is.rotation(root))), is.position(root),
                            was.position(root));
    }
    for (const Lap& lap : laps) move_joints(character.skeleton, clip, {lap.joint}, [&](int /*frame*/) { return back; });
    move_floor(clip.contacts.floor, back);
    return clip;
}

std::vector<int> find_landings(const Character& character, const BakedClip& baked, int side) {
    constexpr double kFullSwing = 0.6;  // Of the longest. After a shorter one the foot has only skipped or slipped.
    if (!character.rig.has_legs()) return {};
    const Gait gait = read_gait(character, baked.clip, baked.timeline);
    const std::vector<Footfall>& contacts = gait.feet.at(side).contacts;
    std::vector<Run> swings;
    int longest = 0;
    for (std::size_t k = 1; k < contacts.size(); ++k) {
        const int lands = touchdown(gait, gait.feet[side], contacts[k], contacts[k - 1].last + 1);
        if (lands < gait.own.first || lands >= gait.own.last) continue;
        swings.push_back({contacts[k - 1].last, lands});
        longest = std::max(longest, swings.back().length());
    }
    std::vector<int> frames;
    for (const Run& swing : swings) {
        if (swing.length() >= kFullSwing * longest) frames.push_back(swing.last - gait.own.first + gait.first_frame);
    }
    return frames;
}

}  // namespace rigbake
