#include "rigbake/report/preview_data.hpp"

#include <nlohmann/json.hpp>

#include "rigbake/analyse/footfalls.hpp"
#include "rigbake/analyse/heading.hpp"
#include "rigbake/base/bytes.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/body/shape/shape.hpp"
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

/// Each with only the vertices that it moves.
Json morphs_json(const Mesh& mesh) {
    Json morphs = Json::array();
    for (const MorphTarget& morph : mesh.morphs) {
        std::vector<std::uint32_t> vertices;
        std::vector<Vec3f> offsets;
        for (std::uint32_t v = 0; v < morph.offsets.size(); ++v) {
            if (morph.offsets[v] == Vec3f(0)) continue;
            vertices.push_back(v);
            offsets.push_back(morph.offsets[v]);
        }
        morphs.push_back({{"weight", morph.weight}, {"vertices", packed(vertices)}, {"offsets", packed(offsets)}});
    }
    return morphs;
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
            {"morphs", morphs_json(mesh)},
            {"parts", parts}};
}

/// For each foot: its phases, and on each frame the world positions of its heel, ball and tip and the speed that
/// `slide` is read from.
Json feet_json(const Character& character, const Clip& clip, const Gait& gait, const Footsteps& footsteps) {
    Json feet = Json::array();
    for (const FootMotion& foot : gait.feet) {
        std::vector<Vec3f> pivots;
        std::vector<float> speeds;
        for (int f = 0; f < clip.frames; ++f) {
            const int i = gait.own.first + std::max(f - gait.first_frame, 0);
            for (const Pivot pivot : {Pivot::heel, Pivot::ball, Pivot::tip})
                pivots.emplace_back(gait.to_world(pivot_point(foot.shape, foot.poses[i], pivot), i));
            const int from = std::min(i, gait.size() - 2);
            const double speed =
                from < 0 ? 0 : glm::length(slip_at(foot, from)) / (gait.times[from + 1] - gait.times[from]);
            speeds.push_back(static_cast<float>(100 * speed / body_size(character)));
        }
        Json phases = Json::array();
        for (const Footstep& step : footsteps.steps) {
            if (step.side != foot.part.side || step.front != (foot.part.kind == PartKind::hand)) continue;
            for (const PhaseSpan& span : step.phases)
                phases.push_back({{"phase", kPhaseNames.at(static_cast<std::size_t>(span.phase))},
                                  {"start", clip.time(span.frames.first)},
                                  {"end", clip.time(span.frames.last)}});
        }
        feet.push_back({{"pivots", packed(pivots)}, {"speeds", packed(speeds)}, {"phases", phases}});
    }
    return feet;
}

/// The body's contacts, as the report lists them.
Json touches_json(const Character& character, const Clip& clip) {
    Json touches = Json::array();
    for (const BodyTouch& touch : list_body_contacts(clip)) {
        if (index_of(touch.part) == kPartCount) continue;
        const PartShape& shape = shape_of(character)[touch.part];
        if (!shape.exists()) continue;
        touches.push_back({{"part", part_name(touch.part)},
                           {"on", surface_name(touch)},
                           {"joint", shape.joint},
                           {"centre", vector_json(shape.centre)},
                           {"start", clip.time(touch.frames.first)},
                           {"end", clip.time(touch.frames.last)}});
    }
    return touches;
}

/// The bend in degrees of each knee and elbow on each frame, left then right. A limb that is not there has none.
void add_bends(const Character& character, const Clip& clip, Json& take) {
    const Performance performance = read_performance(character, clip);
    for (const int line : {kLeftLeg, kRightLeg, kLeftArm, kRightArm}) {
        std::vector<float> bends;
        for (const BodyLines& pose : performance.poses) {
            if (performance.poses[0][line + 1] == Vec3f(0)) break;
            bends.push_back(static_cast<float>(angle_between(Vec3(pose[line]), Vec3(pose[line + 1])) / kDegree));
        }
        take[line < kLeftArm ? "knees" : "elbows"].push_back(packed(bends));
    }
}

