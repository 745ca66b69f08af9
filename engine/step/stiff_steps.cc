// With the stiffness K, the explicit damping E and the implicit damping D, a semi-implicit step h
// is stable while this is positive definite:
//   4 M - S,     S = h^2 K + 2 h (E - D)
// Its diagonal is looked at in every step, and the whole only if that leaves a doubt.
#include "engine/step/stiff_steps.h"

#include "engine/actuator/actuation.h"
#include "engine/constraint/guards/guards.h"
#include "engine/constraint/kinds/attachment.h"
#include "engine/data/flex_mesh.h"
#include "engine/dynamics/passive/fluid.h"
#include "engine/dynamics/passive/tendon_force.h"
#include "engine/dynamics/tendon/pieces.h"
#include "engine/dynamics/tree/body_run.h"
#include "engine/dynamics/tree/deep_factor.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/flex/ringing.h"
#include "engine/math/scalar/lane_scalars.h"
#include "engine/step/integrators/implicit.h"
#include "engine/step/integrators/stiffness.h"
#include "engine/step/smooth.h"

namespace supple {
namespace {

// Short of 4, where a step rings for long.
constexpr double kStable = 3.6;
// Of S_ii inverse(M)_ii. The highest mode of a chain has under three times its diagonal.
constexpr double kDoubtful = 1.2;

// What a unit of each counts for in S.
template <Scalar T>
struct Weights {
  Weights(const Model& m, T h) {
    const bool has_stages = m.opt.integrator == mjINT_RK4 && !needs(m, kRigidRows | kSweptContacts);
    const bool damps_all = m.opt.integrator >= mjINT_IMPLICIT && !integratesElasticity(m);
    const bool damps_joints = damps_all || (m.opt.integrator < mjINT_IMPLICIT && !has_stages &&
                                            !disabled(m, mjDSBL_EULERDAMP));
    // RK4 is stable up to h^2 k = 8, and h b = 2.78.
    spring = (has_stages ? 0.5 : 1) * h * h;
    const T plain = (has_stages ? 1.44 : 2) * h;
    const T implicit = -kStable / 4 * plain;
    damper = damps_all ? implicit : plain;
    joint_damper = damps_joints ? implicit : plain;
  }

  T of(T stiffness, T damping) const {
    return spring * max(stiffness, T(0.0)) + damper * max(damping, T(0.0));
  }

  T spring, damper, joint_damper;
};

template <Scalar T>
class StabilityTest {
 public:
  StabilityTest(const Model& m, Data<T>& d)
      : m_(m), d_(d), own_(parameters(m, d)), weights_(m, timestep(m, d)) {}

  MaskOf<T> fails() {
    // Implicit dampers only lower the diagonal, so the first look leaves them out.
    T most = mostOfDiagonal(any(weights_.joint_damper > 0.0));
    if (any(most > kDoubtful)) {
      if (m_.ntendon > 0) boundTendons(most > kDoubtful);
      most = select(most > kDoubtful, mostOfDiagonal(true) + of_tendons_, most);
    }
    const MaskOf<T> taut = mayBeTaut();
    const MaskOf<T> viscous = mayBeViscous();
    const MaskOf<T> doubtful = most > kDoubtful || taut || viscous;
    const MaskOf<T> unforeseen = dampsHardenedRows();
    if (!any(doubtful && !unforeseen)) [[likely]]
      return unforeseen;
    return unforeseen || (doubtful && isIndefinite(taut, viscous));
  }

 private:
  T mostOfDiagonal(bool with_joint_dampers) {
    Scratch scratch(d_);
    T* diagonal = scratch.filled<T>(m_.nv);
    forEachTerm(with_joint_dampers, [&](const SparseRow<T>& row, T weight) {
      for (int k : upTo(row.size)) diagonal[row.columns[k]] += weight * square(row.values[k]);
    });
    T most = 0.0;
    for (int i : upTo(m_.nv)) most = max(most, diagonal[i] * own_.dof_invweight0[i]);
    return most;
  }

