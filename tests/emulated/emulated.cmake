# Under Wine or QEMU, the `rigbake` that the tests' shell finds is a script that starts the emulator.
set(program_folder ${PROJECT_BINARY_DIR}/emulated)
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "' '" emulator)
file(GENERATE OUTPUT ${program_folder}/rigbake CONTENT "#!/bin/sh\nexec '${emulator}' '$<TARGET_FILE:rigbake>' \"$@\"\n"
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
target_compile_definitions(rigbake_tests PRIVATE RIGBAKE_EMULATED)

if(NOT WIN32)
    list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "\", \"" emulator)
    add_library(rigbake_spawn OBJECT emulated/spawn.cpp)
    target_compile_definitions(rigbake_spawn PRIVATE "RIGBAKE_EMULATOR=\"${emulator}\"")
    foreach(target IN ITEMS rigbake rigbake_tests)
        target_link_libraries(${target} PRIVATE rigbake_spawn)
    endforeach()
endif()
