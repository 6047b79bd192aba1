#include "rigbake/retarget/pairs.hpp"

#include <set>

#include "rigbake/base/text.hpp"
#include "rigbake/body/rest_pose.hpp"
#include "rigbake/body/skin_weights.hpp"
#include "rigbake/retarget/leg_fold.hpp"
#include "rigbake/retarget/like_names.hpp"

namespace rigbake {
namespace {

/// How far along `chain` the middle of each bone is, from 0 at the first joint to 1 at the last.
std::vector<double> places_along(const Character& character, const std::vector<int>& chain) {
    const auto length = [&](std::size_t i) {
        return glm::distance(character.rest[chain[i]].position, character.rest[chain[i + 1]].position) +
               1e-6 * character.leg_length;
    };
    std::vector<double> places{0};
    for (std::size_t i = 1; i < chain.size(); ++i)
        places.push_back(places.back() + (length(i - 1) + length(std::min(i, chain.size() - 2))) / 2);
    const double total = places.back();
    for (double& place : places) place = total > 0 ? place / total : 0;
    return places;
}

/// Pairs all but the first of the target's chain. The chains' first joints correspond, and so do their last.
void pair_chain(const Character& source, const std::vector<int>& from, const Character& target,
                const std::vector<int>& to, std::vector<RolePair>& pairs) {
    const std::vector<double> source_places = places_along(source, from);
    const std::vector<double> target_places = places_along(target, to);
    for (std::size_t i = 1; i < to.size(); ++i) {
        if (from.size() == to.size() || from.size() == 1) {
            pairs.push_back({to[i], from[std::min(i, from.size() - 1)], from[std::min(i, from.size() - 1)], 0});
            continue;
        }
        std::size_t k = 1;
        while (k + 1 < from.size() && source_places[k] < target_places[i]) ++k;
        pairs.push_back({to[i], from[k - 1], from[k],
                         (target_places[i] - source_places[k - 1]) / (source_places[k] - source_places[k - 1])});
    }
}

/// The hips, then the spine. A spine joint that carries the thighs is part of the pelvis. An animal's tree may start in
/// the middle of its back, and the joints from its rump to there then come first.
std::vector<int> back_of(const Character& character) {
    const Rig& rig = character.rig;
    std::vector<int> chain;
    int rump =
        rig.quadruped ? common_ancestor(character.skeleton, rig.sides[0].upper_leg, rig.sides[1].upper_leg) : kNoJoint;
    for (; rump != kNoJoint && is_ancestor(character.skeleton, rig.hips, rump);
         rump = character.skeleton[rump].parent) {
        if (std::ranges::find(rig.spine, rump) == rig.spine.end()) chain.push_back(rump);
    }
    chain.push_back(rig.hips);
    for (const int joint : character.rig.spine) {
        if (!is_ancestor(character.skeleton, joint, character.rig.sides[0].upper_leg)) chain.push_back(joint);
    }
    return chain;
}

std::vector<int> neck_of(const Character& character) {
    std::vector<int> chain{back_of(character).back()};
    chain.insert(chain.end(), character.rig.neck.begin(), character.rig.neck.end());
    chain.push_back(character.rig.head);
    return chain;
}

std::vector<int> tail_of(const Character& character) {
    std::vector<int> chain{back_of(character).front()};
    chain.insert(chain.end(), character.rig.tail.begin(), character.rig.tail.end());
    return chain;
}

void sort_parents_first(std::vector<RolePair>& pairs) {
    std::stable_sort(pairs.begin(), pairs.end(),
                     [](const RolePair& a, const RolePair& b) { return a.target < b.target; });
}

/// High heels and folded legs may be built on another character's very skeleton.
bool stands_alike(const Character& source, const Character& target) {
    if (!source.rest_is_neutral || !target.rest_is_neutral || source.rig.quadruped) return true;
    const auto foot_pitch = [](const Character& character) {
        const Side& side = character.rig.sides[0];
        return elevation_of(character.rest[side.toes].position - character.rest[side.foot].position);
    };
    const bool has_toes = std::min(source.rig.sides[0].toes, target.rig.sides[0].toes) != kNoJoint;
    // A clip file with no skin may hold any symmetric frame of its motion, such as a crouch.
    if (source.skin->meshes.empty() && has_bent_stance(source)) return true;
    return has_bent_stance(source) == has_bent_stance(target) &&
           (!has_toes || std::abs(foot_pitch(source) - foot_pitch(target)) < 10 * kDegree);
}

/// One template fitted to two skins may have the same limbs, and another trunk or head.
bool skins_fit_alike(const Character& source, const Character& target, const std::vector<int>& namesakes) {
    constexpr double kSameLengthLegs = 0.02;
    if (!source.ground || !target.ground) return true;
    const SkinWeights weights = weigh_joints(target.skeleton, *target.skin);
    for (int j = 0; j < target.skeleton.size(); ++j) {
        const int parent = target.skeleton[j].parent;
        if (weights.own[j] == 0 || !is_ancestor(target.skeleton, target.rig.hips, j) ||
            std::min(namesakes[j], namesakes[parent]) == kNoJoint)
            continue;
        const double own = glm::distance(target.rest[j].position, target.rest[parent].position);
        const double theirs =
            glm::distance(source.rest[namesakes[j]].position, source.rest[namesakes[parent]].position);
        if (std::abs(own - theirs) > kSameLengthLegs * target.leg_length) return false;
    }
    return true;
}

}  // namespace

std::vector<RolePair> pair_trunks(const Character& source, const Character& target) {
    const int rump = back_of(source).front();
    std::vector<RolePair> pairs{{back_of(target).front(), rump, rump, 0}};
    pair_chain(source, back_of(source), target, back_of(target), pairs);
    if (source.rig.head != kNoJoint && target.rig.head != kNoJoint)
        pair_chain(source, neck_of(source), target, neck_of(target), pairs);
    if (std::min(source.rig.jaw, target.rig.jaw) != kNoJoint)
        pairs.push_back({target.rig.jaw, source.rig.jaw, source.rig.jaw, 0});
    if (!source.rig.tail.empty()) pair_chain(source, tail_of(source), target, tail_of(target), pairs);
    sort_parents_first(pairs);
    return pairs;
}

std::vector<int> find_partners_by_name(const Character& source, const Character& target, bool loosely) {
    // Several characters often share their names, so only the joints of the one in use count.
    const auto own_joints = [](const Character& character) {
        Skeleton skeleton = character.skeleton;
        if (character.characters_in_file.empty()) return skeleton;
        const std::vector<bool> carried = carried_by_body(character);
        for (int j = 0; j < skeleton.size(); ++j) {
            if (!carried[j] && !is_ancestor(skeleton, j, character.rig.hips)) skeleton.joints[j].name.clear();
        }
        return skeleton;
    };
    const Skeleton own = own_joints(target);
    const Skeleton theirs = own_joints(source);
    std::vector<int> partners = find_namesakes(own, theirs);
    const auto bone_names = [](const Skeleton& skeleton) {
        std::vector<std::string> names;
        for (const Joint& joint : skeleton.joints) names.push_back(joint.has_mesh && !joint.is_bone ? "" : joint.name);
        return names;
    };
    const std::set<int> taken(partners.begin(), partners.end());
    const std::vector<int> alike = loosely ? match_like_names(bone_names(own), bone_names(theirs)) : std::vector<int>();
    for (std::size_t j = 0; j < alike.size(); ++j) {
        if (partners[j] == kNoJoint && alike[j] >= 0 && !taken.contains(alike[j])) partners[j] = alike[j];
    }
    for (int j = 0; j < target.skeleton.size(); ++j) {
        if (target.skeleton[j].has_mesh && target.skeleton[j].parent == kNoJoint) partners[j] = kNoJoint;
    }
    return partners;
}

std::vector<RolePair> pair_roles(const Character& source, const Character& target) {
    std::vector<RolePair> pairs = pair_trunks(source, target);
    const auto add = [&](int from, int to) {
        if (from != kNoJoint && to != kNoJoint) pairs.push_back({to, from, from, 0});
    };
    for (std::size_t s = 0; s < kSideNames.size(); ++s) {
        const Side& from = source.rig.sides[s];
        const Side& to = target.rig.sides[s];
        for (int Side::*part : {&Side::upper_leg, &Side::lower_leg, &Side::foot, &Side::toes, &Side::upper_arm,
                                &Side::lower_arm, &Side::hand, &Side::eye}) {
            add(from.*part, to.*part);
        }
        // Shoulders that hang from the neck must not go with it.
        add(from.shoulder != kNoJoint ? from.shoulder : back_of(source).back(), to.shoulder);
        for (std::size_t f = 0; f < kFingerNames.size(); ++f) {
            // A single stub is a marker for the hand's direction, not a finger.
            for (std::size_t i = 0;
                 i < std::min(from.fingers[f].size(), to.fingers[f].size()) && from.fingers[f].size() > 1; ++i)
                add(from.fingers[f][i], to.fingers[f][i]);
        }
    }
    sort_parents_first(pairs);
    return pairs;
}

std::vector<OtherPair> pair_others(const TransferSettings& settings, const Character& source, const Character& target) {
    std::vector<int> partner(target.skeleton.joints.size(), kNoJoint);
    std::vector<bool> taken = body_joints(target);
    for (const TwistJoint& twist : find_twist_joints(target)) taken[twist.joint] = true;
    const std::vector<bool> in_source_body = body_joints(source);
    const std::vector<int> namesakes = find_partners_by_name(source, target, true);
    for (int j = 0; j < target.skeleton.size(); ++j) {
        const int namesake = taken[j] ? kNoJoint : namesakes[j];
        if (namesake != kNoJoint && !in_source_body[namesake]) partner[j] = namesake;
    }
    for (const auto& [from, to] : settings.map) partner[resolve_joint(target, to)] = resolve_joint(source, from);
    std::vector<OtherPair> pairs;
    for (int j = 0; j < target.skeleton.size(); ++j) {
        if (partner[j] != kNoJoint) pairs.push_back({partner[j], j});
    }
    return pairs;
}

bool is_same_skeleton(const Character& source, const Character& target) {
    const std::vector<int> namesakes = find_partners_by_name(source, target, false);
    const std::vector<Role> from = roles_of(source.rig);
    const std::vector<Role> to = roles_of(target.rig);
    for (std::size_t r = 0; r < to.size(); ++r) {
        if (to[r].name == "root" || from[r].joints.empty() || to[r].joints.empty()) continue;
        if (from[r].joints.size() != to[r].joints.size()) return false;
        for (std::size_t i = 0; i < to[r].joints.size(); ++i) {
            if (namesakes[to[r].joints[i]] != from[r].joints[i]) return false;
        }
    }
    // In metres, in the first joint's own axes.
    const auto bone = [](const Character& c, int Side::*first, int Side::*second) {
        const Side& side = c.rig.sides[0];
        if (side.*first == kNoJoint || side.*second == kNoJoint) return Vec3(0);
        return glm::conjugate(orientation(c.rest[side.*first].basis)) *
               (c.rest[side.*second].position - c.rest[side.*first].position);
    };
    for (const auto& [first, second] : {std::pair{&Side::upper_leg, &Side::lower_leg},
                                        {&Side::lower_leg, &Side::foot},
                                        {&Side::foot, &Side::toes},
                                        {&Side::upper_arm, &Side::lower_arm},
                                        {&Side::lower_arm, &Side::hand}}) {
        if (glm::distance(bone(source, first, second), bone(target, first, second)) > 0.001 * target.leg_length)
            return false;
    }
    return stands_alike(source, target) && skins_fit_alike(source, target, namesakes);
}

std::vector<TwistJoint> find_twist_joints(const Character& character) {
    const Skeleton& skeleton = character.skeleton;
    std::vector<TwistJoint> twists;
    const auto add = [&](int bone, int end, bool from_end) {
        if (bone == kNoJoint || end == kNoJoint) return;
        const Vec3 along = character.rest[end].position - character.rest[bone].position;
        std::vector<bool> in_bone(skeleton.joints.size(), false);
        in_bone[bone] = true;
        for (int j = bone + 1; j < skeleton.size(); ++j) {
            in_bone[j] = j != end && skeleton[j].parent != kNoJoint && in_bone[skeleton[j].parent];
            if (!in_bone[j]) continue;
            const std::string name = lower_case(skeleton[j].name);
            const bool in_chain = is_ancestor(skeleton, j, end);
            const auto has = [&](const char* word) { return name.find(word) != std::string::npos; };
            // Valve's forearm spreads its twist over an "Ulna" and a "Wrist".
            const bool named = has("twist") || has("roll") || (from_end && (has("ulna") || has("wrist")));
            // Inside the chain of an upper bone, a twist joint carries the elbow or knee and has to turn with it.
            if (in_chain ? !from_end : !named) continue;
            const double place =
                std::clamp(glm::dot(character.rest[j].position - character.rest[bone].position, along) /
                               std::max(glm::dot(along, along), 1e-30),
                           0.0, 1.0);
            twists.push_back({j, bone, end, from_end, from_end ? place : 0.7 * (1 - place)});
        }
    };
    for (const Side& side : character.rig.sides) {
        add(side.upper_arm, side.lower_arm, false);
        add(side.lower_arm, side.hand, true);
        add(side.upper_leg, side.lower_leg, false);
        add(side.lower_leg, side.foot, true);
    }
    return twists;
}

}  // namespace rigbake
