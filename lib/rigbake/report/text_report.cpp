#include "rigbake/report/text_report.hpp"

#include <fmt/ranges.h>

#include "rigbake/base/text.hpp"
#include "rigbake/body/hierarchy.hpp"

namespace rigbake {
namespace {

std::string roles_text(const Character& character) {
    std::string text;
    for (const Role& role : roles_of(character.rig)) {
        std::vector<std::string> names;
        for (const int joint : role.joints) names.push_back(joint_label(character.skeleton, joint));
        if (!names.empty()) text += fmt::format("  {:<17}{}\n", role.name, fmt::join(names, ", "));
    }
    return text.empty() ? "  none found\n" : text;
}

std::string tree_text(const Skeleton& skeleton) {
    std::string text;
    std::vector<int> depths;
    for (int j = 0; j < skeleton.size(); ++j) {
        depths.push_back(skeleton[j].parent == kNoJoint ? 1 : depths[skeleton[j].parent] + 1);
        text += fmt::format("{:{}}{}\n", "", 2 * std::min(depths[j], 40), joint_label(skeleton, j));
    }
    return text;
}

std::string clip_text(const ClipSummary& clip, std::size_t name_width, bool detailed) {
    std::string text =
        fmt::format("  {:<{}}  {:>5} frames  {:>6.5g} fps  {:>7.2f} s", clip.name.empty() ? "(unnamed)" : clip.name,
                    name_width, clip.frames, clip.fps, clip.duration);
    const Footsteps feet = clip.footsteps.value_or(Footsteps());
    if (clip.footsteps) text += fmt::format("  {:>3} contacts", feet.steps.size());
    if (clip.loops) text += ", loops";
    if (clip.calibration_frame) text += ", opens with a calibration frame";
    if (!feet.steps.empty() && feet.ground_velocity != Vec3(0))
        text += fmt::format(", in place at {:.2f} m/s", glm::length(feet.ground_velocity));
    text += '\n';
    for (const Footstep& step : detailed ? feet.steps : std::vector<Footstep>()) {
        std::vector<std::string> phases;
        for (const PhaseSpan& span : step.phases)
            phases.push_back(fmt::format("{} {}-{}", kPhaseNames.at(static_cast<std::size_t>(span.phase)),
                                         span.frames.first, span.frames.last));
        text += fmt::format("    {:<6}{}\n", kSideNames.at(step.side), fmt::join(phases, ", "));
    }
    return text;
}

}  // namespace

std::string inspection_text(const Inspection& inspection, bool detailed) {
    const Character& character = inspection.character;
    std::string text = fmt::format("{}: {}, {} nodes\n", path_text(inspection.file), format_name(inspection.format),
                                   character.skeleton.size());
    if (anatomical(character).rig.has_legs()) {
        text += fmt::format("{}, {:.2f} m tall with legs of {:.2f} m, facing {:.0f} degrees from +Z in its {}{}\n",
                            character.rig.quadruped ? "Quadruped" : "Humanoid", character.height, character.leg_length,
                            std::round(heading_of(character.forward) / kDegree) + 0.0, character.rest_source,
                            character.rest_is_neutral ? "" : ", which is not neutral");
    } else {
        text += "No legs were found; source.rig can name them\n";
    }
    if (!character.characters_in_file.empty())
        text += fmt::format("Characters, by their hips: {}; the first is shown\n",
                            quoted_list(character.characters_in_file, 64));
    text += "\nRoles\n" + roles_text(character);
    if (detailed) text += "\nJoints\n" + tree_text(character.skeleton);
    text += fmt::format("\nClips ({})\n", inspection.clips.size());
    std::size_t name_width = 9;
    for (const ClipSummary& clip : inspection.clips)
        name_width = std::max(name_width, std::min<std::size_t>(clip.name.size(), 40));
    for (const ClipSummary& clip : inspection.clips) text += clip_text(clip, name_width, detailed);
    return text;
}

}  // namespace rigbake
