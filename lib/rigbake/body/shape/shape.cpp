#include "rigbake/body/shape/shape.hpp"

#include <glm/common.hpp>

#include <map>

#include "rigbake/body/shape/shape_surface.hpp"
#include "rigbake/maths/simd/kernels.hpp"

namespace rigbake {
namespace {

/// How far a patch's points may fall short of its skin in any direction, for the standard height.
constexpr double kHullToleranceM = 0.0015;

/// A point at `position` of the reference pose, weighted as `like` is.
SkinPoint tied_like(const Character& character, SkinPoint like, const Vec3& position) {
    for (SkinPoint::Tie& tie : like.ties) {
        if (tie.weight > 0) tie.local = inverse(character.rest[tie.joint]) * position;
    }
    return like;
}

/// Shapes are fitted in these, so that they do not depend on which way the character faces.
Quat to_own_axes(const Character& character) {
    return yaw_rotation(-heading_of(character.forward));
}

constexpr int kMostDirections = 400;

/// Turns by the golden angle, which spread directions evenly round a sphere's axis.
const std::array<SinCos, kMostDirections>& golden_turns() {
    static const auto turns = [] {
        std::array<SinCos, kMostDirections> list;
        for (int i = 0; i < kMostDirections; ++i) list[i] = sin_cos(wrap_angle(i * (kPi * (3 - std::sqrt(5.0)))));
        return list;
    }();
    return turns;
}

/// The vertices that are furthest out in each of many directions, less those that add nothing to the ones before.
std::vector<int> outermost(const Character& character, const BodySurface& surface, const std::vector<int>& vertices,
                           const Vec3& centre, double radius, double tolerance) {
    // A sphere falls short between n directions by about 3 r / n.
    const int directions = std::clamp(static_cast<int>(3 * radius / tolerance), 24, kMostDirections);
    // The lists are filled up with the last vertex.
    const std::size_t size = (vertices.size() + kBlockFrames - 1) / kBlockFrames * kBlockFrames;
    std::vector<float> xs(size), ys(size), zs(size);
    const Mat3 to_own = glm::mat3_cast(to_own_axes(character));
    for (std::size_t k = 0; k < size; ++k) {
        const Vec3f offset = to_own * (surface.positions[vertices[std::min(k, vertices.size() - 1)]] - centre);
        std::tie(xs[k], ys[k], zs[k]) = std::tuple(offset.x, offset.y, offset.z);
    }
    const int last = static_cast<int>(vertices.size()) - 1;
    const auto& turns = golden_turns();
    std::vector<int> kept;
    std::vector<std::uint8_t> is_kept(vertices.size());
    for (int i = 0; i < directions && kept.size() < vertices.size(); ++i) {
        const double y = 1 - (2 * i + 1.0) / directions;
        const SinCos round = turns[i];
        const Vec3f direction(round.sin * std::sqrt(1 - y * y), y, round.cos * std::sqrt(1 - y * y));
        const auto out = [&](int k) { return xs[k] * direction.x + ys[k] * direction.y + zs[k] * direction.z; };
        const int best = std::min(kernels().furthest(xs, ys.data(), zs.data(), direction), last);
        const float enough = out(best) - static_cast<float>(tolerance);
        if (is_kept[best] != 0 || std::any_of(kept.rbegin(), kept.rend(), [&](int k) { return out(k) >= enough; }))
            continue;
        kept.push_back(best);
        is_kept[best] = 1;
    }
    for (int& k : kept) k = vertices[k];
    return kept;
}

Vec3 box_middle(const Character& character, const BodySurface& surface, const std::vector<int>& vertices) {
    Vec3 low(HUGE_VAL);
    Vec3 high(-HUGE_VAL);
    const Mat3 to_own = glm::mat3_cast(to_own_axes(character));
    for (const int v : vertices) {
        low = glm::min(low, to_own * surface.positions[v]);
        high = glm::max(high, to_own * surface.positions[v]);
    }
    return glm::transpose(to_own) * (low + high) / 2.0;
}

double radius_about(const BodySurface& surface, const std::vector<int>& vertices, const Vec3& centre) {
    double square = 0;
    for (const int v : vertices) {
        const Vec3 offset = surface.positions[v] - centre;
        square = std::max(square, glm::dot(offset, offset));
    }
    return std::sqrt(square);
}

/// Vertices with like weights move by nearly one affine map, so what is inside their hull at rest stays inside it.
std::vector<SkinPatch> fit_patches(const Character& character, const BodySurface& surface,
                                   const std::vector<int>& vertices, Part part, double scale) {
    constexpr double kBendAllowance = 1.15;
    const Vec3 along = part_axes(character, part)[1];
    const Vec3 middle = box_middle(character, surface, vertices);
    const bool small = part.kind == PartKind::hand;  // Its joints are too close together for weights to matter.
    std::map<std::array<int, 4>, std::vector<int>> groups;
    for (const int v : vertices) {
        const auto& ties = surface.points[v].ties;
        const int blending = small || ties[0].weight > 0.93F ? 0 : (ties[0].weight > 0.7F ? 1 : 2);
        const int half = glm::dot(surface.positions[v] - middle, along) > 0 ? 1 : 0;
        groups[{half, ties[0].joint, blending, blending > 0 ? ties[1].joint : kNoJoint}].push_back(v);
    }
    std::vector<SkinPatch> patches;
    for (const auto& [key, group] : groups) {
        const Vec3 centre = box_middle(character, surface, group);
        const double radius = radius_about(surface, group, centre);
        SkinPatch patch{tied_like(character, surface.points[group[0]], centre), radius * kBendAllowance, key[0], {}};
        for (const int v : outermost(character, surface, group, centre, radius, kHullToleranceM * scale))
            patch.points.push_back(surface.points[v]);
        patches.push_back(std::move(patch));
    }
    return patches;
}

/// Kept out of the ground, a hem would lift a body that crouches or kneels. It still keeps hands out.
std::vector<int> without_hem(const Character& character, const BodySurface& surface, std::vector<int> vertices,
                             Part part) {
    if (part.kind == PartKind::thigh || part.kind == PartKind::hips || part.kind == PartKind::trunk)
        std::erase_if(vertices, [&, hem = hem_height(character)](int v) { return surface.positions[v].y <= hem; });
    return vertices;
}

std::vector<int> joints_moving(const std::vector<SkinPatch>& patches) {
    std::vector<int> joints;
    const auto add = [&](const SkinPoint& point) {
        for (const SkinPoint::Tie& tie : point.ties) {
            if (tie.weight > 0 && std::ranges::find(joints, tie.joint) == joints.end()) joints.push_back(tie.joint);
        }
    };
    for (const SkinPatch& patch : patches) {
        add(patch.centre);
        std::for_each(patch.points.begin(), patch.points.end(), add);
    }
    std::ranges::sort(joints);
    return joints;
}

/// The joints of the trunk that carry a fair share of its skin, each at the mean height of that skin.
std::vector<std::pair<double, int>> trunk_carriers(const Character& character, const BodySurface& surface,
                                                   const std::vector<int>& vertices, const Affine& to_solid) {
    std::vector<int> joints{character.rig.hips};
    joints.insert(joints.end(), character.rig.spine.begin(), character.rig.spine.end());
    std::vector<int> owner(character.skeleton.size(), -1);
    for (int j = 0; j < character.skeleton.size(); ++j) {
        const auto own = std::find(joints.begin(), joints.end(), j);
        const int parent = character.skeleton[j].parent;
        owner[j] =
            own != joints.end() ? static_cast<int>(own - joints.begin()) : (parent == kNoJoint ? -1 : owner[parent]);
    }
    std::vector<Vec2> sums(joints.size(), Vec2(0));
    for (const int v : vertices) {
        for (const SkinPoint::Tie& tie : surface.points[v].ties) {
            if (tie.weight > 0 && owner[tie.joint] >= 0)
                sums[owner[tie.joint]] += Vec2((to_solid * surface.positions[v]).y, 1) * double{tie.weight};
        }
    }
    constexpr double kLeastShare = 0.02;
    constexpr double kLeastApart = 0.04;  // In legs.
    std::vector<std::pair<double, int>> carriers;
    for (std::size_t i = 0; i < joints.size(); ++i) {
        if (sums[i].y < kLeastShare * static_cast<double>(vertices.size())) continue;
        const double along = sums[i].x / sums[i].y;
        if (carriers.empty() || along > carriers.back().first + kLeastApart * character.leg_length)
            carriers.emplace_back(along, joints[i]);
    }
    return carriers;
}

/// The joints above and below a thigh or a shin, which fold its skin far; none for another part.
std::vector<int> neighbours_of(const Character& character, Part part) {
    if (part.kind != PartKind::thigh && part.kind != PartKind::shin) return {};
    const Side& side = character.rig.sides.at(part.side);
    if (!side.has_leg()) return {};
    return part.kind == PartKind::thigh ? std::vector{character.rig.hips, side.lower_leg}
                                        : std::vector{side.upper_leg, side.foot};
}

/// As `Solid::shares`, for a point of the part that goes from joint `own` to joint `below`.
float share_beside(const Skeleton& skeleton, const SkinPoint& point, int own, int below) {
    float share = 0;
    for (const SkinPoint::Tie& tie : point.ties) {
        const auto hangs_from = [&](int joint) {
            return tie.joint == joint || is_ancestor(skeleton, joint, tie.joint);
        };
        if (tie.weight > 0) share += hangs_from(below) ? tie.weight : (hangs_from(own) ? 0 : -tie.weight);
    }
    return share;
}

using Triangles = std::vector<std::array<int, 3>>;

/// By part, the triangles of its solid: those with two corners in it. The third may lie beyond the part's box. The
/// trunk's solid takes in the hips.
std::array<Triangles, kPartCount> divide_triangles(const BodySurface& surface) {
    const auto solid_of = [&](int v) {
        constexpr int kHips = index_of({PartKind::hips});
        constexpr int kTrunk = index_of({PartKind::trunk});
        return surface.parts[v] == kHips ? kTrunk : surface.parts[v];
    };
    std::array<Triangles, kPartCount> divided;
    for (const std::array<int, 3>& triangle : surface.triangles) {
        const int a = solid_of(triangle[0]);
        const int b = solid_of(triangle[1]);
        const int c = solid_of(triangle[2]);
        if (a == kPartCount || b == kPartCount || c == kPartCount) continue;
        if (a == b || a == c || b == c) divided[b == c ? b : a].push_back(triangle);
    }
    return divided;
}

Solid fit_solid(const Character& character, const BodySurface& surface, const std::vector<int>& vertices,
                Triangles triangles, Part part) {
    const Mat3 to_axes = glm::transpose(part_axes(character, part));
    std::vector<int> renumbered(surface.positions.size(), -1);
    const int joint = part_joints(character.rig, part)[0];
    const std::vector<int> neighbours = neighbours_of(character, part);
    std::vector<Vec3> points;
    std::vector<float> shares;
    points.reserve(2 * vertices.size());
    for (std::array<int, 3>& triangle : triangles) {
        for (int& v : triangle) {
            if (renumbered[v] < 0) {
                renumbered[v] = static_cast<int>(points.size());
                points.push_back(to_axes * surface.positions[v]);
                if (!neighbours.empty())
                    shares.push_back(share_beside(character.skeleton, surface.points[v], joint, neighbours[1]));
            }
            v = renumbered[v];
        }
    }
    Vec3 low(HUGE_VAL);
    Vec3 high(-HUGE_VAL);
    for (const int v : vertices) {
        low = glm::min(low, to_axes * surface.positions[v]);
        high = glm::max(high, to_axes * surface.positions[v]);
    }
    const Affine to_solid{to_axes, -(low + high) / 2.0};
    for (Vec3& point : points) point += to_solid.position;
    Solid solid;
    solid.half_size = glm::max((high - low) / 2.0, Vec3(1e-3 * character.leg_length));
    fit_radii(solid, points, triangles, shares);
    const auto carried_by = [&](int carrier, double along) {
        const Affine from_joint = to_solid * character.rest[carrier];
        return SolidCarrier{carrier, {from_joint.basis, from_joint.position}, inverse(from_joint), along};
    };
    std::vector<std::pair<double, int>> carriers;
    if (part.kind == PartKind::trunk) carriers = trunk_carriers(character, surface, vertices, to_solid);
    if (carriers.empty()) carriers.emplace_back(0, joint);
    for (const auto& [along, carrier] : carriers) solid.carriers.push_back(carried_by(carrier, along));
    for (std::size_t i = 0; i < neighbours.size() && !solid.shares.empty(); ++i)
        solid.neighbours.push_back(carried_by(neighbours[i], 0));
    return solid;
}

/// Each next one is the vertex furthest from all before it.
std::vector<SkinPoint> spread_probes(const Character& character, const BodySurface& surface,
                                     const std::vector<int>& vertices, int hand) {
    std::vector<double> squares(vertices.size(), HUGE_VAL);  // Of each one's distance from the nearest probe.
    std::vector<SkinPoint> probes;
    Vec3 last = box_middle(character, surface, vertices);
    while (probes.size() < std::min<std::size_t>(kProbes, vertices.size())) {
        double most = 0;
        for (std::size_t i = 0; i < vertices.size(); ++i) {
            const Vec3 offset = surface.positions[vertices[i]] - last;
            squares[i] = std::min(squares[i], glm::dot(offset, offset));
            most = std::max(most, squares[i]);
        }
        // Of vertices that are equally far but for rounding, the first.
        const double far_enough = most * (0.999 * 0.999);
        const auto found = std::ranges::find_if(squares, [&](double square) { return !(square < far_enough); });
        const int next = vertices[found - squares.begin()];
        // Its share of the forearm is given to the hand, so that the probes bend only with the fingers.
        SkinPoint probe = surface.points[next];
        for (SkinPoint::Tie& tie : probe.ties)
            tie.joint = is_ancestor(character.skeleton, hand, tie.joint) ? tie.joint : hand;
        probes.push_back(tied_like(character, probe, surface.positions[next]));
        last = surface.positions[next];
    }
    return probes;
}

/// Rings round a long part, which may have vertices only at its ends.
std::vector<SkinPoint> ring_probes(const Solid& solid) {
    constexpr int kRings = 4;
    constexpr int kRound = kProbes / kRings;
    const SolidCarrier& carrier = solid.carriers[0];
    std::vector<SkinPoint> probes;
    for (int i = 0; i < kRings * kRound; ++i) {
        const int ring = i / kRound;
        const SinCos round = sin_cos(2 * kPi * (i % kRound + 0.5 * ring) / kRound);
        const Vec3 toward = solid.half_size * Vec3(round.sin, 0.85 * (2.0 * ring / (kRings - 1) - 1), round.cos);
        probes.emplace_back().ties[0] = {carrier.joint, 1, carrier.from_solid * gap_to(solid, toward).surface};
    }
    return probes;
}

BodyShape fit_shape(const Character& character) {
    BodyShape shape;
    const Rig& rig = character.rig;
    if (!rig.has_legs() || rig.hips == kNoJoint) return shape;
    BodySurface surface = skin_surface(character);
    const auto has_skin = [&](Part part) {
        return std::count(surface.parts.begin(), surface.parts.end(), index_of(part)) > 3;
    };
    shape.from_skin = (has_skin({PartKind::trunk}) || has_skin({PartKind::hips})) && !surface.triangles.empty();
    if (!shape.from_skin) surface = guessed_surface(character);
    const bool measured = character.rest_is_neutral && character.height > character.leg_length;
    shape.scale = measured ? character.height / kStandardHeightM : character.scale();

    std::array<std::vector<int>, kPartCount + 1> members;
    for (int v = 0; v < std::ssize(surface.parts); ++v) members.at(surface.parts[v]).push_back(v);
    std::array<Triangles, kPartCount> triangles = divide_triangles(surface);
    for (const Part part : kBodyParts) {
        std::vector<int> vertices = members.at(index_of(part));
        PartShape& own = shape.parts.at(index_of(part));
        const int joint = part_joints(rig, part)[0];
        if (joint == kNoJoint) continue;
        if (const std::vector<int> firm = without_hem(character, surface, vertices, part); !firm.empty())
            own.patches = fit_patches(character, surface, firm, part, shape.scale);
        own.skin_joints = joints_moving(own.patches);
        if (part.kind == PartKind::trunk) {
            const std::vector<int>& hips = members[index_of({PartKind::hips})];
            vertices.insert(vertices.end(), hips.begin(), hips.end());
        }
        if (vertices.empty()) continue;
        // Skin that bends, or follows other joints in part, can stray from a ball round its rest pose.
        constexpr double kStray = 1.25;
        const Vec3 centre = box_middle(character, surface, vertices);
        own.joint = joint;
        own.centre = inverse(character.rest[joint]) * centre;
        own.radius = kStray * radius_about(surface, vertices, centre);
        if (part.kind != PartKind::hips && part.kind != PartKind::foot)
            own.solid = fit_solid(character, surface, vertices, std::move(triangles.at(index_of(part))), part);
        if (part.kind == PartKind::hand) own.probes = spread_probes(character, surface, vertices, joint);
        if (part.kind == PartKind::forearm || part.kind == PartKind::shin) own.probes = ring_probes(own.solid);
    }
    return shape;
}

}  // namespace

std::string part_name(Part part) {
    constexpr std::array kNames{"foot", "shin",      "thigh",   "hips", "trunk",
                                "head", "upper_arm", "forearm", "hand", "tail"};
    const std::string name = kNames.at(static_cast<std::size_t>(part.kind));
    return part.side == kNoSide ? name : std::string(kSideNames.at(part.side)) + "_" + name;
}

std::vector<SkinPoint> surface_points(const PartShape& part) {
    std::vector<SkinPoint> points = part.probes;
    for (const SkinPatch& patch : part.patches) points.insert(points.end(), patch.points.begin(), patch.points.end());
    return points;
}

const BodyShape& shape_of(const Character& character) {
    return character.body_shape.get([&] { return fit_shape(character); });
}

}  // namespace rigbake
