#include "rigbake/layers/clip_ref.hpp"

#include "rigbake/base/text.hpp"

namespace rigbake {

int find_clip(const ClipRef& reference, const std::vector<Clip>& clips, const std::string& file) {
    std::vector<std::string> names;
    for (const Clip& clip : clips) {
        if (clip.name == reference.name || (reference.name.empty() && clips.size() == 1))
            return static_cast<int>(names.size());
        names.push_back(clip.name);
    }
    if (clips.empty())
        throw UsageError(fmt::format("{}: {} has no clips; name a file that has", reference.place, file));
    if (reference.name.empty())
        throw UsageError(fmt::format("{}: {} has {} clips; name one of {}", reference.place, file, clips.size(),
                                     quoted_list(names, 8)));
    const std::string suggestion = did_you_mean(reference.name, names);
    throw UsageError(fmt::format("{}: no clip \"{}\" in {}{}", reference.place, reference.name, file,
                                 !suggestion.empty() ? suggestion : "; it has " + quoted_list(names, 8)));
}

ResolvedClip resolve_clip(const ClipRef& reference, LayerContext& context) {
    const Motion* other = reference.file ? &context.load(*reference.file) : nullptr;
    const std::vector<Clip>& clips = other != nullptr ? other->clips : context.source_clips;
    const std::string& file = other != nullptr ? other->file : context.character.file;
    return {other != nullptr ? other->skeleton : context.character.skeleton, clips[find_clip(reference, clips, file)],
            file};
}

ResolvedNode resolve_node_in(const ClipRef& clip, const JointRef& node, LayerContext& context) {
    const auto plays_role = [&](const Rig& rig, int joint) {
        return std::ranges::any_of(roles_of(rig), [&](const Role& role) {
            return role.name == node.name && (joint == kNoJoint || std::ranges::count(role.joints, joint) > 0);
        });
    };
    if (!clip.file) {
        const int joint = resolve_joint(context.character, node);
        return {joint, plays_role(context.character.rig, joint) ? &context.character : nullptr};
    }
    // A node of that very name is meant first, so a prop's file need not hold a body.
    const Motion& other = context.load(*clip.file);
    if (!plays_role({}, kNoJoint)) return {resolve_node(other.skeleton, other.file, node)};
    const Character& character = other.character();
    if (const int named = find_joint(other.skeleton, node.name); named != kNoJoint)
        return {named, plays_role(character.rig, named) ? &character : nullptr};
    for (const Role& role : roles_of(character.rig)) {
        if (role.name == node.name && !role.joints.empty()) return {role.joints.back(), &character};
    }
    throw UsageError(fmt::format("{}: found no {} in {}; give the node's name, which `rigbake inspect -v` lists",
                                 node.place, node.name, other.file));
}

Affine world_at_time(const Skeleton& skeleton, const Clip& clip, int joint, double seconds) {
    Affine world;
    for (int j = joint; j != kNoJoint; j = skeleton[j].parent)
        world = to_affine(local_at_time(skeleton, clip, j, seconds)) * world;
    return world;
}

}  // namespace rigbake
