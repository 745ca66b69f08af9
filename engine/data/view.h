// Model and Data<T> are mjModel and mjData with typed rows: d.xpos[b] is a Vec3, d.cvel[b] a
// Motion.
//
// Model and Data<double> are the very same memory as the C structs. Those are declared may_alias:
// like bytes, what is read or written through a pointer or a reference to one may belong to any
// type. So the two forms can be mixed and optimized together, while the kernels, which use only
// the views, keep the speed of strict aliasing. The attribute does not cover a variable that is
// used by its own name, so a copy that is to be used in both forms is declared as the view.
#pragma once

#include <algorithm>
#include <utility>

#include "engine/base/error.h"
#include "engine/base/range.h"
#include "generated/views.h"

namespace supple {

using WorldData = Data<double>;

static_assert(sizeof(Model) == sizeof(mjModel) && sizeof(WorldData) == sizeof(mjData));

template <class View, class Record>
View& viewAs(Record* record, const char* kind) {
  if (!record) fail("the {} is null", kind);
  return *reinterpret_cast<View*>(record);
}

inline Model& view(mjModel* m) { return viewAs<Model>(m, "model"); }
inline const Model& view(const mjModel* m) { return viewAs<const Model>(m, "model"); }
inline WorldData& view(mjData* d) { return viewAs<WorldData>(d, "data"); }
inline const WorldData& view(const mjData* d) { return viewAs<const WorldData>(d, "data"); }

inline mjModel* raw(Model& m) { return reinterpret_cast<mjModel*>(&m); }
inline const mjModel* raw(const Model& m) { return reinterpret_cast<const mjModel*>(&m); }
inline mjData* raw(WorldData& d) { return reinterpret_cast<mjData*>(&d); }
inline const mjData* raw(const WorldData& d) { return reinterpret_cast<const mjData*>(&d); }

constexpr int kWorld = 0;

// Parents precede their children. Neither order visits the world.
inline auto rootToLeaves(const Model& m) { return Counter<1>(1, m.nbody); }
inline auto leavesToRoot(const Model& m) { return Counter<-1>(m.nbody - 1, kWorld); }

inline auto jointsOf(const Model& m, int b) { return run(m.body_jntadr[b], m.body_jntnum[b]); }
inline auto dofsOf(const Model& m, int b) { return run(m.body_dofadr[b], m.body_dofnum[b]); }
inline auto geomsOf(const Model& m, int b) { return run(m.body_geomadr[b], m.body_geomnum[b]); }

constexpr int dofCount(int joint_type) {
  return joint_type == mjJNT_FREE ? 6 : joint_type == mjJNT_BALL ? 3 : 1;
}
constexpr int positionCount(int joint_type) {
  return joint_type == mjJNT_FREE ? 7 : joint_type == mjJNT_BALL ? 4 : 1;
}

// The deepest dof that moves a body, or -1. dof_parentid leads from it to the others.
inline int lastDof(const Model& m, int body) {
  const int moving = m.body_weldid[body];
  return m.body_dofnum[moving] ? m.body_dofadr[moving] + m.body_dofnum[moving] - 1 : -1;
}

inline bool disabled(const Model& m, int flags) { return m.opt.disableflags & flags; }
inline bool enabled(const Model& m, int flags) { return m.opt.enableflags & flags; }

inline Vec3d gravity(const Model& m) {
  return disabled(m, mjDSBL_GRAVITY) ? Vec3d{} : Vec3d::load(m.opt.gravity);
}

}  // namespace supple
