// One flex of a model. Its points are what forces act on: its vertices or, if it is interpolated,
// its nodes. Vertices, points and elements count from the flex's first; edges from the model's.
#pragma once

#include <span>

#include "engine/data/extensions.h"
#include "engine/data/quirks.h"
#include "engine/data/sleep.h"
#include "engine/math/spatial/lattice.h"
#include "engine/math/spatial/simplex.h"

namespace supple {

// Values of mjModel.flex_edgeequality.
constexpr int kEdgeEquality = 1, kVertexEquality = 2, kStrainEquality = 3;

inline bool isFlexEquality(int type) { return type >= mjEQ_FLEX && type <= mjEQ_FLEXSTRAIN; }

// The entries of an array whose rows only pad its length.
template <class Row>
auto* flat(Row* rows) {
  return reinterpret_cast<typename Row::value_type*>(rows);
}

// Where two faces of a shell meet. mjModel.flex_bending holds their number, then these.
struct Crease {
  double patches[2];
  Vec3d midpoints[2];  // in each patch
  double stiffness;
  Vec3d rest_jump;  // the first's normal less the second's
};

class FlexMesh {
 public:
  FlexMesh(const Model& m, int flex)
      : id(flex),
        dim(m.flex_dim[flex]),
        element_count(m.flex_elemnum[flex]),
        is_interpolated(m.flex_interp[flex] != 0),
        bodies(is_interpolated ? m.flex_nodebodyid + m.flex_nodeadr[flex]
                               : m.flex_vertbodyid + m.flex_vertadr[flex],
               (is_interpolated ? m.flex_nodenum : m.flex_vertnum)[flex]),
        m_(m),
        corners_(m.flex_elem + m.flex_elemdataadr[flex]) {}

  int pointCount() const { return static_cast<int>(bodies.size()); }
  Counter<1> points() const { return upTo(pointCount()); }
  Counter<1> elements() const { return upTo(element_count); }
  Counter<1> edges() const { return run(m_.flex_edgeadr[id], m_.flex_edgenum[id]); }
  const int* cornersOf(int64_t element) const { return corners_ + element * (dim + 1); }
  const Vec3d* vertices(const WorldData& d) const { return d.flexvert_xpos + m_.flex_vertadr[id]; }

  // Of each point, in its body.
  const Vec3d* offsets() const {
    return is_interpolated ? m_.flex_node + m_.flex_nodeadr[id]
                           : m_.flex_vert + m_.flex_vertadr[id];
  }
  Vec3d position(const WorldData& d, int point) const {
    const int body = bodies[point];
    const Vec3d& offset = offsets()[point];
    return m_.flex_centered[id] || isZero(offset) ? d.xpos[body]
                                                  : d.xpos[body] + d.xmat[body] * offset;
  }

  Lattice lattice() const { return {m_.flex_interp[id], m_.flex_cellnum[id]}; }
  // A square matrix over the coordinates of a patch's nodes: minus its stiffness or, under a strain
  // equality, the number of its modes and then the modes. All zero if the patch is empty.
  const double* patchMatrix(const Lattice& lattice, int64_t patch) const {
    return m_.flex_stiffness + m_.flex_stiffnessadr[id] +
           patch * square(int64_t{3} * lattice.patchSize());
  }

  // Only then are its edges measured at each step.
  bool hasFreeVertices() const { return !is_interpolated && !m_.flex_rigid[id]; }
  bool bends() const { return m_.flex_bendingadr[id] >= 0; }
  bool stretches() const {
    return m_.flex_stiffnessadr[id] >= 0 && m_.flex_edgeequality[id] != kStrainEquality;
  }

  const int id, dim, element_count;
  const bool is_interpolated;
  const std::span<const int> bodies;  // of the points

 private:
  const Model& m_;
  const int* corners_;
};

// Whether some of its points are asleep and none is awake.
inline bool flexAsleep(const Model& m, const WorldData& d, const FlexMesh& mesh) {
  const auto wakefulness = [&](int body) { return d.body_awake[body]; };
  return anyAsleep(m, d) &&
         wakefulness(std::ranges::max(mesh.bodies, {}, wakefulness)) == mjS_ASLEEP;
}

inline bool hasPassiveContact(const Model& m) {
  for (int f : upTo(m.nflex)) {
    if (m.flex_passive[f] && !m.flex_rigid[f]) return true;
  }
  return false;
}

constexpr const char* kImplicitSettings =
    R"(integrator="discrete", or solver="CG" with integrator="implicitfast" or "implicit", )"
    "pyramidal cones and no sleep";

inline bool hasImplicitSettings(const Model& m) {
  return needs(m, kImplicitStiffness) ||
         (m.opt.integrator >= mjINT_IMPLICIT && m.opt.solver == mjSOL_CG &&
          m.opt.cone == mjCONE_PYRAMIDAL && !enabled(m, mjENBL_SLEEP));
}

// An explicit step diverges once this passes 1.
inline double explicitGrowth(const Model& m, int flex) {
  const auto [stiffness, damping] = m.flex_mode0[flex];
  const double h = m.opt.timestep;
  return h * (h * stiffness + 2 * damping) / (m.opt.integrator == mjINT_RK4 ? 8 : 4);
}

inline bool guardsSomeFlex(const Model& m) {
  // The mode is found from below. What that misses is left to flex/ringing.h, which does not act
  // with rigid rows, and looks for no other divergence than Euler's.
  const double stable = m.opt.integrator == mjINT_RK4 || needs(m, kRigidRows) ? 0.9 : 1;
  for (int f : upTo(m.nflex)) {
    if (explicitGrowth(m, f) > stable) return !hasQuirk(m.opt, quirk::kExplicitStiffness);
  }
  return false;
}

// Whether the solver works in the metric M + (h^2 + h damping) K.
inline bool integratesElasticity(const Model& m) {
  if (m.nflex == 0 || !(hasImplicitSettings(m) || guardsSomeFlex(m))) return false;
  for (int f : upTo(m.nflex)) {
    const FlexMesh mesh(m, f);
    if (mesh.stretches() || (mesh.bends() && !mesh.is_interpolated)) return true;
  }
  return hasPassiveContact(m);
}

// Whether a flex is too stiff for the model's own settings, as step/stiff_steps.h has it.
inline bool needsStiffSteps(const Model& m) {
  return guardsSomeFlex(m) && !(hasImplicitSettings(m) && integratesElasticity(m));
}

}  // namespace supple
