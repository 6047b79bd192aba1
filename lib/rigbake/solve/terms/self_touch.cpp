#include "rigbake/solve/terms/self_touch.hpp"

#include "rigbake/body/shape/touches.hpp"
#include "rigbake/solve/terms/collision.hpp"

namespace rigbake {
namespace {

// On the standard body. That a hand touches matters more than where; but on a face, or by the other hand, a little
// tells.
constexpr Firmness kGapKept{2e-3, 200, 0.1};
constexpr Firmness kPlaceOnBody{0.1, 15};
constexpr Firmness kPlaceOnHead{0.06, 30};
constexpr Firmness kPlaceByHand{0.015, 60};
/// A solid bridges small hollows, so the skin is further off than it says.
constexpr double kHollowM = 0.004;

struct SelfTouch {
    PartPair pair;
    Groups movers = 0;
    TouchTrack touches;
};

class SelfTouchTerm : public Term {
public:
    SelfTouchTerm(const Problem& problem, const Contacts& contacts)
        : character_(problem.character), shape_(shape_of(problem.character)) {
        std::vector<PartPair> pairs = self_pairs();
        pairs.push_back({{PartKind::hand, 1}, {PartKind::hand, 0}});  // As a mirror leaves them.
        for (const PartPair& pair : pairs) {
            if (!shape_[pair.part].exists() || !shape_[pair.other].exists()) continue;
            TouchTrack touches = touches_at(
                problem, contacts, [&](const Contact& c) { return c.part == pair.part && c.on == pair.other; });
            if (std::ranges::any_of(touches, [](const Touch& touch) { return touch.weight > 0; }))
                list_.push_back({pair, movers_for(problem, pair.part, pair.other), std::move(touches)});
        }
    }

    void add_rows(Linearisation& at) override {
        for (int k = 0; k < std::ssize(list_); ++k) {
            Lanes<float> range;
            range.fill(-HUGE_VALF);
            for (int lane = 0; lane < at.count(); ++lane) {
                if (list_[k].touches[at.sample(lane)].weight > 0 && at.begin(lane, list_[k].movers))
                    range[lane] = HUGE_VALF;
            }
            if (std::ranges::count(range, HUGE_VALF) == 0) continue;
            at.gaps().measure(list_[k].pair.part, list_[k].pair.other, range);
            for (int lane = 0; lane < at.count(); ++lane) {
                if (at.gaps().least(lane) < range[lane]) add_touch(at, lane, k);
            }
        }
    }

private:
    /// From where the touch wants the palm to where it is, in the world.
    [[nodiscard]] Vec3 off_place(ShapePose& pose, const PartPair& pair, const Touch& touch) const {
        const Vec3 palm = pose.centre(pair.part);
        if (pair.other.kind == PartKind::hand) {
            const double apart =
                touch.standoff * (shape_[pair.part].radius + shape_[pair.other].radius) + touch.gap * shape_.scale;
            return palm - pose.centre(pair.other) + chest_axes(character_, pose) * Vec3(touch.place) * apart;
        }
        const Vec3 goal = point_at_place(shape_[pair.other].solid, touch.place, touch.standoff * shape_.scale);
        return pose.from_solid(pair.other, goal.y).basis * (pose.to_solid(pair.other, palm) - goal);
    }

    void add_touch(Linearisation& at, int lane, int k) const {
        const SelfTouch& own = list_[k];
        const Part part = own.pair.part;
        const Part other = own.pair.other;
        const Touch& touch = own.touches[at.sample(lane)];
        ShapePose& pose = at.shape(lane);
        const SkinGap nearest = at.gaps().nearest(lane);
        const auto apart = [&](const Vec3& point, const Vec3& other_point, const Vec3& direction) {
            Jacobian jacobian = at.moving(lane, shape_[part].joint, point, direction, own.movers);
            at.add_moving(jacobian, shape_[other].joint, other_point, -direction, own.movers);
            return jacobian;
        };
        const bool hands = other.kind == PartKind::hand;
        const double widest =
            std::max(widest_gap(touch) - kHollowM, meant_overlap(touch) + (hands ? 0 : kBetweenProbesM));
        const double room = widest * shape_.scale - nearest.distance;
        at.bound(lane, k, room, kGapKept.scaled(shape_.scale, touch.weight),
                 [&] { return apart(nearest.point, nearest.point, -nearest.normal); });
        if (touch.weight >= kFirmTouch && room < -kUnseenGapM * shape_.scale)
            at.note_miss(lane, Cause::parts_from_body, shape_[part].joint, -room);

        const Vec3 palm = pose.centre(part);
        const Vec3 error = off_place(pose, own.pair, touch);
        const Firmness& place = hands ? kPlaceByHand : (other.kind == PartKind::head ? kPlaceOnHead : kPlaceOnBody);
        const Firmness firmness = place.scaled(shape_.scale, std::pow(touch.weight, 4)).as_if(glm::length(error));
        for (const Vec3& axis : {kLeft, kUp, kForward})
            at.require(apart(palm, hands ? pose.centre(other) : palm - error, axis), glm::dot(error, axis), firmness);
    }

    const Character& character_;
    const BodyShape& shape_;
    std::vector<SelfTouch> list_;
};

}  // namespace

std::unique_ptr<Term> self_touch_term(const Problem& problem, const Contacts& contacts) {
    return std::make_unique<SelfTouchTerm>(problem, contacts);
}

}  // namespace rigbake
