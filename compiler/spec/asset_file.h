// The file that an asset names.
#pragma once

#include "compiler/assets/files.h"
#include "compiler/spec/element.h"

namespace supple {

// Looks in the asset folder of the element's own model, then beside the file that it is in.
File readAssetOf(const Element& element, const std::string& name, const MemoryFiles* files);

}  // namespace supple