  // Calls visit(J, c) for the terms c J'J of S. It leaves out tension, flexes and the medium, and
  // muscles, whose force is bounded.
  template <class Visit>
  void forEachTerm(bool with_joint_dampers, Visit visit) {
    const auto along = [&](const SparseRow<T>& row, T weight) {
      visit(row, row.size > 1 ? max(weight, T(0.0)) : weight);
    };
    const bool springs = !disabled(m_, mjDSBL_SPRING),
               dampers = with_joint_dampers && !disabled(m_, mjDSBL_DAMPER);
    forEachAwakeStretch(m_, d_, BodyRun::all(m_), [&](const BodyRun& awake) {
      for (int i : awake.dofs()) {
        T weight = 0.0;
        if (springs) weight += weights_.of(jointStiffness(i), 0.0);
        if (dampers) weight += weights_.joint_damper * jointDamping(i);
        visit(rowOfDof<T>(i), weight);
      }
    });
    for (int t : upTo(m_.ntendon)) {
      if (tendonSpring(own_, t).isZero() && tendonDamping(m_, own_, t).isZero()) continue;
      T weight = tendonWeight(t);
      if (!isFixedTendon(m_, t)) weight = select(of_tendons_ > 0.0, T(0.0), weight);
      if (any(weight != 0.0)) along(tendonRow(m_, d_, t), weight);
    }
    if (disabled(m_, mjDSBL_ACTUATION)) return;
    Scratch scratch(d_);
    ForceSlopes<T>* slopes = nullptr;
    for (int a : upTo(m_.nactuator)) {
      const int first = m_.actuator_outadr[a];
      if (m_.actuator_gaintype[a] == mjGAIN_FIXED && m_.actuator_biastype[a] <= mjBIAS_AFFINE) {
        const auto& bias = own_.actuator_biasprm[a];
        if (m_.actuator_biastype[a] == mjBIAS_AFFINE)
          along(momentRow(d_, first), weights_.of(-bias[1], -bias[2]));
        continue;
      }
      if (m_.actuator_gaintype[a] == mjGAIN_MUSCLE) continue;
      if (!slopes) {
        slopes = scratch.array<ForceSlopes<T>>(m_.nout);
        linearizeActuators(m_, d_, slopes);
      }
      for (int i : run(first, m_.actuator_outnum[a]))
        along(momentRow(d_, i), weights_.of(-slopes[i].by_length, -slopes[i].by_velocity));
    }
  }

  T tendonWeight(int t) const {
    const T stiffness = disabled(m_, mjDSBL_SPRING)
                            ? T(0.0)
                            : tendonSpring(own_, t).springSlope(tendonStretch(m_, d_, t));
    return weights_.of(stiffness, damperTension(m_, d_, t).by_speed);
  }

  // A tendon between two long branches has a row that makes it look far stiffer than it is. But no
  // joint lets a body move more easily than a free one. So with n the sum of the shares s of a
  // tendon's ends, and r the lever of each, its terms c J'J are at most M times the greatest sum of
  //   c n s (1 / mass + r^2 / least moment of inertia)
  // over the ends on one body. Where that is small, it stands for all spatial tendons.
  void boundTendons(MaskOf<T> lanes) {
    Scratch scratch(d_);
    T* sums = scratch.filled<T>(m_.nbody);
    for (int t : upTo(m_.ntendon)) {
      const T weight = isFixedTendon(m_, t) ? T(0.0) : tendonWeight(t);
      if (!any(weight > 0.0)) continue;
      T shares = 0.0;
      forEachPiece(m_, d_, t, [&](const TendonPiece<T>& piece) { shares += 2.0 * piece.share; });
      forEachPiece(m_, d_, t, [&](const TendonPiece<T>& piece) {
        for (const auto& [body, point] : {piece.from, piece.to}) {
          if (lastDof(m_, body) < 0) continue;
          const T moment = max(-largest(-Vec3<T>(own_.body_inertia[body])), T(mjMINVAL));
          sums[body] += weight * shares * piece.share *
                        (1.0 / max(T(own_.body_mass[body]), T(mjMINVAL)) +
                         squaredNorm(point - d_.xipos[body]) / moment);
        }
      });
    }
    T most = 0.0;
    for (int b : rootToLeaves(m_)) most = max(most, sums[b]);
    of_tendons_ = select(lanes && most < 0.5 * kDoubtful, most, T(0.0));
  }

