// What Assimp would misread without complaint.
#pragma once

#include "compiler/assets/files.h"

namespace supple {

// The bytes for Assimp to parse, with any text as UTF-8. Fails if it would lose a part of them.
std::string checkedForImport(const File& file, std::string_view format);

}  // namespace supple
