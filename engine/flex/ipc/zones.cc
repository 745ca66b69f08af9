#include "engine/flex/ipc/zones.h"

namespace supple::ipc {

Zones::Zones(const Model& m, const WorldData& d, const double* velocity, Arena& arena)
    : m_(m),
      d_(d),
      free_velocity_(arena.copy(velocity, m.nv)),
      sets_(arena.filled<int>(m.ntree + 1, -1)),
      is_joined_(arena.filled<bool>(m.ntree)) {}

// Whether it is one body on three sliders at right angles.
bool Zones::isFreeParticle(int tree) const {
  constexpr double kSquare = 1 - 1e-12;  // the volume that their axes span
  const int first = m_.tree_dofadr[tree];
  if (m_.tree_dofnum[tree] != 3 || m_.dof_bodyid[first] != m_.dof_bodyid[first + 2]) return false;
  const Motion<double>* axes = d_.cdof + first;
  return std::all_of(axes, axes + 3, [](const auto& axis) { return isZero(axis.angular); }) &&
         abs(dot(axes[0].linear, cross(axes[1].linear, axes[2].linear))) > kSquare;
}

// `zone` is a node of the pair's zone, or -1 before its first body. Gives true if anything changed.
bool Zones::joinBody(int body, int& zone) {
  const int tree = m_.body_treeid[body];
  const int node = tree < 0 ? kStill : tree + 1;
  bool changed = false;
  if (tree >= 0 && !std::exchange(is_joined_[tree], true)) {
    changed = true;
    if (!isFreeParticle(tree)) sets_.join(node, kStill);
  }
  if (zone < 0) zone = node;
  changed |= sets_.find(zone) != sets_.find(node);
  sets_.join(zone, node);
  return changed;
}

bool Zones::join(const NearPoint& point) {
  int zone = -1;
  bool changed = point.geom >= 0 && joinBody(m_.geom_bodyid[point.geom], zone);
  if (point.geom >= 0) sets_.join(zone, kStill);
  for (const SkinPoint& side : point.sides) {
    if (side.flex < 0) continue;
    const FlexMesh mesh(m_, side.flex);
    if (mesh.is_interpolated) {
      for (int body : mesh.bodies) changed |= joinBody(body, zone);
    } else {
      for (int i : upTo(side.size)) changed |= joinBody(m_.flex_vertbodyid[side.vertices[i]], zone);
    }
  }
  return changed;
}

void Zones::limit(double* velocity, Arena& arena) {
  const Scratch scratch(arena);
  auto* momenta = arena.filled<Vec3d>(m_.ntree + 1);
  auto* masses = arena.filled<double>(m_.ntree + 1);
  const auto forEachJoinedDof = [&](auto visit) {
    for (int dof : upTo(m_.nv)) {
      if (const int tree = m_.dof_treeid[dof]; is_joined_[tree]) visit(dof, sets_.find(tree + 1));
    }
  };
  forEachJoinedDof([&](int dof, int zone) {
    const double mass = m_.body_subtreemass[m_.dof_bodyid[dof]];
    momenta[zone] += d_.cdof[dof].linear * (mass * free_velocity_[dof]);
    masses[zone] += mass / 3;
  });
  forEachJoinedDof([&](int dof, int zone) {
    velocity[dof] =
        zone == kStill ? 0 : dot(d_.cdof[dof].linear, momenta[zone]) / max(masses[zone], mjMINVAL);
  });
}

}  // namespace supple::ipc
