#include "rigbake/quality/difference.hpp"

#include <fmt/format.h>

#include <map>

#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

constexpr double kCurveTolerance = 0.001;
constexpr double kScaleTolerance = 0.001;
/// Splines, arcs and Euler angles take slightly different ways between the same two poses. A way that strays by more
/// than this share of the step is another motion: a held key strays by half of it or more.
constexpr double kStrayShare = 0.3;

/// For each of `first`, the index of the same name in `second`, or -1.
std::vector<int> match_names(const std::vector<std::string>& first, const std::vector<std::string>& second) {
    std::multimap<std::string, int> unmatched;
    for (int i = 0; i < std::ssize(second); ++i) unmatched.emplace(second[i], i);
    std::vector<int> matches;
    for (const std::string& name : first) {
        const auto found = unmatched.lower_bound(name);
        matches.push_back(found != unmatched.end() && found->first == name ? found->second : -1);
        if (matches.back() >= 0) unmatched.erase(found);
    }
    return matches;
}

/// Names are made up as they are for FBX, which needs one for each.
std::vector<std::string> node_names(const Skeleton& skeleton) {
    std::vector<std::string> names;
    for (const Joint& joint : skeleton.joints)
        names.push_back(joint.name.empty() ? fmt::format("node_{}", names.size()) : joint.name);
    return names;
}

std::vector<std::string> take_names(const std::vector<Clip>& clips) {
    std::vector<std::string> names;
    DistinctNames taken;
    for (const Clip& clip : clips) names.push_back(taken.claim(clip.name.empty() ? "Take" : clip.name));
    return names;
}

bool is_matched(const std::vector<int>& matches, int second) {
    return std::find(matches.begin(), matches.end(), second) != matches.end();
}

/// Every frame of both clips, as far as both go.
std::vector<double> shared_times(const Clip& a, const Clip& b) {
    std::vector<double> times;
    for (const Clip* clip : {&a, &b}) {
        for (int f = 0; f < clip->frames; ++f) times.push_back(std::min({clip->time(f), a.duration, b.duration}));
    }
    std::sort(times.begin(), times.end());
    times.erase(std::unique(times.begin(), times.end(), [](double x, double y) { return y - x < 1e-4; }), times.end());
    return times;
}

/// Times in files are rounded, so one that is all but on a frame is that frame's.
double onto_frame(const Clip& clip, double time) {
    const double nearest = clip.time(static_cast<int>(std::lround(clip.frame_at(time))));
    return std::abs(nearest - time) < 1e-4 ? nearest : time;
}

void pose_at(const Skeleton& skeleton, const Clip& clip, double time, std::vector<Affine>& world) {
    time = onto_frame(clip, time);
    world.resize(skeleton.joints.size());
    for (int j = 0; j < skeleton.size(); ++j) {
        const Affine local = to_affine(local_at_time(skeleton, clip, j, time));
        world[j] = skeleton[j].parent == kNoJoint ? local : world[skeleton[j].parent] * local;
    }
}

/// One channel of one side, as it plays.
template <class T>
struct Played {
    const Clip& clip;
    const Channel<T>& channel;

    [[nodiscard]] T at(double time) const {
        const double position = clip.frame_at(onto_frame(clip, time) + 1e-9);
        const int before = static_cast<int>(position);
        if (channel.stepped || position - before < 1e-5) return channel.at(before);
        const T next = channel.at(std::min(before + 1, clip.frames - 1));
        if constexpr (std::is_same_v<T, Quatf>) {
            return blend(Quat(channel.at(before)), Quat(next), position - before);
        } else {
            return channel.at(before) + (next - channel.at(before)) * static_cast<float>(position - before);
        }
    }
};

double apart(float a, float b) {
    return std::abs(a - b);
}
double apart(const Vec3f& a, const Vec3f& b) {
    return glm::distance(a, b);
}
double apart(const Quatf& a, const Quatf& b) {
    return angle_between(Quat(a), Quat(b));
}

/// The time of a look, counted over all of `times`' steps. The last of a step is just short of its end, where a held
/// key is furthest behind.
double look_time(const std::vector<double>& times, std::size_t look) {
    const std::size_t step = look / kLooksPerFrame;
    return blend(times[step], times[step + 1],
                 std::min(static_cast<double>(look % kLooksPerFrame + 1) / kLooksPerFrame, 0.9));
}

/// Marks the looks between `times` at which two channels part by more than their differences on the frames explain.
template <class T>
void mark_strays(const Played<T>& a, const Played<T>& b, const std::vector<double>& times, std::vector<bool>& strays) {
    constexpr double kRounding = 1e-5;
    if (a.channel.stepped == b.channel.stepped && a.channel.values == b.channel.values) return;
    std::vector<double> gaps;
    std::vector<double> steps;
    for (std::size_t i = 0; i < times.size(); ++i) {
        gaps.push_back(apart(a.at(times[i]), b.at(times[i])));
        if (i > 0) steps.push_back(apart(a.at(times[i - 1]), a.at(times[i])));
    }
    for (std::size_t look = 0; look < strays.size(); ++look) {
        if (strays[look]) continue;
        const std::size_t i = look / kLooksPerFrame;
        // A spline bulges with the steps to either side.
        const double step = std::max({steps[i > 0 ? i - 1 : 0], steps[i], steps[std::min(i + 1, steps.size() - 1)]});
        const double time = look_time(times, look);
        strays[look] = apart(a.at(time), b.at(time)) > std::max(gaps[i], gaps[i + 1]) + kStrayShare * step + kRounding;
    }
}

