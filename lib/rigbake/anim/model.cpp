#include "rigbake/anim/model.hpp"

#include <utility>

namespace rigbake {
namespace {

int nearest_bone(const std::vector<Vec3>& bone_positions, const Vec3& point) {
    const auto nearer = [&](const Vec3& a, const Vec3& b) { return glm::distance(a, point) < glm::distance(b, point); };
    return static_cast<int>(std::min_element(bone_positions.begin(), bone_positions.end(), nearer) -
                            bone_positions.begin());
}

}  // namespace

int normalise_influences(Mesh& mesh) {
    if (mesh.bones.empty()) {
        mesh.influences.clear();
        return 0;
    }
    std::vector<Vec3> bone_positions;
    for (const SkinBone& bone : mesh.bones) bone_positions.push_back(inverse(bone.inverse_bind).position);
    mesh.influences.resize(mesh.positions.size());
    int unweighted = 0;
    for (std::size_t v = 0; v < mesh.positions.size(); ++v) {
        std::vector<Influence>& list = mesh.influences[v];
        std::erase_if(list, [](const Influence& i) { return !(i.weight > 0 && std::isfinite(i.weight)); });
        for (auto a = list.begin(); a != list.end(); ++a) {
            const auto first = std::find_if(list.begin(), a, [&](const Influence& b) { return b.bone == a->bone; });
            if (first != a) first->weight += std::exchange(a->weight, 0.0F);
        }
        std::erase_if(list, [](const Influence& i) { return i.weight == 0; });
        if (list.empty()) {
            list.push_back({nearest_bone(bone_positions, mesh.positions[v]), 1});
            ++unweighted;
        }
        std::sort(list.begin(), list.end(), [](const Influence& a, const Influence& b) {
            return a.weight != b.weight ? a.weight > b.weight : a.bone < b.bone;
        });
        double sum = 0;
        for (const Influence& i : list) sum += i.weight;
        for (Influence& i : list) i.weight = static_cast<float>(i.weight / sum);
    }
    // A mesh with no weights at all is a prop, and stays in one piece.
    if (unweighted > 0 && unweighted == std::ssize(mesh.positions)) {
        std::vector<int> votes(mesh.bones.size());
        for (const std::vector<Influence>& list : mesh.influences) ++votes[list[0].bone];
        mesh.influences.assign(mesh.positions.size(),
                               {{static_cast<int>(std::ranges::max_element(votes) - votes.begin()), 1}});
    }
    return unweighted;
}

Vec3 posed_vertex(const Mesh& mesh, std::size_t vertex, const std::vector<Affine>& world) {
    const Vec3 point = mesh.positions[vertex];
    if (mesh.bones.empty()) return world[mesh.joint] * point;
    Vec3 sum(0);
    for (const Influence& influence : mesh.influences[vertex]) {
        const SkinBone& bone = mesh.bones[influence.bone];
        sum += (world[bone.joint] * (bone.inverse_bind * point)) * static_cast<double>(influence.weight);
    }
    return sum;
}

int add_image(Model& model, Image image) {
    for (int i = 0; i < std::ssize(model.images); ++i) {
        if (model.images[i].bytes == image.bytes) return i;
    }
    model.images.push_back(std::move(image));
    return static_cast<int>(model.images.size()) - 1;
}

}  // namespace rigbake
