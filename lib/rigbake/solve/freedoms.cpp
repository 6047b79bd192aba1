#include "rigbake/solve/freedoms.hpp"

#include "rigbake/body/body_joint.hpp"
#include "rigbake/body/limb.hpp"
#include "rigbake/maths/simd/kernels.hpp"

namespace rigbake {
namespace {

// An animator sees a changed knee, elbow or trunk at once, and hardly a turned hip or ankle. The hips are heavy, so
// their change is slow. Metres are for a standard leg.
constexpr double kLegS = 0.067;  // A foot has to follow the ground within a step,
constexpr double kArmS = 0.11;   // but a hand that followed each ridge of the body would twitch.
constexpr Stiffness kSideShift{0.025, 0.25};
constexpr Stiffness kForwardShift{0.04, 0.2};
constexpr Stiffness kRise{0.06, 0.3};
constexpr Stiffness kPelvisTilt{3 * kDegree, 0.1};
constexpr Stiffness kPelvisYaw{5 * kDegree, 0.1};
constexpr Stiffness kSpineBend{5 * kDegree, 0.1};
constexpr Stiffness kNeckBend{10 * kDegree, 0.1};
constexpr Stiffness kClavicle{6 * kDegree, 0.1};
constexpr Stiffness kHip{5 * kDegree, kLegS};
constexpr Stiffness kShoulder{10 * kDegree, kArmS};
constexpr Stiffness kKnee{3.5 * kDegree, kLegS};
constexpr Stiffness kElbow{8 * kDegree, kArmS};
constexpr Stiffness kWristOrAnkle{15 * kDegree, 0.09};
constexpr Stiffness kToes{15 * kDegree, 0.12};

Stiffness scaled(const Stiffness& own, const Stiffness& factors) {
    return {own.tolerance * factors.tolerance, own.ease_s * factors.ease_s};
}

struct FreedomMaker {
    const Character& character;
    Freedoms made;

    [[nodiscard]] Quat rest(int joint) const {
        return joint == kNoJoint ? kNoRotation : orientation(character.rest[joint].basis);
    }
    [[nodiscard]] Quat to_parent(int joint) const { return glm::conjugate(rest(character.skeleton[joint].parent)); }
    [[nodiscard]] bool is_driven(int joint) const {
        return std::ranges::any_of(made.drives, [&](const Drive& drive) { return drive.joint == joint; });
    }
    /// The character's left, up and forward, in the axes that `to_axes` takes the world to.
    [[nodiscard]] std::array<Vec3f, 3> own_axes(const Quat& to_axes, double share = 1) const {
        const Mat3 axes = glm::mat3_cast(to_axes * yaw_rotation(heading_of(character.forward))) * share;
        return {axes[0], axes[1], axes[2]};
    }

