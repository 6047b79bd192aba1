# An outside project. It finds an installed rigbake, or with RIGBAKE_GIT fetches one.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C CXX)

if(RIGBAKE_GIT)
    include(FetchContent)
    FetchContent_Declare(rigbake GIT_REPOSITORY ${RIGBAKE_GIT} GIT_TAG main)
    FetchContent_MakeAvailable(rigbake)
else()
    find_package(rigbake REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE rigbake::lib)

rigbake_bake(heroes INPUTS tall.glb "stocky one.glb" CONFIG hero.json OUTPUT_DIR heroes)
rigbake_bake(plain INPUTS tall.glb OUTPUT_DIR plain FORMAT fbx)
