#include "rigbake/report/json_report.hpp"

#include <nlohmann/json.hpp>

namespace rigbake {
namespace {

constexpr int kReportVersion = 1;

/// To a millionth, which is finer than anything that is measured, and hides the last bits of a float.
double rounded(double value) {
    return std::round(value * 1e6) / 1e6 + 0.0;
}

Json vector_json(const Vec3& v) {
    return {rounded(v.x), rounded(v.y), rounded(v.z)};
}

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
            contact["position"] = vector_json(step.position);
            for (const PhaseSpan& span : step.phases) {
                contact["phases"].push_back(
                    span_json({{"phase", kPhaseNames.at(static_cast<std::size_t>(span.phase))}}, clip, span.frames));
            }
            json["contacts"].push_back(std::move(contact));
        }
    }
    if (const std::optional<AimResult>& aim = clip.aim) {
        json["aim"] = {{"gaze_miss_deg", rounded(aim->worst_miss / kDegree)}};
        if (aim->first_target) json["aim"]["first_target"] = vector_json(*aim->first_target);
        if (aim->last_target) json["aim"]["last_target"] = vector_json(*aim->last_target);
    }
    return json;
}

Json clips_json(const std::vector<ClipSummary>& clips) {
    Json list = Json::array();
    for (const ClipSummary& clip : clips) list.push_back(clip_json(clip));
    return list;
}

/// A file's name need not be valid UTF-8.
std::string text_of(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string bake_report(const std::vector<FileResult>& results) {
    Json files = Json::array();
    for (const FileResult& result : results) {
        if (result.unmatched) continue;
        const bool failed = result.failure != Failure::none;
        Json warnings = Json::array();
        for (const Note& note : result.notes.list) {
            if (note.severity == Severity::warning) warnings.push_back(note.text);
        }
        files.push_back({{"input", path_text(result.job.input)},
                         {"output", path_text(result.job.output)},
                         {"status", failed ? "failed" : "baked"},
                         {"error", failed ? Json(result.error) : Json()},
                         {"warnings", warnings},
                         {"clips", clips_json(result.clips)}});
    }
    return text_of({{"version", kReportVersion}, {"files", files}});
}

std::string inspection_json(const Inspection& inspection) {
    const Character& character = inspection.character;
    const Skeleton& skeleton = character.skeleton;
    Json rig = Json::object();
    for (const Role& role : roles_of(character.rig)) {
        for (const int joint : role.joints) {
            if (role.is_list) {
                rig[role.name].push_back(joint_label(skeleton, joint));
            } else {
                rig[role.name] = joint_label(skeleton, joint);
            }
        }
    }
    Json joints = Json::array();
    for (int j = 0; j < skeleton.size(); ++j) {
        joints.push_back({{"name", joint_label(skeleton, j)},
                          {"parent", skeleton[j].parent == kNoJoint ? Json() : Json(skeleton[j].parent)}});
    }
    return text_of({{"version", kReportVersion},
                    {"file", path_text(inspection.file)},
                    {"format", format_name(inspection.format)},
                    {"humanoid", character.rig.has_legs()},
                    {"height_m", rounded(character.height)},
                    {"leg_length_m", rounded(character.leg_length)},
                    {"forward", vector_json(character.forward)},
                    {"rest_pose", character.rest_source},
                    {"rest_pose_is_neutral", character.rest_is_neutral},
                    {"rig", rig},
                    {"clips", clips_json(inspection.clips)},
                    {"joints", joints}});
}

}  // namespace rigbake