  T jointStiffness(int dof) const {
    const int j = m_.dof_jntid[dof];
    const PolynomialOf<T> spring(own_.jnt_stiffness[j], own_.jnt_stiffnesspoly[j]);
    T slope = spring.a;
    if (m_.jnt_type[j] >= mjJNT_SLIDE && any(spring.b != 0.0 || spring.c != 0.0)) [[unlikely]]
      slope = spring.springSlope(d_.qpos[m_.jnt_qposadr[j]] - own_.qpos_spring[m_.jnt_qposadr[j]]);
    return slope + own_.dof_cable0[dof];
  }

  T jointDamping(int dof) const {
    return max(dofDamping(m_, own_, dof).damperSlope(d_.qvel[dof]), T(0.0));
  }

  // A force f at the lever r has a stiffness of f r against turning, and a line of length l one of
  // f / l across itself. The forces of constraints are those of the last step.
  MaskOf<T> mayBeTaut() const {
    const auto size = [](const Vec3<T>& v) { return abs(v.x) + abs(v.y) + abs(v.z); };
    T most = 0.0;  // stiffness over inertia
    T pull = 0.0;  // the greatest force from outside a tree
    for (int e : upTo(m_.neq)) {
      if (!isAttachment(m_.eq_type[e])) continue;
      const T force = size(Vec3<T>::load(d_.eq_warmstart[e].data()));
      if (!any(force > 0.0)) continue;
      pull = max(pull, force);
      const AttachmentOf<T> link(m_, d_, e);
      for (int side : upTo(2)) {
        const int body = m_.body_weldid[link.bodies[side]];
        most = max(most, force * size(link.points[side] - d_.xipos[body]) * turnability(body));
      }
    }
    if (m_.ntendon > 0) most = max(most, tautnessOfTendons(pull));
    if constexpr (kOneWorld<T>) {
      for (int e : upTo(m_.nflexedge)) {
        const double tension = abs(d_.flexedge_warmstart[e]);
        if (tension > 0)
          most = max(most, tension * m_.flexedge_invweight0[e] / m_.flexedge_length0[e]);
      }
    }
    const T weight = size(gravity(m_, d_));
    for (int b : rootToLeaves(m_)) {
      if (bodyAsleep(d_, b)) continue;
      const int link = m_.body_weldid[m_.body_parentid[b]];
      if (m_.body_dofnum[link] == 0 || m_.body_dofnum[b] == 0) continue;
      const T force =
          own_.body_subtreemass[b] * weight + pull + size(Vec3<T>::load(d_.xfrc_applied[b].data()));
      most = max(most, force * size(d_.xpos[b] - d_.xpos[link]) * turnability(link));
    }
    return weights_.spring * most > kDoubtful;
  }

  T turnability(int body) const {
    return m_.body_dofnum[body] > 0 ? own_.body_invweight0[body][1] : T(0.0);
  }

  // Raises `pull` to their tensions. It counts springs and constraints, which pull harder as they
  // are stretched.
  T tautnessOfTendons(T& pull) const {
    Scratch scratch(d_);
    const T* coupled = coupledTensions(scratch);
    T most = 0.0;
    for (int t : upTo(m_.ntendon)) {
      if (isFixedTendon(m_, t)) continue;
      const T spring = tendonSpring(own_, t).isZero() ? T(0.0) : springTension(m_, d_, t);
      const T tension = max(spring - d_.ten_warmstart[t], T(0.0)) + coupled[t];
      if (!any(tension > 0.0)) continue;
      pull = max(pull, tension);
      forEachPiece(m_, d_, t, [&](const TendonPiece<T>& piece) {
        const auto& [from, to, share, bends] = piece;
        if (m_.body_weldid[from.body] == m_.body_weldid[to.body]) return;
        const T inverse_mass =
            own_.body_invweight0[from.body][0] + own_.body_invweight0[to.body][0];
        const T length = max(norm(to.point - from.point), T(mjMINVAL));
        most = max(most, 2.0 * tension * share * inverse_mass / length);
      });
    }
    return most;
  }

