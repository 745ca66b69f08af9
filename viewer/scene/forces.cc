// Decorations for contacts, applied forces and the mouse's pull.
#include <fmt/format.h>

#include "generated/api.h"
#include "viewer/scene/builder.h"

namespace supple::viewer {
namespace {

mjvGeom& addForce(Builder& b, const Vec3d& pos, const Vec3d& force, const float* color,
                  int type = mjGEOM_ARROW) {
  const mjModel& m = b.m;
  return b.connect({}, type, b.length(m.vis.scale.forcewidth), pos,
                   pos + force * (m.vis.map.force / m.stat.meanmass), colorAt(color));
}

Subject sideOf(const mjContact& contact, int side) {
  return contact.geom[side] >= 0 ? Subject{mjOBJ_GEOM, contact.geom[side]}
                                 : Subject{mjOBJ_FLEX, contact.flex[side]};
}

void addContactPoint(Builder& b, const mjContact& contact, const Mat3d& frame) {
  const mjModel& m = b.m;
  const bool acts = contact.exclude == 0, has_rows = contact.efc_address >= 0;
  Color color = colorAt(acts ? m.vis.rgba.contactpoint : m.vis.rgba.contactgap);
  if (has_rows && b.shows(mjVIS_ISLAND) && b.d.nisland > 0 &&
      b.d.efc_island[contact.efc_address] >= 0)
    color = distinctColor(b.d.island_dofadr[b.d.efc_island[contact.efc_address]]);
  const Vec3d size{b.length(m.vis.scale.contactwidth), b.length(m.vis.scale.contactheight), 0};
  mjvGeom& disk = b.add({}, mjGEOM_CYLINDER, size, vectorAt(contact.pos),
                        Mat3d::fromColumns(frame[1], frame[2], frame[0]), color);
  if (b.options.label == mjLABEL_CONTACTPOINT)
    setLabel(disk, b.nameOf(sideOf(contact, 0)) + " | " + b.nameOf(sideOf(contact, 1)));

  constexpr double kShownTravel = 0.5;  // s
  const Vec3d slide = frame[1] * contact.surfacevel[0] + frame[2] * contact.surfacevel[1];
  if (!acts || contact.dim == 1 || isZero(slide)) return;
  b.connect({}, mjGEOM_ARROW, b.length(m.vis.scale.forcewidth), vectorAt(contact.pos),
            vectorAt(contact.pos) + slide * kShownTravel, color);
}

void addContactForce(Builder& b, int id, const Mat3d& frame) {
  const mjModel& m = b.m;
  const mjContact& contact = b.d.contact[id];
  double wrench[6];
  api::mj_contactForce(&m, &b.d, id, wrench);
  const Vec3d pos = vectorAt(contact.pos);
  if (norm(vectorAt(wrench)) < mjMINVAL) return;

  // The arrow shows the force on the later body. Between two that move, it points both ways.
  const auto bodyOf = [&](int side) {
    return contact.geom[side] >= 0 ? m.geom_bodyid[contact.geom[side]] : int(m.nbody);
  };
  const double sign = bodyOf(0) > bodyOf(1) ? -1 : 1;
  const bool split = b.shows(mjVIS_CONTACTSPLIT) && contact.dim > 1;
  const int type = bodyOf(0) > 0 && bodyOf(1) > 0 && !split ? mjGEOM_ARROW2 : mjGEOM_ARROW;
  const Vec3d push = frame[0] * (sign * wrench[0]),
              friction = (frame[1] * wrench[1] + frame[2] * wrench[2]) * sign;
  mjvGeom& arrow = addForce(b, pos, split ? push : push + friction, m.vis.rgba.contactforce, type);
  if (b.options.label == mjLABEL_CONTACTFORCE)
    setLabel(arrow, fmt::format("{:.3g}", norm(push + friction)));
  if (split) addForce(b, pos, friction, m.vis.rgba.contactfriction);
}

void addIslandLabels(Builder& b) {
  for (int island : upTo(b.d.nisland)) {
    b.addText(vectorAt(b.d.xipos, b.m.dof_bodyid[b.d.island_dofadr[island]]),
              std::to_string(island));
  }
}

// A string to the target point, and a box that turns with the target.
void addPull(Builder& b, const Vec3d& grabbed) {
  const mjModel& m = b.m;
  const mjvPerturb& perturb = b.perturb;
  const int active = perturb.active | perturb.active2;
  const double width = b.length(m.vis.scale.constraint);
  const Color color = colorAt(m.vis.rgba.constraint);
  if (active & mjPERT_TRANSLATE) {
    b.connect({}, mjGEOM_CAPSULE, width / 2, grabbed, vectorAt(perturb.refselpos), color);
    b.addBall({}, 1.5 * width, vectorAt(perturb.refselpos), color);
  }
  if (active & mjPERT_ROTATE) {
    double radius = m.stat.meansize / 2;
    for (int geom : run(m.body_geomadr[perturb.select], m.body_geomnum[perturb.select]))
      radius = max(radius, m.geom_rbound[geom]);
    for (const int type : {mjGEOM_BOX, mjGEOM_LINEBOX}) {
      b.add({}, type, Vec3d{1, 1, 1} * (0.8 * radius), vectorAt(b.d.xipos, perturb.select),
            quatAt(perturb.refquat).matrix(), withOpacity(color, type == mjGEOM_BOX ? 0.2f : 1));
    }
  }
}

}  // namespace

void addContacts(Builder& b) {
  for (int id : upTo(b.d.ncon)) {
    const mjContact& contact = b.d.contact[id];
    const Mat3d frame = matrixAt(contact.frame);
    if (b.shows(mjVIS_CONTACTPOINT)) addContactPoint(b, contact, frame);
    if (b.shows(mjVIS_CONTACTFORCE) && contact.exclude == 0) addContactForce(b, id, frame);
    if (b.options.frame == mjFRAME_CONTACT)
      b.addAxes(vectorAt(contact.pos), frame.transposed(), 0.5);
  }
  if (b.options.label == mjLABEL_ISLAND) addIslandLabels(b);
}

void addSelection(Builder& b) {
  const mjModel& m = b.m;
  if (b.shows(mjVIS_PERTFORCE)) {
    for (int body : run(1, m.nbody - 1)) {
      const Vec3d force = vectorAt(b.d.xfrc_applied, 2 * body);
      if (!isZero(force)) addForce(b, vectorAt(b.d.xipos, body), force, m.vis.rgba.force);
    }
  }
  if (b.perturb.select <= 0 || b.perturb.select >= m.nbody) return;
  const Vec3d local = vectorAt(b.perturb.localpos),
              grabbed = bodyPose(b.d, b.perturb.select) * local;
  if (b.shows(mjVIS_PERTOBJ)) addPull(b, grabbed);
  if (b.shows(mjVIS_SELECT))
    b.addBall({}, b.length(m.vis.scale.selectpoint), grabbed, colorAt(m.vis.rgba.selectpoint));
  if (b.options.label == mjLABEL_SELPNT) {
    b.addText(grabbed, fmt::format("{:.3f} {:.3f} {:.3f} (local {:.3f} {:.3f} {:.3f})", grabbed.x,
                                   grabbed.y, grabbed.z, local.x, local.y, local.z));
  }
}

}  // namespace supple::viewer
