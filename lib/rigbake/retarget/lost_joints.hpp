#pragma once

#include "rigbake/retarget/retarget.hpp"

namespace rigbake {

// The source's joints whose motion goes nowhere.

/// Those that move its skin, and drive no joint of the target.
[[nodiscard]] std::vector<int> find_unpaired_joints(const TransferSettings& settings, const Character& source,
                                                    const Character& target);

/// Those of `joints` that move against their parents by enough to be seen.
[[nodiscard]] std::vector<int> moving_joints(const Character& character, const Clip& clip, std::vector<int> joints);

/// Warns of them, given a list for each clip. Fingers, toes and eyes, which many rigs do without, get only a note.
void report_lost_joints(const Character& source, const std::vector<std::vector<int>>& lost, Notes& notes);

}  // namespace rigbake
