find_package(benchmark REQUIRED)

add_executable(rigbake_bench capture.cpp main.cpp)
target_link_libraries(rigbake_bench PRIVATE rigbake_lib rigbake_internals benchmark::benchmark)
# The baseline is inlined as the library is, and the compiler is free to vectorise it.
target_compile_definitions(rigbake_bench PRIVATE RIGBAKE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" GLM_FORCE_INLINE)
rigbake_set_options(rigbake_bench)
