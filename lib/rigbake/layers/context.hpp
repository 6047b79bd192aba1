#pragma once

#include <functional>

#include "rigbake/analyse/footsteps.hpp"
#include "rigbake/analyse/heading.hpp"
#include "rigbake/base/files.hpp"
#include "rigbake/base/parallel.hpp"
#include "rigbake/base/range.hpp"
#include "rigbake/maths/keyed.hpp"
#include "rigbake/solve/problem.hpp"
#include "rigbake/world/ground.hpp"

namespace rigbake {

struct AimResult {
    /// World points on the first and last frame; absent for a target given as yaw and pitch.
    std::optional<Vec3> first_target;
    std::optional<Vec3> last_target;
    std::vector<Vec3f> targets;  ///< One a frame after any calibration frame; far away for yaw and pitch.
    double worst_miss = 0;       ///< Radians between the face and the target, over the frames with full weight.
    double spine_short = 0;      ///< Radians by which the range of its joints kept the spine from its turn.
};

/// A goal that a layer could not meet, at its worst.
struct MissedGoal {
    std::string layer;  ///< Its type.
    std::string joint;
    double size = 0;
    std::string unit;  ///< "mm" or "degrees".
    double time = 0;   ///< Seconds from the start of the clip, as it was at that layer until the bake settles it.
    Cause cause = Cause::off_target;
    std::string mend;                   ///< What the user can do.
    std::optional<double> source_time;  ///< The same moment, which outlasts cuts and changes of speed.
    std::string limit;                  ///< Names the limit of `check` that it is past, if there is one.
};

struct Asset;
struct ClipRef;
struct Layer;
struct SpringRig;

/// A clip as it was read.
struct ClipOrigin {
    std::optional<Path> file;  ///< Otherwise the input.
    int clip = 0;

    bool operator==(const ClipOrigin&) const = default;
};

/// A clip on its way through the layers, with what they found.
struct BakedClip {
    Clip clip;
    Timeline timeline;
    std::optional<Footsteps> footsteps;
    std::optional<AimResult> aim;
    int source_clip = -1;  ///< The input's clip that it was made from.
    std::vector<MissedGoal> misses;
    std::vector<const Layer*> layers;  ///< Those that it has been through, in order.
    std::vector<ClipOrigin> origins;   ///< What a sequence, which has no one source clip, was made from.
};

/// Brings the timeline and the list of footsteps up to date, after a layer has changed the clip's timing, side or
/// travel.
void reread_motion(const Character& character, BakedClip& baked);

/// Makes the clip its own source, so that its moments can be found again after later layers.
void count_own_time(Clip& clip);

/// Another file's skeleton and clips.
struct Motion {
    std::string file;
    Skeleton skeleton;
    std::vector<Clip> clips;
    // Worked out when first asked for.
    std::function<const Character&()> character;
    std::function<std::shared_ptr<const Terrain>()> terrain;
    const Asset* asset = nullptr;  ///< All that was read, for the bake to retarget from or onto.
};

/// What a layer may use besides the clip that it changes.
struct LayerContext {
    const Character& character;
    const std::vector<Clip>& source_clips;  ///< All of the input's, before any layer.
    std::function<const Motion&(const Path&)> load;
    Notes& notes;
    std::vector<BakedClip> added;  ///< Clips that a layer has made; they join the others after it.
    /// The file that the clips are from, which a refusal of one names. After retargeting it is not the character's.
    std::string input = character.file;
    /// A clip that is not being baked, of the input or of another file, on this character.
    std::function<BakedClip(const ClipRef&, Notes&)> borrow;
    const SpringRig* springs = nullptr;  ///< Those that the character's file declares, if any.
    SpareThreads* spare_threads = nullptr;
};

/// Keeps a missed goal, which the bake reports once later layers have had their turn. `mend` says what the user can do.
void report_miss(const MissedGoal& miss, std::string_view mend, LayerContext& context, BakedClip& baked);

/// The same for each of a solve's misses that is large enough to see.
void report_misses(const std::vector<Miss>& misses, const char* layer, std::string_view mend, LayerContext& context,
                   BakedClip& baked);

}  // namespace rigbake