    void start_group() { made.group_starts.push_back(made.size()); }
    /// Returns the drive's index, or -1 for a joint that is not there or is another drive's.
    int add(int joint, int count, const std::array<Vec3f, 3>& axes, const Stiffness& stiffness) {
        if (joint == kNoJoint || is_driven(joint)) return -1;
        made.drives.push_back({joint, made.group_count(), made.size(), count, axes});
        made.unknowns.insert(made.unknowns.end(), count, stiffness);
        return static_cast<int>(made.drives.size()) - 1;
    }
    int add_ball(int joint, const Stiffness& stiffness) {
        return joint == kNoJoint ? -1 : add(joint, 3, own_axes(to_parent(joint)), stiffness);
    }
    /// `axis` is in the world, in the reference pose.
    int add_hinge(int joint, const Vec3& axis, const Stiffness& stiffness) {
        return joint == kNoJoint ? -1 : add(joint, 1, {Vec3f(to_parent(joint) * unit_or(axis, kLeft))}, stiffness);
    }
};

void add_pelvis(FreedomMaker& maker) {
    const Character& character = maker.character;
    Freedoms& made = maker.made;
    maker.start_group();
    made.pelvis = character.rig.has_legs() ? body_joint(character) : kNoJoint;
    if (made.pelvis == kNoJoint) return maker.start_group();
    made.pelvis_centre =
        inverse(character.rest[made.pelvis]) * middle_of(character.rest, character.rig, &Side::upper_leg);
    for (const Stiffness& shift : {kSideShift, kRise, kForwardShift})
        made.unknowns.push_back({shift.tolerance * character.scale(), shift.ease_s});
    maker.start_group();
    maker.add(made.pelvis, 3, maker.own_axes(glm::conjugate(maker.rest(made.pelvis))), kPelvisTilt);
    made.unknowns[kShiftUnknowns + 1] = kPelvisYaw;
}

/// The joints bend by equal shares. One that carries the hind legs, or is part of a limb, is left out.
void add_column(FreedomMaker& maker, std::vector<int> joints, const std::vector<Chain>& limbs,
                const Stiffness& stiffness) {
    const Character& character = maker.character;
    Freedoms& made = maker.made;
    maker.start_group();
    std::erase_if(joints, [&](int joint) {
        const auto has_it = [&](const Chain& limb) { return std::ranges::count(limb.joints, joint) > 0; };
        return joint == kNoJoint || maker.is_driven(joint) || std::ranges::any_of(limbs, has_it) ||
               is_ancestor(character.skeleton, joint, character.rig.sides[0].upper_leg);
    });
    for (const int joint : joints) {
        made.drives.push_back({joint, made.group_count(), made.size(), 3,
                               maker.own_axes(maker.to_parent(joint), 1.0 / static_cast<double>(joints.size()))});
    }
    made.unknowns.insert(made.unknowns.end(), joints.empty() ? 0 : 3, stiffness);
}

void add_limb(FreedomMaker& maker, const Clip& clip, const Chain& chain) {
    const Character& character = maker.character;
    const std::vector<int>& joints = chain.joints;
    maker.start_group();
    LimbDrives limb{chain, Groups{1} << maker.made.group_count()};
    if (chain.end.kind == PartKind::hand) {
        const int shoulder = character.rig.sides.at(chain.end.side).shoulder;
        if (is_ancestor(character.skeleton, shoulder, joints.front())) maker.add_ball(shoulder, kClavicle);
    }
    limb.root = maker.add_ball(joints.front(), chain.kind == ChainKind::leg ? kHip : kShoulder);
    const Vec3 hinge = maker.rest(joints.front()) * limb_of(character, clip, chain).hinge;
    const auto at = [&](std::size_t i) { return character.rest[joints[i]].position; };
    for (std::size_t i = 1; i + 1 < joints.size(); ++i) {
        // A hock folds against its knee.
        const bool against =
            joints[i] != chain.middle && glm::dot(glm::cross(at(i) - at(i - 1), at(i + 1) - at(i)), hinge) < 0;
        const int drive =
            maker.add_hinge(joints[i], against ? -hinge : hinge, chain.kind == ChainKind::leg ? kKnee : kElbow);
        if (drive >= 0) limb.hinges.push_back(drive);
    }
    maker.add_ball(joints.back(), kWristOrAnkle);
    if (is_ancestor(character.skeleton, joints.back(), chain.toes)) {
        const Vec3 ahead = flattened(character.rest[chain.toes].position - at(joints.size() - 1));
        const bool shows = glm::length(ahead) > 0.02 * character.leg_length;
        limb.toes = maker.add_hinge(chain.toes, glm::cross(kUp, shows ? ahead : character.forward), kToes);
    }
    maker.made.limbs.push_back(std::move(limb));
}

}  // namespace

const LimbDrives* Freedoms::limb_ending_in(int joint) const {
    const auto found = std::ranges::find(limbs, joint, [](const LimbDrives& limb) { return limb.chain.joints.back(); });
    return found == limbs.end() ? nullptr : &*found;
}

Groups Freedoms::groups_moving(int joint) const {
    Groups groups = 0;
    for (int d = drive_at[joint]; d >= 0; d = drives[d].above) groups |= Groups{1} << drives[d].group;
    return (groups & kTilt) != 0 ? groups | kShift : groups;
}

Groups Freedoms::limb_groups(ChainKind kind) const {
    Groups groups = 0;
    for (const LimbDrives& limb : limbs) groups |= limb.chain.kind == kind ? limb.group : 0;
    return groups;
}

Freedoms make_freedoms(const Character& character, const Clip& clip, std::vector<Chain> limbs) {
    const Rig& rig = character.rig;
    for (const Chain& own : chains_of(character)) {
        const auto ends_alike = [&](const Chain& given) { return given.joints.back() == own.joints.back(); };
        if (own.middle != kNoJoint && std::ranges::none_of(limbs, ends_alike)) limbs.push_back(own);
    }
    // Further limbs, as of a centipede, reach their goals in closed form alone.
    limbs.resize(std::min<std::size_t>(limbs.size(), kMostGroups - kFirstLimbGroup));
    FreedomMaker maker{character, {}};
    add_pelvis(maker);
    add_column(maker, rig.spine, limbs, kSpineBend);
    std::vector<int> neck = rig.neck;
    neck.push_back(rig.head);
    add_column(maker, neck, limbs, kNeckBend);
    for (const Chain& limb : limbs) add_limb(maker, clip, limb);
    maker.start_group();

    Freedoms& made = maker.made;
    made.drive_at.assign(character.skeleton.size(), -1);
    for (int d = 0; d < std::ssize(made.drives); ++d) made.drive_at[made.drives[d].joint] = d;
    for (int j = 0; j < character.skeleton.size(); ++j) {
        const int parent = character.skeleton[j].parent;
        (made.drive_at[j] < 0 ? made.drive_at[j] : made.drives[made.drive_at[j]].above) =
            parent == kNoJoint ? -1 : made.drive_at[parent];
    }
    return std::move(made);
}

void scale_stiffness(Freedoms& freedoms, Groups groups, const Stiffness& factors) {
    for_each_group(groups, [&](int group) {
        for (int u = freedoms.group_starts[group]; u < freedoms.group_starts[group + 1]; ++u)
            freedoms.unknowns[u] = scaled(freedoms.unknowns[u], factors);
    });
}

void scale_drive_stiffness(Freedoms& freedoms, int drive, const Stiffness& factors) {
    if (drive < 0) return;
    const Drive& own = freedoms.drives[drive];
    for (int u = own.first; u < own.first + own.count; ++u)
        freedoms.unknowns[u] = scaled(freedoms.unknowns[u], factors);
}

VectorBlock turns_of(const Drive& drive, const CorrectionBlock& correction, int count) {
    VectorBlock turns;
    for (int k = 0; k < drive.count; ++k) {
        const float* values = correction.values[drive.first + k];
        const Vec3f axis = drive.axes[k];
        for (int lane = 0; lane < count; ++lane) {
            turns.x[lane] += axis.x * values[lane];
            turns.y[lane] += axis.y * values[lane];
            turns.z[lane] += axis.z * values[lane];
        }
    }
    return turns;
}

void fill_driven_channels(const Skeleton& skeleton, const Freedoms& freedoms, Groups groups, Clip& clip) {
    for (const Drive& drive : freedoms.drives) {
        Track& track = clip.tracks[drive.joint];
        const Transform& rest = skeleton[drive.joint].rest;
        if ((groups >> drive.group & 1U) != 0) fill_channel(track.rotation, Quatf(rest.rotation), clip.frames);
        if (drive.joint == freedoms.pelvis && (groups & kPelvis) != 0)
            fill_channel(track.translation, Vec3f(rest.translation), clip.frames);
    }
}

void apply_correction(const Skeleton& skeleton, const Freedoms& freedoms, Groups groups,
                      const CorrectionBlock& correction, const PoseBlock& block, const Clip& from, Clip& to) {
    const int first = block.first();
    for (const Drive& drive : freedoms.drives) {
        const int joint = drive.joint;
        const bool is_pelvis = joint == freedoms.pelvis;
        if ((groups & (is_pelvis ? kPelvis : Groups{1} << drive.group)) == 0) continue;
        const Quatf rest = skeleton[joint].rest.rotation;
        Track& track = to.tracks[joint];
        Lanes<Transform> before;
        for (int lane = 0; is_pelvis && lane < block.count(); ++lane)
            before[lane] = local_at(skeleton, from, joint, first + lane);
        const bool turns = (groups >> drive.group & 1U) != 0;
        if (turns) {
            kernels().turn_keys(keys_from(from.tracks[joint].rotation, rest, first),
                                turns_of(drive, correction, block.count()), is_pelvis, block.count(),
                                &track.rotation.values[first]);
        }
        if (!is_pelvis) continue;
        const int parent = skeleton[joint].parent;
        for (int lane = 0; lane < block.count(); ++lane) {
            const Vec3 shift = correction.headings[lane] *
                               Vec3(correction.values[0][lane], correction.values[1][lane], correction.values[2][lane]);
            const Vec3 centre = freedoms.pelvis_centre * before[lane].scale;
            const Vec3 swung = turns ? before[lane].rotation * centre -
                                           renormalised(Quat(track.rotation.values[first + lane])) * centre
                                     : Vec3(0);
            track.translation.values[first + lane] =
                before[lane].translation + swung + inverse(block.world(parent, lane)).basis * shift;
        }
    }
}

}  // namespace rigbake
