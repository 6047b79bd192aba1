#include "rigbake/bake/first_bone.hpp"

#include "rigbake/anim/pose.hpp"

namespace rigbake {
namespace {

/// For a joint whose parent is scaled evenly.
Transform in_world(Pose& pose, int joint) {
    const int parent = pose.skeleton()[joint].parent;
    const Transform local = pose.local(joint);
    return {pose.to_world(parent, local.translation), pose.rotation(parent) * local.rotation,
            local.scale * pose.scale(parent)};
}

}  // namespace

bool needs_root_on_top(const Config& config, const Subject& subject, Notes& notes) {
    const Skeleton& skeleton = subject.asset.skeleton;
    const int root = subject.character.rig.root;
    if (config.output.engine != Engine::unreal || root == kNoJoint || skeleton[root].parent == kNoJoint) return false;
    const bool wants_root_motion =
        std::ranges::any_of(config.layers, [](const Layer& layer) { return wanted_root(layer).has_value(); });
    // The groups of an FBX may be bones of a skeleton that Unreal has already, which its clips have to keep.
    if (subject.asset.fbx && !wants_root_motion) return false;

    const int top = joints_between(skeleton, kNoJoint, root).front();
    const Clip rest = make_clip("", 0, 1, skeleton.size());
    Pose pose(skeleton, rest);
    pose.seek(0);
    bool can_leave = pose.is_even(skeleton[root].parent);
    for (int j = top; j < skeleton.size() && can_leave; ++j) {
        can_leave = !skeleton[j].is_bone || j == root || is_ancestor(skeleton, root, j) ||
                    (j != top && !is_ancestor(skeleton, top, j));
    }
    if (!can_leave && wants_root_motion) {
        notes.warn(
            "Unreal takes root motion from \"{0}\", and the travel is on \"{1}\", which shares it with other bones or "
            "takes an uneven scale from it; name \"{0}\" as the role root in the config",
            skeleton[top].name, skeleton[root].name);
    }
    return can_leave;
}

Skeleton with_joint_on_top(Skeleton skeleton, int joint) {
    const Clip rest = make_clip("", 0, 1, skeleton.size());
    Pose pose(skeleton, rest);
    pose.seek(0);
    skeleton.joints[joint].rest = in_world(pose, joint);
    skeleton.joints[joint].parent = kNoJoint;
    return skeleton;
}

void put_track_on_top(const Skeleton& skeleton, int joint, Clip& clip) {
    const std::vector<int> above = joints_between(skeleton, kNoJoint, joint);
    const bool is_carried = std::ranges::any_of(above, [&](int j) { return !clip.tracks[j].empty(); });
    Track track;
    Pose pose(skeleton, clip);
    for (int frame = 0; frame < clip.frames; ++frame) {
        pose.seek(frame);
        const Transform world = in_world(pose, joint);
        track.translation.values.emplace_back(world.translation);
        track.rotation.values.emplace_back(world.rotation);
        track.scale.values.emplace_back(world.scale);
    }
    const auto replace = [&](auto& channel, auto& values) {
        if (is_carried || !channel.values.empty()) channel = {std::move(values), channel.stepped && !is_carried};
    };
    Track& own = clip.tracks[joint];
    replace(own.translation, track.translation.values);
    replace(own.rotation, track.rotation.values);
    replace(own.scale, track.scale.values);
    tidy_channels(clip);
}

}  // namespace rigbake
