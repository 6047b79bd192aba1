#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "rigbake/anim/contact.hpp"
#include "rigbake/anim/skeleton.hpp"

namespace rigbake {

/// One property over a clip: no values (the rest pose holds), one (constant) or one a frame.
template <class T>
struct Channel {
    std::vector<T> values;
    bool stepped = false;  ///< Holds each value until the next frame instead of blending.

    [[nodiscard]] T at(int frame) const { return values[values.size() == 1 ? 0 : frame]; }
};

struct Track {
    Channel<Vec3f> translation;
    Channel<Quatf> rotation;
    Channel<Vec3f> scale;

    [[nodiscard]] bool empty() const {
        return translation.values.empty() && rotation.values.empty() && scale.values.empty();
    }
    [[nodiscard]] bool varies() const {
        return translation.values.size() > 1 || rotation.values.size() > 1 || scale.values.size() > 1;
    }
};

/// Animated numbers that are not a node's transform.
struct Curve {
    /// For morph weights (0 to 1), the joint whose mesh they shape, with one component a morph target.
    int morph_joint = kNoJoint;
    std::string name;    ///< For messages.
    std::string target;  ///< Otherwise: what it drives, in terms that only the file's own format understands.
    std::vector<Channel<float>> components;
};

/// Motion sampled at a uniform rate. When the duration is no whole number of frames, the last step is shorter.
struct Clip {
    std::string name;
    double start = 0;     ///< Seconds: the first frame's time in the file. All other times count from here.
    double duration = 0;  ///< Seconds.
    double fps = 30;
    int frames = 1;
    int origin = -1;            ///< The animation or take of the source file that this came from.
    std::vector<Track> tracks;  ///< One a joint.
    std::vector<Curve> curves;
    Contacts contacts;  ///< Never written to a file. `slice` and `resample` carry them.
    /// Carried likewise: the seconds of a bake's source that each frame shows. No values outside a bake.
    Channel<float> source_time;

    [[nodiscard]] double time(int frame) const { return frame == frames - 1 ? duration : frame / fps; }
    /// A time as a frame number with a fraction, held inside the clip.
    [[nodiscard]] double frame_at(double seconds) const;
};

/// A clip with no motion yet. Throws a FileError when it would pass the limit on frames.
[[nodiscard]] Clip make_clip(std::string name, double duration, double fps, int joints);

[[nodiscard]] RIGBAKE_ALWAYS_INLINE Transform local_at(const Skeleton& skeleton, const Clip& clip, int joint,
                                                       int frame) {
    const Track& track = clip.tracks[joint];
    const Transform& rest = skeleton[joint].rest;
    return {track.translation.values.empty() ? rest.translation : Vec3(track.translation.at(frame)),
            track.rotation.values.empty() ? rest.rotation : renormalised(Quat(track.rotation.at(frame))),
            track.scale.values.empty() ? rest.scale : Vec3(track.scale.at(frame))};
}

/// The local transform at any time, blended between frames.
[[nodiscard]] Transform local_at_time(const Skeleton& skeleton, const Clip& clip, int joint, double seconds);

/// Whether `varies(track)` holds of the joint's track, or of that of any joint above it.
template <class Varies>
[[nodiscard]] bool varies_from_above(const Skeleton& skeleton, const Clip& clip, int joint, Varies varies) {
    while (joint != kNoJoint && !std::invoke(varies, clip.tracks[joint])) joint = skeleton[joint].parent;
    return joint != kNoJoint;
}

/// Each sets one frame, first giving the channel a value for every frame if it has fewer.
void set_translation(const Skeleton& skeleton, Clip& clip, int joint, int frame, const Vec3& value);
void set_rotation(const Skeleton& skeleton, Clip& clip, int joint, int frame, const Quat& value);
void set_scale(const Skeleton& skeleton, Clip& clip, int joint, int frame, const Vec3& value);

/// `count` frames from `first` on, as a clip of their own with the same start time.
[[nodiscard]] Clip slice(const Clip& clip, int first, int count);

/// The same motion at another rate.
[[nodiscard]] Clip resample(const Clip& clip, double fps);

/// A clip of `duration` that shows, at each of its times, this one at `source_time(time)`.
[[nodiscard]] Clip resample(const Clip& clip, double fps, double duration,
                            const std::function<double(double)>& source_time);

/// Makes quaternion signs continuous, and reduces each constant channel to one value.
void tidy_channels(Clip& clip);

struct NonFinite {
    int joint = kNoJoint;
    std::string curve;  ///< If it is no joint's.
    int frame = 0;
};

/// Where a NaN or an infinity is first found.
[[nodiscard]] std::optional<NonFinite> first_non_finite(const Clip& clip);

/// The same for a message; empty when all is finite.
[[nodiscard]] std::string find_non_finite(const Skeleton& skeleton, const Clip& clip);

}  // namespace rigbake
