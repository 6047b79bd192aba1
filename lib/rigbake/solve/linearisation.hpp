#pragma once

#include "rigbake/body/shape/shape_gaps.hpp"
#include "rigbake/body/shape/shape_heights.hpp"
#include "rigbake/solve/problem.hpp"

namespace rigbake {

/// How hard a row pulls. Its cost is `(residual / tolerance)^2` while that is small; past `most_force`, which is half
/// the cost's slope, it pulls no harder. So a wish that the pose cannot afford lets go, and does not drag the body.
struct Firmness {
    double tolerance = 1;
    double most_force = HUGE_VAL;
    double hopeless = HUGE_VAL;  ///< At this residual that force is halved, and further off it lets go.
    double negligible = 0;  ///< A residual up to this starts no solve, since the last step on every frame takes it out.

    /// For a character `scale` times the size that it was written for, and a wish that has faded to `share`.
    [[nodiscard]] Firmness scaled(double scale, double share = 1) const {
        return {tolerance * scale / std::sqrt(share), most_force / scale * share, hopeless * scale, negligible * scale};
    }
    [[nodiscard]] double weight(double residual) const {
        return 1 / (tolerance * tolerance +
                    std::abs(residual) / most_force * (1 + (residual / hopeless) * (residual / hopeless)));
    }
    /// For the rows of a vector's components, which let go together by its `length`.
    [[nodiscard]] Firmness as_if(double length) const {
        return {.tolerance = 1 / std::sqrt(weight(length)), .negligible = negligible};
    }
    /// Whether a residual is worth a solve.
    [[nodiscard]] bool is_unmet(double residual, double own_weight) const {
        constexpr double kMet = 0.05;  // In tolerances.
        return std::abs(residual) > negligible && residual * residual * own_weight > kMet * kMet;
    }
};

/// How a quantity changes with the unknowns of one sample.
struct Jacobian {
    int sample = -1;
    Groups groups = 0;
    int offset = 0;  ///< Of its value for each unknown, in `Rows::values`.
};

/// A bound is told from a sample's others by its term's number, above this many bits of its own.
constexpr int kSlotBits = 16;

/// One residual. It may depend on two samples that follow each other.
struct Row {
    std::array<Jacobian, 2> jacobians;
    double residual = 0;
    double weight = 0;
    bool is_unmet = false;
    int bound = -1;  ///< For one that need only not be negative: what tells it from the sample's other bounds.
};

struct Rows {
    std::vector<Row> list;
    std::vector<float> values;  ///< Zero from `used` on.
    int used = 0;

    void clear() {
        list.clear();
        std::fill_n(values.begin(), std::exchange(used, 0), 0);
    }
};

/// The first half of rows that join a sample to the next, which may be in another block.
struct HalfLink {
    std::array<Jacobian, 3> leaving;
    Vec3 from{0};
};

/// What the solver remembers of a sample from one step to the next.
struct SampleState {
    Groups live = 0;  ///< The groups that are still being solved for.
    /// By group: how far all the steps so far have turned it, in radians.
    std::array<float, kMostGroups> turned{};
    std::vector<int> pushing;                     ///< The bounds that the last step leant on.
    std::vector<std::pair<Groups, Miss>> misses;  ///< Each lapses when one of its groups is live again.
};

/// `Problem::earlier` on a block of samples.
struct EarlierShape {
    EarlierShape(const Character& character, const Clip& clip)
        : block(character.skeleton, clip), pose(character, block), gaps(character, block) {}

    PoseBlock block;
    ShapePose pose;
    ShapeGaps gaps;
};

/// A block of samples in their corrected poses, as terms see it. A lane is a sample's place in the block.
class Linearisation {
public:
    /// `clip` has a frame for each sample. All must outlive it.
    Linearisation(const Problem& problem, const Clip& clip, std::vector<SampleState>& states, Rows& rows);

    /// For the solver: after the block has been loaded and corrected, and before each term.
    void start_block(const CorrectionBlock& correction);
    void start_term(int term) { term_ = term; }

    const Problem& problem;
    const Clip& clip;
    PoseBlock block;

    [[nodiscard]] int count() const { return block.count(); }
    [[nodiscard]] int sample(int lane) const { return block.first() + lane; }
    [[nodiscard]] int frame(int lane) const { return problem.samples[sample(lane)]; }
    [[nodiscard]] double time(int lane) const { return frame(lane) / problem.fps; }
    [[nodiscard]] double value(int lane, int unknown) const { return correction_->values[unknown][lane]; }
    [[nodiscard]] ShapePose& shape(int lane);
    [[nodiscard]] ShapeHeights& heights() { return heights_; }
    [[nodiscard]] ShapeGaps& gaps() { return gaps_ ? *gaps_ : gaps_.emplace(problem.character, block); }
    /// On the same samples. The problem must have one.
    [[nodiscard]] EarlierShape& earlier();
    /// The term's own.
    [[nodiscard]] HalfLink& half_link() { return half_links_[term_]; }

