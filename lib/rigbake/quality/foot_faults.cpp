// Slide is judged by plainer rules than those by which foot_roll finds contacts, so that it is a second opinion.

#include "rigbake/quality/foot_faults.hpp"

#include <numeric>

namespace rigbake {
namespace {

// For a standard leg.
constexpr double kLowM = 0.03;
constexpr double kPlantedSpeed = 0.15;
constexpr double kRunningPace = 2;
constexpr double kStandardFootM = 0.26;
constexpr double kSeenS = 0.15;  ///< A toe that dips into the ground for less is not noticed.

/// One foot from one sample to the next, at about 30 samples a second.
struct Stride {
    int side = 0;
    int index = 0;  ///< Into the gait's poses.
    Vec3 velocity{0};
    bool low = false;
    bool flat = false;
    double speed = 0;  ///< Over the ground.
};

std::vector<Stride> read_strides(const Gait& gait, int skip) {
    std::vector<Stride> strides;
    for (int s = 0; s < 2; ++s) {
        const FootMotion& foot = gait.feet[s];
        const auto point = [&](int i) {
            return gait.to_world(foot.shape.has_toes ? foot.poses[i].ball : foot.poses[i].ankle, i) / gait.scale;
        };
        const int first = gait.own.first + (gait.first_frame > 0 ? skip - gait.first_frame : 0);
        std::vector<double> heights;
        for (int i = first; i <= gait.own.last; i += skip) heights.push_back(point(i).y);
        const double floor = percentile(std::move(heights), 0.1);
        const auto is_flat = [&](int i) { return angle_between(foot.poses[i].foot * kUp, kUp) < 8 * kDegree; };
        for (int i = first; i + skip <= gait.own.last; i += skip) {
            const bool low = std::max(point(i).y, point(i + skip).y) < floor + kLowM;
            strides.push_back({s, i, flattened(point(i + skip) - point(i)) / (gait.times[i + skip] - gait.times[i]),
                               low, low && is_flat(i) && is_flat(i + skip)});
        }
    }
    return strides;
}

/// Under a clip that stays in place, the ground goes as the low ones of `strides` do.
Vec3 ground_under(const Gait& gait, const std::vector<Stride>& strides) {
    Vec3 velocity(0);
    for (const int axis : {0, 2}) {
        std::vector<double> values;
        for (const Stride& stride : strides) {
            if (stride.low && gait.ground_velocity != Vec3(0)) values.push_back(stride.velocity[axis]);
        }
        velocity[axis] = percentile(std::move(values), 0.5);
    }
    return velocity;
}

double pace_of(const Gait& gait, int skip, const Vec3& ground) {
    const auto hips = [&](int i) {
        return gait.to_world((gait.feet[0].poses[i].hip + gait.feet[1].poses[i].hip) / 2.0, i);
    };
    std::vector<double> speeds;
    for (int i = gait.own.first; i + skip <= gait.own.last; i += skip) {
        speeds.push_back(glm::length(
            flattened(hips(i + skip) - hips(i)) / (gait.scale * (gait.times[i + skip] - gait.times[i])) - ground));
    }
    return percentile(std::move(speeds), 0.5);
}

/// The low, slow strides. If flat feet are seldom that slow, they are skating, and the slower half of theirs count.
std::vector<Stride> planted_strides(const std::vector<Stride>& strides, double pace) {
    const bool runs = pace > kRunningPace;
    const auto is_planted = [&](std::size_t i, int side) {
        return i < strides.size() && strides[i].side == side && strides[i].low &&
               strides[i].speed < (runs ? 0.12 * pace : kPlantedSpeed);
    };
    std::vector<Stride> planted;
    std::vector<Stride> flat;
    for (std::size_t i = 0; i < strides.size(); ++i) {
        const int side = strides[i].side;
        if (is_planted(i, side) && (runs || (is_planted(i - 1, side) && is_planted(i + 1, side))))
            planted.push_back(strides[i]);
        if (strides[i].flat) flat.push_back(strides[i]);
    }
    const auto slower = [](const Stride& a, const Stride& b) { return a.speed < b.speed; };
    if (4 * planted.size() < flat.size() && flat.size() >= 8) {
        std::stable_sort(flat.begin(), flat.end(), slower);
        flat.resize(flat.size() / 2);
        return flat;
    }
    // At a contact's ends the pivot may rightly be the heel or the toe tip, so the fastest fifth is left out.
    std::stable_sort(planted.begin(), planted.end(), slower);
    planted.resize(planted.size() - std::lround(static_cast<double>(planted.size()) / 5));
    return planted;
}

}  // namespace

Quality measure_feet(const Character& character, const Clip& clip, const Timeline& timeline,
                     std::optional<double> ground_m) {
    const Gait gait = read_gait(character, clip, timeline);
    const int skip = std::max(static_cast<int>(std::lround(gait.fps / 30)), 1);
    std::vector<Stride> strides = read_strides(gait, skip);
    const Vec3 ground_velocity = ground_under(gait, strides);
    for (Stride& stride : strides) stride.speed = glm::distance(stride.velocity, ground_velocity);
    const double pace = pace_of(gait, skip, ground_velocity);
    Quality quality{{}, pace > kRunningPace};
    const auto stands_flat = [&](const Stride& stride) {
        const FootPose& pose = gait.feet[stride.side].poses[stride.index];
        return stride.flat && pose.hip.y - pose.ankle.y > 0.7 * pose.leg_length;
    };
    if (!gait.has_contacts() && std::count_if(strides.begin(), strides.end(), stands_flat) < 8) return quality;
    const auto add = [&](Fault fault, double size, int side, int index) {
        quality.figures.push_back({fault, std::max(size, 0.0),
                                   joint_label(character.skeleton, character.rig.sides[side].foot), gait.times[index]});
    };
    if (std::vector<Stride> planted = planted_strides(strides, pace); !planted.empty()) {
        // Landings and lift-offs are low too, so the planted feet show the ground's velocity better.
        const Vec3 velocity = ground_under(gait, planted);
        for (Stride& stride : planted) stride.speed = glm::distance(stride.velocity, velocity);
        const double sum = std::accumulate(planted.begin(), planted.end(), 0.0,
                                           [](double total, const Stride& stride) { return total + stride.speed; });
        add(Fault::slide, 100 * sum / static_cast<double>(planted.size()), planted.back().side, planted.back().index);
    }

    // A sole that was guessed from the skeleton may be this far from the real one.
    const double doubt = character.skinned_feet[0] ? 0 : 0.02 * gait.scale;
    const double ground = ground_m.value_or(character.ground.value_or(0));
    // A depth is seen against the foot, where that is large for its leg.
    const FootShape& shape = gait.feet[0].shape;
    const double size = std::max(gait.scale, (shape.ball.z + shape.tip.z - shape.heel.z) / kStandardFootM);
    const auto height_mm = [&](int side, int i, double leeway) {
        return 1000 *
               (lowest_height(gait.feet[side].shape, gait.feet[side].poses[i]) + gait.origin.y - ground + leeway) /
               size;
    };
    std::tuple deepest{1e30, 0, 0};
    for (int s = 0; s < 2; ++s) {
        const int span = std::min(gait.frames_in(kSeenS), gait.own.length() - 1);
        for (int first = gait.own.first; first + span <= gait.own.last; ++first) {
            std::tuple shallowest{-1e30, s, first};
            for (int i = first; i <= first + span; ++i) shallowest = std::max(shallowest, {height_mm(s, i, 0), s, i});
            deepest = std::min(deepest, shallowest);
        }
    }
    const auto [depth, low_side, low_index] = deepest;
    add(Fault::penetration, -height_mm(low_side, low_index, doubt), low_side, low_index);
    // The contact that stays highest; with none, the clip's lowest moment.
    std::tuple highest{1e30, 0, 0};
    for (int s = 0; s < 2; ++s) {
        for (int i = gait.own.first; i <= gait.own.last; ++i)
            highest = std::min(highest, {height_mm(s, i, -doubt), s, i});
    }
    for (int s = 0; s < 2; ++s) {
        for (const Run& contact : gait.feet[s].contacts) {
            std::tuple lowest{1e30, s, 0};
            for (int i = std::max(contact.first, gait.own.first); i <= std::min(contact.last, gait.own.last); ++i)
                lowest = std::min(lowest, {height_mm(s, i, -doubt), s, i});
            if (contact.first >= gait.own.first && contact.last <= gait.own.last) highest = std::max(highest, lowest);
        }
    }
    add(Fault::floating, std::get<0>(highest), std::get<1>(highest), std::get<2>(highest));
    return quality;
}

}  // namespace rigbake
