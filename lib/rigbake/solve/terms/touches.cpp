#include "rigbake/solve/terms/touches.hpp"

namespace rigbake {

TouchTrack touches_at(const Problem& problem, const Contacts& contacts,
                      const std::function<bool(const Contact&)>& wanted) {
    TouchTrack track;
    for (const Contact& contact : contacts.list) {
        if (contact.touches.empty() || !wanted(contact)) continue;
        track.resize(problem.size(), Touch{0});
        auto sample = std::ranges::lower_bound(problem.samples, contact.frames.first);
        for (; sample != problem.samples.end() && *sample <= contact.frames.last; ++sample)
            track[sample - problem.samples.begin()] = contact.touches[*sample - contact.frames.first];
    }
    return track;
}

double widest_gap(const Touch& touch) {
    constexpr double kSlackM = 0.05;  // At a weight of a half.
    return touch.weight > 0 ? std::max(touch.gap, 0.0F) + kSlackM * (1 - touch.weight) / touch.weight : HUGE_VAL;
}

double meant_overlap(const Touch& touch) {
    constexpr double kDipM = 0.015;
    return std::min<double>(touch.gap, 0) * smooth_step(-touch.gap / kDipM - 1);
}

}  // namespace rigbake
