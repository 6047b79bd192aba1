// The config keys of aim and aim_offsets.

#include "rigbake/config/layer_settings.hpp"
#include "rigbake/config/values.hpp"

namespace rigbake {
namespace {

void read_target(const Field& field, AimTarget& target) {
    if (!field.present()) return;
    target.point = read_keyed<Vec3>(field["point"], read_vector);
    target.space = read_point_space(field);
    target.node = read_joint(field["node"]);
    target.node_clip = read_clip_ref(field);
    assign(read_keyed<double>(field["yaw"], [](const Field& value) { return read_degrees(value); }), target.yaw);
    assign(read_keyed<double>(field["pitch"],
                              [](const Field& value) {
                                  return read_degrees(value, {-90, 90});
                              }),
           target.pitch);
    const std::array given{field.has("point"), field.has("node"), field.has("yaw") || field.has("pitch")};
    if (std::count(given.begin(), given.end(), true) != 1)
        field.error(R"(give one of "point", "node", or "yaw" and "pitch")");
    for (const auto& [key, needs] :
         {std::pair{"space", "point"}, {"unit", "point"}, {"file", "node"}, {"clip", "node"}}) {
        if (field.has(key) && !field.has(needs))
            field[key].error(fmt::format("this goes with \"{}\"; remove it, or give that", needs));
    }
}

void read_angle_range(const Field& field, double widest_deg, Range& out) {
    const std::optional<std::vector<double>> degrees = field.numbers(2, {-widest_deg, widest_deg});
    if (!degrees) return;
    if ((*degrees)[0] > (*degrees)[1]) field.error("the first angle is above the second; give [least, most]");
    out = {(*degrees)[0] * kDegree, std::max((*degrees)[0], (*degrees)[1]) * kDegree};
}

void read_limits(const Field& field, AngleLimits& limits) {
    read_angle_range(field["yaw"], 180, limits.yaw);
    read_angle_range(field["pitch"], 90, limits.pitch);
}

std::vector<SpineJoint> read_spine(const Field& field) {
    constexpr Range kWeight{0, 1e9};
    std::vector<SpineJoint> spine;
    for (const Field& item : field.items()) {
        SpineJoint& joint = spine.emplace_back();
        assign(read_joint(item.is_text() ? item : item["joint"].required("a joint's name")), joint.joint);
        if (item.is_text()) continue;
        joint.yaw_weight = joint.pitch_weight = item["weight"].number(kWeight);
        assign(item["yaw_weight"].number(kWeight), joint.yaw_weight);
        assign(item["pitch_weight"].number(kWeight), joint.pitch_weight);
        joint.frequency_hz = item["frequency_hz"].number({0.01, 1000});
        joint.damping = item["damping"].number({0.01, 100});
    }
    return spine;
}

void read_head(const Field& field, HeadSettings& head) {
    head.joint = read_joint(field["joint"]);
    assign(field["weight"].number(kUnitRange), head.weight);
    if (field["limits"].present())
        read_limits(field["limits"], head.limits.emplace(AngleLimits{{-kPi, kPi}, {-kPi / 2, kPi / 2}}));
    assign(read_degrees(field["soft_edge_deg"], {0, 90}), head.soft_edge);
    head.max_speed = read_degrees(field["max_speed_deg_s"], {1, 1e9});
    assign(field["neck_share"].number(kUnitRange), head.neck_share);
    assign(field["eyes"].flag(), head.eyes);
}

void read_forward(const Field& field, ForwardRule& rule) {
    if (!field.is_list()) {
        if (const auto from = field.choice({"root", "hips"}))
            rule.from = *from == 0 ? ForwardFrom::root : ForwardFrom::hips;
    } else if (const std::optional<Vec3> vector = read_direction(field)) {
        if (glm::length(flattened(*vector)) < 1e-6)
            field.error("this points straight up or down; give a level direction such as [0, 0, 1]");
        rule.from = ForwardFrom::vector;
        rule.vector = *vector;
    }
}

std::vector<AimPose> read_poses(const Field& field) {
    std::vector<AimPose> poses;
    for (const Field& item : field.items()) {
        const AimPose pose{read_clip_ref(item), item["time"].number({0, 1e9}).value_or(0),
                           read_degrees(item["yaw"], {-180, 180}).value_or(0),
                           read_degrees(item["pitch"], {-90, 90}).value_or(0)};
        const auto same_angles = [&](const AimPose& other) {
            return other.yaw == pose.yaw && other.pitch == pose.pitch;
        };
        if (std::any_of(poses.begin(), poses.end(), same_angles))
            item.error("an earlier pose has the same yaw and pitch; give each its own");
        poses.push_back(pose);
    }
    return poses;
}

/// Every key but `target` and `weight`: how the body aims.
void read_aim_body(const Field& field, Aim& settings) {
    read_forward(field["forward"], settings.forward);
    assign(field["forward_smoothing_s"].number({0, 60}), settings.forward.smoothing_s);
    if (field["spine"].present()) settings.spine = read_spine(field["spine"]);
    read_limits(field["limits"], settings.limits);
    if (field["hold"].present()) settings.hold = read_joints(field["hold"]);
    assign(read_vector(field["eye_offset"]), settings.eye_offset);
    read_head(field["head"], settings.head);
    if (const Field end = field["end"]; end.present()) {
        settings.end =
            AimEnd{read_joint(end["joint"].required("the joint that points at the target")).value_or(JointRef()),
                   read_direction(end["axis"]), end["grip"].flag().value_or(true)};
    }
    settings.poses = read_poses(field["poses"]);
}

void read_angles(const Field& field, double widest_deg, std::vector<double>& out) {
    if (!field.present()) return;
    out.clear();
    for (const Field& item : field.items()) {
        const std::optional<double> angle = item.number({-widest_deg, widest_deg});
        if (angle && std::find(out.begin(), out.end(), *angle) != out.end())
            item.error("this angle is already in the list");
        if (angle) out.push_back(*angle);
    }
    if (field.is_list() && field.items().empty()) field.error("the list is empty; give at least one angle");
}

}  // namespace

void read_settings(const Field& field, Aim& settings) {
    read_target(field["target"], settings.target);
    read_amount(field["weight"], settings.weight);
    read_aim_body(field, settings);
}

void read_settings(const Field& field, AimOffsets& settings) {
    read_angles(field["yaw"], 180, settings.yaws_deg);
    read_angles(field["pitch"], 90, settings.pitches_deg);
    assign(field["time"].number({0, 1e9}), settings.time);
    assign(field["animated"].flag(), settings.animated);
    assign(field["additive"].flag(), settings.additive);
    assign(field["name"].text(), settings.name);
    const auto lacks = [&](const char* part, const std::vector<double>& angles) {
        return angles.size() > 1 && settings.name.find(part) == std::string::npos;
    };
    if (lacks("{yaw}", settings.yaws_deg) || lacks("{pitch}", settings.pitches_deg))
        field["name"].error("the clips would share a name; put {yaw} and {pitch} in it");
    read_aim_body(field, settings.aim);
    settings.limits_yaw = field["limits"].has("yaw");
    settings.limits_pitch = field["limits"].has("pitch");
}

}  // namespace rigbake