/// The times between `times` that `mark(strays)` picks.
template <class Mark>
std::vector<double> stray_times(const std::vector<double>& times, Mark mark) {
    std::vector<bool> strays((times.size() - 1) * kLooksPerFrame);
    mark(strays);
    std::vector<double> found;
    for (std::size_t look = 0; look < strays.size(); ++look) {
        if (strays[look]) found.push_back(look_time(times, look));
    }
    return found;
}

/// A clip on its frames, and as it plays between them.
struct ComparedClip {
    const Clip& frames;
    const Clip& played;
};

void note_worst(Deviation& worst, double size, const std::string& joint, double time) {
    // What hangs from a joint turns with it, to within rounding, and the joint itself is the one to name.
    if (size > worst.size * 1.001 + 1e-12) worst = {size, joint, time};
    worst.size = std::max(worst.size, size);
}

void report_excess(const char* kind, const Deviation& worst, double tolerance, const char* phrase,
                   std::vector<Finding>& findings) {
    if (worst.size <= tolerance) return;
    findings.push_back(
        {kind,
         fmt::format("\"{}\" {} at {:.3f} s", worst.joint, fmt::format(fmt::runtime(phrase), worst.size), worst.time),
         worst.joint, worst.time, worst.size});
}

void compare_curves(const ComparedClip& first, const ComparedClip& second, const std::vector<double>& times,
                    std::vector<Finding>& findings) {
    const Clip& a = first.frames;
    const Clip& b = second.frames;
    const auto names_of = [](const Clip& clip) {
        std::vector<std::string> names;
        for (const Curve& curve : clip.curves) names.push_back(curve.name);
        return names;
    };
    const std::vector<int> matches = match_names(names_of(a), names_of(b));
    for (std::size_t i = 0; i < matches.size(); ++i) {
        const Curve& curve = a.curves[i];
        if (matches[i] < 0 || b.curves[matches[i]].components.size() != curve.components.size()) {
            findings.push_back({"curve",
                                fmt::format("curve \"{}\" {}", curve.name,
                                            matches[i] < 0 ? "is missing" : "has another number of values"),
                                curve.name});
            continue;
        }
        Deviation worst;
        for (std::size_t c = 0; c < curve.components.size(); ++c) {
            const auto compare = [&](const Clip& x, const Clip& y, bool between) {
                const Played<float> one{x, x.curves[i].components[c]};
                const Played<float> other{y, y.curves[matches[i]].components[c]};
                const auto mark = [&](std::vector<bool>& strays) { mark_strays(one, other, times, strays); };
                for (const double time : between ? stray_times(times, mark) : times)
                    note_worst(worst, apart(one.at(time), other.at(time)), curve.name, time);
            };
            compare(a, b, false);
            if (first.played.curves.size() == a.curves.size() && second.played.curves.size() == b.curves.size())
                compare(first.played, second.played, true);
        }
        report_excess("curve", worst, kCurveTolerance, "differs by {:.4g}", findings);
    }
    for (int i = 0; i < std::ssize(b.curves); ++i) {
        if (!is_matched(matches, i))
            findings.push_back({"curve", fmt::format("curve \"{}\" is new", b.curves[i].name), b.curves[i].name});
    }
}

struct Comparison {
    const Skeleton& first;
    const Skeleton& second;
    std::vector<std::string> names;
    std::vector<int> matches;
    Tolerances tolerances;
};

/// The times between frames at which some joint is not on the same way on both sides.
std::vector<double> joints_stray_at(const Comparison& comparison, const Clip& a, const Clip& b,
                                    const std::vector<double>& times) {
    return stray_times(times, [&](std::vector<bool>& strays) {
        for (std::size_t j = 0; j < a.tracks.size(); ++j) {
            if (comparison.matches[j] < 0) continue;
            const auto mark = [&]<class T>(Channel<T> Track::*member, const T& first_rest, const T& second_rest) {
                const Channel<T>& x = a.tracks[j].*member;
                const Channel<T>& y = b.tracks[comparison.matches[j]].*member;
                if (x.values.size() < 2 && y.values.size() < 2) return;
                const Channel<T> x_rest{{first_rest}};
                const Channel<T> y_rest{{second_rest}};
                mark_strays<T>({a, x.values.empty() ? x_rest : x}, {b, y.values.empty() ? y_rest : y}, times, strays);
            };
            const Transform& x = comparison.first.joints[j].rest;
            const Transform& y = comparison.second[comparison.matches[j]].rest;
            mark(&Track::translation, Vec3f(x.translation), Vec3f(y.translation));
            mark(&Track::rotation, Quatf(x.rotation), Quatf(y.rotation));
            mark(&Track::scale, Vec3f(x.scale), Vec3f(y.scale));
        }
    });
}

