// Lanes never form A = J inverse(M) J'. With Y the whitened rows, A = Y Y', so the slope of a row
// is
//   J qacc - aref + Y z,     z = Y' (the change of the forces so far).
// A contact's rows are scaled as PackedBlock describes.
#include "engine/solver/dual/lane_noslip.h"

#include "engine/constraint/rows.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/dynamics/tree/whiten.h"
#include "engine/math/scalar/lane_scalars.h"
#include "engine/solver/cost_scale.h"
#include "engine/solver/dual/relax.h"

namespace supple {
namespace {

// One column of K rows.
template <class T, int K>
struct Column {
  void operator+=(const Column& other) {
    unrolled<K>([&](int i) { rows[i] += other.rows[i]; });
  }
  void operator-=(const Column& other) {
    unrolled<K>([&](int i) { rows[i] -= other.rows[i]; });
  }
  Column operator*(T factor) const {
    Column product;
    unrolled<K>([&](int i) { product.rows[i] = rows[i] * factor; });
    return product;
  }
  friend Column operator*(T factor, const Column& column) { return column * factor; }

  T rows[K];
};

// The rows of friction of a block of N rows: one of dry friction, or all of a contact's but its
// normal.
template <class T, int N>
struct Friction {
  static constexpr int kFirst = N == 1 ? 0 : 1;
  static constexpr int K = N - kFirst;

  PackedBlock<T, N> block;
  typename PackedRows<T>::Place place;
  std::span<const int> dofs, whitened_dofs;
  const Column<T, K>*jacobian, *whitened;
  T curvature[K][K];
  T first_slope[K], first_force[K];
  T room[K];  // the sum of each two edges of a pyramid; first in a cone, the normal force
};

template <class T>
class Noslip {
 public:
  using Mask = MaskOf<T>;

  Noslip(const Model& m, Data<T>& d, PackedRows<T>& rows)
      : m_(m),
        d_(d),
        rows_(rows),
        scratch_(d),
        whiteners_{{m, d, scratch_}, {m, d, scratch_}, {m, d, scratch_}, {m, d, scratch_}},
        items_(scratch_.arena(), rows.rows().size() + rows.contacts().size()),
        dropped_cost_(scratch_.filled<T>(m.ntree)),
        moved_(scratch_.filled<T>(m.nv)) {}

  void run() {
    for (const auto& row : rows_.rows()) addRow(row);
    const size_t count = rows_.contacts().size();
    const std::span contacts(scratch_.array<const typename PackedRows<T>::ContactRecord*>(count),
                             count);
    rows_.listContacts(contacts);
    for (const auto* contact : contacts) {
      if (contact->has_rows)
        withDirections(contact->place.rows, [&](auto n) { addContact<n()>(*contact); });
    }
    if (items_.size() == 0) return;
    for (int island : upTo(m_.ntree)) sweepIsland(island);

    T* change = scratch_.filled<T>(m_.nv);
    for (const Item& item : items_)
      visit(item, [&](auto& friction) { publish(friction, item.present, change); });
    for (int i : upTo(m_.nv)) d_.qfrc_constraint[i] += change[i];
    solveInertia(m_, d_, change);
    for (int i : upTo(m_.nv)) d_.qacc[i] += change[i];
  }

 private:
  struct Item {
    void* friction;  // a Friction<T, size>
    int size, tree;
    Mask present;
  };

  template <class Visit>
  static void visit(const Item& item, Visit visit) {
    withDirections(item.size,
                   [&](auto n) { visit(*static_cast<Friction<T, n()>*>(item.friction)); });
  }

  // The cost R f^2 / 2 that dropping R takes away counts toward the gain of the first sweep.
  void addRow(const typename PackedRows<T>::RowRecord& row) {
    const PackedBlock<T, 1> block = rows_.template blockAt<1>(row.place);
    dropped_cost_[row.tree] += 0.5 * block.law.compliance * square(block.force[0]);
    if (row.type != mjCNSTR_FRICTION_DOF && row.type != mjCNSTR_FRICTION_TENDON) return;

    const T one = 1.0;
    const SparseRow<T> gradient = row.type == mjCNSTR_FRICTION_DOF ? SparseRow<T>{&row.id, &one, 1}
                                                                   : tendonRow(m_, d_, row.id);
    auto* jacobian = scratch_.array<Column<T, 1>>(gradient.size);
    for (int k : upTo(gradient.size)) jacobian[k] = {gradient.values[k]};
    add<1>(block, row.place, row.present, {gradient.columns, gradient.columns + gradient.size},
           jacobian);
  }

