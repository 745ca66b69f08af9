cmake_minimum_required(VERSION 3.22)

file(STRINGS engine/include/supple/types.h version REGEX "define SUPPLE_VERSION")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")

find_program(SUPPLE_ANY_COMPILER NAMES c++ g++ clang++)
if(NOT SUPPLE_ANY_COMPILER AND NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX} AND NOT CMAKE_TOOLCHAIN_FILE)
  include(.packages/advice.cmake)
  supple_check_packages("compiler|core|window|python" advice)
  message(FATAL_ERROR "Supple needs ${advice}")
endif()
project(supple VERSION ${version} LANGUAGES C CXX)

option(SUPPLE_TESTS "Build the tests, if GoogleTest is found" ON)
option(SUPPLE_PYTHON "Build the Python module" OFF)
option(SUPPLE_WERROR "Treat compiler warnings as errors" OFF)
option(SUPPLE_ASSERTIONS "Keep assertions in an optimized build" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Without this, ccache passes over whatever uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

include(GNUInstallDirs)
include(.packages/find.cmake)

# What all of the project's own code is compiled with.
add_library(supple_settings INTERFACE)
target_include_directories(supple_settings INTERFACE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/engine/include ${PROJECT_BINARY_DIR})
target_compile_options(supple_settings INTERFACE
  -Wall -Wextra -Wno-missing-field-initializers -Wno-psabi $<$<BOOL:${SUPPLE_WERROR}>:-Werror>
  $<$<BOOL:${SUPPLE_ASSERTIONS}>:-UNDEBUG>)
target_link_libraries(supple_settings INTERFACE fmt::fmt)

# Most of the time of a compile would go to parsing the libraries' headers. More can follow `target`.
# Those after OWN are ours. Precompiling silences their warnings, so a strict build leaves them out.
function(supple_precompile target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" OWN)
  set(more ${given_UNPARSED_ARGUMENTS})
  if(NOT SUPPLE_WERROR)
    list(APPEND more ${given_OWN})
  endif()
  target_precompile_headers(${target} PRIVATE <algorithm> <array> <cmath> <functional> <map> <memory>
    <numeric> <optional> <span> <string> <unordered_map> <vector> <fmt/format.h> ${more})
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
  # In a build without optimization, fmt 9 turns it on by a pragma. That leaves __OPTIMIZE__ defined
  # after a precompiled header, and GCC's intrinsics then do not compile.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE MATCHES "^(Debug|None)$")
    target_compile_options(${target} PRIVATE "-DFMT_GCC_PRAGMA(x)=")
  endif()
endfunction()

# In a search path, the folder of the file that has the path.
if(APPLE)
  set(SUPPLE_ORIGIN @loader_path)
else()
  set(SUPPLE_ORIGIN $ORIGIN)
endif()

# A program is installed as supple-NAME, and finds the library from either place.
function(supple_install_program target)
  file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH "${SUPPLE_ORIGIN}/../lib;${SUPPLE_ORIGIN}/${libraries}" BUILD_WITH_INSTALL_RPATH ON)
  install(PROGRAMS $<TARGET_FILE:${target}> TYPE BIN RENAME supple-${target}${CMAKE_EXECUTABLE_SUFFIX})
endfunction()

add_subdirectory(engine)
add_subdirectory(compiler)
add_subdirectory(viewer)

# Everything beneath the C functions. The library, the Python module and the tests link it.
add_library(supple_core STATIC
  $<TARGET_OBJECTS:supple_engine> $<TARGET_OBJECTS:supple_compiler>
  $<TARGET_OBJECTS:supple_viewer> $<TARGET_OBJECTS:supple_typeface> ${SUPPLE_KERNEL_OBJECTS})
if(TARGET supple_sealed_kernels)
  set_source_files_properties(${SUPPLE_KERNEL_OBJECTS} PROPERTIES GENERATED ON EXTERNAL_OBJECT ON)
  add_dependencies(supple_core supple_sealed_kernels)
endif()
target_link_libraries(supple_core PUBLIC supple_settings
  PRIVATE supple_engine supple_compiler supple_viewer external::SuiteSparse)

if(WIN32)
  target_compile_definitions(supple_settings INTERFACE
    $<$<NOT:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>>:SUPPLE_BUILDS_LIBRARY>)
endif()

# A wheel has the engine once, in the library, which then exports what the Python module calls.
if(SKBUILD)
  foreach(target supple_engine supple_compiler supple_viewer)
    set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default)
    target_compile_options(${target} PRIVATE -fno-semantic-interposition)
    target_compile_definitions(${target} PRIVATE EIGEN_MPL2_ONLY)  # a few parts of Eigen are LGPL
  endforeach()
endif()

add_subdirectory(engine/library)
if(SUPPLE_PYTHON)
  add_subdirectory(python)
endif()
add_subdirectory(compiler/cli)
add_subdirectory(test/speed)
if(SUPPLE_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
