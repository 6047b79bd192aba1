#include "rigbake/layers/edit/retime.hpp"

#include "rigbake/layers/edit/growth.hpp"

namespace rigbake {

void apply_layer(const Retime& settings, LayerContext& context, BakedClip& baked) {
    const Clip& clip = baked.clip;
    if (clip.frames < 2) return;
    std::vector<double> reached{0};  // The new time of each old frame.
    for (int f = 1; f < clip.frames; ++f) {
        reached.push_back(reached.back() + (clip.time(f) - clip.time(f - 1)) /
                                               value_at(settings.speed, (clip.time(f - 1) + clip.time(f)) / 2));
    }
    const double duration = settings.duration.value_or(reached.back());
    check_growth(Retime::kType, clip, duration * clip.fps, context, "give a shorter duration or a higher speed");
    const auto old_time = [&](double time) {
        // A calibration pose stays one frame, and is not blended into the motion.
        if (time <= 0 && baked.timeline.first > 0) return 0.0;
        time *= reached.back() / duration;
        if (settings.reverse) time = reached.back() + reached[baked.timeline.first] - time;
        const auto after =
            static_cast<int>(std::upper_bound(reached.begin() + 1, reached.end() - 1, time) - reached.begin());
        const double result = blend(clip.time(after - 1), clip.time(after),
                                    (time - reached[after - 1]) / (reached[after] - reached[after - 1]));
        return std::max(result, clip.time(baked.timeline.first));
    };
    const Vec3 floor_velocity = clip.contacts.floor.velocity * (clip.duration / duration);
    baked.clip = resample(clip, clip.fps, duration, old_time);
    // A floor moves only steadily, so under a changing speed the next layer that needs it finds the footsteps again.
    Contacts& contacts = baked.clip.contacts;
    if (settings.speed.keys.size() > 1 && contacts.floor.velocity != Vec3(0)) contacts.has_footsteps = false;
    if (settings.reverse) {
        contacts.floor.velocity = -floor_velocity;
        std::ranges::reverse(contacts.list);
        for (Contact& contact : contacts.list) std::swap(contact.slides_in, contact.slides_out);
    }
    reread_motion(context.character, baked);
}

}  // namespace rigbake
