#include "rigbake/report/preview_data.hpp"

#include <nlohmann/json.hpp>

#include "rigbake/analyse/heading.hpp"
#include "rigbake/base/bytes.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/body/limbs.hpp"
#include "rigbake/io/textures.hpp"
#include "rigbake/layers/aim/aim_head.hpp"

namespace rigbake {
namespace {

template <class T>
std::string packed(const std::vector<T>& values) {
    return encode_base64(bytes_of(values));
}

std::string packed_rotations(const std::vector<Quatf>& rotations) {
    std::vector<Vec4f> values;
    for (const Quatf& q : rotations) values.emplace_back(q.x, q.y, q.z, q.w);
    return packed(values);
}

Json mesh_json(const Mesh& mesh) {
    std::vector<std::array<std::uint16_t, 4>> indices(mesh.influences.size());
    std::vector<Vec4f> weights(mesh.influences.size(), Vec4f(0));
    for (std::size_t v = 0; v < mesh.influences.size(); ++v) {
        for (int k = 0; k < std::min<int>(4, std::ssize(mesh.influences[v])); ++k) {
            indices[v].at(k) = static_cast<std::uint16_t>(mesh.influences[v][k].bone);
            weights[v][k] = mesh.influences[v][k].weight;
        }
    }
    std::vector<int> bones;
    std::vector<Vec3f> binds;
    for (const SkinBone& bone : mesh.bones) {
        bones.push_back(bone.joint);
        binds.insert(binds.end(), {bone.inverse_bind.basis[0], bone.inverse_bind.basis[1], bone.inverse_bind.basis[2],
                                   bone.inverse_bind.position});
    }
    std::map<int, std::vector<std::uint32_t>> corners;
    for (std::size_t c = 0; c < mesh.corners.size(); ++c)
        corners[mesh.triangle_materials[c / 3]].push_back(mesh.corners[c]);
    Json parts = Json::array();
    for (const auto& [material, list] : corners) parts.push_back({{"material", material}, {"corners", packed(list)}});
    return {{"joint", mesh.joint},
            {"positions", packed(mesh.positions)},
            {"normals", packed(mesh.normals)},
            {"uvs", mesh.uv_sets.empty() ? "" : packed(mesh.uv_sets[0])},
            {"bones", bones},
            {"binds", packed(binds)},
            {"indices", packed(indices)},
            {"weights", packed(weights)},
            {"parts", parts}};
}

/// For each foot and frame: the world positions of its heel, ball and tip, the sole's height and its least speed.
Json feet_json(const Character& character, const Clip& clip, const Gait& gait, const Footsteps& footsteps) {
    Json feet = Json::array();
    for (const FootMotion& foot : gait.feet) {
        std::vector<Vec3f> pivots;
        std::vector<float> heights;
        std::vector<float> speeds;
        for (int f = 0; f < clip.frames; ++f) {
            const int i = gait.own.first + std::max(f - gait.first_frame, 0);
            const int from = std::max(std::min(i, gait.size() - 2), 0);
            const int to = std::min(from + 1, gait.size() - 1);
            double speed = 1e30;
            for (const Pivot pivot : {Pivot::heel, Pivot::ball, Pivot::tip}) {
                const auto at = [&](int k) { return gait.to_world(pivot_point(foot.shape, foot.poses[k], pivot), k); };
                pivots.emplace_back(at(i));
                speed = std::min(speed, glm::length(flattened((at(to) - at(from)) /
                                                                  std::max(gait.times[to] - gait.times[from], 1e-9) -
                                                              footsteps.ground_velocity)));
            }
            const double ground = character.ground.value_or(footsteps.steps.empty() ? 0 : gait.origin.y);
            heights.push_back(static_cast<float>(lowest_height(foot.shape, foot.poses[i]) + gait.origin.y - ground));
            speeds.push_back(static_cast<float>(speed));
        }
        feet.push_back({{"pivots", packed(pivots)}, {"heights", packed(heights)}, {"speeds", packed(speeds)}});
    }
    return feet;
}

/// For each spine joint and the head, its yaw and pitch in degrees from the character's forward on each frame.
Json spine_json(const Character& character, const Clip& clip, const Timeline& timeline) {
    std::vector<int> joints = character.rig.spine;
    if (character.rig.head != kNoJoint) joints.push_back(character.rig.head);
    const std::vector<Stance> stances = read_stances(character, clip, timeline, {});
    Json list = Json::array();
    Pose pose(character.skeleton, clip);
    for (const int joint : joints) {
        const Vec3 face = face_axes(character, joint) * kForward;
        std::vector<float> yaws;
        std::vector<float> pitches;
        for (int f = 0; f < clip.frames; ++f) {
            pose.seek(f);
            const Vec3 direction = pose.rotation(joint) * face;
            yaws.push_back(static_cast<float>(wrap_angle(heading_of(direction) - stances[f].heading) / kDegree));
            pitches.push_back(static_cast<float>(elevation_of(direction) / kDegree));
        }
        list.push_back({{"joint", joint}, {"yaws", packed(yaws)}, {"pitches", packed(pitches)}});
    }
    return list;
}

}  // namespace

Json figure_json(const Subject& subject, Notes& notes) {
    const Character& character = subject.character;
    std::vector<bool> in_body(character.skeleton.joints.size(), !character.rig.has_legs());
    for (const Role& role : roles_of(character.rig)) {
        for (const int joint : role.name == "root" ? std::vector<int>() : role.joints) in_body[joint] = true;
    }
    Json joints = Json::array();
    for (const Joint& joint : character.skeleton.joints) {
        const auto& [t, r, s] = joint.rest;
        const bool drawn = in_body[joints.size()] && (joint.is_bone || character.rig.has_legs());
        joints.push_back({{"name", joint.name},
                          {"parent", joint.parent},
                          {"drawn", drawn},
                          {"rest", {t.x, t.y, t.z, r.x, r.y, r.z, r.w, s.x, s.y, s.z}}});
    }
    // What a conversion would leave behind does not matter to a picture.
    Notes unsaid;
    const Model model = read_model(subject.asset, ModelParts::everything, unsaid);
    notes.append({{}, unsaid.consulted});
    Json meshes = Json::array();
    for (const Mesh& mesh : model.meshes) meshes.push_back(mesh_json(mesh));
    Json materials = Json::array();
    Json images = Json::object();
    for (const Material& material : model.materials) {
        const int image = material.colour_texture;
        const bool textured = image >= 0 && !image_mime_type(model.images[image].bytes).empty();
        if (textured) images[std::to_string(image)] = encode_base64(model.images[image].bytes);
        materials.push_back({{"colour", vector_json(material.colour)}, {"image", textured ? image : -1}});
    }
    return {{"file", path_text(subject.asset.path.filename())},
            {"leg", character.leg_length},
            {"height", character.height},
            {"ground", character.ground.value_or(0)},
            {"forward", vector_json(character.forward)},
            {"hips", character.rig.hips},
            {"head", character.rig.head},
            {"face", vector_json(face_axes(character, character.rig.head) * kForward)},
            {"joints", joints},
            {"meshes", meshes},
            {"materials", materials},
            {"images", images}};
}

Json take_json(const Character& character, const Clip& clip, ClipSummary summary) {
    const Timeline timeline = read_timeline(character, clip);
    Json feet = Json::array();
    if (character.rig.has_legs()) {
        if (!summary.footsteps) {
            Clip analysed = clip;
            find_footsteps(character, analysed, timeline);
            summary.footsteps = list_footsteps(character, analysed);
        }
        feet = feet_json(character, clip, read_gait(character, clip, timeline), *summary.footsteps);
    }
    Json take = clips_json({summary})[0];
    take["feet"] = std::move(feet);
    take["spine"] = spine_json(character, clip, timeline);
    take["targets"] = summary.aim ? packed(summary.aim->targets) : "";
    take["tracks"] = Json::array();
    for (const Track& track : clip.tracks)
        take["tracks"].push_back(
            {packed(track.translation.values), packed_rotations(track.rotation.values), packed(track.scale.values)});
    return take;
}

}  // namespace rigbake
