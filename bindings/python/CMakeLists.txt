# What scikit-build-core builds for pip: the extension module, and the program.
cmake_minimum_required(VERSION 3.22)
project(rigbake_python LANGUAGES C CXX)

set(RIGBAKE_BUILT "" CACHE PATH "A finished build of the program, to link instead of compiling it again")
set(RIGBAKE_LATER_PYTHON "" CACHE PATH "The headers of Python 3.12, for a wheel that serves later versions too")

cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../..)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

if(RIGBAKE_BUILT)
    include(built.cmake)
else()
    add_subdirectory(${root} rigbake)
endif()
install(TARGETS rigbake DESTINATION ${SKBUILD_SCRIPTS_DIR})
install(DIRECTORY ${root}/configs DESTINATION rigbake)

function(finish_module target)
    target_link_libraries(${target} PRIVATE rigbake_lib)
    # Only the module's entry point is exported, so that no library in it meets a namesake in Blender or elsewhere.
    target_link_options(${target} PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
    install(TARGETS ${target} LIBRARY DESTINATION rigbake)
endfunction()

nanobind_add_module(_core module.cpp)
finish_module(_core)

# nanobind has a stable ABI only from Python 3.12 on. So the wheel holds a second module, which those versions load in
# place of the one whose name says 3.11. The flags are those of nanobind's src/nb_combined.cpp.
if(RIGBAKE_LATER_PYTHON)
    add_library(_core_abi3 MODULE module.cpp ${NB_DIR}/src/nb_combined.cpp)
    set_target_properties(_core_abi3 PROPERTIES PREFIX "" OUTPUT_NAME _core SUFFIX .abi3.so CXX_VISIBILITY_PRESET hidden)
    target_compile_definitions(_core_abi3 PRIVATE Py_LIMITED_API=0x030C0000 NB_COMPACT_ASSERTIONS)
    target_compile_options(_core_abi3 PRIVATE -Os -fno-strict-aliasing)
    target_include_directories(_core_abi3 PRIVATE ${RIGBAKE_LATER_PYTHON} ${NB_DIR}/include ${NB_DIR}/ext/robin_map/include)
    finish_module(_core_abi3)
endif()
