#include "rigbake/retarget/props.hpp"

#include "rigbake/maths/signal.hpp"

namespace rigbake {
namespace {

// In legs, from the wrist.
constexpr double kInHandLegs = 0.3;
constexpr double kOutOfHandLegs = 0.45;

/// For each frame, how far `prop` is held by `hand`. Empty if it never is.
std::vector<double> read_hold(const Character& character, const Clip& clip, int prop, int hand) {
    constexpr double kSlipShare = 0.5;    // Of its own move. A prop that slips less goes with the hand.
    constexpr double kStillLegsS = 0.01;  // A slower move is none.
    constexpr double kShortestHoldS = 0.1;
    constexpr double kFadeS = 0.15;
    if (hand == kNoJoint) return {};
    if (is_ancestor(character.skeleton, hand, prop)) return std::vector<double>(clip.frames, 1.0);
    if (clip.tracks[prop].translation.values.size() < 2) return {};
    const int parent = character.skeleton[prop].parent;
    const double leg = character.leg_length;
    Pose pose(character.skeleton, clip);
    std::vector<double> closeness;
    std::vector<Vec3> from_hand;
    std::vector<Vec3> from_parent;
    for (int f = 0; f < clip.frames; ++f) {
        pose.seek(f);
        const auto seen_from = [&](int joint) {
            return glm::conjugate(pose.rotation(joint)) * (pose.position(prop) - pose.position(joint)) / leg;
        };
        from_hand.push_back(seen_from(hand));
        from_parent.push_back(seen_from(parent));
        closeness.push_back(
            1 - smooth_step((glm::length(from_hand.back()) - kInHandLegs) / (kOutOfHandLegs - kInHandLegs)));
    }
    // 1 where it goes with the hand and 0 where it does not. While both are still, the frames around say which.
    std::vector<double> held(clip.frames, -1);
    for (int f = 1; f < clip.frames; ++f) {
        const double own = glm::distance(from_parent[f], from_parent[f - 1]);
        const double slip = glm::distance(from_hand[f], from_hand[f - 1]);
        if (closeness[f] == 0 || (own < kSlipShare * slip && slip * clip.fps > kStillLegsS)) {
            held[f] = 0;
        } else if (slip < kSlipShare * own && own * clip.fps > kStillLegsS) {
            held[f] = 1;
        }
    }
    if (static_cast<double>(std::ranges::count(held, 1.0)) < kShortestHoldS * clip.fps) return {};
    const std::vector<double> read = held;
    interpolate_gaps(held, [&](int f) { return read[f] >= 0; });
    held = upper_envelope(held, std::max(static_cast<int>(kFadeS * clip.fps), 1));
    for (int f = 0; f < clip.frames; ++f) held[f] *= closeness[f];
    return held;
}

void blend_to(PoseEditor& pose, int joint, const Vec3& position, const Quat& rotation, double weight) {
    if (weight <= 0) return;
    pose.move_to(joint, blend(pose.position(joint), position, weight));
    pose.orient(joint, blend(pose.rotation(joint), rotation, weight));
}

void put_in_hand(const Transfer& transfer, const Clip& clip, const OtherPair& prop, const OtherPair& hand,
                 const std::vector<double>& weights, Clip& result) {
    const Character& source = transfer.source;
    const Character& target = transfer.target;
    struct AtRest {
        Quat hand;
        Quat prop;
        Vec3 grip;  ///< In the hand's anatomical axes.
        bool is_held = false;
    };
    const auto at_rest = [](const Character& character, const Anatomy& axes, int own, int holder) {
        const Quat in_world = orientation(character.rest[holder].basis) * axes[holder];
        const Vec3 grip = glm::conjugate(in_world) * (character.rest[own].position - character.rest[holder].position);
        return AtRest{in_world, orientation(character.rest[own].basis), grip,
                      glm::length(grip) < kInHandLegs * character.leg_length};
    };
    const AtRest theirs = at_rest(source, transfer.source_axes, prop.source, hand.source);
    const AtRest own = at_rest(target, transfer.target_axes, prop.target, hand.target);
    // The two rest poses show how the props' axes and grips correspond, if both hold it or neither does.
    const bool both_hold = theirs.is_held && own.is_held;
    const Quat between = both_hold ? own.hand * glm::conjugate(theirs.hand) : transfer.turn;
    const Quat to_own = theirs.is_held == own.is_held ? glm::conjugate(between * theirs.prop) * own.prop : kNoRotation;
    const Vec3 shift = both_hold ? own.grip - theirs.grip * transfer.scale : Vec3(0);
    Pose from(source.skeleton, clip);
    PoseEditor to(target.skeleton, result);
    for (int f = 0; f < clip.frames; ++f) {
        from.seek(f);
        to.seek(f);
        const Quat into_hand = glm::conjugate(from.rotation(hand.source) * transfer.source_axes[hand.source]);
        const Quat out_of_hand = to.rotation(hand.target) * transfer.target_axes[hand.target];
        const Vec3 grip =
            into_hand * (from.position(prop.source) - from.position(hand.source)) * transfer.scale + shift;
        blend_to(to, prop.target, to.position(hand.target) + out_of_hand * grip,
                 out_of_hand * into_hand * from.rotation(prop.source) * to_own, weights[f]);
    }
}

}  // namespace

void put_props_in_hands(const Transfer& transfer, const Clip& clip, const std::vector<OtherPair>& pairs, Clip& result) {
    const Character& source = transfer.source;
    const Character& target = transfer.target;
    std::vector<int> placed;
    for (const OtherPair& prop : pairs) {
        const auto carries_it = [&](int top) { return is_ancestor(target.skeleton, top, prop.target); };
        if (std::ranges::any_of(placed, carries_it)) continue;
        for (std::size_t s = 0; s < kSideNames.size(); ++s) {
            const OtherPair hand{source.rig.sides[s].hand, target.rig.sides[s].hand};
            if (hand.target == kNoJoint ||
                (carries_it(hand.target) && is_ancestor(source.skeleton, hand.source, prop.source)))
                continue;
            const std::vector<double> weights = read_hold(source, clip, prop.source, hand.source);
            if (weights.empty()) continue;
            put_in_hand(transfer, clip, prop, hand, weights, result);
            placed.push_back(prop.target);
        }
    }
}

std::vector<HeldProp> find_held_props(const Character& character, const Clip& clip) {
    std::vector<HeldProp> props;
    const std::vector<bool> in_body = body_joints(character);
    Pose pose(character.skeleton, clip);
    for (int j = 0; j < character.skeleton.size(); ++j) {
        if (in_body[j] || clip.tracks[j].translation.values.size() < 2) continue;
        for (const Side& side : character.rig.sides) {
            if (is_ancestor(character.skeleton, side.hand, j)) continue;
            HeldProp prop{j, side.hand, {}, read_hold(character, clip, j, side.hand), clip.fps};
            if (prop.weights.empty()) continue;
            bool is_fixed = true;
            for (int f = 0; f < clip.frames; ++f) {
                pose.seek(f);
                prop.in_hand.push_back(inverse(pose.world(side.hand)) * pose.world(j));
                const Affine fixed = pose.world(side.hand) * prop.in_hand[0];
                is_fixed = is_fixed && glm::distance(fixed.position, pose.position(j)) < 1e-3 * character.leg_length &&
                           angle_between(orientation(fixed.basis), pose.rotation(j)) < kDegree;
            }
            if (is_fixed) prop = {j, side.hand, {prop.in_hand[0]}, {1}};
            props.push_back(std::move(prop));
        }
    }
    return props;
}

void keep_props_in_hands(const Character& character, const std::vector<HeldProp>& props, Clip& clip) {
    PoseEditor pose(character.skeleton, clip);
    for (const HeldProp& prop : props) {
        const bool is_fixed = prop.weights.size() == 1;
        if (!is_fixed && std::ssize(prop.weights) != clip.frames) continue;
        // A reversed clip, or a cycle with a new start, has the same frames in another order.
        const auto key_of = [&](int f) {
            if (is_fixed || clip.source_time.values.empty()) return is_fixed ? 0 : f;
            return std::clamp(static_cast<int>(std::lround(clip.source_time.at(f) * prop.fps)), 0, clip.frames - 1);
        };
        std::vector<Affine> wanted;
        std::vector<double> gaps;
        for (int f = 0; f < clip.frames; ++f) {
            pose.seek(f);
            wanted.push_back(pose.world(prop.hand) * prop.in_hand[key_of(f)]);
            if (prop.weights[key_of(f)] > 0.5)
                gaps.push_back(glm::distance(wanted.back().position, pose.position(prop.joint)));
        }
        if (percentile(std::move(gaps), 0.5) > kInHandLegs * character.leg_length) continue;
        for (int f = 0; f < clip.frames; ++f) {
            pose.seek(f);
            blend_to(pose, prop.joint, wanted[f].position, orientation(wanted[f].basis), prop.weights[key_of(f)]);
        }
    }
}

}  // namespace rigbake
