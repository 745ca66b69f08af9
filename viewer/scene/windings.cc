// The helix along which a tendon lies on a spool, or on an idler of a chain.
#include "viewer/scene/builder.h"

namespace supple::viewer {
namespace {

bool isCylinder(const mjModel& m, int wrap) {
  return m.wrap_type[wrap] == mjWRAP_CYLINDER || m.wrap_type[wrap] == mjWRAP_SPOOL;
}

// About z, from -pi to pi.
double angleFrom(const Vec3d& a, const Vec3d& b) {
  return std::atan2(a.x * b.y - a.y * b.x, a.x * b.x + a.y * b.y);
}

// The object of a path that gave one of its points. A geom gives two, or none if it is not touched.
int wrapOfPoint(const mjModel& m, const mjData& d, int tendon, int point) {
  int next = d.ten_wrapadr[tendon];
  for (int wrap : run(m.tendon_adr[tendon], m.tendon_num[tendon])) {
    const bool is_geom = m.wrap_type[wrap] != mjWRAP_SITE && m.wrap_type[wrap] != mjWRAP_PULLEY;
    next += !is_geom ? 1 : d.wrap_obj[next] == m.wrap_objid[wrap] ? 2 : 0;
    if (next > point) return wrap;
  }
  return -1;
}

// A spool's wrap_prm is the angle about its hinge, at qpos0, from the next object of the path back
// to the anchor. This gives the present angle the other way, about the cylinder's axis.
double windingOf(const mjModel& m, const mjData& d, int wrap, const Vec3d& axis) {
  const int body = m.geom_bodyid[m.wrap_objid[wrap]];
  const int hinge = m.body_jntadr[body] + m.body_jntnum[body] - 1;
  const int q = m.jnt_qposadr[hinge];
  const double angle = m.wrap_prm[wrap] + d.qpos[q] - m.qpos0[q];
  return dot(vectorAt(d.xaxis, hinge), axis) > 0 ? -angle : angle;
}

}  // namespace

std::vector<Vec3d> helixAfter(const mjModel& m, const mjData& d, int tendon, int point) {
  const int wrap = wrapOfPoint(m, d, tendon, point);
  if (wrap < 0 || !isCylinder(m, wrap)) return {};
  const bool spool = m.wrap_type[wrap] == mjWRAP_SPOOL;
  if (!spool && !isCylinder(m, wrap - 1) && !isCylinder(m, wrap + 1)) return {};
  const Vec3d center = vectorAt(d.geom_xpos, m.wrap_objid[wrap]);
  const Mat3d axes = matrixAt(d.geom_xmat, m.wrap_objid[wrap]);
  const auto local = [&](const double* points, int i) {
    return axes.toLocal(vectorAt(points, i) - center);
  };
  const Vec3d before = local(d.wrap_xpos, point - 1);
  const Vec3d enter = local(d.wrap_xpos, point);
  const Vec3d leave = local(d.wrap_xpos, point + 1);

  // The ends give the angle but for whole turns.
  double about = std::copysign(kPi, angleFrom(before, enter));
  if (spool) {
    const Vec3d next =
        local(isCylinder(m, wrap + 1) ? d.geom_xpos : d.site_xpos, m.wrap_objid[wrap + 1]);
    about =
        windingOf(m, d, wrap, axes.column(2)) + angleFrom(next, leave) - angleFrom(before, enter);
  }
  const double angle = about + std::remainder(angleFrom(enter, leave) - about, 2 * kPi);

  constexpr double kMostPieces = 500;  // a spool of very many turns shows its last ones
  const double step = 2 * kPi / std::max(m.vis.quality.numslices, 4);
  const double shown = std::min(std::abs(angle), kMostPieces * step);
  if (!(shown > 0)) return {};
  const int pieces = static_cast<int>(std::ceil(shown / step));
  std::vector<Vec3d> points;
  for (int i : upTo(pieces + 1)) {
    const double share = 1 - shown / std::abs(angle) * (pieces - i) / pieces;
    const Vec3d turned = fromRotationVector(Vec3d::axis(2) * (share * angle)) * enter;
    points.push_back(center + axes * (turned + Vec3d::axis(2) * (share * (leave.z - enter.z))));
  }
  return points;
}

}  // namespace supple::viewer
