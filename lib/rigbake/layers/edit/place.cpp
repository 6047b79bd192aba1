#include "rigbake/layers/edit/place.hpp"

#include "rigbake/body/body_joint.hpp"
#include "rigbake/layers/edit/change.hpp"
#include "rigbake/layers/edit/move_body.hpp"

namespace rigbake {

void apply_layer(const PlaceLayer& settings, LayerContext& context, BakedClip& baked) {
    const Character& character = context.character;
    Clip& clip = baked.clip;
    const int body = moving_body(character, clip);
    if (body == kNoJoint) {
        context.notes.warn(
            R"(clip "{}" has no hips and nothing that travels, so place leaves it alone; {}.rig can name them)",
            clip.name, character.config_section);
        return;
    }
    const int frame = std::max(static_cast<int>(std::lround(clip.frame_at(settings.time))), baked.timeline.first);
    const Stance now = read_path(character, baked, body)[frame];
    const Affine motion = level_motion(settings.yaw ? *settings.yaw - now.heading : 0, now.origin,
                                       settings.position.value_or(now.origin));
    move_joints(character.skeleton, clip, find_carriers(character, {&clip}, Cast::everyone),
                [&](int /*frame*/) { return motion; });
    move_floor(clip.contacts.floor, motion);
    reread_motion(character, baked);
}

}  // namespace rigbake
