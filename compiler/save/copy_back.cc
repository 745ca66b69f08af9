// Carries edits of a model back to its spec. What was not edited keeps the form that it was given.
#include "compiler/build/compile.h"
#include "compiler/build/scaling.h"
#include "compiler/elements/flex.h"
#include "compiler/save/save.h"
#include "compiler/spec/blocks.h"
#include "compiler/spec/copy.h"
#include "compiler/spec/inertia.h"
#include "compiler/spec/pose.h"
#include "engine/base/log.h"
#include "engine/data/field.h"
#include "engine/data/names.h"
#include "engine/data/view.h"

namespace supple {
namespace {

class EditCopier {
 public:
  EditCopier(Spec& spec, const mjModel& edited, const mjModel& compiled)
      : spec_(spec), m_(edited), old_(compiled) {}

  void copy() {
    const Scaling scaling(spec_);  // which takes the edits back to the units that the spec has
    // Poses are converted through the frames as they were compiled, so these are found first.
    walkTree(spec_.world(), [&](Element& element) { locate(element); });
    copyInertias();
    forEachKind([&]<class N>() {
      for (N& node : spec_.all<N>()) {
        if (node.id >= 0 && static_cast<Element*>(&node) != &spec_.world()) copyOne(node);
      }
    });
    for (auto k = std::ssize(spec_.all<Key>()); k < m_.nkey; k++) {
      Key& spare = spec_.add<Key>(initialValues<mjsKey>());
      spare.id = static_cast<int>(k);
      copyOne(spare);
    }
    spec_.option = m_.opt;
    spec_.visual = m_.vis;
    for (auto member : {&mjStatistic::meaninertia, &mjStatistic::meanmass, &mjStatistic::meansize,
                        &mjStatistic::extent}) {
      if (m_.stat.*member != old_.stat.*member) spec_.stat.*member = m_.stat.*member;
    }
    if (!std::ranges::equal(m_.stat.center, old_.stat.center))
      std::ranges::copy(m_.stat.center, spec_.stat.center);
  }

 private:
  template <class T>
  bool changed(T* mjModel::*array, int64_t start, int64_t count) const {
    return !std::equal(m_.*array + start, m_.*array + start + count, old_.*array + start);
  }

  // Copies row `id` if it was edited.
  bool fetch(double* mjModel::*array, int64_t id, int64_t width, double* target) const {
    if (!changed(array, id * width, width)) return false;
    std::copy_n(m_.*array + id * width, width, target);
    return true;
  }

  void fetchList(double* mjModel::*array, int64_t start, int64_t count, mjDoubleVec* target) const {
    if (changed(array, start, count)) target->assign(m_.*array + start, m_.*array + start + count);
  }

  void fetchPolynomial(double* mjModel::*linear, double* mjModel::*higher, int64_t id,
                       double* target) const {
    fetch(linear, id, 1, target);
    fetch(higher, id, mjNPOLY, target + 1);
  }

  template <class S>
  void fetchRows(std::type_identity_t<Table<S>> table, S& element, int id) const {
    for (const Attribute<S>& row : table) {
      if (row.fetch) row.fetch(element, m_, old_, id, 1);
    }
  }

  static Pose poseOf(const mjModel& m, double* mjModel::*pos, double* mjModel::*quat, int64_t id) {
    return {Vec3d::load(m.*pos + 3 * id), normalized(Quatd::load(m.*quat + 4 * id))};
  }

  // The compiler may fuse a body into its parent, or move its frame to its center of mass.
  void locate(Element& element) {
    if (!element.parent) return;
    const Pose outer = outer_[&element] = inner_[element.parent] * poseInBody(element.frame);
    if (element.elemtype != mjOBJ_BODY) return;
    const Pose given = outer * poseAsGiven(static_cast<Body&>(element));
    inner_[&element] =
        element.id < 0
            ? given
            : poseOf(old_, &mjModel::body_pos, &mjModel::body_quat, element.id).inverse() * given;
  }

