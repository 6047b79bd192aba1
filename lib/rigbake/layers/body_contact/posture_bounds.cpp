#include "rigbake/layers/body_contact/posture_bounds.hpp"

namespace rigbake {
namespace {

/// Metres on the standard body. Each "give" is the miss that costs as much as a clear change of a joint's angle, so
/// the smaller of two wins where they conflict.
struct BoundRules {
    double sink_give = 0.003;
    double inside_give = 0.004;
    double hand_give = 0.008;    ///< A hand or a foot on the ground.
    double seat_give = 0.013;    ///< The hips, the trunk or a knee on it.
    double other_give = 0.06;    ///< The head or an arm on it.
    double gap_give = 0.009;     ///< A hand's gap to the body.
    double place_give = 0.12;    ///< Its place there.
    double face_give = 0.09;     ///< Its place on the head, where a little tells.
    double grip_give = 0.02;     ///< Its place by the other hand.
    double step_give = 0.015;    ///< A foot in its footstep.
    double place_slack = 0.01;   ///< A palm this near its place is there.
    double hollow = 0.004;       ///< A solid bridges small hollows, so the skin is further off than it says.
    double kneeling_give = 1.6;  ///< Times a seat's, for the thigh of a leg whose shin is down.
    double leg_overlap = 0.015;  ///< Legs brush each other in any walk.
    double hopeless = 0.06;      ///< A contact that is further off than this pulls ever less.
    double look_ahead = 0.04;    ///< Skin this near a surface may reach it in one step.
};
constexpr BoundRules kBound;

// Radians.
constexpr double kLimitGive = 1 * kDegree;
constexpr double kStraightest = 14 * kDegree;
constexpr double kTightest = 150 * kDegree;
constexpr double kMostNeck = 55 * kDegree;
constexpr double kMostSpine = 35 * kDegree;

struct BoundMaker {
    const ContactPlan& plan;
    Poser& poser;
    std::vector<Bound>& bounds;
    ShapePose& pose = poser.pose();
    int frame = pose.frame();
    double scale = plan.shape.scale;

    /// The skin moves along its gap's normal by `low` to `high` metres. Against `other`, only limbs move.
    void add(const SkinGap& at, double low, double high, double give, std::optional<Part> other = {}) {
        Bound& bound = bounds.emplace_back(Bound{{}, low, high, 1 / std::pow(give * scale, 2)});
        poser.add_slopes(at.joint, at.point, at.normal, other.has_value(), bound.slopes);
        // An arm gets out of a leg's way, and not the leg out of the arm's.
        const bool yields =
            other && other->side != kNoSide && other->kind != PartKind::thigh && other->kind != PartKind::shin;
        if (yields) poser.add_slopes(plan.shape[*other].joint, at.point, -at.normal, true, bound.slopes);
    }

