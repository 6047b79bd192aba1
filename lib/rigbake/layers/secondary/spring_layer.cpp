#include "rigbake/layers/secondary/spring_layer.hpp"

#include "rigbake/analyse/body_contacts.hpp"
#include "rigbake/anim/pose.hpp"
#include "rigbake/body/body_joint.hpp"
#include "rigbake/layers/edit/joint_mask.hpp"
#include "rigbake/layers/secondary/loose_joints.hpp"
#include "rigbake/layers/secondary/steady_world.hpp"
#include "rigbake/layers/secondary/swing.hpp"

namespace rigbake {
namespace {

/// Seconds for which the chains swing before the first frame, at most.
constexpr double kSettlingS = 2;

/// The one that the clip carries, or else the one that its feet show.
Ground ground_of_clip(const Character& character, const BakedClip& baked) {
    if (!character.rig.has_legs()) return {{kUp * character.ground.value_or(0)}};
    Clip found;
    if (!baked.clip.contacts.has_footsteps)
        store_footsteps(read_gait(character, baked.clip, baked.timeline), character.leg_length, found);
    const Clip& clip = baked.clip.contacts.has_footsteps ? baked.clip : found;
    const Floor floor = body_floor(character, clip);
    return {floor.plane, floor.velocity, floor.terrain};
}

/// One clip's chains on their way through it.
struct Swinging {
    const SpringLayer& settings;
    const SpringChains& chains;
    SpringStage& stage;
    double scale = 1;
    double start = 0;  ///< The time of the first frame of motion.
    double step_s = 1 / kSwingRate;
    std::vector<Swing> swings;

