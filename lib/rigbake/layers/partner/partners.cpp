#include "rigbake/layers/partner/partners.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/layers/edit/move_body.hpp"
#include "rigbake/layers/edit/warp.hpp"
#include "rigbake/layers/effector/effector.hpp"

namespace rigbake {
namespace {

std::array<Actor, 2> actors_of(const std::array<Partner, 2>& partners) {
    return {{{partners[0].context.character, partners[0].baked.clip},
             {partners[1].context.character, partners[1].baked.clip}}};
}

/// The middle of the hips on the ground, and the line from the right thigh to the left.
std::array<Vec3, 2> hips_at(const Actor& actor, int frame) {
    Pose pose(actor.character.skeleton, actor.clip);
    pose.seek(frame);
    const Vec3 left = pose.position(actor.character.rig.sides[0].upper_leg);
    const Vec3 right = pose.position(actor.character.rig.sides[1].upper_leg);
    return {flattened(left + right) / 2.0, flattened(left - right)};
}

void move_partner(const Partner& partner, const Affine& motion) {
    const Character& character = partner.context.character;
    Clip& clip = partner.baked.clip;
    move_joints(character.skeleton, clip, find_carriers(character, {&clip}, Cast::one_character),
                [&](int /*frame*/) { return motion; });
    move_floor(clip.contacts.floor, motion);
    reread_motion(character, partner.baked);
}

/// A layer of which nothing is said: what it misses is measured, and reported, as a touch.
template <class Settings>
void apply_quietly(const Settings& settings, const Partner& partner) {
    Notes unsaid;
    LayerContext context{partner.context.character, partner.context.source_clips, partner.context.load, unsaid, {}};
    const std::size_t misses = partner.baked.misses.size();
    apply_layer(settings, context, partner.baked);
    partner.baked.misses.resize(misses);
}

/// Puts one where its source is on `frames`, in a world that is `scale` times as large.
void follow_source(const Partner& partner, const std::vector<int>& frames, double scale, double own_scale) {
    constexpr double kUnseenDriftLegs = 0.1;
    const Actor own{partner.context.character, partner.baked.clip};
    const double travel =
        glm::distance(hips_at(partner.source, frames.front())[0], hips_at(partner.source, frames.back())[0]);
    if (travel * std::abs(scale - own_scale) > kUnseenDriftLegs * own.character.leg_length) {
        Warp warp;
        warp.stride = std::clamp(scale / own_scale, kStrides.low, kStrides.high);
        apply_quietly(warp, partner);
    }
    Vec3 wanted(0);
    Vec3 now(0);
    Vec2 turn(0);
    for (const int f : frames) {
        const auto [their_place, their_line] = hips_at(partner.source, f);
        const auto [place, line] = hips_at(own, f);
        wanted += their_place * (scale / static_cast<double>(frames.size()));
        now += place / static_cast<double>(frames.size());
        turn += Vec2(glm::cross(line, their_line).y, glm::dot(line, their_line));
    }
    const Quat yaw = yaw_rotation(arc_tangent(turn.x, turn.y));
    move_partner(partner, {glm::mat3_cast(yaw), wanted - yaw * now});
}

/// From one's hips to the other's, less half of the depth of each trunk.
double room_between(const std::array<Actor, 2>& actors, int frame, const Vec3& first_moved) {
    double room = glm::distance(hips_at(actors[0], frame)[0] + first_moved, hips_at(actors[1], frame)[0]);
    for (const Actor& actor : actors) room -= shape_of(actor.character)[{PartKind::trunk}].solid.half_size.z;
    return room;
}

/// One turn of the two at reaching for each other.
struct Round {
    std::array<double, 2> shares;  ///< Of the way between two hands, by partner. One with none stays as it is.
    bool pulls = false;
};
// They meet half way. Each then makes up what the other's arm could not, and only after that do they lean.
constexpr std::array<Round, 6> kRounds{
    {{{0.5, 0.5}}, {{1, 0}}, {{0, 1}}, {{0.5, 0.5}, true}, {{1, 0}, true}, {{0, 1}, true}}};

/// What a hand is moved by on each frame: `moves` where it touches, dying away on both sides of that.
Effector reach_of(int side, const std::vector<std::optional<Vec3>>& moves, bool pulls, const BakedClip& baked) {
    constexpr double kFadeS = 0.6;
    const Clip& clip = baked.clip;
    // A loop is laid out three times over, so that a reach goes on across its seam.
    const int period = baked.timeline.cycle ? clip.frames - 1 : 0;
    const int count = clip.frames + 2 * period;
    const auto move_at = [&](int i) { return moves[period > 0 ? i % period : i]; };
    std::vector<Vec3> offsets(count);
    std::vector<double> away(count, HUGE_VAL);  // Frames from a touch.
    for (int i = 0; i < count; ++i) {
        offsets[i] = move_at(i).value_or(Vec3(0));
        if (move_at(i) || i > 0) away[i] = move_at(i) ? 0 : away[i - 1] + 1;
    }
    for (int i = count - 1; i-- > 0;) away[i] = std::min(away[i], away[i + 1] + 1);
    interpolate_gaps(offsets, [&](int i) { return away[i] == 0; });
    Effector effector;
    effector.joint.name = fmt::format("{}_hand", kSideNames.at(side));
    effector.offset.keys.clear();
    effector.pull.keys.clear();
    for (int f = 0; f < clip.frames; ++f) {
        const double share = 1 - smooth_step(away[f + period] / (kFadeS * clip.fps));
        effector.offset.keys.push_back({clip.time(f), offsets[f + period] * share});
        effector.pull.keys.push_back({clip.time(f), pulls ? share : 0});
    }
    return effector;
}

/// The nearest points of two skins change from frame to frame, which a hand should not show.
std::vector<Vec3> steady_moves(const std::vector<TouchError>& errors, double fps) {
    constexpr double kHalfWidthS = 0.04;
    std::vector<Vec3> moves(errors.size());
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<double> values(errors.size());
        for (std::size_t i = 0; i < errors.size(); ++i) values[i] = errors[i].move[axis];
        if (values.size() > 2) values = smooth_keeping_slope(values, kHalfWidthS * fps);
        for (std::size_t i = 0; i < errors.size(); ++i) moves[i][axis] = values[i];
    }
    return moves;
}

void play_round(const Round& round, const std::array<Partner, 2>& partners, const std::vector<PartnerTouch>& touches) {
    constexpr double kMetM = 0.004;
    const Clip& clip = partners[0].baked.clip;
    const double met = kMetM * shape_of(partners[0].context.character).scale;
    std::array<std::array<std::vector<std::optional<Vec3>>, 2>, 2> moves;  // By partner, side and frame.
    std::array<std::array<bool, 2>, 2> is_needed{};
    for (const PartnerTouch& touch : touches) {
        const std::vector<Vec3> wanted = steady_moves(measure_touch(touch, actors_of(partners)), clip.fps);
        const auto ask = [&](int partner, Part hand, double share) {
            std::vector<std::optional<Vec3>>& own = moves.at(partner).at(hand.side);
            own.resize(clip.frames);
            for (std::size_t i = 0; i < wanted.size() && share != 0; ++i) {
                own[touch.frames.first + i] = wanted[i] * share;
                is_needed.at(partner).at(hand.side) |= glm::length(wanted[i]) > met;
            }
        };
        const double share = round.shares.at(touch.toucher);
        const bool clasps = touch.on.kind == PartKind::hand;
        ask(touch.toucher, touch.hand, clasps ? share : std::ceil(share));
        if (clasps) ask(1 - touch.toucher, touch.on, -round.shares.at(1 - touch.toucher));
    }
    for (std::size_t p = 0; p < partners.size(); ++p) {
        std::array<Effector, 2> effectors;
        std::vector<const Effector*> reaching;
        for (const int side : {0, 1}) {
            if (!is_needed[p].at(side)) continue;
            effectors.at(side) = reach_of(side, moves[p].at(side), round.pulls, partners[p].baked);
            reaching.push_back(&effectors.at(side));
        }
        if (!reaching.empty()) apply_quietly(reaching, partners[p]);
    }
}

}  // namespace

