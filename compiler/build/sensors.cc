#include "compiler/build/sensors.h"

#include <bit>

#include "compiler/build/histories.h"
#include "compiler/schema/limits.h"
#include "compiler/spec/blocks.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

void checkObjects(const Model& m, const Sensor& sensor, int object, int reference) {
  const auto between = [&](mjtSensor first, mjtSensor last) {
    return sensor.type >= first && sensor.type <= last;
  };
  const bool tactile = sensor.type == mjSENS_TACTILE;
  if (object < 0 && (sensor.type < mjSENS_CONTACT || tactile))
    fail("it does not say what it senses");
  if (reference < 0 && (tactile || sensor.type == mjSENS_CAMPROJECTION ||
                        between(mjSENS_INSIDESITE, mjSENS_GEOMFROMTO))) {
    fail("it needs a second object");
  }
  if (between(mjSENS_JOINTPOS, mjSENS_JOINTVEL) || sensor.type == mjSENS_JOINTACTFRC) {
    if (dofCount(m.jnt_type[object]) > 1) fail("its joint must be a hinge or a slide");
  } else if (between(mjSENS_BALLQUAT, mjSENS_BALLANGVEL)) {
    if (m.jnt_type[object] != mjJNT_BALL) fail("its joint must be a ball");
  } else if (between(mjSENS_JOINTLIMITPOS, mjSENS_TENDONLIMITFRC)) {
    if (!(sensor.objtype == mjOBJ_JOINT ? m.jnt_limited : m.tendon_limited)[object])
      fail("'{}' has no limit", *sensor.objname);
  }
}

// The geoms that an object stands for. An xbody has those of its subtree.
std::vector<int> geomsNamed(const Model& m, int type, int id) {
  if (type == mjOBJ_GEOM) return {id};
  std::vector<int> geoms;
  if (type != mjOBJ_BODY && type != mjOBJ_XBODY) return geoms;
  for (int b = id; b == id || (type == mjOBJ_XBODY && b < m.nbody && m.body_parentid[b] >= id);
       b++) {
    for (int g : geomsOf(m, b)) geoms.push_back(g);
  }
  return geoms;
}

bool isEnclosure(const Sensor& sensor) {
  return sensor.type == mjSENS_INSIDESITE && sensor.intprm[0] != 0;
}

void checkEnclosed(const Model& m, const Sensor& sensor, int object) {
  if (sensor.objtype == mjOBJ_SITE) return;
  const std::vector<int> geoms = geomsNamed(m, sensor.objtype, object);
  if (geoms.empty()) fail("enclosed needs shapes, and '{}' has no geom", *sensor.objname);
  for (int g : geoms) {
    if (m.geom_type[g] < mjGEOM_SPHERE || m.geom_type[g] > mjGEOM_MESH)
      fail("enclosed needs convex shapes, not a plane, a height field or an sdf");
  }
}

void checkDistanceFromSite(const Model& m, const Sensor& sensor, int object, int reference) {
  if (sensor.objtype != mjOBJ_SITE && sensor.reftype != mjOBJ_SITE) return;
  if (sensor.objtype == sensor.reftype && object == reference) fail("its two sites are the same");
  for (int g : sensor.objtype == mjOBJ_SITE ? geomsNamed(m, sensor.reftype, reference)
                                            : geomsNamed(m, sensor.objtype, object)) {
    if (m.geom_type[g] == mjGEOM_HFIELD || m.geom_type[g] == mjGEOM_SDF)
      fail("a site cannot be measured against a height field or an sdf");
  }
}

void checkShapes(const Model& m, const Sensor& sensor, int object, int reference) {
  if (isEnclosure(sensor)) checkEnclosed(m, sensor, object);
  if (sensor.type >= mjSENS_GEOMDIST && sensor.type <= mjSENS_GEOMFROMTO)
    checkDistanceFromSite(m, sensor, object, reference);
  const int camera = sensor.type == mjSENS_CAMPROJECTION ? reference
                     : sensor.type == mjSENS_RANGEFINDER && sensor.objtype == mjOBJ_CAMERA ? object
                                                                                           : -1;
  if (camera < 0) return;
  if (m.cam_projection[camera] == mjPROJ_FISHEYE) fail("its camera cannot be a fisheye");
  if (std::ranges::min(m.cam_resolution[camera]) < 1)
    fail("its camera needs a positive resolution");
}

// The first stage after which all that a contact sensor reports is known.
mjtStage contactStage(const Build& build, const Sensor& sensor) {
  constexpr int kMaxForce = 2, kNetForce = 3;
  const auto [fields, reduction, slots] = sensor.intprm;
  const bool moves = fields & (1 << mjCONDATA_LINVEL | 1 << mjCONDATA_ANGVEL);
  if (moves && reduction == kNetForce) fail("netforce cannot go with linvel or angvel");
  const bool loads =
      fields & (1 << mjCONDATA_FORCE | 1 << mjCONDATA_TORQUE) || reduction >= kMaxForce;
  if (loads || hasQuirk(build.spec.option, quirk::kLateContactSensors)) return mjSTAGE_ACC;
  return moves ? mjSTAGE_VEL : mjSTAGE_POS;
}

