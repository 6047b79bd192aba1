#include "rigbake/quality/inherited_pop.hpp"

namespace rigbake {
namespace {

/// The source's joint that plays the role of the one with this label, and that one; or kNoJoint for both.
std::array<int, 2> joints_in_role(const std::string& label, const Character& character, Rig source, bool mirrors) {
    if (mirrors) std::swap(source.sides[0], source.sides[1]);
    const std::vector<Role> own = roles_of(character.rig);
    const std::vector<Role> theirs = roles_of(source);
    for (std::size_t r = 0; r < own.size(); ++r) {
        for (std::size_t k = 0; k < own[r].joints.size() && own[r].joints.size() == theirs[r].joints.size(); ++k) {
            if (joint_label(character.skeleton, own[r].joints[k]) == label)
                return {theirs[r].joints[k], own[r].joints[k]};
        }
    }
    return {kNoJoint, kNoJoint};
}

}  // namespace

bool is_inherited_pop(const Finding& pop, const Character& character, const Clip& baked, const Character& source,
                      const Clip& source_clip, bool mirrors) {
    const auto frame = static_cast<int>(std::lround(baked.frame_at(pop.time.value_or(0))));
    const auto [theirs, own] = joints_in_role(pop.joint, character, source.rig, mirrors);
    if (own == kNoJoint || frame == 0 || baked.source_time.values.empty() || source.file_hierarchy) return false;
    const double turn = angle_between(local_at(character.skeleton, baked, own, frame - 1).rotation,
                                      local_at(character.skeleton, baked, own, frame).rotation);
    const double old_turn =
        angle_between(local_at_time(source.skeleton, source_clip, theirs, baked.source_time.at(frame - 1)).rotation,
                      local_at_time(source.skeleton, source_clip, theirs, baked.source_time.at(frame)).rotation);
    // The bake is to blame if it gave the turn half of what it stands out by.
    return std::abs(turn - old_turn) / kDegree < pop.size.value_or(0) / 2;
}

}  // namespace rigbake
