// Solves (M + J'KJ + diagonal) a = force in linear time, where each K is a 6x6 stiffness between
// one body and the world: the articulated body algorithm (Featherstone, ch. 7) with no velocities.
// From the leaves, each dof with the axis S and the articulated inertia I has
//   pivot = S' I S + diagonal     own = (force + S' p) / pivot     reaction = -I S / pivot
// and passes on I + reaction (I S)' and p - I S own. Then, from the roots,
//   a = own + reaction . (the acceleration of what carries the dof)
#pragma once

#include <vector>

#include "engine/base/prefetch.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/passive/drive.h"
#include "engine/math/scalar/pack.h"

namespace supple {

[[gnu::always_inline]] inline auto& component(auto& force, int i) {
  return i < 3 ? force.angular[i] : force.linear[i - 3];
}

// GCC would store so many zeros by a string instruction, which is slow to start.
[[gnu::always_inline]] inline void clear(auto& force) {
  unrolled<6>([&](int i) { component(force, i) = 0.0; });
}

// The lower triangle of a symmetric matrix.
template <class T, int N>
struct Symmetric {
  static constexpr int kEntries = N * (N + 1) / 2;
  static constexpr int indexOf(int i, int j) {
    return i > j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i;
  }

  T& operator()(int i, int j) { return entries[indexOf(i, j)]; }
  const T& operator()(int i, int j) const { return entries[indexOf(i, j)]; }

  T entries[kEntries];
};

// A spatial inertia that need not be a rigid body's.
template <class T>
struct ArticulatedInertia : Symmetric<T, 6> {
  using Symmetric<T, 6>::entries;

  // Adds a b', which with the caller's other terms must be symmetric.
  [[gnu::always_inline]] void addProduct(const Force<T>& a, const Force<T>& b) {
    unrolled<6>([&](int i) {
      unrolled<6>([&](int j) {
        if (j <= i) (*this)(i, j) += component(a, i) * component(b, j);
      });
    });
  }

  [[gnu::always_inline]] Force<T> operator*(const Motion<T>& v) const {
    Force<T> product;
    unrolled<6>([&](int i) {
      const auto half = [&](int j) {  // so that neither waits for the other
        return (*this)(i, j) * v[j] + (*this)(i, j + 1) * v[j + 1] + (*this)(i, j + 2) * v[j + 2];
      };
      component(product, i) = half(0) + half(3);
    });
    return product;
  }

  [[gnu::always_inline]] void operator+=(const ArticulatedInertia& b) {
#pragma GCC unroll 21
    for (int k = 0; k < 21; k++) entries[k] += b.entries[k];
  }

  [[gnu::always_inline]] void operator+=(const Inertia<T>& b) {
    ArticulatedInertia& a = *this;
    const Vec3<T>& h = b.first_moment;
    unrolled<3>([&](int i) {
      a(i, i) += b.diagonal[i];
      a(i + 3, i + 3) += b.mass;
    });
    a(1, 0) += b.xy;
    a(2, 0) += b.xz;
    a(2, 1) += b.yz;
    a(0, 4) -= h.z;
    a(0, 5) += h.y;
    a(1, 3) += h.z;
    a(1, 5) -= h.x;
    a(2, 3) -= h.y;
    a(2, 4) += h.x;
  }

  [[gnu::always_inline]] void clear() {
#pragma GCC unroll 21
    for (T& value : entries) value = 0.0;
  }
};

// A body that has dofs, with the bodies that are welded to it.
struct Link {
  int parent, first_dof, dof_count;
  bool is_free;
};

// Parents precede their children.
struct Links : std::vector<Link> {
  explicit Links(const Model& m) : of_body(m.nbody, -1) {
    for (int b : rootToLeaves(m)) {
      of_body[b] = of_body[m.body_parentid[b]];
      if (m.body_dofnum[b] == 0) continue;
      push_back({of_body[b], m.body_dofadr[b], m.body_dofnum[b],
                 m.jnt_type[m.body_jntadr[b]] == mjJNT_FREE});
      of_body[b] = count() - 1;
    }
  }
  int count() const { return static_cast<int>(size()); }

  std::vector<int> of_body;  // -1 if no dof moves it
};

// Spatial forces on some of the links, on their way to the dofs.
template <class T>
class LinkForces {
 public:
  LinkForces(int count, Arena& arena)
      : forces_(arena.array<Force<T>>(count)), loaded_(arena.filled<bool>(count)) {}

  [[gnu::always_inline]] Force<T>& on(int link) {
    if (!std::exchange(loaded_[link], true)) clear(forces_[link]);
    return forces_[link];
  }
  // Null if it has none. It has none afterwards.
  const Force<T>* take(int link) {
    return std::exchange(loaded_[link], false) ? forces_ + link : nullptr;
  }

