#include "rigbake/body/roles/quadruped.hpp"

#include "rigbake/body/clip_samples.hpp"
#include "rigbake/body/skin_weights.hpp"

namespace rigbake {
namespace {

/// A paw starts below this share of its leg's height.
constexpr double kPawHeight = 0.16;
/// A leg whose paw hangs from elsewhere still comes down to this share of its height.
constexpr double kShinHeight = 0.7;
/// A joint that is bent less than this only divides a bone.
constexpr double kLeastBend = 3 * kDegree;
/// Of an animal that stands on four legs.
constexpr double kSteepestTrunk = 40 * kDegree;
/// A hip or collar bone runs sideways, within this of level.
constexpr double kLevelGirdle = 25 * kDegree;
/// Arms that come no nearer to the ground than this share of the shoulders' height are not stood on.
constexpr double kCarriedArms = 0.3;

/// Two mirrored branches that lead down from one joint.
struct LegPair {
    int fork = kNoJoint;
    std::array<std::vector<int>, 2> paths;
    Vec3 top{0};  ///< Between the two first joints.
    Vec3 tip{0};
    Vec3 across{0};
    double drop = 0;  ///< From the highest joint, which on a spider is a knee, to the tip.
};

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

std::optional<LegPair> pair_up(const std::vector<Affine>& pose, int fork, const std::vector<int>& a,
                               const std::vector<int>& b) {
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
    const bool alike = unlike < 0.15 * longer && std::abs(at(a[0]).y - at(b[0]).y) < 0.15 * longer &&
                       glm::length(pair.across) > 0.03 * longer;
    return alike && pair.drop > 0.25 * longer && pair.top.y > pair.tip.y ? std::optional(pair) : std::nullopt;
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
        std::vector<int>& path = branches[fork].emplace_back();
        for (int k = j; k != kNoJoint && path.size() < kMostJoints; k = next[k]) path.push_back(k);
    }
    std::vector<LegPair> pairs;
    for (int fork = 0; fork < skeleton.size(); ++fork) {
        for (std::size_t i = 0; i < branches[fork].size(); ++i) {
            for (std::size_t k = 0; k < i; ++k) {
                const int side = names[branches[fork][i][0]].side;
                if (names[branches[fork][k][0]].side != (side == kCentre ? kCentre : 1 - side)) continue;
                if (auto pair = pair_up(pose, fork, branches[fork][k], branches[fork][i])) pairs.push_back(*pair);
            }
        }
    }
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

struct AnimalReader {
    const Skeleton& skeleton;
    const std::vector<Affine>& pose;
    const std::vector<NameReading>& names;
    const Model& skin;
    SkinWeights weights;
    double ground = 1e30;

    [[nodiscard]] Vec3 at(int joint) const { return pose[joint].position; }
    [[nodiscard]] double height(int joint) const { return at(joint).y - ground; }
    [[nodiscard]] bool moves_skin(int joint) const { return !weights.any || weights.below[joint] > 0; }

    /// A paw that hangs from a control: the bone outside the body that lies nearest under the end of the leg.
    [[nodiscard]] int detached_paw(int body, int shin, double leg_height) const {
        int best = kNoJoint;
        double least = 0.4 * leg_height;
        for (int j = 0; j < skeleton.size(); ++j) {
            if (!skeleton[j].is_bone || !moves_skin(j) || height(j) > 2 * kPawHeight * leg_height ||
                is_ancestor(skeleton, body, j) || is_ancestor(skeleton, j, shin) || is_ancestor(skeleton, best, j))
                continue;
            const double distance = glm::length(flattened(at(j) - at(shin)));
            if (distance < least) best = j;
            least = std::min(least, distance);
        }
        return best;
    }

