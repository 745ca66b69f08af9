#include "engine/batch/lanes/terms/dependences.h"

#include "engine/actuator/transmission.h"
#include "engine/constraint/kinds/attachment.h"
#include "engine/dynamics/passive/fluid.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/step/integrators/implicit.h"

namespace supple::lanes {
namespace {

// Each element names the dofs that it involves, in `dofs_`, and then what depends on them.
class Survey {
 public:
  Survey(const Model& m, Dependences& found) : m_(m), found_(found), last_placed_(m.nbody, 0) {}

  void addJoints() {
    for (int j : upTo(m_.njnt)) {
      const int count = dofCount(m_.jnt_type[j]);
      for (int first = 0; first < count; first += 3) {
        involve(run(m_.jnt_dofadr[j] + first, std::min(count, 3)));
        couple();
      }
    }
  }

  void addTendons() {
    for (int t : upTo(m_.ntendon)) {
      involveTendon(t);
      couple();
      if (m_.tendon_type[t] == mjTENDON_FIXED) continue;
      found_.places_all = true;
      if (tendonArmature(m_, t) != 0) found_.are_known = false;
    }
  }

  void addEqualities() {
    for (int e : upTo(m_.neq)) {
      const int type = m_.eq_type[e];
      for (int side : upTo(2)) {
        const int id = (side ? m_.eq_obj2id : m_.eq_obj1id)[e];
        if (isAttachment(type)) {
          involveFrame(attachedBody(m_, e, side));
        } else if (type == mjEQ_JOINT) {
          if (id >= 0) involveJoint(id);
        } else if (type == mjEQ_TENDON) {
          if (id >= 0) involveTendon(id);
        } else {
          found_.are_known = false;
        }
      }
      couple();
    }
  }

  void addGravityCompensation() {
    for (int b : rootToLeaves(m_)) {
      if (!m_.flg_gravcomp || m_.body_gravcomp[b] == 0) continue;
      involve(chainOf(m_, b));
      for (int i : dofs_) dependOnDofs(i, mjSTAGE_POS);
      dofs_.clear();
    }
  }

  void addActuators() {
    for (int a : upTo(m_.nactuator)) {
      involveActuator(a);
      for (int i : dofs_) {
        dependOnActuator(i, a);
        dependOnActuator(outputs_.damping + i, a);
      }
      for (int k : run(m_.actuator_actadr[a], m_.actuator_actnum[a])) {
        dependOnActuator(outputs_.act + k, a);
        dependOnDofs(outputs_.act + k, mjSTAGE_VEL);
      }
      couple();
    }
  }

  // Their tumbling, and their gyroscopic damping, go by their orientation and spin.
  void addFreeBodies() {
    for (int tree : upTo(m_.ntree)) {
      if (!isRigidFreeBody(m_, tree)) continue;
      place(m_.tree_bodyadr[tree] + m_.tree_bodynum[tree] - 1);
      involve(run(m_.tree_dofadr[tree] + 3, 3));
      for (int i : run(m_.tree_dofadr[tree], 6)) {
        dependOnDofs(outputs_.damping + i, mjSTAGE_VEL);
        dependOnDofs(outputs_.tumbling + i, mjSTAGE_ACC);
      }
      dofs_.clear();
    }
  }

  // After all the forces.
  void addSensor(int s) {
    const int id = m_.sensor_objid[s];
    int stage = m_.sensor_needstage[s];
    bool reads_drive = false;
    switch (const int type = m_.sensor_type[s]) {
      case mjSENS_CLOCK:
      case mjSENS_USER: return;
      case mjSENS_CONTACT:
        if (m_.sensor_intprm[s][0] != 1 << mjCONDATA_FOUND) found_.are_known = false;
        return;
      case mjSENS_JOINTACTFRC: reads_drive = true; [[fallthrough]];
      case mjSENS_JOINTPOS:
      case mjSENS_JOINTVEL:
      case mjSENS_BALLQUAT:
      case mjSENS_BALLANGVEL: involveJoint(id); break;
      case mjSENS_TENDONACTFRC: reads_drive = true; [[fallthrough]];
      case mjSENS_TENDONPOS:
      case mjSENS_TENDONVEL: involveTendon(id); break;
      case mjSENS_ACTUATORFRC: reads_drive = true; [[fallthrough]];
      case mjSENS_ACTUATORPOS:
      case mjSENS_ACTUATORVEL: involveActuator(id); break;
      case mjSENS_SUBTREECOM:
      case mjSENS_SUBTREELINVEL:
      case mjSENS_SUBTREEANGMOM: involveSubtree(id); break;
      case mjSENS_ACCELEROMETER:
      case mjSENS_VELOCIMETER:
      case mjSENS_GYRO:
      case mjSENS_MAGNETOMETER: involveObject(mjOBJ_SITE, id); break;
      default:
        if (type < mjSENS_FRAMEPOS || type > mjSENS_FRAMEANGACC) {
          found_.are_known = false;
          return;
        }
        involveObject(m_.sensor_objtype[s], id);
        if (m_.sensor_refid[s] >= 0) involveObject(m_.sensor_reftype[s], m_.sensor_refid[s]);
    }
    if (reads_drive) stage = mjSTAGE_VEL;
    for (int output : run(outputs_.sensordata + m_.sensor_adr[s], m_.sensor_dim[s])) {
      dependOnDofs(output, stage);
      if (reads_drive) dependOnForces(output);
      if (m_.sensor_type[s] == mjSENS_ACTUATORFRC) dependOnActuator(output, id);
    }
    dofs_.clear();
  }