    /// The same, for a wish that may be out of reach, and must then not distort the whole pose.
    void wish(const SkinGap& at, double low, double high, double give, std::optional<Part> other = {}) {
        const double miss = std::max({low, -high, 0.0}) / (kBound.hopeless * scale);
        add(at, low, high, give * std::sqrt(1 + miss * miss), other);
    }
};

double bearing_give(PartKind kind) {
    if (kind == PartKind::hand || kind == PartKind::foot) return kBound.hand_give;
    const bool seat =
        kind == PartKind::hips || kind == PartKind::trunk || kind == PartKind::thigh || kind == PartKind::shin;
    return seat ? kBound.seat_give : kBound.other_give;
}

void bound_by_ground(BoundMaker& maker) {
    const ContactPlan& plan = maker.plan;
    for (int p = 0; p < kPartCount; ++p) {
        const Part part = kBodyParts.at(p);
        if (!plan.shape.parts.at(p).exists()) continue;
        const Touch* touch = touch_at(plan.on_ground.at(p), maker.frame);
        const double look_ahead = kBound.look_ahead * maker.scale;
        const EndGaps ends = maker.pose.lowest(part, plane_under(plan, maker.pose, part, maker.frame),
                                               touch != nullptr ? HUGE_VAL : look_ahead);
        for (const SkinGap& end : ends) {
            if (end.distance < look_ahead) maker.add(end, -end.distance, HUGE_VAL, kBound.sink_give);
        }
        const SkinGap& bearing = bearing_end(part, ends);
        if (touch == nullptr || bearing.joint == kNoJoint) continue;

        // A kneeling leg bears on its shin, and a thick calf then keeps the knee up.
        const bool kneels = part.kind == PartKind::thigh &&
                            touch_at(plan.on_ground.at(index_of({PartKind::shin, part.side})), maker.frame) != nullptr;
        // What is just clear of the ground in the source does not scrape it.
        const double clear = std::max(touch->gap, 0.0F) * maker.scale / 2;
        maker.wish(bearing, clear - bearing.distance, widest_gap(*touch, maker.scale) - bearing.distance,
                   bearing_give(part.kind) * (kneels ? kBound.kneeling_give : 1));
    }
}

/// Planted hands go to their pins, and feet in a footstep stay where they are.
void bound_ends(BoundMaker& maker, bool off_feet) {
    const ContactPlan& plan = maker.plan;
    for (std::size_t k = 0; k < kLimbEnds.size(); ++k) {
        const std::optional<Limb>& limb = maker.poser.limb(k);
        if (!limb) continue;
        const Vec3 end = maker.pose.world(limb->end).position;
        const auto hold = [&](const Vec3& goal, bool level_only, double give, double slack = 0) {
            for (const Vec3& axis : {kLeft, kForward, kUp}) {
                const double way = glm::dot(goal - end, axis);
                if (axis != kUp || !level_only)
                    maker.add({0, end, axis, limb->end}, way - slack, way + slack, give,
                              off_feet ? std::nullopt : std::optional(Part{PartKind::trunk}));
            }
        };
        const double height = plan.holds.at(k)[maker.frame];
        const bool pinned = !plan.pins.at(k).empty() && plan.pins.at(k)[maker.frame];
        const auto near_step = static_cast<float>(plan.near_step.at(k)[maker.frame]);
        if (near_step > 0) {
            hold(maker.pose.animated_position(limb->end) + kUp * plan.lift[maker.frame], off_feet, kBound.step_give,
                 widest_gap({near_step}, maker.scale));
        } else if (pinned) {
            hold(plan.pins.at(k)[maker.frame].value_or(end), height == 0, kBound.sink_give);
        } else if (height != 0) {
            const Plane plane = plane_under(plan, maker.pose, kLimbEnds.at(k), maker.frame);
            const Vec3 palm = maker.pose.centre(kLimbEnds.at(k));
            const double way = height - glm::dot(palm - plane.point, plane.normal);
            maker.wish({0, palm, plane.normal, limb->end}, way, way, kBound.place_give, Part{PartKind::trunk});
        }
    }
}

/// From where a palm is to where the touch wants it, in the world.
Vec3 way_to_place(BoundMaker& maker, const PartPair& pair, const Touch& touch) {
    const BodyShape& shape = maker.plan.shape;
    const Vec3 palm = maker.pose.centre(pair.part);
    if (pair.other.kind == PartKind::hand) {
        const double apart =
            touch.standoff * (shape[pair.part].radius + shape[pair.other].radius) + touch.gap * maker.scale;
        const Vec3 direction = chest_axes(maker.plan.character, maker.pose) * Vec3(touch.place);
        return maker.pose.centre(pair.other) - direction * (maker.plan.grips_from_right ? -apart : apart) - palm;
    }
    const Vec3 goal = point_at_place(shape[pair.other].solid, touch.place, touch.standoff * maker.scale);
    return maker.pose.from_solid(pair.other, goal.y).basis * (goal - maker.pose.to_solid(pair.other, palm));
}

void bound_by_body(BoundMaker& maker) {
    const std::vector<PartPair>& pairs = self_pairs();
    for (std::size_t k = 0; k < pairs.size(); ++k) {
        const auto [part, other] = pairs[k];
        const Touch* touch = touch_at(maker.plan.on_self[k], maker.frame);
        const bool rests = touch != nullptr && touch->weight > 0;
        const bool hands = other.kind == PartKind::hand;
        if (hands && !rests) continue;
        const double deepest = ((touch != nullptr ? std::min(touch->gap, 0.0F) : 0) -
                                (part.kind == PartKind::shin ? kBound.leg_overlap : 0)) *
                               maker.scale;
        const double look_ahead = deepest + kBound.look_ahead * maker.scale;
        const EndGaps ends = maker.pose.nearest(part, other, rests ? HUGE_VAL : look_ahead);
        for (const SkinGap& end : ends) {
            if (hands || end.distance >= look_ahead) continue;
            // Limbs that cross matter less than one that is in the body, and a guessed body stops nothing.
            const bool limbs = other.kind != PartKind::trunk && other.kind != PartKind::head &&
                               (other.kind != PartKind::thigh || part.kind == PartKind::shin);
            if (!maker.plan.shape.from_skin) continue;
            maker.wish(end, deepest - end.distance, HUGE_VAL, limbs ? kBound.other_give : kBound.inside_give, other);
        }
        const SkinGap& nearest = nearer(ends);
        if (!rests || nearest.joint == kNoJoint) continue;
        const double hollow = maker.plan.carried ? kBound.hollow * maker.scale : 0;
        const double widest = widest_gap(*touch, maker.scale) - hollow;
        maker.wish(nearest, -HUGE_VAL, std::max(widest, deepest) - nearest.distance, kBound.gap_give, other);
        const Vec3 way = way_to_place(maker, pairs[k], *touch);
        const double slack = kBound.place_slack * maker.scale;
        const double give =
            (hands ? kBound.grip_give : (other.kind == PartKind::head ? kBound.face_give : kBound.place_give)) /
            std::pow(touch->weight, 2);
        const Mat3 axes = chest_axes(maker.plan.character, maker.pose);
        for (int i = 0; i < 3; ++i) {
            const double along = glm::dot(way, axes[i]);
            maker.add({0, maker.pose.centre(part), axes[i], nearest.joint}, along - slack, along + slack, give, other);
        }
    }
}

/// Knees and elbows keep their side, and the neck and the spine bend only so far.
void bound_joints(const Poser& poser, const Posture& posture, std::vector<Bound>& bounds) {
    constexpr double kStiffness = 1 / (kLimitGive * kLimitGive);
    for (std::size_t k = 0; k < kLimbEnds.size(); ++k) {
        const std::size_t value = k * Posture::kPerLimb + 3;
        const double animated = poser.animated_bend(k);
        const double bend = animated + posture.values.at(value);
        bounds.push_back(
            {{}, std::min(animated, kStraightest) - bend, std::max(animated, kTightest) - bend, kStiffness});
        bounds.back().slopes.at(value) = 1;
    }
    for (const auto& [first, most] : {std::pair{Posture::kNeck, kMostNeck}, {Posture::kSpine, kMostSpine}}) {
        const Vec3 turn = posture.turn(first);
        if (turn == Vec3(0)) continue;
        bounds.push_back({{}, -HUGE_VAL, most - glm::length(turn), kStiffness});
        for (int i = 0; i < 3; ++i) bounds.back().slopes.at(first + i) = unit_or(turn, kUp)[i];
    }
}

}  // namespace

void gather_bounds(const ContactPlan& plan, Poser& poser, const Posture& posture, bool off_feet,
                   std::vector<Bound>& bounds) {
    bounds.clear();
    BoundMaker maker{plan, poser, bounds};
    if (off_feet) bound_by_ground(maker);
    if (plan.self) bound_by_body(maker);
    bound_ends(maker, off_feet);
    bound_joints(poser, posture, bounds);
}

bool body_sinks(const ContactPlan& plan, ShapePose& pose) {
    return plan.ground && plan.shape.from_skin && std::any_of(kBodyParts.begin(), kBodyParts.end(), [&](Part part) {
               if (is_stood_on(plan.character, part) || !plan.shape[part].exists()) return false;
               const Plane plane = plane_under(plan, pose, part, pose.frame());
               return bearing_end(part, pose.lowest(part, plane, 0)).distance < 0;
           });
}

}  // namespace rigbake
