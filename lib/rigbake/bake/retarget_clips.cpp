#include "rigbake/bake/retarget_clips.hpp"

#include "rigbake/base/text.hpp"
#include "rigbake/body/hierarchy.hpp"
#include "rigbake/io/gltf/vrm.hpp"
#include "rigbake/retarget/lost_joints.hpp"
#include "rigbake/retarget/morphs.hpp"

namespace rigbake {
namespace {

TransferSettings settings_for_clip(TransferSettings settings, const std::string& clip, const Path& file) {
    for (const ClipAdjustment& adjustment : settings.per_clip) {
        if (!names_clip(adjustment.clips, clip, file)) continue;
        settings.match_source = adjustment.match_source.value_or(settings.match_source);
        settings.hands = adjustment.hands.value_or(settings.hands);
        if (adjustment.offsets) settings.offsets = *adjustment.offsets;
    }
    return settings;
}

/// Points each morph curve at the target's morph for it, by the anatomical skeleton's indices. Takes the morphs out of
/// the settings' map.
void retarget_curves(TransferSettings& settings, const Subject& from, const Subject& onto,
                     std::vector<BakedClip>& clips, std::vector<std::vector<Curve>>& curves, Notes& notes) {
    const bool has_morphs =
        !settings.map.empty() || std::any_of(clips.begin(), clips.end(), [](const BakedClip& baked) {
            return std::any_of(baked.clip.curves.begin(), baked.clip.curves.end(),
                               [](const Curve& curve) { return curve.morph_joint != kNoJoint; });
        });
    Notes ignored;  // Only the morphs' names are used.
    const Model source_model = has_morphs ? read_model(from.asset, ModelParts::everything, ignored) : Model();
    Model target_model = has_morphs ? read_model(onto.asset, ModelParts::everything, ignored) : Model();
    if (const auto& hierarchy = onto.character.file_hierarchy)
        target_model = renumbered(std::move(target_model), inverse_order(hierarchy->file_joints));
    const MorphPairs pairs = pair_morphs(from.character, source_model, target_model, settings);
    std::vector<std::string> lost;
    for (const BakedClip& baked : clips) {
        // VRM expressions and gaze mean the same on any character; the writer finds what they drive.
        std::vector<Curve>& own = curves.emplace_back(baked.clip.curves);
        const auto others = std::stable_partition(own.begin(), own.end(), gltf::is_vrm_curve);
        const std::vector<Curve> morphs = carry_morphs({others, own.end()}, pairs, source_model, target_model,
                                                       anatomical(onto.character).skeleton, lost);
        own.insert(own.erase(others, own.end()), morphs.begin(), morphs.end());
    }
    if (!lost.empty()) {
        notes.warn("these curves drive nothing on the target, and are not retargeted: {}; retarget.map pairs morphs",
                   quoted_list(lost, 6));
    }
}

}  // namespace

void retarget_clips(const TransferSettings& given, const Subject& from, const Subject& onto,
                    const std::vector<SkinJoin>& joins, std::vector<BakedClip>& clips, SpareThreads* spare,
                    Notes& notes) {
    const Character& source = anatomical(from.character);
    const Character& target = anatomical(onto.character);
    TransferSettings settings = given;
    std::vector<std::vector<Curve>> curves;
    retarget_curves(settings, from, onto, clips, curves, notes);
    check_transfer(settings, source, target);
    verify_skin_follows(target, notes);
    const std::vector<int> unpaired = find_unpaired_joints(settings, source, target);
    std::vector<std::vector<int>> lost(clips.size());
    std::vector<Notes> clip_notes(clips.size());
    parallel_for(spare, clips.size(), [&](std::size_t i) {
        const Clip clip = to_anatomy(from.character, std::move(clips[i].clip));
        lost[i] = moving_joints(source, clip, unpaired);
        clips[i].clip = retarget(settings_for_clip(settings, clip.name, from.asset.path), source, clip, target);
        clips[i].clip.curves = std::move(curves[i]);
        verify_motion(source, clip, target, joins, clips[i].clip, clip_notes[i]);
    });
    for (const Notes& own : clip_notes) notes.append(own);
    report_lost_joints(source, lost, notes);
    for (const Character* character : {&source, &target}) {
        const Rig& rig = character->rig;
        if (std::min({rig.head, rig.sides[0].upper_arm, rig.sides[1].upper_arm}) != kNoJoint) continue;
        notes.warn(
            "the head or an arm of {} was not found, so its motion is not carried; `rigbake init` writes the roles to "
            "fill in",
            character->file);
    }
}

}  // namespace rigbake
