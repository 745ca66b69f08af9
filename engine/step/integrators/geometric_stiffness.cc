// The stiffness (dJ'/dq) force, made positive semi-definite (Tournier et al. 2015). It has two
// parts: a taut line resists the sideways motion of its ends, and a body that is pulled at two
// points resists turning. Joints pass tension on, so a chain of them has the second part too.
//
// Backward Euler damps whatever it treats as stiff, even the steady whirl of a load on a rope. So
// each part keeps only what exceeds the stiffness that an explicit step carries safely.
#include "engine/constraint/kinds/attachment.h"
#include "engine/constraint/kinds/coupling.h"
#include "engine/data/flex_mesh.h"
#include "engine/data/quirks.h"
#include "engine/dynamics/passive/tendon_force.h"
#include "engine/dynamics/tendon/pieces.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/dynamics/tree/whiten.h"
#include "engine/math/linear/symmetric_eigen.h"
#include "engine/math/scalar/lane_scalars.h"
#include "engine/step/integrators/stiffness.h"

namespace supple {
namespace {

template <Scalar T>
T trace(const Mat3<T>& matrix) {
  return matrix[0].x + matrix[1].y + matrix[2].z;
}

template <Scalar T>
void addOuter(Mat3<T>& matrix, const Vec3<T>& left, const Vec3<T>& right) {
  for (int i : upTo(3)) matrix[i] += right * left[i];
}

// See Tensions::addExcess. `safe` is along the `axes`.
Mat3d turningExcess(const Mat3d& levers, const Mat3d& axes, const Vec3d& safe) {
  const Mat3d along = levers.transposed() * levers;
  Mat3d excess;
  for (int k : upTo(3)) excess[k] = (Vec3d::axis(k) - along[k] / trace(along)) * trace(levers);
  for (int k : upTo(3)) addOuter(excess, axes.column(k), axes.column(k) * -safe[k]);
  const auto [values, directions] = eigensystem(excess);
  Mat3d positive{};
  for (int k : upTo(3)) {
    const Vec3d axis = directions.matrix().column(k);
    if (values[k] > 0) addOuter(positive, axis, axis * values[k]);
  }
  return positive;
}

template <Scalar T>
class Tensions {
 public:
  Tensions(const Model& m, const Data<T>& d, Scratch& scratch, Stiffness<T>& stiffness)
      : m_(m),
        d_(d),
        scratch_(scratch),
        stiffness_(stiffness),
        whitener_(m, d, scratch),
        loads_(scratch.filled<Force<T>>(m.nbody)),
        levers_(scratch.filled<Mat3<T>>(m.nbody)),
        columns_(scratch.array<int>(m.nv)),
        values_(scratch.array<T>(m.nv)) {}

  void pull(const BodyPoint<T>& at, const Vec3<T>& force, const Vec3<T>& torque = {}) {
    loads_[at.body] += forceAt(m_, d_, at.body, at.point, force, torque);
    addLever(at, force);
  }

  // A line of length l under the tension T has the stiffness T / l across itself.
  void addLine(const BodyPoint<T>& from, const BodyPoint<T>& to, T tension) {
    if (m_.body_weldid[from.body] == m_.body_weldid[to.body]) return;
    const T length = max(norm(to.point - from.point), T(mjMINVAL));
    tension = select(length > mjMINVAL, tension, T(0.0));
    if (!any(tension != 0.0)) return;
    const Vec3<T> along = (to.point - from.point) / length, across = tangentTo(along);
    pull(from, along * tension);
    pull(to, along * -tension);
    if (!any(tension > 0.0)) return;

    for (const Vec3<T>& direction : {across, cross(along, across)}) {
      int first = static_cast<int>(m_.nv);
      forEachDofBetween(m_, from.body, to.body, [&](int dof, int side) {
        const BodyPoint<T>& end = side ? to : from;
        const Vec3<T> velocity = d_.cdof[dof].at(offsetIn(m_, d_, end.body, end.point));
        columns_[--first] = dof;
        values_[first] = (2.0 * side - 1) * dot(direction, velocity);
        whitener_.add(dof, values_[first]);
      });
      const T compliance = max(square(timestep(m_, d_)) * whitener_.inverseInertia(), mjMINVAL);
      const T excess = tension / length - kExplicitShare / compliance;
      stiffness_.add({columns_ + first, values_ + first, static_cast<int>(m_.nv) - first}, excess,
                     reserveFor(excess));
    }
  }