// Of a set of fields, each of which is a vector unless it is among `scalars`.
int64_t widthOf(unsigned fields, unsigned scalars) {
  return std::popcount(fields & scalars) + int64_t{3} * std::popcount(fields & ~scalars);
}

void checkTiming(const Sensor& sensor) {
  const auto [period, phase] = sensor.interval;
  if (period < 0 || phase > 0 || (period > 0 && phase <= -period)) {
    fail("interval needs a positive period, and a phase above -period and at most 0");
  }
  if (period > 0 && sensor.nsample <= 0) fail("an interval needs a positive nsample");
}

void storeSensor(Build& build, const Sensor& sensor) {
  Model& m = build.m;
  const int s = sensor.id;
  if ((sensor.reftype == mjOBJ_UNKNOWN) != sensor.refname->empty())
    fail("reftype and refname go together");
  if (sensor.objtype == mjOBJ_UNKNOWN && !sensor.objname->empty()) fail("objname needs objtype");
  const auto kind = std::ranges::find(sensorKinds(), sensor.type, &SensorKind::type);
  const bool user = sensor.type == mjSENS_USER;
  m.sensor_type[s] = sensor.type;
  m.sensor_needstage[s] = user ? sensor.needstage : kind->stage;
  m.sensor_datatype[s] = user ? sensor.datatype : kind->data;
  if (sensor.type == mjSENS_CONTACT) m.sensor_needstage[s] = contactStage(build, sensor);
  if (isEnclosure(sensor)) m.sensor_datatype[s] = mjDATATYPE_REAL;
  m.sensor_objtype[s] = sensor.objtype;
  m.sensor_reftype[s] = sensor.reftype;
  m.sensor_objid[s] = build.optionalId(sensor.objtype, *sensor.objname);
  m.sensor_refid[s] = build.optionalId(sensor.reftype, *sensor.refname);
  m.sensor_plugin[s] = -1;
  std::ranges::copy(sensor.intprm, m.sensor_intprm[s].begin());
  checkObjects(m, sensor, m.sensor_objid[s], m.sensor_refid[s]);
  checkShapes(m, sensor, m.sensor_objid[s], m.sensor_refid[s]);

  const int object = m.sensor_objid[s];
  const int64_t count =
      sensor.type == mjSENS_PLUGIN ? linkPluginSensor(build, sensor)
      : sensor.type == mjSENS_TACTILE
          ? int64_t{3} * m.mesh_vertnum[object]
          : sensorSize(sensor, object < 0 ? nullptr : &build.find(sensor.objtype, *sensor.objname));
  if (count < 0) fail("its object is of the wrong kind");
  limits.stated.check(static_cast<double>(count));
  const int needed = sensor.datatype == mjDATATYPE_AXIS ? 3 : 4;
  if (user && sensor.datatype >= mjDATATYPE_AXIS && count != needed)
    fail("this datatype needs dim=\"{}\"", needed);
  m.sensor_adr[s] = build.draft.extend(&mjModel::nsensordata, count);
  m.sensor_dim[s] = static_cast<int>(count);
  checkTiming(sensor);
  m.sensor_historyadr[s] =
      reserveHistory(build, sensor, m.sensor_dim[s], sensor.interval[0], m.sensor_history[s]);
}

}  // namespace

int64_t sensorSize(const Sensor& sensor, const Element* object) {
  const auto kind = std::ranges::find(sensorKinds(), sensor.type, &SensorKind::type);
  if (kind == sensorKinds().end() || sensor.type == mjSENS_PLUGIN || sensor.type == mjSENS_TACTILE)
    return -1;
  const mjtObj sensed = object ? object->elemtype : mjOBJ_UNKNOWN;
  if (sensor.type == mjSENS_USER) return sensor.dim;
  if (kind->object == mjOBJ_ACTUATOR && sensed == mjOBJ_ACTUATOR)
    return outputCount(static_cast<const Actuator&>(*object));
  if (sensor.type == mjSENS_CONTACT)
    return sensor.intprm[2] * widthOf(sensor.intprm[0], 1 << mjCONDATA_FOUND | 1 << mjCONDATA_DIST);
  if (sensor.type != mjSENS_RANGEFINDER) return kind->size;
  const int64_t per_ray = widthOf(sensor.intprm[0], 1 << mjRAYDATA_DIST | 1 << mjRAYDATA_DEPTH);
  if (sensor.objtype == mjOBJ_SITE) return per_ray;
  if (sensed != mjOBJ_CAMERA) return -1;
  const int* pixels = static_cast<const Camera&>(*object).resolution;
  limits.stated.check(1.0 * pixels[0] * pixels[1]);
  return per_ray * pixels[0] * pixels[1];
}

void storeSensors(Build& build) {
  build.storePlain<Sensor>(&mjModel::nsensor);
  build.each<Sensor>([&](Sensor& sensor) { storeSensor(build, sensor); });
}

}  // namespace supple
