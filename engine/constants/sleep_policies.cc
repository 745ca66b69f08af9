// A tree must stay awake if something outside it can move it without touching it.
#include "engine/actuator/transmission.h"
#include "engine/constants/constants.h"
#include "engine/data/flex_mesh.h"
#include "engine/dynamics/passive/drive.h"

namespace supple {

void setSleepPolicies(Model& m) {
  const std::span<int> policies(m.tree_sleep_policy, m.ntree);
  std::ranges::replace(policies, int{mjSLEEP_AUTO}, int{mjSLEEP_AUTO_ALLOWED});
  std::ranges::replace(policies, int{mjSLEEP_AUTO_NEVER}, int{mjSLEEP_AUTO_ALLOWED});
  const auto keepAwake = [&](int body) {
    const int tree = m.body_treeid[body];
    if (tree >= 0 && policies[tree] == mjSLEEP_AUTO_ALLOWED) policies[tree] = mjSLEEP_AUTO_NEVER;
  };
  const auto keepTendonAwake = [&](int t) {
    for (int w : run(m.tendon_adr[t], m.tendon_num[t])) {
      const int type = m.wrap_type[w], id = m.wrap_objid[w];
      if (type == mjWRAP_PULLEY) continue;
      keepAwake(type == mjWRAP_JOINT  ? m.jnt_bodyid[id]
                : type == mjWRAP_SITE ? m.site_bodyid[id]
                                      : m.geom_bodyid[id]);
    }
  };

  for (int a : upTo(m.nactuator)) {
    const int type = m.actuator_trntype[a], target = m.actuator_trnid[a][0];
    if (type == mjTRN_TENDON) {
      keepTendonAwake(target);
    } else if (type == mjTRN_BODY) {
      keepAwake(target);
    } else {
      keepAwake(targetsJoint(m, a) ? m.jnt_bodyid[target] : m.site_bodyid[target]);
    }
  }
  for (int t : upTo(m.ntendon)) {
    const bool forceless = Polynomial(m.tendon_stiffness[t], m.tendon_stiffnesspoly[t]).isZero() &&
                           Polynomial(m.tendon_damping[t], m.tendon_dampingpoly[t]).isZero();
    if (m.tendon_treenum[t] > (forceless ? 2 : 1)) keepTendonAwake(t);
  }
  // In a flex with no equality or elasticity, nothing would wake the neighbors of a point that
  // moves.
  for (int f : upTo(m.nflex)) {
    const FlexMesh mesh(m, f);
    const bool is_elastic = mesh.bends() || mesh.stretches();
    if (m.flex_edgeequality[f] || (is_elastic && !hasQuirk(m.opt, quirk::kElasticFlexesStayAwake)))
      continue;
    for (int body : mesh.bodies) keepAwake(body);
  }
}

}  // namespace supple
