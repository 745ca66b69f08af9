#include "engine/dynamics/passive/fluid.h"
#include "engine/dynamics/passive/tendon_force.h"
#include "engine/dynamics/tree/bias_force.h"
#include "engine/flex/kinematics.h"
#include "engine/flex/metric.h"
#include "engine/flex/passive.h"
#include "engine/flex/rod.h"
#include "engine/math/scalar/lane_scalars.h"
#include "engine/solver/solver.h"
#include "engine/step/integrators/implicit.h"
#include "engine/step/integrators/servos.h"

namespace supple {
namespace {

template <Scalar T>
void addSprings(const Model& m, const Data<T>& d, Stiffness<T>& stiffness) {
  const auto add = [&](const SparseRow<T>& row, T slope) {
    stiffness.add(row, implicitPart(m, d, row, slope), 0.0);
  };
  forEachJointSpring(
      m, d,
      [&](const PolynomialOf<T>& spring, int dof, T x) {
        add(rowOfDof<T>(dof), spring.springSlope(x));
      },
      [&](const PolynomialOf<T>& spring, int first, const Vec3<T>& x) {
        const T distance = max(norm(x), T(mjMINVAL));
        const T steepest = max(spring.springSlope(distance), spring.spring(distance) / distance);
        for (int dof : run(first, 3)) add(rowOfDof<T>(dof), steepest);
      });
  forEachTendonSpring(m, d, [&](const PolynomialOf<T>& spring, int t, T x) {
    const T slope = select(canGoSlack(m, d, t), T(0.0), spring.springSlope(x));
    add(tendonRow(m, d, t), slope);
  });
  if (m.nplugin == 0) return;
  for (int i : upTo(m.nv)) add(rowOfDof<T>(i), parameters(m, d).dof_cable0[i]);
}

template <Scalar T>
void addDampers(const Model& m, const Data<T>& d, Stiffness<T>& stiffness) {
  for (int i : upTo(m.nv)) {
    const T slope = dofDamping(m, parameters(m, d), i).damperSlope(d.qvel[i]);
    stiffness.add(rowOfDof<T>(i), 0.0, slope);
  }
  for (int t : upTo(m.ntendon)) {
    stiffness.add(tendonRow(m, d, t), 0.0, damperTension(m, d, t).by_speed);
  }
}

template <Scalar T>
void addDrag(const Model& m, Data<T>& d, Stiffness<T>& stiffness) {
  stableFluidDerivative(m, d);
  for (int i : upTo(m.nv)) {
    for (int j = i; j >= 0; j = m.dof_parentid[j]) {
      stiffness.add(i, j, 0.0, -d.qDeriv[entryBelow(m, i, j)]);
    }
  }
}

void addEdges(const Model& m, const WorldData& d, const FlexMesh& mesh,
              Stiffness<double>& stiffness) {
  const double spring = disabled(m, mjDSBL_SPRING) ? 0 : m.flex_edgestiffness[mesh.id];
  const double damper = disabled(m, mjDSBL_DAMPER) ? 0 : m.flex_edgedamping[mesh.id];
  if (!mesh.hasFreeVertices()) return;
  for (int e : mesh.edges()) stiffness.add(edgeRow(m, d, e), spring, damper);
}

// Carries the stiffness between the points of a flex over to the dofs that move them.
void addElasticity(const Model& m, const WorldData& d, const Metric::Part& part, Arena& arena,
                   Stiffness<double>& stiffness) {
  struct Column {
    Quad velocity;
    int dof;
  };
  const FlexMesh mesh(m, part.flex);
  ArenaList<Column> columns(arena, int64_t{3} * part.nodeCount());
  int* starts = arena.filled<int>(part.nodeCount() + 1);
  for (int p : upTo(part.nodeCount())) {
    forEachNodeColumn(m, d, mesh, p, [&](int dof, const Vec3d& rate) {
      columns.push({toQuad(rate), dof});
    });
    starts[p + 1] = static_cast<int>(columns.size());
  }
  const auto columnsOf = [&](int point) {
    return std::span(columns.begin() + starts[point], columns.begin() + starts[point + 1]);
  };

  const double elastic = disabled(m, mjDSBL_SPRING) ? 0 : 1;
  const double viscous = disabled(m, mjDSBL_DAMPER) ? 0 : implicitDamping(m, mesh.id);
  const auto addAll = [&](const Stencil& stencil, const auto* blocks) {
    for (int p : upTo(part.nodeCount())) {
      for (int k = stencil.starts[p]; k < stencil.starts[p + 1]; k++) {
        for (const Column& right : columnsOf(p)) {
          const Quad force = blocks[k] * right.velocity;
          for (const Column& left : columnsOf(stencil.columns[k])) {
            if (left.dof < right.dof) continue;
            const double entry = sum(left.velocity * force);
            stiffness.add(left.dof, right.dof, elastic * entry, viscous * entry);
          }
        }
      }
    }
  };
  if (part.stretch) addAll(part.stencils->stretch, part.stretch);
  if (part.bending) addAll(part.stencils->bending, part.bending);
}

void addFlexes(const Model& m, WorldData& d, Arena& arena, Stiffness<double>& stiffness) {
  if (usesFlexSystem(m)) return;
  for (int f : upTo(m.nflex)) addEdges(m, d, FlexMesh(m, f), stiffness);
  if (!integratesElasticity(m)) return;

  const Metric metric(m, d, arena);
  for (const Metric::Part& part : metric.parts) addElasticity(m, d, part, arena, stiffness);
  if (disabled(m, mjDSBL_SPRING)) return;
  for (const ContactSpring& spring : contactSprings(m, d, arena)) {
    stiffness.add(spring.row, spring.stiffness, 0);
  }
}

}  // namespace

template <Scalar T>
void addPassiveStiffness(const Model& m, Data<T>& d, Arena& arena, Stiffness<T>& stiffness) {
  if (!disabled(m, mjDSBL_SPRING)) addSprings(m, d, stiffness);
  if (!disabled(m, mjDSBL_DAMPER)) addDampers(m, d, stiffness);
  if (hasFluid(m, d)) addDrag(m, d, stiffness);
  addGyroscopicChange(m, d, stiffness.shift);
  if constexpr (kOneWorld<T>) addFlexes(m, d, arena, stiffness);
}
SUPPLE_INSTANTIATE(addPassiveStiffness);

}  // namespace supple
