// Short cuts through the kinematics, for derivatives.
#pragma once

#include "engine/dynamics/tree/body_run.h"
#include "engine/math/scalar/taped.h"

namespace supple {

// centeredKinematics for a run that starts at a child of the world, and may stop short of its
// leaves. The origin of its spatial vectors is then not its center of mass.
template <Scalar T>
void placeAndCenterRun(const Model& m, Data<T>& d, const BodyRun& bodies);

// centeredKinematics on the tape, where `values` has the poses already.
void centeredKinematics(const Model& m, Data<Taped>& d, const Data<Pack>& values);

}  // namespace supple
