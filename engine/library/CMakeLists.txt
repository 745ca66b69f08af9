# The shared library, and its installation.
set(shims ${PROJECT_BINARY_DIR}/generated/c_shims.cc)
set_source_files_properties(${shims} PROPERTIES GENERATED ON)
add_library(supple SHARED ${shims})
add_library(supple::supple ALIAS supple)
if(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  target_link_libraries(supple PRIVATE supple_core)
elseif(SKBUILD)
  target_link_libraries(supple PRIVATE -Wl,--whole-archive supple_core -Wl,--no-whole-archive)
  target_link_options(supple PRIVATE -Wl,--no-undefined
    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/wheel_exports.map)
else()
  target_link_libraries(supple PRIVATE supple_core)
  target_link_options(supple PRIVATE -Wl,--no-undefined
    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
if(SKBUILD)
  set(models .)  # and no versioned names, since a wheel would hold a copy for each link
else()
  set(models ${CMAKE_INSTALL_DATADIR}/supple)
  set_target_properties(supple PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
endif()

# <mujoco/mujoco.h> goes in a folder of our own, where it cannot overwrite MuJoCo's.
set(headers ${PROJECT_SOURCE_DIR}/engine/include)
set(generated_headers ${PROJECT_BINARY_DIR}/generated/compat)
target_include_directories(supple INTERFACE
  $<BUILD_INTERFACE:${headers}> $<BUILD_INTERFACE:${headers}/compat> $<BUILD_INTERFACE:${generated_headers}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/supple/compat>)
install(DIRECTORY ${headers}/supple TYPE INCLUDE)
install(DIRECTORY ${headers}/compat ${generated_headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/supple)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/model DESTINATION ${models})

include(CMakePackageConfigHelpers)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/supple)
install(TARGETS supple EXPORT supple)
install(EXPORT supple NAMESPACE supple:: FILE suppleConfig.cmake DESTINATION ${package})
write_basic_package_version_file(suppleConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/suppleConfigVersion.cmake DESTINATION ${package})

# Paths are relative to the file, so that `cmake --install --prefix` works.
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(supple.pc.in supple.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/supple.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# A prefix that passes for MuJoCo's. CMake searches no folder of this name for a package `mujoco`,
# so only a build that is pointed here finds it.
set(stand_in ${CMAKE_INSTALL_LIBDIR}/supple/compat)
file(STRINGS ${headers}/supple/types.h api_level REGEX "define mjVERSION_HEADER")
string(REGEX MATCH "[0-9]+" api_level "${api_level}")
math(EXPR major "${api_level} / 1000000")
math(EXPR minor "${api_level} / 1000 % 1000")
math(EXPR patch "${api_level} % 1000")
write_basic_package_version_file(mujocoConfigVersion.cmake VERSION ${major}.${minor}.${patch} COMPATIBILITY AnyNewerVersion)
install(FILES mujocoConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/mujocoConfigVersion.cmake
  DESTINATION ${stand_in}/lib/cmake/mujoco)

# Links make it do for a build that says -Imujoco/include -Lmujoco/lib -lmujoco. A wheel cannot hold links.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND NOT SKBUILD)
  set(links ${CMAKE_CURRENT_BINARY_DIR}/links)
  set(soname libsupple.so.${PROJECT_VERSION_MAJOR})
  file(RELATIVE_PATH includes ${CMAKE_INSTALL_FULL_LIBDIR}/supple/compat/include ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  file(MAKE_DIRECTORY ${links}/include ${links}/lib)
  file(CREATE_LINK ${includes}/supple ${links}/include/supple SYMBOLIC)
  file(CREATE_LINK supple/compat/mujoco ${links}/include/mujoco SYMBOLIC)
  file(CREATE_LINK ../../../${soname} ${links}/lib/${soname} SYMBOLIC)
  file(CREATE_LINK ${soname} ${links}/lib/libmujoco.so SYMBOLIC)
  install(DIRECTORY ${links}/ DESTINATION ${stand_in})
endif()
