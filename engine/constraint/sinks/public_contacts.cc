#include "engine/constraint/sinks/public_contacts.h"

#include <optional>

#include "engine/base/prefetch.h"
#include "engine/collision/collision.h"
#include "engine/collision/sweep/lookahead.h"
#include "engine/constraint/contact_loop.h"
#include "engine/constraint/guards/public_guards.h"
#include "engine/constraint/kinds/contact.h"
#include "engine/data/flex_material.h"
#include "engine/dynamics/tree/flex_points.h"
#include "engine/math/scalar/quad.h"

namespace supple {
namespace {

constexpr int kLeastContacts = 32;  // for a thread

int rowCount(const Model& m, const mjContact& contact) {
  return contactType(m, contact.dim) == mjCNSTR_CONTACT_PYRAMIDAL ? 2 * (contact.dim - 1)
                                                                  : contact.dim;
}

// The wrenches of unit forces in four of a contact's rows.
struct RowWrenches {
  // Of the rows from `first` on, about the contact point.
  [[gnu::always_inline]] RowWrenches(const mjContact& contact, bool pyramid, int first) {
    const double *f = contact.frame, *mu = contact.friction;
    const auto combine = [&](Quad* world, const Quad& n, const Quad& t1, const Quad& t2) {
      for (int c = 0; c < 3; c++) world[c] = n * f[c] + t1 * f[3 + c] + t2 * f[6 + c];
    };
    constexpr Quad kZero{}, kAll{1, 1, 1, 1}, kFirstPair{1, -1, 0, 0}, kSecondPair{0, 0, 1, -1};
    constexpr Quad kRow[] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}};
    if (pyramid && first == 0) {
      const auto [cosine, sine] = headingOf(contact);
      combine(force, kAll, (kFirstPair * cosine - kSecondPair * sine) * mu[0],
              (kFirstPair * sine + kSecondPair * cosine) * mu[1]);
      torque[0] = torque[1] = torque[2] = kZero;
    } else if (pyramid) {
      combine(force, kAll, kZero, kZero);
      if (first == kQuad) {
        combine(torque, kFirstPair * mu[2], kSecondPair * mu[3], kZero);
      } else {
        combine(torque, kZero, kZero, kFirstPair * mu[4]);
      }
    } else if (first == 0) {
      combine(force, kRow[0], kRow[1], kRow[2]);
      for (int c = 0; c < 3; c++) torque[c] = kRow[3] * f[c];
    } else {
      force[0] = force[1] = force[2] = kZero;
      combine(torque, kZero, kRow[0], kRow[1]);
    }
  }

  // Times `sign`, and about an origin from which the contact point is at `offset`.
  RowWrenches(const RowWrenches& other, const Vec3d& offset, double sign) {
    for (int c = 0; c < 3; c++) force[c] = other.force[c] * sign;
    torque[0] = other.torque[0] * sign + offset.y * force[2] - offset.z * force[1];
    torque[1] = other.torque[1] * sign + offset.z * force[0] - offset.x * force[2];
    torque[2] = other.torque[2] * sign + offset.x * force[1] - offset.y * force[0];
  }

  Quad rates(const Motion<double>& motion) const {
    const auto& [spin, velocity] = motion;
    return (torque[0] * spin.x + torque[1] * spin.y + torque[2] * spin.z) +
           (force[0] * velocity.x + force[1] * velocity.y + force[2] * velocity.z);
  }

  Quad force[3], torque[3];
};

// Writes one column of the rows from `first` on, up to four of them.
[[gnu::always_inline]] inline void writeColumn(const PublicRows::Entries& entries, int first,
                                               auto rows, int k, const Quad& rates) {
  double* entry = &entries.at(first, k);
  entry[0] = rates[0];
  if (rows - first < 2) return;
  entry[entries.stride] = rates[1];
  if (rows - first > 2) entry[2 * entries.stride] = rates[2];
  if (rows - first > 3) entry[3 * entries.stride] = rates[3];
}

// efc_R and efc_D. The efc_diagA of the rows of friction become those that would give the same.
[[gnu::always_inline]] inline void regularize(const Model& m, WorldData& d, mjContact& contact,
                                              auto rows) {
  const int first = contact.efc_address;
  const auto set = [&](int row, auto count, double compliance) {
    fillRows(d.efc_R + row, count, compliance);
    fillRows(d.efc_D + row, count, 1 / compliance);
  };
  const double normal = complianceOfRow(d, first);
  if (rows == 1) return set(first, rows, normal);

  const ConeCompliance<double> cone(m, m, contact, normal);
  contact.mu = cone.mu;
  const double impedance = softnessOfRow(d, first).impedance;
  const double to_inverse_inertia = impedance / (1 - impedance);
  if (isPyramidal(m)) {
    set(first, rows, cone.scaled);
    return fillRows(d.efc_diagA + first, rows, cone.scaled * to_inverse_inertia);
  }
  set(first, Exactly<1>(), normal);
  for (int i = 1; i < rows; i++) {
    set(first + i, Exactly<1>(), cone.scaled / square(contact.friction[i - 1]));
    d.efc_diagA[first + i] = d.efc_R[first + i] * to_inverse_inertia;
  }
}