    /// Whether the first joint of a path is a shoulder blade or a pelvic bone.
    [[nodiscard]] bool starts_with_girdle(const std::vector<int>& path, int twin) const {
        const NameReading& name = names[path[0]];
        const NameReading& next = names[path[1]];
        if (name.suggests("shoulder") && (next.suggests("upper_arm") || !next.suggests("lower_arm"))) return true;
        const Vec3 bone = at(path[1]) - at(path[0]);
        // Whatever it is called, a level bone with two more below it before the paw is no part of the leg. A lizard's
        // thigh is level too, but has only its shin below it.
        if (std::abs(elevation_of(bone)) < kLevelGirdle && height(path[2]) > kPawHeight * height(path[0]) &&
            !names[path[2]].suggests("foot") && !names[path[2]].suggests("hand") &&
            std::abs(glm::dot(bone, forward)) < 0.7 * glm::length(bone))
            return true;
        if (name.suggests("upper_leg") || name.suggests("upper_arm"))
            return name.suggests("hips") && next.suggests("upper_leg") && !next.suggests("lower_leg");
        return name.suggests("hips") || angle_between(bone, -kUp) > 55 * kDegree ||
               glm::distance(at(path[0]), at(twin)) < 0.25 * glm::length(bone) ||
               // Below a shoulder blade, which slopes forwards, comes a bone that slopes back.
               (path.size() > 4 && glm::dot(bone, forward) > 0.4 * glm::length(bone) &&
                glm::dot(at(path[0]) - middle, forward) > 0);
    }

    /// The child that moves the front of a paw. Separate toes go with the paw, since no one of them leads the rest.
    [[nodiscard]] int toes_of(int paw) const {
        constexpr double kLeastSkinShare = 0.5;
        // A heel pad or a dewclaw may hang from the paw too.
        int toes = kNoJoint;
        for (const int child : children_of(skeleton, paw)) {
            if (skeleton[child].is_bone && moves_skin(child) && !names[child].is_helper &&
                (toes == kNoJoint || glm::dot(at(child) - at(toes), forward) > 0))
                toes = child;
        }
        if (toes == kNoJoint || !weights.any) return toes;
        return weights.below[toes] > kLeastSkinShare * (weights.below[paw] - weights.own[paw]) ? toes : kNoJoint;
    }

    /// The girdle bone, top, middle, paw and toes. `twin` is the leg on the other side.
    [[nodiscard]] std::optional<std::array<int, 5>> read_leg(std::vector<int> path, const std::vector<int>& twin,
                                                             int body) const {
        const double leg_height = height(path[0]);
        // In a pose that lifts one paw, the other shows how low each joint stands.
        const bool alike = twin.size() == path.size();
        const auto standing_height = [&](std::size_t i) {
            return std::min(height(path[i]), height(alike && i < twin.size() ? twin[i] : path[i]));
        };
        if (standing_height(path.size() - 1) > kPawHeight * leg_height || !moves_skin(path.back())) {
            const int paw = detached_paw(body, path.back(), leg_height);
            while (paw != kNoJoint && path.size() > 2 && !moves_skin(path.back())) path.pop_back();
            if (paw != kNoJoint) path.push_back(paw);
        } else if (const int paw = weights.any ? detached_paw(body, path.back(), leg_height) : kNoJoint;
                   paw != kNoJoint && weights.own[paw] > weights.own[path.back()] &&
                   glm::distance(at(paw), at(path.back())) < 0.02 * leg_height) {
            // The leg's own last bone is only a spur beside the paw.
            path.back() = paw;
        }
        const std::size_t top = path.size() > 3 && starts_with_girdle(path, twin[0]) ? 1 : 0;
        if (path.size() < 3) return std::nullopt;
        const auto divides = [&](std::size_t first, std::size_t i) {
            return angle_between(at(path[i]) - at(path[first]), at(path[i + 1]) - at(path[i])) < kLeastBend;
        };
        std::size_t paw = top + 2;
        while (paw + 1 < path.size() && moves_skin(path[paw + 1]) &&
               (standing_height(paw) > kPawHeight * height(path[top]) ||
                (divides(paw - 1, paw) && height(path[paw]) > kPawHeight / 2 * height(path[top]))))
            ++paw;
        // The knee is the first joint that is bent.
        std::size_t knee = top + 1;
        while (knee + 2 < paw && divides(top, knee)) ++knee;
        return std::array{top > 0 ? path[0] : kNoJoint, path[top], path[knee], path[paw], toes_of(path[paw])};
    }

