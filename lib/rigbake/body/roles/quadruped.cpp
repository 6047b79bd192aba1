#include "rigbake/body/roles/quadruped.hpp"

#include "rigbake/body/clip_samples.hpp"
#include "rigbake/body/one_bone_limbs.hpp"
#include "rigbake/body/roles/facing.hpp"
#include "rigbake/body/roles/named_limbs.hpp"
#include "rigbake/body/roles/stance.hpp"

namespace rigbake {
namespace {

/// The joints from `fork` to the one under it that lies farthest along `direction`, outside the legs.
std::vector<int> branch_towards(const StandingBody& stance, int fork, const Vec3& direction, const Rig& rig) {
    int end = fork;
    for (int j = fork + 1; j < stance.skeleton.size(); ++j) {
        const auto in_leg = [&](const Side& side) {
            return std::ranges::any_of(std::array{side.shoulder, side.upper_arm, side.upper_leg},
                                       [&](int top) { return top == j || is_ancestor(stance.skeleton, top, j); });
        };
        if (stance.skeleton[j].is_bone && stance.moves_skin(j) && stance.names[j].side == kCentre &&
            glm::dot(stance.at(j) - stance.at(end), direction) > 0 && is_ancestor(stance.skeleton, fork, j) &&
            std::none_of(rig.sides.begin(), rig.sides.end(), in_leg))
            end = j;
    }
    if (end == fork) return {};
    std::vector<int> path = joints_between(stance.skeleton, fork, end);
    path.push_back(end);
    return path;
}

/// The first joint in the middle of the body that is named for `role`.
int first_named(const StandingBody& stance, const std::string& role) {
    for (int j = 0; j < stance.skeleton.size(); ++j) {
        if (stance.skeleton[j].is_bone && stance.names[j].side == kCentre && stance.names[j].suggests(role) &&
            stance.moves_skin(j))
            return j;
    }
    return kNoJoint;
}

/// With no name to go by, the joint of the neck with most skin, on itself and on its side branches, such as ears
/// and a jaw. With no skin, the first that forks.
int head_on(const StandingBody& stance, const std::vector<int>& path) {
    if (path.empty()) return kNoJoint;
    const auto carried = [&](std::size_t i) {
        return stance.weights.below[path[i]] - (i + 1 < path.size() ? stance.weights.below[path[i + 1]] : 0);
    };
    std::size_t most = 0;
    for (std::size_t i = 1; i < path.size(); ++i) most = carried(i) >= carried(most) ? i : most;
    if (stance.weights.any) return path[most];
    const auto forks = std::ranges::find_if(path, [&](int j) { return children_of(stance.skeleton, j).size() > 1; });
    return forks != path.end() ? *forks : path[path.size() - std::min<std::size_t>(path.size(), 2)];
}

/// How far the skin of the paws lies from their ankles, in the direction from `b` to `a`. In leg heights.
double toes_lead(const StandingBody& stance, const LegPair& a, const LegPair& b) {
    const Vec3 direction = unit_or(flattened(a.top - b.top), kForward);
    double lead = 0;
    for (const LegPair* pair : {&a, &b}) {
        const double leg = pair->top.y - stance.ground;
        const std::vector<int>& path = pair->paths[0];
        const int ankle =
            *std::find_if(path.begin(), path.end() - 1, [&](int j) { return stance.height(j) < 0.3 * leg; });
        double sum = 0;
        double count = 0;
        for (const Mesh& mesh : stance.skin.meshes) {
            for (std::size_t v = 0; v < mesh.influences.size(); ++v) {
                const Vec3 point = posed_vertex(mesh, v, stance.pose);
                if (point.y - stance.ground > kPawHeight / 2 * leg ||
                    glm::length(flattened(point - stance.at(ankle))) > leg / 3)
                    continue;
                sum += glm::dot(point - stance.at(ankle), direction);
                ++count;
            }
        }
        lead += sum / std::max(count, 1.0) / leg / 2;
    }
    return lead;
}

/// How much more of the skin lies beyond the legs of `a` than beyond those of `b`, as the logarithm of a ratio of
/// vertices. A face takes more of them than a tail does.
double detail_lead(const StandingBody& stance, const LegPair& a, const LegPair& b) {
    const Vec3 trunk = flattened(a.top - b.top);
    std::vector<char> in_leg(stance.pose.size(), 0);
    for (const LegPair* pair : {&a, &b}) {
        for (const std::vector<int>& path : pair->paths)
            std::ranges::transform(in_leg, branch_of(stance.skeleton, path[0]), in_leg.begin(), std::logical_or());
    }
    std::array<double, 2> counts{1, 1};
    for (const Mesh& mesh : stance.skin.meshes) {
        for (std::size_t v = 0; v < mesh.influences.size(); ++v) {
            if (in_leg[mesh.bones[mesh.influences[v][0].bone].joint] != 0) continue;
            const Vec3 point = posed_vertex(mesh, v, stance.pose);
            counts[0] += glm::dot(point - a.top, trunk) > 0 ? 1 : 0;
            counts[1] += glm::dot(point - b.top, trunk) < 0 ? 1 : 0;
        }
    }
    return std::log(counts[0] / counts[1]);
}

/// The evidence that `a` is the front pair and `b` the hind one, on the scale of `weigh_facing`. It sums where a named
/// head, neck and tail are, the way that the paws point, which end has more detail and which rises higher, and where
/// the tree starts.
double weigh_front(const StandingBody& stance, const LegPair& a, const LegPair& b) {
    constexpr double kPawsWeight = 2;
    constexpr double kClearLead = 0.04;  // In leg heights, as is the next.
    constexpr double kClearRise = 0.3;
    constexpr double kDetailWeight = 2.5;
    constexpr double kRiseWeight = 1;
    constexpr double kTreeWeight = 0.7;
    const auto towards_a = [&](int joint) {
        return glm::dot(stance.at(joint) - (a.top + b.top) / 2.0, flattened(a.top - b.top)) > 0 ? 1.0 : -1.0;
    };
    double sum = kPawsWeight * std::tanh(toes_lead(stance, a, b) / kClearLead) +
                 kDetailWeight * std::tanh(detail_lead(stance, a, b));
    for (const auto& [role, sign] : {std::pair{"head", 2.0}, {"neck", 1.0}, {"tail", -1.0}}) {
        if (const int joint = first_named(stance, role); joint != kNoJoint)
            sum += kSideNamesWeight * sign * towards_a(joint);
    }
    std::array<double, 2> highest{};  // At the end of `a`, and of `b`.
    for (int j = 0; j < stance.skeleton.size(); ++j) {
        double& own = highest.at(towards_a(j) > 0 ? 0 : 1);
        if (stance.skeleton[j].is_bone && stance.moves_skin(j)) own = std::max(own, stance.height(j));
    }
    sum += kRiseWeight * std::tanh((highest[0] - highest[1]) / (kClearRise * (a.top.y - stance.ground)));
    // A tree starts at the hips.
    const int fork = common_ancestor(stance.skeleton, a.fork, b.fork);
    return fork == kNoJoint ? sum : sum - kTreeWeight * towards_a(fork);
}

/// A person on all fours has no tail and no limb named as a front leg, and kneels, or has thumbs, or has legs of two
/// bones that are much longer than the arms.
bool is_person_on_all_fours(const StandingBody& stance, const Rig& rig) {
    constexpr double kLongLegs = 1.3;
    const Side& side = rig.sides[0];
    const auto is_front = [&](int joint) { return joint != kNoJoint && stance.names[joint].is_front; };
    if (!rig.tail.empty() || is_front(side.upper_arm) || is_front(side.shoulder)) return false;
    const auto length = [&](int upper, int lower, int end) {
        return glm::distance(stance.at(upper), stance.at(lower)) + glm::distance(stance.at(lower), stance.at(end));
    };
    const Vec3 shin = stance.at(side.foot) - stance.at(side.lower_leg);
    const bool has_knee = !is_one_bone(stance.at(side.upper_leg), stance.at(side.lower_leg), stance.at(side.foot));
    const int above_foot = stance.skeleton[side.foot].parent;
    const bool has_hock = is_ancestor(stance.skeleton, side.lower_leg, above_foot) &&
                          angle_between(stance.at(side.foot) - stance.at(above_foot), shin) > 2 * kLeastBend;
    return stance.height(side.lower_leg) < 0.3 * stance.height(side.upper_leg) ||
           (has_knee && !has_hock &&
            length(side.upper_leg, side.lower_leg, side.foot) >
                kLongLegs * length(side.upper_arm, side.lower_arm, side.hand)) ||
           std::ranges::any_of(stance.names,
                               [](const NameReading& name) { return name.suggests("thumb") || name.digit == 0; });
}

/// How near to the hind paws' level the front ones come, as a share of the shoulders' height: in the pose, or on most
/// frames of the clips if they come nearer there.
double front_paw_gap(const RigEvidence& evidence, const Rig& rig) {
    constexpr int kSamples = 32;
    const Skeleton& skeleton = evidence.skeleton;
    std::array<std::vector<int>, 2> paws;  // Hind and front, each with its toes.
    for (int j = 0; j < skeleton.size(); ++j) {
        for (const Side& side : rig.sides) {
            if (j == side.foot || is_ancestor(skeleton, side.foot, j)) paws[0].push_back(j);
            if (j == side.hand || is_ancestor(skeleton, side.hand, j)) paws[1].push_back(j);
        }
    }
    const auto gap = [&](auto height) {
        const auto lowest = [&](const std::vector<int>& joints) {
            return height(*std::ranges::min_element(joints, {}, height));
        };
        const double hind = lowest(paws[0]);
        return (lowest(paws[1]) - hind) / std::max(height(rig.sides[0].upper_arm) - hind, 1e-12);
    };
    const double in_pose = gap([&](int j) { return evidence.rest[j].position.y; });
    if (in_pose < kCarriedArms / 2 || evidence.clips.empty()) return in_pose;
    std::vector<double> in_clips;
    sample_clips(skeleton, evidence.clips, kSamples,
                 [&](Pose& pose) { in_clips.push_back(gap([&](int j) { return pose.position(j).y; })); });
    return std::min(in_pose, percentile(std::move(in_clips), 0.5));
}

/// Sets the tail. It may leave the trunk above the hips in the tree, and the joint that it leaves is then the hips.
void find_tail(const StandingBody& stance, const LegPair& hind, Rig& rig) {
    const Skeleton& skeleton = stance.skeleton;
    const Vec3 thighs = middle_of(stance.pose, rig, &Side::upper_leg);
    const double leg = thighs.y - stance.ground;
    const auto is_at_rump = [&](int joint) { return glm::distance(stance.at(joint), thighs) < 0.6 * leg; };
    int rump = hind.fork;
    while (skeleton[rump].parent != kNoJoint && stance.weights.own[skeleton[rump].parent] > 0 &&
           is_at_rump(skeleton[rump].parent))
        rump = skeleton[rump].parent;
    const int named = first_named(stance, "tail");
    const auto tail_from = [&](int start) {
        std::vector<int> tail = branch_towards(stance, start, -stance.forward - kUp * 0.3, rig);
        if (start == named) tail.insert(tail.begin(), named);
        std::erase_if(tail, [&](int j) {
            return j == rig.hips || std::ranges::any_of(rig.sides, [&](const Side& side) {
                       return is_ancestor(skeleton, j, side.upper_leg);
                   });
        });
        return tail;
    };
    rig.tail = tail_from(named != kNoJoint ? named : rump);
    // A long bone of the back may only end at the rump. The tail then hangs from it, beside the pelvis.
    if (const int back = skeleton[rump].parent; rig.tail.empty() && back != kNoJoint && stance.weights.own[back] > 0) {
        rig.tail = tail_from(back);
        // A bone that starts ahead of the thighs is still the back.
        std::erase_if(rig.tail, [&](int j) { return glm::dot(stance.at(j) - thighs, stance.forward) > 0; });
    }
    if (rig.tail.empty()) return;
    const int fork = common_ancestor(skeleton, rig.hips, rig.tail[0]);
    if (fork == rump || is_ancestor(skeleton, rump, fork)) rig.hips = fork;
    // A chain that is built from its tip inwards cannot be swung from its base.
    const double trunk = glm::distance(thighs, middle_of(stance.pose, rig, &Side::upper_arm));
    if (glm::distance(stance.at(rig.tail[0]), thighs) > trunk) rig.tail.clear();
}

/// The two pairs of legs by their names alone, each path of only its three roles. None unless one pair is named as the
/// front.
std::vector<LegPair> named_pairs(const RigEvidence& evidence, const Named& named) {
    if (std::ranges::none_of(named.names, &NameReading::is_front)) return {};
    Notes ignored;
    const Rig rig = limbs_from_names(evidence, named, ignored);
    const Side& left = rig.sides[0];
    const Side& right = rig.sides[1];
    if (!rig.has_legs() || !left.has_arm() || !right.has_arm() || !named.names[left.upper_arm].is_front) return {};
    const auto pair_of = [&](int Side::*top, int Side::*knee, int Side::*paw) {
        return LegPair{common_ancestor(evidence.skeleton, left.*top, right.*top),
                       {{{left.*top, left.*knee, left.*paw}, {right.*top, right.*knee, right.*paw}}},
                       middle_of(evidence.rest, rig, top),
                       middle_of(evidence.rest, rig, paw),
                       evidence.rest[left.*knee].position - evidence.rest[right.*knee].position};
    };
    return {pair_of(&Side::upper_leg, &Side::lower_leg, &Side::foot),
            pair_of(&Side::upper_arm, &Side::lower_arm, &Side::hand)};
}

/// The leg starts at the first of the bones that are named alike, as "Leg1" and "Leg2" are. One more above it on its
/// side is a girdle.
StandingLeg named_leg(const StandingBody& stance, const std::vector<int>& path) {
    StandingLeg leg{kNoJoint, path[0], path[1], path[2]};
    for (int above = stance.skeleton[leg.top].parent;
         above != kNoJoint && stance.names[above].side == stance.names[leg.top].side;
         above = stance.skeleton[above].parent) {
        if (stance.names[above].ranks != stance.names[leg.top].ranks) {
            leg.girdle = above;
            break;
        }
        leg.knee = leg.top;
        leg.top = above;
    }
    return leg;
}

}  // namespace

std::optional<Rig> find_quadruped(const RigEvidence& evidence, const Named& named, Notes& notes) {
    const Skeleton& skeleton = evidence.skeleton;
    StandingBody stance = read_stance(evidence, named.names);
    std::vector<LegPair>& pairs = stance.pairs;
    // A pair may not show in the shape: its legs may be folded, or hang from different joints.
    const bool by_name = pairs.size() < 2;
    if (by_name) pairs = named_pairs(evidence, named);
    if (pairs.size() != 2) return std::nullopt;
    if (std::abs(elevation_of(pairs[0].top - pairs[1].top)) > kSteepestTrunk) return std::nullopt;
    const double first_leads = weigh_front(stance, pairs[0], pairs[1]);
    if (first_leads > 0) std::swap(pairs[0], pairs[1]);
    const LegPair& hind = pairs[0];
    const LegPair& front = pairs[1];
    const Vec3 trunk = front.top - hind.top;
    stance.forward = unit_or(flattened(trunk), kForward);
    stance.middle = (front.top + hind.top) / 2.0;
    const Vec3 left = glm::cross(kUp, stance.forward);

    Rig rig;
    rig.hips = common_ancestor(skeleton, hind.fork, front.fork);
    if (rig.hips == kNoJoint || glm::length(flattened(front.tip - hind.tip)) < 0.35 * (hind.top.y - stance.ground))
        return std::nullopt;
    for (std::size_t s = 0; s < rig.sides.size(); ++s) {
        const auto read = [&](const LegPair& pair) {
            const std::size_t k = glm::dot(pair.across, left) > 0 ? s : 1 - s;
            const std::vector<int>& path = pair.paths.at(k);
            return by_name ? named_leg(stance, path) : read_leg(stance, path, pair.paths.at(1 - k), rig.hips);
        };
        const auto leg = read(hind);
        const auto arm = read(front);
        if (!leg || !arm) return std::nullopt;
        Side& side = rig.sides[s];
        side.upper_leg = leg->top;
        side.lower_leg = leg->knee;
        side.foot = leg->paw;
        side.toes = leg->toes;
        side.shoulder = arm->girdle;
        side.upper_arm = arm->top;
        side.lower_arm = arm->knee;
        side.hand = arm->paw;
        if (arm->toes != kNoJoint) side.fingers[kMiddleFinger] = {arm->toes};
    }
    const double gap = front_paw_gap(evidence, rig);
    if (std::abs(gap - kCarriedArms) < kCarriedArms / 4) {
        notes.warn(
            "its front limbs end near the ground but not on it, and it is taken to stand on {} legs; if it does "
            "not, give it a clip or a node pose in which it stands",
            gap > kCarriedArms ? "two" : "four");
    }
    if (gap > kCarriedArms) return std::nullopt;
    find_tail(stance, hind, rig);
    if (front.fork != rig.hips) {
        rig.spine = joints_between(skeleton, rig.hips, front.fork);
        rig.spine.push_back(front.fork);
    }
    rig.head = first_named(stance, "head");
    // The front legs may hang from a bone of their own, beside the neck.
    for (int fork = front.fork; rig.head == kNoJoint && fork != skeleton[rig.hips].parent;
         fork = skeleton[fork].parent) {
        const int head = head_on(stance, branch_towards(stance, fork, stance.forward + kUp * 0.5, rig));
        const bool is_ahead = head != kNoJoint && head != front.fork && !is_ancestor(skeleton, head, front.fork) &&
                              glm::dot(stance.at(head) - blend(stance.middle, front.tip, 0.5), stance.forward) > 0;
        if (fork == front.fork || is_ahead) rig.head = head;
    }
    if (!rig.tail.empty() && is_ancestor(skeleton, rig.tail[0], rig.head)) rig.tail.clear();
    if (is_ancestor(skeleton, rig.hips, rig.head) && common_ancestor(skeleton, front.fork, rig.head) != rig.head)
        rig.neck = joints_between(skeleton, common_ancestor(skeleton, front.fork, rig.head), rig.head);
    // Where the front legs hang from the hips, the way to the head starts along the back.
    std::erase_if(rig.neck, [&](int j) { return glm::dot(stance.at(j) - stance.middle, stance.forward) < 0; });
    rig.quadruped = !is_person_on_all_fours(stance, rig);
    if (rig.quadruped && std::abs(first_leads) < kCloseEvidence) {
        notes.warn(
            R"(little shows which end is its front; if "{}" is not a hind leg, set the legs and arms in source.rig)",
            joint_label(skeleton, rig.sides[0].upper_leg));
    }
    return rig;
}

}  // namespace rigbake
