#include "engine/batch/differentiable.h"

#include <supple/plugin.h>

#include "engine/data/extensions.h"
#include "engine/solver/convergence.h"
#include "generated/api.h"

namespace supple {

// A nudge would wake a tree, or let it fall asleep, and the difference would be of that.
void checkAwake(const Model& m) {
  if (enabled(m, mjENBL_SLEEP))
    fail("sleeping is not supported in derivatives: disable the flag sleep");
}

void checkDifferentiable(const Model& m) {
  checkAwake(m);
  if (m.nhistory > 0) fail("derivatives do not support delays or histories");
}

Model convergent(const mjModel& m) {
  constexpr double kTolerance = 1e-18;  // of a cost, which goes as the square of an error
  Model copy = view(&m);
  makeThorough(copy.opt);
  copy.opt.tolerance = kTolerance;
  // The solver of flexes also chooses how they are integrated.
  if (m.nflex == 0 && (m.opt.solver == mjSOL_CG || m.opt.solver == mjSOL_PGS))
    copy.opt.solver = mjSOL_NEWTON;
  return copy;
}

bool hasExactSlopes(const BatchPlan& plan) {
  const Model& m = view(&plan.model);
  return !plan.stepsAlone() && m.ncap == 0 &&
         !(plan.plugin_kinds & (mjPLUGIN_PASSIVE | mjPLUGIN_ACTUATOR)) &&
         !needs(m, kRigidRows | kSweptContacts);
}

std::vector<int> differencedReadings(const BatchPlan& plan) {
  std::vector<int> entries;
  for (int s : upTo(plan.model.nsensor)) {
    if (plan.pathOf(s) == SensorPath::kInLanes) continue;
    for (int k : run(plan.model.sensor_adr[s], plan.model.sensor_dim[s])) entries.push_back(k);
  }
  return entries;
}

NudgedModel::NudgedModel(const mjModel& m, const ModelField& field) : model(view(&m)) {
  const auto own = [&] { return reinterpret_cast<double*>(field.bytesIn(*raw(model)).data()); };
  if (field.isArray()) {
    copy_.assign(own(), own() + field.count(m));
    field.field->setPointerIn(raw(model), copy_.data());
  }
  numbers = {own(), field.count(m)};
}

void copyData(const mjModel& m, const mjData& source, mjData& target) {
  api::mj_copyData(&target, &m, &source);
}

double nudgeFor(double parameter) {
  constexpr double kShare = 1e-6;
  constexpr double kSmallParameter = 1e-2;
  return kShare * (parameter == 0 ? kSmallParameter : abs(parameter));
}

}  // namespace supple
