#include "engine/constants/constants.h"

#include "engine/actuator/transmission.h"
#include "engine/collision/contact_parameters.h"
#include "engine/constraint/kinds/attachment.h"
#include "engine/data/fixed_poses.h"
#include "engine/data/quirks.h"
#include "engine/data/sleep.h"
#include "engine/data/stages.h"
#include "engine/dynamics/passive/drive.h"
#include "engine/dynamics/tendon/tendon.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/dynamics/tree/same_frame.h"
#include "engine/dynamics/tree/whiten.h"
#include "engine/flex/kinematics.h"
#include "engine/plugin/builtin.h"
#include "engine/step/smooth.h"

namespace supple {
namespace {

// A parameter of a pair that starts with NaN comes from its geoms.
void completePairs(Model& m) {
  for (int p : upTo(m.npair)) {
    const int a = m.pair_geom1[p], b = m.pair_geom2[p];
    if (std::isnan(m.pair_margin[p])) m.pair_margin[p] = max(m.geom_margin[a], m.geom_margin[b]);
    if (std::isnan(m.pair_gap[p])) m.pair_gap[p] = max(m.geom_gap[a], m.geom_gap[b]);
    ContactParameters<double> mixed{};
    mixMaterials(m, materialOf(m, m, a), materialOf(m, m, b), mixed);
    const auto complete = [](auto& own, const auto& inherited) {
      if (std::isnan(own[0])) std::ranges::copy(inherited, own.begin());
    };
    complete(m.pair_friction[p], mixed.friction);
    complete(m.pair_solref[p], mixed.solref);
    complete(m.pair_solimp[p], mixed.solimp);
  }
}

void sumSubtrees(Model& m) {
  std::copy_n(m.body_mass, m.nbody, m.body_subtreemass);
  m.ngravcomp = 0;
  for (int b : leavesToRoot(m)) {
    m.body_subtreemass[m.body_parentid[b]] += m.body_subtreemass[b];
    m.ngravcomp += m.body_gravcomp[b] != 0;
  }
  m.flg_gravcomp = m.ngravcomp > 0;
}

void setFeatureFlags(Model& m) {
  const auto anySet = [](const double* values, int64_t count) {
    return std::any_of(values, values + count, [](double x) { return x != 0; });
  };
  m.flg_surfacevel = anySet(raw(m)->geom_surfacevel, 6 * m.ngeom);
  m.flg_adhesion = anySet(m.geom_adhesion, m.ngeom) || anySet(m.pair_adhesion, m.npair);
}

// The actuator that adds damping or armature to each joint and tendon.
void findDrivingActuators(Model& m) {
  std::fill_n(m.jnt_actuatorid, m.njnt, -1);
  std::fill_n(m.tendon_actuatorid, m.ntendon, -1);
  for (int a : upTo(m.nactuator)) {
    const bool damps = !Polynomial(m.actuator_damping[a], m.actuator_dampingpoly[a]).isZero();
    if (damps || m.actuator_armature[a] != 0) addDriver(m, a);
  }
}

// M stores only the diagonal for a simple body, so an edit must not give it more.
void checkSimpleBodies(const Model& m) {
  for (int b : rootToLeaves(m)) {
    if (m.body_dofnum[b] == 0 || m.dof_simplenum[m.body_dofadr[b]] == 0) continue;
    if (sameFrameOfInertia(m, b) != mjSAMEFRAME_BODY) {
      fail(
          "body {} was compiled as simple, so its inertial frame cannot move: set simple=\"false\"",
          b);
    }
  }
}

// Tracking cameras and lights keep the pose that they would have at qpos0 if they were fixed.
void setViewpoints(Model& m, WorldData& d) {
  const auto center = [&](int body, int target) {
    return d.subtree_com[target >= 0 ? target : body];
  };
  for (int c : upTo(m.ncam)) {
    const int body = m.cam_bodyid[c];
    m.cam_pos0[c] = d.xmat[body] * m.cam_pos[c];
    m.cam_poscom0[c] = d.xpos[body] + m.cam_pos0[c] - center(body, m.cam_targetbodyid[c]);
    m.cam_mat0[c] = (d.xquat[body] * m.cam_quat[c]).matrix();
  }
  for (int l : upTo(m.nlight)) {
    const int body = m.light_bodyid[l];
    m.light_pos0[l] = d.xmat[body] * m.light_pos[l];
    m.light_poscom0[l] = d.xpos[body] + m.light_pos0[l] - center(body, m.light_targetbodyid[l]);
    m.light_dir0[l] = d.xmat[body] * m.light_dir[l];
  }
}

// Each is the mean over three axes of J M^-1 J'.
void setInverseWeights(Model& m, const WorldData& d) {
  Scratch scratch(d);
  Whitener whitener(m, d, scratch);
  for (int b : upTo(m.nbody)) {
    m.body_invweight0[b] = {};
    if (m.body_simple[b] == 2) {  // it may be confined to fewer than three axes
      m.body_invweight0[b][0] = 1 / max(m.body_mass[b], mjMINVAL);
      continue;
    }
    for (int k : upTo(6)) {
      const Vec3d axis = Vec3d::axis(k % 3);
      const Force<double> push =
          k < 3 ? forceAt(m, d, b, d.xipos[b], axis) : Force<double>{axis, {}};
      forEachDofMoving(m, b, [&](int i) { whitener.add(i, dot(d.cdof[i], push)); });
      m.body_invweight0[b][k / 3] += whitener.inverseInertia() / 3;
    }
  }
  for (int j : upTo(m.njnt)) {
    const int total = dofCount(m.jnt_type[j]), group = std::min(total, 3);
    for (int start = m.jnt_dofadr[j]; start < m.jnt_dofadr[j] + total; start += group) {
      double sum = 0;
      for (int i : run(start, group)) {
        whitener.add(i, 1);
        sum += whitener.inverseInertia();
      }
      const int body = m.jnt_bodyid[j];
      std::fill_n(m.dof_invweight0 + start, group,
                  m.body_simple[body] == 2 ? m.body_invweight0[body][0] : sum / group);
    }
  }
  for (int t : upTo(m.ntendon)) {
    const SparseRow<double> row = tendonRow(m, d, t);
    for (int k : upTo(row.size)) whitener.add(row.columns[k], row.values[k]);
    m.tendon_invweight0[t] = whitener.inverseInertia();
  }
}

// Completes each attachment so that it holds at qpos0.
void closeAttachments(Model& m, const WorldData& d) {
  for (int e : upTo(m.neq)) {
    if (!isAttachment(m.eq_type[e]) || m.eq_objtype[e] == mjOBJ_SITE) continue;
    double* data = m.eq_data[e].data();
    const bool weld = m.eq_type[e] == mjEQ_WELD;
    const bool follows =
        data[kWeldFollowsPose] != 0 && !hasQuirk(m.opt, quirk::kSetConstKeepsWelds);
    if (weld && !follows && norm(Quatd::load(data + 6)) > 0) {
      normalized(Quatd::load(data + 6)).store(data + 6);
      continue;
    }
    const Pose first{d.xpos[m.eq_obj1id[e]], d.xquat[m.eq_obj1id[e]]};
    const Pose second{d.xpos[m.eq_obj2id[e]], d.xquat[m.eq_obj2id[e]]};
    const Pose relative = weld ? first.inverse() * second : second.inverse() * first;
    (relative * Vec3d::load(data)).store(data + 3);
    if (weld) relative.quat.store(data + 6);
  }
}

void setActuators(Model& m, WorldData& d) {
  transmission(m, d);
  Scratch scratch(d);
  auto* zeros = scratch.filled<double>(m.nv);
  for (int output : upTo(m.nout)) {
    m.actuator_length0[output] = d.actuator_length[output];
    m.actuator_acc0[output] = accelerationPerForce(m, d, output, zeros);
  }
}

// The constants are those of mocap bodies at their poses in the model. The user's poses are back in
// place on return.
void moveTo(const Model& m, WorldData& d, const double* positions) {
  std::copy_n(positions, m.nq, d.qpos);
  Scratch scratch(d);
  const Vec3d* user_pos = scratch.copy(d.mocap_pos, m.nmocap);
  const Quatd* user_quat = scratch.copy(d.mocap_quat, m.nmocap);
  for (int b : rootToLeaves(m)) {
    const int mocap = m.body_mocapid[b];
    if (mocap < 0) continue;
    d.mocap_pos[mocap] = m.body_pos[b];
    d.mocap_quat[mocap] = m.body_quat[b];
  }
  forgetFixedPoses(d);
  placeEverything(m, d);
  std::copy_n(user_pos, m.nmocap, d.mocap_pos);
  std::copy_n(user_quat, m.nmocap, d.mocap_quat);
}

void derive(Model& m, WorldData& d, bool with_conventions) {
  checkSimpleBodies(m);
  setSameFrames(m);
  setMeshConstants(m, d);
  setGeomConstants(m);
  setSleepPolicies(m);
  sumSubtrees(m);
  setFeatureFlags(m);
  findDrivingActuators(m);
  dropContacts(d);
  wakeAll(m, d);

  if (std::count(m.wrap_type, m.wrap_type + m.nwrap, mjWRAP_SPOOL) > 0) {
    moveTo(m, d, m.qpos0);
    windSpools(m, d);
  }
  if (with_conventions) {
    moveTo(m, d, m.qpos_spring);
    resolveSpringLengths(m, d);
  }

  moveTo(m, d, m.qpos0);
  std::copy_n(d.ten_length, m.ntendon, m.tendon_length0);
  compositeInertia(m, d);
  for (int i : upTo(m.nv)) m.dof_M0[i] = d.M[diagonalOf(m, i)];
  addTendonInertia(m, d);
  factorInertia(m, d);

  setViewpoints(m, d);
  setInverseWeights(m, d);
  if (m.nflex > 0) setFlexConstants(m, d);
  closeAttachments(m, d);
  setActuators(m, d);
  setDofLengths(m, d);
  if (with_conventions) {
    resolveDampingRatios(m, d);
    setStatistics(m, d);
  }
  writeCableStiffness(m, m.dof_cable0);
  if (m.nflex > 0) {
    setFlexModes(m, d);
    moveTo(m, d, m.qpos0);
  }
}

}  // namespace

double accelerationPerForce(const Model& m, const WorldData& d, int output, double* zeros) {
  const SparseRow<double> moment = momentRow(d, output);
  moment.addTo(zeros, 1);
  double squares = 0;
  for (int k = 0, done = -1; k < moment.size; k++) {
    const int tree = m.dof_treeid[moment.columns[k]];
    if (std::exchange(done, tree) == tree) continue;
    solveTree(m, d.qLD, d.qLDiagInv, zeros, m.tree_dofadr[tree], m.tree_dofnum[tree]);
    for (int i : run(m.tree_dofadr[tree], m.tree_dofnum[tree]))
      squares += square(std::exchange(zeros[i], 0));
  }
  return sqrt(squares);
}

void setConstants(Model& m, WorldData& d) {
  derive(m, d, hasQuirk(m.opt, quirk::kSetConstResolves));
}

void compileConstants(Model& m, WorldData& d) {
  resolvePairs(m);
  markUnposedWelds(m);
  completePairs(m);
  derive(m, d, true);
}

}  // namespace supple
