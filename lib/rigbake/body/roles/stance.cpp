#include "rigbake/body/roles/stance.hpp"

#include "rigbake/body/roles/symmetry.hpp"

namespace rigbake {
namespace {

/// A leg whose paw hangs from elsewhere still comes down to this share of its height.
constexpr double kShinHeight = 0.7;
/// A hip or collar bone runs sideways, within this of level.
constexpr double kLevelGirdle = 25 * kDegree;

/// For each joint, the child on the way to the lowest bone under it.
std::vector<int> ways_down(const Skeleton& skeleton, const std::vector<Affine>& pose, const std::vector<bool>& counts) {
    std::vector<int> next(pose.size(), kNoJoint);
    std::vector<double> lowest(pose.size());
    for (int j = skeleton.size(); j-- > 0;) {
        lowest[j] = next[j] == kNoJoint ? pose[j].position.y : std::min(pose[j].position.y, lowest[next[j]]);
        const int parent = skeleton[j].parent;
        if (parent != kNoJoint && counts[j] && (next[parent] == kNoJoint || lowest[j] < lowest[next[parent]]))
            next[parent] = j;
    }
    return next;
}

/// Legs whose bones were placed by eye differ more, and are a pair only if `named_alike`.
std::optional<LegPair> pair_up(const std::vector<Affine>& pose, int fork, const std::vector<int>& a,
                               const std::vector<int>& b, bool named_alike) {
    const auto at = [&](int joint) { return pose[joint].position; };
    const auto length = [&](const std::vector<int>& path) {
        double sum = 0;
        for (std::size_t i = 1; i < path.size(); ++i) sum += glm::distance(at(path[i - 1]), at(path[i]));
        return sum;
    };
    if (a.size() < 2 || std::abs(std::ssize(a) - std::ssize(b)) > 1 || b.size() < 2) return std::nullopt;
    const double longer = std::max(length(a), length(b));
    LegPair pair{fork, {a, b}, (at(a[0]) + at(b[0])) / 2.0, (at(a.back()) + at(b.back())) / 2.0, at(a[1]) - at(b[1])};
    for (const int joint : a) pair.drop = std::max(pair.drop, at(joint).y - pair.tip.y);
    double unlike = std::abs(length(a) - length(b));  // Bones keep their lengths in any pose.
    for (std::size_t i = 1; i < std::min(a.size(), b.size()); ++i) {
        unlike =
            std::max(unlike, std::abs(glm::distance(at(a[i - 1]), at(a[i])) - glm::distance(at(b[i - 1]), at(b[i]))));
    }
    // The spine and a front leg may be as long as a hind leg, but start farther from the fork.
    const double offset = std::abs(glm::distance(at(fork), at(a[0])) - glm::distance(at(fork), at(b[0])));
    const bool alike = offset < 0.4 * longer && unlike < (named_alike ? 0.3 : 0.15) * longer &&
                       std::abs(at(a[0]).y - at(b[0]).y) < 0.15 * longer && glm::length(pair.across) > 0.03 * longer;
    return alike && pair.drop > 0.25 * longer && pair.top.y > pair.tip.y ? std::optional(pair) : std::nullopt;
}

/// Whether two branches are named as a pair's are: by opposite sides, or by none. Where only one was given a name, they
/// must have as many joints.
bool could_pair(const Skeleton& skeleton, const std::vector<NameReading>& names, const std::vector<int>& a,
                const std::vector<int>& b) {
    const NameReading& first = names[a[0]];
    const NameReading& second = names[b[0]];
    // A copy of a leg that was never renamed, as "Paw.L.001" of "Paw.L", keeps its side.
    const auto copies = [&](int copy, int own) { return skeleton[copy].name.starts_with(skeleton[own].name + ".0"); };
    if ((first.side == kCentre) == (second.side == kCentre))
        return first.side == kCentre || first.side != second.side ||
               (a.size() == b.size() && (copies(a[0], b[0]) || copies(b[0], a[0])));
    const NameReading& sideless = first.side == kCentre ? first : second;
    return sideless.ranks.empty() && !sideless.is_trunk && a.size() == b.size();
}

/// The pairs that reach the ground, tallest first, and one for each place: control chains double the real ones.
std::vector<LegPair> standing_pairs(const Skeleton& skeleton, const std::vector<Affine>& pose,
                                    const std::vector<NameReading>& names, const std::vector<bool>& counts,
                                    double& ground) {
    constexpr std::size_t kMostBranches = 16;
    constexpr std::size_t kMostJoints = 16;
    const std::vector<int> next = ways_down(skeleton, pose, counts);
    std::vector<std::vector<std::vector<int>>> branches(pose.size());
    for (int j = 0; j < skeleton.size(); ++j) {
        const int fork = skeleton[j].parent;
        if (fork == kNoJoint || next[j] == kNoJoint || branches[fork].size() == kMostBranches) continue;
        if (names_drapery(skeleton[j].name, skeleton[fork].name)) continue;
        // A raised foot under its control is no leg of its own.
        if (names[j].is_helper && names[next[j]].suggests("foot")) continue;
        std::vector<int>& path = branches[fork].emplace_back();
        for (int k = j; k != kNoJoint && path.size() < kMostJoints; k = next[k]) path.push_back(k);
    }
    std::vector<LegPair> pairs;
    for (int fork = 0; fork < skeleton.size(); ++fork) {
        for (std::size_t i = 0; i < branches[fork].size(); ++i) {
            for (std::size_t k = 0; k < i; ++k) {
                const std::vector<int>& a = branches[fork][k];
                const std::vector<int>& b = branches[fork][i];
                if (!could_pair(skeleton, names, a, b)) continue;
                const bool named_alike = names[a[0]].side == 1 - names[b[0]].side && !names[a[0]].is_helper &&
                                         sideless_name(skeleton[a[0]].name) == sideless_name(skeleton[b[0]].name);
                if (auto pair = pair_up(pose, fork, a, b, named_alike)) pairs.push_back(*pair);
            }
        }
    }
    // Half of a trunk may be like its other half, or like a tail, but leads down through a leg that has a pair of its
    // own.
    const std::vector<LegPair> all = pairs;
    std::erase_if(pairs, [&](const LegPair& pair) {
        return std::ranges::any_of(pair.paths, [&](const std::vector<int>& path) {
            return std::ranges::any_of(all, [&](const LegPair& legs) {
                return legs.drop > kShinHeight * pair.drop && std::ranges::find(path, legs.fork) != path.end();
            });
        });
    });
    for (const LegPair& pair : pairs) ground = std::min(ground, pair.tip.y);
    // Four like legs on one joint pair up across the body, where they are nearer than along it.
    std::ranges::stable_sort(pairs, {}, [](const LegPair& pair) { return 0.1 * glm::length(pair.across) - pair.drop; });
    std::vector<LegPair> standing;
    for (const LegPair& pair : pairs) {
        const auto doubles = [&](const LegPair& other) {
            const auto holds = [&](const std::vector<int>& path) {
                return path[0] == pair.fork || is_ancestor(skeleton, path[0], pair.fork) ||
                       path[0] == pair.paths[0][0] || path[0] == pair.paths[1][0];
            };
            return holds(other.paths[0]) || holds(other.paths[1]) ||
                   glm::distance(pair.tip, other.tip) < 0.2 * other.drop ||
                   (glm::length(flattened(pair.tip - other.tip)) < 0.2 * other.drop &&
                    std::abs(pair.top.y - other.top.y) < 0.2 * other.drop);
        };
        if (pair.tip.y - ground < kShinHeight * (pair.top.y - ground) && pair.drop > 0.35 * pairs[0].drop &&
            std::none_of(standing.begin(), standing.end(), doubles))
            standing.push_back(pair);
    }
    // Folded wings, long ears or tusks hang low too, but not to the ground.
    const auto hangs = [&](const LegPair& pair) {
        return pair.tip.y - ground > 2 * kPawHeight * (pair.top.y - ground);
    };
    if (std::ssize(standing) - std::ranges::count_if(standing, hangs) >= 2) std::erase_if(standing, hangs);
    return standing;
}

std::vector<bool> bones_of(const Skeleton& skeleton) {
    std::vector<bool> counts(skeleton.joints.size(), false);
    const bool any_bone = std::ranges::any_of(skeleton.joints, [](const Joint& joint) { return joint.is_bone; });
    for (int j = skeleton.size(); j-- > 0;) {
        counts[j] = counts[j] || skeleton[j].is_bone || !any_bone;
        if (counts[j] && skeleton[j].parent != kNoJoint) counts[skeleton[j].parent] = true;
    }
    return counts;
}

/// The bone outside the body that lies nearest under the end of a leg, of those that `counts`.
template <class Counts>
int bone_under(const StandingBody& stance, int body, int shin, double leg_height, Counts counts) {
    const Skeleton& skeleton = stance.skeleton;
    int best = kNoJoint;
    double least = 0.4 * leg_height;
    // Where the body is only the node that holds every bone, controls hang from it too.
    const auto is_in_body = [&](int joint) {
        if (!is_ancestor(skeleton, body, joint)) return false;
        if (skeleton[body].is_bone || !stance.weights.any) return true;
        while (skeleton[joint].parent != body) joint = skeleton[joint].parent;
        return stance.height(joint) > 2 * kPawHeight * leg_height;
    };
    for (int j = 0; j < skeleton.size(); ++j) {
        if (!skeleton[j].is_bone || !counts(j) || stance.height(j) > 2 * kPawHeight * leg_height || is_in_body(j) ||
            is_ancestor(skeleton, j, shin) || is_ancestor(skeleton, best, j))
            continue;
        const double distance = glm::length(flattened(stance.at(j) - stance.at(shin)));
        if (distance < least) best = j;
        least = std::min(least, distance);
    }
    return best;
}

/// A paw that hangs from a control. It moves skin, or else the one under `twin`, the other leg's end, does: weights
/// are often painted unevenly.
int detached_paw(const StandingBody& stance, int body, int shin, int twin, double leg_height) {
    const auto skinned = [&](int j) { return stance.moves_skin(j); };
    const int own = bone_under(stance, body, shin, leg_height, skinned);
    const int other = bone_under(stance, body, twin, leg_height, skinned);
    if (other == kNoJoint || (own != kNoJoint && own != other)) return own;
    const auto from_other = [&](int j) { return glm::length(flattened(stance.at(j) - stance.at(other))); };
    if (own == other && from_other(shin) <= from_other(twin)) return own;
    return bone_under(stance, body, shin, leg_height,
                      [&](int j) { return stance.skeleton[j].parent == stance.skeleton[other].parent && j != other; });
}

/// Whether the first joint of a path is a shoulder blade or a pelvic bone.
bool starts_with_girdle(const StandingBody& stance, const std::vector<int>& path, int twin) {
    const NameReading& name = stance.names[path[0]];
    const NameReading& next = stance.names[path[1]];
    if (name.suggests("shoulder") && (next.suggests("upper_arm") || !next.suggests("lower_arm"))) return true;
    const Vec3 bone = stance.at(path[1]) - stance.at(path[0]);
    // Whatever it is called, a level bone with two more below it before the paw is no part of the leg. A lizard's
    // thigh is level too, but has only its shin below it.
    if (std::abs(elevation_of(bone)) < kLevelGirdle && stance.height(path[2]) > kPawHeight * stance.height(path[0]) &&
        !stance.names[path[2]].suggests("foot") && !stance.names[path[2]].suggests("hand") &&
        std::abs(glm::dot(bone, stance.forward)) < 0.7 * glm::length(bone))
        return true;
    // A front leg's first bone that slopes forwards and ends this high is no forearm, though it is called a "leg".
    if (name.is_front && name.suggests("lower_arm") && glm::dot(bone, stance.forward) > 0.3 * glm::length(bone) &&
        stance.height(path[1]) > kShinHeight * stance.height(path[0]))
        return true;
    if (name.suggests("upper_leg") || name.suggests("upper_arm"))
        return name.suggests("hips") && next.suggests("upper_leg") && !next.suggests("lower_leg");
    return name.suggests("hips") || angle_between(bone, -kUp) > 55 * kDegree ||
           glm::distance(stance.at(path[0]), stance.at(twin)) < 0.25 * glm::length(bone) ||
           // Below a shoulder blade, which slopes forwards, comes a bone that slopes back.
           (path.size() > 4 && glm::dot(bone, stance.forward) > 0.4 * glm::length(bone) &&
            glm::dot(stance.at(path[0]) - stance.middle, stance.forward) > 0);
}

/// The child that moves the front of a paw. Separate toes go with the paw, since no one of them leads the rest.
int toes_of(const StandingBody& stance, int paw) {
    constexpr double kLeastSkinShare = 0.5;
    // A heel pad or a dewclaw may hang from the paw too.
    int toes = kNoJoint;
    for (const int child : children_of(stance.skeleton, paw)) {
        if (stance.skeleton[child].is_bone && stance.moves_skin(child) && !stance.names[child].is_helper &&
            (toes == kNoJoint || glm::dot(stance.at(child) - stance.at(toes), stance.forward) > 0))
            toes = child;
    }
    if (toes == kNoJoint || !stance.weights.any) return toes;
    return stance.weights.below[toes] > kLeastSkinShare * (stance.weights.below[paw] - stance.weights.own[paw])
               ? toes
               : kNoJoint;
}

/// On two legs an ankle may be high, above a large boot. The bone from it to the ball is then nearer level than
/// upright.
int ankle_of(const StandingBody& stance, const StandingLeg& leg) {
    constexpr double kHighestAnkle = 0.4;  // Of the leg's height.
    const int above = stance.skeleton[leg.paw].parent;
    const bool is_foot = is_ancestor(stance.skeleton, leg.knee, above) &&
                         stance.height(above) < kHighestAnkle * stance.height(leg.top) &&
                         std::abs(elevation_of(stance.at(leg.paw) - stance.at(above))) < kPi / 4;
    return is_foot ? above : leg.paw;
}

}  // namespace

StandingBody read_stance(const RigEvidence& evidence, const std::vector<NameReading>& names) {
    const Skeleton& skeleton = evidence.skeleton;
    StandingBody stance{skeleton, evidence.rest, names, evidence.skins, weigh_joints(skeleton, evidence.skins)};
    std::vector<bool> counts = bones_of(skeleton);
    for (int j = 0; j < skeleton.size(); ++j) {
        const int parent = skeleton[j].parent;
        // A leaf with no skin still shows where a skinned bone ends.
        const bool ends_bone = parent != kNoJoint && stance.weights.own[parent] > 0 && !skeleton[j].has_mesh;
        counts[j] = counts[j] ? stance.moves_skin(j) || ends_bone : ends_bone;
        if (stance.weights.own[j] > 0) stance.ground = std::min(stance.ground, stance.at(j).y);
    }
    stance.pairs = standing_pairs(skeleton, stance.pose, names, counts, stance.ground);
    return stance;
}

std::optional<StandingLeg> read_leg(const StandingBody& stance, std::vector<int> path, const std::vector<int>& twin,
                                    int body) {
    const double leg_height = stance.height(path[0]);
    // In a pose that lifts one paw, the other shows how low each joint stands.
    const bool alike = twin.size() == path.size();
    const auto standing_height = [&](std::size_t i) {
        return std::min(stance.height(path[i]), stance.height(alike && i < twin.size() ? twin[i] : path[i]));
    };
    if (standing_height(path.size() - 1) > kPawHeight * leg_height || !stance.moves_skin(path.back())) {
        const int paw = detached_paw(stance, body, path.back(), twin.back(), leg_height);
        while (paw != kNoJoint && path.size() > 2 && !stance.moves_skin(path.back())) path.pop_back();
        if (paw != kNoJoint) path.push_back(paw);
    } else if (const int paw =
                   stance.weights.any ? detached_paw(stance, body, path.back(), twin.back(), leg_height) : kNoJoint;
               paw != kNoJoint && stance.weights.own[paw] > stance.weights.own[path.back()] &&
               glm::distance(stance.at(paw), stance.at(path.back())) < 0.02 * leg_height) {
        // The leg's own last bone is only a spur beside the paw.
        path.back() = paw;
    }
    // Only the other side's girdle may have been given a name.
    const auto is_like_twin = [&] {
        return alike && stance.names[path[0]].ranks.empty() && stance.names[twin[0]].suggests("shoulder") &&
               twin.size() > 2 && starts_with_girdle(stance, twin, path[0]);
    };
    // A stride may lift one leg's first bone as a girdle lies, so with no name the other's must look like one too.
    const auto has_girdle = [&] {
        return starts_with_girdle(stance, path, twin[0]) &&
               (!alike || twin.size() <= 3 || !stance.names[path[0]].ranks.empty() ||
                starts_with_girdle(stance, twin, path[0]));
    };
    const std::size_t top = path.size() > 3 && (has_girdle() || is_like_twin()) ? 1 : 0;
    if (path.size() < 3) return std::nullopt;
    const auto divides = [&](std::size_t first, std::size_t i) {
        return angle_between(stance.at(path[i]) - stance.at(path[first]), stance.at(path[i + 1]) - stance.at(path[i])) <
               kLeastBend;
    };
    std::size_t paw = top + 2;
    while (paw + 1 < path.size() && stance.moves_skin(path[paw + 1]) &&
           (standing_height(paw) > kPawHeight * stance.height(path[top]) ||
            (divides(paw - 1, paw) && stance.height(path[paw]) > kPawHeight / 2 * stance.height(path[top]))))
        ++paw;
    // A last bone that starts this high is a shin, and the marker at its end stands for the paw.
    if (paw + 2 == path.size() && standing_height(paw) > kShinHeight / 2 * stance.height(path[top]) &&
        standing_height(paw + 1) < kPawHeight * stance.height(path[top]))
        ++paw;
    // The knee is the first joint that is bent.
    std::size_t knee = top + 1;
    while (knee + 2 < paw && divides(top, knee)) ++knee;
    // A bendy bone's later segment, such as "thigh.L.001", may be bent a little too.
    const auto name_of = [&](std::size_t i) -> const std::string& { return stance.skeleton[path[i]].name; };
    if (knee + 1 < paw && name_of(knee).starts_with(name_of(top)) && stance.names[path[knee]].suggests("upper_leg") &&
        !name_of(knee + 1).starts_with(name_of(top)) && stance.names[path[knee + 1]].suggests("lower_leg"))
        ++knee;
    return StandingLeg{top > 0 ? path[0] : kNoJoint, path[top], path[knee], path[paw], toes_of(stance, path[paw])};
}

int count_standing_legs(const Skeleton& skeleton, const std::vector<Affine>& pose) {
    double ground = 1e30;
    std::vector<NameReading> names;
    for (const Joint& joint : skeleton.joints) names.push_back(read_joint_name(joint.name));
    return 2 * static_cast<int>(standing_pairs(skeleton, pose, names, bones_of(skeleton), ground).size());
}

bool legs_from_stance(const RigEvidence& evidence, const std::vector<NameReading>& names, Rig& rig) {
    StandingBody stance = read_stance(evidence, names);
    std::vector<LegPair>& pairs = stance.pairs;
    const auto is_carried = [&](const LegPair& pair) {
        return pair.tip.y - stance.ground > kCarriedArms * (pair.top.y - stance.ground);
    };
    // On a body with no legs, the arms are the lowest limbs.
    std::erase_if(pairs, [&](const LegPair& pair) {
        return std::ranges::any_of(pair.paths, [&](const std::vector<int>& path) {
            return std::ranges::find(path, rig.sides[0].lower_arm) != path.end();
        });
    });
    if (!std::ranges::all_of(pairs, is_carried)) std::erase_if(pairs, is_carried);
    if (pairs.empty() || pairs.size() > 2) return false;
    // Arms may hang nearly as low, from higher up.
    std::ranges::stable_sort(pairs, {}, [](const LegPair& pair) { return pair.top.y; });
    const LegPair& legs = pairs[0];
    if (pairs.size() == 2 && elevation_of(pairs[1].top - legs.top) < kSteepestTrunk) return false;
    stance.forward = unit_or(glm::cross(legs.across, kUp), kForward);
    stance.middle = legs.top;
    const auto first = read_leg(stance, legs.paths[0], legs.paths[1], legs.fork);
    const auto second = read_leg(stance, legs.paths[1], legs.paths[0], legs.fork);
    if (!first || !second || first->paw == second->paw) return false;
    // A leg of one bone has its foot where a knee would be.
    if (stance.height(first->knee) < 2 * kPawHeight * stance.height(first->top)) return false;
    for (std::size_t s = 0; s < rig.sides.size(); ++s) {
        const StandingLeg& leg = s == 0 ? *first : *second;
        rig.sides[s].upper_leg = leg.top;
        rig.sides[s].lower_leg = leg.knee;
        rig.sides[s].foot = ankle_of(stance, leg);
    }
    return true;
}

}  // namespace rigbake
