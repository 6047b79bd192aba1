#include "rigbake/quality/difference.hpp"

#include <fmt/format.h>

#include <map>

#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

constexpr double kCurveTolerance = 0.001;
constexpr double kScaleTolerance = 0.001;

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
    std::vector<std::string> taken;
    for (const Clip& clip : clips) names.push_back(claim_distinct_name(clip.name.empty() ? "Take" : clip.name, taken));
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

double curve_at(const Clip& clip, const Channel<float>& channel, double time) {
    const double position = clip.frame_at(onto_frame(clip, time) + 1e-9);
    const int before = static_cast<int>(position);
    return blend(channel.at(before), channel.at(std::min(before + 1, clip.frames - 1)),
                 channel.stepped ? 0 : position - before);
}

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

void compare_curves(const Clip& a, const Clip& b, const std::vector<double>& times, std::vector<Finding>& findings) {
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
            for (const double time : times)
                note_worst(worst,
                           std::abs(curve_at(a, curve.components[c], time) -
                                    curve_at(b, b.curves[matches[i]].components[c], time)),
                           curve.name, time);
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

void compare_clips(const Comparison& comparison, const Clip& a, const Clip& b, ClipDifference& result) {
    if (std::abs(a.duration - b.duration) > 0.03 / std::max(a.fps, b.fps)) {
        result.findings.push_back(
            {"duration", fmt::format("its duration changed from {:.4g} s to {:.4g} s", a.duration, b.duration), "",
             std::min(a.duration, b.duration), b.duration - a.duration});
    }
    const std::vector<double> times = shared_times(a, b);
    Deviation scale;
    std::vector<Affine> first;
    std::vector<Affine> second;
    for (const double time : times) {
        pose_at(comparison.first, a, time, first);
        pose_at(comparison.second, b, time, second);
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
    }
    report_excess("position", result.position_mm, comparison.tolerances.position_mm, "moved {:.4g} mm",
                  result.findings);
    report_excess("rotation", result.rotation_deg, comparison.tolerances.rotation_deg, "turned {:.4g} degrees",
                  result.findings);
    // Whoever allows positions more leeway does not want a strict scale.
    report_excess("scale", scale,
                  100 * kScaleTolerance * std::max(comparison.tolerances.position_mm / Tolerances().position_mm, 1.0),
                  "changed size by {:.4g}%", result.findings);
    compare_curves(a, b, times, result.findings);
}

}  // namespace

MotionDifference compare_motion(const Skeleton& first, const std::vector<Clip>& first_clips, const Skeleton& second,
                                const std::vector<Clip>& second_clips, const Tolerances& tolerances) {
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
        compare_clips(comparison, make_clip("", 0, 1, first.size()), make_clip("", 0, 1, second.size()), rest);
        result.findings.insert(result.findings.end(), rest.findings.begin(), rest.findings.end());
    }
    const std::vector<int> matches = match_names(take_names(first_clips), take_names(second_clips));
    for (int i = 0; i < std::ssize(matches); ++i) {
        ClipDifference& clip = result.clips.emplace_back(ClipDifference{first_clips[i].name, i, matches[i]});
        if (matches[i] < 0) {
            clip.findings.push_back({"missing_clip", "the clip is missing"});
        } else {
            compare_clips(comparison, first_clips[i], second_clips[matches[i]], clip);
        }
    }
    for (int i = 0; i < std::ssize(second_clips); ++i) {
        if (!is_matched(matches, i))
            result.clips.push_back({second_clips[i].name, -1, i, {}, {}, {{"new_clip", "the clip is new"}}});
    }
    return result;
}

}  // namespace rigbake
