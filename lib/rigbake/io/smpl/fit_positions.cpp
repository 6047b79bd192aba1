// Rotations from positions. Where three bones meet they give a joint's whole rotation. A limb's bones turn in the plane
// of its bend, and any other bone takes the smallest turn from where its parent would have it.

#include <array>

#include "rigbake/io/smpl/body.hpp"

namespace rigbake::smpl {
namespace {

/// +Y along `along`, and +X as near to `across` as it can be.
Quat frame_of(const Vec3& along, const Vec3& across) {
    const Vec3 y = unit_or(along, kUp);
    const Vec3 x = unit_or(reject(across, y), any_perpendicular(y));
    return glm::quat_cast(Mat3(x, y, glm::cross(x, y)));
}

/// The axis that a thigh's or an upper arm's next joint bends about, in the zero pose; zero for any other joint.
Vec3 hinge_of(const std::string& name) {
    if (name.ends_with("_hip")) return kLeft;
    if (name.ends_with("_shoulder")) return name.starts_with("left") ? -kUp : kUp;
    return Vec3(0);
}

struct Fitter {
    const Skeleton& body;
    std::vector<std::vector<int>> children;
    std::vector<Vec3> hinges;

    [[nodiscard]] Vec3 offset(int joint) const { return body[joint].rest.translation; }

    /// A joint's rotation in the world, given its parent's and one frame's positions.
    [[nodiscard]] Quat fit(int joint, const Quat& parent, const Vec3* at) const {
        // A straighter limb does not show its plane.
        constexpr double kLeastBend = 8 * kDegree;
        constexpr double kClearBend = 30 * kDegree;
        const std::vector<int>& next = children[joint];
        if (next.empty()) return parent;
        if (next.size() == 3) {
            // The pelvis has its left and right before the spine, and the chest has them after the neck.
            const auto [up, left, right] =
                joint == 0 ? std::array{next[2], next[0], next[1]} : std::array{next[0], next[1], next[2]};
            const Vec3 base = joint == 0 ? (at[left] + at[right]) / 2.0 : at[joint];
            const Vec3 own_base = joint == 0 ? (offset(left) + offset(right)) / 2.0 : Vec3(0);
            return frame_of(at[up] - base, at[left] - at[right]) *
                   glm::conjugate(frame_of(offset(up) - own_base, kLeft));
        }
        const Vec3 bone = at[next[0]] - at[joint];
        const Quat swung = shortest_arc(parent * offset(next[0]), bone) * parent;
        if (hinges[joint] == Vec3(0)) return swung;
        const Vec3 lower = at[children[next[0]][0]] - at[next[0]];
        const Vec3 usual = swung * hinges[joint];
        const Vec3 shown = unit_or(glm::cross(bone, lower), usual);
        const Vec3 axis = unit_or(bone, kUp);
        const double twist = arc_tangent(glm::dot(glm::cross(usual, shown), axis), glm::dot(usual, shown));
        const double bend = angle_between(bone, lower);
        // A limb that seems to be twisted right round is only bent a little backwards.
        const double backwards =
            smooth_step(std::abs(twist) / (kPi / 2) - 1) * (1 - smooth_step(bend / kClearBend - 1));
        return rotation_about(axis,
                              twist * smooth_step((bend - kLeastBend) / (kClearBend - kLeastBend)) * (1 - backwards)) *
               swung;
    }
};

}  // namespace

void fit_positions(const std::vector<Vec3>& positions, Skeleton& skeleton, Clip& clip) {
    const int count = skeleton.size();
    Fitter fitter{skeleton, {}, {}};
    for (int j = 0; j < count; ++j) {
        fitter.children.push_back(children_of(skeleton, j));
        fitter.hinges.push_back(hinge_of(skeleton[j].name));
    }
    std::vector<Quat> world(count);
    std::vector<Vec3> offsets(count, Vec3(0));
    std::vector<double> lengths(count, 0);
    for (int f = 0; f < clip.frames; ++f) {
        const Vec3* at = &positions[static_cast<std::size_t>(f) * count];
        clip.tracks[0].translation.values.emplace_back(at[0]);
        for (int j = 0; j < count; ++j) {
            const int parent = skeleton[j].parent;
            const Quat above = parent == kNoJoint ? kNoRotation : world[parent];
            world[j] = glm::normalize(fitter.fit(j, above, at));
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
