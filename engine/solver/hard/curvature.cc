#include "engine/solver/hard/curvature.h"

#include "engine/constraint/kinds/attachment.h"
#include "engine/dynamics/tendon/tendon.h"
#include "engine/dynamics/tree/kinematics.h"

namespace supple {
namespace {

// Taken as 0 for a path that may wrap.
double pathCurvature(const Model& m, const WorldData& d, int tendon) {
  const int* kinds = m.wrap_type + m.tendon_adr[tendon];
  const bool wraps = std::any_of(kinds, kinds + m.tendon_num[tendon], isObstacle);
  return wraps || isFixedTendon(m, tendon) ? 0 : tendonBias(m, d, tendon);
}

}  // namespace

Motion<double> curvature(const Model& m, const WorldData& d, int row) {
  const int id = d.efc_id[row], type = d.efc_type[row];
  double single = 0;
  if (type == mjCNSTR_LIMIT_TENDON) {
    const bool too_short = d.efc_pos[row] == d.ten_length[id] - m.tendon_range[id][0];
    single = (too_short ? 1 : -1) * pathCurvature(m, d, id);
  } else if (type == mjCNSTR_EQUALITY && isAttachment(m.eq_type[id])) {
    return Attachment(m, d, id).bias(m, d);
  } else if (type == mjCNSTR_EQUALITY && m.eq_type[id] == mjEQ_TENDON && m.eq_obj2id[id] < 0) {
    single = pathCurvature(m, d, m.eq_obj1id[id]);
  }
  return Motion<double>::translation({single, 0, 0});
}

// Only the spin that the geoms share counts, since a surface that rolls does not follow its points.
Vec3d curvature(const Model& m, const WorldData& d, const mjContact& contact) {
  const int bodies[] = {m.geom_bodyid[contact.geom[0]], m.geom_bodyid[contact.geom[1]]};
  const Vec3d spins[] = {d.cvel[bodies[0]].angular, d.cvel[bodies[1]].angular};
  const Vec3d shared = spins[squaredNorm(spins[1]) < squaredNorm(spins[0])];
  const auto of = [&](int side) {
    const Motion<double> bias = biasAcceleration(m, d, bodies[side]);
    const Vec3d center = d.geom_xpos[contact.geom[side]], arm = Vec3d::load(contact.pos) - center;
    return pointAcceleration(m, d, bodies[side], center, bias) + cross(bias.angular, arm) +
           cross(shared, cross(shared, arm));
  };
  return of(1) - of(0);
}

}  // namespace supple
