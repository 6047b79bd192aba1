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
                                        {"time", rounded(miss.time)}});
    }
    if (const std::optional<AimResult>& aim = clip.aim) {
        json["aim"] = {{"gaze_miss_deg", rounded(aim->worst_miss / kDegree)}};
        if (aim->first_target) json["aim"]["first_target"] = vector_json(*aim->first_target);
        if (aim->last_target) json["aim"]["last_target"] = vector_json(*aim->last_target);
    }
    if (clip.before || clip.after) json["quality"] = Json::object();
    if (clip.before) json["quality"]["before"] = quality_json(clip.before->quality);
    if (clip.after) json["quality"]["after"] = quality_json(clip.after->quality);
    if (clip.after) json["findings"] = findings_json(clip.after->findings);
    if (clip.after) json["added_faults"] = findings_json(clip.added_faults);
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

Json clips_json(const std::vector<ClipSummary>& clips) {
    Json list = Json::array();
    for (const ClipSummary& clip : clips) list.push_back(clip_json(clip));
    return list;
}

Json quality_json(const Quality& quality) {
    Json json = Json::object();
    for (const Figure& figure : quality.figures)
        json[kind_of(figure.fault).key] = std::round(figure.size * 1000) / 1000;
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
