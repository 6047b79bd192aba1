#include "rigbake/anim/clip.hpp"

#include "rigbake/base/error.hpp"
#include "rigbake/base/limits.hpp"

namespace rigbake {
namespace {

template <class SomeClip, class Visit>
void for_each_channel(SomeClip& clip, Visit visit) {
    for (auto& track : clip.tracks) {
        visit(track.translation);
        visit(track.rotation);
        visit(track.scale);
    }
    for (auto& curve : clip.curves) {
        for (auto& component : curve.components) visit(component);
    }
}

template <class T>
void set_frame(Channel<T>& channel, const T& rest, int frames, int frame, const T& value) {
    if (std::ssize(channel.values) != frames) {
        const T held = channel.values.empty() ? rest : channel.values[0];
        channel.values.assign(frames, held);
    }
    channel.stepped = false;
    channel.values[frame] = value;
}

template <class T>
T between(const T& a, const T& b, double amount) {
    return a + (b - a) * static_cast<float>(amount);
}
Quatf between(const Quatf& a, const Quatf& b, double amount) {
    return blend(Quat(a), Quat(b), amount);
}

bool is_finite(float value) {
    return std::isfinite(value);
}
bool is_finite(const Vec3f& v) {
    return std::isfinite(v.x + v.y + v.z);
}
bool is_finite(const Quatf& q) {
    return std::isfinite(q.x + q.y + q.z + q.w);
}

template <class T>
bool all_finite(const Channel<T>& channel) {
    return std::all_of(channel.values.begin(), channel.values.end(), [](const T& v) { return is_finite(v); });
}

}  // namespace

double Clip::frame_at(double seconds) const {
    if (frames < 2 || seconds <= 0) return 0;
    if (seconds >= duration) return frames - 1;
    const int before = std::min(static_cast<int>(seconds * fps), frames - 2);
    return before + (seconds - time(before)) / (time(before + 1) - time(before));
}

Clip make_clip(std::string name, double duration, double fps, int joints) {
    // Key times are stored rounded, so a fiftieth of a frame is not another frame.
    const double steps = std::ceil(duration * fps - 0.02);
    const std::size_t most = std::min(limits::kFrames, limits::kPoses / std::max(joints, 1));
    if (!(steps < static_cast<double>(most))) {
        fail("clip \"{}\" lasts {:g} s at {:g} fps, past the limit of {} frames; shorten it or lower --fps", name,
             duration, fps, most);
    }
    Clip clip;
    clip.name = std::move(name);
    clip.frames = std::max(static_cast<int>(steps), 0) + 1;
    clip.duration = clip.frames > 1 ? duration : 0;
    clip.fps = fps;
    clip.tracks.resize(joints);
    return clip;
}

Transform local_at_time(const Skeleton& skeleton, const Clip& clip, int joint, double seconds) {
    const double position = clip.frame_at(seconds);
    const int before = static_cast<int>(position);
    const Transform a = local_at(skeleton, clip, joint, before);
    const Transform b = local_at(skeleton, clip, joint, std::min(before + 1, clip.frames - 1));
    const double u = position - before;
    return {blend(a.translation, b.translation, u), blend(a.rotation, b.rotation, u), blend(a.scale, b.scale, u)};
}

void set_translation(const Skeleton& skeleton, Clip& clip, int joint, int frame, const Vec3& value) {
    set_frame<Vec3f>(clip.tracks[joint].translation, skeleton[joint].rest.translation, clip.frames, frame, value);
}

void set_rotation(const Skeleton& skeleton, Clip& clip, int joint, int frame, const Quat& value) {
    set_frame(clip.tracks[joint].rotation, Quatf(skeleton[joint].rest.rotation), clip.frames, frame, Quatf(value));
}

void set_scale(const Skeleton& skeleton, Clip& clip, int joint, int frame, const Vec3& value) {
    set_frame<Vec3f>(clip.tracks[joint].scale, skeleton[joint].rest.scale, clip.frames, frame, value);
}

Clip slice(const Clip& clip, int first, int count) {
    Clip part = clip;
    part.frames = count;
    part.duration = clip.time(first + count - 1) - clip.time(first);
    for_each_channel(part, [&](auto& channel) {
        if (channel.values.size() < 2) return;
        channel.values.resize(first + count);
        channel.values.erase(channel.values.begin(), channel.values.begin() + first);
    });
    return part;
}

Clip resample(const Clip& clip, double fps) {
    Clip result = clip;
    result.frames = make_clip(clip.name, clip.duration, fps, static_cast<int>(clip.tracks.size())).frames;
    result.fps = fps;
    for_each_channel(result, [&]<class T>(Channel<T>& channel) {
        if (channel.values.size() < 2) return;
        std::vector<T> values;
        for (int frame = 0; frame < result.frames; ++frame) {
            const double position = clip.frame_at(result.time(frame) + 1e-9);
            const int before = static_cast<int>(position);
            const T& next = channel.values[std::min(before + 1, clip.frames - 1)];
            values.push_back(between(channel.values[before], next, channel.stepped ? 0 : position - before));
        }
        channel.values = std::move(values);
    });
    return result;
}

void tidy_channels(Clip& clip) {
    for (Track& track : clip.tracks) {
        std::vector<Quatf>& q = track.rotation.values;
        for (std::size_t i = 1; i < q.size(); ++i) {
            if (glm::dot(q[i - 1], q[i]) < 0) q[i] = -q[i];
        }
    }
    for_each_channel(clip, [](auto& channel) {
        auto& v = channel.values;
        if (v.size() > 1 && std::equal(v.begin() + 1, v.end(), v.begin())) v = std::vector(v.begin(), v.begin() + 1);
    });
}

std::string find_non_finite(const Skeleton& skeleton, const Clip& clip) {
    for (int j = 0; j < skeleton.size(); ++j) {
        const Track& track = clip.tracks[j];
        if (!all_finite(track.translation) || !all_finite(track.rotation) || !all_finite(track.scale)) {
            return fmt::format("node \"{}\"", skeleton[j].name);
        }
    }
    for (const Curve& curve : clip.curves) {
        if (!std::all_of(curve.components.begin(), curve.components.end(), all_finite<float>)) {
            return fmt::format("curve \"{}\"", curve.name);
        }
    }
    return {};
}

}  // namespace rigbake
