// The stiffness (dJ'/dq) force, made positive semi-definite (Tournier et al. 2015). It has two
// parts: a taut line resists the sideways motion of its ends, and a body that is pulled at two
// points resists turning. Joints pass tension on, so a chain of them has the second part too.
//
// Backward Euler damps whatever it treats as stiff, even the steady whirl of a load on a rope. So
// each part keeps only what exceeds the stiffness that an explicit step carries safely.
#include "engine/constraint/kinds/attachment.h"
#include "engine/constraint/kinds/coupling.h"
#include "engine/data/flex_mesh.h"
#include "engine/dynamics/passive/tendon_force.h"
#include "engine/dynamics/tendon/pieces.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/dynamics/tree/whiten.h"
#include "engine/math/linear/symmetric_eigen.h"
#include "engine/step/integrators/stiffness.h"

namespace supple {
namespace {

void addOuter(Mat3d& matrix, const Vec3d& left, const Vec3d& right) {
  for (int i : upTo(3)) matrix[i] += right * left[i];
}

class Tensions {
 public:
  Tensions(const Model& m, const WorldData& d, Scratch& scratch, Stiffness& stiffness)
      : m_(m),
        d_(d),
        scratch_(scratch),
        stiffness_(stiffness),
        whitener_(m, d, scratch),
        loads_(scratch.filled<Force<double>>(m.nbody)),
        levers_(scratch.filled<Mat3d>(m.nbody)),
        columns_(scratch.array<int>(m.nv)),
        values_(scratch.array<double>(m.nv)) {}

  void pull(const BodyPoint& at, const Vec3d& force, const Vec3d& torque = {}) {
    loads_[at.body] += forceAt(m_, d_, at.body, at.point, force, torque);
    addLever(at, force);
  }

  // A line of length l under the tension T has the stiffness T / l across itself.
  void addLine(const BodyPoint& from, const BodyPoint& to, double tension) {
    if (tension == 0 || m_.body_weldid[from.body] == m_.body_weldid[to.body]) return;
    const double length = norm(to.point - from.point);
    if (length < mjMINVAL) return;
    const Vec3d along = (to.point - from.point) / length, across = tangentTo(along);
    pull(from, along * tension);
    pull(to, along * -tension);
    if (tension < 0) return;

    // An explicit step is stable while h^2 K / M is below 4, and many lines may meet at one body.
    constexpr double kExplicitShare = 0.25;
    for (const Vec3d& direction : {across, cross(along, across)}) {
      int first = static_cast<int>(m_.nv);
      forEachDofBetween(m_, from.body, to.body, [&](int dof, int side) {
        const BodyPoint& end = side ? to : from;
        const Vec3d velocity = d_.cdof[dof].at(offsetIn(m_, d_, end.body, end.point));
        columns_[--first] = dof;
        values_[first] = (2 * side - 1) * dot(direction, velocity);
        whitener_.add(dof, values_[first]);
      });
      const double compliance = max(square(m_.opt.timestep) * whitener_.inverseInertia(), mjMINVAL);
      const double excess = tension / length - kExplicitShare / compliance;
      stiffness_.add({columns_ + first, values_ + first, static_cast<int>(m_.nv) - first}, excess,
                     reserveFor(excess));
    }
  }

  // Once all the forces are known.
  void addTurning() {
    passThroughJoints();
    auto* subtrees = scratch_.filled<Mat3d>(m_.nbody);
    for (int b : leavesToRoot(m_)) {
      if (m_.body_dofnum[b] > 0) addExcess(b, subtrees[b]);
      const Mat3d& subtree = subtrees[b];
      if (subtree[0].x + subtree[1].y + subtree[2].z == 0) continue;
      for (int i : dofsOf(m_, b)) {
        const Vec3d torque = subtree * d_.cdof[i].angular;
        for (int j = i; j >= 0; j = m_.dof_parentid[j]) {
          const double entry = dot(d_.cdof[j].angular, torque);
          stiffness_.add(i, j, entry, reserveFor(entry));
        }
      }
      for (int k : upTo(3)) subtrees[m_.body_parentid[b]][k] += subtree[k];
    }
  }

 private:
  // The tension is that of the last step, and would be unstable if it then doubled. Counting c
  // times its h^2 K in the metric allows for a rise of 4 c - 2 times, and damps no slow swing.
  double reserveFor(double stiffness) const {
    constexpr double kTimes = 3;
    return (kTimes - 1) * m_.opt.timestep * stiffness;
  }

  // The point that a body with joints turns about.
  const Vec3d& pivotOf(int body) const {
    const int joint = m_.body_jntadr[body] + m_.body_jntnum[body] - 1;
    return m_.jnt_type[joint] == mjJNT_FREE ? d_.xipos[body] : d_.xanchor[joint];
  }

  void addLever(const BodyPoint& at, const Vec3d& force) {
    const int link = m_.body_weldid[at.body];
    if (m_.body_dofnum[link] > 0) addOuter(levers_[link], force, at.point - pivotOf(link));
  }

