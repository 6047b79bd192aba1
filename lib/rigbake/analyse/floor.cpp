#include "rigbake/analyse/floor.hpp"

#include <glm/mat2x2.hpp>

#include "rigbake/analyse/footfalls.hpp"
#include "rigbake/analyse/plunges.hpp"

namespace rigbake {
namespace {

double sole_at(const FootMotion& foot, int i) {
    return lowest_height(foot.shape, foot.poses[i]);
}

/// The median height of the sole over some poses.
double level_of(const FootMotion& foot, Run poses) {
    std::vector<double> heights;
    heights.reserve(poses.length());
    for (int i = poses.first; i <= poses.last; ++i) heights.push_back(sole_at(foot, i));
    return percentile(std::move(heights), 0.5);
}

/// The level velocities of one foot while it is down: in its given contacts, else when it is near its lowest.
std::vector<Vec3> low_velocities(const Gait& gait, const FootMotion& foot, std::optional<double> rest_ground,
                                 const FloorRules& rules) {
    const std::vector<FootPose>& poses = foot.poses;
    const auto pivot = [&](int i) {
        return foot.shape.has_toes ? Pivot::ball : (pitch_of(poses[i].foot) > 0 ? Pivot::heel : Pivot::tip);
    };
    const auto height = [&](int i) {
        return foot.shape.has_toes ? poses[i].ball.y + foot.shape.tip.y : sole_at(foot, i);
    };
    std::vector<double> heights;
    for (int i = gait.own.first; i <= gait.own.last; ++i) heights.push_back(height(i));
    // A foot may dip through the floor that the character stands on at rest. Far under it, the clip has its own.
    const double own = percentile(std::move(heights), 0.1);
    const bool dips = rest_ground && *rest_ground > own && *rest_ground - own < rules.far_from_rest * gait.scale;
    const double low = (dips ? rest_ground.value_or(own) : own) + rules.low_foot * gait.scale;
    std::vector<Vec3> velocities;
    for (int i = gait.own.first; i < gait.own.last; ++i) {
        const auto covers = [&](const Run& contact) { return contact.first <= i && i < contact.last; };
        if (foot.contacts.empty() ? std::max(height(i), height(i + 1)) >= low
                                  : std::none_of(foot.contacts.begin(), foot.contacts.end(), covers))
            continue;
        const Vec3 move = pivot_point(foot.shape, poses[i + 1], pivot(i)) - pivot_point(foot.shape, poses[i], pivot(i));
        velocities.push_back(flattened(move) / (gait.times[i + 1] - gait.times[i]));
    }
    return velocities;
}

/// The velocity with the most others within `radius(velocity)` of it, and those others.
template <class Radius>
std::vector<Vec3> largest_group(const std::vector<Vec3>& velocities, Radius radius) {
    constexpr std::size_t kMostCandidates = 64;
    std::vector<Vec3> best;
    std::vector<Vec3> group;
    for (std::size_t i = 0; i < velocities.size(); i += velocities.size() / kMostCandidates + 1) {
        const double reach = radius(velocities[i]);
        group.clear();
        for (const Vec3& other : velocities) {
            if (glm::dot(other - velocities[i], other - velocities[i]) <= reach * reach) group.push_back(other);
        }
        if (group.size() > best.size()) best.swap(group);
    }
    return best;
}

/// A foot that is held still while another is lower all the while is in the air.
void drop_raised_feet(Gait& gait, const FloorRules& rules) {
    std::vector<double> lowest(gait.size(), 1e30);
    for (const FootMotion& foot : gait.feet) {
        for (int i = 0; i < gait.size(); ++i) lowest[i] = std::min(lowest[i], sole_at(foot, i));
    }
    for (FootMotion& foot : gait.feet) {
        std::erase_if(foot.contacts, [&](const Footfall& contact) {
            for (int i = contact.first; i <= contact.last; ++i) {
                if (sole_at(foot, i) < lowest[i] + rules.unevenness * gait.scale) return false;
            }
            return !contact.given;
        });
    }
}

/// A contact, with where it is.
struct Support {
    const FootMotion* foot = nullptr;
    Footfall* contact = nullptr;
    double level = 0;
};

/// Whether a foot is down only for a part of another's stand, and a little under it. No stair is climbed like that: it
/// is a toe that the capture has in the ground.
bool is_dip(const Gait& gait, const Support& own, const Support& other, const FloorRules& rules) {
    const double depth = (other.level - own.level) / (rules.unevenness * gait.scale);
    return own.contact->last < other.contact->last && 2 * own.contact->length() < other.contact->length() &&
           depth > 1 && depth < 2;
}

/// By start. Only those that last, unless none does.
std::vector<Support> list_supports(Gait& gait, const FloorRules& rules) {
    std::vector<Support> supports;
    for (FootMotion& foot : gait.feet) {
        for (Footfall& contact : foot.contacts) supports.push_back({&foot, &contact, level_of(foot, contact)});
    }
    const auto is_brief = [&](const Support& s) { return s.contact->length() - 1 < gait.frames_in(rules.lasting_s); };
    if (!std::all_of(supports.begin(), supports.end(), is_brief)) std::erase_if(supports, is_brief);
    std::stable_sort(supports.begin(), supports.end(),
                     [](const Support& a, const Support& b) { return a.contact->first < b.contact->first; });
    std::vector<Support> kept;
    for (std::size_t i = 0, longest = 0; i < supports.size(); ++i) {
        if (!is_dip(gait, supports[i], supports[longest], rules)) kept.push_back(supports[i]);
        if (supports[i].contact->last > supports[longest].contact->last) longest = i;
    }
    return kept;
}

/// A ball is off the ground on tiptoe, but of a guessed sole it is the surest point.
Vec3 point_on_ground(const FootShape& shape, const FootPose& pose) {
    if (!shape.skinned) return pose.ball + pose.toes * kUp * shape.tip.y;
    return sole_point(std::ranges::min(shape.sole, {}, [&](const SolePoint& p) { return sole_point(p, pose).y; }),
                      pose);
}

/// The normal of a slope that all the contacts lie on.
std::optional<Vec3> fit_slope(const Gait& gait, const std::vector<Support>& supports, const FloorRules& rules) {
    // Keeps the plane level across a straight walk, whose contacts say nothing of that direction.
    constexpr double kRidgeM = 0.02;
    if (supports.size() < 3 || gait.ground_velocity != Vec3(0) || gait.tilt != kNoRotation) return std::nullopt;
    const auto count = static_cast<double>(supports.size());
    std::vector<Vec3> points;
    Vec3 mean(0);
    std::vector<Vec3> sole_normals;
    for (const Support& support : supports) {
        const FootPose& pose = support.foot->poses[(support.contact->first + support.contact->last) / 2];
        points.push_back(point_on_ground(support.foot->shape, pose));
        mean += points.back() / count;
        sole_normals.push_back(pose.toes * kUp);
    }
    glm::dmat2 spread(count * std::pow(kRidgeM * gait.scale, 2));
    Vec2 rise(0);
    for (Vec3& point : points) {
        point -= mean;
        spread += glm::outerProduct(Vec2(point.x, point.z), Vec2(point.x, point.z));
        rise += Vec2(point.x, point.z) * point.y;
    }
    const Vec2 slope = glm::inverse(spread) * rise;
    double level_error = 0;
    double error = 0;
    for (const Vec3& point : points) {
        level_error += point.y * point.y / count;
        error += std::pow(point.y - glm::dot(slope, Vec2(point.x, point.z)), 2) / count;
    }
    const Vec3 normal = glm::normalize(Vec3(-slope.x, 1, -slope.y));
    const double angle = angle_between(normal, kUp);
    // Any three points fit a plane, so most of the soles have to bear it out.
    const auto is_along = [&](const Vec3& sole) { return glm::dot(sole, normal) > sole.y; };
    const bool lies_along = 3 * std::ranges::count_if(sole_normals, is_along) > 2 * std::ssize(sole_normals);
    const bool fits = error < std::pow(rules.slope_fit * gait.scale, 2) &&
                      level_error > std::pow(rules.unevenness / 2 * gait.scale, 2);
    const bool shown = lies_along || (angle < rules.least_stairs && !supports[0].foot->shape.skinned);
    return fits && shown && angle > rules.least_slope ? std::optional(normal) : std::nullopt;
}

/// Whether the feet go up or down between contacts by more than a floor can drift.
bool climbs(const Gait& gait, const std::vector<Support>& supports, const FloorRules& rules) {
    const int window = gait.frames_in(rules.lasting_s);
    for (std::size_t i = 1; i < supports.size(); ++i) {
        const Run& before = *supports[i - 1].contact;
        const Run& after = *supports[i].contact;
        const int handover = std::min(before.last, after.first);
        const double from = level_of(*supports[i - 1].foot, {std::max(handover - 2 * window, before.first), handover});
        const double to = level_of(*supports[i].foot, {after.first, std::min(after.first + 2 * window, after.last)});
        const double seconds = gait.times[after.first] - gait.times[handover];
        if (std::abs(to - from) > (rules.unevenness * 1.25 + rules.fastest_drift * seconds) * gait.scale) return true;
    }
    return false;
}

/// The slow part of the height of whichever foot bears the body; nothing when it hardly changes.
std::vector<double> floor_heights(const Gait& gait, const std::vector<Support>& supports, const FloorRules& rules) {
    std::vector<double> heights(gait.size(), 0);
    std::vector<int> counts(gait.size(), 0);
    const int part = gait.frames_in(rules.drift_window_s);
    for (const Support& support : supports) {
        const int pieces = support.contact->length() / part + 1;
        for (int piece = 0; piece < pieces; ++piece) {
            const Run run{support.contact->first + support.contact->length() * piece / pieces,
                          support.contact->first + support.contact->length() * (piece + 1) / pieces - 1};
            const double level = level_of(*support.foot, run);
            for (int i = run.first; i <= run.last; ++i) heights[i] += (level - heights[i]) / ++counts[i];
        }
    }
    // Between lasting contacts, a bouncing body shows the floor each time that it comes down.
    std::vector<double> depths(gait.size(), -1e30);
    for (const FootMotion& foot : gait.feet) {
        for (int i = 0; i < gait.size(); ++i) {
            if (standing_share(foot.poses[i], sole_at(foot, i)) == 1)
                depths[i] = std::max(depths[i], -sole_at(foot, i));
        }
    }
    const std::vector<double> deepest = running_maximum(depths, part / 3);
    const std::vector<double> supported = running_maximum({counts.begin(), counts.end()}, part / 3);
    // A body that hovers comes down too, but not to where a floor can have drifted.
    const auto is_in_reach = [&](int i) {
        return std::ranges::any_of(supports, [&](const Support& support) {
            const double seconds = std::max(support.contact->first - i, i - support.contact->last) / gait.fps;
            return std::abs(depths[i] + support.level) <
                   (rules.unevenness + rules.fastest_drift * seconds) * gait.scale;
        });
    };
    std::vector<int> bounces;
    for (int i = part / 3; i < gait.size() - part / 3; ++i) {
        if (supported[i] == 0 && depths[i] == deepest[i] && is_in_reach(i)) bounces.push_back(i);
    }
    if (std::ssize(bounces) < rules.least_bounces) bounces.clear();
    for (const int i : bounces) {
        heights[i] = -depths[i];
        counts[i] = 1;
    }
    interpolate_gaps(heights, [&](int i) { return counts[i] > 0; });
    const double half_width = rules.drift_window_s * gait.fps / 2;
    heights = moving_average(moving_average(heights, half_width), half_width / 2);
    const auto [lowest, highest] = std::minmax_element(heights.begin(), heights.end());
    return *highest - *lowest > rules.least_drift * gait.scale ? heights : std::vector<double>();
}

/// Whether the body passes over each foot while it rests, which no foot that dangles lets it do.
bool takes_steps(const Gait& gait) {
    constexpr double kShortestStepM = 0.15;
    return std::ranges::all_of(gait.feet, [&](const FootMotion& foot) {
        return std::ranges::any_of(foot.contacts, [&](const Footfall& contact) {
            return glm::length(flattened(gait.hips(contact.last) - gait.hips(contact.first))) >
                   kShortestStepM * gait.scale;
        });
    });
}

/// Whether a foot rests level enough to stand on. Where the floor is in doubt, it must be flat, and on that floor.
bool bears_weight(const Gait& gait, std::optional<double> doubted_level, const FloorRules& rules) {
    const bool steps = takes_steps(gait);
    if (steps) doubted_level.reset();
    const double least_upness =
        std::cos(doubted_level ? rules.flat_tilt : (steps ? rules.tiptoe_tilt : rules.standing_tilt));
    for (const FootMotion& foot : gait.feet) {
        for (const Footfall& contact : foot.contacts) {
            if (contact.given) return true;
            if (doubted_level && level_of(foot, contact) > *doubted_level + rules.unevenness * gait.scale) continue;
            for (int i = contact.first; i <= contact.last; ++i) {
                const double toes = doubted_level ? -1 : (foot.poses[i].toes * kUp).y;
                if (std::max((foot.poses[i].foot * kUp).y, toes) > least_upness) return true;
            }
        }
    }
    return false;
}

/// Whether the feet of an upright body spend long just under the floor at `level`, as they do treading water.
bool pass_through(const Gait& gait, double level, const FloorRules& rules) {
    int count = 0;
    for (int i = gait.own.first; i <= gait.own.last; ++i) {
        const auto is_under = [&](const FootMotion& foot) {
            const double sole = sole_at(foot, i);
            const bool rests = std::any_of(foot.contacts.begin(), foot.contacts.end(),
                                           [&](const Run& run) { return run.first <= i && i <= run.last; });
            return !rests && standing_share(foot.poses[i], sole) == 1;
        };
        const auto is_low = [&](const FootMotion& foot) {
            const double depth = (level - sole_at(foot, i)) / gait.scale;
            return depth > rules.unevenness / 2 && depth < kPlungeM;
        };
        count += std::all_of(gait.feet.begin(), gait.feet.end(), is_low) &&
                         std::all_of(gait.feet.begin(), gait.feet.end(), is_under)
                     ? 1
                     : 0;
    }
    return count > rules.most_passing_share * gait.own.length();
}

double lowest_sole(const Gait& gait) {
    double lowest = 1e30;
    for (const FootMotion& foot : gait.feet) {
        for (int i = gait.own.first; i <= gait.own.last; ++i) lowest = std::min(lowest, sole_at(foot, i));
    }
    return lowest;
}

/// The median, over time, of the levels of the supports that are no higher than `ceiling`.
double usual_level(const std::vector<Support>& supports, double ceiling) {
    std::vector<double> levels;
    for (const Support& support : supports) {
        if (support.level <= ceiling) levels.insert(levels.end(), support.contact->length(), support.level);
    }
    return percentile(std::move(levels), 0.5);
}

}  // namespace

Vec3 median_velocity(const std::vector<Vec3>& velocities) {
    Vec3 median(0);
    for (const int axis : {0, 2}) {
        std::vector<double> values;
        values.reserve(velocities.size());
        for (const Vec3& velocity : velocities) values.push_back(velocity[axis]);
        median[axis] = percentile(std::move(values), 0.5);
    }
    return median;
}

double climb_of(const Gait& gait, const Vec3& normal) {
    const double rise = glm::dot(gait.hips(gait.own.last) - gait.hips(gait.own.first), normal);
    return gait.loops && std::abs(rise) > FloorRules().unevenness * gait.scale ? rise : 0;
}

void shift_floor(double height, const Vec3& velocity, Gait& gait) {
    if (height == 0 && velocity == Vec3(0)) return;
    for (FootMotion& foot : gait.feet) {
        for (int i = 0; i < gait.size(); ++i) {
            const Vec3 offset = -(kUp * height + velocity * gait.times[i]);
            move_foot(foot.poses[i], offset);
            foot.poses[i].hip += offset;
        }
    }
    gait.origin += gait.tilt * kUp * height;
    gait.ground_velocity += gait.tilt * velocity;
}

void tilt_floor(const Vec3& normal, Gait& gait) {
    if (normal == kUp) return;
    gait.tilt = shortest_arc(kUp, normal);
    for (FootMotion& foot : gait.feet) {
        for (FootPose& pose : foot.poses) turn_foot_pose(pose, glm::conjugate(gait.tilt));
        measure_sole_depths(foot);
    }
}

void set_drift(std::vector<double> drift, Gait& gait) {
    gait.drift = std::move(drift);
    const Vec3 down = glm::conjugate(gait.tilt) * -kUp;
    for (FootMotion& foot : gait.feet) {
        for (std::size_t i = 0; i < gait.drift.size(); ++i) {
            move_foot(foot.poses[i], down * gait.drift[i]);
            foot.poses[i].hip += down * gait.drift[i];
        }
    }
}

Vec3 estimate_ground_velocity(const Gait& gait, std::optional<double> rest_ground, const FloorRules& rules) {
    // A clip is in place when its hips end within this of their start: metres a second, and at least and at most.
    constexpr double kSwaySpeed = 0.05;
    constexpr double kLeastSway = 0.15;
    constexpr double kMostSway = 0.3;
    constexpr double kAgreeingShare = 0.2;    // Of a speed.
    constexpr double kExactShare = 0.002;     // Likewise, for keyed feet.
    constexpr double kFeetDifferShare = 0.3;  // Further from their mean, one slides over what the other stands on.
    const Run own = gait.own;
    const double sway = std::clamp(kSwaySpeed * (gait.times[own.last] - gait.times[own.first]), kLeastSway, kMostSway);
    if (own.length() < 3 || glm::length(flattened(gait.hips(own.last) - gait.hips(own.first))) > sway * gait.scale)
        return Vec3(0);
    const double slowest = rules.slowest_ground * gait.scale;
    std::vector<Vec3> medians;
    std::vector<Vec3> agreeing;
    Vec3 mean(0);
    for (const FootMotion& foot : gait.feet) {
        const std::vector<Vec3> all = low_velocities(gait, foot, rest_ground, rules);
        const std::vector<Vec3> group =
            largest_group(all, [&](const Vec3& v) { return std::max(kAgreeingShare * glm::length(v), slowest / 2); });
        medians.push_back(3 * group.size() >= all.size() ? median_velocity(group) : Vec3(0));
        mean += medians.back() / static_cast<double>(gait.feet.size());
        agreeing.insert(agreeing.end(), group.begin(), group.end());
    }
    const auto agrees = [&](const Vec3& v) { return glm::distance(v, mean) < kFeetDifferShare * glm::length(mean); };
    const auto count = std::count_if(medians.begin(), medians.end(), agrees);
    if (glm::length(mean) <= slowest || 4 * count < 3 * std::ssize(medians)) return Vec3(0);
    const std::vector<Vec3> exact =
        largest_group(agreeing, [&](const Vec3& v) { return kExactShare * glm::length(v); });
    return exact.size() > 1 && 3 * exact.size() >= agreeing.size() ? median_velocity(exact) : mean;
}

void find_floor(const Character& character, Gait& gait, const FloorRules& rules) {
    const double uneven = rules.unevenness * gait.scale;
    drop_raised_feet(gait, rules);
    std::vector<Support> supports = list_supports(gait, rules);
    if (const std::optional<Vec3> normal = fit_slope(gait, supports, rules)) {
        tilt_floor(*normal, gait);
        supports = list_supports(gait, rules);
    }
    const bool has_rest = gait.tilt == kNoRotation && character.ground;
    const double meant = has_rest ? character.ground.value_or(0) : 0;
    bool stairs = climbs(gait, supports, rules);
    double lowest = 1e30;
    for (const Support& support : supports) lowest = std::min(lowest, support.level);
    double level = usual_level(supports, stairs ? lowest + uneven : 1e30);
    // Feet that rest only on a chair's rung, and pass over the floor, show where the floor is as they pass.
    if (has_rest && lowest > meant + uneven && lowest_sole(gait) < lowest - 2 * uneven) {
        stairs = true;
        level = meant;
    }
    std::vector<double> drift =
        stairs || gait.loops || supports.empty() ? std::vector<double>() : floor_heights(gait, supports, rules);
    // A floor that wanders is put back where the capture began, or on the world's own if it began near that.
    if (!drift.empty()) level = std::abs(drift.front() - meant) < character.leg_length / 3 ? meant : drift.front();
    const bool is_far = has_rest && std::abs(level - meant) > rules.far_from_rest * gait.scale;
    if (!bears_weight(gait, is_far ? std::optional(level) : std::nullopt, rules) ||
        (drift.empty() && pass_through(gait, level, rules))) {
        for (FootMotion& foot : gait.feet) foot.contacts.clear();
        shift_floor(meant, Vec3(0), gait);
        return;
    }
    // A moment's contact says less of where the floor is than the character's own stance does.
    double seconds = 0;
    for (const Support& support : supports)
        seconds += support.level < level + uneven ? (support.contact->length() - 1) / gait.fps : 0;
    const double near_enough = seconds < rules.lasting_s ? rules.meant_as_rest_briefly : rules.meant_as_rest;
    if (has_rest && std::abs(level - meant) < near_enough * gait.scale) level = meant;
    shift_floor(level, Vec3(0), gait);
    for (double& height : drift) height -= level;
    set_drift(std::move(drift), gait);
    for (FootMotion& foot : gait.feet) {
        std::erase_if(foot.contacts, [&](const Footfall& contact) {
            return !contact.given && level_of(foot, contact) < -kPlungeM * gait.scale;
        });
        for (Footfall& contact : foot.contacts) {
            const double height = level_of(foot, contact);
            contact.height = height > uneven && (stairs || !contact.given) ? height : 0;
        }
        std::erase_if(foot.contacts, [&](const Footfall& contact) {
            return contact.height > 0 && !contact.given &&
                   (!stairs || contact.length() - 1 < gait.frames_in(rules.lasting_s));
        });
    }
}

}  // namespace rigbake
