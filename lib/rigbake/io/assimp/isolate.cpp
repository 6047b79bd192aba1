// Assimp can crash or hang on a damaged file, so it runs in a process of its own, which sends back what it read.

#include "rigbake/io/assimp/isolate.hpp"

#include <cstring>

#include "rigbake/base/process.hpp"
#include "rigbake/io/assimp/import.hpp"

namespace rigbake {
namespace {

constexpr const char* kReaderFlag = "--assimp-reader";

/// Whether this program answers to that flag. One that only links the library does not.
bool serves_as_reader = false;

struct ImportRequest {
    std::string path;
    Format format = Format::collada;
    ReadOptions options;
    std::string bytes;
};

struct Imported {
    std::string error;
    Skeleton skeleton;
    std::vector<Clip> clips;
    Model model;
    std::vector<Note> notes;
    std::vector<std::string> consulted;
};

auto members_of(ImportRequest& x) {
    return std::tie(x.path, x.format, x.options, x.bytes);
}
auto members_of(Imported& x) {
    return std::tie(x.error, x.skeleton.joints, x.clips, x.model.meshes, x.model.materials, x.model.images, x.notes,
                    x.consulted);
}
auto members_of(Joint& x) {
    return std::tie(x.name, x.parent, x.rest, x.is_bone, x.has_mesh);
}
auto members_of(Clip& x) {
    return std::tie(x.name, x.start, x.duration, x.fps, x.frames, x.tracks);
}
auto members_of(Track& x) {
    return std::tie(x.translation.values, x.rotation.values, x.scale.values, x.translation.stepped, x.rotation.stepped,
                    x.scale.stepped);
}
auto members_of(Mesh& x) {
    return std::tie(x.name, x.joint, x.positions, x.normals, x.colours, x.uv_sets, x.corners, x.triangle_materials,
                    x.morphs, x.bones, x.influences);
}
auto members_of(MorphTarget& x) {
    return std::tie(x.name, x.weight, x.offsets);
}
auto members_of(Material& x) {
    return std::tie(x.name, x.colour, x.emissive, x.metallic, x.roughness, x.colour_texture, x.normal_texture,
                    x.emissive_texture);
}
auto members_of(Image& x) {
    return std::tie(x.name, x.bytes);
}
auto members_of(Note& x) {
    return std::tie(x.severity, x.text);
}

/// Passes all of `value` through `copy(address, size)`, which either writes it or reads it.
template <class T, class Copy>
void transfer_bytes(T& value, Copy& copy) {
    if constexpr (std::is_trivially_copyable_v<T>) {
        copy(&value, sizeof(T));
    } else if constexpr (requires { value.resize(0); }) {
        std::size_t size = value.size();
        copy(&size, sizeof size);
        value.resize(size);
        if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
            if (size > 0) copy(value.data(), size * sizeof value[0]);
        } else {
            for (auto& item : value) transfer_bytes(item, copy);
        }
    } else {
        std::apply([&](auto&... members) { (transfer_bytes(members, copy), ...); }, members_of(value));
    }
}

template <class T>
std::string pack_message(T value) {
    std::string packed;
    auto write = [&](const void* address, std::size_t size) { packed.append(static_cast<const char*>(address), size); };
    transfer_bytes(value, write);
    return packed;
}

template <class T>
T unpack_message(std::string_view packed) {
    auto read = [&](void* address, std::size_t size) {
        if (size > packed.size()) fail("its reader gave up on it; export it again");
        std::memcpy(address, packed.data(), size);
        packed.remove_prefix(size);
    };
    T value;
    transfer_bytes(value, read);
    return value;
}

std::string answer_import(std::string_view packed) {
    try {
        const auto request = unpack_message<ImportRequest>(packed);
        Asset asset{path_from_bytes(request.path), request.format};
        Notes notes;
        (asset.format == Format::collada ? read_collada : read_other_format)(request.bytes, request.options, asset,
                                                                             notes);
        return pack_message(Imported{"", std::move(asset.skeleton), std::move(asset.clips), *asset.imported,
                                     std::move(notes.list), std::move(notes.consulted)});
    } catch (const FileError& error) {
        return pack_message(Imported{error.what()});
    } catch (const std::exception& error) {
        return pack_message(Imported{fmt::format("it could not be read ({}); export it again", error.what())});
    }
}

}  // namespace

void isolate_assimp(std::span<const std::string> arguments) {
    serve_if_isolated(arguments, kReaderFlag, answer_import);
    serves_as_reader = true;
}

void read_through_assimp(std::string_view bytes, const ReadOptions& options, Asset& asset, Notes& notes) {
    // Assimp reads some tens of megabytes a second.
    const int seconds = 5 + static_cast<int>(bytes.size() >> 20U);
    const std::string request =
        pack_message(ImportRequest{path_text(asset.path), asset.format, options, std::string(bytes)});
    auto imported = unpack_message<Imported>(serves_as_reader ? run_isolated(kReaderFlag, request, seconds)
                                                              : answer_import(request));
    if (!imported.error.empty()) throw FileError(imported.error);
    asset.skeleton = std::move(imported.skeleton);
    asset.clips = std::move(imported.clips);
    asset.imported = std::make_shared<Model>(std::move(imported.model));
    notes.append({std::move(imported.notes), std::move(imported.consulted)});
}

}  // namespace rigbake