  // A joint passes on the forces on its subtree, less those that go into accelerating it.
  void passThroughJoints() {
    double* acceleration = values_;
    for (int i : upTo(m_.nv)) acceleration[i] = -d_.qfrc_bias[i];
    applyToBodies(m_, d_, loads_, acceleration);
    solveInertia(m_, d_, acceleration);

    auto* motions = scratch_.array<Motion<double>>(m_.nbody);
    auto* inertial = scratch_.array<Vec3d>(m_.nbody);
    motions[kWorld] = Motion<double>::translation(-gravity(m_));
    inertial[kWorld] = {};
    for (int b : rootToLeaves(m_)) {
      Motion<double>& motion = motions[b];
      motion = motions[m_.body_parentid[b]];
      for (int i : dofsOf(m_, b)) {
        motion += d_.cdof_dot[i] * d_.qvel[i] + d_.cdof[i] * acceleration[i];
      }
      inertial[b] = pointAcceleration(m_, d_, b, d_.xipos[b], motion) * m_.body_mass[b];
    }
    for (int b : leavesToRoot(m_)) {
      const int parent = m_.body_parentid[b];
      inertial[parent] += inertial[b];
      if (m_.body_dofnum[b] > 0) addLever({parent, pivotOf(b)}, loads_[b].linear - inertial[b]);
    }
  }

  // A force f at the lever r has the stiffness f.r against turning about any axis across r. The
  // exact second derivative also couples in the twist about r, which a thin link cannot resist.
  // Adds the part that exceeds inertia / h^2.
  void addExcess(int body, Mat3d& total) const {
    const Mat3d& levers = levers_[body];
    const Vec3d safe = m_.body_inertia[body] / square(m_.opt.timestep);
    const double pull = levers[0].x + levers[1].y + levers[2].z;
    if (!(pull > -largest(-safe))) return;

    const Mat3d along = levers.transposed() * levers;
    const double size = along[0].x + along[1].y + along[2].z;
    Mat3d excess;
    for (int k : upTo(3)) excess[k] = (Vec3d::axis(k) - along[k] / size) * pull;
    for (int k : upTo(3)) {
      addOuter(excess, d_.ximat[body].column(k), d_.ximat[body].column(k) * -safe[k]);
    }
    const auto [values, axes] = eigensystem(excess);
    for (int k : upTo(3)) {
      const Vec3d axis = axes.matrix().column(k);
      if (values[k] > 0) addOuter(total, axis, axis * values[k]);
    }
  }

  const Model& m_;
  const WorldData& d_;
  Scratch& scratch_;
  Stiffness& stiffness_;
  Whitener whitener_;
  Force<double>* loads_;  // on each body, and later on its subtree
  Mat3d* levers_;         // the sum of force times lever', for each body that has joints
  int* columns_;
  double* values_;
};

// Along the length of each tendon, so that a pull is negative.
double* tendonForces(const Model& m, const WorldData& d, Scratch& scratch) {
  auto* forces = scratch.array<double>(m.ntendon);
  drivenTensions(m, d, forces);
  for (int t : upTo(m.ntendon)) forces[t] = d.ten_warmstart[t] - forces[t];
  for (int e : upTo(m.neq)) {
    if (m.eq_type[e] != mjEQ_TENDON || !d.eq_active[e]) continue;
    const double force = d.eq_warmstart[e][0];
    forces[m.eq_obj1id[e]] += force;
    if (m.eq_obj2id[e] >= 0) forces[m.eq_obj2id[e]] -= force * couplingSlope(m, d, e);
  }
  return forces;
}

void addEdges(const Model& m, const WorldData& d, const FlexMesh& mesh, Tensions& tensions) {
  const double spring = disabled(m, mjDSBL_SPRING) ? 0 : m.flex_edgestiffness[mesh.id];
  const Vec3d* vertices = mesh.vertices(d);
  for (int e : mesh.edges()) {
    const auto [a, b] = m.flex_edge[e];
    const double stretch = d.flexedge_length[e] - m.flexedge_length0[e];
    tensions.addLine({mesh.bodies[a], vertices[a]}, {mesh.bodies[b], vertices[b]},
                     spring * stretch - d.flexedge_warmstart[e]);
  }
}

}  // namespace

void addGeometricStiffness(const Model& m, const WorldData& d, Scratch& scratch,
                           Stiffness& stiffness) {
  Tensions tensions(m, d, scratch, stiffness);
  const double* along_tendons = tendonForces(m, d, scratch);
  for (int t : upTo(m.ntendon)) {
    if (isFixedTendon(m, t)) continue;
    forEachPiece(m, d, t, [&](const TendonPiece& piece) {
      tensions.addLine(piece.from, piece.to, -along_tendons[t] * piece.share);
    });
  }
  for (int f : upTo(m.nflex)) {
    const FlexMesh mesh(m, f);
    if (mesh.hasFreeVertices()) addEdges(m, d, mesh, tensions);
  }
  for (int e : upTo(m.neq)) {
    if (!isAttachment(m.eq_type[e]) || !d.eq_active[e]) continue;
    const Attachment link(m, d, e);
    const Vec3d force = Vec3d::load(d.eq_warmstart[e].data());
    const Vec3d torque = link.weld ? link.torque(Vec3d::load(&d.eq_warmstart[e][3])) : Vec3d{};
    tensions.pull({link.bodies[0], link.points[0]}, force, torque);
    tensions.pull({link.bodies[1], link.points[1]}, -force, -torque);
  }
  for (int b : rootToLeaves(m)) {
    const double* wrench = d.xfrc_applied[b].data();
    if (!isZero(Vec3d::load(wrench))) tensions.pull({b, d.xipos[b]}, Vec3d::load(wrench));
  }
  tensions.addTurning();
}

}  // namespace supple
