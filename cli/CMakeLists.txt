file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(rigbake ${sources})
add_executable(rigbake::rigbake ALIAS rigbake)
target_link_libraries(rigbake PRIVATE rigbake_lib rigbake_internals CLI11::CLI11 spdlog::spdlog)
if(NOT MSVC)
    # Not -O0: the linker may choose these copies of templates that the library shares.
    target_compile_options(rigbake PRIVATE -O1)
endif()
rigbake_set_options(rigbake)
