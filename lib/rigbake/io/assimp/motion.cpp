// An Assimp scene's nodes and animations.

#include <map>
#include <set>

#include "rigbake/io/assimp/convert.hpp"
#include "rigbake/io/assimp/import.hpp"
#include "rigbake/io/resample.hpp"

namespace rigbake {
namespace {

struct NodeKeys {
    int joint = kNoJoint;
    std::array<std::vector<float>, 3> times;  ///< Of translation, rotation and scale.
    std::array<std::vector<float>, 3> values;
};

NodeKeys read_keys(const aiNodeAnim& channel, double ticks_per_second, const Skeleton& skeleton) {
    NodeKeys keys;
    keys.joint = find_joint(skeleton, to_text(channel.mNodeName));
    const auto add = [&](std::size_t which, const auto& key) {
        keys.times.at(which).push_back(static_cast<float>(key.mTime / ticks_per_second));
        keys.values.at(which).insert(keys.values.at(which).end(), {key.mValue.x, key.mValue.y, key.mValue.z});
    };
    for (const aiVectorKey& key : std::span(channel.mPositionKeys, channel.mNumPositionKeys)) add(0, key);
    for (const aiVectorKey& key : std::span(channel.mScalingKeys, channel.mNumScalingKeys)) add(2, key);
    for (const aiQuatKey& key : std::span(channel.mRotationKeys, channel.mNumRotationKeys)) {
        add(1, key);
        keys.values[1].push_back(key.mValue.w);
    }
    return keys;
}

std::vector<NodeKeys> read_animation(const aiAnimation& animation, const Skeleton& skeleton) {
    const double rate = animation.mTicksPerSecond > 0 ? animation.mTicksPerSecond : 25;  // Assimp's own default.
    std::vector<NodeKeys> nodes;
    for (const aiNodeAnim* channel : std::span(animation.mChannels, animation.mNumChannels)) {
        NodeKeys keys = read_keys(*channel, rate, skeleton);
        if (keys.joint != kNoJoint && channel->mNumPositionKeys + channel->mNumRotationKeys > 0)
            nodes.push_back(std::move(keys));
    }
    return nodes;
}

struct KeyRange {
    double start = 0;
    double duration = 0;
    double fps = 0;
};

KeyRange range_of(const std::vector<NodeKeys>& nodes, std::optional<double> fps, double from = -HUGE_VAL,
                  double to = HUGE_VAL) {
    std::vector<std::span<const float>> all_times;
    double start = 1e30;
    double end = -1e30;
    for (const NodeKeys& node : nodes) {
        for (const std::vector<float>& times : node.times) {
            if (times.empty()) continue;
            all_times.emplace_back(times);
            start = std::min<double>(start, times.front());
            end = std::max<double>(end, times.back());
        }
    }
    const double rate = fps ? *fps : infer_rate(all_times, start, 30);
    start = std::isfinite(from) ? from : start;
    end = std::isfinite(to) && to > start ? to : end;
    return {start, end - start, rate};
}

Clip sample_clip(const std::string& name, const std::vector<NodeKeys>& nodes, const KeyRange& range, int joints) {
    Clip clip = make_clip(name, range.duration, range.fps, joints);
    clip.start = range.start;
    for (const NodeKeys& node : nodes) {
        Track& track = clip.tracks[node.joint];
        if (!node.times[0].empty()) track.translation = sample_vectors({node.times[0], node.values[0], 3}, clip);
        if (!node.times[1].empty()) track.rotation = sample_rotations({node.times[1], node.values[1], 4}, clip);
        if (!node.times[2].empty()) track.scale = sample_vectors({node.times[2], node.values[2], 3}, clip);
    }
    return clip;
}

}  // namespace

std::optional<Clip> import_clip(const aiScene& scene, const Skeleton& skeleton, std::optional<double> fps, double start,
                                double end) {
    std::vector<NodeKeys> nodes;
    for (const aiAnimation* animation : std::span(scene.mAnimations, scene.mNumAnimations)) {
        for (NodeKeys& keys : read_animation(*animation, skeleton)) nodes.push_back(std::move(keys));
    }
    if (nodes.empty()) return std::nullopt;
    return sample_clip("", nodes, range_of(nodes, fps, start, end), skeleton.size());
}

void import_motion(const aiScene& scene, std::optional<double> fps, Asset& asset, Notes& notes) {
    std::map<const aiNode*, int> joint_of{{nullptr, kNoJoint}};
    for (const aiNode* node : nodes_in_order(scene)) {
        joint_of[node] = asset.skeleton.size();
        asset.skeleton.joints.push_back({to_text(node->mName), joint_of.at(node->mParent),
                                         decompose(to_affine(node->mTransformation)), false, node->mNumMeshes > 0});
    }
    // Some readers name the top node after the file, which Assimp knows only by a name of its own.
    if (std::string& top = asset.skeleton.joints[0].name; top.starts_with(kAssimpFileStem)) top = "scene";
    require_node_count(asset.skeleton.joints.size());
    std::vector<std::pair<std::string, std::vector<NodeKeys>>> animations;
    std::set<int> animated;
    bool overlap = false;
    for (const aiAnimation* animation : std::span(scene.mAnimations, scene.mNumAnimations)) {
        if (animation->mNumMorphMeshChannels > 0)
            notes.warn("morph weight animation is not read from this format; export FBX or glTF");
        std::vector<NodeKeys> nodes = read_animation(*animation, asset.skeleton);
        for (const NodeKeys& keys : nodes) overlap = !animated.insert(keys.joint).second || overlap;
        if (!nodes.empty()) animations.emplace_back(to_text(animation->mName), std::move(nodes));
    }
    // Collada often has an animation for each node, which together are one clip.
    for (; asset.format == Format::collada && !overlap && animations.size() > 1; animations.pop_back()) {
        std::move(animations.back().second.begin(), animations.back().second.end(),
                  std::back_inserter(animations[0].second));
    }
    std::size_t poses = 0;
    for (const auto& [name, nodes] : animations) {
        const KeyRange range = range_of(nodes, fps);
        count_poses(name, range.duration, range.fps, asset.skeleton.size(), poses);
    }
    for (const auto& [name, nodes] : animations) {
        const std::string clip_name = animations.size() > 1 ? name : valid_utf8(path_text(asset.path.stem()));
        asset.clips.push_back(sample_clip(clip_name, nodes, range_of(nodes, fps), asset.skeleton.size()));
    }
}

}  // namespace rigbake
