#include "rigbake/anim/clip.hpp"

#include "rigbake/anim/signs.hpp"
#include "rigbake/base/bytes.hpp"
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
    visit(clip.source_time);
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

/// Whether any float is NaN, or so large that the sum of four may be infinite. Comparing bits lets the loop vectorise.
bool has_extreme_float(std::string_view bytes) {
    constexpr auto kExtreme = std::bit_cast<std::int32_t>(1e37F);
    std::int32_t found = 0;
    for (std::size_t i = 0; i < bytes.size() / sizeof(float); ++i)
        found |= (load<std::int32_t>(&bytes[i * sizeof(float)]) & INT32_MAX) >= kExtreme ? -1 : 0;
    return found != 0;
}

/// -1 when there is none.
template <class T>
int non_finite_frame(const Channel<T>& channel) {
    if (!has_extreme_float(bytes_of(channel.values))) return -1;
    const auto found =
        std::find_if_not(channel.values.begin(), channel.values.end(), [](const T& v) { return is_finite(v); });
    return found == channel.values.end() ? -1 : static_cast<int>(found - channel.values.begin());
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
    const int before = static_cast<int>(position + 1e-7);
    const Transform a = local_at(skeleton, clip, joint, before);
    if (position - before < 1e-7) return a;
    const Transform b = local_at(skeleton, clip, joint, std::min(before + 1, clip.frames - 1));
    const Track& track = clip.tracks[joint];
    const auto u = [&](bool stepped) { return stepped ? 0 : position - before; };
    return {blend(a.translation, b.translation, u(track.translation.stepped)),
            blend(a.rotation, b.rotation, u(track.rotation.stepped)), blend(a.scale, b.scale, u(track.scale.stepped))};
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
    // Only the frames that are kept are copied, so that cutting a long clip into many takes linear time.
    const auto cut = [&]<class T>(const Channel<T>& channel) {
        if (channel.values.size() < 2) return channel;
        return Channel<T>{{channel.values.begin() + first, channel.values.begin() + first + count}, channel.stepped};
    };
    Clip part{clip.name, clip.start, clip.time(first + count - 1) - clip.time(first), clip.fps, count, clip.origin};
    for (const Track& track : clip.tracks)
        part.tracks.push_back({cut(track.translation), cut(track.rotation), cut(track.scale)});
    for (const Curve& curve : clip.curves) {
        Curve& kept = part.curves.emplace_back(Curve{curve.morph_joint, curve.name, curve.target, {}});
        for (const Channel<float>& component : curve.components) kept.components.push_back(cut(component));
    }
    part.source_time = cut(clip.source_time);
    part.contacts = slice_contacts(clip.contacts, {first, first + count - 1});
    return part;
}

Clip resample(const Clip& clip, double fps) {
    return resample(clip, fps, clip.duration, [](double time) { return time; });
}

Clip resample(const Clip& clip, double fps, double duration, const std::function<double(double)>& source_time) {
    const Clip timing = make_clip(clip.name, duration, fps, static_cast<int>(clip.tracks.size()));
    Clip result = clip;
    std::tie(result.frames, result.duration, result.fps) = std::tie(timing.frames, timing.duration, fps);
    std::vector<double> positions;
    for (int frame = 0; frame < result.frames; ++frame) {
        const double position = clip.frame_at(source_time(result.time(frame)));
        positions.push_back(std::abs(position - std::round(position)) < 1e-4 ? std::round(position) : position);
    }
    for_each_channel(result, [&]<class T>(Channel<T>& channel) {
        if (channel.values.size() < 2) return;
        std::vector<T> values;
        for (const double position : positions) {
            const int before = static_cast<int>(position);
            const T& held = channel.values[before];
            values.push_back(channel.stepped || position == before
                                 ? held
                                 : between(held, channel.values[before + 1], position - before));
        }
        channel.values = std::move(values);
    });
    const double speed = duration > 0 ? (source_time(duration) - source_time(0)) / duration : 1;
    result.contacts = resample_contacts(clip.contacts, positions, speed);
    return result;
}

void tidy_channels(Clip& clip) {
    for (Track& track : clip.tracks) make_signs_continuous(track.rotation.values);
    for_each_channel(clip, [](auto& channel) {
        auto& v = channel.values;
        if (v.size() > 1 && std::equal(v.begin() + 1, v.end(), v.begin())) v = std::vector(v.begin(), v.begin() + 1);
    });
}

std::optional<NonFinite> first_non_finite(const Clip& clip) {
    for (int j = 0; j < std::ssize(clip.tracks); ++j) {
        const Track& track = clip.tracks[j];
        const int frame = std::max(
            {non_finite_frame(track.translation), non_finite_frame(track.rotation), non_finite_frame(track.scale)});
        if (frame >= 0) return NonFinite{j, "", frame};
    }
    for (const Curve& curve : clip.curves) {
        for (const Channel<float>& component : curve.components) {
            if (const int frame = non_finite_frame(component); frame >= 0)
                return NonFinite{kNoJoint, curve.name, frame};
        }
    }
    return std::nullopt;
}

std::string find_non_finite(const Skeleton& skeleton, const Clip& clip) {
    const std::optional<NonFinite> found = first_non_finite(clip);
    if (!found) return {};
    return found->joint != kNoJoint ? fmt::format("node \"{}\"", skeleton[found->joint].name)
                                    : fmt::format("curve \"{}\"", found->curve);
}

}  // namespace rigbake
