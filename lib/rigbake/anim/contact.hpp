#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "rigbake/anim/touch.hpp"
#include "rigbake/maths/signal.hpp"

namespace rigbake {

/// An animal's front leg is an arm, and its paw a hand.
enum class PartKind : std::uint8_t { foot, shin, thigh, hips, trunk, head, upper_arm, forearm, hand, tail };

constexpr int kNoSide = -1;

/// A part of any character's body. Contacts name parts, not joints, so that retargeting carries them as they are.
struct Part {
    PartKind kind = PartKind::foot;
    int side = kNoSide;  ///< 0 for left, 1 for right.

    bool operator==(const Part&) const = default;
};

/// What a planted foot turns about.
enum class Phase : std::uint8_t { heel, flat, ball, toe };

constexpr std::array<const char*, 4> kPhaseNames{"heel", "flat", "ball", "toe"};

/// A part resting on a surface for a run of frames. One that crosses a loop's seam is stored as two.
struct Contact {
    Part part;
    std::optional<Part> on;  ///< Another part; by default the floor, or something that stands on it.
    Run frames;
    double height_legs = 0;      ///< Of that something above the floor, such as a stair, in leg lengths.
    std::vector<Phase> phases;   ///< A footstep has one a frame, which lasts until the next. Other contacts have none.
    std::vector<Touch> touches;  ///< One a frame, or none.
    bool slides_in = false;      ///< The foot is slid along the ground to this footstep, on purpose,
    bool slides_out = false;     ///< or away from it.

    [[nodiscard]] bool is_footstep() const { return !phases.empty(); }
};

/// World space, metres.
struct Plane {
    Vec3 point{0};
    Vec3 normal = kUp;
};

struct Terrain;

/// The ground that a clip was made on, or that a layer has put it on.
struct Floor {
    Plane plane;
    Vec3 velocity{0};          ///< World, metres a second. It moves under an in-place clip.
    std::vector<float> drift;  ///< Metres above the plane on each frame, where a capture's floor wanders; or none.
    std::shared_ptr<const Terrain> terrain;  ///< Set while the clip is where a layer put it on this.
};

/// What a clip touches. It is found once, and then carried with the clip as its curves are.
struct Contacts {
    bool has_footsteps = false;  ///< The floor and the footsteps have been found, even if there are none.
    bool has_body = false;       ///< Likewise the contacts of all other parts.
    Floor floor;
    double roll_share = 1;  ///< For feet that are long for their legs: what the sine of an added roll is scaled by.
    std::vector<Contact> list;
};

/// The contacts of a clip whose frames show the old one's at `positions`: frame numbers with a fraction.
/// `speed` is how many times as fast it plays.
[[nodiscard]] Contacts resample_contacts(const Contacts& contacts, const std::vector<double>& positions, double speed);

/// Those of `frames`, which become frames 0 and on.
[[nodiscard]] Contacts slice_contacts(const Contacts& contacts, Run frames);

/// Swaps left and right. The floor is not moved: `move_floor` does that.
void swap_sides(Contacts& contacts);

/// For a clip that has been moved, turned or mirrored as a whole, by a map that keeps lengths.
void move_floor(Floor& floor, const Affine& motion);

}  // namespace rigbake
