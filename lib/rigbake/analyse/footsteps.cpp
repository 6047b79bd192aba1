#include "rigbake/analyse/footsteps.hpp"

#include "rigbake/analyse/footfalls.hpp"
#include "rigbake/anim/pose.hpp"
#include "rigbake/body/chain.hpp"

namespace rigbake {

void store_footsteps(const Gait& gait, double leg_length, Clip& clip) {
    store_footsteps(gait, read_phases(gait), leg_length, clip);
}

void store_footsteps(const Gait& gait, const std::vector<std::vector<Phase>>& phases, double leg_length, Clip& clip) {
    Contacts& contacts = clip.contacts;
    std::erase_if(contacts.list, [](const Contact& contact) { return contact.is_footstep(); });
    contacts.has_footsteps = true;
    contacts.floor = {{gait.origin, gait.tilt * kUp}, gait.ground_velocity, {}, contacts.floor.terrain};
    if (!gait.drift.empty()) {
        contacts.floor.drift.assign(gait.first_frame, 0);
        contacts.floor.drift.insert(contacts.floor.drift.end(), gait.drift.begin(), gait.drift.end());
    }
    const int to_frame = gait.first_frame - gait.own.first;
    for (std::size_t k = 0; k < gait.feet.size(); ++k) {
        const FootMotion& foot = gait.feet[k];
        for (const Footfall& footfall : foot.contacts) {
            const Run shown{std::max(footfall.first, gait.own.first), std::min(footfall.last, gait.own.last)};
            if (shown.length() < 1) continue;
            contacts.list.push_back({foot.part,
                                     std::nullopt,
                                     {shown.first + to_frame, shown.last + to_frame},
                                     footfall.height / leg_length,
                                     {phases[k].begin() + shown.first, phases[k].begin() + shown.last + 1},
                                     {},
                                     footfall.slides_in,
                                     footfall.slides_out});
        }
    }
}

void find_footsteps(const Character& character, Clip& clip, const Timeline& timeline, const GaitHints& hints) {
    if (clip.contacts.has_footsteps || !character.rig.has_legs()) return;
    store_footsteps(read_gait(character, clip, timeline, hints), character.leg_length, clip);
}

Contacts carry_contacts(Contacts contacts, const Affine& to_target) {
    Floor& floor = contacts.floor;
    if (floor.plane.normal != kUp)
        floor.plane.normal = glm::normalize(glm::transpose(inverse(to_target).basis) * floor.plane.normal);
    floor.plane.point = to_target * floor.plane.point;
    floor.velocity = to_target.basis * floor.velocity;
    for (float& height : floor.drift) height *= static_cast<float>(to_target.basis[1].y);
    return contacts;
}

void fit_floor_speed(const Character& character, int first_frame, Clip& clip) {
    Vec3& velocity = clip.contacts.floor.velocity;
    if (velocity == Vec3(0)) return;
    const Gait gait = read_gait(character, clip, {first_frame});
    const double gain = glm::dot(gait.tilt * mean_creep_velocity(gait), velocity) / glm::dot(velocity, velocity);
    velocity *= std::max(1 + gain, 0.0);
}

Footsteps list_footsteps(const Character& character, const Clip& clip) {
    Footsteps result{clip.contacts.floor.plane, clip.contacts.floor.velocity, {}};
    Pose pose(character.skeleton, clip);
    for (const Chain& leg : legs_of(character)) {
        // A foot with no toes joint has its ball where its shape says.
        std::optional<FootMotion> toeless;
        for (const Contact& contact : clip.contacts.list) {
            if (!contact.is_footstep() || contact.part != leg.end || contact.frames.length() < 2) continue;
            pose.seek(contact.frames.first);
            Vec3 ball = pose.position(leg.toes);
            if (leg.toes == kNoJoint) {
                if (!toeless) toeless = read_foot(character, clip, leg, {0, clip.frames - 1});
                ball = toeless->poses[contact.frames.first].ball;
            }
            Footstep step{leg.end.side, contact.frames, {}, ball, leg.end.kind == PartKind::hand};
            for (int f = contact.frames.first; f < contact.frames.last; ++f) {
                const Phase phase = contact.phases[f - contact.frames.first];
                if (step.phases.empty() || step.phases.back().phase != phase) step.phases.push_back({phase, {f, 0}});
                step.phases.back().frames.last = f + 1;
            }
            result.steps.push_back(std::move(step));
        }
    }
    std::stable_sort(result.steps.begin(), result.steps.end(),
                     [](const Footstep& a, const Footstep& b) { return a.frames.first < b.frames.first; });
    return result;
}

}  // namespace rigbake
