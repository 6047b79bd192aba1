#include "rigbake/bake/clip_library.hpp"

#include "rigbake/analyse/body_contacts.hpp"
#include "rigbake/bake/judge.hpp"
#include "rigbake/bake/retarget_clips.hpp"
#include "rigbake/bake/upright.hpp"
#include "rigbake/body/hierarchy.hpp"
#include "rigbake/body/legless.hpp"
#include "rigbake/body/rest_pose.hpp"

namespace rigbake {
namespace {

/// For a creature with no legs, which has no roles to retarget by.
Clip copy_by_name(const ClipRef& reference, const Subject& from, Clip clip, const Character& onto) {
    const std::vector<Track> tracks = std::exchange(clip.tracks, std::vector<Track>(onto.skeleton.joints.size()));
    const std::vector<int> namesakes = find_namesakes(from.asset.skeleton, onto.skeleton);
    for (int j = 0; j < from.asset.skeleton.size(); ++j) {
        if (namesakes[j] != kNoJoint) clip.tracks[namesakes[j]] = tracks[j];
        if (namesakes[j] != kNoJoint || !tracks[j].varies()) continue;
        throw UsageError(
            fmt::format(R"({}: {} has no joint "{}", and no legs to retarget {} by; give a clip of the same skeleton)",
                        reference.place, onto.file, from.asset.skeleton[j].name, from.character.file));
    }
    std::erase_if(clip.curves, [&](const Curve& curve) {
        return curve.morph_joint != kNoJoint && namesakes[curve.morph_joint] == kNoJoint;
    });
    for (Curve& curve : clip.curves) {
        if (curve.morph_joint != kNoJoint) curve.morph_joint = namesakes[curve.morph_joint];
    }
    return clip;
}

}  // namespace

const Subject& ClipLibrary::subject_of(const std::optional<Path>& file) {
    if (!file) return source_;
    if (const auto known = files_.find(*file); known != files_.end()) return known->second;
    Subject subject{*load_(*file).asset, {}};
    Asset& asset = subject.asset;
    Notes ignored;
    if (asset.axes_are_guessed) stand_upright(asset, ignored);
    if (asset.format == Format::npz || asset.format == Format::npy) lower_onto_floor(asset);
    subject.character = characterise_asset(asset, {}, ignored);
    prepare_source(subject, Config(), true, ignored);
    return files_[*file] = std::move(subject);
}

BakedClip ClipLibrary::borrow(const ClipRef& reference, Notes& notes) {
    const Subject& from = subject_of(reference.file);
    const Subject& onto = pipeline_.target ? *pipeline_.target : source_;
    const Character& body = anatomical(onto.character);
    const int index = find_clip(reference, from.asset.clips, from.character.file);
    std::vector<BakedClip> clips(1);
    Clip& clip = clips[0].clip = from.asset.clips[index];
    // A calibration frame is dropped at the file's own rate, where it is one frame.
    if (read_timeline(from.character, clip).first > 0) clip = slice(clip, 1, clip.frames - 1);
    if (const auto& fps = pipeline_.config.source.read.fps; fps && *fps != clip.fps) clip = resample(clip, *fps);
    if (&from == &onto) {
        clip = to_anatomy(from.character, std::move(clip));
    } else if (!from.character.rig.has_legs() && !body.rig.has_legs() &&
               !(is_legless(anatomical(from.character)) && is_legless(body))) {
        clip = copy_by_name(reference, from, std::move(clip), body);
    } else {
        const TransferSettings settings = reference.file ? TransferSettings() : pipeline_.config.retarget.transfer;
        try {
            check_transfer({}, anatomical(from.character), body);
        } catch (const UsageError& error) {
            throw UsageError(fmt::format("{}: {}", reference.place, error.what()));
        }
        find_body_contacts(from.character, clip, read_source_timeline(from.character, clip));
        retarget_clips(settings, from, onto, {}, clips, nullptr, notes);
    }
    clips[0].timeline = read_timeline(body, clips[0].clip);
    clips[0].origins = {{reference.file, index}};
    return std::move(clips[0]);
}

Verdict ClipLibrary::judge(const std::vector<ClipOrigin>& origins) {
    Verdict worst;
    const auto keep_worst = [](const auto& found, auto& kept, auto kind) {
        for (const auto& item : found) {
            const auto known = std::ranges::find(kept, std::invoke(kind, item), kind);
            if (known == kept.end()) {
                kept.push_back(item);
            } else if (item.size > known->size) {
                *known = item;
            }
        }
    };
    for (const ClipOrigin& origin : origins) {
        const Subject& from = subject_of(origin.file);
        const Verdict own =
            judge_clip(make_judge(pipeline_.config, from.character, from.asset.path), from.asset.clips[origin.clip]);
        keep_worst(own.quality.figures, worst.quality.figures, &Figure::fault);
        keep_worst(own.findings, worst.findings, &Finding::kind);
        keep_worst(own.excused, worst.excused, &Finding::kind);
    }
    return worst;
}

}  // namespace rigbake
