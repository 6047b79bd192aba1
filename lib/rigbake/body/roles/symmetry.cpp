#include "rigbake/body/roles/symmetry.hpp"

#include <map>

#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

/// In lower case, with "l" for "left" and "r" for "right".
std::string with_short_sides(const std::string& name) {
    return replace_all(replace_all(lower_case(name), "left", "l"), "right", "r");
}

/// A joint's children, indexed so that the partners of thousands are found without comparing each with every other.
struct Siblings {
    std::vector<int> joints;
    std::multimap<std::string, int> by_sideless_name;  ///< With "r" for every "l".
    std::multimap<double, int> by_extent;              ///< Of its offset, along `kSortingAxis`.
};

/// Askew, since joints tend to line up along the world's axes.
constexpr Vec3 kSortingAxis(0.48, 0.6, 0.64);

/// Pairs the joints that have roles, and those between them and the trunk.
std::vector<int> partners_by_role(const Skeleton& skeleton, const Rig& rig) {
    std::vector<int> partner(skeleton.joints.size(), kNoJoint);
    Rig swapped = rig;
    std::swap(swapped.sides[0], swapped.sides[1]);
    const std::vector<Role> roles = roles_of(rig);
    const std::vector<Role> opposite = roles_of(swapped);
    for (std::size_t r = 0; r < roles.size(); ++r) {
        for (std::size_t i = 0; i < std::min(roles[r].joints.size(), opposite[r].joints.size()); ++i) {
            for (int a = roles[r].joints[i], b = opposite[r].joints[i];
                 a != kNoJoint && b != kNoJoint && partner[a] == kNoJoint;
                 a = skeleton[a].parent, b = skeleton[b].parent)
                partner[a] = b;
        }
    }
    return partner;
}

}  // namespace

std::string sideless_name(const std::string& name) {
    return replace_all(with_short_sides(name), "l", "r");
}

std::vector<int> find_partners(const Skeleton& skeleton, const std::vector<Affine>& rest, const Rig& rig,
                               const Vec3& left) {
    const std::vector<int> by_role = partners_by_role(skeleton, rig);
    const auto offset = [&](int j) {
        return rest[j].position - (skeleton[j].parent == kNoJoint ? Vec3(0) : rest[skeleton[j].parent].position);
    };
    std::vector<std::string> names;
    std::vector<Siblings> children(skeleton.joints.size() + 1);  // By parent, after those that have none.
    for (int j = 0; j < skeleton.size(); ++j) {
        Siblings& siblings = children[skeleton[j].parent + 1];
        siblings.joints.push_back(j);
        siblings.by_sideless_name.emplace(sideless_name(names.emplace_back(with_short_sides(skeleton[j].name))), j);
        siblings.by_extent.emplace(glm::dot(offset(j), kSortingAxis), j);
    }
    std::vector<int> partner(skeleton.joints.size(), kNoJoint);
    for (int j = 0; j < skeleton.size(); ++j) {
        const int parent = skeleton[j].parent;
        if (partner[j] != kNoJoint || (parent != kNoJoint && partner[parent] == kNoJoint)) continue;
        const int other_parent = parent == kNoJoint ? kNoJoint : partner[parent];
        const Siblings& candidates = children[other_parent + 1];
        int best = kNoJoint;
        double best_cost = 1;  // Below this it is a match.
        const auto offer = [&](int other, double cost) {
            if (skeleton[other].parent != other_parent || partner[other] != kNoJoint ||
                (by_role[other] != kNoJoint && by_role[other] != j) || (by_role[j] != kNoJoint && by_role[j] != other))
                return;
            if (std::pair(cost, other) < std::pair(best_cost, best)) std::tie(best_cost, best) = std::pair(cost, other);
        };
        if (by_role[j] != kNoJoint) offer(by_role[j], -2);
        const auto [first, last] = candidates.by_sideless_name.equal_range(replace_all(names[j], "l", "r"));
        for (auto named = first; named != last; ++named) {
            if (names[named->second] != names[j]) offer(named->second, -1);
        }
        if (candidates.joints.size() == 1 && children[parent + 1].joints.size() == 1) offer(candidates.joints[0], 0);

        // By place, a match is a miss of under a tenth of the bone. Only those that can beat the best are measured.
        const Vec3 reflected = offset(j) - left * (2 * glm::dot(offset(j), left));
        const double tenth = std::max(0.1 * glm::length(reflected), 1e-9);
        const auto miss = [&](int other) { return glm::distance(reflected, offset(other)) / tenth; };
        offer(j, std::min(miss(j), 0.99));
        const double extent = glm::dot(reflected, kSortingAxis);
        for (auto near = candidates.by_extent.lower_bound(extent - best_cost * tenth);
             near != candidates.by_extent.end() && near->first <= extent + best_cost * tenth; ++near)
            offer(near->second, miss(near->second) + 0.01);
        if (best == kNoJoint) continue;
        partner[j] = best;
        partner[best] = j;
    }
    return partner;
}

}  // namespace rigbake