 private:
  Force<T>* forces_;
  bool* loaded_;
};

template <class T>
class Articulation {
 public:
  Articulation(const Model& m, const Data<T>& d, Arena& arena)
      : links(m),
        armature(arena.array<T>(m.nv)),
        diagonal(arena.array<T>(m.nv)),
        inverse_pivot(arena.array<T>(m.nv)),
        own_acceleration(arena.array<T>(m.nv)),
        motion(arena.array<Motion<T>>(links.count())),
        forces(links.count(), arena),
        m_(m),
        d_(d),
        rigid_(arena.array<const Inertia<T>*>(links.count())),
        welded_(arena.array<Inertia<T>>(links.count())),
        stiffness_(arena.array<ArticulatedInertia<T>>(links.count())),
        stiffened_(arena.filled<bool>(links.count())),
        watched_(arena.filled<bool>(links.count())),
        reaction_(arena.array<Force<T>>(m.nv)),
        momenta_(arena.array<Force<T>>(m.nv)),
        listed_dofs_(arena.array<int>(m.nv)),
        second_forces_(links.count(), arena) {}

  // Takes the inertias of the data's present pose.
  [[gnu::flatten]] void update() {
    for (int i : upTo(m_.nv)) armature[i] = dofArmature(m_, parameters(m_, d_), i);
    for (int b : rootToLeaves(m_)) {
      const int link = links.of_body[b];
      if (m_.body_dofnum[b] > 0) {
        rigid_[link] = d_.cinert + b;
      } else if (link >= 0) {
        if (rigid_[link] != welded_ + link) welded_[link] = *rigid_[link];
        welded_[link] += d_.cinert[b];
        rigid_[link] = welded_ + link;
      }
    }
  }

  // From now on, all else is about these trees alone.
  void selectTrees(int first, int last) {
    first_dof_ = m_.tree_dofadr[first];
    end_dof_ = m_.tree_dofadr[last] + m_.tree_dofnum[last];
    first_link_ = links.of_body[m_.dof_bodyid[first_dof_]];
    end_link_ = links.of_body[m_.dof_bodyid[end_dof_ - 1]] + 1;
  }
  Counter<1> dofs() const { return {first_dof_, end_dof_}; }
  Counter<-1> dofsFromLast() const { return {end_dof_ - 1, first_dof_ - 1}; }

  // Starts from the model's own inertia. Constraints then add to `diagonal` and to stiffnessOn.
  void begin() {
    for (int i : dofs()) diagonal[i] = armature[i];
    for (int l : leavesFirst()) stiffened_[l] = false;
  }

  [[gnu::always_inline]] ArticulatedInertia<T>& stiffnessOn(int link) {
    if (!std::exchange(stiffened_[link], true)) stiffness_[link].clear();
    return stiffness_[link];
  }

  // Adds J'KJ to a matrix, and uses up the links' stiffness. row_of(i) gives the matrix's row, up
  // to the diagonal.
  template <class RowOf>
  void addStiffnessTo(RowOf row_of) {
    int count = 0;
    for (int l : leavesFirst()) {
      if (!stiffened_[l]) continue;
      listMomenta(links[l], stiffness_[l], count);
      if (links[l].parent >= 0) stiffnessOn(links[l].parent) += stiffness_[l];
    }
    addRows(count, row_of);
  }

  // Factors the system, and fills own_acceleration for the force -gradient. Gives the least pivot.
  [[gnu::noinline, gnu::flatten]] T eliminate(const T* gradient) {
    T least = INFINITY;
    ArticulatedInertia<T> inertia;  // along a chain, these stay in registers
    inertia.clear();
    Force<T> force{};
    for (int l : leavesFirst()) {
      const Link link = links[l];
      inertia += *rigid_[l];
      prefetchItems<1>(0, rigid_[std::max(l - 1, 0)]);
      if (stiffened_[l]) inertia += stiffness_[l];
      if (const Force<T>* passed = forces.take(l)) force += *passed;
      const int last = link.first_dof + link.dof_count - 1;
      for (int i = last; i >= link.first_dof + (link.is_free ? 3 : 0); i--) {
        const Motion<T>& axis = d_.cdof[i];
        const Force<T> momentum = inertia * axis;
        prefetchItems<1>(i - 1, d_.cdof);
        const T pivot = dot(axis, momentum) + diagonal[i];
        const T inverse = 1.0 / pivot;
        const T own = (dot(axis, force) - gradient[i]) * inverse;
        least = min(least, pivot);
        inverse_pivot[i] = inverse;
        own_acceleration[i] = own;
        reaction_[i] = momentum * -inverse;
        inertia.addProduct(reaction_[i], momentum);
        force -= momentum * own;
      }
      if (link.is_free)
        least = min(least, eliminateTranslation(link.first_dof, gradient, inertia, force));
      if (link.parent == l - 1) continue;
      if (link.parent >= 0) {
        stiffnessOn(link.parent) += inertia;
        forces.on(link.parent) += force;
      }
      inertia.clear();
      clear(force);
    }
    return least;
  }

