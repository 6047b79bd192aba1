// Takes the place of assimp/ in WebAssembly, whose size Assimp would double.

#ifdef __EMSCRIPTEN__

#include "rigbake/io/assimp/import.hpp"
#include "rigbake/io/assimp/isolate.hpp"

namespace rigbake {

void isolate_assimp(std::span<const std::string> /*arguments*/) {}

void read_through_assimp(std::string_view /*bytes*/, const ReadOptions& /*options*/, Asset& asset, Notes& /*notes*/) {
    fail(
        "{} files need Assimp, which rigbake for npm and the web lacks; export it as FBX or glTF, or use the native "
        "program",
        extension_of(asset.path));
}

}  // namespace rigbake

#endif
