#pragma once

#include "engine/constraint/law.h"

namespace supple {

// Sets efc_force and efc_state from each row's excess acceleration, and gives the cost.
inline double applyLaws(WorldData& d, const double* excess, bool cone_hessians = false) {
  double cost = 0;
  for (int r = 0; r < d.nefc;) {
    if (d.efc_type[r] == mjCNSTR_CONTACT_ELLIPTIC) {
      mjContact& contact = d.contact[d.efc_id[r]];
      const ConeLaw cone(contact, d.efc_D + r, excess + r);
      cost += cone.force(d.efc_force + r);
      if (cone_hessians && cone.zone == mjCNSTRSTATE_CONE) cone.slidingHessian(contact.H);
      std::fill_n(d.efc_state + r, contact.dim, cone.zone);
      r += contact.dim;
    } else {
      const auto [low, high] = forceBounds(d, r);
      const double force = d.efc_force[r] = clamp(-d.efc_D[r] * excess[r], low, high);
      cost -= force * (excess[r] + 0.5 * d.efc_R[r] * force);
      d.efc_state[r] = stateOf(force, low, high);
      r++;
    }
  }
  return cost;
}

}  // namespace supple
