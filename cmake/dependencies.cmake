# What the library links to. An installed package finds these again.
find_package(assimp REQUIRED)
find_package(fmt REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)

# conda-forge's Assimp needs the C++ runtime beside it, which may be newer than the compiler's own.
cmake_path(SET conda_prefix NORMALIZE "${assimp_DIR}/../../..")
if(IS_DIRECTORY ${conda_prefix}/conda-meta AND EXISTS ${conda_prefix}/lib/libstdc++.so.6)
    target_link_libraries(assimp::assimp INTERFACE ${conda_prefix}/lib/libstdc++.so.6)
endif()

# These have no CMake package on some systems.
foreach(name IN ITEMS deflate draco pugixml xxhash)
    if(NOT TARGET rigbake::${name})
        find_path(RIGBAKE_${name}_INCLUDE_DIR NAMES ${name}.h lib${name}.h ${name}.hpp ${name}/core/${name}_version.h
            REQUIRED)
        # Draco is linked in where it can be, since loading it would slow every start.
        string(REGEX MATCH "^libdraco.a$" archive lib${name}.a)
        find_library(RIGBAKE_${name}_LIBRARY NAMES ${archive} ${name} lib${name} REQUIRED)
        add_library(rigbake::${name} UNKNOWN IMPORTED GLOBAL)
        set_target_properties(rigbake::${name} PROPERTIES IMPORTED_LOCATION ${RIGBAKE_${name}_LIBRARY}
            INTERFACE_INCLUDE_DIRECTORIES ${RIGBAKE_${name}_INCLUDE_DIR})
    endif()
endforeach()
