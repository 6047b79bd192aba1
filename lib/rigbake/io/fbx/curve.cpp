#include "rigbake/io/fbx/curve.hpp"

#include <bit>

#include "rigbake/base/error.hpp"
#include "rigbake/maths/maths.hpp"

namespace rigbake::fbx {
namespace {

/// Seconds. Frame times and key times are rounded differently.
constexpr double kOnKey = 1e-7;

/// A key, and the segment that runs from it to the next.
struct Key {
    enum class Shape : std::uint8_t { hold, hold_next, linear, cubic };

    double time = 0;  ///< Seconds from the take's start.
    float value = 0;
    Shape shape = Shape::linear;
    // The Bezier handles at this key: slopes in value a second, weights as shares of their segment's duration.
    float slope_in = 0;
    float slope_out = 0;
    float weight_in = 1.0F / 3;
    float weight_out = 1.0F / 3;
};

/// What a curve does outside its keys.
struct Extrapolation {
    char mode = 'C';            ///< Constant, Keep slope, Repeat, Mirror, or 'A' to repeat and accumulate.
    std::int64_t repeats = -1;  ///< Negative for no end.
};

struct KeyCurve {
    std::vector<Key> keys;
    Extrapolation before;
    Extrapolation after;
};

/// A key's flags and four numbers, whose meaning depends on the flags.
struct Attributes {
    std::int32_t flags = kLinearKey;
    const float* data = nullptr;

