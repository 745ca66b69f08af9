// The straight pieces of a spatial tendon, from the points in wrap_xpos.
#pragma once

#include "engine/data/parameters.h"
#include "engine/dynamics/tendon/tendon.h"

namespace supple {

template <Scalar T>
struct BodyPoint {
  int body;
  Vec3<T> point;
};

template <Scalar T>
struct TendonPiece {
  BodyPoint<T> from, to;
  T share;    // of the tendon's force that pulleys leave to it, and zero in a lane that lacks it
  int bends;  // with friction, before it
};

// One world has two points for each obstacle that it touches. Lanes have two for every obstacle,
// which coincide where the tendon misses it.
template <Scalar T, class Visit>
void forEachPiece(const Model& m, const Data<T>& d, int tendon, Visit visit) {
  const auto pointAt = [&](int64_t i) {
    return Vec3<T>::load(d.wrap_xpos[i / 2].data() + 3 * (i % 2));
  };
  const auto objectAt = [&](int64_t i) { return d.wrap_obj[i / 2][i % 2]; };
  const MaskOf<T> all = everywhere<T>(true);
  const auto touches = [&](int64_t enter) -> MaskOf<T> {
    if (kOneWorld<T>) return all;
    constexpr double kRounding = kSinglePrecision<T> ? 1e-6 : 1e-14;
    const Vec3<T> first = pointAt(enter);
    return squaredNorm(pointAt(enter + 1) - first) > square(kRounding) * squaredNorm(first);
  };

  int64_t point = d.ten_wrapadr[tendon];
  int site_body = -1;  // of the last site in this branch
  int bends = 0;
  T share = 1.0;
  // A piece ends at the present point, and starts at the last one that its lane touches.
  const auto reach = [&](int body, MaskOf<T> lanes) {
    for (int64_t i = point - 1; site_body >= 0 && any(lanes); i -= 2) {
      const int geom = objectAt(i);
      const MaskOf<T> starts = geom >= 0 ? lanes && touches(i - 1) : lanes;
      if (!any(starts)) continue;
      visit(TendonPiece<T>{{geom >= 0 ? m.geom_bodyid[geom] : site_body, pointAt(i)},
                           {body, pointAt(point)},
                           select(starts, share, T(0.0)),
                           bends});
      lanes = lanes && !starts;
    }
  };
  for (int w : run(m.tendon_adr[tendon], m.tendon_num[tendon])) {
    const int id = m.wrap_objid[w];
    if (m.wrap_type[w] == mjWRAP_PULLEY) {
      share = 1.0 / parameters(m, d).wrap_prm[w];
      site_body = -1;
      point++;
    } else if (m.wrap_type[w] == mjWRAP_SITE) {
      reach(m.site_bodyid[id], all);
      site_body = m.site_bodyid[id];
      point++;
    } else if (objectAt(point) == id) {
      reach(m.geom_bodyid[id], touches(point));
      point += 2;
    }
    if (m.wrap_capstan[w] > 0 && bends < m.tendon_capnum[tendon]) bends++;
  }
}

}  // namespace supple
