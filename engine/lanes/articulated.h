// Solves (M + J'KJ + diagonal) a = force in linear time, where each K is a 6x6 stiffness between
// one body and the world: the articulated body algorithm (Featherstone, ch. 7) with no velocities.
#pragma once

#include <vector>

#include "engine/data/workspace.h"
#include "engine/dynamics/passive/drive.h"
#include "engine/math/scalar/pack.h"

namespace supple::lanes {

[[gnu::always_inline]] inline auto& entry(auto& force, int i) {
  return i < 3 ? force.angular[i] : force.linear[i - 3];
}

template <class T>
struct Symmetric6 {
  T& operator()(int i, int j) { return entries[i > j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i]; }

  // Adds a b', which with the caller's other terms must be symmetric.
  [[gnu::always_inline]] void addProduct(const Force<T>& a, const Force<T>& b) {
    unrolled<6>([&](int i) {
      unrolled<6>([&](int j) {
        if (j <= i) (*this)(i, j) += entry(a, i) * entry(b, j);
      });
    });
  }

  [[gnu::always_inline]] Force<T> operator*(const Motion<T>& v) {
    Force<T> product;
    unrolled<6>([&](int i) {
      entry(product, i) = (*this)(i, 0) * v[0];
      unrolled<5>([&](int j) { entry(product, i) += (*this)(i, j + 1) * v[j + 1]; });
    });
    return product;
  }

  [[gnu::always_inline]] void operator+=(const Symmetric6& b) {
#pragma GCC unroll 21
    for (int k = 0; k < 21; k++) entries[k] += b.entries[k];
  }

  [[gnu::always_inline]] void operator+=(const Inertia<T>& b) {
    Symmetric6& a = *this;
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

  T entries[21];
};

// A body that has dofs, with the bodies that are welded to it. Parents precede their children.
struct Link {
  int parent, first_dof, dof_count;
};

struct Links : std::vector<Link> {
  explicit Links(const Model& m) : of_body(m.nbody, -1) {
    for (int b : rootToLeaves(m)) {
      of_body[b] = of_body[m.body_parentid[b]];
      if (m.body_dofnum[b] == 0) continue;
      push_back({of_body[b], m.body_dofadr[b], m.body_dofnum[b]});
      of_body[b] = count() - 1;
    }
  }
  int count() const { return static_cast<int>(size()); }

  std::vector<int> of_body;  // -1 if no dof moves it
};

template <class T>
class Articulation {
 public:
  // What acts on a link from outside: `force`, less `stiffness` times its acceleration.
  struct Load {
    Symmetric6<T> stiffness;
    Force<T> force;

    [[gnu::always_inline]] void clear() {
      stiffness.clear();
      unrolled<6>([&](int i) { entry(force, i) = 0.0; });
    }
  };

  Articulation(const Model& m, const Data<T>& d, const Links& links, Scratch& scratch)
      : diagonal(scratch.array<T>(m.nv)),
        joint_force(scratch.array<T>(m.nv)),
        inverse_pivot(scratch.array<T>(m.nv)),
        own_acceleration(scratch.array<T>(m.nv)),
        motion(scratch.array<Motion<T>>(links.count())),
        m_(m),
        d_(d),
        links_(links),
        rigid_(scratch.array<Inertia<T>>(links.count())),
        loads_(scratch.array<Load>(links.count())),
        loaded_(scratch.array<bool>(links.count())),
        reaction_(scratch.array<Force<T>>(m.nv)),
        passed_(scratch.array<Force<T>>(2 * links.count())) {
    for (int b : rootToLeaves(m)) {
      const int link = links.of_body[b];
      if (link >= 0)
        m.body_dofnum[b] > 0 ? rigid_[link] = d.cinert[b] : rigid_[link] += d.cinert[b];
    }
  }

  // Starts from the model's own inertia and the smooth force. Constraints then add to them.
  void begin() {
    for (int i : upTo(m_.nv)) {
      diagonal[i] = dofArmature(m_, parameters(m_, d_), i);
      joint_force[i] = d_.qfrc_smooth[i];
    }
    std::fill_n(loaded_, links_.count(), false);
  }

  [[gnu::always_inline]] Load& loadOn(int link) {
    if (!std::exchange(loaded_[link], true)) loads_[link].clear();
    return loads_[link];
  }

