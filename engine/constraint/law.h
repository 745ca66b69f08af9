// The force of a row as a function of its excess acceleration, J qacc - aref (Todorov 2014).
// The force is minus the gradient of a convex cost, and the solvers minimize the sum of the costs.
#pragma once

#include "engine/data/view.h"

namespace supple {

// Outside elliptic cones, the force is -D excess, clamped to these bounds.
struct ForceBounds {
  double low, high;
};

inline ForceBounds forceBounds(const WorldData& d, int row) {
  if (row < d.ne) return {-INFINITY, INFINITY};
  if (row < d.ne + d.nf) return {-d.efc_frictionloss[row], d.efc_frictionloss[row]};
  return {0, INFINITY};
}

inline mjtConstraintState stateOf(double force, double low, double high) {
  if (force >= high) return mjCNSTRSTATE_LINEARNEG;
  if (force > low) return mjCNSTRSTATE_QUADRATIC;
  return low == 0 ? mjCNSTRSTATE_SATISFIED : mjCNSTRSTATE_LINEARPOS;
}

// The k below, from the D of the normal row.
inline double slidingStiffness(double normal, double mu) {
  return normal / (mu * mu * (1 + mu * mu));
}

// An elliptic contact. Scaling each row by its friction makes the cone round, with a normal part N
// and a tangential length T. The contact is apart, stuck, or sliding at cost k (N - mu T)^2 / 2.
class ConeLaw {
 public:
  ConeLaw(const mjContact& contact, const double* stiffness, const double* excess)
      : contact_(contact), stiffness_(stiffness), excess_(excess) {
    const double mu = contact.mu, normal = mu * excess[0];
    double squares = 0;
    for (int i : tangents()) squares += square(scaled(excess, i));
    tangential_ = sqrt(squares);
    depth_ = normal - mu * tangential_;
    zone = depth_ >= 0                      ? mjCNSTRSTATE_SATISFIED
           : mu * normal + tangential_ <= 0 ? mjCNSTRSTATE_QUADRATIC
                                            : mjCNSTRSTATE_CONE;
  }

  // Writes the forces, and gives the cost.
  double force(double* out) const {
    if (zone == mjCNSTRSTATE_CONE) {
      const double pressure = -slidingStiffness() * depth_;
      out[0] = pressure * contact_.mu;
      const double drag = -out[0] / tangential_;
      for (int i : tangents()) out[i] = drag * scaled(excess_, i) * contact_.friction[i - 1];
      return -0.5 * pressure * depth_;
    }
    double cost = 0;
    for (int i : upTo(contact_.dim)) {
      out[i] = zone == mjCNSTRSTATE_QUADRATIC ? -stiffness_[i] * excess_[i] : 0;
      cost -= 0.5 * out[i] * excess_[i];
    }
    return cost;
  }

  // The dim x dim Hessian of the cost while sliding.
  void slidingHessian(double* out) const {
    const int dim = contact_.dim;
    const double mu = contact_.mu, k = slidingStiffness(), bending = -k * mu * depth_ / tangential_;
    double unit[6] = {}, gradient[6] = {mu};
    for (int i : tangents()) {
      unit[i] = contact_.friction[i - 1] * scaled(excess_, i) / tangential_;
      gradient[i] = -mu * unit[i];
    }
    for (int i : upTo(dim)) {
      for (int j : upTo(dim))
        out[i * dim + j] = k * gradient[i] * gradient[j] - bending * unit[i] * unit[j];
      if (i > 0) out[i * dim + i] += bending * square(contact_.friction[i - 1]);
    }
  }

  mjtConstraintState zone;

 private:
  Counter<1> tangents() const { return {1, contact_.dim}; }
  double scaled(const double* rows, int i) const { return rows[i] * contact_.friction[i - 1]; }
  double slidingStiffness() const { return supple::slidingStiffness(stiffness_[0], contact_.mu); }

  const mjContact& contact_;
  const double *stiffness_, *excess_;
  double tangential_, depth_;
};

}  // namespace supple
