#include "rigbake/layers/edit/move_body.hpp"

#include "rigbake/analyse/root_path.hpp"
#include "rigbake/anim/pose.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/body/body_joint.hpp"
#include "rigbake/layers/edit/root_motion.hpp"

namespace rigbake {
namespace {

bool is_or_carries(const Skeleton& skeleton, int top, int joint) {
    return top == joint || is_ancestor(skeleton, top, joint);
}

/// Those that hang from the root, or beside it.
std::vector<int> ik_roots(const Character& character) {
    const Skeleton& skeleton = character.skeleton;
    const int root = character.rig.root;
    std::vector<int> joints;
    for (int j = 0; j < skeleton.size(); ++j) {
        if (skeleton[j].parent != root && (root == kNoJoint || skeleton[j].parent != skeleton[root].parent)) continue;
        const std::string name = lower_case(skeleton[j].name);
        if (name.ends_with("ik_foot_root") || name.ends_with("ik_hand_root")) joints.push_back(j);
    }
    return joints;
}

}  // namespace

std::vector<int> other_bodies(const Character& character) {
    std::vector<int> bodies;
    for (std::size_t i = 1; i < character.characters_in_file.size(); ++i)
        bodies.push_back(resolve_node(character.skeleton, character.file, {character.characters_in_file[i], ""}));
    return bodies;
}

void check_other_characters(const char* layer, const std::string& place, LayerContext& context) {
    const Character& character = context.character;
    const std::vector<int> others = other_bodies(character);
    if (others.empty()) return;
    const int root = character.rig.root;
    if (root != kNoJoint && std::any_of(others.begin(), others.end(),
                                        [&](int body) { return is_ancestor(character.skeleton, root, body); })) {
        throw UsageError(
            fmt::format("{}: \"{}\" in {} is the root of several characters, so {} cannot move just one; "
                        "export each to a file of its own",
                        place, character.skeleton[root].name, character.file, layer));
    }
    context.notes.warn("{} changes only the character whose hips are \"{}\"; {}.character chooses another", layer,
                       character.characters_in_file.front(), character.config_section);
}

std::vector<int> moving_parts(const Character& character, const Clip& clip, int body) {
    const Skeleton& skeleton = character.skeleton;
    const std::vector<int> others = other_bodies(character);
    std::vector<int> parts;
    std::vector<int> candidates = children_of(skeleton, character.rig.root);
    for (std::size_t i = 0; i < candidates.size(); ++i) {
        const int top = candidates[i];
        const auto is_below = [&](int joint) { return is_or_carries(skeleton, top, joint); };
        bool moves = is_below(body);
        if (std::any_of(others.begin(), others.end(), is_below)) {
            // A group that holds this character and another.
            for (const int child : moves ? children_of(skeleton, top) : std::vector<int>()) candidates.push_back(child);
            continue;
        }
        for (int j = top; j < skeleton.size() && !moves; ++j) moves = clip.tracks[j].varies() && is_below(j);
        if (moves) parts.push_back(top);
    }
    return parts;
}

void move_body(const Character& character, Clip& clip, std::vector<int> parts,
               const std::function<Affine(int, const Affine&)>& root_at, const std::function<Affine(int)>& change) {
    const Skeleton& skeleton = character.skeleton;
    const int root = character.rig.root;
    const std::vector<int> followers = ik_roots(character);
    for (const int follower : followers) {
        std::erase(parts, follower);
        for (int j = follower + 1; j < skeleton.size(); ++j) {
            if (clip.tracks[j].varies() && is_ancestor(skeleton, follower, j)) parts.push_back(j);
        }
    }
    const Affine from_rest = root == kNoJoint ? Affine() : inverse(character.rest[root]);
    PoseEditor pose(skeleton, clip);
    std::vector<Affine> worlds(parts.size());
    for (int f = 0; f < clip.frames; ++f) {
        pose.seek(f);
        const Affine motion = change(f);
        for (std::size_t i = 0; i < parts.size(); ++i) worlds[i] = motion * pose.world(parts[i]);
        if (root != kNoJoint) pose.restore(root, root_at(f, pose.world(root)));
        for (const int follower : followers)
            pose.restore(follower, pose.world(root) * from_rest * character.rest[follower]);
        for (std::size_t i = 0; i < parts.size(); ++i) pose.restore(parts[i], worlds[i]);
    }
}

std::vector<int> find_carriers(const Character& character, const std::vector<const Clip*>& clips, Cast cast) {
    const Skeleton& skeleton = character.skeleton;
    const std::vector<int> others = other_bodies(character);
    const int body = body_joint(character);
    std::vector<int> carriers;
    std::vector<bool> is_carried(skeleton.joints.size());
    for (int j = 0; j < skeleton.size(); ++j) {
        is_carried[j] = skeleton[j].parent != kNoJoint && is_carried[skeleton[j].parent];
        const auto is_anothers = [&](int other) {
            return is_or_carries(skeleton, j, other) || is_ancestor(skeleton, other, j);
        };
        if (is_carried[j] || (cast == Cast::one_character && std::ranges::any_of(others, is_anothers))) continue;
        is_carried[j] = j == body || (j == character.rig.root && skeleton[j].is_bone) ||
                        std::ranges::count(others, j) > 0 ||
                        std::ranges::any_of(clips, [&](const Clip* clip) { return clip->tracks[j].varies(); });
        if (is_carried[j]) carriers.push_back(j);
    }
    return carriers;
}

void move_joints(const Skeleton& skeleton, Clip& clip, const std::vector<int>& joints,
                 const std::function<Affine(int)>& motion) {
    PoseEditor pose(skeleton, clip);
    for (int f = 0; f < clip.frames; ++f) {
        pose.seek(f);
        const Affine own = motion(f);
        for (const int joint : joints) pose.restore(joint, own * pose.world(joint));
    }
}

std::vector<Stance> read_path(const Character& character, const BakedClip& baked, int body) {
    const RootPath path = find_root_path(character, baked.clip, baked.timeline, body, RootMotion().smoothing_s, false);
    const double ahead = path.start.heading + heading_of(character.forward);
    std::vector<Stance> stances(baked.clip.frames, {path.start.origin, ahead});
    for (int f = baked.timeline.first; f < baked.clip.frames && path.moves; ++f) {
        stances[f] = {flattened(path.stances[f].origin),
                      ahead + path.stances[f].heading - path.stances[baked.timeline.first].heading};
    }
    return stances;
}

}  // namespace rigbake
