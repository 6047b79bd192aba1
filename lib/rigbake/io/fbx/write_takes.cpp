// Clips as FBX takes, each with one layer of sampled curves.

#include <bit>
#include <map>
#include <unordered_set>

#include "rigbake/base/text.hpp"
#include "rigbake/io/fbx/curve.hpp"
#include "rigbake/io/fbx/document.hpp"

namespace rigbake::fbx {
namespace {

/// Removes all animation objects and their connections. Returns the takes' own records, in order.
std::vector<Record> remove_takes(File& file) {
    std::vector<Record> stacks;
    std::unordered_set<std::int64_t> removed;
    std::erase_if(file.root.child("Objects").children, [&](const Record& object) {
        if (object.name == "AnimationStack") stacks.push_back(object);
        const bool is_animation = object.name == "AnimationStack" || object.name == "AnimationLayer" ||
                                  object.name == "AnimationCurveNode" || object.name == "AnimationCurve";
        if (is_animation) removed.insert(object.value(0).integer);
        return is_animation;
    });
    std::erase_if(file.root.child("Connections").children, [&](const Record& connection) {
        return std::any_of(connection.values.begin(), connection.values.end(),
                           [&](const Value& value) { return value.type != 'S' && removed.contains(value.integer); });
    });
    std::erase_if(file.root.child("Takes").children, [](const Record& record) { return record.name == "Take"; });
    return stacks;
}

struct TakeWriter {
    Builder& builder;
    std::int64_t layer = 0;
    Value every_frame;  ///< Key times, compressed once for all curves.
    Value first_frame;
    int frames = 1;
    /// Some readers take a take's length from its keys, so one curve spans it even when nothing moves.
    bool needs_span = false;
    bool wrote_curve = false;
};

void add_curve(TakeWriter& out, std::vector<float> values, bool stepped) {
    // A third, in ten-thousandths, for both tangent weights.
    const auto default_weights = std::bit_cast<float>(3333U | (3333U << 16U));
    constexpr std::int32_t kAutomaticTangents = 0x6100;
    if (std::equal(values.begin() + 1, values.end(), values.begin())) values.resize(1);
    if (std::exchange(out.needs_span, false)) values.resize(out.frames, float{values[0]});
    out.wrote_curve = true;
    Record& curve = out.builder.add("AnimationCurve", "", "AnimCurve", "");
    curve.add("Default", {double{values[0]}});
    curve.add("KeyVer", {4008});
    curve.add("KeyTime", {values.size() == 1 ? out.first_frame : out.every_frame});
    curve.add("KeyValueFloat", {array_value(values)});
    curve.add("KeyAttrFlags", {array_value<std::int32_t>({stepped ? kConstantKey : kLinearKey | kAutomaticTangents})});
    curve.add("KeyAttrDataFloat", {array_value<float>({0, 0, default_weights, 0})});
    curve.add("KeyAttrRefCount", {array_value<std::int32_t>({static_cast<std::int32_t>(values.size())})});
}

void add_curve_node(TakeWriter& out, const std::string& name, const CurveTarget& target,
                    const std::vector<Channel<float>>& components) {
    Record& record = out.builder.add("AnimationCurveNode", name, "AnimCurveNode", "");
    const std::int64_t id = out.builder.last_id();
    for (std::size_t c = 0; c < components.size(); ++c) {
        set_property(record, target.channels[c], "Number", "", "A", {double{components[c].values[0]}});
    }
    out.builder.connect(id, out.layer);
    out.builder.connect(id, target.object, target.property);
    for (std::size_t c = 0; c < components.size(); ++c) {
        add_curve(out, components[c].values, components[c].stepped);
        out.builder.connect(out.builder.last_id(), id, target.channels[c]);
    }
}

void add_node_curves(TakeWriter& out, const Node& node, const NodePoses& poses, const Track& track, double unit_m,
                     bool always) {
    constexpr std::array kShortNames{"T", "R", "S"};
    // A pivot moves a joint whose node has no translation keys, and needs none.
    const bool pivoted =
        node.settings.values[kRotationPivot] != Vec3(0) || node.settings.values[kScalingPivot] != Vec3(0);
    const std::array keyed{always || (!track.translation.values.empty() && !pivoted), !track.rotation.values.empty(),
                           !track.scale.values.empty()};
    const std::array stepped{track.translation.stepped, track.rotation.stepped, track.scale.stepped};
    std::array<std::vector<Channel<float>>, 3> curves;
    std::array<bool, 3> moved{};
    NodeSettings settings = node.settings;
    for (const Transform& pose : poses) {
        solve_placement(settings, pose, unit_m);
        for (int p = 0; p < 3; ++p) {
            const Vec3& value = settings.values.at(p);
            const Vec3& fixed = node.settings.values.at(p);
            // Within the rounding of a pose that was stored in floats.
            const double noise =
                p == kRotation
                    ? 1e-4
                    : 1e-6 * (glm::length(fixed) + (p == kScaling ? 0 : glm::length(pose.translation) / unit_m));
            moved.at(p) = moved.at(p) || glm::distance(value, fixed) > noise;
            curves.at(p).resize(3, {{}, stepped.at(p)});
            for (int c = 0; c < 3; ++c) curves.at(p)[c].values.push_back(static_cast<float>(value[c]));
        }
    }
    for (int p = 0; p < 3; ++p) {
        if (keyed.at(p) || moved.at(p))
            add_curve_node(out, kShortNames.at(p), {node.id, kPlacementNames.at(p), {"d|X", "d|Y", "d|Z"}},
                           curves.at(p));
    }
}

/// The ids of each joint's blend shape channels.
using MorphIds = std::map<int, std::vector<std::int64_t>>;

MorphIds find_morph_ids(const File& file, const Tree& tree) {
    const Scene scene = index_scene(file);
    MorphIds ids;
    for (const Node& node : tree.nodes) {
        for (const Object* channel : morph_channels(*scene.by_id.at(node.id))) ids[node.joint].push_back(channel->id);
    }
    return ids;
}

void add_other_curves(TakeWriter& out, const Clip& clip, const MorphIds& morph_ids) {
    std::unordered_set<std::int64_t> written;  // Instances of one mesh share their channels.
    for (const Curve& curve : clip.curves) {
        if (curve.morph_joint == kNoJoint) {
            const CurveTarget target = curve_target_from(curve.target);
            add_curve_node(out, target.property, target, curve.components);
            continue;
        }
        for (std::size_t c = 0; c < curve.components.size(); ++c) {
            const std::int64_t id = morph_ids.at(curve.morph_joint).at(c);
            Channel<float> percent = curve.components[c];
            for (float& value : percent.values) value *= 100;
            if (written.insert(id).second)
                add_curve_node(out, "DeformPercent", {id, "DeformPercent", {"d|DeformPercent"}}, {percent});
        }
    }
}

bool anything_moves(const Clip& clip) {
    const auto varies = [](const auto& channel) { return channel.values.size() > 1; };
    return std::any_of(clip.tracks.begin(), clip.tracks.end(), [&](const Track& track) {
        return varies(track.translation) || varies(track.rotation) || varies(track.scale);
    });
}

/// Keeps the file pointing at a take that exists, and declares the clips' rate if it did not have it.
void update_settings(File& file, const std::vector<std::string>& names, double old_rate,
                     const std::vector<Clip>& clips) {
    Record& current = file.root.child("Takes").child("Current");
    if (std::find(names.begin(), names.end(), current.text()) == names.end()) {
        current.values = {names.empty() ? "" : names[0]};
        current.has_block = false;
        const std::string active = current.text();
        for (Record& document : file.root.child("Documents").children) {
            if (document.name == "Document") set_property(document, "ActiveAnimStackName", "KString", "", "", {active});
        }
    }
    if (clips.empty()) return;
    // A reader finds a faster clip's rate from its keys.
    const double fps =
        std::min_element(clips.begin(), clips.end(), [](const Clip& a, const Clip& b) { return a.fps < b.fps; })->fps;
    if (fps != old_rate) declare_rate(file.root.child("GlobalSettings"), fps);
}

}  // namespace

void write_takes(File& file, const Tree& tree, const Skeleton& skeleton, const std::vector<Clip>& clips) {
    const std::vector<Record> old_stacks = remove_takes(file);
    const MorphIds morph_ids = find_morph_ids(file, tree);
    const double old_rate = declared_rate(index_scene(file));
    const double tick_rate = ticks_per_second(file);
    Builder builder(file);
    std::vector<std::string> taken;
    std::vector<std::string> names;
    for (const Clip& clip : clips) {
        const std::string& name =
            names.emplace_back(claim_distinct_name(clip.name.empty() ? "Take" : clip.name, taken));
        // Times that came from floats are moved back onto the frames that they were meant for.
        const auto ticks = [&](double seconds) -> std::int64_t {
            const double frame = std::round(seconds * clip.fps);
            return std::llround((std::abs(seconds * clip.fps - frame) < 0.02 ? frame / clip.fps : seconds) * tick_rate);
        };
        std::vector<std::int64_t> times(clip.frames);
        for (int frame = 0; frame < clip.frames; ++frame) times[frame] = ticks(clip.start + clip.time(frame));

        Record& stack = builder.add("AnimationStack", name, "AnimStack", "");
        const std::int64_t stack_id = builder.last_id();
        if (clip.origin >= 0) stack.children = old_stacks[clip.origin].children;
        for (const std::string range : {"Local", "Reference"}) {
            set_property(stack, range + "Start", "KTime", "Time", "", {times.front()});
            set_property(stack, range + "Stop", "KTime", "Time", "", {times.back()});
        }
        Record& take = file.root.child("Takes").add("Take", {name});
        take.add("FileName", {safe_file_name(name) + ".tak"});
        take.add("LocalTime", {times.front(), times.back()});
        take.add("ReferenceTime", {times.front(), times.back()});

        builder.add("AnimationLayer", "BaseLayer", "AnimLayer", "");
        TakeWriter out{builder,     builder.last_id(),    array_value(times), array_value<std::int64_t>({times[0]}),
                       clip.frames, !anything_moves(clip)};
        deflate(out.every_frame);
        builder.connect(out.layer, stack_id);
        for_each_node_poses(tree, skeleton, clip, [&](int n, const NodePoses& poses) {
            const Node& node = tree.nodes[n];
            const bool last_chance = n + 1 == std::ssize(tree.nodes) && !out.wrote_curve && clip.curves.empty();
            add_node_curves(out, node, poses, clip.tracks[node.joint], tree.axes.unit_m, last_chance);
        });
        add_other_curves(out, clip, morph_ids);
    }
    update_settings(file, names, old_rate, clips);
    builder.count_definitions();
}

}  // namespace rigbake::fbx
