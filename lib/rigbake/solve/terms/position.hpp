#pragma once

#include "rigbake/solve/linearisation.hpp"

namespace rigbake {

/// Where a limb's end should be on one frame.
struct EndPosition {
    Vec3 position{0};             ///< World, metres.
    Firmness firmness{HUGE_VAL};  ///< By default it is not asked to be anywhere.
    bool level = false;           ///< Its height is free.
    bool exact = false;           ///< It is put there on every frame, and a miss is reported.
    bool keeps_bend = false;      ///< The limb's hinges do not help: the body has to.
};

/// `goals` has an entry for each frame of the clip.
[[nodiscard]] std::unique_ptr<Term> position_term(const Problem& problem, int end, std::vector<EndPosition> goals);

}  // namespace rigbake
