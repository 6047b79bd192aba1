#include "rigbake/layers/context.hpp"

namespace rigbake {

void reread_motion(const Character& character, BakedClip& baked) {
    baked.timeline = read_timeline(character, baked.clip);
    baked.aim.reset();
    if (baked.footsteps) baked.footsteps = list_footsteps(character, baked.clip);
}

void count_own_time(Clip& clip) {
    std::vector<float>& times = clip.source_time.values;
    times.resize(clip.frames);
    for (int f = 0; f < clip.frames; ++f) times[f] = static_cast<float>(clip.time(f));
}

void report_miss(const MissedGoal& miss, std::string_view mend, LayerContext& /*context*/, BakedClip& baked) {
    MissedGoal& kept = baked.misses.emplace_back(miss);
    kept.mend = mend;
    const Clip& clip = baked.clip;
    if (!clip.source_time.values.empty())
        kept.source_time = clip.source_time.at(static_cast<int>(std::lround(clip.frame_at(miss.time))));
}

void report_misses(const std::vector<Miss>& misses, const char* layer, std::string_view mend, LayerContext& context,
                   BakedClip& baked) {
    // For a standard leg. A limb that eases into full extension falls short by less than this.
    constexpr double kVisibleM = 0.01;
    for (const Miss& miss : misses) {
        if (miss.size <= kVisibleM * context.character.scale()) continue;
        report_miss({layer, joint_label(context.character.skeleton, miss.joint), miss.size * 1000, "mm",
                     baked.clip.time(miss.frame), miss.cause},
                    mend, context, baked);
    }
}

}  // namespace rigbake
