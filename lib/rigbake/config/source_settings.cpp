#include "rigbake/config/source_settings.hpp"

#include "rigbake/config/values.hpp"

namespace rigbake {
namespace {

void read_rig(const Field& field, std::map<std::string, std::vector<JointRef>>& rig) {
    for (const Role& role : roles_of({})) {
        const Field joints = field[role.name];
        if (!joints.present()) continue;
        std::vector<JointRef>& slot = rig[role.name] = {};
        if (joints.is_null()) continue;
        if (role.is_list) {
            slot = read_joints(joints);
        } else if (const std::optional<JointRef> joint = read_joint(joints)) {
            slot.push_back(*joint);
        }
    }
}

void read_character(const Field& field, SourceSettings& settings) {
    read_rig(field["rig"], settings.rig);
    assign(read_joint(field["character"]), settings.character);
    assign(field["rest_pose"].existing_file(), settings.rest_pose);
    if (field.has("rest_pose")) {
        settings.rest_pose_place = field["rest_pose"].place();
        settings.rest_frame.reset();
    }
}

std::vector<JointOffset> read_offsets(const Field& field) {
    std::vector<JointOffset> offsets;
    for (const Field& item : field.items()) {
        const std::optional<JointRef> joint = read_joint(item["joint"].required("a joint of the target"));
        const std::optional<Vec3> rotation = read_rotation(item);
        if (joint && rotation) offsets.push_back({*joint, from_axis_angle(*rotation)});
    }
    return offsets;
}

ClipAdjustment read_adjustment(const Field& field) {
    ClipAdjustment adjustment{read_patterns(field["clips"].required("the clips that it is for")),
                              field["match_source"].flag(),
                              field["hands"].number(kUnitRange),
                              {}};
    if (field["offsets"].present()) adjustment.offsets = read_offsets(field["offsets"]);
    return adjustment;
}

}  // namespace

std::optional<double> read_unit(const Field& field) {
    constexpr std::array kMetres{1.0, 0.01, 0.001, 0.0254};
    if (!field.is_text()) return field.number({1e-6, 1000});
    const std::optional<std::size_t> unit = field.choice({"m", "cm", "mm", "inch"});
    return unit ? std::optional(kMetres.at(*unit)) : std::nullopt;
}

std::optional<Vec3> read_up(const Field& field) {
    const std::optional<std::size_t> axis = field.choice({"y", "z"});
    return axis ? std::optional(*axis == 0 ? kUp : Vec3(0, 0, 1)) : std::nullopt;
}

void read_retarget(const Field& field, RetargetSettings& retarget) {
    assign(field["target"].existing_file(), retarget.target);
    read_character(field, retarget.character);
    TransferSettings& transfer = retarget.transfer;
    assign(field["match_source"].flag(), transfer.match_source);
    assign(field["hands"].number(kUnitRange), transfer.hands);
    if (field["map"].present()) transfer.map.clear();
    for (const auto& [name, partner] : field["map"].members()) {
        if (const std::optional<JointRef> joint = read_joint(partner))
            transfer.map.push_back({{name, partner.place()}, *joint});
    }
    if (field["offsets"].present()) transfer.offsets = read_offsets(field["offsets"]);
    if (field["per_clip"].present()) transfer.per_clip.clear();
    for (const Field& item : field["per_clip"].items()) transfer.per_clip.push_back(read_adjustment(item));
    assign(field["keep_clips"].flag(), retarget.keep_clips);
    assign(field["merge"].flag(), retarget.merge);
    if (const Field partner = field["partner"]; partner.present()) {
        retarget.partner = {read_joint(partner["source"]), partner["target"].existing_file(),
                            read_joint(partner["character"]), partner.place()};
    }
}

void read_source(const Field& field, SourceSettings& source) {
    read_character(field, source);
    assign(field["rest_frame"].integer({0, 1e9}), source.rest_frame);
    if (field.has("rest_frame") && field.has("rest_pose"))
        field["rest_frame"].error("it takes the place of \"rest_pose\"; give one of the two");
    assign(read_direction(field["forward"]), source.forward);
    assign(field["skip_frames"].integer({0, 1e9}), source.skip_frames);
    assign(field["height_m"].number({0.001, 1000}), source.height_m);
    assign(read_unit(field["unit"]), source.read.unit_m);
    assign(read_up(field["up"]), source.read.up);
    assign(field["recorded_fps"].number({1, 10000}), source.read.recorded_fps);
    field["bvh_positions"].choose({"auto", "replace", "add"}, source.read.bvh_positions);
    assign(field["allow_outside_files"].flag(), source.read.allow_outside_files);
}

}  // namespace rigbake
