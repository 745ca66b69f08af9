// The sink of a pack of worlds. It never forms efc_J, and sorts blocks by what they do to the
// articulated system. A block exists if any lane has it, and adds exact zeros in the others. Each
// lane meets its own blocks in one order whatever the others hold, so its sums round the same way.
#pragma once

#include <functional>
#include <tuple>
#include <vector>

#include "engine/collision/contact_parameters.h"
#include "engine/constraint/block.h"
#include "engine/constraint/capstan_law.h"
#include "engine/constraint/guards/carry.h"
#include "engine/constraint/guards/sliding.h"
#include "engine/constraint/law.h"
#include "engine/data/parameters.h"
#include "engine/data/workspace.h"
#include "engine/math/scalar/lane_scalars.h"

namespace supple {

// A bit for each dof, in a model that has few enough.
using DofSet = uint64_t;
constexpr int kMostDofsInSet = 64;

// A world that has more takes that step alone. Without a JointFactor, their cost is cubic.
inline int mostCoupledRows(const Model& m) { return m.nv <= kMostDofsInSet ? 256 : 64; }

template <class T>
RowLaw<T> select(MaskOf<T> where, const RowLaw<T>& yes, const RowLaw<T>& no) {
  return {select(where, yes.stiffness, no.stiffness), select(where, yes.compliance, no.compliance),
          select(where, yes.low, no.low), select(where, yes.high, no.high)};
}
template <class T>
ConeLaw<T> select(MaskOf<T> where, const ConeLaw<T>& yes, const ConeLaw<T>& no) {
  return {select(where, yes.stiffness, no.stiffness),
          select(where, yes.sliding_stiffness, no.sliding_stiffness), select(where, yes.mu, no.mu)};
}

template <class T>
CapstanLaw<T> select(MaskOf<T> where, const CapstanLaw<T>& yes, CapstanLaw<T> law) {
  law.stiffness = select(where, yes.stiffness, law.stiffness);
  law.tension = select(where, yes.tension, law.tension);
  for (int j : upTo(kMostBends)) {
    law.bound[j] = select(where, yes.bound[j], law.bound[j]);
    law.weight[j] = select(where, yes.weight[j], law.weight[j]);
    law.compliance[j] = select(where, yes.compliance[j], law.compliance[j]);
  }
  return law;
}

// One row, or the directions of a contact with friction. Each direction but the normal is scaled by
// its friction coefficient, and in an elliptic cone the normal by mu. All then have one stiffness,
// the edges of a pyramid are the first row plus or minus another, and a cone is round. A block
// of kMostBends rows is no contact, but the bends of a tendon.
template <class T, int N>
struct PackedBlock {
  static constexpr int kRows = N;
  using Real = T;
  using Law = std::conditional_t<N == 1, RowLaw<T>,
                                 std::conditional_t<N == kMostBends, CapstanLaw<T>, ConeLaw<T>>>;

  // Zeros stand for a constraint that a lane does not have.
  void keepOnly(MaskOf<T> present) {
    law = select(present, law, Law{});
    unrolled<N>([&](int i) {
      reference[i] = select(present, reference[i], T(0.0));
      force[i] = 0.0;
    });
  }

  void take(MaskOf<T> lanes, const PackedBlock& other) {
    law = select(lanes, other.law, law);
    unrolled<N>([&](int i) {
      reference[i] = select(lanes, other.reference[i], reference[i]);
      force[i] = select(lanes, other.force[i], force[i]);
    });
  }

