find_package(GTest)
if(NOT GTest_FOUND)
  message(STATUS "The tests need GoogleTest, and are left out")
  return()
endif()
include(GoogleTest)

add_library(supple_testing INTERFACE)
target_link_libraries(supple_testing INTERFACE supple_settings GTest::gtest_main GTest::gmock Eigen3::Eigen)
target_compile_definitions(supple_testing INTERFACE SUPPLE_MODELS="${PROJECT_SOURCE_DIR}/model")
target_compile_options(supple_testing INTERFACE -O0)

# Through the C API and the shared library, as a user's program.
file(GLOB sources CONFIGURE_DEPENDS physics/*_test.cc unit/*_test.cc)
add_executable(supple_test simulation.cc ${sources})
target_link_libraries(supple_test PRIVATE supple supple_testing)
supple_precompile(supple_test <gmock/gmock.h> <Eigen/Dense>)
gtest_discover_tests(supple_test DISCOVERY_MODE PRE_TEST)

# Of the kernels themselves, for each instruction set that this machine can run.
find_library(CHOLMOD_LIBRARY cholmod REQUIRED)  # an oracle only, since parts of it are GPL
file(GLOB sources CONFIGURE_DEPENDS unit/kernel/*_test.cc)
# Some of xsimd's functions, for AVX-512 and for NEON, do not compile unoptimized.
set_source_files_properties(unit/kernel/view_test.cc PROPERTIES COMPILE_OPTIONS -O2)
set_source_files_properties(unit/kernel/dual_test.cc PROPERTIES COMPILE_OPTIONS -O1)
foreach(set IN LISTS SUPPLE_TESTABLE_SETS)
  add_executable(kernel_test_${set} ${sources})
  # The object files come first, so the linker takes the table from them and not the sealed copy.
  target_link_libraries(kernel_test_${set} PRIVATE supple_kernels_${set} supple_core supple_testing ${CHOLMOD_LIBRARY})
  gtest_discover_tests(kernel_test_${set} TEST_PREFIX ${set}. DISCOVERY_MODE PRE_TEST)
  add_executable(factorspeed_${set} speed/factorspeed.cc)
  target_link_libraries(factorspeed_${set} PRIVATE supple_kernels_${set} supple_core ${CHOLMOD_LIBRARY})
endforeach()

# An old CPU must get the baseline code, and none of the other sets'.
find_program(QEMU qemu-x86_64)
if(QEMU AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64" AND baseline IN_LIST SUPPLE_TESTABLE_SETS)
  add_test(NAME Dispatch.RunsWithoutAvx
    COMMAND ${QEMU} -cpu Nehalem $<TARGET_FILE:supple_test> --gtest_filter=SolverCases*:Collider.*Stack*:Terrain.Ball*:Mechanism.*)
endif()

# Apart from the rest, so that a build for ThreadSanitizer is small.
add_executable(threads_test threads/threads_test.cc)
target_link_libraries(threads_test PRIVATE supple supple_testing Threads::Threads)
gtest_discover_tests(threads_test DISCOVERY_MODE PRE_TEST)

# It takes the place of glibc's allocator, as a sanitizer would.
include(CheckFunctionExists)
check_function_exists(__libc_malloc SUPPLE_HAS_GLIBC)
if(SUPPLE_HAS_GLIBC AND NOT CMAKE_CXX_FLAGS MATCHES "sanitize")
  add_executable(real_time_test real_time/real_time_test.cc)
  target_link_libraries(real_time_test PRIVATE supple supple_testing)
  gtest_discover_tests(real_time_test NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST)
endif()

add_subdirectory(fuzz)
