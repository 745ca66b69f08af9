// The laws of law.h for the public rows, from efc_D, efc_R and efc_frictionloss.
#pragma once

#include "engine/constraint/block.h"
#include "engine/constraint/capstan_law.h"
#include "engine/constraint/law.h"
#include "engine/constraint/rows.h"

namespace supple {

// For a row outside elliptic cones.
inline ForceBounds<double> forceBounds(const WorldData& d, int row) {
  if (row < d.ne) return ForceBounds<double>::none();
  if (row < d.ne + d.nf) return ForceBounds<double>::within(d.efc_frictionloss[row]);
  return ForceBounds<double>::pushing();
}

inline RowLaw<double> rowLaw(const WorldData& d, int row) {
  const auto [low, high] = forceBounds(d, row);
  return {d.efc_D[row], d.efc_R[row], low, high};
}

inline mjtConstraintState stateOf(double force, double low, double high) {
  if (force >= high) return mjCNSTRSTATE_LINEARNEG;
  if (force > low) return mjCNSTRSTATE_QUADRATIC;
  return low == 0 ? mjCNSTRSTATE_SATISFIED : mjCNSTRSTATE_LINEARPOS;
}

// The rows of an elliptic contact. They are public as they are, and scaled for the law.
class ConeRows {
 public:
  ConeRows(const WorldData& d, const mjContact& contact)
      : law(ConeLaw<double>::of(d.efc_D[contact.efc_address] / square(contact.mu), contact.mu)),
        size(contact.dim) {
    scales_[0] = contact.mu;
    std::ranges::copy(contact.friction, scales_ + 1);
  }

  struct Result {
    mjtConstraintState zone;
    double cost;
  };

  Result writeForces(const double* excess, double* forces) const {
    const Scaled y(*this, excess);
    const auto response = ConeResponse<double>::at(law, y.rows, size);
    for (int i : upTo(size)) forces[i] = scales_[i] * response.force(y.rows, i);
    if (response.sliding > 0) return {mjCNSTRSTATE_CONE, response.cost};
    return {response.holding > 0 ? mjCNSTRSTATE_QUADRATIC : mjCNSTRSTATE_SATISFIED, response.cost};
  }

  // size x size
  void writeHessian(const double* excess, double* hessian) const {
    const Scaled y(*this, excess);
    const auto response = ConeResponse<double>::at(law, y.rows, size);
    for (int i : upTo(size)) {
      for (int j : upTo(i + 1)) {
        hessian[i * size + j] = scales_[i] * scales_[j] * response.hessian(y.rows, i, j);
        hessian[j * size + i] = hessian[i * size + j];
      }
    }
  }

  ConeLine<double> line(const double* excess, const double* step) const {
    return ConeLine<double>::of(Scaled(*this, excess).rows, Scaled(*this, step).rows, size);
  }

  ConeLaw<double> law;
  int size;

 private:
  struct Scaled {
    Scaled(const ConeRows& cone, const double* plain) {
      unrolled<3>([&](int i) { rows[i] = cone.scales_[i] * plain[i]; });
      for (int i = 3; i < cone.size; i++) rows[i] = cone.scales_[i] * plain[i];
    }
    double rows[kMostBlockRows] = {};
  };

  double scales_[kMostBlockRows];
};

// Of the block of bends that starts at a row.
inline CapstanLaw<double> capstanLaw(const Model& m, const WorldData& d, int first_row) {
  CapstanLaw<double> law{1, d.ten_tref[m.cap_tendonid[d.efc_id[first_row]]]};
  for (int j : upTo(blockSize(d, first_row))) {
    const int bend = d.efc_id[first_row + j];
    law.bound[j] = std::exp(d.cap_beta[bend]);
    law.weight[j] = d.cap_weight[bend];
    law.compliance[j] = d.efc_R[first_row + j];
  }
  return law;
}

inline mjtConstraintState stateOf(const CapstanResponse& response) {
  return response.bends == 0 ? mjCNSTRSTATE_SATISFIED : mjCNSTRSTATE_CONE;
}

// Sets efc_force and efc_state from each row's excess acceleration, and gives the cost.
inline double applyLaws(const Model& m, WorldData& d, const double* excess) {
  double total = 0;
  for (int r = 0; r < d.nefc;) {
    if (d.efc_type[r] == mjCNSTR_CONTACT_ELLIPTIC) {
      const mjContact& contact = d.contact[d.efc_id[r]];
      const ConeRows cone(d, contact);
      const auto [zone, cost] = cone.writeForces(excess + r, d.efc_force + r);
      std::fill_n(d.efc_state + r, contact.dim, zone);
      total += cost;
      r += contact.dim;
    } else if (d.efc_type[r] == mjCNSTR_FRICTION_CAPSTAN) {
      const CapstanResponse response(capstanLaw(m, d, r), excess + r);
      std::copy_n(response.force, blockSize(d, r), d.efc_force + r);
      std::fill_n(d.efc_state + r, blockSize(d, r), stateOf(response));
      total += response.cost;
      r += blockSize(d, r);
    } else {
      const RowLaw<double> law = rowLaw(d, r);
      d.efc_force[r] = law.force(excess[r]);
      d.efc_state[r] = stateOf(d.efc_force[r], law.low, law.high);
      total += law.cost(excess[r]);
      r++;
    }
  }
  return total;
}

}  // namespace supple
