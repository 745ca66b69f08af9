// Files that are named by a ROS package, as in package://arm_description/meshes/base.stl.
#pragma once

#include "compiler/assets/files.h"

namespace supple {

constexpr std::string_view kPackageScheme = "package://";

// Looks for the package around the model's folder and in ROS's search paths, then for the rest of
// the path near the model. Fails if the file is in none of them.
File readFromPackage(const std::string& url, const std::filesystem::path& model_folder,
                     const std::filesystem::path& asset_folder, const MemoryFiles* memory);

}  // namespace supple
