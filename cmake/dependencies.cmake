# What the library links to. An installed package finds these again.
find_package(assimp REQUIRED)
find_package(fmt REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)

# A shared Assimp is not linked, but loaded by the run that needs it: see io/assimp/api.cpp.
if(NOT TARGET rigbake::assimp)
    add_library(rigbake::assimp INTERFACE IMPORTED GLOBAL)
    get_target_property(rigbake_assimp_type assimp::assimp TYPE)
    if(UNIX AND rigbake_assimp_type STREQUAL SHARED_LIBRARY)
        target_compile_definitions(rigbake::assimp INTERFACE
            RIGBAKE_ASSIMP_LIBRARY="$<TARGET_SONAME_FILE:assimp::assimp>")
        target_include_directories(rigbake::assimp INTERFACE
            $<TARGET_PROPERTY:assimp::assimp,INTERFACE_INCLUDE_DIRECTORIES>)
        target_link_libraries(rigbake::assimp INTERFACE ${CMAKE_DL_LIBS})
    else()
        target_link_libraries(rigbake::assimp INTERFACE assimp::assimp)
    endif()

    # conda-forge's Assimp needs the C++ runtime beside it, which may be newer than the compiler's own.
    cmake_path(SET conda_prefix NORMALIZE "${assimp_DIR}/../../..")
    if(IS_DIRECTORY ${conda_prefix}/conda-meta AND EXISTS ${conda_prefix}/lib/libstdc++.so.6)
        target_link_libraries(rigbake::assimp INTERFACE ${conda_prefix}/lib/libstdc++.so.6)
    endif()
endif()

# These have no CMake package on some systems. Each is linked in where it can be, since loading it would slow every start.
foreach(name IN ITEMS deflate draco pugixml xxhash)
    if(NOT TARGET rigbake::${name})
        find_path(RIGBAKE_${name}_INCLUDE_DIR NAMES ${name}.h lib${name}.h ${name}.hpp ${name}/core/${name}_version.h
            REQUIRED)
        find_library(RIGBAKE_${name}_LINKED NAMES lib${name}.a ${name} lib${name} ${name}static REQUIRED)
        add_library(rigbake::${name} UNKNOWN IMPORTED GLOBAL)
        set_target_properties(rigbake::${name} PROPERTIES IMPORTED_LOCATION ${RIGBAKE_${name}_LINKED}
            INTERFACE_INCLUDE_DIRECTORIES ${RIGBAKE_${name}_INCLUDE_DIR})
    endif()
endforeach()
