#include "rigbake/solve/terms/range.hpp"

#include "rigbake/body/ranges.hpp"
#include "rigbake/maths/bend.hpp"

namespace rigbake {
namespace {

constexpr Firmness kInRange{0.1 * kDegree};

/// A knee, an elbow or another fold, with the joints above and below it.
struct Hinge {
    const Drive* drive = nullptr;
    int above = kNoJoint;
    int below = kNoJoint;
};

class RangeTerm : public Term {
public:
    RangeTerm(const Problem& problem, const Clip& performance, const std::vector<int>& obeyed)
        : problem_(problem), skeleton_(problem.character.skeleton), ranges_(ranges_of(problem.character)) {
        const Freedoms& freedoms = problem.freedoms;
        std::erase_if(ranges_, [&](const JointRange& range) {
            const int drive = freedoms.drive_at[range.joint];
            return drive < 0 || freedoms.drives[drive].joint != range.joint ||
                   std::ranges::count(obeyed, range.joint) > 0;
        });
        for (const JointRange& range : ranges_) {
            safe_cosines_.push_back(std::cos(std::min(range.most.swing, range.most.twist) / 2 - kDegree));
            for (const int frame : problem.samples)
                animated_.emplace_back(local_at(skeleton_, performance, range.joint, frame).rotation);
        }
        for (const LimbDrives& limb : freedoms.limbs) {
            for (const int index : limb.hinges) {
                const auto own = std::ranges::find(limb.chain.joints, freedoms.drives[index].joint);
                hinges_.push_back({&freedoms.drives[index], own[-1], own[1]});
            }
        }
        for_each_sample(problem, performance, [&](const PoseBlock& block, int lane, int /*frame*/) {
            for (const Hinge& hinge : hinges_)
                animated_bends_.push_back(static_cast<float>(bend_of(hinge, block, lane)));
        });
    }

    void add_rows(Linearisation& at) override {
        for (int lane = 0; lane < at.count(); ++lane) {
            if (!at.begin(lane, kAllGroups)) continue;
            for (std::size_t r = 0; r < ranges_.size(); ++r) bound_joint(at, lane, r);
            for (std::size_t h = 0; h < hinges_.size(); ++h) bound_hinge(at, lane, h);
        }
    }

private:
    /// Positive as it folds, and negative when it is bent the wrong way.
    [[nodiscard]] double bend_of(const Hinge& hinge, const PoseBlock& block, int lane) const {
        const int joint = hinge.drive->joint;
        const Vec3 axis = block[skeleton_[joint].parent].rotation(lane) * Vec3(hinge.drive->axes[0]);
        const Vec3 upper = block[joint].position(lane) - block[hinge.above].position(lane);
        const Vec3 lower = block[hinge.below].position(lane) - block[joint].position(lane);
        const double bend = signed_bend(upper, lower, axis);
        return bend < -kPi / 2 ? bend + 2 * kPi : bend;
    }

    void bound_hinge(Linearisation& at, int lane, std::size_t h) const {
        const Drive& drive = *hinges_[h].drive;
        if (!at.is_live(at.sample(lane), Groups{1} << drive.group)) return;
        const double animated = animated_bends_[at.sample(lane) * hinges_.size() + h];
        const double bend = bend_of(hinges_[h], at.block, lane);
        const int slot = static_cast<int>(2 * (ranges_.size() + h));
        at.bound(lane, slot, bend - std::min(animated, 0.0), kInRange, [&] { return at.bending(lane, drive); });
        at.bound(lane, slot + 1, std::max(animated, kTightestBend) - bend, kInRange,
                 [&] { return at.bending(lane, drive, -1); });
    }

    void bound_joint(Linearisation& at, int lane, std::size_t r) const {
        const JointRange& range = ranges_[r];
        const Channel<Quatf>& keys = at.clip.tracks[range.joint].rotation;
        const Quat local = keys.values.empty() ? skeleton_[range.joint].rest.rotation : Quat(keys.at(at.sample(lane)));
        if (std::abs(glm::dot(local, range.neutral)) > safe_cosines_[r]) return;
        const Groups own = Groups{1} << problem_.freedoms.drives[problem_.freedoms.drive_at[range.joint]].group;
        if (!at.is_live(at.sample(lane), own)) return;
        const SwingTwist most = widened(range, animated_[r * problem_.samples.size() + at.sample(lane)]);
        const SwingTwist now = swing_twist(range, local);
        const int parent = skeleton_[range.joint].parent;
        const Vec3 neutral = at.block[parent].rotation(lane) * (range.neutral * range.axis);
        const Vec3 bone = at.block[range.joint].rotation(lane) * range.axis;
        const auto against_parent = [&](const Vec3& axis) {
            Jacobian jacobian = at.turning(lane, range.joint, axis, own);
            if (parent != kNoJoint) at.add_turning(jacobian, parent, -axis, own);
            return jacobian;
        };
        at.bound(lane, static_cast<int>(2 * r), most.swing - now.swing, kInRange,
                 [&] { return against_parent(unit_or(glm::cross(bone, neutral), Vec3(0))); });
        // Twist grows about the line half way between the two directions, and the faster the further they are apart.
        at.bound(lane, static_cast<int>(2 * r + 1), most.twist - std::abs(now.twist), kInRange, [&] {
            return against_parent((bone + neutral) *
                                  (-std::copysign(1.0, now.twist) / std::max(1 + glm::dot(bone, neutral), 0.1)));
        });
    }

    const Problem& problem_;
    const Skeleton& skeleton_;
    std::vector<JointRange> ranges_;
    std::vector<double> safe_cosines_;  // By range: a rotation this near the neutral one is well inside.
    std::vector<Quatf> animated_;       // By range, then by sample.
    std::vector<Hinge> hinges_;
    std::vector<float> animated_bends_;  // By sample, then by hinge.
};

}  // namespace

std::unique_ptr<Term> range_term(const Problem& problem, const Clip& performance, const std::vector<int>& obeyed) {
    return std::make_unique<RangeTerm>(problem, performance, obeyed);
}

}  // namespace rigbake
