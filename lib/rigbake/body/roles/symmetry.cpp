#include "rigbake/body/roles/symmetry.hpp"

#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

/// Whether the names differ only in "left" and "right", or in "l" and "r".
bool are_opposite_names(const std::string& first, const std::string& second) {
    const auto shortened = [](const std::string& name) {
        return replace_all(replace_all(lower_case(name), "left", "l"), "right", "r");
    };
    const std::string a = shortened(first);
    const std::string b = shortened(second);
    return a != b && std::equal(a.begin(), a.end(), b.begin(), b.end(), [](char x, char y) {
               return x == y || (x == 'l' && y == 'r') || (x == 'r' && y == 'l');
           });
}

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

std::vector<int> find_partners(const Skeleton& skeleton, const std::vector<Affine>& rest, const Rig& rig,
                               const Vec3& left) {
    const std::vector<int> by_role = partners_by_role(skeleton, rig);
    const auto offset = [&](int j) {
        return rest[j].position - (skeleton[j].parent == kNoJoint ? Vec3(0) : rest[skeleton[j].parent].position);
    };
    std::vector<int> partner(skeleton.joints.size(), kNoJoint);
    for (int j = 0; j < skeleton.size(); ++j) {
        const int parent = skeleton[j].parent;
        if (partner[j] != kNoJoint || (parent != kNoJoint && partner[parent] == kNoJoint)) continue;
        const Vec3 reflected = offset(j) - left * (2 * glm::dot(offset(j), left));
        const std::vector<int> candidates = children_of(skeleton, parent == kNoJoint ? kNoJoint : partner[parent]);
        int best = kNoJoint;
        double best_cost = 1;
        for (const int other : candidates) {
            if (partner[other] != kNoJoint || (by_role[other] != kNoJoint && by_role[other] != j) ||
                (by_role[j] != kNoJoint && by_role[j] != other))
                continue;
            // Below 1 it is a match: a miss of under a tenth of the bone.
            double cost = glm::distance(reflected, offset(other)) / std::max(0.1 * glm::length(reflected), 1e-9) + 0.01;
            if (other == j) cost = std::min(cost - 0.01, 0.99);
            if (candidates.size() == 1 && children_of(skeleton, parent).size() == 1) cost = 0;
            if (are_opposite_names(skeleton[j].name, skeleton[other].name)) cost = -1;
            if (by_role[j] == other) cost = -2;
            if (cost < best_cost) best = other;
            best_cost = std::min(best_cost, cost);
        }
        if (best == kNoJoint) continue;
        partner[j] = best;
        partner[best] = j;
    }
    return partner;
}

}  // namespace rigbake