  // Carries two more vectors of joint forces through the elimination, in place; one alone would
  // wait on its own sums. For any two, a' inverse(system) b is then the sum of a[i] b[i]
  // inverse_pivot[i].
  [[gnu::noinline, gnu::flatten]] void carry(T* first, T* second) {
    Force<T> a{}, b{};
    for (int l : leavesFirst()) {
      const Link link = links[l];
      if (const Force<T>* passed = forces.take(l)) {
        a += *passed;
        b += *second_forces_.take(l);
      }
      for (int i = link.first_dof + link.dof_count - 1; i >= link.first_dof; i--) {
        pass(i, first[i], a);
        pass(i, second[i], b);
      }
      if (link.parent == l - 1) continue;
      if (link.parent >= 0) {
        forces.on(link.parent) += a;
        second_forces_.on(link.parent) += b;
      }
      clear(a);
      clear(b);
    }
  }

  struct StepProducts {
    void add(T step, T gradient) {
      with_gradient += step * gradient;
      with_itself += step * step;
    }

    T with_gradient, with_itself;
  };

  // From the roots to the leaves. Fills `motion`. The products cost nothing here, where each dof
  // waits for the one before. In the lanes that are `given`, own_acceleration is the answer
  // already.
  [[gnu::noinline, gnu::flatten]] StepProducts substitute(const T* gradient, MaskOf<T> given,
                                                          T* acceleration) {
    StepProducts products{};
    sweep([&](int i, const Motion<T>& carrier) {
      const T own =
          select(given, own_acceleration[i], own_acceleration[i] + dot(carrier, reaction_[i]));
      acceleration[i] = own;
      products.add(own, gradient[i]);
      return own;
    });
    return products;
  }

  // Fills `motion` for given accelerations.
  [[gnu::noinline, gnu::flatten]] void move(const T* acceleration) {
    sweep([&](int i, const Motion<T>& /*carrier*/) { return acceleration[i]; });
  }

  // The same for the links that have been watched since the last time, and those that carry them.
  void watch(int link) {
    while (link >= 0 && !std::exchange(watched_[link], true)) link = links[link].parent;
  }
  [[gnu::noinline, gnu::flatten]] void moveWatched(const T* acceleration) {
    for (int l : Counter<1>(first_link_, end_link_)) {
      if (std::exchange(watched_[l], false))
        moveLink(l, [&](int i, const Motion<T>& /*carrier*/) { return acceleration[i]; });
    }
  }

  // Puts on each link the force that its `motion` takes.
  void loadInertialForces() {
    for (int l : leavesFirst()) forces.on(l) = *rigid_[l] * motion[l];
  }

  // a' M a, for the acceleration that `motion` has.
  T twiceEnergy(const T* acceleration) const {
    T total = 0.0;
    for (int l : leavesFirst()) total += dot(motion[l], *rigid_[l] * motion[l]);
    for (int i : dofs()) total += armature[i] * square(acceleration[i]);
    return total;
  }

  // Adds the joint forces of `forces`, which it empties.
  [[gnu::noinline, gnu::flatten]] void addJointForces(T* total) {
    Force<T> force{};  // along a chain, this stays in registers
    bool loaded = false;
    for (int l : leavesFirst()) {
      if (const Force<T>* on_link = forces.take(l)) {
        force += *on_link;
        loaded = true;
      }
      if (!loaded) continue;
      const Link link = links[l];
      for (int i : run(link.first_dof, link.dof_count)) total[i] += dot(d_.cdof[i], force);
      if (link.parent == l - 1) continue;
      if (link.parent >= 0) forces.on(link.parent) += force;
      clear(force);
      loaded = false;
    }
  }

  const Links links;
  T *const armature, *const diagonal, *const inverse_pivot;
  T* const own_acceleration;  // of each dof, if those above it stood still
  Motion<T>* const motion;    // of each link
  LinkForces<T> forces;       // empty, but between loading them and addJointForces

 private:
  Counter<-1> leavesFirst() const { return {end_link_ - 1, first_link_ - 1}; }

