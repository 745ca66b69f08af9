find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

add_executable(testspeed testspeed.cc measure.cc report.cc)
target_link_libraries(testspeed PRIVATE supple supple_settings CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)
supple_install_program(testspeed)
