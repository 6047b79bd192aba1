#include <assimp/cfileio.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>

#include <mutex>

#include "rigbake/io/assimp/api.hpp"
#include "rigbake/io/assimp/convert.hpp"
#include "rigbake/io/assimp/import.hpp"

namespace rigbake {
namespace {

/// The only file that Assimp can open, which keeps it from following references that could lead anywhere.
struct OnlyFile : aiFileIO {
    std::string name;
    std::string_view bytes;
};

struct OpenedFile : aiFile {
    std::string_view bytes;
    std::size_t place = 0;
};

OpenedFile& opened(aiFile* file) {
    return *static_cast<OpenedFile*>(file);
}

std::size_t read_items(aiFile* file, char* out, std::size_t size, std::size_t count) {
    const std::string_view rest = opened(file).bytes.substr(opened(file).place);
    const std::size_t items = size == 0 ? 0 : std::min(count, rest.size() / size);
    opened(file).place += rest.copy(out, items * size);
    return items;
}

aiReturn seek_to(aiFile* file, std::size_t offset, aiOrigin origin) {
    const std::size_t size = opened(file).bytes.size();
    const std::size_t place =
        origin == aiOrigin_END ? size - offset : offset + (origin == aiOrigin_CUR ? opened(file).place : 0);
    if (place > size) return aiReturn_FAILURE;
    opened(file).place = place;
    return aiReturn_SUCCESS;
}

aiFile* open_only_file(aiFileIO* system, const char* name, const char* /*mode*/) {
    const auto& only = *static_cast<OnlyFile*>(system);
    if (only.name != name) return nullptr;
    auto file = std::make_unique<OpenedFile>();
    file->ReadProc = read_items;
    file->SeekProc = seek_to;
    file->TellProc = [](aiFile* f) { return opened(f).place; };
    file->FileSizeProc = [](aiFile* f) { return opened(f).bytes.size(); };
    file->bytes = only.bytes;
    return file.release();
}

void close_only_file(aiFileIO* /*system*/, aiFile* file) {
    delete static_cast<OpenedFile*>(file);
}

/// An MD5 mesh's clip is the .md5anim of the same name.
void read_md5_clip(const ReadOptions& options, Asset& asset, Notes& notes) {
    const Path file = Path(asset.path).replace_extension(".md5anim");
    notes.consult(file);
    if (!is_file(file)) return;
    std::optional<Clip> clip =
        import_clip(*import_scene(read_file(file), "md5anim"), asset.skeleton, options.fps, -HUGE_VAL, HUGE_VAL);
    if (!clip) fail("\"{}\" moves none of its joints; export the two together", path_text(file.filename()));
    clip->name = valid_utf8(path_text(file.stem()));
    asset.clips.push_back(std::move(*clip));
}

}  // namespace

std::shared_ptr<const aiScene> import_scene(std::string_view bytes, const std::string& extension) {
    constexpr unsigned kSteps = aiProcess_Triangulate | aiProcess_GenSmoothNormals | aiProcess_FlipUVs;
    const AssimpApi& assimp = assimp_api();
    const std::shared_ptr<aiPropertyStore> properties(assimp.create_properties(), assimp.release_properties);
    for (const char* flag : {AI_CONFIG_IMPORT_NO_SKELETON_MESHES, AI_CONFIG_IMPORT_MD5_NO_ANIM_AUTOLOAD,
                             AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES})
        assimp.set_property(properties.get(), flag, 1);
    // Assimp's MD5 parser skips the line after a setting, unless lines end in two characters.
    const std::string lines =
        extension.starts_with("md5") ? replace_all(replace_all(std::string(bytes), "\r", ""), "\n", "\r\n") : "";
    OnlyFile file{{open_only_file, close_only_file, nullptr},
                  fmt::format("{}.{}", kAssimpFileStem, extension),
                  lines.empty() ? bytes : lines};
    // Assimp has one last error for all threads.
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    const aiScene* imported = assimp.import_file(file.name.c_str(), kSteps, &file, properties.get());
    std::shared_ptr<const aiScene> scene(imported, assimp.release_scene);
    if (!scene || scene->mRootNode == nullptr) {
        fail("not a valid .{} file ({}); export it again", extension,
             valid_utf8(replace_all(assimp.last_error(), kAssimpFileStem, "input")));
    }
    return scene;
}

void read_other_format(std::string_view bytes, const ReadOptions& options, Asset& asset, Notes& notes) {
    const std::shared_ptr<const aiScene> scene = import_scene(bytes, extension_of(asset.path).substr(1));
    import_motion(*scene, options.fps, asset, notes);
    import_model(*scene, options, asset, notes);
    if (asset.format == Format::md5) read_md5_clip(options, asset, notes);
    if (asset.format != Format::terrain)
        notes.note(
            "this format declares no unit: its numbers are taken as metres; source.height_m resizes a character");
}

}  // namespace rigbake
