#include "rigbake/io/assimp/api.hpp"

#include "rigbake/base/error.hpp"

#ifdef RIGBAKE_ASSIMP_LIBRARY
#include <dlfcn.h>
#define RIGBAKE_ASSIMP_FUNCTION(name) reinterpret_cast<decltype(&(name))>(assimp_symbol(#name))
#else
#define RIGBAKE_ASSIMP_FUNCTION(name) name
#endif

namespace rigbake {

#ifdef RIGBAKE_ASSIMP_LIBRARY
namespace {

void* assimp_symbol(const char* name) {
    void* library = dlopen(RIGBAKE_ASSIMP_LIBRARY, RTLD_LAZY);
    void* symbol = library != nullptr ? dlsym(library, name) : nullptr;
    if (symbol == nullptr) fail("this format needs Assimp, which cannot be loaded ({}); install it again", dlerror());
    return symbol;
}

}  // namespace
#endif

const AssimpApi& assimp_api() {
    static const AssimpApi api{
        RIGBAKE_ASSIMP_FUNCTION(aiCreatePropertyStore),  RIGBAKE_ASSIMP_FUNCTION(aiSetImportPropertyInteger),
        RIGBAKE_ASSIMP_FUNCTION(aiReleasePropertyStore), RIGBAKE_ASSIMP_FUNCTION(aiImportFileExWithProperties),
        RIGBAKE_ASSIMP_FUNCTION(aiGetErrorString),       RIGBAKE_ASSIMP_FUNCTION(aiReleaseImport),
        RIGBAKE_ASSIMP_FUNCTION(aiGetMaterialColor),     RIGBAKE_ASSIMP_FUNCTION(aiGetMaterialString)};
    return api;
}

}  // namespace rigbake