    /// The joints from `fork` to the one under it that lies farthest along `direction`, outside the legs.
    [[nodiscard]] std::vector<int> branch_towards(int fork, const Vec3& direction, const Rig& rig) const {
        int end = fork;
        for (int j = fork + 1; j < skeleton.size(); ++j) {
            const auto in_leg = [&](const Side& side) {
                return std::ranges::any_of(std::array{side.shoulder, side.upper_arm, side.upper_leg},
                                           [&](int top) { return top == j || is_ancestor(skeleton, top, j); });
            };
            if (skeleton[j].is_bone && moves_skin(j) && names[j].side == kCentre &&
                glm::dot(at(j) - at(end), direction) > 0 && is_ancestor(skeleton, fork, j) &&
                std::none_of(rig.sides.begin(), rig.sides.end(), in_leg))
                end = j;
        }
        if (end == fork) return {};
        std::vector<int> path = joints_between(skeleton, fork, end);
        path.push_back(end);
        return path;
    }

    /// The first joint in the middle of the body that is named for `role`.
    [[nodiscard]] int named(const std::string& role) const {
        for (int j = 0; j < skeleton.size(); ++j) {
            if (skeleton[j].is_bone && names[j].side == kCentre && names[j].suggests(role) && moves_skin(j)) return j;
        }
        return kNoJoint;
    }

    /// With no name to go by, the joint of the neck with most skin, on itself and on its side branches, such as ears
    /// and a jaw. With no skin, the first that forks.
    [[nodiscard]] int head_on(const std::vector<int>& path) const {
        if (path.empty()) return kNoJoint;
        const auto carried = [&](std::size_t i) {
            return weights.below[path[i]] - (i + 1 < path.size() ? weights.below[path[i + 1]] : 0);
        };
        std::size_t most = 0;
        for (std::size_t i = 1; i < path.size(); ++i) most = carried(i) >= carried(most) ? i : most;
        if (weights.any) return path[most];
        const auto forks = std::ranges::find_if(path, [&](int j) { return children_of(skeleton, j).size() > 1; });
        return forks != path.end() ? *forks : path[path.size() - std::min<std::size_t>(path.size(), 2)];
    }

    /// How far the skin of the paws lies from their ankles, in the direction from `b` to `a`. In leg heights.
    [[nodiscard]] double toes_lead(const LegPair& a, const LegPair& b) const {
        const Vec3 direction = unit_or(flattened(a.top - b.top), kForward);
        double lead = 0;
        for (const LegPair* pair : {&a, &b}) {
            const double leg = pair->top.y - ground;
            const std::vector<int>& path = pair->paths[0];
            const int ankle = *std::find_if(path.begin(), path.end() - 1, [&](int j) { return height(j) < 0.3 * leg; });
            double sum = 0;
            double count = 0;
            for (const Mesh& mesh : skin.meshes) {
                for (std::size_t v = 0; v < mesh.influences.size(); ++v) {
                    const Vec3 point = posed_vertex(mesh, v, pose);
                    if (point.y - ground > kPawHeight / 2 * leg || glm::length(flattened(point - at(ankle))) > leg / 3)
                        continue;
                    sum += glm::dot(point - at(ankle), direction);
                    ++count;
                }
            }
            lead += sum / std::max(count, 1.0) / leg / 2;
        }
        return lead;
    }

    /// Whether `a` is the front pair: by the head or the tail, else by the way that the paws point, else by the tree,
    /// which starts at the hips.
    [[nodiscard]] bool is_in_front(const LegPair& a, const LegPair& b) const {
        constexpr double kClearLead = 0.02;
        for (const auto& [role, sign] : {std::pair{"head", 1.0}, {"neck", 1.0}, {"tail", -1.0}}) {
            if (const int joint = named(role); joint != kNoJoint)
                return sign * glm::dot(at(joint) - (a.top + b.top) / 2.0, flattened(a.top - b.top)) > 0;
        }
        if (const double lead = toes_lead(a, b); std::abs(lead) > kClearLead) return lead > 0;
        const int fork = common_ancestor(skeleton, a.fork, b.fork);
        return fork == kNoJoint || glm::distance(at(fork), a.top) > glm::distance(at(fork), b.top);
    }

