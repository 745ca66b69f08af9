#include "engine/batch/lanes/callback_inputs.h"

#include "engine/data/callbacks.h"
#include "engine/math/scalar/pack.h"
#include "engine/step/integrators/integrate.h"
#include "engine/step/pipeline.h"

namespace supple::lanes {
namespace {

double builtInPassiveForce(const Model& m, const WorldData& d, int dof) {
  const bool compensates = m.flg_gravcomp && !m.jnt_actgravcomp[m.dof_jntid[dof]];
  return d.qfrc_spring[dof] + d.qfrc_damper[dof] + d.qfrc_fluid[dof] +
         (compensates ? d.qfrc_gravcomp[dof] : 0) + (m.flg_adhesion ? d.qfrc_adhesion[dof] : 0);
}

}  // namespace

bool CallbackInputs::measure(WorldData& d, std::span<double> row) {
  constexpr double kStep = 1e-6;
  const bool has_others =
      mjcb_contactfilter || mjcb_sensor || mjcb_act_dyn || mjcb_act_gain || mjcb_act_bias;
  if (has_others || m_.opt.integrator == mjINT_RK4) return false;  // whose stages each call them

  const int inputs = static_cast<int>(2 * m_.nv + m_.na + m_.nu);
  const int first = row_.startOf(mjSTATE_CTRL);
  const int entries = stateSize(*raw(m_), kParts);
  stride_ = inputs + Pack::kLanes;
  slopes_.assign(static_cast<size_t>(entries) * stride_, 0.0);
  for (int input : upTo(inputs)) {
    for (const double side : {-1.0, 1.0}) {
      nudged_.assign(row.begin(), row.end());
      nudge(input, side * kStep);
      if (!evaluate(d, nudged_, side < 0 ? back_ : ahead_)) return false;
    }
    for (int k : upTo(entries))
      slopes_[k * stride_ + input] = (ahead_[first + k] - back_[first + k]) / (2 * kStep);
  }
  if (!evaluate(d, row, ahead_)) return false;
  std::ranges::copy(ahead_, row.begin());
  return true;
}

void CallbackInputs::nudge(int input, double amount) {
  const int states = static_cast<int>(2 * m_.nv + m_.na);
  if (input >= m_.nv) {
    const int64_t entry = input < states ? row_.startOf(mjSTATE_QVEL) + (input - m_.nv)
                                         : row_.startOf(mjSTATE_CTRL) + (input - states);
    nudged_[entry] += amount;
    return;
  }
  ahead_.assign(m_.nv, 0.0);
  ahead_[input] = 1;
  integratePositions(m_, &nudged_[row_.startOf(mjSTATE_QPOS)], ahead_.data(), amount);
}

bool CallbackInputs::evaluate(WorldData& d, std::span<const double> start,
                              std::vector<double>& result) {
  setState(*raw(m_), *raw(d), start.data(), mjSTATE_INTEGRATION);
  positionStage(m_, d);
  observe(m_, d, mjSTAGE_POS);
  velocityStage(m_, d);
  observe(m_, d, mjSTAGE_VEL);
  Scratch scratch(d);
  // The callback's force is what the step would lack without it.
  double* passive = scratch.copy(d.qfrc_passive, m_.nv);
  for (int i : upTo(m_.nv)) passive[i] -= builtInPassiveForce(m_, d, i);
  if (mjcb_control && !disabled(m_, mjDSBL_ACTUATION)) callBack(mjcb_control, raw(m_), raw(d));
  for (int i : upTo(m_.nv)) d.qfrc_applied[i] += passive[i];

  result.resize(start.size());
  getState(*raw(m_), *raw(d), result.data(), mjSTATE_INTEGRATION);
  bool is_kept = true;
  row_.forEachStretch(mjSTATE_INTEGRATION & ~(kParts | mjSTATE_USERDATA), [&](int first, int size) {
    is_kept = is_kept && std::equal(&start[first], &start[first] + size, &result[first]);
  });
  return is_kept;
}

}  // namespace supple::lanes
