#include "rigbake/layers/partner/partner_touches.hpp"

#include "rigbake/analyse/body_reading.hpp"
#include "rigbake/base/range.hpp"
#include "rigbake/layers/effector/end_axes.hpp"
#include "rigbake/layers/partner/skin_distance.hpp"

namespace rigbake {
namespace {

/// An actor's shape, one frame at a time.
struct PosedActor {
    explicit PosedActor(const Actor& actor)
        : character(actor.character), block(actor.character.skeleton, actor.clip), pose(actor.character, block) {
        for (const int side : {0, 1}) {
            if (!has({PartKind::hand, side})) continue;
            skins.at(side) = surface_points(pose.shape()[{PartKind::hand, side}]);
            palms.at(side) = palm_point(character, side);
            facings.at(side) = end_axes(character, character.rig.sides.at(side).hand) * -kUp;
        }
    }

    [[nodiscard]] bool has(Part part) const {
        return !pose.shape()[part].solid.table.empty() &&
               (part.kind != PartKind::hand || character.rig.sides.at(part.side).has_arm());
    }
    [[nodiscard]] std::vector<Vec3> hand_skin(Part hand) {
        std::vector<Vec3> points;
        for (const SkinPoint& point : skins.at(hand.side)) points.push_back(pose.point(point));
        return points;
    }
    [[nodiscard]] Vec3 palm(Part hand) { return pose.world(pose.shape()[hand].joint) * palms.at(hand.side); }
    [[nodiscard]] Vec3 facing(Part hand) const {
        return pose.rotation(pose.shape()[hand].joint) * facings.at(hand.side);
    }

