#include "rigbake/layers/edit/loop.hpp"

#include "rigbake/analyse/best_cycle.hpp"
#include "rigbake/anim/pose.hpp"
#include "rigbake/body/body_joint.hpp"
#include "rigbake/layers/edit/change.hpp"
#include "rigbake/layers/edit/cycle.hpp"

namespace rigbake {
namespace {

struct Seam {
    int first = 0;
    int last = 0;
    int reach = 1;         ///< Frames from each end over which the pose is corrected,
    int speed_reach = 2;   ///< and the velocity.
    double last_step = 1;  ///< In frames.
};

/// Each end goes half way. `next_start` is the first value a cycle later, and `turn` is that cycle's turn.
template <class T>
void close_seam(std::vector<T>& values, const Seam& seam, const T& next_start, const Quat& turn) {
    const Vec3 gap = change_between(values[seam.last], next_start);
    const auto spread = [&](int reach, const Vec3& at_start, const Vec3& at_end, auto share) {
        for (int k = 0; k < reach; ++k) {
            values[seam.first + k] = changed_by(values[seam.first + k], glm::conjugate(turn) * at_start * share(k));
            values[seam.last - k] = changed_by(values[seam.last - k], at_end * share(k));
        }
    };
    spread(seam.reach, gap * -0.5, gap * 0.5,
           [&](int k) { return 1 - smooth_step(static_cast<double>(k) / seam.reach); });
    if (seam.last - seam.first < 4) return;
    const auto leaving = [&](int k) {
        return turn * change_between(values[seam.first + k], values[seam.first + k + 1]);
    };
    const auto arriving = [&](int k) {
        return change_between(values[seam.last - k - 1], values[seam.last - k]) / (k == 0 ? seam.last_step : 1);
    };
    // A seam that is closed, and bends no more than the frames beside it, is left as it was made.
    const double usual = std::max(glm::distance(leaving(0), leaving(1)), glm::distance(arriving(0), arriving(1)));
    if (glm::length(gap) < 1e-5 && glm::distance(leaving(0), arriving(0)) < 1.5 * usual + 1e-7) return;
    const auto bump = [&](int k) { return k * std::pow((seam.speed_reach - k) / (seam.speed_reach - 1.0), 2); };
    // Rotations do not quite add, so a second pass takes up what the first leaves.
    for (int pass = 0; pass < 2; ++pass) {
        const Vec3 kink = (arriving(0) - leaving(0)) / (1 + 1 / seam.last_step);
        spread(seam.speed_reach, kink, kink, bump);
    }
}

template <class T, class Stored>
void close_channel(Channel<Stored>& channel, const Seam& seam) {
    if (channel.values.size() < 2) return;
    if (!channel.stepped) {
        std::vector<T> values(channel.values.begin(), channel.values.end());
        close_seam(values, seam, T(values[seam.first]), kNoRotation);
        for (std::size_t f = 0; f < values.size(); ++f) channel.values[f] = Stored(values[f]);
    }
    channel.values[seam.last] = channel.values[seam.first];
}

void close_curve(Channel<float>& curve, const Seam& seam) {
    if (curve.values.size() < 2) return;
    Channel<Vec3f> wide{{curve.values.begin(), curve.values.end()}, curve.stepped};
    close_channel<Vec3>(wide, seam);
    // A weight must not be pushed outside the range that it had.
    const auto [low, high] = std::minmax_element(curve.values.begin(), curve.values.end());
    const std::pair range{*low, *high};
    for (std::size_t f = 0; f < wide.values.size(); ++f)
        curve.values[f] = std::clamp(wide.values[f].x, range.first, range.second);
}

/// Closes the seam of one body's travellers in the world, where their travel can be kept. `before` is the open clip.
void close_travel(const Character& character, const Clip& before, const Seam& seam, int body,
                  const std::vector<int>& bodies, Clip& clip) {
    const Skeleton& skeleton = character.skeleton;
    Pose start(skeleton, before);
    Pose end(skeleton, before);
    start.seek(seam.first);
    end.seek(seam.last);
    const std::vector<int> travellers = find_travellers(skeleton, before, {seam.first, seam.last}, body, bodies);
    const Quat turned = end.rotation(travellers[0]) * glm::conjugate(start.rotation(travellers[0]));
    const double yaw = yaw_of(turned);
    const Quat turn = yaw_rotation(std::abs(yaw) > kMeantTurn ? yaw : 0);
    Vec3 travel = end.position(travellers[0]) - turn * start.position(travellers[0]);
    // Stairs and ladders climb; a smaller change of height is the seam's fault.
    if (std::abs(travel.y) < 0.15 * character.leg_length) travel.y = 0;
    // So is a small drift of a clip that stays in place.
    if (turn == kNoRotation && glm::length(travel) < 0.05 * character.leg_length) travel = Vec3(0);
    PoseEditor pose(skeleton, clip);
    for (const int joint : travellers) {
        std::vector<Vec3> positions;
        std::vector<Quat> rotations;
        for (int f = 0; f < clip.frames; ++f) {
            start.seek(f);
            positions.push_back(start.position(joint));
            rotations.push_back(start.rotation(joint));
        }
        close_seam(positions, seam, turn * positions[seam.first] + travel, turn);
        close_seam(rotations, seam, turn * rotations[seam.first], turn);
        for (int f = seam.first; f <= seam.last; ++f) {
            pose.seek(f);
            pose.restore(joint, {glm::mat3_cast(rotations[f]), positions[f]});
        }
    }
}

void cut_best_cycle(Range seconds, LayerContext& context, BakedClip& baked) {
    const Character& character = context.character;
    Clip& clip = baked.clip;
    const double length = clip.duration - clip.time(baked.timeline.first);
    Run cycle{baked.timeline.first, clip.frames - 1};
    // A clip that is one cycle already keeps its phase and length.
    if (!baked.timeline.cycle || length > seconds.high) {
        const std::optional<Run> found =
            find_best_cycle(character, clip, baked.timeline, moving_body(character, clip), seconds.low, seconds.high);
        if (found) {
            cycle = *found;
            context.notes.note("clip \"{}\": the best cycle is from {:.3f} to {:.3f} s", clip.name,
                               clip.time(cycle.first), clip.time(cycle.last));
        } else {
            context.notes.warn(
                "clip \"{}\" lasts {:.2f} s and holds no whole frames of {:g} to {:g} s, so all of it is looped; "
                "change min_s or max_s",
                clip.name, length, seconds.low, seconds.high);
        }
    }
    clip = slice(clip, cycle.first, cycle.length());
    baked.timeline = {};
}

void close_loop(double blend_s, const Character& character, BakedClip& baked) {
    Clip& clip = baked.clip;
    Seam seam{baked.timeline.first, clip.frames - 1};
    if (seam.last - seam.first < 2) return;
    const int half = (seam.last - seam.first) / 2;
    seam.reach = std::clamp(static_cast<int>(std::lround(blend_s * clip.fps)), 1, half);
    seam.speed_reach = std::clamp(static_cast<int>(std::lround(0.15 * clip.fps)), 2, std::max(half, 2));
    seam.last_step = (clip.time(seam.last) - clip.time(seam.last - 1)) * clip.fps;

    const Clip before = clip;
    const std::vector<int> bodies = bodies_of(character, clip);
    for (Track& track : clip.tracks) {
        close_channel<Vec3>(track.translation, seam);
        close_channel<Quat>(track.rotation, seam);
        close_channel<Vec3>(track.scale, seam);
    }
    for (Curve& curve : clip.curves) {
        for (Channel<float>& component : curve.components) close_curve(component, seam);
    }
    for (const int body : bodies) close_travel(character, before, seam, body, bodies, clip);
    reread_motion(character, baked);
}

/// Cycles blend only if each is one stride, so one that was to be found is cut down to that, if it may be so short.
void start_on_landing(const Loop& settings, int side, LayerContext& context, BakedClip& baked) {
    constexpr double kUneven = 0.2;  // The share by which one stride may differ from their mean.
    const Character& character = context.character;
    Clip& clip = baked.clip;
    if (baked.timeline.first > 0) {
        context.notes.note("clip \"{}\": start_on drops its calibration frame", clip.name);
        clip = slice(clip, 1, clip.frames - 1);
        reread_motion(character, baked);
    }
    std::vector<int> landings = find_landings(character, baked, side);
    const double stride = clip.duration / std::max<double>(1, static_cast<double>(landings.size()));
    if (landings.size() > 1 && settings.find && stride >= settings.find->low) {
        cut_best_cycle({std::max(stride * (1 - kUneven), settings.find->low), stride * (1 + kUneven)}, context, baked);
        close_loop(settings.blend_s, character, baked);
        landings = find_landings(character, baked, side);
    }
    if (landings.empty()) {
        context.notes.warn(
            R"(clip "{}": its {} foot never lands, so it starts as it did; choose the gaits with "clips")", clip.name,
            kSideNames.at(side));
        return;
    }
    if (landings.size() > 1) {
        context.notes.note(R"(clip "{}" holds {} strides, and blends only with clips that do too; "find" cuts out one)",
                           clip.name, landings.size());
    }
    if (landings[0] == 0) return;
    clip = start_cycle_at(character, clip, landings[0]);
    reread_motion(character, baked);
}

}  // namespace

void check_layer(const Loop& settings, const std::string& place, LayerContext& context) {
    if (!settings.start_on) return;
    require_roles(context.character,
                  {"left_upper_leg", "left_lower_leg", "left_foot", "right_upper_leg", "right_lower_leg", "right_foot"},
                  place + "/start_on");
}

void apply_layer(const Loop& settings, LayerContext& context, BakedClip& baked) {
    const Clip& clip = baked.clip;
    if (settings.find) cut_best_cycle(*settings.find, context, baked);
    close_loop(settings.blend_s, context.character, baked);
    if (settings.start_on) start_on_landing(settings, *settings.start_on, context, baked);
    const double turn = std::abs(heading_of(baked.timeline.cycle.value_or(Affine()).basis * kForward));
    if (settings.find && turn > kMeantTurn) {
        context.notes.warn(
            "clip \"{}\": its best cycle is not straight, and turns by {:.0f} degrees; trim it to a straight part "
            "first",
            clip.name, turn / kDegree);
    }
}

}  // namespace rigbake