/// What `check` measured the clip against, and the heights that it read.
void add_ground(const Quality& quality, Json& take) {
    take["heights"] = Json::array();
    if (quality.heights_mm[0].empty()) return;
    for (const std::vector<float>& heights : quality.heights_mm) take["heights"].push_back(packed(heights));
    const Ground& ground = quality.ground;
    take["floor"] = {{"point", vector_json(ground.plane.point)}, {"normal", vector_json(ground.plane.normal)}};
    if (!ground.terrain) return;
    std::vector<Vec3f> corners;
    for (const auto& triangle : ground.terrain->triangles)
        corners.insert(corners.end(), {Vec3f(triangle[0]), Vec3f(triangle[1]), Vec3f(triangle[2])});
    take["terrain"] = packed(corners);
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

/// The height of the ankles in the reference pose. It is known with or without a skin.
double feet_level(const Character& character) {
    return character.rig.has_legs() ? middle_of(character.rest, character.rig, &Side::foot).y
                                    : character.ground.value_or(0);
}

}  // namespace

Json figure_json(const Subject& subject, Notes& notes) {
    const Character& character = subject.character;
    std::vector<bool> in_body(character.skeleton.joints.size(), !character.rig.has_legs());
    std::vector<std::string> roles(character.skeleton.joints.size());
    for (const Role& role : roles_of(character.rig)) {
        // A list's joints are counted from its last, which is the one that its name stands for.
        for (std::size_t back = 0; back < role.joints.size(); ++back)
            roles[role.joints.rbegin()[static_cast<std::ptrdiff_t>(back)]] =
                back == 0 ? role.name : fmt::format("{}-{}", role.name, back);
        for (const int joint : role.name == "root" ? std::vector<int>() : role.joints) in_body[joint] = true;
    }
    Json joints = Json::array();
    for (const Joint& joint : character.skeleton.joints) {
        const auto& [t, r, s] = joint.rest;
        const bool drawn = in_body[joints.size()] && (joint.is_bone || character.rig.has_legs());
        joints.push_back({{"name", joint.name},
                          {"parent", joint.parent},
                          {"drawn", drawn},
                          {"role", roles[joints.size()]},
                          {"rest", {t.x, t.y, t.z, r.x, r.y, r.z, r.w, s.x, s.y, s.z}}});
    }
    // What a conversion would leave behind does not matter to a picture.
    Notes ignored;
    const Model model = read_model(subject.asset, ModelParts::everything, ignored);
    notes.append({{}, ignored.consulted});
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
    return {
        {"file", path_text(subject.asset.path.filename())},
        {"leg", character.leg_length},
        {"height", character.height},
        {"stature",
         character.rig.head == kNoJoint ? 0 : character.rest[character.rig.head].position.y - feet_level(character)},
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
    take.erase("contacts");
    take["missed"] = missed_goals_json(take);
    take["feet"] = std::move(feet);
    take["touches"] = touches_json(character, clip);
    add_ground(summary.after ? summary.after->quality : Quality(), take);
    take["morphs"] = Json::array();
    for (const Curve& curve : clip.curves) {
        if (curve.morph_joint == kNoJoint) continue;
        Json weights = Json::array();
        for (const Channel<float>& component : curve.components) weights.push_back(packed(component.values));
        take["morphs"].push_back({{"joint", curve.morph_joint}, {"weights", weights}});
    }
    add_bends(character, clip, take);
    take["spine"] = spine_json(character, clip, timeline);
    take["targets"] = summary.aim ? packed(summary.aim->targets) : "";
    take["tracks"] = Json::array();
    for (const Track& track : clip.tracks)
        take["tracks"].push_back(
            {packed(track.translation.values), packed_rotations(track.rotation.values), packed(track.scale.values)});
    return take;
}

Json missed_goals_json(const Json& clip) {
    Json findings = Json::array();
    for (const Json& miss : clip.value("missed_goals", Json::array())) {
        Json& finding = findings.emplace_back(miss);
        finding["kind"] = "missed_goal";
        finding["text"] =
            fmt::format("{}: \"{}\" is {:.1f} {} from its goal at {:.3f} s", miss["layer"].get<std::string>(),
                        miss["joint"].get<std::string>(), miss["size"].get<double>(), miss["unit"].get<std::string>(),
                        miss["time"].get<double>());
    }
    return findings;
}

Json timing_json(double start, const std::vector<float>& times) {
    return {{"start", rounded(start)}, {"times", packed(times)}};
}

}  // namespace rigbake
