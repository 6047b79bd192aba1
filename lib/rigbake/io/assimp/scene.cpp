#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/IOSystem.hpp>
#include <assimp/Importer.hpp>

#include "rigbake/io/assimp/convert.hpp"
#include "rigbake/io/assimp/import.hpp"

namespace rigbake {
namespace {

/// Keeps Assimp from following a file's references, which could lead anywhere.
struct NoFiles : Assimp::IOSystem {
    bool Exists(const char* /*path*/) const override { return false; }
    [[nodiscard]] char getOsSeparator() const override { return '/'; }
    Assimp::IOStream* Open(const char* /*path*/, const char* /*mode*/) override { return nullptr; }
    void Close(Assimp::IOStream* /*stream*/) override {}
};

/// An MD5 mesh's clip is the .md5anim of the same name.
void read_md5_clip(const ReadOptions& options, Asset& asset, Notes& notes) {
    const Path file = Path(asset.path).replace_extension(".md5anim");
    notes.consult(file);
    if (!is_file(file)) return;
    Assimp::Importer importer;
    std::optional<Clip> clip = import_clip(import_scene(importer, read_file(file), "md5anim"), asset.skeleton,
                                           options.fps, -HUGE_VAL, HUGE_VAL);
    if (!clip) fail("\"{}\" moves none of its joints; export the two together", path_text(file.filename()));
    clip->name = valid_utf8(path_text(file.stem()));
    asset.clips.push_back(std::move(*clip));
}

}  // namespace

const aiScene& import_scene(Assimp::Importer& importer, std::string_view bytes, const std::string& extension) {
    constexpr unsigned kSteps = aiProcess_Triangulate | aiProcess_GenSmoothNormals | aiProcess_FlipUVs;
    importer.SetIOHandler(new NoFiles);  // NOLINT(cppcoreguidelines-owning-memory): the importer owns it
    importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    importer.SetPropertyBool(AI_CONFIG_IMPORT_MD5_NO_ANIM_AUTOLOAD, true);
    // Assimp's MD5 parser skips the line after a setting, unless lines end in two characters.
    const std::string lines =
        extension.starts_with("md5") ? replace_all(replace_all(std::string(bytes), "\r", ""), "\n", "\r\n") : "";
    if (!lines.empty()) bytes = lines;
    const aiScene* scene = importer.ReadFileFromMemory(bytes.data(), bytes.size(), kSteps, extension.c_str());
    if (scene == nullptr || scene->mRootNode == nullptr) {
        fail("not a valid .{} file ({}); export it again", extension,
             valid_utf8(replace_all(importer.GetErrorString(), "$$$___magic___$$$", "input")));
    }
    return *scene;
}

void read_other_format(std::string_view bytes, const ReadOptions& options, Asset& asset, Notes& notes) {
    Assimp::Importer importer;
    const aiScene& scene = import_scene(importer, bytes, extension_of(asset.path).substr(1));
    import_motion(scene, options.fps, asset, notes);
    import_model(scene, options, asset, notes);
    if (asset.format == Format::md5) read_md5_clip(options, asset, notes);
    if (asset.format != Format::terrain)
        notes.note(
            "this format declares no unit: its numbers are taken as metres; source.height_m resizes a character");
}

}  // namespace rigbake
