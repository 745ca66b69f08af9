# Always compiled, so that it keeps up with the readers. Linking needs Clang's libFuzzer.
option(SUPPLE_FUZZ "Build the fuzzer, with Clang" OFF)

add_library(supple_fuzzing OBJECT readers.cc mutate_xml.cc)
target_link_libraries(supple_fuzzing PUBLIC supple_core tinyxml2::tinyxml2 external::libzip ZLIB::ZLIB)
if(SUPPLE_FUZZ)
  target_compile_options(supple_compiler PRIVATE -fsanitize=fuzzer-no-link)
  set(shims ${PROJECT_BINARY_DIR}/generated/c_shims.cc)
  set_source_files_properties(${shims} PROPERTIES GENERATED ON)
  add_executable(fuzz ${shims})
  target_link_libraries(fuzz PRIVATE supple_fuzzing -fsanitize=fuzzer)
else()
  target_compile_options(supple_fuzzing PRIVATE -O0)
endif()
