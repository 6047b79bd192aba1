find_package(benchmark REQUIRED)

add_executable(rigbake_bench capture.cpp main.cpp)
target_link_libraries(rigbake_bench PRIVATE rigbake_lib rigbake_internals benchmark::benchmark)
target_compile_definitions(rigbake_bench PRIVATE RIGBAKE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
rigbake_set_options(rigbake_bench)

foreach(kind IN ITEMS scalar vectorised)
    add_library(rigbake_${kind} OBJECT baseline.cpp)
    target_link_libraries(rigbake_${kind} PRIVATE rigbake_lib rigbake_internals benchmark::benchmark)
    # It is inlined as the library is.
    target_compile_definitions(rigbake_${kind} PRIVATE BASELINE="${kind}" GLM_FORCE_INLINE)
    rigbake_set_options(rigbake_${kind})
    target_link_libraries(rigbake_bench PRIVATE rigbake_${kind})
endforeach()
if(NOT MSVC)
    target_compile_options(rigbake_scalar PRIVATE -fno-tree-vectorize -fno-tree-slp-vectorize)
endif()