  template <int N>
  [[gnu::noinline]] void addContact(const typename PackedRows<T>::ContactRecord& contact) {
    const PackedBlock<T, N> block = rows_.template blockAt<N>(contact.place);
    const int first = contact.bodies[0], second = contact.bodies[1];
    T& dropped_cost = dropped_cost_[contact.treeIn(m_)];
    if constexpr (N == 1) {
      dropped_cost += 0.5 * block.law.compliance * square(block.force[0]);
    } else {
      const Mask pressed = block.force[0] > 0.0;
      if (!any(pressed)) return;
      const int most = chainLength(m_, first) + chainLength(m_, second);
      int* dofs = scratch_.array<int>(most);
      auto* jacobian = scratch_.array<Column<T, N - 1>>(most);
      const Vec3<T> offsets[] = {offsetIn(m_, d_, first, contact.pos),
                                 offsetIn(m_, d_, second, contact.pos)};
      T normal_excess = -block.reference[0];
      int start = most;
      forEachDofBetween(m_, first, second, [&](int dof, int side) {
        const Vec3<T> parts[] = {d_.cdof[dof].at(offsets[side]), d_.cdof[dof].angular};
        const auto rate = [&](int i) {
          return dot(contact.frame[i % 3], parts[i / 3]) *
                 (side ? contact.scales[i] : -contact.scales[i]);
        };
        dofs[--start] = dof;
        normal_excess += rate(0) * d_.qacc[dof];
        unrolled<N - 1>([&](int k) { jacobian[start].rows[k] = rate(k + 1); });
        contact.heading.turn(jacobian[start].rows[0], jacobian[start].rows[1]);
      });
      Friction<T, N>& friction =
          add<N>(block, contact.place, pressed, {dofs + start, dofs + most}, jacobian + start);
      const T squares = isPyramidal(m_) ? findEdges(friction, normal_excess)
                                        : findEllipse(friction, contact.scales[0]);
      dropped_cost += select(pressed, 0.5 * squares / block.law.stiffness, T(0.0));
    }
  }

  // These two fill `room`, and give the sum of the squared forces of the rows.
  template <int N>
  static T findEdges(Friction<T, N>& friction, T normal_excess) {
    const UnilateralLaw<T> edge{friction.block.law.stiffness};
    T squares = 0.0;
    unrolled<N - 1>([&](int k) {
      const T excess = friction.first_slope[k];
      const T both = edge.force(normal_excess + excess) + edge.force(normal_excess - excess);
      friction.room[k] = max(both, abs(friction.first_force[k]));
      squares += 0.5 * (square(both) + square(friction.first_force[k]));
    });
    return squares;
  }

  template <int N>
  static T findEllipse(Friction<T, N>& friction, T normal_scale) {
    friction.room[0] = normal_scale * friction.block.force[0];
    T squares = 0.0;
    for (const T& force : friction.block.force) squares += square(force);
    return squares;
  }

  template <int N, int K = Friction<T, N>::K>
  Friction<T, N>& add(const PackedBlock<T, N>& block, const typename PackedRows<T>::Place& place,
                      Mask present, std::span<const int> dofs, const Column<T, K>* jacobian) {
    Friction<T, N>& friction = *scratch_.array<Friction<T, N>>(1);
    items_.push({&friction, N, m_.dof_treeid[dofs[0]], present});
    friction.block = block;
    friction.place = place;
    friction.dofs = dofs;
    friction.jacobian = jacobian;

    auto& whitener = std::get<WhitenerOf<Column<T, K>, T>>(whiteners_);
    Column<T, K> acceleration{};
    for (int k : upTo(std::ssize(dofs))) {
      whitener.add(dofs[k], jacobian[k]);
      acceleration += jacobian[k] * d_.qacc[dofs[k]];
    }
    const auto [columns, values, count] = whitener.finish();
    friction.whitened_dofs = {scratch_.copy(columns, count), static_cast<size_t>(count)};
    friction.whitened = scratch_.copy(values, count);
    for (int i : upTo(K)) {
      friction.first_slope[i] = acceleration.rows[i] - block.reference[friction.kFirst + i];
      friction.first_force[i] = block.force[friction.kFirst + i];
      for (int j : upTo(i + 1)) {
        T sum = 0.0;
        for (int k : upTo(count)) sum += values[k].rows[i] * values[k].rows[j];
        friction.curvature[i][j] = friction.curvature[j][i] = sum;
      }
    }
    return friction;
  }

