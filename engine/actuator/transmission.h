#pragma once

#include "engine/data/view.h"

namespace supple {

// actuator_length and its gradient, actuator_moment.
template <Scalar T>
void transmission(const Model& m, Data<T>& d);

// The length of a full turn, if the actuator's length is an angle that wraps; otherwise 0.
double lengthPeriod(const Model& m, int actuator);

}  // namespace supple