  // The compiled pose is outer * own * inner, where `inner` may be the frame of a mesh.
  template <class N>
  void moveTo(N& node, const Pose& compiled, const Pose& edited) {
    const Pose outer = outer_[&node];
    setPose(node, outer.inverse() * edited * compiled.inverse() * outer * poseAsGiven(node));
  }

  template <class N>
  void fetchPose(N& node, double* mjModel::*pos, double* mjModel::*quat) {
    if (!changed(pos, int64_t{3} * node.id, 3) && !changed(quat, int64_t{4} * node.id, 4)) return;
    moveTo(node, poseOf(old_, pos, quat, node.id), poseOf(m_, pos, quat, node.id));
  }

  template <class N>
  void fetchShape(N& node, double* mjModel::*pos, double* mjModel::*quat, double* mjModel::*size) {
    const int64_t id = node.id;
    const bool resized = changed(size, 3 * id, 3);
    if (!resized && !changed(pos, 3 * id, 3) && !changed(quat, 4 * id, 4)) return;
    if (node.type != mjGEOM_MESH) std::copy_n(m_.*size + 3 * id, 3, node.size);
    setPose(node, poseAsGiven(node));
    node.fromto[0] = NAN;
    fetchPose(node, pos, quat);
    if constexpr (std::is_same_v<N, Geom>) {
      if (!resized || hasMeshShape(node.type) || node.meshname->empty()) return;
      node.meshname->clear();  // it is no longer fitted
      setPose(node, outer_[&node].inverse() * poseOf(m_, pos, quat, id));
    }
  }

  void fetchPoint(const Element& element, double* mjModel::*array, double* target, bool direction) {
    if (!fetch(array, element.id, 3, target)) return;
    const Pose inverse = outer_[&element].inverse();
    (direction ? inverse.quat * Vec3d::load(target) : inverse * Vec3d::load(target)).store(target);
  }

  // An option that derives one body's inertia from the others' has to give way for all of them.
  void copyInertias() {
    const auto edited = [&](const Body& body) {
      const int64_t b = body.id;
      return b > 0 &&
             (changed(&mjModel::body_mass, b, 1) || changed(&mjModel::body_inertia, 3 * b, 3) ||
              changed(&mjModel::body_ipos, 3 * b, 3) || changed(&mjModel::body_iquat, 4 * b, 4));
    };
    if (std::ranges::none_of(spec_.all<Body>(), edited)) return;
    mjsCompiler& options = spec_.compiler;
    const bool all = options.settotalmass > 0 || options.fusestatic ||
                     options.inertiafromgeom == mjINERTIAFROMGEOM_TRUE;
    for (Body& body : spec_.all<Body>()) {
      const int64_t b = body.id;
      if (!body.parent || !(all || edited(body))) continue;
      setPose(body, poseAsGiven(body));
      body.origin = &spec_;
      if (b < 0) {
        setInertia(body, {});
        continue;
      }
      const Pose frame = poseOf(m_, &mjModel::body_ipos, &mjModel::body_iquat, b);
      setInertia(body, {m_.body_mass[b], inner_[&body].inverse() * frame,
                        Vec3d::load(m_.body_inertia + 3 * b)});
    }
    if (!all) return;
    options.settotalmass = -1;
    options.boundmass = options.boundinertia = 0;
    options.inertiafromgeom = mjINERTIAFROMGEOM_AUTO;
  }

  template <class N>
  void copyOne(N& node) {
    if constexpr (!std::is_same_v<N, Plugin>) {
      using S = typename N::Struct;
      fetchRows<S>(attributesOf<S>(), node, node.id);
    }
    copyRest(node);
  }

  void fetchUser(double* mjModel::*array, mjtSize width, int64_t id, mjDoubleVec* target) const {
    fetchList(array, id * width, width, target);
  }

  // The switch is set too, since "auto" would turn a limit on or off with its range.
  bool fetchLimit(mjtBool* mjModel::*switches, double* mjModel::*ranges, int64_t id,
                  mjtLimited& limited, double* range) const {
    if (!changed(switches, id, 1) && !changed(ranges, 2 * id, 2)) return false;
    std::copy_n(m_.*ranges + 2 * id, 2, range);
    const bool applies = (m_.*switches)[id];
    if (limited != mjLIMITED_AUTO || applies != (range[0] < range[1]) || !spec_.compiler.autolimits)
      limited = applies ? mjLIMITED_TRUE : mjLIMITED_FALSE;
    return true;
  }

