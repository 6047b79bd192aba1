cmake_minimum_required(VERSION 3.22)
project(rigbake VERSION 0.1.0 DESCRIPTION "Bakes procedural layers into FBX and glTF character animation" LANGUAGES C CXX)

option(RIGBAKE_BUILD_TESTS "Build the tests (needs GoogleTest)" ${PROJECT_IS_TOP_LEVEL})
option(RIGBAKE_WARNINGS_AS_ERRORS "Stop at a compiler warning" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/dependencies.cmake)

function(rigbake_set_warnings target)
    if(MSVC)
        target_compile_options(${target} PRIVATE /W3 /utf-8 $<$<BOOL:${RIGBAKE_WARNINGS_AS_ERRORS}>:/WX>)
    else()
        # No fused multiply-add, so that the same input gives the same bytes on x86-64 and Arm.
        target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
            -ffp-contract=off $<$<BOOL:${RIGBAKE_WARNINGS_AS_ERRORS}>:-Werror>)
    endif()
endfunction()

add_subdirectory(lib)
add_subdirectory(cli)
if(RIGBAKE_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
