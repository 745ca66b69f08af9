add_executable(compile compile.cc)
target_link_libraries(compile PRIVATE supple supple_settings CLI11::CLI11)
supple_install_program(compile)
