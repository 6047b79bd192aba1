#include "rigbake/body/fit_turns.hpp"
#include "rigbake/body/roles/detect.hpp"
#include "rigbake/io/smpl/body.hpp"

namespace rigbake::smpl {

void fit_positions(const std::vector<Vec3>& positions, Skeleton& skeleton, Clip& clip) {
    const int count = skeleton.size();
    const std::vector<Affine> rest = rest_world(skeleton);
    Notes ignored;
    const TurnFit fit = make_turn_fit(skeleton, rest, detect_rig({skeleton, rest, {}, {}, {}}, {}, ignored), kForward);
    std::vector<Vec3> offsets(count, Vec3(0));
    std::vector<double> lengths(count, 0);
    for (int f = 0; f < clip.frames; ++f) {
        const std::span<const Vec3> at(&positions[static_cast<std::size_t>(f) * count], rest.size());
        const std::vector<Quat> world = fit_turns(fit, at);
        clip.tracks[0].translation.values.emplace_back(at[0]);
        for (int j = 0; j < count; ++j) {
            const int parent = skeleton[j].parent;
            const Quat above = parent == kNoJoint ? kNoRotation : world[parent];
            clip.tracks[j].rotation.values.emplace_back(glm::conjugate(above) * world[j]);
            if (parent == kNoJoint) continue;
            offsets[j] += glm::conjugate(above) * (at[j] - at[parent]);
            lengths[j] += glm::distance(at[j], at[parent]) / clip.frames;
        }
    }
    const auto lowest = [&] {
        double height = 1e30;
        for (const Affine& joint : rest_world(skeleton)) height = std::min(height, joint.position.y);
        return height;
    };
    const double toes = lowest();
    for (int j = 1; j < count; ++j) skeleton.joints[j].rest.translation = unit_or(offsets[j], kUp) * lengths[j];
    skeleton.joints[0].rest.translation.y += toes - lowest();
}

}  // namespace rigbake::smpl
