#include "rigbake/quality/skin_motion.hpp"

#include <bitset>
#include <numeric>

#include "rigbake/body/shape/shape_gaps.hpp"
#include "rigbake/body/shape/shape_heights.hpp"
#include "rigbake/body/shape/shape_pose.hpp"
#include "rigbake/body/shape/touches.hpp"

namespace rigbake {
namespace {

// Lengths are a person's, in metres.
constexpr double kLooksPerSecond = 10;  ///< For arms, seams and cloth. What is briefer is a pop, and is found as one.
constexpr double kInsideS = 0.5;        ///< An arm that only brushes through the body is not seen in it.
constexpr double kPressM = 0.005;       ///< Flesh and cloth give this much.

constexpr double kNearGroundM = 0.1;  ///< Higher than this, only the lowest part of the body matters.

std::size_t region_of_part(Part part) {
    if (part.kind == PartKind::foot) return part.side;
    return part.kind == PartKind::hand ? 2 + part.side : static_cast<std::size_t>(Region::body);
}

SkinGap lowest_on_terrain(ShapePose& pose, Part part, const Ground& ground, double time, const Character& character) {
    const auto under = [&](const Vec3& point) {
        return ground_near(ground, point, pose.position(character.rig.hips).y, character.leg_length, time);
    };
    // Each end is found against the slope under the part's middle, and measured against what is under that end.
    const Vec3 centre = pose.centre(part);
    const GroundPoint below = under(centre);
    EndGaps ends = pose.lowest(part, {{centre.x, below.height, centre.z}, below.normal});
    for (SkinGap& end : ends) {
        if (end.joint != kNoJoint) end.distance = end.point.y - under(end.point).height;
    }
    return nearer(ends);
}

/// On each frame of a block, the share of a hand's or forearm's probes that are inside the trunk, the head or a thigh.
Lanes<double> shares_inside(ShapeGaps& gaps, Part part, int probes, int frames, double size) {
    constexpr std::array<Part, 4> kSolids{
        {{PartKind::trunk}, {PartKind::head}, {PartKind::thigh, 0}, {PartKind::thigh, 1}}};
    Lanes<std::bitset<kProbes>> inside;
    for (const Part solid : kSolids) {
        gaps.measure(part, solid, {});
        for (int lane = 0; lane < frames; ++lane) {
            for (int i = 0; gaps.least(lane) < -kPressM * size && i < probes; ++i)
                inside[lane][i] = inside[lane][i] || gaps.gap(i, lane) < -kPressM * size;
        }
    }
    Lanes<double> shares{};
    for (int lane = 0; lane < frames; ++lane)
        shares[lane] = static_cast<double>(inside[lane].count()) / std::max(probes, 1);
    return shares;
}

/// For each of the frames: the worst of the forearms and hands, and the percentage of all four that is inside.
std::vector<WorstPlace> look_inside(const Character& character, const Clip& clip, const std::vector<int>& frames) {
    PoseBlock block(character.skeleton, clip, frames);
    ShapeGaps gaps(character, block);
    std::vector<WorstPlace> looks;
    for (int first = 0; first < std::ssize(frames); first += kBlockFrames) {
        const int count = block.load(first);
        gaps.start_block();
        Lanes<WorstPlace> worst;
        Lanes<double> sums{};
        for (const Part part : kBodyParts) {
            const PartShape& own = shape_of(character)[part];
            if ((part.kind != PartKind::forearm && part.kind != PartKind::hand) || !own.exists()) continue;
            const Lanes<double> shares =
                shares_inside(gaps, part, static_cast<int>(own.probes.size()), count, body_size(character));
            for (int lane = 0; lane < count; ++lane) {
                sums[lane] += shares[lane];
                worst[lane].consider(shares[lane], own.joint, block.frame(lane));
            }
        }
        for (int lane = 0; lane < count; ++lane)
            looks.push_back({100 * sums[lane] / 4, worst[lane].joint, block.frame(lane)});
    }
    return looks;
}

void look_under_ground(ShapePose& pose, const std::vector<LooseSkin>& loose, const Ground& ground,
                       const Character& character, WorstPlace& deepest) {
    const double time = pose.block().clip().time(pose.frame());
    for (const LooseSkin& skin : loose) {
        const double hips = pose.position(character.rig.hips).y;
        for (const Vec3& own : skin.points) {
            const Vec3 point = pose.world(skin.joint) * own;
            deepest.consider(ground_near(ground, point, hips, character.leg_length, time).height - point.y, skin.joint,
                             pose.frame());
        }
    }
}

/// Reads the lowest skin of each region, a block of frames at a time.
struct HeightReader {
    const Character& character;
    const Clip& clip;
    const Ground& ground;
    ShapePose& pose;
    SkinMotion& motion;
    double size = body_size(character);
    ShapeHeights heights{character, pose.block()};
    /// The lowest point of each hand that is near the ground, on each frame of the block.
    std::array<Lanes<SkinGap>, 2> palms{};
    std::array<SkinGap, 2> last_palms{};  ///< On the frame before,
    std::array<Vec3, 2> in_joint{};       ///< and in their joints' spaces.

