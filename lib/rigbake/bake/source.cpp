#include "rigbake/bake/source.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/body/limbs.hpp"
#include "rigbake/body/names.hpp"

namespace rigbake {
namespace {

Character characterise_with(const Asset& asset, const SourceSettings& settings, const Character* rest_pose,
                            Notes& notes) {
    const Model skins = read_model(asset, ModelParts::skins, notes);
    return characterise({path_text(asset.path), asset.skeleton, asset.clips, skins, asset.declared_roles, settings.rig,
                         settings.rest_pose_place, rest_pose, settings.forward},
                        notes);
}

Character frame_as_rest_pose(const Asset& asset, int frame) {
    if (asset.clips.empty() || frame >= asset.clips[0].frames)
        fail("{}: its first clip has no frame {}; lower source.rest_frame", path_text(asset.path), frame);
    Character posed;
    posed.skeleton = asset.skeleton;
    Pose pose(asset.skeleton, asset.clips[0]);
    pose.seek(frame);
    for (int j = 0; j < asset.skeleton.size(); ++j) posed.rest.push_back(pose.world(j));
    return posed;
}

/// Scales the whole scene about the origin, through its top-level nodes.
void rescale(Asset& asset, double factor) {
    for (int j = 0; j < asset.skeleton.size(); ++j) {
        Joint& joint = asset.skeleton.joints[j];
        if (joint.parent != kNoJoint) continue;
        joint.rest.translation *= factor;
        joint.rest.scale *= factor;
        for (Clip& clip : asset.clips) {
            for (Vec3f& translation : clip.tracks[j].translation.values) translation *= factor;
            for (Vec3f& scale : clip.tracks[j].scale.values) scale *= factor;
        }
    }
}

}  // namespace

Asset read_source(const Path& path, const SourceSettings& settings, Notes& notes) {
    // Frames are skipped at the file's own rate, where a calibration pose is one frame, before any other is sampled.
    ReadOptions options = settings.read;
    if (settings.skip_frames > 0) options.fps.reset();
    Asset asset = read_asset(path, options, notes);
    for (Clip& clip : asset.clips) {
        if (settings.skip_frames == 0) break;
        if (settings.skip_frames >= clip.frames) {
            fail("{}: clip \"{}\" has {} frames, and source.skip_frames drops {}; lower it", path_text(path), clip.name,
                 clip.frames, settings.skip_frames);
        }
        clip = slice(clip, settings.skip_frames, clip.frames - settings.skip_frames);
        if (settings.read.fps) clip = resample(clip, *settings.read.fps);
    }
    if (asset.format != Format::bvh && (settings.read.unit_m || settings.read.up)) {
        notes.detail("source.unit and source.up are for BVH; this file declares its own");
    }
    return asset;
}

Character characterise_asset(Asset& asset, const SourceSettings& settings, Notes& notes) {
    std::optional<Character> rest_pose;
    if (settings.rest_pose) {
        Notes unsaid;  // Of that file only the pose is used.
        ReadOptions options = settings.read;
        options.fps.reset();
        const Asset other = read_asset(*settings.rest_pose, options, unsaid);
        rest_pose = characterise_with(other, {}, nullptr, unsaid);
        notes.append({{}, unsaid.consulted});
    }
    if (settings.rest_frame) rest_pose = frame_as_rest_pose(asset, *settings.rest_frame);
    const Character* borrowed = rest_pose ? &*rest_pose : nullptr;
    Character character = characterise_with(asset, settings, borrowed, notes);
    if (!settings.height_m) return character;
    if (character.height <= 0) fail("{}: it has no height to rescale; remove source.height_m", path_text(asset.path));
    notes.note("rescaled from {:.3g} m to {:g} m tall", character.height, *settings.height_m);
    rescale(asset, *settings.height_m / character.height);
    return characterise_with(asset, settings, borrowed, notes);
}

void add_root_if_needed(Subject& subject, const SourceSettings& settings, const std::vector<Layer>& layers,
                        Notes& notes) {
    Asset& asset = subject.asset;
    Character& character = subject.character;
    const auto any_clip = [&](auto holds) { return std::any_of(asset.clips.begin(), asset.clips.end(), holds); };
    const auto layer = std::find_if(layers.begin(), layers.end(), [&](const Layer& candidate) {
        const RootMotion* motion = std::get_if<RootMotion>(&candidate.settings);
        const bool applies = character.config_section != "source" ||
                             any_clip([&](const Clip& clip) { return applies_to(candidate, clip, asset.path); });
        return motion != nullptr && motion->mode != RootMotion::Mode::in_place && applies;
    });
    const int root = character.rig.root;
    int top = body_joint(character);
    if (layer == layers.end() || top == kNoJoint) return;
    // A group node that nothing moves is no joint to an engine.
    if (root != kNoJoint && (asset.skeleton[root].is_bone || settings.rig.contains("root") ||
                             read_joint_name(asset.skeleton[root].name).suggests("root") ||
                             any_clip([&](const Clip& clip) { return clip.tracks[root].varies(); })))
        return;
    while (asset.skeleton[top].parent != root && asset.skeleton[top].parent != kNoJoint)
        top = asset.skeleton[top].parent;
    std::string name = std::get<RootMotion>(layer->settings).joint_name;
    while (find_joint(asset.skeleton, name) != kNoJoint) name += "_motion";
    add_joint_above(asset, top, name);
    notes.note("it has no root joint, so \"{}\" is added above \"{}\"", name, asset.skeleton[top + 1].name);

    character.skeleton = asset.skeleton;
    const Affine above = asset.skeleton[top].parent == kNoJoint ? Affine() : character.rest[asset.skeleton[top].parent];
    character.rest.insert(character.rest.begin() + top, above * to_affine(asset.skeleton[top].rest));
    Model skin = *character.skin;
    for (Mesh& mesh : skin.meshes) {
        mesh.joint += mesh.joint >= top ? 1 : 0;
        for (SkinBone& bone : mesh.bones) bone.joint += bone.joint >= top ? 1 : 0;
    }
    character.skin = std::make_shared<const Model>(std::move(skin));
    character.body_shape = {};
    RoleMap roles;
    for (Role& role : roles_of(character.rig)) {
        for (int& joint : role.joints) joint += joint >= top ? 1 : 0;
        roles[role.name] = role.joints;
    }
    roles["root"] = {top};
    set_roles(character.rig, roles);
}

Subject load_target(const Path& path, const Config& config, Notes& notes) {
    SourceSettings settings = config.retarget.character;
    settings.read.allow_outside_files = config.source.read.allow_outside_files;
    Subject target{read_source(path, settings, notes), {}};
    target.character = characterise_asset(target.asset, settings, notes);
    target.character.config_section = "retarget";
    add_root_if_needed(target, settings, config.layers, notes);
    return target;
}

}  // namespace rigbake
