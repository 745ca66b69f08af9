#include "compiler/spec/asset_file.h"

#include <algorithm>

#include "compiler/assets/package.h"
#include "compiler/assets/providers.h"
#include "compiler/spec/spec.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

namespace fs = std::filesystem;

fs::path folderOf(const Element& element) {
  const mjsCompiler& options = element.origin->compiler;
  return portablePath(*(element.elemtype == mjOBJ_TEXTURE ? options.texturedir : options.meshdir));
}

// A name that a provider of the program's serves is not a path.
bool isProvided(const Element& element, const std::string& name) {
  const bool is_stripped =
      element.origin->strippath && hasQuirk(element.owner->option, quirk::kStrippedUris);
  return !is_stripped && providerFor(name);
}

std::vector<fs::path> placesOf(const Element& element, const std::string& name) {
  if (isProvided(element, name)) return {name};
  const Spec& origin = *element.origin;
  const fs::path folder = folderOf(element);
  constexpr std::string_view kFileScheme = "file://";
  const auto path =
      portablePath(name.substr(name.starts_with(kFileScheme) ? kFileScheme.size() : 0));
  const auto file = origin.strippath ? path.filename() : path;
  std::vector<fs::path> paths{*origin.modelfiledir / folder / file};
  if (element.source.file) {
    const auto beside = folderAround(*element.source.file);
    paths.insert(paths.end(), {beside / file, beside / folder / file});
  }
  return paths;
}

}  // namespace

bool isInPackage(const Element& element, const std::string& name) {
  return name.starts_with(kPackageScheme) && !element.origin->strippath &&
         !isProvided(element, name);
}

File readAssetOf(const Element& element, const std::string& name, const MemoryFiles* files) {
  if (!isInPackage(element, name)) return readFile(placesOf(element, name), files);
  const std::string& home = *element.origin->modelfiledir;
  return readFromPackage(name, home, home / folderOf(element), files);
}

fs::path resolvedPathOf(const Element& element, const std::string& name) {
  if (isProvided(element, name) || isInPackage(element, name)) return name;
  const std::vector<fs::path> paths = placesOf(element, name);
  std::error_code ignored;
  const auto found =
      std::ranges::find_if(paths, [&](const fs::path& path) { return fs::exists(path, ignored); });
  return tidied(found == paths.end() ? paths.front() : *found);
}

}  // namespace supple
