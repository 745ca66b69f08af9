find_package(xsimd REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Threads REQUIRED)
find_path(AMD_INCLUDE_DIR amd.h PATH_SUFFIXES suitesparse REQUIRED)
find_library(AMD_LIBRARY amd REQUIRED)
find_library(CAMD_LIBRARY camd REQUIRED)

# Sources derived from the public headers.
set(generated ${PROJECT_BINARY_DIR}/generated)
set(outputs field_tables.cc views.h parameters.h owned_members.h api.h tools.h
  kernel.h kernel_table.cc dispatchers.cc c_shims.cc)
list(TRANSFORM outputs PREPEND ${generated}/)
file(GLOB inputs CONFIGURE_DEPENDS include/supple/*.h generate/*.py)
add_custom_command(OUTPUT ${outputs} DEPENDS ${inputs}
  COMMAND Python::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generate/generate.py ${generated})
add_custom_target(supple_generated DEPENDS ${outputs})
add_dependencies(supple_settings supple_generated)

# Compiled once, for any CPU.
file(GLOB shared_sources CONFIGURE_DEPENDS base/*.cc data/*.cc plugin/*.cc batch/*.cc
  api/utilities/*.cc math/linear/symmetric_eigen.cc)
add_library(supple_engine OBJECT ${shared_sources} api/batch.cc api/dispatch.cc api/library.cc
  ${generated}/field_tables.cc ${generated}/dispatchers.cc)
target_link_libraries(supple_engine PUBLIC supple_settings ${AMD_LIBRARY} ${CAMD_LIBRARY} Threads::Threads PRIVATE Eigen3::Eigen)
supple_precompile(supple_engine)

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
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(default_sets avx512 avx2 baseline)
else()
  set(default_sets baseline)
endif()
set(SUPPLE_INSTRUCTION_SETS "${default_sets}" CACHE STRING "Best first, of: avx512;avx2;baseline")

file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS math/*.cc dynamics/*.cc collision/*.cc actuator/*.cc
  constraint/*.cc flex/*.cc solver/*.cc sensor/*.cc step/*.cc constants/*.cc batch/lanes/*.cc)
list(REMOVE_ITEM kernel_sources ${shared_sources})
list(APPEND kernel_sources api/stages.cc api/jacobians.cc api/queries.cc api/rays.cc
  api/derivatives.cc api/shapes.cc ${generated}/kernel_table.cc)

find_program(GNU_LINKER NAMES ld.bfd ld REQUIRED)  # others lack --force-group-allocation
foreach(set IN LISTS SUPPLE_INSTRUCTION_SETS)
  if(NOT DEFINED test_${set})
    message(FATAL_ERROR "Unknown instruction set: ${set}")
  endif()
  set(kernels supple_kernels_${set})
  add_library(${kernels} OBJECT ${kernel_sources})
  set_target_properties(${kernels} PROPERTIES CPU_TEST "${test_${set}}")
  target_link_libraries(${kernels} PUBLIC supple_settings)
  target_include_directories(${kernels} SYSTEM PUBLIC ${xsimd_INCLUDE_DIRS} ${AMD_INCLUDE_DIR})
  supple_precompile(${kernels} <xsimd/xsimd.hpp>)
  target_compile_definitions(${kernels} PRIVATE SUPPLE_KERNEL_TABLE=${kernels})
  target_compile_options(${kernels} PUBLIC ${flags_${set}} -ffp-contract=fast -fno-math-errno
    PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)

  # The linker keeps one copy of each inline function, and could give baseline code the AVX2 copy.
  # So each set is linked alone first, and all its symbols but its table are made local.
  set(sealed ${CMAKE_CURRENT_BINARY_DIR}/${kernels}.o)
  set(objects "$<FILTER:$<TARGET_OBJECTS:${kernels}>,EXCLUDE,cmake_pch>")
  add_custom_command(OUTPUT ${sealed} DEPENDS ${kernels} ${objects}
    COMMAND ${GNU_LINKER} -r --force-group-allocation -o ${sealed} ${objects}
    COMMAND ${CMAKE_OBJCOPY} --keep-global-symbol=${kernels} ${sealed}
    COMMAND_EXPAND_LISTS)
  list(APPEND sealed_kernels ${sealed})
  string(APPEND listed " SET(${set}, ${test_${set}})")
endforeach()
file(CONFIGURE OUTPUT ${generated}/instruction_sets.h CONTENT "#define SUPPLE_INSTRUCTION_SETS${listed}\n")
add_custom_target(supple_sealed_kernels DEPENDS ${sealed_kernels})
set(SUPPLE_SEALED_KERNELS ${sealed_kernels} PARENT_SCOPE)
