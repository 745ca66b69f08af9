// The file that an asset names.
#pragma once

#include "compiler/assets/files.h"
#include "compiler/spec/element.h"

namespace supple {

// Whether the name is that of a file in a package of ROS, which must be searched for.
bool isInPackage(const Element& element, const std::string& name);

// Looks in the asset folder of the element's own model, then beside the file that it is in.
File readAssetOf(const Element& element, const std::string& name, const MemoryFiles* files);

// Where that would find it on the disk, or else where it would look first. It reads nothing.
std::filesystem::path resolvedPathOf(const Element& element, const std::string& name);

}  // namespace supple
