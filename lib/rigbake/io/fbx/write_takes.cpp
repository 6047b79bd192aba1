// Clips as FBX takes, each with one layer of sampled curves.

#include <bit>
#include <map>
#include <set>
#include <unordered_set>

#include "rigbake/base/text.hpp"
#include "rigbake/io/fbx/curve.hpp"
#include "rigbake/io/fbx/document.hpp"
#include "rigbake/io/fbx/node_curves.hpp"
#include "rigbake/io/fbx/node_limits.hpp"
#include "rigbake/io/resample.hpp"
#include "rigbake/io/seal.hpp"

namespace rigbake::fbx {
namespace {

/// Removes all animation objects and their connections. Returns the takes' own records, in order.
std::vector<Record> remove_takes(File& file) {
    std::vector<Record> stacks;
    std::unordered_set<std::int64_t> removed;
    // Of objects that share an id, the first has its connections. Zero is the scene's.
    std::unordered_set<std::int64_t> taken{0};
    std::erase_if(file.root.child("Objects").children, [&](const Record& object) {
        if (object.name == "AnimationStack") stacks.push_back(object);
        const bool is_animation = object.name == "AnimationStack" || object.name == "AnimationLayer" ||
                                  object.name == "AnimationCurveNode" || object.name == "AnimationCurve";
        if (taken.insert(object.value(0).integer).second && is_animation) removed.insert(object.value(0).integer);
        return is_animation;
    });
    std::erase_if(file.root.child("Connections").children, [&](const Record& connection) {
        return std::any_of(connection.values.begin(), connection.values.end(),
                           [&](const Value& value) { return value.type != 'S' && removed.contains(value.integer); });
    });
    std::erase_if(file.root.child("Takes").children,
                  [](const Record& record) { return record.name == "Take" || record.name == kFbxSealRecord; });
    return stacks;
}

struct TakeWriter {
    Builder& builder;
    std::int64_t layer = 0;
    Value every_frame;  ///< Key times, compressed once for all curves.
    const std::vector<std::int64_t>& times;
    /// Some readers take a take's length from its keys, so one curve spans it even when nothing moves.
    bool needs_span = false;
    bool wrote_curve = false;
};

/// A constant curve has one key, or one at each end if it `spans` the take.
void add_curve(TakeWriter& out, std::vector<float> values, bool stepped, const std::vector<int>& frames, bool spans) {
    // A third, in ten-thousandths, for both tangent weights.
    const auto default_weights = std::bit_cast<float>(3333U | (3333U << 16U));
    constexpr std::int32_t kAutomaticTangents = kTangentAuto | kTimeIndependent | kClampProgressive;
    if (std::equal(values.begin() + 1, values.end(), values.begin())) values.resize(1);
    const bool holds = values.size() == 1;
    if (holds && (std::exchange(out.needs_span, false) || spans))
        values.resize(std::min<std::size_t>(2, out.times.size()), float{values[0]});
    out.wrote_curve = true;
    const std::vector ends{0, static_cast<int>(out.times.size()) - 1};
    Record& curve = out.builder.add("AnimationCurve", "", "AnimCurve", "");
    curve.add("Default", {double{values[0]}});
    curve.add("KeyVer", {4008});
    curve.add("KeyTime",
              {values.size() == out.times.size()
                   ? out.every_frame
                   : array_value(on_frames(out.times, values.size() == 1 ? std::vector{0} : (holds ? ends : frames)))});
    curve.add("KeyValueFloat", {array_value(values)});
    curve.add("KeyAttrFlags", {array_value<std::int32_t>({stepped ? kConstantKey : kLinearKey | kAutomaticTangents})});
    curve.add("KeyAttrDataFloat", {array_value<float>({0, 0, default_weights, 0})});
    curve.add("KeyAttrRefCount", {array_value<std::int32_t>({static_cast<std::int32_t>(values.size())})});
}

void add_curve_node(TakeWriter& out, const std::string& name, const CurveTarget& target,
                    const std::vector<Channel<float>>& components, const std::vector<int>& frames = {}) {
    Record& record = out.builder.add("AnimationCurveNode", name, "AnimCurveNode", "");
    const std::int64_t id = out.builder.last_id();
    for (std::size_t c = 0; c < components.size(); ++c) {
        set_property(record, target.channels[c], "Number", "", "A", {double{components[c].values[0]}});
    }
    out.builder.connect(id, out.layer);
    out.builder.connect(id, target.object, target.property);
    // Autodesk's SDK takes a property's range from its first curve.
    const bool moves =
        std::any_of(components.begin(), components.end(), [](const auto& c) { return c.values.size() > 1; });
    for (std::size_t c = 0; c < components.size(); ++c) {
        add_curve(out, on_frames(components[c].values, frames), components[c].stepped, frames, moves && c == 0);
        out.builder.connect(out.builder.last_id(), id, target.channels[c]);
    }
}

void add_node_curves(TakeWriter& out, const Node& node, const NodeCurves& curves, bool always) {
    constexpr std::array kShortNames{"T", "R", "S"};
    for (int p = 0; p < 3; ++p) {
        if (curves.needed.at(p) || (always && p == 0))
            add_curve_node(out, kShortNames.at(p), {node.id, kPlacementNames.at(p), {"d|X", "d|Y", "d|Z"}},
                           curves.components.at(p), curves.kept.at(p));
    }
}

/// The ids of each joint's blend shape channels.
using MorphIds = std::map<int, std::vector<std::int64_t>>;

MorphIds find_morph_ids(const Scene& scene, const Tree& tree) {
    MorphIds ids;
    for (const Node& node : tree.nodes) {
        for (const Object* channel : morph_channels(*scene.by_id.at(node.id))) ids[node.joint].push_back(channel->id);
    }
    return ids;
}

const Node& node_of(const Tree& tree, int joint) {
    return *std::find_if(tree.nodes.begin(), tree.nodes.end(), [&](const Node& node) { return node.joint >= joint; });
}

/// Gives each event curve the custom property that it drives.
void declare_events(File& file, const Scene& scene, const Tree& tree, const std::vector<ClipEvents>& events) {
    std::vector<Record>& records = file.root.child("Objects").children;
    for (const ClipEvents& clip : events) {
        for (const auto& curve : clip.curves) {
            Record& model = records[scene.by_id.at(node_of(tree, clip.joint).id) - scene.objects.data()];
            set_property(model, curve.first, "Number", "", "A+U", {0.0});
        }
    }
}

void add_other_curves(TakeWriter& out, const Tree& tree, const Clip& clip, const ClipEvents& events,
                      const MorphIds& morph_ids) {
    std::set<std::pair<std::int64_t, std::string>> replaced;
    for (const auto& [name, channel] : events.curves) {
        const std::int64_t id = node_of(tree, events.joint).id;
        add_curve_node(out, name, {id, name, {"d|" + name}}, {channel});
        replaced.emplace(id, name);
    }
    std::unordered_set<std::int64_t> written;  // Instances of one mesh share their channels.
    for (const Curve& curve : clip.curves) {
        if (curve.morph_joint == kNoJoint) {
            const CurveTarget target = curve_target_from(curve.target);
            if (!replaced.contains({target.object, target.property}))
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

bool anything_moves(const std::vector<NodeCurves>& nodes) {
    for (const NodeCurves& node : nodes) {
        for (std::size_t p = 0; p < node.components.size(); ++p) {
            for (const Channel<float>& component : node.components[p]) {
                const std::vector<float>& v = component.values;
                const auto differs = [&](int frame) { return v[frame] != v[0]; };
                const bool moves = node.kept[p].empty() || v.size() == 1
                                       ? !std::equal(v.begin() + 1, v.end(), v.begin())
                                       : std::any_of(node.kept[p].begin(), node.kept[p].end(), differs);
                if (node.needed[p] && moves) return true;
            }
        }
    }
    return false;
}

/// Returns the names of the nodes whose limits would have changed the baked motion.
std::vector<std::string> lift_limits(File& file, const Scene& scene, const Tree& tree,
                                     const std::vector<std::vector<NodeCurves>>& clips) {
    std::vector<Record>& records = file.root.child("Objects").children;
    std::vector<std::string> names;
    for (std::size_t n = 0; n < tree.nodes.size(); ++n) {
        const Object& model = *scene.by_id.at(tree.nodes[n].id);
        bool lifted = false;
        for (const std::vector<NodeCurves>& curves : clips)
            lifted = lift_passed_limits(model, curves[n], records[&model - scene.objects.data()]) || lifted;
        if (lifted) names.push_back(model.name);
    }
    return names;
}

/// Keeps the file pointing at a take that exists, and declares the clips' rate if it did not have it.
void update_settings(File& file, const std::vector<std::string>& names, double old_rate, const std::vector<Clip>& clips,
                     bool reduced) {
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
    // A reader finds a faster clip's rate from its keys, if it has them all.
    const auto [slowest, fastest] =
        std::minmax_element(clips.begin(), clips.end(), [](const Clip& a, const Clip& b) { return a.fps < b.fps; });
    const double fps = (reduced ? fastest : slowest)->fps;
    if (fps != old_rate) declare_rate(file.root.child("GlobalSettings"), fps);
}

}  // namespace

std::vector<std::string> write_takes(File& file, const Tree& tree, const Skeleton& skeleton,
                                     const std::vector<Clip>& clips, const WriteOptions& options) {
    const std::vector<Record> old_stacks = remove_takes(file);
    const Scene scene = index_scene(file);  // It points into the file, so it is good only until records are added.
    const MorphIds morph_ids = find_morph_ids(scene, tree);
    const double old_rate = declared_rate(scene);
    const double tick_rate = ticks_per_second(file);
    std::vector<std::vector<NodeCurves>> solved(clips.size());
    parallel_for(options.spare_threads, clips.size(),
                 [&](std::size_t c) { solved[c] = solve_node_curves(tree, skeleton, clips[c], options.tolerance_m); });
    std::vector<std::string> unlimited = lift_limits(file, scene, tree, solved);
    declare_events(file, scene, tree, options.events);
    Builder builder(file);
    DistinctNames taken;
    std::vector<std::string> names;
    for (const Clip& clip : clips) {
        const std::vector<NodeCurves> curves = std::move(solved[names.size()]);
        const std::string wanted = clip.origin >= 0 ? stored_name(old_stacks[clip.origin], clip.name) : clip.name;
        const std::string& name = names.emplace_back(taken.claim(wanted.empty() ? "Take" : wanted));
        // Keys go on the frames of the rate that readers will take, so 23.976 is 24000 / 1001. A start that came from a
        // float is moved back onto its frame, and the clip with it; its length changes by no more than a float's
        // rounding.
        const double rate = snap_rate(clip.fps, 1e-5);
        const auto onto_frame = [&](double seconds, double tolerance) {
            const double nearest = std::round(seconds * rate) / rate;
            return std::abs(seconds - nearest) < tolerance ? nearest : seconds;
        };
        const double start = onto_frame(clip.start, 0.02 / rate);
        const double duration = onto_frame(clip.duration, 2e-6 + 1e-6 * (std::abs(start) + clip.duration));
        std::vector<std::int64_t> times(clip.frames);
        for (int frame = 0; frame < clip.frames; ++frame)
            times[frame] = std::llround((start + (frame + 1 < clip.frames ? frame / rate : duration)) * tick_rate);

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
        TakeWriter out{builder, builder.last_id(), array_value(times), times, !anything_moves(curves)};
        deflate(out.every_frame);
        builder.connect(out.layer, stack_id);
        for (std::size_t n = 0; n < curves.size(); ++n) {
            add_node_curves(out, tree.nodes[n], curves[n],
                            n + 1 == curves.size() && !out.wrote_curve && clip.curves.empty());
        }
        add_other_curves(out, tree, clip, options.events.empty() ? ClipEvents() : options.events.at(names.size() - 1),
                         morph_ids);
    }
    update_settings(file, names, old_rate, clips, options.tolerance_m.has_value());
    file.root.child("Takes").add(kFbxSealRecord, {std::string(kBlankSeal)});
    builder.count_definitions();
    return unlimited;
}

}  // namespace rigbake::fbx