void stand_together(const std::array<Partner, 2>& partners, const std::vector<PartnerTouch>& touches,
                    bool match_source) {
    constexpr double kLeastRoomLegs = 0.1;  // Between two trunks, if the source has as much.
    std::vector<int> frames;
    for (const PartnerTouch& touch : touches) {
        for (int f = touch.frames.first; f <= touch.frames.last; ++f) frames.push_back(f);
    }
    std::ranges::sort(frames);
    if (frames.empty()) frames = {partners[0].baked.timeline.first};
    std::array<double, 2> scales{1, 1};
    for (std::size_t p = 0; p < partners.size() && !match_source; ++p)
        scales[p] = partners[p].context.character.leg_length / partners[p].source.character.leg_length;
    const double scale = (scales[0] + scales[1]) / 2;
    for (std::size_t p = 0; p < partners.size(); ++p) follow_source(partners[p], frames, scale, scales[p]);
    if (touches.empty() || match_source) return;

    const std::array<Actor, 2> actors = actors_of(partners);
    Vec3 shift(0);  // Of the first against the second.
    for (const PartnerTouch& touch : touches) {
        const double share = (touch.toucher == 0 ? 1.0 : -1.0) / static_cast<double>(frames.size());
        for (const TouchError& error : measure_touch(touch, actors)) shift += flattened(error.move) * share;
    }
    for (const int f : frames) {
        const double least = std::min(room_between({partners[0].source, partners[1].source}, f, Vec3(0)),
                                      kLeastRoomLegs * partners[0].source.character.leg_length) *
                             scale;
        const Vec3 apart = unit_or(hips_at(actors[0], f)[0] + shift - hips_at(actors[1], f)[0], Vec3(0));
        shift += apart * std::max(least - room_between(actors, f, shift), 0.0);
    }
    move_partner(partners[0], {Mat3(1), shift / 2.0});
    move_partner(partners[1], {Mat3(1), -shift / 2.0});
}

void keep_touches(const std::array<Partner, 2>& partners, const std::vector<PartnerTouch>& touches, int reporter) {
    constexpr double kVisibleM = 0.015;
    for (const Round& round : kRounds) play_round(round, partners, touches);
    const Partner& told = partners.at(reporter);
    for (const PartnerTouch& touch : touches) {
        const Character& toucher = partners.at(touch.toucher).context.character;
        const std::vector<TouchError> errors = measure_touch(touch, actors_of(partners));
        if (errors.empty()) {
            told.context.notes.warn(
                R"(clip "{}": a {} touches the partner's {}, and one of them was not found on its target; `rigbake init` writes the roles to fill in)",
                told.baked.clip.name, part_name(touch.hand), part_name(touch.on));
            continue;
        }
        const auto worst = std::ranges::max_element(errors, {}, &TouchError::miss);
        if (worst->miss <= kVisibleM * shape_of(toucher).scale) continue;
        const int frame = touch.frames.first + static_cast<int>(worst - errors.begin());
        report_miss(
            {"partner", joint_label(toucher.skeleton, toucher.rig.sides.at(touch.hand.side).hand), worst->miss * 1000,
             "mm", told.baked.clip.time(frame), Cause::out_of_reach},
            fmt::format("it cannot reach the other's {}; an effector can give it another place", part_name(touch.on)),
            told.context, told.baked);
    }
}

}  // namespace rigbake
