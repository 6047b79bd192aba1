#include "rigbake/quality/quality.hpp"

#include "rigbake/body/shape/shape.hpp"
#include "rigbake/quality/faults.hpp"

namespace rigbake {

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
    using enum Fault;
    MeasuredClip joints = measured;
    parallel_for(hints.spare_threads, 2, [&](std::size_t task) {
        if (task == 1) {
            measure_joints(joints);
        } else if (hints.keeps_heights || hints.wants({slide, drag, hand_slide, penetration, floating, inside, tear})) {
            measure_body(measured);
        }
    });
    std::ranges::move(joints.quality.figures, std::back_inserter(measured.quality.figures));
    return std::move(measured.quality);
}

Quality measure_quality(const Character& character, const Clip& clip, const QualityHints& hints) {
    return measure_quality(character, find_seams(character), clip, hints);
}

}  // namespace rigbake
