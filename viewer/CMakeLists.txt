# The font's bytes, as a string. The library and the application each have a copy.
file(READ ${SUPPLE_TYPEFACE} digits HEX)
string(REGEX REPLACE ".." "\\\\x\\0" escaped "${digits}")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/typeface.inc CONTENT "\"@escaped@\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${SUPPLE_TYPEFACE})
add_library(supple_typeface OBJECT render/typeface.cc)
target_link_libraries(supple_typeface PUBLIC supple_settings)

file(GLOB sources CONFIGURE_DEPENDS scene/*.cc render/*.cc rays/*.cc ui/*.cc)
list(FILTER sources EXCLUDE REGEX "/typeface.cc$")
add_library(supple_viewer OBJECT ${sources})
target_compile_options(supple_viewer PRIVATE $<$<CONFIG:Release>:-O2>)
target_link_libraries(supple_viewer PUBLIC supple_settings external::OpenGL ${CMAKE_DL_LIBS}
  PRIVATE Freetype::Freetype)
supple_precompile(supple_viewer)

add_subdirectory(app)
