#include "rigbake/solve/terms/ground.hpp"

#include "rigbake/body/shape/touches.hpp"

namespace rigbake {
namespace {

// On the standard body.
constexpr Firmness kAboveGround{5e-4};
/// What the body stands, kneels, sits or lies on is worth more of the pose than a head or an arm that rests.
constexpr Firmness kBearing{2e-3, 400, 0.05};
constexpr Firmness kResting{2e-3, 40, 0.05};
/// Whichever of those is given up, a body that is on the ground stays on it.
constexpr Firmness kBodyDown{1e-3, 5000};
constexpr double kNearGroundM = 0.01;
constexpr int kSlotsForPart = 256;

bool carries_weight(PartKind kind) {
    return kind != PartKind::head && kind != PartKind::upper_arm && kind != PartKind::forearm;
}

class GroundTerm : public Term {
public:
    GroundTerm(const Problem& problem, Ground ground, std::vector<PartOnGround> parts, std::vector<bool> off_feet,
               std::shared_ptr<EarlierShape> earlier)
        : problem_(problem),
          shape_(shape_of(problem.character)),
          ground_(std::move(ground)),
          parts_(std::move(parts)),
          earlier_(std::move(earlier)),
          off_feet_(std::move(off_feet)),
          sunk_(problem.samples.size() * kPartCount) {
        // A guessed shape is too rough to lift a body by, unless the source says that it is down.
        std::erase_if(parts_, [&](const PartOnGround& own) {
            return !shape_[own.part].exists() || (!shape_.from_skin && own.touches.empty());
        });
    }

    void add_rows(Linearisation& at) override {
        Lanes<bool> begun{};
        Lanes<double> levels{};
        for (int lane = 0; lane < at.count(); ++lane) {
            begun[lane] = at.begin(lane, kAllGroups);
            levels[lane] = glm::dot(ground_.plane.point + ground_.velocity * at.time(lane), ground_.plane.normal);
        }
        lowest_.fill({});
        widest_.fill(HUGE_VAL);
        at.heights().set_plane(ground_.plane.normal, levels);
        for (const PartOnGround& own : parts_) {
            Lanes<float> range;
            range.fill(-HUGE_VALF);
            for (int lane = 0; lane < at.count(); ++lane) {
                const int s = at.sample(lane);
                if (!begun[lane]) continue;
                if (!own.touches.empty() && own.touches[s].weight > 0) {
                    range[lane] = HUGE_VALF;
                } else if (shape_.from_skin && (own.skipped.empty() || !own.skipped[s])) {
                    range[lane] = static_cast<float>(kNearGroundM * shape_.scale);
                }
            }
            if (ground_.terrain) {
                add_on_terrain(at, own, range);
            } else {
                add_on_plane(at, own, range);
            }
        }
        for (int lane = 0; lane < at.count(); ++lane) {
            const SkinGap& lowest = lowest_[lane];
            if (!begun[lane] || lowest.skin == nullptr) continue;
            at.bound(lane, kSlotsForPart * kPartCount, widest_[lane] * shape_.scale - lowest.distance,
                     kBodyDown.scaled(shape_.scale),
                     [&] { return at.moving(lane, *lowest.skin, -lowest.normal, kShift); });
        }
    }

private:
    void add_on_plane(Linearisation& at, const PartOnGround& own, const Lanes<float>& range) {
        const std::array ends{at.heights().lowest(own.part, range, 0), at.heights().lowest(own.part, range, 1)};
        for (int lane = 0; lane < at.count(); ++lane) {
            if (ends[0].points[lane] == nullptr && ends[1].points[lane] == nullptr) continue;
            EndGaps gaps;
            for (std::size_t end = 0; end < gaps.size(); ++end) {
                const SkinPoint* point = ends[end].points[lane];
                if (point != nullptr)
                    gaps[end] = {ends[end].heights[lane], Vec3(0), ground_.plane.normal, point->ties[0].joint, point};
            }
            add_part(at, lane, own, gaps);
        }
    }

