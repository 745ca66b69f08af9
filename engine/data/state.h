// Resetting the state, and copying it to and from a flat array.
#pragma once

#include <supple/data.h>

namespace supple {

// The data of a model that has not yet been stepped.
void resetData(const mjModel& m, mjData& d);

// The plastic state of springs that have not yielded.
void writeRestPoints(const mjModel& model, mjtNum* plastic);

// The guards' part of a state, which follows the others. It has no flag in mjtState, and comes with
// the whole of mjSTATE_INTEGRATION.
constexpr int kCarriedState = 1 << mjNSTATE;

constexpr int withCarriedState(int signature) {
  return (signature & mjSTATE_INTEGRATION) == mjSTATE_INTEGRATION ? signature | kCarriedState
                                                                  : signature;
}

// `signature` is a combination of mjtState flags, and the parts follow in the order of their bits.
// To set qpos without the carried state clears that, so that what follows depends on no earlier
// run.
int stateSize(const mjModel& m, int signature);
void getState(const mjModel& m, const mjData& d, mjtNum* state, int signature);
void setState(const mjModel& m, mjData& d, const mjtNum* state, int signature);

}  // namespace supple
