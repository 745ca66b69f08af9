find_package(Python 3.9 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/functions.cc)
file(GLOB inputs ${PROJECT_SOURCE_DIR}/engine/include/supple/*.h ${PROJECT_SOURCE_DIR}/engine/generate/*.py)
add_custom_command(OUTPUT ${generated} DEPENDS ${inputs} bindings/generate_bindings.py
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR}/engine/generate
          ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/bindings/generate_bindings.py ${generated})

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cc)
nanobind_add_module(_supple NB_STATIC NB_SUPPRESS_WARNINGS NOSTRIP ${sources} ${generated})
target_link_libraries(_supple PRIVATE supple_core)

# With this, PYTHONPATH=BUILD/python imports the package without installing it.
set_target_properties(_supple PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/supple)
configure_file(supple/__init__.py supple/__init__.py COPYONLY)

if(SKBUILD)
  install(TARGETS _supple LIBRARY DESTINATION supple)
endif()
