#include "rigbake/bake/result.hpp"

#include <nlohmann/json.hpp>

#include "rigbake/analyse/body_contacts.hpp"

namespace rigbake {
namespace {

Json span_json(Json object, const ClipSummary& clip, Run frames) {
    object["start"] = rounded(std::min(frames.first / clip.fps, clip.duration));
    object["end"] = rounded(std::min(frames.last / clip.fps, clip.duration));
    object["start_frame"] = frames.first;
    object["end_frame"] = frames.last;
    return object;
}

Json clip_json(const ClipSummary& clip) {
    Json json{{"name", clip.name},        {"frames", clip.frames},
              {"fps", rounded(clip.fps)}, {"duration", rounded(clip.duration)},
              {"loops", clip.loops},      {"calibration_frame", clip.calibration_frame}};
    if (!clip.output.empty()) json["output"] = path_text(clip.output);
    if (const std::optional<Footsteps>& feet = clip.footsteps) {
        if (!feet->steps.empty()) {
            json["ground"] = {{"point", vector_json(feet->ground.point)},
                              {"normal", vector_json(feet->ground.normal)},
                              {"velocity", vector_json(feet->ground_velocity)}};
        }
        json["contacts"] = Json::array();
        for (const Footstep& step : feet->steps) {
            Json contact = span_json({{"foot", kSideNames.at(step.side)}}, clip, step.frames);
            if (step.front) contact["front"] = true;
            contact["position"] = vector_json(step.position);
            for (const PhaseSpan& span : step.phases) {
                contact["phases"].push_back(
                    span_json({{"phase", kPhaseNames.at(static_cast<std::size_t>(span.phase))}}, clip, span.frames));
            }
            json["contacts"].push_back(std::move(contact));
        }
    }
    for (const BodyTouch& contact : clip.body_contacts) {
        json["body_contacts"].push_back(
            span_json({{"part", part_name(contact.part)}, {"on", surface_name(contact)}}, clip, contact.frames));
    }
    for (const MissedGoal& miss : clip.misses) {
        json["missed_goals"].push_back({{"layer", miss.layer},
                                        {"joint", miss.joint},
                                        {"size", rounded(miss.size)},
                                        {"unit", miss.unit},
                                        {"time", rounded(miss.time)},
                                        {"fails", !miss.limit.empty()}});
    }
    if (const std::optional<AimResult>& aim = clip.aim) {
        json["aim"] = {{"gaze_miss_deg", rounded(aim->worst_miss / kDegree)}};
        if (aim->first_target) json["aim"]["first_target"] = vector_json(*aim->first_target);
        if (aim->last_target) json["aim"]["last_target"] = vector_json(*aim->last_target);
    }
    if (clip.before || clip.after) json["quality"] = Json::object();
    if (clip.before) json["quality"]["before"] = figures_json(clip.before->quality.figures);
    if (!clip.after) return json;
    const Verdict& after = *clip.after;
    json["quality"]["after"] = figures_json(after.quality.figures);
    if (!after.quality.changes.empty()) json["quality"]["change"] = figures_json(after.quality.changes);
    json["findings"] = findings_json(after.findings);
    if (!after.excused.empty()) json["excused"] = findings_json(after.excused);
    json["added_faults"] = findings_json(clip.added_faults);
    return json;
}

}  // namespace

ClipSummary summarise(const BakedClip& baked) {
    const Clip& clip = baked.clip;
    return {clip.name,
            clip.frames,
            clip.fps,
            clip.duration,
            baked.timeline.first > 0,
            baked.timeline.cycle.has_value(),
            baked.footsteps,
            baked.aim,
            baked.misses,
            list_body_contacts(clip)};
}

std::string miss_kind(const std::string& layer, const std::string& joint, const std::string& unit) {
    return fmt::format("{} {} {}", layer, unit, joint);
}

std::vector<Flaw> flaws_of(const std::vector<ClipSummary>& clips) {
    std::vector<Flaw> flaws;
    for (const ClipSummary& clip : clips) {
        for (const Finding& fault : clip.added_faults) {
            flaws.push_back({clip.name, fault.kind,
                             fmt::format("the bake of clip \"{}\" added {}", clip.name, fault_summary(fault)),
                             fault.size.value_or(0)});
        }
        for (const MissedGoal& miss : clip.misses) {
            if (miss.limit.empty()) continue;
            flaws.push_back(
                {clip.name, miss_kind(miss.layer, miss.joint, miss.unit),
                 fmt::format(R"(a goal is missed in "{}": that of {} for "{}", by {:.0f} {} at {:.2f} s ({}))",
                             clip.name, miss.layer, miss.joint, miss.size, miss.unit, miss.time, miss.limit),
                 miss.size, true});
        }
    }
    return flaws;
}

Run shown_frames(const Clip& source, const Clip& baked) {
    constexpr double kOnFrame = 0.05;  // Of a frame: the times are floats.
    const std::vector<float>& times = baked.source_time.values;
    if (times.empty()) return {0, source.frames - 1};
    const auto [earliest, latest] = std::minmax_element(times.begin(), times.end());
    return {static_cast<int>(source.frame_at(*earliest) + kOnFrame),
            static_cast<int>(std::ceil(source.frame_at(*latest) - kOnFrame))};
}

Json clips_json(const std::vector<ClipSummary>& clips) {
    Json list = Json::array();
    for (const ClipSummary& clip : clips) list.push_back(clip_json(clip));
    return list;
}

Json figures_json(const std::vector<Figure>& figures) {
    Json json = Json::object();
    for (const Figure& figure : figures) json[kind_of(figure.fault).key] = std::round(figure.size * 1000) / 1000;
    return json;
}

Json findings_json(const std::vector<Finding>& findings) {
    Json list = Json::array();
    for (const Finding& finding : findings) {
        Json json{{"kind", finding.kind}, {"text", finding.text}};
        if (!finding.joint.empty()) json["joint"] = finding.joint;
        if (finding.time) json["time"] = rounded(*finding.time);
        if (finding.size) json["size"] = rounded(*finding.size);
        list.push_back(std::move(json));
    }
    return list;
}

Json vector_json(const Vec3& v) {
    return {rounded(v.x), rounded(v.y), rounded(v.z)};
}

double rounded(double value) {
    return std::round(value * 1e6) / 1e6 + 0.0;
}

std::string json_text(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace rigbake