  const T* coupledTensions(Scratch& scratch) const {
    T* tensions = scratch.filled<T>(m_.ntendon);
    for (int e : upTo(m_.neq)) {
      if (m_.eq_type[e] != mjEQ_TENDON) continue;
      for (int t : {m_.eq_obj1id[e], m_.eq_obj2id[e]}) {
        if (t >= 0) tensions[t] += abs(d_.eq_warmstart[e][0]);
      }
    }
    return tensions;
  }

  // The drag f = -E v gives a tree the quotient f' inverse(M) f / v' E v, which a mode that starts
  // to diverge soon raises to its own.
  MaskOf<T> mayBeViscous() const {
    MaskOf<T> found = everywhere<T>(false);
    if (!any(weights_.damper > 0.0) || !hasFluid(m_, d_)) return found;
    for (int tree : upTo(m_.ntree)) {
      T response = 0.0;
      T power = 0.0;
      for (int i : run(m_.tree_dofadr[tree], m_.tree_dofnum[tree])) {
        const T damped = 1.0 + max(-0.25 * weights_.joint_damper, T(0.0)) * jointDamping(i) *
                                   own_.dof_invweight0[i];
        response += square(d_.qfrc_fluid[i]) * own_.dof_invweight0[i] / damped;
        power += d_.qfrc_fluid[i] * d_.qvel[i];
      }
      found = found || weights_.damper * response > kDoubtful * abs(power);
    }
    return found;
  }

  // The solver moves by inverse(M) and the integrator by inverse(M + h D). Soft rows bear that
  // difference, and hardened ones do not.
  MaskOf<T> dampsHardenedRows() const {
    constexpr double kBearable = 40;  // of H h D_ii inverse(M)_ii
    MaskOf<T> found = everywhere<T>(false);
    if (!guardsRows(m_) || needs(m_, kSweptContacts) || !any(weights_.joint_damper < 0.0))
      return found;
    Scratch scratch(d_);
    const T* ratios = nullptr;
    const auto test = [&](T hardening, const auto& dofs) {
      if (!any(hardening > 1.0)) return;
      if (!ratios) ratios = dampingRatios(scratch);
      for (int i : dofs)
        found = found || (min(hardening, ratios[i]) > 1.0 && hardening * ratios[i] > kBearable);
    };
    const auto dofsOfTendon = [&](int t) {
      const SparseRow<T> row = tendonRow(m_, d_, t);
      return std::span(row.columns, row.size);
    };
    for (int b : rootToLeaves(m_)) test(d_.body_carry[b][0], dofsOf(m_, b));
    for (int j : upTo(m_.njnt)) test(d_.jnt_carry[j], dofsOf(m_, m_.jnt_bodyid[j]));
    for (int t : upTo(m_.ntendon)) test(d_.ten_carry[t][0], dofsOfTendon(t));
    for (int e : upTo(m_.neq)) {
      const T hardening = d_.eq_carry[e];
      if (!any(hardening > 1.0)) continue;
      for (int side : upTo(2)) {
        const int id = side == 0 ? m_.eq_obj1id[e] : m_.eq_obj2id[e];
        if (isAttachment(m_.eq_type[e])) {
          test(hardening, dofsOf(m_, m_.body_weldid[attachedBody(m_, e, side)]));
        } else if (id >= 0 && m_.eq_type[e] == mjEQ_JOINT) {
          test(hardening, dofsOf(m_, m_.jnt_bodyid[id]));
        } else if (id >= 0 && m_.eq_type[e] == mjEQ_TENDON) {
          test(hardening, dofsOfTendon(id));
        }
      }
    }
    return found;
  }

