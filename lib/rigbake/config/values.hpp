#pragma once

#include "rigbake/base/field.hpp"
#include "rigbake/layers/clip_ref.hpp"
#include "rigbake/layers/ground_settings.hpp"
#include "rigbake/layers/point_space.hpp"
#include "rigbake/maths/keyed.hpp"

namespace rigbake {

// The kinds of value that layers share. Each `read` leaves `out` as it is when the field is absent or wrong.

[[nodiscard]] std::optional<Vec3> read_vector(const Field& field);

/// Of any length but zero; it is normalised.
[[nodiscard]] std::optional<Vec3> read_direction(const Field& field);

[[nodiscard]] std::optional<JointRef> read_joint(const Field& field);
[[nodiscard]] std::vector<JointRef> read_joints(const Field& field);

/// Radians.
[[nodiscard]] std::optional<double> read_degrees(const Field& field, Range range_deg = {});

/// An object's `axis` times its `degrees`, in radians.
[[nodiscard]] std::optional<Vec3> read_rotation(const Field& field);

/// A constant, or `{"keys": [{"time", "value"}], "interpolation"}`. `read_value` gives an optional `T`.
template <class T, class ReadValue>
[[nodiscard]] std::optional<Keyed<T>> read_keyed(const Field& field, ReadValue read_value) {
    if (!field.has("keys") && !field.has("interpolation")) {
        const std::optional<T> constant = field.present() ? read_value(field) : std::nullopt;
        return constant ? std::optional(Keyed<T>(*constant)) : std::nullopt;
    }
    Keyed<T> keyed;
    keyed.keys.clear();
    field["interpolation"].choose({"smooth", "linear", "step"}, keyed.interpolation);
    const Field keys = field["keys"].required(R"(a list of {"time": ..., "value": ...})");
    if (keys.is_list() && keys.items().empty()) keys.error("the list is empty; give at least one key");
    for (const Field& key : keys.items()) {
        const std::optional<double> time = key["time"].required("a time in seconds").number();
        const std::optional<T> value = read_value(key["value"].required("the value at this time"));
        if (time && !keyed.keys.empty() && *time <= keyed.keys.back().time) {
            key["time"].error("this is not later than the key before it; list keys in rising order");
        } else if (time && value) {
            keyed.keys.push_back({*time, *value});
        }
    }
    return keyed.keys.empty() ? std::nullopt : std::optional(keyed);
}

/// A number from 0 to 1 that may be keyed.
void read_amount(const Field& field, Keyed<double>& out);

/// Reads the object's `space` and `unit`.
[[nodiscard]] PointSpace read_point_space(const Field& object);

/// The value of a `clips` key.
[[nodiscard]] std::vector<std::string> read_patterns(const Field& field);

/// From an object's `file` and `clip`.
[[nodiscard]] ClipRef read_clip_ref(const Field& object);

[[nodiscard]] GroundSettings read_ground(const Field& field);

}  // namespace rigbake
