#include "rigbake/body/roles/digits.hpp"

#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

constexpr std::size_t kPhalanges = 3;
constexpr double kSameStart = 0.01;  ///< Of a bone's length.

/// How far from the ankle the ball is likely to be, in metres: by the foot's skin, or else by the leg.
double expected_ball(const RigEvidence& evidence, const Side& side) {
    constexpr double kShareOfSkin = 0.7;
    constexpr double kShareOfShin = 0.35;
    const Vec3 ankle = evidence.rest[side.foot].position;
    double reach = 0;
    for (const Vec3& point : skin_under(evidence.skeleton, evidence.skins, evidence.rest, side.foot))
        reach = std::max(reach, glm::distance(point, ankle));
    return reach > 0 ? kShareOfSkin * reach
                     : kShareOfShin * glm::distance(evidence.rest[side.lower_leg].position, ankle);
}

/// The first three joints of the longest chain under the hand whose joints all `belong`. Correctives beside it share
/// its name.
template <class Belongs>
std::vector<int> finger_chain(const Named& named, const std::vector<Affine>& rest, int hand, bool is_thumb,
                              Belongs belongs) {
    std::vector<int> longest;
    for (int j = hand + 1; j < named.skeleton.size(); ++j) {
        if (!belongs(j) || !is_ancestor(named.skeleton, hand, j)) continue;
        std::vector<int> chain = joints_between(named.skeleton, hand, j);
        chain.push_back(j);
        std::erase_if(chain, [&](int joint) { return !belongs(joint); });
        if (chain.size() > longest.size()) longest = std::move(chain);
    }
    const auto distance = [&](int a, int b) { return glm::distance(rest[a].position, rest[b].position); };
    // A bone of the palm may be named for its finger. It starts near the wrist, or where those beside it do.
    const auto is_of_palm = [&](int joint, int next) {
        const auto shares_start = [&](int other) {
            return other != joint && !belongs(other) && distance(other, joint) < kSameStart * distance(joint, next);
        };
        return (!is_thumb && distance(hand, joint) < distance(joint, next)) ||
               std::ranges::any_of(children_of(named.skeleton, named.skeleton[joint].parent), shares_start);
    };
    if (longest.size() > kPhalanges && is_of_palm(longest[0], longest[1])) longest.erase(longest.begin());
    while (longest.size() > kPhalanges) longest.pop_back();
    return longest;
}

/// The first joint of each finger that has only a number, in the order of the numbers.
std::vector<int> numbered_fingers(const Named& named, int hand) {
    std::map<int, int> tops;
    for (int j = hand + 1; j < named.skeleton.size(); ++j) {
        if (named.names[j].digit < 0 || !is_ancestor(named.skeleton, hand, j)) continue;
        const std::vector<int> above = joints_between(named.skeleton, hand, j);
        if (std::ranges::none_of(above, [&](int joint) { return named.names[joint].is_finger(); }))
            tops.emplace(named.names[j].digit, j);
    }
    std::vector<int> joints;
    for (const auto& top : tops) joints.push_back(top.second);
    return joints;
}

}  // namespace

int find_toes(const RigEvidence& evidence, const Named& named, const Side& side) {
    // Against the cost of a name, which is a whole number.
    constexpr double kUnnamed = 10;
    const Skeleton& skeleton = named.skeleton;
    const auto from_ankle = [&](int j) {
        return glm::distance(evidence.rest[j].position, evidence.rest[side.foot].position);
    };
    std::vector<int> candidates;
    for (int j = side.foot + 1; j < skeleton.size(); ++j) {
        const NameReading& name = named.names[j];
        if (!is_ancestor(skeleton, side.foot, j) || from_ankle(j) <= 0) continue;
        if (name.suggests("toes") ||
            (!name.is_helper && !skeleton[j].has_mesh && from_ankle(j) > 0.05 * from_ankle(side.lower_leg) &&
             lower_case(skeleton[j].name).find("heel") == std::string::npos))
            candidates.push_back(j);
    }
    if (candidates.size() < 2) return candidates.empty() ? kNoJoint : candidates[0];
    const double expected = expected_ball(evidence, side);
    const auto cost = [&](int j) {
        // "Foot" names any of a foot's segments.
        const bool by_name = named.names[j].suggests("toes") && !named.names[j].suggests("foot");
        const double miss = std::abs(from_ankle(j) - expected) / (from_ankle(j) + expected);
        return (by_name ? named.cost(j, "toes") : kUnnamed + (named.moves_skin(j) ? 0 : 30)) + miss;
    };
    return *std::ranges::min_element(candidates, {}, cost);
}

void find_fingers(const Named& named, const std::vector<Affine>& rest, Side& side) {
    // A thumb starts nearer to the wrist than this share of the next finger's distance.
    constexpr double kThumbNearer = 0.85;
    auto& fingers = side.fingers;
    for (std::size_t f = 0; f < fingers.size(); ++f) {
        const std::string name = kFingerNames.at(f);
        fingers[f] = finger_chain(named, rest, side.hand, f == 0, [&](int j) { return named.names[j].suggests(name); });
    }
    std::vector<int> tops = numbered_fingers(named, side.hand);
    if (tops.empty()) return;
    const auto chain_from = [&](int top, bool is_thumb) {
        return finger_chain(named, rest, side.hand, is_thumb, [&](int j) {
            return named.names[j].digit >= 0 && (j == top || is_ancestor(named.skeleton, top, j));
        });
    };
    const auto from_wrist = [&](std::size_t i) {
        return glm::distance(rest[chain_from(tops[i], false)[0]].position, rest[side.hand].position);
    };
    // Fingers are counted from 0 or from 1, from either edge of the hand, and with or without the thumb.
    const std::size_t last = tops.size() - 1;
    const bool from_zero = named.names[tops[0]].digit == 0 && last > 0;
    if (!from_zero && last > 0 && from_wrist(last) < kThumbNearer * from_wrist(0)) std::ranges::reverse(tops);
    const bool has_thumb = fingers[0].empty() && last > 0 &&
                           (from_zero || tops.size() >= fingers.size() || from_wrist(0) < kThumbNearer * from_wrist(1));
    auto top = tops.begin();
    for (std::size_t f = has_thumb ? 0 : 1; f < fingers.size() && top != tops.end(); ++f) {
        if (fingers[f].empty()) fingers[f] = chain_from(*top++, f == 0);
    }
}

bool starts_finger(const Named& named, int joint) {
    const Skeleton& skeleton = named.skeleton;
    const NameReading& name = named.names[joint];
    if (name.is_finger()) return true;
    const bool is_palm = lower_case(skeleton[joint].name).find("palm") != std::string::npos;
    if ((name.suggests("hand") && !is_palm) || children_of(skeleton, joint).size() > 1) return false;
    const auto is_like_it = [&](int other) {
        return other != joint && skeleton[other].is_bone && !named.names[other].is_helper && named.moves_skin(other) &&
               !children_of(skeleton, other).empty();
    };
    return std::ranges::count_if(children_of(skeleton, skeleton[joint].parent), is_like_it) >= 2;
}

}  // namespace rigbake
