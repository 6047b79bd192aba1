// Players take a VRM animation's rest pose for VRM's T-pose, which faces +Z with the palms down. So the motion is
// retargeted onto a skeleton in that pose, with the character's own bone lengths.

#include "rigbake/base/text.hpp"
#include "rigbake/body/character.hpp"
#include "rigbake/io/gltf/draft.hpp"
#include "rigbake/io/gltf/vrm.hpp"
#include "rigbake/retarget/anatomy.hpp"
#include "rigbake/retarget/retarget.hpp"

namespace rigbake::gltf {
namespace {

/// Every joint is named for its VRM bone.
struct TPose {
    const Character& source;
    Skeleton skeleton;
    std::vector<int> sources;  ///< The character's joint for each.

    /// A bone whose rest pose is the character's own, if that is neutral; otherwise it lies along `direction`.
    int add_as_at_rest(const std::string& name, int joint, int parent, const Vec3& direction) {
        const int added = add(name, joint, parent, direction);
        if (added != parent && source.rest_is_neutral)
            skeleton.joints[added].rest.translation = yaw_rotation(-facing_of(source)) * offset(joint, parent);
        return added;
    }
    /// Returns `parent` when the character has no such joint.
    int add(const std::string& name, int joint, int parent, const Vec3& direction) {
        if (joint == kNoJoint) return parent;
        const double length = parent == kNoJoint ? 0 : glm::length(offset(joint, parent));
        skeleton.joints.push_back({name, parent, {glm::normalize(direction) * length}, true, false});
        sources.push_back(joint);
        return skeleton.size() - 1;
    }
    [[nodiscard]] Vec3 offset(int joint, int parent) const {
        return source.rest[joint].position - source.rest[sources[parent]].position;
    }
};

void add_t_pose_arm(TPose& pose, const Side& side, const std::string& prefix, int chest, const Vec3& out) {
    int joint = pose.add_as_at_rest(prefix + "Shoulder", side.shoulder, chest, out + 2.0 * kUp);
    joint = pose.add_as_at_rest(prefix + "UpperArm", side.upper_arm, joint, out);
    joint = pose.add(prefix + "LowerArm", side.lower_arm, joint, out);
    const int hand = pose.add(prefix + "Hand", side.hand, joint, out);
    constexpr std::array kFingers{"Thumb", "Index", "Middle", "Ring", "Little"};
    constexpr std::array kSpread{1.0, 0.25, 0.0, -0.2, -0.45};  // Of each knuckle: forwards, for each unit outwards.
    constexpr std::array kParts{"Metacarpal", "Proximal", "Intermediate", "Distal"};
    for (std::size_t f = 0; f < kFingers.size(); ++f) {
        joint = hand;
        const std::vector<int>& finger = side.fingers[f];
        for (std::size_t i = 0; i < std::min<std::size_t>(finger.size(), 3); ++i) {
            const char* part = kParts.at(f == 0 && i < 2 ? i : i + 1);
            joint = pose.add(prefix + kFingers[f] + part, finger[i], joint,
                             out + kForward * (f == 0 || i == 0 ? kSpread[f] : 0));
        }
    }
}

Skeleton t_pose_of(const Character& character) {
    const Rig& rig = character.rig;
    TPose pose{character, {}, {}};
    const int hips = pose.add("hips", rig.hips, kNoJoint, kUp);
    const std::size_t count = rig.spine.size();
    // VRM needs a spine, even one of no length.
    int chest = pose.add_as_at_rest("spine", count > 0 ? rig.spine[0] : rig.hips, hips, kUp);
    if (count > 1) chest = pose.add_as_at_rest("chest", rig.spine[count / 2], chest, kUp);
    if (count > 2) chest = pose.add_as_at_rest("upperChest", rig.spine.back(), chest, kUp);
    const int neck = pose.add_as_at_rest("neck", rig.neck.empty() ? kNoJoint : rig.neck[0], chest, kUp);
    pose.add_as_at_rest("jaw", rig.jaw, pose.add_as_at_rest("head", rig.head, neck, kUp), kForward);
    int foot = kNoJoint;
    for (std::size_t s = 0; s < rig.sides.size(); ++s) {
        const Side& side = rig.sides[s];
        const std::string prefix = kSideNames[s];
        const Vec3 out(s == 0 ? 1 : -1, 0, 0);
        add_t_pose_arm(pose, side, prefix, chest, out);
        const int thigh = pose.add_as_at_rest(prefix + "UpperLeg", side.upper_leg, hips, out - 0.5 * kUp);
        foot = pose.add(prefix + "Foot", side.foot, pose.add(prefix + "LowerLeg", side.lower_leg, thigh, -kUp), -kUp);
        if (const int toes = pose.add_as_at_rest(prefix + "Toes", side.toes, foot, kForward - 0.4 * kUp);
            toes != foot) {
            Vec3& offset = pose.skeleton.joints[toes].rest.translation;
            offset = Vec3(0, offset.y, glm::length(flattened(offset)));
        }
    }
    // Unless the rest pose stands on a floor, the ankle gets an adult's height for its leg.
    const double ankle = character.rest[rig.sides[1].foot].position.y - character.ground.value_or(0);
    const bool plausible = character.rest_is_neutral && ankle > 0 && ankle < 0.35 * character.leg_length;
    pose.skeleton.joints[hips].rest.translation.y =
        (plausible ? ankle : 0.09 * character.leg_length) - rest_world(pose.skeleton)[foot].position.y;
    return pose.skeleton;
}

Character character_for(const Asset& asset, const Model& skins, Notes& notes) {
    return characterise(
        {path_text(asset.path), asset.skeleton, asset.clips, skins, asset.declared_roles, {}, "", nullptr, {}}, notes);
}

}  // namespace

std::vector<OutputFile> write_vrm_animation(const Asset& asset, std::vector<Clip> clips, const Path& path,
                                            const WriteOptions& options, Notes& notes) {
    Notes ignored;  // What there is to say of the character was said when it was read.
    const Character source = options.character != nullptr
                                 ? *options.character
                                 : character_for(asset, read_model(asset, ModelParts::skins, ignored), ignored);
    const Rig& rig = source.rig;
    if (rig.quadruped || !rig.has_legs() || !rig.sides[0].has_arm() || !rig.sides[1].has_arm() ||
        rig.head == kNoJoint) {
        fail(
            "{}: a VRM animation needs a humanoid with legs, arms and a head; `rigbake inspect` shows what was found, "
            "and source.rig can name the rest",
            path_text(asset.path));
    }
    if (clips.size() > 1) notes.warn("players take only the first clip of a VRM animation; set output.split_clips");
    Asset t_pose{path, Format::vrma, t_pose_of(source)};
    Skeleton& skeleton = t_pose.skeleton;
    Json extension{{"specVersion", "1.0"}};
    for (int j = 0; j < skeleton.size(); ++j) {
        t_pose.declared_roles[skeleton[j].name] = j;
        extension["humanoid"]["humanBones"][skeleton[j].name] = {{"node", j}};
    }
    const Character target = character_for(t_pose, {}, ignored);
    TransferSettings settings;
    settings.match_source = true;
    for (Clip& clip : clips) {
        std::vector<Curve> curves = std::exchange(clip.curves, {});
        clip = retarget(settings, source, clip, target);
        clip.start = 0;
        // VRM moves only the hips, and scales nothing.
        for (std::size_t j = 0; j < clip.tracks.size(); ++j) {
            clip.tracks[j].scale = {};
            if (j > 0) clip.tracks[j].translation = {};
        }
        for (const Curve& curve : curves) {
            if (!is_vrm_curve(curve)) {
                notes.warn("curve \"{}\" is no VRM expression, and is not carried", curve.name);
                continue;
            }
            Json& entry = extension[Json::json_pointer(curve.target.substr(kVrmCurve.size()))];
            if (entry.is_null()) {
                entry["node"] = skeleton.size();
                skeleton.joints.push_back({curve.name, kNoJoint, {}, false, false});
            }
            clip.tracks.resize(skeleton.joints.size());
            set_vrm_track(curve, clip.tracks[entry["node"].get<std::size_t>()]);
        }
    }
    for (Clip& clip : clips) clip.tracks.resize(skeleton.joints.size());
    Draft draft = new_draft(skeleton, {}, notes);
    draft.json["extensionsUsed"] = Json::array({"VRMC_vrm_animation"});
    draft.json["extensions"]["VRMC_vrm_animation"] = std::move(extension);
    add_animations(draft, skeleton, std::move(clips), {}, options);
    return finish(std::move(draft), path, Format::glb, notes);
}

}  // namespace rigbake::gltf
