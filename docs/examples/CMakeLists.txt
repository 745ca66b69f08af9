cmake_minimum_required(VERSION 3.22)
project(balance C)

find_package(supple REQUIRED)
add_executable(balance balance.c)
target_link_libraries(balance PRIVATE supple::supple)
