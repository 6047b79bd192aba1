#pragma once

#include "rigbake/analyse/gait.hpp"
#include "rigbake/quality/joint_paths.hpp"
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

    /// The frames of a thirtieth of a second, over which a quick turn is measured whatever the clip's rate.
    [[nodiscard]] int frames_a_glance() const { return std::max(1, static_cast<int>(std::lround(clip.fps / 30))); }

    [[nodiscard]] Figure figure(Fault fault, const WorstPlace& worst, double factor = 1) const {
        return {fault, worst.size * factor, joint_label(character.skeleton, worst.joint), clip.time(worst.frame)};
    }
    /// Nothing is added for a place with no joint.
    void add(Fault fault, const WorstPlace& worst, double factor = 1) {
        if (worst.joint != kNoJoint) quality.figures.push_back(figure(fault, worst, factor));
    }
};

/// The ground that a clip is judged on. One that was made on a slope is judged on that.
[[nodiscard]] Ground ground_to_judge_on(const MeasuredClip& measured, const std::optional<Gait>& gait);

/// What the skin does against the ground and itself: slide, drag, hand slide, penetration, floating, cloth, inside and
/// tear; and the root's lift.
void measure_body(MeasuredClip& measured, const std::optional<Gait>& gait, SkinMotion skin, const JointPaths& paths);

/// What the joints do in the world: jump, shake, stretch and the root's spin.
void measure_paths(MeasuredClip& measured, const JointPaths& paths);

/// What the joints' own keys do from frame to frame: pop, jitter, scale pop and seam.
void measure_keys(MeasuredClip& measured);

/// The radians by which a joint that is no knee or elbow turns further than a body's can.
[[nodiscard]] WorstPlace find_overturned(const MeasuredClip& measured);

/// The radians by which a twist joint turns further at a glance than the joints that it follows.
[[nodiscard]] WorstPlace find_twist_flip(const MeasuredClip& measured);

/// Lean, limb, knee and snap. The hints must give a source, and the clip its times in that.
[[nodiscard]] std::vector<Figure> measure_changes(const MeasuredClip& measured, const std::vector<BodyLines>& baked);

}  // namespace rigbake
