// The forces of the built-in plugins, a lane at a time. These read only what is copied here.
#pragma once

#include "engine/actuator/actuation.h"
#include "engine/batch/lanes/transpose.h"
#include "engine/data/plugins.h"
#include "engine/dynamics/passive/passive.h"

namespace supple::lanes {

template <class T>
void addPluginPassive(const Model& m, Data<T>& d, int i, WorldData& lone) {
  if (passiveDisabled(m)) return;
  scatter(d.qpos, m.nq, i, lone.qpos);
  scatter(d.qfrc_passive, m.nv, i, lone.qfrc_passive);
  runPassivePlugins(raw(m), raw(lone));
  for (int k : upTo(m.nv)) setLane(d.qfrc_passive[k], i, lone.qfrc_passive[k]);
}

// Limits apply to sums of forces, so all of the actuation is done again.
template <class T>
void actuateWithPlugins(const Model& m, Data<T>& d, int i, WorldData& lone) {
  lone.time = lane(d.time, i);
  scatter(d.ctrl, m.nu, i, lone.ctrl);
  scatter(d.act, m.na, i, lone.act);
  scatter(d.qpos, m.nq, i, lone.qpos);
  scatter(d.qfrc_gravcomp, m.nv, i, lone.qfrc_gravcomp);
  scatter(d.actuator_length, m.nout, i, lone.actuator_length);
  scatter(d.actuator_velocity, m.nout, i, lone.actuator_velocity);
  scatter(d.actuator_moment, m.nJmom, i, lone.actuator_moment);
  std::copy_n(d.moment_rowadr, m.nout, lone.moment_rowadr);
  std::copy_n(d.moment_rownnz, m.nout, lone.moment_rownnz);
  std::copy_n(d.moment_colind, m.nJmom, lone.moment_colind);
  actuation(m, lone);
  for (int k : upTo(m.na)) setLane(d.act_dot[k], i, lone.act_dot[k]);
  for (int k : upTo(m.nout)) setLane(d.actuator_force[k], i, lone.actuator_force[k]);
  for (int k : upTo(m.nv)) setLane(d.qfrc_actuator[k], i, lone.qfrc_actuator[k]);
}

}  // namespace supple::lanes
