#include "rigbake/layers/sequence/stretch.hpp"

#include "rigbake/analyse/travel.hpp"
#include "rigbake/anim/pose.hpp"
#include "rigbake/body/body_joint.hpp"
#include "rigbake/layers/contact/contact_layers.hpp"
#include "rigbake/layers/edit/cycle.hpp"
#include "rigbake/layers/edit/loop.hpp"
#include "rigbake/layers/edit/move_body.hpp"
#include "rigbake/layers/edit/root_motion.hpp"

namespace rigbake {
namespace {

/// Whether a loop goes through its seam at about its usual speed. An attack that ends in its first pose does not.
bool keeps_going(const Character& character, const BakedClip& baked, int body) {
    constexpr double kSlowestLegsS = 0.1;
    constexpr double kLeastShare = 0.5;
    const Clip& clip = baked.clip;
    Pose pose(character.skeleton, clip);
    const auto place_at = [&](int frame) {
        pose.seek(frame);
        return flattened(pose.position(body)) - clip.contacts.floor.velocity * clip.time(frame);
    };
    const auto speed = [&](int from, int to) {
        const Vec3 start = place_at(from);
        return glm::distance(start, place_at(to)) / (clip.time(to) - clip.time(from));
    };
    const int last = clip.frames - 1;
    const int edge = std::max(last / 10, 1);
    const double usual = speed(0, last);
    return usual > kSlowestLegsS * character.leg_length &&
           std::min(speed(0, edge), speed(last - edge, last)) > kLeastShare * usual;
}

/// Closes a loop whose ends only nearly meet. One that was keyed to meet is left exactly as it is.
void close_if_rough(LayerContext& context, BakedClip& baked) {
    constexpr double kMeets = 0.5 * kDegree;
    const Character& character = context.character;
    const int body = moving_body(character, baked.clip);
    bool meets = baked.timeline.cycle.has_value();
    // The body, and what is above it, may turn with the loop.
    for (int j = 0; j < character.skeleton.size() && meets; ++j) {
        const std::vector<Quatf>& keys = baked.clip.tracks[j].rotation.values;
        meets = keys.empty() || angle_between(Quat(keys.front()), Quat(keys.back())) < kMeets ||
                (body != kNoJoint && (j == body || is_ancestor(character.skeleton, j, body)));
    }
    if (!meets) apply_layer(Loop(), context, baked);
}

}  // namespace

Take read_take(const SequencePart& part, const std::vector<BakedClip>& clips, LayerContext& context) {
    const Character& character = context.character;
    const auto own = std::ranges::find_if(clips, [&](const BakedClip& baked) {
        return !part.clip.file && (baked.clip.name == part.clip.name || (part.clip.name.empty() && clips.size() == 1));
    });
    Take take{&part, own != clips.end() ? *own : context.borrow(part.clip, context.notes)};
    BakedClip& baked = take.baked;
    if (baked.source_clip >= 0) baked.origins = {{std::nullopt, baked.source_clip}};
    // They are reported with the clip that they are of.
    if (own != clips.end()) baked.misses.clear();
    if (baked.timeline.first > 0) {
        baked.clip = slice(baked.clip, 1, baked.clip.frames - 1);
        reread_motion(character, baked);
    }
    if (baked.clip.frames < 2) {
        throw UsageError(
            fmt::format(R"({}: clip "{}" is a single pose, and takes no time; lay it on with a pose layer)", part.place,
                        baked.clip.name));
    }
    if (part.repeat > 1 && baked.timeline.rough_cycle) close_if_rough(context, baked);
    return take;
}

void plant_take(LayerContext& context, Take& take) {
    BakedClip& baked = take.baked;
    if (!context.character.rig.has_legs() || baked.footsteps) return;
    const BodyContactLayer touches;
    FootRoll planting;
    planting.heel_strike = planting.toe_off = 0;  // The feet roll as they did.
    apply_layer(ContactLayers{baked.clip.contacts.has_body ? &touches : nullptr, &planting}, context, baked);
}

void prepare_for_joins(LayerContext& context, Take& take) {
    const Character& character = context.character;
    BakedClip& baked = take.baked;
    const int body = moving_body(character, baked.clip);
    if (body == kNoJoint) return;
    plant_take(context, take);
    find_footsteps(character, baked.clip, baked.timeline);
    const Floor& floor = baked.clip.contacts.floor;
    if (floor.terrain || floor.plane.normal != kUp) {
        throw UsageError(fmt::format(
            R"({}: clip "{}" is not on level ground, so it cannot be joined; make the sequence on a level floor, and give "ground" to a foot_roll after it)",
            take.part->place, baked.clip.name));
    }
    if (baked.timeline.rough_cycle && keeps_going(character, baked, body)) {
        close_if_rough(context, baked);
        const auto strides = std::max<std::size_t>(find_landings(character, baked, 0).size(), 1);
        take.stride_s = take.loops() ? baked.clip.duration / static_cast<double>(strides) : 0;
    }
    const int root = character.rig.root;
    if (root != kNoJoint && character.skeleton[root].is_bone && character.rig.hips != kNoJoint &&
        !root_path(character, baked.clip, baked.timeline, body))
        apply_layer(RootMotion(), context, baked);
}

Stretch make_stretch(const Character& character, const Take& take, double fps) {
    constexpr double kOnFrame = 0.02;  // Of a frame: key times are stored rounded.
    const Clip& source = take.baked.clip;
    const bool repeats = take.loops() && (take.part->repeat > 1 || take.stride_s > 0);
    Stretch stretch{&take};
    stretch.steps = repeats ? static_cast<int>(std::lround(take.part->repeat * source.duration * fps))
                            : static_cast<int>(source.duration * fps + kOnFrame);
    stretch.steps = std::max(stretch.steps, 1);
    stretch.last_entry = std::max(static_cast<int>(std::lround(take.stride_s * fps)) - 1, 0);
    stretch.slack = (stretch.last_entry + 1) / 2;
    const double duration = (stretch.last_entry + stretch.steps + stretch.slack) / fps;
    Clip& clip = stretch.clip = repeats ? play_cycle(character, source, 0, duration, fps)
                                        : resample(source, fps, duration, [](double time) { return time; });
    stretch.headings.assign(clip.frames, 0);
    const int body = moving_body(character, source);
    if (body == kNoJoint) return stretch;
    const std::vector<Stance> path = read_path(character, take.baked, body);
    const double turn = path.back().heading - path.front().heading;
    for (int f = 0; f < clip.frames; ++f) {
        stretch.headings[f] = repeats ? path.front().heading + turn * clip.time(f) / source.duration
                                      : path[std::lround(source.frame_at(clip.time(f)))].heading;
    }
    const Vec3 velocity = std::exchange(clip.contacts.floor.velocity, Vec3(0));
    if (velocity != Vec3(0)) {
        move_joints(character.skeleton, clip, find_carriers(character, {&clip}, Cast::one_character), [&](int f) {
            return Affine{Mat3(1), -velocity * clip.time(f)};
        });
    }
    return stretch;
}

}  // namespace rigbake
