#include "rigbake/solve/terms/collision.hpp"

#include "rigbake/body/rest_pose.hpp"
#include "rigbake/body/shape/touches.hpp"

namespace rigbake {
namespace {

// On the standard body. A part's probes share the force.
constexpr Firmness kOutOfBody{4e-3, 400};
/// Limbs that cross show less than one that is in the trunk, and moving a leg costs more.
constexpr Firmness kOutOfLimb{4e-3, 20};
constexpr double kLegsBrushM = 0.015;  ///< As they do in any walk.
constexpr double kGivesM = 0.01;       ///< Flesh and cloth do, so a part may go this much deeper than it was.
constexpr double kDeepM = 0.02;        ///< A part that is deeper than this may reach past the middle of a limb.
constexpr double kNearM = 0.005;
constexpr double kLookAheadM = 0.04;
/// No joint that turns moves a hand or a foot by more than about this much a radian.
constexpr double kLongestLeverLegs = 0.8;

struct Collision {
    PartPair pair;
    Groups movers = 0;
    Groups parting = 0;  ///< All that move the one against the other.
    bool of_limbs = false;
    double overlap = 0;  ///< Metres that are always allowed.
    TouchTrack source;
    TouchTrack of_hand;  ///< Where the source has this arm's hand on the other part.
};

/// What is known of a pair on one sample.
struct CollisionState {
    float clear_until = -1;  ///< It is clear until its groups have turned this far in all.
    float deepest = 1;       ///< The least gap that it may have, in metres. Positive until that is needed.
};

/// An animal's legs lie in its flanks, so as much as it was modelled with is no fault.
double modelled_overlap(const Character& character, const PartPair& pair) {
    const Clip rest = reference_clip(character);
    PoseBlock block(character.skeleton, rest);
    ShapePose pose(character, block);
    pose.seek(0);
    return -std::min(nearer(pose.nearest(pair.part, pair.other, 0)).distance, 0.0);
}

/// The way out of a part through the place where a hand touches it, in the world. An arm that is deep in a thigh is
/// as near to its far side, and would come out there or stay.
Vec3 side_of_touch(ShapePose& pose, Part part, const Touch& touch) {
    const Solid& solid = pose.shape()[part].solid;
    const Vec3 place = Vec3(touch.place) * solid.half_size;
    return unit_or(pose.from_solid(part, place.y).basis * gap_to(solid, place).normal, kUp);
}

class CollisionTerm : public Term {
public:
    CollisionTerm(const Problem& problem, const Contacts* contacts, const std::vector<PartKind>& kinds,
                  std::shared_ptr<EarlierShape> earlier)
        : shape_(shape_of(problem.character)), earlier_(std::move(earlier)) {
        const Character& character = problem.character;
        for (const PartPair& pair : self_pairs()) {
            const auto [part, other] = pair;
            const bool is_leg = part.kind == PartKind::shin || character.rig.quadruped;
            // A hand's solid is no fist, and a guessed body stops nothing.
            if (other.kind == PartKind::hand || !shape_.from_skin || !shape_[part].exists() ||
                !shape_[other].exists() || (earlier_ && (is_leg || std::ranges::count(kinds, other.kind) == 0)))
                continue;
            const bool is_bulk =
                other.kind == PartKind::trunk || other.kind == PartKind::head || other.kind == PartKind::thigh;
            // A trunk's solid bends with the spine.
            const Groups parting = (problem.freedoms.groups_moving(shape_[part].joint) ^
                                    problem.freedoms.groups_moving(shape_[other].joint)) |
                                   (other.kind == PartKind::trunk ? kSpine : 0);
            Collision& own = collisions_.emplace_back(
                Collision{pair, movers_for(problem, part, other), parting & ~kPelvis, is_leg || !is_bulk});
            if (is_leg) own.overlap = kLegsBrushM * shape_.scale;
            if (character.rig.quadruped) own.overlap += modelled_overlap(character, pair);
            if (contacts == nullptr) continue;
            own.source = touches_at(problem, *contacts,
                                    [&](const Contact& c) { return c.part == pair.part && c.on == pair.other; });
            if (own.of_limbs) continue;
            const Part hand{PartKind::hand, part.side};
            own.of_hand =
                touches_at(problem, *contacts, [&](const Contact& c) { return c.part == hand && c.on == pair.other; });
        }
        states_.resize(collisions_.size() * problem.samples.size());
        lever_ = kLongestLeverLegs * character.leg_length;
    }

