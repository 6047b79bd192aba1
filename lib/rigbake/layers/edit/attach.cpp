#include "rigbake/layers/edit/attach.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/layers/clip_ref.hpp"
#include "rigbake/retarget/pairs.hpp"

namespace rigbake {

void check_layer(const Attach& settings, const std::string& /*place*/, LayerContext& context) {
    const Character& character = context.character;
    const int prop = resolve_joint(character, settings.node);
    const int holder = resolve_joint(character, settings.to);
    if (prop == holder || is_ancestor(character.skeleton, prop, holder)) {
        throw UsageError(
            fmt::format(R"({}: "{}" moves with "{}", so it cannot carry it; name a joint outside the prop)",
                        settings.to.place, settings.to.name, settings.node.name));
    }
    if (body_joints(character)[prop]) {
        throw UsageError(
            fmt::format(R"({}: "{}" is a part of the body in {}; name a prop, or move it with an effector)",
                        settings.node.place, settings.node.name, character.file));
    }
}

void apply_layer(const Attach& settings, LayerContext& context, BakedClip& baked) {
    const Character& character = context.character;
    const Skeleton& skeleton = character.skeleton;
    Clip& clip = baked.clip;
    if (settings.start > clip.duration + kKeyTimeTolerance) {
        context.notes.warn(R"(clip "{}" ends at {:g} s, before "{}" is picked up at {:g} s; choose clips with "clips")",
                           clip.name, clip.duration, settings.node.name, settings.start);
        return;
    }
    const int prop = resolve_joint(character, settings.node);
    const int holder = resolve_joint(character, settings.to);
    const auto world = [&](int joint, double time) { return world_at_time(skeleton, clip, joint, time); };
    const double start = std::max(settings.start, clip.time(baked.timeline.first));
    const double end = std::max(settings.end.value_or(clip.duration), start);
    const Affine grip = inverse(world(holder, start)) * world(prop, start);
    const Affine put_down = world(holder, end) * grip;
    // A prop's origin need not be at its handle, so only a gap longer than an arm is sure to be a mistake.
    constexpr double kOutOfReachLegs = 0.75;
    const double gap = glm::distance(world(holder, start).position, world(prop, start).position);
    if (gap > kOutOfReachLegs * character.leg_length) {
        context.notes.warn(
            R"(clip "{}": "{}" is {:.2f} m from "{}" when it is picked up at {:g} s; an effector before attach can bring them together)",
            clip.name, settings.node.name, gap, settings.to.name, start);
    }
    PoseEditor pose(skeleton, clip);
    for (int f = 0; f < clip.frames; ++f) {
        if (clip.time(f) < start) continue;
        pose.seek(f);
        pose.restore(prop, clip.time(f) < end ? pose.world(holder) * grip : put_down);
    }
}

}  // namespace rigbake
