#include "viewer/app/stage.h"
#include "viewer/scene/color.h"
#include "viewer/scene/geometry.h"

namespace supple::viewer {
namespace {

constexpr Color kGhost{0.35f, 0.75f, 1, 0.35f};

// With an integrator the controls are rates, and the target is in the activations.
Quatd commanded(const mjModel& m, const mjData& d, int actuator) {
  if (m.actuator_actnum[actuator] >= 3)
    return fromRotationVector(vectorAt(d.act + m.actuator_actadr[actuator]));
  double inputs[4] = {};
  for (int i : upTo(std::min(m.actuator_ctrlnum[actuator], 4))) {
    const int control = m.actuator_ctrladr[actuator] + i;
    const double* range = m.actuator_ctrlrange + 2 * control;
    const bool clamped =
        m.actuator_ctrllimited[control] && !(m.opt.disableflags & mjDSBL_CLAMPCTRL);
    inputs[i] = clamped ? mju_clip(d.ctrl[control], range[0], range[1]) : d.ctrl[control];
  }
  return m.actuator_ctrlspec[actuator] == mjCHART_QUAT ? normalized(quatAt(inputs))
                                                       : fromRotationVector(vectorAt(inputs));
}

void add(mjvScene& scene, mjvGeom shape, const Color& color) {
  shape.category = mjCAT_DECOR;
  shape.objtype = mjOBJ_UNKNOWN;
  shape.objid = shape.segid = shape.matid = shape.texid = -1;
  shape.label[0] = 0;
  std::ranges::copy(color, shape.rgba);
  if (scene.ngeom < scene.maxgeom) scene.geoms[scene.ngeom++] = shape;
}

void addTarget(const mjModel& m, const mjData& d, int actuator, int model_shapes, mjvScene& scene) {
  const int driven = m.actuator_trnid[2 * actuator];
  const bool at_site = m.actuator_trnid[2 * actuator + 1] >= 0;
  const int body = at_site ? m.site_bodyid[driven] : m.jnt_bodyid[driven];
  const Vec3d pivot = vectorAt(at_site ? d.site_xpos : d.xanchor, driven);
  const Mat3d frame = at_site ? matrixAt(d.site_xmat, driven) : matrixAt(d.xmat, body);
  const Quatd present =
      fromRotationVector(vectorAt(d.actuator_length + m.actuator_outadr[actuator]));
  const Mat3d target = frame * (present.inverse() * commanded(m, d, actuator)).matrix();
  const Mat3d turn = target * frame.transposed();

  // Once the body is there, its ghost would only flicker on its surface.
  const bool arrived = norm(toRotationVector(fromMatrix(turn))) < 0.02;
  double reach = m.stat.meansize;
  for (int i : upTo(model_shapes)) {
    mjvGeom ghost = scene.geoms[i];
    if (ghost.objtype != mjOBJ_GEOM || m.geom_bodyid[ghost.objid] != body) continue;
    reach = max(reach, norm(vectorAt(ghost.pos) - pivot) + ghost.modelrbound);
    const Mat3d axes = turn * matrixAt(ghost.mat);
    (pivot + turn * (vectorAt(ghost.pos) - pivot)).store(ghost.pos);
    for (int row : upTo(3)) axes[row].store(ghost.mat + 3 * row);
    if (!arrived) add(scene, ghost, kGhost);
  }
  for (int axis : upTo(3)) {
    mjvGeom arrow{};
    const Vec3d end = pivot + target.column(axis) * (2.6 * reach);
    mjv_initGeom(&arrow, mjGEOM_ARROW, nullptr, nullptr, nullptr, nullptr);
    mjv_connector(&arrow, mjGEOM_ARROW, 0.03 * reach, &pivot.x, &end.x);
    arrow.emission = 0.3f;
    add(scene, arrow, withOpacity(kAxisColors[axis], 0.6f));
  }
}

}  // namespace

void addTargets(const mjModel& m, const mjData& d, mjvScene& scene) {
  const int model_shapes = scene.ngeom;
  for (int actuator : upTo(m.nactuator)) {
    if (m.actuator_trntype[actuator] == mjTRN_SO3 && m.actuator_gaintype[actuator] == mjGAIN_SO3)
      addTarget(m, d, actuator, model_shapes, scene);
  }
}

}  // namespace supple::viewer
