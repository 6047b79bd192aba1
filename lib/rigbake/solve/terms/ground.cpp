#include "rigbake/solve/terms/ground.hpp"

#include "rigbake/body/shape/touches.hpp"

namespace rigbake {
namespace {

// On the standard body.
constexpr Firmness kAboveGround{5e-4};
/// What the body stands, kneels, sits or lies on is worth more of the pose than a head or an arm that rests.
constexpr Firmness kBearing{2e-3, 400, 0.05};
constexpr Firmness kResting{2e-3, 40, 0.05};
/// A hand that scrapes along shows as one that hovers does.
constexpr Firmness kClearing = kBearing;
/// Whichever of those is given up, a body that is on the ground stays on it.
constexpr Firmness kBodyDown{5e-4, 5e4};
constexpr double kNearGroundM = 0.01;
constexpr int kSlotsForPart = 256;

bool carries_weight(PartKind kind) {
    return kind != PartKind::head && kind != PartKind::upper_arm && kind != PartKind::forearm;
}

class GroundTerm : public Term {
public:
    GroundTerm(const Problem& problem, Ground ground, std::vector<PartOnGround> parts, std::vector<double> widest_gaps)
        : problem_(problem),
          shape_(shape_of(problem.character)),
          ground_(std::move(ground)),
          parts_(std::move(parts)),
          widest_gaps_(std::move(widest_gaps)),
          sunk_(problem.samples.size() * kPartCount),
          deepest_(sunk_.size()) {
        // A guessed shape is too rough to lift a body by, unless the source says that it is down.
        std::erase_if(parts_, [&](const PartOnGround& own) {
            return !shape_[own.part].exists() || (!shape_.from_skin && own.touches.empty());
        });
    }

    void add_rows(Linearisation& at) override {
        Lanes<bool> begun{};
        Lanes<bool> lies{};
        Lanes<double> levels{};
        for (int lane = 0; lane < at.count(); ++lane) {
            begun[lane] = at.begin(lane, kAllGroups);
            levels[lane] = glm::dot(ground_.plane.point + ground_.velocity * at.time(lane), ground_.plane.normal);
        }
        Lanes<SkinGap> lowest_skin{};
        at.heights().set_plane(ground_.plane.normal, levels);
        for (const PartOnGround& own : parts_) {
            Lanes<float> range;
            range.fill(-HUGE_VALF);
            for (int lane = 0; lane < at.count(); ++lane) {
                const int s = at.sample(lane);
                if (!begun[lane]) continue;
                const bool is_foot = is_stood_on(problem_.character, own.part);
                const bool touches = !own.touches.empty() && own.touches[s].weight > 0;
                lies[lane] = lies[lane] || (touches && !is_foot);
                if (touches || (is_foot && widest_gaps_[s] < HUGE_VAL)) {
                    range[lane] = HUGE_VALF;
                } else if (shape_.from_skin && (own.skipped.empty() || !own.skipped[s])) {
                    range[lane] = static_cast<float>((kNearGroundM + own.clearance) * shape_.scale);
                }
            }
            if (ground_.terrain) {
                add_on_terrain(at, own, range, lowest_skin);
            } else {
                add_on_plane(at, own, range, lowest_skin);
            }
        }
        for (int lane = 0; lane < at.count(); ++lane) {
            const SkinGap& lowest = lowest_skin[lane];
            if (!begun[lane] || lowest.skin == nullptr) continue;
            // A body that lies comes down as a whole. A foot that only grazes the ground reaches for it.
            const Groups movers = kShift | (lies[lane] ? 0 : problem_.freedoms.limb_groups(ChainKind::leg));
            at.bound(lane, kSlotsForPart * kPartCount, widest_gaps_[at.sample(lane)] * shape_.scale - lowest.distance,
                     kBodyDown.scaled(shape_.scale),
                     [&] { return at.moving(lane, *lowest.skin, -lowest.normal, movers); });
        }
    }

private:
    void add_on_plane(Linearisation& at, const PartOnGround& own, const Lanes<float>& range, Lanes<SkinGap>& lowest) {
        const std::array ends{at.heights().lowest(own.part, range, 0), at.heights().lowest(own.part, range, 1)};
        for (int lane = 0; lane < at.count(); ++lane) {
            if (ends[0].points[lane] == nullptr && ends[1].points[lane] == nullptr) continue;
            EndGaps gaps;
            for (std::size_t end = 0; end < gaps.size(); ++end) {
                const SkinPoint* point = ends[end].points[lane];
                if (point != nullptr)
                    gaps[end] = {ends[end].heights[lane], Vec3(0), ground_.plane.normal, point->ties[0].joint, point};
            }
            add_part(at, lane, own, gaps, lowest[lane]);
        }
    }

    void add_on_terrain(Linearisation& at, const PartOnGround& own, const Lanes<float>& range, Lanes<SkinGap>& lowest) {
        for (int lane = 0; lane < at.count(); ++lane) {
            if (range[lane] == -HUGE_VALF) continue;
            add_part(at, lane, own, gaps_of(at.shape(lane), own.part, at.time(lane)), lowest[lane]);
        }
    }

    [[nodiscard]] SkinGap gap_at(const Vec3& point, double hips_height, double time, const SkinPoint* skin) const {
        const GroundPoint under = ground_near(ground_, point, hips_height, problem_.character.leg_length, time);
        return {(point.y - under.height) * under.normal.y, point, under.normal, skin->ties[0].joint, skin};
    }