void compare_clips(const Comparison& comparison, const ComparedClip& one, const ComparedClip& other,
                   ClipDifference& result) {
    const Clip& a = one.frames;
    const Clip& b = other.frames;
    if (std::abs(a.duration - b.duration) > 0.03 / std::max(a.fps, b.fps)) {
        result.findings.push_back(
            {"duration", fmt::format("its duration changed from {:.4g} s to {:.4g} s", a.duration, b.duration), "",
             std::min(a.duration, b.duration), b.duration - a.duration});
    }
    const std::vector<double> times = shared_times(a, b);
    Deviation scale;
    std::vector<Affine> first;
    std::vector<Affine> second;
    const auto compare_poses = [&](const Clip& first_clip, const Clip& second_clip, double time) {
        pose_at(comparison.first, first_clip, time, first);
        pose_at(comparison.second, second_clip, time, second);
        for (std::size_t j = 0; j < first.size(); ++j) {
            if (comparison.matches[j] < 0) continue;
            const Affine& x = first[j];
            const Affine& y = second[comparison.matches[j]];
            const std::string& name = comparison.names[j];
            note_worst(result.position_mm, 1000 * glm::distance(x.position, y.position), name, time);
            note_worst(result.rotation_deg, angle_between(orientation(x.basis), orientation(y.basis)) / kDegree, name,
                       time);
            const auto sizes = [](const Mat3& m) {
                return Vec3(glm::length(m[0]), glm::length(m[1]), glm::length(m[2]));
            };
            const Vec3 change = glm::abs(sizes(x.basis) - sizes(y.basis)) /
                                glm::max(glm::max(sizes(x.basis), sizes(y.basis)), Vec3(1e-7));
            note_worst(scale, 100 * std::max({change.x, change.y, change.z}), name, time);
        }
    };
    for (const double time : times) compare_poses(a, b, time);
    for (const double time : joints_stray_at(comparison, one.played, other.played, times))
        compare_poses(one.played, other.played, time);
    report_excess("position", result.position_mm, comparison.tolerances.position_mm, "moved {:.4g} mm",
                  result.findings);
    report_excess("rotation", result.rotation_deg, comparison.tolerances.rotation_deg, "turned {:.4g} degrees",
                  result.findings);
    // Whoever allows positions more leeway does not want a strict scale.
    report_excess("scale", scale,
                  100 * kScaleTolerance * std::max(comparison.tolerances.position_mm / Tolerances().position_mm, 1.0),
                  "changed size by {:.4g}%", result.findings);
    compare_curves(one, other, times, result.findings);
}

}  // namespace

std::vector<int> match_clips(const std::vector<Clip>& first, const std::vector<Clip>& second) {
    return match_names(take_names(first), take_names(second));
}

MotionDifference compare_motion(const ComparedMotion& one, const ComparedMotion& other, const Tolerances& tolerances) {
    const Skeleton& first = one.skeleton;
    const Skeleton& second = other.skeleton;
    const std::vector<Clip>& first_clips = one.clips;
    const std::vector<Clip>& second_clips = other.clips;
    const auto clip_of = [](const ComparedMotion& side, int i) {
        return ComparedClip{side.clips[i], side.fine.empty() ? side.clips[i] : side.fine[i]};
    };
    MotionDifference result;
    const std::vector<std::string> second_names = node_names(second);
    const Comparison comparison{first, second, node_names(first), match_names(node_names(first), second_names),
                                tolerances};
    for (std::size_t j = 0; j < comparison.names.size(); ++j) {
        if (comparison.matches[j] < 0)
            result.findings.push_back(
                {"missing_joint", fmt::format("joint \"{}\" is missing", comparison.names[j]), comparison.names[j]});
    }
    for (int j = 0; j < second.size(); ++j) {
        if (!is_matched(comparison.matches, j))
            result.findings.push_back(
                {"new_joint", fmt::format("joint \"{}\" is new", second_names[j]), second_names[j]});
    }
    if (first_clips.empty() && second_clips.empty()) {
        ClipDifference rest;
        const Clip a = make_clip("", 0, 1, first.size());
        const Clip b = make_clip("", 0, 1, second.size());
        compare_clips(comparison, {a, a}, {b, b}, rest);
        result.findings.insert(result.findings.end(), rest.findings.begin(), rest.findings.end());
    }
    const std::vector<int> matches = match_clips(first_clips, second_clips);
    for (int i = 0; i < std::ssize(matches); ++i) {
        ClipDifference& clip = result.clips.emplace_back(ClipDifference{first_clips[i].name, i, matches[i]});
        if (matches[i] < 0) {
            clip.findings.push_back({"missing_clip", "the clip is missing"});
        } else {
            compare_clips(comparison, clip_of(one, i), clip_of(other, matches[i]), clip);
        }
    }
    for (int i = 0; i < std::ssize(second_clips); ++i) {
        if (!is_matched(matches, i))
            result.clips.push_back({second_clips[i].name, -1, i, {}, {}, {{"new_clip", "the clip is new"}}});
    }
    return result;
}

}  // namespace rigbake
