find_package(CLI11 REQUIRED)

add_executable(compile compile.cc)
target_link_libraries(compile PRIVATE supple supple_settings CLI11::CLI11)
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(compile PROPERTIES INSTALL_RPATH "$ORIGIN/${libraries}")
install(TARGETS compile)