  Law law;
  T reference[N];  // aref
  T force[N];      // once it is solved
};

// A limit or the dry friction of one dof. It adds to the diagonal.
template <class T>
struct DofBlock : PackedBlock<T, 1> {
  T sign;
  int dof;
};

// A contact with something that does not move. It adds a stiffness to its body.
template <class T, int N>
struct BodyBlock : PackedBlock<T, N> {
  Force<T> directions[N];  // what a unit of each row's force does to the body
  int body;
};

// Any other constraint. Each is costly, so every lane packs its own into the first slots.
template <class T, int N>
struct CoupledBlock : PackedBlock<T, N> {
  T* jacobian;  // N x nv
  T tree;       // one of those that it moves, or -1
  DofSet dofs;  // that it moves in any lane
};

static_assert(kMostBends > kMostBlockRows);
template <class T>
using CapstanBlock = CoupledBlock<T, kMostBends>;

template <Scalar T>
struct BendsBlock;

// A list that keeps its items when it is emptied, so that adding one writes nothing.
template <class Item>
class ReusedList {
 public:
  Item& add() {
    if (size_ == std::ssize(items_)) items_.emplace_back();
    return items_[size_++];
  }
  void reserve(size_t count) { items_.reserve(count); }
  void clear() { size_ = 0; }
  int size() const { return size_; }
  Item& operator[](int i) { return items_[i]; }
  const Item& operator[](int i) const { return items_[i]; }
  Item* begin() { return items_.data(); }
  Item* end() { return items_.data() + size_; }
  const Item* begin() const { return items_.data(); }
  const Item* end() const { return items_.data() + size_; }

 private:
  std::vector<Item> items_;
  int size_ = 0;
};

// A List for each type of block, in the order in which they are summed.
template <class T, template <class> class List>
using BlockLists =
    std::tuple<List<DofBlock<T>>, List<BodyBlock<T, 1>>, List<BodyBlock<T, 3>>,
               List<BodyBlock<T, 4>>, List<BodyBlock<T, 6>>, List<CoupledBlock<T, 1>>,
               List<CoupledBlock<T, 3>>, List<CoupledBlock<T, 4>>, List<CoupledBlock<T, 6>>,
               List<CapstanBlock<T>>>;

template <class T>
class PackedRows {
 public:
  // Where a block went: an index among the BodyBlocks, or else a slot in each lane, -1 for none.
  struct Place {
    int rows, index;
    T slot;
  };

  // What is kept, on request, to read the forces after the solve, or to change the blocks.
  struct ContactRecord {
    // One of those that its rows move.
    int treeIn(const Model& m) const {
      return m.dof_treeid[std::max(lastDof(m, bodies[0]), lastDof(m, bodies[1]))];
    }

    Place place;
    ContactPair pair;
    int bodies[2];
    bool has_rows;  // false in a gap, and if nothing moves it
    MaskOf<T> present;
    T distance;
    Vec3<T> pos;
    Mat3<T> frame;
    T scales[kMostBlockRows];
    Heading<T> heading;
    T adhesion;
    // Only if it has rows. The velocities are scaled, and the rest is of the normal.
    T violation, inverse_inertia, velocity[kMostBlockRows];
    SoftnessOf<T> softness;
  };
  struct RowRecord {
    mjtConstraint type;
    int id;
    int tree;     // one of those that it moves
    Place place;  // with no rows, its index is among the DofBlocks
    MaskOf<T> present;
    T violation, velocity, inverse_inertia;
    SoftnessOf<T> softness;
    T sign;  // -1 at an upper limit
  };

  PackedRows(const Model& m, const Data<T>& d);

  // Starts anew, with the blocks of every kind but contacts.
  void begin(bool keep_records);
  void addContacts(const ContactParameters<T>& contact, const ContactPair& pair,
                   const ManifoldOf<T>& manifold);

  // For the kinds. write_bias(rows) gives the second derivative of C when qacc is zero.
  void add(const Block<T>& block, const DofJacobian<T>& jacobian);
  template <int N, class WriteBias = NoBias>
  void add(const Block<T, N>& block, const SparseJacobian<T, N>& jacobian,
           WriteBias write_bias = {});
  void add(const BendsBlock<T>& block);
  // Gives those blocks ten_tref, which follows actuation and so comes after the rows are made.
  void takeTensions();

  MaskOf<T> overflowing() const { return coupled_rows_ > mostCoupledRows(m_); }
  // The lanes that must take this step alone.
  MaskOf<T> unfit() const { return overflowing() || too_stiff_; }
  // The lowest tree that rows join to this one. Without islands, that is the first for all.
  T islandOf(int tree) const { return islands_[tree]; }

  template <class B>
  ReusedList<B>& list() {
    return std::get<ReusedList<B>>(lists_);
  }

