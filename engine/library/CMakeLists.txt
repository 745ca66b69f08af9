# The shared library, and its installation.
set(shims ${PROJECT_BINARY_DIR}/generated/c_shims.cc)
set_source_files_properties(${shims} PROPERTIES GENERATED ON)
add_library(supple SHARED ${shims})
add_library(supple::supple ALIAS supple)
if(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  target_link_libraries(supple PRIVATE supple_core)
elseif(SKBUILD)
  target_link_libraries(supple PRIVATE -Wl,--whole-archive supple_core -Wl,--no-whole-archive)
  target_link_options(supple PRIVATE -Wl,--no-undefined -Wl,-Bsymbolic-functions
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
target_include_directories(supple INTERFACE
  $<BUILD_INTERFACE:${headers}> $<BUILD_INTERFACE:${headers}/compat>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/supple/compat>)
install(DIRECTORY ${headers}/supple TYPE INCLUDE)
install(DIRECTORY ${headers}/compat DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/supple)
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
