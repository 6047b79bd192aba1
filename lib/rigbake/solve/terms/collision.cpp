#include "rigbake/solve/terms/collision.hpp"

#include <bitset>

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
/// A step takes up this many more of a part's probes, deepest first. The rest mostly come out with those, and a step
/// that had them all would hold them all to the surface.
constexpr int kNewProbes = kProbes / 4;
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
    block.load(0);
    ShapeGaps gaps(character, block);
    gaps.measure(pair.part, pair.other, {});
    return -std::min(gaps.least(0), 0.0F);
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
    CollisionTerm(const Problem& problem, const Contacts* contacts, const std::vector<PartKind>& kinds)
        : shape_(shape_of(problem.character)),
          samples_(problem.samples.size()),
          lever_(static_cast<float>(kLongestLeverLegs * problem.character.leg_length)),
          thickness_(problem.earlier ? 0 : static_cast<float>(kBetweenProbesM * shape_.scale)) {
        const Character& character = problem.character;
        for (const PartPair& pair : self_pairs()) {
            const auto [part, other] = pair;
            const bool is_leg = part.kind == PartKind::shin || character.rig.quadruped;
            // A hand's solid is no fist, and a guessed body stops nothing.
            if (other.kind == PartKind::hand || !shape_.from_skin || !shape_[part].exists() ||
                !shape_[other].exists() || (problem.earlier && (is_leg || std::ranges::count(kinds, other.kind) == 0)))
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
    }

    void add_rows(Linearisation& at) override {
        for (int k = 0; k < std::ssize(collisions_); ++k) {
            const Collision& own = collisions_[k];
            if (!at.any_live(own.movers)) continue;
            const Lanes<float> turned = at.turned(own.parting);
            Lanes<float> range;
            if (!choose_frames(at, k, turned, range)) continue;
            ShapeGaps& gaps = at.gaps();
            gaps.measure(own.pair.part, own.pair.other, range);
            if (at.problem.earlier) read_earlier(at, k, range);
            for (int lane = 0; lane < at.count(); ++lane) {
                if (range[lane] == -HUGE_VALF) continue;
                CollisionState& known = state(at.sample(lane), k);
                const float room = gaps.least(lane) - thickness_ - std::min(known.deepest, 0.0F);
                const bool presses = known.deepest <= 0 && !(room > kNearM * shape_.scale);
                if (presses && gaps.least(lane) < range[lane]) add_probes(at, lane, k);
                known.clear_until = presses || room <= 0 ? -1 : turned[lane] + room / lever_;
            }
        }
    }

private:
    CollisionState& state(int sample, int k) { return states_[k * samples_ + sample]; }

    /// Gives a range to each frame on which the pair may have come too near. Returns whether there is one.
    bool choose_frames(Linearisation& at, int k, const Lanes<float>& turned, Lanes<float>& range) {
        const Collision& own = collisions_[k];
        range.fill(-HUGE_VALF);
        bool any = false;
        for (int lane = 0; lane < at.count(); ++lane) {
            const int s = at.sample(lane);
            CollisionState& known = state(s, k);
            if (!at.begin(lane, own.movers) || turned[lane] <= known.clear_until) continue;
            if (known.deepest > 0 && !at.problem.earlier)
                known.deepest = static_cast<float>(
                    (own.source.empty() ? 0 : meant_overlap(own.source[s]) * shape_.scale) - own.overlap);
            range[lane] = std::min(known.deepest, 0.0F) + static_cast<float>(kLookAheadM * shape_.scale);
            any = true;
        }
        return any;
    }

    /// Where the pair has just been found to overlap, it may stay as deep as it was.
    void read_earlier(Linearisation& at, int k, const Lanes<float>& measured) {
        Lanes<float> range;
        range.fill(-HUGE_VALF);
        for (int lane = 0; lane < at.count(); ++lane) {
            if (measured[lane] > -HUGE_VALF && at.gaps().least(lane) < 0 && state(at.sample(lane), k).deepest > 0)
                range[lane] = 0;
        }
        if (std::ranges::count(range, 0) == 0) return;
        ShapeGaps& earlier = at.earlier().gaps;
        earlier.measure(collisions_[k].pair.part, collisions_[k].pair.other, range);
        for (int lane = 0; lane < at.count(); ++lane) {
            if (range[lane] == 0)
                state(at.sample(lane), k).deepest =
                    std::min(earlier.least(lane), 0.0F) - static_cast<float>(kGivesM * shape_.scale);
        }
    }

    void add_probes(Linearisation& at, int lane, int k) {
        const Collision& own = collisions_[k];
        const Part other = own.pair.other;
        const PartShape& part = shape_[own.pair.part];
        const ShapeGaps& gaps = at.gaps();
        const int s = at.sample(lane);
        const int count = static_cast<int>(part.probes.size());
        const float deepest = state(s, k).deepest;
        const float least = gaps.least(lane) - thickness_;
        const auto room = [&](int probe) { return gaps.gap(probe, lane) - thickness_ - deepest; };
        std::bitset<kProbes> used;
        for (int i = 0; i < count; ++i) used[i] = room(i) < HUGE_VALF && at.is_pushing(lane, kProbes * k + i);
        for (int n = 0; n < kNewProbes; ++n) {
            int next = -1;
            for (int i = 0; i < count; ++i) next = !used[i] && room(i) < (next < 0 ? 0 : room(next)) ? i : next;
            if (next < 0) break;
            used[next] = true;
        }
        int inside = 0;
        for (int i = 0; i < count; ++i) inside += used[i] && room(i) < 0 ? 1 : 0;
        Firmness firmness = (own.of_limbs ? kOutOfLimb : kOutOfBody).scaled(shape_.scale);
        firmness.most_force /= std::max(inside, 1);
        const bool has_side =
            !own.of_hand.empty() && own.of_hand[s].weight >= kFirmTouch && least < deepest - kDeepM * shape_.scale;
        const Vec3 side = has_side ? side_of_touch(at.shape(lane), other, own.of_hand[s]) : Vec3(0);
        for (int i = 0; i < count; ++i) {
            if (!used[i]) continue;
            at.bound(lane, kProbes * k + i, room(i), firmness, [&] {
                SkinGap probe = gaps.skin(i, lane);
                if (glm::dot(probe.normal, side) < 0) probe.normal = side;
                Jacobian parting = at.moving(lane, probe.joint, probe.point, probe.normal, own.movers);
                at.add_moving(parting, shape_[other].joint, probe.point, -probe.normal, own.movers);
                return parting;
            });
        }
        const double in_source = own.source.empty() ? 0 : own.source[s].gap * shape_.scale;
        const double depth = std::min<double>(deepest, in_source) - least;
        if (!own.of_limbs && depth > kUnseenGapM * shape_.scale) at.note_miss(lane, Cause::in_body, part.joint, depth);
    }

    const BodyShape& shape_;
    std::vector<Collision> collisions_;
    std::size_t samples_;
    float lever_;
    float thickness_;                     // Of a probe. An earlier pose was measured without it.
    std::vector<CollisionState> states_;  // By collision, then by sample.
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
    return std::make_unique<CollisionTerm>(problem, &contacts, std::vector<PartKind>());
}

std::unique_ptr<Term> collision_term(const Problem& problem, const std::vector<PartKind>& kinds) {
    return std::make_unique<CollisionTerm>(problem, nullptr, kinds);
}

}  // namespace rigbake
