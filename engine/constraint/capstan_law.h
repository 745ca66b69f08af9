// The law of the bends of one tendon, as law.h has those of other blocks. The force f_j of a bend
// is the rise of the tension across it, which the capstan equation bounds (Euler and Eytelwein):
//   T_j / b_j <= T_(j+1) <= b_j T_j,     b_j = exp(mu angle)
// A mean of the tensions is given; see dynamics/tendon/bends.h. So the forces lie in a polytope,
// and at the excess x they are those in it that minimize
//   the sum of R_j f_j^2 / 2 + x_j f_j
// The cost s(x) is minus that minimum.
#pragma once

#include "engine/constraint/law.h"
#include "engine/data/view.h"

namespace supple {

constexpr int kMostBends = mjMAXCAPBEND;

// A bend whose bound is at most 1 has no friction, so zeros stand for those that are not there.
template <class T>
struct CapstanLaw {
  T stiffness;  // 1 in the worlds that have it
  T tension;
  T bound[kMostBends], weight[kMostBends], compliance[kMostBends];
};

// The law at one excess. It is found by an active-set method, and so for one world at a time.
struct CapstanResponse {
  CapstanResponse(const CapstanLaw<double>& law, const double* excess);

  // These are -f . step and step' H step.
  LineDerivatives<double> along(const double* step) const;

  int bends = 0;  // up to the last that has friction; past them, all is zero
  int face = 0;   // tells which bends slide, and which way; 0 if all hold
  double cost = 0;
  double force[kMostBends] = {};
  double hessian[kMostBends][kMostBends] = {};
};

// The derivatives of the cost at excess + t step.
LineDerivatives<double> capstanAlong(const CapstanLaw<double>& law, int rows, const double* excess,
                                     const double* step, double t);

}  // namespace supple
