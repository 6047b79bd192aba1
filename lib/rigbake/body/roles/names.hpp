#pragma once

#include <map>
#include <string>
#include <string_view>

namespace rigbake {

constexpr int kCentre = -1;

/// What a joint's name says about it, by the table in configs/rig_names.json.
struct NameReading {
    int side = kCentre;      ///< 0 for left, 1 for right.
    bool is_helper = false;  ///< An IK, control, twist or end joint.
    bool is_trunk = false;   ///< A bone of the back or the chest.
    bool is_front = false;   ///< A part of a front leg, whose roles are those of an arm.
    /// The number of a finger that has no other name: 0 for "Finger01", 2 for "finger2-1" or "SecondMC". Else -1.
    int digit = -1;
    /// The roles that it could play, without their side. A lower rank is a surer name for the role: "thigh" for an
    /// upper leg ranks before "hip".
    std::map<std::string, int> ranks;

    [[nodiscard]] bool suggests(const std::string& role) const { return ranks.contains(role); }
    [[nodiscard]] bool is_finger() const;
    /// A bone of a left or right arm or leg, by a word that does not also name a collar or pelvic bone.
    [[nodiscard]] bool is_limb_bone() const;
};

[[nodiscard]] NameReading read_joint_name(std::string_view name);

/// Whether it is named as hair or as a garment that hangs, such as a skirt or a cloak. A word that the name of
/// the `head` has too is the character's prefix, and says nothing.
[[nodiscard]] bool names_drapery(std::string_view name, std::string_view head);

[[nodiscard]] bool names_wing(std::string_view name);

/// Whether a word of a name, in lower case, says left or right.
[[nodiscard]] bool is_side_word(const std::string& word);

}  // namespace rigbake
