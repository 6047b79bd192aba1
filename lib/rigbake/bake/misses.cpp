#include "rigbake/bake/misses.hpp"

#include "rigbake/analyse/body_contacts.hpp"

namespace rigbake {
namespace {

/// Whether the goal is the config's own, and not a contact that the clip came with.
bool is_set_by_config(const MissedGoal& miss) {
    const bool keeps_contacts =
        miss.layer == BodyContactLayer::kType || miss.layer == FootRoll::kType || miss.layer == Smooth::kType;
    return !keeps_contacts && miss.cause != Cause::in_ground && miss.cause != Cause::in_body;
}

/// Whether it is a foot that is off its step, or a hand or the seat that is off what it rests on for a while. No eye
/// follows a touch in passing or an elbow's contact, and what is in the ground or the body is judged on the clip.
bool is_watched_contact(const MissedGoal& miss, const Character& character, const Clip& clip) {
    constexpr double kRestingS = 0.3;
    constexpr double kEasingS = 0.1;  // A contact fades in and out.
    if (miss.cause == Cause::in_ground || miss.cause == Cause::in_body) return false;
    const auto is_its_joint = [&](int joint) {
        return joint != kNoJoint && joint_label(character.skeleton, joint) == miss.joint;
    };
    if (std::ranges::any_of(legs_of(character), [&](const Chain& leg) { return is_its_joint(leg.joints.back()); }))
        return true;
    return std::ranges::any_of(list_body_contacts(clip), [&](const BodyTouch& touch) {
        const double start = clip.time(touch.frames.first);
        const double end = clip.time(touch.frames.last);
        const bool is_its_part = touch.part.kind == PartKind::hand
                                     ? is_its_joint(character.rig.sides.at(touch.part.side).hand)
                                     : touch.part.kind == PartKind::hips && is_its_joint(character.rig.hips);
        return is_its_part && end - start >= std::min(kRestingS, clip.duration) && miss.time > start - kEasingS &&
               miss.time < end + kEasingS;
    });
}

/// Whether the limit on the fault that such a miss leaves in the clip is turned off.
bool is_waived_as_fault(const MissedGoal& miss, const std::map<std::string, double>& limits) {
    const auto is_off = [&](Fault fault) { return limits.at(kind_of(fault).key) == HUGE_VAL; };
    if (miss.cause == Cause::slides) return is_off(miss.layer == FootRoll::kType ? Fault::slide : Fault::hand_slide);
    if (miss.cause == Cause::hovers) return is_off(Fault::floating);
    if (miss.cause == Cause::in_ground) return is_off(Fault::penetration);
    return miss.cause == Cause::in_body && is_off(Fault::inside);
}

/// Whether a later layer has planted the feet again that `smooth` could not keep in place.
bool is_replanted(const MissedGoal& miss, const std::vector<const Layer*>& layers) {
    if (miss.layer != Smooth::kType) return false;
    bool is_planted = false;
    for (const Layer* layer : layers) {
        if (std::holds_alternative<Smooth>(layer->settings)) is_planted = false;
        if (std::holds_alternative<FootRoll>(layer->settings)) is_planted = true;
    }
    return is_planted;
}

/// Nothing when the clip no longer shows that moment.
std::optional<double> time_in_clip(const MissedGoal& miss, const Clip& clip) {
    const std::vector<float>& times = clip.source_time.values;
    if (!miss.source_time || times.empty()) return miss.time;
    const double wanted = *miss.source_time;
    const auto [earliest, latest] = std::minmax_element(times.begin(), times.end());
    if (wanted < *earliest - 0.5 / clip.fps || wanted > *latest + 0.5 / clip.fps) return std::nullopt;
    const auto nearest = std::min_element(
        times.begin(), times.end(), [&](float a, float b) { return std::abs(a - wanted) < std::abs(b - wanted); });
    return clip.time(static_cast<int>(nearest - times.begin()));
}

}  // namespace

void settle_misses(const std::vector<CheckRule>& rules, const Character& character, const Path& file, BakedClip& baked,
                   Notes& notes) {
    if (baked.misses.empty()) return;
    const std::map<std::string, double> limits = limits_for(rules, baked.clip.name, file);
    for (MissedGoal& miss : std::exchange(baked.misses, {})) {
        if (is_replanted(miss, baked.layers)) continue;
        const bool is_set = is_set_by_config(miss);
        const bool is_length = miss.unit == "mm";
        const char* key = !is_length ? kGoalDeg : (is_set ? kGoalMm : kContactMm);
        const bool is_waived = limits.at(key) == HUGE_VAL || (!is_set && is_waived_as_fault(miss, limits));
        const std::string text = fmt::format(R"(clip "{}": {} misses its goal for "{}" by {:.0f} {})", baked.clip.name,
                                             miss.layer, miss.joint, miss.size, miss.unit);
        const std::optional<double> time = time_in_clip(miss, baked.clip);
        if (!time) {
            // Only its worst moment is known. A contact's other moments are judged on the finished clip.
            notes.add(
                is_set && !is_waived ? Severity::warning : Severity::detail,
                text + " in a part that a later layer cuts away; cut first, to have the part that is kept judged");
            continue;
        }
        miss.time = *time;
        // Bodies differ in girth, so a touch of one's own body is less exact than one of the ground.
        const double leeway = miss.cause == Cause::parts_from_body ? 2 : 1;
        const double limit = limits.at(key) * leeway * (is_length ? body_size(character) : 1);
        if (!is_waived && (is_set || is_watched_contact(miss, character, baked.clip)) && miss.size > limit)
            miss.limit = fmt::format("{} allows {:.0f} here", key, limit);
        notes.add(is_waived ? Severity::detail : Severity::warning,
                  fmt::format("{} at {:.2f} s; {}", text, miss.time, miss.mend));
        baked.misses.push_back(std::move(miss));
    }
}

}  // namespace rigbake
