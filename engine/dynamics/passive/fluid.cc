// Each law maps a velocity to a force, both in the shape's own frame, and is written once for plain
// and dual numbers.
#include "engine/dynamics/passive/fluid.h"

#include "engine/data/quirks.h"
#include "engine/data/sleep.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/tree/bias_force.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/math/scalar/dual.h"
#include "engine/math/scalar/lane_scalars.h"

namespace supple {
namespace {

// Both are zero in the lanes where a shape does not count.
template <Scalar T>
struct Medium {
  T density, viscosity;
};

// Stokes' law for the sphere of the mean radius. Here and below, V is T or its dual number.
template <Scalar T, Scalar V>
Force<V> viscousForce(T viscosity, const Vec3<T>& radii, const Motion<V>& v) {
  const T radius = (radii.x + radii.y + radii.z) * (1.0 / 3);
  return {v.angular * (-8 * kPi * viscosity * radius * radius * radius),
          v.linear * (-6 * kPi * viscosity * radius)};
}

template <Scalar T>
struct BoxLaw {
  Medium<T> medium;
  Vec3<T> half;

  BoxLaw(const Medium<T>& medium, T mass, const Vec3<T>& moments) : medium(medium) {
    const T sum = moments.x + moments.y + moments.z;
    const T per_mass = 1.5 / max(mass, mjMINVAL);
    for (int i : upTo(3)) half[i] = sqrt(max(sum - 2.0 * moments[i], mjMINVAL) * per_mass);
  }

  template <Scalar V>
  Force<V> operator()(const Motion<V>& v) const {
    Force<V> force = viscousForce(medium.viscosity, half, v);
    for (int i : upTo(3)) {
      const T a = half[(i + 1) % 3], b = half[(i + 2) % 3];
      force.linear[i] -= 2.0 * medium.density * a * b * abs(v.linear[i]) * v.linear[i];
      force.angular[i] -= 0.5 * medium.density * half[i] * (square(a * a) + square(b * b)) *
                          abs(v.angular[i]) * v.angular[i];
    }
    return force;
  }
};

// Added mass, Magnus and Kutta lift, and quadratic drag, after Andersen et al. (2005).
template <Scalar T>
struct EllipsoidLaw {
  Medium<T> medium;
  Vec3<T> radii, added_mass, added_inertia;
  T strength, blunt, slender, angular, kutta, magnus;
  bool has_floors;

  // `fluid` is a row of geom_fluid.
  EllipsoidLaw(const Medium<T>& medium, const Vec3<T>& radii, const T* fluid, bool has_floors)
      : medium(medium),
        radii(radii),
        added_mass(Vec3<T>::load(fluid + 6)),
        added_inertia(Vec3<T>::load(fluid + 9)),
        strength(fluid[0]),
        blunt(fluid[1]),
        slender(fluid[2]),
        angular(fluid[3]),
        kutta(fluid[4]),
        magnus(fluid[5]),
        has_floors(has_floors) {}

  // Per axis, the resistance of the largest ellipsoid swept by turning about it.
  Vec3<T> spinResistance() const {
    Vec3<T> swept;
    for (int i : upTo(3)) {
      swept[i] =
          8 * kPi / 15 * radii[i] * square(square(max(radii[(i + 1) % 3], radii[(i + 2) % 3])));
    }
    const T most = largest(swept);
    return swept * angular + (Vec3<T>{most, most, most} - swept) * slender;
  }

  template <Scalar V>
  Force<V> operator()(const Motion<V>& motion) const {
    const Vec3<V>&v = motion.linear, &w = motion.angular;
    const Vec3<V> momentum = scale(added_mass, v);
    Force<V> force{cross(momentum, v) + cross(scale(added_inertia, w), w), cross(momentum, w)};
    force.linear += cross(w, v) * (4 * kPi / 3 * magnus * radii.x * radii.y * radii.z);

    // `normal` is that of the section whose outline the flow sees. Sections are shares of the
    // widest, so that their fourth powers do not vanish for a small shape.
    const Vec3<T> sections{radii.y * radii.z, radii.z * radii.x, radii.x * radii.y};
    const T widest = max(largest(sections), T(mjMINVAL));
    const T per_widest = 1.0 / widest;
    const Vec3<T> shares = sections * per_widest;
    const T least_facing = has_floors ? mjMINVAL * square(per_widest) : T(kTiny);
    const T least_outline = has_floors ? square(least_facing) / mjMINVAL : T(kTiny);
    const Vec3<V> normal = scale(scale(shares, shares), v);
    const V outline = squaredNorm(normal);
    const V facing = dot(normal, v);
    const V speed = norm(v);
    const V area = (kPi * widest) * sqrt(outline / max(facing, V(least_facing)));
    const V incidence = facing / max(speed * outline, V(least_outline));
    force.linear += cross(cross(normal, v), v) * (kutta * area * incidence);

    force.linear -= v * (speed * (blunt * area + slender * (kPi * widest - area)));
    force.angular -= w * norm(scale(spinResistance(), w));
    return (force * V(medium.density) + viscousForce(medium.viscosity, radii, motion)) *
           V(strength);
  }
};

// A shape's frame, with conversions from and to its tree's spatial vectors.
template <Scalar T>
struct ShapeFrame {
  int body;
  Vec3<T> offset;
  const Mat3<T>& axes;

