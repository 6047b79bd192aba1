#include "rigbake/bake/asked.hpp"

#include "rigbake/layers/edit/joint_mask.hpp"
#include "rigbake/retarget/leg_fold.hpp"

namespace rigbake {
namespace {

/// Adds what one layer asks for. A layer with no overload here is meant to keep the performance.
struct Asking {
    const Character& character;
    AskedChanges asked;

    void limb(int first_line) { asked.lines.set(first_line).set(first_line + 1); }
    void upper_body() {
        asked.lines.set(kTrunkLine);
        limb(kLeftArm);
        limb(kRightArm);
    }
    void legs() {
        asked.lines.set(kHipLine);
        limb(kLeftLeg);
        limb(kRightLeg);
        if (character.rig.quadruped) upper_body();
    }
    void on_ground(const GroundSettings& ground) {
        if (ground.mesh || (ground.plane && ground.plane->normal != kUp)) legs();
    }

    void operator()(const auto& /*settings*/) {}
    void operator()(const Aim& /*settings*/) { upper_body(); }
    void operator()(const AimOffsets& /*settings*/) { upper_body(); }
    void operator()(const Warp& /*settings*/) { legs(); }
    void operator()(const Loop& /*settings*/) { asked.closes_loop = true; }
    void operator()(const FootRoll& settings) { on_ground(settings.ground); }
    void operator()(const BodyContactLayer& settings) { on_ground(settings.ground.value_or(GroundSettings())); }
    /// A low-pass filter spreads a pose over about half of a period at its cutoff.
    void operator()(const Smooth& settings) { asked.blur_s += 0.5 / settings.cutoff_hz; }

    void operator()(const Mirror& /*settings*/) {
        asked.mirrors = !asked.mirrors;
        const auto before = asked.lines;
        for (int line = 0; line < kLineCount; ++line) asked.lines[line] = before[opposite_line(line)];
    }

    void operator()(const PoseLayer& settings) {
        if (settings.joints.empty()) return upper_body();
        const std::vector<bool> posed = joint_mask(character, settings.joints);
        for (int line = 0; line < kLineCount; ++line) {
            const int joint = joint_of_line(character.rig, line);
            if (joint != kNoJoint && posed[joint]) asked.lines.set(line);
        }
    }

    /// One that pulls the body after it, or that has joints of its own choosing, may move anything.
    void operator()(const Effector& settings) {
        const int end = resolve_joint(character, settings.joint);
        const bool pulls = std::ranges::any_of(settings.pull.keys, [](const auto& key) { return key.value > 0; });
        for (const int line : {kLeftLeg, kRightLeg, kLeftArm, kRightArm}) {
            const int middle = joint_of_line(character.rig, line + 1);
            if (!pulls && settings.limb.empty() && middle != kNoJoint && is_ancestor(character.skeleton, middle, end))
                return limb(line);
        }
        asked.lines.set();
    }
};

}  // namespace

AskedChanges asked_changes(const Character& character, const std::vector<const Layer*>& layers) {
    Asking asking{character, {}};
    for (const Layer* layer : layers) std::visit(asking, layer->settings);
    return asking.asked;
}

bool transfer_changes_poses(const TransferSettings& settings, const Character& source, const Character& target,
                            const std::string& clip, const Path& file) {
    const auto adjusts = [&](const ClipAdjustment& adjustment) { return names_clip(adjustment.clips, clip, file); };
    return settings.match_source || settings.hands > 0 || !settings.offsets.empty() ||
           std::ranges::any_of(settings.per_clip, adjusts) || target.rig.quadruped || has_bent_stance(source) ||
           has_bent_stance(target);
}

}  // namespace rigbake
