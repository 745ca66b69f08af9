#include "engine/step/lane_constraints.h"

#include "engine/dynamics/tree/inertia.h"
#include "engine/solver/dual/lane_noslip.h"

namespace supple {

template <class T>
bool LaneConstraints<T>::needsMore() const {
  return m_.opt.noslip_iterations > 0;
}

template <class T>
void LaneConstraints<T>::factorInertia() {
  factorTree<T>(m_, d_.M, d_.qLD, d_.qLDiagInv, 0, static_cast<int>(m_.nv), mjMINVAL,
                scratchArena(d_));
}

template <class T>
MaskOf<T> LaneConstraints<T>::solve(bool with_joint_forces) {
  solver_.beginMetric();
  solver_.finishMetric();
  const MaskOf<T> failed = solver_.solve(with_joint_forces);
  if (m_.opt.noslip_iterations > 0) {
    factorInertia();
    removeSlip(m_, d_, rows_);
  }
  return failed;
}

template class LaneConstraints<Pack>;
template class LaneConstraints<FloatPack>;

}  // namespace supple