// `weights` are the inverse inertias of the two sides together, in translation and in rotation.
[[gnu::always_inline]] inline void describeRows(const Model& m, const mjContact& contact, auto rows,
                                                const ContactBlock<double>& block,
                                                const std::array<double, 2>& weights,
                                                PublicRows& sink) {
  const int first = contact.efc_address;
  const double margin = contact.includemargin;
  if (rows == 1 || isPyramidal(m))
    return sink.describe(first, contact.dist, margin, block.inverse_inertia, block.softness, rows);
  sink.describe(first, contact.dist, margin, block.inverse_inertia, block.softness);
  const Softness friction = block.frictionSoftness(m, m, contact);
  for (int i = 1; i < rows; i++) sink.describe(first + i, 0, 0, weights[i / 3], friction);
}

// The dofs that move one of a contact's bodies and not the other. Bodies are numbered depth first,
// so those of one side all come before those of the other.
struct Branches {
  struct Branch {
    int side, body;
    std::span<const int> dofs;
  };

  [[gnu::always_inline]] Branches(const Model& m, const mjContact& contact) {
    const int a = m.geom_bodyid[contact.geom[0]], b = m.geom_bodyid[contact.geom[1]];
    const std::span<const int> low = chainOf(m, std::min(a, b)), high = chainOf(m, std::max(a, b));
    size_t shared = 0;
    while (shared < std::min(low.size(), high.size()) && low[shared] == high[shared]) shared++;
    first = {a > b, std::min(a, b), low.subspan(shared)};
    second = {a <= b, std::max(a, b), high.subspan(shared)};
  }

  size_t size() const { return first.dofs.size() + second.dofs.size(); }

  Branch first, second;
};

// For a flex, at most.
[[gnu::always_inline]] inline size_t countColumns(const Model& m, const WorldData& d,
                                                  const mjContact& contact) {
  if (!involvesFlex(contact)) return Branches(m, contact).size();
  size_t columns = 0;
  for (int side : upTo(2)) {
    forEachContactBody(m, d, contact, side,
                       [&](int body, double) { columns += chainLength(m, body); });
    if (contact.flex[side] >= 0 && isRod(FlexMesh(m, contact.flex[side]))) columns += 2;  // twists
  }
  return columns;
}

RowBudget measure(const Model& m, WorldData& d, Counter<1> contacts) {
  RowBudget budget;
  for (int c : contacts) {
    prefetchAfter(d, c, false);
    mjContact& contact = d.contact[c];
    contact.efc_address = -1;
    if (contact.exclude != kActive) continue;
    const size_t columns = countColumns(m, d, contact);
    if (columns == 0) contact.exclude = kImmovable;
    if (columns > 0) budget.add(rowCount(m, contact), columns);
  }
  return budget;
}

// What a later contact will read of its bodies, and the rows that it will write.
void prefetchAfter(const Model& m, const WorldData& d, int contact, PublicRows::Place next) {
  prefetchItems<kQuad, kToWrite>(next.row + kRowsAhead, d.efc_type, d.efc_id, d.efc_J_rownnz,
                                 d.efc_J_rowadr, d.efc_J_rowsuper, d.efc_state, d.efc_pos,
                                 d.efc_margin, d.efc_frictionloss, d.efc_diagA, d.efc_KBIP, d.efc_D,
                                 d.efc_R, d.efc_force);
  prefetchItems<48, kToWrite>(next.entry + kEntriesAhead, d.efc_J, d.efc_J_colind);
  for (int geom : d.contact[std::min(contact + 6, d.ncon - 1)].geom) {
    const int body = m.geom_bodyid[geom], last = lastDof(m, body);
    if (last < 0) continue;
    prefetchItems<1>(body, m.body_invweight0, d.subtree_com);
    prefetchItems<1>(m.D_rowadr[last], m.D_colind);
    prefetchItems<7>(std::max(last - 5, 0), d.cdof);
  }
}

class ContactFiller {
 public:
  ContactFiller(const Model& m, WorldData& d, PublicRows& sink, bool regularized)
      : m_(m), d_(d), sink_(sink), regularized_(regularized), guarded_(guardsRows(m)) {}

  [[gnu::flatten]] void addRigid(int c, PublicRows::Place& next) {
    switch (const int rows = rowCount(m_, d_.contact[c])) {
      case 1: return addRigid(c, next, Exactly<1>());
      case 3: return addRigid(c, next, Exactly<3>());
      case 4: return addRigid(c, next, Exactly<4>());
      default: return addRigid(c, next, rows);
    }
  }

  // With flexes, the size of a contact is known only once it is made.
  void addInTurn(Scratch& scratch) {
    std::optional<ContactMotion> motion;
    forEachContact(d_, upTo(d_.ncon), [&](int c, const mjContact& contact) {
      if (contact.exclude != kActive) return;
      if (involvesFlex(contact))
        return addFlexible(c, motion ? *motion : motion.emplace(m_, scratch.arena()));
      PublicRows::Place next = sink_.claim(measure(m_, d_, run(c, 1)));
      addRigid(c, next);
    });
  }

