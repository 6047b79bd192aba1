#include "rigbake/layers/edit/root_motion.hpp"

#include "rigbake/analyse/travel.hpp"
#include "rigbake/anim/pose.hpp"
#include "rigbake/body/limbs.hpp"

namespace rigbake {
namespace {

Affine to_motion(const Stance& stance) {
    return {glm::mat3_cast(yaw_rotation(stance.heading)), stance.origin};
}

/// What carries the motion under the root, or in the scene when there is no root.
std::vector<int> moving_parts(const Character& character, const Clip& clip, int body) {
    const Skeleton& skeleton = character.skeleton;
    std::vector<int> parts;
    for (const int child : children_of(skeleton, character.rig.root)) {
        bool moves = child == body || is_ancestor(skeleton, child, body);
        for (int j = child; j < skeleton.size() && !moves; ++j)
            moves = clip.tracks[j].varies() && (j == child || is_ancestor(skeleton, child, j));
        if (moves) parts.push_back(child);
    }
    return parts;
}

/// On each frame, puts the root at `root_at(frame)` and moves `parts` in the world by `change(frame)`.
template <class RootAt, class Change>
void move_root(const Character& character, Clip& clip, const std::vector<int>& parts, RootAt root_at, Change change) {
    PoseEditor pose(character.skeleton, clip);
    std::vector<Affine> worlds(parts.size());
    for (int f = 0; f < clip.frames; ++f) {
        pose.seek(f);
        for (std::size_t i = 0; i < parts.size(); ++i) worlds[i] = change(f) * pose.world(parts[i]);
        if (character.rig.root != kNoJoint)
            pose.restore(character.rig.root, root_at(f, pose.world(character.rig.root)));
        for (std::size_t i = 0; i < parts.size(); ++i) pose.restore(parts[i], worlds[i]);
    }
}

}  // namespace

void read_settings(const Field& field, RootMotion& settings) {
    field["mode"].choose({"extract", "in_place", "from_feet"}, settings.mode);
    assign(field["smoothing_s"].number({0, 10}), settings.smoothing_s);
    assign(field["heading"].flag(), settings.heading);
    assign(field["name"].text(), settings.joint_name);
}

void check_layer(const RootMotion& settings, const std::string& place, LayerContext& context) {
    if (settings.mode == RootMotion::Mode::from_feet) {
        require_roles(
            context.character,
            {"left_upper_leg", "left_lower_leg", "left_foot", "right_upper_leg", "right_lower_leg", "right_foot"},
            place);
    }
    if (settings.mode != RootMotion::Mode::in_place) require_roles(context.character, {"hips", "root"}, place);
}

void apply_layer(const RootMotion& settings, LayerContext& context, BakedClip& baked) {
    const Character& character = context.character;
    const Skeleton& skeleton = character.skeleton;
    Clip& clip = baked.clip;
    const int body = moving_body(character, clip);
    if (body == kNoJoint) return;
    const int root = character.rig.root;
    if (settings.mode == RootMotion::Mode::from_feet) {
        const std::vector<Vec3> travel = travel_from_feet(character, clip, baked.timeline, settings.smoothing_s / 4);
        PoseEditor pose(skeleton, clip);
        for (int f = 0; f < clip.frames; ++f) {
            pose.seek(f);
            pose.move_to(root, pose.position(root) + travel[f]);
        }
        return reread_motion(character, baked);
    }
    std::vector<Stance> path = smoothed_path(character, clip, baked.timeline, body, settings.smoothing_s);
    if (!settings.heading) {
        for (Stance& stance : path) stance.heading = 0;
    }
    const Affine rest = root == kNoJoint ? Affine() : character.rest[root];
    if (settings.mode == RootMotion::Mode::extract) {
        // A skinned mesh under the root goes with its joints, whatever its own node does.
        std::vector<int> children = children_of(skeleton, root);
        std::erase_if(children, [&](int j) {
            return skeleton[j].has_mesh && clip.tracks[j].empty() && children_of(skeleton, j).empty();
        });
        const Affine upright{rest.basis, kUp * rest.position.y};
        move_root(
            character, clip, children,
            [&](int f, const Affine& now) {
                return to_motion(path[f]) * Affine{upright.basis, kUp * now.position.y};
            },
            [](int /*frame*/) { return Affine(); });
    } else {
        if (const std::optional<std::vector<Stance>> authored = root_path(character, clip, baked.timeline, body))
            path = *authored;
        // It keeps facing the way that it starts.
        const double start = path[baked.timeline.first].heading;
        const auto undo = [&](int f) {
            return inverse(to_motion({path[f].origin, settings.heading ? path[f].heading - start : 0}));
        };
        move_root(
            character, clip, moving_parts(character, clip, body),
            [&](int /*frame*/, const Affine& /*now*/) { return rest; }, undo);
    }
    const std::optional<AimResult> aim = settings.mode == RootMotion::Mode::extract ? baked.aim : std::nullopt;
    reread_motion(character, baked);
    baked.aim = aim;
}

}  // namespace rigbake
