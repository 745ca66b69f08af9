// Sensors that report what the pipeline computes anyway.
#include <algorithm>

#include "engine/dynamics/passive/passive.h"
#include "engine/dynamics/tree/kinematics.h"
#include "engine/math/scalar/lane_scalars.h"
#include "engine/sensor/sensor.h"

namespace supple {
namespace {

template <Scalar T>
T tendonActuatorForce(const Model& m, const Data<T>& d, int tendon) {
  T total = 0.0;
  for (int a : upTo(m.nactuator)) {
    if (m.actuator_trntype[a] == mjTRN_TENDON && m.actuator_trnid[a][0] == tendon) {
      total += d.actuator_force[m.actuator_outadr[a]];
    }
  }
  return total;
}

}  // namespace

template <Scalar T>
bool readStateSensor(const ReadingOf<T>& reading) {
  const Model& m = reading.m;
  Data<T>& d = reading.d;
  const int id = reading.object;
  T* out = reading.out;
  const auto outputs = [&](const T* values) {
    std::copy_n(values + m.actuator_outadr[id], m.actuator_outnum[id], out);
  };
  switch (const int type = reading.type) {
    case mjSENS_JOINTPOS: *out = d.qpos[m.jnt_qposadr[id]]; break;
    case mjSENS_JOINTVEL: *out = d.qvel[m.jnt_dofadr[id]]; break;
    case mjSENS_JOINTACTFRC: *out = d.qfrc_actuator[m.jnt_dofadr[id]]; break;
    case mjSENS_BALLQUAT: normalized(Quat<T>::load(d.qpos + m.jnt_qposadr[id])).store(out); break;
    case mjSENS_BALLANGVEL: std::copy_n(d.qvel + m.jnt_dofadr[id], 3, out); break;
    case mjSENS_TENDONPOS: *out = d.ten_length[id]; break;
    case mjSENS_TENDONVEL: *out = d.ten_velocity[id]; break;
    case mjSENS_TENDONACTFRC: *out = tendonActuatorForce(m, d, id); break;
    case mjSENS_ACTUATORPOS: outputs(d.actuator_length); break;
    case mjSENS_ACTUATORVEL: outputs(d.actuator_velocity); break;
    case mjSENS_ACTUATORFRC: outputs(d.actuator_force); break;
    case mjSENS_SUBTREECOM: d.subtree_com[id].store(out); break;
    case mjSENS_SUBTREELINVEL:
    case mjSENS_SUBTREEANGMOM:
      if (!d.flg_subtreevel) subtreeMomentum(m, d);
      (type == mjSENS_SUBTREELINVEL ? d.subtree_linvel : d.subtree_angmom)[id].store(out);
      break;
    case mjSENS_E_POTENTIAL:
      potentialEnergy(m, d);
      *out = d.energy[0];
      break;
    case mjSENS_E_KINETIC:
      kineticEnergy(m, d);
      *out = d.energy[1];
      break;
    case mjSENS_CLOCK: *out = d.time; break;
    default: return false;
  }
  return true;
}
SUPPLE_INSTANTIATE(readStateSensor);

}  // namespace supple
