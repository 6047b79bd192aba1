#pragma once

#include <assimp/cimport.h>
#include <assimp/material.h>

namespace rigbake {

/// The functions of Assimp that are used. Call no other, since the library may not be linked.
struct AssimpApi {
    decltype(&aiCreatePropertyStore) create_properties;
    decltype(&aiSetImportPropertyInteger) set_property;
    decltype(&aiReleasePropertyStore) release_properties;
    decltype(&aiImportFileExWithProperties) import_file;
    decltype(&aiGetErrorString) last_error;
    decltype(&aiReleaseImport) release_scene;
    decltype(&aiGetMaterialColor) material_colour;
    decltype(&aiGetMaterialString) material_string;
};

/// A shared Assimp is loaded at the first call, since that takes longer than all the rest of a start. Throws a
/// FileError when it is missing.
[[nodiscard]] const AssimpApi& assimp_api();

}  // namespace rigbake