  // An id that leads to no name gives an empty one, which rejectLostEdits then notices.
  void fetchName(int* mjModel::*ids, int64_t index, mjtObj type, mjString* name) const {
    if (!changed(ids, index, 1)) return;
    const NamedKind& kind = *namedKind(type);
    const int id = (m_.*ids)[index];
    *name = id >= 0 && id < old_.*kind.count ? old_.names + (old_.*kind.addresses)[id] : "";
  }

  void copyRest(Element& /*element*/) {}

  void copyRest(Body& body) {
    const int j = old_.body_jntadr[body.id];
    const int q = j >= 0 && old_.jnt_type[j] == mjJNT_FREE ? old_.jnt_qposadr[j] : -1;
    if (q >= 0 && changed(&mjModel::qpos0, q, 7)) {
      // That is where a free body starts, whatever body_pos says.
      moveTo(body, poseOf(old_, &mjModel::body_pos, &mjModel::body_quat, body.id),
             {Vec3d::load(m_.qpos0 + q), normalized(Quatd::load(m_.qpos0 + q + 3))});
    } else {
      fetchPose(body, &mjModel::body_pos, &mjModel::body_quat);
    }
    fetchUser(&mjModel::body_user, m_.nuser_body, body.id, body.userdata);
  }

  void copyRest(Joint& joint) {
    const int j = joint.id, dof = old_.jnt_dofadr[j], q = old_.jnt_qposadr[j];
    fetchPoint(joint, &mjModel::jnt_pos, joint.pos, false);
    fetchPoint(joint, &mjModel::jnt_axis, joint.axis, true);
    if (fetchLimit(&mjModel::jnt_limited, &mjModel::jnt_range, j, joint.limited, joint.range) &&
        m_.jnt_limited[j] && joint.type != mjJNT_SLIDE) {
      for (double& bound : joint.range) bound /= angleUnit(joint.origin->compiler);
    }
    fetchLimit(&mjModel::jnt_actfrclimited, &mjModel::jnt_actfrcrange, j, joint.actfrclimited,
               joint.actfrcrange);
    if (changed(&mjModel::jnt_stiffness, j, 1) || changed(&mjModel::dof_damping, dof, 1)) {
      joint.stiffness[0] = m_.jnt_stiffness[j];
      joint.damping[0] = m_.dof_damping[dof];
      std::ranges::fill(joint.springdamper, 0);
    }
    fetch(&mjModel::jnt_stiffnesspoly, j, mjNPOLY, joint.stiffness + 1);
    fetch(&mjModel::dof_dampingpoly, dof, mjNPOLY, joint.damping + 1);
    fetch(&mjModel::dof_armature, dof, 1, &joint.armature);
    fetch(&mjModel::dof_frictionloss, dof, 1, &joint.frictionloss);
    fetch(&mjModel::dof_solref, dof, mjNREF, joint.solref_friction);
    fetch(&mjModel::dof_solimp, dof, mjNIMP, joint.solimp_friction);
    fetchUser(&mjModel::jnt_user, m_.nuser_jnt, j, joint.userdata);
    if (fetch(&mjModel::jnt_springyield, j, 1, &joint.springyield) && joint.type != mjJNT_SLIDE)
      joint.springyield /= angleUnit(joint.origin->compiler);
    if (dofCount(joint.type) > 1) return;
    const double unit = joint.type == mjJNT_HINGE ? angleUnit(joint.origin->compiler) : 1;
    if (fetch(&mjModel::qpos0, q, 1, &joint.ref)) joint.ref /= unit;
    if (fetch(&mjModel::qpos_spring, q, 1, &joint.springref)) joint.springref /= unit;
  }

