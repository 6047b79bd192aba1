#pragma once

#include "support.hpp"

namespace rigbake {

/// A small character, built from chains of bones that each have a box of skin. It faces +Z.
class Puppet {
public:
    Puppet();

    /// A bone from each point to the next. A name with "@" is made for "Left" and, mirrored, for "Right"; one that
    /// starts with "~" has no skin. An empty `parent` is the top node.
    Puppet& chain(const std::string& parent, const std::vector<std::string>& names, const std::vector<Vec3>& points);
    /// More skin on a bone.
    Puppet& box(const std::string& bone, const Vec3& low, const Vec3& high);
    /// A box that hangs from no bone.
    Puppet& loose_box(const std::string& name, const Vec3& low, const Vec3& high);
    /// A box that is a node of its own under a bone.
    Puppet& rigid_box(const std::string& name, const std::string& bone, const Vec3& low, const Vec3& high);
    /// The node that holds the skin.
    Puppet& name_skin(const std::string& name);

    [[nodiscard]] Path saved() const;

private:
    Skeleton skeleton_;
    Model model_;
    std::vector<Vec3> places_;
};

/// Bakes the walk of the sample "tall" onto a character.
[[nodiscard]] Baked walk_on(const Path& target);

}  // namespace rigbake
