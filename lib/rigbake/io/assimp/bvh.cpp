// BVH, which declares no unit, no up axis, and not what its position channels mean.

#include <assimp/config.h>
#include <assimp/Importer.hpp>

#include <sstream>

#include "rigbake/anim/pose.hpp"
#include "rigbake/base/limits.hpp"
#include "rigbake/io/assimp/convert.hpp"
#include "rigbake/io/assimp/import.hpp"

namespace rigbake {
namespace {

/// Checks what Assimp would take on trust. Returns, for each ROOT, JOINT and End Site, whether it has position
/// channels.
std::vector<bool> scan(const std::string& text) {
    const std::size_t motion = text.find("MOTION");
    if (motion == std::string::npos) fail("it has no MOTION section, so it is truncated or not BVH; export it again");
    std::vector<bool> positioned;
    std::size_t channels = 0;
    int depth = 0;
    std::istringstream words(text);
    for (std::string word; words >> word && (word != "MOTION" || depth > 0);) {
        if (word == "OFFSET") positioned.push_back(false);
        if (word.size() == 9 && word.ends_with("position") && !positioned.empty()) positioned.back() = true;
        if (word.size() == 9 && (word.ends_with("position") || word.ends_with("rotation"))) ++channels;
        depth += word == "{" ? 1 : (word == "}" ? -1 : 0);
        if (depth > limits::kNesting)
            fail("its joints nest deeper than the limit of {}; export it again", limits::kNesting);
    }
    std::string label;
    double frames = 0;
    double frame_time = 0;
    words >> label >> frames >> label >> label >> frame_time;
    if (!(frames >= 1) || !(frame_time > 0))
        fail("MOTION needs \"Frames:\" of 1 or more and a \"Frame Time:\" above 0; export it again");
    std::size_t numbers = 0;
    const auto is_space = [&](std::size_t i) { return static_cast<unsigned char>(text[i]) <= ' '; };
    for (std::size_t i = words.eof() ? text.size() : static_cast<std::size_t>(words.tellg()); i < text.size(); ++i) {
        if (!is_space(i) && is_space(i - 1)) ++numbers;
    }
    if (channels == 0 || frames * static_cast<double>(channels) > static_cast<double>(numbers)) {
        fail("truncated: MOTION promises {} frames of {} channels but has {} numbers; export it again", frames,
             channels, numbers);
    }
    return positioned;
}

/// The longest way along the bones from one end of the skeleton to another: for a person, toe to fingertip.
double longest_path(const Skeleton& skeleton) {
    std::vector<double> below(skeleton.joints.size(), 0);
    double longest = 0;
    for (int j = skeleton.size(); j-- > 1;) {
        const double branch = below[j] + glm::length(skeleton[j].rest.translation);
        double& parent = below[skeleton[j].parent];
        longest = std::max(longest, parent + branch);
        parent = std::max(parent, branch);
    }
    return longest;
}

/// Channels that add to OFFSET stay near zero; channels that replace it stay near OFFSET.
bool positions_add(const Asset& asset, const std::vector<bool>& positioned) {
    const auto votes = [&](int j) {
        const Vec3 offset = asset.skeleton[j].rest.translation;
        double sum = 0;
        for (const Vec3f& value : asset.clips[0].tracks[j].translation.values)
            sum += glm::dot(offset * 0.5 - Vec3(value), offset);
        return positioned[j] ? sum : 0;
    };
    double others = 0;
    for (int j = 1; j < asset.skeleton.size(); ++j) others += votes(j);
    if (others != 0) return others > 0;
    // The root travels, so it tells only when its OFFSET is a hip height, along one axis.
    const Vec3 root = glm::abs(asset.skeleton[0].rest.translation);
    const double height = std::max(root.y, root.z);
    return height > 0.2 * longest_path(asset.skeleton) && height > 0.95 * glm::length(root) && votes(0) > 0;
}

template <class Position>
std::pair<Vec3, Vec3> bounds(const Skeleton& skeleton, Position position) {
    std::pair box{Vec3(1e30), Vec3(-1e30)};
    for (int j = 0; j < skeleton.size(); ++j)
        box = {glm::min(box.first, position(j)), glm::max(box.second, position(j))};
    return box;
}

/// Three signs vote between Y and Z: the moving body is taller along it, stands on zero along it, and so is the zero
/// pose.
Vec3 infer_up(const Skeleton& skeleton, const Clip& clip) {
    Vec3 size(0);
    Vec3 off_floor(0);
    Pose pose(skeleton, clip);
    for (int frame = 0; frame < clip.frames; frame += clip.frames / 50 + 1) {
        pose.seek(frame);
        const auto [low, high] = bounds(skeleton, [&](int j) { return pose.position(j); });
        size += high - low;
        off_floor += glm::abs(low);
    }
    const std::vector<Affine> rest = rest_world(skeleton);
    const auto [low, high] = bounds(skeleton, [&](int j) { return rest[j].position; });
    const std::array for_z{size.z > size.y, off_floor.z<off_floor.y, high.z - low.z> high.y - low.y};
    return std::count(for_z.begin(), for_z.end(), true) >= 2 ? Vec3(0, 0, 1) : kUp;
}

/// A known unit that makes the skeleton the size of a person, else the factor that does.
double infer_unit(const Skeleton& skeleton) {
    constexpr double kPersonM = 2.2;  // `longest_path` of an adult.
    const double length = longest_path(skeleton);
    if (length <= 0) return 0.01;
    // The last is the Acclaim unit of the CMU capture database.
    for (const double unit : {1.0, 0.01, 0.001, 0.0254, 0.1, 0.0254 / 0.45}) {
        if (std::abs(std::log(length * unit / kPersonM)) < 0.28) return unit;
    }
    return kPersonM / length;
}

void convert(Asset& asset, double unit_m, const Quat& to_y_up) {
    for (int j = 0; j < asset.skeleton.size(); ++j) {
        Transform& rest = asset.skeleton.joints[j].rest;
        Track& track = asset.clips[0].tracks[j];
        const Quat turn = j == 0 ? to_y_up : kNoRotation;
        rest = {turn * rest.translation * unit_m, turn * rest.rotation, rest.scale};
        for (Vec3f& t : track.translation.values) t = turn * Vec3(t) * unit_m;
        for (Quatf& r : track.rotation.values) r = Quatf(turn * Quat(r));
    }
}

/// The zero pose need not share the motion's up axis, and hangs from the origin. Where the clip sets the root anyway,
/// the rest pose is stood on the ground.
void stand_rest_pose(Skeleton& skeleton, const Track& root_track) {
    Transform& root = skeleton.joints[0].rest;
    const auto rest_bounds = [&] {
        const std::vector<Affine> rest = rest_world(skeleton);
        return bounds(skeleton, [&](int j) { return rest[j].position; });
    };
    root.rotation = kNoRotation;
    if (const auto [low, high] = rest_bounds(); high.z - low.z > high.y - low.y)
        root.rotation = shortest_arc(kForward, kUp);
    if (!root_track.translation.values.empty()) root.translation.y -= rest_bounds().first.y;
}

}  // namespace

void read_bvh(std::string_view bytes, const ReadOptions& options, Asset& asset, Notes& notes) {
    const std::string text = decode_text_file(bytes) + '\n';
    const std::vector<bool> positioned = scan(text);
    Assimp::Importer importer;
    importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    const aiScene* scene = importer.ReadFileFromMemory(text.data(), text.size(), 0, "bvh");
    if (scene == nullptr || scene->mRootNode == nullptr) {
        fail("not valid BVH ({}); export it again",
             replace_all(importer.GetErrorString(), "$$$___magic___$$$.bvh:", "line "));
    }
    import_motion(*scene, options, asset, notes);
    if (asset.clips.empty() || positioned.size() != asset.skeleton.joints.size())
        fail("a joint has no OFFSET or no channels; export it again");
    asset.imported = std::make_shared<Model>();

    const bool add = options.bvh_positions == BvhPositions::automatic ? positions_add(asset, positioned)
                                                                      : options.bvh_positions == BvhPositions::add;
    for (int j = 0; j < asset.skeleton.size(); ++j) {
        Joint& joint = asset.skeleton.joints[j];
        Track& track = asset.clips[0].tracks[j];
        joint.is_bone = true;
        track.scale = {};
        if (!positioned[j]) track.translation = {};
        for (Vec3f& t : track.translation.values) t += add ? Vec3f(joint.rest.translation) : Vec3f(0);
    }
    const Vec3 up = options.up ? *options.up : infer_up(asset.skeleton, asset.clips[0]);
    const double unit_m = options.unit_m.value_or(infer_unit(asset.skeleton));
    convert(asset, unit_m, shortest_arc(up, kUp));
    stand_rest_pose(asset.skeleton, asset.clips[0].tracks[0]);
    if (!options.up || !options.unit_m) {
        notes.note(
            "BVH declares no unit or up axis: taking a unit of {:.4g} m and {} up; source.unit and source.up override "
            "them",
            unit_m, up.z > 0 ? "+Z" : (up.x > 0 ? "+X" : "+Y"));
    }
    if (add && options.bvh_positions == BvhPositions::automatic)
        notes.note("position channels are taken to add to OFFSET; source.bvh_positions overrides that");
}

}  // namespace rigbake