    [[nodiscard]] bool has(std::int32_t flag) const { return (flags & flag) != 0; }
};

double secant(const Key& a, const Key& b) {
    return b.time > a.time ? (static_cast<double>(b.value) - a.value) / (b.time - a.time) : 0;
}

/// MotionBuilder's bias, in percent, leans an automatic tangent towards one neighbour; past 500 it runs away.
double apply_bias(double slope, double before, double after, double bias_percent) {
    const double amount = std::abs(bias_percent) / 100;
    const double pull = (bias_percent > 0 ? after : before) - slope;
    const double excess = std::max(amount - 5, 0.0);
    return slope + pull * amount + std::copysign(40 * excess * excess, std::abs(pull) > 1e-5 ? pull : bias_percent);
}

/// The slope of an automatic tangent. `previous` or `next` is the key itself at an end of the curve.
double automatic_slope(const Key& previous, const Key& key, const Key& next, Attributes attributes,
                       double bias_percent) {
    const bool inner = &previous != &key && &next != &key;
    const double before = secant(previous, key);
    const double after = secant(key, next);
    if (attributes.has(kClamp) && ((&previous != &key && before == 0) || (&next != &key && after == 0))) return 0;
    if (attributes.has(kClampProgressive) && !inner) return 0;
    double slope = secant(previous, next);
    if (!attributes.has(kTimeIndependent)) {
        const double span = next.time - previous.time;
        if (inner && span > 0) slope = (slope + blend(before, after, (key.time - previous.time) / span)) / 2;
        slope = inner ? apply_bias(slope, before, after, bias_percent) : apply_bias(slope, slope, slope, bias_percent);
    }
    if (attributes.has(kClampProgressive)) {
        // Neither handle may pass the value of its neighbouring key.
        const double sign = slope < 0 ? -1 : 1;
        slope = sign *
                std::max(0.0, std::min({sign * slope, sign * before / key.weight_in, sign * after / key.weight_out}));
    }
    return slope;
}

/// Kochanek-Bartels tangents: the key's numbers are its tension, continuity and bias. As in Autodesk's SDK, they mix
/// the slopes of the two segments, and an end key has its one segment's share in full.
void set_tcb_slopes(const Key& previous, Key& key, const Key& next, const float* data) {
    const double scale = (1.0 - data[0]) * (&previous != &key && &next != &key ? 0.5 : 1);
    const double before = secant(previous, key) * (1 + data[2]) * scale;
    const double after = secant(key, next) * (1 - data[2]) * scale;
    key.slope_in = static_cast<float>(before * (1 - data[1]) + after * (1 + data[1]));
    key.slope_out = static_cast<float>(before * (1 + data[1]) + after * (1 - data[1]));
}

void set_tangents(std::vector<Key>& keys, const std::vector<Attributes>& attributes) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
        const Attributes own = attributes[i];
        Key& key = keys[i];
        const Key& previous = keys[i > 0 ? i - 1 : i];
        Key& next = keys[std::min(i + 1, keys.size() - 1)];
        const bool has_next = &next != &key;
        if (!own.has(kCubicKey) || own.has(kConstantKey | kLinearKey)) {
            if (own.has(kConstantKey)) key.shape = own.has(kHoldNext) ? Key::Shape::hold_next : Key::Shape::hold;
            key.slope_out = key.shape == Key::Shape::linear ? static_cast<float>(secant(key, next)) : 0;
            if (has_next) next.slope_in = key.slope_out;
            continue;
        }
        key.shape = Key::Shape::cubic;
        // The third number packs two weights, in ten-thousandths.
        const auto weights = std::bit_cast<std::uint32_t>(own.data[2]);
        if (own.has(kWeightedOut)) key.weight_out = static_cast<float>(weights & 0xFFFFU) / 9999;
        if (own.has(kWeightedNextIn) && has_next) next.weight_in = static_cast<float>(weights >> 16U) / 9999;
        if (own.has(kTangentTcb)) {
            set_tcb_slopes(previous, key, next, own.data);
            continue;
        }
        if (own.has(kTangentUser)) {
            key.slope_out = own.data[0];
        } else {
            // On an automatic key, what would be its slopes are its biases.
            const double bias_in = i > 0 && attributes[i - 1].has(kCubicKey) ? -attributes[i - 1].data[1] : own.data[0];
            key.slope_out = static_cast<float>(automatic_slope(previous, key, next, own, own.data[0]));
            key.slope_in = static_cast<float>(automatic_slope(previous, key, next, own, bias_in));
        }
        if (has_next) next.slope_in = own.data[1];
    }
    // A TCB key has no room for the next key's slope, which then comes in as it goes out. A last key's
    // own slope leads nowhere, and does not count.
    const auto is_tcb = [&](std::size_t i) {
        return keys[i].shape == Key::Shape::cubic && attributes[i].has(kTangentTcb);
    };
    for (std::size_t i = 1; i < keys.size(); ++i) {
        if (is_tcb(i - 1) && !is_tcb(i))
            keys[i].slope_in = i + 1 == keys.size() && attributes[i].has(kTangentUser) ? 0 : keys[i].slope_out;
    }
}

double cubic_bezier(double p1, double p2, double p3, double u) {
    const double v = 1 - u;
    return 3 * v * u * (v * p1 + u * p2) + u * u * u * p3;
}

double cubic_between(const Key& a, const Key& b, double share) {
    double u = share;
    if (a.weight_out != Key().weight_out || b.weight_in != Key().weight_in) {
        // Weights bend time too: find the parameter at which the curve reaches this time.
        double low = 0;
        double high = 1;
        for (int i = 0; i < 36; ++i) {
            u = (low + high) / 2;
            (cubic_bezier(a.weight_out, 1.0 - b.weight_in, 1, u) < share ? low : high) = u;
        }
    }
    const double length = b.time - a.time;
    const double rise = static_cast<double>(b.value) - a.value;
    return a.value +
           cubic_bezier(length * a.weight_out * a.slope_out, rise - length * b.weight_in * b.slope_in, rise, u);
}

double evaluate_inside(const std::vector<Key>& keys, double time, std::size_t& hint) {
    if (keys[hint].time > time + kOnKey) hint = 0;
    while (hint + 1 < keys.size() && keys[hint + 1].time <= time + kOnKey) ++hint;
    const Key& a = keys[hint];
    if (hint + 1 == keys.size() || time <= a.time + kOnKey || a.shape == Key::Shape::hold) return a.value;
    const Key& b = keys[hint + 1];
    if (a.shape == Key::Shape::hold_next) return b.value;
    const double share = (time - a.time) / (b.time - a.time);
    return a.shape == Key::Shape::linear ? blend(a.value, b.value, share) : cubic_between(a, b, share);
}

