#include "engine/batch/plan.h"

#include <supple/callbacks.h>

#include <set>

#include "engine/collision/broad/broad_phase.h"
#include "engine/collision/primitive/primitives.h"
#include "engine/data/parameters.h"
#include "engine/dynamics/passive/drive.h"
#include "engine/dynamics/passive/fluid.h"
#include "engine/dynamics/tree/same_frame.h"
#include "engine/plugin/builtin.h"
#include "generated/api.h"

namespace supple {
namespace {

bool isLaneParameter(std::string_view name) {
  Parameters<double> all{};
  bool found = false;
  forEachParameter(all, [&](const char* listed, auto& /*member*/) { found |= name == listed; });
  return found;
}

// Some kernels derive constants from the shared model.
bool isReadAsShared(const Model& m, std::string_view name) {
  const auto anyActuator = [&](auto test) { return anyOf(m.nactuator, test); };
  if (isListed(name, "actuator_gainprm actuator_biasprm actuator_acc0")) {
    return anyActuator([&](int a) {
      const bool muscle =
          m.actuator_gaintype[a] == mjGAIN_MUSCLE || m.actuator_biastype[a] == mjBIAS_MUSCLE;
      return muscle || (name != "actuator_acc0" && m.actuator_gaintype[a] > mjGAIN_AFFINE);
    });
  }
  if (name.ends_with("_sameframe")) return hasHiddenTurn(m);
  if (name == "actuator_gear") {
    return anyActuator([&](int a) {
      const int type = m.actuator_trntype[a];
      const auto [target, reference] = m.actuator_trnid[a];
      return m.actuator_armature[a] != 0 ||
             !Polynomial(m.actuator_damping[a], m.actuator_dampingpoly[a]).isZero() ||
             (drivesJoint(type) && m.jnt_type[target] == mjJNT_BALL) ||
             (type == mjTRN_SITE && reference >= 0);
    });
  }
  return isListed(name, "body_mass body_inertia geom_size") && hasMedium(m);
}

std::string collidersOutsideLanes(const Model& m) {
  constexpr const char* kNames[] = {"plane",    "hfield", "sphere", "capsule", "ellipsoid",
                                    "cylinder", "box",    "mesh",   "sdf"};
  if (disabled(m, mjDSBL_CONSTRAINT | mjDSBL_CONTACT)) return {};
  std::set<std::pair<int, int>> types;
  const auto note = [&](int a, int b) {
    const auto [first, second] = std::minmax(m.geom_type[a], m.geom_type[b]);
    if (second >= mjGEOM_SPHERE && !primitives::covers(first, second)) types.emplace(first, second);
  };
  for (int a : upTo(m.ngeom)) {
    if (!mayCollide(m, a)) continue;
    for (int b : upTo(a)) {
      const bool match = (m.geom_contype[a] & m.geom_conaffinity[b]) ||
                         (m.geom_contype[b] & m.geom_conaffinity[a]);
      if (match && lastDof(m, m.geom_bodyid[a]) != lastDof(m, m.geom_bodyid[b])) note(a, b);
    }
  }
  for (int p : upTo(m.npair)) note(m.pair_geom1[p], m.pair_geom2[p]);

  std::string text;
  for (const auto& [first, second] : types) {
    text += fmt::format("{}{}-{}", text.empty() ? "nearby pairs of " : ", ", kNames[first],
                        kNames[second]);
  }
  return text;
}

// Lanes pass over the contacts that exert no force: those in a gap, and those that nothing moves.
bool lanesListContacts(const Model& m) {
  int colliding = 0;
  for (int g : upTo(m.ngeom)) colliding += mayCollide(m, g);
  const auto is_idle = [&](int p) {
    return m.pair_gap[p] != 0 ||
           lastDof(m, m.geom_bodyid[m.pair_geom1[p]]) == lastDof(m, m.geom_bodyid[m.pair_geom2[p]]);
  };
  return colliding <= kMostListedGeoms && !anyOf(m.npair, is_idle) &&
         !anyOf(m.ngeom, [&](int g) { return m.geom_gap[g] != 0; });
}

}  // namespace

BatchPlan::BatchPlan(const mjModel& model, std::span<const ModelField* const> varied)
    : model(model), row(model) {
  const Model& m = view(&model);
  has_spatial_tendons_ = anyOf(m.nwrap, [&](int w) { return m.wrap_type[w] != mjWRAP_JOINT; });
  if (const std::string feature = featureOutsideLanes(m); !feature.empty()) {
    per_world.fill(feature);
    return;
  }
  for (const ModelField* field : varied) {
    const bool parameter = isLaneParameter(field->name);
    const bool unread = isOutsideLanes(*field) || field->name == "actuator_acc0";
    if (!(parameter || unread) || isReadAsShared(m, field->name)) {
      per_world.fill(fmt::format("{} differs between worlds", field->name));
      return;
    }
    if (parameter) varied_parameters.push_back(field);
  }
  for (int i : upTo(m.nplugin)) plugin_kinds |= pluginOf(model, i).capabilityflags;
  if (plugin_kinds & (mjPLUGIN_PASSIVE | mjPLUGIN_ACTUATOR)) per_world[mjBATCH_FORCES] = "plugins";
  per_world[mjBATCH_COLLISION] = collidersOutsideLanes(m);
  lanes_list_contacts_ = lanesListContacts(m);
  std::string& sensors = per_world[mjBATCH_SENSORS];
  for (int s : upTo(m.nsensor)) {
    if (pathOf(s) == SensorPath::kInLanes) continue;
    const char* name = api::mj_id2name(&model, mjOBJ_SENSOR, s);
    sensors += sensors.empty() ? "the sensors " : ", ";
    sensors += name ? name : std::to_string(s);
  }
}

std::optional<unsigned> BatchPlan::extrasFor(const Field& field) const {
  constexpr std::pair<unsigned, const char*> kFields[] = {
      {0,
       "xpos xquat xmat xipos ximat xanchor xaxis subtree_com cdof cinert ten_J ten_length "
       "actuator_length actuator_moment ten_velocity actuator_velocity cvel cdof_dot qfrc_bias "
       "qfrc_spring qfrc_damper qfrc_gravcomp qfrc_fluid qfrc_passive actuator_force "
       "qfrc_actuator qfrc_smooth qacc act_dot"},
      {kConstraintForce, "qfrc_constraint"},
      {kSensors, "sensordata"},
      {kGeoms, "geom_xpos geom_xmat"},
      {kSites, "site_xpos site_xmat"},
      {kInertia, "crb M"},
      {kEnergy, "energy"},
      {kMomenta, "subtree_linvel subtree_angmom"},
      {kBodyForces, "cacc cfrc_int cfrc_ext"}};
  for (const auto& [extras, names] : kFields) {
    if (isListed(field.name, names) && !(extras == kBodyForces && has_spatial_tendons_))
      return extras;
  }
  return std::nullopt;
}

// A type that is not listed is measured by its own world's mj_forward.
SensorPath BatchPlan::pathOf(int sensor) const {
  using enum SensorPath;
  const int type = model.sensor_type[sensor];
  const auto within = [&](mjtSensor first, mjtSensor last) {
    return type >= first && type <= last;
  };
  const bool on_camera =
      model.sensor_objtype[sensor] == mjOBJ_CAMERA || model.sensor_reftype[sensor] == mjOBJ_CAMERA;
  if (on_camera)
    return model.sensor_needstage[sensor] == mjSTAGE_POS ? kAfterKinematics : kAfterForward;
  if (type == mjSENS_RANGEFINDER || within(mjSENS_INSIDESITE, mjSENS_GEOMFROMTO)) return kFromLanes;
  if (type == mjSENS_CONTACT || type == mjSENS_TACTILE)
    return lanes_list_contacts_ ? kFromLanes : kAfterForward;
  if (within(mjSENS_FORCE, mjSENS_TORQUE) && has_spatial_tendons_) return kAfterForward;

  const bool in_lanes = within(mjSENS_TOUCH, mjSENS_MAGNETOMETER) ||
                        within(mjSENS_JOINTPOS, mjSENS_SUBTREEANGMOM) ||
                        within(mjSENS_E_POTENTIAL, mjSENS_CLOCK) || type == mjSENS_USER;
  return in_lanes ? kInLanes : kAfterForward;
}

const char* activeCallback() {
  return mjcb_passive         ? "mjcb_passive"
         : mjcb_control       ? "mjcb_control"
         : mjcb_contactfilter ? "mjcb_contactfilter"
         : mjcb_sensor        ? "mjcb_sensor"
         : mjcb_act_dyn       ? "mjcb_act_dyn"
         : mjcb_act_gain      ? "mjcb_act_gain"
         : mjcb_act_bias      ? "mjcb_act_bias"
                              : nullptr;
}

}  // namespace supple