    const Character& character;
    PoseBlock block;
    ShapePose pose;
    std::array<std::vector<SkinPoint>, 2> skins;
    std::array<Vec3, 2> palms{};    ///< In the hand joint's space,
    std::array<Vec3, 2> facings{};  ///< as is the way that each faces.
};

struct PartGap {
    double distance = HUGE_VAL;
    Vec3 normal = kUp;  ///< Away from the partner.
    Part part;
};

PartGap gap_to_part(const std::vector<Vec3>& points, PosedActor& partner, Part part) {
    PartGap least{HUGE_VAL, kUp, part};
    double along = 0;
    for (const Vec3& point : points) {
        const Vec3 local = partner.pose.to_solid(part, point);
        const SurfaceGap gap = gap_to(partner.pose.shape()[part].solid, local);
        if (gap.distance < least.distance)
            std::tie(least.distance, least.normal, along) = std::tuple(gap.distance, gap.normal, local.y);
    }
    least.normal = unit_or(partner.pose.from_solid(part, along).basis * least.normal, kUp);
    return least;
}

/// To the nearest part but a hand, among those within `range` of the first point.
PartGap gap_to_body(const std::vector<Vec3>& points, PosedActor& partner, double range) {
    PartGap least;
    for (const Part part : kBodyParts) {
        if (part.kind == PartKind::hand || !partner.has(part) ||
            glm::distance(points[0], partner.pose.centre(part)) > partner.pose.shape()[part].radius + range)
            continue;
        if (const PartGap gap = gap_to_part(points, partner, part); gap.distance < least.distance) least = gap;
    }
    return least;
}

/// A hand's solid is its rest pose, which is no fist, and its points lie apart. So each is a check on the other.
PartGap gap_to_hand(const std::vector<Vec3>& points, PosedActor& partner, Part hand) {
    constexpr double kPointsApart = 0.25;  // Of the hand's radius.
    Vec3 shortest(HUGE_VAL);
    for (const Vec3& theirs : partner.hand_skin(hand)) {
        for (const Vec3& own : points) {
            if (glm::dot(own - theirs, own - theirs) < glm::dot(shortest, shortest)) shortest = own - theirs;
        }
    }
    const double apart = glm::length(shortest);
    const PartGap solid = gap_to_part(points, partner, hand);
    if (solid.distance < apart && apart - solid.distance < kPointsApart * partner.pose.shape()[hand].radius)
        return solid;
    return {apart, unit_or(shortest, kUp), hand};
}

double mean_scale(const PosedActor& a, const PosedActor& b) {
    return (a.pose.shape().scale + b.pose.shape().scale) / 2;
}

/// How much wider a gap may seem between shapes that were guessed.
double doubt_between(const PosedActor& a, const PosedActor& b) {
    return kNearness.guess_error * ((a.pose.shape().from_skin ? 0 : 1) + (b.pose.shape().from_skin ? 0 : 1));
}

double hands_radius(const PosedActor& own, const PosedActor& partner, const PartnerTouch& touch) {
    return (own.pose.shape()[touch.hand].radius + partner.pose.shape()[touch.on].radius) / 2;
}

PartGap gap_of(const std::vector<Vec3>& points, PosedActor& own, PosedActor& partner, Part hand, Part on) {
    return on.kind == PartKind::hand ? gap_to_hand(points, partner, on)
                                     : gap_to_body(points, partner, 3 * own.pose.shape()[hand].radius);
}

/// `move`, with what more it takes to bring the hand's gap within `gaps`. Nothing if its partner is nowhere near.
std::optional<Vec3> move_to_gap(PosedActor& own, PosedActor& partner, Part hand, Part on, Range gaps, Vec3 move) {
    constexpr int kApproaches = 4;
    const double near_enough = 5e-4 * own.pose.shape().scale;
    std::vector<Vec3> points = own.hand_skin(hand);
    Vec3 step = move;
    for (int i = 0; i < kApproaches; ++i) {
        for (Vec3& point : points) point += step;
        const PartGap gap = gap_of(points, own, partner, hand, on);
        if (gap.distance == HUGE_VAL) return std::nullopt;
        step = gap.normal * (std::clamp(gap.distance, gaps.low, gaps.high) - gap.distance);
        move += step;
        if (glm::length(step) < near_enough) break;
    }
    return move;
}

/// A solid bridges hollows, as beside a neck, and misses bulges, as of a shoulder whose arm is down. This is how far
/// under it the skin is, half way through a touch of the body.
double hollow_under(const PartnerTouch& touch, PosedActor& own, PosedActor& partner) {
    constexpr double kDeepestM = 0.05;
    if (touch.on.kind == PartKind::hand || !partner.pose.shape().from_skin) return 0;
    for (PosedActor* actor : {&own, &partner}) actor->pose.seek((touch.frames.first + touch.frames.last) / 2);
    const std::optional<Vec3> move = move_to_gap(own, partner, touch.hand, touch.on, {0, 0}, Vec3(0));
    if (!move) return 0;
    std::vector<Vec3> points = own.hand_skin(touch.hand);
    for (Vec3& point : points) point += *move;
    return distance_to_skin(posed_triangles(partner.character, partner.pose), points,
                            kDeepestM * partner.pose.shape().scale);
}

/// The move that takes a palm to its place on another, and `parting` metres off it.
Vec3 move_to_clasp(const PartnerTouch& touch, double parting, PosedActor& own, PosedActor& partner) {
    const Vec3& place = touch.places[own.pose.frame() - touch.frames.first].place;
    const Vec3 apart = unit_or(partner.facing(touch.on) - own.facing(touch.hand), Vec3(0));
    return partner.palm(touch.on) + place * hands_radius(own, partner, touch) + apart * parting - own.palm(touch.hand);
}

/// The same onto any other part.
Vec3 move_onto_body(const PartnerTouch& touch, PosedActor& own, PosedActor& partner) {
    const PartnerPlace& wanted = touch.places[own.pose.frame() - touch.frames.first];
    const Vec3 local =
        point_at_place(partner.pose.shape()[touch.on].solid, wanted.place, wanted.standoff * mean_scale(own, partner));
    return partner.pose.from_solid(touch.on, local.y) * local - own.palm(touch.hand);
}

/// Cupped palms whose middles meet overlap at their rims. This is how far to part them, judged on the skin itself half
/// way through the clasp. Fingers that wrap round the other hand go deeper as it leaves, and that ends the search.
double parting_of(const PartnerTouch& touch, PosedActor& own, PosedActor& partner) {
    constexpr double kFleshGivesM = 0.005;
    constexpr int kMostSteps = 4;
    if (touch.on.kind != PartKind::hand || !own.pose.shape().from_skin || !partner.pose.shape().from_skin) return 0;
    for (PosedActor* actor : {&own, &partner}) actor->pose.seek((touch.frames.first + touch.frames.last) / 2);
    const double give = kFleshGivesM * mean_scale(own, partner);
    const std::vector<Triangle> skin = posed_triangles(partner.character, partner.pose);
    const auto depth_at = [&](double parting) {
        std::vector<Vec3> points = own.hand_skin(touch.hand);
        const Vec3 move = move_to_clasp(touch, parting, own, partner);
        for (Vec3& point : points) point += move;
        return -distance_to_skin(skin, points, partner.pose.shape()[touch.on].radius / 2);
    };
    double parting = 0;
    double depth = depth_at(0);
    for (int step = 0; step < kMostSteps && depth > give; ++step) {
        const double further = parting + depth - give / 2;
        const double left = depth_at(further);
        if (left >= depth) break;
        std::tie(parting, depth) = std::pair(further, left);
    }
    return parting;
}

PartnerPlace read_place(const PartnerTouch& touch, double hollow, PosedActor& own, PosedActor& partner) {
    const double scale = mean_scale(own, partner);
    PartnerPlace result;
    const double gap =
        (gap_of(own.hand_skin(touch.hand), own, partner, touch.hand, touch.on).distance + hollow) / scale;
    result.gap = std::clamp(gap - doubt_between(own, partner), 0.0, kNearness.body.none);
    if (touch.on.kind == PartKind::hand) {
        result.place = (own.palm(touch.hand) - partner.palm(touch.on)) / hands_radius(own, partner, touch);
        return result;
    }
    const Solid& solid = partner.pose.shape()[touch.on].solid;
    const Vec3 palm = partner.pose.to_solid(touch.on, own.palm(touch.hand));
    const SurfaceGap over = gap_to(solid, palm);
    result.place = over.surface / solid.half_size;
    result.standoff = std::copysign(glm::distance(palm, over.surface), over.distance) / scale;
    return result;
}

/// The runs in which `is_near` holds, with those that a moment parts made one.
std::vector<Run> lasting_runs(const std::vector<bool>& is_near, double fps) {
    constexpr double kMomentS = 0.2;
    std::vector<Run> runs;
    for (const Run& run : find_runs({0, static_cast<int>(is_near.size()) - 1}, [&](int f) { return is_near[f]; })) {
        if (runs.empty() || run.first - runs.back().last > kMomentS * fps) runs.push_back(run);
        runs.back().last = run.last;
    }
    return runs;
}

/// By frame: the part that the hand is on, if it is on `on` or, for any other than a hand, on the body.
std::vector<std::optional<Part>> read_nearness(PosedActor& own, PosedActor& partner, Part hand, Part on, int frames) {
    const double range = (kNearness.body.full + doubt_between(own, partner)) * mean_scale(own, partner);
    std::vector<std::optional<Part>> parts(frames);
    for (int f = 0; f < frames && own.has(hand) && partner.has(on); ++f) {
        own.pose.seek(f);
        partner.pose.seek(f);
        const double reach = own.pose.shape()[hand].radius + range;
        const auto is_in_reach = [&](Part part) {
            return (on.kind == PartKind::hand ? part == on : part.kind != PartKind::hand) && partner.has(part) &&
                   glm::distance(own.pose.centre(hand), partner.pose.centre(part)) <
                       partner.pose.shape()[part].radius + reach;
        };
        if (std::ranges::none_of(kBodyParts, is_in_reach)) continue;
        const PartGap gap = gap_of(own.hand_skin(hand), own, partner, hand, on);
        if (gap.distance < range) parts[f] = gap.part;
    }
    return parts;
}

}  // namespace

std::vector<PartnerTouch> find_partner_touches(const std::array<Actor, 2>& actors) {
    constexpr double kClaspS = 0.3;  // For this long about a clasp, a hand brushes the other's forearm by chance.
    const Clip& clip = actors[0].clip;
    std::array<PosedActor, 2> posed{PosedActor(actors[0]), PosedActor(actors[1])};
    std::vector<PartnerTouch> touches;
    const auto add_touches = [&](int toucher, Part hand, Part on) {
        const auto parts = read_nearness(posed.at(toucher), posed.at(1 - toucher), hand, on, clip.frames);
        std::vector<bool> is_near(clip.frames);
        for (int f = 0; f < clip.frames; ++f) is_near[f] = parts[f].has_value();
        for (const PartnerTouch& other : touches) {
            const bool is_own = other.toucher == toucher ? other.hand == hand : other.on == hand;
            const int margin = static_cast<int>(kClaspS * clip.fps);
            for (int f = std::max(other.frames.first - margin, 0);
                 is_own && f <= std::min(other.frames.last + margin, clip.frames - 1); ++f)
                is_near[f] = false;
        }
        for (const Run& frames : lasting_runs(is_near, clip.fps)) {
            const auto count = [&](Part part) {
                return std::count(&parts[frames.first], &parts[frames.last] + 1, part);
            };
            touches.push_back({toucher, hand, *std::ranges::max_element(kBodyParts, {}, count), frames, {}});
        }
    };
    for (const int side : {0, 1}) {
        for (const int theirs : {0, 1}) add_touches(0, {PartKind::hand, side}, {PartKind::hand, theirs});
    }
    for (const int toucher : {0, 1}) {
        for (const int side : {0, 1}) add_touches(toucher, {PartKind::hand, side}, {PartKind::trunk});
    }
    for (PartnerTouch& touch : touches) {
        const double hollow = hollow_under(touch, posed.at(touch.toucher), posed.at(1 - touch.toucher));
        for (int f = touch.frames.first; f <= touch.frames.last; ++f) {
            for (PosedActor& actor : posed) actor.pose.seek(f);
            touch.places.push_back(read_place(touch, hollow, posed.at(touch.toucher), posed.at(1 - touch.toucher)));
        }
    }
    return touches;
}

std::vector<TouchError> measure_touch(const PartnerTouch& touch, const std::array<Actor, 2>& actors) {
    PosedActor own(actors.at(touch.toucher));
    PosedActor partner(actors.at(1 - touch.toucher));
    if (!own.has(touch.hand) || !partner.has(touch.on)) return {};
    const double scale = mean_scale(own, partner);
    const bool clasps = touch.on.kind == PartKind::hand;
    const double hollow = hollow_under(touch, own, partner);
    const double parting = parting_of(touch, own, partner);
    std::vector<TouchError> errors;
    for (int f = touch.frames.first; f <= touch.frames.last; ++f) {
        const PartnerPlace& wanted = touch.places[f - touch.frames.first];
        own.pose.seek(f);
        partner.pose.seek(f);
        const Vec3 to_place =
            clasps ? move_to_clasp(touch, parting, own, partner) : move_onto_body(touch, own, partner);
        // Fingers interlock, which solids do not show, so these only ever draw two hands together.
        const double gap = wanted.gap * scale - hollow;
        const Range gaps{clasps ? -HUGE_VAL : gap, gap};
        errors.push_back({move_to_gap(own, partner, touch.hand, touch.on, gaps, to_place).value_or(to_place),
                          move_to_gap(own, partner, touch.hand, touch.on, gaps, Vec3(0)).value_or(to_place)});
    }
    return errors;
}

std::vector<Vec3> measure_way_out(const Actor& own, Part hand, const Actor& partner, Run frames) {
    PosedActor first(own);
    PosedActor second(partner);
    std::vector<Vec3> moves(frames.length(), Vec3(0));
    for (int f = frames.first; f <= frames.last && first.has(hand); ++f) {
        first.pose.seek(f);
        second.pose.seek(f);
        moves[f - frames.first] =
            move_to_gap(first, second, hand, {PartKind::trunk}, {0, HUGE_VAL}, Vec3(0)).value_or(Vec3(0));
    }
    return moves;
}

}  // namespace rigbake
