#include "rigbake/body/roles/facing.hpp"

#include "rigbake/body/clip_samples.hpp"
#include "rigbake/body/rest_pose.hpp"
#include "rigbake/body/skin_weights.hpp"

namespace rigbake {
namespace {

/// One sign of which way a body faces: something that lies ahead of something else.
struct Cue {
    double weight = 0;  ///< The most that it counts for.
    double clear = 0;   ///< The lead, in leg lengths, from which it counts nearly in full.

    [[nodiscard]] double of(double lead) const { return weight * std::tanh(2 * lead / clear); }
};

constexpr Cue kToesCue{2, 0.1};
constexpr Cue kFootSkinCue{2, 0.05};
constexpr Cue kFaceCue{2, 0.05};
constexpr Cue kHeadSkinCue{1.2, 0.1};  // A face has more vertices than the back of a head.
constexpr Cue kLeanCue{1.5, 0.6};
// Knees may be built to bend backwards, and a rigger may put one anywhere in a straight leg.
constexpr Cue kRestKneeCue{0.8, 0.04};
constexpr Cue kRestElbowCue{0.4, 0.04};
constexpr Cue kMovingKneeCue{1.8, 0.06};
constexpr Cue kMovingElbowCue{1.8, 0.06};

/// Measures leads in one pose. `At` gives a joint's place in the world.
template <class At>
struct Leads {
    const Rig& rig;
    At at;
    double hand = 1;  ///< -1 in a mirrored space.

    [[nodiscard]] Vec3 middle(int Side::*joint) const {
        return (at(rig.sides[0].*joint) + at(rig.sides[1].*joint)) / 2.0;
    }
    /// At right angles to `up`, and one over a leg long.
    [[nodiscard]] Vec3 ahead(const Vec3& up) const {
        const Side& left = rig.sides[0];
        const double leg =
            glm::distance(at(left.upper_leg), at(left.lower_leg)) + glm::distance(at(left.lower_leg), at(left.foot));
        return unit_or(glm::cross(at(left.upper_leg) - at(rig.sides[1].upper_leg), up), Vec3(0)) * hand /
               std::max(leg, 1e-12);
    }
    [[nodiscard]] Vec3 ahead_of_leg(const Side& side) const { return ahead(at(side.upper_leg) - at(side.foot)); }
    [[nodiscard]] double knees() const {
        double sum = 0;
        for (const Side& side : rig.sides) sum += glm::dot(at(side.lower_leg) - at(side.foot), ahead_of_leg(side));
        return sum / 2;
    }
    [[nodiscard]] double toes() const {
        double sum = 0;
        for (const Side& side : rig.sides)
            sum += side.toes == kNoJoint ? 0 : glm::dot(at(side.toes) - at(side.foot), ahead_of_leg(side));
        return sum / 2;
    }
    /// Of the line from shoulder to hand, over the elbow.
    [[nodiscard]] double elbows() const {
        if (!rig.sides[0].has_arm() || !rig.sides[1].has_arm()) return 0;
        const Vec3 bent = (middle(&Side::upper_arm) + middle(&Side::hand)) / 2.0 - middle(&Side::lower_arm);
        return glm::dot(bent, ahead(middle(&Side::upper_arm) - middle(&Side::upper_leg)));
    }
};

template <class At>
Leads<At> leads_of(const Rig& rig, At at, double hand = 1) {
    return {rig, at, hand};
}

/// The nodes may hold a leap, in which the toes trail.
std::vector<Affine> modelled_pose(const RigEvidence& evidence, const Rig& rig) {
    if (is_neutral(evidence.rest, rig)) return evidence.rest;
    return bind_pose(evidence.skeleton, evidence.skins).value_or(evidence.rest);
}

auto leads_in(const RigEvidence& evidence, const Rig& rig, const std::vector<Affine>& pose) {
    const int thigh = rig.sides[0].upper_leg;
    return leads_of(
        rig, [&pose](int joint) { return pose[joint].position; },
        std::copysign(1.0, glm::determinant(pose[thigh].basis) * glm::determinant(evidence.rest[thigh].basis)));
}

/// The box round a connected piece of a mesh.
struct Piece {
    Vec3 low{1e30};
    Vec3 high{-1e30};

