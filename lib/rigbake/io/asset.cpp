#include "rigbake/io/asset.hpp"

#include <set>

#include "rigbake/base/limits.hpp"
#include "rigbake/base/memory_files.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/assimp/import.hpp"
#include "rigbake/io/bvh/bvh.hpp"
#include "rigbake/io/fbx/fbx.hpp"
#include "rigbake/io/gltf/gltf.hpp"
#include "rigbake/io/gltf/vrm.hpp"
#include "rigbake/io/numpy/arrays.hpp"
#include "rigbake/io/seal.hpp"
#include "rigbake/io/smpl/smpl.hpp"
#include "rigbake/io/sound_numbers.hpp"

namespace rigbake {
namespace {

/// For bytes that came with no file name.
Format format_of_unnamed(std::string_view bytes) {
    constexpr std::size_t kSniffedBytes = 1024;
    if (bytes.starts_with("PK")) return Format::npz;
    const std::string start = lower_case(decode_text_file(std::string(bytes.substr(0, kSniffedBytes))));
    const std::string_view text =
        std::string_view(start).substr(std::min(start.find_first_not_of(" \t\r\n"), start.size()));
    if (text.starts_with("hierarchy")) return Format::bvh;
    if (text.starts_with('{')) return Format::gltf;
    if (text.starts_with("; fbx") || text.starts_with("fbxheader")) return Format::fbx;
    fail(
        "it does not start as FBX, glTF, BVH or NumPy files do; if it is of another format that rigbake reads, give it "
        "a name with that extension");
}

/// The contents decide between formats that have a signature, since files get renamed.
Format detect_format(const Path& path, std::string_view bytes) {
    if (bytes.empty()) fail("the file is empty; export it again");
    if (bytes.starts_with("version https://git-lfs")) fail("this is a Git LFS pointer; run `git lfs pull`");
    if (bytes.starts_with("glTF")) return Format::glb;
    if (bytes.starts_with("Kaydara FBX Binary")) return Format::fbx;
    if (bytes.starts_with(numpy::kArrayMagic)) return Format::npy;
    const std::string extension = extension_of(path);
    if (extension.empty() && memory_of(path)) return format_of_unnamed(bytes);
    if (extension == ".npy" && bytes.starts_with("PK")) return Format::npz;
    if (extension == ".pkl" || extension == ".pickle" || extension == ".pt") {
        fail(
            "this is a Python pickle, which can hold code, so rigbake never opens one; load it in Python and save it "
            "as "
            ".npz: numpy.savez(\"motion.npz\", poses=poses, trans=trans, mocap_framerate=30)");
    }
    if (extension == ".obj" || extension == ".ply" || extension == ".stl") return Format::terrain;
    const std::optional<Format> named = format_of(path);
    if (!named) {
        fail(
            "not a format that rigbake reads; use .fbx, .glb, .gltf, .vrm, .vrma, .bvh, .npz, .npy, .dae, .x or "
            ".md5mesh");
    }
    return named == Format::glb || named == Format::vrma ? Format::gltf : *named;
}

template <class Work>
auto naming_file(const Path& path, Work work) {
    try {
        return work();
    } catch (const FileError& error) {
        fail("{}: {}", path_text(path), error.what());
    }
}

/// For a document built anew, which has only the meshes in `model` and nothing else that a curve could drive.
std::vector<Clip> without_lost_curves(std::vector<Clip> clips, const Model& model, Notes& notes) {
    std::vector<std::string> lost;
    std::set<std::string> seen;
    for (Clip& clip : clips) {
        clip.origin = -1;
        std::erase_if(clip.curves, [&](const Curve& curve) {
            const bool carried = std::any_of(model.meshes.begin(), model.meshes.end(), [&](const Mesh& mesh) {
                return mesh.joint == curve.morph_joint && mesh.morphs.size() == curve.components.size();
            });
            if (!carried && seen.insert(curve.name).second) lost.push_back(curve.name);
            return !carried;
        });
    }
    if (!lost.empty()) {
        notes.warn(
            "these curves drive nothing in the output and are not carried: {}; a bake to the same format, with "
            "meshes, keeps them",
            quoted_list(lost, 6));
    }
    return clips;
}

std::vector<OutputFile> encode_unsealed(const Asset& asset, std::vector<Clip> clips, const Path& path,
                                        const WriteOptions& options, Notes& notes) {
    const bool to_fbx = options.format == Format::fbx;
    const auto only = [&](std::string bytes) {
        std::vector<OutputFile> files;
        files.push_back({path, std::move(bytes)});
        return files;
    };
    if (options.format == Format::bvh) {
        const std::vector<Clip> carried = without_lost_curves(std::move(clips), {}, notes);
        return only(naming_file(asset.path, [&] { return bvh::write(asset.skeleton, carried, notes); }));
    }
    if (extension_of(path) == ".vrm" && !(options.meshes && asset.gltf && gltf::is_vrm_character(*asset.gltf))) {
        fail(
            "{}: a .vrm must hold a VRM character with its meshes, and {} gives none; write .glb or .vrma, or set "
            "--target to a VRM",
            path_text(path), path_text(asset.path));
    }
    const auto has_mesh = [&] {
        return std::any_of(asset.skeleton.joints.begin(), asset.skeleton.joints.end(), std::mem_fn(&Joint::has_mesh));
    };
    const bool keeps_vrma = asset.gltf && gltf::is_vrm_animation(*asset.gltf) && (options.meshes || !has_mesh());
    if (options.format == Format::vrma && !keeps_vrma)
        return gltf::write_vrm_animation(asset, std::move(clips), path, options, notes);
    if ((options.meshes || keeps_vrma) && !to_fbx && asset.gltf) {
        return naming_file(asset.path, [&] {
            return gltf::write(*asset.gltf, asset.skeleton, std::move(clips), path, options, notes);
        });
    }
    if (options.meshes && to_fbx && asset.fbx) {
        if (fbx::has_axes(*asset.fbx, options))
            return only(
                naming_file(asset.path, [&] { return fbx::write(*asset.fbx, asset.skeleton, clips, options, notes); }));
        notes.warn(
            "another unit or up axis rebuilds the FBX: pivots, custom properties and constraints are not carried");
    }
    const Model model = options.meshes ? read_model(asset, ModelParts::everything, notes) : Model();
    std::vector<Clip> carried = without_lost_curves(std::move(clips), model, notes);
    if (to_fbx) return only(fbx::write_new(asset.skeleton, model, carried, options, asset.fbx.get()));
    // glTF has no take range and no negative times: an FBX take's start becomes time zero.
    for (Clip& clip : carried) clip.start = asset.gltf ? clip.start : 0;
    return gltf::write_new(asset.skeleton, model, std::move(carried), path, options, notes);
}

}  // namespace

std::string_view format_name(Format format) {
    switch (format) {
        case Format::glb: return "glb";
        case Format::gltf: return "gltf";
        case Format::fbx: return "fbx";
        case Format::bvh: return "bvh";
        case Format::collada: return "dae";
        case Format::vrma: return "vrma";
        case Format::x: return "x";
        case Format::md5: return "md5mesh";
        case Format::npz: return "npz";
        case Format::npy: return "npy";
        case Format::terrain: return "terrain";
    }
    return {};
}

std::optional<Format> format_of(const Path& path) {
    const std::string extension = extension_of(path);
    if (extension == ".vrm") return Format::glb;
    for (const Format format : {Format::glb, Format::gltf, Format::fbx, Format::bvh, Format::collada, Format::vrma,
                                Format::x, Format::md5, Format::npz, Format::npy}) {
        if (extension == fmt::format(".{}", format_name(format))) return format;
    }
    return std::nullopt;
}

bool is_side_file_name(const Path& path) {
    const std::set<std::string> extensions{".bin", ".mtl",  ".png",  ".jpg", ".jpeg", ".tga", ".bmp",
                                           ".dds", ".ktx2", ".webp", ".tif", ".tiff", ".exr", ".psd"};
    return extensions.contains(extension_of(path));
}

bool is_writable(std::optional<Format> format) {
    return format == Format::glb || format == Format::gltf || format == Format::fbx || format == Format::bvh ||
           format == Format::vrma;
}

Format default_output_format(std::optional<Format> own) {
    return own && is_writable(own) && own != Format::bvh ? *own : Format::glb;
}

void require_node_count(std::size_t count) {
    if (count > limits::kNodes)
        fail("it has {} nodes, past the limit of {}; export only the character", count, limits::kNodes);
}

void count_poses(const std::string& clip, double duration, double fps, int nodes, std::size_t& total) {
    // A track costs as much memory as a few frames do, even when it is empty.
    total += static_cast<std::size_t>(nodes) * (make_clip(clip, duration, fps, 0).frames + 4);
    if (total > limits::kPoses) {
        fail("with clip \"{}\" it passes the limit of {} frames times nodes; split the file, or lower --fps", clip,
             limits::kPoses);
    }
}

Asset read_asset(const Path& path, const ReadOptions& options, Notes& notes) {
    return decode_asset(read_file(path), path, options, notes);
}

Asset decode_asset(std::string bytes, const Path& path, const ReadOptions& options, Notes& notes) {
    return naming_file(path, [&] {
        Asset asset;
        asset.path = path;
        asset.memory = memory_of(path);
        const FileScope scope({asset.memory});
        asset.format = detect_format(path, bytes);
        switch (asset.format) {
            case Format::glb:
            case Format::gltf: gltf::read(std::move(bytes), options, asset, notes); break;
            case Format::fbx: fbx::read(std::move(bytes), options, asset, notes); break;
            case Format::bvh: bvh::read(std::move(bytes), options, asset, notes); break;
            case Format::npz:
            case Format::npy: smpl::read(bytes, options, asset, notes); break;
            default: read_through_assimp(bytes, options, asset, notes); break;
        }
        require_sound_motion(asset, !options.keep_non_finite);
        for (Clip& clip : asset.clips) tidy_channels(clip);
        return asset;
    });
}

Model read_model(const Asset& asset, ModelParts parts, Notes& notes) {
    const FileScope scope({asset.memory});
    return naming_file(asset.path, [&] {
        Model model = asset.gltf  ? gltf::read_model(*asset.gltf, parts, notes)
                      : asset.fbx ? fbx::read_model(*asset.fbx, parts, notes)
                                  : *asset.imported;
        require_sound_model(model, asset.skeleton);
        for (Mesh& mesh : model.meshes) {
            const int unweighted = normalise_influences(mesh);
            if (unweighted > 0 && parts == ModelParts::everything) {
                notes.warn("mesh \"{}\": {} vertices have no skin weight; {}", mesh.name, unweighted,
                           unweighted == std::ssize(mesh.positions) ? "they follow the bone nearest to most of them"
                                                                    : "each follows its nearest bone");
            }
        }
        return model;
    });
}

std::vector<OutputFile> encode_asset(const Asset& asset, std::vector<Clip> clips, const Path& path,
                                     const WriteOptions& options, Notes& notes) {
    const FileScope scope({asset.memory});
    std::vector<OutputFile> files = encode_unsealed(asset, std::move(clips), path, options, notes);
    for (OutputFile& file : files) seal(file);
    return files;
}

}  // namespace rigbake
