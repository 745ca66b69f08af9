#include "engine/constraint/constraint.h"

#include <optional>

#include "engine/base/prefetch.h"
#include "engine/constraint/contact_rows.h"
#include "engine/constraint/kinds/contact.h"
#include "engine/constraint/kinds/equality.h"
#include "engine/constraint/kinds/surface.h"
#include "engine/constraint/law.h"
#include "engine/constraint/loose.h"
#include "engine/constraint/sinks/row_writer.h"
#include "engine/data/parallel.h"
#include "engine/data/stages.h"
#include "engine/dynamics/tree/whiten.h"

namespace supple {
namespace {

// In the order of their rows. Those of contacts follow.
constexpr const ConstraintKind* kKinds[] = {&kEqualities, &kDryFriction, &kLimits};

void measureInverseInertia(const Model& m, WorldData& d, Scratch& scratch) {
  Whitener whitener(m, d, scratch);
  for (int r : upTo(d.nefc)) {
    const JacobianRow row(m, d, r);
    for (int k : upTo(row.size)) whitener.add(row.columns[k], row[k]);
    d.efc_diagA[r] = whitener.inverseInertia();
  }
}

// Taking a row's spring k and damper b at the end of the step gives, with f = 1 + h b + h^2 k,
//   J a = (aref - h k v) / f - (R / f) force,
// which is an ordinary row with other constants. At rest it gives way exactly as much.
void makeRowsImplicit(const Model& m, WorldData& d) {
  constexpr double kHardest = 1 - 1e-9;  // past this, rounding would swamp M in the solver
  const double h = m.opt.timestep;
  double factor = 1;
  for (int r : upTo(d.nefc)) {
    auto& [stiffness, damping, impedance, slope] = d.efc_KBIP[r];
    const double spring = stiffness * impedance, own = 1 + h * damping + h * h * spring;
    // The softness of a cone's friction follows that of its normal.
    const bool follows =
        d.efc_type[r] == mjCNSTR_CONTACT_ELLIPTIC && d.contact[d.efc_id[r]].efc_address != r;
    factor = follows ? max(own, factor) : own;
    impedance = min(impedance * factor / (impedance * factor + 1 - impedance), kHardest);
    damping = (damping + h * spring) / factor;
    stiffness = spring / (factor * impedance);
    // A limit that is not reached yet acts only on what would pass it within the step.
    if (d.efc_type[r] == mjCNSTR_LIMIT_TENDON && d.efc_pos[r] >= d.efc_margin[r]) {
      damping = 1 / h;
      stiffness = 1 / (h * h * impedance);
    }
  }
}

void aimRows(WorldData& d, int first, int end) {
  for (int r : run(first, end - first)) {
    const auto [stiffness, damping, impedance, slope] = d.efc_KBIP[r];
    d.efc_aref[r] =
        -damping * d.efc_vel[r] - stiffness * impedance * (d.efc_pos[r] - d.efc_margin[r]);
  }
}

}  // namespace

void makeConstraints(const Model& m, WorldData& d) {
  dropRows(d);
  const bool has_contacts = !disabled(m, mjDSBL_CONSTRAINT | mjDSBL_CONTACT);
  for (mjContact& contact : std::span(d.contact, has_contacts ? 0 : d.ncon))
    contact.efc_address = -1;
  if (disabled(m, mjDSBL_CONSTRAINT)) return;

  Scratch scratch(d);
  RowBudget budget;
  for (const ConstraintKind* kind : kKinds) kind->budget(m, d, budget);
  std::optional<ContactWriter> contacts;
  if (has_contacts && d.ncon > 0) contacts.emplace(m, d, budget, scratch);
  RowWriter writer(m, d, budget, scratch);
  for (const ConstraintKind* kind : kKinds) {
    if (!disabled(m, kind->disabled_by)) kind->add(m, d, writer);
  }
  const int before_contacts = d.nefc;
  const bool exact = enabled(m, mjENBL_DIAGEXACT), implicit = m.opt.integrator == mjINT_DISCRETE;
  if (contacts) contacts->write(writer, !exact && !implicit);

  if (exact) measureInverseInertia(m, d, scratch);
  if (implicit) makeRowsImplicit(m, d);
  if (exact || implicit) regularizeContacts(m, d);
  for (int r : upTo(before_contacts)) d.efc_D[r] = 1 / (d.efc_R[r] = softnessOfRow(d, r));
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
  if (m.flg_surfacevel) {
    addSurfaceVelocities(m, d);
    aimRows(d, 0, d.nefc);
  }
  if (m.opt.maxrecovery > 0) capRecovery(m, d);
  if (m.flg_adhesion) addAdhesionBias(d);
  for (int r = 0; r < d.ne; r += blockSize(d, r)) {
    if (!isAttachment(m.eq_type[d.efc_id[r]])) continue;
    const Motion<double> bias = Attachment(m, d, d.efc_id[r]).bias(m, d);
    // It is a part of aref, so an implicit row has 1 / f of it.
    const double share =
        m.opt.integrator == mjINT_DISCRETE ? 1 - m.opt.timestep * d.efc_KBIP[r][1] : 1;
    for (int i : upTo(blockSize(d, r))) d.efc_aref[r + i] -= share * bias[(i + 3) % 6];
  }
}

void forcesAt(const Model& m, WorldData& d, const double* acceleration) {
  Scratch scratch(d);
  auto* excess = scratch.array<double>(d.nefc);
  multiplyJacobian(m, d, acceleration, excess);
  for (int r : upTo(d.nefc)) excess[r] -= d.efc_aref[r];

  for (int r = 0; r < d.nefc;) {
    if (d.efc_type[r] == mjCNSTR_CONTACT_ELLIPTIC) {
      const mjContact& contact = d.contact[d.efc_id[r]];
      const ConeLaw cone(contact, d.efc_D + r, excess + r);
      cone.force(d.efc_force + r);
      std::fill_n(d.efc_state + r, contact.dim, cone.zone);
      r += contact.dim;
    } else {
      const auto [low, high] = forceBounds(d, r);
      d.efc_force[r] = clamp(-d.efc_D[r] * excess[r], low, high);
      d.efc_state[r] = stateOf(d.efc_force[r], low, high);
      r++;
    }
  }
}

Force<double> contactForce(const WorldData& d, int contact) {
  const mjContact& found = d.contact[contact];
  if (found.exclude != kActive && found.efc_address < 0) return {};
  const double* rows = isLoose(found) ? found.H : d.efc_force + found.efc_address;
  double along[6] = {};
  if (!isLoose(found) && d.efc_type[found.efc_address] == mjCNSTR_CONTACT_PYRAMIDAL) {
    for (long i : upTo(found.dim - 1)) {
      along[0] += rows[2 * i] + rows[2 * i + 1];
      along[i + 1] = (rows[2 * i] - rows[2 * i + 1]) * found.friction[i];
    }
  } else {
    std::copy_n(rows, found.dim, along);
  }
  along[0] -= found.adhesion;
  return {Vec3d::load(along + 3), Vec3d::load(along)};
}

}  // namespace supple
