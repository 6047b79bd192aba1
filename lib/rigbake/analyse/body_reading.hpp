#pragma once

#include "rigbake/analyse/timeline.hpp"
#include "rigbake/base/parallel.hpp"
#include "rigbake/body/shape/touches.hpp"

namespace rigbake {

/// A weight that is 1 up to `full` and 0 from `none` on.
struct Falloff {
    double full = 0;
    double none = 0;

    [[nodiscard]] double at(double value) const { return 1 - smooth_step((value - full) / (none - full)); }
};

/// Metres, on a body of the standard height.
struct NearnessRules {
    Falloff ground{0.025, 0.09};
    Falloff body{0.03, 0.12};
    Falloff head_or_hand{0.05, 0.2};  ///< A salute, or two hands round a cup, is meant from further off.
    Falloff hanging{0.03, 0.05};      ///< An arm that just hangs is near the thigh by chance.
    Falloff rival{0.015, 0.06};       ///< How much further off than the nearest part another may be, and still count.
    double guess_error = 0.03;        ///< A guessed shape may be this much slimmer than the performer.
    double grip_width = 0.6;          ///< Hands further apart hold no one thing.
};
inline constexpr NearnessRules kNearness;

/// What is measured on each sample, before contacts are told from near misses.
struct BodyReading {
    std::vector<double> times;
    double rate = 30;  ///< Samples a second.
    bool loops = false;
    // One a sample, or none for a part that is never near.
    std::array<std::vector<Touch>, kPartCount> ground;
    std::vector<std::vector<Touch>> self{self_pairs().size()};
    std::vector<double> lowest;  ///< Of the trunk and the legs over the floor, on the standard body; or infinity.
    // By side; world, on the standard body.
    std::array<std::vector<Vec3>, 2> palms;
    std::array<std::vector<Vec3>, 2> wrists;
    std::array<std::vector<Vec3>, 2> shoulders;
    std::array<std::vector<double>, 2> on_palms;  ///< From 0 to 1: how far a hand that is down there lies on its palm.
    std::vector<bool> upside_down;                ///< A foot is above a shoulder, and the hips well above.
    std::vector<Vec3> palm_to_palm;               ///< From the right to the left, in the right hand's axes.
    std::vector<Vec3> palms_in_chest;

    [[nodiscard]] int size() const { return static_cast<int>(times.size()); }
    void set(std::vector<Touch>& track, int sample, const Touch& touch) const {
        track.resize(times.size(), Touch{0});
        track[sample] = touch;
    }
};

/// The first and the last of the frames, and others evenly spread at 20 to 40 a second. Contacts change no faster.
[[nodiscard]] std::vector<int> sample_frames(const Clip& clip, Run frames);

/// Each of a clip's frames as a place among `samples`, with a fraction.
[[nodiscard]] std::vector<double> sample_places(const std::vector<int>& samples, int frames);

/// How near each part is to the floor and to the others, on the frames in `samples`.
[[nodiscard]] BodyReading read_body(const Character& character, const Clip& clip, const std::vector<int>& samples,
                                    const Floor& floor, SpareThreads* spare);

}  // namespace rigbake
