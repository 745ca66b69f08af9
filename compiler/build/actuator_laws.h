#pragma once

#include <supple/spec.h>

namespace supple {

// Fails if an actuator's laws, inputs and parameters do not go together.
void checkLaws(const mjsActuator& actuator);

}  // namespace supple
