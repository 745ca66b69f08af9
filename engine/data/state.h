// Resetting the state, and copying it to and from a flat array.
#pragma once

#include <supple/data.h>

namespace supple {

// The data of a model that has not yet been stepped.
void resetData(const mjModel& m, mjData& d);

// The plastic state of springs that have not yielded.
void writeRestPoints(const mjModel& model, mjtNum* plastic);

// `signature` is a combination of mjtState flags, and the parts follow in the order of their bits.
int stateSize(const mjModel& m, int signature);
void getState(const mjModel& m, const mjData& d, mjtNum* state, int signature);
void setState(const mjModel& m, mjData& d, const mjtNum* state, int signature);

}  // namespace supple