  // The model has it in the frame of the mesh: v = R^-1 (v0 + w x p), with R and p that frame's
  // pose.
  void fetchSurfaceVelocity(Geom& geom) {
    if (geom.meshname->empty() || !changed(&mjModel::geom_surfacevel, int64_t{6} * geom.id, 6))
      return;
    const Pose shift = (outer_[&geom] * poseAsGiven(geom)).inverse() *
                       poseOf(old_, &mjModel::geom_pos, &mjModel::geom_quat, geom.id);
    const double* stored = m_.geom_surfacevel + int64_t{6} * geom.id;
    const Vec3d angular = shift.quat * Vec3d::load(stored + 3);
    (shift.quat * Vec3d::load(stored) - cross(angular, shift.pos)).store(geom.surfacevel);
    angular.store(geom.surfacevel + 3);
  }

  void copyRest(Geom& geom) {
    fetchSurfaceVelocity(geom);
    fetchShape(geom, &mjModel::geom_pos, &mjModel::geom_quat, &mjModel::geom_size);
    fetchName(&mjModel::geom_matid, geom.id, mjOBJ_MATERIAL, geom.material);
    if (geom.type == mjGEOM_HFIELD)
      fetchName(&mjModel::geom_dataid, geom.id, mjOBJ_HFIELD, geom.hfieldname);
    fetchUser(&mjModel::geom_user, m_.nuser_geom, geom.id, geom.userdata);
  }

  void copyRest(Site& site) {
    fetchShape(site, &mjModel::site_pos, &mjModel::site_quat, &mjModel::site_size);
    fetchName(&mjModel::site_matid, site.id, mjOBJ_MATERIAL, site.material);
    fetchUser(&mjModel::site_user, m_.nuser_site, site.id, site.userdata);
  }

  void copyRest(Camera& camera) {
    fetchPose(camera, &mjModel::cam_pos, &mjModel::cam_quat);
    fetchName(&mjModel::cam_targetbodyid, camera.id, mjOBJ_BODY, camera.targetbody);
    if (changed(&mjModel::cam_intrinsic, int64_t{4} * camera.id, 4) && camera.sensor_size[0] > 0) {
      const float* intrinsic = m_.cam_intrinsic + int64_t{4} * camera.id;
      std::copy_n(intrinsic, 2, camera.focal_length);
      std::copy_n(intrinsic + 2, 2, camera.principal_length);
      std::ranges::fill(camera.focal_pixel, 0);
      std::ranges::fill(camera.principal_pixel, 0);
    }
    fetchUser(&mjModel::cam_user, m_.nuser_cam, camera.id, camera.userdata);
  }

  void copyRest(Light& light) {
    fetchPoint(light, &mjModel::light_pos, light.pos, false);
    fetchPoint(light, &mjModel::light_dir, light.dir, true);
    fetchName(&mjModel::light_targetbodyid, light.id, mjOBJ_BODY, light.targetbody);
    fetchName(&mjModel::light_texid, light.id, mjOBJ_TEXTURE, light.texture);
  }

  void copyRest(Material& material) {
    // MJCF has no word for the first role, which is the user's.
    for (int role = mjTEXROLE_RGB; role < mjNTEXROLE; role++) {
      fetchName(&mjModel::mat_texid, int64_t{material.id} * mjNTEXROLE + role, mjOBJ_TEXTURE,
                &(*material.textures)[role]);
    }
  }

  void copyRest(Skin& skin) {
    fetchName(&mjModel::skin_matid, skin.id, mjOBJ_MATERIAL, skin.material);
  }

  void copyRest(Tuple& tuple) {
    fetchList(&mjModel::tuple_objprm, old_.tuple_adr[tuple.id], old_.tuple_size[tuple.id],
              tuple.objprm);
  }

  void copyRest(HeightField& field) {
    const int64_t start = old_.hfield_adr[field.id];
    const int64_t count = int64_t{old_.hfield_nrow[field.id]} * old_.hfield_ncol[field.id];
    if (!changed(&mjModel::hfield_data, start, count)) return;
    field.file->clear();
    field.nrow = old_.hfield_nrow[field.id];
    field.ncol = old_.hfield_ncol[field.id];
    field.userdata->assign(m_.hfield_data + start, m_.hfield_data + start + count);
  }

