#include "engine/constraint/constraint.h"

#include <optional>

#include "engine/base/prefetch.h"
#include "engine/constraint/contact_rows.h"
#include "engine/constraint/guards/public_guards.h"
#include "engine/constraint/kinds.h"
#include "engine/constraint/kinds/surface.h"
#include "engine/constraint/row_laws.h"
#include "engine/constraint/sinks/public_contacts.h"
#include "engine/constraint/springy_contact.h"
#include "engine/data/parallel.h"
#include "engine/data/stages.h"
#include "engine/dynamics/tree/flex_points.h"
#include "engine/dynamics/tree/whiten.h"

namespace supple {
namespace {

// efc_diagA = J inverse(M) J', in place of its estimate.
void measureInverseInertia(const Model& m, WorldData& d, Scratch& scratch) {
  Whitener whitener(m, d, scratch);
  for (int r : upTo(d.nefc)) {
    const JacobianRow row(m, d, r);
    for (int k : upTo(row.size)) whitener.add(row.columns[k], row[k]);
    d.efc_diagA[r] = whitener.inverseInertia();
  }
}

void aimRows(WorldData& d, int first, int end) {
  for (int r : run(first, end - first))
    d.efc_aref[r] = softnessOfRow(d, r).reference(d.efc_pos[r] - d.efc_margin[r], d.efc_vel[r]);
}

// A point that slides in a turning frame has the acceleration  J qacc + b,  where b is that of
// Coriolis and of the turn. Calls visit(row, its part of b) for the contacts of such points.
template <class Visit>
void forEachCarriedBias(const Model& m, const WorldData& d, Visit visit) {
  Scratch scratch(d);
  double* slides = nullptr;  // the qacc that would give b
  for (const mjContact& contact : std::span(d.contact, d.ncon)) {
    if (contact.efc_address < 0 || !involvesFlex(contact)) continue;
    const JacobianRow first(m, d, contact.efc_address);
    bool is_carried = false;
    for (int dof : std::span(first.columns, first.size)) {
      const int body = m.dof_bodyid[dof];
      if (dof != m.body_dofadr[body] || !isCarriedFreely(m, body)) continue;
      if (!slides) slides = scratch.filled<double>(m.nv);
      const Vec3d bias = drift(m, d, body);
      for (int i : dofsOf(m, body)) slides[i] = dot(d.cdof[i].linear, bias);
      is_carried = true;
    }
    if (!is_carried) continue;
    for (int r : ContactRows(d, contact).all()) {
      const JacobianRow row(m, d, r);
      double bias = 0;
      for (int k : upTo(row.size)) bias += row[k] * slides[row.columns[k]];
      visit(r, bias);
    }
  }
}

}  // namespace

void makeConstraints(const Model& m, WorldData& d, StageFunction* retune) {
  dropRows(d);
  const bool has_contacts = !disabled(m, mjDSBL_CONSTRAINT | mjDSBL_CONTACT);
  if (!has_contacts) {
    for (mjContact& contact : std::span(d.contact, d.ncon)) contact.efc_address = -1;
  }
  if (disabled(m, mjDSBL_CONSTRAINT)) return;

  Scratch scratch(d);
  RowBudget budget;
  forEachKind([&](auto kind) { kind.budget(m, d, budget); });
  std::optional<PublicContacts> contacts;
  if (has_contacts && d.ncon > 0) contacts.emplace(m, d, budget, scratch);
  PublicRows sink(m, d, budget, scratch);
  emitBlocks(m, d, sink);
  const int before_contacts = d.nefc;
  assert(before_contacts == d.ne + d.nf + d.nl);

  const bool exact = enabled(m, mjENBL_DIAGEXACT);
  if (contacts) contacts->write(sink, !exact && !retune);
  assert(static_cast<size_t>(d.nefc) <= budget.rows);
  if (exact) measureInverseInertia(m, d, scratch);
  if (guardsRows(m)) hardenRows(m, d, exact);
  if (retune) retune(m, d);
  if (exact || retune) regularizeContacts(m, d);
  for (int r : upTo(before_contacts)) {
    d.efc_R[r] = complianceOfRow(d, r);
    d.efc_D[r] = 1 / d.efc_R[r];
  }
  d.maxuse_efc = std::max(d.maxuse_efc, d.nefc);
}

void referenceAcceleration(const Model& m, WorldData& d) {
  forEachRunInParallel(d, d.nefc, kLeastRows, [&](int first, int count) {
    constexpr int kPiece = 16;
    const int end = nextBlock(d, first + count);
    for (int start = nextBlock(d, first), stop = end; start < end; start = stop) {
      if (rowsAreFar(d)) {
        stop = nextBlock(d, std::min(start + kPiece, end));
        prefetchItems<kPiece>(start + kRowsAhead, d.efc_J_rownnz, d.efc_J_rowadr, d.efc_J_rowsuper,
                              d.efc_KBIP, d.efc_pos, d.efc_margin, d.efc_vel, d.efc_aref);
        prefetchItems<6 * kPiece>(d.efc_J_rowadr[start] + kEntriesAhead, d.efc_J, d.efc_J_colind);
      }
      multiplyJacobian(m, d, d.qvel, d.efc_vel, start, stop);
      aimRows(d, start, stop);
    }
  });
  if (addSurfaceVelocities(m, d)) aimRows(d, 0, d.nefc);
  if (guardsSprings(m)) conserveSprings(m, d);
  if (m.opt.maxrecovery > 0) capRecovery(m, d);
  if (m.flg_adhesion) addAdhesionBias(d);
  if (guardsRows(m)) guardReferences(m, d);

  // A row whose damper b is taken at the end of the step has the share 1 - h b of all its aref.
  const double lead = needs(m, kImplicitStiffness) ? m.opt.timestep : 0;
  const auto subtract = [&](int row, double bias) {
    d.efc_aref[row] -= (1 - lead * softnessOfRow(d, row).damping) * bias;
  };
  Equalities::forEachBias(m, d, subtract);
  if (m.nflex > 0) forEachCarriedBias(m, d, subtract);
}

void forcesAt(const Model& m, WorldData& d, const double* acceleration) {
  Scratch scratch(d);
  auto* excess = scratch.array<double>(d.nefc);
  multiplyJacobian(m, d, acceleration, excess);
  for (int r : upTo(d.nefc)) excess[r] -= d.efc_aref[r];
  applyLaws(m, d, excess);
}

Force<double> contactForce(const WorldData& d, int contact) {
  const mjContact& found = d.contact[contact];
  if (found.exclude != kActive && found.efc_address < 0) return {};
  const double* rows = hasNoRows(found) ? found.wrench : d.efc_force + found.efc_address;
  double along[kMostBlockRows] = {};
  if (!hasNoRows(found) && d.efc_type[found.efc_address] == mjCNSTR_CONTACT_PYRAMIDAL) {
    for (int64_t i : upTo(found.dim - 1)) {
      along[0] += rows[2 * i] + rows[2 * i + 1];
      along[i + 1] = rows[2 * i] - rows[2 * i + 1];
    }
    headingOf(found).turnBack(along[1], along[2]);
    for (int i : upTo(found.dim - 1)) along[i + 1] *= found.friction[i];
  } else {
    std::copy_n(rows, found.dim, along);
  }
  along[0] -= found.adhesion;
  return {Vec3d::load(along + 3), Vec3d::load(along)};
}

}  // namespace supple
