#include "rigbake/body/mean_pose.hpp"

namespace rigbake {

std::vector<Affine> mean_pose(const Skeleton& skeleton, const Clip& clip) {
    const int step = clip.frames / 200 + 1;
    std::vector<Affine> world;
    std::vector<bool> turns;  // Whether the joint or one above it does.
    for (int j = 0; j < skeleton.size(); ++j) {
        const int parent = skeleton[j].parent;
        const Affine above = parent == kNoJoint ? Affine() : world[parent];
        const bool leads = parent == kNoJoint || !turns[parent];
        const Vec3 up = glm::conjugate(orientation(above.basis)) * kUp;
        const Transform middle = local_at(skeleton, clip, j, clip.frames / 2);
        Transform mean{Vec3(0), Quat(0, 0, 0, 0), middle.scale};
        double count = 0;
        for (int frame = 0; frame < clip.frames; frame += step, ++count) {
            Transform local = local_at(skeleton, clip, j, frame);
            if (leads) {
                const Quat change = local.rotation * glm::conjugate(middle.rotation);
                const double yaw = 2 * arc_tangent(glm::dot(Vec3(change.x, change.y, change.z), up), change.w);
                local.rotation = rotation_about(up, -yaw) * local.rotation;
            }
            mean.rotation += glm::dot(local.rotation, middle.rotation) < 0 ? -local.rotation : local.rotation;
            mean.translation += local.translation;
        }
        mean.rotation = glm::normalize(mean.rotation);
        mean.translation /= count;
        if (leads && clip.tracks[j].translation.values.size() > 1)
            mean.translation = up * glm::dot(mean.translation, up);
        world.push_back(above * to_affine(mean));
        turns.push_back(!leads || clip.tracks[j].rotation.values.size() > 1);
    }
    return world;
}

}  // namespace rigbake
