file(GLOB sources CONFIGURE_DEPENDS */*.cc)
list(FILTER sources EXCLUDE REGEX "/cli/[^/]*$")
add_library(supple_compiler OBJECT ${sources})
# The compiler fills a model through both its C struct and its typed view.
target_compile_options(supple_compiler PRIVATE -fno-strict-aliasing $<$<CONFIG:Release>:-O2>)
target_link_libraries(supple_compiler PUBLIC supple_settings
  PRIVATE Eigen3::Eigen tinyxml2::tinyxml2 tinyobjloader::tinyobjloader pugixml::pugixml Iconv::Iconv
  nlohmann_json::nlohmann_json PNG::PNG ZLIB::ZLIB external::libzip external::Qhull external::assimp external::TurboJPEG)
supple_precompile(supple_compiler <filesystem> <list> <set> OWN <compiler/spec/spec.h> <engine/data/view.h>)
