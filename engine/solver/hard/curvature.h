// The second derivatives of constraints when qacc is zero.
#pragma once

#include "engine/constraint/kinds/attachment.h"
#include "engine/dynamics/tendon/tendon.h"

namespace supple {

// Taken as 0 for a path that may wrap.
template <Scalar T>
T pathCurvature(const Model& m, const Data<T>& d, int tendon) {
  const int* kinds = m.wrap_type + m.tendon_adr[tendon];
  const bool wraps = std::any_of(kinds, kinds + m.tendon_num[tendon], isObstacle);
  return wraps || isFixedTendon(m, tendon) ? T(0.0) : tendonBias(m, d, tendon);
}

// Of an equality or a limit, whose first row is at `position`. Its first three rows are the linear
// part.
template <Scalar T>
Motion<T> rowCurvature(const Model& m, const Data<T>& d, int type, int id, T position) {
  T single = 0.0;
  if (type == mjCNSTR_LIMIT_TENDON) {
    const auto [shortest, longest] = parameters(m, d).tendon_range[id];
    const T length = d.ten_length[id];
    const MaskOf<T> too_short =
        abs(length - shortest - position) <= abs(longest - length - position);
    single = select(too_short, T(1.0), T(-1.0)) * pathCurvature(m, d, id);
  } else if (type == mjCNSTR_EQUALITY && isAttachment(m.eq_type[id])) {
    return AttachmentOf<T>(m, d, id).bias(m, d);
  } else if (type == mjCNSTR_EQUALITY && m.eq_type[id] == mjEQ_TENDON && m.eq_obj2id[id] < 0) {
    single = pathCurvature(m, d, m.eq_obj1id[id]);
  }
  return Motion<T>::translation({single, 0.0, 0.0});
}

// Of the place of a contact's second geom against its first, given their bodies and centers. Only
// the spin that the geoms share counts, since a surface that rolls does not follow its points.
template <Scalar T>
Vec3<T> contactCurvature(const Model& m, const Data<T>& d, const std::array<int, 2>& bodies,
                         const std::array<Vec3<T>, 2>& centers, const Vec3<T>& point) {
  const Vec3<T> spins[] = {d.cvel[bodies[0]].angular, d.cvel[bodies[1]].angular};
  const Vec3<T> shared = select(squaredNorm(spins[1]) < squaredNorm(spins[0]), spins[1], spins[0]);
  const auto of = [&](int side) {
    const Motion<T> bias = biasAcceleration(m, d, bodies[side]);
    const Vec3<T> arm = point - centers[side];
    return pointAcceleration(m, d, bodies[side], centers[side], bias) + cross(bias.angular, arm) +
           cross(shared, cross(shared, arm));
  };
  return of(1) - of(0);
}

}  // namespace supple
