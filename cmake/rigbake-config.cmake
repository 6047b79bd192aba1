# find_package(rigbake) gives rigbake::rigbake, the program; rigbake_bake(); and rigbake::lib, the library.
# With COMPONENTS program it leaves out the library, and needs no other package.

include(${CMAKE_CURRENT_LIST_DIR}/rigbake-program.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/rigbake_bake.cmake)
if(NOT rigbake_FIND_COMPONENTS STREQUAL "program" AND CMAKE_CXX_COMPILER_LOADED)
    include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
    include(${CMAKE_CURRENT_LIST_DIR}/rigbake-lib.cmake)
endif()
