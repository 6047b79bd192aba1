// The config keys of the clip tools.

#include <set>

#include "rigbake/config/layer_settings.hpp"
#include "rigbake/config/values.hpp"

namespace rigbake {
namespace {

TrimRange read_trim_range(const Field& field) {
    TrimRange range;
    range.place = field.place();
    assign(field["name"].text(), range.name);
    range.start = field["start"].number({0, 1e9});
    range.end = field["end"].number({0, 1e9});
    range.start_frame = field["start_frame"].integer({0, 1e9});
    range.end_frame = field["end_frame"].integer({0, 1e9});
    if ((range.start && range.start_frame) || (range.end && range.end_frame))
        field.error("an end is given both in seconds and in frames; keep one");
    if ((range.start && range.end && *range.end <= *range.start) ||
        (range.start_frame && range.end_frame && *range.end_frame <= *range.start_frame)) {
        field.error("it ends before it starts; give an end after the start");
    }
    return range;
}

std::optional<Vec3> read_axes(const Field& field) {
    if (!field.present()) return std::nullopt;
    Vec3 axes(0);
    for (const Field& item : field.one_or_more()) {
        // The letters may also be written as one word, such as "xz".
        const std::optional<std::string> letters = item.text();
        if (!letters) continue;
        if (letters->empty() || letters->find_first_not_of("xyz") != std::string::npos) {
            item.error(R"(these are not axes; give some of "x", "y" and "z")");
            continue;
        }
        for (const char letter : *letters) axes[letter - 'x'] = 1;
    }
    return axes;
}

}  // namespace

void read_settings(const Field& field, Trim& settings) {
    assign(field["keep_original"].flag(), settings.keep_original);
    const TrimRange own = read_trim_range(field);
    const bool has_own = own.start || own.end || own.start_frame || own.end_frame;
    std::set<std::string> names;
    for (const Field& item : field["ranges"].items()) {
        static_cast<void>(item["name"].required("the sub-clip's name"));
        const TrimRange range = read_trim_range(item);
        if (!names.insert(range.name).second && item.has("name")) {
            item["name"].error("another range has this name; give each its own");
        }
        settings.ranges.push_back(range);
    }
    if (has_own != settings.ranges.empty()) field.error("give either \"start\" and \"end\", or a list of \"ranges\"");
    if (has_own) settings.ranges.push_back(own);
}

void read_settings(const Field& field, Smooth& settings) {
    assign(field["cutoff_hz"].number({0.1, 1000}), settings.cutoff_hz);
    settings.joints = read_joints(field["joints"]);
    if (field["joints"].is_list() && field["joints"].items().empty())
        field["joints"].error("the list is empty; leave the key out to mean every joint");
}

void read_settings(const Field& field, Retime& settings) {
    assign(read_keyed<double>(field["speed"],
                              [](const Field& value) {
                                  return value.number({0.01, 100});
                              }),
           settings.speed);
    settings.duration = field["duration"].number({0.001, 1e6});
    assign(field["reverse"].flag(), settings.reverse);
    if (!field.has("speed") && !field.has("duration") && !field.has("reverse"))
        field.error(R"(give a "speed", such as 1.5, a "duration" in seconds, or "reverse")");
}

void read_settings(const Field& field, PoseLayer& settings) {
    settings.clip = read_clip_ref(field);
    settings.time = field["time"].number({0, 1e9});
    settings.joints = read_joints(field["joints"]);
    assign(field["additive"].flag(), settings.additive);
    assign(field["keep_facing"].flag(), settings.keeps_facing);
    if (settings.additive && settings.keeps_facing)
        field.error(R"(an additive pose has no facing of its own; remove "keep_facing" or "additive")");
    read_amount(field["weight"], settings.weight);
    if (!field.has("file") && !field.has("clip")) field.error(R"(give the "clip" to lay over, its "file", or both)");
    if (field["joints"].is_list() && field["joints"].items().empty())
        field["joints"].error("the list is empty; leave the key out to mean the upper body");
}

void read_settings(const Field& field, RootMotion& settings) {
    field["mode"].choose({"extract", "in_place", "from_feet"}, settings.mode);
    assign(field["smoothing_s"].number({0, 10}), settings.smoothing_s);
    assign(field["heading"].flag(), settings.heading);
    assign(field["name"].text(), settings.joint_name);
    assign(field["start_at_origin"].flag(), settings.start_at_origin);
    settings.axes = read_axes(field["axes"]);
}

void read_settings(const Field& field, Loop& settings) {
    assign(field["blend_s"].number({0.05, 60}), settings.blend_s);
    if (const auto side = field["start_on"].choice({"left", "right"})) settings.start_on = static_cast<int>(*side);
    if (const Field find = field["find"]; find.present()) {
        constexpr Range kLength{0.05, 600};
        constexpr Range kStride{0.5, 2};  // From a sprint's to a slow walk's.
        const std::optional<double> least = find["min_s"].number(kLength);
        const std::optional<double> most = find["max_s"].number(kLength);
        settings.find = {least.value_or(std::min(kStride.low, most.value_or(kStride.high) / 2)),
                         most.value_or(std::max(kStride.high, least.value_or(0) * 2))};
        if (settings.find->low > settings.find->high) find.error("min_s is above max_s; swap them");
    }
}

void read_settings(const Field& field, Mirror& settings) {
    settings.name = field["name"].text();
}

void read_settings(const Field& field, Warp& settings) {
    assign(field["stride"].number(kStrides), settings.stride);
    settings.speed = field["speed_m_s"].number({0.001, 1000});
    assign(read_degrees(field["direction_deg"], {-90, 90}), settings.direction);
    settings.name = field["name"].text();
    if (field.has("stride") && field.has("speed_m_s")) field.error(R"(give "stride" or "speed_m_s", not both)");
    if (!field.has("stride") && !field.has("speed_m_s") && !field.has("direction_deg"))
        field.error(R"(give a "stride", a "speed_m_s" or a "direction_deg")");
}

}  // namespace rigbake
