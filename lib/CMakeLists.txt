file(GLOB_RECURSE sources CONFIGURE_DEPENDS rigbake/*.cpp)
if(EMSCRIPTEN)
    list(FILTER sources EXCLUDE REGEX "/io/assimp/|/base/process\\.cpp$")
else()
    set(native_libraries rigbake::assimp rigbake::pugixml Threads::Threads)
endif()
add_library(rigbake_lib STATIC ${sources})
add_library(rigbake::lib ALIAS rigbake_lib)
set_target_properties(rigbake_lib PROPERTIES OUTPUT_NAME rigbake EXPORT_NAME lib)
if(NOT EMSCRIPTEN)
    set_target_properties(rigbake_lib PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()
target_compile_features(rigbake_lib INTERFACE cxx_std_17)
target_include_directories(rigbake_lib
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# What the program and the tests need to use the headers that are not installed.
add_library(rigbake_internals INTERFACE)

target_link_libraries(rigbake_internals INTERFACE fmt::fmt glm::glm nlohmann_json::nlohmann_json)

# GLM's operators are a few instructions each, but in a large unit GCC runs out of inlining budget before it gets to them.
target_compile_definitions(rigbake_lib PRIVATE RIGBAKE_VERSION="${PROJECT_VERSION}" $<$<CONFIG:Release>:GLM_FORCE_INLINE>)
target_link_libraries(rigbake_lib PRIVATE $<BUILD_INTERFACE:rigbake_internals>
    fmt::fmt meshoptimizer::meshoptimizer ${native_libraries} rigbake::deflate rigbake::draco
    rigbake::xxhash simdjson::simdjson)

# These are only headers, which some systems keep in a folder of their own.
find_path(RIGBAKE_hwy_INCLUDE_DIR hwy/highway.h REQUIRED)
find_path(RIGBAKE_stb_INCLUDE_DIR NAMES stb/stb_image.h stb_image.h REQUIRED)
find_path(RIGBAKE_utfcpp_INCLUDE_DIR utf8.h)
find_path(RIGBAKE_utfcpp_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
target_include_directories(rigbake_lib SYSTEM PRIVATE
    ${RIGBAKE_hwy_INCLUDE_DIR} ${RIGBAKE_stb_INCLUDE_DIR} ${RIGBAKE_utfcpp_INCLUDE_DIR})
target_precompile_headers(rigbake_lib PRIVATE
    <fmt/format.h> <glm/gtc/quaternion.hpp> <nlohmann/json.hpp> <filesystem> <map> <optional> <variant>)
if(EMSCRIPTEN)
    target_precompile_headers(rigbake_lib PRIVATE rigbake/base/from_chars_wasm.hpp)
endif()
rigbake_set_options(rigbake_lib)
# GCC packs the parts of one vector into SIMD registers through memory, which makes the layers a tenth slower.
target_compile_options(rigbake_lib PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)
# In position-independent code, GCC would otherwise inline no function that a header declares.
target_compile_options(rigbake_lib PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)

# The joint name table and the preview pages are built into the program.
set(names_file ${PROJECT_SOURCE_DIR}/configs/rig_names.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${names_file})
file(READ ${names_file} names_json)
file(CONFIGURE OUTPUT rig_names_json.inc CONTENT "R\"json(@names_json@)json\"\n" @ONLY)
include(${PROJECT_SOURCE_DIR}/cmake/preview.cmake)
