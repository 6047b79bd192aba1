#pragma once

#include "rigbake/base/field.hpp"
#include "rigbake/io/asset.hpp"
#include "rigbake/retarget/retarget.hpp"

namespace rigbake {

/// How inputs are read and understood.
struct SourceSettings {
    ReadOptions read;
    std::map<std::string, std::vector<JointRef>> rig;  ///< By role; an empty list says that nothing plays it.
    std::optional<JointRef> character;                 ///< Any joint of the one that is meant, in a file with several.
    std::optional<Path> rest_pose;
    std::optional<int> rest_frame;  ///< Of the first clip.
    std::string rest_pose_place;
    std::optional<Vec3> forward;
    int skip_frames = 0;
    std::optional<double> height_m;
};

/// A second character of the source, who is retargeted with the first.
struct PartnerSettings {
    std::optional<JointRef> source;     ///< Any joint of it in the input. By default it is the next character.
    std::optional<Path> target;         ///< By default the first's.
    std::optional<JointRef> character;  ///< Any joint of it there.
    std::string place;
};

struct RetargetSettings {
    std::optional<Path> target;
    SourceSettings character;  ///< Only its character, rig and rest pose are set.
    TransferSettings transfer;
    bool keep_clips = false;  ///< The target's own.
    bool merge = false;       ///< Every input's clips go into one file.
    std::optional<PartnerSettings> partner;
};

/// Each reads its section's keys over what the settings already hold.
void read_source(const Field& field, SourceSettings& source);
void read_retarget(const Field& field, RetargetSettings& retarget);

/// Metres in a unit that is given by name or as a number.
[[nodiscard]] std::optional<double> read_unit(const Field& field);
[[nodiscard]] std::optional<Vec3> read_up(const Field& field);

}  // namespace rigbake
