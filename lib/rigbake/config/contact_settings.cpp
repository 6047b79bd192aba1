// The config keys of foot_roll, body_contact and effector.

#include "rigbake/config/layer_settings.hpp"
#include "rigbake/config/values.hpp"

namespace rigbake {
namespace {

constexpr std::array<const char*, 4> kContactKeys{"left", "right", "front_left", "front_right"};

std::optional<std::vector<TimeSpan>> read_spans(const Field& field) {
    if (!field.present()) return std::nullopt;
    std::vector<TimeSpan> spans;
    for (const Field& item : field.items()) {
        const std::optional<std::vector<double>> times = item.numbers(2);
        if (times && (*times)[1] <= (*times)[0]) item.error("it ends before it starts; give [start, end] in seconds");
        if (times) spans.push_back({(*times)[0], (*times)[1]});
    }
    return spans;
}

NodeRef read_node(const Field& field) {
    NodeRef node;
    assign(read_joint(field["node"].required("the name of the node to follow")), node.node);
    node.clip = {field["file"].existing_file(), field["clip"].text().value_or(""), field.place()};
    return node;
}

NodeRef read_node_point(const Field& field) {
    NodeRef node = read_node(field);
    assign(read_vector(field["offset"]), node.offset);
    node.on_palm = field["point"].choice({"palm"}).has_value();
    return node;
}

bool is_node(const Field& field) {
    return field.has("node") || field.has("file") || field.has("clip");
}

std::optional<PivotRef> read_pivot(const Field& field) {
    if (field.is_text()) return PivotRef{Vec3(0), read_joint(field), std::nullopt};
    if (is_node(field)) return PivotRef{Vec3(0), std::nullopt, read_node_point(field)};
    const std::optional<Vec3> point = read_vector(field);
    return point ? std::optional(PivotRef{*point, std::nullopt, std::nullopt}) : std::nullopt;
}

}  // namespace

void read_settings(const Field& field, FootRoll& settings) {
    read_amount(field["weight"], settings.weight);
    assign(read_degrees(field["heel_strike_deg"], {0, 45}), settings.heel_strike);
    assign(read_degrees(field["toe_off_deg"], {0, 70}), settings.toe_off);
    assign(field["blend_s"].number({0.05, 2}), settings.blend_s);
    if (const std::optional<double> mm = field["clearance_mm"].number({0, 300})) settings.clearance_m = *mm / 1000;
    settings.hints.points = {read_vector(field["heel"]), read_vector(field["toe_tip"])};
    settings.ground = read_ground(field["ground"]);
    settings.hints.ground_velocity = settings.ground.velocity;
    for (std::size_t k = 0; k < kContactKeys.size(); ++k)
        settings.hints.contacts[k] = read_spans(field["contacts"][kContactKeys[k]]);
}

void read_settings(const Field& field, BodyContactLayer& settings) {
    read_amount(field["weight"], settings.weight);
    assign(field["self"].flag(), settings.self);
    const Field ground = field["ground"];
    const std::array keys{"mesh", "height", "point", "normal", "velocity"};
    if (std::any_of(keys.begin(), keys.end(), [&](const char* key) { return ground.has(key); })) {
        settings.ground = read_ground(ground);
    } else if (!ground.flag().value_or(true)) {
        settings.ground.reset();
    }
}

void read_settings(const Field& field, Effector& settings) {
    assign(read_joint(field["joint"].required("a role such as \"left_foot\", or a node's name")), settings.joint);
    settings.limb = read_joints(field["limb"]);
    if (field["limb"].present() && field["limb"].one_or_more().size() < 2)
        field["limb"].error("give at least two joints: the limb's upper one, then its lower ones");
    settings.space = read_point_space(field);
    if (is_node(field["position"])) {
        settings.followed = read_node_point(field["position"]);
    } else {
        settings.position = read_keyed<Vec3>(field["position"], read_vector);
    }
    assign(read_keyed<Vec3>(field["offset"], read_vector), settings.offset);
    settings.pivot = read_keyed<PivotRef>(field["pivot"], read_pivot);
    assign(read_keyed<Vec3>(field["rotation"], read_rotation), settings.rotation);
    if (const Field orientation = field["orientation"]; is_node(orientation)) {
        settings.aligned = read_node(orientation);
        if (orientation["axis"].present() || orientation["degrees"].present())
            settings.rotation = Keyed(read_rotation(orientation).value_or(Vec3(0)));
    } else {
        assign(read_keyed<Vec3>(orientation, read_rotation), settings.rotation);
    }
    if (field["point"].choice({"wrist", "palm", "fingertips", "heel", "ball", "toe"}))
        settings.point = read_joint(field["point"]);
    settings.rotation_is_absolute = field.has("orientation");
    settings.gives_rotation = field.has("orientation") || field.has("rotation");
    settings.pole = read_keyed<Vec3>(field["pole"], read_vector);
    if (field.has("orientation") && field.has("rotation"))
        field["orientation"].error("it takes the place of \"rotation\"; give one of the two");
    read_amount(field["reach_translation"], settings.reach_translation);
    read_amount(field["reach_rotation"], settings.reach_rotation);
    read_amount(field["pull"], settings.pull);
    read_amount(field["resist"], settings.resist);
    read_amount(field["stretch"], settings.stretch);
    read_amount(field["weight"], settings.weight);
    assign(field["hold_toes"].flag(), settings.hold_toes);
}

}  // namespace rigbake
