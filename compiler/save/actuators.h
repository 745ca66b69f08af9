// Writing an actuator: as its shortcut, if the spec asks for that and it reads back the same.
#pragma once

#include "compiler/spec/spec.h"
#include "compiler/xml/document.h"

namespace supple {

// Gives `node` its tag and its attributes. `inherited` is the actuator of the class.
void writeActuator(XmlNode& node, const mjsActuator& actuator, const Owned<mjsActuator>& inherited,
                   const Spec& spec, const std::string& class_name);

// Adds the actuator of a class, whose `type` becomes the one that it will be read back with.
// `outer` is that of the class around it.
void writeDefaultActuator(XmlNode& parent, mjsActuator& values, const Owned<mjsActuator>& outer,
                          const Spec& spec, const std::string& class_name);

}  // namespace supple
