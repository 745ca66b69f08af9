cmake_minimum_required(VERSION 3.22)
project(balance C)

find_package(supple REQUIRED)
add_executable(balance balance.c)
target_link_libraries(balance PRIVATE supple::supple)

# Supple has a viewer if it was built with GLFW and Dear ImGui.
if(TARGET supple::viewer)
  add_executable(trot trot.c)
  target_link_libraries(trot PRIVATE supple::viewer m)
endif()
