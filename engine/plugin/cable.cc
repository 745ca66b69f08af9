// mujoco.elasticity.cable: a Kirchhoff rod, as a chain of bodies along their x axes. Each ball
// joint carries the moment diag(G J, E Iy, E Iz) (turn - turn at rest) / length.
#include "engine/plugin/builtin.h"

namespace supple {
namespace {

// The torsion constant, and the second moments of area about y and z.
Vec3d sectionConstants(int type, const Vec3d& size) {
  if (type == mjGEOM_CAPSULE || type == mjGEOM_CYLINDER) {
    const double second_moment = kPi / 4 * square(square(size.x));
    return {2 * second_moment, second_moment, second_moment};
  }
  if (type != mjGEOM_BOX) return {};
  // Roark's formula for a rectangle in torsion, by half sizes.
  const double wide = max(size.y, size.z), thin = min(size.y, size.z), ratio = thin / wide;
  const double shape = 16.0 / 3 - 3.36 * ratio * (1 - square(square(ratio)) / 12);
  const double area = 4 * size.y * size.z;
  return {shape * wide * thin * square(thin), area * square(size.z) / 3, area * square(size.y) / 3};
}

class Cable {
 public:
  Cable(const Model& m, int instance) {
    const Config config{*raw(m), instance};
    const double shear = config.number("twist").value_or(0),
                 young = config.number("bend").value_or(0);
    const bool straight = std::string_view(config.text("flat")) == "true";
    for (int b : rootToLeaves(m)) {
      if (m.body_plugin[b] != instance || m.body_plugin[m.body_parentid[b]] != instance) continue;
      const int joint = m.body_jntadr[b] + m.body_jntnum[b] - 1, geom = m.body_geomadr[b];
      if (m.body_jntnum[b] == 0 || m.jnt_type[joint] != mjJNT_BALL || geom < 0) {
        fail("body {} needs a geom, and a ball as its last joint", b);
      }
      const double length = norm(m.body_pos[b]);
      if (length < mjMINVAL) fail("body {} is at the same place as its parent", b);
      const Vec3d section = sectionConstants(m.geom_type[geom], m.geom_size[geom]);
      links_.push_back({b, joint, scale(section, Vec3d{shear, young, young}) / length,
                        straight ? Vec3d{} : toRotationVector(m.body_quat[b])});
    }
  }

  // Equal and opposite moments on two bodies load only the joint between them.
  void compute(const Model& m, WorldData& d) const {
    for (const Link& link : links_) {
      const Quatd turn =
          m.body_quat[link.body] * normalized(Quatd::load(d.qpos + m.jnt_qposadr[link.joint]));
      const Vec3d in_parent = scale(link.stiffness, link.rest - toRotationVector(turn));
      double* force = d.qfrc_passive + m.jnt_dofadr[link.joint];
      (Vec3d::load(force) + turn.inverse() * in_parent).store(force);
    }
  }

  void writeStiffness(const Model& m, double* of_dofs) const {
    for (const Link& link : links_) link.stiffness.store(of_dofs + m.jnt_dofadr[link.joint]);
  }

 private:
  struct Link {
    int body, joint;
    Vec3d stiffness, rest;
  };
  std::vector<Link> links_;
};

}  // namespace

void writeCableStiffness(const Model& m, double* of_dofs) {
  std::fill_n(of_dofs, m.nv, 0.0);
  for (int i : upTo(m.nplugin)) {
    const int slot = m.plugin[i];
    if (slot < std::ssize(kBuiltinPlugins) && kBuiltinPlugins[slot] == cablePlugin)
      Cable(m, i).writeStiffness(m, of_dofs);
  }
}

mjpPlugin cablePlugin() {
  static constexpr const char* kKeys[] = {"twist", "bend", "flat", "vmax"};
  return describePlugin<Cable>("mujoco.elasticity.cable", kKeys, mjPLUGIN_PASSIVE);
}

}  // namespace supple
