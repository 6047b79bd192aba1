#include "rigbake/io/fbx/tree.hpp"

namespace rigbake::fbx {
namespace {

/// Relative. Exporters leave noise in scales that are meant to be even.
constexpr double kEvenScale = 2e-5;
constexpr double kShear = 1e-4;

/// One value, or one a frame.
using Scales = std::vector<Vec3>;

const Vec3& at(const Scales& scales, int frame) {
    return scales[scales.size() == 1 ? 0 : frame];
}

/// For each node: the scale that it takes from above along its own axes, and that times its own.
struct Inheritance {
    std::vector<Scales> taken;
    std::vector<Scales> total;

    void add(const Node& node) {
        const bool plain = node.parent < 0 || node.inherit == Inherit::normal;
        taken.push_back(plain ? Scales{Vec3(1)} : (node.inherit == Inherit::by_axis ? total : taken)[node.parent]);
        total.emplace_back();
    }
};

Vec3 reciprocal(const Vec3& scale) {
    return {scale.x != 0 ? 1 / scale.x : 1, scale.y != 0 ? 1 / scale.y : 1, scale.z != 0 ? 1 / scale.z : 1};
}

bool is_even(const Vec3& scale) {
    return std::max(std::abs(scale.x - scale.y), std::abs(scale.x - scale.z)) <= kEvenScale * std::abs(scale.x);
}

/// Whether the node's own pose is already what a joint needs.
bool inherits_plainly(const Node& node, const Inheritance& scales) {
    if (node.parent < 0 || node.inherit == Inherit::normal) return true;
    const Scales& parent = scales.total[node.parent];
    return !node.has_helper && node.inherit == Inherit::by_axis && std::all_of(parent.begin(), parent.end(), is_even);
}

/// Undoing `parent_scale`, seen from the axes of a child turned by `rotation`. It is diagonal unless there is shear.
Mat3 undo_in_child_axes(const Vec3& parent_scale, const Quat& rotation) {
    const Mat3 r = glm::mat3_cast(rotation);
    const Vec3 undo = reciprocal(parent_scale);
    return glm::transpose(r) * Mat3(undo * r[0], undo * r[1], undo * r[2]);
}

Vec3 diagonal(const Mat3& m) {
    return {m[0][0], m[1][1], m[2][2]};
}

int varying_frames(const Track& track, const Clip& clip) {
    const bool varies =
        std::max({track.translation.values.size(), track.rotation.values.size(), track.scale.values.size()}) > 1;
    return varies ? clip.frames : 1;
}

Inheritance inherit_scales(const Tree& tree, const Skeleton& nodes, const Clip& clip) {
    // Only a node that inherits in another way than the usual needs totals: its own, and its parent's.
    std::vector<bool> is_needed(tree.nodes.size());
    for (std::size_t n = 0; n < is_needed.size(); ++n) {
        const Node& node = tree.nodes[n];
        if (node.parent >= 0 && node.inherit != Inherit::normal) is_needed[n] = is_needed[node.parent] = true;
    }
    Inheritance scales;
    for (int n = 0; n < nodes.size(); ++n) {
        scales.add(tree.nodes[n]);
        if (!is_needed[n]) continue;
        const Channel<Vec3f>& own = clip.tracks[n].scale;
        scales.total[n].reserve(std::max(own.values.size(), scales.taken[n].size()));
        for (int f = 0; f < static_cast<int>(std::max(own.values.size(), scales.taken[n].size())); ++f) {
            scales.total[n].push_back((own.values.empty() ? nodes[n].rest.scale : Vec3(own.at(f))) *
                                      at(scales.taken[n], f));
        }
    }
    return scales;
}

void push(Track& track, const Transform& pose) {
    track.translation.values.emplace_back(pose.translation);
    track.rotation.values.emplace_back(pose.rotation);
    track.scale.values.emplace_back(pose.scale);
}

void convert_axes(const Axes& axes, Track& track) {
    for (Vec3f& t : track.translation.values) t = axes.rotation * Vec3(t) * axes.handedness;
    for (Quatf& r : track.rotation.values) r = Quatf(axes.rotation * Quat(r));
    for (Vec3f& s : track.scale.values) s *= axes.handedness;
}

}  // namespace

void mark_helpers(Tree& tree, const Skeleton& nodes, const Clip& clip) {
    const Inheritance scales = inherit_scales(tree, nodes, clip);
    for (int n = 0; n < nodes.size(); ++n) {
        Node& node = tree.nodes[n];
        if (inherits_plainly(node, scales)) continue;
        for (int f = 0; f < clip.frames && !node.has_helper; ++f) {
            const Mat3 m = undo_in_child_axes(at(scales.total[node.parent], f), local_at(nodes, clip, n, f).rotation);
            node.has_helper = glm::length(Vec3(m[0][1], m[0][2], m[1][2])) > kShear * glm::length(diagonal(m));
        }
    }
}

Clip to_joint_clip(const Tree& tree, const Skeleton& nodes, Clip clip) {
    const Inheritance scales = inherit_scales(tree, nodes, clip);
    std::vector<Track> tracks(tree.nodes.empty() ? 0 : tree.nodes.back().joint + 1);
    for (int n = 0; n < nodes.size(); ++n) {
        const Node& node = tree.nodes[n];
        Track& track = tracks[node.joint];
        if (inherits_plainly(node, scales)) {
            track = std::move(clip.tracks[n]);
            if (node.parent < 0) convert_axes(tree.axes, track);
            continue;
        }
        const Scales& parent = scales.total[node.parent];
        const int frames = std::max({varying_frames(clip.tracks[n], clip), static_cast<int>(parent.size()),
                                     static_cast<int>(scales.total[n].size())});
        for (int f = 0; f < frames; ++f) {
            Transform pose = local_at(nodes, clip, n, f);
            pose.scale = at(scales.total[n], f);
            if (node.has_helper) {
                tracks[node.joint - 1].scale.values.emplace_back(reciprocal(at(parent, f)));
                pose.translation *= at(parent, f);
            } else {
                pose.scale *= diagonal(undo_in_child_axes(at(parent, f), pose.rotation));
            }
            push(track, pose);
        }
        const Track& own = clip.tracks[n];
        if (own.rotation.values.empty()) track.rotation = {};
        if (own.translation.values.empty() && !node.has_helper) track.translation = {};
        track.rotation.stepped = own.rotation.stepped;
        track.translation.stepped = own.translation.stepped && !node.has_helper;
    }
    clip.tracks = std::move(tracks);
    for (Curve& curve : clip.curves) {
        if (curve.morph_joint != kNoJoint) curve.morph_joint = tree.nodes[curve.morph_joint].joint;
    }
    return clip;
}

void for_each_node_poses(const Tree& tree, const Skeleton& joints, const Clip& clip,
                         const std::function<void(int, const NodePoses&)>& emit) {
    const Quat to_file = glm::conjugate(tree.axes.rotation);
    Inheritance scales;
    for (int n = 0; n < std::ssize(tree.nodes); ++n) {
        const Node& node = tree.nodes[n];
        scales.add(node);
        const bool plain = inherits_plainly(node, scales);
        const bool above_varies = scales.taken[n].size() > 1 || (!plain && scales.total[node.parent].size() > 1);
        NodePoses poses(above_varies ? clip.frames : varying_frames(clip.tracks[node.joint], clip));
        for (int f = 0; f < std::ssize(poses); ++f) {
            Transform& pose = poses[f] = local_at(joints, clip, node.joint, f);
            if (node.parent < 0) {
                pose = {to_file * pose.translation * tree.axes.handedness, to_file * pose.rotation,
                        pose.scale * tree.axes.handedness};
            } else if (!plain) {
                const Vec3& parent = at(scales.total[node.parent], f);
                if (node.has_helper) {
                    // What the helper leaves of the parent's scale is even: the resizing of the whole character.
                    const Vec3 undo = local_at(joints, clip, node.joint - 1, f).scale;
                    pose.translation *= undo;
                    if (is_even(undo * parent)) pose.scale *= undo * parent;
                } else {
                    pose.scale *= reciprocal(diagonal(undo_in_child_axes(parent, pose.rotation)));
                }
                pose.scale *= reciprocal(at(scales.taken[n], f));
            }
            scales.total[n].push_back(pose.scale * at(scales.taken[n], f));
        }
        Scales& total = scales.total[n];
        if (std::equal(total.begin() + 1, total.end(), total.begin())) total.resize(1);
        emit(n, poses);
    }
}

}  // namespace rigbake::fbx