  void copyRest(Flex& flex) {
    for (auto table : {kFlexContactAttributes, kFlexEdgeAttributes, kFlexElasticityAttributes})
      fetchRows<mjsFlex>(table, flex, flex.id);
    const int first = old_.flex_elemadr[flex.id];
    const int count = old_.flex_elemnum[flex.id];
    if (!changed(&mjModel::flex_matid, first, count)) return;
    mjStringVec& names = *flex.material;
    const std::string shared = names.empty() ? "" : names[0];
    names.resize(count, shared);
    for (int e : upTo(count)) fetchName(&mjModel::flex_matid, first + e, mjOBJ_MATERIAL, &names[e]);
    if (std::ranges::count(names, names[0]) == count) names.resize(names[0].empty() ? 0 : 1);
  }

  void copyRest(Equality& equality) {
    const auto fetchRun = [&](int64_t first, int64_t count) {
      for (int64_t i : run(first, count))
        fetch(&mjModel::eq_data, int64_t{equality.id} * mjNEQDATA + i, 1, equality.data + i);
    };
    // Only these numbers have an attribute. The compiler works out a connect's second anchor.
    const bool on_bodies = equality.objtype != mjOBJ_SITE;
    if (equality.type == mjEQ_CONNECT && on_bodies) fetchRun(0, 3);
    if (equality.type == mjEQ_WELD) fetchRun(10, 1);
    if (equality.type == mjEQ_JOINT || equality.type == mjEQ_TENDON) fetchRun(0, 5);
    if (equality.type == mjEQ_FLEXSTRAIN) fetchRun(0, 3);
    // A relative pose that the compiler worked out becomes a given one, as a whole.
    if (equality.type == mjEQ_WELD && on_bodies &&
        (changed(&mjModel::eq_data, int64_t{equality.id} * mjNEQDATA, 10) ||
         changed(&mjModel::eq_data, int64_t{equality.id} * mjNEQDATA + 11, 1)))
      std::copy_n(m_.eq_data + int64_t{equality.id} * mjNEQDATA, 10, equality.data);
  }

  void copyRest(Tendon& tendon) {
    const int t = tendon.id;
    fetchPolynomial(&mjModel::tendon_stiffness, &mjModel::tendon_stiffnesspoly, t,
                    tendon.stiffness);
    fetchPolynomial(&mjModel::tendon_damping, &mjModel::tendon_dampingpoly, t, tendon.damping);
    if (m_.tendon_lengthspring[int64_t{2} * t] <= m_.tendon_lengthspring[int64_t{2} * t + 1])
      fetch(&mjModel::tendon_lengthspring, t, 2, tendon.springlength);
    fetchLimit(&mjModel::tendon_limited, &mjModel::tendon_range, t, tendon.limited, tendon.range);
    fetchLimit(&mjModel::tendon_actfrclimited, &mjModel::tendon_actfrcrange, t,
               tendon.actfrclimited, tendon.actfrcrange);
    fetchName(&mjModel::tendon_matid, t, mjOBJ_MATERIAL, tendon.material);
    fetchUser(&mjModel::tendon_user, m_.nuser_tendon, t, tendon.userdata);
    for (int64_t w = old_.tendon_adr[t]; PathObject & object : tendon.path) {
      if (object.type == mjWRAP_JOINT || object.type == mjWRAP_PULLEY)
        fetch(&mjModel::wrap_prm, w, 1, &object.number);
      if (object.isSpool() && fetch(&mjModel::wrap_prm, w, 1, &object.wrap.turns))
        object.wrap.turns /= 2 * kPi;
      fetch(&mjModel::wrap_capstan, w, 1, &object.wrap.capstan);
      w++;
    }
  }

