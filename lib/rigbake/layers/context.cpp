#include "rigbake/layers/context.hpp"

namespace rigbake {

void reread_motion(const Character& character, BakedClip& baked) {
    baked.timeline = read_timeline(character, baked.clip);
    baked.inherited_feet.contacts = {};
    baked.inherited_feet.ground_velocity.reset();
    baked.aim.reset();
    if (!baked.footsteps) return;
    const Gait gait = read_gait(character, baked.clip, baked.timeline, baked.inherited_feet);
    baked.footsteps = list_footsteps(gait, read_phases(gait));
}

}  // namespace rigbake
