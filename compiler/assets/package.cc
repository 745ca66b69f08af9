#include "compiler/assets/package.h"

#include <cstdlib>
#include <pugixml.hpp>
#include <sstream>

namespace supple {
namespace {

namespace fs = std::filesystem;

// The folder itself, then its parents as far as they are written.
std::vector<fs::path> ancestry(const fs::path& folder) {
  std::vector<fs::path> folders;
  fs::path next = (folder / "any").lexically_normal().parent_path();
  for (; next.has_relative_path() && next.filename() != ".."; next = next.parent_path())
    folders.push_back(next);
  folders.push_back(next);
  return folders;
}

std::vector<fs::path> searchPath(const char* variable) {
  const char* value = std::getenv(variable);
  std::istringstream entries(value ? value : "");
  std::vector<fs::path> folders;
  for (std::string entry; std::getline(entries, entry, ':');) {
    if (!entry.empty()) folders.push_back((fs::path(entry) / "").parent_path());
  }
  return folders;
}

// Whether the folder has a package.xml that gives it another name.
bool isOtherPackage(const fs::path& folder, const fs::path& package, const MemoryFiles* memory) {
  const fs::path path = folder / "package.xml";
  const std::optional<File> file = findFile({&path, 1}, memory);
  pugi::xml_document manifest;
  if (!file || !manifest.load_buffer(file->contents.data(), file->contents.size(),
                                     pugi::parse_default | pugi::parse_trim_pcdata))
    return false;
  const std::string name = manifest.child("package").child_value("name");
  return !name.empty() && name != package.string();
}

}  // namespace

File readFromPackage(const std::string& url, const fs::path& model_folder,
                     const fs::path& asset_folder, const MemoryFiles* memory) {
  const fs::path whole = portablePath(url.substr(kPackageScheme.size())).relative_path();
  if (whole.empty()) fail("'{}' names no file", url);
  const fs::path package = *whole.begin(), inside = whole.lexically_relative(package);
  std::error_code ignored;
  const std::vector<fs::path> above = ancestry(fs::absolute(model_folder / ".", ignored));
  const std::vector<fs::path> in_memory = memory ? ancestry(model_folder) : std::vector<fs::path>();

  // A file in memory may have the whole URL for its name.
  std::vector<fs::path> paths{asset_folder / url, asset_folder / whole};
  for (const auto& folders : {in_memory, above, searchPath("ROS_PACKAGE_PATH")}) {
    for (const fs::path& folder : folders) {
      if (folder.filename() == package) paths.push_back(folder / inside);
      paths.push_back(folder / whole);
    }
  }
  for (const fs::path& prefix : searchPath("AMENT_PREFIX_PATH"))
    paths.push_back(prefix / "share" / whole);

  if (auto file = findFile(paths, memory)) return std::move(*file);

  // A package that was copied under another name, with the model in it or in one of its folders.
  constexpr size_t kNearby = 3;
  paths.clear();
  bool in_other = false;
  for (const auto& folders : {in_memory, above}) {
    for (size_t i = 0; i < std::min(folders.size(), kNearby); i++) {
      in_other = in_other || isOtherPackage(folders[i], package, memory);
      paths.push_back(folders[i] / inside);
    }
  }
  if (in_other) paths.clear();
  if (!in_other || asset_folder / "" != model_folder / "")
    paths.push_back(asset_folder / whole.filename());
  if (auto file = findFile(paths, memory)) return std::move(*file);
  fail(
      "cannot find '{}' in a folder '{}' above or beside the model, or in ROS_PACKAGE_PATH or "
      "AMENT_PREFIX_PATH",
      url, package.string());
}

}  // namespace supple
