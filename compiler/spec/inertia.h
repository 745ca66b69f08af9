// The inertia that a body states.
#pragma once

#include "compiler/assets/mass.h"
#include "compiler/spec/element.h"

namespace supple {

inline bool statesInertia(const mjsBody& body) { return body.explicitinertial || body.mass > 0; }

MassProperties givenInertia(const Body& body);

// Gives a body an <inertial>.
void setInertia(mjsBody& body, const MassProperties& mass);

}  // namespace supple