  void copyRest(Actuator& actuator) {
    const int a = actuator.id, output = old_.actuator_outadr[a];
    fetchRows<mjsActuator>(variantsOf<mjsActuator>().front().attributes, actuator, a);
    fetchPolynomial(&mjModel::actuator_damping, &mjModel::actuator_dampingpoly, a,
                    actuator.damping);
    fetch(&mjModel::actuator_gear, output, 6, actuator.gear);
    fetch(&mjModel::actuator_lengthrange, output, 2, actuator.lengthrange);
    fetchLimit(&mjModel::actuator_forcelimited, &mjModel::actuator_forcerange, a,
               actuator.forcelimited, actuator.forcerange);
    fetchUser(&mjModel::actuator_user, m_.nuser_actuator, a, actuator.userdata);
    if (fetchLimit(&mjModel::actuator_actlimited, &mjModel::actuator_actrange, a,
                   actuator.actlimited, actuator.actrange))
      actuator.inheritrange = 0;
    if (old_.actuator_ctrlnum[a] > 0) fetchControlRanges(actuator);
  }

  // A <pid> has a range for each of its inputs. Any other actuator has one for all.
  void fetchControlRanges(Actuator& actuator) {
    int64_t control = old_.actuator_ctrladr[actuator.id];
    const int inputs = actuator.gaintype == mjGAIN_PID ? inputSignature(actuator) : mjINPUT_POS;
    if (inputs & mjINPUT_POS) {
      if (fetchLimit(&mjModel::actuator_ctrllimited, &mjModel::actuator_ctrlrange, control,
                     actuator.ctrllimited, actuator.ctrlrange)) {
        actuator.inheritrange = 0;
      }
      control++;
    }
    if (inputs & mjINPUT_VEL) fetch(&mjModel::actuator_ctrlrange, control++, 2, actuator.velrange);
    if (inputs & mjINPUT_FF) fetch(&mjModel::actuator_ctrlrange, control, 2, actuator.ffrange);
  }

  void copyRest(Sensor& sensor) {
    fetchUser(&mjModel::sensor_user, m_.nuser_sensor, sensor.id, sensor.userdata);
  }

  void copyRest(Numeric& numeric) {
    fetchList(&mjModel::numeric_data, old_.numeric_adr[numeric.id], old_.numeric_size[numeric.id],
              numeric.data);
  }

  void copyRest(Key& key) {
    const auto fetchArray = [&](double* mjModel::*rows, int64_t width, mjDoubleVec* target) {
      fetchList(rows, key.id * width, width, target);
    };
    fetchArray(&mjModel::key_qpos, m_.nq, key.qpos);
    fetchArray(&mjModel::key_qvel, m_.nv, key.qvel);
    fetchArray(&mjModel::key_act, m_.na, key.act);
    fetchArray(&mjModel::key_ctrl, m_.nu, key.ctrl);
    fetchArray(&mjModel::key_mpos, 3 * m_.nmocap, key.mpos);
    fetchArray(&mjModel::key_mquat, 4 * m_.nmocap, key.mquat);
    fetchArray(&mjModel::key_plastic, m_.nplastic, key.plastic);
  }

  Spec& spec_;
  const mjModel &m_, &old_;
  // In the compiled body: the frame that an element is given in, and that of a body's contents.
  std::unordered_map<const Element*, Pose> outer_, inner_;
};

ModelPtr compileEdited(Spec& spec) {
  const UnprintedWarnings unprinted;  // loading the saved model will show them
  try {
    return compile(spec, nullptr);
  } catch (const Error& error) {
    fail("MJCF cannot express the edits of the model: {}", error.what());
  }
}

}  // namespace

void copyBack(Spec& spec, const mjModel& edited) {
  const ModelPtr compiled = compile(spec, spec.files.get());
  for (const Field& field : fieldsOf<mjModel>()) {
    if (field.storage == Storage::kBuffer && field.bytes(edited) != field.bytes(*compiled))
      fail("the model was not compiled from this spec: they differ in the size of {}", field.name);
  }
  if (hasEditedArrays(edited, *compiled)) {
    const std::unique_ptr<Spec> trial = copySpec(spec);
    EditCopier(*trial, edited, *compiled).copy();
    rejectLostEdits(edited, *compiled, *compileEdited(*trial));
  }
  EditCopier(spec, edited, *compiled).copy();
}

}  // namespace supple