  Motion<T> toLocal(const Motion<T>& v) const {
    return {axes.toLocal(v.angular), axes.toLocal(v.at(offset))};
  }
  Force<T> toTree(const Force<T>& f) const {
    return Force<T>::acting(offset, axes * f.linear, axes * f.angular);
  }
};

// Calls visit(law, frame, velocity through the medium) for each shape.
template <Scalar T, class Visit>
void forEachShape(const Model& m, const Data<T>& d, Visit visit) {
  const auto& own = parameters(m, d);
  const auto wind = Motion<T>::translation(Vec3<T>::load(own.opt.wind));
  const bool has_floors = hasQuirk(m.opt, quirk::kSmallShapesLoseLift);
  const auto mediumIn = [&](MaskOf<T> lanes) {
    return Medium<T>{select(lanes, own.opt.density, T(0.0)),
                     select(lanes, own.opt.viscosity, T(0.0))};
  };
  for (int b : rootToLeaves(m)) {
    const MaskOf<T> immersed = hasMedium(own) && own.body_mass[b] >= mjMINVAL;
    if (bodyAsleep(d, b) || !any(immersed) || lastDof(m, b) < 0) continue;
    const auto shape = [&](const auto& law, const Vec3<T>& center, const Mat3<T>& axes) {
      const ShapeFrame<T> frame{b, offsetIn(m, d, b, center), axes};
      visit(law, frame, frame.toLocal(d.cvel[b] - wind));
    };
    MaskOf<T> is_box = immersed;
    for (int g : geomsOf(m, b)) {
      const MaskOf<T> is_ellipsoid = immersed && own.geom_fluid[g][0] > 0.0;
      if (!any(is_ellipsoid)) continue;
      const Vec3<T> radii = fluidRadii(m.geom_type[g], own.geom_size[g]);
      shape(EllipsoidLaw<T>(mediumIn(is_ellipsoid), radii, own.geom_fluid[g].data(), has_floors),
            d.geom_xpos[g], d.geom_xmat[g]);
      is_box = is_box && !is_ellipsoid;
    }
    if (!any(is_box)) continue;
    shape(BoxLaw<T>(mediumIn(is_box), own.body_mass[b], own.body_inertia[b]), d.xipos[b],
          d.ximat[b]);
  }
}

// The change of a law's force with each component of the velocity. One world puts them in lanes.
template <Scalar T, class Law>
std::array<Force<T>, 6> slopesOf(const Law& law, const Motion<T>& velocity) {
  using Lanes = std::conditional_t<kOneWorld<T>, Pack, T>;
  constexpr int kAtOnce = kOneWorld<T> ? Pack::kLanes : 1;
  std::array<Force<T>, 6> slopes;
  for (int first = 0; first < 6; first += kAtOnce) {
    Motion<Dual<Lanes>> seeded;
    for (int k = 0; k < 6; k++) {
      if constexpr (kOneWorld<T>) {
        static constexpr double kLanesOfOne[16] = {0, 0, 0, 0, 0, 1};
        seeded[k] = {velocity[k], Pack::load(kLanesOfOne + 5 - k + first)};
      } else {
        seeded[k] = {velocity[k], T(k == first ? 1.0 : 0.0)};
      }
    }
    const Force<Dual<Lanes>> force = law(seeded);
    for (int k : upTo(std::min(kAtOnce, 6 - first))) {
      const auto pick = [&](const Vec3<Dual<Lanes>>& v) -> Vec3<T> {
        if constexpr (kOneWorld<T>) {
          return {v.x.slope.lane(k), v.y.slope.lane(k), v.z.slope.lane(k)};
        } else {
          return {v.x.slope, v.y.slope, v.z.slope};
        }
      };
      slopes[first + k] = {pick(force.angular), pick(force.linear)};
    }
  }
  return slopes;
}

// Only the change of each component with its own. A box's law has no other.
template <Scalar T, class Law>
Force<T> diagonalSlopesOf(const Law& law, const Motion<T>& velocity) {
  Force<T> diagonal;
  if constexpr (std::is_same_v<Law, BoxLaw<T>>) {
    Motion<Dual<T>> seeded;
    unrolled<6>([&](int k) { seeded[k] = {velocity[k], T(1.0)}; });
    const Force<Dual<T>> force = law(seeded);
    unrolled<3>([&](int k) {
      diagonal.angular[k] = force.angular[k].slope;
      diagonal.linear[k] = force.linear[k].slope;
    });
  } else {
    const std::array<Force<T>, 6> slopes = slopesOf(law, velocity);
    unrolled<3>([&](int k) {
      diagonal.angular[k] = slopes[k].angular[k];
      diagonal.linear[k] = slopes[3 + k].linear[k];
    });
  }
  return diagonal;
}

// The change of a force with a velocity, both in its tree's spatial vectors.
template <Scalar T>
struct Drag {
  Force<T> operator*(const Motion<T>& v) const {
    return columns[0] * v.angular.x + columns[1] * v.angular.y + columns[2] * v.angular.z +
           columns[3] * v.linear.x + columns[4] * v.linear.y + columns[5] * v.linear.z;
  }
  Force<T> transposedTimes(const Motion<T>& v) const {
    return {{dot(v, columns[0]), dot(v, columns[1]), dot(v, columns[2])},
            {dot(v, columns[3]), dot(v, columns[4]), dot(v, columns[5])}};
  }

