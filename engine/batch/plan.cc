#include "engine/batch/plan.h"

#include <set>

#include "engine/collision/broad/broad_phase.h"
#include "engine/collision/primitive/closed_forms.h"
#include "engine/data/extensions.h"
#include "engine/dynamics/passive/drive.h"
#include "engine/plugin/builtin.h"
#include "engine/solver/convergence.h"
#include "generated/api.h"

namespace supple {
namespace {

// The integers that mj_setConst derives from real numbers.
constexpr std::string_view kDerivedIntegers =
    "body_sameframe geom_sameframe site_sameframe jnt_actuatorid tendon_actuatorid "
    "tree_sleep_policy";

bool bearsOnContacts(const ModelField* field) {
  const std::string_view name = field->name;
  return isListed(name.substr(0, name.find('_')),
                  "geom pair mesh hfield bvh oct opt.o opt.ccd opt.sdf") ||
         isListed(name, "body_ipos body_sameframe");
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

// With more geoms, the order of the contacts is that of the broad phase.
bool lanesListContacts(const Model& m) {
  int colliding = 0;
  for (int g : upTo(m.ngeom)) colliding += mayCollide(m, g);
  return colliding <= kMostListedGeoms;
}

// Sliding cones take from two to a dozen iterations, and RK4 solves four times, which repays the
// sorting. But a world with hulls would lose more, since the vertices of its last step would have
// left the cache.
bool gainsByRegrouping(const Model& m) {
  const auto is_hull = [&](int g) { return m.geom_type[g] == mjGEOM_MESH && mayCollide(m, g); };
  return (m.opt.cone == mjCONE_ELLIPTIC || m.opt.integrator == mjINT_RK4) &&
         !anyOf(m.ngeom, is_hull);
}

}  // namespace

BatchPlan::BatchPlan(const mjModel& shared, std::span<const ModelField* const> varied)
    : model(*raw(adapted_)),
      row(shared),
      varied(varied.begin(), varied.end()),
      adapted_(view(&shared)) {
  const Model& m = adapted_;
  has_spatial_tendons_ = anyOf(m.nwrap, [&](int w) { return m.wrap_type[w] != mjWRAP_JOINT; });
  if (const std::string feature = featureOutsideLanes(m); !feature.empty()) {
    per_world.fill(feature);
    return;
  }
  for (const ModelField* field : varied) {
    const bool is_real = field->field->type == FieldType::kDouble;
    if (!is_real && !isOutsideLanes(*field) && !isListed(field->name, kDerivedIntegers)) {
      per_world.fill(fmt::format("{} differs between worlds", field->name));
      return;
    }
    if (!isDeclared(*field) && field->count(model) > 0) must_be_zero_.push_back(field);
  }
  dropShortCuts();
  if (needs(m, kRigidRows)) makeThorough(adapted_.opt);
  geoms_vary = std::ranges::any_of(varied, bearsOnContacts) ||
               (needs(m, kLookahead) && varies("opt.timestep opt.gravity"));
  for (const ModelField* field : must_be_zero_) {
    std::string& reason = per_world[mjBATCH_CONSTRAINTS];
    reason += (reason.empty() ? "the worlds that use " : ", ") + field->name;
  }
  for (int i : upTo(m.nplugin)) plugin_kinds |= pluginOf(model, i).capabilityflags;
  if (plugin_kinds & (mjPLUGIN_PASSIVE | mjPLUGIN_ACTUATOR)) per_world[mjBATCH_FORCES] = "plugins";
  per_world[mjBATCH_COLLISION] = collidersOutsideLanes(m);
  lanes_list_contacts_ = lanesListContacts(m);
  gains_by_regrouping = gainsByRegrouping(m);
  std::string& sensors = per_world[mjBATCH_SENSORS];
  for (int s : upTo(m.nsensor)) {
    if (pathOf(s) == SensorPath::kInLanes) continue;
    const char* name = api::mj_id2name(&model, mjOBJ_SENSOR, s);
    sensors += sensors.empty() ? "the sensors " : ", ";
    sensors += name ? name : std::to_string(s);
  }
}

// Each of these only lets a step skip what would change nothing.
void BatchPlan::dropShortCuts() {
  Model& m = adapted_;
  m.flg_gravcomp |= varies("body_gravcomp");
  m.flg_adhesion |= varies("geom_adhesion pair_adhesion");
  m.flg_surfacevel |= varies("geom_surfacevel");
  if (varies("body_sameframe geom_sameframe site_sameframe")) {
    no_same_frames_.assign(std::max({m.nbody, m.ngeom, m.nsite}), mjSAMEFRAME_NONE);
    m.body_sameframe = m.geom_sameframe = m.site_sameframe = no_same_frames_.data();
  }
  if (!varies("jnt_actuatorid tendon_actuatorid")) return;
  joint_drivers_.assign(m.njnt, -1);
  tendon_drivers_.assign(m.ntendon, -1);
  m.jnt_actuatorid = joint_drivers_.data();
  m.tendon_actuatorid = tendon_drivers_.data();
  for (int a : upTo(m.nactuator)) addDriver(m, a);
}

bool BatchPlan::varies(std::string_view names) const {
  return std::ranges::any_of(varied,
                             [&](const ModelField* field) { return isListed(field->name, names); });
}

bool BatchPlan::fits(const mjModel& world) const {
  const auto is_unused = [&](const ModelField* field) { return isAllZeros(*field, world); };
  return numbersFitLanes(adapted_, view(&world)) && std::ranges::all_of(must_be_zero_, is_unused);
}

std::optional<unsigned> BatchPlan::extrasFor(const Field& field) const {
  constexpr std::pair<unsigned, const char*> kFields[] = {
      {0,
       "xpos xquat xmat xipos ximat xanchor xaxis subtree_com cdof cinert ten_J ten_length "
       "actuator_length actuator_moment ten_velocity actuator_velocity cvel cdof_dot qfrc_bias "
       "qfrc_adhesion qfrc_spring qfrc_damper qfrc_gravcomp qfrc_fluid qfrc_passive actuator_force "
       "qfrc_actuator qfrc_smooth qacc act_dot"},
      {kConstraintForce, "qfrc_constraint"},
      {kContacts, "ncon contact"},
      {kSensors, "sensordata"},
      {kGeoms, "geom_xpos geom_xmat"},
      {kSites, "site_xpos site_xmat"},
      {kInertia, "crb M"},
      {kEnergy, "energy"},
      {kMomenta, "subtree_linvel subtree_angmom"},
      {kBodyForces, "cacc cfrc_int cfrc_ext"}};
  // Lanes give the moment of such an actuator a pattern of their own.
  const bool adheres =
      anyOf(model.nactuator, [&](int a) { return model.actuator_trntype[a] == mjTRN_BODY; });
  if (adheres && isListed(field.name, "actuator_moment")) return std::nullopt;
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
  if (type == mjSENS_RANGEFINDER &&
      (!on_camera || model.cam_mode[model.sensor_objid[sensor]] == mjCAMLIGHT_FIXED))
    return kInLanes;
  if (on_camera)
    return model.sensor_needstage[sensor] == mjSTAGE_POS ? kAfterKinematics : kAfterForward;
  if (within(mjSENS_INSIDESITE, mjSENS_GEOMFROMTO)) return kFromLanes;
  if (type == mjSENS_CONTACT && model.sensor_objtype[sensor] != mjOBJ_SITE && lanes_list_contacts_)
    return kInLanes;
  if (type == mjSENS_CONTACT || type == mjSENS_TACTILE)
    return lanes_list_contacts_ ? kFromLanes : kAfterForward;
  if (within(mjSENS_FORCE, mjSENS_TORQUE) && has_spatial_tendons_) return kAfterForward;

  const bool in_lanes = within(mjSENS_TOUCH, mjSENS_MAGNETOMETER) ||
                        within(mjSENS_JOINTPOS, mjSENS_SUBTREEANGMOM) ||
                        within(mjSENS_E_POTENTIAL, mjSENS_CLOCK) || type == mjSENS_USER;
  return in_lanes ? kInLanes : kAfterForward;
}

}  // namespace supple
