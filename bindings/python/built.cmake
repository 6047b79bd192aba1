# For scripts/package: links the libraries of the build in RIGBAKE_BUILT, so that the wheel needs no shared library.

include(${root}/cmake/dependencies.cmake)

# Debian has these three only as shared libraries. They are compiled from its sources, as their headers expect.
set(from ${root}/build-deps/source)
file(GLOB codecs ${from}/meshoptimizer/src/*codec.cpp)
add_library(linked_in STATIC ${from}/fmtlib/src/format.cc ${from}/simdjson/singleheader/simdjson.cpp ${codecs}
    ${from}/meshoptimizer/src/vertexfilter.cpp)
target_compile_definitions(linked_in PRIVATE $<TARGET_PROPERTY:simdjson::simdjson,INTERFACE_COMPILE_DEFINITIONS>)
target_compile_options(linked_in PRIVATE -w -O2 -ffp-contract=off)

add_library(rigbake_lib STATIC IMPORTED)
set_target_properties(rigbake_lib PROPERTIES IMPORTED_LOCATION ${RIGBAKE_BUILT}/lib/librigbake.a)
target_include_directories(rigbake_lib INTERFACE ${root}/lib)
target_link_libraries(rigbake_lib INTERFACE
    linked_in rigbake::assimp rigbake::deflate rigbake::draco rigbake::pugixml rigbake::xxhash Threads::Threads)

add_executable(rigbake ${root}/cli/main.cpp)
target_link_libraries(rigbake PRIVATE ${RIGBAKE_BUILT}/cli/librigbake_cli.a rigbake_lib)

install(DIRECTORY ${RIGBAKE_LICENCES}/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