  // The same between two bodies that each slide freely on the world, and so carry nothing.
  void addLineOfParticles(int first, int second, const Vec3d& span, double tension) {
    const double length = max(norm(span), mjMINVAL);
    const int starts[] = {m_.body_dofadr[first], m_.body_dofadr[second]};
    const double inverse_mass = d_.qLDiagInv[starts[0]] + d_.qLDiagInv[starts[1]];
    const double excess =
        tension / length - kExplicitShare / (square(m_.opt.timestep) * inverse_mass);
    if (!(excess > 0)) return;
    const auto dofAt = [&](int k) { return starts[k / 3] + k % 3; };
    for (int a : upTo(6)) {
      for (int b : upTo(a + 1)) {
        const Vec3d &left = d_.cdof[dofAt(a)].linear, &right = d_.cdof[dofAt(b)].linear;
        const double across =
            dot(left, right) - dot(left, span) * dot(right, span) / square(length);
        const double entry = (a / 3 == b / 3 ? excess : -excess) * across;
        stiffness_.add(dofAt(a), dofAt(b), entry, reserveFor(entry));
      }
    }
  }

  // Once all the forces are known.
  void addTurning() {
    passThroughJoints();
    auto* subtrees = scratch_.filled<Mat3<T>>(m_.nbody);
    for (int b : leavesToRoot(m_)) {
      if (m_.body_dofnum[b] > 0) addExcess(b, subtrees[b]);
      const Mat3<T>& subtree = subtrees[b];
      if (!any(trace(subtree) != 0.0)) continue;
      for (int i : dofsOf(m_, b)) {
        const Vec3<T> torque = subtree * d_.cdof[i].angular;
        for (int j = i; j >= 0; j = m_.dof_parentid[j]) {
          const T entry = dot(d_.cdof[j].angular, torque);
          stiffness_.add(i, j, entry, reserveFor(entry));
        }
      }
      for (int k : upTo(3)) subtrees[m_.body_parentid[b]][k] += subtree[k];
    }
  }

 private:
  T reserveFor(T stiffness) const { return (kTensionReserve - 1) * timestep(m_, d_) * stiffness; }

  // The point that a body with joints turns about.
  const Vec3<T>& pivotOf(int body) const {
    const int joint = m_.body_jntadr[body] + m_.body_jntnum[body] - 1;
    return m_.jnt_type[joint] == mjJNT_FREE ? d_.xipos[body] : d_.xanchor[joint];
  }

  void addLever(const BodyPoint<T>& at, const Vec3<T>& force) {
    const int link = m_.body_weldid[at.body];
    if (m_.body_dofnum[link] > 0) addOuter(levers_[link], force, at.point - pivotOf(link));
  }