Extrapolation read_extrapolation(const Record& record) {
    if (!record.exists()) return {};
    const Record& repeats = record["Repetition"];
    return {static_cast<char>(record["Type"].value(0).integer),
            repeats.exists() ? static_cast<std::int32_t>(repeats.value(0).integer) : -1};
}

/// Each key's attributes. The file stores one set for each run of keys that share them.
std::vector<Attributes> spread_attributes(const std::vector<std::int32_t>& flags, const std::vector<float>& data,
                                          const std::vector<std::int32_t>& runs, std::size_t count) {
    std::vector<Attributes> attributes;
    for (std::size_t run = 0; run < runs.size(); ++run)
        attributes.resize(std::min(attributes.size() + std::max(runs[run], 0), count), {flags[run], &data[4 * run]});
    attributes.resize(count, attributes.empty() ? Attributes() : attributes.back());
    return attributes;
}

/// Straight lines between the keys, and level outside them: what an exporter's own key reduction leaves.
std::vector<double> sample_lines(const std::vector<double>& seconds, const std::vector<float>& values,
                                 const std::vector<double>& frame_times) {
    std::vector<double> result(frame_times.size());
    const std::size_t frames = result.size();
    std::size_t frame = 0;
    for (; frame < frames && frame_times[frame] < seconds[0]; ++frame) result[frame] = values[0];
    // As in a baked curve, the frame is on the key, and the next frame is not before the next key.
    const auto is_keys_only_frame = [&](std::size_t key) {
        const double next_key = seconds[key + 1];
        return frame_times[frame] - seconds[key] <= kOnKey && frame_times[frame] + kOnKey < next_key &&
               frame_times[frame + 1] + kOnKey >= next_key;
    };
    for (std::size_t key = 0; key + 1 < values.size() && frame < frames; ++key) {
        while (key + 2 < values.size() && frame + 1 < frames && is_keys_only_frame(key))
            result[frame++] = values[key++];
        const double from = seconds[key];
        const double to = seconds[key + 1];
        const double value = values[key];
        const auto is_before_next = [&](double time) { return time + kOnKey < to; };
        for (; frame < frames && is_before_next(frame_times[frame]) && frame_times[frame] - from <= kOnKey; ++frame)
            result[frame] = value;
        if (frame == frames || !is_before_next(frame_times[frame])) continue;
        // The frames between two keys are counted first, so that the compiler can blend several at once.
        constexpr std::size_t kStride = 16;
        std::size_t end = frame + 1;
        while (end + kStride < frames && is_before_next(frame_times[end + kStride])) end += kStride;
        while (end < frames && is_before_next(frame_times[end])) ++end;
        const double next = values[key + 1];
        for (; frame < end; ++frame) result[frame] = blend(value, next, (frame_times[frame] - from) / (to - from));
    }
    std::fill(result.begin() + static_cast<std::ptrdiff_t>(frame), result.end(), values.back());
    return result;
}

