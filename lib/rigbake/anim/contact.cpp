#include "rigbake/anim/contact.hpp"

namespace rigbake {
namespace {

/// The part of `contact` that a new clip shows on `frames`.
Contact shown_part(const Contact& contact, const std::vector<double>& positions, Run frames) {
    Contact part{contact.part, contact.on, frames, contact.height_legs, {}, {}, contact.slides_in, contact.slides_out};
    const int last = contact.frames.length() - 1;
    for (int f = frames.first; f <= frames.last; ++f) {
        const double position = std::clamp<double>(positions[f] - contact.frames.first, 0, last);
        const int before = static_cast<int>(position);
        if (!contact.phases.empty()) part.phases.push_back(contact.phases[before]);
        if (contact.touches.empty()) continue;
        part.touches.push_back(
            blend(contact.touches[before], contact.touches[std::min(before + 1, last)], position - before));
    }
    return part;
}

Contacts without_frames(const Contacts& contacts) {
    // A terrain that goes by is placed for time zero, which new frames need not share.
    const Floor& floor = contacts.floor;
    return {contacts.has_footsteps,
            contacts.has_body,
            {floor.plane, floor.velocity, {}, floor.velocity == Vec3(0) ? floor.terrain : nullptr},
            contacts.roll_share,
            {}};
}

}  // namespace

Contacts resample_contacts(const Contacts& contacts, const std::vector<double>& positions, double speed) {
    // A frame that falls just outside a contact still shows the part at rest.
    constexpr double kSlackFrames = 0.25;
    Contacts result = without_frames(contacts);
    result.floor.velocity *= speed;
    for (std::size_t f = 0; f < positions.size() && !contacts.floor.drift.empty(); ++f)
        result.floor.drift.push_back(contacts.floor.drift[std::lround(positions[f])]);
    const bool rising = std::is_sorted(positions.begin(), positions.end());
    for (const Contact& contact : contacts.list) {
        const double from = contact.frames.first - kSlackFrames;
        const double to = contact.frames.last + kSlackFrames;
        const auto first = rising ? std::lower_bound(positions.begin(), positions.end(), from) : positions.begin();
        const auto end = rising ? std::upper_bound(first, positions.end(), to) : positions.end();
        const Run range{static_cast<int>(first - positions.begin()), static_cast<int>(end - positions.begin()) - 1};
        for (const Run& frames : find_runs(range, [&](int f) { return positions[f] >= from && positions[f] <= to; }))
            result.list.push_back(shown_part(contact, positions, frames));
    }
    return result;
}

Contacts slice_contacts(const Contacts& contacts, Run frames) {
    Contacts result = without_frames(contacts);
    const auto cut = []<class T>(const std::vector<T>& values, int first, int count) {
        return values.empty() ? values : std::vector<T>(values.begin() + first, values.begin() + first + count);
    };
    result.floor.drift = cut(contacts.floor.drift, frames.first, frames.length());
    for (const Contact& contact : contacts.list) {
        const Run kept{std::max(contact.frames.first, frames.first), std::min(contact.frames.last, frames.last)};
        if (kept.length() < 1) continue;
        const int skipped = kept.first - contact.frames.first;
        result.list.push_back({contact.part,
                               contact.on,
                               {kept.first - frames.first, kept.last - frames.first},
                               contact.height_legs,
                               cut(contact.phases, skipped, kept.length()),
                               cut(contact.touches, skipped, kept.length()),
                               contact.slides_in,
                               contact.slides_out});
    }
    return result;
}

void swap_sides(Contacts& contacts) {
    const auto swap = [](Part& part) { part.side = part.side == kNoSide ? kNoSide : 1 - part.side; };
    for (Contact& contact : contacts.list) {
        swap(contact.part);
        if (contact.on) swap(*contact.on);
        for (Touch& touch : contact.touches) touch = mirrored(touch);
    }
}

void move_floor(Floor& floor, const Affine& motion) {
    floor.plane = {motion * floor.plane.point, motion.basis * floor.plane.normal};
    floor.velocity = motion.basis * floor.velocity;
    floor.terrain = nullptr;
}

}  // namespace rigbake