  // Puts the trees of these dofs in one island.
  void joinTrees(MaskOf<T> present, std::span<const int> dofs);

  // Adds a row that only pushes for one edge of a contact's pyramid. It has no law yet.
  Place addEdge(const ContactRecord& contact, int edge, MaskOf<T> lanes);

  // Each lane's own block of N rows, or zeros.
  template <int N>
  PackedBlock<T, N> blockAt(const Place& place);
  template <int N>
  void setBlockAt(const Place& place, MaskOf<T> lanes, const PackedBlock<T, N>& block);

  template <class Visit>
  void forEachBlock(Visit visit) {
    std::apply([&](auto&... lists) { (std::ranges::for_each(lists, std::ref(visit)), ...); },
               lists_);
  }

  // After the solve. A contact's force is on its second body, and in its frame.
  T forceAt(const Place& place, int row) const;
  Force<T> contactForce(const ContactRecord& contact) const;
  const ReusedList<ContactRecord>& contacts() const { return contact_records_; }
  // In the order of mj_collision.
  void listContacts(std::vector<const ContactRecord*>& sorted) const;
  void listContacts(std::span<const ContactRecord*> sorted) const;  // with room for just those
  const ReusedList<RowRecord>& rows() const { return row_records_; }
  // The same, in short, whether records are kept or not.
  const auto& guardedRows() const { return guarded_rows_; }
  // Once the rows are complete, and before a metric joins more trees.
  void noteIslands() { row_islands_ = islands_; }
  // Writes what the guards carry into the next step.
  void carryForward(Data<T>& d);

 private:
  template <int N>
  class ContactPacker;

  // What the guards need beside the forces.
  struct GuardedRow {
    mjtConstraint type;
    int id, tree;
    Place place;
    MaskOf<T> present;
    T sign, compliance;
    RowLoad<T> load;
  };
  struct GuardedContact {
    Place place;
    T compliance, normal_scale, adhesion;
    ContactTouch<T> touch;
    ContactLoad<T> load;  // if a side has settled
  };

  template <int N>
  PackedBlock<T, 1> packRow(const Block<T, N>& block, const SoftnessOf<T>& softness, int row,
                            T velocity) const;

  // Its Jacobian is the rows from `first_row` on.
  template <int N, int kAllRows>
  Place addCoupled(MaskOf<T> present, const PackedBlock<T, N>& block,
                   const SparseJacobian<T, kAllRows>& jacobian, int first_row = 0);
  template <int N>
  void record(const Block<T, N>& block, const SoftnessOf<T>& softness, int row, int dof,
              const Place& place, T velocity, T sign, const PackedBlock<T, 1>& packed);
  template <int N>
  void addSlot(ReusedList<CoupledBlock<T, N>>& slots);
  template <int N>
  T forceIn(const Place& place, int row) const;
  void checkCompliance(MaskOf<T> present, T compliance);
  template <int N>
  SoftnessOf<T> softnessOf(const Block<T, N>& block) const;
  void addWithoutRows(const ContactPair& pair, int dim, const ContactPointOf<T>& point,
                      MaskOf<T> lanes);
  // Calls visit(block, the lanes whose block it is).
  template <int N, class Visit>
  void forEachHolder(const Place& place, Visit visit);

