#include "rigbake/body/rig.hpp"

namespace rigbake {
namespace {

/// Calls `visit(name, slot)`, where a slot is an `int` or a list of them.
template <class SomeRig, class Visit>
void for_each_slot(SomeRig& rig, Visit visit) {
    visit("root", rig.root);
    visit("hips", rig.hips);
    visit("spine", rig.spine);
    visit("neck", rig.neck);
    visit("head", rig.head);
    visit("jaw", rig.jaw);
    visit("tail", rig.tail);
    for (std::size_t s = 0; s < kSideNames.size(); ++s) {
        const std::string prefix = std::string(kSideNames[s]) + '_';
        auto& side = rig.sides[s];
        visit(prefix + "upper_leg", side.upper_leg);
        visit(prefix + "lower_leg", side.lower_leg);
        visit(prefix + "foot", side.foot);
        visit(prefix + "toes", side.toes);
        visit(prefix + "shoulder", side.shoulder);
        visit(prefix + "upper_arm", side.upper_arm);
        visit(prefix + "lower_arm", side.lower_arm);
        visit(prefix + "hand", side.hand);
        visit(prefix + "eye", side.eye);
        for (std::size_t f = 0; f < kFingerNames.size(); ++f) visit(prefix + kFingerNames[f], side.fingers[f]);
    }
}

}  // namespace

std::vector<Role> roles_of(const Rig& rig) {
    std::vector<Role> roles;
    for_each_slot(rig, [&]<class Slot>(const std::string& name, const Slot& slot) {
        if constexpr (std::is_same_v<Slot, int>) {
            roles.push_back({name, false, std::vector<int>(slot == kNoJoint ? 0 : 1, slot)});
        } else {
            roles.push_back({name, true, slot});
        }
    });
    return roles;
}

void set_roles(Rig& rig, const RoleMap& roles) {
    for_each_slot(rig, [&]<class Slot>(const std::string& name, Slot& slot) {
        const auto found = roles.find(name);
        if (found == roles.end()) return;
        if constexpr (std::is_same_v<Slot, int>) {
            slot = found->second.empty() ? kNoJoint : found->second[0];
        } else {
            slot = found->second;
        }
    });
}

}  // namespace rigbake
