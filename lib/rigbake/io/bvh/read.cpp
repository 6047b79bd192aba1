// BVH, which declares no unit, no up axis, and not what its position channels mean.

#include "rigbake/anim/pose.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/bvh/bvh.hpp"
#include "rigbake/io/bvh/parse.hpp"
#include "rigbake/io/resample.hpp"
#include "rigbake/io/seal.hpp"
#include "rigbake/maths/simd/kernels.hpp"

namespace rigbake::bvh {
namespace {

/// A frame time is written in few digits, rounded or cut: 0.0083 means 120 fps.
double rate_of(double frame_time) {
    constexpr double kMostRounding = 0.025;  // Two digits, as in 0.017, miss by no more.
    const double rate = 1 / frame_time;
    if (std::abs(rate - std::round(rate)) < 1e-7 * rate) return std::round(rate);
    double scale = 1;  // Makes the digits that were written a whole number.
    while (scale < 1e9 && std::abs(frame_time * scale - std::round(frame_time * scale)) > 1e-6) scale *= 10;
    for (const double common : {30.0, 60.0, 120.0, 24.0, 240.0, 48.0, 90.0, 72.0, 96.0, 15.0, 12.0, 150.0, 180.0,
                                30 / 1.001, 60 / 1.001, 24 / 1.001, 120 / 1.001}) {
        const double lost = scale / common - std::round(frame_time * scale);
        if (lost >= -0.5 && lost < 1 && std::abs(common / rate - 1) < kMostRounding) return common;
    }
    return snap_rate(rate, 5e-4);
}

/// Position channels are as written, and zero along an axis that has none.
void read_tracks(const File& file, Clip& clip) {
    // A block of rows at a time, which stays in the processor's cache while each joint takes its columns.
    std::vector<Lanes<float>> angles(file.row_length);
    std::vector<AxisTurn> turns;
    for (int first = 0; first < clip.frames; first += kBlockFrames) {
        const int count = std::min(kBlockFrames, clip.frames - first);
        for (std::size_t j = 0; j < file.columns.size(); ++j) {
            Track& track = clip.tracks[j];
            turns.clear();
            for (const Column& column : file.columns[j]) {
                const auto at = [&](int lane) { return file.numbers[(first + lane) * file.row_length + column.index]; };
                if (column.kind == Column::Kind::rotation) {
                    for (int lane = 0; lane < count; ++lane) angles[column.index][lane] = at(lane);
                    turns.push_back({column.axis, {angles[column.index].data(), true}});
                    continue;
                }
                const bool scales = column.kind == Column::Kind::scale;
                std::vector<Vec3f>& values = (scales ? track.scale : track.translation).values;
                values.resize(clip.frames, Vec3f(scales ? 1 : 0));
                for (int lane = 0; lane < count; ++lane) values[first + lane][column.axis] = at(lane);
            }
            if (turns.empty()) continue;
            track.rotation.values.resize(clip.frames);
            kernels().from_euler(kNoRotation, turns, kNoRotation, count, &track.rotation.values[first]);
        }
    }
}

/// The part of a joint's OFFSET that lies along its position channels.
Vec3 keyed_offset(const File& file, int joint) {
    Vec3 offset(0);
    for (const Column& column : file.columns[joint]) {
        if (column.kind == Column::Kind::position)
            offset[column.axis] = file.skeleton[joint].rest.translation[column.axis];
    }
    return offset;
}

/// The longest way along the bones from one end of the skeleton to another: for a person, toe to fingertip.
double longest_path(const Skeleton& skeleton) {
    std::vector<double> below(skeleton.joints.size(), 0);
    double longest = 0;
    for (int j = skeleton.size(); j-- > 1;) {
        // Hips under a still root have the place where the capture began as their offset.
        if (skeleton[j].parent == kNoJoint || (j == 1 && children_of(skeleton, 0).size() == 1)) continue;
        const double branch = below[j] + glm::length(skeleton[j].rest.translation);
        double& parent = below[skeleton[j].parent];
        longest = std::max(longest, parent + branch);
        parent = std::max(parent, branch);
    }
    return longest;
}

/// Channels that add to OFFSET stay near zero; channels that replace it stay near OFFSET.
bool positions_add(const File& file, const Clip& clip) {
    const Skeleton& skeleton = file.skeleton;
    const auto votes = [&](int j) {
        const Vec3 offset = keyed_offset(file, j);
        double sum = 0;
        for (const Vec3f& value : clip.tracks[j].translation.values)
            sum += glm::dot(offset * 0.5 - Vec3(value), offset);
        return sum;
    };
    double others = 0;
    // One vote a joint: hips under a still root travel, and would outweigh all the rest.
    for (int j = 1; j < skeleton.size(); ++j) others += skeleton[j].parent == kNoJoint ? 0 : glm::sign(votes(j));
    if (others != 0) return others > 0;
    // The root travels, so it tells only when its OFFSET is a hip height, along one axis.
    const Vec3 root = glm::abs(skeleton[0].rest.translation);
    const double height = std::max(root.y, root.z);
    return height > 0.2 * longest_path(skeleton) && height > 0.95 * glm::length(root) && votes(0) > 0;
}

template <class Position>
std::pair<Vec3, Vec3> bounds(const Skeleton& skeleton, Position position) {
    std::pair box{Vec3(1e30), Vec3(-1e30)};
    for (int j = 0; j < skeleton.size(); ++j)
        box = {glm::min(box.first, position(j)), glm::max(box.second, position(j))};
    return box;
}

/// Three signs vote between Y and Z: the moving body is taller along it, stands on zero along it, and so is the zero
/// pose. A body on all fours is longer than it is tall, so standing plainly on one floor outweighs the rest.
Vec3 infer_up(const Skeleton& skeleton, const Clip& clip) {
    Vec3 size(0);
    Vec3 off_floor(0);
    Vec3 root(0);
    Pose pose(skeleton, clip);
    for (int frame = 0; frame < clip.frames; frame += clip.frames / 50 + 1) {
        pose.seek(frame);
        const auto [low, high] = bounds(skeleton, [&](int j) { return pose.position(j); });
        size += high - low;
        off_floor += glm::abs(low);
        root += pose.position(0);
    }
    // Its lowest point is at zero, it is not flat, and its root is held well up.
    const auto stands_along = [&](int axis, int other) {
        return off_floor[axis] < 0.15 * size[axis] && size[axis] > 0.35 * size[other] && root[axis] > 0.4 * size[axis];
    };
    const std::vector<Affine> rest = rest_world(skeleton);
    const auto [low, high] = bounds(skeleton, [&](int j) { return rest[j].position; });
    // Who crawls from the origin along Z seems to stand along it, but keeps closer to the true floor.
    if (high.y - low.y > high.z - low.z && off_floor.y < std::min(off_floor.z, 0.1 * size.z) && root.y > 0.4 * size.y)
        return kUp;
    if (stands_along(1, 2) != stands_along(2, 1)) return stands_along(1, 2) ? kUp : Vec3(0, 0, 1);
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
        const Quat turn = asset.skeleton[j].parent == kNoJoint ? to_y_up : kNoRotation;
        rest = {turn * rest.translation * unit_m, turn * rest.rotation, rest.scale};
        for (Vec3f& t : track.translation.values) t = (turn == kNoRotation ? Vec3(t) : turn * Vec3(t)) * unit_m;
        if (turn == kNoRotation) continue;
        for (Quatf& r : track.rotation.values) r = Quatf(turn * Quat(r));
    }
}

/// The zero pose need not share the motion's up axis, and hangs from the origin. Where the clip sets the root anyway,
/// the rest pose is stood on the ground.
void stand_rest_pose(Skeleton& skeleton, const Track& root_track, bool is_upright) {
    Transform& root = skeleton.joints[0].rest;
    const auto rest_bounds = [&] {
        const std::vector<Affine> rest = rest_world(skeleton);
        return bounds(skeleton, [&](int j) { return rest[j].position; });
    };
    if (const std::vector<Quatf>& turns = root_track.rotation.values; !turns.empty() && !is_upright) {
        // A pose that is long along Z is a Z-up person's, unless the motion keeps its Y up, as an animal's does.
        double upright = 0;
        for (const Quatf& turn : turns) upright += (Quat(turn) * kUp).y / static_cast<double>(turns.size());
        root.rotation = kNoRotation;
        if (const auto [low, high] = rest_bounds(); high.z - low.z > high.y - low.y && upright < 0.7)
            root.rotation = shortest_arc(kForward, kUp);
    }
    if (!root_track.translation.values.empty()) root.translation.y -= rest_bounds().first.y;
}

/// Takes out each joint that only holds the OFFSET of the next, as the writer leaves them.
void join_offsets(File& file) {
    const std::vector<Joint> joints = std::exchange(file.skeleton.joints, {});
    const std::vector<std::vector<Column>> columns = std::exchange(file.columns, {});
    const auto is_still = [&](const Column& column) {
        for (std::size_t at = column.index; at < file.numbers.size(); at += file.row_length) {
            if (file.numbers[at] != 0) return false;
        }
        return column.kind == Column::Kind::rotation;
    };
    std::vector<int> kept_as;  // For one that is taken out, its parent.
    std::vector<Vec3> held(joints.size(), Vec3(0));
    for (std::size_t j = 0; j < joints.size(); ++j) {
        Joint joint = joints[j];
        if (joint.parent != kNoJoint) {
            joint.rest.translation += held[joint.parent];
            joint.parent = kept_as[joint.parent];
        }
        const bool holds_offset =
            joint.parent != kNoJoint && j + 1 < joints.size() && joints[j + 1].parent == static_cast<int>(j) &&
            columns[j + 1].size() == 6 && joints[j + 1].rest.translation == Vec3(0) &&
            joint.name.find(kOffsetSuffix) != std::string::npos && std::ranges::all_of(columns[j], is_still);
        kept_as.push_back(holds_offset ? joint.parent : file.skeleton.size());
        if (holds_offset) {
            held[j] = joint.rest.translation;
        } else {
            file.skeleton.joints.push_back(std::move(joint));
            file.columns.push_back(columns[j]);
        }
    }
}

}  // namespace

