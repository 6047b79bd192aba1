#pragma once

#include "rigbake/layers/plant/foot_roll.hpp"

namespace rigbake {

/// Moves the gait's feet so that each contact rolls on its surface without slipping, and each swing clears the floor.
/// Every correction is in proportion to a fault, so a clean gait stays as it is. Returns whether a foot moved.
/// With `shortens_steps`, it also moves footprints towards legs that fall short.
bool plant(const FootRoll& settings, Gait& gait, bool shortens_steps);

/// 1 in a contact, falling to 0 over `seconds` away from it.
[[nodiscard]] std::vector<double> nearness(const Gait& gait, const std::vector<Footfall>& contacts, double seconds);

/// With no skin the sole is a guess, good to a few centimetres and degrees. A contact that is exactly still, and about
/// as near to the floor as that, shows where the sole is better than the guess does: it has no fault to correct.
[[nodiscard]] bool outranks_sole(const Gait& gait, const FootMotion& foot, const Footfall& contact);

/// How far a guessed sole may be from the true one, for a standard leg.
constexpr double kSoleGuessM = 0.03;

/// One end of a contact, and the swing beyond it.
struct Edge {
    int index = 0;
    int direction = 0;  ///< Away from the contact: -1 at the landing, 1 at the lift-off.
    int swing = 0;      ///< Frames to the same foot's neighbouring contact, or to the clip's end.
};

/// The landing and the lift-off of contact `k`.
[[nodiscard]] std::array<Edge, 2> edges_of(const FootMotion& foot, std::size_t k);

/// Fills the gaps between contacts with their edge values, fading over `reach` frames or else crossing to the next.
template <class T>
void fade_into_gaps(std::vector<T>& values, const std::vector<Footfall>& known, double reach) {
    const int count = static_cast<int>(values.size());
    for (std::size_t k = 0; k < known.size(); ++k) {
        for (const int direction : {-1, 1}) {
            const int edge = direction < 0 ? known[k].first : known[k].last;
            const bool outer = direction < 0 ? k == 0 : k + 1 == known.size();
            const double gap = outer ? reach : (direction < 0 ? edge - known[k - 1].last : known[k + 1].first - edge);
            const double length = std::min(reach, gap);
            for (int step = 1, i = edge + direction; step < length && i >= 0 && i < count; ++step, i += direction)
                values[i] += values[edge] * (1 - smooth_step(step / length));
        }
    }
}

}  // namespace rigbake
