#include "rigbake/base/text.hpp"
#include "rigbake/io/gltf/document.hpp"
#include "rigbake/io/gltf/vrm.hpp"

namespace rigbake::gltf {
namespace {

constexpr std::string_view kGaze = "vrm:/lookAt";

const Json& extension_of_root(const Document& document, std::string_view name) {
    return member(member(document.json, "extensions"), name);
}

double number_or(const Json& value, double fallback) {
    return value.is_number() ? value.get<double>() : fallback;
}

/// The joints of a VRM animation's expressions and gaze, each with a curve that has no values yet.
std::vector<std::pair<int, Curve>> vrm_curve_joints(const Document& document) {
    std::vector<std::pair<int, Curve>> found;
    const auto add = [&](const Json& entry, const std::string& name, const std::string& target) {
        const Json& node = member(entry, "node");
        if (node.is_number_unsigned() && node.get<std::size_t>() < document.joint_of_node.size())
            found.emplace_back(document.joint_of_node[node.get<std::size_t>()], Curve{kNoJoint, name, target, {}});
    };
    const Json& animation = extension_of_root(document, "VRMC_vrm_animation");
    for (const char* kind : {"preset", "custom"}) {
        for (const auto& item : member(member(animation, "expressions"), kind).items()) {
            add(item.value(), item.key(),
                std::string(kVrmCurve) + (Json::json_pointer("/expressions") / kind / item.key()).to_string());
        }
    }
    add(member(animation, "lookAt"), "lookAt", std::string(kGaze));
    return found;
}

Quat gaze_at(const Curve& curve, int frame) {
    const std::vector<Channel<float>>& c = curve.components;
    return glm::normalize(Quat(c[3].at(frame), c[0].at(frame), c[1].at(frame), c[2].at(frame)));
}

/// An expression by its VRM 1 name, in a character of either version. Null when it has none.
const Json& find_expression(const Document& document, const std::string& name) {
    const Json& expressions = member(extension_of_root(document, "VRMC_vrm"), "expressions");
    for (const char* kind : {"preset", "custom"}) {
        if (const Json& found = member(member(expressions, kind), name); !found.is_null()) return found;
    }
    static const std::map<std::string, std::string> old_names{{"happy", "joy"},
                                                              {"sad", "sorrow"},
                                                              {"relaxed", "fun"},
                                                              {"aa", "a"},
                                                              {"ih", "i"},
                                                              {"ou", "u"},
                                                              {"ee", "e"},
                                                              {"oh", "o"},
                                                              {"blinkLeft", "blink_l"},
                                                              {"blinkRight", "blink_r"}};
    const std::string preset = old_names.contains(name) ? old_names.at(name) : lower_case(name);
    for (const Json& group :
         member(member(extension_of_root(document, "VRM"), "blendShapeMaster"), "blendShapeGroups")) {
        if (member(group, "presetName") == preset || lower_case(name_of(group)) == lower_case(name)) return group;
    }
    return member(expressions, "");
}

/// The clip's curve for a node's morph weights, which starts as the node's own weights.
Curve& morph_curve(const Document& document, std::size_t node, Clip& clip) {
    const int joint = document.joint_of_node[node];
    for (Curve& curve : clip.curves) {
        if (curve.morph_joint == joint) return curve;
    }
    const Json& owner = document.json["nodes"][node];
    const Json& mesh = element(document.json, "meshes", member(owner, "mesh"));
    const Json& weights = member(owner.contains("weights") ? owner : mesh, "weights");
    Curve curve{joint, document.skeleton[joint].name + " morph weights", "", {}};
    for (std::size_t i = 0; i < member(mesh.at("primitives").at(0), "targets").size(); ++i)
        curve.components.push_back({{i < weights.size() ? weights.at(i).get<float>() : 0}});
    return clip.curves.emplace_back(std::move(curve));
}

/// Returns whether the character has a morph target for it.
bool apply_expression(const Document& document, const std::string& name, const Channel<float>& weight, Clip& clip) {
    const Json& expression = find_expression(document, name);
    const bool binary = member(expression, "isBinary") == true;
    bool bound = false;
    const auto bind = [&](std::size_t node, const Json& index, double amount) {
        std::vector<Channel<float>>& morphs = morph_curve(document, node, clip).components;
        std::vector<float>& values = morphs[index_below(morphs.size(), "targets", index)].values;
        values.resize(clip.frames, float{values[0]});
        for (int frame = 0; frame < clip.frames; ++frame) {
            const double share = std::clamp(weight.at(frame), 0.0F, 1.0F);
            values[frame] += static_cast<float>((binary ? (share > 0.5 ? 1 : 0) : share) * amount);
        }
        bound = true;
    };
    for (const Json& entry : member(expression, "morphTargetBinds"))
        bind(checked_index(document.json, "nodes", member(entry, "node")), member(entry, "index"),
             number_or(member(entry, "weight"), 1));
    // VRM 0 names a mesh, and counts in percent.
    for (const Json& entry : member(expression, "binds")) {
        for (std::size_t node = 0; node < document.joint_of_node.size(); ++node) {
            if (member(document.json["nodes"][node], "mesh") == entry.at("mesh"))
                bind(node, member(entry, "index"), number_or(member(entry, "weight"), 100) / 100);
        }
    }
    return bound;
}

/// Follows the character's range maps, with its eye bones or its look expressions. Returns whether it has either.
bool apply_gaze(const Document& document, const Skeleton& skeleton, const Curve& curve, Clip& clip) {
    const bool old = extension_of_root(document, "VRMC_vrm").is_null();
    const Json& settings = old ? member(extension_of_root(document, "VRM"), "firstPerson")
                               : member(extension_of_root(document, "VRMC_vrm"), "lookAt");
    const bool by_expression =
        member(settings, "type") == "expression" || member(settings, "lookAtTypeName") == "BlendShape";
    // Degrees or a weight at each frame, and zero while the gaze is to the other side.
    const auto mapped = [&](const std::string& range, bool vertical, double sign) {
        const Json& map = member(settings, (old ? "lookAt" : "rangeMap") + range);
        const double most = std::max(number_or(member(map, old ? "xRange" : "inputMaxValue"), 90), 0.01);
        const double scale = number_or(member(map, old ? "yRange" : "outputScale"), by_expression ? 1 : 10);
        Channel<float> channel;
        for (int frame = 0; frame < clip.frames; ++frame) {
            const Vec3 direction = gaze_at(curve, frame) * kForward;
            const double degrees = sign * (vertical ? elevation_of(direction) : heading_of(direction)) / kDegree;
            channel.values.push_back(static_cast<float>(std::clamp(degrees / most, 0.0, 1.0) * scale));
        }
        return channel;
    };
    const Channel<float> up = mapped("VerticalUp", true, 1);
    const Channel<float> down = mapped("VerticalDown", true, -1);
    bool applied = false;
    if (by_expression) {
        for (const auto& [name, weight] : {std::pair{"lookUp", up},
                                           {"lookDown", down},
                                           {"lookLeft", mapped("HorizontalOuter", false, 1)},
                                           {"lookRight", mapped("HorizontalOuter", false, -1)}})
            applied = apply_expression(document, name, weight, clip) || applied;
        return applied;
    }
    const std::map<std::string, int> roles = read_vrm_roles(document);
    const std::vector<Affine> rest = rest_world(skeleton);
    for (const auto& [role, side] : {std::pair{"leftEye", 1.0}, {"rightEye", -1.0}}) {
        if (!roles.contains(role)) continue;
        const int eye = roles.at(role);
        const Quat axes = orientation(rest[eye].basis);
        const Channel<float> outwards = mapped("HorizontalOuter", false, side);
        const Channel<float> inwards = mapped("HorizontalInner", false, -side);
        for (int frame = 0; frame < clip.frames; ++frame) {
            // A VRM 0 character faces -Z.
            const Quat turn = look_rotation(side * (outwards.at(frame) - inwards.at(frame)) * kDegree,
                                            (old ? -1.0 : 1.0) * (up.at(frame) - down.at(frame)) * kDegree);
            set_rotation(skeleton, clip, eye, frame, skeleton[eye].rest.rotation * glm::conjugate(axes) * turn * axes);
        }
        applied = true;
    }
    return applied;
}

}  // namespace

bool is_vrm_animation(const Document& document) {
    return extension_of_root(document, "VRMC_vrm_animation").is_object();
}

bool is_vrm_character(const Document& document) {
    return extension_of_root(document, "VRMC_vrm").is_object() || extension_of_root(document, "VRM").is_object();
}

void lift_vrm_curves(const Document& document, Clip& clip) {
    for (auto& [joint, curve] : vrm_curve_joints(document)) {
        Track& track = clip.tracks[joint];
        if (curve.target == kGaze) {
            curve.components.resize(4, {{}, track.rotation.stepped});
            Quatf last(1, 0, 0, 0);
            for (const Quatf& key : std::exchange(track.rotation, {}).values) {
                last = glm::dot(last, key) < 0 ? -key : key;
                const std::array numbers{last.x, last.y, last.z, last.w};
                for (std::size_t c = 0; c < numbers.size(); ++c) curve.components[c].values.push_back(numbers[c]);
            }
        } else {
            curve.components.resize(1, {{}, track.translation.stepped});
            for (const Vec3f& key : std::exchange(track.translation, {}).values)
                curve.components[0].values.push_back(key.x);
        }
        if (!curve.components[0].values.empty()) clip.curves.push_back(std::move(curve));
    }
}

void set_vrm_track(const Curve& curve, Track& track) {
    const Channel<float>& first = curve.components[0];
    if (curve.target != kGaze) {
        track.translation = {{}, first.stepped};
        for (const float weight : first.values) track.translation.values.emplace_back(weight, 0, 0);
        return;
    }
    std::size_t frames = 0;
    for (const Channel<float>& component : curve.components) frames = std::max(frames, component.values.size());
    track.rotation = {{}, first.stepped};
    for (int frame = 0; frame < static_cast<int>(frames); ++frame)
        track.rotation.values.emplace_back(gaze_at(curve, frame));
}

void place_vrm_curves(const Document& document, const Skeleton& skeleton, Clip& clip, Notes& notes) {
    const auto others_end = std::stable_partition(clip.curves.begin(), clip.curves.end(), std::not_fn(is_vrm_curve));
    const std::vector<Curve> curves(others_end, clip.curves.end());
    if (curves.empty()) return;
    clip.curves.erase(others_end, clip.curves.end());
    const std::vector<std::pair<int, Curve>> joints = vrm_curve_joints(document);
    std::vector<std::string> lost;
    for (const Curve& curve : curves) {
        const auto own = std::find_if(joints.begin(), joints.end(),
                                      [&](const auto& entry) { return entry.second.target == curve.target; });
        if (own != joints.end()) {
            set_vrm_track(curve, clip.tracks[own->first]);
        } else if (!(curve.target == kGaze ? apply_gaze(document, skeleton, curve, clip)
                                           : apply_expression(document, curve.name, curve.components[0], clip))) {
            lost.push_back(curve.name);
        }
    }
    if (!lost.empty())
        notes.warn("these VRM curves drive no morph target or eye of the output, and are not carried: {}",
                   quoted_list(lost, 6));
}

}  // namespace rigbake::gltf
