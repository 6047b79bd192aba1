#include "rigbake/bake/retarget_partner.hpp"

#include "rigbake/analyse/body_contacts.hpp"
#include "rigbake/anim/pose.hpp"
#include "rigbake/bake/retarget_clips.hpp"
#include "rigbake/body/hierarchy.hpp"
#include "rigbake/layers/partner/partners.hpp"

namespace rigbake {
namespace {

/// Another character of the same file: the one that is `named`, or else the next.
Subject other_character(const Subject& subject, const std::optional<JointRef>& named, const std::string& place,
                        Notes& notes) {
    const Character& first = subject.character;
    if (first.characters_in_file.empty()) {
        throw UsageError(
            fmt::format(R"({}: {} has only one character; name the partner's own "target")", place, first.file));
    }
    SourceSettings settings;
    settings.character = named.value_or(JointRef{first.characters_in_file[1], place});
    Subject other{subject.asset, {}};
    other.character = characterise_asset(other.asset, settings, notes);
    if (other.character.rig.hips == first.rig.hips) {
        throw UsageError(
            fmt::format(R"({}: "{}" is a joint of the first character; name one of its partner, such as "{}")",
                        settings.character->place, settings.character->name, first.characters_in_file[1]));
    }
    return other;
}

Subject own_target(const PartnerSettings& settings, const Path& file, const MotionLoader& load, Notes& notes) {
    SourceSettings chosen;
    chosen.character = settings.character;
    Subject target{*load(file).asset, {}};
    target.character = characterise_asset(target.asset, chosen, notes);
    return target;
}

/// Gives the partner's joints in `clip`, which is on the anatomy of `first`, their motion in `theirs`.
void add_partner_tracks(const Character& first, const Character& partner, Clip theirs, Clip& clip) {
    const Skeleton& skeleton = first.skeleton;
    follow_with_ik_joints(anatomical(partner), theirs);
    theirs = to_file_hierarchy(partner, std::move(theirs));
    clip = to_file_hierarchy(first, std::move(clip));
    int top = partner.rig.hips;
    while (skeleton[top].parent != kNoJoint && !is_ancestor(skeleton, skeleton[top].parent, first.rig.hips))
        top = skeleton[top].parent;
    for (int j = top; j < skeleton.size(); ++j) {
        if (j == top || is_ancestor(skeleton, top, j)) clip.tracks[j] = theirs.tracks[j];
    }
    // Each of the two may have moved a group that holds them both.
    Pose wanted(skeleton, theirs);
    PoseEditor pose(skeleton, clip);
    for (int f = 0; f < clip.frames && skeleton[top].parent != kNoJoint; ++f) {
        wanted.seek(f);
        pose.seek(f);
        pose.restore(top, wanted.world(top));
    }
    clip = to_anatomy(first, std::move(clip));
}

/// Records that the clip's arms have reached for a partner, as they would with an effector: they are meant to change.
void mark_reaching(const std::vector<PartnerTouch>& touches, int own, const Rig& rig, BakedClip& baked) {
    static const std::array<Layer, 2> reaches{Layer{Effector{{"left_hand", ""}}}, Layer{Effector{{"right_hand", ""}}}};
    for (const PartnerTouch& touch : touches) {
        const Part part = touch.toucher == own ? touch.hand : touch.on;
        if (part.kind == PartKind::hand && rig.sides.at(part.side).has_arm())
            baked.layers.push_back(&reaches.at(part.side));
    }
}

bool meets_contacts(const Layer& layer) {
    return std::holds_alternative<BodyContactLayer>(layer.settings) || std::holds_alternative<FootRoll>(layer.settings);
}

bool keeps_touches(const std::vector<Layer>& layers, const Clip& clip, const Path& file) {
    return std::ranges::any_of(layers, [&](const Layer& layer) {
        const auto* contact = std::get_if<BodyContactLayer>(&layer.settings);
        return contact != nullptr && contact->self && applies_to(layer, clip, file);
    });
}

}  // namespace

bool has_partner(const Pipeline& pipeline, const Subject& source) {
    const Config& config = pipeline.config;
    const auto chooses = [](const SourceSettings& settings) { return settings.character || !settings.rig.empty(); };
    if (!pipeline.target) return false;
    return config.retarget.partner ||
           (!source.character.characters_in_file.empty() && !pipeline.target->character.characters_in_file.empty() &&
            !chooses(config.source) && !chooses(config.retarget.character));
}

std::vector<bool> retarget_partner(const Pipeline& pipeline, const Subject& source, std::vector<BakedClip>& clips,
                                   LayerContext& context, SpareThreads* spare) {
    const Config& config = pipeline.config;
    const Subject& target = *pipeline.target;
    const Path& file = source.asset.path;
    const PartnerSettings settings = config.retarget.partner.value_or(PartnerSettings{.place = "retargeting"});
    if (source.character.characters_in_file.empty()) {
        context.notes.warn("it has only one character, so {} has no partner to retarget", settings.place);
        return {};
    }
    const bool shares_file = !settings.target || *settings.target == target.asset.path;
    const Subject from = other_character(source, settings.source, settings.place, context.notes);
    const Subject onto = shares_file ? other_character(target, settings.character, settings.place, context.notes)
                                     : own_target(settings, *settings.target, context.load, context.notes);
    const Character& body = anatomical(onto.character);
    context.notes.note(R"(its partner "{}" is retargeted too, onto "{}" of {})",
                       joint_label(from.asset.skeleton, from.character.rig.hips),
                       body.rig.hips == kNoJoint ? "" : joint_label(onto.asset.skeleton, onto.character.rig.hips),
                       body.file);

    std::vector<BakedClip> theirs(clips.size());
    parallel_for(spare, clips.size(), [&](std::size_t i) {
        Clip& clip = theirs[i].clip = source.asset.clips[clips[i].source_clip];
        clip.curves.clear();  // The first has carried them.
        find_body_contacts(from.character, clip, read_source_timeline(from.character, clip));
    });
    TransferSettings transfer;
    transfer.match_source = config.retarget.transfer.match_source;
    transfer.hands = config.retarget.transfer.hands;
    retarget_clips(transfer, from, onto, {}, theirs, spare, context.notes);

    // The two are always taken in the source's order, so that a run for each of them gives halves that fit.
    const int own = source.character.rig.hips < from.character.rig.hips ? 0 : 1;
    std::vector<Notes> notes(clips.size());
    std::vector<std::vector<PartnerTouch>> touches(clips.size());
    const auto for_each_pair = [&](const auto& work) {
        parallel_for(spare, clips.size(), [&](std::size_t i) {
            const Clip& performed = source.asset.clips[clips[i].source_clip];
            const Clip first_source = to_anatomy(source.character, performed);
            const Clip second_source = to_anatomy(from.character, performed);
            LayerContext first_context{context.character, context.source_clips, context.load, notes[i], {}};
            LayerContext second_context{body, context.source_clips, context.load, notes[i], {}};
            const Partner first{{anatomical(source.character), first_source}, first_context, clips[i]};
            const Partner second{{anatomical(from.character), second_source}, second_context, theirs[i]};
            work(i, own == 0 ? std::array{first, second} : std::array{second, first});
        });
    };
    for_each_pair([&](std::size_t i, const std::array<Partner, 2>& pair) {
        theirs[i].timeline = read_timeline(body, theirs[i].clip);
        touches[i] = find_partner_touches({pair[0].source, pair[1].source});
        stand_together(pair, touches[i], transfer.match_source);
    });
    const std::span<const Layer> opening(config.layers.begin(),
                                         std::ranges::find_if_not(config.layers, meets_contacts));
    std::vector<bool> used = apply_layers(opening, file, clips, context, spare);
    LayerContext their_context{body, context.source_clips, context.load, context.notes, {}};
    apply_layers(opening, file, theirs, their_context, spare);
    for_each_pair([&](std::size_t i, const std::array<Partner, 2>& pair) {
        if (keeps_touches(config.layers, clips[i].clip, file)) {
            keep_touches(pair, touches[i], own);
            mark_reaching(touches[i], own, context.character.rig, clips[i]);
        }
        if (!shares_file) return;
        clips[i].misses.insert(clips[i].misses.end(), theirs[i].misses.begin(), theirs[i].misses.end());
        add_partner_tracks(target.character, onto.character, std::move(theirs[i].clip), clips[i].clip);
    });
    for (const Notes& said : notes) context.notes.append(said);
    if (std::any_of(config.layers.begin() + std::ssize(opening), config.layers.end(), meets_contacts)) {
        context.notes.warn(
            "body_contact and foot_roll reach a partner only when they open the list of layers; put them first");
    }
    return used;
}

}  // namespace rigbake