    /// Each end is found against the slope under the part's middle, and measured against what is under that end.
    [[nodiscard]] EndGaps gaps_of(ShapePose& pose, Part part, double time) const {
        EndGaps ends = pose.lowest(part, plane_under(problem_, ground_, pose, part, time));
        for (SkinGap& end : ends) {
            if (end.skin != nullptr && ground_.terrain)
                end = gap_at(end.point, pose.position(problem_.freedoms.pelvis).y, time, end.skin);
        }
        return ends;
    }

    /// `lowest` is that of all the parts so far.
    void add_part(Linearisation& at, int lane, const PartOnGround& own, const EndGaps& ends, SkinGap& lowest) {
        const int s = at.sample(lane);
        const int slot = kSlotsForPart * index_of(own.part);
        const int joint = shape_[own.part].joint;
        const auto rising = [&](const SkinGap& end, double sign) {
            return at.moving(lane, *end.skin, end.normal * sign, kAllGroups);
        };
        std::optional<float>& allowed = deepest_[s * kPartCount + index_of(own.part)];
        if (problem_.earlier && !allowed && nearer(ends).distance < 0) {
            at.earlier().pose.seek(s);
            allowed = std::min(nearer(gaps_of(at.earlier().pose, own.part, at.time(lane))).distance, 0.0) -
                      kAboveGround.tolerance * shape_.scale;
        }
        const double deepest = allowed.value_or(0);
        std::vector<const SkinPoint*>& sunk = sunk_[s * kPartCount + index_of(own.part)];
        for (const SkinGap& end : ends) {
            const double room = end.distance - deepest;
            if (!(room < 0) || (!own.skipped.empty() && own.skipped[s])) continue;
            if (std::ranges::count(sunk, end.skin) == 0) sunk.push_back(end.skin);
            if (room < -kUnseenGapM * shape_.scale) at.note_miss(lane, Cause::in_ground, joint, -room);
        }
        for (int i = 0; i < std::ssize(sunk); ++i) {
            const SkinGap gap = gap_at(at.block.to_world(*sunk[i], lane),
                                       at.block[problem_.freedoms.pelvis].position(lane).y, at.time(lane), sunk[i]);
            at.bound(lane, slot + 2 + i, gap.distance - deepest, kAboveGround.scaled(shape_.scale),
                     [&] { return rising(gap, 1); });
        }
        const Touch touch = own.touches.empty() ? Touch{0} : own.touches[s];
        // Asked to be down as the lowest skin, a part that keeps clear would drag the hips after it.
        const bool keeps_clear = own.clearance > 0 && touch.weight <= 0;
        if (!keeps_clear && nearer(ends).distance < lowest.distance) lowest = nearer(ends);
        if (own.clearance > 0 && touch.weight < 1) {
            const SkinGap& end = nearer(ends);
            at.bound(lane, slot + 1, end.distance - own.clearance * (1 - touch.weight) * shape_.scale,
                     kClearing.scaled(shape_.scale),
                     [&] { return at.moving(lane, *end.skin, end.normal, ~(kPelvis | kSpine)); });
        }
        const SkinGap& bearing = bearing_end(own.part, ends);
        if (touch.weight <= 0 || bearing.joint == kNoJoint) return;
        const double room = widest_gap(touch) * shape_.scale - bearing.distance;
        const Firmness& firmness = carries_weight(own.part.kind) ? kBearing : kResting;
        at.bound(lane, slot, room, firmness.scaled(shape_.scale, touch.weight), [&] { return rising(bearing, -1); });
        if (touch.weight >= kFirmTouch && room < -kUnseenGapM * shape_.scale)
            at.note_miss(lane, Cause::hovers, joint, -room);
    }

    const Problem& problem_;
    const BodyShape& shape_;
    Ground ground_;
    std::vector<PartOnGround> parts_;
    std::vector<double> widest_gaps_;
    // By sample, then by part: every point that a step has found in the ground. Lifting only the lowest would rock the
    // part from one to another.
    std::vector<std::vector<const SkinPoint*>> sunk_;
    std::vector<std::optional<float>> deepest_;  // Likewise: how deep the part was earlier, once that is needed.
};

}  // namespace

Plane plane_under(const Problem& problem, const Ground& ground, ShapePose& pose, Part part, double time) {
    const Vec3 centre = pose.centre(part);
    const GroundPoint under =
        ground_near(ground, centre, pose.position(problem.freedoms.pelvis).y, problem.character.leg_length, time);
    return {{centre.x, under.height, centre.z}, under.normal};
}

std::unique_ptr<Term> ground_term(const Problem& problem, Ground ground, std::vector<PartOnGround> parts,
                                  std::vector<double> widest_gaps) {
    return std::make_unique<GroundTerm>(problem, std::move(ground), std::move(parts), std::move(widest_gaps));
}

std::unique_ptr<Term> ground_term(const Problem& problem, Ground ground, const std::vector<Part>& parts) {
    std::vector<PartOnGround> list;
    list.reserve(parts.size());
    for (const Part part : parts) list.push_back({part});
    return std::make_unique<GroundTerm>(problem, std::move(ground), std::move(list),
                                        std::vector(problem.size(), HUGE_VAL));
}

}  // namespace rigbake
