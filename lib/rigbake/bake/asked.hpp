#pragma once

#include "rigbake/config/config.hpp"

namespace rigbake {

/// How the layers that a clip has been through are meant to change its poses.
[[nodiscard]] AskedChanges asked_changes(const Character& character, const std::vector<const Layer*>& layers);

/// Whether retargeting is meant to change the poses themselves, because the settings ask for it or because one of the
/// two does not stand as a person does. A bake is then compared with the plain transfer, and not with the source.
[[nodiscard]] bool transfer_changes_poses(const TransferSettings& settings, const Character& source,
                                          const Character& target, const std::string& clip, const Path& file);

}  // namespace rigbake