    void note(Part part, int frame, double height, int joint) {
        LowPoint& lowest = motion.lowest[region_of_part(part)][frame];
        if (height < lowest.height) lowest = {static_cast<float>(height), joint};
    }

    void read_on_terrain(Run frames) {
        for (int frame = frames.first; frame <= frames.last; ++frame) {
            pose.seek(frame);
            for (const Part part : kBodyParts) {
                if (!pose.shape()[part].exists()) continue;
                const SkinGap gap = lowest_on_terrain(pose, part, ground, clip.time(frame), character);
                note(part, frame, gap.distance, gap.joint);
                if (part.kind == PartKind::hand) palms.at(part.side)[frame - frames.first] = gap;
            }
        }
    }

    void read_on_plane(Run frames) {
        const auto near = static_cast<float>(kNearGroundM * size);
        Lanes<double> levels{};
        for (int lane = 0; lane < frames.length(); ++lane)
            levels[lane] =
                glm::dot(ground.plane.point + ground.velocity * clip.time(frames.first + lane), ground.plane.normal);
        heights.set_plane(ground.plane.normal, levels);
        Lanes<float> endless;
        endless.fill(HUGE_VALF);
        Lanes<float> range = endless;
        // What is stood on goes first: it is mostly lowest, and then spares the other parts a close look.
        for (const bool stood_on : {true, false}) {
            for (const Part part : kBodyParts) {
                if (is_stood_on(character, part) != stood_on) continue;
                const LowestSkin lowest = heights.lowest(part, stood_on ? endless : range);
                for (int lane = 0; lane < frames.length(); ++lane) {
                    if (part.kind == PartKind::hand) palms.at(part.side)[lane] = {};
                    const SkinPoint* point = lowest.points[lane];
                    if (point == nullptr) continue;
                    note(part, frames.first + lane, lowest.heights[lane], point->ties[0].joint);
                    range[lane] = std::clamp(lowest.heights[lane], near, range[lane]);
                    if (part.kind != PartKind::hand || lowest.heights[lane] > near) continue;
                    pose.seek(frames.first + lane);
                    palms.at(part.side)[lane] = {lowest.heights[lane], pose.point(*point), kUp, point->ties[0].joint};
                }
            }
        }
    }

