find_package(assimp REQUIRED)
find_package(CLI11 2 REQUIRED)
find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(spdlog REQUIRED)

# libdeflate has a CMake package only from 1.15 on.
find_path(LIBDEFLATE_INCLUDE_DIR libdeflate.h REQUIRED)
find_library(LIBDEFLATE_LIBRARY NAMES deflate libdeflate REQUIRED)
add_library(rigbake_libdeflate INTERFACE)
target_include_directories(rigbake_libdeflate SYSTEM INTERFACE ${LIBDEFLATE_INCLUDE_DIR})
target_link_libraries(rigbake_libdeflate INTERFACE ${LIBDEFLATE_LIBRARY})
