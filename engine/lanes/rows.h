// The constraints of a pack of worlds. A block exists if any lane has it, and adds exact zeros in
// the others. Each lane meets its own blocks in one order whatever the others hold, so its sums
// round the same way.
#pragma once

#include <tuple>

#include "engine/batch/plan.h"
#include "engine/lanes/block.h"

namespace supple::lanes {

// A limit or the dry friction of one dof. It adds to the diagonal.
template <class T>
struct JointRow : Block<T, 1> {
  T sign;
  int dof;
};

// A contact with something that does not move. It adds a stiffness to its link.
template <class T, int N>
struct BodyRows : Block<T, N> {
  Force<T> directions[N];
  int link;
};

// Any other constraint. Each is costly, so every lane packs its own into the first slots.
template <class T, int N>
struct CoupledRows : Block<T, N> {
  T* jacobian;  // N x nv
};

// A list that keeps its items when it is emptied, so that adding one writes nothing.
template <class Item>
class Reused {
 public:
  Item& add() {
    if (size_ == std::ssize(items_)) items_.emplace_back();
    return items_[size_++];
  }
  void clear() { size_ = 0; }
  int size() const { return size_; }
  Item& operator[](int i) { return items_[i]; }
  Item* begin() { return items_.data(); }
  Item* end() { return items_.data() + size_; }

 private:
  std::vector<Item> items_;
  int size_ = 0;
};

// Calls visit(the number of a contact's rows, as a type).
template <class Visit>
auto withSize(int size, Visit visit) {
  switch (size) {
    case 1: return visit(Exactly<1>());
    case 3: return visit(Exactly<3>());
    case 4: return visit(Exactly<4>());
    default: return visit(Exactly<6>());
  }
}

template <class T>
class Rows {
  template <template <class, int> class Kind>
  using BySize =
      std::tuple<Reused<Kind<T, 1>>, Reused<Kind<T, 3>>, Reused<Kind<T, 4>>, Reused<Kind<T, 6>>>;

 public:
  // Where a constraint went: an index among the BodyRows, or else a slot in each lane, -1 for none.
  struct Place {
    int size, index;
    T slot;
  };

  // What one unit of a row's force does to two bodies.
  struct Push {
    Place place;
    int row, bodies[2];
    Force<T> on[2];
  };

  struct Contact {
    Place place;
    int bodies[2];
    Vec3<T> pos, normal;
    T normal_scale;
  };

  explicit Rows(const Model& m) : nv_(m.nv), sketch_(6 * m.nv) { sketch_dofs_.reserve(m.nv); }

  void clear(bool keep_pushes) {
    forEachList([](auto& list) { list.clear(); });
    pushes.clear();
    contacts.clear();
    jacobians_.clear();
    std::ranges::fill(slots_used_, T(0.0));
    coupled_rows_ = 0.0;
    keeps_pushes = keep_pushes;
  }

  template <int N>
  Reused<BodyRows<T, N>>& onBodies() {
    return std::get<Reused<BodyRows<T, N>>>(bodies_);
  }
  template <int N>
  Reused<CoupledRows<T, N>>& coupled() {
    return std::get<Reused<CoupledRows<T, N>>>(coupled_);
  }

  template <class Visit>
  [[gnu::always_inline]] void forEachBlock(Visit visit) {
    forEachList([&](auto& list) {
      for (auto& block : list) visit(block);
    });
  }
  template <class Visit>
  void forEachCoupled(Visit visit) {
    std::apply([&](auto&... lists) { (std::ranges::for_each(lists, visit), ...); }, coupled_);
  }

  // The Jacobian of the next coupled block is written here, a column of up to six at a time.
  T* column(int dof) {
    sketch_dofs_.push_back(dof);
    return &sketch_[6 * (sketch_dofs_.size() - 1)];
  }
  void dropColumns() { sketch_dofs_.clear(); }

  // Its Jacobian is the entries of the columns from `first_row` on.
  template <int N>
  Place addCoupled(MaskOf<T> present, const Terms<T, N>& terms, int first_row = 0) {
    coupled_rows_ += select(present, T(N), T(0.0));
    present = present && !overflowing();
    const T slot = select(present, slots_used_[N], T(-1.0));
    slots_used_[N] += select(present, T(1.0), T(0.0));

    Reused<CoupledRows<T, N>>& slots = coupled<N>();
    for (int s = 0; any(slot >= s); s++) {
      const MaskOf<T> here = !(slot != s);
      if (!any(here)) continue;
      if (s == slots.size()) {
        static_cast<Terms<T, N>&>(slots.add()) = {};
        slots[s].jacobian = jacobians_.filled<T>(N * nv_);
      }
      slots[s].take(here, terms);
      for (int k : upTo(std::ssize(sketch_dofs_))) {
        unrolled<N>([&](int i) {
          T& entry = slots[s].jacobian[i * nv_ + sketch_dofs_[k]];
          entry = select(here, sketch_[6 * k + first_row + i], entry);
        });
      }
    }
    return {N, -1, slot};
  }

  MaskOf<T> overflowing() const { return coupled_rows_ > kMostCoupledRows; }

  // After the solver has run.
  T forceAt(const Place& place, int row) {
    return withSize(place.size, [&](auto size) {
      if (place.index >= 0) return onBodies<size()>()[place.index].force[row];
      T force = 0.0;
      for (int s = 0; const auto& block : coupled<size()>())
        force = select(place.slot != s++, force, block.force[row]);
      return force;
    });
  }

  Reused<JointRow<T>> joints;
  bool keeps_pushes = false;
  Reused<Push> pushes;
  Reused<Contact> contacts;

 private:
  template <class Visit>
  [[gnu::always_inline]] void forEachList(Visit visit) {
    visit(joints);
    std::apply([&](auto&... lists) { (visit(lists), ...); }, bodies_);
    std::apply([&](auto&... lists) { (visit(lists), ...); }, coupled_);
  }

  long nv_;
  BySize<BodyRows> bodies_;
  BySize<CoupledRows> coupled_;
  Arena jacobians_{1 << 16};
  std::vector<T> sketch_;
  std::vector<int> sketch_dofs_;
  T slots_used_[7], coupled_rows_;
};

// Equalities, dry friction and limits. `active` is eq_active.
template <class T>
void addJointRows(const Model& m, const Data<T>& d, const T* active, Rows<T>& rows);

// Sets qacc and qfrc_constraint. Gives the lanes in which that failed.
template <class T>
MaskOf<T> solve(const Model& m, Data<T>& d, const Links& links, Rows<T>& rows);

}  // namespace supple::lanes

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a template
#define SUPPLE_INSTANTIATE_LANES(kernel)        \
  template decltype(kernel<Pack>) kernel<Pack>; \
  template decltype(kernel<FloatPack>) kernel<FloatPack>
// NOLINTEND(bugprone-macro-parentheses)
