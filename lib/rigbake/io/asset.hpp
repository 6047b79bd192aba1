#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rigbake/anim/clip.hpp"
#include "rigbake/anim/model.hpp"
#include "rigbake/base/error.hpp"
#include "rigbake/base/files.hpp"
#include "rigbake/base/parallel.hpp"

namespace rigbake {

struct Character;
class MemoryFiles;

namespace gltf {
struct Document;
}
namespace fbx {
struct Document;
}

/// `terrain` is any format that holds only static meshes.
enum class Format { glb, gltf, fbx, bvh, collada, vrma, x, md5, npz, npy, terrain };

[[nodiscard]] std::string_view format_name(Format format);

/// The format that a file name promises, if it is one that rigbake reads clips from.
[[nodiscard]] std::optional<Format> format_of(const Path& path);

/// Whether a file name is that of a buffer, a texture or a list of materials, which models refer to.
[[nodiscard]] bool is_side_file_name(const Path& path);

[[nodiscard]] bool is_writable(std::optional<Format> format);

/// What a file is baked to when no format is asked for: its own, if that holds all that it had.
[[nodiscard]] Format default_output_format(std::optional<Format> own);

/// A loaded file: its node tree and clips in metres with +Y up, and the document that they came from.
struct Asset {
    Path path;
    Format format = Format::glb;
    Skeleton skeleton;
    std::vector<Clip> clips;

    std::map<std::string, int> declared_roles;  ///< A VRM humanoid map, by VRM's bone names.
    bool axes_are_guessed = false;              ///< The file does not say which way is up.
    std::shared_ptr<MemoryFiles> memory;        ///< Has the file and its textures, unless they are on disk.

    // Exactly one of these is set.
    std::shared_ptr<const gltf::Document> gltf;
    std::shared_ptr<const fbx::Document> fbx;
    std::shared_ptr<const Model> imported;
};

enum class BvhPositions { automatic, replace, add };

struct ReadOptions {
    std::optional<double> fps;         ///< Sample at this rate instead of the file's own.
    bool allow_outside_files = false;  ///< Load buffers and textures from outside the input's folder tree.
    // BVH and NumPy files declare none of these; each is inferred unless it is given.
    std::optional<double> unit_m;
    std::optional<Vec3> up;
    BvhPositions bvh_positions = BvhPositions::automatic;
    std::optional<double> recorded_fps;  ///< The rate of a NumPy file, which may not hold one.
    bool keep_non_finite = false;        ///< For `check`, which reports such keys itself.
    SpareThreads* spare_threads = nullptr;
};

/// Reads any supported file. Throws a FileError that names the file, the place and the mend.
[[nodiscard]] Asset read_asset(const Path& path, const ReadOptions& options, Notes& notes);

/// The same for the contents of `path`.
[[nodiscard]] Asset decode_asset(std::string bytes, const Path& path, const ReadOptions& options, Notes& notes);

// For readers, before they allocate: each throws a FileError past its limit.
void require_node_count(std::size_t count);
/// Adds a clip to `total`, the count of its file. Every clip is counted before the first is sampled.
void count_poses(const std::string& clip, double duration, double fps, int nodes, std::size_t& total);

/// Gives `joint` a new parent that moves nothing, in the skeleton and in the document. The new one takes its index.
void add_joint_above(Asset& asset, int joint, const std::string& name);

enum class ModelParts { skins, loose, everything };

/// The asset's meshes. With `skins`: only those that are skinned or hang from a bone, with only their positions,
/// weights and triangles. With `loose`: the same of the others.
[[nodiscard]] Model read_model(const Asset& asset, ModelParts parts, Notes& notes);

/// What is written beside a clip's motion, for an engine to import.
struct ClipEvents {
    int joint = 0;  ///< In FBX, the curves are custom properties of this joint.
    std::vector<std::pair<std::string, Channel<float>>> curves;
    std::string extras;  ///< In glTF, a JSON object whose members join the animation's `extras`. May be empty.
};

struct WriteOptions {
    Format format = Format::glb;
    bool meshes = true;
    // An FBX input keeps its own unit and up axis unless these are given; other inputs get centimetres and +Y.
    std::optional<double> fbx_unit_m;
    std::optional<Vec3> fbx_up;
    std::optional<double> tolerance_m;  ///< Keys are dropped as far as this allows.
    SpareThreads* spare_threads = nullptr;
    std::vector<ClipEvents> events;        ///< None, or one for each clip.
    const Character* character = nullptr;  ///< The asset's, for a VRM animation. Without it, roles are detected.
};

/// The bytes of `path` and of any file beside it, with `path` last, each sealed. Nothing is written yet.
/// In the asset's own format only the animation changes, along with any joint name or rest pose that was edited.
[[nodiscard]] std::vector<OutputFile> encode_asset(const Asset& asset, std::vector<Clip> clips, const Path& path,
                                                   const WriteOptions& options, Notes& notes);

}  // namespace rigbake
