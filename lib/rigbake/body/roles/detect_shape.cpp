#include "rigbake/body/roles/detect_shape.hpp"

#include <utility>

#include "rigbake/body/roles/stance.hpp"
#include "rigbake/body/roles/tree.hpp"

namespace rigbake {
namespace {

struct LimbGuess {
    std::array<int, 3> joints{kNoJoint, kNoJoint, kNoJoint};
    double score = 0;  ///< About its length in metres.
};

/// How much a stretch of `path` looks like one bone: 1 if it is one, a little less if twist joints divide it evenly.
double bone_likeness(const Tree& tree, const std::vector<int>& path, std::size_t from, std::size_t to) {
    const Vec3 whole = tree.at(path[to]) - tree.at(path[from]);
    for (std::size_t i = from + 1; i < to; ++i) {
        const double share = static_cast<double>(i - from) / static_cast<double>(to - from);
        const Vec3 miss = tree.at(path[i]) - tree.at(path[from]) - whole * share;
        const Vec3 along = unit_or(whole, kUp);
        if (glm::length(reject(miss, along)) > 0.01 * glm::length(whole) ||
            glm::length(miss) > 0.11 * glm::length(whole))
            return 0;
    }
    return to == from + 1 ? 1 : 0.9;
}

std::vector<int> longest_branch(const Tree& tree, int top) {
    constexpr std::size_t kLongestPath = 12;
    std::vector<int> path{top};
    while (!tree.children[path.back()].empty() && path.size() < kLongestPath)
        path.push_back(tree.children[path.back()][0]);
    return path;
}

/// The two longest and most equal bones that follow each other on `path`, or its only bone. `other` is the path on the
/// other side.
LimbGuess find_chain(const Tree& tree, const std::vector<int>& path, const std::vector<int>& other) {
    constexpr double kHangingBone = 20 * kDegree;
    if (path.size() == 2) return {{path[0], path[1], kNoJoint}, 1.5 * tree.distance(path[0], path[1])};
    // Collar and pelvic bones start in the middle of the body, and limbs do not.
    const auto starts_in_middle = [&](std::size_t a) {
        return a < other.size() && tree.distance(path[a], other[a]) < 0.1 * tree.distance(path[a], path[a + 1]);
    };
    LimbGuess best;
    double likeliest = 0;
    double hung = 0;  // Metres of bone above the chain that hang straight down, as no collar or pelvic bone does.
    for (std::size_t a = 0; a + 1 < path.size(); ++a) {
        if (a > 0 && angle_between(tree.at(path[a]) - tree.at(path[a - 1]), -kUp) < kHangingBone)
            hung += tree.distance(path[a - 1], path[a]);
        if (starts_in_middle(a)) continue;
        for (std::size_t b = a + 1; b < path.size(); ++b) {
            for (std::size_t c = b + 1; c < path.size(); ++c) {
                const double upper = tree.distance(path[a], path[b]);
                const double lower = tree.distance(path[b], path[c]);
                if (std::min(upper, lower) < (c - a > 2 ? 0.65 : 0.3) * std::max(upper, lower)) continue;
                // Where the fingers or toes fan out is the hand or foot.
                const double fan =
                    tree.children[path[c]].size() > 2 && tree.children[path[b]].size() < 3 && upper > 0.6 * lower ? 1.5
                                                                                                                  : 1;
                const double score = fan * (upper + lower - 0.3 * std::abs(upper - lower)) *
                                     bone_likeness(tree, path, a, b) * bone_likeness(tree, path, b, c);
                // Of equal chains, the one nearer the body is the limb.
                const double likelihood = score * score / std::max(score + hung, 1e-30);
                if (likelihood <= likeliest * 1.001) continue;
                likeliest = likelihood;
                best = {{path[a], path[b], path[c]}, score / fan};
            }
        }
    }
    // A collar bone and an arm with no hand.
    if (best.score == 0 && path.size() == 3 && other.size() == 3 && starts_in_middle(0))
        return {{path[1], path[2], kNoJoint}, 1.5 * tree.distance(path[1], path[2])};
    return best;
}

/// Two limbs of the same build that hang from one joint.
struct Pair {
    int fork = kNoJoint;
    std::array<int, 2> tops{};
    std::array<LimbGuess, 2> chains;
};

bool is_near(double a, double b) {
    return std::abs(a - b) <= 0.15 * std::max(a, b);
}

/// How much two branches differ, bone by bone, in metres.
double unlikeness(const Tree& tree, std::array<int, 2> tops) {
    auto& [a, b] = tops;
    double sum = 0;
    for (; !tree.children[a].empty() && !tree.children[b].empty(); a = tree.children[a][0], b = tree.children[b][0])
        sum += std::abs(tree.distance(a, tree.children[a][0]) - tree.distance(b, tree.children[b][0]));
    return sum;
}

/// The limb on each of two paths. Where their bones are alike, both start at the same joint, that of the longer.
std::array<LimbGuess, 2> find_chains(const Tree& tree, const std::vector<int>& a, const std::vector<int>& b) {
    constexpr double kLikeBones = 0.25;  // Of the limb, in all.
    std::array<LimbGuess, 2> chains{find_chain(tree, a, b), find_chain(tree, b, a)};
    const std::size_t longer = chains[1].score > chains[0].score ? 1 : 0;
    if (a.size() != b.size() || unlikeness(tree, {a[0], b[0]}) >= kLikeBones * chains.at(longer).score) return chains;
    const std::vector<int>& from = longer == 0 ? a : b;
    const std::vector<int>& to = longer == 0 ? b : a;
    LimbGuess& shorter = chains.at(1 - longer) = chains.at(longer);
    for (int& joint : shorter.joints) {
        if (joint != kNoJoint) joint = to[std::ranges::find(from, joint) - from.begin()];
    }
    return chains;
}

/// One hand may hold a prop that has bones. This cuts two paths to one length, if they are then a whole limb each and
/// alike in every bone but the last.
bool cut_to_like_bones(const Tree& tree, std::vector<int>& a, std::vector<int>& b) {
    constexpr std::size_t kFewestJoints = 4;
    const std::size_t count = std::min(a.size(), b.size());
    if (a.size() == b.size() || count < kFewestJoints) return false;
    for (std::size_t i = 1; i + 1 < count; ++i) {
        if (!is_near(tree.distance(a[i - 1], a[i]), tree.distance(b[i - 1], b[i]))) return false;
    }
    a.resize(count);
    b.resize(count);
    return true;
}

std::vector<Pair> find_pairs(const Tree& tree) {
    constexpr std::size_t kMostBranches = 12;
    std::vector<Pair> pairs;
    for (int fork = 0; fork < tree.skeleton.size(); ++fork) {
        const std::vector<int>& children = tree.children[fork];
        const std::size_t count = std::min(children.size(), kMostBranches);
        for (std::size_t i = 0; i < count; ++i) {
            for (std::size_t k = i + 1; k < count; ++k) {
                std::vector<int> one = longest_branch(tree, children[i]);
                std::vector<int> other = longest_branch(tree, children[k]);
                if (!is_near(tree.below[children[i]], tree.below[children[k]]) && !cut_to_like_bones(tree, one, other))
                    continue;
                const Pair pair{fork, {children[i], children[k]}, find_chains(tree, one, other)};
                const auto& [a, b] = pair.chains;
                if (a.score > 0 && is_near(a.score, b.score) &&
                    tree.distance(a.joints[0], b.joints[0]) > 0.05 * a.score)
                    pairs.push_back(pair);
            }
        }
    }
    return pairs;
}

/// A neck with a horn may be as long as an arm. This drops each pair that has a branch with a much likelier partner.
std::vector<Pair> without_mismatches(const Tree& tree, const std::vector<Pair>& pairs) {
    constexpr double kRounding = 0.01;  // Of the limb.
    std::vector<Pair> kept;
    for (const Pair& pair : pairs) {
        const auto is_likelier = [&](const Pair& rival) {
            return std::ranges::find_first_of(rival.tops, pair.tops) != rival.tops.end() &&
                   2 * unlikeness(tree, rival.tops) + kRounding * pair.chains[0].score < unlikeness(tree, pair.tops);
        };
        if (std::ranges::none_of(pairs, is_likelier)) kept.push_back(pair);
    }
    return kept;
}

/// Legs lead away from the chest, have a knee that is not folded back, and do not end in a mere end marker.
bool looks_like_legs(const Tree& tree, const std::vector<NameReading>& names, const Pair& pair, const Pair& arms) {
    // The joint of a long chest may be down at the hips, so its top counts too.
    const std::array chest{tree.at(arms.fork), (tree.at(arms.tops[0]) + tree.at(arms.tops[1])) / 2.0};
    const auto leads_away = [&](const Vec3& hip, const Vec3& ankle) {
        return std::ranges::any_of(
            chest, [&](const Vec3& from) { return angle_between(ankle - hip, hip - from) < 70 * kDegree; });
    };
    return std::all_of(pair.chains.begin(), pair.chains.end(), [&](const LimbGuess& chain) {
        const auto [hip, knee, ankle] = chain.joints;
        return ankle != kNoJoint && !names[ankle].is_helper &&
               angle_between(tree.at(knee) - tree.at(hip), tree.at(ankle) - tree.at(knee)) < 110 * kDegree &&
               leads_away(tree.at(hip), tree.at(ankle));
    });
}

/// Arms are modelled level or hanging. Ears, horns and wings rise, and may be longer. From 0 to 1.
double arm_likeness(const Tree& tree, const Pair& legs, const Pair& arms) {
    constexpr double kLeastRise = 10 * kDegree;
    constexpr double kClearRise = 35 * kDegree;
    constexpr double kRisingShare = 0.25;
    const auto first_bone = [&](const Pair& pair, std::size_t side) {
        return tree.at(pair.chains.at(side).joints[1]) - tree.at(pair.chains.at(side).joints[0]);
    };
    const Vec3 down = first_bone(legs, 0) + first_bone(legs, 1);
    // A pose may raise one arm.
    const double rise =
        std::min(angle_between(first_bone(arms, 0), down), angle_between(first_bone(arms, 1), down)) - kPi / 2;
    return blend(1.0, kRisingShare, smooth_step((rise - kLeastRise) / (kClearRise - kLeastRise)));
}

}  // namespace

void limbs_from_shape(const Skeleton& skeleton, const std::vector<Affine>& pose, const std::vector<NameReading>& names,
                      Rig& rig) {
    const bool has_arms = rig.has_upper_arms();
    if (rig.has_legs() && has_arms) return;
    const Tree tree = make_tree(skeleton, pose);
    const std::vector<Pair> pairs = without_mismatches(tree, find_pairs(tree));
    const auto carries = [&](const Pair& pair, int joint) {
        return std::any_of(pair.tops.begin(), pair.tops.end(),
                           [&](int top) { return top == joint || is_ancestor(skeleton, top, joint); });
    };
    // Ears hang from the head. Arms may too, where it is the whole body and so carries the legs.
    const auto hangs_from_head = [&](const Pair& pair) {
        return rig.head != kNoJoint && is_ancestor(skeleton, rig.head, pair.tops[0]) &&
               !(rig.has_legs() && is_ancestor(skeleton, rig.head, rig.sides[0].upper_leg));
    };
    const Pair* legs = nullptr;
    const Pair* arms = nullptr;
    double best = 0;
    for (const Pair& low : pairs) {
        // A cape may be as long as the legs beside it.
        if (!rig.has_legs() && names_drapery(skeleton[low.tops[0]].name, skeleton[low.fork].name)) continue;
        for (const Pair& high : pairs) {
            // The arms fork further out in the tree, though the legs may hang from a pelvis beside the spine.
            const int trunk = common_ancestor(skeleton, low.fork, high.fork);
            if (trunk == kNoJoint || &low == &high || carries(low, high.fork) || carries(high, low.tops[0]) ||
                carries(high, low.tops[1]) || hangs_from_head(high))
                continue;
            // A tree may start at the chest, but only legs that are known show that it does.
            if (trunk != low.fork && trunk != skeleton[low.fork].parent && (!rig.has_legs() || trunk != high.fork))
                continue;
            // An end marker is no elbow.
            if (const int elbow = high.chains[0].joints[1]; names[elbow].is_helper && tree.children[elbow].empty())
                continue;
            if (rig.has_legs()) {
                // Beside legs that are known, arms may hang from the same joint, and may be short.
                const auto top = [&](const Pair& pair) { return tree.at(pair.chains[0].joints[0]); };
                const double leg = tree.distance(rig.sides[0].foot, rig.sides[0].upper_leg);
                if (!carries(low, rig.sides[0].upper_leg) || high.chains[0].score < 0.2 * low.chains[0].score ||
                    (trunk == high.fork && top(high).y - top(low).y < 0.2 * leg && high.chains[0].score > 0.7 * leg))
                    continue;
            } else if (trunk == high.fork || !looks_like_legs(tree, names, low, high) ||
                       high.chains[0].score < 0.3 * low.chains[0].score) {
                continue;
            }
            // Control chains hang far from the joint that they fork from; real legs start beside it.
            const double score = low.chains[0].score + high.chains[0].score * arm_likeness(tree, low, high) -
                                 0.5 * tree.distance(trunk, low.chains[0].joints[0]);
            if (score <= best) continue;
            best = score;
            legs = &low;
            arms = &high;
        }
    }
    if (legs != nullptr && !rig.has_legs()) {
        for (int k = 0; k < 2; ++k)
            std::tie(rig.sides[k].upper_leg, rig.sides[k].lower_leg, rig.sides[k].foot) =
                std::tuple_cat(legs->chains[k].joints);
    }
    if (!rig.has_legs()) return;
    const Vec3 left = tree.at(rig.sides[0].upper_leg) - tree.at(rig.sides[1].upper_leg);
    for (int k = 0; k < 2 && arms != nullptr && !has_arms; ++k) {
        std::tie(rig.sides[k].upper_arm, rig.sides[k].lower_arm, rig.sides[k].hand) =
            std::tuple_cat(arms->chains[k].joints);
    }
    if (!rig.has_upper_arms()) return;
    if (glm::dot(tree.at(rig.sides[0].upper_arm) - tree.at(rig.sides[1].upper_arm), left) < 0) {
        for (int Side::*joint : {&Side::upper_arm, &Side::lower_arm, &Side::hand})
            std::swap(rig.sides[0].*joint, rig.sides[1].*joint);
    }
}

bool lone_arms_from_shape(const Skeleton& skeleton, const std::vector<Affine>& pose, Rig& rig) {
    constexpr double kMostRise = 10 * kDegree;
    const Tree tree = make_tree(skeleton, pose);
    std::vector<Pair> pairs = find_pairs(tree);
    std::erase_if(pairs, [&](const Pair& pair) {
        return std::ranges::any_of(pair.chains, [&](const LimbGuess& chain) {
            const auto [upper, lower, end] = chain.joints;
            const NameReading elbow = read_joint_name(skeleton[lower].name);
            return elbow.is_helper || elbow.suggests("hand") || names_wing(skeleton[upper].name) ||
                   is_ancestor(skeleton, rig.head, upper) || elevation_of(tree.at(lower) - tree.at(upper)) > kMostRise;
        });
    });
    if (pairs.empty()) return false;
    std::array<LimbGuess, 2> arms =
        std::ranges::max(pairs, {}, [](const Pair& pair) { return pair.chains[0].score; }).chains;
    // With no side in its name, the left arm is the one towards +X, as on a body that faces +Z.
    const int side = read_joint_name(skeleton[arms[0].joints[0]].name).side;
    if (side == kCentre ? tree.at(arms[0].joints[0]).x < tree.at(arms[1].joints[0]).x : side == 1)
        std::swap(arms[0], arms[1]);
    for (std::size_t s = 0; s < arms.size(); ++s) {
        Side& own = rig.sides.at(s);
        std::tie(own.upper_arm, own.lower_arm, own.hand) = std::tuple_cat(arms.at(s).joints);
    }
    return true;
}

std::vector<std::string> describe_limb_chains(const Skeleton& skeleton, const std::vector<Affine>& rest) {
    std::vector<Pair> pairs = find_pairs(make_tree(skeleton, rest));
    std::stable_sort(pairs.begin(), pairs.end(),
                     [](const Pair& a, const Pair& b) { return a.chains[0].score > b.chains[0].score; });
    std::vector<std::string> chains;
    for (const Pair& pair : pairs) {
        for (const LimbGuess& chain : pair.chains) {
            std::string text;
            for (const int joint : chain.joints)
                text += joint == kNoJoint ? "" : (text.empty() ? "" : " > ") + joint_label(skeleton, joint);
            if (std::find(chains.begin(), chains.end(), text) == chains.end()) chains.push_back(text);
        }
    }
    return chains;
}

bool stands_on_two_legs(const Skeleton& skeleton, const std::vector<Affine>& rest, const Rig& rig) {
    const auto middle = [&](int Side::*joint) { return middle_of(rest, rig, joint); };
    const Vec3 leg = middle(&Side::foot) - middle(&Side::upper_leg);
    const Tree tree = make_tree(skeleton, rest);
    for (const Pair& pair : find_pairs(tree)) {
        if (std::min(pair.chains[0].joints[2], pair.chains[1].joints[2]) == kNoJoint) continue;
        const auto is_own_leg = [&](int top) {
            return std::ranges::any_of(rig.sides,
                                       [&](const Side& side) { return is_ancestor(skeleton, top, side.lower_leg); });
        };
        // A tail may be as long as a leg, and pair up with it.
        if (is_own_leg(pair.tops[0]) != is_own_leg(pair.tops[1])) continue;
        // Another pair of limbs as long as the legs that stands beside them, well apart.
        const auto level = [&](std::size_t k) {
            return (tree.at(pair.chains[0].joints.at(k)) + tree.at(pair.chains[1].joints.at(k))) / 2.0;
        };
        const Vec3 apart = level(0) - middle(&Side::upper_leg);
        const bool beside = glm::length(flattened(apart)) > std::max(0.7 * glm::length(leg), 1.5 * std::abs(apart.y));
        if (beside && angle_between(leg, -kUp) < 35 * kDegree && level(0).y - level(2).y > 0.5 * glm::length(leg))
            return false;
    }
    const bool has_arms = rig.has_upper_arms();
    if (!has_arms && rig.head == kNoJoint) return true;
    const Vec3 body = (has_arms ? middle(&Side::upper_arm) : rest[rig.head].position) - middle(&Side::upper_leg);
    const int arm = rig.sides[0].upper_arm;
    // A penguin stands upright, and is a humanoid.
    if (has_arms && rig.head != kNoJoint && names_wing(skeleton[arm].name) &&
        angle_between(rest[rig.head].position - middle(&Side::upper_leg), kUp) > 30 * kDegree)
        return false;
    // A person may sit or bend over in a clip file's node pose, but then is upright or in line with the legs.
    if (std::min(angle_between(body, -leg), angle_between(body, kUp)) < 62 * kDegree) return true;
    // A level trunk on upright legs is a dinosaur's, if its arms are too short to be wings and stay off the ground.
    if (angle_between(leg, -kUp) > 35 * kDegree) return false;
    if (!has_arms) return count_standing_legs(skeleton, rest) <= 2;
    double lowest = rest[arm].position.y;
    for (int j = arm; j < skeleton.size(); ++j) {
        if (j == rig.sides[0].hand || is_ancestor(skeleton, arm, j)) lowest = std::min(lowest, rest[j].position.y);
    }
    return lowest - middle(&Side::foot).y > 0.25 * glm::length(leg) &&
           tree.below[arm] < tree.below[rig.sides[0].upper_leg];
}

}  // namespace rigbake