    [[nodiscard]] Vec3 centre() const { return (low + high) / 2.0; }
    [[nodiscard]] double size() const { return glm::distance(low, high); }
};

/// The connected pieces of the skin that goes with the head, with their boxes along `axes`.
std::vector<Piece> head_pieces(const RigEvidence& evidence, const std::vector<Affine>& pose, int head,
                               const Mat3& axes) {
    constexpr double kLeastWeight = 0.25;  // A head that was bound automatically shares its skin with the chest.
    const std::vector<char> under = branch_of(evidence.skeleton, head);
    std::map<std::array<float, 3>, std::size_t> welded;
    std::vector<Vec3> points;
    std::vector<std::size_t> links;
    const auto root = [&](std::size_t i) {
        while (links[i] != i) i = links[i] = links[links[i]];
        return i;
    };
    for (const Mesh& mesh : evidence.skins.meshes) {
        const auto is_on_head = [&](std::uint32_t v) {
            if (mesh.bones.empty()) return mesh.joint != kNoJoint && under[mesh.joint] != 0;
            return std::ranges::any_of(mesh.influences[v], [&](const Influence& influence) {
                return influence.weight >= kLeastWeight && under[mesh.bones[influence.bone].joint] != 0;
            });
        };
        const auto piece_of = [&](std::uint32_t v) {
            const Vec3f& at = mesh.positions[v];
            const auto [entry, is_new] = welded.try_emplace({at.x, at.y, at.z}, links.size());
            if (is_new) {
                links.push_back(links.size());
                points.push_back(posed_vertex(mesh, v, pose) * axes);
            }
            return root(entry->second);
        };
        welded.clear();
        for (std::size_t c = 0; c + 2 < mesh.corners.size(); c += 3) {
            const std::array triangle{mesh.corners[c], mesh.corners[c + 1], mesh.corners[c + 2]};
            if (!std::ranges::all_of(triangle, is_on_head)) continue;
            const std::size_t first = piece_of(triangle[0]);
            for (const std::uint32_t v : triangle) {
                const std::size_t other = piece_of(v);
                links[other] = first;
            }
        }
    }
    std::vector<Piece> pieces(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
        Piece& piece = pieces[root(i)];
        piece = {glm::min(piece.low, points[i]), glm::max(piece.high, points[i])};
    }
    std::erase_if(pieces, [](const Piece& piece) { return piece.low.x > piece.high.x; });
    return pieces;
}

}  // namespace

double weigh_face_parts(const RigEvidence& evidence, const Rig& rig) {
    constexpr Cue kPartsCue{1.5, 0.6};  // Its lead is a share of half the head's depth.
    // These are shares of the size of the head's largest piece.
    constexpr double kSmall = 0.25;
    constexpr double kOffCentre = 0.02;
    constexpr double kMirrored = 0.05;
    constexpr std::size_t kMostParts = 400;  // Pairs of them are tried.
    if (rig.head == kNoJoint) return 0;
    const std::vector<Affine> pose = modelled_pose(evidence, rig);
    const auto rest = leads_in(evidence, rig, pose);
    const Vec3 up = unit_or(rest.middle(&Side::upper_leg) - rest.middle(&Side::foot), kUp);
    const Vec3 ahead = unit_or(rest.ahead(up), Vec3(0));
    std::vector<Piece> parts = head_pieces(evidence, pose, rig.head, Mat3(glm::cross(up, ahead), up, ahead));
    Piece head;
    double largest = 0;
    for (const Piece& part : parts) {
        head = {glm::min(head.low, part.low), glm::max(head.high, part.high)};
        largest = std::max(largest, part.size());
    }
    std::erase_if(parts, [&](const Piece& part) {
        return part.size() >= kSmall * largest || std::abs(part.centre().x - head.centre().x) < kOffCentre * largest;
    });
    parts.resize(std::min(parts.size(), kMostParts));
    std::vector<double> leads;
    for (const Piece& part : parts) {
        const Vec3 at = part.centre();
        const Vec3 mirrored(2 * head.centre().x - at.x, at.y, at.z);
        const auto is_twin = [&](const Piece& other) {
            return glm::distance(other.centre(), mirrored) < kMirrored * largest;
        };
        if (std::ranges::any_of(parts, is_twin)) leads.push_back(at.z - head.centre().z);
    }
    const double depth = head.high.z - head.low.z;
    return leads.size() < 2 || depth <= 0 ? 0 : kPartsCue.of(2 * percentile(std::move(leads), 0.5) / depth);
}

double weigh_facing(const RigEvidence& evidence, const Rig& rig) {
    constexpr int kSamples = 32;
    const Skeleton& skeleton = evidence.skeleton;
    const std::vector<Affine> pose = modelled_pose(evidence, rig);
    const auto rest = leads_in(evidence, rig, pose);
    double sum = kToesCue.of(rest.toes()) + kRestKneeCue.of(rest.knees()) + kRestElbowCue.of(rest.elbows());

    for (const Side& side : rig.sides) {
        const Vec3 ahead = rest.ahead_of_leg(side);
        double front = 0;
        double back = 0;
        std::vector<Vec3> foot = skin_under(skeleton, evidence.skins, pose, side.foot);
        if (foot.empty()) {
            // A shin may carry the boot itself.
            const Vec3 shin = rest.at(side.foot) - rest.at(side.lower_leg);
            foot = skin_under(skeleton, evidence.skins, pose, side.lower_leg);
            std::erase_if(foot, [&](const Vec3& point) {
                return glm::dot(point - rest.at(side.lower_leg), shin) < 0.75 * glm::dot(shin, shin);
            });
        }
        for (const Vec3& point : foot) {
            const double lead = glm::dot(point - rest.at(side.foot), ahead);
            front = std::max(front, lead);
            back = std::min(back, lead);
        }
        sum += kFootSkinCue.of((front + back) / 2) / 2;
    }
    if (rig.head != kNoJoint) {
        const Vec3 ahead = rest.ahead(rest.middle(&Side::upper_leg) - rest.middle(&Side::foot));
        if (std::min(rig.sides[0].eye, rig.sides[1].eye) != kNoJoint)
            sum += kFaceCue.of(glm::dot(rest.middle(&Side::eye) - rest.at(rig.head), ahead));
        std::vector<double> leads;
        for (const Vec3& point : skin_under(skeleton, evidence.skins, pose, rig.head))
            leads.push_back(glm::dot(point - rest.at(rig.head), ahead));
        // The quartiles leave out a ponytail or an aerial.
        if (!leads.empty()) sum += kHeadSkinCue.of((percentile(leads, 0.25) + percentile(leads, 0.75)) / 2);
        sum += kLeanCue.of(glm::dot(rest.at(rig.head) - rest.middle(&Side::upper_leg), ahead));
    }

    double knees = 0;
    double elbows = 0;
    double count = 0;
    sample_clips(skeleton, evidence.clips, kSamples, [&](Pose& frame) {
        const auto moving = leads_of(rig, [&](int joint) { return frame.position(joint); });
        knees += moving.knees();
        elbows += moving.elbows();
        ++count;
    });
    return count == 0 ? sum : sum + kMovingKneeCue.of(knees / count) + kMovingElbowCue.of(elbows / count);
}

}  // namespace rigbake
