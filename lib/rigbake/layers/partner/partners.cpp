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

/// From one's hips to the other's, less half of the depth of each trunk, or of a head that is deeper.
double room_between(const std::array<Actor, 2>& actors, int frame, const Vec3& first_moved) {
    double room = glm::distance(hips_at(actors[0], frame)[0] + first_moved, hips_at(actors[1], frame)[0]);
    for (const Actor& actor : actors) {
        const BodyShape& shape = shape_of(actor.character);
        room -= std::max(shape[{PartKind::trunk}].solid.half_size.z, shape[{PartKind::head}].solid.half_size.z);
    }
    return room;
}

/// A reach starts this long before a touch, and ends this long after it.
constexpr double kReachS = 0.6;

/// One turn of the two at reaching for each other.
struct Round {
    std::array<double, 2> shares;  ///< Of the way between two hands, by partner. One with none stays as it is.
    bool to_place = false;         ///< Otherwise a hand on a body only closes its gap, wherever it has got to.
    bool pulls = false;
};
// They meet half way. Each then makes up what the other's arm could not, and only after that do they lean.
constexpr Round kMeeting{{0.5, 0.5}, true};
constexpr std::array<Round, 7> kRounds{{kMeeting,
                                        {{1, 0}},
                                        {{0, 1}},
                                        {{0.5, 0.5}},
                                        {{0.5, 0.5}, false, true},
                                        {{1, 0}, false, true},
                                        {{0, 1}, false, true}}};

/// What is asked of each hand, by partner, side and frame: a move or a turn, as an axis times an angle.
using HandChanges = std::array<std::array<std::vector<std::optional<Vec3>>, 2>, 2>;

/// An effector's keys for the changes that are given, dying away on both sides of them. `shares` says how far.
Keyed<Vec3> fade_changes(const std::vector<std::optional<Vec3>>& changes, const BakedClip& baked,
                         Keyed<double>& shares) {
    const Clip& clip = baked.clip;
    // A loop is laid out three times over, so that a reach goes on across its seam.
    const int period = baked.timeline.cycle ? clip.frames - 1 : 0;
    const int count = clip.frames + 2 * period;
    const auto change_at = [&](int i) { return changes[period > 0 ? i % period : i]; };
    std::vector<Vec3> values(count);
    std::vector<double> away(count, HUGE_VAL);  // Frames from one that is given.
    for (int i = 0; i < count; ++i) {
        values[i] = change_at(i).value_or(Vec3(0));
        if (change_at(i) || i > 0) away[i] = change_at(i) ? 0 : away[i - 1] + 1;
    }
    for (int i = count - 1; i-- > 0;) away[i] = std::min(away[i], away[i + 1] + 1);
    interpolate_gaps(values, [&](int i) { return away[i] == 0; });
    Keyed<Vec3> keyed;
    keyed.keys.clear();
    shares.keys.clear();
    for (int f = 0; f < clip.frames; ++f) {
        shares.keys.push_back({clip.time(f), 1 - smooth_step(away[f + period] / (kReachS * clip.fps))});
        keyed.keys.push_back({clip.time(f), values[f + period] * shares.keys.back().value});
    }
    return keyed;
}

/// Gives each hand that is asked for more than `least` an effector, which `set(effector, keys, shares)` completes.
template <class Set>
void change_hands(const std::array<Partner, 2>& partners, const HandChanges& changes, double least, Set set) {
    const auto matters = [&](const std::optional<Vec3>& change) { return change && glm::length(*change) > least; };
    for (std::size_t p = 0; p < partners.size(); ++p) {
        std::array<Effector, 2> effectors;
        std::vector<const Effector*> used;
        for (std::size_t side = 0; side < effectors.size(); ++side) {
            if (std::ranges::none_of(changes[p][side], matters)) continue;
            Keyed<double> shares;
            const Keyed<Vec3> keys = fade_changes(changes[p][side], partners[p].baked, shares);
            effectors[side].joint.name = fmt::format("{}_hand", kSideNames[side]);
            set(effectors[side], keys, shares);
            used.push_back(&effectors[side]);
        }
        if (!used.empty()) apply_quietly(used, partners[p]);
    }
}

/// Asks it on the frames from `first` on. The nearest points of two skins change from frame to frame, which a hand
/// should not show, so `values` are smoothed.
void ask_of_hand(std::vector<Vec3> values, int first, const Clip& clip, std::vector<std::optional<Vec3>>& changes) {
    constexpr double kHalfWidthS = 0.04;
    for (int axis = 0; axis < 3 && values.size() > 2; ++axis) {
        std::vector<double> along(values.size());
        for (std::size_t i = 0; i < values.size(); ++i) along[i] = values[i][axis];
        along = smooth_keeping_slope(along, kHalfWidthS * clip.fps);
        for (std::size_t i = 0; i < values.size(); ++i) values[i][axis] = along[i];
    }
    changes.resize(clip.frames);
    std::ranges::copy(values, changes.begin() + first);
}

double met_within(const std::array<Partner, 2>& partners) {
    constexpr double kMetM = 0.004;
    return kMetM * shape_of(partners[0].context.character).scale;
}

