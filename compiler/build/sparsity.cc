// What follows from the shape of the trees: simple bodies, sparse patterns and sleep policies.
#include "compiler/build/build.h"
#include "compiler/schema/limits.h"
#include "engine/actuator/transmission.h"
#include "engine/dynamics/passive/drive.h"
#include "engine/dynamics/tree/bias_force.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/dynamics/tree/same_frame.h"

namespace supple {
namespace {

// 0, or 1 if its block of M is diagonal in every pose, or 2 if it also only slides.
int simplicityOf(const Model& m, int b) {
  const int parent = m.body_parentid[b];
  const bool on_ground =
      parent == kWorld || (m.body_parentid[parent] == kWorld && m.body_dofnum[parent] == 0);
  if (!on_ground || sameFrameOfInertia(m, b) != mjSAMEFRAME_BODY) return 0;
  bool turns = false;
  int axes_used = 0;
  for (int j : jointsOf(m, b)) {
    const Vec3d axis = abs(m.jnt_axis[j]);
    const bool oblique = axis.x + axis.y + axis.z - largest(axis) > 1e-14;
    if (turns || oblique || norm(m.jnt_pos[j]) > 1e-6) return 0;
    turns = m.jnt_type[j] != mjJNT_SLIDE;
    if (!turns && std::exchange(axes_used, axes_used | 1 << longestAxis(axis)) == axes_used)
      return 0;
  }
  return m.body_jntnum[b] > 0 && !turns ? 2 : 1;
}

void findSimpleBodies(Build& build) {
  Model& m = build.m;
  for (const Body* body : build.all<Body>())
    m.body_simple[body->id] = body->simple ? simplicityOf(m, body->id) : 0;
  for (int b : rootToLeaves(m)) {
    if (m.body_parentid[b] != kWorld && !build.spring_bodies.contains(build.all<Body>()[b]))
      m.body_simple[m.body_parentid[b]] = 0;
  }
  const auto couple = [&](int t) {
    for (int k : run(m.ten_J_rowadr[t], m.ten_J_rownnz[t]))
      m.body_simple[m.dof_bodyid[m.ten_J_colind[k]]] = 0;
  };
  for (int t : upTo(m.ntendon)) {
    if (m.tendon_armature[t] != 0) couple(t);
  }
  for (int a : upTo(m.nactuator)) {
    if (m.actuator_trntype[a] == mjTRN_TENDON && m.actuator_armature[a] != 0)
      couple(m.actuator_trnid[a][0]);
  }
  for (int run_length = 0; int i : downFrom(m.nv)) {
    m.dof_simplenum[i] = run_length = m.body_simple[m.dof_bodyid[i]] ? run_length + 1 : 0;
  }
}

// Sets the addresses from the row sizes, and the count from their sum.
void layOutRows(Build& build, int64_t rows, const int* sizes, int* addresses,
                mjtSize mjModel::*count) {
  build.draft.setCount(count, std::accumulate(sizes, sizes + rows, size_t{0}));
  std::exclusive_scan(sizes, sizes + rows, addresses, 0);
}

void storeDofPatterns(Build& build) {
  Model& m = build.m;
  size_t pairs = 0;
  for (int i : upTo(m.nv)) {
    m.D_diag[i] = m.dof_parentid[i] < 0 ? 0 : m.D_diag[m.dof_parentid[i]] + 1;
    m.M_rownnz[i] = m.dof_simplenum[i] ? 1 : m.D_diag[i] + 1;
    m.dof_Madr[i] = static_cast<int>(std::exchange(pairs, pairs + m.D_diag[i] + 1));
  }
  limits.coupled.check(static_cast<double>(pairs));  // n^2 / 2 for a chain of n
  build.draft.setCount(&mjModel::nM, pairs);
  for (int i : downFrom(m.nv)) {
    const int subtree = ++m.D_rownnz[i];
    if (m.dof_parentid[i] >= 0) m.D_rownnz[m.dof_parentid[i]] += subtree;
    m.D_rownnz[i] += m.D_diag[i];
  }
  layOutRows(build, m.nv, m.M_rownnz, m.M_rowadr, &mjModel::nC);
  layOutRows(build, m.nv, m.D_rownnz, m.D_rowadr, &mjModel::nD);

  std::fill_n(m.mapM2D, m.nD, -1);
  for (int i : upTo(m.nv)) {
    for (int j = i, steps = 0; j >= 0; j = m.dof_parentid[j], steps++) {
      m.D_colind[entryBelow(m, i, j)] = j;
      m.D_colind[entryAbove(m, i, j)] = i;
      if (steps >= m.M_rownnz[i]) continue;
      const int k = m.M_rowadr[i] + m.M_rownnz[i] - 1 - steps;
      m.M_colind[k] = j;
      m.mapM2M[k] = m.dof_Madr[i] + steps;
      m.mapD2M[k] = entryBelow(m, i, j);
      m.mapM2D[entryBelow(m, i, j)] = m.mapM2D[entryAbove(m, i, j)] = k;
    }
  }
}

// For each body, the dofs of its ancestors and then those of its subtree.
void storeBodyPattern(Build& build) {
  Model& m = build.m;
  std::vector<int> below(m.body_dofnum, m.body_dofnum + m.nbody);
  for (int b : leavesToRoot(m)) below[m.body_parentid[b]] += below[b];
  for (int b : upTo(m.nbody)) m.B_rownnz[b] = chainLength(m, m.body_parentid[b]) + below[b];
  layOutRows(build, m.nbody, m.B_rownnz, m.B_rowadr, &mjModel::nB);
  for (int first = 0; int b : upTo(m.nbody)) {
    int* subtree = m.B_colind + m.B_rowadr[b] + m.B_rownnz[b] - below[b];
    std::iota(subtree, subtree + below[b], first);
    for (int i = lastDof(m, m.body_parentid[b]); i >= 0; i = m.dof_parentid[i]) *--subtree = i;
    first += m.body_dofnum[b];
  }
}

size_t momentCapacity(const Model& m, int actuator) {
  const auto [target, other] = m.actuator_trnid[actuator];
  const int type = m.actuator_trntype[actuator];
  if (targetsJoint(m, actuator)) return dofCount(m.jnt_type[target]);
  if (type == mjTRN_TENDON) return m.ten_J_rownnz[target];
  if (type == mjTRN_BODY) return m.nv;
  const int dofs = chainLength(m, m.site_bodyid[target]) +
                   (other < 0 ? 0 : chainLength(m, m.site_bodyid[other]));
  return size_t{1} * dofs * m.actuator_outnum[actuator];
}

// mj_setConst resolves those that are automatic.
void storeSleepPolicies(Build& build) {
  Model& m = build.m;
  for (const Body* body : build.all<Body>()) {
    if (body->sleep != mjSLEEP_AUTO) m.tree_sleep_policy[m.body_treeid[body->id]] = body->sleep;
  }
}

}  // namespace

void storeSparsity(Build& build) {
  findSimpleBodies(build);
  storeDofPatterns(build);
  storeBodyPattern(build);
  for (int a : upTo(build.m.nactuator))
    build.draft.extend(&mjModel::nJmom, momentCapacity(build.m, a));
  storeSleepPolicies(build);
}

}  // namespace supple
