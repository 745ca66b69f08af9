# Finds the libraries of list.txt. If some are missing or too old, it stops with the one command
# that installs them all.
include(${CMAKE_CURRENT_LIST_DIR}/advice.cmake)

# For a library that has no CMake package on some system. It sets NAME_FOUND and makes external::NAME.
function(supple_find_files name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "HEADERS;FOLDERS;LIBRARIES")
  foreach(header IN LISTS given_HEADERS)
    string(MAKE_C_IDENTIFIER SUPPLE_FOLDER_OF_${header} variable)
    find_path(${variable} ${header} PATH_SUFFIXES ${given_FOLDERS})
    list(APPEND folders ${${variable}})
  endforeach()
  foreach(library IN LISTS given_LIBRARIES)
    find_library(SUPPLE_LIBRARY_${library} ${library})
    list(APPEND libraries ${SUPPLE_LIBRARY_${library}})
  endforeach()
  if(NOT "${folders};${libraries}" MATCHES "-NOTFOUND")
    add_library(external::${name} INTERFACE IMPORTED)
    target_include_directories(external::${name} INTERFACE ${folders})
    target_link_libraries(external::${name} INTERFACE ${libraries})
    set(${name}_FOUND ON PARENT_SCOPE)
  endif()
endfunction()

# No version is asked for here, since several of them take a newer major version for a wrong one.
foreach(name fmt xsimd Eigen3 tinyxml2 pugixml tinyobjloader CLI11 nlohmann_json glfw3)
  find_package(${name} CONFIG QUIET)
endforeach()
foreach(name ZLIB Iconv PNG Freetype)
  find_package(${name} MODULE QUIET)
endforeach()
find_package(Threads REQUIRED)
supple_find_files(SuiteSparse HEADERS amd.h FOLDERS suitesparse LIBRARIES amd camd)
supple_find_files(Qhull HEADERS libqhull_r/qhull_ra.h LIBRARIES qhull_r)
supple_find_files(libzip HEADERS zip.h LIBRARIES zip)
supple_find_files(assimp HEADERS assimp/Importer.hpp LIBRARIES assimp)
supple_find_files(TurboJPEG HEADERS turbojpeg.h LIBRARIES turbojpeg)
supple_find_files(OpenGL HEADERS GL/glcorearb.h)
supple_find_files(imgui HEADERS imgui.h imgui_impl_glfw.h FOLDERS imgui imgui/backends LIBRARIES imgui)
find_library(SUPPLE_LIBRARY_stb stb)
if(imgui_FOUND AND SUPPLE_LIBRARY_stb)
  target_link_libraries(external::imgui INTERFACE ${SUPPLE_LIBRARY_stb})  # Debian's build needs it
endif()

find_file(SUPPLE_TYPEFACE NAMES Roboto-Regular.ttf DejaVuSans.ttf
  PATHS /usr/share/fonts /usr/local/share/fonts
  PATH_SUFFIXES truetype/roboto/unhinted/RobotoTTF google-roboto TTF truetype/dejavu dejavu-sans-fonts ../fonts
  DOC "The TrueType font that is built in")
set(Roboto_FOUND ${SUPPLE_TYPEFACE})

set(GCC_FOUND ON)  # or a compiler that will do in its place
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(GCC_VERSION ${CMAKE_CXX_COMPILER_VERSION})
endif()

set(needed "compiler|core")
if(SUPPLE_PYTHON)
  find_package(Python QUIET COMPONENTS Interpreter Development.Module)
  string(APPEND needed "|python")
endif()
supple_check_packages(${needed} advice)
if(advice)
  supple_check_packages("${needed}|window" advice)
  message(FATAL_ERROR "Supple needs ${advice}")
endif()
find_package(Python 3.9 REQUIRED COMPONENTS Interpreter)