    Vec3 forward = kForward;
    Vec3 middle{0};  ///< Of the trunk.
};

/// A person on all fours has no tail, and kneels, or has thumbs, or has legs of two bones that are much longer than
/// the arms.
bool is_person_on_all_fours(const AnimalReader& reader, const Rig& rig) {
    constexpr double kLongLegs = 1.3;
    if (!rig.tail.empty()) return false;
    const Side& side = rig.sides[0];
    const auto length = [&](int upper, int lower, int end) {
        return glm::distance(reader.at(upper), reader.at(lower)) + glm::distance(reader.at(lower), reader.at(end));
    };
    const Vec3 shin = reader.at(side.foot) - reader.at(side.lower_leg);
    const int above_foot = reader.skeleton[side.foot].parent;
    const bool has_hock = is_ancestor(reader.skeleton, side.lower_leg, above_foot) &&
                          angle_between(reader.at(side.foot) - reader.at(above_foot), shin) > 2 * kLeastBend;
    return reader.height(side.lower_leg) < 0.3 * reader.height(side.upper_leg) ||
           (!has_hock && length(side.upper_leg, side.lower_leg, side.foot) >
                             kLongLegs * length(side.upper_arm, side.lower_arm, side.hand)) ||
           std::ranges::any_of(reader.names,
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
void find_tail(const AnimalReader& reader, const LegPair& hind, Rig& rig) {
    const Skeleton& skeleton = reader.skeleton;
    const Vec3 thighs = middle_of(reader.pose, rig, &Side::upper_leg);
    const double leg = thighs.y - reader.ground;
    const auto is_at_rump = [&](int joint) { return glm::distance(reader.at(joint), thighs) < 0.6 * leg; };
    int rump = hind.fork;
    while (skeleton[rump].parent != kNoJoint && reader.weights.own[skeleton[rump].parent] > 0 &&
           is_at_rump(skeleton[rump].parent))
        rump = skeleton[rump].parent;
    const int named = reader.named("tail");
    rig.tail = reader.branch_towards(named != kNoJoint ? named : rump, -reader.forward - kUp * 0.3, rig);
    if (named != kNoJoint) rig.tail.insert(rig.tail.begin(), named);
    std::erase_if(rig.tail, [&](int j) { return j == rig.hips || is_ancestor(skeleton, j, rig.sides[0].upper_leg); });
    if (rig.tail.empty()) return;
    const int fork = common_ancestor(skeleton, rig.hips, rig.tail[0]);
    if (fork == rump || is_ancestor(skeleton, rump, fork)) rig.hips = fork;
    // A chain that is built from its tip inwards cannot be swung from its base.
    const double trunk = glm::distance(thighs, middle_of(reader.pose, rig, &Side::upper_arm));
    if (glm::distance(reader.at(rig.tail[0]), thighs) > trunk) rig.tail.clear();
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

/// Also sets the reader's ground.
std::vector<LegPair> read_standing_pairs(AnimalReader& reader) {
    const Skeleton& skeleton = reader.skeleton;
    std::vector<bool> counts = bones_of(skeleton);
    for (int j = 0; j < skeleton.size(); ++j) {
        const int parent = skeleton[j].parent;
        // A leaf with no skin still shows where a skinned bone ends.
        const bool ends_bone = parent != kNoJoint && reader.weights.own[parent] > 0 && !skeleton[j].has_mesh;
        counts[j] = counts[j] ? reader.moves_skin(j) || ends_bone : ends_bone;
        if (reader.weights.own[j] > 0) reader.ground = std::min(reader.ground, reader.at(j).y);
    }
    return standing_pairs(skeleton, reader.pose, reader.names, counts, reader.ground);
}

}  // namespace

int count_standing_legs(const Skeleton& skeleton, const std::vector<Affine>& pose) {
    double ground = 1e30;
    std::vector<NameReading> names;
    for (const Joint& joint : skeleton.joints) names.push_back(read_joint_name(joint.name));
    return 2 * static_cast<int>(standing_pairs(skeleton, pose, names, bones_of(skeleton), ground).size());
}

bool legs_from_stance(const RigEvidence& evidence, const std::vector<NameReading>& names, Rig& rig) {
    const Skeleton& skeleton = evidence.skeleton;
    AnimalReader reader{skeleton, evidence.rest, names, evidence.skins, weigh_joints(skeleton, evidence.skins)};
    std::vector<LegPair> pairs = read_standing_pairs(reader);
    const auto is_carried = [&](const LegPair& pair) {
        return pair.tip.y - reader.ground > kCarriedArms * (pair.top.y - reader.ground);
    };
    if (!std::ranges::all_of(pairs, is_carried)) std::erase_if(pairs, is_carried);
    if (pairs.empty() || pairs.size() > 2) return false;
    // Arms may hang nearly as low, from higher up.
    std::ranges::stable_sort(pairs, {}, [](const LegPair& pair) { return pair.top.y; });
    const LegPair& legs = pairs[0];
    if (pairs.size() == 2 && elevation_of(pairs[1].top - legs.top) < kSteepestTrunk) return false;
    reader.forward = unit_or(glm::cross(legs.across, kUp), kForward);
    reader.middle = legs.top;
    const auto first = reader.read_leg(legs.paths[0], legs.paths[1], legs.fork);
    const auto second = reader.read_leg(legs.paths[1], legs.paths[0], legs.fork);
    if (!first || !second || (*first)[3] == (*second)[3]) return false;
    // A leg of one bone has its foot where a knee would be.
    if (reader.height((*first)[2]) < 2 * kPawHeight * reader.height((*first)[1])) return false;
    for (std::size_t s = 0; s < rig.sides.size(); ++s) {
        Side& side = rig.sides[s];
        std::tie(std::ignore, side.upper_leg, side.lower_leg, side.foot, std::ignore) =
            std::tuple_cat(s == 0 ? *first : *second);
    }
    return true;
}

std::optional<Rig> find_quadruped(const RigEvidence& evidence, const std::vector<NameReading>& names, Notes& notes) {
    const Skeleton& skeleton = evidence.skeleton;
    AnimalReader reader{skeleton, evidence.rest, names, evidence.skins, weigh_joints(skeleton, evidence.skins)};
    std::vector<LegPair> pairs = read_standing_pairs(reader);
    if (pairs.size() != 2) return std::nullopt;
    if (std::abs(elevation_of(pairs[0].top - pairs[1].top)) > kSteepestTrunk) return std::nullopt;
    if (reader.is_in_front(pairs[0], pairs[1])) std::swap(pairs[0], pairs[1]);
    const LegPair& hind = pairs[0];
    const LegPair& front = pairs[1];
    const Vec3 trunk = front.top - hind.top;
    reader.forward = unit_or(flattened(trunk), kForward);
    reader.middle = (front.top + hind.top) / 2.0;
    const Vec3 left = glm::cross(kUp, reader.forward);

    Rig rig;
    rig.hips = common_ancestor(skeleton, hind.fork, front.fork);
    if (rig.hips == kNoJoint || glm::length(flattened(front.tip - hind.tip)) < 0.35 * (hind.top.y - reader.ground))
        return std::nullopt;
    for (std::size_t s = 0; s < rig.sides.size(); ++s) {
        const auto read = [&](const LegPair& pair) {
            const std::size_t k = glm::dot(pair.across, left) > 0 ? s : 1 - s;
            return reader.read_leg(pair.paths.at(k), pair.paths.at(1 - k), rig.hips);
        };
        const auto leg = read(hind);
        const auto arm = read(front);
        if (!leg || !arm) return std::nullopt;
        Side& side = rig.sides[s];
        std::tie(std::ignore, side.upper_leg, side.lower_leg, side.foot, side.toes) = std::tuple_cat(*leg);
        std::tie(side.shoulder, side.upper_arm, side.lower_arm, side.hand, std::ignore) = std::tuple_cat(*arm);
        if (arm->back() != kNoJoint) side.fingers[kMiddleFinger] = {arm->back()};
    }
    const double gap = front_paw_gap(evidence, rig);
    if (std::abs(gap - kCarriedArms) < kCarriedArms / 4) {
        notes.warn(
            "its front limbs end near the ground but not on it, and it is taken to stand on {} legs; if it does "
            "not, give it a clip or a node pose in which it stands",
            gap > kCarriedArms ? "two" : "four");
    }
    if (gap > kCarriedArms) return std::nullopt;
    find_tail(reader, hind, rig);
    if (front.fork != rig.hips) {
        rig.spine = joints_between(skeleton, rig.hips, front.fork);
        rig.spine.push_back(front.fork);
    }
    rig.head = reader.named("head");
    if (rig.head == kNoJoint)
        rig.head = reader.head_on(reader.branch_towards(front.fork, reader.forward + kUp * 0.5, rig));
    if (rig.head != kNoJoint && is_ancestor(skeleton, rig.hips, rig.head))
        rig.neck = joints_between(skeleton, common_ancestor(skeleton, front.fork, rig.head), rig.head);
    rig.quadruped = !is_person_on_all_fours(reader, rig);
    return rig;
}

}  // namespace rigbake
