// Gives the state and the controls of a step on dual numbers their directions.
#pragma once

#include "engine/batch/lanes/terms/slope_matrix.h"
#include "engine/math/scalar/lane_scalars.h"
#include "engine/step/integrators/integrate.h"

namespace supple::lanes {

inline Quat<Pack> valueOfQuaternion(const DualPack* q) {
  return {q[0].value, q[1].value, q[2].value, q[3].value};
}

// directionOf(input) gives its slope. A turn by w changes the quaternion q by  q (0, w / 2).
void seedInputs(const Model& m, Data<DualPack>& d, auto directionOf) {
  const Inputs inputs(m);
  forEachPlainCoordinate(m, [&](int q, int dof) { d.qpos[q].slope = directionOf(dof); });
  forEachQuaternion(m, [&](int q, int dof) {
    const Vec3<Pack> turn{directionOf(dof), directionOf(dof + 1), directionOf(dof + 2)};
    const Quat<Pack> change = valueOfQuaternion(d.qpos + q) * Quat<Pack>::of(0.0, turn * 0.5);
    d.qpos[q].slope = change.w;
    for (int k : upTo(3)) d.qpos[q + 1 + k].slope = change.vector()[k];
  });
  for (int i : upTo(m.nv)) d.qvel[i].slope = directionOf(inputs.qvel + i);
  for (int i : upTo(m.na)) d.act[i].slope = directionOf(inputs.act + i);
  for (int i : upTo(m.nu)) d.ctrl[i].slope = directionOf(inputs.ctrl + i);
}

}  // namespace supple::lanes
