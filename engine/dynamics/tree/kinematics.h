// Poses and velocities along the kinematic tree.
#pragma once

#include "engine/data/view.h"

namespace supple {

struct BodyRun;

// World poses of bodies, joints, geoms and sites. With `resting`, a sleeping body gets only its
// own and its joints', which show whether it was moved.
void kinematics(const Model& m, WorldData& d, bool resting = false);

// subtree_com, and cinert and cdof about it.
void centerOnTrees(const Model& m, WorldData& d);

// Both, in one visit to each tree.
template <Scalar T>
void centeredKinematics(const Model& m, Data<T>& d);

template <Scalar T>
void placeCamerasAndLights(const Model& m, Data<T>& d);

// cvel and cdof_dot.
void bodyVelocities(const Model& m, WorldData& d);
template <Scalar T>
void moveRun(const Model& m, Data<T>& d, const BodyRun& bodies);

// subtree_linvel and subtree_angmom.
template <Scalar T>
void subtreeMomentum(const Model& m, Data<T>& d);

// A world point relative to the origin of a body's spatial vectors.
template <Scalar T>
Vec3<T> offsetIn(const Model& m, const Data<T>& d, int body, const Vec3<T>& point) {
  return point - d.subtree_com[m.body_rootid[body]];
}

template <Scalar T>
Vec3<T> pointVelocity(const Model& m, const Data<T>& d, int body, const Vec3<T>& point) {
  return d.cvel[body].at(offsetIn(m, d, body, point));
}

// The ordinary acceleration of a point of a body, given the body's spatial acceleration.
template <Scalar T>
Vec3<T> pointAcceleration(const Model& m, const Data<T>& d, int body, const Vec3<T>& point,
                          const Motion<T>& acceleration) {
  const Vec3<T> offset = offsetIn(m, d, body, point);
  return acceleration.at(offset) + cross(d.cvel[body].angular, d.cvel[body].at(offset));
}

// A body's spatial acceleration when qacc is zero.
template <Scalar T>
Motion<T> biasAcceleration(const Model& m, const Data<T>& d, int body) {
  Motion<T> sum{};
  for (int i = lastDof(m, body); i >= 0; i = m.dof_parentid[i]) sum += d.cdof_dot[i] * d.qvel[i];
  return sum;
}

}  // namespace supple
