supple_check_packages(window advice)
if(advice)
  message(WARNING "The viewer's window is left out. It needs ${advice}")
  return()
endif()

# It calls the C functions, which simulate takes from the library and Python from its module.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/main.cc$")
add_library(supple_application STATIC ${sources} $<TARGET_OBJECTS:supple_typeface>)
target_compile_options(supple_application PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(supple_application PUBLIC supple_settings Threads::Threads
  PRIVATE external::imgui glfw ${CMAKE_DL_LIBS} PNG::PNG tinyxml2::tinyxml2)
supple_precompile(supple_application <filesystem> <future> <mutex> <set> <deque>)

add_executable(simulate main.cc)
target_compile_options(simulate PRIVATE $<$<CONFIG:Release>:-O0>)
target_link_libraries(simulate PRIVATE supple_application supple CLI11::CLI11)
supple_install_program(simulate)
