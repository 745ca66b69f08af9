supple_check_packages(window advice)
if(advice)
  message(WARNING "The viewer's window is left out. It needs ${advice}")
  return()
endif()

set(members ${PROJECT_BINARY_DIR}/generated/viewer_members.h)
set(engine ${PROJECT_SOURCE_DIR}/engine)
add_custom_command(OUTPUT ${members}
  DEPENDS generate_members.py ${engine}/generate/headers.py ${engine}/include/supple/model.h ${engine}/include/supple/data.h
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${engine}/generate
          ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/generate_members.py ${members})

# It calls the C functions, which simulate takes from the library and Python from its module.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/(main|c_api).cc$")
add_library(supple_application STATIC ${sources} ${members} $<TARGET_OBJECTS:supple_typeface>)
target_compile_options(supple_application PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(supple_application PUBLIC supple_settings Threads::Threads
  PRIVATE external::imgui glfw ${CMAKE_DL_LIBS} PNG::PNG tinyxml2::tinyxml2)
supple_precompile(supple_application <filesystem> <future> <mutex> <set> <deque>)

add_executable(simulate main.cc)
target_compile_options(simulate PRIVATE $<$<CONFIG:Release>:-O0>)
target_link_libraries(simulate PRIVATE supple_application supple CLI11::CLI11)
supple_install_program(simulate)

# supple/viewer.h. It is a library apart, so that only the programs that open a window need GLFW.
add_library(supple_window SHARED c_api.cc)
add_library(supple::viewer ALIAS supple_window)
target_link_libraries(supple_window PUBLIC supple PRIVATE supple_application)
set_target_properties(supple_window PROPERTIES
  OUTPUT_NAME supple_viewer EXPORT_NAME viewer INSTALL_RPATH ${SUPPLE_ORIGIN})
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  target_link_options(supple_window PRIVATE -Wl,--no-undefined
    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
if(NOT SKBUILD)
  set_target_properties(supple_window PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
endif()
install(TARGETS supple_window EXPORT supple)
configure_file(supple-viewer.pc.in supple-viewer.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/supple-viewer.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
