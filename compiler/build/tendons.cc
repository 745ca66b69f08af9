// Tendons and equalities.
#include "compiler/build/build.h"
#include "compiler/build/tendon_checks.h"
#include "engine/data/quirks.h"
#include "engine/dynamics/tendon/tendon.h"
#include "engine/dynamics/tree/jacobian.h"

namespace supple {
namespace {

void storePathObject(Build& build, const PathObject& object, int w) {
  Model& m = build.m;
  m.wrap_type[w] = object.type;
  m.wrap_prm[w] = object.number;
  const int id = m.wrap_objid[w] =
      object.type == mjWRAP_PULLEY ? -1 : build.idOf(targetType(object), object.target);

  if (object.type == mjWRAP_PULLEY && !(object.number > 0)) fail("divisor must be positive");
  m.wrap_capstan[w] = object.wrap.capstan;
  if (object.isSpool()) {
    if (!isObstacle(object.type) || m.geom_type[id] != mjGEOM_CYLINDER)
      fail("only a cylinder can have turns");
    if (!object.side_site.empty()) fail("a spool cannot have a sidesite");
    if (!(abs(object.wrap.turns) <= mjMAXVAL)) fail("turns must be at most {}", mjMAXVAL);
    m.wrap_type[w] = mjWRAP_SPOOL;
    m.wrap_prm[w] = 2 * kPi * object.wrap.turns;  // mj_setConst fits it to the path
  } else if (isObstacle(object.type)) {
    if (m.geom_type[id] != mjGEOM_SPHERE && m.geom_type[id] != mjGEOM_CYLINDER)
      fail("a tendon can wrap only spheres and cylinders");
    m.wrap_type[w] = m.geom_type[id] == mjGEOM_SPHERE ? mjWRAP_SPHERE : mjWRAP_CYLINDER;
    m.wrap_prm[w] = build.optionalId(mjOBJ_SITE, object.side_site);
  }
}

// The dofs that can change a tendon's length, and the trees that it touches. A dof that moves both
// ends of a piece does not stretch it.
void storeReach(Build& build, int t) {
  Model& m = build.m;
  std::vector<int> dofs, trees;
  for (int last_body = -1; int w : run(m.tendon_adr[t], m.tendon_num[t])) {
    const int id = m.wrap_objid[w], type = m.wrap_type[w];
    if (type == mjWRAP_PULLEY) {
      last_body = -1;
      continue;
    }
    const int body = (type == mjWRAP_JOINT  ? m.jnt_bodyid
                      : type == mjWRAP_SITE ? m.site_bodyid
                                            : m.geom_bodyid)[id];
    if (type == mjWRAP_JOINT) {
      dofs.push_back(m.jnt_dofadr[id]);
    } else if (last_body >= 0) {
      forEachDofBetween(m, last_body, body, [&](int dof, int /*side*/) { dofs.push_back(dof); });
    }
    last_body = body;
    if (m.body_treeid[body] >= 0) trees.push_back(m.body_treeid[body]);
  }
  m.tendon_treeid[t] = {-1, -1};
  std::set<int> seen;
  for (int tree : trees) {
    if (seen.insert(tree).second && m.tendon_treenum[t]++ < 2)
      m.tendon_treeid[t][m.tendon_treenum[t] - 1] = tree;
  }
  std::ranges::sort(dofs);
  dofs.erase(std::ranges::unique(dofs).begin(), dofs.end());
  m.ten_J_rownnz[t] = static_cast<int>(dofs.size());
  m.ten_J_rowadr[t] = build.draft.extend(&mjModel::nJten, dofs.size());
  std::ranges::copy(dofs, m.ten_J_colind + m.ten_J_rowadr[t]);
}

void storeBends(Build& build, const Tendon& tendon) {
  Model& m = build.m;
  const int t = tendon.id;
  const size_t count = std::ranges::count_if(
      tendon.path, [](const PathObject& object) { return object.wrap.capstan > 0; });
  if (count == 0) return;
  m.tendon_capnum[t] = static_cast<int>(count);
  checkCapstan(build, tendon);
  m.tendon_capadr[t] = build.draft.extend(&mjModel::ncap, count);
  std::fill_n(m.cap_tendonid + m.tendon_capadr[t], count, t);
  m.tendon_slipadr[t] = build.draft.extend(&mjModel::nJtenslip, count * m.ten_J_rownnz[t]);
}

void warnOfIdleDamper(const Build& build, const Tendon& tendon) {
  const auto isSet = [](double coefficient) { return coefficient != 0; };
  const bool cable = !isFixedTendon(build.m, tendon.id) && tendon.springlength[0] == 0 &&
                     tendon.springlength[1] > 0 &&
                     !hasQuirk(build.spec.option, quirk::kDampedSlackCables);
  if (!cable || std::ranges::any_of(tendon.stiffness, isSet)) return;
  if (std::ranges::none_of(tendon.damping, isSet)) return;
  reportWarning(ModelError(tendon.source, tendon.name,
                           "with a springlength from 0 and no stiffness, its damping has no effect")
                    .what());
}

void storeTendon(Build& build, const Tendon& tendon) {
  Model& m = build.m;
  const int t = tendon.id;
  if (tendon.path.empty()) fail("it has no path");
  m.tendon_type[t] = tendon.path[0].type == mjWRAP_JOINT ? mjTENDON_FIXED : mjTENDON_SPATIAL;
  m.tendon_limited[t] = resolveLimit(tendon, tendon.limited, tendon.range, "range");
  const bool overlooked = hasQuirk(build.spec.option, quirk::kTendonForceRangeOff) &&
                          tendon.actfrclimited == mjLIMITED_AUTO;
  m.tendon_actfrclimited[t] = !overlooked && resolveLimit(tendon, tendon.actfrclimited,
                                                          tendon.actfrcrange, "actuatorfrcrange");
  if (m.tendon_actfrclimited[t] && (tendon.actfrcrange[0] > 0 || tendon.actfrcrange[1] < 0))
    fail("actuatorfrcrange must include 0");
  m.tendon_matid[t] = build.optionalId(mjOBJ_MATERIAL, *tendon.material);
  std::ranges::copy(tendon.springlength, m.tendon_lengthspring[t].begin());
  storePolynomial(tendon.stiffness, m.tendon_stiffness[t], m.tendon_stiffnesspoly[t]);
  storePolynomial(tendon.damping, m.tendon_damping[t], m.tendon_dampingpoly[t]);

  m.tendon_num[t] = static_cast<int>(tendon.path.size());
  m.tendon_adr[t] = build.draft.extend(&mjModel::nwrap, tendon.path.size());
  for (int i : upTo(m.tendon_num[t])) {
    blame(tendon.path[i].source, "",
          [&] { storePathObject(build, tendon.path[i], m.tendon_adr[t] + i); });
  }
  for (int i : upTo(m.tendon_num[t]))
    blame(tendon.path[i].source, "", [&] { checkPathObject(build, tendon, i); });
  storeReach(build, t);
  storeBends(build, tendon);

  if (!(tendon.springyield >= 0)) fail("springyield must not be negative");
  if (tendon.springyield > 0) m.tendon_plasticadr[t] = build.draft.extend(&mjModel::nplastic, 2);
  warnOfIdleDamper(build, tendon);
}

void storeEquality(Build& build, const Equality& equality) {
  Model& m = build.m;
  const int e = equality.id;
  const mjtObj type = targetType(equality);
  if (equality.name1->empty() || (type == mjOBJ_SITE && equality.name2->empty()))
    fail("it needs body1, or both site1 and site2");
  const int first = build.idOf(type, *equality.name1);
  const int second = type == mjOBJ_BODY && equality.name2->empty()
                         ? kWorld
                         : build.optionalId(type, *equality.name2);
  if (first == second) fail("it joins '{}' to itself", *equality.name1);
  for (int id : {first, second}) {
    if (type == mjOBJ_JOINT && id >= 0 && dofCount(m.jnt_type[id]) > 1)
      fail("only hinge and slide joints can be coupled");
  }
  m.eq_type[e] = equality.type;
  m.eq_objtype[e] = equality.objtype;
  m.eq_obj1id[e] = first;
  m.eq_obj2id[e] = second;
  std::ranges::copy(equality.data, m.eq_data[e].begin());
  m.nemax += equality.type == mjEQ_WELD ? 7 : equality.type == mjEQ_CONNECT ? 3 : 1;
}

}  // namespace

void storeTendons(Build& build) {
  build.storePlain<Tendon>(&mjModel::ntendon);
  build.each<Tendon>([&](Tendon& tendon) { storeTendon(build, tendon); });
}

void storeEqualities(Build& build) {
  build.storePlain<Equality>(&mjModel::neq);
  build.each<Equality>([&](Equality& equality) { storeEquality(build, equality); });
}

}  // namespace supple
