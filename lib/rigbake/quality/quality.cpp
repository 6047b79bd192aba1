#include "rigbake/quality/quality.hpp"

#include "rigbake/body/shape/shape.hpp"
#include "rigbake/quality/faults.hpp"

namespace rigbake {
namespace {

/// All that is read from world poses, which are computed once. Returns the worst knee or elbow.
WorstPlace measure_poses(MeasuredClip& measured) {
    using enum Fault;
    const Character& character = measured.character;
    const Clip& clip = measured.clip;
    const QualityHints& hints = measured.hints;
    const SkinParts parts{
        hints.keeps_heights || hints.wants({slide, drag, hand_slide, penetration, floating, root_lift, cloth}),
        hints.wants({inside}), hints.wants({tear})};
    const bool compares = hints.source != nullptr && !hints.source->poses.empty() && !clip.source_time.values.empty();
    if (!parts.heights && !compares && !hints.wants({inside, tear, jump, shake, stretch, range, root_spin})) return {};
    std::optional<Gait> gait;
    const GaitHints slope{.ground_normal = hints.ground && !hints.ground_m ? hints.ground->plane.normal : kUp};
    if (character.rig.has_legs() && parts.heights) gait = read_gait(character, clip, measured.timeline, slope);
    measured.quality.ground = ground_to_judge_on(measured, gait);
    const int first = measured.timeline.first;
    JointPaths paths(
        character, clip,
        {hints.wants({stretch}), hints.wants({range}), hints.wants({root_lift, root_spin}), compares, first});
    SkinMotion skin = read_skin_motion(character, measured.seams, clip, measured.quality.ground, first, parts,
                                       [&](const PoseBlock& block) { paths.add(block); });
    measure_body(measured, gait, std::move(skin), paths);
    measure_paths(measured, paths);
    if (!paths.lines.empty()) measured.quality.changes = measure_changes(measured, paths.lines);
    return paths.overbent;
}

}  // namespace

Quality measure_quality(const Character& character, const SkinSeams& seams, const Clip& clip,
                        const QualityHints& hints) {
    if (const std::optional<NonFinite> bad = first_non_finite(clip)) {
        const std::string place = bad->joint != kNoJoint ? joint_label(character.skeleton, bad->joint) : bad->curve;
        return {{{Fault::non_finite, 1, place, clip.time(bad->frame)}}};
    }
    MeasuredClip measured{character,
                          seams,
                          clip,
                          hints,
                          read_timeline(character, clip),
                          body_size(character),
                          shape_of(character).from_skin,
                          {}};
    MeasuredClip keys = measured;
    WorstPlace overbent;
    WorstPlace overturned;
    parallel_for(hints.spare_threads, 2, [&](std::size_t task) {
        if (task == 0) {
            overbent = measure_poses(measured);
            return;
        }
        measure_keys(keys);
        if (hints.wants({Fault::range})) overturned = find_overturned(keys);
        if (hints.wants({Fault::twist_flip})) keys.add(Fault::twist_flip, find_twist_flip(keys), 1 / kDegree);
    });
    if (overbent.joint != kNoJoint) overturned.consider(overbent.size, overbent.joint, overbent.frame);
    measured.add(Fault::range, overturned, 1 / kDegree);
    std::vector<Figure>& figures = measured.quality.figures;
    figures.insert(figures.end(), keys.quality.figures.begin(), keys.quality.figures.end());
    std::sort(figures.begin(), figures.end(), [](const Figure& a, const Figure& b) { return a.fault < b.fault; });
    measured.quality.loop_word = keys.quality.loop_word;
    return std::move(measured.quality);
}

Quality measure_quality(const Character& character, const Clip& clip, const QualityHints& hints) {
    return measure_quality(character, find_seams(character), clip, hints);
}

}  // namespace rigbake