    void read(Run frames) {
        if (ground.terrain) {
            read_on_terrain(frames);
        } else {
            read_on_plane(frames);
        }
        for (std::size_t s = 0; s < 2; ++s) {
            for (int lane = 0, frame = frames.first; frame <= frames.last; ++lane, ++frame) {
                const SkinGap before = std::exchange(last_palms[s], palms[s][lane]);
                if (before.joint != kNoJoint) {
                    motion.hand_velocity[s][frame] =
                        (pose.block().world(before.joint, lane) * in_joint[s] - before.point) /
                        (clip.time(frame) - clip.time(frame - 1));
                }
                if (last_palms[s].joint != kNoJoint)
                    in_joint[s] = inverse(pose.block().world(last_palms[s].joint, lane)) * last_palms[s].point;
            }
        }
    }
};

/// A seam at a joint opens against its parent only as that joint's translation changes.
bool is_steady(const Character& character, const Clip& clip, const SkinSeam& seam) {
    const int joint = seam.joints[1];
    return character.skeleton[joint].parent == seam.joints[0] && clip.tracks[joint].translation.values.size() < 2 &&
           glm::length(character.rest[joint].basis * seam.points[1]) < 1e-6 * character.height;
}

/// `looks` has the worst part, and the percentage of all four, at each look.
WorstPlace lasting_inside(const std::vector<WorstPlace>& looks) {
    const std::ptrdiff_t span = std::min<std::ptrdiff_t>(std::lround(kInsideS * kLooksPerSecond), std::ssize(looks));
    WorstPlace worst;
    for (auto first = looks.begin(); span > 0 && looks.end() - first >= span; ++first) {
        WorstPlace peak;
        double sum = 0;
        for (auto look = first; look != first + span; ++look) {
            sum += look->size;
            peak.consider(look->size, look->joint, look->frame);
        }
        worst.consider(sum / static_cast<double>(span), peak.joint, peak.frame);
    }
    return worst;
}

}  // namespace

SkinMotion read_skin_motion(const Character& character, const SkinSeams& seams, const Clip& clip, const Ground& ground,
                            int first, SkinParts parts, const std::function<void(const PoseBlock&)>& share) {
    SkinMotion motion;
    for (auto& lowest : motion.lowest) lowest.resize(clip.frames);
    for (auto& velocity : motion.hand_velocity) velocity.assign(clip.frames, Vec3f(0));
    std::vector<WorstPlace> gaps(seams.list.size());
    std::vector<std::size_t> open_seams(parts.tear ? gaps.size() : 0);
    std::iota(open_seams.begin(), open_seams.end(), 0);
    std::vector<int> looks;
    const int stride = std::max(static_cast<int>(std::lround(clip.fps / kLooksPerSecond)), 1);
    PoseBlock block(character.skeleton, clip);
    ShapePose pose(character, block);
    HeightReader reader{character, clip, ground, pose, motion};
    for (int frame = 0; frame < clip.frames; ++frame) {
        if (frame % kBlockFrames == 0) {
            pose.seek(frame);
            if (parts.heights) reader.read({frame, frame + pose.block().count() - 1});
            share(block);
        }
        if (frame < first || ((frame - first) % stride != 0 && frame != clip.frames - 1)) continue;
        pose.seek(frame);
        for (const std::size_t i : open_seams) {
            const auto& [joints, points] = seams.list[i];
            gaps[i].consider(glm::distance(pose.world(joints[0]) * points[0], pose.world(joints[1]) * points[1]),
                             joints[1], frame);
        }
        if (frame == first)
            std::erase_if(open_seams, [&](std::size_t i) { return is_steady(character, clip, seams.list[i]); });
        if (parts.heights) look_under_ground(pose, seams.loose, ground, character, motion.cloth);
        looks.push_back(frame);
    }
    if (parts.inside && pose.shape().from_skin && !character.rig.quadruped)
        motion.inside = lasting_inside(look_inside(character, clip, looks));
    std::vector<double> widths(gaps.size());
    std::transform(gaps.begin(), gaps.end(), widths.begin(), [](const WorstPlace& gap) { return gap.size; });
    if (const int seam = widest_tear(seams, widths); parts.tear && seam >= 0) motion.tear = gaps[seam];
    return motion;
}

double body_size(const Character& character) {
    return std::max(character.scale(), character.height / kStandardHeightM);
}

}  // namespace rigbake