  // From the leaves to the roots. Gives the least pivot.
  [[gnu::noinline, gnu::flatten]] T eliminate() {
    T least = INFINITY;
    Load subtree;  // along a chain it stays in registers
    subtree.clear();
    for (int l : downFrom(links_.count())) {
      const Link link = links_[l];
      subtree.stiffness += rigid_[l];
      if (loaded_[l]) {
        subtree.stiffness += loads_[l].stiffness;
        subtree.force += loads_[l].force;
      }
      for (int i = link.first_dof + link.dof_count - 1; i >= link.first_dof; i--) {
        const Motion<T>& axis = d_.cdof[i];
        const Force<T> momentum = subtree.stiffness * axis;
        const T pivot = dot(axis, momentum) + diagonal[i], inverse = inverse_pivot[i] = 1.0 / pivot;
        const T own = own_acceleration[i] = (joint_force[i] + dot(axis, subtree.force)) * inverse;
        least = min(least, pivot);
        reaction_[i] = momentum * -inverse;
        subtree.stiffness.addProduct(reaction_[i], momentum);
        subtree.force -= momentum * own;
      }
      if (link.parent == l - 1) continue;
      if (link.parent >= 0) {
        Load& parent = loadOn(link.parent);
        parent.stiffness += subtree.stiffness;
        parent.force += subtree.force;
      }
      subtree.clear();
    }
    return least;
  }

  // Carries two more vectors of joint forces through the elimination, in place; one alone would
  // wait on its own sums. For any two, a' inverse(system) b is then the sum of a[i] b[i]
  // inverse_pivot[i].
  [[gnu::noinline, gnu::flatten]] void carry(T* first, T* second) {
    std::fill_n(loaded_, links_.count(), false);
    Force<T> a{}, b{};
    for (int l : downFrom(links_.count())) {
      const Link link = links_[l];
      if (loaded_[l]) {
        a += passed_[2 * l];
        b += passed_[2 * l + 1];
      }
      for (int i = link.first_dof + link.dof_count - 1; i >= link.first_dof; i--) {
        pass(i, first[i], a);
        pass(i, second[i], b);
      }
      if (link.parent == l - 1) continue;
      if (link.parent >= 0) {
        Force<T>* parent = passed_ + 2 * link.parent;
        if (!std::exchange(loaded_[link.parent], true)) parent[0] = parent[1] = {};
        parent[0] += a;
        parent[1] += b;
      }
      a = b = {};
    }
  }

  // From the roots to the leaves. Fills `motion`.
  [[gnu::noinline, gnu::flatten]] void substitute(T* acceleration) {
    sweep([&](int i, const Motion<T>& before) {
      return acceleration[i] = own_acceleration[i] + dot(before, reaction_[i]);
    });
  }

  // Fills `motion` for given accelerations.
  [[gnu::flatten]] void move(const T* acceleration) {
    sweep([&](int i, const Motion<T>& /*before*/) { return acceleration[i]; });
  }

  T *const diagonal, *const joint_force, *const inverse_pivot;
  T* const own_acceleration;  // of each dof, if those above it stood still
  Motion<T>* const motion;    // of each link

 private:
  // Each sum is a chain, which can be fused only one way, so both vectors round alike.
  void pass(int dof, T& force, Force<T>& subtree) const {
    const Motion<T>& axis = d_.cdof[dof];
    T sum = force;
    unrolled<6>([&](int k) { sum += axis[k] * entry(subtree, k); });
    subtree += reaction_[dof] * (force = sum);
  }

  template <class Rate>
  void sweep(Rate rate) {
    for (int l : upTo(links_.count())) {
      const Link link = links_[l];
      Motion<T> sum = link.parent < 0 ? Motion<T>{} : motion[link.parent];
      for (int i : run(link.first_dof, link.dof_count)) sum += d_.cdof[i] * rate(i, sum);
      motion[l] = sum;
    }
  }

  const Model& m_;
  const Data<T>& d_;
  const Links& links_;
  Inertia<T>* rigid_;
  Load* loads_;
  bool* loaded_;
  Force<T>*reaction_, *passed_;
};

}  // namespace supple::lanes