  // h D_ii inverse(M)_ii
  const T* dampingRatios(Scratch& scratch) const {
    T* ratios = scratch.array<T>(m_.nv);
    for (int i : upTo(m_.nv)) ratios[i] = jointDamping(i);
    for (int a : upTo(m_.nactuator)) {
      if (m_.actuator_biastype[a] != mjBIAS_AFFINE || m_.opt.integrator < mjINT_IMPLICIT) continue;
      const SparseRow<T> row = momentRow(d_, m_.actuator_outadr[a]);
      for (int k : upTo(row.size))
        ratios[row.columns[k]] -= own_.actuator_biasprm[a][2] * square(row.values[k]);
    }
    for (int i : upTo(m_.nv)) ratios[i] *= timestep(m_, d_) * own_.dof_invweight0[i];
    return ratios;
  }

  // An entry that M has no room for counts on the diagonal, which errs toward stiff.
  [[gnu::noinline]] MaskOf<T> isIndefinite(MaskOf<T> taut, MaskOf<T> viscous) {
    const int count = static_cast<int>(m_.nv);
    Scratch scratch(d_);
    if constexpr (!kOneWorld<T>) {
      makeInertia(m_, d_);
      factorTree<T>(m_, d_.M, d_.qLD, d_.qLDiagInv, 0, count, mjMINVAL, scratch.arena());
    }
    T* matrix = scratch.array<T>(m_.nC);
    for (int k : upTo(m_.nC)) matrix[k] = (kStable - of_tendons_) * d_.M[k];
    const auto subtract = [&](int a, int b, T value) {
      const int i = std::max(a, b), j = std::min(a, b);
      const int k = i == j ? diagonalOf(m_, i) : m_.M_rowadr[i] + m_.M_rownnz[j] - 1;
      if (k <= diagonalOf(m_, i) && m_.M_colind[k] == j) {
        matrix[k] -= value;
        return;
      }
      const T ratio = sqrt(d_.M[diagonalOf(m_, i)] / d_.M[diagonalOf(m_, j)]);
      matrix[diagonalOf(m_, i)] -= abs(value) * ratio;
      matrix[diagonalOf(m_, j)] -= abs(value) / ratio;
    };
    forEachTerm(true, [&](const SparseRow<T>& row, T weight) {
      if (!any(weight != 0.0)) return;
      for (int a : upTo(row.size)) {
        for (int b : upTo(a + 1))
          subtract(row.columns[a], row.columns[b], weight * row.values[a] * row.values[b]);
      }
    });
    if (any(taut)) {
      Stiffness<T> tension(m_, d_, scratch.arena());
      addGeometricStiffness(m_, d_, scratch, tension);
      const T share = weights_.spring / (kTensionReserve * square(timestep(m_, d_)));
      for (const auto& [i, j, value] : tension.entries)
        subtract(i, j, select(taut, share * value, T(0.0)));
    }
    if (any(viscous)) {
      stableFluidDerivative(m_, d_);
      for (int k : upTo(m_.nC))
        matrix[k] += select(viscous, weights_.damper * d_.qDeriv[m_.mapD2M[k]], T(0.0));
    }

    T* inverse_pivots = scratch.array<T>(m_.nv);
    factorLikeInertia<T>(m_, d_, kStable, matrix, matrix, inverse_pivots, 0, count, -INFINITY);
    MaskOf<T> definite = everywhere<T>(true);
    for (int i : upTo(m_.nv)) definite = definite && inverse_pivots[i] > 0.0;
    return !definite;
  }

  const Model& m_;
  Data<T>& d_;
  decltype(parameters(m_, d_)) own_;
  const Weights<T> weights_;
  T of_tendons_ = 0.0;  // if positive, their part of S is at most this times M
};

}  // namespace

template <Scalar T>
MaskOf<T> isStiffStep(const Model& m, Data<T>& d) {
  if (!guardsStiffness(m) || m.nv == 0) return everywhere<T>(false);
  if (needsStiffSteps(m)) return everywhere<T>(true);
  if constexpr (kOneWorld<T>) {
    if (isCalming(m, d)) return true;
    if (d.ntree_awake == 0) return false;
  }
  return StabilityTest<T>(m, d).fails();
}
SUPPLE_INSTANTIATE_ON_VALUES(isStiffStep);

}  // namespace supple
