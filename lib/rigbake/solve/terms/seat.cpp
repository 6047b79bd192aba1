#include "rigbake/solve/terms/seat.hpp"

#include "rigbake/analyse/seats.hpp"

namespace rigbake {
namespace {

/// A chair does not give, so it is worth more of the legs' pose than a knee on the floor is.
constexpr Firmness kSeated{2e-3, 1000};

class SeatTerm : public Term {
public:
    SeatTerm(const Problem& problem, Ground ground, TouchTrack seats)
        : problem_(problem), ground_(std::move(ground)), seats_(std::move(seats)) {}

    void add_rows(Linearisation& at) override {
        const Character& character = problem_.character;
        for (int lane = 0; lane < at.count(); ++lane) {
            const Touch& touch = seats_[at.sample(lane)];
            if (touch.weight <= 0 || !at.begin(lane, kPelvis)) continue;
            ShapePose& pose = at.shape(lane);
            const SkinGap seat =
                seat_skin(character, pose, plane_under(problem_, ground_, pose, {PartKind::trunk}, at.time(lane)));
            if (seat.joint == kNoJoint) continue;
            const double scale = pose.shape().scale;
            const double error = seat.distance - touch.place.y * character.leg_length;
            at.require(at.moving(lane, *seat.skin, seat.normal, kAllGroups), error,
                       kSeated.scaled(scale, touch.weight * touch.weight));
            if (touch.weight >= kFirmTouch && std::abs(error) > kUnseenGapM * scale)
                at.note_miss(lane, Cause::hovers, problem_.freedoms.pelvis, std::abs(error));
        }
    }

private:
    const Problem& problem_;
    Ground ground_;
    TouchTrack seats_;
};

}  // namespace

std::unique_ptr<Term> seat_term(const Problem& problem, Ground ground, TouchTrack seats) {
    return std::make_unique<SeatTerm>(problem, std::move(ground), std::move(seats));
}

}  // namespace rigbake
