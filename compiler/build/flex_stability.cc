// Whether the elasticity of each flex can be integrated explicitly at the model's timestep.
//
// Semi-implicit Euler is stable while the eigenvalues of M^-1 (h^2 K + 2 h C) stay below 4. The
// largest is found by power iteration on the engine's own forces, and is approached from below.
#include <random>

#include "compiler/build/flexes.h"
#include "engine/data/flex_mesh.h"
#include "generated/api.h"

namespace supple {
namespace {

class StiffestMode {
 public:
  StiffestMode(const mjModel& m, mjData& d, std::vector<int> dofs)
      : m_(m), d_(d), dofs_(std::move(dofs)), mode_(m.nv) {
    std::minstd_rand random;  // results must repeat
    for (int i : dofs_) mode_[i] = static_cast<double>(random() % 2001) - 1000;
  }

  // h^2 k + 2 h c of the mode, per unit of its mass.
  double growth(double h) {
    constexpr int kIterations = 12;
    const std::vector<double> at_rest = acceleration(0, 0);
    double size = 0;
    for (int iteration = 0; iteration < kIterations; iteration++) {
      const double nudge = kNudge / max(length(), mjMINVAL);
      const std::vector<double> nudged = acceleration(nudge, 2 * nudge / h);
      for (int i : dofs_) mode_[i] = (at_rest[i] - nudged[i]) * h * h / kNudge;
      size = length();
    }
    return size;
  }

 private:
  static constexpr double kNudge = 1e-7;

  double length() const {
    return sqrt(std::inner_product(mode_.begin(), mode_.end(), mode_.begin(), 0.0));
  }

  std::vector<double> acceleration(double displacement, double velocity) {
    std::copy_n(m_.qpos0, m_.nq, d_.qpos);
    api::mj_integratePos(&m_, d_.qpos, mode_.data(), displacement);
    for (int i : upTo(m_.nv)) d_.qvel[i] = velocity * mode_[i];
    api::mj_fwdKinematics(&m_, &d_);
    api::mj_fwdVelocity(&m_, &d_);
    std::vector<double> result(m_.nv);
    for (int i : dofs_) {  // joint damping is integrated implicitly
      const double force = d_.qfrc_spring[i] + d_.qfrc_damper[i] + m_.dof_damping[i] * d_.qvel[i];
      result[i] = force / m_.dof_M0[i];
    }
    return result;
  }

  const mjModel& m_;
  mjData& d_;
  std::vector<int> dofs_;
  std::vector<double> mode_;
};

// The dofs of the bodies that do nothing but carry a point.
std::vector<int> pointDofs(const Model& m, const FlexMesh& mesh) {
  std::vector<int> dofs;
  for (int body : mesh.bodies) {
    for (int i : dofsOf(m, m.body_geomnum[body] ? kWorld : body)) dofs.push_back(i);
  }
  return dofs;
}

}  // namespace

void warnOfLooseFlexes(Build& build) {
  const Model& m = build.m;
  for (const Flex* flex : build.all<Flex>()) {
    const int f = flex->id;
    const FlexMesh mesh(m, f);
    const bool has_forces = m.flex_edgestiffness[f] > 0 || m.flex_edgedamping[f] > 0 ||
                            mesh.bends() || mesh.stretches();
    if (m.flex_rigid[f] || m.flex_edgeequality[f] || has_forces) continue;
    reportWarning(ModelError(flex->source, flex->name,
                             "it is not rigid, and no equality or elasticity holds it together")
                      .what());
  }
}

void checkFlexStability(Build& build, mjModel& model, mjData& data) {
  constexpr int kMostFlexes = 8;  // each costs passes over the whole model
  const Model& m = view(&model);
  if (!m.nflex || integratesElasticity(m)) return;
  if (hasPassiveContact(m)) fail("passive contact needs {}", kImplicitSettings);

  const std::vector<double> edge_damping(m.flex_edgedamping, m.flex_edgedamping + m.nflex);
  std::fill_n(m.flex_edgedamping, m.nflex, 0);
  int checked = 0;
  for (const Flex* flex : build.all<Flex>()) {
    const FlexMesh mesh(m, flex->id);
    // An equality takes up the forces of stretching.
    const bool explicit_force = m.flex_edgeequality[flex->id] ? mesh.bends() && !mesh.stretches()
                                                              : mesh.bends() || mesh.stretches();
    if (!explicit_force || checked++ >= kMostFlexes) continue;
    const double h = m.opt.timestep, limit = m.opt.integrator == mjINT_RK4 ? 8 : 4;
    const double growth = StiffestMode(model, data, pointDofs(m, mesh)).growth(h);
    if (growth <= limit) continue;
    // Growth falls at least in proportion to the timestep.
    reportWarning(
        ModelError(flex->source, flex->name,
                   fmt::format("it is too stiff for a timestep of {}, and will be unstable: "
                               "use {}, or a timestep below {:.1g}",
                               h, kImplicitSettings, 0.6 * h * limit / growth))
            .what());
  }
  std::ranges::copy(edge_damping, m.flex_edgedamping);
}

}  // namespace supple