  // That of each lane whose lowest tree is `island`.
  void sweepIsland(int island) {
    const auto has = [&](int tree) { return !(rows_.islandOf(tree) != island); };
    const auto& own = parameters(m_, d_);
    const T negligible = own.opt.noslip_tolerance * islandInertia<T>(m_, own, has).trace;
    Mask running = has(island);
    T gain = 0.0;
    for (int t : upTo(m_.ntree)) gain += select(has(t), dropped_cost_[t], T(0.0));
    for (int sweep = 0; sweep < m_.opt.noslip_iterations && any(running); sweep++) {
      for (const Item& item : items_) {
        const Mask lanes = running && item.present && has(item.tree);
        if (any(lanes)) visit(item, [&](auto& friction) { gain += relax(friction, lanes); });
      }
      running = running && gain >= negligible;
      gain = 0.0;
    }
  }

  template <int N>
  T slopeOf(const Friction<T, N>& friction, int i) const {
    T slope = friction.first_slope[i];
    for (int k = 0; int dof : friction.whitened_dofs)
      slope += friction.whitened[k++].rows[i] * moved_[dof];
    return slope;
  }

  template <int N>
  void setForce(Friction<T, N>& friction, int i, Mask lanes, T force) {
    T& held = friction.block.force[friction.kFirst + i];
    const T change = select(lanes, force - held, T(0.0));
    held = select(lanes, force, held);
    for (int k = 0; int dof : friction.whitened_dofs)
      moved_[dof] += friction.whitened[k++].rows[i] * change;
  }

  // Each gives the fall in cost.
  [[gnu::noinline]] T relax(Friction<T, 1>& friction, Mask lanes) {
    const T slope = slopeOf(friction, 0);
    const T curvature = max(friction.curvature[0][0], mjMINVAL);
    const RowLaw<T>& law = friction.block.law;
    const auto [force, gain] = relaxBounded(friction.block.force[0], slope, curvature,
                                            slope / curvature, law.low, law.high);
    setForce(friction, 0, lanes, force);
    return select(lanes, gain, T(0.0));
  }

  template <int N>
  [[gnu::noinline]] T relax(Friction<T, N>& friction, Mask lanes) {
    return isPyramidal(m_) ? relaxEdges(friction, lanes) : relaxEllipse(friction, lanes);
  }

  // Two edges are the normal row plus and minus another, whose force is the difference of theirs.
  template <int N>
  T relaxEdges(Friction<T, N>& friction, Mask lanes) {
    T total = 0.0;
    for (int k : upTo(N - 1)) {
      const T force = friction.block.force[k + 1];
      const auto [shift, gain] =
          shiftBetweenEdges(0.5 * (friction.room[k] + force), 0.5 * (friction.room[k] - force),
                            2.0 * slopeOf(friction, k), 4.0 * friction.curvature[k][k]);
      setForce(friction, k, lanes, force + 2.0 * shift);
      total += gain;
    }
    return select(lanes, total, T(0.0));
  }

  template <int N>
  T relaxEllipse(Friction<T, N>& friction, Mask lanes) {
    FrictionMatrix<T> a;
    a.size = N - 1;
    T slopes[N - 1];
    T forces[N - 1];
    for (int i : upTo(N - 1)) {
      std::ranges::copy(friction.curvature[i], a.entries[i]);
      slopes[i] = slopeOf(friction, i);
      forces[i] = friction.block.force[i + 1];
    }
    const T gain = relaxFriction(a, slopes, friction.room[0], lanes, forces);
    for (int i : upTo(N - 1)) setForce(friction, i, lanes, forces[i]);
    return gain;
  }

  // Gives the block its forces, and adds J' times their change to `total`.
  template <int N>
  void publish(const Friction<T, N>& friction, Mask present, T* total) {
    rows_.setBlockAt(friction.place, present, friction.block);
    for (int i : upTo(friction.K)) {
      const T change = friction.block.force[friction.kFirst + i] - friction.first_force[i];
      for (int k = 0; int dof : friction.dofs)
        total[dof] += friction.jacobian[k++].rows[i] * change;
    }
  }

  template <int... K>
  using Whiteners = std::tuple<WhitenerOf<Column<T, K>, T>...>;

  const Model& m_;
  Data<T>& d_;
  PackedRows<T>& rows_;
  Scratch scratch_;
  Whiteners<1, 2, 3, 5> whiteners_;
  ArenaList<Item> items_;
  T* const dropped_cost_;  // by tree
  T* const moved_;         // z
};

}  // namespace

template <class T>
void removeSlip(const Model& m, Data<T>& d, PackedRows<T>& rows) {
  Noslip<T>(m, d, rows).run();
}
SUPPLE_INSTANTIATE_IN_LANES(removeSlip);

}  // namespace supple
