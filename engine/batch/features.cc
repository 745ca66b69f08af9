#include "engine/batch/features.h"

#include <vector>

#include "engine/actuator/dc_motor.h"
#include "engine/data/extensions.h"
#include "engine/data/history.h"
#include "engine/data/quirks.h"
#include "engine/dynamics/passive/drive.h"
#include "engine/dynamics/tendon/tendon.h"
#include "engine/plugin/builtin.h"
#include "engine/solver/convergence.h"

namespace supple {
namespace {

// The fields that lanes honour, by feature.
constexpr std::string_view kFieldsInLanes =
    // The step
    "opt.timestep opt.gravity opt.integrator opt.disableflags opt.enableflags opt.compat "
    "stat.meaninertia "
    // Bodies
    "body_parentid body_rootid body_weldid body_mocapid body_jntnum body_jntadr body_dofnum "
    "body_dofadr body_treeid body_geomnum body_geomadr body_simple body_sameframe body_pos "
    "body_quat body_ipos body_iquat body_mass body_subtreemass body_inertia body_invweight0 "
    "body_gravcomp tree_bodyadr tree_bodynum tree_dofadr tree_dofnum site_type site_bodyid "
    "site_sameframe site_size site_pos site_quat "
    // Joints, with their springs, limits and friction
    "qpos0 qpos_spring jnt_type jnt_qposadr jnt_dofadr jnt_bodyid jnt_actuatorid jnt_limited "
    "jnt_actfrclimited jnt_actgravcomp jnt_solref jnt_solimp jnt_pos jnt_axis jnt_stiffness "
    "jnt_stiffnesspoly jnt_range jnt_actfrcrange jnt_margin dof_bodyid dof_jntid dof_parentid "
    "dof_treeid dof_Madr dof_simplenum dof_solref dof_solimp dof_frictionloss dof_armature "
    "dof_damping dof_dampingpoly dof_invweight0 dof_M0 dof_cable0 jnt_plasticadr jnt_springyield "
    // The patterns of matrices
    "B_rownnz B_rowadr B_colind M_rownnz M_rowadr M_colind mapM2M D_rownnz D_rowadr D_diag "
    "D_colind mapM2D mapD2M "
    // Fluids
    "opt.wind opt.density opt.viscosity geom_fluid "
    // Contacts
    "body_margin body_contype body_conaffinity geom_type geom_contype geom_conaffinity geom_condim "
    "geom_bodyid geom_priority geom_sameframe geom_solmix geom_solref geom_solimp geom_size "
    "geom_rbound geom_pos geom_quat geom_friction geom_margin geom_gap pair_dim pair_geom1 "
    "pair_geom2 pair_signature pair_solref pair_solreffriction pair_solimp pair_margin pair_gap "
    "pair_friction exclude_signature opt.o_margin opt.o_solref opt.o_solimp opt.o_friction "
    "opt.ccd_tolerance opt.ccd_iterations opt.sdf_initpoints opt.sdf_iterations "
    "geom_adhesion pair_adhesion geom_surfacevel opt.maxrecovery opt.fricmix opt.solmix "
    "geom_restitution pair_restitution "
    // The solver
    "opt.solver opt.cone opt.impratio opt.jacobian opt.iterations opt.tolerance opt.ls_iterations "
    "opt.ls_tolerance opt.noslip_iterations opt.noslip_tolerance "
    // Equalities
    "eq_type eq_obj1id eq_obj2id eq_objtype eq_solref eq_solimp eq_data "
    // Tendons
    "tendon_type tendon_capadr tendon_slipadr tendon_plasticadr tendon_springyield "
    "tendon_halfplane tendon_tensionref tendon_capnum cap_tendonid wrap_capstan "
    "tendon_adr tendon_num tendon_actuatorid tendon_treenum tendon_treeid ten_J_rownnz "
    "ten_J_rowadr ten_J_colind "
    "tendon_limited tendon_actfrclimited tendon_solref_lim tendon_solimp_lim "
    "tendon_solref_fri tendon_solimp_fri tendon_range tendon_actfrcrange tendon_margin "
    "tendon_stiffness tendon_stiffnesspoly tendon_damping tendon_dampingpoly tendon_frictionloss "
    "tendon_lengthspring tendon_length0 tendon_invweight0 wrap_type wrap_objid wrap_prm "
    "tendon_armature "
    // Actuators
    "actuator_trntype actuator_dyntype actuator_gaintype actuator_biastype actuator_ctrladr "
    "actuator_ctrlnum actuator_ctrlspec actuator_outadr actuator_outnum actuator_actadr "
    "actuator_actnum actuator_trnid actuator_cranklength actuator_dynprm actuator_gainprm "
    "actuator_biasprm actuator_actlimited actuator_actrange actuator_actearly actuator_damping "
    "actuator_dampingpoly actuator_armature actuator_group actuator_forcelimited "
    "actuator_forcerange actuator_ctrllimited actuator_ctrlrange actuator_gear actuator_acc0 "
    "actuator_lengthrange opt.disableactuator "
    // Sensors. BatchPlan::pathOf has their types.
    "sensor_type sensor_datatype sensor_needstage sensor_objtype sensor_objid sensor_reftype "
    "sensor_refid sensor_intprm sensor_dim sensor_adr sensor_cutoff opt.magnetic "
    // Delays
    "actuator_history actuator_historyadr actuator_delay sensor_history sensor_historyadr "
    "sensor_delay sensor_interval "
    // The built-in plugins
    "plugin plugin_stateadr plugin_statenum plugin_attr plugin_attradr body_plugin geom_plugin "
    "actuator_plugin sensor_plugin";

// Those of them that only code for one world reads: PairParameters, the colliders that run a lane
// at a time, and the histories.
constexpr std::string_view kFieldsOfEachLane =
    "geom_solmix geom_solref geom_solimp geom_friction geom_adhesion geom_rbound "
    "body_margin pair_solref pair_solreffriction pair_solimp pair_friction pair_adhesion "
    "opt.o_solref opt.o_solimp opt.o_friction actuator_delay sensor_delay sensor_interval";

// The values that lanes know, of the fields that hold an enum.
struct KnownValues {
  std::string_view field;
  std::initializer_list<int> values;
};
const KnownValues kValuesInLanes[] = {
    {"opt.integrator",
     {mjINT_EULER, mjINT_RK4, mjINT_IMPLICIT, mjINT_IMPLICITFAST, mjINT_DISCRETE}},
    {"opt.solver", {mjSOL_NEWTON, mjSOL_CG, mjSOL_PGS}},
    {"opt.cone", {mjCONE_PYRAMIDAL, mjCONE_ELLIPTIC}},
    {"opt.fricmix", {mjFRICMIX_MAX, mjFRICMIX_GEOMETRIC, mjFRICMIX_MIN}},
    {"opt.solmix", {mjSOLMIX_AVERAGE, mjSOLMIX_SERIES}},
    {"jnt_type", {mjJNT_FREE, mjJNT_BALL, mjJNT_SLIDE, mjJNT_HINGE}},
    {"geom_type",
     {mjGEOM_PLANE, mjGEOM_HFIELD, mjGEOM_SPHERE, mjGEOM_CAPSULE, mjGEOM_ELLIPSOID, mjGEOM_CYLINDER,
      mjGEOM_BOX, mjGEOM_MESH, mjGEOM_SDF}},
    {"eq_type", {mjEQ_CONNECT, mjEQ_WELD, mjEQ_JOINT, mjEQ_TENDON}},
    {"wrap_type",
     {mjWRAP_JOINT, mjWRAP_PULLEY, mjWRAP_SITE, mjWRAP_SPHERE, mjWRAP_CYLINDER, mjWRAP_SPOOL}},
    {"actuator_trntype",
     {mjTRN_JOINT, mjTRN_JOINTINPARENT, mjTRN_SLIDERCRANK, mjTRN_TENDON, mjTRN_SITE, mjTRN_SO3,
      mjTRN_BODY}},
    {"actuator_dyntype",
     {mjDYN_NONE, mjDYN_INTEGRATOR, mjDYN_FILTER, mjDYN_FILTEREXACT, mjDYN_MUSCLE, mjDYN_DCMOTOR,
      mjDYN_PID, mjDYN_USER}},
    {"actuator_gaintype",
     {mjGAIN_FIXED, mjGAIN_AFFINE, mjGAIN_MUSCLE, mjGAIN_DCMOTOR, mjGAIN_SO3, mjGAIN_PID,
      mjGAIN_USER}},
    {"actuator_biastype",
     {mjBIAS_NONE, mjBIAS_AFFINE, mjBIAS_MUSCLE, mjBIAS_DCMOTOR, mjBIAS_SO3, mjBIAS_USER}}};

constexpr int kEnableBitsInLanes = mjENBL_OVERRIDE | mjENBL_ENERGY | mjENBL_FWDINV | mjENBL_HARD |
                                   mjENBL_SPECULATIVE | mjENBL_INVDISCRETE | mjENBL_PRIMALNOSLIP;
constexpr int kDisableBitsInLanes = 2 * mjDSBL_MULTICCD - 1;  // that one, and all before it

// A feature that runs per world needs an entry only to be named well, or if it has fields that are
// not zero while it is unused.
struct PerWorldFeature {
  const char* name;
  bool (*is_used)(const Model& m);
  std::string_view fields = "";  // NOLINT(readability-redundant-string-init)
};

// Past these, most of what one lane does is of no use to the others.
bool isLarge(const Model& m) {
  constexpr int kMostTrees = 16;
  constexpr int kMostDofs = 300;
  constexpr int kMostCollidingGeoms = 1000;
  int colliding = 0;
  for (int g : upTo(m.ngeom)) colliding += mayCollide(m, g);
  return m.ntree > kMostTrees || m.nv > kMostDofs || colliding > kMostCollidingGeoms;
}

// Lanes have Newton's iterates, which are another solver's only at the optimum. PGS finds that
// exactly for pyramids, and only creeps toward it for cones.
bool stopsShortOfNewton(const Model& m) {
  if (m.opt.solver == mjSOL_NEWTON || usesHard(m)) return false;
  return !solvesToConvergence(m) || (m.opt.solver == mjSOL_PGS && m.opt.cone != mjCONE_PYRAMIDAL);
}

// Lanes look up the past once in a step, and only for their own actuators and sensors. A delay that
// does not fit is left to mj_step, which refuses it.
bool hasUnusualDelays(const Model& m) {
  if (m.nhistory == 0) return false;
  const bool external = anyOf(m.nsensor, [&](int s) {
    return m.sensor_historyadr[s] >= 0 && m.sensor_type[s] == mjSENS_USER;
  });
  const auto lacks_history = [&](int a) {
    return m.actuator_delay[a] > 0 && m.actuator_historyadr[a] < 0;
  };
  return m.opt.integrator == mjINT_RK4 || m.nplugin > 0 || external || disabled(m, mjDSBL_SENSOR) ||
         !delaysFit(m) || anyOf(m.nactuator, lacks_history);
}

// It needs the matrix of solver/systems/added_inertia.h.
bool hasLargeTendonInertia(const Model& m) {
  constexpr int kMostDofs = 64;
  return m.nv > kMostDofs && anyOf(m.ntendon, [&](int t) { return tendonArmature(m, t) != 0; });
}

bool sameStates(const ActuatorStates& a, const ActuatorStates& b) {
  return std::tie(a.setpoint, a.integral, a.heat, a.bristle, a.current) ==
         std::tie(b.setpoint, b.integral, b.heat, b.bristle, b.current);
}

// Some real numbers stand for a choice, which the lanes make once for all.
bool makesOtherChoices(const Model& shared, const Model& world) {
  const auto has_other_states = [&](int a) {
    switch (shared.actuator_gaintype[a]) {
      case mjGAIN_PID: return !sameStates(statesOfPid(shared, a), statesOfPid(world, a));
      case mjGAIN_DCMOTOR: return !sameStates(statesOfMotor(shared, a), statesOfMotor(world, a));
      default: return false;
    }
  };
  const auto has_other_side_site = [&](int w) {
    const int type = shared.wrap_type[w];
    return isObstacle(type) && type != mjWRAP_SPOOL && shared.wrap_prm[w] != world.wrap_prm[w];
  };
  const auto has_other_bend = [&](int w) {
    return (shared.wrap_capstan[w] > 0) != (world.wrap_capstan[w] > 0);
  };
  return anyOf(shared.nactuator, has_other_states) ||
         (shared.wrap_prm != world.wrap_prm && anyOf(shared.nwrap, has_other_side_site)) ||
         (shared.ncap > 0 && anyOf(shared.nwrap, has_other_bend));
}

constexpr PerWorldFeature kPerWorld[] = {
    {"flexes", [](const Model& m) { return m.nflex > 0; }},
    // These may read or write any part of an mjData.
    {"plugins that are not built in",
     [](const Model& m) {
       return anyOf(m.nplugin, [&](int i) { return m.plugin[i] >= std::ssize(kBuiltinPlugins); });
     }},
    {"spring bones", [](const Model& m) { return m.nspringbone > 0; }},
    {"delays under these settings", hasUnusualDelays},
    {"sleeping", [](const Model& m) { return enabled(m, mjENBL_SLEEP); },
     "tree_sleep_policy opt.sleep_tolerance"},
    {"capstans under the flag hard", [](const Model& m) { return usesHard(m) && m.ncap > 0; }},
    {"MuJoCo's form of the flag speculative or the discrete integrator",
     [](const Model& m) {
       return (usesSpeculative(m) && hasQuirk(m.opt, quirk::kSoftSpeculativeContacts)) ||
              (usesDiscrete(m) && hasQuirk(m.opt, quirk::kDiscreteResolvedRows));
     }},
    {"PGS or noslip under the flag speculative",
     [](const Model& m) {
       return usesSpeculative(m) && !usesHard(m) &&
              (m.opt.solver == mjSOL_PGS || m.opt.noslip_iterations > 0);
     }},
    {"the flag diagexact", [](const Model& m) { return enabled(m, mjENBL_DIAGEXACT); }},
    {"the Wide solver", usesWide, "opt.wide_substeps opt.wide_iterations"},
    {"the size of the scene", isLarge},
    {"a solver other than Newton that stops early", stopsShortOfNewton},
    {"tendon armature with so many dofs", hasLargeTendonInertia}};

const std::vector<const ModelField*>& undeclaredFields() {
  static const std::vector<const ModelField*> fields = [] {
    std::vector<const ModelField*> found;
    for (const ModelField& field : modelFields()) {
      if (!isDeclared(field)) found.push_back(&field);
    }
    return found;
  }();
  return fields;
}

}  // namespace

bool isListed(std::string_view word, std::string_view words) {
  for (size_t at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
      return true;
  }
  return false;
}

bool isDeclared(const ModelField& field) {
  const auto lists = [&](std::string_view fields) { return isListed(field.name, fields); };
  return isOutsideLanes(field) || lists(kFieldsInLanes) ||
         std::ranges::any_of(kPerWorld, lists, &PerWorldFeature::fields);
}

bool isPacked(const ModelField& field) {
  static const std::vector<bool> packed = [] {
    std::vector<bool> each;
    for (const ModelField& own : modelFields())
      each.push_back(!isOutsideLanes(own) && !isListed(own.name, kFieldsOfEachLane));
    return each;
  }();
  return packed[&field - modelFields().data()];
}

bool isAllZeros(const ModelField& field, const mjModel& m) {
  std::byte any_bits{};
  for (const std::byte part : field.bytesIn(m)) any_bits |= part;
  return any_bits == std::byte{};
}

bool numbersFitLanes(const Model& shared, const Model& world) {
  return !stopsShortOfNewton(world) && !hasUnusualDelays(world) &&
         !makesOtherChoices(shared, world);
}

std::string featureOutsideLanes(const Model& m) {
  for (const PerWorldFeature& feature : kPerWorld) {
    if (feature.is_used(m)) return feature.name;
  }
  for (const ModelField* field : undeclaredFields()) {
    if (!isAllZeros(*field, *raw(m))) return field->name;
  }
  for (const auto& [name, known] : kValuesInLanes) {
    const ModelField& field = *findModelField(name);
    const auto* values = reinterpret_cast<const int*>(field.bytesIn(*raw(m)).data());
    for (int value : std::span(values, field.count(*raw(m)))) {
      if (std::ranges::count(known, value) == 0) return fmt::format("{} {}", name, value);
    }
  }
  if (enabled(m, ~kEnableBitsInLanes)) return "opt.enableflags";
  if (disabled(m, ~kDisableBitsInLanes)) return "opt.disableflags";
  return {};
}

// Colliders and sensors that run per world read these from that world's model.
bool isOutsideLanes(const ModelField& field) {
  const std::string_view name = field.name;
  const size_t first_break = name.find_first_of("_."), last_break = name.rfind('_');
  return isListed(name.substr(0, first_break),
                  "bvh oct cam light mesh skin hfield tex mat numeric text tuple key name names "
                  "paths") ||
         isListed(name.substr(last_break + 1), "rgba matid user") ||
         isListed(
             name,
             "geom_aabb geom_dataid geom_group site_group jnt_group tendon_group tendon_width "
             "body_bvhadr body_bvhnum dof_length actuator_length0 eq_active0 "
             "geom_castshadow geom_plainlink site_dataid sensor_noise stat.meanmass stat.meansize "
             "stat.extent stat.center");
}

}  // namespace supple