  // These take a shape's slopes, in its own frame.
  void add(const ShapeFrame<T>& frame, const Drag& local) {
    const Force<T>* slopes = local.columns.data();
    const auto along = [](const Force<T>* three, const Vec3<T>& v) {
      return three[0] * v.x + three[1] * v.y + three[2] * v.z;
    };
    Force<T> shifting[3];
    unrolled<3>([&](int k) { shifting[k] = frame.toTree(along(slopes + 3, frame.axes[k])); });
    unrolled<3>([&](int k) {
      const Vec3<T> sweep = cross(Vec3<T>::axis(k), frame.offset);
      columns[k] += frame.toTree(along(slopes, frame.axes[k])) + along(shifting, sweep);
      columns[3 + k] += shifting[k];
    });
  }
  void addDiagonal(const ShapeFrame<T>& frame, const Force<T>& local) {
    const Mat3<T>& axes = frame.axes;
    Mat3<T> shifting;
    unrolled<3>([&](int k) { shifting[k] = axes * scale(axes[k], local.linear); });
    unrolled<3>([&](int k) {
      const Vec3<T> torque = axes * scale(axes[k], local.angular);
      const Vec3<T> sweep = cross(Vec3<T>::axis(k), frame.offset);
      columns[k] += Force<T>::acting(frame.offset, shifting * sweep, torque);
      columns[3 + k] += Force<T>::acting(frame.offset, shifting[k]);
    });
  }

  std::array<Force<T>, 6> columns;
};

}  // namespace

template <Scalar T>
void fluidForce(const Model& m, Data<T>& d) {
  Scratch scratch(d);
  auto* forces = scratch.filled<Force<T>>(m.nbody);
  forEachShape(m, d, [&](const auto& law, const ShapeFrame<T>& frame, const Motion<T>& velocity) {
    forces[frame.body] += frame.toTree(law(velocity));
  });
  applyToBodies(m, d, forces, d.qfrc_fluid);
}
SUPPLE_INSTANTIATE(fluidForce);

// The drags B add up over subtrees, as inertias do. With S the axis of a dof, and B that of the
// deeper of two dofs,
//   d force_i / d velocity_j = S_i . B S_j
template <Scalar T>
[[gnu::flatten]] void addFluidDerivative(const Model& m, Data<T>& d, FluidTerms terms) {
  Scratch scratch(d);
  auto* drags = scratch.filled<Drag<T>>(m.nbody);
  forEachShape(
      m, d, [&]<class Law>(const Law& law, const ShapeFrame<T>& frame, const Motion<T>& velocity) {
        if constexpr (!std::is_same_v<Law, BoxLaw<T>>) {
          if (terms == FluidTerms::kAll)
            return drags[frame.body].add(frame, {slopesOf(law, velocity)});
        }
        Force<T> slopes = diagonalSlopesOf(law, velocity);
        if (terms == FluidTerms::kDrag)
          slopes = {min(slopes.angular, Vec3<T>{}), min(slopes.linear, Vec3<T>{})};
        drags[frame.body].addDiagonal(frame, slopes);
      });
  for (int b : leavesToRoot(m)) {
    if (bodyAsleep(d, b) || lastDof(m, b) < 0) continue;
    const Drag<T>& drag = drags[b];
    for (int i : dofsOf(m, b)) {
      const Force<T> column = drag * d.cdof[i];
      const Force<T> row = drag.transposedTimes(d.cdof[i]);
      d.qDeriv[entryBelow(m, i, i)] += dot(d.cdof[i], column);
      for (int j = m.dof_parentid[i]; j >= 0; j = m.dof_parentid[j]) {
        d.qDeriv[entryBelow(m, i, j)] += dot(d.cdof[j], row);
        d.qDeriv[entryAbove(m, i, j)] += dot(d.cdof[j], column);
      }
    }
    if (m.body_parentid[b] == kWorld) continue;
    for (int k : upTo(6)) drags[m.body_parentid[b]].columns[k] += drag.columns[k];
  }
}
SUPPLE_INSTANTIATE(addFluidDerivative);

}  // namespace supple
