// What MJCF leaves for the compiler to work out from the model as a whole.
#include "engine/actuator/transmission.h"
#include "engine/constants/constants.h"
#include "engine/data/quirks.h"
#include "engine/dynamics/tree/whiten.h"

namespace supple {
namespace {

// The inertia that an actuator feels: with r its moment arms, 1 / (r M^-1 r'), where the divisor is
// a mean over its outputs. One that moves nothing feels none.
double reflectedInertia(const Model& m, const WorldData& d, int actuator, Whitener& whitener) {
  double sum = 0;
  for (int output : run(m.actuator_outadr[actuator], m.actuator_outnum[actuator])) {
    const SparseRow<double> moment = momentRow(d, output);
    for (int k : upTo(moment.size)) whitener.add(moment.columns[k], moment.values[k]);
    sum += whitener.inverseInertia();
  }
  return sum > mjMINVAL ? m.actuator_outnum[actuator] / sum : 0;
}

// The sum of M_ii / r_i^2.
double inertiaByDofs(const Model& m, const WorldData& d, int actuator) {
  const SparseRow<double> moment = momentRow(d, m.actuator_outadr[actuator]);
  double mass = 0;
  for (int k : upTo(moment.size)) {
    const double arm = square(moment.values[k]);
    if (arm > mjMINVAL) mass += m.dof_M0[moment.columns[k]] / arm;
  }
  return mass;
}

}  // namespace

void markUnposedWelds(Model& m) {
  if (hasQuirk(m.opt, quirk::kSetConstKeepsWelds)) return;
  for (int e : upTo(m.neq)) {
    if (m.eq_type[e] != mjEQ_WELD || m.eq_objtype[e] == mjOBJ_SITE) continue;
    m.eq_data[e][kWeldFollowsPose] = norm(Quatd::load(m.eq_data[e].data() + 6)) == 0;
  }
}

void resolveSpringLengths(Model& m, const WorldData& d) {
  for (int t : upTo(m.ntendon)) {
    auto& slack = m.tendon_lengthspring[t];
    if (slack[0] == -1 && slack[1] == -1) slack.fill(d.ten_length[t]);
  }
}

// kv = 2 z sqrt(kp m), for the damping ratio z and the inertia m.
void resolveDampingRatios(Model& m, const WorldData& d) {
  Scratch scratch(d);
  Whitener whitener(m, d, scratch);
  for (int a : upTo(m.nactuator)) {
    auto& bias = m.actuator_biasprm[a];
    const double kp = -bias[1];
    const int type = m.actuator_biastype[a];
    const bool servo = m.actuator_gaintype[a] == mjGAIN_PID || m.actuator_gainprm[a][0] == kp;
    if ((type != mjBIAS_AFFINE && type != mjBIAS_SO3) || !servo || bias[2] <= 0) continue;
    const double mass = hasQuirk(m.opt, quirk::kDampingRatioByDofs)
                            ? inertiaByDofs(m, d, a)
                            : reflectedInertia(m, d, a, whitener);
    bias[2] *= -2 * sqrt(kp * mass);
  }
}

}  // namespace supple
