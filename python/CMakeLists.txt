find_package(Python 3.9 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB inputs ${PROJECT_SOURCE_DIR}/engine/include/supple/*.h ${PROJECT_SOURCE_DIR}/engine/generate/*.py
  bindings/*.py)
file(GLOB sources CONFIGURE_DEPENDS bindings/*.cc)
foreach(part bindings viewer)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated_${part}.cc)
  add_custom_command(OUTPUT ${generated} DEPENDS ${inputs}
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR}/engine/generate
            ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/bindings/generate_${part}.py ${generated})
  list(APPEND sources ${generated})
endforeach()

# It exports the C functions too, so that the window runs on the same engine and its hooks.
set(shims ${PROJECT_BINARY_DIR}/generated/c_shims.cc)
set_source_files_properties(${shims} PROPERTIES GENERATED ON)
nanobind_add_module(_supple NB_STATIC NB_SUPPRESS_WARNINGS NOSTRIP ${sources} ${shims})
target_link_libraries(_supple PRIVATE supple_core Python::NumPy)
set(modules _supple)

set(package ${CMAKE_CURRENT_BINARY_DIR}/supple)
if(TARGET supple_application)
  nanobind_add_module(_window NB_STATIC NB_SUPPRESS_WARNINGS NOSTRIP window/module.cc)
  target_link_libraries(_window PRIVATE supple_application -L${package} -l:$<TARGET_FILE_NAME:_supple>)
  set_target_properties(_window PROPERTIES INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
  add_dependencies(_window _supple)
  list(APPEND modules _window)
endif()

# With this, PYTHONPATH=BUILD/python imports the package without installing it.
set_target_properties(${modules} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/supple supple/*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script PARENT_PATH folder)
  file(MAKE_DIRECTORY ${package}/${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/supple/${script} ${package}/${script} SYMBOLIC)
endforeach()

file(CREATE_LINK ${PROJECT_SOURCE_DIR}/model ${package}/model SYMBOLIC)

# The stubs come from importing the module, which a sanitizer's runtime would have to precede.
set(stubs ${package}/__init__.pyi ${package}/_supple.pyi ${package}/py.typed)
if(NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  if(SKBUILD)
    set(build_tools $ENV{PYTHONPATH})  # where pip has put NumPy
  endif()
  list(TRANSFORM scripts PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/supple/)
  add_custom_command(OUTPUT ${stubs} DEPENDS _supple ${inputs} ${scripts}
    COMMAND ${CMAKE_COMMAND} -E env
            PYTHONPATH=${PROJECT_SOURCE_DIR}/engine/generate:${CMAKE_CURRENT_BINARY_DIR}:${build_tools}
            ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/bindings/generate_stubs.py ${package})
  add_custom_target(supple_stubs ALL DEPENDS ${stubs})
endif()

if(SKBUILD)
  install(TARGETS ${modules} LIBRARY DESTINATION .)
  install(FILES ${stubs} DESTINATION . OPTIONAL)
  install(FILES supple.pth DESTINATION ${SKBUILD_PLATLIB_DIR})
endif()