 private:
  void addRigid(int c, PublicRows::Place& next, auto rows) {
    mjContact& contact = d_.contact[c];
    const Branches branches(m_, contact);
    const mjtConstraint type = contactType(m_, contact.dim);
    const auto &a = m_.body_invweight0[branches.first.body],
               &b = m_.body_invweight0[branches.second.body];
    std::array weights{a[0] + b[0], a[1] + b[1]};
    const CarryingSides<double> sides(m_, d_, m_.geom_bodyid[contact.geom[0]],
                                      m_.geom_bodyid[contact.geom[1]]);
    const bool guarded = guarded_ && !isSpeculative(contact);
    if (const double hardening = guarded ? hardeningOf(sides, contact) : 1; hardening != 1)
      weights = {weights[0] / hardening, weights[1] / hardening};
    const ContactBlock<double> block(m_, m_, contact, contact.dist, weights[0]);
    contact.heading[0] = contact.heading[1] = 0;
    if (guarded && type == mjCNSTR_CONTACT_PYRAMIDAL)
      turnPyramid(m_, d_, sides, block.softness, contact);

    const PublicRows::Entries entries =
        sink_.fill(next, type, c, rows, branches.first.dofs, branches.second.dofs);
    const Motion<double>* cdof = d_.cdof;
    for (int row = 0; row < rows; row += kQuad) {
      const RowWrenches wrenches(contact, type == mjCNSTR_CONTACT_PYRAMIDAL, row);
      int k = 0;
      const auto write = [&](const Branches::Branch& branch) {
        if (branch.dofs.empty()) return;
        const Vec3d offset = offsetIn(m_, d_, branch.body, pointOn(contact, branch.side));
        const RowWrenches own(wrenches, offset, 2 * branch.side - 1);
        for (int dof : branch.dofs) writeColumn(entries, row, rows, k++, own.rates(cdof[dof]));
      };
      write(branches.first);
      write(branches.second);
    }
    finish(contact, entries, rows, block, weights);
  }

  void addFlexible(int c, ContactMotion& motion) {
    mjContact& contact = d_.contact[c];
    motion.find(m_, d_, contact);
    if (motion.columns().empty()) {
      contact.exclude = kImmovable;
      return;
    }
    const mjtConstraint type = contactType(m_, contact.dim);
    const int rows = rowCount(m_, contact);
    const PublicRows::Entries entries = sink_.add(type, c, rows, motion.columns());
    for (int row = 0; row < rows; row += kQuad) {
      const RowWrenches wrenches(contact, type == mjCNSTR_CONTACT_PYRAMIDAL, row);
      for (int k = 0; int dof : motion.columns()) {
        writeColumn(entries, row, rows, k++, wrenches.rates(motion[dof]));
      }
    }
    const double hardening = guarded_ && !isSpeculative(contact) ? hardeningOf(m_, d_, contact) : 1;
    const std::array weights{motion.inverse_inertia[0] / hardening,
                             motion.inverse_inertia[1] / hardening};
    const ContactBlock<double> block(m_, m_, contact, contact.dist, weights[0]);
    finish(contact, entries, rows, block, weights);
  }

  void finish(mjContact& contact, const PublicRows::Entries& entries, auto rows,
              const ContactBlock<double>& block, const std::array<double, 2>& weights) {
    contact.efc_address = entries.first_row;
    describeRows(m_, contact, rows, block, weights, sink_);
    if (regularized_) regularize(m_, d_, contact, rows);
  }

  const Model& m_;
  WorldData& d_;
  PublicRows& sink_;
  bool regularized_, guarded_;
};

}  // namespace

PublicContacts::PublicContacts(const Model& m, WorldData& d, RowBudget& budget, Scratch& scratch)
    : m_(m),
      d_(d),
      division_(d, d.ncon, kLeastContacts),
      runs_(scratch.array<Run>(division_.runs)) {
  forEachInParallel(d, division_.runs, [&](int r) { runs_[r].size = measure(m, d, division_[r]); });
  for (const Run& run : std::span(runs_, division_.runs)) {
    budget.rows += run.size.rows;
    budget.entries += run.size.entries;
  }
}

void PublicContacts::write(PublicRows& sink, bool regularized) {
  ContactFiller filler(m_, d_, sink, regularized);
  if (m_.nflex > 0) {
    Scratch scratch(d_);
    return filler.addInTurn(scratch);
  }
  for (Run& run : std::span(runs_, division_.runs)) run.start = sink.claim(run.size);
  forEachInParallel(d_, division_.runs, [&](int r) {
    PublicRows::Place next = runs_[r].start;
    forEachContact(d_, division_[r], [&](int c, const mjContact& contact) {
      if (rowsAreFar(d_)) prefetchAfter(m_, d_, c, next);
      if (contact.exclude == kActive) filler.addRigid(c, next);
    });
  });
}

void regularizeContacts(const Model& m, WorldData& d) {
  forEachContact(d, upTo(d.ncon), [&](int, mjContact& contact) {
    if (contact.efc_address >= 0) regularize(m, d, contact, rowCount(m, contact));
  });
}

}  // namespace supple
