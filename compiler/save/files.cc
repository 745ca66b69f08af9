// Writing a file safely, and gathering the files of a model.
#include <atomic>
#include <cerrno>

#include "compiler/assets/providers.h"
#include "compiler/save/flatten.h"
#include "compiler/save/save.h"
#include "compiler/xml/archive.h"
#include "engine/base/system.h"

namespace supple {
namespace {

namespace fs = std::filesystem;

std::error_code lastError() { return {errno, std::generic_category()}; }

// Closes the file, and gives the first error.
std::error_code writeAndClose(std::FILE* file, std::string_view bytes, bool to_disk) {
  std::error_code error;
  if (std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size()) error = lastError();
  if (!error && to_disk && !os::flushToDisk(file)) error = lastError();
  if (std::fclose(file) != 0 && !error) error = lastError();
  return error;
}

// Writes a draft beside the file, which then takes its place.
std::error_code writeOver(const fs::path& path, std::string_view contents) {
  std::error_code missing;
  const fs::file_status old = fs::status(path, missing);
  const bool exists = fs::exists(old);
  if (exists && !os::mayWrite(path)) return lastError();
  // A device or a pipe cannot be replaced.
  if (exists && !fs::is_regular_file(old)) {
    std::FILE* device = os::openFile(path, "wb");
    return device ? writeAndClose(device, contents, false) : lastError();
  }

  static std::atomic<int> serial = 0;
  const fs::path target = exists ? fs::canonical(path) : path;  // a link stays a link
  const fs::path draft =
      target.parent_path() / fmt::format(".supple-{}-{}", os::processId(), serial++);
  std::FILE* file = os::openFile(draft, "wbx");
  if (!file) return lastError();
  std::error_code ignored;  // some file systems have no permissions
  if (exists) fs::permissions(draft, old.permissions(), ignored);
  std::error_code error = writeAndClose(file, contents, true);
  if (!error) fs::rename(draft, target, error);
  if (error) fs::remove(draft, ignored);
  return error;
}

// A mesh finds its companions right beside it, whatever folders it names.
void addBeside(const fs::path& mesh, std::span<const File> companions,
               std::map<std::string, std::string>& files) {
  for (const File& file : companions) {
    const std::string name = (mesh.parent_path() / file.path.filename()).generic_string();
    if (files.emplace(name, file.contents).first->second != file.contents) {
      fail("'{}' uses two files that are named '{}': rename one", mesh.filename().string(),
           file.path.filename().string());
    }
  }
}

}  // namespace

void replaceFile(const fs::path& path, std::string_view contents, const MemoryFiles* mounted) {
  if (const auto resource = providedAt(path, mounted)) {
    const mjfWriteResource write = resource->provider->write;
    if (write &&
        write(resource.get(), contents.data(), std::ssize(contents)) == std::ssize(contents))
      return;
    fail("its provider cannot write '{}'", resource->name);
  }
  if (const std::error_code error = writeOver(path, contents))
    fail("cannot write the file '{}': {}", path.string(), error.message());
}

std::string writeArchive(const Spec& spec) {
  const std::unique_ptr<Spec> flat = flatten(spec);
  std::map<std::string, std::string> files;
  int folders = 0;
  forEachAssetFile(*flat, [&](Element& asset, std::string& name, std::string& /*folder*/) {
    const File file = readAssetFile(*flat, asset, name);
    name = file.path.filename().string();
    const std::vector<File> companions = companionsOf(*flat, asset, file);
    if (!companions.empty()) {
      name = fmt::format("mesh{}/{}", folders++, name);
      addBeside("assets/" + name, companions, files);
    }
    for (int i = 2; files.emplace("assets/" + name, file.contents).first->second != file.contents;)
      name = fmt::format("{}_{}", i++, file.path.filename().string());
  });
  *flat->compiler.meshdir = *flat->compiler.texturedir = files.empty() ? "" : "assets";
  files["model.xml"] = writeFlatMjcf(*flat);
  return zipped(files);
}

}  // namespace supple
