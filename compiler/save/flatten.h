// A spec can hold parts of several models, each with its own units, folders and compiler options.
// One file has only one set of these.
#pragma once

#include <functional>

#include "compiler/assets/files.h"
#include "compiler/spec/spec.h"
#include "engine/math/spatial/quat.h"

namespace supple {

// A copy that compiles to the same model under its own options alone, with radians and quaternions.
std::unique_ptr<Spec> flatten(const Spec& spec);

// Calls visit(asset, file name, its folder among the compiler options) for each file that is named.
void forEachAssetFile(Spec& spec,
                      const std::function<void(Element&, std::string&, std::string&)>& visit);

// Reads a file as the compiler would.
File readAssetFile(Spec& spec, const Element& asset, const std::string& name);

// Gives a body an <inertial>.
void setInertia(mjsBody& body, double mass, const Pose& frame, const Vec3d& moments);

}  // namespace supple