  const Model& m_;
  const Data<T>& d_;
  BlockLists<T, ReusedList> lists_;
  Arena jacobians_{1 << 20};
  std::vector<T> islands_, row_islands_;
  T slots_used_[kMostBends + 1], coupled_rows_;
  MaskOf<T> too_stiff_;
  bool keeps_records_ = false, guarded_ = false;
  ReusedList<GuardedRow> guarded_rows_;
  ReusedList<GuardedContact> guarded_contacts_;
  ReusedList<ContactRecord> contact_records_;
  ReusedList<RowRecord> row_records_;
  ReusedList<std::pair<int, Place>> capstans_;  // with their tendons
};

// A row that its bodies can hardly move, as when a wheel on a fixed axle touches the floor, has
// almost no compliance. It turns the rounding of its Jacobian into large forces.
template <class T>
void PackedRows<T>::checkCompliance(MaskOf<T> present, T compliance) {
  constexpr double kLeast = kSinglePrecision<T> ? 1e-7 : 1e-12;  // times 1 / the mean inertia
  const T relative = compliance * parameters(m_, d_).stat.meaninertia;
  too_stiff_ = too_stiff_ || (present && (relative < kLeast || compliance <= mjMINVAL));
}

// A slot keeps its Jacobian from step to step, so only the columns that it had need clearing.
template <class T>
template <int N>
void PackedRows<T>::addSlot(ReusedList<CoupledBlock<T, N>>& slots) {
  CoupledBlock<T, N>& slot = slots.add();
  const int nv = static_cast<int>(m_.nv);
  T* const jacobian = slot.jacobian ? slot.jacobian : jacobians_.filled<T>(N * nv);
  forEachBit(slot.dofs, [&](int first) {
    for (int k = first; k < nv; k += kMostDofsInSet)
      unrolled<N>([&](int i) { jacobian[i * nv + k] = 0.0; });
  });
  slot = {{}, jacobian, -1.0, 0};
}

template <class T>
template <int N, int kAllRows>
auto PackedRows<T>::addCoupled(MaskOf<T> present, const PackedBlock<T, N>& block,
                               const SparseJacobian<T, kAllRows>& jacobian, int first_row)
    -> Place {
  coupled_rows_ += select(present, T(N), T(0.0));
  present = present && !overflowing();
  const T slot = select(present, slots_used_[N], T(-1.0));
  slots_used_[N] += select(present, T(1.0), T(0.0));

  auto& slots = list<CoupledBlock<T, N>>();
  for (int s = 0; any(slot >= s); s++) {
    const MaskOf<T> here = !(slot != s);
    if (!any(here)) continue;
    assert(s <= slots.size() && "a lane fills its slots in order");
    if (s == slots.size()) addSlot(slots);
    CoupledBlock<T, N>& target = slots[s];
    target.law = select(here, block.law, target.law);
    target.tree = select(here, T(m_.dof_treeid[jacobian.dofs[0]]), target.tree);
    unrolled<N>([&](int i) {
      target.reference[i] = select(here, block.reference[i], target.reference[i]);
    });
    for (int k : upTo(std::ssize(jacobian.dofs))) {
      target.dofs |= DofSet{1} << jacobian.dofs[k] % kMostDofsInSet;
      unrolled<N>([&](int i) {
        T& entry = target.jacobian[i * m_.nv + jacobian.dofs[k]];
        entry = select(here, jacobian.at(first_row + i, k), entry);
      });
    }
  }
  return {N, -1, slot};
}

template <class T>
template <int N, class Visit>
void PackedRows<T>::forEachHolder(const Place& place, Visit visit) {
  if constexpr (N == 1) {
    if (place.rows == 0) return visit(list<DofBlock<T>>()[place.index], everywhere<T>(true));
  }
  if (place.index >= 0) return visit(list<BodyBlock<T, N>>()[place.index], everywhere<T>(true));
  for (int s = 0; auto& block : list<CoupledBlock<T, N>>()) {
    if (const MaskOf<T> here = !(place.slot != s++); any(here)) visit(block, here);
  }
}

template <class T>
template <int N>
PackedBlock<T, N> PackedRows<T>::blockAt(const Place& place) {
  PackedBlock<T, N> own{};
  forEachHolder<N>(place,
                   [&](const PackedBlock<T, N>& block, MaskOf<T> here) { own.take(here, block); });
  return own;
}

template <class T>
template <int N>
void PackedRows<T>::setBlockAt(const Place& place, MaskOf<T> lanes,
                               const PackedBlock<T, N>& block) {
  forEachHolder<N>(
      place, [&](PackedBlock<T, N>& held, MaskOf<T> here) { held.take(here && lanes, block); });
}

// Calls visit(the number of a contact's directions, as a type).
template <class Visit>
auto withDirections(int dim, Visit visit) {
  switch (dim) {
    case 1: return visit(Exactly<1>());
    case 3: return visit(Exactly<3>());
    case 4: return visit(Exactly<4>());
    default: return visit(Exactly<6>());
  }
}

}  // namespace supple