    /// Whether any of the groups is being solved for at a sample, which need not be in the block.
    [[nodiscard]] bool is_live(int sample, Groups groups) const {
        return sample >= 0 && sample < problem.size() && (states_[sample].live & groups) != 0;
    }
    /// Whether the term should give its rows for these groups on a lane, and note again what they miss. The last
    /// sample of a loop has none: they are the first's.
    [[nodiscard]] bool begin(int lane, Groups groups) {
        begun_ = groups;
        return (wanted_[lane] & groups) != 0;
    }
    /// No joint of the groups has turned by more than the growth of this, in radians, since it was last read.
    [[nodiscard]] Lanes<float> turned(Groups groups) const;
    [[nodiscard]] bool any_live(Groups groups) const { return (any_live_ & groups) != 0; }

    /// One of nothing, to add to.
    [[nodiscard]] Jacobian blank(int lane) {
        const int offset = std::exchange(rows_.used, rows_.used + unknowns_);
        if (rows_.used > std::ssize(rows_.values)) rows_.values.resize(2 * static_cast<std::size_t>(rows_.used));
        return {sample(lane), 0, offset};
    }
    /// The same as below for a point of the skin, which several joints may share.
    [[nodiscard]] Jacobian moving(int lane, const SkinPoint& point, const Vec3& direction, Groups movers);
    /// Of how far a point that `joint` carries goes along `direction`, in the world. Only `movers` count.
    [[nodiscard]] Jacobian moving(int lane, int joint, const Vec3& point, const Vec3& direction, Groups movers);
    void add_moving(Jacobian& sum, int joint, const Vec3& point, const Vec3& direction, Groups movers);
    /// Of how far a joint turns about `axis`, in the world.
    [[nodiscard]] Jacobian turning(int lane, int joint, const Vec3& axis, Groups movers);
    void add_turning(Jacobian& sum, int joint, const Vec3& axis, Groups movers);
    /// Of a drive's first unknown, times `factor`.
    [[nodiscard]] Jacobian bending(int lane, const Drive& drive, double factor = 1);

    /// Asks for a residual to be zero.
    void require(const Jacobian& jacobian, double residual, const Firmness& firmness, const Jacobian& next = {});
    /// Whether the last step leant on this bound of the term's.
    [[nodiscard]] bool is_pushing(int lane, int slot) const {
        return std::ranges::count(states_[sample(lane)].pushing, term_ << kSlotBits | slot) > 0;
    }
    /// Asks for `room` not to be negative. `slot` tells it from the term's other bounds on the sample.
    /// `jacobian()` is called only if the bound is broken, or was just leant on.
    template <class MakeJacobian>
    void bound(int lane, int slot, double room, const Firmness& firmness, MakeJacobian jacobian) {
        constexpr double kStillLeaning = 20;  // In tolerances: a step's error may leave this much room.
        constexpr double kBroken = 0.05;      // A pose that is on the bound is not past it by rounding.
        const int key = term_ << kSlotBits | slot;
        if (!(room < kStillLeaning * firmness.tolerance)) return;
        if (room >= -kBroken * firmness.tolerance && !is_pushing(lane, slot)) return;
        const Jacobian own = jacobian();
        const double weight = firmness.weight(std::min(room, 0.0));
        if (own.groups != 0) rows_.list.push_back({{own, {}}, room, weight, firmness.is_unmet(room, weight), key});
    }
    /// Of the groups that were last begun.
    void note_miss(int lane, Cause cause, int joint, double size);

private:
    /// A drive in the world: where it turns about, and how fast with each of its unknowns.
    struct DriveBlock {
        VectorBlock centres;  ///< From `origins_`.
        std::array<VectorBlock, 3> rates;
        bool known = false;
    };

    void pose_drive(int index);
    /// Adds each drive's rates times `moment(its centre)`, from a joint up. Returns whether that reached the pelvis.
    template <class Moment>
    bool add_moments(Jacobian& sum, int joint, Groups movers, Moment moment);

    int unknowns_;
    std::vector<SampleState>& states_;
    Rows& rows_;
    const CorrectionBlock* correction_ = nullptr;
    int term_ = 0;
    Groups begun_ = 0;
    Groups any_live_ = 0;
    Lanes<Groups> wanted_{};
    std::array<Lanes<float>, kMostGroups> turned_{};
    std::vector<DriveBlock> drives_;
    std::vector<HalfLink> half_links_;  // By term.
    Lanes<Vec3> origins_{};             // A point of the body, from which floats are exact enough.
    std::optional<ShapePose> shape_;
    std::optional<ShapeGaps> gaps_;
    std::optional<EarlierShape> earlier_;
    ShapeHeights heights_;
};

}  // namespace rigbake
