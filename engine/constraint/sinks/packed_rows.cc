#include "engine/constraint/sinks/packed_rows.h"

#include "engine/constraint/kinds.h"
#include "engine/data/first_guess.h"
#include "engine/math/scalar/lane_scalars.h"

namespace supple {

template <class T>
template <int N>
[[gnu::always_inline]] inline PackedBlock<T, 1> PackedRows<T>::packRow(
    const Block<T, N>& block, const SoftnessOf<T>& softness, int row, T velocity) const {
  T inverse_inertia = block.inverse_inertia[row];
  T reference = softness.reference(block.position[row] - block.margin, velocity);
  if (guarded_) {
    if (isDryFriction(block.type)) {
      reference += carryOf(d_, block.type, block.id);
    } else {
      inverse_inertia = inverse_inertia / hardeningOfRow(d_, block.type, block.id);
    }
  }
  const T compliance = softness.compliance(inverse_inertia);
  return {.law = {1.0 / compliance, compliance, block.bounds.low, block.bounds.high},
          .reference = {reference}};
}

template <class T>
PackedRows<T>::PackedRows(const Model& m, const Data<T>& d) : m_(m), d_(d), islands_(m.ntree) {
  const size_t contacts = firstGuessOfPackedContacts(m);
  const size_t rows = mostRowsWithoutContacts(m);
  std::apply([&](auto&... lists) { (lists.reserve(std::max(contacts, rows)), ...); }, lists_);
  contact_records_.reserve(contacts);
  guarded_contacts_.reserve(contacts);
  row_records_.reserve(rows);
  guarded_rows_.reserve(rows);
  capstans_.reserve(m.ntendon);
  row_islands_.reserve(m.ntree);
  reserveFirstChunk(jacobians_);
}

template <class T>
void PackedRows<T>::begin(bool keep_records) {
  std::apply([](auto&... lists) { (lists.clear(), ...); }, lists_);
  contact_records_.clear();
  row_records_.clear();
  capstans_.clear();
  guarded_rows_.clear();
  guarded_contacts_.clear();
  guarded_ = guardsRows(m_);
  std::ranges::fill(slots_used_, T(0.0));
  coupled_rows_ = 0.0;
  too_stiff_ = everywhere<T>(false);
  for (int tree : upTo(m_.ntree)) islands_[tree] = disabled(m_, mjDSBL_ISLAND) ? 0 : tree;
  keeps_records_ = keep_records;
  emitBlocks(m_, d_, *this);
}

template <class T>
template <int N>
[[gnu::always_inline]] inline SoftnessOf<T> PackedRows<T>::softnessOf(
    const Block<T, N>& block) const {
  if (!needs(m_, kImplicitStiffness)) [[likely]]
    return block.softness;
  return block.softness.atEndOfStep(timestep(m_, d_), block.type, block.position[0] - block.margin);
}

template <class T>
void PackedRows<T>::add(const Block<T>& block, const DofJacobian<T>& jacobian) {
  const SoftnessOf<T> softness = softnessOf(block);
  ReusedList<DofBlock<T>>& blocks = list<DofBlock<T>>();
  const T velocity = jacobian.sign * d_.qvel[jacobian.dof];
  DofBlock<T>& added = blocks.add();
  added = {packRow(block, softness, 0, velocity), jacobian.sign, jacobian.dof};
  added.keepOnly(block.present);
  record(block, softness, 0, jacobian.dof, {0, blocks.size() - 1, 0.0}, velocity, jacobian.sign,
         added);
}

template <class T>
template <int N>
void PackedRows<T>::record(const Block<T, N>& block, const SoftnessOf<T>& softness, int row,
                           int dof, const Place& place, T velocity, T sign,
                           const PackedBlock<T, 1>& packed) {
  if (guarded_ || tracksTension(m_)) {
    GuardedRow& guarded = guarded_rows_.add();
    guarded.type = block.type;
    guarded.id = block.id;
    guarded.tree = m_.dof_treeid[dof];
    guarded.place = place;
    guarded.present = block.present;
    guarded.sign = sign;
    guarded.compliance = packed.law.compliance;
    guarded.load.reference = packed.reference[0];
    if (!isDryFriction(block.type)) {
      guarded.load.violation = block.position[row] - block.margin;
      guarded.load.velocity = velocity;
      guarded.load.spring = softness.stiffness * softness.impedance;
      guarded.load.damping = softness.damping;
    }
  }
  if (!keeps_records_) return;
  row_records_.add() = {block.type,         block.id,
                        m_.dof_treeid[dof], place,
                        block.present,      block.position[row] - block.margin,
                        velocity,           block.inverse_inertia[row],
                        softness,           sign};
}

// Rows outside contacts do not depend on each other, so each takes a slot of its own.
template <class T>
template <int N, class WriteBias>
void PackedRows<T>::add(const Block<T, N>& block, const SparseJacobian<T, N>& jacobian,
                        WriteBias write_bias) {
  T bias[N] = {};
  write_bias(bias);
  joinTrees(block.present, jacobian.dofs);
  const SoftnessOf<T> softness = softnessOf(block);
  // A row whose damper b is taken at the end of the step has the share 1 - h b of all its aref.
  const T share =
      needs(m_, kImplicitStiffness) ? 1.0 - timestep(m_, d_) * softness.damping : T(1.0);
  for (int i : upTo(N)) {
    T velocity = 0.0;
    for (int k : upTo(std::ssize(jacobian.dofs)))
      velocity += jacobian.at(i, k) * d_.qvel[jacobian.dofs[k]];
    PackedBlock<T, 1> row = packRow(block, softness, i, velocity);
    row.reference[0] -= share * bias[i];
    checkCompliance(block.present, row.law.compliance);
    record(block, softness, i, jacobian.dofs[0], addCoupled(block.present, row, jacobian, i),
           velocity, jacobian.sign, row);
  }
}

// Each bend keeps its own row, whichever the other lanes have.
template <class T>
[[gnu::noinline]] void PackedRows<T>::add(const BendsBlock<T>& block) {
  const T h = timestep(m_, d_);
  const SoftnessOf<T> softness = needs(m_, kImplicitStiffness)
                                     ? block.softness.atEndOfStep(h, block.softness.stepFactor(h))
                                     : block.softness;
  PackedBlock<T, kMostBends> packed{};
  packed.law.stiffness = 1.0;
  T* values = jacobians_.filled<T>(kMostBends * block.dofs.size());
  MaskOf<T> present = everywhere<T>(false);
  for (int i : upTo(block.count)) {
    const int bend = block.bends[i], row = bend - m_.tendon_capadr[block.tendon];
    const MaskOf<T> turns = d_.cap_beta[bend] > 0.0;
    const auto ifTurns = [&](T value) { return select(turns, value, T(0.0)); };
    T velocity = 0.0;
    for (int k : upTo(std::ssize(block.dofs))) {
      values[k * kMostBends + row] = ifTurns(block.jacobians[i][k]);
      velocity += block.jacobians[i][k] * d_.qvel[block.dofs[k]];
    }
    packed.law.bound[row] = ifTurns(1.0 + expm1(d_.cap_beta[bend]));
    packed.law.weight[row] = ifTurns(d_.cap_weight[bend]);
    packed.law.compliance[row] = ifTurns(softness.compliance(block.inverse_inertia[i]));
    packed.reference[row] = ifTurns(softness.reference(0.0, velocity));
    present = present || turns;
  }
  joinTrees(present, block.dofs);
  capstans_.add() = {
      block.tendon, addCoupled(present, packed, SparseJacobian<T, kMostBends>{block.dofs, values})};
}

template <class T>
void PackedRows<T>::takeTensions() {
  for (const auto& [tendon, place] : capstans_) {
    for (int slot = 0; CapstanBlock<T> & block : list<CapstanBlock<T>>())
      block.law.tension = select(place.slot != slot++, block.law.tension, d_.ten_tref[tendon]);
  }
}

template <class T>
void PackedRows<T>::joinTrees(MaskOf<T> present, std::span<const int> dofs) {
  const int first = m_.dof_treeid[dofs.front()];
  if (m_.dof_treeid[dofs.back()] == first) return;
  for (int last = first; int dof : dofs) {
    const int tree = m_.dof_treeid[dof];
    if (tree == std::exchange(last, tree)) continue;
    const T lower = min(islands_[first], islands_[tree]);
    const T higher = max(islands_[first], islands_[tree]);
    for (T& island : islands_) island = select(present && !(island != higher), lower, island);
  }
}

template <class T>
template <int N>
T PackedRows<T>::forceIn(const Place& place, int row) const {
  if (place.index >= 0)
    return std::get<ReusedList<BodyBlock<T, N>>>(lists_)[place.index].force[row];
  T force = 0.0;
  for (int s = 0; const auto& block : std::get<ReusedList<CoupledBlock<T, N>>>(lists_))
    force = select(place.slot != s++, force, block.force[row]);
  return force;
}

template <class T>
T PackedRows<T>::forceAt(const Place& place, int row) const {
  if (place.rows == 0) return std::get<ReusedList<DofBlock<T>>>(lists_)[place.index].force[0];
  return withDirections(place.rows, [&](auto rows) { return forceIn<rows()>(place, row); });
}

template <class T>
Force<T> PackedRows<T>::contactForce(const ContactRecord& contact) const {
  T along[kMostBlockRows] = {};
  withDirections(contact.place.rows, [&](auto rows) {
    unrolled<rows()>([&](int i) { along[i] = forceIn<rows()>(contact.place, i); });
    if constexpr (rows() > 1) contact.heading.turnBack(along[1], along[2]);
    unrolled<rows()>([&](int i) { along[i] *= contact.scales[i]; });
  });
  along[0] -= contact.adhesion;
  return {Vec3<T>::load(along + 3), Vec3<T>::load(along)};
}

template <class T>
void PackedRows<T>::listContacts(std::vector<const ContactRecord*>& sorted) const {
  sorted.reserve(firstGuessOfPackedContacts(m_));
  sorted.resize(contact_records_.size());
  listContacts(std::span(sorted));
}

// By pair, with those of planes first and explicit ones last.
template <class T>
void PackedRows<T>::listContacts(std::span<const ContactRecord*> sorted) const {
  for (int c : upTo(contact_records_.size())) sorted[c] = &contact_records_[c];
  std::ranges::sort(sorted, {}, [&](const ContactRecord* record) {
    const auto [a, b] = record->pair.pair;
    if (const int p = record->pair.explicit_pair; p >= 0) return std::tuple(2, p, 0, record);
    if (m_.geom_type[a] == mjGEOM_PLANE) return std::tuple(0, a, b, record);
    return std::tuple(1, std::min(a, b), std::max(a, b), record);
  });
}

SUPPLE_INSTANTIATE_CLASS_IN_LANES(PackedRows);

}  // namespace supple