    void add_on_terrain(Linearisation& at, const PartOnGround& own, const Lanes<float>& range) {
        for (int lane = 0; lane < at.count(); ++lane) {
            if (range[lane] == -HUGE_VALF) continue;
            add_part(at, lane, own, gaps_of(at.shape(lane), own.part, at.time(lane)));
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

    void add_part(Linearisation& at, int lane, const PartOnGround& own, const EndGaps& ends) {
        const int s = at.sample(lane);
        const int slot = kSlotsForPart * index_of(own.part);
        const int joint = shape_[own.part].joint;
        const auto rising = [&](const SkinGap& end, double sign) {
            return at.moving(lane, *end.skin, end.normal * sign, kAllGroups);
        };
        double deepest = 0;
        if (earlier_) {
            earlier_->pose.seek(s);
            deepest = std::min(nearer(gaps_of(earlier_->pose, own.part, at.time(lane))).distance, 0.0) -
                      kAboveGround.tolerance * shape_.scale;
        }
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
            at.bound(lane, slot + 1 + i, gap.distance - deepest, kAboveGround.scaled(shape_.scale),
                     [&] { return rising(gap, 1); });
        }
        if (nearer(ends).distance < lowest_[lane].distance) lowest_[lane] = nearer(ends);
        const SkinGap& bearing = bearing_end(own.part, ends);
        if (own.touches.empty() || own.touches[s].weight <= 0 || bearing.joint == kNoJoint) return;
        const Touch& touch = own.touches[s];
        const double room = widest_gap(touch) * shape_.scale - bearing.distance;
        if (off_feet_[s]) widest_[lane] = std::min(widest_[lane], widest_gap(touch));
        const Firmness& firmness = carries_weight(own.part.kind) ? kBearing : kResting;
        at.bound(lane, slot, room, firmness.scaled(shape_.scale, touch.weight), [&] { return rising(bearing, -1); });
        if (touch.weight >= kFirmTouch && room < -kUnseenGapM * shape_.scale)
            at.note_miss(lane, Cause::hovers, joint, -room);
    }

    const Problem& problem_;
    const BodyShape& shape_;
    Ground ground_;
    std::vector<PartOnGround> parts_;
    std::shared_ptr<EarlierShape> earlier_;
    std::vector<bool> off_feet_;
    // By lane: the lowest of all the skin, and the least of the gaps that its parts may have.
    Lanes<SkinGap> lowest_{};
    Lanes<double> widest_{};
    // By sample, then by part: every point that a step has found in the ground. Lifting only the lowest would rock the
    // part from one to another.
    std::vector<std::vector<const SkinPoint*>> sunk_;
};

}  // namespace

Plane plane_under(const Problem& problem, const Ground& ground, ShapePose& pose, Part part, double time) {
    const Vec3 centre = pose.centre(part);
    const GroundPoint under =
        ground_near(ground, centre, pose.position(problem.freedoms.pelvis).y, problem.character.leg_length, time);
    return {{centre.x, under.height, centre.z}, under.normal};
}

std::unique_ptr<Term> ground_term(const Problem& problem, Ground ground, std::vector<PartOnGround> parts,
                                  std::vector<bool> off_feet) {
    return std::make_unique<GroundTerm>(problem, std::move(ground), std::move(parts), std::move(off_feet), nullptr);
}

std::unique_ptr<Term> ground_term(const Problem& problem, Ground ground, const std::vector<Part>& parts,
                                  std::shared_ptr<EarlierShape> earlier) {
    std::vector<PartOnGround> list;
    list.reserve(parts.size());
    for (const Part part : parts) list.push_back({part});
    return std::make_unique<GroundTerm>(problem, std::move(ground), std::move(list), std::vector<bool>(),
                                        std::move(earlier));
}

}  // namespace rigbake
