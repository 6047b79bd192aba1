file(GLOB_RECURSE sources CONFIGURE_DEPENDS rigbake/*.cpp)
add_library(rigbake_lib STATIC ${sources})
set_target_properties(rigbake_lib PROPERTIES OUTPUT_NAME rigbake)
target_include_directories(rigbake_lib PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(rigbake_lib PUBLIC GLM_FORCE_CTOR_INIT)
target_link_libraries(rigbake_lib
    PUBLIC fmt::fmt glm::glm nlohmann_json::nlohmann_json
    PRIVATE assimp::assimp meshoptimizer::meshoptimizer rigbake_libdeflate)
target_precompile_headers(rigbake_lib PRIVATE
    <fmt/format.h> <glm/gtc/quaternion.hpp> <nlohmann/json.hpp> <filesystem> <map> <optional> <variant>)
rigbake_set_warnings(rigbake_lib)

# The joint name table is built into the program.
set(names_file ${PROJECT_SOURCE_DIR}/configs/rig_names.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${names_file})
file(READ ${names_file} names_json)
file(CONFIGURE OUTPUT rig_names_json.inc CONTENT "R\"json(@names_json@)json\"\n" @ONLY)