    double step_to(int step) {
        stage.seek(start + step * step_s);
        return step_swings(settings, chains, scale, step_s, stage, swings);
    }
    /// Each link's turn from the clip's pose, in its joint's own axes.
    void read_turns(std::vector<Quat>& turns) const {
        turns.resize(swings.size());
        for (std::size_t i = 0; i < swings.size(); ++i) {
            const int parent = chains.links[i].parent;
            const Quat own = parent < 0 ? swings[i].turn : glm::conjugate(swings[parent].turn) * swings[i].turn;
            turns[i] = glm::conjugate(stage.links()[i].rotation) * own * stage.links()[i].rotation;
        }
    }
};

/// As if the body had held its first pose, and gone at its first `velocity`, for a long time.
void settle(const Vec3& velocity, Swinging& swinging) {
    constexpr double kStill = 2e-5;
    constexpr int kStillSteps = 3;  // A swing is still for a moment at each of its ends.
    swinging.stage.seek(swinging.start);
    swinging.swings = start_swings(swinging.settings, swinging.chains, swinging.stage);
    for (Swing& swing : swinging.swings) swing.move = velocity * swinging.step_s;
    for (int step = 0, still = 0; step < kSettlingS * kSwingRate && still < kStillSteps; ++step) {
        carry_swings({Mat3(1), -velocity * swinging.step_s}, swinging.swings);
        still = step_swings(swinging.settings, swinging.chains, swinging.scale, swinging.step_s, swinging.stage,
                            swinging.swings) < kStill
                    ? still + 1
                    : 0;
    }
}

/// As if a loop of `steps` had been playing. `back` takes its end to its start.
void run_up(int steps, const Affine& back, Swinging& swinging) {
    const int early = static_cast<int>(kSettlingS * kSwingRate);
    int step = (steps - early % steps) % steps;
    swinging.stage.seek(swinging.start + step * swinging.step_s);
    swinging.swings = start_swings(swinging.settings, swinging.chains, swinging.stage);
    for (int done = 0; done < early; ++done) {
        swinging.step_to(++step);
        if (step < steps) continue;
        carry_swings(back, swinging.swings);
        step = 0;
    }
    swinging.stage.seek(swinging.start);
}

/// By link, then by frame from `first` on.
std::vector<std::vector<Quatf>> record(const Clip& clip, int first, Swinging& swinging) {
    constexpr double kOnStep = 1e-4;
    std::vector<std::vector<Quatf>> tracks(swinging.swings.size());
    std::vector<Quat> before;
    std::vector<Quat> after;
    swinging.read_turns(after);
    int step = 0;
    for (int f = first; f < clip.frames; ++f) {
        const double position = (clip.time(f) - swinging.start) / swinging.step_s;
        while (step < position - kOnStep) {
            swinging.step_to(++step);
            std::swap(before, after);
            swinging.read_turns(after);
        }
        const double early = step - position;
        for (std::size_t i = 0; i < tracks.size(); ++i)
            tracks[i].emplace_back(early < kOnStep ? after[i] : blend(after[i], before[i], early));
    }
    return tracks;
}

/// Spreads over a loop what little its end still differs from its start by.
void close_swing(std::vector<Quatf>& turns) {
    const Vec3 gap = to_axis_angle(Quat(turns.front()) * glm::conjugate(Quat(turns.back())));
    const double last = static_cast<double>(turns.size()) - 1;
    for (std::size_t f = 1; f < turns.size(); ++f)
        turns[f] = from_axis_angle(gap * smooth_step(static_cast<double>(f) / last)) * Quat(turns[f]);
}

}  // namespace

void check_layer(const SpringLayer& settings, const std::string& /*place*/, LayerContext& context) {
    const Character& character = context.character;
    const std::vector<bool> in_body = joints_moving_body(character);
    for (const JointRef& top : settings.joints) {
        const std::vector<bool> mask = joint_mask(character, {top});
        for (int j = 0; j < character.skeleton.size(); ++j) {
            if (!mask[j] || !in_body[j]) continue;
            throw UsageError(fmt::format(
                R"({}: "{}" is a part of the body in {}, which springs never move; name the first joint of the hair, tail or cloth)",
                top.place, top.name, character.file));
        }
    }
}

void apply_layer(const SpringLayer& settings, const SpringChains& all_chains, LayerContext& context, BakedClip& baked) {
    const Character& character = context.character;
    Clip& clip = baked.clip;
    const SpringChains chains = settings.joints.empty() ? still_chains(all_chains, clip) : all_chains;
    if (chains.links.size() < all_chains.links.size()) {
        context.notes.note(R"(spring leaves alone the chains that a clip animates; "joints" makes them swing as well)");
    }
    if (chains.links.empty()) return;
    const int first = baked.timeline.first;
    const Ground ground = ground_of_clip(character, baked);
    const int body = moving_body(character, clip);
    const std::vector<Affine> worlds = steady_world(character, baked, body, ground.velocity);
    SpringStage stage(character, clip, chains, ground, worlds);
    const double scale = character.rig.has_legs() ? shape_of(character).scale : character.scale();
    Swinging swinging{settings, chains, stage, scale, clip.time(first)};
    const double duration = clip.duration - swinging.start;
    const bool loops = baked.timeline.rough_cycle && !ground.terrain;
    if (loops) {
        const int steps = std::max(static_cast<int>(std::lround(duration * kSwingRate)), 1);
        swinging.step_s = duration / steps;
        run_up(steps, inverse(worlds.back() * *baked.timeline.rough_cycle), swinging);
    } else {
        constexpr double kOpeningS = 0.1;
        const int later = static_cast<int>(std::ceil(clip.frame_at(swinging.start + kOpeningS) - 0.5));
        Pose pose(character.skeleton, clip);
        const auto place_at = [&](int frame) {
            pose.seek(frame);
            return flattened(worlds[frame] * pose.position(body));
        };
        const Vec3 from = place_at(first);
        settle(later > first ? (place_at(later) - from) / (clip.time(later) - swinging.start) : Vec3(0), swinging);
    }
    std::vector<std::vector<Quatf>> turns = record(clip, first, swinging);
    for (std::size_t i = 0; i < turns.size(); ++i) {
        if (loops) close_swing(turns[i]);
        const int joint = chains.links[i].joint;
        Channel<Quatf>& keys = clip.tracks[joint].rotation;
        fill_channel(keys, Quatf(character.skeleton[joint].rest.rotation), clip.frames);
        for (int f = first; f < clip.frames; ++f) {
            const Quat turn = blend(kNoRotation, Quat(turns[i][f - first]), value_at(settings.weight, clip.time(f)));
            keys.values[f] = renormalised(Quat(keys.values[f]) * turn);
        }
    }
}

}  // namespace rigbake
