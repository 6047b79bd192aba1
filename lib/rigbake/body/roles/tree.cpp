#include "rigbake/body/roles/tree.hpp"

namespace rigbake {

Tree make_tree(const Skeleton& skeleton, const std::vector<Affine>& rest) {
    Tree tree{skeleton, rest, std::vector<std::vector<int>>(rest.size()), std::vector<double>(rest.size())};
    const bool any_bone =
        std::any_of(skeleton.joints.begin(), skeleton.joints.end(), [](const Joint& j) { return j.is_bone; });
    for (int j = skeleton.size(); j-- > 0;) {
        std::vector<int>& children = tree.children[j];
        std::stable_sort(children.begin(), children.end(),
                         [&](int a, int b) { return tree.branch(a) > tree.branch(b); });
        if (!children.empty()) tree.below[j] = tree.branch(children[0]);
        const bool counts = skeleton[j].is_bone || !children.empty() || !any_bone;
        if (counts && skeleton[j].parent != kNoJoint) tree.children[skeleton[j].parent].push_back(j);
    }
    return tree;
}

}  // namespace rigbake
