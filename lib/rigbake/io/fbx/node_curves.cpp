#include "rigbake/io/fbx/node_curves.hpp"

namespace rigbake::fbx {
namespace {

bool has_pivots(const Node& node) {
    const auto& values = node.settings.values;
    return values[kRotationPivot] != Vec3(0) || values[kScalingPivot] != Vec3(0) || values[kScalingOffset] != Vec3(0);
}

NodeCurves solve_node(const Node& node, const NodePoses& poses, const Track& track, double unit_m) {
    // A pivot moves a joint whose node has no translation keys, and needs none.
    NodeCurves curves{{},
                      {!track.translation.values.empty() && !has_pivots(node), !track.rotation.values.empty(),
                       !track.scale.values.empty()},
                      {}};
    const std::array stepped{track.translation.stepped, track.rotation.stepped, track.scale.stepped};
    for (int p = 0; p < 3; ++p) curves.components.at(p).resize(3, {{}, stepped.at(p)});
    NodeSettings settings = node.settings;
    for (const Transform& pose : poses) {
        solve_placement(settings, pose, unit_m);
        for (int p = 0; p < 3; ++p) {
            const Vec3& value = settings.values.at(p);
            const Vec3& fixed = node.settings.values.at(p);
            // Within the rounding of a pose that was stored in floats.
            const double noise =
                p == kRotation
                    ? 1e-4
                    : 1e-6 * (glm::length(fixed) + (p == kScaling ? 0 : glm::length(pose.translation) / unit_m));
            curves.needed.at(p) = curves.needed.at(p) || glm::distance(value, fixed) > noise;
            for (int c = 0; c < 3; ++c) curves.components.at(p)[c].values.push_back(static_cast<float>(value[c]));
        }
    }
    for (std::vector<Channel<float>>& property : curves.components) {
        for (Channel<float>& component : property) {
            std::vector<float>& v = component.values;
            if (std::equal(v.begin() + 1, v.end(), v.begin())) v = std::vector(1, v[0]);
        }
    }
    return curves;
}

/// Where one of a node's curves shapes another of its joint's channels, or a child's, it keeps all its keys.
Playback playback_of(const Tree& tree, const Node& node, const NodeCurves& curves, const Clip& clip,
                     bool inherited_scale_matters) {
    const bool separate = !has_pivots(node) && !node.has_helper;
    const Quat axes = node.parent < 0 ? tree.axes.rotation : kNoRotation;
    return {{separate, separate, separate && !inherited_scale_matters}, [&, axes](int from, int to, int frame) {
                const double share = (clip.time(frame) - clip.time(from)) / (clip.time(to) - clip.time(from));
                NodeSettings settings = node.settings;
                for (int c = 0; c < 3; ++c)
                    settings.values[kRotation][c] =
                        blend(curves.components[kRotation][c].at(from), curves.components[kRotation][c].at(to), share);
                return axes * evaluate(settings, 1).rotation;
            }};
}

}  // namespace

std::vector<NodeCurves> solve_node_curves(const Tree& tree, const Skeleton& skeleton, const Clip& clip,
                                          std::optional<double> tolerance_m) {
    std::vector<NodeCurves> curves(tree.nodes.size());
    for_each_node_poses(tree, skeleton, clip, [&](int n, const NodePoses& poses) {
        curves[n] = solve_node(tree.nodes[n], poses, clip.tracks[tree.nodes[n].joint], tree.axes.unit_m);
    });
    if (!tolerance_m) return curves;
    const bool odd_inheritance = std::any_of(tree.nodes.begin(), tree.nodes.end(), [](const Node& node) {
        return node.parent >= 0 && node.inherit != Inherit::normal;
    });
    std::vector<Playback> playback(skeleton.joints.size(), {{false, false, false}, {}});
    for (std::size_t n = 0; n < curves.size(); ++n)
        playback[tree.nodes[n].joint] = playback_of(tree, tree.nodes[n], curves[n], clip, odd_inheritance);
    const std::vector<KeptFrames> kept = reduce_keys(skeleton, clip, *tolerance_m, playback);
    for (std::size_t n = 0; n < curves.size(); ++n) curves[n].kept = kept[tree.nodes[n].joint];
    return curves;
}

}  // namespace rigbake::fbx
