#include "engine/batch/plan.h"

#include <supple/callbacks.h>

#include <set>

#include "engine/collision/primitive/primitives.h"
#include "engine/data/parameters.h"
#include "engine/dynamics/passive/drive.h"
#include "engine/dynamics/passive/fluid.h"
#include "engine/plugin/builtin.h"
#include "generated/api.h"

namespace supple {
namespace {

// Past these, most of what one lane does is of no use to the others.
constexpr int kMostTrees = 16, kMostDofs = 300, kMostCollidingGeoms = 1000;

bool isListed(std::string_view word, std::string_view words) {
  for (size_t at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
      return true;
  }
  return false;
}

template <class Test>
bool anyOf(long count, Test test) {
  for (int i : upTo(count)) {
    if (test(i)) return true;
  }
  return false;
}

bool collides(const Model& m, int geom) { return m.geom_contype[geom] || m.geom_conaffinity[geom]; }

const char* featureOutsideLanes(const Model& m) {
  int colliding = 0;
  for (int g : upTo(m.ngeom)) colliding += collides(m, g);
  const std::pair<bool, const char*> features[] = {
      {m.nflex > 0, "flexes"},
      // These may read or write any part of an mjData.
      {anyOf(m.nplugin, [&](int i) { return m.plugin[i] >= std::ssize(kBuiltinPlugins); }),
       "plugins that are not built in"},
      {m.nspringbone > 0, "spring bones"},
      {m.nhistory > 0, "delays and histories"},
      {enabled(m, mjENBL_SLEEP), "sleeping"},
      {enabled(m, mjENBL_HARD), "the flag hard"},
      {enabled(m, mjENBL_SPECULATIVE), "the flag speculative"},
      {enabled(m, mjENBL_DIAGEXACT), "the flag diagexact"},
      {m.opt.maxrecovery > 0, "maxrecovery"},
      {m.opt.integrator < 0 || m.opt.integrator > mjINT_IMPLICITFAST, "the discrete integrator"},
      {m.opt.solver == mjSOL_WIDE, "the Wide solver"},
      {m.opt.noslip_iterations > 0, "the noslip solver"},
      {m.flg_adhesion ||
           anyOf(m.nactuator, [&](int a) { return m.actuator_trntype[a] == mjTRN_BODY; }),
       "adhesion"},
      {m.flg_surfacevel, "surface velocities"},
      {anyOf(m.ntendon, [&](int t) { return tendonArmature(m, t) != 0; }), "tendon armature"},
      {m.ntree > kMostTrees || m.nv > kMostDofs || colliding > kMostCollidingGeoms,
       "the size of the scene"}};
  for (const auto& [present, name] : features) {
    if (present) return name;
  }
  return nullptr;
}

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
    for (int b : upTo(collides(m, a) ? a : 0)) {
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

}  // namespace

BatchPlan::BatchPlan(const mjModel& model, std::span<const ModelField* const> varied)
    : model(model), row(model) {
  const Model& m = view(&model);
  has_spatial_tendons_ = anyOf(m.nwrap, [&](int w) { return m.wrap_type[w] != mjWRAP_JOINT; });
  if (const char* feature = featureOutsideLanes(m)) {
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
       "qfrc_actuator qfrc_smooth qfrc_constraint qacc act_dot"},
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

SensorPath BatchPlan::pathOf(int sensor) const {
  using enum SensorPath;
  const int type = model.sensor_type[sensor];
  const bool on_camera =
      model.sensor_objtype[sensor] == mjOBJ_CAMERA || model.sensor_reftype[sensor] == mjOBJ_CAMERA;
  if (type == mjSENS_RANGEFINDER || type == mjSENS_CAMPROJECTION ||
      (type >= mjSENS_INSIDESITE && type <= mjSENS_GEOMFROMTO))
    return kAfterKinematics;
  if (on_camera)
    return model.sensor_needstage[sensor] == mjSTAGE_POS ? kAfterKinematics : kAfterForward;
  const bool feels_tendons =
      (type == mjSENS_FORCE || type == mjSENS_TORQUE) && has_spatial_tendons_;
  if (feels_tendons || type == mjSENS_CONTACT || type == mjSENS_TACTILE || type == mjSENS_PLUGIN ||
      (type >= mjSENS_JOINTLIMITPOS && type <= mjSENS_TENDONLIMITFRC))
    return kAfterForward;
  return kInLanes;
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

// Colliders and sensors that run per world read these from that world's model.
bool isOutsideLanes(const ModelField& field) {
  const std::string_view name = field.name;
  const size_t first_break = name.find_first_of("_."), last_break = name.rfind('_');
  return isListed(name.substr(0, first_break),
                  "bvh oct cam light mesh skin hfield tex mat numeric text tuple key name names "
                  "paths") ||
         isListed(name.substr(last_break + 1), "rgba matid user sameframe") ||
         isListed(name,
                  "geom_aabb geom_dataid geom_group site_group jnt_group tendon_group tendon_width "
                  "body_bvhadr body_bvhnum dof_M0 dof_length actuator_length0 eq_active0 "
                  "sensor_noise stat.meanmass stat.meansize stat.extent stat.center");
}

}  // namespace supple
