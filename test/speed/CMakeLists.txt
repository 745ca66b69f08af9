find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

add_executable(testspeed testspeed.cc measure.cc report.cc)
target_link_libraries(testspeed PRIVATE supple supple_settings CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)
supple_install_program(testspeed)

find_package(benchmark QUIET)
if(benchmark_FOUND)
  add_executable(kernelspeed kernelspeed.cc)
  target_link_libraries(kernelspeed PRIVATE supple supple_settings benchmark::benchmark)
  target_compile_definitions(kernelspeed PRIVATE SUPPLE_MODELS="${PROJECT_SOURCE_DIR}/model")
endif()
