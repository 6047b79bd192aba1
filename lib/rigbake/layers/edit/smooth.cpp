// Each joint's own channels are filtered. That rounds the corner where a foot lands, so each foot's path in the world
// is filtered too, one contact or swing at a time, and the legs are solved for those paths.

#include "rigbake/layers/edit/smooth.hpp"

#include "rigbake/analyse/footsteps.hpp"
#include "rigbake/analyse/jitter.hpp"
#include "rigbake/layers/edit/joint_mask.hpp"
#include "rigbake/layers/edit/low_pass.hpp"
#include "rigbake/solve/reach.hpp"

namespace rigbake {
namespace {

template <class T, class Stored>
void smooth_channel(const LowPass& filter, int first, Channel<Stored>& channel) {
    if (channel.values.size() < 2 || channel.stepped) return;
    std::vector<T> values(channel.values.begin() + first, channel.values.end());
    low_pass(filter, std::span<T>(values));
    for (std::size_t i = 0; i < values.size(); ++i) channel.values[first + i] = Stored(values[i]);
}

/// A foot's path in the world, laid out as the gait's poses are.
struct FootPath {
    std::vector<Vec3> positions;
    std::vector<Quat> rotations;
};

FootPath lay_out(const std::vector<Goal>& goals, const Gait& gait, const Timeline& timeline) {
    FootPath path;
    const int period = gait.own.length() - 1;
    const Affine on = timeline.rough_cycle.value_or(Affine());
    const Affine back = inverse(on);
    for (int i = 0; i < gait.size(); ++i) {
        const int cycles = i < gait.own.first ? -1 : (i > gait.own.last ? 1 : 0);
        const Affine motion = cycles == 0 ? Affine() : (cycles < 0 ? back : on);
        const Goal& goal = goals[i - gait.own.first - cycles * period];
        path.positions.push_back(motion * goal.position);
        path.rotations.push_back(glm::quat_cast(motion.basis) * goal.rotation);
    }
    return path;
}

/// Filters the contacts, and then the swings between their ends, so that nothing of one leaks into the other.
template <class T>
void smooth_between_contacts(double cutoff, const std::vector<Footfall>& contacts, std::vector<T>& values) {
    const int last = static_cast<int>(values.size()) - 1;
    const auto part = [&](int from, int to) { return std::span<T>(values).subspan(from, to - from + 1); };
    for (const Run& contact : contacts) low_pass({cutoff}, part(contact.first, contact.last));
    for (std::size_t k = 0; k <= contacts.size(); ++k) {
        const bool opens = k == 0;
        const bool closes = k == contacts.size();
        low_pass(
            {cutoff, opens ? FilterEnd::fitted : FilterEnd::pinned, closes ? FilterEnd::fitted : FilterEnd::pinned},
            part(opens ? 0 : contacts[k - 1].last, closes ? last : contacts[k].first));
    }
}

/// Contacts that were found in filtered motion land late. Each starts again where the foot, in `positions`, had come
/// to rest.
void land_earlier(const Gait& gait, const std::vector<Vec3>& positions, double cutoff,
                  std::vector<Footfall>& contacts) {
    constexpr double kAtRestM = 0.005;
    const int most = static_cast<int>(std::ceil(0.5 / cutoff));  // How far the filter smears a corner.
    const auto on_floor = [&](int i) { return positions[i] - gait.ground_velocity * gait.times[i]; };
    for (std::size_t k = 0; k < contacts.size(); ++k) {
        int& first = contacts[k].first;
        const int earliest = std::max(first - most, k == 0 ? 0 : contacts[k - 1].last + 2);
        const Vec3 rest = on_floor(first);
        while (first > earliest && glm::distance(on_floor(first - 1), rest) < kAtRestM * gait.scale) --first;
    }
}

}  // namespace

void check_layer(const Smooth& settings, const std::string& /*place*/, LayerContext& context) {
    static_cast<void>(joint_mask(context.character, settings.joints));
}

void apply_layer(const Smooth& settings, LayerContext& context, BakedClip& baked) {
    constexpr double kHighestCutoff = 0.49;  // Cycles a frame: frames hold nothing above one half.
    const Character& character = context.character;
    const Skeleton& skeleton = character.skeleton;
    Clip& clip = baked.clip;
    const Run frames{baked.timeline.first, clip.frames - 1};
    const double cutoff = settings.cutoff_hz / clip.fps;
    if (cutoff > kHighestCutoff) {
        context.notes.warn(
            "clip \"{}\" at {:g} fps holds nothing above {:g} Hz, so smooth leaves it alone; lower cutoff_hz",
            clip.name, clip.fps, clip.fps / 2);
        return;
    }
    if (frames.length() < 3) return;
    const std::vector<bool> mask =
        settings.joints.empty() ? std::vector(skeleton.joints.size(), true) : joint_mask(character, settings.joints);
    const std::vector<Chain> legs = legs_of(character);
    std::vector<LimbGoals> limbs;
    std::vector<std::size_t> solved;
    for (std::size_t k = 0; k < legs.size(); ++k) {
        if (!mask[legs[k].joints.front()]) continue;
        solved.push_back(k);
        limbs.push_back(animated_goals(skeleton, clip, limb_of(character, clip, legs[k]), frames));
    }

    Gait gait = solved.empty() ? Gait() : read_gait(character, clip, baked.timeline);

    const FilterEnd ends = baked.timeline.cycle ? FilterEnd::repeats : FilterEnd::fitted;
    for (int j = 0; j < skeleton.size(); ++j) {
        if (!mask[j]) continue;
        smooth_channel<Vec3>({cutoff, ends, ends}, frames.first, clip.tracks[j].translation);
        smooth_channel<Quat>({cutoff, ends, ends}, frames.first, clip.tracks[j].rotation);
    }
    if (!solved.empty()) {
        // Jitter hides contacts and the filter blurs them, so they are read from whichever shows more.
        const bool was_carried = std::exchange(clip.contacts.has_footsteps, false);
        Gait filtered = read_gait(character, clip, baked.timeline);
        clip.contacts.has_footsteps = was_carried;
        const bool was_hidden =
            shows_more_contact(filtered, gait) && filtered.size() == gait.size() && !clip.contacts.floor.terrain;
        if (was_hidden) gait = std::move(filtered);
        for (std::size_t n = 0; n < solved.size(); ++n) {
            std::vector<Goal>& goals = limbs[n].goals;
            std::vector<Footfall>& contacts = gait.feet[solved[n]].contacts;
            FootPath path = lay_out(goals, gait, baked.timeline);
            if (was_hidden) land_earlier(gait, path.positions, cutoff, contacts);
            smooth_between_contacts(cutoff, contacts, path.positions);
            smooth_between_contacts(cutoff, contacts, path.rotations);
            for (int i = 0; i < frames.length(); ++i) {
                goals[i].position = path.positions[gait.own.first + i];
                goals[i].rotation = path.rotations[gait.own.first + i];
            }
        }
        if (was_hidden && was_carried) {
            // The floor is still the one that the clip was put on.
            const Floor floor = clip.contacts.floor;
            store_footsteps(gait, character.leg_length, clip);
            clip.contacts.floor.plane = floor.plane;
            clip.contacts.floor.drift = floor.drift;
        }
        for (std::size_t n = 0; n < limbs.size() && gait.has_contacts(); ++n) {
            limbs[n].obeyed = true;
            reach_goals(character, clip, frames, limbs[n]);
            report_misses({miss_of(skeleton, clip, frames, limbs[n])}, Smooth::kType,
                          "raise cutoff_hz, or put foot_roll after it", context, baked);
        }
    }
    reread_motion(character, baked);
}

}  // namespace rigbake