void read(std::string bytes, const ReadOptions& given, Asset& asset, Notes& notes) {
    std::string text = decode_text_file(std::move(bytes));
    File file = parse(text, notes);
    // Of a file that rigbake wrote, nothing has to be inferred.
    const bool is_own = bears_seal(std::exchange(text, {}));
    ReadOptions options = given;
    if (is_own) {
        join_offsets(file);
        options.unit_m = given.unit_m.value_or(0.01);
        options.up = given.up.value_or(kUp);
        options.bvh_positions = BvhPositions::add;
    }
    asset.axes_are_guessed = !options.up;
    const std::size_t steps = file.numbers.size() / file.row_length - 1;
    const double rate = rate_of(file.frame_time);
    if (std::abs(rate * file.frame_time - 1) > 1e-3)
        notes.note("a frame time of {:g} s is taken to mean {:.5g} fps", file.frame_time, rate);
    asset.skeleton = file.skeleton;
    asset.imported = std::make_shared<Model>();
    Clip& clip = asset.clips.emplace_back(make_clip(valid_utf8(path_text(asset.path.stem())),
                                                    static_cast<double>(steps) / rate, rate, file.skeleton.size()));
    read_tracks(file, clip);

    const bool add = options.bvh_positions == BvhPositions::automatic ? positions_add(file, clip)
                                                                      : options.bvh_positions == BvhPositions::add;
    for (int j = 0; j < file.skeleton.size(); ++j) {
        const Vec3f base = file.skeleton[j].rest.translation - (add ? Vec3(0) : keyed_offset(file, j));
        for (Vec3f& t : clip.tracks[j].translation.values) t += base;
    }
    const Vec3 up = options.up ? *options.up : infer_up(asset.skeleton, asset.clips[0]);
    const double unit_m = options.unit_m.value_or(infer_unit(asset.skeleton));
    convert(asset, unit_m, shortest_arc(up, kUp));
    stand_rest_pose(asset.skeleton, asset.clips[0].tracks[0], is_own);
    if (options.fps && *options.fps != rate) clip = resample(clip, *options.fps);
    if (!options.up || !options.unit_m) {
        notes.note(
            "BVH declares no unit or up axis: taking a unit of {:.4g} m and {} up; source.unit and source.up override "
            "them",
            unit_m, up.z > 0 ? "+Z" : (up.x > 0 ? "+X" : "+Y"));
    }
    if (add && options.bvh_positions == BvhPositions::automatic)
        notes.note("position channels are taken to add to OFFSET; source.bvh_positions overrides that");
}

}  // namespace rigbake::bvh
