// The stiffest mode of each flex, which decides whether an explicit step h can follow it.
// Semi-implicit Euler is stable while the eigenvalues of M^-1 (h^2 K + 2 h C) stay below 4. The
// largest is found by power iteration on the engine's own forces, and is approached from below.
#include <random>

#include "engine/constants/constants.h"
#include "engine/data/flex_mesh.h"
#include "engine/dynamics/tree/bias_force.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/flex/kinematics.h"
#include "engine/flex/passive.h"
#include "engine/flex/rod.h"
#include "engine/step/integrators/integrate.h"
#include "engine/step/smooth.h"

namespace supple {
namespace {

// Those of the trees that carry its points, if it has forces of its own. A light body that it is
// pinned to can be its stiffest part. An equality takes up the forces of stretching.
std::vector<int> elasticDofs(const Model& m, const FlexMesh& mesh) {
  const int f = mesh.id;
  const bool has_forces =
      mesh.bends() || mesh.stretches() || m.flex_edgestiffness[f] > 0 || m.flex_edgedamping[f] > 0;
  std::vector<int> dofs;
  if (!has_forces || (m.flex_edgeequality[f] && mesh.stretches())) return dofs;
  std::vector<bool> is_listed(m.ntree);
  for (int body : nodeBodies(m, mesh)) {
    const int tree = m.body_treeid[body];
    if (tree < 0 || is_listed[tree]) continue;
    is_listed[tree] = true;
    for (int i : run(m.tree_dofadr[tree], m.tree_dofnum[tree])) dofs.push_back(i);
  }
  return dofs;
}

// All flexes are searched at once, each in its own part of the vector.
class StiffestModes {
 public:
  StiffestModes(const Model& m, WorldData& d) : m_(m), d_(d), mode_(m.nv) {
    std::minstd_rand random;  // results must repeat
    for (int f : upTo(m.nflex)) {
      dofs_.push_back(elasticDofs(m, FlexMesh(m, f)));
      for (int i : dofs_.back()) mode_[i] = static_cast<double>(random() % 2001) - 1000;
    }
  }

  void write(std::array<double, 2>* modes) {
    constexpr int kIterations = 12;
    if (std::ranges::all_of(dofs_, &std::vector<int>::empty)) return;
    const double h = m_.opt.timestep;
    const std::vector<double> at_rest = accelerations(0, 0);
    const auto response = [&](double velocity) {
      std::vector<double> nudged = accelerations(kNudge, velocity * kNudge);
      for (int i : upTo(m_.nv)) nudged[i] = (at_rest[i] - nudged[i]) / kNudge;
      return nudged;
    };
    std::vector<double> next = mode_;
    for (int iteration = 0; iteration < kIterations; iteration++) {
      for (const std::vector<int>& dofs : dofs_) {
        const double size = max(length(next, dofs), mjMINVAL);
        for (int i : dofs) mode_[i] = next[i] / size;
      }
      next = response(2 / h);
    }
    const std::vector<double> elastic = response(0);
    for (int f : upTo(m_.nflex)) {
      const double stiffness = length(elastic, dofs_[f]);
      modes[f] = {stiffness, 0.5 * h * max(length(next, dofs_[f]) - stiffness, 0)};
    }
  }

 private:
  static constexpr double kNudge = 1e-7;

  // The root of x' M x, by which the iteration never overshoots.
  double length(const std::vector<double>& x, const std::vector<int>& dofs) const {
    double squares = 0;
    for (int i : dofs) {
      for (int k : run(m_.M_rowadr[i], m_.M_rownnz[i]))
        squares += (m_.M_colind[k] == i ? 1 : 2) * x[i] * d_.M[k] * x[m_.M_colind[k]];
    }
    return sqrt(max(squares, 0));
  }

  std::vector<double> accelerations(double displacement, double velocity) {
    std::copy_n(m_.qpos0, m_.nq, d_.qpos);
    integratePositions(m_, d_.qpos, mode_.data(), displacement);
    for (int i : upTo(m_.nv)) d_.qvel[i] = velocity * mode_[i];
    placeEverything(m_, d_);
    bodyVelocities(m_, d_);
    flexEdgeVelocities(m_, d_);
    std::fill_n(d_.qfrc_passive, m_.nv, 0.0);
    addFlexForces(m_, d_);
    std::vector<double> result(d_.qfrc_passive, d_.qfrc_passive + m_.nv);
    solveInertia(m_, d_, result.data());
    return result;
  }

  const Model& m_;
  WorldData& d_;
  std::vector<std::vector<int>> dofs_;  // of each flex
  std::vector<double> mode_;
};

}  // namespace

void setFlexModes(Model& m, WorldData& d) {
  std::fill_n(m.flex_mode0, m.nflex, std::array<double, 2>{});
  if (!(m.opt.timestep > 0) || hasPassiveContact(m)) return;
  std::vector<double> stiffness(m.flex_edgestiffness, m.flex_edgestiffness + m.nflex);
  std::vector<double> damping(m.flex_edgedamping, m.flex_edgedamping + m.nflex);
  // The implicit integrators take the dampers of edges implicitly.
  if (m.opt.integrator >= mjINT_IMPLICIT) std::ranges::fill(damping, 0);
  // An equality of impedance d leaves an edge the share 1 - d of its own acceleration.
  for (int e : upTo(m.neq)) {
    if (m.eq_type[e] != mjEQ_FLEX || !m.eq_active0[e]) continue;
    const double share = 1 - clamp(min(m.eq_solimp[e][0], m.eq_solimp[e][1]), 0, mjMAXIMP);
    stiffness[m.eq_obj1id[e]] *= share;
    damping[m.eq_obj1id[e]] *= share;
  }
  Model explicit_forces = m;
  explicit_forces.flex_edgestiffness = stiffness.data();
  explicit_forces.flex_edgedamping = damping.data();
  const std::vector<double> velocity(d.qvel, d.qvel + m.nv);
  StiffestModes(explicit_forces, d).write(m.flex_mode0);
  std::ranges::copy(velocity, d.qvel);
}

}  // namespace supple
