// The API's questions about a model or a state.
#include "engine/collision/collision.h"
#include "engine/constraint/constraint.h"
#include "engine/constraint/rows.h"
#include "engine/sensor/frame.h"
#include "engine/sensor/sensor.h"
#include "engine/step/integrators/integrate.h"
#include "generated/kernel.h"

namespace supple::kernel {
namespace {

void storeMotion(const ObjectFrame<double>& frame, const Motion<double>& world, bool local,
                 mjtNum* res) {
  const Motion<double> motion = local ? frame.toLocal(world) : world;
  motion.angular.store(res);
  motion.linear.store(res + 3);
}

}  // namespace

int mj_isPyramidal(const Model& m) { return isPyramidal(m); }
int mj_isSparse(const Model& m) { return isSparse(m); }
int mj_isDual(const Model& m) { return isDual(m); }

void mj_objectVelocity(const Model& m, const WorldData& d, int objtype, int objid, mjtNum* res,
                       int flg_local) {
  const ObjectFrame frame(m, d, objtype, objid);
  storeMotion(frame, frame.velocity(m, d), flg_local, res);
}

void mj_objectAcceleration(const Model& m, const WorldData& d, int objtype, int objid, mjtNum* res,
                           int flg_local) {
  const ObjectFrame frame(m, d, objtype, objid);
  storeMotion(frame, frame.acceleration(m, d), flg_local, res);
}

int mj_insideSite(const Model& m, const WorldData& d, int siteid, const mjtNum* point) {
  checkId(siteid, m.nsite, "site");
  return siteContains(m, d, siteid, Vec3d::load(point));
}

mjtNum mj_geomDistance(const Model& m, WorldData& d, int geom1, int geom2, mjtNum distmax,
                       mjtNum* fromto) {
  checkId(geom1, m.ngeom, "geom");
  checkId(geom2, m.ngeom, "geom");
  return geomDistance(m, d, geom1, geom2, distmax, fromto);
}

void mj_contactForce(const Model& /*m*/, const WorldData& d, int id, mjtNum* result) {
  const Force<double> force = id >= 0 && id < d.ncon ? contactForce(d, id) : Force<double>{};
  force.linear.store(result);
  force.angular.store(result + 3);
}

void mj_differentiatePos(const Model& m, mjtNum* qvel, mjtNum dt, const mjtNum* qpos1,
                         const mjtNum* qpos2) {
  forEachPlainCoordinate(m, [&](int q, int dof) { qvel[dof] = (qpos2[q] - qpos1[q]) / dt; });
  forEachQuaternion(m, [&](int q, int dof) {
    (rotationBetween(Quatd::load(qpos1 + q), Quatd::load(qpos2 + q)) / dt).store(qvel + dof);
  });
}

void mj_integratePos(const Model& m, mjtNum* qpos, const mjtNum* qvel, mjtNum dt) {
  integratePositions(m, qpos, qvel, dt);
}

// A unit quaternion keeps its bits, since any change wakes a sleeping tree.
void mj_normalizeQuat(const Model& m, mjtNum* qpos) {
  forEachQuaternion(m, [&](int q, int) {
    const Quatd given = Quatd::load(qpos + q);
    const double length = sqrt(square(given.w) + squaredNorm(given.vector()));
    if (!(abs(length - 1) <= mjMINVAL)) normalized(given).store(qpos + q);
  });
}

mjtNum mj_getTotalmass(const Model& m) {
  double total = 0;
  for (int b : rootToLeaves(m)) total += m.body_mass[b];
  return total;
}

void mj_setTotalmass(Model& m, mjtNum newmass) {
  const double factor = max(newmass / max(mj_getTotalmass(m), mjMINVAL), mjMINVAL);
  for (int b : rootToLeaves(m)) {
    m.body_mass[b] *= factor;
    m.body_inertia[b] = m.body_inertia[b] * factor;
  }
}

}  // namespace supple::kernel
