// What each engine's importer wants, with the source of each rule.

#include "rigbake/config/engine.hpp"

#include "rigbake/base/text.hpp"

namespace rigbake {

void apply_engine_defaults(Config& config, bool names_file) {
    OutputSettings& output = config.output;
    if (!output.engine) return;
    const Engine engine = *output.engine;
    const auto is_open = [&](const char* key) { return !output.given_keys.contains(key); };
    // Unreal refuses a take that is not "frame-border aligned" at the import rate, which is 30 by default
    // (Error_InvalidImportLength in its FBX importer, WrongSequenceLength in Interchange).
    constexpr double kImportFps = 30;
    if (!config.source.read.fps) config.source.read.fps = kImportFps;
    if (is_open("whole_frames")) output.whole_frames = true;
    if (!output.format) output.format = engine == Engine::godot ? Format::glb : Format::fbx;
    if (engine == Engine::godot) return;

    if (is_open("split_clips")) output.split_clips = !names_file;
    // Both engines take only the animation from a clip's own file.
    if (output.split_clips && is_open("meshes")) output.write.meshes = false;
    if (engine == Engine::unreal) {
        // This names only a root that is added. Unreal looks for a clip's skeleton by the name of the model's first
        // bone (FindFBXMeshesByBone in FbxMainImport.cpp), so a root that the model has keeps its own.
        if (!output.root_name) output.root_name = "root";
        if (!output.file_name) output.file_name = "A_{motion}";
    } else if (output.split_clips) {
        // Unity's manual, "Importing animations using multiple model files": modelName@animationName.fbx, of which only
        // the animation is used.
        if (!output.file_name) output.file_name = config.retarget.target ? "{model}@{motion}" : "{model}@{clip}";
    }
}

std::string engine_safe_name(std::optional<Engine> engine, std::string name) {
    // Unreal's INVALID_OBJECTNAME_CHARACTERS, and Godot's AnimationLibrary::is_valid_animation_name.
    const std::string_view refused =
        engine == Engine::unreal ? "\"' ,/.:|&!~\n\r\t@#(){}[]=;^%$`" : (engine == Engine::godot ? "/:,[" : "");
    std::replace_if(
        name.begin(), name.end(), [&](char c) { return refused.find(c) != std::string_view::npos; }, '_');
    return name;
}

// Godot's importers loop a clip whose name, in any case, starts or ends with one of these (as in fbx_document.cpp).
bool is_loop_name(const std::string& name) {
    const std::string lower = lower_case(name);
    return lower.starts_with("loop") || lower.ends_with("loop") || lower.starts_with("cycle") ||
           lower.ends_with("cycle");
}

}  // namespace rigbake
