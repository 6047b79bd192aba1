#pragma once

#include <vector>

namespace rigbake {

struct Spring {
    double frequency_hz = 2;  ///< Undamped.
    double damping = 1;       ///< Above 0. 1 is critical; less overshoots.
};

enum class SpringStart {
    settled,   ///< At rest on the first goal.
    periodic,  ///< In the state that it ends in, so that a looping goal gives a looping result.
};

/// The spring's position at each of `times` (seconds, rising) as it follows `goals`, which are joined by straight
/// lines. The integration is exact, so the result does not depend on how the times are spaced.
[[nodiscard]] std::vector<double> follow(const Spring& spring, const std::vector<double>& times,
                                         const std::vector<double>& goals, SpringStart start);

}  // namespace rigbake
