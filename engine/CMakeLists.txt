# Sources derived from the public headers.
set(generated ${PROJECT_BINARY_DIR}/generated)
set(outputs field_tables.cc views.h parameters.h owned_members.h api.h tools.h
  kernel.h kernel_table.cc dispatchers.cc c_shims.cc compat/mujoco/mjxmacro.h)
list(TRANSFORM outputs PREPEND ${generated}/)
file(GLOB inputs CONFIGURE_DEPENDS include/supple/*.h generate/*.py)
add_custom_command(OUTPUT ${outputs} DEPENDS ${inputs}
  COMMAND Python::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generate/generate.py ${generated})
add_custom_target(supple_generated DEPENDS ${outputs})
add_dependencies(supple_settings supple_generated)

# Compiled once, for any CPU.
file(GLOB shared_sources CONFIGURE_DEPENDS base/*.cc data/*.cc plugin/*.cc batch/*.cc
  api/utilities/*.cc constraint/capstan_law.cc math/linear/symmetric_eigen.cc)
add_library(supple_engine OBJECT ${shared_sources} api/batch.cc api/dispatch.cc api/library.cc
  ${generated}/field_tables.cc ${generated}/dispatchers.cc)
target_link_libraries(supple_engine PUBLIC supple_settings Threads::Threads ${CMAKE_DL_LIBS} PRIVATE Eigen3::Eigen)
# Where GCC packs their few numbers into vectors, the loads wait for the scalar stores before them.
set_source_files_properties(api/utilities/rotations.cc PROPERTIES
  COMPILE_OPTIONS "-fno-math-errno;$<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>" SKIP_PRECOMPILE_HEADERS ON)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  # It defines the shortest C functions, for which each further jump or line of code counts.
  target_compile_options(supple_engine PRIVATE -fno-semantic-interposition -fno-plt -falign-functions=64)
  target_link_options(supple_engine INTERFACE -Wl,-Bsymbolic-functions)
endif()
supple_precompile(supple_engine OWN <engine/data/view.h>)

# Compiled once per instruction set. Each set has its flags, and a C++ test of the CPU.
# GCC 12 warns of its own AVX-512 headers (its bug 105593). The other sets check the same sources.
set(flags_avx512 -march=x86-64-v4 -mprfchw "$<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized;-Wno-maybe-uninitialized>")
set(test_avx512 "__builtin_cpu_supports(\"avx512vl\") && __builtin_cpu_supports(\"avx512dq\") && __builtin_cpu_supports(\"avx512bw\")")
# The first CPUs with AVX2 pass over that prefetch. Where GCC packs scalar code into vectors, their
# loads wait for the scalar stores before them, which costs a robot about 2%.
set(flags_avx2 -mavx2 -mfma -mprfchw $<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)
set(test_avx2 "__builtin_cpu_supports(\"avx2\") && __builtin_cpu_supports(\"fma\")")
set(flags_baseline "")
set(test_baseline true)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  set(known_sets avx512 avx2 baseline)
else()
  set(known_sets baseline)  # which on arm64 has NEON
endif()
set(SUPPLE_INSTRUCTION_SETS "${known_sets}" CACHE STRING "native, or best first, of: ${known_sets}")

include(CheckCXXSourceRuns)
set(CMAKE_REQUIRED_QUIET ON)
set(runnable_sets "")
foreach(set IN LISTS known_sets)
  if(NOT set STREQUAL "baseline" AND NOT CMAKE_CROSSCOMPILING)
    check_cxx_source_runs("int main() { return !(${test_${set}}); }" SUPPLE_RUNS_${set})
  endif()
  if(set STREQUAL "baseline" OR SUPPLE_RUNS_${set})
    list(APPEND runnable_sets ${set})
  endif()
endforeach()
set(sets ${SUPPLE_INSTRUCTION_SETS})
if(sets STREQUAL "native")
  list(GET runnable_sets 0 sets)
endif()

file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS math/*.cc dynamics/*.cc collision/*.cc actuator/*.cc
  constraint/*.cc flex/*.cc solver/*.cc sensor/*.cc step/*.cc constants/*.cc batch/lanes/*.cc
  camera/*.cc api/algebra/*.cc)
list(REMOVE_ITEM kernel_sources ${shared_sources})
list(APPEND kernel_sources api/stages.cc api/jacobians.cc api/queries.cc api/rays.cc
  api/derivatives.cc api/shapes.cc ${generated}/kernel_table.cc)

# Clang would fuse the products of two statements on one path and not on another, and a world's bits
# would then depend on its neighbours in the lanes. So it fuses only within an expression.
set(fusing $<IF:$<CXX_COMPILER_ID:GNU>,fast,on>)

foreach(set IN LISTS sets)
  if(NOT set IN_LIST known_sets)
    message(FATAL_ERROR "The instruction set ${set} is not among this system's: ${known_sets}")
  endif()
  set(kernels supple_kernels_${set})
  add_library(${kernels} OBJECT ${kernel_sources})
  target_link_libraries(${kernels} PUBLIC supple_settings external::SuiteSparse)
  target_include_directories(${kernels} SYSTEM PUBLIC ${xsimd_INCLUDE_DIRS})
  supple_precompile(${kernels} <xsimd/xsimd.hpp> OWN <engine/data/view.h> <engine/math/scalar/lane_scalars.h>)
  target_compile_definitions(${kernels} PRIVATE SUPPLE_KERNEL_TABLE=${kernels})
  target_compile_options(${kernels} PUBLIC ${flags_${set}} -ffp-contract=${fusing} -fno-math-errno
    PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
  string(APPEND listed " SET(${set}, ${test_${set}})")
  if(set IN_LIST runnable_sets)
    list(APPEND testable_sets ${set})
  endif()
endforeach()
file(CONFIGURE OUTPUT ${generated}/instruction_sets.h CONTENT "#define SUPPLE_INSTRUCTION_SETS${listed}\n")
set(SUPPLE_TESTABLE_SETS ${testable_sets} PARENT_SCOPE)

if(sets STREQUAL "baseline")
  set(SUPPLE_KERNEL_OBJECTS $<TARGET_OBJECTS:supple_kernels_baseline> PARENT_SCOPE)
  return()
endif()

# The linker keeps one copy of each inline function. It could give baseline code the AVX2 copy, or
# the reverse, and the two do not even pass vectors alike. So each set is linked alone first, and
# all its symbols but its table are made local. This needs ELF.
find_program(GNU_LINKER NAMES ld.bfd ld REQUIRED)  # others lack --force-group-allocation
foreach(set IN LISTS sets)
  set(kernels supple_kernels_${set})
  set(sealed ${CMAKE_CURRENT_BINARY_DIR}/${kernels}.o)
  set(objects "$<FILTER:$<TARGET_OBJECTS:${kernels}>,EXCLUDE,cmake_pch>")
  add_custom_command(OUTPUT ${sealed} DEPENDS ${kernels} ${objects}
    COMMAND ${GNU_LINKER} -r --force-group-allocation -o ${sealed} ${objects}
    COMMAND ${CMAKE_OBJCOPY} --keep-global-symbol=${kernels} ${sealed}
    COMMAND_EXPAND_LISTS)
  list(APPEND sealed_kernels ${sealed})
endforeach()
add_custom_target(supple_sealed_kernels DEPENDS ${sealed_kernels})
set(SUPPLE_KERNEL_OBJECTS ${sealed_kernels} PARENT_SCOPE)
