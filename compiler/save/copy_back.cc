// Carries edits of a model back to its spec. What was not edited keeps the form that it was given.
#include "compiler/build/compile.h"
#include "compiler/elements/flex.h"
#include "compiler/save/flatten.h"
#include "compiler/save/save.h"
#include "compiler/spec/pose.h"
#include "engine/data/field.h"
#include "engine/data/view.h"

namespace supple {
namespace {

class EditCopier {
 public:
  EditCopier(Spec& spec, const mjModel& edited, const mjModel& compiled)
      : spec_(spec), m_(edited), old_(compiled) {}

  void copy() {
    // Poses are converted through the frames as they were compiled, so these are found first.
    walkTree(spec_.world(), [&](Element& element) { locate(element); });
    copyInertias();
    forEachKind([&]<class N>() {
      for (N& node : spec_.all<N>()) {
        if (node.id >= 0) copyOne(node);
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
  bool changed(T* mjModel::*array, long start, long count) const {
    return !std::equal(m_.*array + start, m_.*array + start + count, old_.*array + start);
  }

  // Copies row `id` if it was edited.
  bool fetch(double* mjModel::*array, long id, long width, double* target) const {
    if (!changed(array, id * width, width)) return false;
    std::copy_n(m_.*array + id * width, width, target);
    return true;
  }

  void fetchList(double* mjModel::*array, long start, long count, mjDoubleVec* target) const {
    if (changed(array, start, count)) target->assign(m_.*array + start, m_.*array + start + count);
  }

  void fetchPolynomial(double* mjModel::*linear, double* mjModel::*higher, long id,
                       double* target) const {
    fetch(linear, id, 1, target);
    fetch(higher, id, mjNPOLY, target + 1);
  }

  template <class S>
  void fetchRows(std::type_identity_t<Table<S>> table, S& element, int id, double unit = 1) const {
    for (const Attribute<S>& row : table) {
      if (row.fetch)
        row.fetch(element, m_, old_, id, row.traits.unit == Unit::kJointPosition ? unit : 1);
    }
  }

  static Pose poseOf(const mjModel& m, double* mjModel::*pos, double* mjModel::*quat, long id) {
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
  void fetchPose(N& node, double* mjModel::*pos, double* mjModel::*quat) {
    if (!changed(pos, 3L * node.id, 3) && !changed(quat, 4L * node.id, 4)) return;
    const Pose outer = outer_[&node];
    const Pose motion = poseOf(m_, pos, quat, node.id) * poseOf(old_, pos, quat, node.id).inverse();
    setPose(node, outer.inverse() * motion * outer * poseAsGiven(node));
  }

  template <class N>
  void fetchShape(N& node, double* mjModel::*pos, double* mjModel::*quat, double* mjModel::*size) {
    const long id = node.id;
    const bool resized = changed(size, 3 * id, 3);
    if (!resized && !changed(pos, 3 * id, 3) && !changed(quat, 4 * id, 4)) return;
    std::copy_n(m_.*size + 3 * id, 3, node.size);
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
      const long b = body.id;
      return b > 0 &&
             (changed(&mjModel::body_mass, b, 1) || changed(&mjModel::body_inertia, 3 * b, 3) ||
              changed(&mjModel::body_ipos, 3 * b, 3) || changed(&mjModel::body_iquat, 4 * b, 4));
    };
    if (std::ranges::none_of(spec_.all<Body>(), edited)) return;
    mjsCompiler& options = spec_.compiler;
    const bool all = options.settotalmass > 0 || options.fusestatic ||
                     options.inertiafromgeom == mjINERTIAFROMGEOM_TRUE;
    for (Body& body : spec_.all<Body>()) {
      const long b = body.id;
      if (!body.parent || !(all || edited(body))) continue;
      setPose(body, poseAsGiven(body));
      body.origin = &spec_;
      if (b < 0) {
        setInertia(body, 0, {}, {});
        continue;
      }
      const Pose frame = poseOf(m_, &mjModel::body_ipos, &mjModel::body_iquat, b);
      setInertia(body, m_.body_mass[b], inner_[&body].inverse() * frame,
                 Vec3d::load(m_.body_inertia + 3 * b));
    }
    if (!all) return;
    options.settotalmass = -1;
    options.boundmass = options.boundinertia = 0;
    options.inertiafromgeom = mjINERTIAFROMGEOM_AUTO;
  }

  template <class N>
  void copyOne(N& node) {
    if constexpr (std::is_same_v<N, Joint>) {
      const bool angular = m_.jnt_limited[node.id] && node.type != mjJNT_SLIDE;
      fetchRows<mjsJoint>(attributesOf<mjsJoint>(), node, node.id,
                          angular ? angleUnit(node.origin->compiler) : 1);
    } else if constexpr (!std::is_same_v<N, Plugin>) {
      using S = typename N::Struct;
      fetchRows<S>(attributesOf<S>(), node, node.id);
    }
    copyRest(node);
  }

  void fetchUser(double* mjModel::*array, mjtSize width, long id, mjDoubleVec* target) const {
    fetchList(array, id * width, width, target);
  }

  void fetchLimit(mjtBool* mjModel::*array, long id, mjtLimited& limited) const {
    if (changed(array, id, 1)) limited = (m_.*array)[id] ? mjLIMITED_TRUE : mjLIMITED_FALSE;
  }

  void copyRest(Element& /*element*/) {}

  void copyRest(Body& body) {
    if (body.parent) fetchPose(body, &mjModel::body_pos, &mjModel::body_quat);
    fetchUser(&mjModel::body_user, m_.nuser_body, body.id, body.userdata);
  }

  void copyRest(Joint& joint) {
    const int j = joint.id, dof = m_.jnt_dofadr[j], q = m_.jnt_qposadr[j];
    fetchPoint(joint, &mjModel::jnt_pos, joint.pos, false);
    fetchPoint(joint, &mjModel::jnt_axis, joint.axis, true);
    fetchLimit(&mjModel::jnt_limited, j, joint.limited);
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
    if (dofCount(joint.type) > 1) return;
    const double unit = joint.type == mjJNT_HINGE ? angleUnit(joint.origin->compiler) : 1;
    if (fetch(&mjModel::qpos0, q, 1, &joint.ref)) joint.ref /= unit;
    if (fetch(&mjModel::qpos_spring, q, 1, &joint.springref)) joint.springref /= unit;
  }

  void copyRest(Geom& geom) {
    fetchShape(geom, &mjModel::geom_pos, &mjModel::geom_quat, &mjModel::geom_size);
    fetchUser(&mjModel::geom_user, m_.nuser_geom, geom.id, geom.userdata);
  }

  void copyRest(Site& site) {
    fetchShape(site, &mjModel::site_pos, &mjModel::site_quat, &mjModel::site_size);
    fetchUser(&mjModel::site_user, m_.nuser_site, site.id, site.userdata);
  }

  void copyRest(Camera& camera) {
    fetchPose(camera, &mjModel::cam_pos, &mjModel::cam_quat);
    fetchUser(&mjModel::cam_user, m_.nuser_cam, camera.id, camera.userdata);
  }

  void copyRest(Light& light) {
    fetchPoint(light, &mjModel::light_pos, light.pos, false);
    fetchPoint(light, &mjModel::light_dir, light.dir, true);
  }

  void copyRest(HeightField& field) {
    const long start = m_.hfield_adr[field.id];
    const long count = long{m_.hfield_nrow[field.id]} * m_.hfield_ncol[field.id];
    if (!changed(&mjModel::hfield_data, start, count)) return;
    field.file->clear();
    field.nrow = m_.hfield_nrow[field.id];
    field.ncol = m_.hfield_ncol[field.id];
    field.userdata->assign(m_.hfield_data + start, m_.hfield_data + start + count);
  }

  void copyRest(Flex& flex) {
    for (auto table : {kFlexContactAttributes, kFlexEdgeAttributes, kFlexElasticityAttributes})
      fetchRows<mjsFlex>(table, flex, flex.id);
  }

  void copyRest(Equality& equality) {
    fetch(&mjModel::eq_data, equality.id, mjNEQDATA, equality.data);
  }

  void copyRest(Tendon& tendon) {
    const int t = tendon.id;
    fetchPolynomial(&mjModel::tendon_stiffness, &mjModel::tendon_stiffnesspoly, t,
                    tendon.stiffness);
    fetchPolynomial(&mjModel::tendon_damping, &mjModel::tendon_dampingpoly, t, tendon.damping);
    fetch(&mjModel::tendon_lengthspring, t, 2, tendon.springlength);
    fetchLimit(&mjModel::tendon_limited, t, tendon.limited);
    fetchUser(&mjModel::tendon_user, m_.nuser_tendon, t, tendon.userdata);
    for (long w = m_.tendon_adr[t]; PathObject & object : tendon.path)
      fetch(&mjModel::wrap_prm, w++, 1, &object.number);
  }

  void copyRest(Actuator& actuator) {
    const int a = actuator.id, output = m_.actuator_outadr[a], control = m_.actuator_ctrladr[a];
    fetchRows<mjsActuator>(variantsOf<mjsActuator>().front().attributes, actuator, a);
    fetchPolynomial(&mjModel::actuator_damping, &mjModel::actuator_dampingpoly, a,
                    actuator.damping);
    fetch(&mjModel::actuator_gear, output, 6, actuator.gear);
    fetch(&mjModel::actuator_lengthrange, output, 2, actuator.lengthrange);
    fetchLimit(&mjModel::actuator_forcelimited, a, actuator.forcelimited);
    fetchUser(&mjModel::actuator_user, m_.nuser_actuator, a, actuator.userdata);
    if (fetch(&mjModel::actuator_actrange, a, 2, actuator.actrange)) actuator.inheritrange = 0;
    if (m_.actuator_ctrlnum[a] == 0) return;
    fetchLimit(&mjModel::actuator_ctrllimited, control, actuator.ctrllimited);
    if (fetch(&mjModel::actuator_ctrlrange, control, 2, actuator.ctrlrange))
      actuator.inheritrange = 0;
  }

  void copyRest(Sensor& sensor) {
    fetchUser(&mjModel::sensor_user, m_.nuser_sensor, sensor.id, sensor.userdata);
  }

  void copyRest(Numeric& numeric) {
    fetchList(&mjModel::numeric_data, m_.numeric_adr[numeric.id], m_.numeric_size[numeric.id],
              numeric.data);
  }

  void copyRest(Key& key) {
    const auto fetchArray = [&](double* mjModel::*rows, long width, mjDoubleVec* target) {
      fetchList(rows, key.id * width, width, target);
    };
    fetchArray(&mjModel::key_qpos, m_.nq, key.qpos);
    fetchArray(&mjModel::key_qvel, m_.nv, key.qvel);
    fetchArray(&mjModel::key_act, m_.na, key.act);
    fetchArray(&mjModel::key_ctrl, m_.nu, key.ctrl);
    fetchArray(&mjModel::key_mpos, 3 * m_.nmocap, key.mpos);
    fetchArray(&mjModel::key_mquat, 4 * m_.nmocap, key.mquat);
  }

  Spec& spec_;
  const mjModel &m_, &old_;
  // In the compiled body: the frame that an element is given in, and that of a body's contents.
  std::unordered_map<const Element*, Pose> outer_, inner_;
};

}  // namespace

void copyBack(Spec& spec, const mjModel& edited) {
  const ModelPtr compiled = compile(spec, spec.files.get());
  for (const Field& field : fieldsOf<mjModel>()) {
    if (field.storage == Storage::kBuffer && field.bytes(edited) != field.bytes(*compiled))
      fail("the model was not compiled from this spec: they differ in the size of {}", field.name);
  }
  EditCopier(spec, edited, *compiled).copy();
}

}  // namespace supple
