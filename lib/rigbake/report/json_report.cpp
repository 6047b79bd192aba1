#include "rigbake/report/json_report.hpp"

#include <nlohmann/json.hpp>
#include "rigbake/base/text.hpp"
#include "rigbake/body/hierarchy.hpp"

namespace rigbake {
namespace {

constexpr int kReportVersion = 1;

}  // namespace

std::string bake_report(const std::vector<FileResult>& results) {
    // A file at a time, so that a large library's report is never one tree in memory.
    std::string files;
    for (const FileResult& result : results) {
        if (result.unmatched) continue;
        const bool failed = result.failure != Failure::none;
        const Json file{{"input", path_text(result.job.input)},
                        {"output", path_text(result.job.output)},
                        {"status", failed ? "failed" : (result.cached ? "cached" : "baked")},
                        {"error", failed ? Json(result.error) : Json()},
                        {"warnings", result.notes.warnings()},
                        {"clips", result.clips_text.empty() ? Json::array() : Json::parse(result.clips_text)}};
        files += (files.empty() ? "\n    " : ",\n    ") + replace_all(json_text(file, 2), "\n", "\n    ");
    }
    return fmt::format("{{\n  \"version\": {},\n  \"files\": [{}\n  ]\n}}\n", kReportVersion, files);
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
    const bool has_legs = anatomical(character).rig.has_legs();
    return json_text({{"version", kReportVersion},
                      {"file", path_text(inspection.file)},
                      {"format", format_name(inspection.format)},
                      {"humanoid", has_legs && !character.rig.quadruped},
                      {"body", !has_legs ? "other" : (character.rig.quadruped ? "quadruped" : "humanoid")},
                      {"characters", character.characters_in_file},
                      {"height_m", rounded(character.height)},
                      {"leg_length_m", rounded(character.leg_length)},
                      {"forward", vector_json(character.forward)},
                      {"rest_pose", character.rest_source},
                      {"rest_pose_is_neutral", character.rest_is_neutral},
                      {"rig", rig},
                      {"clips", clips_json(inspection.clips)},
                      {"joints", joints}},
                     2) +
           '\n';
}

}  // namespace rigbake
