#include "engine/constraint/constraint.h"
#include "engine/constraint/rows.h"
#include "engine/data/timer.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/step/extensions.h"
#include "engine/step/pipeline.h"
#include "engine/step/smooth.h"

namespace supple {
namespace {

double distance(const double* a, const double* b, int64_t count) {
  double squares = 0;
  for (int i : upTo(count)) squares += square(a[i] - b[i]);
  return sqrt(squares);
}

void explainAcceleration(const Model& m, WorldData& d) {
  inverseConstraintStage(m, d);
  multiplyTree(m, d.M, d.qacc, d.qfrc_inverse);
  for (int i : upTo(m.nv))
    d.qfrc_inverse[i] += d.qfrc_bias[i] - d.qfrc_passive[i] - d.qfrc_constraint[i];
  addForceBeyondInertia(m, d, d.qfrc_inverse);
}

}  // namespace

void inverseConstraintStage(const Model& m, WorldData& d) {
  const StageTimer timer(d, mjTIMER_CONSTRAINT);
  d.flg_rnepost = false;
  referenceTensions(m, d);
  forcesAt(m, d, d.qacc);
  multiplyJacobianTransposed(m, d, d.efc_force, d.qfrc_constraint);
}

void inverse(const Model& m, WorldData& d, int skipped, bool with_sensors) {
  const StageTimer timer(d, mjTIMER_INVERSE);
  if (skipped < mjSTAGE_POS) {
    inversePositionStage(m, d);
    if (with_sensors) observe(m, d, mjSTAGE_POS);
  }
  if (skipped < mjSTAGE_VEL) {
    velocityStage(m, d);
    if (with_sensors) observe(m, d, mjSTAGE_VEL);
  }
  Scratch scratch(d);
  const double* given = scratch.copy(d.qacc, m.nv);
  prepareInverse(m, d, enabled(m, mjENBL_INVDISCRETE));
  explainAcceleration(m, d);
  if (with_sensors) observe(m, d, mjSTAGE_ACC);
  std::copy_n(given, m.nv, d.qacc);
}

void compareForwardWithInverse(const Model& m, WorldData& d, bool as_given) {
  d.solver_fwdinv[0] = d.solver_fwdinv[1] = 0;
  if (d.nefc == 0) return;
  Scratch scratch(d);
  const double* constraint = scratch.copy(d.qfrc_constraint, m.nv);
  const double* row_forces = scratch.copy(d.efc_force, d.nefc);
  auto* applied = scratch.array<double>(m.nv);
  for (int i : upTo(m.nv)) applied[i] = d.qfrc_smooth[i] - d.qfrc_passive[i] + d.qfrc_bias[i];
  const double* acceleration = scratch.copy(d.qacc, m.nv);

  prepareInverse(m, d, as_given && enabled(m, mjENBL_INVDISCRETE));
  explainAcceleration(m, d);
  d.solver_fwdinv[0] = distance(constraint, d.qfrc_constraint, m.nv);
  d.solver_fwdinv[1] = distance(applied, d.qfrc_inverse, m.nv);
  std::copy_n(constraint, m.nv, d.qfrc_constraint);
  std::copy_n(acceleration, m.nv, d.qacc);
  std::copy_n(row_forces, d.nefc, d.efc_force);
}

}  // namespace supple
