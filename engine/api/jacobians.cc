// The API's dense Jacobians and matrix products.
#include "engine/constraint/rows.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/sensor/frame.h"
#include "generated/kernel.h"

namespace supple::kernel {
namespace {

// Fills two 3 x nv matrices, either of which may be null, with column(dof) for a body's dofs.
template <class Column>
void fillColumns(const Model& m, int body, mjtNum* linear, mjtNum* angular, Column column) {
  checkId(body, m.nbody, "body");
  for (mjtNum* matrix : {linear, angular}) std::fill_n(matrix, matrix ? 3 * m.nv : 0, 0.0);
  forEachDofMoving(m, body, [&](int dof) {
    const Motion<double> value = column(dof);
    for (int k : upTo(3)) {
      if (linear) linear[k * m.nv + dof] = value.linear[k];
      if (angular) angular[k * m.nv + dof] = value.angular[k];
    }
  });
}

void pointJacobian(const Model& m, const WorldData& d, mjtNum* jacp, mjtNum* jacr,
                   const Vec3d& point, int body) {
  fillColumns(m, body, jacp, jacr, [&](int dof) {
    return Motion<double>{d.cdof[dof].angular, d.cdof[dof].at(offsetIn(m, d, body, point))};
  });
}

void frameJacobian(const Model& m, const WorldData& d, mjtNum* jacp, mjtNum* jacr, mjtObj type,
                   int id) {
  const ObjectFrame frame(m, d, type, id);
  pointJacobian(m, d, jacp, jacr, frame.pos, frame.body);
}

}  // namespace

void mj_jac(const Model& m, const WorldData& d, mjtNum* jacp, mjtNum* jacr, const mjtNum* point,
            int body) {
  pointJacobian(m, d, jacp, jacr, Vec3d::load(point), body);
}
void mj_jacBody(const Model& m, const WorldData& d, mjtNum* jacp, mjtNum* jacr, int body) {
  frameJacobian(m, d, jacp, jacr, mjOBJ_XBODY, body);
}
void mj_jacBodyCom(const Model& m, const WorldData& d, mjtNum* jacp, mjtNum* jacr, int body) {
  frameJacobian(m, d, jacp, jacr, mjOBJ_BODY, body);
}
void mj_jacGeom(const Model& m, const WorldData& d, mjtNum* jacp, mjtNum* jacr, int geom) {
  frameJacobian(m, d, jacp, jacr, mjOBJ_GEOM, geom);
}
void mj_jacSite(const Model& m, const WorldData& d, mjtNum* jacp, mjtNum* jacr, int site) {
  frameJacobian(m, d, jacp, jacr, mjOBJ_SITE, site);
}

// A dof above the subtree moves all of it. A dof inside moves the subtree of its own body.
void mj_jacSubtreeCom(const Model& m, WorldData& d, mjtNum* jacp, int body) {
  checkId(body, m.nbody, "body");
  pointJacobian(m, d, jacp, nullptr, d.subtree_com[body], body);
  for (int b = body + 1; b < m.nbody && m.body_parentid[b] >= body; b++) {
    const double share = m.body_subtreemass[b] / max(m.body_subtreemass[body], mjMINVAL);
    for (int dof : dofsOf(m, b)) {
      const Vec3d velocity = d.cdof[dof].at(offsetIn(m, d, b, d.subtree_com[b])) * share;
      for (int k : upTo(3)) jacp[k * m.nv + dof] = velocity[k];
    }
  }
}

void mj_jacDot(const Model& m, const WorldData& d, mjtNum* jacp, mjtNum* jacr, const mjtNum* point,
               int body) {
  fillColumns(m, body, jacp, jacr, [&](int dof) {
    // The axes of a ball turn with the body, which cdof_dot leaves out.
    const int joint = m.dof_jntid[dof], type = m.jnt_type[joint];
    const bool turns = type == mjJNT_BALL || (type == mjJNT_FREE && dof >= m.jnt_dofadr[joint] + 3);
    const Motion<double> rate =
        turns ? cross(d.cvel[m.dof_bodyid[dof]], d.cdof[dof]) : d.cdof_dot[dof];
    const Vec3d offset = offsetIn(m, d, body, Vec3d::load(point));
    return Motion<double>{rate.angular,
                          rate.at(offset) + cross(d.cdof[dof].angular, d.cvel[body].at(offset))};
  });
}

void mj_applyFT(const Model& m, WorldData& d, const mjtNum* force, const mjtNum* torque,
                const mjtNum* point, int body, mjtNum* qfrc_target) {
  checkId(body, m.nbody, "body");
  const auto given = [](const mjtNum* vector) { return vector ? Vec3d::load(vector) : Vec3d{}; };
  applyToBody(m, d, body, forceAt(m, d, body, Vec3d::load(point), given(force), given(torque)),
              qfrc_target);
}

void mj_mulJacVec(const Model& m, const WorldData& d, mjtNum* res, const mjtNum* vec) {
  multiplyJacobian(m, d, vec, res);
}
void mj_mulJacTVec(const Model& m, const WorldData& d, mjtNum* res, const mjtNum* vec) {
  multiplyJacobianTransposed(m, d, vec, res);
}
void mj_mulM(const Model& m, const WorldData& d, mjtNum* res, const mjtNum* vec) {
  multiplyTree(m, d.M, vec, res);
}

void mj_solveM(const Model& m, WorldData& d, mjtNum* x, const mjtNum* y, int n) {
  std::copy_n(y, x == y ? 0 : n * m.nv, x);
  for (int i : upTo(n)) solveInertia(m, d, x + i * m.nv);
}

void mj_fullM(const Model& m, const WorldData& d, mjtNum* dst) {
  std::fill_n(dst, m.nv * m.nv, 0.0);
  for (int i : upTo(m.nv)) {
    for (int k : run(m.M_rowadr[i], m.M_rownnz[i])) {
      dst[i * m.nv + m.M_colind[k]] = dst[m.M_colind[k] * m.nv + i] = d.M[k];
    }
  }
}

}  // namespace supple::kernel
