// Decorations that show how a model is put together and driven.
#include "viewer/scene/builder.h"

namespace supple::viewer {
namespace {

// A cube for a free joint, a ball for a ball joint, an arrow for a slide and a pin for a hinge.
mjvGeom& addJointMarker(Builder& b, Subject subject, int joint, double length, double width,
                        const Color& color) {
  const Vec3d anchor = vectorAt(b.d.xanchor, joint);
  const int type = b.m.jnt_type[joint];
  if (type == mjJNT_SLIDE || type == mjJNT_HINGE) {
    return b.connect(subject, type == mjJNT_SLIDE ? mjGEOM_ARROW : mjGEOM_ARROW1, width, anchor,
                     anchor + vectorAt(b.d.xaxis, joint) * length, color);
  }
  return b.add(subject, type == mjJNT_FREE ? mjGEOM_BOX : mjGEOM_SPHERE,
               Vec3d{1, 1, 1} * (0.3 * length), anchor, matrixAt(b.d.xmat, b.m.jnt_bodyid[joint]),
               color);
}

void addJoints(Builder& b) {
  const mjModel& m = b.m;
  for (int joint : upTo(m.njnt)) {
    if (!inShownGroup(b.options.jointgroup, m.jnt_group[joint])) continue;
    b.name(addJointMarker(b, {mjOBJ_JOINT, joint}, joint, b.length(m.vis.scale.jointlength),
                          b.length(m.vis.scale.jointwidth), colorAt(m.vis.rgba.joint)),
           mjLABEL_JOINT);
  }
}

// The uniform box or ellipsoid with a body's inertia.
void addInertia(Builder& b, int body) {
  const mjModel& m = b.m;
  const double mass = m.body_mass[body];
  if (mass < mjMINVAL) return;
  const bool round = m.vis.global.ellipsoidinertia;
  const Vec3d moments = vectorAt(m.body_inertia, body);
  Vec3d half;
  for (int i : upTo(3)) {
    const double second_moment = (moments.x + moments.y + moments.z) / 2 - moments[i];
    half[i] = sqrt(max((round ? 5 : 3) * second_moment / mass, mjMINVAL));
  }
  if (b.shows(mjVIS_SCLINERTIA)) {
    constexpr double kWaterDensity = 1000;
    const double volume = (round ? 4 * kPi / 3 : 8) * half.x * half.y * half.z;
    half = half * std::cbrt(mass / (kWaterDensity * volume));
  }
  b.add({mjOBJ_BODY, body}, round ? mjGEOM_ELLIPSOID : mjGEOM_BOX, half, vectorAt(b.d.xipos, body),
        matrixAt(b.d.ximat, body), colorAt(m.vis.rgba.inertia));
}

// From a body's center, through its joints, to its parent's center.
void addSkeleton(Builder& b, int body) {
  const mjModel& m = b.m;
  if (m.body_parentid[body] == 0) return;
  Vec3d from = vectorAt(b.d.xipos, body);
  const auto reach = [&](const Vec3d& to) {
    b.connect({}, mjGEOM_CAPSULE, b.length(m.vis.scale.connect), from, to,
              colorAt(m.vis.rgba.connect));
    from = to;
  };
  for (int i : downFrom(m.body_jntnum[body])) reach(vectorAt(b.d.xanchor, m.body_jntadr[body] + i));
  reach(vectorAt(b.d.xipos, m.body_parentid[body]));
}

// Neutral at rest, and shading toward either end of the range.
Color effortColor(const Builder& b, int actuator) {
  const mjModel& m = b.m;
  const int control = m.actuator_ctrladr[actuator],
            state = m.actuator_actadr[actuator] + m.actuator_actnum[actuator] - 1;
  const bool by_state = b.shows(mjVIS_ACTIVATION) && m.actuator_actnum[actuator] > 0;
  if (!by_state && m.actuator_ctrlnum[actuator] == 0) return colorAt(m.vis.rgba.actuator);
  const double* range =
      by_state ? m.actuator_actrange + 2 * actuator : m.actuator_ctrlrange + 2 * control;
  const double low = range[0] < range[1] ? range[0] : -1, high = range[0] < range[1] ? range[1] : 1;
  const double value = std::clamp(by_state ? b.d.act[state] : b.d.ctrl[control], low, high);
  const double rest = std::clamp(0.0, low, high), end = value < rest ? low : high;
  return mix(colorAt(m.vis.rgba.actuator),
             colorAt(value < rest ? m.vis.rgba.actuatornegative : m.vis.rgba.actuatorpositive),
             end == rest ? 0 : (value - rest) / (end - rest));
}

void addActuator(Builder& b, int actuator) {
  constexpr double kCoat = 1.05;  // over the site or geom that it acts at
  const mjModel& m = b.m;
  const mjData& d = b.d;
  const Subject subject{mjOBJ_ACTUATOR, actuator};
  const Color color = effortColor(b, actuator);
  const int target = m.actuator_trnid[2 * actuator], first_shape = b.scene.ngeom;
  int type = m.actuator_trntype[actuator];
  if (type == mjTRN_SO3) type = m.actuator_trnid[2 * actuator + 1] < 0 ? mjTRN_JOINT : mjTRN_SITE;

  if (type == mjTRN_JOINT || type == mjTRN_JOINTINPARENT) {
    addJointMarker(b, subject, target, b.length(m.vis.scale.actuatorlength),
                   b.length(m.vis.scale.actuatorwidth), color);
  } else if (type == mjTRN_SITE) {
    b.addSite(subject, target, kCoat, color);
  } else if (type == mjTRN_TENDON) {
    forEachPiece(m, d, target, [&](const Vec3d& from, const Vec3d& to, double width, int) {
      b.connect(subject, mjGEOM_CAPSULE, width * m.vis.map.actuatortendon, from, to, color);
    });
  } else if (type == mjTRN_BODY) {
    for (int geom : run(m.body_geomadr[target], m.body_geomnum[target])) {
      if (m.geom_type[geom] < mjGEOM_SPHERE || m.geom_type[geom] > mjGEOM_BOX) continue;
      b.add(subject, m.geom_type[geom], vectorAt(m.geom_size, geom) * kCoat,
            vectorAt(d.geom_xpos, geom), matrixAt(d.geom_xmat, geom), color);
    }
  }
  if (b.scene.ngeom > first_shape) b.name(b.scene.geoms[first_shape], mjLABEL_ACTUATOR);
}

// `box` is a center and half-sizes, in the geom's frame.
void addBox(Builder& b, int geom, const double* box) {
  const Mat3d axes = matrixAt(b.d.geom_xmat, geom);
  b.add({}, mjGEOM_LINEBOX, vectorAt(box, 1), vectorAt(b.d.geom_xpos, geom) + axes * vectorAt(box),
        axes, colorAt(b.m.vis.rgba.bv));
}

// The boxes of one level of a mesh's tree, and the leaves above that level.
void addTreeLevel(Builder& b, int geom, int mesh) {
  const mjModel& m = b.m;
  for (int node : run(m.mesh_bvhadr[mesh], m.mesh_bvhnum[mesh])) {
    const int depth = m.bvh_depth[node], wanted = b.options.bvh_depth;
    if (depth == wanted || (depth < wanted && m.bvh_child[2 * node] < 0))
      addBox(b, geom, m.bvh_aabb + 6 * node);
  }
}

}  // namespace

void addBodyMarkers(Builder& b) {
  const mjModel& m = b.m;
  if (b.shows(mjVIS_JOINT)) addJoints(b);
  for (int body : run(1, m.nbody - 1)) {
    if (!b.wants(b.categoryOf(body))) continue;
    if (b.shows(mjVIS_INERTIA)) addInertia(b, body);
    if (b.shows(mjVIS_AUTOCONNECT)) addSkeleton(b, body);
    if (b.shows(mjVIS_COM) && m.body_rootid[body] == body)
      b.addBall({}, b.length(m.vis.scale.com), vectorAt(b.d.subtree_com, body),
                colorAt(m.vis.rgba.com));
    if (b.options.label == mjLABEL_BODY ||
        (b.options.label == mjLABEL_SELECTION && body == b.perturb.select))
      b.addText(vectorAt(b.d.xipos, body), b.nameOf({mjOBJ_BODY, body}));
  }
}

void addActuators(Builder& b) {
  if (!b.shows(mjVIS_ACTUATOR)) return;
  for (int actuator : upTo(b.m.nactuator)) {
    const int group = b.m.actuator_group[actuator];
    const bool disabled = group >= 0 && group < 31 && (b.m.opt.disableactuator >> group & 1);
    if (!disabled && inShownGroup(b.options.actuatorgroup, group)) addActuator(b, actuator);
  }
}

void addEqualities(Builder& b) {
  const mjModel& m = b.m;
  if (!b.shows(mjVIS_CONSTRAINT)) return;
  for (int equality : upTo(m.neq)) {
    const int type = m.eq_type[equality];
    if (!b.d.eq_active[equality] || (type != mjEQ_CONNECT && type != mjEQ_WELD)) continue;
    for (int side : upTo(2)) {
      const int id = (side ? m.eq_obj2id : m.eq_obj1id)[equality];
      // A weld lists the second body's anchor first.
      const Vec3d anchor =
          vectorAt(m.eq_data + mjNEQDATA * equality, type == mjEQ_WELD ? 1 - side : side);
      const Vec3d pos = m.eq_objtype[equality] == mjOBJ_SITE ? vectorAt(b.d.site_xpos, id)
                                                             : bodyPose(b.d, id) * anchor;
      mjvGeom& ball = b.addBall({mjOBJ_EQUALITY, equality}, b.length(m.vis.scale.constraint), pos,
                                colorAt(side ? m.vis.rgba.constraint : m.vis.rgba.connect));
      if (side == 0) b.name(ball, mjLABEL_CONSTRAINT);
    }
  }
}

void addBoundingBoxes(Builder& b) {
  const mjModel& m = b.m;
  if (!b.shows(mjVIS_BODYBVH) && !b.shows(mjVIS_MESHBVH)) return;
  for (int geom : upTo(m.ngeom)) {
    const int type = m.geom_type[geom], mesh = m.geom_dataid[geom];
    if (type == mjGEOM_PLANE || !inShownGroup(b.options.geomgroup, m.geom_group[geom])) continue;
    // Bodies have no trees: the geoms' own boxes are what collision detection tests.
    if (b.shows(mjVIS_BODYBVH)) addBox(b, geom, m.geom_aabb + 6 * geom);
    if (b.shows(mjVIS_MESHBVH) && type >= mjGEOM_MESH && mesh >= 0) addTreeLevel(b, geom, mesh);
  }
}

void addFrames(Builder& b) {
  const mjModel& m = b.m;
  const mjData& d = b.d;
  const auto addAll = [&](int first, int64_t count, const double* pos, const double* axes,
                          auto shown) {
    for (int i : run(first, count - first)) {
      if (shown(i)) b.addAxes(vectorAt(pos, i), matrixAt(axes, i));
    }
  };
  switch (b.options.frame) {
    case mjFRAME_WORLD: return b.addAxes({}, Mat3d::identity(), 2);
    case mjFRAME_BODY:
      return addAll(1, m.nbody, d.xpos, d.xmat, [&](int i) { return b.wants(b.categoryOf(i)); });
    case mjFRAME_GEOM:
      return addAll(0, m.ngeom, d.geom_xpos, d.geom_xmat,
                    [&](int i) { return inShownGroup(b.options.geomgroup, m.geom_group[i]); });
    case mjFRAME_SITE:
      return addAll(0, m.nsite, d.site_xpos, d.site_xmat,
                    [&](int i) { return inShownGroup(b.options.sitegroup, m.site_group[i]); });
    case mjFRAME_CAMERA: return addAll(0, m.ncam, d.cam_xpos, d.cam_xmat, [](int) { return true; });
    case mjFRAME_LIGHT:
      for (int i : upTo(m.nlight))
        b.addAxes(vectorAt(d.light_xpos, i), zAxisTo(vectorAt(d.light_xdir, i)).matrix());
      return;
    default: return;
  }
}

}  // namespace supple::viewer
