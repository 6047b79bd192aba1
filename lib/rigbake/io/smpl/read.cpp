#include <set>

#include "rigbake/base/text.hpp"
#include "rigbake/io/numpy/arrays.hpp"
#include "rigbake/io/smpl/body.hpp"
#include "rigbake/io/smpl/smpl.hpp"

namespace rigbake::smpl {
namespace {

constexpr double kVideoFps = 30;
constexpr double kTextToMotionFps = 20;  // HumanML3D's, which such models are trained on.

struct NamedArray : numpy::Array {
    std::string name;
};

/// The arrays of an .npz file. Only those that are asked for are decoded.
struct Archive {
    std::map<std::string, numpy::Member> members;
    std::set<std::string> used;

    /// The first of `names` that it has.
    std::optional<NamedArray> find(std::initializer_list<const char*> names) {
        for (const char* name : names) {
            if (!members.contains(name)) continue;
            used.insert(name);
            return NamedArray{numpy::read_member(members.at(name), name), name};
        }
        return std::nullopt;
    }
};

/// Some joints' rotations, frame by frame.
struct Rotations {
    std::string name;
    std::size_t frames = 0;
    std::size_t joints = 0;
    std::vector<Quatf> values;
};

/// Tools write a batch of one motion as a first dimension.
void drop_batch(numpy::Array& array, std::size_t usual_dimensions) {
    if (array.shape.size() > usual_dimensions && array.shape[0] == 1) array.shape.erase(array.shape.begin());
}

/// From axes times angles, as [frame, 3 x joint] or [frame, joint, 3], or from matrices, as [frame, joint, 3, 3].
/// `single` says that it holds one joint.
Rotations read_rotations(NamedArray array, bool single = false) {
    std::vector<std::size_t>& shape = array.shape;
    const std::string as_saved = numpy::shape_text(array);
    const bool matrices = shape.size() > (single ? 2U : 3U) && shape.back() == 3 && shape[shape.size() - 2] == 3;
    const std::size_t width = matrices ? 9 : 3;
    if (!single && shape.size() == 3 && shape.back() != 3) drop_batch(array, 2);
    drop_batch(array, matrices ? 4 : 3);
    const std::size_t frames = single ? array.values.size() / width : (shape.size() > 1 ? shape[0] : 1);
    if (shape.empty() || shape.back() % 3 != 0 || (single && shape.back() != 3)) {
        fail("array \"{}\" has the shape {}; save three numbers a joint, its axis times its angle, for each frame",
             array.name, as_saved);
    }
    Rotations rotations{array.name, frames, array.values.size() / width / frames, {}};
    for (std::size_t i = 0; i < array.values.size(); i += width) {
        const double* v = &array.values[i];
        rotations.values.emplace_back(matrices ? orientation(Mat3(v[0], v[3], v[6], v[1], v[4], v[7], v[2], v[5], v[8]))
                                               : from_axis_angle({v[0], v[1], v[2]}));
    }
    return rotations;
}

void require_frames(const std::string& name, std::size_t frames, const Rotations& body) {
    if (frames != body.frames) {
        fail(R"(array "{}" has {} frames, and "{}" has {}; save the same frames of both)", name, frames, body.name,
             body.frames);
    }
}

/// The file's rotations, each with the index of its first joint.
struct PoseArrays {
    int joints = 0;  ///< Of the body that they are for.
    std::vector<std::pair<int, Rotations>> parts;
};

/// A body whose root, hands and face are arrays of their own.
PoseArrays read_parts(Archive& archive, Rotations body, Notes& notes) {
    if (body.joints != kBodyJoints - 1 && body.joints != kSmplJoints - 1)
        fail("array \"{}\" has {} joints; SMPL's has 23, and SMPL-H's and SMPL-X's 21", body.name, body.joints);
    PoseArrays poses{static_cast<int>(body.joints) + 1, {}};
    poses.parts.emplace_back(1, std::move(body));
    const std::optional<NamedArray> root = archive.find({"global_orient", "root_orient"});
    if (!root)
        fail(R"(it has "{}" and no "global_orient"; save the pelvis's rotation too)", poses.parts[0].second.name);
    poses.parts.emplace_back(0, read_rotations(*root, true));
    if (poses.joints == kSmplJoints) return poses;

    constexpr int kFingers = kBodyJoints + kFaceJoints;
    struct Extra {
        const char* name;
        int first;
        int joints;
    };
    for (const auto& [name, first, joints] : {Extra{"jaw_pose", kBodyJoints, 1},
                                              {"pose_jaw", kBodyJoints, 1},
                                              {"leye_pose", kBodyJoints + 1, 1},
                                              {"reye_pose", kBodyJoints + 2, 1},
                                              {"pose_eye", kBodyJoints + 1, 2},
                                              {"pose_hand", kFingers, 2 * kHandJoints},
                                              {"left_hand_pose", kFingers, kHandJoints},
                                              {"right_hand_pose", kFingers + kHandJoints, kHandJoints}}) {
        const std::optional<NamedArray> array = archive.find({name});
        if (!array) continue;
        const std::size_t count = poses.parts[0].second.frames * joints;
        if (array->values.size() != 3 * count && array->values.size() != 9 * count) {
            notes.warn(
                "array \"{}\" has the shape {}, which is not {} rotations a frame, and is left out; principal "
                "components "
                "need the model, so save the rotations",
                name, numpy::shape_text(*array), joints);
            continue;
        }
        Rotations part = read_rotations(*array, joints == 1);
        require_frames(part.name, part.frames, poses.parts[0].second);
        if (std::cmp_not_equal(part.joints, joints))
            fail("array \"{}\" has {} joints; save {}", name, part.joints, joints);
        poses.parts.emplace_back(first, std::move(part));
        poses.joints = kSmplXJoints;
    }
    return poses;
}

std::optional<PoseArrays> read_poses(Archive& archive, Notes& notes) {
    if (const std::optional<NamedArray> whole = archive.find({"poses", "pose"})) {
        Rotations all = read_rotations(*whole);
        if (!std::set<std::size_t>{kBodyJoints, kSmplJoints, kSmplHJoints, kSmplXJoints}.contains(all.joints)) {
            fail("array \"{}\" has the shape {}; a frame of SMPL has 72 numbers, of SMPL-H 156 and of SMPL-X 165",
                 whole->name, numpy::shape_text(*whole));
        }
        PoseArrays poses{static_cast<int>(all.joints), {}};
        poses.parts.emplace_back(0, std::move(all));
        return poses;
    }
    const std::optional<NamedArray> body = archive.find({"body_pose", "pose_body"});
    if (!body) return std::nullopt;
    return read_parts(archive, read_rotations(*body), notes);
}

double read_rate(Archive& archive, const ReadOptions& options, double usual, Notes& notes) {
    constexpr double kFastest = 10'000;
    if (options.recorded_fps) return *options.recorded_fps;
    const auto rate = archive.find({"mocap_framerate", "mocap_frame_rate", "fps", "frame_rate", "framerate"});
    if (!rate) {
        notes.note("it holds no frame rate: taking {:g} fps; source.recorded_fps overrides that", usual);
        return usual;
    }
    if (rate->values[0] < 1 || rate->values[0] > kFastest)
        fail("array \"{}\" gives {:g} frames a second; set source.recorded_fps", rate->name, rate->values[0]);
    return rate->values[0];
}

Clip& start_clip(std::size_t frames, double fps, int joints, Asset& asset) {
    const std::string name = valid_utf8(path_text(asset.path.stem()));
    const double duration = static_cast<double>(frames - 1) / fps;
    std::size_t poses = 0;
    count_poses(name, duration, fps, joints, poses);
    asset.skeleton = make_body(joints);
    return asset.clips.emplace_back(make_clip(name, duration, fps, joints));
}

void read_rotation_clip(Archive& archive, const PoseArrays& poses, const ReadOptions& options, Asset& asset,
                        Notes& notes) {
    const Rotations& body = poses.parts[0].second;
    Clip& clip = start_clip(body.frames, read_rate(archive, options, kVideoFps, notes), poses.joints, asset);
    for (const auto& [first, part] : poses.parts) {
        require_frames(part.name, part.frames, body);
        for (std::size_t j = 0; j < part.joints; ++j) {
            std::vector<Quatf>& keys = clip.tracks[first + j].rotation.values = {};
            for (std::size_t f = 0; f < part.frames; ++f) keys.push_back(part.values[f * part.joints + j]);
        }
    }
    std::vector<Vec3f>& places = clip.tracks[0].translation.values;
    const std::optional<NamedArray> travel = archive.find({"trans", "transl", "translation"});
    if (!travel) {
        places = {Vec3f(0)};
        return;
    }
    if (travel->shape.empty() || travel->shape.back() != 3)
        fail("array \"{}\" has the shape {}; save it as [frame, 3]", travel->name, numpy::shape_text(*travel));
    require_frames(travel->name, travel->values.size() / 3, body);
    for (std::size_t i = 0; i < travel->values.size(); i += 3)
        places.emplace_back(Vec3(travel->values[i], travel->values[i + 1], travel->values[i + 2]) *
                            options.unit_m.value_or(1));
}

void read_position_clip(Archive& archive, numpy::Array array, const ReadOptions& options, Asset& asset, Notes& notes) {
    constexpr std::size_t kFeatures = 263;
    const std::string as_saved = numpy::shape_text(array);
    drop_batch(array, 3);
    const std::vector<std::size_t>& shape = array.shape;
    if (shape.size() != 3 || (shape[1] != kBodyJoints && shape[1] != kSmplJoints) || shape[2] != 3) {
        fail("its shape is {}, and joint positions have [frame, 22 or 24, 3]; {}", as_saved,
             !shape.empty() && shape.back() == kFeatures
                 ? "these are HumanML3D's features, which its recover_from_ric turns into positions"
                 : "save them so, or save rotations as \"poses\" in an .npz");
    }
    std::vector<Vec3> positions;
    for (std::size_t i = 0; i < array.values.size(); i += 3)
        positions.emplace_back(array.values[i], array.values[i + 1], array.values[i + 2]);
    Clip& clip =
        start_clip(shape[0], read_rate(archive, options, kTextToMotionFps, notes), static_cast<int>(shape[1]), asset);
    // The unit is the power of ten that gives it a person's thigh.
    const int knee = find_joint(asset.skeleton, "left_knee");
    const double thigh = glm::distance(positions[knee], positions[asset.skeleton[knee].parent]);
    if (thigh < 1e-6) fail("on its first frame the left knee is at the hip; save the joints in SMPL's order");
    const double unit = options.unit_m.value_or(
        std::pow(10.0, std::round(std::log10(glm::length(asset.skeleton[knee].rest.translation) / thigh))));
    if (unit != 1 && !options.unit_m) notes.note("taking a unit of {:g} m; source.unit overrides that", unit);
    for (Vec3& position : positions) position *= unit;
    fit_positions(positions, asset.skeleton, clip);
}

/// AMASS has +Z up and most other tools +Y. If the pelvis is upright along neither, the legs decide later.
Vec3 likely_up(const Clip& clip, bool is_amass) {
    Vec3 sum(0);
    for (const Quatf& turn : clip.tracks[0].rotation.values) sum += up_of(Quat(turn));
    const Vec3 mean = sum / static_cast<double>(clip.frames);
    return is_amass && std::abs(mean.y) < 0.9 ? kForward : kUp;
}

}  // namespace

void read(std::string_view bytes, const ReadOptions& options, Asset& asset, Notes& notes) {
    Archive archive;
    if (asset.format == Format::npy) {
        read_position_clip(archive, numpy::parse_array(bytes, "the file"), options, asset, notes);
    } else {
        archive.members = numpy::list_members(bytes);
        if (const std::optional<PoseArrays> poses = read_poses(archive, notes)) {
            read_rotation_clip(archive, *poses, options, asset, notes);
        } else if (const std::optional<NamedArray> joints = archive.find({"joints", "positions"})) {
            read_position_clip(archive, *joints, options, asset, notes);
        } else {
            std::vector<std::string> names;
            for (const auto& member : archive.members) names.push_back(member.first);
            fail(R"(it has no "poses", "body_pose" or "joints", but {}; save the motion under one of those names)",
                 names.empty() ? "is empty" : "has " + quoted_list(names, 8));
        }
    }
    for (const char* face : {"expression", "expressions"}) {
        if (archive.members.contains(face))
            notes.note("array \"{}\" shapes the model's own face, and is not read", face);
    }
    Clip& clip = asset.clips[0];
    const Quat turn = shortest_arc(options.up.value_or(likely_up(clip, archive.used.contains("trans"))), kUp);
    for (Vec3f& place : clip.tracks[0].translation.values) place = turn * Vec3(place);
    for (Quatf& rotation : clip.tracks[0].rotation.values) rotation = Quatf(turn * Quat(rotation));
    if (options.fps && *options.fps != clip.fps) clip = resample(clip, *options.fps);
    asset.axes_are_guessed = !options.up;
    asset.imported = std::make_shared<Model>();
}

}  // namespace rigbake::smpl
