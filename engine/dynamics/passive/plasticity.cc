// A spring that yields is ideally plastic: after each step, its rest point is dragged toward the
// joint until the stretch is no more than `springyield` (a return mapping).
#include "engine/dynamics/passive/passive.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/math/scalar/lane_scalars.h"

namespace supple {
namespace {

template <Scalar T>
void yieldJoint(const Model& m, Data<T>& d, int j) {
  const T* position = d.qpos + m.jnt_qposadr[j];
  T* rest = d.plastic + m.jnt_plasticadr[j];
  const T most = max(parameters(m, d).jnt_springyield[j], T(0.0));
  if (m.jnt_type[j] != mjJNT_BALL) {
    *rest = clamp(*rest, *position - most, *position + most);
    return;
  }
  const Quat<T> before = Quat<T>::load(rest);
  const Vec3<T> stretch = rotationBetween(normalized(before), normalized(Quat<T>::load(position)));
  const T angle = norm(stretch);
  T after[4];
  normalized(before * fromRotationVector(stretch * (1.0 - most / max(angle, mjMINVAL))))
      .store(after);
  for (int k : upTo(4)) rest[k] = select(angle > most, after[k], rest[k]);
}

// The slack moves as a whole, but one that starts at 0 grows when it is pulled.
template <Scalar T>
void yieldTendon(const Model& m, Data<T>& d, int t, T length) {
  T& shortest = d.plastic[m.tendon_plasticadr[t]];
  T& longest = d.plastic[m.tendon_plasticadr[t] + 1];
  const T most = max(parameters(m, d).tendon_springyield[t], T(0.0));
  const T pulled = max(length - most - longest, T(0.0));
  const T pushed = max(shortest - (length + most), T(0.0));
  const MaskOf<T> pinned = !(shortest != 0.0) && longest > 0.0;
  shortest += select(pinned, T(0.0), pulled) - pushed;
  longest += pulled - pushed;
}

}  // namespace

template <Scalar T>
void yieldSprings(const Model& m, Data<T>& d, const T* velocity) {
  if (disabled(m, mjDSBL_SPRING)) return;
  for (int j : upTo(m.njnt)) {
    if (m.jnt_plasticadr[j] >= 0) yieldJoint(m, d, j);
  }
  for (int t : upTo(m.ntendon)) {
    if (m.tendon_plasticadr[t] < 0) continue;
    yieldTendon(m, d, t, d.ten_length[t] + timestep(m, d) * tendonRow(m, d, t).dot(velocity));
  }
}
SUPPLE_INSTANTIATE(yieldSprings);

}  // namespace supple