    void add_rows(Linearisation& at) override {
        for (int lane = 0; lane < at.count(); ++lane) {
            ShapePose* pose = nullptr;
            for (int k = 0; k < std::ssize(collisions_); ++k) {
                if (!at.begin(lane, collisions_[k].movers)) continue;
                const float turned = at.turned(lane, collisions_[k].parting);
                float& clear_until = states_[at.sample(lane) * collisions_.size() + k].clear_until;
                if (turned <= clear_until) continue;
                if (pose == nullptr) pose = &at.shape(lane);
                const double room = add_pair(at, lane, *pose, k);
                clear_until = room > 0 ? turned + static_cast<float>(room / lever_) : -1;
            }
        }
    }

private:
    /// Returns how much nearer the two can come before they need another look, in metres.
    double add_pair(Linearisation& at, int lane, ShapePose& pose, int k) {
        const Collision& own = collisions_[k];
        const Part part = own.pair.part;
        const Part other = own.pair.other;
        const int s = at.sample(lane);
        float& deepest = states_[s * collisions_.size() + k].deepest;
        if (deepest > 0 && !earlier_)
            deepest = static_cast<float>((own.source.empty() ? 0 : meant_overlap(own.source[s]) * shape_.scale) -
                                         own.overlap);
        const double range = std::min(deepest, 0.0F) + kLookAheadM * shape_.scale;
        const double apart = pose.least_gap(part, other);
        if (apart > range) return apart - std::min(deepest, 0.0F);
        std::optional<ProbeLanes> gaps = pose.probe_gaps(part, other, range);
        for (int i = 0; gaps && !earlier_ && i < kProbes; ++i)
            (*gaps)[i] -= static_cast<float>(kBetweenProbesM * shape_.scale);
        const double least = gaps ? std::min<double>(*std::ranges::min_element(*gaps), range) : range;
        if (deepest > 0 && least < 0) {
            earlier_->pose.seek(s);
            const std::optional<ProbeLanes> before = earlier_->pose.probe_gaps(part, other, 0);
            deepest = (before ? std::min(*std::ranges::min_element(*before), 0.0F) : 0) -
                      static_cast<float>(kGivesM * shape_.scale);
        }
        if (deepest > 0) return least;
        if (!gaps || least > deepest + kNearM * shape_.scale) return least - deepest;
        Firmness firmness = (own.of_limbs ? kOutOfLimb : kOutOfBody).scaled(shape_.scale);
        firmness.most_force /=
            std::max<double>(std::ranges::count_if(*gaps, [&](float gap) { return gap < deepest; }), 1);
        const bool has_side =
            !own.of_hand.empty() && own.of_hand[s].weight >= kFirmTouch && least < deepest - kDeepM * shape_.scale;
        const Vec3 side = has_side ? side_of_touch(pose, other, own.of_hand[s]) : Vec3(0);
        for (int i = 0; i < std::ssize(shape_[part].probes); ++i) {
            at.bound(lane, kProbes * k + i, (*gaps)[i] - deepest, firmness, [&] {
                SkinGap probe = pose.probe_gap(part, other, *gaps, i);
                if (glm::dot(probe.normal, side) < 0) probe.normal = side;
                Jacobian parting = at.moving(lane, probe.joint, probe.point, probe.normal, own.movers);
                at.add_moving(parting, shape_[other].joint, probe.point, -probe.normal, own.movers);
                return parting;
            });
        }
        const double in_source = own.source.empty() ? 0 : own.source[s].gap * shape_.scale;
        const double inside = std::min<double>(deepest, in_source) - least;
        if (!own.of_limbs && inside > kUnseenGapM * shape_.scale)
            at.note_miss(lane, Cause::in_body, shape_[part].joint, inside);
        return 0;
    }

    const BodyShape& shape_;
    std::shared_ptr<EarlierShape> earlier_;
    std::vector<Collision> collisions_;
    double lever_ = 0;
    std::vector<CollisionState> states_;  // By sample, then by collision.
};

}  // namespace

Groups movers_for(const Problem& problem, Part part, Part other) {
    const Freedoms& freedoms = problem.freedoms;
    const BodyShape& shape = shape_of(problem.character);
    const Groups own = freedoms.groups_moving(shape[part].joint);
    const Groups alike =
        freedoms.limb_groups((own & freedoms.limb_groups(ChainKind::arm)) != 0 ? ChainKind::arm : ChainKind::leg);
    return (own | freedoms.groups_moving(shape[other].joint)) & alike;
}

std::unique_ptr<Term> collision_term(const Problem& problem, const Contacts& contacts) {
    return std::make_unique<CollisionTerm>(problem, &contacts, std::vector<PartKind>(), nullptr);
}

std::unique_ptr<Term> collision_term(const Problem& problem, const std::vector<PartKind>& kinds,
                                     std::shared_ptr<EarlierShape> earlier) {
    return std::make_unique<CollisionTerm>(problem, nullptr, kinds, std::move(earlier));
}

}  // namespace rigbake
