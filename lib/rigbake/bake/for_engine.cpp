#include "rigbake/bake/for_engine.hpp"

#include <numeric>

#include "rigbake/bake/jobs.hpp"
#include "rigbake/bake/names.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/config/engine.hpp"

namespace rigbake {
namespace {

double standard_rate(double fps) {
    constexpr double kSameRate = 1e-6;
    for (const double ntsc : {24 / 1.001, 30 / 1.001, 48 / 1.001, 60 / 1.001, 120 / 1.001}) {
        if (std::abs(fps - ntsc) < kSameRate * fps) return ntsc;
    }
    if (std::abs(fps - std::round(fps)) < kSameRate * fps) return std::round(fps);
    // The next rate up that editors offer, so that no motion is lost.
    for (const double usual : {24, 30, 60, 120}) {
        if (fps < usual) return usual;
    }
    return std::ceil(fps);
}

/// Whether a word of the name, such as the second of "fastRun" or "Fast_Running", is for a motion that goes on.
bool names_lasting_motion(const std::string& name) {
    constexpr std::array kStarts{"idle", "walk",   "jog",    "run",   "sprint", "strafe", "strafing",
                                 "trot", "gallop", "canter", "crawl", "sneak",  "swim"};
    const std::string lower = lower_case(name);
    const auto is_letter = [&](std::size_t i) { return lower[i] >= 'a' && lower[i] <= 'z'; };
    for (std::size_t i = 0; i < name.size(); ++i) {
        const bool starts_word = i == 0 || !is_letter(i - 1) || (name[i] != lower[i] && name[i - 1] == lower[i - 1]);
        const std::string_view rest = std::string_view(lower).substr(i);
        if (starts_word && std::ranges::any_of(kStarts, [&](const char* start) { return rest.starts_with(start); }))
            return true;
    }
    return false;
}

/// A punch ends in the pose that it starts from too, but sets off from rest. A cycle moves through its seam, unless its
/// keys ease in and out there, as a hand-keyed run's may.
bool is_meant_to_loop(const BakedClip& baked) {
    constexpr double kLeastSeamSpeed = 0.4;  // As a share of the clip's mean.
    const Clip& clip = baked.clip;
    const Timeline& timeline = baked.timeline;
    if (timeline.first > 0 || clip.frames < 3) return false;
    if (names_lasting_motion(clip.name)) return timeline.cycle || timeline.rough_cycle;
    if (!timeline.cycle) return false;
    std::vector<double> steps(clip.frames - 1, 0);
    for (const Track& track : clip.tracks) {
        const std::vector<Quatf>& q = track.rotation.values;
        for (std::size_t f = 0; f + 1 < q.size(); ++f) steps[f] += glm::length(q[f + 1] - q[f]);
    }
    const double mean = std::accumulate(steps.begin(), steps.end(), 0.0) / static_cast<double>(steps.size());
    return std::min(steps.front(), steps.back()) > kLeastSeamSpeed * mean;
}

}  // namespace

void add_root_to_name(const OutputSettings& output, const SourceSettings& settings, Subject& subject, Notes& notes) {
    const Rig& rig = subject.character.rig;
    if (!output.root_name || rig.root != kNoJoint || rig.hips == kNoJoint) return;
    if (subject.asset.skeleton[rig.hips].parent != kNoJoint) return;
    RootMotion wants_root;
    wants_root.joint_name = *output.root_name;
    add_root_if_needed(subject, settings, {{wants_root, {}, "output.root_name"}}, notes);
}

void fit_to_whole_frames(const Character& character, std::optional<double> fps, BakedClip& baked) {
    constexpr double kOnFrame = 0.02;  // Of a frame: key times are stored rounded.
    Clip& clip = baked.clip;
    const double rate = fps.value_or(standard_rate(clip.fps));
    const double exact = clip.duration * rate;
    const bool stretches = baked.timeline.cycle && std::abs(exact - std::round(exact)) > kOnFrame;
    const double steps =
        clip.frames < 2 ? 0 : std::max(stretches ? std::round(exact) : std::ceil(exact - kOnFrame), 1.0);
    if (stretches || std::abs(rate - clip.fps) * clip.duration > kOnFrame || steps + 1 != clip.frames) {
        const double speed = stretches ? exact / steps : 1;
        // A calibration pose stays one frame, and is not blended into the motion.
        const double motion_start = clip.time(baked.timeline.first);
        clip = resample(clip, rate, steps / rate,
                        [&](double time) { return time > 0 ? std::max(time * speed, motion_start) : 0; });
        std::optional<AimResult> aim = std::move(baked.aim);
        if (aim)
            aim->targets.resize(aim->targets.empty() ? 0 : clip.frames - baked.timeline.first,
                                aim->targets.empty() ? Vec3f(0) : Vec3f(aim->targets.back()));
        reread_motion(character, baked);
        baked.aim = std::move(aim);
    }
    clip.fps = rate;
    clip.duration = steps / rate;
    clip.start = std::max(std::round(clip.start * rate), 0.0) / rate;
}

void name_for_engine(const Config& config, const Path& input, const std::vector<std::string>& takes,
                     std::vector<BakedClip>& clips) {
    const OutputSettings& output = config.output;
    for (BakedClip& baked : clips) {
        std::string& name = baked.clip.name;
        // A layer's new clip, such as "Take 001_mirrored", keeps what the layer added.
        const std::string take = takes.empty() ? "" : takes[std::max(baked.source_clip, 0)];
        if (const std::size_t at = name.find(take);
            baked.origins.empty() && at != std::string::npos && (!take.empty() || takes.size() == 1 || name.empty()))
            name.replace(at, take.size(), plain_clip_name({file_field(config, input), take, "", takes.size() == 1}));
        name = engine_safe_name(output.engine, name);
    }
}

std::vector<bool> loops_to_mark(const OutputSettings& output, const std::vector<std::string>& takes,
                                const std::vector<BakedClip>& clips) {
    std::vector<bool> loops(clips.size(), false);
    if (output.engine != Engine::godot || output.given_keys.contains("clip_name")) return loops;
    // Where an animator has marked the loops, the clips that are not marked are not loops.
    const bool has_marks = std::any_of(takes.begin(), takes.end(), is_loop_name);
    for (std::size_t i = 0; i < clips.size(); ++i) {
        const BakedClip& baked = clips[i];
        const bool was_marked = baked.origins.empty() && is_loop_name(takes.at(std::max(baked.source_clip, 0)));
        loops[i] = is_loop_name(baked.clip.name) ||
                   (was_marked ? baked.timeline.cycle.has_value() : !has_marks && is_meant_to_loop(baked));
    }
    return loops;
}

}  // namespace rigbake
