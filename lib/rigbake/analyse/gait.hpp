#pragma once

#include "rigbake/analyse/foot.hpp"
#include "rigbake/analyse/timeline.hpp"

namespace rigbake {

/// Seconds from the clip's start.
struct TimeSpan {
    double start = 0;
    double end = 0;
};

/// What a config says about the feet. All that it leaves out comes from the clip.
struct GaitHints {
    FootPoints points;
    std::optional<Vec3> ground_velocity;  ///< World, metres a second.
    Vec3 ground_normal = kUp;             ///< Of a slope that the clip is known to be on already.
    /// In the order of `legs_of`: left, right, then an animal's front left and right.
    std::array<std::optional<std::vector<TimeSpan>>, 4> contacts;
};

/// A clip's feet in floor space, where its floor is the plane y = 0 and stands still. A looping clip is laid out three
/// times over, so that what happens across its seam is seen like anything else.
struct Gait {
    std::vector<FootMotion> feet;
    std::vector<double> times;  ///< Seconds from the clip's start, one a pose.
    Run own;                    ///< The poses that are the clip's own frames.
    int first_frame = 0;        ///< The clip's frame for `own.first`.
    bool loops = false;
    bool carried = false;  ///< The contacts came with the clip, and were not found in these poses.
    double fps = 30;
    double scale = 1;  ///< The character's size against a standard one.

    Quat tilt = kNoRotation;    ///< From floor space to the world,
    Vec3 origin{0};             ///< then this offset,
    Vec3 ground_velocity{0};    ///< and this much for each second.
    std::vector<double> drift;  ///< Metres, one a pose or none: how far the floor wanders above that plane.

    [[nodiscard]] int size() const { return static_cast<int>(times.size()); }
    [[nodiscard]] int frames_in(double seconds) const {
        return std::max(1, static_cast<int>(std::lround(seconds * fps)));
    }
    [[nodiscard]] double drift_at(int index) const { return drift.empty() ? 0 : drift[index]; }
    [[nodiscard]] Vec3 to_world(const Vec3& point, int index) const {
        return tilt * point + origin + ground_velocity * times[index] + kUp * drift_at(index);
    }
    [[nodiscard]] bool has_contacts() const {
        return std::any_of(feet.begin(), feet.end(), [](const FootMotion& foot) { return !foot.contacts.empty(); });
    }
    /// The middle of the tops of the legs.
    [[nodiscard]] Vec3 hips(int index) const {
        Vec3 sum(0);
        for (const FootMotion& foot : feet) sum += foot.poses[index].hip;
        return sum / static_cast<double>(feet.size());
    }
};

/// Reads the feet, and changes nothing. The floor and the contacts are the clip's own, if it carries them; otherwise
/// they are found. The character must have legs.
[[nodiscard]] Gait read_gait(const Character& character, const Clip& clip, const Timeline& timeline,
                             const GaitHints& hints = {});

/// Adds those footsteps to the ones that were found in the gait.
void add_stored_footsteps(const Contacts& contacts, double leg_length, Gait& gait);

}  // namespace rigbake
