#pragma once

#include "rigbake/analyse/timeline.hpp"
#include "rigbake/quality/quality.hpp"

namespace rigbake {

/// A clip while it is measured.
struct MeasuredClip {
    const Character& character;
    const SkinSeams& seams;
    const Clip& clip;
    const QualityHints& hints;
    Timeline timeline;
    double size = 1;  ///< `body_size`.
    bool has_skin = false;
    Quality quality;

    /// Nothing is added for a place with no joint.
    void add(Fault fault, const WorstPlace& worst, double factor = 1) {
        if (worst.joint != kNoJoint)
            quality.figures.push_back(
                {fault, worst.size * factor, joint_label(character.skeleton, worst.joint), clip.time(worst.frame)});
    }
};

/// What the skin does against the ground and itself: slide, drag, hand slide, penetration, floating, inside and tear.
void measure_body(MeasuredClip& measured);

/// What the joints do from frame to frame: pop, jitter, jump, shake, scale pop, seam and stretch.
void measure_joints(MeasuredClip& measured);

}  // namespace rigbake