  void finishForces() { force_dependences_ = found_.list.size(); }

  void listPlaced() {
    const auto firstDofFrom = [&](int body) {
      return static_cast<int>(std::lower_bound(m_.dof_bodyid, m_.dof_bodyid + m_.nv, body) -
                              m_.dof_bodyid);
    };
    for (int root : rootToLeaves(m_)) {
      if (const int end = last_placed_[root] + 1; end > root)
        found_.placed.push_back({root, end, firstDofFrom(root), firstDofFrom(end)});
    }
  }

 private:
  void involve(auto dofs) {
    for (int i : dofs) dofs_.push_back(i);
  }
  void involveJoint(int j) { involve(run(m_.jnt_dofadr[j], dofCount(m_.jnt_type[j]))); }
  // A fixed one may read any one number of a ball or a free joint.
  void involveTendon(int t) {
    const std::span<const int> dofs(m_.ten_J_colind + m_.ten_J_rowadr[t], m_.ten_J_rownnz[t]);
    if (m_.tendon_type[t] != mjTENDON_FIXED) return involve(dofs);
    for (int i : dofs) involveJoint(m_.dof_jntid[i]);
  }
  // For a force, whose kernel may read any frame.
  void involveFrame(int body) {
    involve(chainOf(m_, body));
    found_.places_all = true;
  }

  void involveActuator(int a) {
    const auto [target, reference] = m_.actuator_trnid[a];
    const int type = m_.actuator_trntype[a];
    if (targetsJoint(m_, a)) return involveJoint(target);
    if (type == mjTRN_TENDON) return involveTendon(target);
    if (type != mjTRN_SITE && type != mjTRN_SLIDERCRANK && type != mjTRN_SO3) {
      found_.are_known = false;
      return;
    }
    involveFrame(m_.site_bodyid[target]);
    if (reference >= 0) involveFrame(m_.site_bodyid[reference]);
  }

  void involveObject(int type, int id) {
    const int body = type == mjOBJ_SITE   ? m_.site_bodyid[id]
                     : type == mjOBJ_GEOM ? m_.geom_bodyid[id]
                                          : id;
    involve(chainOf(m_, body));
    place(body);
  }

  void involveSubtree(int top) {
    involveObject(mjOBJ_BODY, top);
    found_.places_all |= top == kWorld;
    for (int b = top + 1; b < m_.nbody && m_.body_parentid[b] >= top; b++) {
      involve(dofsOf(m_, b));
      place(b);
    }
  }

  void place(int body) {
    int& last = last_placed_[m_.body_rootid[body]];
    last = std::max(last, body);
  }

  // On the inputs of the dofs, up to those of a stage.
  void dependOnDofs(int output, int stage) {
    for (int i : dofs_) {
      found_.list.push_back({output, i});
      if (stage >= mjSTAGE_VEL) found_.list.push_back({output, inputs_.qvel + i});
      if (stage >= mjSTAGE_ACC) found_.list.push_back({output, inputs_.qacc + i});
    }
  }

  void dependOnActuator(int output, int a) {
    for (int k : run(m_.actuator_actadr[a], m_.actuator_actnum[a]))
      found_.list.push_back({output, inputs_.act + k});
    for (int k : run(m_.actuator_ctrladr[a], m_.actuator_ctrlnum[a]))
      found_.list.push_back({output, inputs_.ctrl + k});
  }

  // On all that the forces on the dofs do.
  void dependOnForces(int output) {
    for (size_t k = 0; k < force_dependences_; k++) {
      const Dependence force = found_.list[k];
      if (std::ranges::count(dofs_, force.output) > 0) found_.list.push_back({output, force.input});
    }
  }

  // The force on each of the dofs, and its damping, depend on all of them.
  void couple() {
    for (int i : dofs_) {
      dependOnDofs(i, mjSTAGE_VEL);
      dependOnDofs(outputs_.damping + i, mjSTAGE_VEL);
    }
    dofs_.clear();
  }

  const Model& m_;
  Dependences& found_;
  const Inputs inputs_{m_};
  const Outputs outputs_{m_};
  std::vector<int> dofs_;
  std::vector<int> last_placed_;  // by root
  size_t force_dependences_ = 0;
};

}  // namespace

Dependences::Dependences(const BatchPlan& plan, bool with_sensors) {
  const Model& m = view(&plan.model);
  const bool takes_one_solve =
      (m.opt.integrator == mjINT_EULER || m.opt.integrator == mjINT_IMPLICITFAST) &&
      m.opt.noslip_iterations == 0;
  are_known = takes_one_solve && !m.flg_adhesion && !hasMedium(m);
  if (!are_known) return;

  Survey survey(m, *this);
  survey.addJoints();
  survey.addTendons();
  survey.addEqualities();
  survey.addGravityCompensation();
  survey.addActuators();
  survey.finishForces();
  survey.addFreeBodies();
  for (int s : upTo(with_sensors ? m.nsensor : 0)) {
    if (plan.pathOf(s) == SensorPath::kInLanes) survey.addSensor(s);
  }
  survey.listPlaced();
}

}  // namespace supple::lanes