/// `hint` is the key that the last call stopped at; it makes sampling in order fast.
double evaluate(const KeyCurve& curve, double time, std::size_t& hint) {
    const Key& first = curve.keys.front();
    const Key& last = curve.keys.back();
    const bool early = time < first.time - kOnKey;
    if (!early && time <= last.time + kOnKey) return evaluate_inside(curve.keys, time, hint);

    const Extrapolation& rule = early ? curve.before : curve.after;
    const Key& edge = early ? first : last;
    const double period = last.time - first.time;
    if (rule.mode == 'K') return edge.value + (time - edge.time) * (early ? first.slope_out : last.slope_in);
    if ((rule.mode != 'R' && rule.mode != 'M' && rule.mode != 'A') || period <= 0 || rule.repeats == 0)
        return edge.value;

    // Which repetition this is, from 1, and how far into it, going away from the keys. A seam belongs to the outer one.
    const double cycles = std::abs(time - edge.time) / period;
    double repetition = std::floor(cycles + kOnKey / period) + 1;
    double share = std::max(cycles - (repetition - 1), 0.0);
    if (rule.repeats > 0 && repetition > static_cast<double>(rule.repeats)) {
        repetition = static_cast<double>(rule.repeats);
        share = 1;
    }
    if (early != (rule.mode == 'M' && std::fmod(repetition, 2) == 1)) share = 1 - share;
    const double gained = rule.mode == 'A' ? (early ? -repetition : repetition) * (last.value - first.value) : 0;
    return evaluate_inside(curve.keys, first.time + share * period, hint) + gained;
}

}  // namespace

KeyTimes read_key_times(const Record& curve, std::int64_t start_ticks, double ticks_per_second) {
    const auto ticks = read_array<std::int64_t>(curve["KeyTime"]);
    KeyTimes times{std::vector<double>(ticks.size())};
    for (std::size_t i = 0; i < ticks.size(); ++i) {
        if (i > 0 && ticks[i] < ticks[i - 1])
            fail("key {} is earlier than the one before it; export the file again", i);
        times.seconds[i] = (static_cast<double>(ticks[i]) - static_cast<double>(start_ticks)) / ticks_per_second;
    }
    return times;
}

Channel<double> sample_curve(const Record& curve, const KeyTimes& times, const std::vector<double>& frame_times) {
    const auto values = read_array<float>(curve["KeyValueFloat"]);
    const auto flags = read_array<std::int32_t>(curve["KeyAttrFlags"]);
    const auto data = read_array<float>(curve["KeyAttrDataFloat"]);
    const auto runs = read_array<std::int32_t>(curve["KeyAttrRefCount"]);
    if (times.seconds.size() != values.size() || flags.size() != runs.size() || data.size() < 4 * flags.size())
        fail("its arrays differ in length; export the file again");
    Channel<double> channel{{}, !flags.empty()};
    for (std::size_t run = 0, first = 0; run < runs.size() && first + 1 < values.size();
         first += std::max(runs[run++], 0))
        channel.stepped = channel.stepped && (runs[run] <= 0 || (flags[run] & kConstantKey) != 0);
    const bool level = std::equal(values.begin() + 1, values.end(), values.begin());
    KeyCurve shaped{
        {}, read_extrapolation(curve["Pre-Extrapolation"]), read_extrapolation(curve["Post-Extrapolation"])};
    const auto is_linear = [](std::int32_t flag) {
        return (flag & kConstantKey) == 0 && (flag & (kCubicKey | kLinearKey)) != kCubicKey;
    };
    const auto is_on = [](double frame, double key) { return std::abs(frame - key) <= kOnKey; };
    if ((shaped.before.mode == 'C' && shaped.after.mode == 'C' && std::all_of(flags.begin(), flags.end(), is_linear)) ||
        std::equal(frame_times.begin(), frame_times.end(), times.seconds.begin(), times.seconds.end(), is_on)) {
        channel.values = level ? std::vector<double>{values[0]} : sample_lines(times.seconds, values, frame_times);
        return channel;
    }
    shaped.keys.resize(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) shaped.keys[i] = {times.seconds[i], values[i]};
    set_tangents(shaped.keys, spread_attributes(flags, data, runs, values.size()));
    const auto is_flat = [](const Key& key) { return key.slope_in == 0 && key.slope_out == 0; };
    channel.values.resize(level && std::all_of(shaped.keys.begin(), shaped.keys.end(), is_flat) ? 1
                                                                                                : frame_times.size());
    std::size_t hint = 0;
    for (int frame = 0; frame < std::ssize(channel.values); ++frame)
        channel.values[frame] = evaluate(shaped, frame_times[frame], hint);
    return channel;
}

}  // namespace rigbake::fbx
