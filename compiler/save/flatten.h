// A spec can hold parts of several models, each with its own units, folders and compiler options.
// One file has only one set of these.
#pragma once

#include <functional>

#include "compiler/assets/files.h"
#include "compiler/spec/spec.h"

namespace supple {

// Whether it is saved with radians, quaternions and <general>.
inline bool savesCanonically(const Spec& spec) {
  return spec.compiler.savecompiled || spec.compiler.savecanonical;
}

// A copy that compiles to the same model under its own options alone, in the form that they ask
// for.
std::unique_ptr<Spec> flatten(const Spec& spec);

// Calls visit(asset, file name, its folder among the compiler options) for each file that is named.
void forEachAssetFile(Spec& spec,
                      const std::function<void(Element&, std::string&, std::string&)>& visit);

// Reads a file as the compiler would.
File readAssetFile(Spec& spec, const Element& asset, const std::string& name);

// The other files that a mesh's file names: its buffers, materials and textures.
std::vector<File> companionsOf(const Spec& spec, const Element& asset, const File& file);

}  // namespace supple
