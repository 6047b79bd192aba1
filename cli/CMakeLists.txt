file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(rigbake ${sources})
add_executable(rigbake::rigbake ALIAS rigbake)
target_link_libraries(rigbake PRIVATE rigbake_lib rigbake_internals CLI11::CLI11 spdlog::spdlog)
if(NOT MSVC)
    # Parsing a command line takes no time to speak of, and optimising it would.
    target_compile_options(rigbake PRIVATE -O0)
endif()
rigbake_set_options(rigbake)
