#pragma once

#include "rigbake/layers/aim/aim.hpp"

namespace rigbake {

/// The target over a run of frames. It is sampled at the frames and also around each of its keys, so that the springs
/// see a corner or a step when it happens, whatever the frame rate.
struct TargetPath {
    Run frames;
    bool loops = false;  ///< The clip and the target both end as they begin.

    std::vector<double> sample_times;
    std::vector<double> yaws;  ///< From the character's forward, not yet clamped.
    std::vector<double> pitches;

    // One for each frame of the run.
    std::vector<int> samples;
    std::vector<double> times;
    std::vector<Quat> facings;  ///< From the character's own axes to the world.
    std::vector<Vec3> points;   ///< World. For yaw and pitch: too far away for the eye's place to matter.
};

/// The widest angle between where a joint points and its target, over the frames with full weight.
struct AimMiss {
    int joint = kNoJoint;
    double angle = 0;
    double time = 0;

    void add(double other_angle, double other_time) {
        if (other_angle > angle) *this = {joint, other_angle, other_time};
    }
};

/// A line that a joint carries. Metres, in the joint's own axes.
struct Sight {
    int joint = kNoJoint;
    Vec3 direction = kForward;
    Vec3 origin{0};
};

[[nodiscard]] AimMiss miss_of_sight(const Sight& sight, const Skeleton& skeleton, const Clip& clip,
                                    const TargetPath& path, const std::vector<double>& weights);

/// Reports a miss that is wide enough to see as a missed goal.
void report_aim_miss(const AimMiss& miss, const char* layer, std::string_view mend, LayerContext& context,
                     BakedClip& baked);

/// Throws a UsageError when the target names a node or clip that is not there.
void check_target(const AimTarget& target, LayerContext& context);

/// `eye` is the joint that pitch is seen from.
[[nodiscard]] TargetPath trace_target(const Aim& settings, LayerContext& context, const BakedClip& baked,
                                      const std::vector<Stance>& stances, Run frames, int eye);

}  // namespace rigbake
