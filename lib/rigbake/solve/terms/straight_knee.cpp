#include "rigbake/solve/terms/straight_knee.hpp"

namespace rigbake {
namespace {

constexpr Firmness kKeptStraight{1.2 * kDegree};
constexpr double kBent = 50 * kDegree;  ///< The wish fades out towards this.

struct Knee {
    const Drive* drive = nullptr;
    std::vector<float> straightness;  ///< By sample, from 0 to 1.
};

class StraightKneeTerm : public Term {
public:
    StraightKneeTerm(const Problem& problem, const Clip& clip) {
        for (const LimbDrives& limb : problem.freedoms.limbs) {
            if (limb.chain.kind != ChainKind::leg || limb.hinges.size() != 1) continue;
            Knee& knee = knees_.emplace_back(Knee{&problem.freedoms.drives[limb.hinges[0]], {}});
            for_each_sample(problem, clip, [&](const PoseBlock& block, int lane, int /*frame*/) {
                const Vec3 middle = block[knee.drive->joint].position(lane);
                const double bend = angle_between(middle - block[limb.chain.joints.front()].position(lane),
                                                  block[limb.chain.joints.back()].position(lane) - middle);
                knee.straightness.push_back(static_cast<float>(1 - smooth_step(bend / kBent)));
            });
        }
    }

    void add_rows(Linearisation& at) override {
        for (int k = 0; k < std::ssize(knees_); ++k) {
            const Drive& drive = *knees_[k].drive;
            for (int lane = 0; lane < at.count(); ++lane) {
                const double share = knees_[k].straightness[at.sample(lane)];
                if (share < 0.01 || !at.begin(lane, Groups{1} << drive.group)) continue;
                at.bound(lane, k, -at.value(lane, drive.first), kKeptStraight.scaled(1, share),
                         [&] { return at.bending(lane, drive, -1); });
            }
        }
    }

private:
    std::vector<Knee> knees_;
};

}  // namespace

std::unique_ptr<Term> straight_knee_term(const Problem& problem, const Clip& clip) {
    return std::make_unique<StraightKneeTerm>(problem, clip);
}

}  // namespace rigbake
