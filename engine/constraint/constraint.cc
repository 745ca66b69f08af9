#include "engine/constraint/constraint.h"

#include "engine/constraint/contact_loop.h"
#include "engine/constraint/contact_rows.h"
#include "engine/constraint/equality.h"
#include "engine/constraint/law.h"
#include "engine/constraint/loose.h"
#include "engine/constraint/row_writer.h"
#include "engine/constraint/surface.h"
#include "engine/data/parallel.h"
#include "engine/data/stages.h"
#include "engine/dynamics/whiten.h"

namespace supple {
namespace {

constexpr int kLeastRows = 256;  // for a thread

// In the order of their rows.
constexpr const ConstraintKind* kKinds[] = {&kEqualities, &kDryFriction, &kLimits, &kContacts};

void measureInverseInertia(const Model& m, State& d, Scratch& scratch) {
  Whitener whitener(m, d, scratch);
  for (int r : upTo(d.nefc)) {
    const JacobianRow row(m, d, r);
    for (int k : upTo(row.size)) whitener.add(row.columns[k], row[k]);
    d.efc_diagA[r] = whitener.inverseInertia();
  }
}

// The rows of a cone must be soft in proportion, or its force has no closed form (Todorov 2014).
void matchConeRows(const Model& m, State& d, mjContact& contact) {
  const int first = contact.efc_address;
  const double ratio = 1 / max(m.opt.impratio, mjMINVAL);
  contact.mu = contact.friction[0] * sqrt(ratio);
  const double sliding = d.efc_R[first] * square(contact.mu);
  const bool pyramid = d.efc_type[first] == mjCNSTR_CONTACT_PYRAMIDAL;
  const double impedance = d.efc_KBIP[first][2], to_inverse_inertia = impedance / (1 - impedance);
  for (int i = pyramid ? 0 : 1; i < blockSize(d, first); i++) {
    d.efc_R[first + i] = pyramid ? 2 * sliding : sliding / square(contact.friction[i - 1]);
    d.efc_diagA[first + i] = d.efc_R[first + i] * to_inverse_inertia;
  }
}

// Taking a row's spring k and damper b at the end of the step gives, with f = 1 + h b + h^2 k,
//   J a = (aref - h k v) / f - (R / f) force,
// which is an ordinary row with other constants. At rest it gives way exactly as much.
void makeRowsImplicit(const Model& m, State& d) {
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
      damping = 1 / h, stiffness = 1 / (h * h * impedance);
    }
  }
}

void regularize(const Model& m, State& d) {
  for (int r : upTo(d.nefc)) {
    const double impedance = d.efc_KBIP[r][2];
    d.efc_R[r] = max(d.efc_diagA[r] * (1 - impedance) / impedance, mjMINVAL);
  }
  forEachContact(d, [&](int, mjContact& contact) {
    if (contact.efc_address >= 0 && contact.dim > 1) matchConeRows(m, d, contact);
  });
  for (int r : upTo(d.nefc)) d.efc_D[r] = 1 / d.efc_R[r];
}

}  // namespace

void makeConstraints(const Model& m, State& d) {
  dropRows(d);
  for (mjContact& contact : std::span(d.contact, d.ncon)) contact.efc_address = -1;
  if (disabled(m, mjDSBL_CONSTRAINT)) return;

  RowBudget budget;
  for (const ConstraintKind* kind : kKinds) kind->budget(m, d, budget);
  Scratch scratch(d);
  RowWriter writer(m, d, budget, scratch);
  for (const ConstraintKind* kind : kKinds) {
    if (!disabled(m, kind->disabled_by)) kind->add(m, d, writer);
  }
  if (enabled(m, mjENBL_DIAGEXACT)) measureInverseInertia(m, d, scratch);
  if (m.opt.integrator == mjINT_DISCRETE) makeRowsImplicit(m, d);
  regularize(m, d);
  d.maxuse_efc = std::max(d.maxuse_efc, d.nefc);
}

void referenceAcceleration(const Model& m, State& d) {
  forEachRunInParallel(d, d.nefc, kLeastRows, [&](int first, int count) {
    multiplyJacobian(m, d, d.qvel, d.efc_vel, first, first + count);
  });
  if (m.flg_surfacevel) addSurfaceVelocities(m, d);
  forEachRunInParallel(d, d.nefc, kLeastRows, [&](int first, int count) {
    for (int r : run(first, count)) {
      const auto [stiffness, damping, impedance, slope] = d.efc_KBIP[r];
      d.efc_aref[r] =
          -damping * d.efc_vel[r] - stiffness * impedance * (d.efc_pos[r] - d.efc_margin[r]);
    }
  });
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

void forcesAt(const Model& m, State& d, const double* acceleration) {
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

Force<double> contactForce(const State& d, int contact) {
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
