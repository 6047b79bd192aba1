find_package(benchmark REQUIRED)

add_executable(rigbake_bench capture.cpp main.cpp)
target_link_libraries(rigbake_bench PRIVATE rigbake_lib rigbake_internals benchmark::benchmark)
target_compile_definitions(rigbake_bench PRIVATE RIGBAKE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
rigbake_set_options(rigbake_bench)

add_library(rigbake_baseline OBJECT baseline.cpp)
target_link_libraries(rigbake_baseline PRIVATE rigbake_lib rigbake_internals benchmark::benchmark)
# It is inlined as the library is.
target_compile_definitions(rigbake_baseline PRIVATE GLM_FORCE_INLINE)
rigbake_set_options(rigbake_baseline)
target_link_libraries(rigbake_bench PRIVATE rigbake_baseline)

add_executable(rigbake_bench_call call.cpp)
target_link_libraries(rigbake_bench_call PRIVATE rigbake_lib)
rigbake_set_options(rigbake_bench_call)
