#include "engine/flex/ipc/path.h"

#include "engine/collision/mocap_motion.h"
#include "engine/data/ipc.h"
#include "engine/dynamics/tree/kinematics.h"
#include "engine/flex/kinematics.h"

namespace supple::ipc {
namespace {

// The data, with arrays of its own for all that kinematics writes.
WorldData withOwnPoses(const Model& m, const WorldData& d, Arena& arena) {
  WorldData copy = d;
  const auto replace = [&]<class... Rows>(int64_t count, Rows*&... arrays) {
    ((arrays = arena.array<Rows>(count + 1)), ...);  // a Quad may be read at the last
  };
  replace(m.nbody, copy.xpos, copy.xquat, copy.xmat, copy.xipos, copy.xiquat, copy.ximat);
  replace(m.njnt, copy.xanchor, copy.xaxis);
  replace(m.ngeom, copy.geom_xpos, copy.geom_xquat, copy.geom_xmat);
  replace(m.nsite, copy.site_xpos, copy.site_xquat, copy.site_xmat);
  copy.threadpool = {};
  return copy;
}

// In the frame of a spinning ball or roller, a straight path would cut into it.
Vec3d withoutSpin(int type, const Mat3d& axes, const Vec3d& turn) {
  if (type == mjGEOM_SPHERE) return {};
  if (type != mjGEOM_CYLINDER && type != mjGEOM_CAPSULE) return turn;
  const Vec3d before = axes.column(2), after = fromRotationVector(turn).matrix() * before;
  const Vec3d across = cross(before, after);
  return normalized(across) * atan2(norm(across), dot(before, after));
}

}  // namespace

StepPath::StepPath(const Model& m, const WorldData& d, double* end_positions, Arena& arena)
    : starts(d.flexvert_xpos),
      ends(arena.filled<Vec3d>(m.nflexvert + 1)),  // a Quad may be read at the last
      geoms(arena.array<GeomPath>(m.ngeom)) {
  const Scratch scratch(arena);
  WorldData end = withOwnPoses(m, d, arena);
  end.qpos = end_positions;
  end.flexvert_xpos = ends;
  kinematics(m, end);
  for (int f : upTo(m.nflex)) {
    if (usesIpc(m, f)) placeVertices(m, end, FlexMesh(m, f));
  }

  for (int g : upTo(m.ngeom)) {
    const int body = m.geom_bodyid[g];
    Vec3d shift{}, turn{};
    if (lastDof(m, body) >= 0) {
      shift = end.geom_xpos[g] - d.geom_xpos[g];
      turn = toRotationVector(end.geom_xquat[g] * d.geom_xquat[g].inverse());
    }
    // Its next pose is not known, so it is taken to go on as it has.
    if (infersMocapMotion(m) && ridesMocap(m, body)) {
      const Motion<double> velocity = mocapMotion(m, d, body, d.geom_xpos[g]).velocity;
      shift += velocity.linear * m.opt.timestep;
      turn += velocity.angular * m.opt.timestep;
    }
    geoms[g] = {d.geom_xpos[g], shift, d.geom_xmat[g], turn,
                withoutSpin(m.geom_type[g], d.geom_xmat[g], turn)};
  }
}

}  // namespace supple::ipc
