// The config keys of sequence, place, attach and spring.

#include "rigbake/config/layer_settings.hpp"
#include "rigbake/config/values.hpp"

namespace rigbake {

void read_settings(const Field& field, Sequence& settings) {
    assign(field["name"].text(), settings.name);
    if (settings.name.empty()) field["name"].error("the name is empty; give the new clip one");
    assign(field["blend_s"].number({0.05, 10}), settings.blend_s);
    const Field parts = field["parts"].required(R"(a list such as [{"clip": "walk", "repeat": 3}, {"clip": "idle"}])");
    if (parts.is_list() && parts.items().empty()) parts.error("the list is empty; give at least one part");
    for (const Field& item : parts.items()) {
        SequencePart& part = settings.parts.emplace_back(SequencePart{read_clip_ref(item), 1, item.place()});
        assign(item["repeat"].integer({1, 1000}), part.repeat);
        if (!item.has("file") && !item.has("clip")) item.error(R"(give the "clip" to play, its "file", or both)");
    }
}

void read_settings(const Field& field, PlaceLayer& settings) {
    settings.position = read_vector(field["position"]);
    settings.yaw = read_degrees(field["yaw"]);
    assign(field["time"].number({0, 1e9}), settings.time);
    if (settings.position && settings.position->y != 0) settings.ground.plane = Plane{kUp * settings.position->y};
    if (!field.has("position") && !field.has("yaw"))
        field.error(R"(give a "position", such as [2, 0, -1], a "yaw" in degrees, or both)");
}

void read_settings(const Field& field, Attach& settings) {
    assign(read_joint(field["node"].required("the name of the prop")), settings.node);
    assign(read_joint(field["to"].required("the joint that carries it, such as \"right_hand\"")), settings.to);
    assign(field["start"].number({0, 1e9}), settings.start);
    settings.end = field["end"].number({0, 1e9});
    if (settings.end && *settings.end <= settings.start)
        field.error("it ends before it starts; give an end after the start");
}

void read_settings(const Field& field, SpringLayer& settings) {
    settings.joints = read_joints(field["joints"]);
    if (field["joints"].is_list() && field["joints"].items().empty())
        field["joints"].error("the list is empty; leave the key out to have the chains found");
    settings.frequency_hz = field["frequency_hz"].number({0.05, 10});
    settings.damping = field["damping"].number({0.01, 10});
    assign(field["gravity"].number({0, 10}), settings.gravity);
    assign(field["collide"].flag(), settings.collide);
    read_amount(field["weight"], settings.weight);
}

}  // namespace rigbake
