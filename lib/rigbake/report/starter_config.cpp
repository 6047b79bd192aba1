#include "rigbake/report/starter_config.hpp"

#include <nlohmann/json.hpp>

#include "rigbake/base/json.hpp"
#include "rigbake/body/hierarchy.hpp"
#include "rigbake/body/roles/detect_shape.hpp"

namespace rigbake {
namespace {

/// As a JSON string, which also keeps a line break in a name from ending a comment.
std::string json_string(const std::string& text) {
    return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string rig_lines(const Character& character) {
    std::string text = fmt::format("    // {}: {:.2f} m tall, in its {}.\n", json_string(character.file),
                                   character.height, character.rest_source);
    if (!character.rest_is_neutral)
        text +=
            "    // That pose is a frame of motion. For an exact head and back, name a file in a neutral pose:\n    // "
            "\"rest_pose\": \"character.fbx\",\n";
    if (!anatomical(character).rig.has_legs()) {
        text += "    // No legs were found. Fill in the roles below.\n";
        for (const std::string& chain : describe_limb_chains(character.skeleton, character.rest))
            text += fmt::format("    // A limb could be {}\n", json_string(chain));
    }
    text += "    \"rig\": {\n";
    for (const Role& role : roles_of(character.rig)) {
        std::string names;
        for (const int joint : role.joints)
            names += (names.empty() ? "" : ", ") + json_string(joint_label(character.skeleton, joint));
        const std::string value = names.empty() ? "\"JOINT\"" : names;
        text += fmt::format("      {}\"{}\": {},\n", names.empty() ? "// " : "", role.name,
                            role.is_list ? '[' + value + ']' : value);
    }
    return text + "    },\n";
}

}  // namespace

std::string starter_config(const Character& source, const Character* target, const std::string& target_path) {
    std::string text =
        "// The roles below were detected, and would be again without them. Correct any that is wrong.\n{\n  "
        "\"version\": 1,\n";
    text += "  \"source\": {\n" + rig_lines(source) + "  },\n";
    if (target != nullptr)
        text += fmt::format("  \"retarget\": {{\n    \"target\": {},\n{}  }},\n", json_string(target_path),
                            rig_lines(*target));
    const bool has_legs = anatomical(target != nullptr ? *target : source).rig.has_legs();
    return text + fmt::format(R"(  // Applied in order.
  "layers": [
    {0}{{ "type": "body_contact" }},
    {0}{{ "type": "foot_roll" }},
    // {{ "type": "aim", "target": {{ "yaw": 30, "pitch": 10 }} }},
  ],
}}
)",
                              has_legs ? "" : "// ");
}

}  // namespace rigbake
