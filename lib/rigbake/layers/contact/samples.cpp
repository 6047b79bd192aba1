#include "rigbake/layers/contact/samples.hpp"

#include "rigbake/analyse/body_reading.hpp"

namespace rigbake {
namespace {

// For a standard leg.
constexpr double kStrayM = 0.005;    ///< What the solve's last step can still put right on one frame.
constexpr double kLowSwingM = 0.08;  ///< No correction brings a sole that is higher down to the ground.

/// Moves the nearest sample onto each end of each footstep, where the correction changes course.
void snap_to_footsteps(const Clip& clip, std::vector<int>& samples) {
    std::vector<bool> fixed(samples.size(), false);
    fixed.front() = fixed.back() = true;
    for (const Contact& contact : clip.contacts.list) {
        for (const int edge : {contact.frames.first, contact.frames.last}) {
            if (!contact.is_footstep() || edge <= samples.front() || edge >= samples.back()) continue;
            auto i = static_cast<std::size_t>(std::ranges::lower_bound(samples, edge) - samples.begin());
            if (samples[i] != edge && !fixed[i - 1] && (fixed[i] || edge - samples[i - 1] < samples[i] - edge)) --i;
            if (!fixed[i]) samples[i] = edge;
            fixed[i] = true;
        }
    }
}

/// What the solve has to undo of one foot, on each frame.
struct FootFaults {
    std::vector<Vec3f> offsets;  ///< How far it has slid so far while it was planted, and its sole's height.
    std::vector<bool> planted;
};

FootFaults read_faults(const FootPlan& plan, const Gait& gait, std::size_t leg, int frames) {
    const FootMotion& foot = gait.feet[leg];
    const Plane& ground = plan.placement.ground.plane;
    const int to_frame = gait.first_frame - gait.own.first;
    FootFaults faults{std::vector(frames, Vec3f(0)), std::vector(frames, false)};
    std::vector<Vec3f> slips(frames, Vec3f(0));
    for (const Run& contact : foot.contacts) {
        for (int i = std::max(contact.first, gait.own.first); i <= std::min(contact.last, gait.own.last); ++i) {
            faults.planted[i + to_frame] = true;
            if (i == contact.last) continue;
            const Pivot pivot = pivot_of(plan.phases[leg][i]);
            slips[i + to_frame] = flattened(pivot_point(foot.shape, foot.poses[i + 1], pivot) -
                                            pivot_point(foot.shape, foot.poses[i], pivot));
        }
    }
    Vec3f slid(0);
    for (int i = gait.own.first; i <= gait.own.last; ++i) {
        const FootPose& pose = foot.poses[i];
        const double under =
            ground.point.y - glm::dot(flattened(pose.ankle - ground.point), ground.normal) / ground.normal.y;
        faults.offsets[i + to_frame] = slid + Vec3f(kUp * (lowest_height(foot.shape, pose) - under));
        slid += slips[i + to_frame];
    }
    return faults;
}

/// Adds the samples between two, as Douglas and Peucker simplify a line. In a swing only a dip matters.
void add_between(const std::vector<FootFaults>& feet, double scale, Run ends, std::vector<int>& samples) {
    double worst = kStrayM * scale;
    int worst_frame = -1;
    for (const FootFaults& foot : feet) {
        for (int f = ends.first + 1; f < ends.last; ++f) {
            const Vec3 stray =
                Vec3(foot.offsets[f]) - blend(Vec3(foot.offsets[ends.first]), Vec3(foot.offsets[ends.last]),
                                              (f - ends.first) / (ends.length() - 1.0));
            const double size =
                foot.planted[f] ? glm::length(stray) : (foot.offsets[f].y < kLowSwingM * scale ? -stray.y : 0);
            if (size > worst) std::tie(worst, worst_frame) = std::pair(size, f);
        }
    }
    if (worst_frame < 0) return;
    add_between(feet, scale, {ends.first, worst_frame}, samples);
    samples.push_back(worst_frame);
    add_between(feet, scale, {worst_frame, ends.last}, samples);
}

}  // namespace

std::vector<int> contact_samples(const FootPlan& plan, const Gait& gait, const Clip& clip) {
    const Run frames{gait.first_frame, clip.frames - 1};
    std::vector<int> even = sample_frames(clip, frames);
    if (std::ssize(even) == frames.length()) return even;
    snap_to_footsteps(clip, even);
    std::vector<FootFaults> feet;
    for (std::size_t leg = 0; leg < gait.feet.size(); ++leg) feet.push_back(read_faults(plan, gait, leg, clip.frames));
    std::vector<int> samples{even.front()};
    for (std::size_t i = 1; i < even.size(); ++i) {
        add_between(feet, gait.scale, {even[i - 1], even[i]}, samples);
        samples.push_back(even[i]);
    }
    return samples;
}

}  // namespace rigbake
