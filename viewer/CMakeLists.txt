find_path(OPENGL_HEADER_DIR GL/glcorearb.h REQUIRED)
find_file(SUPPLE_TYPEFACE NAMES Roboto-Regular.ttf DejaVuSans.ttf REQUIRED
  PATHS /usr/share/fonts /usr/local/share/fonts
  PATH_SUFFIXES truetype/roboto/unhinted/RobotoTTF google-roboto TTF truetype/dejavu dejavu-sans-fonts
  DOC "The TrueType font that is built in")

# OpenGL's functions and flat drawing. The library and the application each have a copy.
set(drawing render/gl.cc render/canvas.cc render/typeface.cc)
add_library(supple_drawing OBJECT ${drawing})
target_include_directories(supple_drawing SYSTEM PUBLIC ${OPENGL_HEADER_DIR})
target_link_libraries(supple_drawing PUBLIC supple_settings ${CMAKE_DL_LIBS})
set_source_files_properties(render/typeface.cc PROPERTIES
  COMPILE_DEFINITIONS SUPPLE_TYPEFACE="${SUPPLE_TYPEFACE}" OBJECT_DEPENDS ${SUPPLE_TYPEFACE})

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} scene/*.cc render/*.cc)
list(REMOVE_ITEM sources ${drawing})
add_library(supple_viewer OBJECT ${sources})
target_compile_options(supple_viewer PRIVATE $<$<CONFIG:Release>:-O2>)
target_link_libraries(supple_viewer PUBLIC supple_drawing PRIVATE PkgConfig::stb)
supple_precompile(supple_viewer)

add_subdirectory(app)
