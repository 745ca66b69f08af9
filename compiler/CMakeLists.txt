find_package(PkgConfig REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(tinyxml2 REQUIRED)
find_package(tinyobjloader REQUIRED)
find_package(pugixml 1.11 REQUIRED)
find_package(Iconv REQUIRED)
find_package(PNG 1.6 REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET GLOBAL stb)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET GLOBAL libzip zlib)
find_path(QHULL_INCLUDE_DIR libqhull_r/qhull_ra.h REQUIRED)
find_library(QHULL_LIBRARY qhull_r REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS */*.cc)
list(FILTER sources EXCLUDE REGEX "/cli/[^/]*$")
add_library(supple_compiler OBJECT ${sources})
target_include_directories(supple_compiler SYSTEM PRIVATE ${QHULL_INCLUDE_DIR})
# The compiler fills a model through both its C struct and its typed view.
target_compile_options(supple_compiler PRIVATE -fno-strict-aliasing $<$<CONFIG:Release>:-O2>)
target_link_libraries(supple_compiler PUBLIC supple_settings
  PRIVATE Eigen3::Eigen tinyxml2::tinyxml2 tinyobjloader::tinyobjloader pugixml::pugixml Iconv::Iconv
  PNG::PNG PkgConfig::stb PkgConfig::zip ${QHULL_LIBRARY})
supple_precompile(supple_compiler <filesystem> <list> <set>)
