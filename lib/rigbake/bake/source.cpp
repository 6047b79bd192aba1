#include "rigbake/bake/source.hpp"

#include <utility>

#include "rigbake/anim/pose.hpp"
#include "rigbake/bake/body_height.hpp"
#include "rigbake/bake/for_engine.hpp"
#include "rigbake/bake/upright.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/body/body_joint.hpp"
#include "rigbake/body/hierarchy.hpp"
#include "rigbake/body/roles/names.hpp"
#include "rigbake/body/worn_meshes.hpp"
#include "rigbake/retarget/dropouts.hpp"
#include "rigbake/retarget/loose_rotations.hpp"

namespace rigbake {
namespace {

Character characterise_with(const Asset& asset, const SourceSettings& settings, const Character* rest_pose,
                            Notes& notes) {
    const Model skins = read_model(asset, ModelParts::skins, notes);
    return characterise({path_text(asset.path), asset.skeleton, asset.clips, skins, asset.declared_roles, settings.rig,
                         settings.rest_pose_place, rest_pose, settings.forward, settings.character},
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

/// Turns a file that declares its axes, and stands along another.
void stand_for_retargeting(Subject& subject, const SourceSettings& settings, Notes& notes) {
    const Character& character = subject.character;
    if (anatomical(character).rig.has_legs() && !character.rig.has_legs()) return;  // It has no feet to go by.
    const bool rest_stands =
        character.rig.has_legs() && character.rest_is_neutral && character.rest_source == "node pose";
    if (has_no_axes(subject.asset.format) || settings.read.up || (rest_stands && character.rig.quadruped) ||
        !stand_upright(subject.asset, notes, rest_stands ? &character.rig : nullptr))
        return;
    Notes repeated;
    subject.character = characterise_asset(subject.asset, settings, repeated);
}

SourceSettings target_settings(const Config& config) {
    SourceSettings settings = config.retarget.character;
    settings.read.allow_outside_files = config.source.read.allow_outside_files;
    return settings;
}

bool writes_no_model(const OutputSettings& output) {
    return output.split_clips || !output.write.meshes;
}

}  // namespace

Asset read_source(const Path& path, const SourceSettings& settings, Notes& notes) {
    // Frames are skipped at the file's own rate, where a calibration pose is one frame, before any other is sampled.
    ReadOptions options = settings.read;
    if (settings.skip_frames > 0) options.fps.reset();
    Asset asset = read_asset(path, options, notes);
    std::size_t poses = 0;
    for (const Clip& clip : asset.clips) {
        if (!settings.read.fps || options.fps) break;
        try {
            count_poses(clip.name, clip.duration, *settings.read.fps, asset.skeleton.size(), poses);
        } catch (const FileError& error) {
            fail("{}: {}", path_text(path), error.what());
        }
    }
    for (Clip& clip : asset.clips) {
        if (settings.skip_frames == 0) break;
        if (settings.skip_frames >= clip.frames) {
            fail("{}: clip \"{}\" has {} frames, and source.skip_frames drops {}; lower it", path_text(path), clip.name,
                 clip.frames, settings.skip_frames);
        }
        clip = slice(clip, settings.skip_frames, clip.frames - settings.skip_frames);
        if (settings.read.fps) clip = resample(clip, *settings.read.fps);
    }
    if (asset.axes_are_guessed) stand_upright(asset, notes);
    if (asset.format == Format::npz || asset.format == Format::npy) lower_onto_floor(asset);
    if (!has_no_axes(asset.format) && (settings.read.unit_m || settings.read.up))
        notes.detail("source.unit and source.up are for BVH and NumPy files; this one's own are believed");
    return asset;
}

Character characterise_asset(Asset& asset, const SourceSettings& settings, Notes& notes) {
    std::optional<Character> rest_pose;
    if (settings.rest_pose) {
        Notes ignored;  // Of that file only the pose is used.
        ReadOptions options = settings.read;
        options.fps.reset();
        const Asset other = read_asset(*settings.rest_pose, options, ignored);
        rest_pose = characterise_with(other, {}, nullptr, ignored);
        notes.append({{}, ignored.consulted});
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

void add_root(Subject& subject, std::string name, Notes& notes) {
    Asset& asset = subject.asset;
    Character& character = subject.character;
    const int root = character.rig.root;
    int top = body_joint(character);
    if (top == kNoJoint) top = character.rig.hips;
    if (top == kNoJoint) return;
    while (asset.skeleton[top].parent != root && asset.skeleton[top].parent != kNoJoint)
        top = asset.skeleton[top].parent;
    while (find_joint(asset.skeleton, name) != kNoJoint) name += "_motion";
    std::vector<int> index(asset.skeleton.joints.size());
    for (int j = 0; j < asset.skeleton.size(); ++j) index[j] = j + (j >= top ? 1 : 0);
    add_joint_above(asset, top, name);
    subject.gained_root = true;
    notes.note("it has no root joint, so \"{}\" is added above \"{}\"", name, asset.skeleton[top + 1].name);

    character.skeleton = asset.skeleton;
    const Affine above = asset.skeleton[top].parent == kNoJoint ? Affine() : character.rest[asset.skeleton[top].parent];
    character.rest.insert(character.rest.begin() + top, above * to_affine(asset.skeleton[top].rest));
    character.skin = std::make_shared<const Model>(renumbered(*character.skin, index));
    character.body_shape = {};
    character.rig = renumbered(character.rig, index);
    character.rig.root = top;
    if (!character.file_hierarchy) return;
    std::vector<int> parents = anatomical_parents(character);
    for (int& parent : parents) parent += parent >= top ? 1 : 0;
    parents.insert(parents.begin() + top, kNoJoint);
    // In the anatomy, the top of the file's tree may hang from the body.
    int body = character.rig.hips;
    const int old_root = root == kNoJoint ? kNoJoint : index[root];
    while (parents[body] != old_root && parents[body] != kNoJoint) body = parents[body];
    parents[top] = std::exchange(parents[body], top);
    set_anatomy(character, parents, top);
}

void add_root_if_needed(Subject& subject, const SourceSettings& settings, const std::vector<Layer>& layers,
                        Notes& notes) {
    const Asset& asset = subject.asset;
    const auto any_clip = [&](auto holds) { return std::any_of(asset.clips.begin(), asset.clips.end(), holds); };
    // A group node that nothing moves is no joint to an engine.
    if (const int root = subject.character.rig.root;
        root != kNoJoint && (asset.skeleton[root].is_bone || settings.rig.contains("root") ||
                             read_joint_name(asset.skeleton[root].name).suggests("root") ||
                             any_clip([&](const Clip& clip) { return clip.tracks[root].varies(); })))
        return;
    for (const Layer& layer : layers) {
        const std::optional<std::string> name = wanted_root(layer);
        if (name && (subject.character.config_section != "source" || asset.clips.empty() ||
                     any_clip([&](const Clip& clip) { return applies_to(layer, clip, asset.path); }))) {
            add_root(subject, *name, notes);
            return;
        }
    }
}

void prepare_source(Subject& subject, const Config& config, bool retargets, Notes& notes) {
    if (retargets) stand_for_retargeting(subject, config.source, notes);
    const auto plants = [](const Layer& layer) {
        const auto* root_motion = std::get_if<RootMotion>(&layer.settings);
        return std::holds_alternative<FootRoll>(layer.settings) ||
               std::holds_alternative<BodyContactLayer>(layer.settings) ||
               (root_motion != nullptr && root_motion->mode == RootMotion::Mode::from_feet);
    };
    const Character& character = subject.character;
    // On its own skin, a clip is as its animator saw it.
    if (!retargets && (!character.skin->meshes.empty() || std::ranges::none_of(config.layers, plants))) return;
    std::vector<std::string> lowered;
    for (Clip& clip : subject.asset.clips) {
        if (const std::vector<Run> lost = retargets ? bridge_dropouts(character, clip) : std::vector<Run>();
            !lost.empty()) {
            notes.warn(
                "in clip \"{}\" the body is thrown far away and back, first at {:.2f} s; those frames are blended from "
                "their neighbours",
                clip.name, clip.time(lost[0].first));
        }
        if (retargets && refit_loose_rotations(character, clip))
            notes.note("the rotations of clip \"{}\" do not fit its joints' places, so they are taken from those",
                       clip.name);
        if (take_height_from_feet(character, clip)) lowered.push_back(clip.name);
        if (retargets && lift_out_of_floor(character, clip))
            notes.note("clip \"{}\" is under its floor and takes no steps, so it is raised onto it", clip.name);
        if (retargets && subject.asset.axes_are_guessed && bring_down_to_floor(character, clip))
            notes.note("clip \"{}\" is above its floor and takes no steps, so it is lowered onto it", clip.name);
    }
    if (!lowered.empty()) {
        notes.note(
            R"(the hips never move in {}, so their height is taken from the feet; root_motion's "from_feet" adds travel)",
            quoted_list(lowered, 4));
    }
}

Asset read_target(const Path& path, const Config& config, Notes& notes) {
    notes.consult(path);
    return read_source(path, target_settings(config), notes);
}

Subject prepare_target(Asset asset, const Config& config, Notes& notes) {
    const SourceSettings settings = target_settings(config);
    Subject target{std::move(asset), {}};
    target.character = characterise_asset(target.asset, settings, notes);
    // Only its rest pose is used.
    if (const Character& found = target.character;
        !found.rig.has_legs() || !found.rest_is_neutral || found.rest_source != "node pose")
        stand_for_retargeting(target, settings, notes);
    wear_meshes(target.character, read_model(target.asset, ModelParts::loose, notes), notes);
    target.character.config_section = "retarget";
    if (target.character.file_hierarchy) set_anatomy(target.character, anatomical_parents(target.character));
    add_root_if_needed(target, settings, config.layers, notes);
    add_root_to_name(config.output, settings, target, notes);
    if (target.gained_root && writes_no_model(config.output)) {
        notes.note("the clips need a model with that root; to get one, bake {} itself to a file with this config",
                   path_text(target.asset.path));
    }
    check_transfer({}, target.character, target.character);
    // It was read as any source is, but another section of the config corrects it.
    for (Note& note : notes.list) {
        for (const std::string key : {".rig", ".rest_", ".character"})
            note.text = replace_all(note.text, "source" + key, "retarget" + key);
    }
    return target;
}

std::string target_key(const Config& config) {
    const SourceSettings& settings = config.retarget.character;
    std::string key = writes_no_model(config.output) ? "clips" : "model";
    const auto add = [&](std::string_view what, const std::string& text) {
        key += fmt::format(" {} {}:{}", what, text.size(), text);
    };
    for (const auto& [role, joints] : settings.rig) {
        add("role", role);
        for (const JointRef& joint : joints) add("joint", joint.name);
    }
    if (settings.character) add("character", settings.character->name);
    if (settings.rest_pose) add("rest_pose", path_text(*settings.rest_pose));
    if (config.output.root_name) add("root_name", *config.output.root_name);
    for (const Layer& layer : config.layers) {
        if (const std::optional<std::string> name = wanted_root(layer)) add("root", *name);
    }
    return key;
}

}  // namespace rigbake
