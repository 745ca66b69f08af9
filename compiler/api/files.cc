// The API's virtual file system.
#include "compiler/assets/files.h"

#include "compiler/assets/providers.h"
#include "generated/api.h"
#include "generated/tools.h"

namespace supple::api {
namespace {

constexpr int kNameTaken = 2;

MemoryFiles& filesIn(mjVFS* vfs) {
  if (!vfs || !vfs->impl_) fail("the mjVFS has not been started with mj_defaultVFS");
  return *static_cast<MemoryFiles*>(vfs->impl_);
}

}  // namespace

void mj_defaultVFS(mjVFS* vfs) { vfs->impl_ = new MemoryFiles(); }

int mj_addFileVFS(mjVFS* vfs, const char* directory, const char* filename) {
  MemoryFiles& files = filesIn(vfs);
  try {
    File file =
        readFile(std::array{std::filesystem::path(directory ? directory : "") / filename}, nullptr);
    return files.add(file.path.filename().string(), std::move(file.contents)) ? 0 : kNameTaken;
  } catch (const Error&) {
    return -1;
  }
}

int mj_addBufferVFS(mjVFS* vfs, const char* name, const void* buffer, int nbuffer) {
  if (nbuffer < 0) fail("the size of the buffer '{}' is negative", name);
  return filesIn(vfs).add(name, std::string(static_cast<const char*>(buffer), nbuffer))
             ? 0
             : kNameTaken;
}

int mj_deleteFileVFS(mjVFS* vfs, const char* filename) {
  return filesIn(vfs).remove(filename) ? 0 : -1;
}

int mj_mountVFS(mjVFS* vfs, const char* filepath, const mjpResourceProvider* provider) {
  auto& mounts = filesIn(vfs).mounts;
  if (!filepath || !provider) return -1;
  if (mounts.contains(folderKey(filepath))) return kNameTaken;
  std::shared_ptr<Mount> mount = Mount::ifAccepted(filepath, *provider);
  if (!mount) return -1;
  mounts.emplace(folderKey(filepath), std::move(mount));
  return 0;
}

int mj_unmountVFS(mjVFS* vfs, const char* filename) {
  return filename && filesIn(vfs).mounts.erase(folderKey(filename)) ? 0 : -1;
}

void mj_deleteVFS(mjVFS* vfs) {
  if (vfs) delete static_cast<MemoryFiles*>(std::exchange(vfs->impl_, nullptr));
}

}  // namespace supple::api
