#include "compiler/spec/asset_file.h"

#include "compiler/assets/package.h"
#include "compiler/spec/spec.h"

namespace supple {

File readAssetOf(const Element& element, const std::string& name, const MemoryFiles* files) {
  const Spec& origin = *element.origin;
  const auto folder = portablePath(
      *(element.elemtype == mjOBJ_TEXTURE ? origin.compiler.texturedir : origin.compiler.meshdir));
  if (name.starts_with(kPackageScheme) && !origin.strippath)
    return readFromPackage(name, *origin.modelfiledir, *origin.modelfiledir / folder, files);
  constexpr std::string_view kFileScheme = "file://";
  const auto path =
      portablePath(name.substr(name.starts_with(kFileScheme) ? kFileScheme.size() : 0));
  const auto file = origin.strippath ? path.filename() : path;
  std::vector<std::filesystem::path> paths{*origin.modelfiledir / folder / file};
  if (element.source.file) {
    const auto beside = std::filesystem::path(*element.source.file).parent_path();
    paths.insert(paths.end(), {beside / file, beside / folder / file});
  }
  return readFile(paths, files);
}

}  // namespace supple
