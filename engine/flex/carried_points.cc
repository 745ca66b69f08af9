#include "engine/flex/carried_points.h"

#include "engine/data/sleep.h"
#include "engine/dynamics/tree/flex_points.h"

namespace supple {
namespace {

// A body at the end of the step, as the product of its joints' displacements.
struct MovedBody {
  MovedBody(const Model& m, const WorldData& d, int body) : body(body) {
    const double h = m.opt.timestep;
    const std::span<const int> chain = chainOf(m, body);
    for (auto dof = chain.begin(); dof != chain.end();) {
      const int joint = m.dof_jntid[*dof];
      Motion<double> own{};
      for (; dof != chain.end() && m.dof_jntid[*dof] == joint; ++dof)
        own += d.cdof[*dof] * d.qvel[*dof];
      const Vec3d& anchor = d.xanchor[joint];
      const Vec3d shift = own.at(offsetIn(m, d, body, anchor));
      const Vec3d moved = anchor + shift * h;
      const Vec3d spin = displacement.quat * own.angular;
      velocity += {spin, displacement.quat * shift - cross(spin, displacement * moved)};
      const Quatd turn = fromRotationVector(own.angular * h);
      displacement = displacement * Pose{moved - turn * anchor, turn};
    }
  }

  int body;
  Pose displacement;          // takes each of its points to its new place
  Motion<double> velocity{};  // about the world's origin
};

}  // namespace

bool carriesPoints(const Model& m, int tree) {
  for (int body : run(m.tree_bodyadr[tree], m.tree_bodynum[tree])) {
    if (isCarriedFreely(m, body)) return true;
  }
  return false;
}

CarriedPoints::CarriedPoints(const Model& m, WorldData& d, Arena& arena)
    : m_(m), d_(d), points_(arena, 16) {
  bool* is_listed = nullptr;
  for (int f : upTo(m.nflex)) {
    for (int body : FlexMesh(m, f).bodies) {
      if (!isCarriedFreely(m, body) || bodyAsleep(d, body)) continue;
      if (!is_listed) is_listed = arena.filled<bool>(m.nbody);
      if (!std::exchange(is_listed[body], true)) points_.push({body, drift(m, d, body)});
    }
  }
}

void CarriedPoints::transport() const {
  const double h = m_.opt.timestep;
  MovedBody carrier(m_, d_, kWorld);
  for (const auto& [body, bias] : points_) {
    if (carrier.body != m_.body_parentid[body]) carrier = {m_, d_, m_.body_parentid[body]};
    const Vec3d& start = d_.xipos[body];
    Vec3d velocity = bias * h;
    forEachPointColumn(m_, d_, body, start,
                       [&](int dof, const Vec3d& column) { velocity += column * d_.qvel[dof]; });
    const Vec3d end = start + velocity * h;
    for (int dof : dofsOf(m_, body)) {
      const Vec3d axis = carrier.displacement.quat * d_.cdof[dof].linear;
      d_.qpos[m_.jnt_qposadr[m_.dof_jntid[dof]]] +=
          dot(axis, end - carrier.displacement * start) - h * d_.qvel[dof];
      d_.qvel[dof] = dot(axis, velocity - carrier.velocity.at(end));
    }
  }
}

}  // namespace supple
