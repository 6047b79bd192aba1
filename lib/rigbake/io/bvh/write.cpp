// BVH joints have no rest rotation and no scale, so each is written from where it is in the world.
//
// three.js adds a joint's position channels to its OFFSET (toTHREEAnimation in BVHLoader.js), and Blender takes them
// in its place (bvh_node_dict2armature in import_bvh.py). So no joint has both. three.js also reads only one ROOT.

#include <fmt/compile.h>

#include "rigbake/anim/pose.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/bvh/bvh.hpp"
#include "rigbake/io/fbx/transform.hpp"
#include "rigbake/io/seal.hpp"

namespace rigbake::bvh {
namespace {

constexpr double kCentimetres = 100;
constexpr double kStillM = 1e-6;  ///< A joint that strays no farther from its OFFSET needs no position channels.
constexpr int kZxyChannels = 3;   ///< As an FBX rotation order: about Y first, then X, then Z.

struct Bone {
    int joint = kNoJoint;
    int parent = kNoJoint;  ///< The joint of the bone above.
    int depth = 0;
    Vec3 offset{0};  ///< Metres, along the world's axes.
    bool is_leaf = true;
    bool is_end_site = false;
    bool has_positions = false;
    bool holds_offset = false;  ///< It never moves, and stands for the next bone's OFFSET.
    Vec3 held_offset{0};        ///< What the bone before holds for this one.
};

/// The bones and the nodes that join them, depth first. Without bones, every node.
std::vector<Bone> choose_bones(const Skeleton& skeleton, const Clip& clip, const std::vector<Affine>& rest) {
    const bool any = std::any_of(skeleton.joints.begin(), skeleton.joints.end(), std::mem_fn(&Joint::is_bone));
    std::vector<int> branches(skeleton.joints.size());  // Children with a bone at or under them.
    std::vector<int> parents(skeleton.joints.size());
    const auto is_bone = [&](int j) { return skeleton[j].is_bone || !any; };
    for (int j = skeleton.size(); j-- > 0;) {
        parents[j] = skeleton[j].parent;
        if (parents[j] != kNoJoint && (is_bone(j) || branches[j] > 0)) ++branches[parents[j]];
    }
    std::vector<int> depths(skeleton.joints.size(), -1);
    std::vector<Bone> bones;
    int tops = 0;
    for (const int j : parents_first(parents)) {
        const int parent = parents[j] != kNoJoint && depths[parents[j]] >= 0 ? parents[j] : kNoJoint;
        const bool is_top = parent == kNoJoint;
        if (!is_bone(j) && branches[j] < (is_top ? 2 : 1)) continue;
        depths[j] = is_top ? 0 : depths[parent] + 1;
        const bool is_leaf = branches[j] == 0;
        tops += is_top ? 1 : 0;
        bones.push_back({j, parent, depths[j], is_top ? Vec3(0) : rest[j].position - rest[parent].position, is_leaf,
                         is_leaf && !is_top && clip.tracks[j].empty() && skeleton[j].name.starts_with(kEndSitePrefix),
                         is_top});
    }
    if (tops == 1) return bones;
    for (Bone& bone : bones) {
        ++bone.depth;
        if (bone.parent != kNoJoint) continue;
        bone.offset = rest[bone.joint].position;
        bone.has_positions = false;
    }
    bones.insert(bones.begin(), Bone{.is_leaf = false, .has_positions = true});
    return bones;
}

/// Moves the OFFSET of each bone that has position channels onto a new one above it.
std::vector<Bone> with_offsets_apart(const std::vector<Bone>& bones) {
    std::vector<Bone> result;
    std::vector<int> written_depths;  // Of the bones above, by their own depth.
    for (Bone bone : bones) {
        written_depths.resize(bone.depth);
        bone.depth = written_depths.empty() ? 0 : written_depths.back() + 1;
        if (bone.has_positions && bone.offset != Vec3(0)) {
            result.push_back({.joint = bone.joint,
                              .depth = bone.depth++,
                              .offset = bone.offset,
                              .is_leaf = false,
                              .holds_offset = true});
            bone.held_offset = std::exchange(bone.offset, Vec3(0));
        }
        written_depths.push_back(bone.depth);
        result.push_back(bone);
    }
    return result;
}

std::string hierarchy_text(const Skeleton& skeleton, const std::vector<Bone>& bones, Notes& notes) {
    std::string text = "HIERARCHY\n";
    int open = 0;
    const auto line = [&](std::string_view words) { text.append(open, '\t').append(words) += '\n'; };
    const auto close_to = [&](int depth) {
        while (open > depth) {
            --open;
            line("}");
        }
    };
    const auto begin = [&](std::string_view title, const Vec3& offset) {
        line(title);
        line("{");
        ++open;
        line(fmt::format("OFFSET {:.6f} {:.6f} {:.6f}", offset.x, offset.y, offset.z));
    };
    DistinctNames names;
    std::vector<std::string> renamed;
    for (const Bone& bone : bones) {
        close_to(bone.depth);
        if (bone.is_end_site) {
            begin("End Site", bone.offset * kCentimetres);
            continue;
        }
        const std::string own = bone.joint == kNoJoint ? "scene" : skeleton[bone.joint].name;
        std::string name = own;
        const auto ends_word = [](unsigned char c) { return c <= ' ' || c == '{' || c == '}'; };
        std::replace_if(name.begin(), name.end(), ends_word, '_');
        if (name.empty()) name = "joint";
        name = names.claim(name.append(bone.holds_offset ? kOffsetSuffix : ""));
        if (name != own && !bone.holds_offset) renamed.push_back(name);
        begin((bone.depth == 0 ? "ROOT " : "JOINT ") + name, bone.offset * kCentimetres);
        line(bone.has_positions ? "CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation"
                                : "CHANNELS 3 Zrotation Xrotation Yrotation");
        if (bone.is_leaf) begin("End Site", Vec3(0));
    }
    close_to(0);
    text.insert(text.rfind('}'), kBlankSeal);
    if (!renamed.empty())
        notes.note("BVH readers need distinct names of one word, so some are changed: {}", quoted_list(renamed, 4));
    return text;
}

}  // namespace

std::string write(const Skeleton& skeleton, const std::vector<Clip>& clips, Notes& notes) {
    if (clips.size() > 1)
        fail("BVH holds one clip, and there are {}; choose one with --clip, or set output.split_clips", clips.size());
    if (skeleton.joints.empty()) fail("it has no nodes, and BVH needs one; write another format");
    const Clip rest_clip = make_clip("", 0, 30, skeleton.size());
    const Clip& clip = clips.empty() ? rest_clip : clips[0];
    const std::vector<Affine> rest = rest_world(skeleton);
    std::vector<Bone> bones = choose_bones(skeleton, clip, rest);
    std::vector<Quat> from_rest;
    Pose at_rest(skeleton, rest_clip);
    at_rest.seek(0);
    for (int j = 0; j < skeleton.size(); ++j) from_rest.push_back(glm::conjugate(at_rest.rotation(j)));

    Pose pose(skeleton, clip);
    const auto local_of = [&](const Bone& bone) -> Transform {
        const auto turn = [&](int j) { return j == kNoJoint ? kNoRotation : pose.rotation(j) * from_rest[j]; };
        const Quat back = glm::conjugate(turn(bone.parent));
        return {back * (pose.position(bone.joint) - pose.position(bone.parent)), back * turn(bone.joint), Vec3(1)};
    };
    bool scaled = false;
    for (int frame = 0; frame < clip.frames; ++frame) {
        pose.seek(frame);
        for (Bone& bone : bones) {
            bone.has_positions = bone.has_positions || glm::distance(local_of(bone).translation, bone.offset) > kStillM;
            bone.is_end_site = bone.is_end_site && !bone.has_positions;
            scaled =
                scaled || std::abs(pose.size(bone.joint) - at_rest.size(bone.joint)) > 1e-3 * pose.size(bone.joint);
        }
    }
    if (scaled) notes.warn("BVH holds no scale: the joints keep their places, but not their sizes");
    if (std::abs(clip.duration * clip.fps - (clip.frames - 1)) > 0.02)
        notes.note("BVH holds whole frames, so the clip's last, shorter step becomes one");

    bones = with_offsets_apart(bones);
    std::string text = hierarchy_text(skeleton, bones, notes);
    text += fmt::format("MOTION\nFrames: {}\nFrame Time: {:.9f}\n", clip.frames, 1 / clip.fps);
    const auto put = [&](double a, double b, double c) {
        fmt::format_to(std::back_inserter(text), FMT_COMPILE("{:.5f} {:.5f} {:.5f} "), a, b, c);
    };
    std::vector<Vec3> angles(bones.size(), Vec3(0));
    for (int frame = 0; frame < clip.frames; ++frame) {
        pose.seek(frame);
        for (std::size_t b = 0; b < bones.size(); ++b) {
            const Bone& bone = bones[b];
            if (bone.is_end_site) continue;
            const Transform local = bone.holds_offset ? Transform() : local_of(bone);
            const Vec3 place = (local.translation - bone.held_offset) * kCentimetres;
            Vec3& degrees = angles[b];
            degrees = fbx::rotation_to_euler(local.rotation, kZxyChannels, degrees);
            if (bone.has_positions) put(place.x, place.y, place.z);
            put(degrees.z, degrees.x, degrees.y);
        }
        text.back() = '\n';
    }
    return text;
}

}  // namespace rigbake::bvh