  // The composite rigid body algorithm (Featherstone, ch. 6): entry (i, j) is S_j' I S_i, with I
  // the sum over all that dof i carries.
  void listMomenta(Link link, const auto& carried, int& count) {
    for (int i = link.first_dof + link.dof_count - 1; i >= link.first_dof; i--) {
      momenta_[count] = carried * d_.cdof[i];
      listed_dofs_[count++] = i;
    }
  }

  // Up to three dofs of a chain share the axes that they load.
  template <class RowOf>
  void addRows(int count, RowOf row_of) const {
    const auto isChained = [&](int k) {
      return k + 1 < count && m_.dof_parentid[listed_dofs_[k]] == listed_dofs_[k + 1];
    };
    for (int k = 0; k < count;) {
      if (!isChained(k)) {
        k += addChain<1>(k, row_of);
      } else {
        k += isChained(k + 1) ? addChain<3>(k, row_of) : addChain<2>(k, row_of);
      }
    }
  }

  // Each sum can be fused only one way, so its bits do not depend on the length of the chain.
  template <int N, class RowOf>
  int addChain(int first, RowOf row_of) const {
    T* rows[N];
    Force<T> momenta[N];
    unrolled<N>([&](int r) {
      rows[r] = row_of(listed_dofs_[first + r]);
      unrolled<6>([&](int k) { component(momenta[r], k) = component(momenta_[first + r], k); });
    });
    const auto addColumn = [&](int j, int last_row) {
      T axis[6];
      unrolled<6>([&](int k) { axis[k] = d_.cdof[j][k]; });
      unrolled<N>([&](int r) {
        if (r > last_row) return;
        T sum = rows[r][j];
        unrolled<6>([&](int k) { sum += axis[k] * component(momenta[r], k); });
        rows[r][j] = sum;
      });
    };
    unrolled<N - 1>([&](int r) { addColumn(listed_dofs_[first + r], r); });
    for (int j = listed_dofs_[first + N - 1]; j >= 0; j = m_.dof_parentid[j]) addColumn(j, N - 1);
    return N;
  }

  // The first three axes of a free joint are the world's, and nothing is above them. So only the
  // linear parts of the inertia and the force still matter. Gives the least pivot.
  T eliminateTranslation(int first, const T* gradient, ArticulatedInertia<T>& inertia,
                         Force<T>& force) {
    T least = INFINITY;
    unrolled<3>([&](int done) {
      const int k = 2 - done;
      const int i = first + k;
      const T pivot = inertia(3 + k, 3 + k) + diagonal[i];
      const T inverse = 1.0 / pivot;
      const T own = (force.linear[k] - gradient[i]) * inverse;
      least = min(least, pivot);
      inverse_pivot[i] = inverse;
      own_acceleration[i] = own;
      Force<T> reaction{};
      unrolled<2>([&](int a) {
        if (a >= k) return;
        reaction.linear[a] = -inverse * inertia(3 + k, 3 + a);
        force.linear[a] -= inertia(3 + k, 3 + a) * own;
        unrolled<2>([&](int b) {
          if (b <= a) inertia(3 + a, 3 + b) += reaction.linear[a] * inertia(3 + k, 3 + b);
        });
      });
      reaction_[i] = reaction;
    });
    return least;
  }

  // Each sum is a chain, which can be fused only one way, so both vectors round alike.
  void pass(int dof, T& force, Force<T>& subtree) const {
    const Motion<T>& axis = d_.cdof[dof];
    T sum = force;
    unrolled<6>([&](int k) { sum += axis[k] * component(subtree, k); });
    force = sum;
    subtree += reaction_[dof] * sum;
  }

  template <class Rate>
  void moveLink(int l, const Rate& rate) {
    const Link link = links[l];
    Motion<T> sum = link.parent < 0 ? Motion<T>{} : motion[link.parent];
    for (int i : run(link.first_dof, link.dof_count)) sum += d_.cdof[i] * rate(i, sum);
    motion[l] = sum;
  }

  template <class Rate>
  void sweep(const Rate& rate) {
    for (int l : Counter<1>(first_link_, end_link_)) moveLink(l, rate);
  }

  const Model& m_;
  const Data<T>& d_;
  const Inertia<T>** rigid_;  // of each link
  Inertia<T>* welded_;        // the sums, for those of several bodies
  ArticulatedInertia<T>* stiffness_;
  bool* stiffened_;
  bool* watched_;
  Force<T>* reaction_;
  Force<T>* momenta_;  // I S, of the dofs that are listed
  int* listed_dofs_;
  LinkForces<T> second_forces_;
  int first_dof_ = 0, end_dof_ = 0, first_link_ = 0, end_link_ = 0;
};

}  // namespace supple