void play_round(const Round& round, const std::array<Partner, 2>& partners, const std::vector<PartnerTouch>& touches) {
    HandChanges moves;
    for (const PartnerTouch& touch : touches) {
        const std::vector<TouchError> errors = measure_touch(touch, actors_of(partners));
        const bool clasps = touch.on.kind == PartKind::hand;
        const auto ask = [&](int partner, Part hand, double share) {
            std::vector<Vec3> values;
            for (const TouchError& error : errors)
                values.push_back((clasps || round.to_place ? error.move : error.closing) * share);
            if (share != 0)
                ask_of_hand(values, touch.frames.first, partners[0].baked.clip, moves.at(partner).at(hand.side));
        };
        const double share = round.shares.at(touch.toucher);
        ask(touch.toucher, touch.hand, clasps ? share : std::ceil(share));
        if (clasps) ask(1 - touch.toucher, touch.on, -round.shares.at(1 - touch.toucher));
    }
    change_hands(partners, moves, met_within(partners),
                 [&](Effector& effector, const Keyed<Vec3>& keys, const Keyed<double>& shares) {
                     effector.offset = keys;
                     if (round.pulls) effector.pull = shares;
                 });
}

/// A tall and a short character shake hands on a slope. So two hands tilt as the line between their shoulders has.
void tilt_clasps(const std::array<Partner, 2>& partners, std::vector<PartnerTouch>& touches) {
    const Clip& clip = partners[0].baked.clip;
    HandChanges turns;
    for (PartnerTouch& touch : touches) {
        if (touch.on.kind != PartKind::hand || measure_touch(touch, actors_of(partners)).empty()) continue;
        const auto line = [&](const std::array<Actor, 2>& actors) {
            std::array<Vec3, 2> shoulders;
            for (const int p : {0, 1}) {
                Pose pose(actors.at(p).character.skeleton, actors.at(p).clip);
                pose.seek((touch.frames.first + touch.frames.last) / 2);
                shoulders.at(p) =
                    pose.position(actors.at(p).character.rig.sides.at((p == 0 ? touch.hand : touch.on).side).upper_arm);
            }
            return shoulders[1] - shoulders[0];
        };
        const Vec3 now = line(actors_of(partners));
        const Vec3 tilt = unit_or(glm::cross(now, kUp), Vec3(0)) *
                          (elevation_of(now) - elevation_of(line({partners[0].source, partners[1].source})));
        for (PartnerPlace& place : touch.places) place.place = from_axis_angle(tilt) * place.place;
        const std::vector<Vec3> values(touch.frames.length(), tilt);
        ask_of_hand(values, touch.frames.first, clip, turns[0].at(touch.hand.side));
        ask_of_hand(values, touch.frames.first, clip, turns[1].at(touch.on.side));
    }
    change_hands(
        partners, turns, kDegree,
        [](Effector& effector, const Keyed<Vec3>& keys, const Keyed<double>& /*shares*/) { effector.rotation = keys; });
}

/// On its way to a touch and back, a hand goes round a partner who is stouter than the source's.
void clear_approaches(const std::array<Partner, 2>& partners, const std::vector<PartnerTouch>& touches) {
    const Clip& clip = partners[0].baked.clip;
    const std::array<Actor, 2> actors = actors_of(partners);
    const int reach = static_cast<int>(kReachS * clip.fps);
    HandChanges moves;
    for (const PartnerTouch& touch : touches) {
        const Run frames{std::max(touch.frames.first - reach, 0), std::min(touch.frames.last + reach, clip.frames - 1)};
        const auto ask = [&](int p, Part hand) {
            ask_of_hand(measure_way_out(actors.at(p), hand, actors.at(1 - p), frames), frames.first, clip,
                        moves.at(p).at(hand.side));
        };
        ask(touch.toucher, touch.hand);
        if (touch.on.kind == PartKind::hand) ask(1 - touch.toucher, touch.on);
    }
    change_hands(
        partners, moves, met_within(partners),
        [](Effector& effector, const Keyed<Vec3>& keys, const Keyed<double>& /*shares*/) { effector.offset = keys; });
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

void keep_touches(const std::array<Partner, 2>& partners, std::vector<PartnerTouch> touches, int reporter) {
    constexpr double kVisibleM = 0.015;
    play_round(kMeeting, partners, touches);
    tilt_clasps(partners, touches);
    for (const Round& round : kRounds) {
        play_round(round, partners, touches);
        if (round.shares[0] == round.shares[1] && !round.pulls) clear_approaches(partners, touches);
    }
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
        const auto worst =
            std::ranges::max_element(errors, {}, [](const TouchError& e) { return glm::length(e.closing); });
        const double miss = glm::length(worst->closing);
        if (miss <= kVisibleM * shape_of(toucher).scale) continue;
        const int frame = touch.frames.first + static_cast<int>(worst - errors.begin());
        report_miss(
            {"partner", joint_label(toucher.skeleton, toucher.rig.sides.at(touch.hand.side).hand), miss * 1000, "mm",
             told.baked.clip.time(frame), Cause::out_of_reach},
            fmt::format("it cannot reach the other's {}; an effector can give it another place", part_name(touch.on)),
            told.context, told.baked);
    }
}

}  // namespace rigbake
