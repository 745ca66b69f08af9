// The mjd_ functions. For those of rotations, see Solà et al. 2018, "A micro Lie theory".
#include "engine/batch/differentiable.h"
#include "engine/batch/lanes/differences.h"
#include "engine/batch/lanes/transition.h"
#include "engine/math/spatial/quat.h"
#include "engine/step/derivatives/finite_difference.h"
#include "generated/kernel.h"

namespace supple::kernel {
namespace {

// Below this angle, two terms of a series are more exact than the closed forms.
constexpr double kSmallAngle = 1e-3;

// I + first K + second K^2, where K v = turn x v.
Mat3d crossPolynomial(const Vec3d& turn, double first, double second) {
  const auto column = [&](int i) {
    const Vec3d once = cross(turn, Vec3d::axis(i));
    return Vec3d::axis(i) + once * first + cross(turn, once) * second;
  };
  return Mat3d::fromColumns(column(0), column(1), column(2));
}

// exp(turn + change) = exp(turn) exp(J change), to first order.
Mat3d rightJacobian(const Vec3d& turn) {
  const double angle = norm(turn), squared = square(angle);
  if (angle < kSmallAngle)
    return crossPolynomial(turn, squared / 24 - 0.5, 1.0 / 6 - squared / 120);
  return crossPolynomial(turn, -2 * square(sin(angle / 2)) / squared,
                         (1 - sin(angle) / angle) / squared);
}

Mat3d inverseRightJacobian(const Vec3d& turn) {
  const double angle = norm(turn), squared = square(angle);
  if (angle < kSmallAngle) return crossPolynomial(turn, 0.5, 1.0 / 12 + squared / 720);
  return crossPolynomial(turn, 0.5, (1 - angle / 2 / std::tan(angle / 2)) / squared);
}

void checkDifferences(const Model& m, double eps) {
  checkAwake(m);
  if (!std::isfinite(eps) || eps == 0) fail("eps is {}, but must be finite and not zero", eps);
  if (m.opt.integrator == mjINT_RK4) fail("finite differences do not support the RK4 integrator");
}

}  // namespace

int mjd_transition(const Model& m, WorldData& d, mjtNum* A, mjtNum* B, mjtNum* C, mjtNum* D) {
  return lanes::differentiateStep(m, d, {A, B, C, D});
}

void mjd_transitionFD(const Model& m, WorldData& d, mjtNum eps, mjtBool flg_centered, mjtNum* A,
                      mjtNum* B, mjtNum* C, mjtNum* D) {
  checkDifferences(m, eps);
  if (m.nhistory > 0) fail("finite differences do not support delays or histories");
  linearizeStep(m, d, eps, flg_centered, {A, B, C, D},
                lanes::differencesInLanes(m, d, m.nsensordata > 0 && (C || D)));
}

void mjd_inverseFD(const Model& m, WorldData& d, mjtNum eps, mjtBool flg_actuation, mjtNum* DfDq,
                   mjtNum* DfDv, mjtNum* DfDa, mjtNum* DsDq, mjtNum* DsDv, mjtNum* DsDa,
                   mjtNum* DmDq) {
  checkDifferences(m, eps);
  linearizeInverse(m, d, eps, flg_actuation, {DfDq, DsDq, DmDq}, {DfDv, DsDv}, {DfDa, DsDa});
}

void mjd_subQuat(const mjtNum* qa, const mjtNum* qb, mjtNum* Da, mjtNum* Db) {
  const Mat3d by_a = inverseRightJacobian(rotationBetween(Quatd::load(qb), Quatd::load(qa)));
  if (Da) by_a.store(Da);
  if (Db) Mat3d::fromColumns(-by_a[0], -by_a[1], -by_a[2]).store(Db);
}

void mjd_quatIntegrate(const mjtNum* vel, mjtNum scale, mjtNum* Dquat, mjtNum* Dvel,
                       mjtNum* Dscale) {
  const Vec3d velocity = Vec3d::load(vel), turn = velocity * scale;
  if (Dquat) fromRotationVector(-turn).matrix().store(Dquat);
  if (Dvel) rightJacobian(turn).store(Dvel);
  if (Dscale) velocity.store(Dscale);  // a longer turn has the same axis
}

}  // namespace supple::kernel
