// The straight pieces of one world's spatial tendon, from the points in wrap_xpos.
#pragma once

#include "engine/dynamics/tendon/tendon.h"

namespace supple {

struct BodyPoint {
  int body;
  Vec3d point;
};

struct TendonPiece {
  BodyPoint from, to;
  double share;  // of the tendon's force that pulleys leave to it
  int bends;     // with friction, before it
};

template <class Visit>
void forEachPiece(const Model& m, const WorldData& d, int tendon, Visit visit) {
  int64_t point = d.ten_wrapadr[tendon];
  const auto nextPoint = [&](int body) {
    const int64_t i = point++;
    return BodyPoint{body, Vec3d::load(d.wrap_xpos[i / 2].data() + 3 * (i % 2))};
  };
  TendonPiece piece{.from = {.body = -1}, .share = 1};
  const auto reach = [&](int body) {
    piece.to = nextPoint(body);
    if (piece.from.body >= 0) visit(piece);
    piece.from = piece.to;
  };
  for (int w : run(m.tendon_adr[tendon], m.tendon_num[tendon])) {
    const int id = m.wrap_objid[w];
    if (m.wrap_type[w] == mjWRAP_PULLEY) {
      piece.share = 1 / m.wrap_prm[w];
      piece.from = nextPoint(-1);
    } else if (m.wrap_type[w] == mjWRAP_SITE) {
      reach(m.site_bodyid[id]);
    } else if (d.wrap_obj[point / 2][point % 2] == id) {
      reach(m.geom_bodyid[id]);
      piece.from = nextPoint(m.geom_bodyid[id]);
    }
    if (m.wrap_capstan[w] > 0 && piece.bends < m.tendon_capnum[tendon]) piece.bends++;
  }
}

}  // namespace supple