  // A joint passes on the forces on its subtree, less those that go into accelerating it.
  void passThroughJoints() {
    T* acceleration = values_;
    for (int i : upTo(m_.nv)) acceleration[i] = -d_.qfrc_bias[i];
    applyToBodies(m_, d_, loads_, acceleration);
    solveInertia(m_, d_, acceleration);

    auto* motions = scratch_.array<Motion<T>>(m_.nbody);
    auto* inertial = scratch_.array<Vec3<T>>(m_.nbody);
    motions[kWorld] = Motion<T>::translation(-gravity(m_, d_));
    inertial[kWorld] = {};
    for (int b : rootToLeaves(m_)) {
      Motion<T>& motion = motions[b];
      motion = motions[m_.body_parentid[b]];
      for (int i : dofsOf(m_, b)) {
        motion += d_.cdof_dot[i] * d_.qvel[i] + d_.cdof[i] * acceleration[i];
      }
      inertial[b] =
          pointAcceleration(m_, d_, b, d_.xipos[b], motion) * parameters(m_, d_).body_mass[b];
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
  void addExcess(int body, Mat3<T>& total) const {
    const Mat3<T>& levers = levers_[body];
    const Vec3<T> safe = parameters(m_, d_).body_inertia[body] / square(timestep(m_, d_));
    forEachLane(trace(levers) > -largest(-safe), [&](int i) {
      const Mat3d excess = turningExcess(lane(levers, i), lane(d_.ximat[body], i), lane(safe, i));
      for (int k : upTo(3)) setLane(total[k], i, lane(total[k], i) + excess[k]);
    });
  }

  const Model& m_;
  const Data<T>& d_;
  Scratch& scratch_;
  Stiffness<T>& stiffness_;
  WhitenerOf<T, T> whitener_;
  Force<T>* loads_;  // on each body, and later on its subtree
  Mat3<T>* levers_;  // the sum of force times lever', for each body that has joints
  int* columns_;
  T* values_;
};

// Along the length of each tendon, so that a pull is negative.
template <Scalar T>
T* tendonForces(const Model& m, const Data<T>& d, Scratch& scratch) {
  auto* forces = scratch.array<T>(m.ntendon);
  drivenTensions(m, d, forces);
  for (int t : upTo(m.ntendon)) forces[t] = d.ten_warmstart[t] - forces[t];
  for (int e : upTo(m.neq)) {
    if (m.eq_type[e] != mjEQ_TENDON) continue;
    const T force = select(isEqualityActive(d, e), d.eq_warmstart[e][0], T(0.0));
    forces[m.eq_obj1id[e]] += force;
    if (m.eq_obj2id[e] >= 0) forces[m.eq_obj2id[e]] -= force * couplingSlope(m, d, e);
  }
  return forces;
}

void addEdges(const Model& m, const WorldData& d, const FlexMesh& mesh,
              Tensions<double>& tensions) {
  const double spring = disabled(m, mjDSBL_SPRING) ? 0 : m.flex_edgestiffness[mesh.id];
  const Vec3d* vertices = mesh.vertices(d);
  const auto isParticle = [&](int body) {
    return m.body_simple[body] == 2 && m.body_dofnum[body] == 3;
  };
  for (int e : mesh.edges()) {
    const double stretch = d.flexedge_length[e] - m.flexedge_length0[e];
    const double tension = spring * stretch - d.flexedge_warmstart[e];
    if (tension == 0) continue;
    const auto [a, b] = m.flex_edge[e];
    const int first = mesh.bodies[a], second = mesh.bodies[b];
    if (first != second && isParticle(first) && isParticle(second)) {
      tensions.addLineOfParticles(first, second, vertices[b] - vertices[a], tension);
    } else {
      tensions.addLine({first, vertices[a]}, {second, vertices[b]}, tension);
    }
  }
}

}  // namespace

template <Scalar T>
void addGeometricStiffness(const Model& m, const Data<T>& d, Scratch& scratch,
                           Stiffness<T>& stiffness) {
  if (hasQuirk(m.opt, quirk::kDiscreteWithoutTension)) return;
  Tensions<T> tensions(m, d, scratch, stiffness);
  const T* along_tendons = tendonForces(m, d, scratch);
  for (int t : upTo(m.ntendon)) {
    if (isFixedTendon(m, t)) continue;
    forEachPiece(m, d, t, [&](const TendonPiece<T>& piece) {
      tensions.addLine(piece.from, piece.to, -along_tendons[t] * piece.share);
    });
  }
  if constexpr (kOneWorld<T>) {
    for (int f : upTo(m.nflex)) {
      const FlexMesh mesh(m, f);
      if (mesh.hasFreeVertices()) addEdges(m, d, mesh, tensions);
    }
  }
  for (int e : upTo(m.neq)) {
    if (!isAttachment(m.eq_type[e]) || !any(isEqualityActive(d, e))) continue;
    const AttachmentOf<T> link(m, d, e);
    const auto rowsFrom = [&](int first) {
      return select(isEqualityActive(d, e), Vec3<T>::load(&d.eq_warmstart[e][first]), Vec3<T>{});
    };
    const Vec3<T> force = rowsFrom(0);
    const Vec3<T> torque = link.weld ? link.torque(rowsFrom(3)) : Vec3<T>{};
    tensions.pull({link.bodies[0], link.points[0]}, force, torque);
    tensions.pull({link.bodies[1], link.points[1]}, -force, -torque);
  }
  for (int b : rootToLeaves(m)) {
    const Vec3<T> force = Vec3<T>::load(d.xfrc_applied[b].data());
    if (any(squaredNorm(force) != 0.0)) tensions.pull({b, d.xipos[b]}, force);
  }
  tensions.addTurning();
}
SUPPLE_INSTANTIATE(addGeometricStiffness);

}  // namespace supple
