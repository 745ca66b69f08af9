find_package(glfw3 3.3 QUIET)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(tinyxml2 REQUIRED)
pkg_check_modules(imgui QUIET IMPORTED_TARGET GLOBAL imgui)
# Later versions take their input in another way.
if(NOT glfw3_FOUND OR imgui_VERSION VERSION_LESS 1.86 OR imgui_VERSION VERSION_GREATER_EQUAL 1.91)
  message(WARNING "The viewer's window needs GLFW and Dear ImGui 1.86 to 1.90, and is left out")
  return()
endif()

# It calls the C functions, which simulate takes from the library and Python from its module.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/main.cc$")
add_library(supple_application STATIC ${sources} $<TARGET_OBJECTS:supple_drawing>)
target_compile_options(supple_application PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(supple_application PUBLIC supple_settings Threads::Threads
  PRIVATE supple_drawing glfw PkgConfig::imgui PkgConfig::stb tinyxml2::tinyxml2)
supple_precompile(supple_application <filesystem> <future> <mutex> <set> <deque>)

find_package(CLI11 REQUIRED)
add_executable(simulate main.cc)
target_compile_options(simulate PRIVATE $<$<CONFIG:Release>:-O0>)
target_link_libraries(simulate PRIVATE supple_application supple CLI11::CLI11)
supple_install_program(simulate)
