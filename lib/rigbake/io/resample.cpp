#include "rigbake/io/resample.hpp"

#include <cstring>

#include "rigbake/maths/keyed.hpp"

namespace rigbake {
namespace {

/// Seconds by which a key time stored as a float may miss its frame.
double time_tolerance(double time) {
    return 2e-5 + 2e-7 * std::abs(time);
}

bool falls_on_frames(const std::vector<std::span<const float>>& key_times, double start, double rate) {
    for (const std::span<const float> times : key_times) {
        // A last key may end the clip between two frames.
        for (const double time : times.first(times.size() - 1)) {
            const double frame = (time - start) * rate;
            if (std::abs(frame - std::round(frame)) > 0.01 + time_tolerance(time) * rate) return false;
        }
    }
    return true;
}

/// Whether a transform has just two keys over many frames, and holds still within `still_tolerance`.
bool is_held(const Keys& keys, const Clip& clip) {
    if (keys.times.size() != 2 || clip.frames <= 2 || keys.mode == KeyMode::cubic) return false;
    const std::span first = std::span(keys.values).first(keys.width);
    float size = 0;
    for (const float number : first) size = std::max(size, std::abs(number));
    const double tolerance = still_tolerance(size);
    return std::equal(first.begin(), first.end(), keys.values.begin() + keys.width,
                      [&](float a, float b) { return std::abs(a - b) <= tolerance; });
}

/// The frames that need a value: one, if all the keys are the same.
int frames_needed(const Keys& keys, const Clip& clip) {
    const bool still = keys.mode != KeyMode::cubic &&
                       std::equal(keys.values.begin() + keys.width, keys.values.end(), keys.values.begin());
    return still || keys.times.size() == 1 ? 1 : clip.frames;
}

/// Whether each of the first `frames` has the key of its own number, as in a baked clip. The loop can be vectorised.
bool keys_are_frames(const Keys& keys, const Clip& clip, int frames) {
    const std::span<const float> times = keys.times;
    if (keys.mode == KeyMode::cubic || std::ssize(times) < frames) return false;
    const auto is_on_key = [&](int frame, double time, double next_key) {
        const double tolerance = time_tolerance(time);
        const double key = times[frame];
        return int{key <= time + tolerance} & int{time <= key + tolerance} & int{next_key > time + tolerance};
    };
    const int last = frames - 1;
    int found = is_on_key(last, clip.start + clip.time(last), frames < std::ssize(times) ? times[frames] : HUGE_VAL);
    for (int frame = 0; frame < last; ++frame)
        found += is_on_key(frame, clip.start + frame / clip.fps, times[frame + 1]);
    return found == frames;
}

/// Calls `emit(a, b, u, length)` for each frame: `u` of the way from key `a` to key `b`, `length` seconds apart.
template <class Emit>
void walk_frames(const Keys& keys, const Clip& clip, int frames, Emit emit) {
    const std::span<const float> times = keys.times;
    std::size_t a = 0;
    for (int frame = 0; frame < frames; ++frame) {
        const double time = clip.start + clip.time(frame);
        const double tolerance = time_tolerance(time);
        while (a + 1 < times.size() && times[a + 1] <= time + tolerance) ++a;
        if (a + 1 == times.size() || time <= times[a] + tolerance || keys.mode == KeyMode::step) {
            emit(a, a, 0.0, 0.0);
        } else {
            const double length = static_cast<double>(times[a + 1]) - times[a];
            emit(a, a + 1, (time - times[a]) / length, length);
        }
    }
}

RIGBAKE_ALWAYS_INLINE double component_at(const Keys& keys, int component, std::size_t a, std::size_t b, double u,
                                          double length) {
    const auto number = [&](std::size_t row) -> double { return keys.values[row * keys.width + component]; };
    if (keys.mode != KeyMode::cubic) return a == b ? number(a) : blend(number(a), number(b), u);
    return hermite(number(3 * a + 1), number(3 * a + 2) * length, number(3 * b + 1), number(3 * b) * length, u);
}

/// The numbers of a key that is not a spline's.
const float* value_of(const Keys& keys, std::size_t key) {
    return &keys.values[key * keys.width];
}

/// Unit keys keep their bits, so that baking a bake changes nothing.
RIGBAKE_ALWAYS_INLINE Quat unit_rotation(const Quat& q) {
    return std::abs(glm::dot(q, q) - 1) < 1e-6 ? q : glm::normalize(q);
}

}  // namespace

double snap_rate(double rate, double tolerance) {
    const double whole = std::round(rate);
    const double ntsc = std::round(rate * 1.001) / 1.001;
    const double nearer = std::abs(rate - whole) <= std::abs(rate - ntsc) ? whole : ntsc;
    return std::abs(rate - nearer) <= tolerance * rate ? nearer : rate;
}

double infer_rate(const std::vector<std::span<const float>>& key_times, double start, double usual) {
    constexpr double kSlowest = 10;  // Even keys further apart than this are poses, not frames.
    constexpr double kFastest = 1000;
    const auto densest = std::max_element(key_times.begin(), key_times.end(),
                                          [](const auto& a, const auto& b) { return a.size() < b.size(); });
    if (densest == key_times.end()) return usual;
    if (const std::size_t count = densest->size(); count > 3) {
        const double span = static_cast<double>((*densest)[count - 2]) - densest->front();
        const double rate = snap_rate(static_cast<double>(count - 2) / span, 3e-4);
        if (rate >= kSlowest && rate <= kFastest && falls_on_frames(key_times, start, rate)) return rate;
    }
    double end = start;
    for (const std::span<const float> times : key_times) end = std::max<double>(end, times.back());
    for (const bool whole_frames : {true, false}) {
        for (const double rate : {usual, 30.0, 24.0, 25.0, 60.0, 48.0, 50.0, 120.0, 100.0, 30 / 1.001, 24 / 1.001}) {
            const double frames = (end - start) * rate;
            if (whole_frames && std::abs(frames - std::round(frames)) > 0.02) continue;
            if (falls_on_frames(key_times, start, rate)) return rate;
        }
    }
    // Keys that were reduced still lie on their frames, and somewhere on two that follow each other.
    double step = end - start;
    for (const std::span<const float> times : key_times) {
        for (std::size_t i = 1; i + 1 < times.size(); ++i) step = std::min<double>(step, times[i] - times[i - 1]);
    }
    const double rate = snap_rate(1 / std::max(step, 1 / kFastest), 2e-3);
    return rate >= kSlowest && falls_on_frames(key_times, start, rate) ? rate : 60;
}

double still_tolerance(double size) {
    constexpr double kLeastSize = 0.01;  // A joint that lies on its parent has the rounding of the bones round it.
    return 1e-6 * std::clamp(size, kLeastSize, 1.0);
}

Channel<Vec3f> sample_vectors(const Keys& keys, const Clip& clip) {
    Channel<Vec3f> channel{{}, keys.mode == KeyMode::step};
    const int frames = is_held(keys, clip) ? 1 : frames_needed(keys, clip);
    channel.values.resize(frames);
    Vec3f* out = channel.values.data();
    if (keys_are_frames(keys, clip, frames)) {
        std::memcpy(out, keys.values.data(), frames * sizeof(Vec3f));
        return channel;
    }
    walk_frames(keys, clip, frames, [&](std::size_t a, std::size_t b, double u, double length) {
        const auto at = [&](int component) { return component_at(keys, component, a, b, u, length); };
        const float* own = value_of(keys, a);
        *out++ = a == b && keys.mode != KeyMode::cubic ? Vec3f(own[0], own[1], own[2]) : Vec3f(at(0), at(1), at(2));
    });
    return channel;
}

Channel<Quatf> sample_rotations(const Keys& keys, const Clip& clip) {
    Channel<Quatf> channel{{}, keys.mode == KeyMode::step};
    const int frames = is_held(keys, clip) ? 1 : frames_needed(keys, clip);
    channel.values.resize(frames);
    Quatf* out = channel.values.data();
    const auto key = [&](std::size_t index) {
        const float* own = value_of(keys, index);
        return unit_rotation({own[3], own[0], own[1], own[2]});
    };
    if (keys_are_frames(keys, clip, frames)) {
        for (int frame = 0; frame < frames; ++frame) out[frame] = key(frame);
        return channel;
    }
    walk_frames(keys, clip, frames, [&](std::size_t a, std::size_t b, double u, double length) {
        const auto at = [&](int component) { return component_at(keys, component, a, b, u, length); };
        if (keys.mode == KeyMode::cubic) {
            *out++ = unit_rotation({at(3), at(0), at(1), at(2)});
        } else {
            *out++ = a == b ? key(a) : blend(key(a), key(b), u);
        }
    });
    return channel;
}

std::vector<Channel<float>> sample_components(const Keys& keys, const Clip& clip) {
    const int frames = frames_needed(keys, clip);
    std::vector<Channel<float>> channels(keys.width, {{}, keys.mode == KeyMode::step});
    walk_frames(keys, clip, frames, [&](std::size_t a, std::size_t b, double u, double length) {
        for (int c = 0; c < keys.width; ++c) {
            channels[c].values.push_back(static_cast<float>(component_at(keys, c, a, b, u, length)));
        }
    });
    return channels;
}

}  // namespace rigbake
