// Writing a file safely, and gathering the files of a model.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>

#include "compiler/assets/providers.h"
#include "compiler/save/flatten.h"
#include "compiler/save/save.h"
#include "compiler/xml/archive.h"

namespace supple {
namespace {

namespace fs = std::filesystem;

bool writeAll(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(file, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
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
  static std::atomic<int> serial = 0;
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  // A device or a pipe cannot be replaced, and a link should stay a link.
  const bool direct = exists && !S_ISREG(old.st_mode);
  const fs::path target = exists && !direct ? fs::canonical(path) : path;
  const fs::path draft =
      direct ? path : target.parent_path() / fmt::format(".supple-{}-{}", getpid(), serial++);

  const bool allowed = !exists || access(path.c_str(), W_OK) == 0;
  const int flags = O_WRONLY | O_CLOEXEC | (direct ? 0 : O_CREAT | O_EXCL);
  const int file = allowed ? open(draft.c_str(), flags, 0666) : -1;
  if (file >= 0 && exists && !direct) fchmod(file, old.st_mode);
  bool done = file >= 0 && writeAll(file, contents) && (direct || fsync(file) == 0);
  done = file >= 0 && close(file) == 0 && done;
  if (done && (direct || rename(draft.c_str(), target.c_str()) == 0)) return;
  const std::string cause = std::generic_category().message(errno);
  if (file >= 0 && !direct) unlink(draft.c_str());
  fail("cannot write the file '{}': {}", path.string(), cause);
}

std::string writeArchive(const Spec& spec) {
  const std::unique_ptr<Spec> flat = flatten(spec);
  std::map<std::string, std::string> files;
  forEachAssetFile(*flat, [&](Element& asset, std::string& name, std::string& /*folder*/) {
    const File file = readAssetFile(*flat, asset, name);
    name = file.path.filename().string();
    for (int i = 2; files.emplace("assets/" + name, file.contents).first->second != file.contents;)
      name = fmt::format("{}_{}", i++, file.path.filename().string());
  });
  *flat->compiler.meshdir = *flat->compiler.texturedir = files.empty() ? "" : "assets";
  files["model.xml"] = writeFlatMjcf(*flat);
  return zipped(files);
}

}  // namespace supple
