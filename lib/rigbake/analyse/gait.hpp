#pragma once

#include "rigbake/analyse/foot.hpp"
#include "rigbake/analyse/timeline.hpp"

namespace rigbake {

/// Seconds from the clip's start.
struct TimeSpan {
    double start = 0;
    double end = 0;
};

/// What a config says about the feet and the ground. All that it leaves out is found from the clip.
struct GaitHints {
    FootPoints points;
    std::optional<Plane> ground;
    std::optional<Vec3> ground_velocity;  ///< World, metres a second.
    std::array<std::optional<std::vector<TimeSpan>>, 2> contacts;
    double roll_share = 1;     ///< For feet that are long for their legs: what the sine of an added roll is scaled by.
    bool as_animated = false;  ///< Ground space is level, and the feet are not moved onto any other ground.
};

/// A clip's feet in ground space, where the ground is the plane y = 0 and stands still. A looping clip is laid out
/// three times over, so that what happens across its seam is seen like anything else.
struct Gait {
    std::array<FootMotion, 2> feet{FootMotion(), FootMotion()};  ///< Spelt out, or GCC 12 crashes.
    std::array<std::vector<Run>, 2> contacts;                    ///< Indices into the poses.
    std::vector<double> times;                                   ///< Seconds from the clip's start, one a pose.
    Run own;                                                     ///< The poses that are the clip's own frames.
    int first_frame = 0;                                         ///< The clip's frame for `own.first`.
    bool loops = false;
    double fps = 30;
    double scale = 1;  ///< The character's size against a standard one.

    Quat tilt = kNoRotation;        ///< From ground space to the world,
    Vec3 origin{0};                 ///< then this offset,
    Vec3 ground_velocity{0};        ///< and this much for each second.
    bool draped = false;            ///< The feet were moved from the clip's own ground onto another.
    std::vector<double> hips_rise;  ///< World metres, one a pose: how the body follows them there.

    [[nodiscard]] int size() const { return static_cast<int>(times.size()); }
    [[nodiscard]] int frames_in(double seconds) const {
        return std::max(1, static_cast<int>(std::lround(seconds * fps)));
    }
    [[nodiscard]] Vec3 to_world(const Vec3& point, int index) const {
        return tilt * point + origin + ground_velocity * times[index];
    }
    [[nodiscard]] Vec3 from_world(const Vec3& point, int index) const {
        return glm::conjugate(tilt) * (point - origin - ground_velocity * times[index]);
    }
};

/// The character must have legs.
[[nodiscard]] Gait read_gait(const Character& character, const Clip& clip, const Timeline& timeline,
                             const GaitHints& hints);

}  // namespace rigbake
