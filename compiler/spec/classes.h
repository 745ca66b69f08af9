// Default classes that go from one spec to another.
#pragma once

#include "compiler/spec/references.h"

namespace supple {

// Gives `target` a copy of each class of `source`, all inside its main class, with angles in its
// units. `rename` is called on the names of the assets that they use. Gives each one's new name.
std::map<std::string, std::string> importClasses(const Spec& source, Spec& target,
                                                 const std::string& prefix,
                                                 const std::string& suffix,
                                                 const ReferenceVisitor& rename);

// Multiplies those of a joint's numbers that are angles. The range is one only if it applies.
void scaleAngles(mjsJoint& joint, double factor);

// Replaces any other form of an orientation.
void useQuaternion(double* quat, mjsOrientation& alternative, const mjsCompiler& options);

}  // namespace supple
