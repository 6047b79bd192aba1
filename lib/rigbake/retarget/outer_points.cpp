#include "rigbake/retarget/outer_points.hpp"

namespace rigbake {

std::vector<OuterPoint> outer_points(const Character& character, const std::function<bool(int)>& counts) {
    constexpr int kDirections = 27;
    std::map<int, std::vector<Vec3>> extremes;
    for (const Mesh& mesh : character.skin->meshes) {
        for (std::size_t v = 0; v < mesh.positions.size(); ++v) {
            const int joint = mesh.bones.empty() ? mesh.joint : mesh.bones[mesh.influences[v][0].bone].joint;
            if (!counts(joint)) continue;
            const Vec3 point = posed_vertex(mesh, v, character.rest);
            std::vector<Vec3>& kept = extremes.try_emplace(joint, kDirections, point).first->second;
            for (int d = 0; d < kDirections; ++d) {
                const glm::ivec3 direction(d % 3 - 1, d / 3 % 3 - 1, d / 9 - 1);
                if (glm::dot(point - kept[d], Vec3(direction)) > 0) kept[d] = point;
            }
        }
    }
    std::vector<OuterPoint> result;
    for (const auto& [joint, points] : extremes) {
        for (auto point = points.begin(); point != points.end(); ++point) {
            if (std::find(points.begin(), point, *point) == point)
                result.push_back({joint, inverse(character.rest[joint]) * *point});
        }
    }
    return result;
}

}  // namespace rigbake
