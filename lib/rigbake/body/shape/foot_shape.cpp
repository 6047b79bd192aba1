#include "rigbake/body/shape/foot_shape.hpp"

#include <set>

#include "rigbake/body/skin_weights.hpp"

namespace rigbake {
namespace {

/// The vertices that mostly follow the foot, in its sole axes.
std::vector<SolePoint> foot_vertices(const Skeleton& skeleton, const std::vector<Affine>& rest, const Model& model,
                                     const Side& side, const Quat& to_sole, const Vec3& ball) {
    const auto is_under = [&](int top, int joint) { return top == joint || is_ancestor(skeleton, top, joint); };
    std::vector<SolePoint> points;
    for (const Mesh& mesh : model.meshes) {
        const bool rigid_on_toes = mesh.bones.empty() && mesh.joint != kNoJoint && is_under(side.toes, mesh.joint);
        const bool rigid_on_foot = mesh.bones.empty() && mesh.joint != kNoJoint && is_under(side.foot, mesh.joint);
        if (mesh.bones.empty() && !rigid_on_foot) continue;
        std::vector<Vec2> shares;  // Per bone: whether it is the foot's, and whether it is the toes'.
        for (const SkinBone& bone : mesh.bones) {
            const bool toes = is_under(side.toes, bone.joint);
            shares.emplace_back(toes || is_under(side.foot, bone.joint) ? 1 : 0, toes ? 1 : 0);
        }
        for (std::size_t v = 0; v < mesh.positions.size(); ++v) {
            Vec2 weights(rigid_on_foot ? 1 : 0, rigid_on_toes ? 1 : 0);
            for (std::size_t i = 0; !rigid_on_foot && i < mesh.influences[v].size(); ++i)
                weights += shares[mesh.influences[v][i].bone] * double{mesh.influences[v][i].weight};
            if (weights.x < 0.5) continue;
            const Vec3 point = to_sole * (posed_vertex(mesh, v, rest) - rest[side.foot].position);
            if (std::isfinite(glm::length(point))) points.push_back({point, point - ball, weights.y});
        }
    }
    return points;
}

/// For a leg whose foot joint has no skin, such as a peg: the end of the shin's.
std::vector<SolePoint> stump_vertices(const Skeleton& skeleton, const std::vector<Affine>& rest, const Model& model,
                                      const Side& side, const Quat& to_sole, const Vec3& ball) {
    constexpr double kEndShare = 0.1;  // Of the shin.
    if (side.lower_leg == kNoJoint) return {};
    const std::vector<Vec3> shin = skin_under(skeleton, model, rest, side.lower_leg);
    const Vec3 ankle = rest[side.foot].position;
    const double end = kEndShare * glm::distance(rest[side.lower_leg].position, ankle);
    double lowest = ankle.y + end;
    for (const Vec3& point : shin) lowest = std::min(lowest, point.y);
    std::vector<SolePoint> points;
    for (const Vec3& point : shin) {
        const Vec3 own = to_sole * (point - ankle);
        if (point.y < lowest + end) points.push_back({own, own - ball, 0});
    }
    return points;
}

/// A mesh repeats a vertex for each of its normals and UVs. The first of each is kept, in their order.
void drop_repeats(std::vector<SolePoint>& points) {
    std::set<std::array<double, 4>> seen;
    std::vector<SolePoint> distinct;
    for (const SolePoint& p : points) {
        if (seen.insert({p.from_ankle.x, p.from_ankle.y, p.from_ankle.z, p.toes_weight}).second) distinct.push_back(p);
    }
    points = std::move(distinct);
}

/// The point that is lowest when `up`, in sole axes, is up and the toes are bent up by `bend`.
std::size_t lowest_point(const std::vector<SolePoint>& points, const Vec3& ball, const Vec3& up, double bend) {
    const Vec3 toes_up = rotation_about(kLeft, bend) * up;
    const double ball_height = glm::dot(ball, up);
    std::size_t lowest = 0;
    double least = 1e30;
    for (std::size_t i = 0; i < points.size(); ++i) {
        const SolePoint& p = points[i];
        const double height =
            blend(glm::dot(p.from_ankle, up), ball_height + glm::dot(p.from_ball, toes_up), p.toes_weight);
        if (height < least) lowest = i;
        least = std::min(least, height);
    }
    return lowest;
}

/// The world's up in the axes of a foot with its toes raised by `pitch_deg` and rolled by `roll_deg`.
Vec3 up_when_turned(double pitch_deg, double roll_deg) {
    return rotation_about(kLeft, pitch_deg * kDegree) * rotation_about(kForward, roll_deg * kDegree) * kUp;
}

}  // namespace

Quat sole_axes(const Vec3& direction, const Vec3& up) {
    const Vec3 forward = unit_or(reject(direction, up), any_perpendicular(up));
    return glm::quat_cast(Mat3(glm::cross(up, forward), up, forward));
}

std::optional<FootShape> foot_from_mesh(const Skeleton& skeleton, const std::vector<Affine>& rest, const Model& model,
                                        const Side& side, const Vec3& forward) {
    FootShape shape;
    shape.has_toes = side.toes != kNoJoint;
    shape.skinned = true;
    const Vec3 to_toes = shape.has_toes ? rest[side.toes].position - rest[side.foot].position : Vec3(0);
    const Quat axes = sole_axes(glm::length(flattened(to_toes)) > 0.2 * glm::length(to_toes) ? to_toes : forward, kUp);
    shape.foot_to_sole = glm::conjugate(orientation(rest[side.foot].basis)) * axes;
    shape.toes_to_sole = glm::conjugate(orientation(rest[shape.has_toes ? side.toes : side.foot].basis)) * axes;
    shape.ball = glm::conjugate(axes) * to_toes;
    std::vector<SolePoint> points = foot_vertices(skeleton, rest, model, side, glm::conjugate(axes), shape.ball);
    if (points.size() < 4) points = stump_vertices(skeleton, rest, model, side, glm::conjugate(axes), shape.ball);
    if (points.empty()) return std::nullopt;
    drop_repeats(points);

    // The pivots are where the foot first touches when tipped back, and last when tipped forward.
    const auto on_centre_line = [&](double pitch_deg) {
        return points[lowest_point(points, shape.ball, up_when_turned(pitch_deg, 0), 0)].from_ankle * Vec3(0, 1, 1);
    };
    shape.heel = on_centre_line(12);
    const Vec3 tip = on_centre_line(-20);
    if (!shape.has_toes) {
        shape.ball = blend(shape.heel, tip, 0.72);
        for (SolePoint& point : points) point.from_ball = point.from_ankle - shape.ball;
    }
    shape.tip = tip - shape.ball;

    std::set<std::size_t> kept;
    for (int pitch = -120; pitch <= 90; pitch += std::abs(pitch) <= 30 ? 5 : 15) {
        for (const double roll : {-70, -30, -8, 0, 8, 30, 70}) {
            // The toes are in line with the foot, on the ground, or lifted off it.
            const double grounded = std::clamp(-pitch, 0, 70) * kDegree;
            const Vec3 up = up_when_turned(pitch, roll);
            kept.insert(lowest_point(points, shape.ball, up, 0));
            if (grounded > 0) kept.insert(lowest_point(points, shape.ball, up, grounded));
            kept.insert(lowest_point(points, shape.ball, up, grounded + 30 * kDegree));
        }
    }
    for (const std::size_t index : kept) shape.sole.push_back(points[index]);
    return shape;
}

void set_plain_sole(FootShape& shape) {
    const Vec3 under_ball(0, shape.tip.y, 0);
    shape.sole = {{shape.heel, shape.heel - shape.ball, 0},
                  {shape.ball + under_ball, under_ball, 1},
                  {shape.ball + shape.tip, shape.tip, 1}};
    // A paw that stands upright on its toes may knuckle over, and then rests on its ankle.
    if (-shape.ball.y > shape.ball.z) shape.sole.push_back({Vec3(0), -shape.ball, 0});
}

}  // namespace rigbake
