#include "compiler/assets/import_checks.h"

#include "compiler/assets/encoding.h"

namespace supple {

std::string checkedForImport(const File& file, std::string_view format) {
  if (format == ".glb" || format == ".ply") return file.contents;
  return decodeText(file);
}

}  // namespace supple
