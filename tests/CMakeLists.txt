if(RIGBAKE_BUNDLE)
    set(INSTALL_GTEST OFF)
    add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL)
    target_compile_options(gtest PRIVATE -O0)
    target_compile_options(gmock PRIVATE -O0)
else()
    find_package(GTest REQUIRED)
endif()
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/((bench|consumer|emulated)/[^/]*|fuzz/(main|mutate).cpp)$")
add_executable(rigbake_tests ${sources})
target_include_directories(rigbake_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(rigbake_tests PRIVATE rigbake_lib rigbake_internals GTest::gmock GTest::gtest
    $<TARGET_NAME_IF_EXISTS:bundled_rigbake__draco_encoder>)
set(program_folder $<TARGET_FILE_DIR:rigbake>)
if(CMAKE_CROSSCOMPILING_EMULATOR)
    include(emulated/emulated.cmake)
endif()
target_compile_definitions(rigbake_tests PRIVATE
    RIGBAKE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" RIGBAKE_PROGRAM_FOLDER="${program_folder}"
    RIGBAKE_HAS_PREVIEW=$<BOOL:${RIGBAKE_HAS_PREVIEW}>)
target_precompile_headers(rigbake_tests PRIVATE
    <gmock/gmock.h> <fmt/format.h> <glm/gtc/quaternion.hpp> <nlohmann/json.hpp> <filesystem>)
if(NOT MSVC)
    # Optimising the tests would take longer than running them.
    target_compile_options(rigbake_tests PRIVATE -O0)
endif()
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
    target_compile_definitions(rigbake_tests PRIVATE RIGBAKE_SANITIZED)
endif()
rigbake_set_options(rigbake_tests)
add_dependencies(rigbake_tests rigbake)
gtest_discover_tests(rigbake_tests DISCOVERY_MODE PRE_TEST)

# These drive the program and outside tools from Python. Each skips, saying why, when something that it needs is missing.
find_program(RIGBAKE_PYTHON NAMES python3 python HINTS /usr/bin DOC "Python 3 with NumPy, for the corpus tests")
file(GLOB scripts CONFIGURE_DEPENDS corpus/test_*.py)
foreach(script IN LISTS scripts)
    get_filename_component(name ${script} NAME_WE)
    string(REPLACE "test_" "corpus." name ${name})
    add_test(NAME ${name} COMMAND ${RIGBAKE_PYTHON} -B ${script})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS corpus TIMEOUT 900
        ENVIRONMENT "RIGBAKE=$<TARGET_FILE:rigbake>;RIGBAKE_TOOLS=${PROJECT_BINARY_DIR}/tools")
    if(NOT RIGBAKE_PYTHON)
        set_tests_properties(${name} PROPERTIES DISABLED TRUE)
    endif()
endforeach()

if(RIGBAKE_PYTHON AND RIGBAKE_INSTALL AND NOT RIGBAKE_PORTABLE)
    add_test(NAME install COMMAND ${RIGBAKE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/install/test_install.py)
    set_tests_properties(install PROPERTIES LABELS install
        ENVIRONMENT "RIGBAKE_BUILD=${PROJECT_BINARY_DIR};RIGBAKE_HAS_PREVIEW=${RIGBAKE_HAS_PREVIEW}")
endif()

# They are listed as not run until `npm ci` has been run in web/. Firefox needs an X display for WebGL.
find_program(RIGBAKE_XVFB_RUN xvfb-run)
set(page_tests node --test test/preview.test.mjs)
add_test(NAME preview COMMAND ${page_tests} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/web)
add_test(NAME preview.firefox COMMAND ${RIGBAKE_XVFB_RUN} --auto-servernum ${page_tests}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/web)
set_tests_properties(preview PROPERTIES LABELS preview ENVIRONMENT RIGBAKE=$<TARGET_FILE:rigbake>)
set_tests_properties(preview.firefox PROPERTIES LABELS preview
    ENVIRONMENT "RIGBAKE=$<TARGET_FILE:rigbake>;RIGBAKE_BROWSER=firefox")
if(NOT RIGBAKE_HAS_PREVIEW OR NOT EXISTS ${PROJECT_SOURCE_DIR}/web/node_modules/playwright-core)
    set_tests_properties(preview preview.firefox PROPERTIES DISABLED TRUE)
elseif(NOT RIGBAKE_XVFB_RUN)
    set_tests_properties(preview.firefox PROPERTIES DISABLED TRUE)
endif()
