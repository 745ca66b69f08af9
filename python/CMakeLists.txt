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

set(package ${CMAKE_CURRENT_BINARY_DIR}/supple)
nanobind_add_module(_supple NB_STATIC NB_SUPPRESS_WARNINGS NOSTRIP ${sources})
target_link_libraries(_supple PRIVATE supple_settings Python::NumPy)
set(modules _supple)

# The window must run on the same engine as the module, and so see its hooks.
if(SKBUILD)
  set(engine supple)
  target_link_libraries(_supple PRIVATE supple)
else()
  # The library exports only the C API, so the module has an engine of its own, and exports that.
  set(engine -L${package} -l:$<TARGET_FILE_NAME:_supple>)
  set(shims ${PROJECT_BINARY_DIR}/generated/c_shims.cc)
  set_source_files_properties(${shims} PROPERTIES GENERATED ON)
  target_sources(_supple PRIVATE ${shims})
  target_link_libraries(_supple PRIVATE supple_core)
endif()

if(TARGET supple_application)
  nanobind_add_module(_window NB_STATIC NB_SUPPRESS_WARNINGS NOSTRIP window/module.cc)
  target_link_libraries(_window PRIVATE supple_application ${engine})
  set_target_properties(_window PROPERTIES BUILD_RPATH ${SUPPLE_ORIGIN})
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
  set_target_properties(${modules} PROPERTIES INSTALL_RPATH ${SUPPLE_ORIGIN}/${CMAKE_INSTALL_LIBDIR})
  install(TARGETS ${modules} LIBRARY DESTINATION .)
  install(FILES ${stubs} DESTINATION . OPTIONAL)
  install(FILES supple.pth DESTINATION ${SKBUILD_PLATLIB_DIR})
endif()
