# Two modules from one library: rigbake_core, which has no file system, and the program, which has that of Node.js.

# The stack is the one that the limits on nesting were chosen for. Linking at -O1 leaves out Binaryen's optimiser,
# which conda-forge has in too old a version for this Emscripten; the code is already optimised.
set(shared_flags -O1 -sSTACK_SIZE=8MB -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sMODULARIZE -sEXPORT_ES6 -sASSERTIONS=0)

add_executable(rigbake_core module.cpp)
target_link_libraries(rigbake_core PRIVATE rigbake_lib embind)
# With no `eval`, it runs under a strict Content-Security-Policy. With no code for Node.js, any bundler takes it.
target_link_options(rigbake_core PRIVATE ${shared_flags} --no-entry -sENVIRONMENT=web,worker -sDYNAMIC_EXECUTION=0)
set_target_properties(rigbake_core PROPERTIES OUTPUT_NAME core)
rigbake_set_options(rigbake_core)

target_link_options(rigbake PRIVATE ${shared_flags} -sENVIRONMENT=node -sNODERAWFS -sEXIT_RUNTIME
    -sEXPORTED_RUNTIME_METHODS=ENV)
set_target_properties(rigbake PROPERTIES OUTPUT_NAME program)
