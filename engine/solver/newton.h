// Newton's method on the cost of descent.h. With H the Hessian of the rows' cost, a step solves
//   (M + J' H J) step = -gradient
// and would gain -step . gradient / 2 if no row changed state. Beyond what Descent asks, a System
// has
//   newtonStep(lanes)     makes that step, and gives step . gradient; other lanes are finished
//   slopeByLastHessian()  the same product with the matrix of the last step; it may lose that step
#pragma once

#include "engine/solver/descent.h"

namespace supple {

template <Scalar T>
struct NewtonOutcome {
  // Rounding kept the forces from balancing, so M (a - qacc_smooth) is a better sum than J' force.
  MaskOf<T> unbalanced;
  MaskOf<T> out_of_iterations;
};

// Iterates in the lanes that are `running`. A lane stops when its gradient is within opt.tolerance,
// or when its forces balance and the last step's gain or the next one's is.
template <class System, class T = typename System::Real>
NewtonOutcome<T> newton(Descent<System>& descent, MaskOf<T> running) {
  using Mask = MaskOf<T>;
  constexpr int kMostStalls = 4;  // steps in a row that gain nothing, while forces do not balance
  System& system = descent.system;
  Mask unbalanced = everywhere<T>(false);
  T slack = kNewtonSlack;
  T stalls = 0.0;
  for (int iteration = 0; iteration < descent.model.opt.iterations && any(running); iteration++) {
    const Mask may_stop = everywhere<T>(iteration > 0) && descent.isBalanced();

    // Sliding changes the Hessian only a little, so the last one predicts what is left to gain.
    if (const Mask similar = running && may_stop && descent.point().only_slid; any(similar)) {
      running = running && !(similar && descent.isNegligible(0.5 * system.slopeByLastHessian()));
      if (!any(running)) break;
    }
    const T slope = system.newtonStep(running);
    running = running && !(may_stop && descent.isNegligible(0.5 * slope));
    if (!any(running)) break;

    const auto [moved, improvement] = descent.advance(running, 1, slack, 1);
    slack = select(improvement < 0.0, T(kCarefulSlack), slack);
    stalls = select(descent.isNegligible(improvement), stalls + 1.0, T(0.0));
    const Mask balanced = descent.isBalanced();
    const Mask goes_on =
        moved && !descent.converged() && stalls <= select(balanced, T(0.0), T(kMostStalls));
    unbalanced = unbalanced || (running && !goes_on && !balanced);
    running = running && goes_on;
  }
  return {unbalanced, running};
}

}  // namespace supple
