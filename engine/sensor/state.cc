// Sensors that report what the pipeline computes anyway.
#include <algorithm>

#include "engine/dynamics/kinematics.h"
#include "engine/dynamics/passive.h"
#include "engine/sensor/sensor.h"

namespace supple {
namespace {

// `quantity` is 0 for position, 1 for velocity and 2 for force.
double readLimit(const State& d, mjtConstraint type, int object, int quantity) {
  for (int r : run(d.ne + d.nf, d.nl)) {
    if (d.efc_type[r] != type || d.efc_id[r] != object) continue;
    return quantity == 0   ? d.efc_pos[r] - d.efc_margin[r]
           : quantity == 1 ? d.efc_vel[r]
                           : d.efc_force[r];
  }
  return 0;
}

double tendonActuatorForce(const Model& m, const State& d, int tendon) {
  double total = 0;
  for (int a : upTo(m.nactuator)) {
    if (m.actuator_trntype[a] == mjTRN_TENDON && m.actuator_trnid[a][0] == tendon) {
      total += d.actuator_force[m.actuator_outadr[a]];
    }
  }
  return total;
}

}  // namespace

bool readStateSensor(const Reading& reading) {
  const Model& m = reading.m;
  State& d = reading.d;
  const int id = reading.object;
  double* out = reading.out;
  const auto outputs = [&](const double* values) {
    std::copy_n(values + m.actuator_outadr[id], m.actuator_outnum[id], out);
  };
  switch (const int type = reading.type) {
    case mjSENS_JOINTPOS: *out = d.qpos[m.jnt_qposadr[id]]; break;
    case mjSENS_JOINTVEL: *out = d.qvel[m.jnt_dofadr[id]]; break;
    case mjSENS_JOINTACTFRC: *out = d.qfrc_actuator[m.jnt_dofadr[id]]; break;
    case mjSENS_BALLQUAT: normalized(Quatd::load(d.qpos + m.jnt_qposadr[id])).store(out); break;
    case mjSENS_BALLANGVEL: std::copy_n(d.qvel + m.jnt_dofadr[id], 3, out); break;
    case mjSENS_TENDONPOS: *out = d.ten_length[id]; break;
    case mjSENS_TENDONVEL: *out = d.ten_velocity[id]; break;
    case mjSENS_TENDONACTFRC: *out = tendonActuatorForce(m, d, id); break;
    case mjSENS_ACTUATORPOS: outputs(d.actuator_length); break;
    case mjSENS_ACTUATORVEL: outputs(d.actuator_velocity); break;
    case mjSENS_ACTUATORFRC: outputs(d.actuator_force); break;
    case mjSENS_JOINTLIMITPOS:
    case mjSENS_JOINTLIMITVEL:
    case mjSENS_JOINTLIMITFRC:
      *out = readLimit(d, mjCNSTR_LIMIT_JOINT, id, type - mjSENS_JOINTLIMITPOS);
      break;
    case mjSENS_TENDONLIMITPOS:
    case mjSENS_TENDONLIMITVEL:
    case mjSENS_TENDONLIMITFRC:
      *out = readLimit(d, mjCNSTR_LIMIT_TENDON, id, type - mjSENS_TENDONLIMITPOS);
      break;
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

}  // namespace supple
